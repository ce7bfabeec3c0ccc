//! The `engine` model's inputs: each handler's work and memory, and each slice's rate and kept events.
//!
//! What a run measured comes first, then what `cluster.json` configures, then the estimate from the rules. Only a profile
//! measures a handler's CPU, so `cpu` holds against other runs. `memory_mb` always holds: a count of facts has no sizes.

mod intake;
mod matches;
mod measured;
mod pass;
mod prices;
mod problem;
mod rule;
mod slices;
mod supply;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use super::merge::Analysis;
use super::rules::RuleId;
use super::streams::StreamId;
use super::ties::Handler;
use super::types::Facts;
use crate::allocate::{self, Io, Problem, Slice};
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::project::cluster::HandlerSpec;
use crate::project::data::StreamKind;
use crate::project::stats::Stats;
use matches::Estimate;
use prices::{FRESH_SESSION, READING, SECONDS, WRITING};
use supply::{Supplies, Supply};

/// The heap of 3,000 compiled rules was 65 MB.
const RULE_MB: f64 = 0.022;
/// The heap grew by this much for each small event that did not expire.
const FACT_MB: f64 = 0.0004;
/// For each rule in the session of one key.
const KEY_SESSION_MB: f64 = 0.003;
/// Assumed: a tuple of a dozen references.
const MATCH_MB: f64 = 0.0001;
/// How many rules deep inserted facts are followed. They may feed back, so there need be no fixed point.
const DERIVATION_DEPTH: usize = 4;

/// The most names that a warning lists.
const MOST_NAMES: usize = 3;

impl Analysis {
    /// Fills in the slices, keys, work and memory of a problem whose handlers are this analysis's. Its first slices
    /// are the whole streams.
    pub fn estimate(&self, project: &Project, stats: &Stats, problem: &mut Problem) {
        let mut supplies = self.supplies(project, stats);
        let streams = self.longest_stays(&supplies);
        problem.slices.truncate(self.streams.list.len());
        for (slice, supply) in problem.slices.iter_mut().zip(&streams) {
            slice.rate = supply.rate;
            slice.memory_mb = supply.bounded_stock() * FACT_MB;
            slice.unbounded = supply.is_unbounded();
        }
        // Rates and shares are the same in every base.
        slices::cut(self, &supplies[0], problem);
        slices::add_keys(self, &supplies[0], problem);
        let kept_mb = |(id, slice): (usize, &Slice)| {
            let whole = streams[slice.part_of.map_or(id, |stream| stream.0)];
            whole.stock(None) * FACT_MB * if whole.rate > 0.0 { slice.rate / whole.rate } else { 1.0 }
        };
        let kept_mb: Vec<f64> = problem.slices.iter().enumerate().map(kept_mb).collect();
        let factor = cache_factor(&streams);
        problem.delivery = stats.delivery.or_else(|| self.delivery(&streams, factor));
        let mut firings = 0.0;
        for (handler, numbers) in self.handlers.iter().zip(&mut problem.handlers) {
            let (estimates, derived) = self.follow_inserts(handler, &mut supplies);
            firings += estimates.iter().map(|estimate| estimate.steps.firings).sum::<f64>();
            let configured = |key: fn(&HandlerSpec) -> Option<f64>| {
                handler.specs.iter().filter_map(|&spec| key(&project.cluster.handlers[spec])).reduce(|a, b| a + b)
            };
            (numbers.cpu, numbers.frequency) = (configured(|spec| spec.cpu), configured(|spec| spec.frequency));
            self.fill_work(handler, &estimates, factor, stats, numbers);
            let fresh = self.parts(handler).into_keys().filter(|&(base, _)| self.bases[base].settings.per_event);
            numbers.work +=
                fresh.filter(|_| numbers.cpu.is_none()).map(|(base, _)| fresh_sessions(&supplies[base])).sum::<f64>();

            let rules_mb = handler.rules.len() as f64 * RULE_MB;
            let facts = stats.facts.get(&handler.name).copied();
            let facts = facts.unwrap_or_else(|| derived.iter().map(|supply| supply.bounded_stock()).sum());
            let sessions: f64 =
                self.parts(handler).into_keys().filter_map(|(base, _)| supplies[base].session_keys()).sum();
            let state_mb = estimates.iter().map(|estimate| estimate.kept * MATCH_MB).sum::<f64>()
                + facts * FACT_MB
                + sessions * handler.rules.len() as f64 * KEY_SESSION_MB;
            let memory_mb = configured(|spec| spec.memory_mb);
            numbers.memory_mb = memory_mb.unwrap_or(rules_mb + state_mb);
            numbers.unbounded = memory_mb.is_none() && derived.iter().any(|supply| supply.is_unbounded());
            let events = numbers.slices.iter().map(|slice| kept_mb[slice.0]);
            numbers.rules_mb = rules_mb.min(numbers.memory_mb);
            numbers.state_mb = (numbers.memory_mb - rules_mb).max(0.0) + events.sum::<f64>();
        }
        self.calibrate(project, stats, problem);
        problem.io = Io {
            topics: self.topics(&streams),
            read_seconds: stats.reading.or_else(|| self.reading(&streams)).unwrap_or(READING),
            sink: stats.sink.unwrap_or(firings * WRITING),
        };
    }

