package cepplanner.runtime.store;

import cepplanner.runtime.config.Endpoint;
import cepplanner.runtime.config.LiveConfig.Span;
import cepplanner.runtime.formats.Notation;
import java.util.List;
import java.util.stream.IntStream;

/**
 * What a later start must know of a run.
 *
 * @param plan the fingerprint of all its sessions and their places
 * @param notation null is as if nothing had been stated
 * @param spread whether each reader is placed on its own, which an engine's checkpoints depend on
 * @param spans null for a run on files
 * @param topology its name on the cluster
 * @param follows whether it began by a handover
 * @param streams those that its sessions read
 * @param standing the fingerprint of each `latest` and `reference` stream that its sessions hold
 */
public record RunMetadata(
    int format,
    String plan,
    long start,
    long lateness,
    Notation notation,
    int readers,
    boolean spread,
    List<Span> spans,
    Endpoint endpoint,
    String topology,
    boolean follows,
    List<SessionInfo> sessions,
    List<String> streams,
    List<String> standing) {
  public static final int FORMAT = 1;

  /**
   * A session.
   *
   * @param parts a hash of the classes within its facts; null in the first release's state
   */
  public record SessionInfo(
      String id, String bolt, String fingerprint, List<String> rules, String parts) {
    /** Whether each can go on from the other's snapshot. */
    public boolean isLike(SessionInfo other) {
      return fingerprint.equals(other.fingerprint)
          && (parts == null || other.parts == null || parts.equals(other.parts));
    }
  }

  /** Whether it can go on from the other's checkpoints. */
  public boolean isLike(RunMetadata other) {
    return plan.equals(other.plan)
        && IntStream.range(0, sessions.size())
            .allMatch(index -> sessions.get(index).isLike(other.sessions.get(index)));
  }

  /** The ids of its rules tasks. */
  public List<String> tasks() {
    return sessions.stream().map(SessionInfo::bolt).distinct().toList();
  }
}
