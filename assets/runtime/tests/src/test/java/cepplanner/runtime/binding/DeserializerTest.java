package cepplanner.runtime.binding;

import static org.junit.jupiter.api.Assertions.assertEquals;

import cepplanner.runtime.broker.Broker.Stored;
import cepplanner.runtime.errors.BadRecord;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Project;
import cepplanner.runtime.harness.Sources;
import cepplanner.runtime.harness.Sources.Topic;
import cepplanner.runtime.json.FactJson;
import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Rejected;
import com.google.protobuf.Field;
import com.google.protobuf.InvalidProtocolBufferException;
import java.net.ConnectException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.avro.Schema;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.avro.util.Utf8;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.junit.jupiter.api.Test;

/** Kafka deserializers on a topic. The cluster tests have Avro on a real broker. */
public class DeserializerTest extends Fixture {
  private final List<Rejected> rejected = new ArrayList<>();

  /** Any message would do, and Protobuf brings this one along. */
  public static final class Messages implements Deserializer<Field> {
    @Override
    public Field deserialize(String topic, byte[] bytes) {
      try {
        return Field.parseFrom(bytes);
      } catch (InvalidProtocolBufferException e) {
        throw new SerializationException(e);
      }
    }
  }

  /** As a schema registry's client fails. */
  public static final class Unreachable implements Deserializer<Object> {
    @Override
    public Object deserialize(String topic, byte[] bytes) {
      throw new SerializationException("no schema", new ConnectException("refused"));
    }
  }

  private List<String> read(String deserializer, byte[]... values) {
    String stream =
        "{'name': 'F', 'type': 'p.F', 'kind': 'events', 'time': 'number', 'deserializer': {'class': '%s', 'settings': {}}}";
    var types =
        new Project(
                dir,
                "package p; declare F number : long name : String kind : String packed : boolean end\n")
            .withStream(stream.formatted(deserializer))
            .rule("m", "r", "when F() then")
            .types();
    List<String> facts = new ArrayList<>();
    try (Topic topic = Topic.of("F", Sources.context(types, rejected::add), 0, null)) {
      for (int offset = 0; offset < values.length; offset++) {
        for (var read : topic.read(new Stored(offset, 0, null, values[offset], List.of()))) {
          if (read instanceof Event event) {
            facts.add(
                FactJson.plain()
                    .tree(FlatRecord.objectOf(event.fact()))
                    .toString()
                    .replace('"', '\''));
          }
        }
      }
    }
    return facts;
  }

  @Test
  void aProtobufMessageFillsTheFieldsOfItsNames() {
    var message = Field.newBuilder().setNumber(7).setName("é").setKind(Field.Kind.TYPE_BOOL);
    assertEquals(
        List.of("{'number':7,'name':'é','kind':'TYPE_BOOL','packed':false}"),
        read(Messages.class.getName(), new byte[] {-1}, message.build().toByteArray()));
    assertEquals(List.of(0L), rejected.stream().map(Rejected::line).toList());
  }

  @Test
  void anAvroRecordBecomesMapsAndListsOfPlainValues() throws BadRecord {
    Schema part = SchemaBuilder.record("Part").fields().optionalString("name").endRecord();
    Schema level = SchemaBuilder.enumeration("Level").symbols("LOW");
    Schema whole =
        SchemaBuilder.record("Whole")
            .fields()
            .name("parts")
            .type()
            .array()
            .items(part)
            .noDefault()
            .name("level")
            .type(level)
            .noDefault()
            .name("counts")
            .type()
            .map()
            .values()
            .intType()
            .noDefault()
            .endRecord();
    var record =
        new GenericRecordBuilder(whole)
            .set(
                "parts", List.of(new GenericRecordBuilder(part).set("name", new Utf8("é")).build()))
            .set("level", new GenericData.EnumSymbol(level, "LOW"))
            .set("counts", Map.of(new Utf8("a"), 1));
    assertEquals(
        Map.of("parts", List.of(Map.of("name", "é")), "level", "LOW", "counts", Map.of("a", 1)),
        GenericRecords.plain(record.build()));
  }

  @Test
  void aTextIsReadAsJson() {
    byte[] value = "{\"number\": 1, \"packed\": true}".getBytes(StandardCharsets.UTF_8);
    assertEquals(
        List.of("{'number':1,'name':null,'kind':null,'packed':true}"),
        read("org.apache.kafka.common.serialization.StringDeserializer", value));
  }

  @Test
  void aRegistryThatIsDownLosesNoRecord() {
    assertHas(failureOf(() -> read(Unreachable.class.getName(), new byte[1])), "cannot work");
    assertEquals(List.of(), rejected);
  }
}
