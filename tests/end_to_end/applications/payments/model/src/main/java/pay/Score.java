package pay;

import lombok.Getter;
import lombok.Setter;

@Getter
@Setter
public class Score {
  private int points;
}
