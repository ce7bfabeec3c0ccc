package cepplanner.runtime.maven;

import cepplanner.runtime.bundle.BundleFiles;
import cepplanner.runtime.drools.DecisionTables;
import cepplanner.runtime.errors.RunFailure;
import cepplanner.runtime.manifest.Manifest;
import cepplanner.runtime.manifest.Manifest.Table;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The build's part for decision tables, whose faults it places by their cells. */
record TableCheck(Manifest manifest, BundleFiles files) {
  /** Fails unless the rules that were planned are those that Drools makes of each sheet. */
  void run() {
    for (Table table : manifest.tables()) {
      String resource =
          manifest.bases().stream()
              .flatMap(base -> base.files().stream())
              .filter(file -> file.path().equals(table.path()))
              .findFirst()
              .orElseThrow()
              .resource();
      byte[] sheet = files.required(table.sheet());
      DecisionTables.Difference found;
      try {
        found = DecisionTables.compare(text(resource), sheet, table.sheet().endsWith(".csv"));
      } catch (RuntimeException e) {
        String what = "Drools cannot read this table: " + RunFailure.rootCause(e).getMessage();
        throw new RunFailure("table", what, table.path(), null, e);
      }
      if (found != null) {
        throw new RunFailure(
            "table",
            "Drools makes `%s` of this cell, where the planner has read `%s`"
                .formatted(found.drools(), found.planned()),
            place(table, cells(table), found.line()),
            "give the cell a plain value in the format General or Text, and write the bundle again");
      }
    }
  }

  /** The message, with a cell in place of each line of a table's DRL. */
  String withCells(String message) {
    for (Table table : manifest.tables()) {
      List<String> cells = cells(table);
      message =
          Pattern.compile("(?<= )" + Pattern.quote(table.path()) + ":(\\d{1,9})")
              .matcher(message)
              .replaceAll(
                  at ->
                      Matcher.quoteReplacement(place(table, cells, Integer.parseInt(at.group(1)))));
    }
    return message;
  }

  private static String place(Table table, List<String> cells, int line) {
    return table.path() + ":" + cells.get(Math.min(line, cells.size()) - 1);
  }

  private List<String> cells(Table table) {
    return text(table.cells()).lines().toList();
  }

  private String text(String resource) {
    return new String(files.required(resource), StandardCharsets.UTF_8);
  }
}
