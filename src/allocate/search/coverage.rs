//! Which cores receive which slices, and for how many groups.

use std::collections::BTreeMap;

use super::graph::{CoreId, SliceRank};

/// Cores are kept in blocks of this many, so that a set of them is one machine word or two.
pub const BLOCK: usize = 128;

/// Beyond this many pairs of slice and core, a table of counts would be mostly zeros.
const DENSE_PAIRS: u64 = 1 << 24;

pub struct Coverage {
    cores: usize,
    blocks: usize,
    holders: Vec<[u64; 2]>,
    dense: Vec<u32>,
    sparse: BTreeMap<(SliceRank, CoreId), u32>,
}

impl Coverage {
    pub fn new(slices: usize, cores: usize) -> Self {
        let blocks = cores.div_ceil(BLOCK);
        let dense = if slices as u64 * cores as u64 <= DENSE_PAIRS { vec![0; slices * cores] } else { Vec::new() };
        Self { cores, blocks, holders: vec![[0; 2]; slices * blocks], dense, sparse: BTreeMap::new() }
    }

    #[inline]
    pub fn holds(&self, core: CoreId, slice: SliceRank) -> bool {
        let c = core.index();
        self.holders[slice.index() * self.blocks + c / BLOCK][c / 64 % 2] >> (c % 64) & 1 == 1
    }

    /// The cores of a block that receive the slice, as bits.
    #[inline]
    pub fn holders(&self, slice: SliceRank, block: usize) -> u128 {
        let [low, high] = self.holders[slice.index() * self.blocks + block];
        u128::from(high) << 64 | u128::from(low)
    }

    #[inline]
    pub fn count(&self, core: CoreId, slice: SliceRank) -> u32 {
        match self.dense.get(slice.index().wrapping_mul(self.cores).wrapping_add(core.index())) {
            Some(&count) => count,
            None => self.sparse.get(&(slice, core)).copied().unwrap_or(0),
        }
    }

    /// Counts one more reader; true if the slice is new to the core.
    #[inline]
    pub fn add(&mut self, core: CoreId, slice: SliceRank) -> bool {
        let count = self.count_mut(core, slice);
        *count += 1;
        let first = *count == 1;
        self.flip(core, slice, first)
    }

    /// Counts one reader less; true if that was the last.
    #[inline]
    pub fn remove(&mut self, core: CoreId, slice: SliceRank) -> bool {
        let count = self.count_mut(core, slice);
        *count -= 1;
        let last = *count == 0;
        self.flip(core, slice, last)
    }

    #[inline]
    fn count_mut(&mut self, core: CoreId, slice: SliceRank) -> &mut u32 {
        match self.dense.get_mut(slice.index().wrapping_mul(self.cores).wrapping_add(core.index())) {
            Some(count) => count,
            None => self.sparse.entry((slice, core)).or_insert(0),
        }
    }

    #[inline]
    fn flip(&mut self, core: CoreId, slice: SliceRank, changed: bool) -> bool {
        let c = core.index();
        self.holders[slice.index() * self.blocks + c / BLOCK][c / 64 % 2] ^= u64::from(changed) << (c % 64);
        changed
    }
}
