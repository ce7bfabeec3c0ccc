package cepplanner.runtime.store;

import cepplanner.runtime.json.Json;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * Earlier offsets in a source, from which a new plan can warm up. The older they are, the fewer are
 * kept, so a replay is at most a quarter longer than it need be.
 */
public final class OffsetHistory {
  private final Path folder;

  public OffsetHistory(StateStore store, String source) {
    folder = store.path(StateKey.OFFSETS.of(URLEncoder.encode(source, StandardCharsets.UTF_8)));
  }

  private List<Long> stamps() {
    return AtomicFiles.list(folder, "-?\\d{1,19}\\.json").stream()
        .map(AtomicFiles::number)
        .sorted()
        .toList();
  }

  private Path file(long stamp) {
    return folder.resolve(stamp + ".json");
  }

  public void add(SourceOffset offset) {
    AtomicFiles.post(file(offset.stamp()), Json.bytes(offset));
    List<Long> stamps = new ArrayList<>(stamps());
    long newest = stamps.get(stamps.size() - 1);
    for (int index = stamps.size() - 2; index > 0; index--) {
      long newer = stamps.get(index + 1);
      if (newer - stamps.get(index - 1) <= (newest - newer) / 4) {
        AtomicFiles.delete(file(stamps.remove(index)));
      }
    }
  }

  /** The last from which all events from this stamp on are read; null for the start of the run. */
  public SourceOffset before(long stamp) {
    List<SourceOffset> all = offsets();
    return all.stream()
        .filter(each -> each.stamp() < stamp || (each == all.get(0) && each.arrivals() == 0))
        .reduce((older, newer) -> newer)
        .orElse(null);
  }

  /** Oldest first. */
  public List<SourceOffset> offsets() {
    return stamps().stream()
        .map(stamp -> AtomicFiles.read(file(stamp), SourceOffset.class))
        .filter(each -> each != null)
        .toList();
  }
}
