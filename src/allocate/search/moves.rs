//! The moves of the local search.
//!
//! A core gains most when the last reader of a slice leaves, which moving one group at a time rarely brings about.
//! So besides `relocate` and `swap` there are moves that take a slice off a core, or bring one to it.
//! Each gives up, with `None`, as soon as it cannot end within the `allowance`.

use super::graph::{CoreId, GroupId, NOWHERE, SliceRank};
use super::trial::Trial;

/// A slice with more readers than this on a core is there to stay.
const MOST_READERS: u32 = 48;

/// Beyond this many readers, taking a slice off a core costs more and succeeds less, so it is tried less often.
const FEW_READERS: usize = 4;

/// The share of the allowance that moves of single groups get. At full heat they would scatter the groups, and the
/// compound moves would then favour sets of slices that give a group many homes over those that give it a cheap one.
const CALM: f64 = 0.03;

impl Trial {
    /// Tries one random move. True if it is complete and raises the cost by less than the `allowance`.
    pub fn attempt(&mut self, allowance: f64) -> bool {
        self.work += 16;
        let (draw, calm) = (self.chance.below(160), allowance * CALM);
        let done = match draw {
            0..70 => self.relocate(calm),
            70..76 => self.swap(calm),
            76..80 => self.go_home(),
            80..100 => self.any_delivery().and_then(|(slice, core)| self.evict(slice, core, allowance)),
            100..106 => self.shift(allowance),
            106..138 => self.any_opening().and_then(|(slice, core)| self.attract(slice, core, allowance)),
            138..150 => self.replace(allowance),
            _ => self.hand_over(allowance),
        };
        done.is_some() && self.rise < if draw < 80 { calm } else { allowance }
    }

    /// One group goes to the best other core.
    fn relocate(&mut self, allowance: f64) -> Option<()> {
        let group = self.any_group();
        let (core, price) = match self.chance.below(16) {
            // Only this reaches a core that shares nothing with the group, such as an idle one.
            0 => {
                let core = self.any_core();
                (core, self.layout.price_put(group, core))
            }
            _ => self.best_core(group, self.layout.places[group]),
        };
        self.work += self.steps(group);
        require(core != self.layout.places[group] && price + self.layout.price_lift(group) < allowance)?;
        self.lift(group);
        require(self.put(group, core))
    }

    /// Two groups change places, which helps where loads or limits leave no room for either move alone.
    fn swap(&mut self, allowance: f64) -> Option<()> {
        let a = self.any_group();
        let b = match self.chance.pick(self.layout.graph.slices(a)) {
            Some(slice) if self.chance.below(4) > 0 => self.chance.pick(&self.layout.graph.readers[slice])?,
            _ => self.any_group(),
        };
        let (here, there) = (self.layout.places[a], self.layout.places[b]);
        require(here != there)?;
        self.lift(a);
        self.lift(b);
        require(self.rise + self.layout.price_put(a, there) + self.layout.price_put(b, here) < allowance)?;
        require(self.put(a, there) && self.put(b, here))
    }

    /// A group returns to where the earlier plan had it.
    fn go_home(&mut self) -> Option<()> {
        let group = self.any_group();
        let home = self.layout.graph.homes.as_ref()?.cores[group];
        require(home != NOWHERE && home != self.layout.places[group])?;
        self.lift(group);
        require(self.put(group, home))
    }

    /// The core stops receiving the slice; each of its readers goes to the best other core.
    fn evict(&mut self, slice: SliceRank, core: CoreId, allowance: f64) -> Option<()> {
        let first = self.lift_readers(slice, core)?;
        for i in first..self.lifted.len() {
            let group = self.lifted[i].0;
            let (target, price) = self.best_core(group, core);
            require(self.rise + price < allowance && self.put(group, target))?;
        }
        Some(())
    }

