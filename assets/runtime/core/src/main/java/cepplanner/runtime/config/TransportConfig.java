package cepplanner.runtime.config;

import java.io.Serializable;

/**
 * How messages travel. No choice here changes a detection.
 *
 * @param batch the most messages in a batch
 * @param delayMillis the longest that a message waits for its batch to fill
 * @param serialise whether batches are serialised even within one worker
 * @param workers how many workers a local run has
 * @param speed how many times their own pace files are replayed at; 0 for no pacing
 */
public record TransportConfig(
    int batch, long delayMillis, boolean serialise, int workers, double speed)
    implements Serializable {
  public static final int BATCH = 500;
  public static final long DELAY_MILLIS = 20;

  /** For a run that is neither paced nor a benchmark. */
  public static TransportConfig of(int batch, long delayMillis) {
    return new TransportConfig(batch, delayMillis, false, 1, 0);
  }
}
