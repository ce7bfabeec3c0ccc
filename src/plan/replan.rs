//! Planning from an earlier plan: where it had today's handlers, and what a new plan changes.

use std::collections::BTreeMap;

use serde::Serialize;

use super::Plan;
use super::stored::Stored;
use crate::allocate::{self, Core, Earlier, HandlerId, MachineId, Problem};
use crate::analyse::Analysis;
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::source::FileId;

/// A stored plan, which may be for other rules, rates and machines.
pub struct EarlierPlan {
    stored: Stored,
    /// By handler: its rules on each core of the stored plan, the core with most first. New ties can join several.
    held: Vec<Vec<(Core, Vec<String>)>>,
    machines: Vec<allocate::Machine>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// What the earlier placement costs at today's rates, without the rules that are new.
    pub before: Before,
    pub moves: Vec<Move>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Before {
    pub total: f64,
    pub peak: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Move {
    pub handler: String,
    pub rules: Vec<String>,
    pub from: Place,
    pub to: Place,
    /// The facts and events that the handler has to rebuild.
    pub state_mb: f64,
    /// The core is gone, or a new tie pulls the rules away. `--max-moves` does not count such a move.
    pub forced: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Place {
    pub machine: String,
    pub core: usize,
}

impl EarlierPlan {
    /// `file` is the plan's text among the project's sources.
    pub fn read(project: &Project, analysis: &Analysis, file: FileId) -> Result<Self, Diagnostic> {
        let stored = Stored::parse(&project.sources, file)?;
        let places = stored.places(&project.sources, file)?;
        let held = analysis.handlers.iter().map(|handler| {
            let mut held: BTreeMap<Core, Vec<String>> = BTreeMap::new();
            for name in handler.rules.iter().map(|rule| &analysis.rules[rule.0].name) {
                places
                    .get(name.as_str())
                    .into_iter()
                    .for_each(|&core| held.entry(core).or_default().push(name.clone()));
            }
            let mut held: Vec<_> = held.into_iter().collect();
            held.sort_by_key(|(_, rules)| std::cmp::Reverse(rules.len()));
            held
        });
        Ok(Self { held: held.collect(), machines: stored.machines(project), stored })
    }

    /// For the allocator's options. Machines are known by their names.
    pub fn allocation(&self, problem: &Problem, max_moves: Option<usize>) -> Earlier {
        let ids: BTreeMap<&String, usize> = problem.machines.iter().map(|machine| &machine.name).zip(0..).collect();
        let today = |(core, _): &(Core, Vec<String>)| {
            let machine = MachineId(*ids.get(&self.machines[core.machine.0].name)?);
            Some(Core { machine, index: core.index }).filter(|&core| problem.has_core(core))
        };
        Earlier { cores: self.held.iter().map(|held| held.iter().find_map(today)).collect(), max_moves }
    }

    /// Gives the sessions of a plan that puts the handlers on `cores` their earlier ids, and lists its moves.
    pub fn relate(&self, plan: &mut Plan, problem: &Problem, cores: &[Core]) {
        self.stored.keep_ids(plan);
        let place = |machines: &[allocate::Machine], core: Core| Place {
            machine: machines[core.machine.0].name.clone(),
            core: core.index,
        };
        let (earlier, mut moves) = (self.allocation(problem, None), Vec::new());
        for (h, (handler, held)) in problem.handlers.iter().zip(&self.held).enumerate() {
            let home = earlier.core_of(problem, HandlerId(h)).map(|core| place(&problem.machines, core));
            for (core, rules) in held {
                let (from, to) = (place(&self.machines, *core), place(&problem.machines, cores[h]));
                if from != to {
                    let (name, forced) = (handler.name.clone(), home.as_ref() != Some(&from));
                    moves.push(Move {
                        handler: name,
                        rules: rules.clone(),
                        from,
                        to,
                        state_mb: handler.state_mb,
                        forced,
                    });
                }
            }
        }
        let old = problem
            .handlers
            .iter()
            .zip(&self.held)
            .filter_map(|(handler, held)| Some((handler.clone(), held.first()?.0)));
        let (handlers, cores): (Vec<_>, Vec<_>) = old.unzip();
        let speeds: BTreeMap<&String, f64> =
            problem.machines.iter().map(|machine| (&machine.name, machine.speed)).collect();
        let mut then = Problem { slices: problem.slices.clone(), handlers, machines: self.machines.clone() };
        // `--machines` overrides the speeds in cluster.json, and before and after have to be on one footing.
        for machine in &mut then.machines {
            machine.speed = speeds.get(&machine.name).copied().unwrap_or(machine.speed);
        }
        let figures = allocate::figures(&then, &cores, plan.model());
        plan.change = Some(Change { before: Before { total: figures.total, peak: figures.peak }, moves });
    }
}
