package cepplanner.runtime.store;

import cepplanner.runtime.errors.RunFailure;
import java.io.IOException;
import org.apache.commons.io.function.IOSupplier;

/** A shared folder can be away for a moment, so I/O on it is tried for about 25 seconds. */
final class Retries {
  private static final long FIRST_PAUSE_MILLIS = 50;
  private static final long LAST_PAUSE_MILLIS = 12_800;

  private Retries() {}

  /** `verb` completes "cannot" in the message if it fails to the end. */
  static <T> T get(String verb, Object path, IOSupplier<T> work) {
    for (long pause = FIRST_PAUSE_MILLIS; ; pause *= 2) {
      try {
        return work.get();
      } catch (IOException e) {
        if (pause > LAST_PAUSE_MILLIS || !sleeps(pause)) {
          throw RunFailure.io(verb, path, e);
        }
      }
    }
  }

  /** False if the engine is ending the task. */
  private static boolean sleeps(long millis) {
    try {
      Thread.sleep(millis);
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
