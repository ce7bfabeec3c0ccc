//! Brings the estimates to the loads that a run measured. A run has only each machine's total, so the estimates still
//! divide that between delivery and the handlers.

use std::collections::{BTreeMap, BTreeSet};

use crate::allocate::Problem;
use crate::analyse::merge::Analysis;
use crate::project::Project;
use crate::project::stats::Stats;

/// One machine of the run, as a reference core would have had it.
struct Ran {
    load: f64,
    rate: f64,
    handlers: BTreeSet<usize>,
}

impl Analysis {
    /// A handler keeps its work if it has a `cpu`, or if the run did not have it.
    pub(super) fn calibrate(&self, project: &Project, stats: &Stats, problem: &mut Problem) {
        let speeds: BTreeMap<&String, f64> =
            project.cluster.machines.iter().map(|own| (&own.name, own.speed)).collect();
        let handlers: BTreeMap<&String, usize> = self.rules.iter().map(|rule| (&rule.name, rule.handler.0)).collect();
        let all = stats.machines.iter().map(|machine| Ran {
            load: machine.load * speeds.get(&machine.name).unwrap_or(&1.0),
            rate: machine.rate,
            handlers: machine.rules.iter().filter_map(|name| handlers.get(name).copied()).collect(),
        });
        let all: Vec<Ran> = all.filter(|ran| !ran.handlers.is_empty()).collect();
        let mut hosts = vec![0.0; problem.handlers.len()];
        all.iter().flat_map(|ran| &ran.handlers).for_each(|&h| hosts[h] += 1.0);
        // What each has on one of its machines.
        let parts: Vec<f64> = problem.handlers.iter().zip(&hosts).map(|(own, hosts)| own.work / hosts).collect();
        let work_of = |ran: &Ran| ran.handlers.iter().map(|&h| parts[h]).sum::<f64>();

        let estimated: f64 = all.iter().map(|ran| ran.rate * problem.delivery_seconds() + work_of(ran)).sum();
        if !estimated.is_normal() {
            return;
        }
        let scaled = problem.delivery_seconds() * all.iter().map(|ran| ran.load).sum::<f64>() / estimated;
        let delivery = all.iter().map(|ran| ran.load / ran.rate).fold(scaled, f64::min);
        let mut work = BTreeMap::<usize, f64>::new();
        for ran in &all {
            let (fixed, free): (Vec<usize>, Vec<usize>) =
                ran.handlers.iter().partition(|&&h| problem.handlers[h].cpu.is_some());
            let sum = |handlers: &[usize]| handlers.iter().map(|&h| parts[h]).sum::<f64>();
            let (left, whole) = ((ran.load - ran.rate * delivery - sum(&fixed)).max(0.0), sum(&free));
            for &h in &free {
                *work.entry(h).or_default() +=
                    left * if whole > 0.0 { parts[h] / whole } else { 1.0 / free.len() as f64 };
            }
        }
        problem.delivery = Some(delivery);
        work.into_iter().for_each(|(h, work)| problem.handlers[h].work = work);
    }
}
