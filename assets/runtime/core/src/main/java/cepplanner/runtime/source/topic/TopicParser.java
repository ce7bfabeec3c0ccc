package cepplanner.runtime.source.topic;

import static cepplanner.runtime.formats.ReservedKeys.DELETE;

import cepplanner.runtime.binding.StreamType;
import cepplanner.runtime.binding.StreamTypes;
import cepplanner.runtime.binding.TopicDeserializer;
import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.formats.Encodings;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.source.RecordParser;
import cepplanner.runtime.source.RecordReader.Broken;
import cepplanner.runtime.source.RecordReader.Entry;
import cepplanner.runtime.source.RecordReader.Fields;
import cepplanner.runtime.source.RecordReader.Skipped;
import java.nio.charset.Charset;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.List;
import java.util.function.Predicate;

/** Finds the stream and the fields of a record of one topic. */
final class TopicParser {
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
        : parser.json(record.offset(), text);
  }

  /** Where several streams may be meant, the key is a JSON object with "@stream". */
  private Entry tombstone(Stored record, List<StreamType> streams) {
    if (record.key() == null) {
      return new Broken(record.offset(), "", "the record has neither a value nor a key");
    }
    String key = Encodings.decode(record.key(), charset);
    if (!Encodings.fits(key, charset)) {
      return Broken.undecodable(record.offset(), key);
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
}
