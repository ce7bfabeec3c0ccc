//! A plan in plain words: what one machine sustains, what the plan does, what limits it, and what to do next.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Insight;
use crate::allocate::{CoreLoad, DEFAULT_TARGET, Handler, Load, Model};
use crate::diagnostic::Diagnostic;
use crate::escape::quoted;
use crate::plan::throughput::{ADD_MACHINES, Limit};
use crate::plan::{count, percent, roughly};

/// A handler with this part of the busiest core's load is what limits the plan.
const DOMINANT: f64 = 0.8;

/// Always under the `engine` model, since Eq. 1 has no unit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Answer {
    /// Whether one machine is enough, and if not, whether the plan keeps up.
    pub verdict: String,
    /// The most events a second. Absent without events, or if one machine cannot keep the hard limits.
    pub one_machine: Option<f64>,
    pub plan: Option<f64>,
    /// Those on which anything runs.
    pub machines: usize,
    pub limit: Option<String>,
    pub next: String,
    /// The next thing is to add machines, and sizing tells how many.
    pub wants_machines: bool,
    /// What no number of machines cures.
    pub warnings: Vec<String>,
}

impl Answer {
    /// In the order in which a reader wants them.
    pub fn sentences(&self) -> Vec<String> {
        let rates = self.plan.map(|plan| match self.one_machine {
            Some(one) if self.machines > 1 => format!(
                "One machine sustains about {} events a second, and this plan about {}.",
                roughly(one),
                roughly(plan)
            ),
            _ => format!("This plan sustains about {} events a second.", roughly(plan)),
        });
        let first = [Some(self.verdict.clone()), rates, self.limit.clone()].into_iter().flatten();
        first.chain(self.warnings.iter().cloned()).chain([self.next.clone()]).collect()
    }
}

