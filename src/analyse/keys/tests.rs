//! Which handlers get a key, and what is said of those that do not.

use super::{Order, key_name};
use crate::analyse::tests::{Analysed, analyse, messages};

const TYPES: &str = "package p;
import java.util.*;
global List seen;
declare A @role(event) @expires(1m) car : String  driver : String  n : int  x : double end
declare B @role(event) @expires(1m) vehicle : String  driver : String  n : long  x : double end
declare State car : String  driver : String end
declare Zone car : String  limit : double end
declare Alarm level : int  car : String end
declare Hot car : String @key end
declare Level level : int @key  car : String end
declare Held state : State end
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
    let report = analysis.report(&project.sources, None, &[], None);
    let keys = report.handlers[0].key.iter().flatten().map(|(stream, field)| format!("{stream}.{field}"));
    let reason = report.handlers[0].obstacles.iter().map(|obstacle| obstacle.reason.clone());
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
        ("when Zone($c : car) A(car == $c) exists B(vehicle == $c) then", "A.car B.vehicle Zone.car"),
        ("when Zone($c : car) not A(car == $c) then", "A.car Zone.car"),
        ("when $z : Zone() A(car == $z.car) then modify($z) { setLimit(1) }", "A.car Zone.car"),
        ("when $a : A() B(vehicle.equals($a.car)) then", "A.car B.vehicle"),
        ("when $a : A() $b : B() eval(Objects.equals($a.getCar(), $b.getVehicle())) then", "A.car B.vehicle"),
        ("when $a : A() $c : String() from $a.car B(vehicle == $c) then", "A.car B.vehicle"),
        ("when B(x > 1) then", ""),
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
fn what_stays_within_a_key_is_sharded_and_fires_key_by_key() {
    for rule in [
        "when $a : A() then modify($a) { setN(1) }",
        "when $a : A() $b : A(car == $a.car, n > $a.n) then delete($b);",
        "when $a : A() not Alarm(car == $a.car) then insert(new Alarm(1, $a.getCar()));",
        "when $a : A() not Hot(car == $a.car) then insertLogical(new Hot($a.getCar()));",
        "when A($c : car) accumulate(A(car == $c, $x : x); $s : sum($x), $v : variance($x)) then",
        "when A($c : car) Integer() from accumulate(A(car == $c, $n : n), init(int l = 0;), action(l = $n;), result(l)) then",
        r#"agenda-group "g" auto-focus when $a : A() $b : A(car == $a.car, n > $a.n) then delete($b);"#,
    ] {
        let found = project(&[rule], "{}");
        assert_eq!(verdict(&found), "A.car", "{rule}");
        assert!(matches!(found.1.keys.orders[0], Order::ByKey(_)), "{rule}");
    }
    let timer = project(&["timer(int: 1s) when A() then"], "{}");
    assert!(verdict(&timer) == "A.car" && matches!(timer.1.keys.orders[0], Order::Free));
}

