//! A compound move in the making: lifts and puts whose price adds up, and which can be taken back.

use super::coverage::BLOCK;
use super::graph::{CoreId, GroupId, NOWHERE, SliceRank};
use super::layout::Layout;
use crate::allocate::chance::Chance;

/// The most cores that are priced for one group.
const CANDIDATES: u32 = 8;

pub struct Trial {
    pub layout: Layout,
    pub chance: Chance,
    /// Each lifted group with the core it came from, in order.
    pub lifted: Vec<(GroupId, CoreId)>,
    /// The rise in cost so far.
    pub rise: f64,
    /// Steps taken, in units of about one look at a slice.
    pub work: u64,
    /// Scratch space for the groups that a move is about.
    pub chosen: Vec<GroupId>,
}

impl Trial {
    pub fn new(layout: Layout, chance: Chance) -> Self {
        Self { layout, chance, lifted: Vec::new(), rise: 0.0, work: 0, chosen: Vec::new() }
    }

    #[inline]
    pub fn lift(&mut self, group: GroupId) {
        self.lifted.push((group, self.layout.places[group]));
        self.rise += self.layout.lift(group);
        self.work += 4 * self.steps(group);
    }

    /// False if a limit forbids it.
    #[inline]
    pub fn put(&mut self, group: GroupId, core: CoreId) -> bool {
        let allowed = core != NOWHERE && self.layout.allows(group, core);
        if allowed {
            self.rise += self.layout.put(group, core);
            self.work += 4 * self.steps(group);
        }
        allowed
    }

    pub fn keep(&mut self) {
        self.lifted.clear();
        self.rise = 0.0;
    }

    pub fn take_back(&mut self) {
        while let Some((group, core)) = self.lifted.pop() {
            if self.layout.places[group] != NOWHERE {
                self.layout.lift(group);
            }
            self.layout.put(group, core);
        }
        self.rise = 0.0;
    }

    #[inline]
    pub fn steps(&self, group: GroupId) -> u64 {
        self.layout.graph.slices(group).len() as u64 + 2
    }

    pub fn any_group(&mut self) -> GroupId {
        GroupId::new(self.chance.below(self.layout.graph.len()))
    }

    pub fn any_core(&mut self) -> CoreId {
        CoreId::new(self.chance.below(self.layout.graph.cores.len()))
    }

    /// One of the cores that receive the slice, other than `not`.
    pub fn any_holder(&mut self, slice: SliceRank, not: CoreId) -> Option<CoreId> {
        let block = self.block_near(slice);
        let mut holders = self.layout.coverage.holders(slice, block) & !bit(not, block);
        for _ in 0..self.chance.below(holders.count_ones() as usize) {
            holders &= holders - 1;
        }
        (holders != 0).then(|| CoreId::new(block * BLOCK + holders.trailing_zeros() as usize))
    }

    /// The cheapest of a few likely cores other than `not`, and its price.
    /// Limits are heeded if the group is lifted; otherwise it is still in their way.
    pub fn best_core(&mut self, group: GroupId, not: CoreId) -> (CoreId, f64) {
        let (block, mut likely) = self.likely_cores(group, not);
        let mut turn = 0;
        if likely.count_ones() > CANDIDATES {
            turn = self.chance.below(self.layout.graph.cores.len().min(BLOCK)) as u32;
            likely = rotate_right(likely, turn);
        }
        let heed = self.layout.places[group] == NOWHERE;
        let mut best = (NOWHERE, f64::INFINITY);
        for _ in 0..likely.count_ones().min(CANDIDATES) {
            let core = CoreId::new(block * BLOCK + (likely.trailing_zeros() + turn) as usize % BLOCK);
            likely &= likely - 1;
            let price = self.layout.price_put(group, core);
            if price < best.1 && (!heed || self.layout.allows(group, core)) {
                best = (core, price);
            }
            self.work += self.steps(group);
        }
        best
    }

    /// Cores that receive the group's fastest slices, or one of its rare ones; a block and bits within it.
    fn likely_cores(&mut self, group: GroupId, not: CoreId) -> (usize, u128) {
        let drawn = self.chance.pick(self.layout.graph.slices(group));
        let block = match drawn {
            Some(slice) => self.block_near(slice),
            None => self.any_core().index() / BLOCK,
        };
        let cores = (self.layout.graph.cores.len() - block * BLOCK).min(BLOCK);
        let all = (single(cores - 1) << 1).wrapping_sub(1) & !bit(not, block);
        let mut likely = all;
        for &slice in self.layout.graph.slices(group) {
            if likely.count_ones() <= 2 {
                break;
            }
            let narrowed = likely & self.layout.coverage.holders(slice, block);
            if narrowed != 0 {
                likely = narrowed;
            }
        }
        let rare = drawn.map_or(0, |slice| self.layout.coverage.holders(slice, block) & all);
        self.work += self.steps(group) + 8;
        (block, if rare.count_ones() <= 3 { likely | rare } else { likely })
    }

    #[inline]
    fn block_near(&mut self, slice: SliceRank) -> usize {
        if self.layout.graph.cores.len() <= BLOCK {
            return 0;
        }
        let reader = self.chance.pick(&self.layout.graph.readers[slice]);
        let core = reader.map(|reader| self.layout.places[reader]).filter(|&core| core != NOWHERE);
        core.unwrap_or_else(|| self.any_core()).index() / BLOCK
    }
}

#[inline]
fn bit(core: CoreId, block: usize) -> u128 {
    if core.index() / BLOCK == block { single(core.index() % BLOCK) } else { 0 }
}

// In WebAssembly a variable shift of 128 bits is a library call, so these two work on halves.

#[inline]
fn single(place: usize) -> u128 {
    let half = u128::from(1u64 << (place % 64));
    if place < 64 { half } else { half << 64 }
}

#[inline]
fn rotate_right(bits: u128, turn: u32) -> u128 {
    let bits = if turn < 64 { bits } else { bits.rotate_right(64) };
    let (low, high, turn) = (bits as u64, (bits >> 64) as u64, turn % 64);
    let funnel = |near: u64, far: u64| u128::from(near >> turn | far << 1 << (63 - turn));
    funnel(high, low) << 64 | funnel(low, high)
}

#[cfg(test)]
#[test]
fn halves_shift_as_the_whole_does() {
    let bits = 0x8123_4567_89ab_cdef_fedc_ba98_7654_3211_u128;
    for turn in 0..128 {
        assert_eq!((single(turn as usize), rotate_right(bits, turn)), (1 << turn, bits.rotate_right(turn)));
    }
}
