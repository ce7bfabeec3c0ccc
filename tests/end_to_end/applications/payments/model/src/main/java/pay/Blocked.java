package pay;

import lombok.Data;

@Data
public class Blocked {
  private String merchant;
}
