package cepplanner.runtime.status;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.fasterxml.jackson.databind.util.RawValue;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** The latest detections, and the latest of each rule, so that a busy rule hides no rare one. */
final class RecentDetections {
  static final int MOST = 1000;

  /** For the latest of all, and again for those of all rules. A fact can be of any size. */
  private static final long MOST_BYTES = 8 << 20;

  private record Entry(long number, String rule, String machine, byte[] json) {
    /** The detection's own text, so that its numbers stay as they were written. */
    RawValue numbered() {
      String rest = new String(json, 1, json.length - 1, StandardCharsets.UTF_8);
      return new RawValue("{\"number\":" + number + "," + rest);
    }
  }

  /** It has the sizes apart, so that dropping an entry need not look at it. */
  private static final class Ring {
    final Entry[] entries;
    final int[] sizes;
    final long mostBytes;
    int first;
    int count;
    long bytes;

    Ring(int most, long mostBytes) {
      entries = new Entry[most];
      sizes = new int[most];
      this.mostBytes = mostBytes;
    }

    void add(Entry entry) {
      if (count == entries.length) {
        dropFirst();
      }
      int place = (first + count++) % entries.length;
      entries[place] = entry;
      sizes[place] = entry.json().length;
      for (bytes += sizes[place]; bytes > mostBytes; ) {
        dropFirst();
      }
    }

    private void dropFirst() {
      bytes -= sizes[first];
      entries[first] = null;
      first = (first + 1) % entries.length;
      count--;
    }

    void addTo(List<Entry> kept) {
      Arrays.stream(entries).filter(Objects::nonNull).forEach(kept::add);
    }
  }

  private final Ring all = new Ring(MOST, MOST_BYTES);
  private final Map<String, Ring> byRule = new HashMap<>();
  private final long bytesPerRule;
  private long total;

  RecentDetections(int rules) {
    bytesPerRule = MOST_BYTES / Math.max(rules, 1);
  }

  synchronized void add(String rule, String machine, byte[] json) {
    Entry entry = new Entry(++total, rule, machine, json);
    all.add(entry);
    byRule.computeIfAbsent(rule, name -> new Ring(MOST / 10, bytesPerRule)).add(entry);
  }

  synchronized void skip(long count) {
    total += count;
  }

  synchronized long total() {
    return total;
  }

  /**
   * Adds the answer of /v1/detections, newest first. `rule` and `machine` may be null. With
   * `isByRule`, the limit is that of each rule.
   */
  void write(
      ObjectNode json, String rule, String machine, long after, int limit, boolean isByRule) {
    Map<String, Integer> counts = new HashMap<>();
    List<Entry> kept = new ArrayList<>();
    synchronized (this) {
      json.put("total", total);
      all.addTo(kept);
      byRule.values().forEach(ring -> ring.addTo(kept));
    }
    ArrayNode list = json.putArray("detections");
    kept.stream()
        .filter(each -> each.number() > after)
        .filter(each -> rule == null || rule.equals(each.rule()))
        .filter(each -> machine == null || machine.equals(each.machine()))
        .distinct()
        .sorted(Comparator.comparingLong(Entry::number).reversed())
        .filter(each -> counts.merge(isByRule ? each.rule() : "", 1, Integer::sum) <= limit)
        .forEachOrdered(each -> list.addRawValue(each.numbered()));
  }
}
