package cepplanner.runtime.harness;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Date;
import java.util.List;
import org.kie.api.definition.type.Role;
import org.kie.api.definition.type.Timestamp;

/** Classes such as a user brings. */
public final class Model {
  private Model() {}

  /** What rules may match a payment by. */
  public interface Audited {}

  /** An enum. */
  public enum Card {
    DEBIT,
    CREDIT
  }

  /** A record that checks its values. */
  public record Place(double lat, String town) {
    public Place {
      if (Math.abs(lat) > 90) {
        throw new IllegalArgumentException("no such latitude");
      }
    }
  }

  /** A record with a bit of everything. */
  public record Payment(
      Instant at, BigDecimal amount, Card card, Place place, List<Integer> codes, LocalDate due)
      implements Audited {}

  /** A bean. */
  public static final class Probe {
    private Date seen;
    private int xPos;
    private int retries = 3;

    public void setSeen(Date seen) {
      this.seen = seen;
    }

    public int getXPos() {
      return xPos;
    }

    public void setXPos(int xPos) {
      this.xPos = xPos;
    }

    public void setRetries(int retries) {
      this.retries = retries;
    }
  }

  /** A class with only a constructor. */
  public static final class Tick {
    private final long n;

    public Tick(long n) {
      this.n = n;
    }
  }

  /** An event that says itself where its time is. */
  @Role(Role.Type.EVENT)
  @Timestamp("at")
  public record Swipe(long at, int gate) {}

  /** A service. */
  public interface Alerts {
    int raise(Object about);
  }
}