#[test]
fn a_key_has_several_fields_where_one_has_few_values_or_data_json_says_so() {
    let key = |stream: &str| {
        let rule = "package p; rule r when $a : A() A(car == $a.car, driver == $a.driver) then end";
        let data = format!(r#"{{"streams": [{{"name": "A", "rate": 9, {stream}}}]}}"#);
        verdict(&analyse(&[("types.drl", TYPES), ("rules.drl", rule), ("data.json", &data)]))
    };
    assert_eq!(key(r#""distinct": {"car": 9, "driver": 9000}"#), "A.driver");
    assert_eq!(key(r#""distinct": {"car": 9, "driver": 9}"#), "A.car, driver");
    assert_eq!(key(r#""key": ["driver", "car"]"#), "A.car, driver");
}

#[test]
fn a_key_is_named_in_words() {
    let name = |fields: &[(&str, &str)]| key_name(fields.iter().copied());
    assert_eq!(name(&[("Sale", "store, till"), ("Refund", "store, till")]), "`store` with `till`");
    assert_eq!(
        name(&[("Card", "id"), ("Payment", "card"), ("Refund", "card"), ("Reply", "transfer")]),
        "`card` in Payment and Refund, `id` in Card, and `transfer` in Reply"
    );
}

#[test]
fn what_forbids_shards_is_named_with_its_rule_and_line() {
    for (rule, expected) in [
        ("when A() over window:length(3) then", "has a length window"),
        ("when $a : A() B(x > $a.x) then", "reads `B` across keys: no `==` joins it"),
        ("when $a : A() B(n == $a.n) then", "reads `B` across keys: `n` and `n` are of different types"),
        ("when $a : A() B(x == $a.x) then", "reads `B` across keys: `x` is no text"),
        ("when $a : A() B(vehicle == $a.car || x > 1) then", "reads `B` across keys"),
        ("when $a : A() A(car == $a.driver) then", "reads `A` across keys: it is joined by `car == driver`"),
        ("when $a : A() $b : B() not State(car == $a.car, car == $b.vehicle) then", "reads `B` across keys"),
        ("when $a : A() accumulate(A(); $n : count(1)) then", "reads `A` across keys"),
        ("when accumulate(A(); $n : count(1)) then", "can fire without a fact of its own key"),
        ("when A() or not B() then", "can fire without a fact of its own key"),
        ("when $a : A() State(driver == $a.driver) then", "reads `State`, of which a record may replace one"),
        ("when $a : A() $z : Zone() then modify($z) { setLimit(1) }", "reads `Zone` across keys"),
        ("when Zone($c : car) do[z] A(car == $c) then then[z]", "has a named consequence"),
        ("when forall(A(x > 1)) then", "has a `forall`"),
        ("when A($c : car) any($c;) then", "calls a query"),
        ("when $a : A() B(vehicle == $a.car) then modify($a) { setCar(null) }", "changes `car`, the key of `A`"),
        ("when $a : A() B(vehicle == $a.car) then com.acme.Util.fix($a);", "hands `A` to `Util`"),
        (
            "when $a : A() not Level(car == $a.car) then insertLogical(new Level(1, $a.getCar()));",
            "uses `Level`, whose `equals` may take facts with another `car` for one",
        ),
        ("timer(int: 1s) when $a : A() then insertLogical(new Alarm());", "inserts logically under a timer"),
        (r#"when A() then insert("alarm");"#, "inserts an object that may not be new"),
        ("when $a : A() eval(!seen.contains($a.getCar())) then seen.add($a.getCar());", "may change the global `seen`"),
        (r#"activation-group "g" when A() then"#, r#"is in activation-group "g""#),
        (r#"agenda-group "g" when A() then"#, r#"waits until "g" gets the focus"#),
        (r#"when A() then drools.setFocus("g");"#, "sets the focus"),
    ] {
        let found = keys(&[rule]);
        assert!(found.contains(&format!("\"r0\" {expected}")) && found.ends_with("(rules.drl:2)"), "{rule}: {found}");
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
    let held = ["when $s : State() then insert(new Held($s));", "when $h : Held() $s : State(this == $h.state) then"];
    assert_eq!(keys(&held), "State.car");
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
        (r#""x""#, "no stream of handler `h` has a field `x`"),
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

fn with_data(rule: &str, streams: &str, more: &str) -> Analysed {
    let rules = format!("package p; global com.acme.Store store;\nrule r0 {rule} end");
    let data = format!(r#"{{"streams": [{streams}], {more}}}"#);
    analyse(&[("types.drl", TYPES), ("rules.drl", &rules), ("data.json", &data)])
}

#[test]
fn an_external_store_that_is_kept_by_key_allows_shards_by_that_key() {
    let with = |rule, key: &str| {
        let globals = format!(r#""globals": {{"store": {{"role": "external"{key}}}}}"#);
        verdict(&with_data(rule, r#"{"name": "A", "rate": 9, "key": "car"}"#, &globals))
    };
    let (alone, joined) = ("when $a : A() then store.add($a);", "when $a : A() A(car == $a.car) then store.add($a);");
    assert!(with(alone, "").contains("uses the external global `store`, which all keys share"));
    assert_eq!([with(alone, r#", "key": "driver""#), with(joined, r#", "key": "car""#)], ["A.driver", "A.car"]);
    assert!(with(joined, r#", "key": "driver""#).contains("is kept by `driver`, in matches that have no such key"));
}

#[test]
fn a_session_for_each_key_shards_whatever_its_rules_do_within_it() {
    let streams = r#"{"name": "A", "rate": 9, "key": "car"}, {"name": "B", "rate": 9},
        {"name": "State", "kind": "latest", "key": "car", "rate": 1}, {"name": "Zone", "kind": "reference"}"#;
    let with = |rule, key: &str| with_data(rule, streams, &format!(r#""session": "per_key"{key}"#));
    let (rule, by_stream) =
        ("when A() over window:length(3) B() then", r#", "session_key": {"A": "car", "B": "vehicle", "State": "car"}"#);
    assert_eq!(verdict(&with(rule, by_stream)), "A.car B.vehicle State.car");
    let shared = with("when A() eval(seen.isEmpty()) then seen.add(1);", by_stream);
    assert!(verdict(&shared).contains("the global `seen`; all its sessions share that"));
    for (key, expected) in [
        ("", "`B` has no key to choose its session by"),
        (r#", "session_key": "car""#, "`B` has no field `car`"),
        (r#", "session_key": "driver""#, "a record of `State` could replace one with another `driver`"),
        (r#", "session_key": {"B": ["vehicle", "driver"]}"#, "differ in their number of fields"),
        (r#", "session_key": {"B": "vehicle", "Zones": "car"}"#, "there is no stream `Zones`"),
    ] {
        let said = messages(&with(rule, key), "session-key");
        assert!(said.len() == 1 && said[0].contains(expected), "{said:?}");
    }
}
