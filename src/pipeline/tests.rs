//! What the command line and the page must both do with an earlier plan.

use super::{Pipeline, Prepared, Request};
use crate::plan::replan::Fate;

const RULES: &str = "declare A @role(event) @expires(1s) v : int end  declare B v : int end
    rule a when A() then end  rule b when B() B() then end  rule c when B() B(v > 1) then end";
const PLAN: &str = r#"{"streams": [{"name": "A", "rate": 7}], "lod": 1,
    "machines": [{"name": "m1", "rules": ["c"]}, {"name": "m2", "rules": ["a", "b"]}]}"#;

/// With the codes of what was said after the project was read.
fn prepare(cluster: &str, plan: &str, request: Request) -> (Option<Prepared>, Vec<&'static str>) {
    let files = [("r.drl", RULES), ("cluster.json", cluster)].map(|(path, text)| (path.to_owned(), text.into()));
    let (mut pipeline, mut found) = (Pipeline::read(&files.into(), None).0, Vec::new());
    let earlier = pipeline.read_plan("plan.json", plan.as_bytes(), &mut found);
    (pipeline.prepare(Request { earlier, ..request }, &mut found), found.iter().map(|one| one.code).collect())
}

#[test]
fn a_run_has_its_own_machines_if_the_project_names_none() {
    let machines = |cluster, is_running| {
        prepare(cluster, PLAN, Request { is_running, ..Request::default() }).0.unwrap().problem.machines.len()
    };
    assert_eq!([machines("{}", true), machines("{}", false), machines(r#"{"machines": 4}"#, true)], [2, 3, 4]);
}

#[test]
fn a_stored_plan_is_adopted_while_it_fits_and_all_that_is_amiss_in_it_is_said() {
    let exact = |strategy: &str| {
        let mut request = Request { is_exact: true, ..Request::default() };
        request.options.strategy = strategy.parse().unwrap();
        request
    };
    let pinned = r#"{"machines": 2, "handlers": [{"name": "h", "rules": "a", "on": "m1"}]}"#;
    let (prepared, codes) = prepare(pinned, PLAN, exact("greedy"));
    assert!(prepared.unwrap().adopted.is_some());
    assert_eq!(codes, ["unknown-key", "stats", "limit-broken"]);
    assert!(prepare(pinned, PLAN, exact("search")).0.unwrap().adopted.is_none());
    assert!(prepare(r#"{"machines": 1}"#, PLAN, exact("greedy")).0.unwrap().adopted.is_none());
    let (prepared, codes) = prepare(pinned, &PLAN.replace("\"c\"", "\"a\""), exact("greedy"));
    assert!(prepared.is_none() && codes.contains(&"bad-plan"), "{codes:?}");
}

#[test]
fn moves_that_lose_state_are_shown_first_and_cores_count_from_0() {
    let prepared = prepare(r#"{"machines": 1}"#, PLAN, Request::default()).0.unwrap();
    let change = prepared.planning(&prepared.options).finish(&mut Vec::new()).unwrap().change.unwrap();
    let shown: Vec<_> = change.moves_to_show().map(|one| (&*one.handler, one.to.to_string(), one.state)).collect();
    assert_eq!(shown, [("b", "m1 core 0".to_owned(), Fate::Lost), ("a", "m1 core 0".to_owned(), Fate::Warmed)]);
}
