//! Which handlers get a key, and what is said of those that do not.

use crate::analyse::tests::{Analysed, analyse, messages};

const TYPES: &str = "package p;
import java.util.*;
global List seen;
declare A @role(event) @expires(1m) car : String  driver : String  n : int  x : double end
declare B @role(event) @expires(1m) vehicle : String  driver : String  n : long  x : double end
declare State car : String  driver : String end
declare Zone car : String  limit : double end
declare Alarm level : int  car : String end
declare Placed level : int @position(1)  car : String @position(0) end
query any(String c) A(car == c) end
";

const DATA: &str = r#"{"streams": [{"name": "A", "rate": 9, "key": "car"}, {"name": "B", "rate": 9},
    {"name": "State", "kind": "latest", "key": "car", "rate": 1}, {"name": "Zone", "kind": "reference"}]}"#;

/// One rule a line, from line 2.
fn project(rules: &[&str], cluster: &str) -> Analysed {
    let rules: String = rules.iter().enumerate().map(|(index, rule)| format!("rule r{index} {rule} end\n")).collect();
    let note = "package p; public class Note { String car; int n; public Note(int n, String c) { this.n = n; car = c; }
        public String getCar() { return car; } }";
    let rules = format!("package p;\n{rules}");
    analyse(&[
        ("types.drl", TYPES),
        ("rules.drl", &rules),
        ("data.json", DATA),
        ("cluster.json", cluster),
        ("java/p/Note.java", note),
    ])
}

/// The first handler's keys, or its obstacle.
fn verdict((project, analysis): &Analysed) -> String {
    assert!(!analysis.has_errors(), "{:?}", analysis.diagnostics);
    let report = analysis.report(&project.sources, &[], None);
    let keys = report.handlers[0].key.iter().flatten().map(|(stream, field)| format!("{stream}.{field}"));
    let reason = report.handlers[0].unshardable.iter().map(|obstacle| obstacle.reason.clone());
    keys.chain(reason).collect::<Vec<_>>().join(" ")
}

fn keys(rules: &[&str]) -> String {
    verdict(&project(rules, "{}"))
}

#[test]
fn joins_give_the_key_and_else_data_json_does() {
    for (rule, expected) in [
        ("when A(x > 1) then", "A.car"),
        ("when $a : A() B(vehicle == $a.car) then", "A.car B.vehicle"),
        ("when A($d : driver) not B(driver == $d) then", "A.driver B.driver"),
        ("when $a : A() B(driver == $a.driver && $a.getCar() == vehicle) then", "A.car B.vehicle"),
        (
            "when A($c := car) accumulate(B($c := vehicle, $n : n) over window:time(1m); $s : sum($n)) then",
            "A.car B.vehicle",
        ),
        ("when A($c : car) List() from collect(B(vehicle == $c)) then", "A.car B.vehicle"),
        ("when Zone($c : car) A(car == $c) exists B(vehicle == $c) then", "A.car B.vehicle"),
        (
            "when $a : A() (B(vehicle == $a.car) or State(car == $a.car)) Zone(limit < $a.x) then",
            "A.car B.vehicle State.car",
        ),
    ] {
        assert_eq!(keys(&[rule]), expected, "{rule}");
    }
    assert_eq!(keys(&["when B(x > 1) then", "when $a : A() B(vehicle == $a.car) then"]), "B.vehicle");
}

