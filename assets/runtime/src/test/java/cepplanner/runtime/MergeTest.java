package cepplanner.runtime;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import cepplanner.runtime.Message.Event;
import cepplanner.runtime.Message.Heartbeat;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The links between readers and bolts: numbering, and the merge. */
class MergeTest {
  private static Event event(long stamp, String source) {
    return new Event(stamp, source, 0, 1, "A", "", new byte[0]);
  }

  @Test
  void aHeartbeatDoesNotReleaseEventsOfItsOwnStamp() {
    Merge merge = new Merge(2);
    Event fromB = event(10, "b");
    merge.add("second", fromB);
    assertNull(merge.poll());
    merge.add("first", new Heartbeat(10));
    assertEquals(new Heartbeat(10), merge.poll());
    assertNull(merge.poll());
    Event fromA = event(10, "a");
    merge.add("first", fromA);
    assertSame(fromA, merge.poll());
    assertNull(merge.poll());
    merge.end("first");
    assertSame(fromB, merge.poll());
    assertFalse(merge.finished());
    merge.end("second");
    assertTrue(merge.finished());
  }

  @Test
  void aGapAndARepeatAreReported() {
    List<byte[]> sent = new ArrayList<>();
    Wire.Sender sender = new Wire.Sender("reader 0", sent::add);
    for (int stamp = 0; stamp < 3; stamp++) {
      sender.send(new Heartbeat(stamp));
    }
    assertTrue(
        afterTheFirst(sent, 2).startsWith("error[gap]: m1 expected message 1 from reader 0"));
    assertTrue(afterTheFirst(sent, 0).startsWith("error[repeat]"));
  }

  private static String afterTheFirst(List<byte[]> sent, int next) {
    Wire.Receiver receiver = new Wire.Receiver("m1");
    assertEquals(new Heartbeat(0), receiver.receive(sent.get(0)).message());
    return assertThrows(RunFailure.class, () -> receiver.receive(sent.get(next))).getMessage();
  }
}
