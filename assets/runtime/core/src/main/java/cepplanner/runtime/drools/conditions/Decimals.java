package cepplanner.runtime.drools.conditions;

import java.math.BigDecimal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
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

  private static final int COMPARISON = 1;

  private static final Set<String> SEPARATORS =
      Set.of("&&", "||", "?", ":", ",", ";", "=", "~=", "contains", "instanceof", "soundslike");

  private final String expression;
  private final Scope scope;
  private final Function<String, Class<?>> types;
  private final List<Token> tokens;
  private final Map<String, Class<?>> known = new HashMap<>();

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
    for (MatchResult each : alike) {
      if (alike.size() == 1 || each.group(1).equals(kept.group(1))) {
        return new StringBuilder(constraint)
            .replace(kept.start(2), kept.end(2), each.group(2))
            .toString();
      }
    }
    return constraint;
  }

  private String rewritten() {
    String[] parts = tokens.stream().map(Token::text).toArray(String[]::new);
    for (int at = tokens.size() - 1; at >= 0; at--) {
      BigDecimal value = constant(tokens.get(at));
      if (value != null && isBesideBigDecimal(place(at))) {
        String literal = value.toPlainString() + "B";
        parts[at] = value.signum() < 0 ? "(" + literal + ")" : literal;
        passNullOn(at, parts);
      }
    }
    for (int at = 0; at < parts.length; at++) {
      if (precedence(at) > COMPARISON) {
        avoidDoubles(at, parts);
      }
    }
    StringBuilder text = new StringBuilder();
    int end = 0;
    for (int at = 0; at < parts.length; at++) {
      text.append(expression, end, tokens.get(at).start()).append(parts[at]);
      end = tokens.get(at).end();
    }
    return text.append(expression, end, expression.length()).toString();
  }

  /**
   * Without an amount, `2 * amount` and `amount * Limits.MAX` are null. But `2B * amount` throws,
   * since MVEL trusts a type that both sides have, so the constant hides its type.
   */
  private void passNullOn(int at, String[] parts) {
    Place place = place(at);
    boolean isLeft = place.after() > Math.max(place.before(), COMPARISON);
    if (isLeft || (place.before() > COMPARISON && tokens.get(at).isName())) {
      parts[place.from()] = "((java.lang.Number) (" + parts[place.from()];
      parts[place.to()] += "))";
    }
    if (isLeft) {
      // In `count + 2 * amount`, MVEL would first check the types of `count + 2`.
      parts[place.from()] = "(" + parts[place.from()];
      parts[farEnd(place.to() + 2, 1, place.after() + 1)] += ")";
    }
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

  /** A constant with its sign and brackets, and the precedence of the operators around it. */
  private record Place(int from, int to, int before, int after) {}

  private Place place(int at) {
    int from = isSign(at - 1) ? at - 1 : at;
    int to = at;
    while (text(from - 1).equals("(") && text(to + 1).equals(")") && !endsOperand(from - 2)) {
      from--;
      to++;
    }
    return new Place(from, to, precedence(from - 1), precedence(to + 1));
  }

  private boolean isBesideBigDecimal(Place place) {
    if (place.after() > place.before()) {
      return isBigDecimal(place.to() + 2, farEnd(place.to() + 2, 1, place.after() + 1));
    }
    int last = place.from() - 2;
    return place.before() > 0 && isBigDecimal(farEnd(last, -1, place.before()), last);
  }

  /**
   * MVEL works out `count * price` as a double, though it calls the result a BigDecimal. One of
   * 19.99 would then be less than 19.99 as written. It does not if a BigDecimal comes first.
   */
  private void avoidDoubles(int operator, String[] parts) {
    int first = farEnd(operator - 1, -1, precedence(operator));
    int last = farEnd(operator + 1, 1, precedence(operator) + 1);
    if (isBigDecimal(operator + 1, last) && !isConstant(first, operator - 1)) {
      Class<?> left = Handles.boxed(typeOf(first, operator - 1));
      if (Number.class.isAssignableFrom(left) && !isBigDecimal(first, operator - 1)) {
        parts[first] = "(((java.lang.Number) (1B * (" + parts[first];
        parts[operator - 1] += ")))";
        parts[last] += ")";
      }
    }
  }

  private boolean isConstant(int first, int last) {
    List<Token> parts =
        tokens.subList(first, last + 1).stream()
            .filter(token -> !"(-)".contains(token.text()))
            .toList();
    return parts.size() == 1 && constant(parts.get(0)) != null;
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

  /** By its parts, since MVEL takes `count + count * price` for an int. */
  private boolean isBigDecimal(int first, int last) {
    boolean found = false;
    for (int start = first, end; start <= last; start = end + 2) {
      end = Math.max(start, farEnd(start, 1, Integer.MAX_VALUE));
      Class<?> type = typeOf(start, end);
      if (type == String.class || (end < last && precedence(end + 1) <= COMPARISON)) {
        return typeOf(first, last) == BigDecimal.class;
      }
      boolean isBracketed = text(start).equals("(") && farEnd(start + 1, 1, 0) == end - 1;
      found |= type == BigDecimal.class || (isBracketed && isBigDecimal(start + 1, end - 1));
    }
    return found;
  }

  private Class<?> typeOf(int first, int last) {
    if (first > last) {
      return Object.class;
    }
    String operand = expression.substring(tokens.get(first).start(), tokens.get(last).end());
    try {
      return Objects.requireNonNullElse(known.computeIfAbsent(operand, types), Object.class);
    } catch (CompileException e) {
      // Not an operand, such as the `List` of `List<?>`.
      return Object.class;
    }
  }

  private int precedence(int at) {
    return isSign(at) ? 0 : precedence(text(at));
  }

  /** Of the operators that can have a BigDecimal on one side, or else 0. The higher binds first. */
  private static int precedence(String operator) {
    return switch (operator) {
      case "*", "/", "%" -> 3;
      case "+", "-" -> 2;
      case "<", "<=", ">", ">=", "==", "!=" -> COMPARISON;
      default -> 0;
    };
  }

  private boolean isSign(int at) {
    return text(at).equals("-") && !endsOperand(at - 1);
  }

  private boolean endsOperand(int at) {
    String text = text(at);
    return at >= 0 && precedence(text) == 0 && !SEPARATORS.contains(text) && !"([{!".contains(text);
  }

  private String text(int at) {
    return at >= 0 && at < tokens.size() ? tokens.get(at).text() : "";
  }
}
