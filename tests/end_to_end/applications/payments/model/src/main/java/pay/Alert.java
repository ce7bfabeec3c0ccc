package pay;

import lombok.Builder;
import lombok.Value;

@Value
@Builder
public class Alert {
  int payment;
  int points;
}
