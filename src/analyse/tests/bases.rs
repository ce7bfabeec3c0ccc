//! Several rule bases in one project: what keeps them apart, and the little that ties them.

use serde_json::{Value, json};

use super::{Analysed, Analysis, analyse, handlers, messages};

const JAVA: &str = "package p; class Order { int v; } class Count { static int n; }";

/// The bases `a` and `b` have a file each, and `common.drl` if `common` has any text.
fn project(mut data: Value, [a, b, common]: [&str; 3], cluster: &str) -> Analysed {
    for (index, name) in ["a", "b"].into_iter().enumerate() {
        data["bases"] = data.get("bases").cloned().unwrap_or(json!([{}, {}]));
        data["bases"][index]["name"] = json!(name);
        data["bases"][index]["files"] = json!([format!("{name}.drl"), "common.drl"]);
    }
    let [a, b, common] = [a, b, common].map(|text| format!("package p; {text}"));
    let data = data.to_string();
    analyse(&[
        ("a.drl", &a),
        ("b.drl", &b),
        ("common.drl", &common),
        ("data.json", &data),
        ("java/Order.java", JAVA),
        ("cluster.json", cluster),
    ])
}

fn tied(data: Value, texts: [&str; 3]) -> String {
    let (_, analysis) = project(data, texts, "{}");
    assert!(!analysis.has_errors(), "{:?}", analysis.diagnostics);
    handlers(&analysis)
}

/// By base.
fn streams(analysis: &Analysis) -> Vec<Vec<&str>> {
    analysis.bases.iter().map(|base| base.streams.given().map(|(_, stream)| stream.name()).collect()).collect()
}

#[test]
fn rules_of_two_bases_never_meet_in_a_session() {
    let a = "global java.util.List seen; function void f(Order o) { o.v = 1; }
        rule x when $o : Order() then f($o); seen.add(1); drools.halt(); end";
    let b = "global java.util.List seen; function void f(Order o) {}
        rule x when $o : Order() then f($o); end  rule y when Object() eval(seen.isEmpty()) then end";
    assert_eq!(tied(json!({}), [a, b, "rule z when Order() then end"]), "a/x a/z | b/x | y | b/z");
}

#[test]
fn code_that_is_too_deep_to_read_may_use_what_other_bases_do() {
    let deep = |name: &str, deed: &str| {
        format!(
            "global Mail mail; rule {name} when Order() then {deed}; new StringBuilder(){}; end",
            ".append(1)".repeat(150)
        )
    };
    let (counts, sends) = (deep("x", "Count.n++"), deep("x", "mail.send()"));
    assert_eq!(
        tied(json!({}), [&counts, "rule y when eval(Count.n > 1) then end rule z when Order() then end", ""]),
        "x y | z"
    );
    assert_eq!(tied(json!({}), [&counts, &deep("y", "Count.n--"), ""]), "x y");
    let other = "global Mail mail; rule y when Order() then mail.send(); end";
    assert_eq!(tied(json!({}), [&sends, other, ""]), "x | y");
    assert_eq!(tied(json!({"globals": {"mail": {"role": "external"}}}), [&sends, other, ""]), "x y");
}

#[test]
fn static_state_an_external_global_and_the_user_tie_across_bases() {
    let (counts, looks) = ("rule x when Order() then Count.n++; end", "rule y when eval(Count.n > 1) then end");
    assert_eq!(tied(json!({}), [counts, looks, ""]), "x y");
    let calls = ["x", "y"].map(|name| format!("global Mail mail; rule {name} when Order() then mail.send(); end"));
    let calls = [&*calls[0], &calls[1], ""];
    assert_eq!(tied(json!({}), calls), "x | y");
    let external = json!({"globals": {"mail": {"role": "external"}}});
    let (files, analysis) = project(external.clone(), calls, "{}");
    assert_eq!(handlers(&analysis), "x y");
    let plan = crate::plan::problem(&files, &analysis, Some(2), &mut Vec::new())
        .map(|problem| crate::plan::Plan::make(&analysis, &problem, &Default::default()).unwrap());
    let sessions =
        plan.iter().flat_map(|plan| &plan.machines).map(|machine| &machine.sessions).find(|own| !own.is_empty());
    assert_eq!(
        sessions.unwrap().iter().map(|own| (&*own.base, own.bounded)).collect::<Vec<_>>(),
        [("a", false), ("b", false)]
    );

    let by_hand = project(json!({}), calls, r#"{"handlers": [{"name": "h", "rules": ["x", "y"]}]}"#);
    assert_eq!((&*handlers(&by_hand.1), by_hand.1.has_errors()), ("x y", false));
    let insisted = project(external, calls, r#"{"handlers": [{"name": "h", "rules": "x", "shard_by": "v"}]}"#);
    assert!(
        messages(&insisted, "shard-by")[0].contains("`h` cannot be sharded") && insisted.1.keys.verdicts[0].is_err()
    );
}

#[test]
fn a_base_gets_the_streams_that_it_lists_and_whose_classes_it_has() {
    let texts = ["declare T v : int end rule x when T() Order() then end", "rule y when Object() then end", ""];
    let inferred = project(json!({}), texts, "{}").1;
    assert_eq!(streams(&inferred), [vec!["T", "Order"], vec!["Order"]]);
    assert_eq!(inferred.rules[1].streams.len(), 1);

    let with = |listed: Value| {
        project(json!({"streams": ["T", "Order"], "bases": [{"streams": "T"}, {"streams": listed}]}), texts, "{}")
    };
    let narrow = with(json!("Order"));
    assert_eq!(streams(&narrow.1), [["T"], ["Order"]]);
    assert!(messages(&narrow, "unreachable-rule")[0].contains("but base `a` does not get `Order`"));
    assert!(messages(&with(json!("T")), "unknown-type")[0].contains("none of its files declares `p.T`"));
    assert!(messages(&with(json!("Ordr")), "unknown-stream")[0].ends_with("(did you mean `Order`?)"));
}

#[test]
fn a_type_that_two_bases_declare_otherwise_is_neither_filtered_nor_keyed() {
    let cut = |class: &str| {
        let texts = [("int", "x"), (class, "y")]
            .map(|(class, name)| format!("declare T v : {class} end rule {name} when T(v == 1) then end"));
        let (_, analysis) = project(json!({"streams": [{"name": "T", "key": "v"}]}), [&texts[0], &texts[1], ""], "{}");
        (
            analysis.rules.iter().map(|rule| rule.filters.len()).sum::<usize>(),
            analysis.keys.families.iter().flat_map(|own| &own.fields).count(),
        )
    };
    assert_eq!((cut("int"), cut("long")), ((2, 2), (0, 0)));
}

#[test]
fn a_setting_is_wrong_only_if_no_base_has_its_name_and_a_shared_file_is_reported_once() {
    let a = "global java.util.List own; declare Alarm end rule x agenda-group \"g\" when Order() then end";
    let data = json!({"globals": {"own": {}}, "outputs": "Alarm", "focus": "g", "streams": [{"name": "Order", "rate": 1, "retain": "1s"}]});
    let (_, analysis) = project(data, [a, "rule y when Order() then end", "import org.drools.WorkingMemory;"], "{}");
    assert_eq!(analysis.diagnostics.iter().map(|found| found.code).collect::<Vec<_>>(), ["drools-5"]);
    assert_eq!(analysis.bases.iter().map(|base| base.driver.outputs.len()).collect::<Vec<_>>(), [1, 0]);
}
