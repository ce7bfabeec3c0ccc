//! Inputs that a fuzzer seldom finds: deep ones, and small ones whose naive reading takes exponential time.

use cep_planner::analyse::Analysis;
use cep_planner::project::{Files, Project};

use crate::readers::{Outcome, Reach, follow};

/// WebAssembly and Windows give 1 MB. Without optimisation, frames are more than twice as large.
const STACK: usize = if cfg!(debug_assertions) { 2 << 20 } else { 1 << 20 };

const TYPES: &str = "package p; declare A @role(event) @expires(1s) v : int  k : String  a : A end\n";
const DATA: &str = r#"{"streams": [{"name": "A", "type": "p.A", "rate": 1}]}"#;

/// Its matches cancel each other, so it is tied to the rules that begin as it does.
const SENSITIVE: &str = "rule sensitive when $a : A() A(k == $a.k) then delete($a); end\n";

fn files(rules: &str, more: &[(&str, &str)]) -> Files {
    let rules = format!("{TYPES}{rules}");
    [&[("rules.drl", &*rules), ("data.json", DATA)], more]
        .concat()
        .iter()
        .map(|&(path, text)| (path.into(), text.into()))
        .collect()
}

fn run(rules: &str, more: &[(&str, &str)]) -> Outcome {
    let files = files(rules, more);
    std::thread::Builder::new().stack_size(STACK).spawn(move || follow(&files)).unwrap().join().unwrap()
}

#[track_caller]
fn planned(rules: &str, more: &[(&str, &str)]) -> String {
    let Outcome { reach, text } = run(rules, more);
    assert_eq!(reach, Reach::Bundled, "{rules:.200}\n{text}");
    text
}

#[track_caller]
fn refused(rules: &str, more: &[(&str, &str)], code: &str) {
    let Outcome { reach, text } = run(rules, more);
    assert!(reach < Reach::Bundled && text.contains(&format!("error[{code}]")), "{rules:.200}\n{text}");
}

fn rule(conditions: &str, code: &str) -> String {
    format!("rule r when {conditions} then {code}\nend\n")
}