    /// By base.
    fn supplies<'a>(&'a self, project: &'a Project, stats: &'a Stats) -> Vec<Supplies<'a>> {
        self.bases.iter().map(|base| Supplies::new(base, project, stats)).collect()
    }

    /// By stream, as the base that keeps most of it does.
    fn longest_stays(&self, supplies: &[Supplies]) -> Vec<Supply> {
        let mut readers = vec![BTreeSet::new(); self.streams.list.len()];
        self.rules.iter().for_each(|rule| rule.streams.iter().for_each(|id| _ = readers[id.0].insert(rule.base)));
        let longest = |(id, bases): (usize, BTreeSet<usize>)| {
            let stays = bases.into_iter().map(|base| supplies[base].of_stream(StreamId(id)));
            let by_size = |a: &Supply, b: &Supply| {
                a.is_unbounded().cmp(&b.is_unbounded()).then(a.stock(None).total_cmp(&b.stock(None)))
            };
            stays.max_by(by_size).unwrap_or_else(|| supplies[self.streams.list[id].base].of_stream(StreamId(id)))
        };
        readers.into_iter().enumerate().map(longest).collect()
    }

    /// The estimate for each of the handler's rules, and the facts that they insert.
    fn follow_inserts(&self, handler: &Handler, supplies: &mut [Supplies]) -> (Vec<Estimate>, Vec<Supply>) {
        let (mut estimates, mut derived) = (BTreeMap::new(), Vec::new());
        for ((index, _), rules) in self.parts(handler) {
            let base = &self.bases[index];
            let (own, inserted) = follow_inserts(&rules, &mut supplies[index]);
            estimates.extend(rules.iter().map(|&rule| base.in_project(rule)).zip(own));
            derived.extend(inserted);
        }
        (estimates.into_values().collect(), derived)
    }

    fn fill_work(
        &self,
        handler: &Handler,
        estimates: &[Estimate],
        factor: f64,
        stats: &Stats,
        numbers: &mut allocate::Handler,
    ) {
        let (mut firing, mut matching, mut profiled) = (0.0, 0.0, Vec::new());
        let mut is_measured = false;
        for (rule, &Estimate { steps, .. }) in handler.rules.iter().zip(estimates) {
            let measured = stats.rules.get(&self.rules[rule.0].name);
            let timed = measured.and_then(|measured| Some(measured.p95? * steps.firings));
            let own = timed.unwrap_or(factor * (steps.work() - steps.matching()));
            firing += own;
            matching += factor * steps.matching();
            is_measured |= measured.is_some();
            profiled.push((measured.and_then(|measured| measured.cpu), own + factor * steps.matching()));
        }
        numbers.activity = is_measured.then_some(firing);
        let firing = numbers.activity.or(numbers.frequency.map(|often| often * SECONDS.firings)).unwrap_or(firing);
        numbers.work = if profiled.iter().any(|(cpu, _)| cpu.is_some()) {
            profiled.iter().map(|&(cpu, estimate)| cpu.unwrap_or(estimate)).sum()
        } else {
            numbers.cpu.unwrap_or(matching + firing)
        };
    }

    /// Warns where statistics may not describe this project.
    pub fn check_stats(&self, stats: &Stats) -> Vec<Diagnostic> {
        let rules: BTreeSet<&String> = self.rules.iter().map(|rule| &rule.name).collect();
        let streams = stats.rates.keys().filter(|name| !self.streams.by_name.contains_key(*name));
        let unknown: Vec<_> = streams.chain(stats.rules.keys().filter(|name| !rules.contains(name))).collect();
        let mut warnings = Vec::new();
        if !unknown.is_empty() {
            let mut names =
                unknown.iter().take(MOST_NAMES).map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ");
            if unknown.len() > MOST_NAMES {
                names += &format!(" and {} more", unknown.len() - MOST_NAMES);
            }
            let message = format!("the statistics are for streams or rules that the project does not have: {names}");
            let help = "they are ignored; run the bundle again to renew them";
            warnings.push(Diagnostic::warning("stats", None, message).help(help));
        }
        warnings.extend(stats.failure.iter().map(|failure| {
            Diagnostic::warning("stats", None, format!("the statistics come from a run that failed: {failure}"))
        }));
        warnings.extend(stats.differences(self.streams.list.iter().map(|stream| (stream.name(), stream.rate))));
        warnings
    }
}

/// It goes by all of the project's facts, so that no price depends on the plan.
fn cache_factor(streams: &[Supply]) -> f64 {
    prices::cache_factor(streams.iter().map(|supply| supply.stock(None)).sum())
}

/// The same for the rules of one base.
fn follow_inserts(rules: &[RuleId], supplies: &mut Supplies) -> (Vec<Estimate>, Vec<Supply>) {
    let Supplies { base, stats, .. } = *supplies;
    let (mut estimates, mut derived) = (Vec::new(), supplies.derive(&BTreeMap::new()));
    for _ in 0..DERIVATION_DEPTH {
        let mut inserted: BTreeMap<&Facts, f64> = BTreeMap::new();
        let estimate = |&id: &RuleId| {
            let (rule, mut estimate) = (&base.rules[id.0], matches::estimate(supplies, id));
            let steps = &mut estimate.steps;
            steps.firings = stats.rules.get(&rule.name).map_or(steps.firings, |measured| measured.firings);
            for facts in rule.effects.inserted() {
                *inserted.entry(facts).or_default() += steps.firings;
                steps.inserts += steps.firings;
            }
            estimate
        };
        estimates = rules.iter().map(estimate).collect();
        if inserted.is_empty() {
            break;
        }
        derived = supplies.derive(&inserted);
    }
    (estimates, derived)
}

/// The share of a core that it takes to make a session for each event, and to put the standing facts into it.
fn fresh_sessions(supplies: &Supplies) -> f64 {
    let (mut rate, mut standing) = (0.0, 0.0);
    for (id, stream) in supplies.base.streams.given() {
        match stream.spec.kind {
            StreamKind::Events => rate += supplies.of_stream(id).rate,
            _ => standing += supplies.of_stream(id).stock(None),
        }
    }
    rate * (FRESH_SESSION + standing * (SECONDS.tests + SECONDS.partial))
}
