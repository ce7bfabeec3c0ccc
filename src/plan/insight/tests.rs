//! Insights into small plans, against figures worked out by hand and against the plans that moves would give.

use super::Insight;
use crate::allocate::{Core, MachineId, Options, size};
use crate::analyse::Analysis;
use crate::plan::{self, Plan};
use crate::project::{Files, Project};

const RULES: &str = "declare A @role(event) @expires(1ms) v : double end declare B @role(event) @expires(1ms) v : double end\n\
    declare Alarm @role(event) @expires(1ms) v : double end\n\
    rule raise when A(v > 75) then insert(new Alarm(1)); end\n\
    rule \"<hear>\" when Alarm() then end\nrule other when B() then end";

/// With the two tied rules on the first machine, and the third on the machine of this index.
fn with_insight(rate: f64, cluster: &str, third: usize, check: impl Fn(&Insight, &Plan)) {
    let data = format!(
        r#"{{"streams": [{{"name": "A", "rate": {rate}, "quantiles": {{"v": [0, 100]}}}}, {{"name": "B", "rate": {rate}}}]}}"#
    );
    let files = [("r.drl", RULES), ("data.json", &data), ("cluster.json", cluster)];
    let files = files.into_iter().filter(|&(path, _)| rate > 0.0 || path == "r.drl");
    let project = Project::read(&files.map(|(path, text)| (path.to_owned(), text.into())).collect::<Files>());
    let analysis = Analysis::of(&project);
    let problem = plan::problem(&project, &analysis, None, &mut Vec::new()).unwrap();
    let cores = [0, third].map(|at| Core { machine: MachineId(at), index: 0 });
    let plan = Plan::with_shards(&analysis, &problem, &cores, &[], None);
    check(&Insight::new(&project, &analysis, &problem, &plan), &plan);
}

fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() <= expected * 1e-9, "{found} is not {expected}");
}

#[test]
fn a_rule_shows_its_place_cost_and_ties() {
    with_insight(1000.0, r#"{"machines": [{"speed": 2}, {}]}"#, 1, |insight, plan| {
        let (raise, hear) = (insight.rule("raise").unwrap(), insight.rule("<hear>").unwrap());
        assert_eq!((&raise.machines[..], raise.firings), (&["m1".to_owned()][..], 250.0));
        assert_eq!(raise.passes, [("A(v > 75)".to_owned(), 0.25)]);
        let load = &insight.loads()[0];
        assert_near(load.matching, (raise.work + hear.work) / 2.0);
        assert_near(load.delivery + load.matching, plan.machines[0].load);
        assert_near(insight.loads()[1].delivery, 1000.0 * (0.85e-6 + 0.05e-6));
        assert!(insight.knots(&insight.analysis.handlers[0])[0].starts_with("\"raise\" inserts"));
        let picture = insight.ties_svg("<hear>").unwrap();
        assert!(picture.contains("↑ insert · "), "{picture}");
        let picture = roxmltree::Document::parse(&picture).unwrap();
        let drawn: Vec<_> = picture.descendants().filter_map(|node| node.attribute("data-rule")).collect();
        assert_eq!(drawn, ["<hear>", "raise"]);
        assert_eq!((insight.ties_svg("other"), insight.rule("nobody")), (None, None));
    });
}

#[test]
fn a_move_costs_what_the_plan_after_it_does() {
    let cluster = r#"{"machines": [{}, {"cores": 2}, {"speed": 0.5}], "handlers": [
        {"name": "x", "rules": "raise", "apart_from": "y"}, {"name": "y", "rules": "other"}]}"#;
    with_insight(1000.0, cluster, 1, |insight, _| {
        let moves = insight.rule("<hear>").unwrap().moves;
        let summary: Vec<_> =
            moves.iter().map(|one| (&*one.machine, &*one.new_streams[0], one.limits_broken.len())).collect();
        assert_eq!(summary, [("m2", "A", 1), ("m3", "A", 0)]);
        for one in moves {
            let after = insight.moved("raise", &one.machine).unwrap();
            assert_near(one.peak, after.figures.peak);
            assert_near(one.total, after.figures.total);
            assert_eq!(one.limits_broken, after.limits_broken);
        }
    });
}

#[test]
fn the_answer_follows_the_load() {
    for (load, third, verdict, next) in [
        (0.1, 0, "One machine is enough for", "Next, verify and profile"),
        (0.6, 1, "One machine is enough for", "Next, verify and profile"),
        (0.8, 0, "One machine has little room at", "Next, "),
        (0.72, 1, "a second, and these 2 keep up.", "Next, verify and profile"),
        (9.0, 1, "a second, and these 2 would not keep up.", "Next, "),
    ] {
        // With so few facts, all loads are in proportion to the rates.
        let one = std::cell::Cell::new(0.0);
        with_insight(1000.0, r#"{"machines": 2}"#, 0, |_, plan| one.set(plan.throughput.peak));
        let rate = 1000.0 * load / one.get();
        with_insight(rate, r#"{"machines": 2}"#, third, |insight, plan| {
            let alone = size(insight.problem, &Options::default(), 1).rows[0].clone().ok();
            let answer = insight.answer(alone);
            assert!(answer.verdict.contains(verdict) && answer.next.starts_with(next), "{answer:?}");
            let outside = plan.throughput.readers[0].load + plan.throughput.sink.load;
            assert_near(plan.throughput.peak, plan.machines[0].load + outside);
            assert_near(answer.plan.unwrap(), 2.0 * rate / plan.throughput.peak);
            assert_near(answer.one_machine.unwrap(), 2.0 * rate / load);
            assert_eq!(answer.next.contains("verify"), plan.throughput.peak <= 0.7);
        });
    }
}

#[test]
fn two_rules_are_told_why_they_share_a_machine_from_either_side() {
    with_insight(1000.0, r#"{"machines": 2}"#, 0, |insight, _| {
        let tied = insight.together("raise", "<hear>").unwrap();
        assert!(
            matches!(&tied.steps[..], [(why, _)] if why.contains("(r.drl:3)") && why.contains("(r.drl:4)")),
            "{tied:?}"
        );
        assert_eq!(insight.together("<hear>", "raise"), Some(tied));
        assert!(insight.together("other", "raise").unwrap().verdict.starts_with("Nothing ties them. They share `m1`"));
        assert_eq!(insight.together("other", "other"), None);
    });
}

#[test]
fn rules_alone_list_what_was_assumed() {
    with_insight(0.0, "", 1, |insight, _| {
        let assumed = insight.assumptions();
        assert!(assumed[0].ends_with("outside: `A`, `B`.") && assumed[3].contains("3 equal machines"), "{assumed:?}");
    });
    with_insight(5.0, r#"{"machines": 2}"#, 1, |insight, _| {
        assert!(matches!(&insight.assumptions()[..], [only] if only.contains("values in `B`,")));
    });
}
