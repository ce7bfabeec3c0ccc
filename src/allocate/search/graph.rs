//! The problem as the search reads it: groups of handlers joined by slices, in flat tables.

use index_vec::{IndexVec, define_index_type, index_vec};

use crate::allocate::{Core, Earlier, HandlerId, MachineId, Model, Problem};

define_index_type! {
    /// Handlers that move as one: a single handler, or a cluster of them at a coarse level.
    pub struct GroupId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}
define_index_type! {
    /// A slice that some handler needs, numbered from the highest rate down.
    pub struct SliceRank = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}
define_index_type! {
    /// A core, numbered across the machines.
    pub struct CoreId = u32;
    DISABLE_MAX_INDEX_CHECK = true;
}

/// The core of a group that is not placed.
pub const NOWHERE: CoreId = CoreId::from_raw_unchecked(u32::MAX);

/// A core for each group.
pub type Places = IndexVec<GroupId, CoreId>;

/// Moving every handler has to lower the cost by this share to be worth it.
const TOLL_FOR_ALL: f64 = 0.1;

#[derive(Clone, Copy)]
struct Group {
    first: u32,
    end: u32,
    weight: f64,
}

#[derive(Default)]
pub struct Graph {
    pub model: Model,
    delivery: f64,
    groups: IndexVec<GroupId, Group>,
    needs: Vec<SliceRank>,
    pub rates: IndexVec<SliceRank, f64>,
    pub readers: IndexVec<SliceRank, Vec<GroupId>>,
    pub cores: IndexVec<CoreId, Core>,
    pub speeds: IndexVec<CoreId, f64>,
    /// Empty at a coarse level.
    pub handlers: IndexVec<GroupId, HandlerId>,
    /// `None` when no allocation could break one, and at a coarse level.
    pub limits: Option<Limits>,
    pub homes: Option<Homes>,
}

pub struct Limits {
    /// By machine.
    pub room_mb: Vec<f64>,
    pub group_mb: IndexVec<GroupId, f64>,
    pub slice_mb: IndexVec<SliceRank, f64>,
    pub on: IndexVec<GroupId, Option<MachineId>>,
    pub apart_from: IndexVec<GroupId, Vec<GroupId>>,
}

/// Where the earlier plan had the groups.
pub struct Homes {
    pub cores: Places,
    /// The share of the cost that moving the group has to save.
    pub tolls: IndexVec<GroupId, f64>,
    pub max_moves: usize,
}

impl Graph {
    pub fn new(problem: &Problem, model: Model, earlier: Option<&Earlier>) -> Self {
        let mut readers = vec![0u32; problem.slices.len()];
        problem.handlers.iter().flat_map(|h| &h.slices).for_each(|s| readers[s.0] += 1);
        let mut slices: Vec<usize> = (0..readers.len()).filter(|&s| readers[s] > 0).collect();
        slices.sort_by(|&a, &b| problem.slices[b].rate.total_cmp(&problem.slices[a].rate));
        let mut rank = vec![SliceRank::new(0); readers.len()];
        slices.iter().enumerate().for_each(|(i, &s)| rank[s] = SliceRank::new(i));

        // Handlers that share a rare slice move together, so they should share cache lines too.
        let mut handlers: IndexVec<GroupId, HandlerId> = (0..problem.handlers.len()).map(HandlerId).collect();
        handlers.raw.sort_by_cached_key(|h| problem.handlers[h.0].slices.iter().min_by_key(|s| readers[s.0]).copied());
        let ordered = || handlers.iter().map(|h| &problem.handlers[h.0]);

        let weights = on_grid(ordered().map(|h| model.weight(h)).collect(), 1);
        let needs = ordered().map(|h| h.slices.iter().map(|s| rank[s.0]).collect());
        let rates = on_grid(slices.iter().map(|&s| problem.slices[s].rate).collect(), 1).into();
        let cores: IndexVec<CoreId, Core> = problem.cores().into();
        let speeds = cores.iter().map(|c| problem.machines[c.machine.0].speed).collect();
        let empty = Self { model, delivery: problem.delivery_seconds(), rates, cores, speeds, ..Self::default() };
        let mut graph = empty.regrouped(needs.zip(weights));
        graph.limits = Limits::new(problem, &handlers, &slices);
        graph.handlers = handlers;
        graph.homes = earlier.map(|earlier| Homes::new(problem, &graph, earlier));
        graph
    }

    /// The same slices and cores with other groups, each given by its slices and weight.
    pub fn regrouped(&self, given: impl Iterator<Item = (Vec<SliceRank>, f64)>) -> Self {
        let (rates, cores, speeds) = (self.rates.clone(), self.cores.clone(), self.speeds.clone());
        let (mut groups, mut needs) = (IndexVec::new(), Vec::new());
        let mut readers: IndexVec<SliceRank, Vec<GroupId>> = index_vec![Vec::new(); rates.len()];
        for (mut slices, weight) in given {
            slices.sort_unstable();
            slices.dedup();
            let id = groups.push(Group { first: needs.len() as u32, end: (needs.len() + slices.len()) as u32, weight });
            slices.iter().for_each(|&s| readers[s].push(id));
            needs.extend(slices);
        }
        let Self { model, delivery, .. } = *self;
        Self { model, delivery, groups, needs, rates, readers, cores, speeds, ..Self::default() }
    }

