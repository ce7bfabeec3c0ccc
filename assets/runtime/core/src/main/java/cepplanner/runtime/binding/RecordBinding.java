package cepplanner.runtime.binding;

import static cepplanner.runtime.formats.ReservedKeys.DELETE;
import static cepplanner.runtime.formats.ReservedKeys.TIME;

import cepplanner.runtime.binding.Binder.Need;
import cepplanner.runtime.binding.ClassShape.Choice;
import cepplanner.runtime.binding.Property.Trait;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.formats.AmbiguousValue;
import cepplanner.runtime.formats.Dialect;
import cepplanner.runtime.formats.TimeParser;
import cepplanner.runtime.formats.TimeParser.Time;
import cepplanner.runtime.json.Json;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.util.List;

/** One record on its way to a fact, in a reader: its class, its time, its object and its key. */
public final class RecordBinding {
  public interface Arrival {
    /** When the record came, or null if that is not known. */
    Long get() throws BadRecord;
  }

  /** A setter that is off by more has not rounded its time, but counts in another unit. */
  private static final double YEAR = 366 * 86_400_000.0;

  private final StreamType stream;
  private final ObjectNode record;

  /** Null unless a decoder builds the fact. Then `record` holds only its time and key. */
  private final byte[] raw;

  private final TimeParser times;
  private final Dialect dialect;

  /** Its other dates count what its time does. */
  private Dialect ofValues;

  private Choice choice;
  private TimeField field;
  private boolean deletes;
  private byte[] json;
  private Object fact;
  private long madeAt;

  public RecordBinding(
      StreamType stream, ObjectNode record, byte[] raw, Dialect dialect, TimeParser times) {
    this.stream = stream;
    this.record = record;
    this.raw = raw;
    this.dialect = dialect;
    this.times = times;

    ofValues = dialect;
  }

  /** Finds its class, and spells its keys as that class does. */
  public Choice choice() throws BadRecord {
    if (choice != null) {
      return choice;
    }
    ClassShape declared = stream.shape();
    boolean isDecoded = raw != null;
    Choice chosen =
        stream.binder.shapes.choose(declared, isDecoded ? null : declared.subtypes(), record);
    List<TimeField> candidates = stream.timesOf(chosen.shape());
    if (!isDecoded) {
      boolean titles = dialect.cells() != null;
      chosen.shape().spellings().respell(chosen.fields(), "", titles);
      for (TimeField each : candidates) {
        if (each.path != null) {
          each.path.respell(chosen.fields(), titles);
        }
      }
      for (FieldPath each : stream.keyOf(chosen.shape())) {
        each.respell(chosen.fields(), titles);
      }
    }
    field =
        candidates.get(candidates.get(0).in(chosen.fields()) != null ? 0 : candidates.size() - 1);
    choice = chosen;
    return choice;
  }

  /** Whether its time field is filled. */
  public boolean hasTime() {
    try {
      return choice() != null && field.in(choice.fields()) != null;
    } catch (BadRecord rejectedLater) {
      return false;
    }
  }

  /** Call it before all that follows. Says whether the record deletes. */
  public boolean open() throws BadRecord {
    JsonNode stated = record.remove(DELETE);
    deletes =
        stated != null
            && ScalarCoercion.conform(stated, boolean.class, DELETE, dialect).asBoolean();
    choice();
    return deletes;
  }

  /** Null if the record need have none. */
  public Time takeTime(Arrival arrivals) throws BadRecord {
    ObjectNode fields = choice.fields();
    JsonNode stated = record.remove(TIME);
    FieldPath path = field.path;
    Dialect written = dialect.of(stream.name());
    Long arrival = stated == null && (stream.arrives() || path == null) ? arrivals.get() : null;
    if (stream.arrives() && path != null) {
      path.put(fields, fields.nullNode());
    } else if (isItsCell(stated) && field.in(fields) == null) {
      path.put(fields, stated);
    }
    JsonNode own = field.in(fields);
    if (own != null) {
      boolean differs = stated != null && !stated.equals(own);
      Time time = ownTime(own, written, differs ? stated : null);
      ofValues = dialect.in(time.unit());
      return time;
    }
    if (stated != null || arrival != null) {
      return givenTime(stated, arrival, written);
    }
    return path == null || deletes ? null : computedTime(written);
  }

  /** A column that is titled as a time, but not as the field, is in the field's format too. */
  private boolean isItsCell(JsonNode stated) {
    return stated != null
        && dialect.cells() != null
        && field.isCustom()
        && dialect.number(stated) == null
        && stream.binder.reads(field.path.property, stated);
  }

  /** `stated` is a "@time" that overrides it for the clock, or null. */
  private Time ownTime(JsonNode own, Dialect written, JsonNode stated) throws BadRecord {
    Time time;
    if (raw != null) {
      // A decoder's object keeps the number that it has.
      return times.read(own, field.path.toString(), written, false);
    }
    try {
      time = field.take(choice.fields(), times, written);
    } catch (BadRecord | AmbiguousValue unread) {
      Class<?> type = field.path.type();
      boolean isKnown =
          type != null && (ScalarCoercion.isDate(type) || ScalarCoercion.isNumber(type));
      time = isKnown ? null : timeOfFactOrNull(written);
      if (time == null) {
        throw unread;
      }
    }
    if (stated != null) {
      return times.read(stated, TIME, written, true);
    }
    return deletes || fact != null ? time : agreed(time, own, written);
  }

