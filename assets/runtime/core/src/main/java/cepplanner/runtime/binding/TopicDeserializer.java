package cepplanner.runtime.binding;

import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.bundle.UserCode;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.json.Json;
import cepplanner.runtime.manifest.Manifest;
import java.io.InterruptedIOException;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.kafka.common.errors.AuthenticationException;
import org.apache.kafka.common.errors.AuthorizationException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;

/** The Kafka `Deserializer` that a stream names for the values on its topic. */
public final class TopicDeserializer {
  private static final int MOST_CAUSES = 20;

  private final String stream;
  private final Deserializer<?> deserializer;

  TopicDeserializer(Manifest.Stream stream) {
    this.stream = stream.name();
    deserializer = (Deserializer<?>) UserCode.make("deserializer", find(stream));
    try {
      deserializer.configure(stream.deserializer().settings(), false);
    } catch (RuntimeException e) {
      String what =
          "the deserializer of " + Json.quote(stream.name()) + " refuses its settings: " + e;
      throw new RunFailure("deserializer", what, "data.json", null, e);
    }
  }

  public static Class<?> find(Manifest.Stream stream) {
    String name = stream.deserializer().className();
    return UserCode.find(
        "deserializer", name, Deserializer.class, Deserializer.class.getName(), "data.json");
  }

  /** All that a deserializer is told of a record, in the form in which that travels. */
  public static byte[] raw(String topic, Stored record) {
    byte[] name = topic.getBytes(StandardCharsets.UTF_8);
    return new Stored(0, 0, name, record.value(), record.headers()).parts();
  }

  /** Null for a record that it passes over. */
  public Object read(byte[] raw) throws BadRecord {
    Stored record = Stored.of(0, 0, ByteBuffer.wrap(raw));
    RecordHeaders headers = new RecordHeaders();
    record.headers().forEach(header -> headers.add(header.name(), header.value()));
    try {
      String topic = new String(record.key(), StandardCharsets.UTF_8);
      return deserializer.deserialize(topic, headers, record.value());
    } catch (RuntimeException | LinkageError | StackOverflowError e) {
      Stream<Throwable> causes = Stream.iterate(e, cause -> cause != null, Throwable::getCause);
      if (causes.limit(MOST_CAUSES).anyMatch(TopicDeserializer::spares)) {
        String what = "the deserializer of %s cannot work: %s".formatted(Json.quote(stream), e);
        throw new RunFailure("deserializer", what, null, "check its settings and its registry", e)
            .passing();
      }
      throw new BadRecord("the deserializer threw " + e, e);
    }
  }

  /** Whether the fault is not the record's, so that rejecting the record would lose an event. */
  private static boolean spares(Throwable fault) {
    return Stream.of(
            RetriableException.class,
            AuthenticationException.class,
            AuthorizationException.class,
            SocketException.class,
            InterruptedIOException.class,
            UnknownHostException.class,
            SSLException.class,
            LinkageError.class)
        .anyMatch(kind -> kind.isInstance(fault));
  }
}
