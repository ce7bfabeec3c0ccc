package cepplanner.runtime.source.topic;

import static cepplanner.runtime.formats.ReservedKeys.DELETE;

import cepplanner.runtime.binding.FieldPath;
import cepplanner.runtime.binding.GenericRecords;
import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.binding.TopicDeserializer;
import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.formats.Encodings;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.source.RecordParser;
import cepplanner.runtime.source.RecordReader.Broken;
import cepplanner.runtime.source.RecordReader.Entry;
import cepplanner.runtime.source.RecordReader.Fields;
import cepplanner.runtime.source.RecordReader.Skipped;
import java.math.BigInteger;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/** Finds the stream and the fields of a record of one topic. */
final class TopicParser {
  private static final Set<Class<?>> WHOLE =
      Set.of(long.class, Long.class, int.class, Integer.class);

  private final String topic;
  private final StreamTypes types;
  private final Charset charset;

  /** Those that headers choose, and those that get all other records. */
  private final List<StreamType> marked;

  private final List<StreamType> others;

  TopicParser(String topic, List<String> streams, StreamTypes types, Charset charset) {
    this.topic = topic;
    this.types = types;
    this.charset = charset;
    Predicate<StreamType> isUnmarked = each -> each.stream().headers().isEmpty();
    marked = streams.stream().map(types::get).filter(isUnmarked.negate()).toList();
    others = streams.stream().map(types::get).filter(isUnmarked).toList();
  }

  Entry parse(Stored record) {
    List<StreamType> streams = others;
    for (StreamType each : marked) {
      var headers = each.stream().headers().entrySet();
      if (headers.stream().allMatch(own -> own.getValue().equals(record.header(own.getKey())))) {
        streams = List.of(each);
        break;
      }
    }
    if (streams.isEmpty()) {
      return unclaimed(record);
    }
    return record.value() == null ? tombstone(record, streams) : value(record, streams);
  }

  /** With another value in the header it is of a kind that no rule reads. */
  private Entry unclaimed(Stored record) {
    List<String> names =
        marked.stream().flatMap(each -> each.stream().headers().keySet().stream()).toList();
    if (names.stream().anyMatch(name -> record.header(name) != null)) {
      return new Skipped(record.offset(), "");
    }
    String why = "it has no header " + Json.quote(names.get(0)) + " to tell its stream by";
    return new Broken(record.offset(), inBase64(record), why);
  }

  private static String inBase64(Stored record) {
    return record.value() == null ? "" : Base64.getEncoder().encodeToString(record.value());
  }

  private Entry value(Stored record, List<StreamType> streams) {
    StreamType only = streams.size() == 1 ? streams.get(0) : null;
    StreamType decoded = null;
    for (StreamType each : streams) {
      decoded = decoded == null && each.isDecoded() ? each : decoded;
    }
    boolean hasDecoder = decoded != null && decoded.decoder() != null;
    var parser = new RecordParser(types, hasDecoder ? decoded : only, "the topic has several");
    if (decoded != null && !hasDecoder) {
      List<StreamType> read = streams.stream().filter(each -> each.deserializer() != null).toList();
      byte[] raw = TopicDeserializer.raw(topic, record);
      return parser.deserialized(record.offset(), inBase64(record), raw, read);
    }
    if (hasDecoder && decoded.decoder().takesBytes()) {
      return parser.decoded(record.offset(), record.value());
    }
    String text = Encodings.decode(record.value(), charset);
    if (!Encodings.fits(text, charset)) {
      return Broken.undecodable(record.offset(), text);
    }
    return hasDecoder
        ? parser.decoded(record.offset(), text.getBytes(StandardCharsets.UTF_8))
        : parser.lazyJson(record.offset(), text);
  }

  /** Where several streams may be meant, the key is a JSON object with "@stream". */
  private Entry tombstone(Stored record, List<StreamType> streams) {
    if (record.key() == null) {
      return new Broken(record.offset(), "", "the record has neither a value nor a key");
    }
    String key = Encodings.decode(record.key(), charset);
    boolean isBinary =
        !Encodings.fits(key, charset)
            || key.chars().anyMatch(each -> each < ' ' && !Character.isWhitespace(each));
    if (isBinary) {
      try {
        key = binaryKey(record, streams);
      } catch (BadRecord e) {
        String shown = Base64.getEncoder().encodeToString(record.key());
        return new Broken(record.offset(), shown, e.getMessage());
      }
    }
    Entry entry =
        streams.size() > 1
            ? new RecordParser(types, null, "the tombstone's topic has several")
                .json(record.offset(), key)
            : new Fields(record.offset(), key, streams.get(0), streams.get(0).keyFields(key), null);
    if (entry instanceof Fields fields) {
      fields.fields().put(DELETE, true);
    }
    return entry;
  }

  /** As text. It is a number as Kafka's own serializers write one, or is for the deserializer. */
  private String binaryKey(Stored record, List<StreamType> streams) throws BadRecord {
    StreamType stream = streams.get(0);
    List<FieldPath> fields = stream.keyOf(stream.shape());
    Class<?> type = streams.size() == 1 && fields.size() == 1 ? fields.get(0).type() : null;
    int length = record.key().length;
    if ((length == Long.BYTES || length == Integer.BYTES) && type != null && WHOLE.contains(type)) {
      return new BigInteger(record.key()).toString();
    }
    if (stream.deserializer() == null) {
      throw new BadRecord("the tombstone's key is neither text nor a whole number of 4 or 8 bytes");
    }
    Stored asValue = new Stored(0, 0, null, record.key(), record.headers());
    Object key = stream.deserializer().read(TopicDeserializer.raw(topic, asValue));
    return FactJson.plain().text(GenericRecords.plain(key));
  }
}
