package cepplanner.runtime.session;

import static org.junit.jupiter.api.Assertions.assertEquals;

import cepplanner.runtime.Run;
import cepplanner.runtime.ServiceProvider;
import cepplanner.runtime.harness.Fixture;
import cepplanner.runtime.harness.Model;
import cepplanner.runtime.harness.Project;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.kie.api.runtime.Channel;
import org.kie.api.runtime.KieSession;

/** Globals and channels: the defaults, and the user's own. */
public class GlobalsTest extends Fixture {
  private static final String ALERTS = "global cepplanner.runtime.harness.Model.Alerts alerts;\n";
  private static final List<Object> SENT = new ArrayList<>();

  /** Counts the calls of one session. */
  public static final class Counting implements ServiceProvider {
    private int calls;

    @Override
    public Object global(String name) {
      return (Model.Alerts) about -> ++calls;
    }

    @Override
    public Channel channel(String name) {
      return SENT::add;
    }
  }

  /** An output that is a class. */
  public static class Mail {
    public Mail(String needed) {}

    public void send(Object text) {
      SENT.add(text + (Run.isReplaying() ? " again" : ""));
    }
  }

  /** Has outputs, and a service that inserts. */
  public static final class Posting implements ServiceProvider {
    private KieSession session;

    @Override
    public Object global(String name) {
      return switch (name) {
        case "alerts" -> (Model.Alerts) about -> session.insert(about) == null ? 0 : 1;
        case "text" -> "final";
        default -> new Mail("");
      };
    }

    @Override
    public Channel channel(String name) {
      return SENT::add;
    }

    @Override
    public void opened(KieSession opened) {
      session = opened;
    }
  }

  @BeforeEach
  void forget() {
    SENT.clear();
  }

  @Test
  void verifyCallsAnOutputOnce() {
    String mail = "global cepplanner.runtime.session.GlobalsTest.Mail ";
    Project project =
        abc(ALERTS + mail + "mail; " + mail + "other;\n")
            .global("{'name': 'mail', 'used': true, 'role': 'output'}")
            .global("{'name': 'other', 'used': true}")
            .global("{'name': 'alerts', 'used': true}")
            .rule("m", "a", "when A() then alerts.raise(\"inserted\");")
            .rule(
                "m",
                "s",
                "when String() then mail.send(\"mail\"); other.send(\"other\"); channels[\"c\"].send(\"c\");")
            .events("e.jsonl", event("A", 1, 1))
            .channel("c");
    project.services = Posting.class;
    project.run("verify").exits(0);
    assertEquals(List.of("other again", "mail", "other", "c"), SENT);
  }

  @Test
  void anOutputThatCannotBeMutedIsRefused() {
    Project project =
        abc("global String text;\n")
            .global("{'name': 'text', 'used': true, 'role': 'output'}")
            .rule("m", "a", "when A() then text.length();")
            .events("e.jsonl", event("A", 1, 1));
    project.services = Posting.class;
    project.run("verify").exits(1).says("`text` cannot be muted");
    project.run("local").exits(0);
  }

  @Test
  void aValueIsBoundToItsDeclaredType() {
    for (String value : List.of("{'a': 2}", "{'a': 2.5}")) {
      var result =
          Project.abc(
                  dir.resolve("" + value.length()), "global java.util.Map<String, Long> limits;\n")
              .global(
                  "{'name': 'limits', 'used': true, 'result_used': true, 'value': " + value + "}")
              .rule("m", "a", "when A($v : v) eval($v > limits.get(\"a\").longValue()) then")
              .events("e.jsonl", event("A", 1, 2), event("A", 2, 3))
              .run("single");
      if (value.contains(".")) {
        result.exits(1).says("the \"value\" of the global `limits`", "2.5");
      } else {
        result.exits(0).detects("/time", "2");
      }
    }
  }

  @Test
  void defaultsServeWhereTheyCannotMislead() {
    String more =
        "global org.slf4j.Logger log; global java.util.Set<Integer> seen; global String unused;\n";
    abc(ALERTS + more)
        .rule(
            "m",
            "new",
            "when A($v : v) eval(!seen.contains($v)) then seen.add($v);"
                + " alerts.raise($v); log.debug(\"new\"); channels[\"out\"].send($v);")
        .events("e.jsonl", event("A", 1, 1), event("A", 2, 1), event("A", 3, 2))
        .global("{'name': 'alerts', 'used': true, 'changed': true}")
        .global("{'name': 'log', 'used': true, 'result_used': true, 'changed': true}")
        .global("{'name': 'seen', 'used': true, 'result_used': true, 'changed': true}")
        .global("{'name': 'unused'}")
        .channel("out")
        .verified()
        .detects("/time", "1", "3");
  }

  @Test
  void aGlobalWhoseResultMattersStopsTheRunBeforeTheFirstEvent() {
    abc(ALERTS)
        .rule("m", "first", "when A() then")
        .rule("m", "r", "when $b : B() eval(alerts.raise($b) > 0) then")
        .events("e.jsonl", event("A", 1, 1))
        .global("{'name': 'alerts', 'used': true, 'result_used': true}")
        .run("local")
        .exits(1)
        .says("`alerts` has no value", "Services.java")
        .detects("/rule");
  }

  @Test
  void eachSessionHasItsOwnServices() {
    String body = "when $a : A() then channels[\"out\"].send(alerts.raise($a));";
    Project project =
        abc(ALERTS)
            .rule("m", "one", body)
            .rule("n", "two", body)
            .events("e.jsonl", event("A", 1, 1), event("A", 2, 1))
            .global("{'name': 'alerts', 'used': true, 'result_used': true, 'changed': true}")
            .channel("out");
    project.services = Counting.class;
    project.run("local", "--batch", "1").exits(0);
    assertEquals(List.of(1, 1, 2, 2), SENT);
  }
}