  private Time givenTime(JsonNode stated, Long arrival, Dialect written) throws BadRecord {
    FieldPath path = field.path;
    // The column may be one that a setter reads.
    boolean isGuess = stated != null && dialect.cells() != null && path != null && !deletes;
    Time time;
    try {
      time =
          stated == null
              ? new Time(arrival, null)
              : times.read(stated, path == null ? TIME : path.toString(), written, true);
    } catch (BadRecord | AmbiguousValue unread) {
      time = isGuess ? timeOfFactOrNull(written) : null;
      if (time == null) {
        throw unread;
      }
      return time;
    }
    if (raw == null && !deletes) {
      field.set(choice.fields(), time, written);
    }
    ofValues = dialect.in(time.unit());
    return isGuess && path.property != null ? agreed(time, stated, written) : time;
  }

  /** A constructor, a setter or a getter may make the time from other fields. */
  private Time computedTime(Dialect written) throws BadRecord {
    Property property = field.path.property;
    // Jackson says best what is wrong with a record that chooses no class.
    boolean asks = raw == null && (field.path.isInClass() || choice.shape().type().isAbstract());
    Time time = !asks ? null : property == null ? timeOfFact(written) : timeOfFactOrNull(written);
    if (time == null) {
      throw new BadRecord("the time `" + field.path.key() + "` is missing");
    }
    return time;
  }

  /** Builds the fact, and gives the time that it has: a setter may convert what it is given. */
  private Time agreed(Time time, JsonNode own, Dialect written) throws BadRecord {
    ofValues = dialect.in(time.unit());
    FieldPath path = field.path;
    build(null);
    Object held = path.read(fact);
    JsonNode sent = path.in(choice.fields());
    if (!ScalarCoercion.isFilled(held) || field.agrees(held, time, sent)) {
      return time;
    }
    Long millis = TimeField.millisOf(held);
    boolean isConverted = path.property != null && time.unit() != null && !own.equals(sent);
    if (isConverted && millis != null && Math.abs((double) millis - time.millis()) > YEAR) {
      path.put(choice.fields(), stream.binder.conform(own, path.property, written));
      rebuild();
    }
    Time ofFact = timeOfFact(written);
    return ofFact == null ? time : ofFact;
  }

  private Time timeOfFactOrNull(Dialect written) {
    try {
      return deletes || !field.path.isInClass() ? null : timeOfFact(written);
    } catch (BadRecord none) {
      return null;
    }
  }

  /** Null if it has none that comes from the record. */
  private Time timeOfFact(Dialect written) throws BadRecord {
    FieldPath path = field.path;
    boolean isGiven = path.in(choice.fields()) != null;
    if (!isGiven && path.property != null && path.property.is(Trait.INITIALISED)) {
      return null;
    }
    if (fact == null) {
      build(path.property);
    }
    Object held = path.read(fact);
    Time time = ScalarCoercion.isFilled(held) ? field.of(held, times, written) : null;
    return time == null || isWallClock(time, held) ? null : time;
  }

  /**
   * A class that stamps itself with the present would give each session another time. It reads the
   * JVM's clock, and so must this check.
   */
  private boolean isWallClock(Time time, Object held) throws BadRecord {
    long now = System.currentTimeMillis();
    if (time.millis() < madeAt || time.millis() > now) {
      return false;
    }
    while (System.currentTimeMillis() == now) {
      Thread.onSpinWait();
    }
    return !held.equals(field.path.read(stream.newFact(json)));
  }

  private void build(Property excused) throws BadRecord {
    stream.binder.conform(choice, ofValues, Need.READ, excused);
    rebuild();
  }

  /** Only building the object shows whether its constructor and setters accept the values. */
  private void rebuild() throws BadRecord {
    json = Json.bytes(record);
    madeAt = System.currentTimeMillis();
    fact = stream.newFact(json);
    if (fact == null) {
      throw new BadRecord("Jackson builds no object from it");
    }
  }

  /** The one form in which the record travels. A decoder's record carries `time` with it. */
  public byte[] encode(long time) throws BadRecord {
    if (raw != null) {
      json = Decoder.encode(raw, time);
      fact = stream.newFact(json);
    } else if (fact == null) {
      record.remove(TIME);
      build(null);
    }
    return json;
  }

  /** After {@link #encode}. */
  public Object fact() {
    return fact;
  }

  /** Which fact the record replaces or deletes. Unless it deletes, after {@link #encode}. */
  public String key() throws BadRecord {
    return deletes
        ? FactKey.ofDelete(stream, record, choice, ofValues)
        : FactKey.of(stream, choice, fact);
  }
}
