//! Tests of replanning a running topology as its rates change, and of when it then switches.

use serde_json::json;

use super::{Balancer, Verdict, gain};
use crate::allocate::{Options, Strategy};
use crate::pipeline::{Pipeline, Request};
use crate::plan::Plan;
use crate::plan::replan::Fate;
use crate::project::Files;

const STREAMS: [&str; 4] = ["A", "B", "C", "D"];
const BOUNDED: &str = "when $x : {}(k > 0) {}(this after[0s,1ms] $x) then";
/// It can run as shards.
const ENDLESS: &str = "when $x : {}() not {}(k == $x.k, this before $x) then";

/// Rule `a` reads `A`, and so on. At first `a` and `b` are on one machine, and `c` and `d` on the other.
struct Running {
    pipeline: Pipeline,
    plan: String,
    balancer: Balancer,
    options: Options,
}

impl Running {
    fn new(bodies: [&str; 4], min_gain: f64) -> Self {
        let rule = |(name, body): (&&str, &str)| {
            let expiry = if body == BOUNDED { "@expires(1ms)" } else { "" };
            format!(
                "declare {name} @role(event) {expiry} k : int end rule {} {} end\n",
                name.to_lowercase(),
                body.replace("{}", name)
            )
        };
        let rules: String = STREAMS.iter().zip(bodies).map(rule).collect();
        let (mut pipeline, mut found) = Pipeline::read(&Files::from([("r.drl".to_owned(), rules.into_bytes())]), None);
        let problem =
            pipeline.prepare(Request { machines: Some(2), ..Request::default() }, &mut found).unwrap().problem;
        let cores = [0, 0, 1, 1].map(|machine| problem.cores()[machine]);
        let plan = Plan::with_shards(&pipeline.analysis, &problem, &cores, &[], None).to_json();
        Self { pipeline, plan, balancer: Balancer::new(min_gain), options: Options::default() }
    }

    fn propose(&self, rates: [u32; 4], keeps_state: bool) -> Plan {
        let (mut pipeline, found) = (self.pipeline.clone(), &mut Vec::new());
        let streams: Vec<_> =
            STREAMS.iter().zip(rates).map(|(name, rate)| json!({"name": name, "rate": rate})).collect();
        pipeline.measure("stats.json", json!({"seconds": 1, "streams": streams}).to_string().as_bytes(), found);
        let (earlier, options) = (pipeline.read_plan("plan.json", self.plan.as_bytes(), found), self.options.clone());
        let request = Request { options, earlier, is_running: true, keeps_state, ..Request::default() };
        let prepared = pipeline.prepare(request, found).unwrap();
        prepared.planning(&prepared.options).finish(found).unwrap()
    }

    fn round(&mut self, rates: [u32; 4]) -> Verdict {
        let plan = self.propose(rates, true);
        let verdict = self.balancer.judge(&plan);
        if verdict == Verdict::Switch {
            self.balancer.tried(&plan, true);
            self.plan = plan.to_json();
        }
        verdict
    }
}

const EVEN: [u32; 4] = [100; 4];
const SHIFTED: [u32; 4] = [1000, 1000, 100, 100];

#[test]
fn a_shift_of_rates_brings_one_switch_if_it_gains_enough() {
    let mut running = Running::new([BOUNDED; 4], 0.1);
    assert_eq!(
        [EVEN, SHIFTED, SHIFTED].map(|rates| running.round(rates)),
        [Verdict::Unchanged, Verdict::Switch, Verdict::Unchanged]
    );
    let mut demanding = Running::new([BOUNDED; 4], 0.6);
    let proposal = demanding.propose(SHIFTED, true);
    assert!((0.4..0.5).contains(&gain(&proposal)), "{}", gain(&proposal));
    assert!(proposal.change.unwrap().moves.iter().all(|one| one.state == Fate::Warmed));
    assert_eq!(demanding.round(SHIFTED), Verdict::TooLittleGain);
}

