//! A plan in the allocator's terms again, so that its cost model can be asked.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::allocate::{self, Core, Figures, MachineId, Model, Problem};
use crate::analyse::{Analysis, HandlerId};
use crate::plan::Plan;

pub struct Placement<'a> {
    /// What is placed, and the core of each of its handlers.
    pub flat: Cow<'a, Problem>,
    pub cores: Vec<Core>,
}

impl<'a> Placement<'a> {
    pub fn of(analysis: &Analysis, problem: &'a Problem, plan: &Plan) -> Self {
        let mut places = BTreeMap::new();
        for (machine, held) in plan.machines.iter().enumerate() {
            for session in &held.sessions {
                let core = Core { machine: MachineId(machine), index: session.core };
                places.extend(session.rules.iter().map(|rule| (rule, core)));
            }
        }
        let cores = analysis.handlers.iter().map(|handler| places[&analysis.rules[handler.rules[0].0].name]).collect();
        Self { flat: Cow::Borrowed(problem), cores }
    }

    pub fn figures(&self, model: Model) -> Figures {
        allocate::figures(&self.flat, &self.cores, model)
    }

    /// Its place among the handlers of `flat`.
    pub fn index_of(&self, handler: HandlerId) -> Option<usize> {
        (handler.0 < self.cores.len()).then_some(handler.0)
    }

    pub fn plan_with(
        &self,
        analysis: &Analysis,
        problem: &Problem,
        plan: &Plan,
        handler: HandlerId,
        core: Core,
    ) -> Plan {
        let mut cores = self.cores.clone();
        cores[handler.0] = core;
        Plan::of(analysis, problem, &cores, plan.method)
    }
}
