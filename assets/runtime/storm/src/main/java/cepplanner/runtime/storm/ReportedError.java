package cepplanner.runtime.storm;

/** A message for Storm's list of errors, which its UI, its logs and `./run status` show. */
final class ReportedError extends RuntimeException {
  private static final long serialVersionUID = 1;

  ReportedError(String message) {
    super(message, null, false, false);
  }

  @Override
  public String toString() {
    return getMessage();
  }
}
