package cepplanner.runtime;

/** Why one record goes to rejected.jsonl while the run goes on. */
final class BadRecord extends Exception {
  private static final long serialVersionUID = 1;

  BadRecord(String reason) {
    super(reason, null, false, false);
  }
}
