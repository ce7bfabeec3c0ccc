package bank;

import org.kie.api.definition.type.Expires;
import org.kie.api.definition.type.Role;
import org.kie.api.definition.type.Timestamp;

/** Cash from a machine. */
@Role(Role.Type.EVENT)
@Timestamp("time")
@Expires("15m")
public class Withdrawal extends CardEvent {
  private String country;

  public String getCountry() {
    return country;
  }

  public void setCountry(String country) {
    this.country = country;
  }
}