#[test]
fn what_forbids_shards_is_named_with_its_rule_and_line() {
    for (rule, expected) in [
        ("when A() over window:length(3) then", "has a length window"),
        ("when $a : A() B(x > $a.x) then", "reads `B` across keys"),
        ("when $a : A() B(n == $a.n) then", "reads `B` across keys"),
        ("when $a : A() B(x == $a.x) then", "reads `B` across keys"),
        ("when $a : A() B(vehicle == $a.car || x > 1) then", "reads `B` across keys"),
        ("when $a : A() A(car == $a.driver) then", "reads `A` across keys"),
        ("when $a : A() $b : B() not State(car == $a.car, car == $b.vehicle) then", "reads `B` across keys"),
        ("when $a : A() accumulate(A(); $n : count(1)) then", "reads `A` across keys"),
        ("when accumulate(A(); $n : count(1)) then", "can fire without an event of its own key"),
        ("when Zone($c : car) not A(car == $c) then", "can fire without an event of its own key"),
        ("when A() or not B() then", "can fire without an event of its own key"),
        ("when $a : A() State(driver == $a.driver) then", "joins on another field"),
        ("when Zone($c : car) do[z] A(car == $c) then then[z]", "has a named consequence"),
        ("when A($c : car) accumulate(A(car == $c, $x : x); $s : sum($x)) then", "adds up what may be fractions"),
        ("when A($c : car) accumulate(A(car == $c, $n : n); $s : average($n / 3.0)) then", "adds up what may be"),
        ("when A($c : car) accumulate(A(car == $c, $n : n); $s : variance($n)) then", "accumulates with `variance`"),
        ("when A($c : car) List() from collect(State(car == $c)) then", "lists something other than"),
        ("when A($c : car) accumulate($s : State(car == $c); $l : collectList($s)) then", "lists something other"),
        (
            "when A($c : car) Integer() from accumulate(A(car == $c, $n : n), init(int l = 0;), action(l = $n;), result(l)) then",
            "accumulates with code of its own",
        ),
        ("when forall(A(x > 1)) then", "has a `forall`"),
        ("when A($c : car) any($c;) then", "calls a query"),
        ("when B(x > 1) then", "reads `B`, for which data.json names no `key`"),
        ("when $a : A() then modify($a) { setN(1) }", "modifies `A`, so the result may depend on the order"),
        (
            "when $a : A() not Alarm(car == $a.car) then insert(new Alarm(1, $a.getCar()));",
            "inserts `Alarm`, which a rule counts",
        ),
        ("when $a : A() then insertLogical(new Alarm());", "inserts logically"),
        (r#"when A() then insert("alarm");"#, "inserts an object that may not be new"),
        ("when $a : A() eval(!seen.contains($a.getCar())) then seen.add($a.getCar());", "may change the global `seen`"),
        (r#"activation-group "g" when A() then"#, r#"is in activation-group "g""#),
        ("timer(int: 1s) when A() then", "has a timer"),
    ] {
        let found = keys(&[rule]);
        assert!(
            found.starts_with(&format!("\"r0\" {expected}")) && found.ends_with("(rules.drl:2)"),
            "{rule}: {found}"
        );
    }
}

#[test]
fn a_derived_fact_that_is_joined_must_carry_the_key() {
    let with = |then: &str, class: &str| {
        keys(&[
            &format!("when $a : A($c : car) then {then}"),
            &format!("when $d : {class}() B(vehicle == $d.car) then"),
        ])
    };
    for (then, class) in [
        ("insert(new Alarm(1, $c));", "Alarm"),
        ("if ($a.getX() > 1) insert(new Alarm(1, $a.getCar()));", "Alarm"),
        ("String c = $c; Alarm d = new Alarm(); d.setCar(c); d.setLevel(2); insert(d);", "Alarm"),
        ("insert(new Note(1, $c));", "Note"),
    ] {
        assert_eq!(with(then, class), "A.car B.vehicle", "{then}");
    }
    assert_eq!(with("insert(new Alarm(1, $a.getDriver()));", "Alarm"), "A.driver B.vehicle");
    for (then, class) in [
        (r#"insert(new Alarm(1, $c + "x"));"#, "Alarm"),
        (r#"insert(new Alarm(1, $c)); insert(new Alarm(1, "all"));"#, "Alarm"),
        ("Alarm d = new Alarm(); if ($a.getX() > 1) d.setCar($c); insert(d);", "Alarm"),
        (r#"Alarm d = new Alarm(1, $c); d.setCar("x"); insert(d);"#, "Alarm"),
        (r#"$c = "x"; insert(new Alarm(1, $c));"#, "Alarm"),
        ("insert(new Placed(1, $c));", "Placed"),
    ] {
        let found = with(then, class);
        assert!(found.contains("without copying the key into it (rules.drl:2)"), "{then}: {found}");
    }
    assert_eq!(keys(&["when A() then insert(new Alarm());", "when Alarm(level > 1) then"]), "A.car");
}

#[test]
fn shard_by_insists_and_warns_where_the_planner_would_not() {
    let insist = |rule, key: &str| {
        project(&[rule], &format!(r#"{{"handlers": [{{"name": "h", "rules": ["r*"], "shard_by": {key}}}]}}"#))
    };
    let safe = insist("when $a : A() B(vehicle == $a.car) then", r#"{"A": "car", "B": "vehicle"}"#);
    assert_eq!((verdict(&safe), messages(&safe, "shard-by")), ("A.car B.vehicle".to_owned(), vec![]));
    let unsafe_ = insist("when A() over window:length(3) then", r#""driver""#);
    assert_eq!(verdict(&unsafe_), "A.driver");
    assert!(
        messages(&unsafe_, "shard-by")[0].contains("may miss, repeat or change detections: \"r0\" has a length window")
    );
    let copied = insist("when A() or B() then", r#""car""#);
    assert!(messages(&copied, "shard-by")[0].contains("`B` has no such key, so every shard gets all of it"));
    for (key, expected) in [
        (r#""cars""#, "`car`"),
        (r#""x""#, "no stream of handler `h` has a plain field `x`"),
        (r#"{"B": "car"}"#, "reads no events of a stream `B`"),
        ("{}", "names no field"),
    ] {
        let wrong = insist("when A() then", key);
        let said = messages(&wrong, "shard-by");
        assert!(wrong.1.has_errors() && said[0].contains(expected), "{said:?}");
    }
}

#[test]
fn rules_that_are_tied_or_placed_by_hand_stay_whole() {
    let rules = ["when A() then", "when A(x > 1) then"];
    let with =
        |keys: &str| verdict(&project(&rules, &format!(r#"{{"machines": 2, "handlers": [{{"name": "h", {keys}}}]}}"#)));
    assert!(with(r#""rules": ["r*"]"#).contains("may share state that the planner cannot see"));
    assert!(with(r#""rules": ["r0"], "on": "m1""#).contains("is placed by hand"));
    assert_eq!(with(r#""rules": ["r0"], "cpu": 0.5"#), "A.car");
}
