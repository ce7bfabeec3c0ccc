package cepplanner.runtime.conditions;

import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.mvel2.CompileException;

/**
 * Makes each constant beside a BigDecimal a BigDecimal literal, such as `9.99B`. MVEL would take it
 * through a double, and 9.99 would be 9.9900000000000002131...
 */
final class Decimals {
  private static final String DIGITS =
      "(?:(?:0|[1-9]\\d*)(?:\\.\\d+)?|\\.\\d+)(?:[eE][-+]?\\d{1,3})?";
  private static final Pattern NUMBER = Pattern.compile(DIGITS + "[dDfFlL]?");
  private static final Pattern COMPARED = Pattern.compile("([<>=!]=?)\\s*\"?(-?" + DIGITS + ")");

  /** Those that can have a BigDecimal on one side. The higher binds first. */
  private static final Map<String, Integer> PRECEDENCE =
      Map.ofEntries(
          Map.entry("*", 3),
          Map.entry("/", 3),
          Map.entry("%", 3),
          Map.entry("+", 2),
          Map.entry("-", 2),
          Map.entry("<", 1),
          Map.entry("<=", 1),
          Map.entry(">", 1),
          Map.entry(">=", 1),
          Map.entry("==", 1),
          Map.entry("!=", 1));

  private static final Set<String> SEPARATORS =
      Set.of("&&", "||", "?", ":", ",", ";", "=", "~=", "contains", "instanceof", "soundslike");

  private final String expression;
  private final Scope scope;
  private final Function<String, Class<?>> types;
  private final List<Token> tokens;

  private Decimals(String expression, Scope scope, Function<String, Class<?>> types) {
    this.expression = expression;
    this.scope = scope;
    this.types = types;
    this.tokens = Token.of(expression);
  }

  /** `types` gives the type of a part of the expression. */
  static String asWritten(String expression, Scope scope, Function<String, Class<?>> types) {
    return new Decimals(expression, scope, types).rewritten();
  }

  /**
   * In `field > constant`, Drools has put a double in the constant's place. This puts back the
   * digits which that lost.
   */
  static String withAllDigits(String constraint, String rule) {
    MatchResult kept = COMPARED.matcher(constraint).results().reduce((a, b) -> b).orElse(null);
    if (kept == null) {
      return constraint;
    }
    double value = Double.parseDouble(kept.group(2));
    List<MatchResult> alike =
        COMPARED
            .matcher(rule)
            .results()
            .filter(each -> Double.parseDouble(each.group(2)) == value)
            .toList();
    return alike.stream()
        .filter(each -> alike.size() == 1 || each.group(1).equals(kept.group(1)))
        .findFirst()
        .map(
            each ->
                constraint.substring(0, kept.start(2))
                    + each.group(2)
                    + constraint.substring(kept.end(2)))
        .orElse(constraint);
  }

  private String rewritten() {
    StringBuilder text = new StringBuilder(expression);
    for (int at = tokens.size() - 1; at >= 0; at--) {
      BigDecimal value = constant(tokens.get(at));
      if (value != null && isBesideBigDecimal(at)) {
        String literal = value.toPlainString() + "B";
        text.replace(
            tokens.get(at).start(),
            tokens.get(at).end(),
            value.signum() < 0 ? "(" + literal + ")" : literal);
      }
    }
    return text.toString();
  }

  /** A literal, or a final static field such as `Limits.MAX`; else null. */
  private BigDecimal constant(Token token) {
    String text = token.text();
    if (NUMBER.matcher(text).matches()) {
      return new BigDecimal(text.replaceFirst("[dDfFlL]$", ""));
    }
    Object found = token.isName() ? scope.constant(text) : null;
    boolean isDecimal = found instanceof Double || found instanceof Float;
    return isDecimal && Double.isFinite(((Number) found).doubleValue())
        ? new BigDecimal(found.toString())
        : null;
  }

  private boolean isBesideBigDecimal(int at) {
    int from = isSign(at - 1) ? at - 1 : at;
    int to = at;
    while (text(from - 1).equals("(") && text(to + 1).equals(")") && !endsOperand(from - 2)) {
      from--;
      to++;
    }
    int before = precedence(from - 1);
    int after = precedence(to + 1);
    if (after > before) {
      return isBigDecimal(to + 2, farEnd(to + 2, 1, after + 1));
    }
    return before > 0 && isBigDecimal(farEnd(from - 2, -1, before), from - 2);
  }

  /**
   * Of the operand that reaches from a token to the first operator that binds less than `least`.
   */
  private int farEnd(int start, int step, int least) {
    int at = start;
    for (int depth = 0; at >= 0 && at < tokens.size(); at += step) {
      String text = text(at);
      depth += "([{".contains(text) ? step : ")]}".contains(text) ? -step : 0;
      boolean ends = SEPARATORS.contains(text) || (precedence(at) > 0 && precedence(at) < least);
      if (depth < 0 || (depth == 0 && ends)) {
        break;
      }
    }
    return at - step;
  }

  private boolean isBigDecimal(int first, int last) {
    if (first > last) {
      return false;
    }
    String operand = expression.substring(tokens.get(first).start(), tokens.get(last).end());
    try {
      return types.apply(operand) == BigDecimal.class;
    } catch (CompileException e) {
      // Not an operand, such as the `List` of `List<?>`.
      return false;
    }
  }

  private int precedence(int at) {
    return isSign(at) ? 0 : PRECEDENCE.getOrDefault(text(at), 0);
  }

  private boolean isSign(int at) {
    return text(at).equals("-") && !endsOperand(at - 1);
  }

  private boolean endsOperand(int at) {
    String text = text(at);
    return at >= 0
        && !PRECEDENCE.containsKey(text)
        && !SEPARATORS.contains(text)
        && !"([{!".contains(text);
  }

  private String text(int at) {
    return at >= 0 && at < tokens.size() ? tokens.get(at).text() : "";
  }
}
