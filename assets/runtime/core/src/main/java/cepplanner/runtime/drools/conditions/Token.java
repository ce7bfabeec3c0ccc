package cepplanner.runtime.drools.conditions;

import java.util.List;
import java.util.regex.Pattern;

/** A piece of an MVEL expression. A name includes the dots between its parts. */
record Token(String text, int start, int end) {
  private static final String NAME = "\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*+";

  private static final Pattern ANY =
      Pattern.compile(
          String.join(
              "|",
              "\"(?:[^\"\\\\]++|\\\\.)*+\"",
              "'(?:[^'\\\\]++|\\\\.)*+'",
              "\\.?" + NAME + "(?:\\." + NAME + ")*+",
              "\\.?\\d(?:[eE][-+]\\d|[\\w.])*+",
              "[<>=!~]=|&&|\\|\\||\\*\\*|<<+|>>+",
              "\\S"));

  static List<Token> of(String expression) {
    return ANY.matcher(expression)
        .results()
        .map(found -> new Token(found.group(), found.start(), found.end()))
        .toList();
  }

  boolean isName() {
    return Character.isJavaIdentifierStart(text.charAt(0));
  }
}
