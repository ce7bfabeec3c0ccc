//! The plans that the worker keeps, so that it can answer questions about them.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use cep_planner::allocate::{Load, Options, Strategy};
use cep_planner::analyse::HandlerId;
use cep_planner::app::protocol::{Document, Revision};
use cep_planner::bundle::Bundle;
use cep_planner::pipeline::{Pipeline, Prepared};
use cep_planner::plan::Plan;
use cep_planner::plan::insight::Insight;

/// A revision without errors.
pub struct Input {
    pub pipeline: Pipeline,
    pub prepared: Prepared,
    pub document: Document,
    pub baseline: Option<Plan>,
    pub one_machine: Option<Load>,
}

pub struct Solved {
    pub revision: Revision,
    pub input: Rc<Input>,
    pub plan: Plan,
    /// Its search has run to the end.
    pub is_final: bool,
    /// Written when it is first looked at.
    pub bundle: OnceCell<Bundle>,
}

/// Of one project.
#[derive(Default)]
pub struct Memory {
    pub shown: RefCell<Option<Rc<Solved>>>,
    pub finished: RefCell<Option<Rc<Solved>>>,
}

impl Input {
    pub fn new(pipeline: Pipeline, prepared: Prepared, document: &Document) -> Self {
        let options = Options { strategy: Strategy::RoundRobin, ..document.settings.options() };
        let (baseline, one_machine) = (prepared.planning(&options).finish(&mut Vec::new()), prepared.one_machine());
        Self { pipeline, prepared, document: document.clone(), baseline, one_machine }
    }
}

impl Solved {
    pub fn insight(&self) -> Insight<'_> {
        let Pipeline { project, analysis } = &self.input.pipeline;
        Insight::new(project, analysis, &self.input.prepared.problem, &self.plan)
    }

    /// Itself, or the same with round-robin's plan.
    pub fn or_baseline(self: Rc<Self>, is_baseline: bool) -> Result<Rc<Self>, String> {
        if !is_baseline {
            return Ok(self);
        }
        let plan = self.input.baseline.clone().ok_or("Round-robin has no plan.")?;
        Ok(Rc::new(Self { plan, input: self.input.clone(), bundle: OnceCell::new(), ..*self }))
    }

    pub fn handler_of(&self, rule: &str) -> Option<HandlerId> {
        let analysis = &self.input.pipeline.analysis;
        Some(analysis.rules[analysis.rule_named(rule)?.0].handler)
    }

    /// A rule that runs as shards has several.
    pub fn machines_by_rule(&self) -> BTreeMap<&str, Vec<&str>> {
        let mut machines: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
        for machine in &self.plan.machines {
            machine.rules.iter().for_each(|rule| machines.entry(rule).or_default().push(&machine.name));
        }
        machines
    }
}

impl Memory {
    /// The plan that the page shows, which may be a search's best so far.
    pub fn shown(&self) -> Result<Rc<Solved>, String> {
        self.shown.borrow().clone().ok_or_else(|| "There is no plan yet.".to_owned())
    }
}
