package ops;

import java.util.function.Consumer;

/** Numbers tickets, and hands them on. */
public class Desk {
  private final Consumer<Ticket> tray;
  private int opened;

  public Desk(Consumer<Ticket> tray) {
    this.tray = tray;
  }

  public void open(String host) {
    tray.accept(new Ticket(++opened, host));
  }
}
