package cepplanner.runtime;

import cepplanner.runtime.Manifest.PlannedSession;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Says which sessions must get a fact. It belongs to one thread. */
final class Router {
  private final Map<String, int[]> routes = new HashMap<>();

  Router(Manifest manifest, StreamTypes types) {
    List<PlannedSession> sessions = manifest.sessions();
    for (StreamType type : types.all()) {
      IntStream readers =
          IntStream.range(0, sessions.size())
              .filter(index -> sessions.get(index).streams().contains(type.name()));
      routes.put(type.name(), readers.toArray());
    }
  }

  /**
   * The sessions' indexes in the manifest, ascending. The array is shared: do not change it.
   *
   * @param fact built by {@code stream}, and not yet seen by any rule
   */
  int[] sessions(StreamType stream, Object fact) {
    return routes.get(stream.name());
  }
}
