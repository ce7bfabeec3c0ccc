package cepplanner.runtime.status;

import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Collectors;

/** One verdict on a run: `healthy`, `degraded` or `failed`. */
public record Health(String verdict, List<Reason> reasons) {
  private static final String HEALTHY = "healthy";
  private static final String ANNOUNCED = "health at ";

  /** Why a run is not healthy. */
  public record Reason(String code, String message) {}

  static Health of(List<Reason> reasons) {
    boolean failed = reasons.stream().anyMatch(reason -> reason.code().equals("failure"));
    return new Health(failed ? "failed" : reasons.isEmpty() ? HEALTHY : "degraded", reasons);
  }

  /** The same for as long as it has reasons of the same kinds. */
  public String kinds() {
    return reasons.stream().map(Reason::code).distinct().collect(Collectors.joining(" "));
  }

  /** For an engine's list of errors, through which `./run status` learns of it. */
  public String announcement(long wall) {
    return ANNOUNCED
        + Instant.ofEpochSecond(wall / 1000)
        + ": "
        + verdict
        + reasons.stream().map(reason -> "\n  " + reason.message()).collect(Collectors.joining());
  }

  public static boolean isAnnouncement(String text) {
    return text.startsWith(ANNOUNCED);
  }

  /** The last among an engine's errors, or null if the run is healthy. */
  public static String trouble(List<String> errors) {
    return errors.stream()
        .filter(Health::isAnnouncement)
        .max(Comparator.naturalOrder())
        .filter(text -> !text.lines().findFirst().orElseThrow().endsWith(HEALTHY))
        .orElse(null);
  }
}
