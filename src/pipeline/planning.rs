//! From a prepared problem to a plan, a row of a comparison, or a table of sizes.

use std::rc::Rc;

use crate::allocate::{
    Allocation, DEFAULT_TARGET, Effort, HandlerId, Load, MachineId, Options, Problem, Search, Sizing,
};
use crate::analyse::Analysis;
use crate::diagnostic::Diagnostic;
use crate::plan::Plan;
use crate::plan::compare::Row;
use crate::plan::replan::{EarlierPlan, Held};
use crate::plan::size::machines_to_try;

/// A request in the allocator's terms.
pub struct Prepared {
    pub(super) analysis: Rc<Analysis>,
    pub problem: Problem,
    pub options: Options,
    /// The earlier plan, if it was asked for as it is and still fits. There is then nothing to search for.
    pub adopted: Option<Plan>,
    pub(super) earlier: Option<EarlierPlan>,
    pub(super) keeps_state: bool,
    /// By hand.
    pub moved: Vec<(HandlerId, MachineId)>,
}

/// The search for one plan. A caller may pause between its steps, which changes nothing, or stop early.
pub struct Planning<'a> {
    prepared: &'a Prepared,
    pub options: Options,
    earlier: Option<&'a EarlierPlan>,
    held: Option<Held>,
    search: Result<Search, Diagnostic>,
}

impl Prepared {
    /// The search that was asked for.
    pub fn search(&self) -> Planning<'_> {
        self.start(&self.options, &self.moved)
    }

    /// For a comparison, which has no moves by hand. Options without `earlier` plan afresh.
    pub fn planning(&self, options: &Options) -> Planning<'_> {
        self.start(options, &[])
    }

    fn start(&self, options: &Options, moved: &[(HandlerId, MachineId)]) -> Planning<'_> {
        let earlier = self.earlier.as_ref().filter(|_| options.earlier.is_some());
        let held = earlier.filter(|_| self.keeps_state).map(|earlier| earlier.held(&self.analysis, &self.problem));
        let held = if moved.is_empty() { held } else { Some(held.unwrap_or_default().with_moves(moved)) };
        let constrained = held.as_ref().map(|held| held.constrain(&self.problem));
        let search = Search::new(constrained.as_ref().unwrap_or(&self.problem), options);
        Planning { prepared: self, options: options.clone(), earlier, held, search }
    }

    /// There is a search for every number of machines, so each is quick unless the user says otherwise.
    pub fn sizing(&self, target: f64, up_to: Option<usize>, effort: Option<Effort>) -> Sizing {
        let options = Options { effort: effort.unwrap_or(Effort::Quick), ..self.options.clone() };
        Sizing::new(&self.problem, &options, up_to.unwrap_or_else(|| machines_to_try(&self.problem, target)))
    }

    /// The first row of the sizes, unless one machine cannot keep the hard limits.
    pub fn one_machine(&self) -> Option<Load> {
        let mut sizing = self.sizing(DEFAULT_TARGET, Some(1), None);
        while sizing.step() {}
        sizing.sizes().rows.first()?.clone().ok()
    }
}

impl Planning<'_> {
    /// Does a little work; false once there is none left.
    pub fn step(&mut self) -> bool {
        self.search.as_mut().is_ok_and(Search::step)
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        self.search.as_ref().map_or(1.0, Search::progress)
    }

    /// That of the best plan so far. It takes no time to ask.
    pub fn cost(&self) -> f64 {
        self.search.as_ref().map_or(f64::INFINITY, Search::cost)
    }

    /// The best plan so far, with its moves from the earlier one.
    pub fn best(&self, diagnostics: &mut Vec<Diagnostic>) -> Option<Plan> {
        let Prepared { analysis, problem, .. } = self.prepared;
        let allocation = self.allocation().map_err(|error| diagnostics.push(error)).ok()?;
        let mut plan = Plan::found(analysis, problem, &self.options, &allocation);
        self.earlier.inspect(|earlier| earlier.relate(&mut plan, problem, &allocation));
        diagnostics.extend(broken_limits(&plan));
        Some(plan)
    }

    /// Takes all the steps that are left.
    pub fn finish(mut self, diagnostics: &mut Vec<Diagnostic>) -> Option<Plan> {
        while self.step() {}
        self.best(diagnostics)
    }

    /// For a comparison. The caller has the clock.
    pub fn row(&self, seconds: f64) -> Row {
        Row::new(&self.prepared.problem, &self.options, self.allocation(), seconds)
    }

    fn allocation(&self) -> Result<Allocation, Diagnostic> {
        let found = self.search.as_ref().map_err(Diagnostic::clone)?.best();
        Ok(match &self.held {
            Some(held) => held.enforce(&self.prepared.problem, found, &self.options),
            None => found,
        })
    }
}

pub(super) fn broken_limits(plan: &Plan) -> impl Iterator<Item = Diagnostic> {
    let warning = |broken| Diagnostic::warning("limit-broken", None, broken);
    plan.limits_broken.iter().map(move |broken| warning(broken).help("only the strategy `search` keeps the limits"))
}
