package cepplanner.runtime.session;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.harness.Fixture;
import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.KryoException;
import com.esotericsoftware.kryo.io.Output;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.attribute.PosixFilePermission;
import java.sql.Timestamp;
import java.time.ZonedDateTime;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.GregorianCalendar;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.apache.commons.collections4.functors.InvokerTransformer;
import org.apache.commons.collections4.functors.NOPTransformer;
import org.junit.jupiter.api.Test;

/** What a snapshot may hold, and how it comes back. */
class FactSerializerTest extends Fixture {
  private static FactSerializer serializer() {
    return new FactSerializer(FactSerializerTest.class.getClassLoader());
  }

  private static List<Object> again(Object... objects) {
    byte[] bytes = serializer().write(new ArrayList<>(List.of(objects)), new Provenance());
    return serializer().read(bytes, new Provenance());
  }

  @Test
  void valuesAndCollectionsKeepTheirClassAndOrder() {
    TreeSet<Integer> falling = new TreeSet<>(Comparator.reverseOrder());
    falling.addAll(List.of(1, 3, 2));
    var linked = new LinkedHashMap<>(Map.of("b", 1));
    linked.put("a", 2);
    Object[] all = {
      falling,
      linked,
      new LinkedHashSet<>(List.of(9, 1, 5)),
      new ArrayDeque<>(List.of(2, 1)),
      new BigDecimal("1.10"),
      UUID.randomUUID(),
      ZonedDateTime.now(),
      URI.create("a:b"),
      new AtomicReference<>("x"),
      new Timestamp(5),
      PosixFilePermission.OWNER_READ
    };
    List<Object> back = again(all);
    for (int index = 0; index < all.length; index++) {
      assertEquals(
          all[index].getClass() + " " + all[index],
          back.get(index).getClass() + " " + back.get(index));
    }
    assertEquals(
        new GregorianCalendar(2024, 1, 2), again(new GregorianCalendar(2024, 1, 2)).get(0));
  }

  @Test
  void aClassThatCanRunCodeIsNeitherWrittenNorRead() {
    Object gadget = InvokerTransformer.invokerTransformer("toString");
    assertHas(
        assertThrows(KryoException.class, () -> again(gadget)).getMessage(), "may not hold a");

    Kryo plain = new Kryo();
    plain.setRegistrationRequired(false);
    Output forged = new Output(1024);
    plain.writeClass(forged, InvokerTransformer.class);
    assertHas(
        assertThrows(
                KryoException.class, () -> serializer().read(forged.toBytes(), new Provenance()))
            .getMessage(),
        "may not hold a");
  }

  /** Kryo leaves the inside of this class to Java's own serialisation. */
  @Test
  void norIsOneThatHidesInAClassOfTheJdk() {
    var hidden = new AtomicReferenceArray<>(new Object[] {NOPTransformer.INSTANCE});
    Throwable thrown = assertThrows(KryoException.class, () -> again(hidden));
    assertHas(RunFailure.rootCause(thrown).toString(), "REJECTED");
  }
}
