//! A choice of shards, and the plain problem that it leaves, in which each shard is one more handler to place.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::Shards;
use crate::allocate::{Allocation, Core, Earlier, Handler, HandlerId, Model, Problem, Slice, SliceId};

/// Handlers with one key that run together, in `count` sessions.
#[derive(Clone, Debug, PartialEq)]
pub struct Group {
    /// Sorted, and never empty.
    pub handlers: Vec<HandlerId>,
    pub count: usize,
}

/// The plain problem has the `whole` handlers first, and then the shards, group by group.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    pub whole: Vec<HandlerId>,
    pub groups: Vec<Group>,
}

impl Split {
    pub fn new(problem: &Problem, groups: Vec<Group>) -> Self {
        let sharded: BTreeSet<&HandlerId> = groups.iter().flat_map(|group| &group.handlers).collect();
        Self { whole: (0..problem.handlers.len()).map(HandlerId).filter(|h| !sharded.contains(h)).collect(), groups }
    }

    pub fn of(problem: &Problem, shards: &[Shards]) -> Self {
        let group = |shards: &Shards| Group { handlers: shards.handlers.clone(), count: shards.cores.len() };
        Self::new(problem, shards.iter().map(group).collect())
    }

    /// The paper's model knows whole streams only.
    pub fn flatten<'a>(&self, problem: &'a Problem, model: Model) -> Cow<'a, Problem> {
        let joins_parts = model == Model::Paper && problem.slices.iter().any(|slice| slice.part_of.is_some());
        if self.whole.len() == problem.handlers.len() && !joins_parts {
            return Cow::Borrowed(problem);
        }
        let handlers = self.whole.iter().map(|h| problem.handlers[h.0].clone()).collect();
        let mut flat = Problem {
            slices: problem.slices.clone(),
            handlers,
            machines: problem.machines.clone(),
            keys: Vec::new(),
            delivery: problem.delivery,
            io: problem.io.clone(),
        };
        let mut places = vec![0..0; problem.handlers.len()];
        self.whole.iter().zip(0..).for_each(|(h, place)| places[h.0] = place..place + 1);
        for group in &self.groups {
            let first = flat.handlers.len();
            group.handlers.iter().for_each(|h| places[h.0] = first..first + group.count);
            add_shards(problem, group, &mut flat);
        }
        for handler in &mut flat.handlers {
            handler.key = None;
            handler.apart_from =
                handler.apart_from.iter().flat_map(|other| places[other.0].clone()).map(HandlerId).collect();
            if joins_parts {
                let streams: BTreeSet<SliceId> =
                    handler.slices.iter().map(|&slice| flat.slices[slice.0].part_of.unwrap_or(slice)).collect();
                handler.slices = streams.into_iter().collect();
            }
        }
        Cow::Owned(flat)
    }

    /// An allocation of the plain problem, in terms of the problem that it came from.
    pub fn lift(&self, flat: Allocation) -> Allocation {
        let mut cores = flat.cores.iter().copied();
        let mut placed: Vec<(HandlerId, Core)> = self.whole.iter().copied().zip(&mut cores).collect();
        let shards = |group: &Group| Shards {
            handlers: group.handlers.clone(),
            cores: cores.by_ref().take(group.count).collect(),
        };
        let shards: Vec<Shards> = self.groups.iter().map(shards).collect();
        placed.extend(shards.iter().flat_map(|shards| shards.handlers.iter().map(|&h| (h, shards.cores[0]))));
        placed.sort_unstable();
        Allocation { cores: placed.into_iter().map(|(_, core)| core).collect(), shards, ..flat }
    }

    /// The reverse of [`Self::lift`].
    pub fn cores(&self, cores: &[Core], shards: &[Shards]) -> Vec<Core> {
        let whole = self.whole.iter().map(|h| cores[h.0]);
        whole.chain(shards.iter().flat_map(|shards| shards.cores.iter().copied())).collect()
    }

    /// Where the plain problem's handlers were. What is sharded anew has no earlier place.
    pub fn earlier(&self, earlier: &Earlier) -> Earlier {
        let mut cores: Vec<_> = self.whole.iter().map(|h| earlier.cores.get(h.0).copied().flatten()).collect();
        for group in &self.groups {
            let before = earlier.shards.iter().find(|before| group.continues(&before.handlers, before.cores.len()));
            cores.extend(before.map_or_else(|| vec![None; group.count], |before| before.cores.clone()));
        }
        Earlier { cores, shards: Vec::new(), max_moves: earlier.max_moves }
    }
}

impl Group {
    /// Whether its sessions can go on from those of earlier shards.
    pub fn continues(&self, handlers: &[HandlerId], count: usize) -> bool {
        self.count == count && handlers.iter().any(|h| self.handlers.binary_search(h).is_ok())
    }
}

fn add_shards(problem: &Problem, group: &Group, flat: &mut Problem) {
    let members = || group.handlers.iter().map(|h| &problem.handlers[h.0]);
    let sum = |part: fn(&Handler) -> f64| members().map(part).sum::<f64>();
    let given = |part: fn(&Handler) -> Option<f64>| members().filter_map(part).reduce(|a, b| a + b);
    let first = &problem.handlers[group.handlers[0].0];
    let key = first.key.map(|key| problem.keys[key.0].clone()).unwrap_or_default();
    let needed: BTreeSet<SliceId> = members().flat_map(|handler| &handler.slices).copied().collect();
    let (work, rules_mb, memory_mb, state_mb) =
        (sum(|h| h.work), sum(|h| h.rules_mb), sum(|h| h.memory_mb), sum(|h| h.state_mb));
    let (cpu, frequency, activity) = (given(|h| h.cpu), given(|h| h.frequency), given(|h| h.activity));
    let others =
        if group.handlers.len() > 1 { format!(" and {} more", group.handlers.len() - 1) } else { String::new() };
    let every = Handler {
        rules: members().map(|handler| handler.rules).sum(),
        conditions: members().map(|handler| handler.conditions).sum(),
        rules_mb,
        unbounded: members().any(|handler| handler.unbounded),
        on: members().find_map(|handler| handler.on),
        apart_from: members().flat_map(|handler| &handler.apart_from).copied().collect(),
        ..Handler::default()
    };
    for (number, share) in (1..).zip(key.shares(group.count)) {
        let start = flat.slices.len();
        flat.slices.extend(needed.iter().map(|&id| {
            let (whole, stream) = (&problem.slices[id.0], problem.stream_of(id));
            let share = if key.copied.contains(&stream) { 1.0 } else { share };
            let (rate, memory_mb) = (whole.rate * share, whole.memory_mb * share);
            Slice { rate, memory_mb, part_of: Some(stream), shard_of: Some(id), ..*whole }
        }));
        let part = |whole: f64| whole * share;
        flat.handlers.push(Handler {
            name: format!("{}{others}, shard {number} of {}", first.name, group.count),
            slices: (start..flat.slices.len()).map(SliceId).collect(),
            work: part(work),
            memory_mb: rules_mb + part(memory_mb - rules_mb),
            state_mb: part(state_mb),
            cpu: cpu.map(part),
            frequency: frequency.map(part),
            activity: activity.map(part),
            ..every.clone()
        });
    }
}
