//! Rules on the subtypes that a stream's records become get that stream.

use std::fs;

use serde_json::json;

use crate::case::Case;

fn is_reachable(case: &Case) {
    let said = case.project.check()["diagnostics"].to_string();
    assert!(!said.contains("unreachable-rule") && !said.contains("unused-stream"), "{said}");
}

#[test]
fn listed_subtypes_reach_their_rules() {
    let road = [("Speeding", 2), ("Door open on the road", 1)];
    for (name, expected) in [
        ("polymorphic", &road[..]),
        ("polymorphic-plan", &[road[0], road[1], ("Test van", 1)]),
        ("json-subtype", &[("Refund after root login", 2), ("Huge amount", 1)]),
    ] {
        let case = Case::named(name).built(&["--machines", "4"]);
        is_reachable(&case);
        case.verifies(expected);
    }
}

const CLASSES: &str = r#"package p;
import com.fasterxml.jackson.annotation.*;
import com.fasterxml.jackson.databind.annotation.*;
import org.kie.api.definition.type.*;

public class M {
  public interface Urgent {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.DEDUCTION)
  @JsonSubTypes({@JsonSubTypes.Type(Lent.class), @JsonSubTypes.Type(Back.class)})
  public sealed interface Loan { long ts(); String book(); }
  @Role(Role.Type.EVENT) @Timestamp("ts") @Expires("2s")
  public record Lent(long ts, String book, String to) implements Loan {}
  @Role(Role.Type.EVENT) @Timestamp("ts") @Expires("1m")
  public record Back(long ts, String book, String shelf) implements Loan, Urgent {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.CLASS, property = "class")
  public static class Part { public long ts; }
  public static class Bolt extends Part implements Urgent {}

  public static class Order {
    public long ts;
    @JsonCreator static Order of(@JsonProperty("ts") long ts, @JsonProperty("sum") int sum) {
      Order order = sum > 100 ? new Large() : new Order();
      order.ts = ts;
      return order;
    }
  }
  public static class Large extends Order {}

  @JsonDeserialize(as = Probe.class)
  public abstract static class Sensor { public long ts; }
  public static class Probe extends Sensor {}

  public static class Line { public long ts; }
  public static class Fault extends Line implements Urgent {}
  public static class Lines implements java.util.function.Function<String, Line> {
    public Line apply(String text) {
      Line line = text.endsWith("!") ? new Fault() : new Line();
      line.ts = Long.parseLong(text.replace("!", ""));
      return line;
    }
  }
}"#;

#[test]
fn each_way_to_choose_a_subtype_is_followed() {
    let rules = r#"package p; import p.M.*;
        rule Quick when $l : Lent() Back(book == $l.book) then end
        rule Atlas when Back(book == "atlas") then end
        rule Urgent when Urgent() then end
        rule Bolt when Bolt() then end
        rule Large when Large() then end
        rule Probe when Probe() then end
        rule Fault when Fault() then end"#;
    let mut streams = ["Loan", "Part", "Order", "Sensor", "Line"]
        .map(|name| json!({"name": name, "type": format!("p.M.{name}"), "rate": 1, "time": "ts"}));
    streams[4]["decoder"] = json!("p.M.Lines");
    // The maps are back within the two seconds for which a loan is kept, and the atlas is not.
    let loans = r#"{"ts": 1000, "book": "maps", "to": "ann"}
        {"ts": 1100, "book": "atlas", "to": "bob"}
        {"ts": 2000, "book": "maps", "shelf": "a"}
        {"ts": 9000, "book": "atlas", "shelf": "b"}"#;
    let case = Case::of(&[
        ("rules.drl", rules),
        ("java/p/M.java", CLASSES),
        ("data.json", &json!({"streams": streams}).to_string()),
        ("cluster.json", r#"{"machines": 8, "handlers": [{"name": "loans", "rules": ["Quick"], "shard_by": "book"}]}"#),
        ("events/Loan.jsonl", loans),
        ("events/Part.jsonl", "{\"class\": \"p.M$Part\", \"ts\": 1}\n{\"class\": \"p.M$Bolt\", \"ts\": 2}"),
        ("events/Order.jsonl", "{\"ts\": 1, \"sum\": 5}\n{\"ts\": 2, \"sum\": 500}"),
        ("events/Sensor.jsonl", "{\"ts\": 1}"),
        ("events/Line.log", "1\n2!\n3!\n"),
    ]);
    is_reachable(&case);
    let said = case.project.check()["diagnostics"].to_string();
    assert!(!said.contains("shard-by"), "{said}");
    let expected = [("Quick", 1), ("Atlas", 1), ("Urgent", 5), ("Bolt", 1), ("Large", 1), ("Probe", 1), ("Fault", 2)];
    case.built(&["--strategy", "round-robin"]).verifies(&expected);
}

/// The classes join the bundle after it is written, as those of a dependency do.
#[test]
fn a_subtype_that_the_planner_cannot_see_fails_with_the_lines_to_add() {
    let rules = "package q; import p.M.Back; import p.M.Urgent;
        rule Back when Back() then end
        rule Urgent when Urgent() from entry-point \"parts\" then end";
    let case = Case::of(&[
        ("rules.drl", rules),
        ("events/Loan.jsonl", r#"{"ts": 2000, "book": "maps", "shelf": "a"}"#),
        ("events/Part.jsonl", r#"{"class": "p.M$Bolt", "ts": 2}"#),
    ]);
    let mut data = json!({"dependencies": ["com.acme:model:1"], "streams": [
        {"name": "Loan", "type": "p.M.Loan", "time": "ts"},
        {"name": "Part", "type": "p.M.Part", "time": "ts", "entry_point": "parts"},
    ]});
    let build = |data: &serde_json::Value| {
        case.project.write("data.json", data.to_string());
        let _ = fs::remove_dir_all(case.project.beside("bundle"));
        case.project.bundle(&["--machines", "2", "--strategy", "round-robin"]);
        fs::write(case.project.beside("bundle/app/src/main/java/M.java"), CLASSES).unwrap();
        case.command(&[])
    };
    build(&data)
        .exits(1)
        .says("rules.drl:2")
        .says(r#"add "p.M.Back" to the "subtypes" of the stream "Loan" in data.json"#);

    // Nothing names `Bolt` before a record does.
    data["streams"][0]["subtypes"] = json!(["p.M.Back"]);
    build(&data).succeeds();
    let remedy = r#"add "p.M.Bolt" to the "subtypes" of the stream "Part", and "types": {"p.M.Bolt": {"extends": ["p.M.Urgent"]}}"#;
    case.run("local", &[]).exits(1).says("rules.drl:3").says(remedy);

    data["streams"][1]["subtypes"] = json!(["p.M.Bolt"]);
    data["types"] = json!({"p.M.Bolt": {"extends": ["p.M.Urgent"]}});
    build(&data).succeeds();
    case.verifies(&[("Back", 1), ("Urgent", 1)]);
}
