package cepplanner.runtime.errors;

/** Why one record goes to rejected.jsonl while the run goes on. */
public final class BadRecord extends Exception {
  private static final long serialVersionUID = 1;

  public BadRecord(String reason) {
    this(reason, null);
  }

  public BadRecord(String reason, Throwable cause) {
    super(reason, cause, false, false);
  }
}
