//! How many machines it takes: the busiest core's predicted load for 1, 2, 3… machines.

use std::collections::BTreeSet;

use super::bound::heaviest_handler;
use super::{Bottleneck, Figures, HandlerId, Machine, Model, Objective, Options, Problem, Search, Strategy};
use super::{Throughput, figures};

/// The share of a core to stay under, unless the user says otherwise.
pub const DEFAULT_TARGET: f64 = 0.7;

/// Finds the rows one short step at a time, as [`Search`] does.
pub struct Sizing {
    cluster: Vec<Machine>,
    last: Option<Machine>,
    problem: Problem,
    options: Options,
    search: Option<Search>,
    pub up_to: usize,
    sizes: Sizes,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sizes {
    /// For 1, 2, 3… machines, or why so few have no plan. They end early once more machines cannot lower the peak.
    pub rows: Vec<Result<Load, String>>,
    /// The handler that is heaviest with the fastest core to itself, and that load.
    pub floor: Option<(HandlerId, f64)>,
    pub may_shard: bool,
    /// The fewest machines at which that handler alone sets the rules' peak, and more would not ease the readers.
    pub saturated_at: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Load {
    /// With the readers and the sink.
    pub peak: f64,
    pub bottleneck: Bottleneck,
    /// The most that it sustains; absent without events.
    pub events_per_second: Option<f64>,
    pub total: f64,
    pub replication: f64,
    /// Of the machine that needs most.
    pub memory_mb: f64,
}

impl Sizes {
    /// The fewest machines that keep the busiest core at or under the target.
    pub fn fewest(&self, target: f64) -> Option<usize> {
        self.rows.iter().position(|row| row.as_ref().is_ok_and(|load| load.peak <= target)).map(|i| i + 1)
    }
}

/// Runs a [`Sizing`] to its end.
#[cfg(test)]
pub fn size(problem: &Problem, options: &Options, up_to: usize) -> Sizes {
    let mut sizing = Sizing::new(problem, options, up_to);
    while sizing.step() {}
    sizing.sizes
}

impl Sizing {
    /// A cluster of n machines is the first n of the problem's, those with pins before the others, continued with copies of its last.
    /// Only the `engine` model says what share of a core a load is, so of the options just seed, effort and `no_shards` count.
    pub fn new(problem: &Problem, options: &Options, up_to: usize) -> Self {
        let (strategy, model, objective) = (Strategy::Search, Model::Engine, Objective::Peak);
        let pinned: BTreeSet<usize> = problem.handlers.iter().filter_map(|handler| Some(handler.on?.0)).collect();
        let others = (0..problem.machines.len()).filter(|m| !pinned.contains(m));
        let mut bare = Problem { machines: Vec::new(), ..problem.clone() };
        for on in bare.handlers.iter_mut().filter_map(|handler| handler.on.as_mut()) {
            on.0 = pinned.range(..on.0).count();
        }
        Self {
            cluster: pinned.iter().copied().chain(others).map(|m| problem.machines[m].clone()).collect(),
            last: problem.machines.last().cloned(),
            problem: bare,
            options: Options { strategy, model, objective, earlier: None, ..options.clone() },
            search: None,
            up_to,
            sizes: Sizes {
                rows: Vec::new(),
                floor: heaviest_handler(problem, model, !options.no_shards),
                may_shard: !options.no_shards,
                saturated_at: None,
            },
        }
    }

    /// Does a little work; false once there is none left.
    pub fn step(&mut self) -> bool {
        if let Some(search) = &mut self.search {
            if !search.step() {
                let (flat, cores) = search.best().flat(&self.problem, Model::Engine);
                let found = figures(&flat, &cores, Model::Engine);
                let all = Throughput::of(&flat, &cores, &found);
                self.sizes.rows.push(Ok(self.no_worse_than_before(&found, &all)));
                let floor = self.sizes.floor.map_or(0.0, |(_, load)| load) * (1.0 + 1e-9);
                self.sizes.saturated_at = (found.peak <= floor && !all.wants_cores).then_some(self.sizes.rows.len());
                self.search = None;
            }
            return true;
        }
        let count = self.sizes.rows.len();
        let more = self.cluster.get(count).cloned();
        let copy = || self.last.as_ref().map(|last| Machine { name: format!("machine {}", count + 1), ..last.clone() });
        let Some(machine) = more.or_else(copy).filter(|_| count < self.up_to && self.sizes.saturated_at.is_none())
        else {
            return false;
        };
        self.problem.machines.push(machine);
        let search = || Search::new(&self.problem, &self.options).map_err(|error| error.message);
        match self.pinned_beyond().map_or_else(search, Err) {
            Ok(search) => self.search = Some(search),
            Err(cause) => self.sizes.rows.push(Err(cause)),
        }
        true
    }

    /// From 0 to 1.
    pub fn progress(&self) -> f64 {
        (self.sizes.rows.len() as f64 + self.search.as_ref().map_or(0.0, Search::progress)) / self.up_to.max(1) as f64
    }

    pub fn sizes(&self) -> &Sizes {
        &self.sizes
    }

    fn pinned_beyond(&self) -> Option<String> {
        self.problem.handlers.iter().find_map(|handler| {
            let on = handler.on.filter(|on| on.0 >= self.problem.machines.len())?;
            Some(format!("handler \"{}\" is `on` {}", handler.name, self.cluster[on.0].name))
        })
    }

    /// A machine can always be left idle, so a larger cluster never has to do worse.
    fn no_worse_than_before(&self, found: &Figures, all: &Throughput) -> Load {
        match self.sizes.rows.last() {
            Some(Ok(before)) if before.peak < all.peak => *before,
            _ => Load {
                peak: all.peak,
                bottleneck: all.bottleneck,
                events_per_second: all.events_per_second(&self.problem.io),
                total: found.total + all.readers.iter().fold(all.sink.1, |sum, reader| sum + reader.1),
                replication: found.replication,
                memory_mb: found.memory.iter().map(|memory| memory.mb).fold(0.0, f64::max),
            },
        }
    }
}