    /// A slice's readers on one core all go to one other, and so share the price of what it lacks.
    fn shift(&mut self, allowance: f64) -> Option<()> {
        let (slice, core) = self.any_delivery()?;
        let target = match self.chance.below(8) {
            0 => self.any_core(),
            _ => self.any_holder(slice, core)?,
        };
        require(target != core)?;
        self.lift_readers(slice, core)?;
        for i in 0..self.lifted.len() {
            require(self.put(self.lifted[i].0, target) && self.rise < allowance)?;
        }
        Some(())
    }

    /// The core starts receiving the slice, and takes the readers that are then cheaper there.
    fn attract(&mut self, slice: SliceRank, core: CoreId, allowance: f64) -> Option<()> {
        let (layout, graph) = (&self.layout, &*self.layout.graph);
        let covered = |group| graph.slices(group).iter().all(|&s| s == slice || layout.coverage.holds(core, s));
        let rate = graph.rates[slice];
        let opening = layout.price_growth(core, rate, 0.0);
        let mut estimate = opening;
        self.chosen.clear();
        for &group in graph.readers[slice].iter().filter(|&&group| covered(group)) {
            let gain = layout.price_lift(group) + layout.price_growth(core, rate, graph.weight(group)) - opening;
            if gain < 0.0 {
                estimate += gain;
                self.chosen.push(group);
            }
            self.work += 8;
        }
        self.work += 3 * graph.readers[slice].len() as u64;
        require(!self.chosen.is_empty() && estimate < allowance)?;
        for i in 0..self.chosen.len() {
            let group = self.chosen[i];
            if i == 0 || self.layout.price_lift(group) + self.layout.price_put(group, core) < 0.0 {
                self.lift(group);
                require(self.put(group, core))?;
            }
        }
        Some(())
    }

    /// A core takes one slice in place of another.
    fn replace(&mut self, allowance: f64) -> Option<()> {
        let (slice, core) = self.any_opening()?;
        self.attract(slice, core, allowance * 3.0)?;
        let old =
            (0..16).find_map(|_| self.any_slice().filter(|&s| s != slice && self.layout.coverage.holds(core, s)))?;
        self.evict(old, core, allowance)
    }

    /// A slice goes to one core in place of another.
    fn hand_over(&mut self, allowance: f64) -> Option<()> {
        let (slice, core) = self.any_opening()?;
        let old = self.any_holder(slice, core)?;
        self.attract(slice, core, f64::INFINITY)?;
        if self.layout.coverage.holds(old, slice) { self.evict(slice, old, allowance) } else { Some(()) }
    }

    /// Returns where in `lifted` they start.
    fn lift_readers(&mut self, slice: SliceRank, core: CoreId) -> Option<usize> {
        let count = self.layout.coverage.count(core, slice);
        require(count <= MOST_READERS && self.chance.below(count as usize) < FEW_READERS)?;
        let (first, readers) = (self.lifted.len(), &self.layout.graph.readers[slice]);
        self.chosen.clear();
        self.chosen.extend(readers.iter().filter(|&&group| self.layout.places[group] == core));
        self.work += readers.len() as u64 / 2;
        for i in 0..self.chosen.len() {
            self.lift(self.chosen[i]);
        }
        Some(first)
    }

    fn any_slice(&mut self) -> Option<SliceRank> {
        let slices = self.layout.graph.rates.len();
        (slices > 0).then(|| SliceRank::new(self.chance.below(slices)))
    }

    /// A slice and a core that receives it.
    fn any_delivery(&mut self) -> Option<(SliceRank, CoreId)> {
        let slice = self.any_slice()?;
        Some((slice, self.any_holder(slice, NOWHERE)?))
    }

    /// A slice and a core that lacks it, but has something else that one of its readers needs.
    fn any_opening(&mut self) -> Option<(SliceRank, CoreId)> {
        let slice = self.any_slice()?;
        let reader: GroupId = self.chance.pick(&self.layout.graph.readers[slice])?;
        let other = self.chance.pick(self.layout.graph.slices(reader))?;
        let core = if other == slice { self.any_core() } else { self.any_holder(other, self.layout.places[reader])? };
        (!self.layout.coverage.holds(core, slice)).then_some((slice, core))
    }
}

#[inline]
fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}
