package cepplanner.runtime.transport;

import static cepplanner.runtime.harness.Fixture.failureOf;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.transport.Message.Event;
import cepplanner.runtime.transport.Message.Stop;
import cepplanner.runtime.transport.Message.Watermark;
import java.lang.ref.WeakReference;
import java.time.Clock;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** The links between readers and rules tasks: batches, their numbers, and the merge. */
class MergeTest {
  private static BatchSender linkTo(OrderedMerge merge, String name) {
    return new BatchSender(name, 1, Clock.systemUTC(), bytes -> merge.add(new Batch(bytes)));
  }

  private static void send(BatchSender link, long stamp, String source, int size) {
    Event event = new Event(stamp, source, 0, 1, "A", "", false, new byte[size], null, null);
    link.send(event, new int[] {0}, 1);
  }

  @Test
  void aWatermarkDoesNotReleaseEventsOfItsOwnStamp() {
    OrderedMerge merge = new OrderedMerge(2);
    BatchSender first = linkTo(merge, "first");
    BatchSender second = linkTo(merge, "second");
    send(second, 10, "b", 0);
    assertNull(merge.poll(Long.MAX_VALUE));
    first.send(new Watermark(10));
    assertEquals(new Watermark(10), merge.poll(Long.MAX_VALUE));
    assertNull(merge.poll(Long.MAX_VALUE));
    send(first, 10, "a", 0);
    assertEquals("a", ((Event) merge.poll(Long.MAX_VALUE)).source());
    first.send(new Stop(false));
    assertNull(merge.poll(Long.MAX_VALUE));
    first.send(new Stop(true));
    assertEquals("b", ((Event) merge.poll(Long.MAX_VALUE)).source());
    assertFalse(merge.finished());
    second.send(new Stop(true));
    assertTrue(merge.finished());
  }

  @Test
  void anEventSurvivesItsBatchInFewBytes() {
    List<byte[]> sent = new ArrayList<>();
    BatchSender link = new BatchSender("reader 0", 100, Clock.systemUTC(), sent::add);
    long[] stamps = {Event.REFERENCE, -5, 1_700_000_000_000L};
    for (int i = 0; i < 100; i++) {
      long stamp = i < stamps.length ? stamps[i] : stamps[2] + i;
      link.send(
          new Event(stamp, "öl.csv", i, 300 + i, "Öl", "k", i == 1, new byte[] {7}, null, null),
          new int[] {2, 200, 9},
          2);
    }
    assertEquals(1, sent.size());
    assertTrue(sent.get(0).length < 100 * 18, sent.get(0).length + " bytes");
    Batch batch = new Batch(sent.get(0));
    for (int i = 0; i < stamps.length; i++) {
      Event got = (Event) batch.next();
      assertEquals(
          List.of(stamps[i], "öl.csv", (long) i, 300L + i, "Öl", "k", i == 1),
          List.of(
              got.stamp(),
              got.source(),
              got.position(),
              got.line(),
              got.stream(),
              got.key(),
              got.late()));
      assertArrayEquals(new byte[] {7}, got.fields());
      assertArrayEquals(new int[] {2, 200}, got.sessions());
    }
  }

  @Test
  void whatAReaderSendsFarAheadLeavesTheHeapAndComesBackInOrder() {
    List<WeakReference<byte[]>> sent = new ArrayList<>();
    try (OrderedMerge merge = new OrderedMerge(2)) {
      Consumer<byte[]> watched =
          bytes -> {
            sent.add(new WeakReference<>(bytes));
            merge.add(new Batch(bytes));
          };
      BatchSender ahead = new BatchSender("ahead", 500, Clock.systemUTC(), watched);
      for (int stamp = 0; stamp < 50_000; stamp++) {
        send(ahead, stamp, "a", 1000);
      }
      ahead.flush();
      System.gc();
      long held =
          sent.stream().map(WeakReference::get).mapToLong(b -> b == null ? 0 : b.length).sum();
      assertTrue(held < 8 << 20, held + " of 50 MB are held");
      linkTo(merge, "behind").send(new Stop(true));
      for (int stamp = 0; stamp < 50_000; stamp++) {
        assertEquals(stamp, merge.poll(Long.MAX_VALUE).stamp());
      }
      assertNull(merge.poll(Long.MAX_VALUE));
    }
  }

  @Test
  void aBacklogIsAQueueHoweverItIsFilledAndEmptied() {
    Random random = new Random(1);
    Deque<byte[]> expected = new ArrayDeque<>();
    try (SpillQueue backlog = new SpillQueue(200)) {
      for (int step = 0; step < 20_000; step++) {
        if (random.nextInt(10) < (step / 2500 % 2 == 0 ? 7 : 2)) {
          byte[] batch = new byte[random.nextInt(90)];
          random.nextBytes(batch);
          expected.add(batch);
          backlog.add(batch);
        } else {
          assertArrayEquals(expected.poll(), backlog.poll());
        }
      }
    }
  }

  @Test
  void aGapAndARepeatAreReported() {
    List<byte[]> sent = new ArrayList<>();
    BatchSender link = new BatchSender("reader 0", 1, Clock.systemUTC(), sent::add);
    for (int stamp = 0; stamp < 3; stamp++) {
      link.send(new Watermark(stamp));
    }
    assertTrue(
        afterTheFirst(sent, 2).startsWith("error[gap]: m1 expected message 1 from reader 0"));
    assertTrue(afterTheFirst(sent, 0).startsWith("error[repeat]"));
  }

  private static String afterTheFirst(List<byte[]> sent, int next) {
    Map<String, Long> expected = new HashMap<>();
    new Batch(sent.get(0)).checkNumber("m1", expected);
    return failureOf(() -> new Batch(sent.get(next)).checkNumber("m1", expected));
  }
}
