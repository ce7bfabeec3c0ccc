package cold;

import java.math.BigDecimal;
import java.time.Instant;

public class Visit {
  public enum Kind { FIRST, LATER }

  private final String truck;
  private final String depot;
  private final Instant at;
  private final Kind kind = Kind.FIRST;
  private final BigDecimal fee = new BigDecimal("12.50");

  public Visit(String truck, String depot, long at) {
    this.truck = truck;
    this.depot = depot;
    this.at = Instant.ofEpochMilli(at);
  }

  public String getTruck() { return truck; }
  public String getDepot() { return depot; }
}
