package cepplanner.runtime.harness;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;

/** An event that counts how often it is built, and through which a rule observes its task. */
public record Counted(long ts) {
  public static final AtomicLong BUILT = new AtomicLong();
  public static final List<Long> NOTED = new CopyOnWriteArrayList<>();

  public Counted {
    BUILT.incrementAndGet();
  }

  /** Holds the task up until the reader has stopped, and notes how far that has come. */
  public void stall() throws InterruptedException {
    long before;
    do {
      before = BUILT.get();
      Thread.sleep(1000);
    } while (BUILT.get() > before);
    NOTED.add(before);
  }
}