#[test]
fn rates_that_follow_every_switch_bring_ever_fewer() {
    let mut running = Running::new([BOUNDED; 4], 0.1);
    let mut switches = Vec::new();
    for round in 1..=40 {
        // Whichever rules share the first machine are busy.
        let busy = Plan::read(&running.plan).unwrap().machines.swap_remove(0).rules;
        let rates = STREAMS.map(|name| if busy.contains(&name.to_lowercase()) { 1000 } else { 100 });
        switches.extend((running.round(rates) == Verdict::Switch).then_some(round));
    }
    assert!(switches[0] == 1 && (3..=6).contains(&switches.len()), "{switches:?}");
}

#[test]
fn rates_that_swing_each_round_do_not_take_a_switch_back() {
    let mut running = Running::new([BOUNDED; 4], 0.1);
    let swings = [SHIFTED, [1000, 100, 1000, 100], [1000, 100, 100, 1000]];
    let verdicts: Vec<Verdict> = swings.iter().cycle().take(30).map(|&rates| running.round(rates)).collect();
    assert!(verdicts[3..].iter().all(|verdict| *verdict != Verdict::Switch), "{verdicts:?}");
    assert!(verdicts.contains(&Verdict::Wait(2)));
}

#[test]
fn a_switch_that_failed_is_not_tried_again_at_once() {
    let mut running = Running::new([BOUNDED; 4], 0.1);
    running.balancer.tried(&running.propose(SHIFTED, true), false);
    assert_eq!([SHIFTED; 3].map(|rates| running.round(rates)), [Verdict::Wait(2), Verdict::Wait(1), Verdict::Switch]);
}

#[test]
fn under_no_strategy_is_state_lost_that_no_replay_can_rebuild() {
    let mut running = Running::new([ENDLESS, ENDLESS, BOUNDED, ENDLESS], 0.1);
    let free = running.propose(SHIFTED, false);
    assert!(gain(&free) > 0.4 && free.change.as_ref().unwrap().lost.contains(&"a".to_owned()));
    assert_eq!(running.balancer.judge(&free), Verdict::LosesState);
    let unbounded = |plan: &Plan| -> Vec<_> {
        let sessions = plan
            .machines
            .iter()
            .flat_map(|machine| machine.sessions.iter().map(|own| (machine.name.clone(), own.clone())));
        sessions.filter(|(_, session)| !session.bounded).collect()
    };
    for &strategy in Strategy::ALL {
        running.options.strategy = strategy;
        let plan = running.propose([100, 100, 5000, 1000], true);
        assert_eq!(unbounded(&plan), unbounded(&Plan::read(&running.plan).unwrap()), "{strategy}");
        assert_eq!(plan.change.unwrap().lost, [""; 0]);
    }
}

#[test]
fn unbounded_shards_keep_their_number_and_their_company() {
    let mut running = Running::new([ENDLESS, BOUNDED, BOUNDED, BOUNDED], 0.1);
    let sharded = running.propose([5000, 1, 1, 1], false);
    assert_eq!(sharded.describe_shards(), ["Rule \"a\" runs as 2 shards, by `k`."]);
    running.plan = sharded.to_json();
    for no_shards in [false, true] {
        running.options.no_shards = no_shards;
        let plan = running.propose([0, 5000, 1, 1], true);
        assert_eq!((plan.describe_shards(), plan.change.unwrap().lost), (sharded.describe_shards(), vec![]));
    }
    assert_eq!(running.propose([0, 5000, 1, 1], false).change.unwrap().lost, ["a"]);
}

#[test]
fn nothing_switches_while_any_handler_has_state_that_no_snapshot_holds() {
    let mut running = Running::new([BOUNDED, BOUNDED, BOUNDED, "when {}() eval(Tally.next() > 1) then"], 0.1);
    assert_eq!(running.propose(SHIFTED, true).change.unwrap().lost, ["d"]);
    assert_eq!(running.round(SHIFTED), Verdict::LosesState);
}
