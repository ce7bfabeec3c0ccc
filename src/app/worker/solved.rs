//! The plans that the worker keeps, so that it can answer questions about them.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use cep_planner::allocate::{Options, Strategy};
use cep_planner::app::protocol::{Document, Revision, Settings};
use cep_planner::bundle::{Bundle, Target};
use cep_planner::pipeline::{Pipeline, Prepared};
use cep_planner::plan::insight::Insight;
use cep_planner::plan::{self, Plan, View};

/// A revision without errors.
pub struct Input {
    pub pipeline: Pipeline,
    pub prepared: Prepared,
    pub settings: Settings,
    pub target: Target,
    pub baseline: Option<Plan>,
}

pub struct Solved {
    pub revision: Revision,
    pub input: Rc<Input>,
    pub plan: Plan,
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
        let Document { settings, target, .. } = *document;
        let options = Options { strategy: Strategy::RoundRobin, ..settings.options() };
        let baseline = prepared.planning(&options).finish(&mut Vec::new());
        Self { pipeline, prepared, settings, target, baseline }
    }
}

impl Solved {
    pub fn insight(&self) -> Insight<'_> {
        let Pipeline { project, analysis } = &self.input.pipeline;
        Insight::new(project, analysis, &self.input.prepared.problem, &self.plan)
    }

    pub fn picture(&self, view: View, is_baseline: bool) -> Result<String, String> {
        let plan = if is_baseline { self.input.baseline.as_ref() } else { Some(&self.plan) };
        Ok(plan::svg_as(plan.ok_or("Round-robin has no plan.")?, view))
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