impl Insight<'_> {
    /// `alone` is the load of one machine with all the rules, unless that breaks a hard limit.
    pub fn answer(&self, alone: Option<Load>) -> Answer {
        let (found, limit) = (&self.plan.throughput, self.limit());
        let with_rules = self.plan.machines.iter().filter(|machine| !machine.rules.is_empty());
        let others = found.readers.iter().chain([&found.sink]).map(|task| &task.machine);
        let machines = with_rules.map(|machine| &machine.name).chain(others).collect::<BTreeSet<_>>().len();
        let (one_peak, one_machine) = match alone {
            _ if machines == 1 => (found.peak, found.events_per_second),
            Some(alone) => (alone.peak, alone.events_per_second),
            None => (f64::INFINITY, None),
        };
        let cure = limit.as_ref().map(|limit| limit.cure).filter(|_| found.peak > DEFAULT_TARGET);
        let next = self.next(cure);
        let unbounded = "Memory grows without end, since some facts never expire; no number of machines cures that.";
        let broken = self.plan.limits_broken.iter().map(|limit| format!("A limit is broken: {limit}."));
        Answer {
            verdict: self.verdict(one_peak, machines),
            one_machine,
            plan: found.events_per_second,
            machines,
            limit: limit.map(|limit| format!("The limit is {}.", limit.what)),
            next: format!("Next, {next}."),
            wants_machines: next == ADD_MACHINES,
            warnings: self.plan.figures.unbounded.then(|| unbounded.to_owned()).into_iter().chain(broken).collect(),
        }
    }

    fn verdict(&self, one_peak: f64, machines: usize) -> String {
        let rate = roughly(self.problem.io.rate());
        let events = format!("{rate} event{} a second", if rate == "1" { "" } else { "s" });
        let plan = match self.plan.throughput.peak {
            ..=DEFAULT_TARGET => "keep up",
            ..=1.0 => "have little room",
            _ => "would not keep up",
        };
        match one_peak {
            ..=DEFAULT_TARGET => format!("One machine is enough for {events}."),
            ..=1.0 if machines == 1 => format!("One machine has little room at {events}."),
            _ if machines == 1 => format!("One machine would not keep up with {events}."),
            f64::INFINITY => format!("One machine cannot keep the limits, and these {machines} {plan} with {events}."),
            _ => format!("One machine is not enough for {events}, and these {machines} {plan}."),
        }
    }

    /// `cure` is that of the limit, if the plan needs one.
    fn next(&self, cure: Option<&'static str>) -> &'static str {
        match cure {
            _ if self.analysis.streams.list.iter().any(|stream| self.lacks_rate(stream)) => {
                "give the real rates, or measure them from a sample of events"
            }
            Some(cure) => cure,
            None if self.analysis.diagnostics.iter().any(Diagnostic::stops_the_bundle) => {
                "mend the warnings that would stop the bundle"
            }
            None if self.project.stats_file.is_none() => {
                "verify and profile the bundle on a sample of events, since these figures are estimates"
            }
            None => "verify the bundle, and deploy it",
        }
    }

    /// Absent if nothing has a load.
    fn limit(&self) -> Option<Limit> {
        let found = &self.plan.throughput;
        Limit::outside_the_rules(found.bottleneck, &self.problem.io).or_else(|| {
            let loads = self.placement.figures(Model::Engine).loads;
            let there = loads.iter().filter(|core| self.problem.machines[core.core.machine.0].name == found.machine);
            let busiest = there.rev().max_by(|one, other| one.load.total_cmp(&other.load))?;
            (busiest.load > 0.0).then(|| self.limit_of_rules(busiest))
        })
    }

    fn limit_of_rules(&self, busiest: &CoreLoad) -> Limit {
        let flat = &*self.placement.flat;
        let (machine, rate) = (&flat.machines[busiest.core.machine.0], |handler: &Handler| {
            handler.slices.iter().map(|slice| flat.slices[slice.0].rate).sum::<f64>()
        });
        let held = flat.handlers.iter().zip(&self.placement.cores).filter(|&(_, &core)| core == busiest.core);
        let alone = held
            .map(|(handler, _)| (handler, (rate(handler) * flat.delivery_seconds() + handler.work) / machine.speed));
        let delivery = busiest.rate * flat.delivery_seconds() / machine.speed / busiest.load;
        let is_shard = |handler: &Handler| handler.slices.iter().any(|slice| flat.slices[slice.0].shard_of.is_some());
        match alone.max_by(|one, other| one.1.total_cmp(&other.1)) {
            Some((handler, _)) if is_shard(handler) => self.limit_of_shards(busiest),
            Some((handler, load)) if load >= DOMINANT * busiest.load => self.limit_of_handler(handler),
            _ if delivery > 0.5 => Limit {
                what: format!("taking in events, which is {} of the busiest core's work on rules", percent(delivery)),
                cure: "add machines, or let rules test for constants, so that each machine is sent fewer events",
            },
            _ => Limit { what: "matching, in handlers that more machines could share".to_owned(), cure: ADD_MACHINES },
        }
    }

    fn limit_of_shards(&self, busiest: &CoreLoad) -> Limit {
        let sessions = self.plan.machines[busiest.core.machine.0].sessions.iter();
        let mut own = sessions.filter(|session| session.core == busiest.core.index);
        match own.find_map(|session| session.shard.as_ref()?.hot_key.as_ref()) {
            Some(key) => Limit {
                what: format!(
                    "the key {}, whose {} of the events must go to one shard",
                    quoted(&key.value),
                    percent(key.share)
                ),
                cure: "give that key a faster core, or join on a finer key",
            },
            None => {
                Limit { what: "the busiest shard, and more machines allow more shards".to_owned(), cure: ADD_MACHINES }
            }
        }
    }

    fn limit_of_handler(&self, handler: &Handler) -> Limit {
        let part = match handler.rules {
            1 => "which runs on one core".to_owned(),
            rules => format!("whose {rules} rules must share a core"),
        };
        let what = format!("\"{}\", {part}", handler.name);
        let own = self.analysis.handlers.iter().position(|own| own.name == handler.name);
        let Some(all) = own.and_then(|own| self.analysis.keys.verdicts[own].as_ref().err()) else {
            return Limit { what, cure: "let it run as shards, on more machines" };
        };
        let more = (all.len() > 1).then(|| format!(", and for {}", count(all.len() - 1, "more reason")));
        let reason = all[0].reason(&self.analysis.rules, &self.project.sources);
        Limit {
            what: format!("{what}. It cannot be sharded, because {reason}{}", more.unwrap_or_default()),
            cure: "rewrite it so that it can be sharded, or give it a faster core",
        }
    }
}
