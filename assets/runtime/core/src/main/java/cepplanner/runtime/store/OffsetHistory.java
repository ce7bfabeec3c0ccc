package cepplanner.runtime.store;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/**
 * Earlier offsets in a source, from which a new plan can warm up. The older they are, the fewer are
 * kept, so a replay is at most a quarter longer than it need be.
 */
public final class OffsetHistory {
  private final StateStore store;
  private final StateKey folder;

  public OffsetHistory(StateStore store, String source) {
    this.store = store;
    folder = StateKey.OFFSETS.child(URLEncoder.encode(source, StandardCharsets.UTF_8));
  }

  /** The sources that have one. */
  public static List<String> sources(StateStore store) {
    return store.list(StateKey.OFFSETS, "[^.].*").stream()
        .map(name -> URLDecoder.decode(name, StandardCharsets.UTF_8))
        .toList();
  }

  /** Of its offsets, oldest first. */
  public List<Long> stamps() {
    return store.list(folder, "-?\\d{1,19}\\.json").stream()
        .map(name -> Long.valueOf(name.replace(".json", "")))
        .sorted()
        .toList();
  }

  private StateKey key(long stamp) {
    return folder.child(stamp + ".json");
  }

  public void add(SourceOffset offset) {
    store.post(key(offset.stamp()), offset);
    List<Long> stamps = new ArrayList<>(stamps());
    long newest = stamps.get(stamps.size() - 1);
    for (int index = stamps.size() - 2; index > 0; index--) {
      long newer = stamps.get(index + 1);
      if (newer - stamps.get(index - 1) <= (newest - newer) / 4) {
        store.delete(key(stamps.remove(index)));
      }
    }
  }

  /** The last from which all events from this stamp on are read; null for the start of the run. */
  public SourceOffset before(long stamp) {
    List<Long> stamps = stamps();
    for (int index = stamps.size() - 1; index >= 0; index--) {
      boolean isBefore = stamps.get(index) < stamp;
      SourceOffset offset =
          isBefore || index == 0 ? store.read(key(stamps.get(index)), SourceOffset.class) : null;
      if (offset != null && (isBefore || offset.arrivals() == 0)) {
        return offset;
      }
    }
    return null;
  }

  /** Gives another plan the offsets from before this stamp. */
  public void copyTo(StateStore next, long stamp) {
    for (long each : stamps()) {
      if (each < stamp) {
        store.copy(key(each), next, key(each));
      }
    }
  }
}
