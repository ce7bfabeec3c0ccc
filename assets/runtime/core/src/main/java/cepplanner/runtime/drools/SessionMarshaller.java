package cepplanner.runtime.drools;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InvalidObjectException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.ByteBuffer;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.drools.base.InitialFact;
import org.drools.core.common.InternalAgenda;
import org.drools.core.marshalling.SerializablePlaceholderResolverStrategy;
import org.drools.kiesession.rulebase.InternalKnowledgeBase;
import org.drools.serialization.protobuf.ProtobufMarshaller;
import org.drools.tms.beliefsystem.ModedAssertion;
import org.kie.api.KieBase;
import org.kie.api.marshalling.ObjectMarshallingStrategy;
import org.kie.api.runtime.KieSession;
import org.kie.internal.marshalling.MarshallerFactory;

/** Drools' own snapshot of a session, with a number in place of each of the user's objects. */
public final class SessionMarshaller implements ObjectMarshallingStrategy {
  /** Drools' strategy for its own objects, with a filter on what it reads. */
  private static final class OfDrools extends SerializablePlaceholderResolverStrategy {
    OfDrools() {
      super(object -> true);
    }

    @Override
    public String getName() {
      return SerializablePlaceholderResolverStrategy.class.getName();
    }

    @Override
    public Context createContext() {
      return new SerializablePlaceholderStrategyContext() {
        @Override
        public void read(ObjectInputStream in) throws IOException, ClassNotFoundException {
          in.setObjectInputFilter(SnapshotClasses.OF_DROOLS);
          super.read(in);
        }
      };
    }

    @Override
    public Object read(ObjectInputStream in) throws IOException {
      throw new InvalidObjectException("no snapshot has an object outside its context");
    }
  }

  private final List<Object> objects;
  private final Map<Object, Integer> numbers = new IdentityHashMap<>();

  /** Writing adds to `objects`, and reading takes from them. */
  public SessionMarshaller(List<Object> objects) {
    this.objects = objects;
  }

  private ProtobufMarshaller marshaller(KieBase base) {
    ObjectMarshallingStrategy[] both = {this, new OfDrools()};
    return (ProtobufMarshaller) MarshallerFactory.newMarshaller(base, both);
  }

  public byte[] write(KieSession session) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    marshaller(session.getKieBase()).marshall(bytes, session);
    return bytes.toByteArray();
  }

  /** `prepare` gets the session before its facts, whose conditions may need globals. */
  public KieSession read(
      byte[] bytes, List<TimerRestorer.Past> timers, KieBase base, Consumer<KieSession> prepare)
      throws IOException {
    var strategies =
        marshaller(base).getMarshallingConfiguration().getObjectMarshallingStrategyStore();
    try (SnapshotReader reader =
        new SnapshotReader(bytes, (InternalKnowledgeBase) base, strategies)) {
      return reader.session(timers, prepare);
    } catch (ClassNotFoundException e) {
      throw new IOException(e);
    }
  }

  /** Whether a halt has left matches that the next round fires. Ask after writing. */
  public static boolean isHalted(KieSession session) {
    var groups = ((InternalAgenda) session.getAgenda()).getAgendaGroupsManager();
    return groups.getActivations().stream()
        .map(item -> item.getAgendaGroup().getName())
        .anyMatch(group -> group.equals("MAIN") || groups.getGroupsName().contains(group));
  }

  /** Snapshots hold it, so it stays the same whatever this class is called. */
  @Override
  public String getName() {
    return "cepplanner.runtime.Marshalling";
  }

  @Override
  public boolean accept(Object object) {
    return !(object instanceof InitialFact || object instanceof ModedAssertion);
  }

  @Override
  public byte[] marshal(Context context, ObjectOutputStream unused, Object object) {
    int number = numbers.computeIfAbsent(object, key -> objects.size());
    if (number == objects.size()) {
      objects.add(object);
    }
    return ByteBuffer.allocate(Integer.BYTES).putInt(number).array();
  }

  @Override
  public Object unmarshal(
      Context context, ObjectInputStream unused, byte[] bytes, ClassLoader loader) {
    return objects.get(ByteBuffer.wrap(bytes).getInt());
  }

  @Override
  public void write(ObjectOutputStream out, Object object) throws IOException {
    out.write(marshal(null, out, object));
  }

  @Override
  public Object read(ObjectInputStream in) throws IOException {
    return objects.get(in.readInt());
  }

  @Override
  public Context createContext() {
    return null;
  }
}
