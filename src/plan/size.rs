//! How many machines a project takes, in figures and in words.

use serde::{Deserialize, Serialize};

use super::throughput::Limit;
use super::{percent, roughly};
use crate::allocate::{Key, Load, Model, Objective, Problem, Sizes, fastest, lower_bound};
use crate::escape::quoted;

/// Without a limit from the user, sizing tries at least the first of these numbers of machines, and at most the second.
const USUAL_RANGE: (usize, usize) = (8, 64);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SizeReport {
    pub format: u32,
    /// The share of a core to stay under.
    pub target: f64,
    /// The fewest machines that do; absent if none of the rows does.
    pub fewest: Option<usize>,
    pub rows: Vec<SizeRow>,
    pub verdict: String,
    /// What stops more machines from helping.
    pub limit: String,
    /// Some memory grows without end, which no number of machines cures.
    pub unbounded: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SizeRow {
    pub machines: usize,
    #[serde(flatten)]
    pub load: Option<Load>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

/// How many machines are worth trying: the cluster's, or twice what the load would need if it split perfectly.
pub fn machines_to_try(problem: &Problem, target: f64) -> usize {
    let rules = lower_bound(problem, Model::Engine, Objective::Peak) * problem.machines.len() as f64;
    let needed = (rules + problem.io.load()) / target;
    ((2.0 * needed).ceil() as usize).clamp(USUAL_RANGE.0, USUAL_RANGE.1).max(problem.machines.len())
}

impl SizeReport {
    pub fn new(problem: &Problem, sizes: &Sizes, target: f64) -> Self {
        let rows = (1..).zip(&sizes.rows).map(|(machines, row)| SizeRow {
            machines,
            load: row.as_ref().ok().copied(),
            error: row.clone().err(),
        });
        let is_unbounded = |handler: &crate::allocate::Handler| {
            handler.unbounded || handler.slices.iter().any(|slice| problem.slices[slice.0].unbounded)
        };
        Self {
            format: super::FORMAT,
            target,
            fewest: sizes.fewest(target),
            rows: rows.collect(),
            verdict: verdict(problem, sizes, target),
            limit: limit(problem, sizes),
            unbounded: problem.handlers.iter().any(is_unbounded),
        }
    }

    /// The verdict first.
    pub fn sentences(&self) -> impl Iterator<Item = &str> {
        let unbounded = "Memory is unbounded: some events never expire, and the figures leave those out.";
        [&*self.verdict, &*self.limit].into_iter().chain(self.unbounded.then_some(unbounded))
    }
}

fn verdict(problem: &Problem, sizes: &Sizes, target: f64) -> String {
    let floor = sizes.floor.map_or(0.0, |(_, load)| load).max(problem.io.floor() / fastest(problem));
    let fewest = sizes.fewest(target).and_then(|count| Some((count, sizes.rows[count - 1].as_ref().ok()?.peak)));
    let (tried, aim) = (sizes.rows.len(), percent(target));
    match fewest {
        Some((1, peak)) => format!(
            "One machine is enough: its busiest core is at {}, within the target of {aim}. Splitting only adds work.",
            percent(peak)
        ),
        Some((count, peak)) => format!(
            "It takes {count} machines: the busiest core is then at {}, within the target of {aim}.",
            percent(peak)
        ),
        None if floor > target => {
            format!("No number of machines keeps the busiest core within {aim}.")
        }
        None => {
            format!("No cluster of up to {tried} of these machines keeps the limits and the busiest core within {aim}.")
        }
    }
}

fn limit(problem: &Problem, sizes: &Sizes) -> String {
    if let Some(Err(cause)) = sizes.rows.last() {
        return format!("Nothing fits: {cause}.");
    }
    let Some((handler, load)) = sizes.floor else { return "There are no handlers.".to_owned() };
    let handler = &problem.handlers[handler.0];
    let part = match handler.rules {
        _ if handler.cpu.is_some() => "with the `cpu` that cluster.json gives it".to_owned(),
        1 => "for its one rule and the events that it reads".to_owned(),
        rules => format!("for {rules} tied rules and the events that they read"),
    };
    let floor = match handler.key.filter(|_| sizes.may_shard).map(|key| &problem.keys[key.0]) {
        Some(key) => format!(
            "{}, and for those handler \"{}\" alone takes {} of a core",
            narrowest(key),
            handler.name,
            percent(load)
        ),
        None => format!("handler \"{}\" alone takes {} of a core, {part}", handler.name, percent(load)),
    };
    let last = sizes.rows.iter().flatten().next_back();
    let outside =
        last.and_then(|last| Some((last.events_per_second?, Limit::outside_the_rules(last.bottleneck, &problem.io)?)));
    if let Some((rate, limit)) = outside {
        let machines = super::count(sizes.rows.len(), "machine");
        return format!(
            "With {machines}, it would sustain about {} events a second, and then be held back by {}. Beyond that, {floor}.",
            roughly(rate),
            limit.what
        );
    }
    let totals: Vec<f64> = sizes.rows.iter().flatten().map(|row| row.total).collect();
    match (sizes.saturated_at, &totals[..]) {
        (Some(count), _) => format!("More machines than {count} cannot help: {floor}."),
        (None, &[first, .., last]) if last > first => format!(
            "More machines would help less and less: each must be sent the streams it needs, which has already \
             raised the total load by {}, and {floor}.",
            percent(last / first - 1.0)
        ),
        (None, _) => format!("More machines would still help, until {floor}."),
    }
}

/// The events that no number of shards can part.
fn narrowest(key: &Key) -> String {
    let share = percent(key.least_share());
    match key.hottest().filter(|hottest| hottest.1 >= key.least_share()) {
        Some((value, _)) => format!("{share} of the events have the one value {} of {}", quoted(value), key.name),
        None => format!("{} gives at most {} shards, each with {share} of the events", key.name, key.most_shards()),
    }
}
