//! An allocation being edited. Pricing a change is separate from making it, and debug builds check that they agree.

use std::sync::Arc;

use index_vec::{IndexVec, index_vec};

use super::coverage::Coverage;
use super::graph::{CoreId, Graph, GroupId, NOWHERE, Places, SliceRank};

/// How loads add up to the one number that moves are priced in: Σ price × (load / unit)^power / power, plus tolls.
#[derive(Clone)]
pub struct Goal {
    pub unit: f64,
    /// The power is 2 to this; 0 gives the plain total.
    pub squarings: u32,
    pub prices: IndexVec<CoreId, f64>,
    /// No core's load may pass it.
    pub cap: f64,
    /// What the sum of the tolls is multiplied by.
    pub toll_price: f64,
}

impl Goal {
    pub fn total(graph: &Graph) -> Self {
        Self {
            unit: 1.0,
            squarings: 0,
            prices: index_vec![1.0; graph.cores.len()],
            cap: f64::INFINITY,
            toll_price: 0.0,
        }
    }
}

/// What keeps a group off a core.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Obstacle {
    Pinned,
    Memory,
    ApartFrom(GroupId),
}

#[derive(Clone, Copy, Default)]
struct Held {
    rate: f64,
    weight: f64,
    cost: f64,
    scale: f64,
    price: f64,
}

pub struct Layout {
    pub graph: Arc<Graph>,
    pub places: Places,
    pub coverage: Coverage,
    held: IndexVec<CoreId, Held>,
    squarings: u32,
    cap: f64,
    toll_price: f64,
    used_mb: Vec<f64>,
    /// Groups placed away from their earlier core.
    pub moved: usize,
    /// The sum of their tolls.
    pub toll: f64,
}

impl Layout {
    /// Nothing is placed, and the goal is the total.
    pub fn empty(graph: &Arc<Graph>) -> Self {
        let mut layout = Self {
            graph: graph.clone(),
            places: index_vec![NOWHERE; graph.len()],
            coverage: Coverage::new(graph.rates.len(), graph.cores.len()),
            held: index_vec![Held::default(); graph.cores.len()],
            squarings: 0,
            cap: f64::INFINITY,
            toll_price: 0.0,
            used_mb: vec![0.0; graph.limits.as_ref().map_or(0, |limits| limits.room_mb.len())],
            moved: 0,
            toll: 0.0,
        };
        layout.aim(&Goal::total(graph));
        layout
    }

    pub fn of(graph: &Arc<Graph>, places: &Places) -> Self {
        let mut layout = Self::empty(graph);
        for (group, &core) in places.iter_enumerated() {
            layout.put(group, core);
        }
        layout
    }

    /// `None` if the places break a limit.
    pub fn within_limits(graph: &Arc<Graph>, places: &Places) -> Option<Self> {
        let mut layout = Self::empty(graph);
        for (group, &core) in places.iter_enumerated() {
            layout.allows(group, core).then(|| layout.put(group, core))?;
        }
        Some(layout)
    }

    pub fn aim(&mut self, goal: &Goal) {
        (self.squarings, self.cap, self.toll_price) = (goal.squarings, goal.cap / goal.unit, goal.toll_price);
        for core in self.held.indices() {
            self.held[core].scale = 1.0 / (goal.unit * self.graph.speeds[core]);
            self.held[core].price = goal.prices[core] / f64::from(1u32 << goal.squarings);
            self.grow(core, 0.0, 0.0);
        }
    }

    #[inline]
    pub fn load(&self, core: CoreId) -> f64 {
        self.load_with(core, 0.0, 0.0)
    }

    #[inline]
    pub fn load_with(&self, core: CoreId, rate: f64, weight: f64) -> f64 {
        let held = &self.held[core];
        self.graph.load(held.rate + rate, held.weight + weight) / self.graph.speeds[core]
    }

    pub fn loads(&self) -> impl Iterator<Item = f64> {
        self.held.indices().map(|core| self.load(core))
    }

    /// The rate that reaches the core.
    pub fn rate(&self, core: CoreId) -> f64 {
        self.held[core].rate
    }

    /// The rate of the group's slices that the core does not receive yet.
    #[inline]
    pub fn missing_rate(&self, group: GroupId, core: CoreId) -> f64 {
        let rate = |&s: &SliceRank| self.graph.rates[s] * f64::from(u8::from(!self.coverage.holds(core, s)));
        self.graph.slices(group).iter().map(rate).sum()
    }

    /// What `put` would add, whether or not the limits allow it.
    #[inline]
    pub fn price_put(&self, group: GroupId, core: CoreId) -> f64 {
        self.price_growth(core, self.missing_rate(group, core), self.graph.weight(group))
            + self.toll_at(group, core) * self.toll_price
    }

