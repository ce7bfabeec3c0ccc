package ops;

import java.util.function.Function;

/** Reads `time|host|level|text`, and passes over comments. */
public class Lines implements Function<String, Line> {
  @Override
  public Line apply(String line) {
    String[] cells = line.split("\\|", 4);
    return line.startsWith("#")
        ? null
        : new Line(Long.parseLong(cells[0]), cells[1], cells[2], cells[3]);
  }
}
