package cepplanner.app;

import bank.Alerts;
import bank.WatchList;
import cepplanner.runtime.ServiceProvider;
import java.util.Set;

/** The rules' globals. This file takes the place of the one that the bundle would bring. */
public final class Services implements ServiceProvider {
  @Override
  public Object global(String name) {
    return switch (name) {
      case "alerts" -> (Alerts) Services::print;
      case "watchList" -> new WatchList(Set.of("Quick Gold", "Lucky Chips"));
      default -> null;
    };
  }

  private static void print(String reason, Object subject) {
    System.err.println("alert: " + reason + ": " + subject);
  }
}
