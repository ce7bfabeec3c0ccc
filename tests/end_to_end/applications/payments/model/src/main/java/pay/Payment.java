package pay;

import lombok.Data;

@Data
public class Payment {
  private long time;
  private int id;
  private String merchant;
  private String country;
  private int amount;
  private String status;
}
