//! A depth-first walk over all allocations that keep the limits, skipping those that only swap equal cores.
//! Packing and the exact search are both this walk, with different orders and reasons to turn back.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::graph::{CoreId, Graph, GroupId, NOWHERE};
use super::layout::Layout;

pub struct Tree {
    pub layout: Layout,
    order: Vec<GroupId>,
    /// For each placed group of `order`, which of its branches it is on.
    path: Vec<usize>,
    /// The branch to try next at the present depth.
    next: usize,
    on_core: Vec<u32>,
    on_machine: Vec<u32>,
    /// Machines that a pin or the earlier plan tells from their equals.
    is_marked: Vec<bool>,
    cores_of_machine: Vec<u32>,
    pub work: u64,
}

pub enum Turn {
    /// One more group is placed.
    Down,
    /// This group has no core left to try.
    Stuck(GroupId),
    /// Every group is placed.
    Leaf,
}

/// Idle cores of the same kind are interchangeable.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    OnMachine(usize),
    OnIdleMachine { speed: u64, cores: u32, room: u64 },
    OfSpeed(u64),
}

impl Tree {
    pub fn new(graph: &Arc<Graph>, order: Vec<GroupId>) -> Self {
        let machines = graph.cores.last().map_or(0, |core| core.machine.0 + 1);
        let (mut is_marked, mut cores_of_machine) = (vec![false; machines], vec![0; machines]);
        graph.cores.iter().for_each(|core| cores_of_machine[core.machine.0] += 1);
        graph.limits.iter().flat_map(|limits| limits.on.iter().flatten()).for_each(|on| is_marked[on.0] = true);
        let mut on_core = vec![0; graph.cores.len()];
        for &home in graph.homes.iter().flat_map(|homes| &homes.cores).filter(|&&home| home != NOWHERE) {
            // A home is never as good as another core, so it never counts as idle.
            on_core[home.index()] = 1;
            is_marked[graph.cores[home].machine.0] = true;
        }
        let (layout, on_machine) = (Layout::empty(graph), vec![0; machines]);
        Self { layout, order, path: Vec::new(), next: 0, on_core, on_machine, is_marked, cores_of_machine, work: 0 }
    }

    pub fn depth(&self) -> usize {
        self.path.len()
    }

    pub fn unplaced(&self) -> &[GroupId] {
        &self.order[self.path.len()..]
    }

    /// Places the next group on its next core, trying those with the lowest `rank` first.
    pub fn descend(&mut self, rank: impl Fn(&Layout, GroupId, CoreId) -> f64) -> Turn {
        let Some(&group) = self.unplaced().first() else { return Turn::Leaf };
        let graph = &self.layout.graph;
        self.work += graph.cores.len() as u64 * (graph.slices(group).len() as u64 + 8) + 32;
        let mut kinds = BTreeSet::new();
        let allowed = graph.cores.indices().filter(|&core| self.layout.allows(group, core));
        let distinct = allowed.filter(|&core| self.kind(core).is_none_or(|kind| kinds.insert(kind)));
        let mut branches: Vec<(f64, CoreId)> = distinct.map(|core| (rank(&self.layout, group, core), core)).collect();
        branches.sort_by(|a, b| a.0.total_cmp(&b.0));
        let Some(&(_, core)) = branches.get(self.next) else { return Turn::Stuck(group) };
        self.layout.put(group, core);
        self.count(core, 1);
        self.path.push(std::mem::take(&mut self.next));
        Turn::Down
    }

    /// Takes the last group off again; false at the root, where the walk ends.
    pub fn back(&mut self) -> bool {
        let Some(branch) = self.path.pop() else { return false };
        let group = self.order[self.path.len()];
        self.count(self.layout.places[group], -1);
        self.layout.lift(group);
        self.next = branch + 1;
        true
    }

    fn count(&mut self, core: CoreId, change: i32) {
        let machine = self.layout.graph.cores[core].machine.0;
        self.on_core[core.index()] = self.on_core[core.index()].wrapping_add_signed(change);
        self.on_machine[machine] = self.on_machine[machine].wrapping_add_signed(change);
    }

    fn kind(&self, core: CoreId) -> Option<Kind> {
        let graph = &self.layout.graph;
        let (machine, speed) = (graph.cores[core].machine.0, graph.speeds[core].to_bits());
        (self.on_core[core.index()] == 0).then(|| match &graph.limits {
            None => Kind::OfSpeed(speed),
            Some(_) if self.is_marked[machine] || self.on_machine[machine] > 0 => Kind::OnMachine(machine),
            Some(limits) => {
                let (cores, room) = (self.cores_of_machine[machine], limits.room_mb[machine].to_bits());
                Kind::OnIdleMachine { speed, cores, room }
            }
        })
    }
}
