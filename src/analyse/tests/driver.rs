//! Tests of the ties, streams, shards and warnings that follow from a driver's settings.

use serde_json::{Value, json};

use crate::analyse::keys::Order;
use crate::analyse::tests::{Analysed, analyse, handlers, messages};

const TYPES: &str = "package p; import m.*;
global java.util.List alerts; global java.util.Map seen; global java.util.Set ids; global Service service;
declare A @role(event) @expires(1m) k : int  v : int end
declare B @role(event) @expires(1m) k : int  v : int end
declare Limit k : int  v : int end
declare Alarm k : int @key end
declare Loud extends Alarm end
";

const HOOK: &str = "package m; public class Hook { public void accept(KieSession session) { Helper.help(session); } }";

/// Rule `r0` is on line 1 of its file, and so on.
fn project(mut data: Value, rules: &[&str], helper: &str) -> Analysed {
    data["streams"] = json!([
        {"name": "A", "rate": 1000, "key": "k"}, {"name": "B", "rate": 1, "key": "k"}, {"name": "Limit", "kind": "reference"}
    ]);
    let rules: String = rules.iter().enumerate().map(|(n, rule)| format!("rule r{n} {rule} end\n")).collect();
    let helper = format!("package m; class Helper {{ static void help(KieSession session) {{ {helper} }} }}");
    analyse(&[
        ("types.drl", TYPES),
        ("rules.drl", &format!("package p; {rules}")),
        ("data.json", &data.to_string()),
        ("java/Hook.java", HOOK),
        ("java/Helper.java", &helper),
    ])
}

/// Each handler's rules and streams; `*` marks a filter, and `/` that it may be sharded.
fn outline_of((_, analysis): &Analysed) -> String {
    assert!(!analysis.has_errors(), "{:?}", analysis.diagnostics);
    let all = handlers(analysis);
    let describe = |((rules, handler), verdict): ((&str, &crate::analyse::Handler), &Result<_, _>)| {
        let streams = analysis.filters(handler.rules.iter().copied()).into_iter().map(|(id, filter)| {
            format!("{}{}", analysis.streams.list[id.0].name(), if filter.is_everything() { "" } else { "*" })
        });
        format!("{rules}: {}{}", streams.collect::<Vec<_>>().join(" "), if verdict.is_ok() { " /" } else { "" })
    };
    all.split(" | ").zip(&analysis.handlers).zip(&analysis.keys.verdicts).map(describe).collect::<Vec<_>>().join(" | ")
}

fn outline(data: Value, rules: &[&str]) -> String {
    outline_of(&project(data, rules, ""))
}

#[test]
fn a_per_event_base_is_one_handler_that_needs_no_key_until_state_outlasts_its_sessions() {
    let with = |globals: Value, rule: &str| {
        let guarded = "when $a : A(v > 5) not Alarm() then insert(new Alarm()); modify($a) { setV(0) }";
        outline(json!({"session": "per_event", "globals": globals}), &[guarded, rule])
    };
    let (spread, whole) = ("r0 r1: A B Limit /", "r0 r1: A B Limit");
    let remembers = "when $b : B() then if (!seen.containsKey($b.getK())) seen.put($b.getK(), 1);";
    let empties = "when B() then if (alerts.size() > 1) alerts.clear();";
    assert_eq!(with(json!({}), "when not B() then alerts.add(1);"), spread);
    assert_eq!(with(json!({}), remembers), whole);
    assert_eq!(with(json!({"seen": {"read_only": true}}), remembers), spread);
    assert_eq!(with(json!({}), empties), whole);
    assert_eq!(with(json!({"alerts": {"drain": true}}), empties), spread);
    assert_eq!(with(json!({"service": {"role": "external"}}), "when B() then service.ping();"), whole);
    assert_eq!(with(json!({}), "when B() then drools.getKieRuntime().getGlobals();"), whole);
}

#[test]
fn a_fresh_session_has_its_price_and_keeps_no_events() {
    let work = |data: Value| {
        let (project, analysis) = project(data, &["when A(v == 77) then"], "");
        let problem = crate::plan::problem(&project, &analysis, Some(1), &mut Vec::new()).unwrap();
        (problem.handlers[0].work, problem.slices[0].memory_mb)
    };
    let (continuous, fresh) = (work(json!({})), work(json!({"session": "per_event"})));
    assert!(fresh.0 > continuous.0 + 1000.0 * 40e-6 && fresh.1 == 0.0 && continuous.1 > 0.0, "{fresh:?}");
}

