package cepplanner.runtime;

import cepplanner.runtime.internal.Replaying;

/** What a consequence, a service or a hook can ask about the run that calls it. */
public final class Run {
  private Run() {}

  /**
   * Whether this call repeats one that is made elsewhere or was made before: in the reference run
   * of `verify`, in a profile, or while a session catches up. Skip what the outside would notice.
   */
  public static boolean isReplaying() {
    return Replaying.CURRENT.get().getAsBoolean();
  }
}