    /// What `lift` would add: nothing or less.
    #[inline]
    pub fn price_lift(&self, group: GroupId) -> f64 {
        let core = self.places[group];
        let rate = |&s: &SliceRank| self.graph.rates[s] * f64::from(u8::from(self.coverage.count(core, s) == 1));
        let freed: f64 = self.graph.slices(group).iter().map(rate).sum();
        self.price_growth(core, -freed, -self.graph.weight(group)) - self.toll_at(group, core) * self.toll_price
    }

    #[inline]
    pub fn price_growth(&self, core: CoreId, rate: f64, weight: f64) -> f64 {
        let held = &self.held[core];
        self.cost(held, held.rate + rate, held.weight + weight) - held.cost
    }

    /// Whether the hard limits let a group that is not placed go to the core.
    #[inline]
    pub fn allows(&self, group: GroupId, core: CoreId) -> bool {
        let spent = self.graph.homes.as_ref().is_some_and(|homes| self.moved >= homes.max_moves);
        !(spent && self.toll_at(group, core) > 0.0)
            && (self.graph.limits.is_none() || self.obstacle(group, core).is_none())
    }

    pub fn obstacle(&self, group: GroupId, core: CoreId) -> Option<Obstacle> {
        let limits = self.graph.limits.as_ref()?;
        let machine = self.graph.cores[core].machine;
        if limits.on[group].is_some_and(|on| on != machine) {
            return Some(Obstacle::Pinned);
        }
        let is_there =
            |&&other: &&GroupId| self.graph.cores.get(self.places[other]).is_some_and(|c| c.machine == machine);
        if let Some(&other) = limits.apart_from[group].iter().find(is_there) {
            return Some(Obstacle::ApartFrom(other));
        }
        let new = self.graph.slices(group).iter().filter(|&&s| !self.coverage.holds(core, s));
        let mb = limits.group_mb[group] + new.map(|&s| limits.slice_mb[s]).sum::<f64>();
        (self.used_mb[machine.0] + mb > limits.room_mb[machine.0]).then_some(Obstacle::Memory)
    }

    /// Places a group that is not placed, and returns the rise in cost.
    #[inline]
    pub fn put(&mut self, group: GroupId, core: CoreId) -> f64 {
        let priced = cfg!(debug_assertions).then(|| self.price_put(group, core));
        self.places[group] = core;
        let rise = self.account::<true>(group, core);
        debug_assert!(priced.is_none_or(|priced| priced == rise || rise.is_nan()));
        rise
    }

    /// Takes a group off its core, and returns the rise in cost.
    #[inline]
    pub fn lift(&mut self, group: GroupId) -> f64 {
        let priced = cfg!(debug_assertions).then(|| self.price_lift(group));
        let core = std::mem::replace(&mut self.places[group], NOWHERE);
        let rise = self.account::<false>(group, core);
        debug_assert!(priced.is_none_or(|priced| priced == rise || rise.is_nan()));
        rise
    }

    #[inline]
    fn account<const PUT: bool>(&mut self, group: GroupId, core: CoreId) -> f64 {
        let graph = &*self.graph;
        let sign = if PUT { 1.0 } else { -1.0 };
        if let Some(limits) = &graph.limits {
            let changing = graph.slices(group).iter().filter(|&&s| self.coverage.count(core, s) == u32::from(!PUT));
            let mb = limits.group_mb[group] + changing.map(|&s| limits.slice_mb[s]).sum::<f64>();
            self.used_mb[graph.cores[core].machine.0] += sign * mb;
        }
        let mut rate = 0.0;
        for &slice in graph.slices(group) {
            let changed = if PUT { self.coverage.add(core, slice) } else { self.coverage.remove(core, slice) };
            rate += graph.rates[slice] * f64::from(u8::from(changed));
        }
        let toll = self.toll_at(group, core);
        if toll > 0.0 {
            self.moved = if PUT { self.moved + 1 } else { self.moved - 1 };
            self.toll += sign * toll;
        }
        self.grow(core, sign * rate, sign * self.graph.weight(group)) + sign * toll * self.toll_price
    }

    #[inline]
    fn grow(&mut self, core: CoreId, rate: f64, weight: f64) -> f64 {
        let old = self.held[core];
        let (rate, weight) = (old.rate + rate, old.weight + weight);
        self.held[core] = Held { rate, weight, cost: self.cost(&old, rate, weight), ..old };
        self.held[core].cost - old.cost
    }

    #[inline]
    fn cost(&self, held: &Held, rate: f64, weight: f64) -> f64 {
        let load = self.graph.load(rate, weight) * held.scale;
        let powered = (0..self.squarings).fold(load, |x, _| x * x);
        if load > self.cap { f64::INFINITY } else { powered * held.price }
    }

    #[inline]
    fn toll_at(&self, group: GroupId, core: CoreId) -> f64 {
        match &self.graph.homes {
            Some(homes) if homes.cores[group] != core && homes.cores[group] != NOWHERE => homes.tolls[group],
            _ => 0.0,
        }
    }
}
