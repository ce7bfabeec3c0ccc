//! A plan in the allocator's terms again, so that its cost model can be asked.

use std::borrow::Cow;
use std::collections::BTreeMap;

use crate::allocate::{self, Core, Figures, MachineId, Model, Problem, Shards, Split};
use crate::analyse::{Analysis, HandlerId};
use crate::plan::Plan;

pub struct Placement<'a> {
    /// What is placed, each shard as a handler, and the core of each.
    pub flat: Cow<'a, Problem>,
    pub cores: Vec<Core>,
    split: Split,
    /// By the analysis's handler.
    pub homes: Vec<Core>,
    pub shards: Vec<Shards>,
}

impl<'a> Placement<'a> {
    pub fn of(analysis: &Analysis, problem: &'a Problem, plan: &Plan) -> Self {
        let (mut places, mut ranges) = (BTreeMap::new(), BTreeMap::new());
        for (machine, held) in plan.machines.iter().enumerate() {
            for session in &held.sessions {
                let (core, shard) = (Core { machine: MachineId(machine), index: session.core }, session.shard.as_ref());
                places.extend(session.rules.iter().map(|rule| (rule, (core, shard.map(|shard| shard.group)))));
                ranges.extend(shard.map(|shard| ((shard.group, shard.index), core)));
            }
        }
        let (mut homes, mut groups) = (Vec::new(), BTreeMap::<usize, Vec<_>>::new());
        for (h, handler) in analysis.handlers.iter().enumerate() {
            let (core, group) = places[&analysis.rules[handler.rules[0].0].name];
            homes.push(core);
            group.into_iter().for_each(|group| groups.entry(group).or_default().push(allocate::HandlerId(h)));
        }
        let cores = |group| ranges.range((group, 0)..(group + 1, 0)).map(|(_, &core)| core).collect();
        let shards: Vec<_> =
            groups.into_iter().map(|(group, handlers)| Shards { handlers, cores: cores(group) }).collect();
        let split = Split::of(problem, &shards);
        Self { flat: split.flatten(problem, plan.model()), cores: split.cores(&homes, &shards), split, homes, shards }
    }

    pub fn figures(&self, model: Model) -> Figures {
        allocate::figures(&self.flat, &self.cores, model)
    }

    /// Its place among the handlers of `flat`; absent if it runs as shards.
    pub fn index_of(&self, handler: HandlerId) -> Option<usize> {
        self.split.whole.binary_search(&allocate::HandlerId(handler.0)).ok()
    }
}