    /// Of a reference core.
    #[inline]
    pub fn load(&self, rate: f64, weight: f64) -> f64 {
        self.model.load(rate, self.delivery, weight)
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.groups.len()
    }

    pub fn ids(&self) -> impl Iterator<Item = GroupId> + use<> {
        (0..self.len()).map(GroupId::new)
    }

    /// The groups plus the slices that each needs: what one pass over the problem costs.
    pub fn size(&self) -> u64 {
        (self.groups.len() + self.needs.len()) as u64
    }

    /// From the highest rate down.
    #[inline]
    pub fn slices(&self, group: GroupId) -> &[SliceRank] {
        let Group { first, end, .. } = self.groups[group];
        &self.needs[first as usize..end as usize]
    }

    #[inline]
    pub fn weight(&self, group: GroupId) -> f64 {
        self.groups[group].weight
    }

    /// The rate that a core would receive for this group alone.
    pub fn rate(&self, group: GroupId) -> f64 {
        self.slices(group).iter().map(|&s| self.rates[s]).sum()
    }

    /// Translates cores by handler into cores by group.
    pub fn places(&self, core_of: impl Fn(HandlerId) -> Option<Core>) -> Places {
        let id = |core| self.cores.binary_search(&core).ok();
        self.handlers.iter().map(|&h| core_of(h).and_then(id).unwrap_or(NOWHERE)).collect()
    }

    pub fn cores_by_handler(&self, places: &Places) -> Vec<Core> {
        let mut cores = vec![self.cores.raw[0]; self.len()];
        self.handlers.iter().zip(places).for_each(|(h, &core)| cores[h.0] = self.cores[core]);
        cores
    }
}

impl Limits {
    fn new(problem: &Problem, handlers: &IndexVec<GroupId, HandlerId>, slices: &[usize]) -> Option<Self> {
        let ordered = || handlers.iter().map(|h| &problem.handlers[h.0]);
        let own: Vec<f64> = ordered().map(|h| h.memory_mb).collect();
        let events: Vec<f64> = slices.iter().map(|&s| problem.slices[s].memory_mb).collect();
        let (all_own, all_events) = (own.iter().sum::<f64>(), events.iter().sum::<f64>());
        let tight = problem.machines.iter().any(|m| m.room_mb() < all_own + all_events * m.cores as f64);
        if !tight && ordered().all(|h| h.on.is_none() && h.apart_from.is_empty()) {
            return None;
        }
        let mut group_of = vec![GroupId::new(0); handlers.len()];
        handlers.iter_enumerated().for_each(|(g, h)| group_of[h.0] = g);
        let most_cores = problem.machines.iter().map(|m| m.cores).max().unwrap_or(1);
        let mut group_mb = on_grid([own, events].concat(), most_cores);
        Some(Self {
            room_mb: problem.machines.iter().map(|m| m.room_mb()).collect(),
            slice_mb: group_mb.split_off(handlers.len()).into(),
            group_mb: group_mb.into(),
            on: ordered().map(|h| h.on).collect(),
            apart_from: ordered().map(|h| h.apart_from.iter().map(|other| group_of[other.0]).collect()).collect(),
        })
    }
}

impl Homes {
    /// Half of the toll is the same for every handler; the other half follows the state that it has to rebuild.
    fn new(problem: &Problem, graph: &Graph, earlier: &Earlier) -> Self {
        let all_state: f64 = problem.handlers.iter().map(|h| h.state_mb).sum();
        let even = 1.0 / graph.len() as f64;
        let share = |h: &HandlerId| if all_state > 0.0 { problem.handlers[h.0].state_mb / all_state } else { even };
        Self {
            cores: graph.places(|h| earlier.core_of(problem, h)),
            tolls: on_grid(graph.handlers.iter().map(|h| TOLL_FOR_ALL * (even + share(h)) / 2.0).collect(), 1).into(),
            max_moves: earlier.max_moves.unwrap_or(usize::MAX),
        }
    }
}

/// Rounds to whole multiples of a power of two, so that sums of up to `copies` of each value are exact.
/// They are then integers in all but type: millions of moves and undoings leave no drift.
fn on_grid(mut values: Vec<f64>, copies: usize) -> Vec<f64> {
    let sum = values.iter().sum::<f64>() * copies as f64;
    if sum.is_normal() {
        let step = libm::scalbn(1.0, (libm::ilogb(sum) - 51).max(-1022));
        values.iter_mut().for_each(|v| *v = libm::round(*v / step) * step);
    }
    values
}
