//! The stages in their order, for the command line and the page's worker alike.
//!
//! [`Pipeline::read`] reads and analyses a project. A stored plan can then be adopted as it is. Otherwise
//! [`Pipeline::prepare`] gives the allocator's problem, from which the caller plans, compares or sizes in short steps.
//! Nothing here does I/O or reads a clock. What there is to tell the user goes to `diagnostics`, and where a result is
//! absent, an error is among them.

mod choices;
mod planning;
#[cfg(test)]
mod tests;

use std::rc::Rc;

pub use choices::{Anchor, Choices, Moves, Seed, Settings};
pub use planning::{Planning, Prepared};

use crate::allocate::{HandlerId, Machine, MachineId, Options, Problem, Strategy};
use crate::analyse::Analysis;
use crate::diagnostic::Diagnostic;
use crate::plan::replan::EarlierPlan;
use crate::plan::{self, Plan, Stored};
use crate::project::json::JsonFile;
use crate::project::{Encoding, Files, Project};

/// A project with its analysis. A copy shares the analysis, and can take other statistics.
#[derive(Clone)]
pub struct Pipeline {
    pub project: Project,
    pub analysis: Rc<Analysis>,
}

/// What the user asks of a plan.
#[derive(Default)]
pub struct Request {
    pub options: Options,
    /// So many equal machines take the place of the project's.
    pub machines: Option<usize>,
    /// The plan to stay close to.
    pub earlier: Option<EarlierPlan>,
    /// The earlier plan is adopted instead, for as long as it fits the project.
    pub is_exact: bool,
    /// The earlier plan is a run's, so its machines exist, whatever the project would assume.
    pub is_running: bool,
    /// What no replay can rebuild stays where the earlier plan has it.
    pub keeps_state: bool,
    pub max_moves: Option<usize>,
    pub moves: Moves,
}

impl Pipeline {
    pub fn read(files: &Files, encoding: Option<Encoding>) -> (Self, Vec<Diagnostic>) {
        let project = Project::read_in(files, encoding);
        let analysis = Rc::new(Analysis::of(&project));
        let diagnostics = analysis.diagnostics.clone();
        (Self { project, analysis }, diagnostics)
    }

    /// Takes the statistics of this `stats.json` in place of the project's own.
    pub fn measure(&mut self, name: &str, bytes: &[u8], diagnostics: &mut Vec<Diagnostic>) {
        let known = self.project.diagnostics.len();
        self.project.measure(name, bytes);
        diagnostics.extend_from_slice(&self.project.diagnostics[known..]);
    }

    /// Reads a `plan.json`, to be adopted or planned from.
    pub fn read_plan(&mut self, name: &str, bytes: &[u8], diagnostics: &mut Vec<Diagnostic>) -> Option<EarlierPlan> {
        let known = self.project.diagnostics.len();
        let file = self.project.add_text(name, bytes);
        diagnostics.extend_from_slice(&self.project.diagnostics[known..]);
        if has_error(&self.project.diagnostics[known..]) || self.analysis.has_errors() {
            return None;
        }
        let stored = Stored::deserialize_file(&self.project.sources, file, diagnostics)?;
        EarlierPlan::new(&self.project, &self.analysis, stored, file).map_err(|error| diagnostics.push(error)).ok()
    }

    /// The stored plan on its own machines, repaired where it is no longer safe.
    pub fn adopt(&self, stored: &EarlierPlan, diagnostics: &mut Vec<Diagnostic>) -> Option<Plan> {
        diagnostics.extend(self.analysis.check_stats(&self.project.stats));
        let (plan, warnings) = self.repaired(stored).map_err(|errors| diagnostics.extend(errors)).ok()?;
        diagnostics.extend(warnings);
        Some(plan)
    }

    /// Nothing is prepared if `diagnostics` already has an error.
    pub fn prepare(&mut self, request: Request, diagnostics: &mut Vec<Diagnostic>) -> Option<Prepared> {
        let Request { mut options, machines, earlier, is_exact, is_running, keeps_state, max_moves, moves } = request;
        if has_error(diagnostics) {
            return None;
        }
        if let Some(running) = earlier.as_ref().filter(|_| is_running && self.project.cluster.machines.is_empty()) {
            self.project.cluster.machines = running.machines().to_vec();
        }
        let problem = plan::problem(&self.project, &self.analysis, machines, diagnostics)?;
        let adopted = earlier.as_ref().filter(|_| is_exact).and_then(|earlier| self.repaired(earlier).ok());
        let (adopted, warnings) = adopted.filter(|(plan, _)| fits(plan, &problem.machines, options.strategy)).unzip();
        let earlier = earlier.filter(|_| adopted.is_none());
        diagnostics.extend(warnings.into_iter().flatten());
        diagnostics.extend(earlier.iter().flat_map(|earlier| earlier.faults.clone()));
        options.earlier = earlier.as_ref().map(|earlier| earlier.allocation(&problem, max_moves));
        let moved = self.moved(&moves, &problem, diagnostics);
        Some(Prepared { analysis: self.analysis.clone(), problem, options, adopted, earlier, keeps_state, moved })
    }

    /// The moves by hand that can still be kept. A pin comes before them, and so do shards that the user asks for.
    fn moved(
        &self,
        moves: &Moves,
        problem: &Problem,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Vec<(HandlerId, MachineId)> {
        let kept = |(rule, machine): (&String, &String)| {
            let id = self.analysis.rules[self.analysis.rule_named(rule)?.0].handler.0;
            let (handler, place) =
                (&problem.handlers[id], problem.machines.iter().position(|own| own.name == *machine));
            let why = match place {
                None => "that machine is gone",
                Some(_) if handler.on.is_some_and(|on| Some(on.0) != place) => "it is pinned to another",
                Some(_) if handler.key.is_some_and(|key| problem.keys[key.0].is_insisted) => "it has to run as shards",
                Some(place) => return Some((HandlerId(id), MachineId(place))),
            };
            let message = format!("\"{rule}\" was moved to `{machine}` by hand, but {why}");
            diagnostics.push(Diagnostic::warning("move-undone", None, message));
            None
        };
        moves.iter().filter_map(kept).collect()
    }

    fn repaired(&self, stored: &EarlierPlan) -> Result<(Plan, Vec<Diagnostic>), Vec<Diagnostic>> {
        let (plan, mut warnings) = stored.adopt(&self.project, &self.analysis)?;
        warnings.extend(stored.other_rates(&plan).into_iter().chain(planning::broken_limits(&plan)));
        Ok((plan, warnings))
    }
}

/// Whether the plan is for these very machines, and keeps their limits if the strategy would.
fn fits(plan: &Plan, machines: &[Machine], strategy: Strategy) -> bool {
    let is_same = |(planned, machine): (&plan::Machine, &Machine)| {
        planned.name == machine.name && planned.sessions.iter().all(|session| session.core < machine.cores)
    };
    plan.machines.len() == machines.len()
        && plan.machines.iter().zip(machines).all(is_same)
        && (plan.limits_broken.is_empty() || strategy != Strategy::Search)
}

fn has_error(diagnostics: &[Diagnostic]) -> bool {
    diagnostics.iter().any(Diagnostic::is_error)
}