/// `shape` is what opens a level, the innermost part and what closes a level, with `|` between them.
fn nest(shape: &str, depth: usize) -> String {
    let [open, inner, close] = shape.split('|').collect::<Vec<_>>()[..] else { panic!("{shape}") };
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

/// With `#` as each number below `count`, and `%` as the next.
fn numbered(line: &str, count: usize) -> String {
    (0..count)
        .map(|index| line.replace('#', &index.to_string()).replace('%', &(index + 1).to_string()) + "\n")
        .collect()
}

fn is_understood(text: &str) -> bool {
    !text.contains("not understood")
}

#[test]
fn conditions_are_planned_up_to_the_limit_of_depth() {
    for (shape, depth) in [
        ("(|A()|)", 97),
        ("not |A()|", 97),
        ("exists(|A()|)", 48),
        ("forall(|A()|)", 97),
        ("(or A() |A()|)", 97),
        ("accumulate(|A()|; $n : count(1))", 95),
        ("Number() from accumulate(|A()|, count(1))", 47),
        ("java.util.List() from collect(|A()|)", 48),
    ] {
        planned(&format!("{SENSITIVE}{}", rule(&nest(shape, depth), "")), &[]);
        refused(&rule(&nest(shape, 101), ""), &[], "too-deep");
    }
    for (shape, depth) in [
        ("(|v > 1|)", 48),
        ("!(|v > 1|)", 32),
        ("v > 1 && (|v > 1|)", 48),
        ("Math.abs(|v|)", 47),
        ("a.(|v > 1|)", 47),
        ("a.|v > 1|", 96),
        ("v == |1|", 96),
        ("v > 1 ? true : |false|", 96),
        ("(int) |v|", 96),
        ("v in (|1|)", 96),
    ] {
        planned(&rule(&format!("A({})", nest(shape, depth)), ""), &[]);
        refused(&rule(&format!("A({})", nest(shape, 2000)), ""), &[], "too-deep");
    }
}

#[test]
fn a_chain_counts_the_depth_of_what_it_starts_from() {
    let chains = nest(&format!("(|a|){}", ".a".repeat(40)), 20);
    refused(&rule(&format!("A({chains} == null)"), ""), &[], "too-deep");
    planned(&rule(&format!("A({}v > 1)", "v > 1 == true || ".repeat(200)), ""), &[]);
}

#[test]
fn code_that_is_too_deep_counts_as_unknown() {
    for (shape, depth) in [
        ("{|int x;|}", 98),
        ("Math.abs(|1|)", 47),
        ("x = |1|", 97),
        ("x -> |1|", 48),
        ("x -> { return |1|; }", 24),
        ("new Object() { int f() { return |1|; } }", 32),
        ("[|1|]", 48),
        ("x[|0|]++", 3),
        ("(|x| += 1)", 3),
        ("++ |x|", 3),
    ] {
        assert!(is_understood(&planned(&rule("A()", &nest(shape, depth)), &[])), "{shape}");
        for depth in [40, 2000].into_iter().filter(|&more| more > 10 * depth) {
            assert!(!is_understood(&planned(&rule("A()", &nest(shape, depth)), &[])), "{shape}");
        }
    }
}

#[test]
fn long_rows_are_not_deep() {
    let code = format!("int x = 1{}; {} x++;", " + 1".repeat(2000), "if (x > 1) x--; else ".repeat(1000));
    assert!(is_understood(&planned(&rule("A()", &code), &[])));
    planned(&rule(&format!("A({}v > 1)", "\u{a0} ".repeat(20_000)), ""), &[]);
    planned(&rule(&format!("A({} v > 1)", numbered("k != \"#\" &&", 1000)), ""), &[]);
    refused(&rule(&format!("{}()", "é".repeat(20_000)), ""), &[], "too-large");
}

#[test]
fn java_sources_may_be_deep() {
    for shape in
        ["class C {||}", "class C { Object f = new Object() { void g() {||} }; }", "@A(|@B|) ", "class C<||> {}"]
    {
        let text = planned(&rule("A()", ""), &[("java/C.java", &nest(shape, 2000))]);
        assert!(text.contains("java-source") || shape.contains("new"), "{shape}");
    }
    assert!(is_understood(&planned(&rule("A()", ""), &[("java/C.java", &nest("class C {||}", 99))])));
}

#[test]
fn long_chains_of_calls_count_as_unknown() {
    for (length, is_followed) in [(40, true), (500, false)] {
        let functions =
            numbered("function void f#(A a) { f%(a); }", length) + &format!("function void f{length}(A a) {{}}");
        assert_eq!(is_understood(&planned(&(functions + &rule("$a : A()", "f0($a);")), &[])), is_followed);
        for members in ["Object f#() { return f%(); }", "static class C# { C#() { new C%(); } }"] {
            let class = format!("package p; class X {{ {} }}", numbered(members, length));
            let text = planned(&rule("A()", "new X().f0(); new X.C0();"), &[("java/X.java", &class)]);
            assert_eq!(is_understood(&text), is_followed, "{members}");
        }
        let backwards = numbered("Object x# = x%;", length / 2) + &format!("Object x{} = $a;", length / 2);
        assert_eq!(is_understood(&planned(&rule("$a : A()", &backwards), &[])), is_followed);
    }
    let queries = numbered(&format!("query q#() {} end", nest("not |q%()|", 90)), 60) + "query q60() A() end\n";
    assert!(!is_understood(&planned(&(queries + &rule("q0()", "")), &[])));
}

#[test]
fn long_lines_of_descent_are_refused() {
    // Each declared type is also `Serializable`.
    let types = |count| numbered("declare T% extends T# end", count) + "declare T0 v : int end\n" + &rule("A()", "");
    planned(&types(99), &[]);
    refused(&types(100), &[], "too-deep");
    let rules = |count, body: &str| {
        numbered(&format!("rule r% extends r# when {body} then end"), count) + "rule r0 when A() then end"
    };
    planned(&rules(30, "A()"), &[]);
    refused(&rules(100, "eval(true)"), &[], "unknown-rule");
    refused(&rules(2, &"A() ".repeat(500)), &[], "too-large");
}

#[test]
fn a_rule_has_at_most_a_thousand_patterns() {
    planned(&rule(&"A() ".repeat(1000), ""), &[]);
    refused(&rule(&"A() ".repeat(1001), ""), &[], "too-large");
    refused(&format!("Rule 1 when {} A > 1 then x", "A > 1 &&".repeat(1000)), &[], "too-large");
    refused(&(numbered("query q#() A() q%() end", 501) + &rule("q0()", "")), &[], "too-large");
}

#[test]
fn alternatives_that_multiply_are_not_listed() {
    let nested = nest(&format!("not({}|A()|)", "(A() or A()) and ".repeat(5)), 12);
    assert!(planned(&rule(&format!("A() {nested}"), ""), &[]).contains("or nested conditions to follow"));
    // The sensitive rule shares no join with these, but that is known only of the short ones.
    for (count, handlers) in [(10, 2), (200, 1)] {
        let any = format!("({} A(v == -1))", numbered("A(v == #) or", count));
        let project = Project::read(&files(
            &format!("{}{}", SENSITIVE.replace("A(", "B(") + "declare B k : String end ", rule(&any.repeat(2), "")),
            &[],
        ));
        assert_eq!(Analysis::of(&project).handlers.len(), handlers);
    }
}

#[test]
fn an_object_is_judged_by_each_class_that_it_holds_once() {
    let classes: String = ["int", "L0", "L1", "L2"]
        .iter()
        .enumerate()
        .map(|(level, held)| format!("class L{level} {{ {} }}", numbered(&format!("final {held} f#;"), 300)))
        .collect();
    planned(&rule("A()", "unknown(new L3());"), &[("java/L.java", &format!("package p; {classes}"))]);
}

#[test]
fn deep_settings_are_refused() {
    refused(&rule("A()", ""), &[("cluster.json", &nest("[\n||]", 20_000))], "too-deep");
    refused(&rule("A()", ""), &[("META-INF/kmodule.xml", &nest("<a>\n||</a>", 20_000))], "too-deep");
}
