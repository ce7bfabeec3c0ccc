//! Tests of the parser. `tests/corpus` compares it with Drools' own on public rule files.

use super::syntax::{Operand, RuleBody, RuleFile};
use super::{duration, parse};
use crate::source::Sources;

/// The file, and its errors as `line:column code: message`.
fn read(text: &str) -> (RuleFile, Vec<String>) {
    let mut sources = Sources::default();
    let (file, errors) = parse(sources.add("r.drl".to_owned(), text.to_owned()), text);
    let errors = errors.iter().map(|error| error.locate(&sources));
    (
        file,
        errors.map(|at| format!("{}:{} {}: {}", at.line.unwrap(), at.column.unwrap(), at.code, at.message)).collect(),
    )
}

fn names(file: &RuleFile) -> Vec<&str> {
    file.rules.iter().map(|rule| rule.name.text.as_str()).collect()
}

#[test]
fn shorthand_spans_lines_and_its_action_is_free_text() {
    let (file, errors) = read(
        "Rule 1 when At0 > 0.5 then Turn on the alarm\nRule 2\n when At0 >= -1e3 and 2 < At1, At2 = \"on\" && At0 != At1\n then don't /* stop,\n \"ever\n\
         // a comment\nRule \"Ünï\" when \"Engine RPM\" < .5 then Rule 4 when At0 > 1 then\nrule drl when A() then end",
    );
    assert_eq!((names(&file), errors), (vec!["Rule 1", "Rule 2", "Ünï", "Rule 4", "drl"], vec![]));
    let RuleBody::Shorthand { comparisons, action } = &file.rules[1].body else { panic!() };
    assert_eq!(action, "don't /* stop, \"ever");
    let sides: Vec<_> = comparisons.iter().map(|comparison| (&*comparison.stream.text, comparison.operator)).collect();
    assert_eq!(sides, [("At0", ">="), ("At1", ">"), ("At2", "=="), ("At0", "!=")]);
    assert!(matches!(comparisons[0].operand, Operand::Number(-1000.0)));
}

#[test]
fn a_misspelt_rule_never_vanishes_into_the_action_before_it() {
    for next in ["Rul 2 when At0 > 1 then x", "Rule2 when At0 > 1\nthen x", "Rule 2 At0 > 1 then x"] {
        let (_, errors) = read(&format!("Rule 1 when At0 > 1 then alarm\n{next}"));
        assert!(errors.len() == 1 && errors[0].starts_with("2:"), "{next}: {errors:?}");
    }
}

#[test]
fn one_bad_rule_does_not_hide_the_rest() {
    let (file, errors) = read(
        "rule a when A(v > ) then end\nrule b when A(s == \"open) then\nend\nrule \"c\" salince 1 when A() then end\n\
         rule d when A() then x();\nrule \"e\" when A(v = 1) then end\nRule 6 when At0 > 1 or At1 > 1 then x\nrule g when A() then end",
    );
    assert_eq!(names(&file), ["a", "b", "c", "d", "e", "Rule 6", "g"]);
    assert_eq!(
        errors,
        [
            "1:19 syntax: expected a value, found `)`",
            "2:20 syntax: this quote is never closed",
            "4:10 syntax: expected `when` or an attribute, found `salince`",
            "5:6 syntax: rule \"d\" has no `end`",
            "6:19 syntax: expected `==` or another comparison, found `=`",
            "7:21 syntax: the shorthand has no `or`",
        ]
    );
}

#[test]
fn end_closes_a_consequence_only_where_drools_takes_it_so() {
    let (file, errors) = read(
        "rule a when then String end = \"end\"; // end\n use(end); /* end */ end rule \"b \\\"\\u00e9\\\\\" then end",
    );
    assert_eq!((names(&file), errors), (vec!["a", "b \"é\\"], vec![]));
}

#[test]
fn the_rarer_parts_of_the_grammar_are_read() {
    let (file, errors) = read(
        r#"package a.b  import static a.B.*  import accumulate a.Sum mySum  dialect "mvel"  global Map<String, List<int[]>> g
        declare enum E X(1), Y(2); n : int end  declare entry-point "e" end  declare window W A() over window:time(1m30s) end
        declare T extends U @role(event) a : int = 1 + 2 @key  b : java.util.List<String> end
        query "q"(int x, y) A(x, y;) or ?other(x;) end
        rule r extends "p" @note(any thing) salience (-$v) no-loop, timer (cron: * 0/5 * * * ?) calendars "a", "b" when
          $a : A(v (> 1 && < 5) || == 9, s not in ("a", 'b'), s str[startsWith] "x", place#b.Long.c!.d > 1, e.(f == 1, g[0] < 2)) @watch(*)
          (or B(this not after[-1s,*] $a) from entry-point e  (and C() exists D()))
          Number(intValue > 1) from accumulate(A($v : v) from window W, init(int n = 0;), action(n += $v;), result(n))
          groupby(A($k : k); $key : $k; $n : count(); $n > 1)
          forall($x : X() Y(this == $x))  Z() from $a.items(1).more
          (not Q())  if (v > 1) break[one] else do[two]
        then then[one] a(); then[two] end"#,
    );
    assert_eq!(errors, [""; 0]);
    assert_eq!(
        (file.types.len(), file.windows.len(), file.queries.len(), file.rules[0].conditions().len()),
        (2, 1, 1, 8)
    );
}

#[test]
fn what_cannot_be_planned_says_so() {
    for (text, what) in [
        ("package p; unit U;", "rule unit"),
        ("rule a when $p : /persons[age > 1] then end", "OOPath"),
        ("rule a when P(/address[city == \"x\"]) then end", "OOPath"),
        ("expander a.dsl", "DSL"),
    ] {
        let (_, errors) = read(text);
        assert!(errors.len() == 1 && errors[0].contains(" unsupported: ") && errors[0].contains(what), "{errors:?}");
    }
}

#[test]
fn deep_nesting_is_refused_and_long_lists_are_not() {
    for part in ["(", "not ", "A(v == (", "A(v", "A() from collect("] {
        let tail = if part == "A(v" { ".a".repeat(50_000) } else { part.repeat(50_000) };
        assert_eq!(read(&format!("rule a when {part}{tail} then end")).1.len(), 1, "{part}");
    }
    assert_eq!(read(&format!("rule a when A({}v == 1) then end", "v == 0 || ".repeat(5000))).1, [""; 0]);
}

#[test]
fn durations_are_milliseconds() {
    let parsed = ["1m30s", "2d", "500ms", "-1s", " 15 ", "*", "5 weeks", ""].map(duration::parse);
    assert_eq!(
        parsed,
        [Some(90_000), Some(172_800_000), Some(500), Some(-1000), Some(15), Some(duration::FOREVER), None, None]
    );
    assert_eq!([90_000, 7_200_000, 1, 0].map(duration::format), ["90s", "2h", "1ms", "0ms"]);
}
