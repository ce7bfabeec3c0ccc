package bank;

import java.util.Date;
import org.kie.api.definition.type.Expires;
import org.kie.api.definition.type.Role;
import org.kie.api.definition.type.Timestamp;

/** Any use of a card. Subclasses repeat the annotations, which Drools does not always hand down. */
@Role(Role.Type.EVENT)
@Timestamp("time")
@Expires("15m")
public abstract class CardEvent {
  private Date time;
  private String card;
  private double amount;

  public Date getTime() {
    return time;
  }

  public void setTime(Date time) {
    this.time = time;
  }

  public String getCard() {
    return card;
  }

  public void setCard(String card) {
    this.card = card;
  }

  public double getAmount() {
    return amount;
  }

  public void setAmount(double amount) {
    this.amount = amount;
  }

  @Override
  public String toString() {
    return amount + " on card " + card;
  }
}
