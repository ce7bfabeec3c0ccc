//! What is read as a filter, what is not, and that the index agrees with the filters.

use std::collections::BTreeSet;

use super::tree::{Detail, Node};
use super::{Filter, Term, Values};
use crate::analyse::tests::sound;

const TYPES: &str = "package p;
import java.util.*;
global Integer n;
global List seen;
declare enum Mode LOW, HIGH; end
declare R @role(event) s : String  v : int  x : double  f : float  on : boolean  mode : Mode  n : int  b : byte end
declare Other @role(event) v : int end
declare window Last R(v > 2) over window:length(3) end
query high(int v) R(v > 5) end
";

fn filter_in(files: &[(&str, &str)]) -> String {
    let (_, analysis) = sound(files);
    analysis.rules[0].filters.get(&analysis.streams.by_name["R"]).map_or("all".to_owned(), Filter::to_string)
}

fn filter(rule: &str) -> String {
    filter_in(&[("types.drl", TYPES), ("rules.drl", &format!("package p; rule a when {rule} end"))])
}

fn of(constraints: &str) -> String {
    filter(&format!("R({constraints}) then"))
}

#[test]
fn constant_tests_become_filters() {
    for (constraints, expected) in [
        (r#"s == "speed", x > 1.5"#, r#"s == "speed" && x > 1.5"#),
        (r#"s in ("a", "b") && $v : v <= 3"#, r#"s in ("a", "b") && v < 4"#),
        (r#"s not in ("a", "b"), this.s != "c""#, r#"s not in ("a", "b", "c")"#),
        ("mode == Mode.HIGH, on", r#"mode == "HIGH" && on == "true""#),
        ("x > 1 && < 5 || x == 9", "(x > 1 && x < 5 || x == 9)"),
        ("!(getX() >= 0 || !on)", r#"on == "true" && x < 0"#),
        (r#"s == "a" || v > 3"#, r#"v >= 4 || s == "a""#),
        (r#"s matches "a.*", f > 0.5"#, "f > 0.5"),
    ] {
        assert_eq!(of(constraints), expected, "{constraints}");
    }
}

#[test]
fn what_drools_might_read_otherwise_is_no_filter() {
    for constraints in [
        r#"v == "5""#,
        "v > 2.5",
        "s == 5",
        r#"s > "a""#,
        r#"mode == "HIGH""#,
        "f > 0.1",
        "b < 300",
        "v == 010",
        "x == -0.0",
        "s == null",
        r#"s == "null""#,
        r#"s == "a\tb""#,
        "v + 1 > 5",
        "n > 5",
        "x : v, x > 5",
        r#"s == "a" || s.length > 1"#,
        r#"s == "a" && v > 5 || < 2"#,
        "on (== false)",
        "seen.add(this), v > 5",
    ] {
        assert_eq!(of(constraints), "all", "{constraints}");
    }
}

#[test]
fn a_test_behind_a_length_window_a_forall_or_a_query_is_no_filter() {
    assert_eq!(filter("R(v > 5) over window:length(2) then"), "v >= 6");
    assert_eq!(filter("$o : Other() R(x > 5 && v == $o.v) then"), "x > 5");
    assert_eq!(filter("$o : Other() R(x > 5 && v == $o.v) over window:length(2) then"), "all");
    assert_eq!(filter("R(v > 5) from window Last then"), "v >= 3");
    assert_eq!(filter("forall(R(v > 5)) then"), "all");
    assert_eq!(filter("high(1;) then"), "all");
    assert_eq!(filter("R(v > 5) then drools.halt();"), "all");
    assert_eq!(filter("R(v > 5) not R(v < 0) then"), "(v < 0 || v >= 6)");
    assert_eq!(filter("R(v > 5) not R() then"), "all");
}

#[test]
fn latest_streams_logical_facts_and_computed_getters_are_not_filtered() {
    let rule = |then| format!("package p; rule a when R(v > 5) then {then} end");
    let with = |kind: &str, then| {
        let data = format!(r#"{{"streams": [{{"name": "R", "kind": "{kind}", "rate": 1}}]}}"#);
        filter_in(&[("types.drl", TYPES), ("rules.drl", &rule(then)), ("data.json", &data)])
    };
    assert_eq!([with("latest", ""), with("events", "insertLogical(new R());")], ["all"; 2]);
    let with_getter = |body| {
        let class = format!("package p; public class R {{ int v; public int getV() {{ {body} }} }}");
        filter_in(&[("java/p/R.java", &class), ("rules.drl", &rule(""))])
    };
    assert_eq!(with_getter("return this.v;"), "v >= 6");
    assert_eq!(with_getter("return v * 2;"), "all");
}

#[test]
fn a_hidden_field_and_an_inherited_name_for_a_constant_are_no_filter() {
    let of = |constraint: &str| {
        filter_in(&[
            ("java/p/Base.java", "package p; public class Base { public int v; }"),
            ("java/p/R.java", "package p; public class R extends Base { public int v; public Mode mode; }"),
            ("java/p/Usual.java", "package p; public interface Usual { Mode DEFAULT = Mode.LOW; }"),
            ("java/p/Mode.java", "package p; public enum Mode implements Usual { LOW, HIGH }"),
            ("rules.drl", &format!("package p; rule a when R({constraint}) then end")),
        ])
    };
    assert_eq!(["mode == Mode.LOW", "mode == Mode.DEFAULT", "v < 5"].map(of), [r#"mode == "LOW""#, "all", "all"]);
}

fn term(text: &str, range: (f64, f64), negated: bool) -> Filter {
    let text = if negated { Values::text(text).complement() } else { Values::text(text) };
    Filter { terms: vec![Term::from([("s".to_owned(), text), ("v".to_owned(), Values::range(range.0, range.1))])] }
}

fn follow<'t>(node: &'t Node, text: &str, number: f64) -> &'t [usize] {
    match node {
        Node::Leaf { to } => to,
        Node::Texts { listed, other, .. } => follow(listed.get(text).unwrap_or(other), text, number),
        Node::Numbers { cuts, parts, .. } => follow(&parts[cuts.partition_point(|&cut| cut <= number)], text, number),
    }
}

#[test]
fn the_index_is_exact_with_room_and_loses_nobody_without() {
    let shapes: Vec<_> =
        (0..400).map(|i| (format!("t{}", i % 7), (f64::from(i % 23), f64::from(i % 23 + i % 5)), i % 9 == 0)).collect();
    let filters: Vec<Filter> = shapes.iter().map(|(text, range, negated)| term(text, *range, *negated)).collect();
    let (fine, coarse) =
        (Node::of(&filters, Detail { copies: 64, ranges: 64 }), Node::of(&filters, Detail { copies: 0, ranges: 3 }));
    let mut extra = 0;
    for (text, number) in (0..8).flat_map(|text| (-2..60).map(move |half| (format!("t{text}"), f64::from(half) / 2.0)))
    {
        let passes = |&owner: &usize| {
            let (own, (from, below), negated) = &shapes[owner];
            (*own == text) != *negated && (*from..*below).contains(&number)
        };
        let expected: Vec<usize> = (0..shapes.len()).filter(passes).collect();
        assert_eq!(follow(&fine, &text, number), expected, "{text} {number}");
        let rough: BTreeSet<_> = follow(&coarse, &text, number).iter().collect();
        assert!(expected.iter().all(|owner| rough.contains(owner)), "{text} {number}");
        extra += rough.len() - expected.len();
    }
    assert!(extra > 0);
}

#[test]
fn the_index_grows_no_faster_than_the_filters() {
    fn size(node: &Node) -> usize {
        match node {
            Node::Leaf { to } => 1 + to.len(),
            Node::Texts { to, listed, other, .. } => to.len() + size(other) + listed.values().map(size).sum::<usize>(),
            Node::Numbers { to, parts, .. } => to.len() + parts.iter().map(size).sum::<usize>(),
        }
    }
    let filters: Vec<Filter> =
        (0..3000).map(|i| term(&format!("t{i}"), (f64::from(i), f64::INFINITY), i % 2 == 0)).collect();
    assert!(size(&Node::of(&filters, Detail { copies: 16, ranges: 1024 })) < 3000 * 20);
}
