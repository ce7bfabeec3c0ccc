package bank;

import org.kie.api.definition.type.Expires;
import org.kie.api.definition.type.Role;
import org.kie.api.definition.type.Timestamp;

/** A purchase by card. */
@Role(Role.Type.EVENT)
@Timestamp("time")
@Expires("15m")
public class Payment extends CardEvent {
  private Channel channel;
  private Merchant merchant;

  public Channel getChannel() {
    return channel;
  }

  public void setChannel(Channel channel) {
    this.channel = channel;
  }

  public Merchant getMerchant() {
    return merchant;
  }

  public void setMerchant(Merchant merchant) {
    this.merchant = merchant;
  }
}
