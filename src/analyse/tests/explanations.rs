//! Why rules are together, and what would part them.

use super::{messages, with_types};

const RULES: &str = "rule a when A() then end
rule flag when $a : A() then modify($a) { setV(1) } insert(new D()); end
rule d when D() then insert(new Box()); end
rule box when Box() then end
rule a2 when A() then end
rule b when B() then end";

#[test]
fn the_chain_between_two_rules_is_the_shortest_and_has_lines() {
    let (project, analysis) = with_types(RULES, &[]);
    let chain = |from: &str, to: &str| {
        let ties = analysis.chain(analysis.rule_named(from).unwrap(), analysis.rule_named(to).unwrap())?;
        Some(ties.iter().map(|tie| tie.reason(&analysis.rules, &project.sources)).collect::<Vec<_>>())
    };
    assert_eq!(
        chain("box", "a").unwrap(),
        [
            "\"d\" inserts `Box` (rules.drl:4), and \"box\" reads `Box` (rules.drl:5)",
            "\"flag\" inserts `D` (rules.drl:3), and \"d\" reads `D` (rules.drl:4)",
            "\"flag\" modifies `A` (rules.drl:3), and \"a\" reads `A` (rules.drl:2)",
        ]
    );
    assert_eq!(chain("a", "a2").unwrap().len(), 2, "two readers are tied only through the writer");
    assert_eq!(chain("a", "b"), None);
}

#[test]
fn the_knots_of_the_largest_handler_come_in_the_order_that_helps_most() {
    let (_, analysis) = with_types(RULES, &[]);
    let knots = analysis.knots(analysis.largest_handler().unwrap());
    let knots: Vec<_> = knots.iter().map(|knot| (&*analysis.rules[knot.party.rule.0].name, knot.leaves)).collect();
    assert_eq!(knots, [("flag", 2), ("d", 1)]);
}

#[test]
fn one_line_of_settings_is_suggested_only_where_it_would_split_a_handler() {
    let rules = "rule send when $a : A() then service.send($a); end\nrule a when A() then end\n";
    let found = messages(&with_types(rules, &[]), "could-be-output");
    assert!(found[0].starts_with("2: rule \"send\" hands `A` to `service`"), "{found:?}");
    assert!(
        found[0].contains(r#"{"service": {"role": "output"}}` to data.json: 2 handlers instead of 1"#),
        "{found:?}"
    );
    let also_tied = format!("{rules}rule drop when $a : A() then delete($a); end");
    assert!(messages(&with_types(&also_tied, &[]), "could-be-output").is_empty());

    let two =
        format!("global Service mail;\n{}", rules.replace("service.send($a);", "service.send($a); mail.send($a);"));
    assert_eq!(messages(&with_types(&two, &[]), "could-be-output").len(), 2);

    let lookups = "rule x when A(v > service.limit()) then end\nrule y when B(v > service.limit()) then end";
    assert!(messages(&with_types(lookups, &[]), "could-be-read-only")[0].contains(r#""read_only": true"#));
}