#[test]
fn a_drained_list_ties_its_users_once_a_rule_does_more_than_add() {
    let with =
        |rule| outline(json!({"globals": {"alerts": {"drain": true}}}), &["when $a : A() then alerts.add($a);", rule]);
    assert_eq!(with("when B() then alerts.addAll(java.util.List.of(1));"), "r0: A / | r1: B /");
    for rule in
        ["when B() then alerts.clear();", "when B() then alerts.add(0, 1);", "when B() eval(alerts.isEmpty()) then"]
    {
        assert_eq!(with(rule), "r0 r1: A B", "{rule}");
    }
    let set = project(json!({"globals": {"ids": {"drain": true}}}), &["when A() then"], "");
    assert!(messages(&set, "bad-value")[0].contains("`ids` cannot be drained"));
}

#[test]
fn an_external_global_ties_all_its_users_and_a_service_inserts_only_what_it_says() {
    let callers = ["when A() then service.ping();", "when B() then service.ping();"];
    assert_eq!(outline(json!({}), &callers), "r0: A / | r1: B /");
    assert_eq!(outline(json!({"globals": {"service": {"role": "external"}}}), &callers), "r0 r1: A B");
    let rules = ["when A() then service.raise(drools);", "when Loud() then", "when B(v > 1) then"];
    assert_eq!(outline(json!({}), &rules), "r0 r1 r2: A B Limit");
    let inserts = project(json!({"globals": {"service": {"inserts": ["Alarm"]}}}), &rules, "");
    assert_eq!(
        (outline_of(&inserts), messages(&inserts, "unreachable-rule")),
        ("r0 r1: A | r2: B* /".to_owned(), vec![])
    );
}

#[test]
fn inserters_of_an_output_are_tied_where_equal_facts_are_one() {
    let rules = ["when A(v > 1) then insert(new Alarm(1));", "when B() then insert(new Loud());", "when A(v > 2) then"];
    assert_eq!(outline(json!({"outputs": "Alarm"}), &rules), "r0: A* / | r1: B / | r2: A* /");
    assert_eq!(outline(json!({"equals": "equality"}), &rules), "r0: A / | r1: B / | r2: A /");
    assert_eq!(outline(json!({"outputs": "Alarm", "equals": "equality"}), &rules), "r0 r1: A B | r2: A /");
    let logical = [rules[0], "when B() then insertLogical(new Alarm(1));", rules[2]];
    assert_eq!(outline(json!({"outputs": "Alarm"}), &logical), "r0 r1: A* B | r2: A* /");
    // An event can keep an inserted fact out.
    assert_eq!(
        outline(json!({"outputs": "B", "equals": "equality"}), &["when A() then insert(new B());"]),
        "r0: A B /"
    );
    let unknown = project(json!({"outputs": "Alram"}), &rules, "");
    assert_eq!(messages(&unknown, "unknown-type"), ["1: nothing defines the type `Alram` (did you mean `Alarm`?)"]);
}

