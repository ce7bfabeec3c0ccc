package cepplanner.runtime;

import cepplanner.runtime.Manifest.PlannedSession;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** For a run without state: sessions start empty, and a lost or repeated batch is the end. */
final class Forgetful implements Keeper {
  private final String name;
  private final Link link;
  private final Map<String, Long> expected = new HashMap<>();

  Forgetful(String name, Link link) {
    this.name = name;
    this.link = link;
  }

  @Override
  public Link link() {
    return link;
  }

  @Override
  public List<Session> open(Map<PlannedSession, Seat> seats) {
    return seats.values().stream().map(Session::of).toList();
  }

  @Override
  public boolean admits(Batch batch) {
    batch.checkNumber(name, expected);
    return true;
  }
}