#[test]
fn under_equality_classes_that_share_an_equals_come_together() {
    let java = "class Item { public boolean equals(Object other) { return true; } } class Box extends Item {} class Bag extends Item {}";
    let rules = "rule r0 when Box() then end rule r1 when Bag() then end";
    let with = |data| {
        outline_of(&analyse(&[
            ("java/Item.java", &format!("package p; {java}")),
            ("r.drl", &format!("package p; {rules}")),
            ("data.json", data),
        ]))
    };
    assert_eq!(with("{}"), "r0: Box / | r1: Bag /");
    assert_eq!(with(r#"{"equals": "equality"}"#), "r0 r1: Box Bag");
}

#[test]
fn a_hook_gathers_the_rules_of_its_types_and_of_what_its_code_may_touch() {
    let rules = [
        "when B(v > 1) then alerts.add(1);",
        "when Alarm() then",
        "when A(v > 1) then insert(new Loud());",
        "agenda-group \"g\" when B(v > 2) then",
    ];
    let with = |hook: Value, helper| project(json!({"hooks": [hook]}), &rules, helper);
    let tick = json!({"class": "Hook", "at": "tick", "every": "1m", "reads": "A"});
    assert_eq!(outline_of(&with(tick.clone(), "")), "r0: B* / | r1 r2: A | r3: B*");
    assert_eq!(outline_of(&with(tick.clone(), "session.getGlobal(\"alerts\");")), "r0 r1 r2: A B* | r3: B*");
    let focusing = with(tick, "session.getAgenda().getAgendaGroup(\"g\").setFocus();");
    assert_eq!(outline_of(&focusing), "r0: B* / | r1 r2 r3: A B*");
    assert_eq!(
        (messages(&focusing, "unfocused-group"), &*focusing.1.bases[0].driver.hooks[0].class),
        (vec![], "m.Hook")
    );
    let fired = json!({"class": "m.Hook", "at": "fired"});
    assert_eq!(outline_of(&with(fired, "")), "r0: A B Limit | r1 r2: A* / | r3: B*");

    let start = json!({"hooks": [{"class": "Hok", "at": "start", "writes": "Alarm"}]});
    let written = project(start, &["when Alarm() then"], "");
    assert_eq!(messages(&written, "unreachable-rule"), [""; 0]);
    assert!(messages(&written, "undefined-type")[0].ends_with("(did you mean `Hook`?)"));
}

#[test]
fn focused_groups_need_no_tie_unless_a_match_can_wait_for_the_next_round() {
    let with = |focus: Value, rule| {
        let rules = ["agenda-group \"first\" when Alarm() then", "agenda-group \"first\" when B(v > 1) then", rule];
        outline(json!({"focus": focus}), &rules)
    };
    let raises = "agenda-group \"second\" when A(v > 1) then insert(new Alarm());";
    assert_eq!(with(json!(["second", "first"]), raises), "r0 r2: A* / | r1: B* /");
    assert_eq!(with(json!(["first", "second"]), raises), "r0 r1 r2: A B Limit");
    assert_eq!(with(json!("first"), "when A() then insert(new Alarm());"), "r0 r1 r2: A B Limit");
    assert_eq!(with(json!("first"), "when A(v > 1) then drools.setFocus(\"first\");"), "r0 r1 r2: A* B*");
    assert_eq!(with(json!("first"), "agenda-group \"first\" when not A() then"), "r0 r1 r2: A B Limit");
    assert_eq!(with(json!("first"), "when not A() then"), "r0:  | r1: B* / | r2: A");
    assert_eq!(with(json!("first"), "lock-on-active when A() then"), "r0 r1 r2: A B Limit");
}

#[test]
fn a_group_that_nothing_focuses_and_a_focus_on_no_group_are_reported() {
    let rules = [
        "agenda-group \"score\" when A() then drools.setFocus(\"called\");",
        "agenda-group \"called\" when A() then",
        "agenda-group \"eager\" auto-focus when A() then",
    ];
    let found = project(json!({"focus": "scor"}), &rules, "");
    assert_eq!(messages(&found, "unknown-group"), ["1: no rule is in the group \"scor\" (did you mean `score`?)"]);
    let unfocused = messages(&found, "unfocused-group");
    assert!(
        unfocused.len() == 1 && unfocused[0].starts_with("1: nothing gives the focus to \"score\""),
        "{unfocused:?}"
    );
}

#[test]
fn in_cloud_mode_a_list_of_events_has_the_order_of_plain_facts() {
    let rule = ["when $a : A() java.util.List() from collect(B(k == $a.k)) then"];
    let is_ordered = |data| matches!(project(data, &rule, "").1.keys.orders[0], Order::ByKey(_));
    assert_eq!([json!({}), json!({"mode": "cloud"})].map(is_ordered), [false, true]);
}

#[test]
fn warnings_about_time_follow_the_mode() {
    let codes = |data: Value| {
        let rules = ["timer(int: 1s) when A() over window:time(2m) then", "when B() Limit() then"];
        let (_, analysis) = project(data, &rules, "");
        let warnings = analysis.diagnostics.iter().filter(|found| found.code != "inexact-recovery");
        warnings.map(|found| found.code).collect::<Vec<_>>()
    };
    assert_eq!(codes(json!({})), ["expires-too-soon"]);
    assert_eq!(codes(json!({"session": "per_event"})), ["per-event", "per-event"]);
    assert_eq!(codes(json!({"mode": "cloud"})), ["never-expires", "never-expires", "cloud-mode"]);
}

#[test]
fn retained_facts_have_a_bound_and_a_key_of_several_fields_shards_by_any_one() {
    let data = r#"{"streams": [{"name": "Seen", "rate": 10, "retain": "100s"},
        {"name": "State", "kind": "latest", "rate": 1, "key": ["site", "unit"]}]}"#;
    let types = "declare Seen unit : int  other : int end declare State site : int  unit : int  other : int end";
    let with = |field| {
        let rules = format!("{types} rule r0 when $s : Seen() State({field} == $s.{field}) then end");
        analyse(&[("r.drl", &rules), ("data.json", data)])
    };
    let (found, other) = (with("unit"), with("other"));
    assert_eq!((&*outline_of(&found), &*outline_of(&other)), ("r0: Seen State /", "r0: Seen State"));
    let problem = crate::plan::problem(&found.0, &found.1, Some(1), &mut Vec::new()).unwrap();
    assert_eq!((found.1.diagnostics, problem.slices[0].unbounded, problem.slices[0].memory_mb), (vec![], false, 0.4));
}
