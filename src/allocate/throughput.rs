//! What a placement of rules sustains once its readers and its sink are counted, and where those run.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use serde::{Deserialize, Serialize};

use super::{Core, Figures, Handler, MachineId, Model, Objective, Options, Problem, Strategy};

/// Each has a link to every rules task.
const MOST_READERS: usize = 256;
/// More readers have to lower the peak to this share.
const GAIN: f64 = 0.95;

/// The work outside the rules tasks.
#[derive(Clone, Debug, Default)]
pub struct Io {
    /// In the order in which the readers take turns at their partitions.
    pub topics: Vec<Topic>,
    /// Seconds of a reference core to read, check and send an event.
    pub read_seconds: f64,
    /// The share of a reference core that writing all detections takes.
    pub sink: f64,
}

/// Or the files of one stream.
#[derive(Clone, Copy, Debug)]
pub struct Topic {
    pub rate: f64,
    /// Absent unless the user gives them.
    pub partitions: Option<usize>,
}

/// The largest part of the load where that is highest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Bottleneck {
    #[default]
    Rules,
    /// More cores would allow more of them.
    Readers,
    /// A reader, of which there can be no more.
    Partitions,
    Sink,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Throughput {
    /// Each with its share of a core there.
    pub readers: Vec<(MachineId, f64)>,
    pub sink: (MachineId, f64),
    /// The largest load of a task, or of a machine's tasks divided among its cores.
    pub peak: f64,
    /// Where that is.
    pub machine: MachineId,
    pub bottleneck: Bottleneck,
    /// A reader there could move to another core, or be split.
    pub wants_cores: bool,
}

impl Io {
    /// Events a second.
    pub fn rate(&self) -> f64 {
        self.topics.iter().fold(0.0, |sum, topic| sum + topic.rate)
    }

    /// Of a reference core.
    pub fn load(&self) -> f64 {
        self.rate() * self.read_seconds + self.sink
    }

    /// Otherwise one reader runs beside the sink.
    pub fn has_partitions(&self) -> bool {
        self.topics.iter().any(|topic| topic.partitions.is_some())
    }

    /// The sink's machine. With partitions it is the cluster's first, on which the search keeps room for it.
    fn home(&self, cores: &[Core]) -> MachineId {
        if self.has_partitions() { MachineId(0) } else { first_with_rules(cores) }
    }

    pub fn most_readers(&self) -> usize {
        let partitions = self.topics.iter().map(|topic| topic.partitions.unwrap_or(1)).sum();
        if self.has_partitions() { MOST_READERS.min(partitions) } else { 1 }
    }

    /// The load of the busiest reader, or of the sink, that no number of machines lowers.
    pub fn floor(&self) -> f64 {
        self.reader_loads(self.most_readers()).into_iter().fold(self.sink, f64::max)
    }

    fn reader_loads(&self, readers: usize) -> Vec<f64> {
        let (mut loads, mut next) = (vec![0.0; readers], 0);
        for topic in &self.topics {
            let partitions = topic.partitions.unwrap_or(1);
            let each = topic.rate * self.read_seconds / partitions as f64;
            for turn in 0..partitions.min(readers) {
                loads[(next + turn) % readers] += each * (partitions - turn).div_ceil(readers) as f64;
            }
            next = (next + partitions) % readers;
        }
        loads
    }
}

impl Problem {
    /// The sink as one more handler, for a search that has to keep room for it.
    ///
    /// It gets no more work than the other cores have on average. Otherwise it would set the peak, and leave the search
    /// no reason to balance the rules, although its load is the least certain and a topic takes it away.
    pub(super) fn sink_to_place(&self, options: &Options) -> Option<Handler> {
        let aims_at_peak =
            (options.strategy, options.model, options.objective) == (Strategy::Search, Model::Engine, Objective::Peak);
        if !(aims_at_peak && self.io.has_partitions() && self.io.sink > 0.0) {
            return None;
        }
        let own = self.machines.first()?.speed;
        let others = self.machines.iter().map(|machine| machine.speed * machine.cores as f64).sum::<f64>() - own;
        let rules: f64 = self.handlers.iter().map(|handler| handler.work).sum();
        let work = self.io.sink.min((rules + self.io.rate() * self.delivery_seconds()) * own / others);
        Some(Handler { name: "the sink".to_owned(), work, on: Some(MachineId(0)), ..Handler::default() })
    }
}

/// The rules tasks of one machine.
#[derive(Clone, Copy, Default)]
struct Rules {
    total: f64,
    busiest: f64,
}

impl Throughput {
    /// With the fewest readers that come near the lowest peak. `figures` are those of `cores`, under the `engine` model.
    pub fn of(problem: &Problem, cores: &[Core], figures: &Figures) -> Self {
        let all_cores: usize = problem.machines.iter().map(|machine| machine.cores).sum();
        let most = problem.io.most_readers().min(all_cores);
        let counts = (1..=16).chain([24, 32, 48, 64, 96, 128, problem.machines.len(), most]);
        let counts: BTreeSet<usize> = counts.filter(|&count| count <= most).collect();
        let (rules, home) = (by_machine(problem, figures), problem.io.home(cores));
        let mut all: Vec<Self> = counts
            .into_iter()
            .map(|count| Self::with(problem, &rules, home, count, problem.io.has_partitions()))
            .collect();
        let lowest = all.iter().map(|each| each.peak).fold(f64::INFINITY, f64::min);
        let busiest = rules.iter().map(|rules| rules.busiest).fold(0.0, f64::max);
        // Nor is the sink's load a reason to spare readers.
        let beside_the_sink = |each: &Self| match each.bottleneck {
            _ if each.peak * GAIN > lowest => f64::INFINITY,
            Bottleneck::Sink => busiest + each.readers.iter().map(|reader| reader.1).fold(0.0, f64::max),
            _ => each.peak,
        };
        let least = all.iter().map(beside_the_sink).fold(f64::INFINITY, f64::min);
        all.swap_remove(all.iter().position(|each| beside_the_sink(each) * GAIN <= least).unwrap_or(0))
    }

    /// With one reader, beside the sink.
    pub fn unspread(problem: &Problem, cores: &[Core], figures: &Figures) -> Self {
        Self::with(problem, &by_machine(problem, figures), first_with_rules(cores), 1, false)
    }

    /// The rate at which the peak would be a whole core, if all loads grew with the rates. Absent without events.
    pub fn events_per_second(&self, io: &Io) -> Option<f64> {
        Some(io.rate() / self.peak).filter(|rate| rate.is_normal())
    }

    fn with(problem: &Problem, rules: &[Rules], home: MachineId, count: usize, may_spread: bool) -> Self {
        let machines = &problem.machines;
        let sink = (home, problem.io.sink / machines[home.0].speed);
        let mut totals: Vec<f64> = rules.iter().map(|rules| rules.total).collect();
        totals[home.0] += sink.1;
        let loads = problem.io.reader_loads(count);
        let mut heaviest_first: Vec<usize> = (0..count).collect();
        heaviest_first.sort_by(|&one, &other| loads[other].total_cmp(&loads[one]));
        // By how full one more reader would make it. Numbers that are not negative have the order of their bits.
        let usual = loads[heaviest_first[0]];
        let entry = |m: usize, total: f64| {
            Reverse((((total + usual / machines[m].speed) / machines[m].cores as f64).to_bits(), m))
        };
        let allowed = (0..machines.len()).filter(|&m| may_spread || m == home.0);
        let mut roomiest: BinaryHeap<_> = allowed.map(|m| entry(m, totals[m])).collect();
        let mut readers = vec![(home, 0.0); count];
        for reader in heaviest_first {
            let m = roomiest.pop().map_or(home.0, |Reverse((_, m))| m);
            readers[reader] = (MachineId(m), loads[reader] / machines[m].speed);
            totals[m] += readers[reader].1;
            roomiest.push(entry(m, totals[m]));
        }

        let reading = if count < problem.io.most_readers() { Bottleneck::Readers } else { Bottleneck::Partitions };
        let mut largest: Vec<_> = rules.iter().map(|rules| (rules.busiest, Bottleneck::Rules)).collect();
        for ((machine, load), kind) in readers.iter().map(|&reader| (reader, reading)).chain([(sink, Bottleneck::Sink)])
        {
            if load > largest[machine.0].0 {
                largest[machine.0] = (load, kind);
            }
        }
        let peak_of = |m: usize| largest[m].0.max(totals[m] / machines[m].cores as f64);
        let m = (0..machines.len()).rev().max_by(|&one, &other| peak_of(one).total_cmp(&peak_of(other))).unwrap_or(0);
        let (peak, (alone, bottleneck)) = (peak_of(m), largest[m]);
        let could_move = may_spread && peak > alone && readers.iter().any(|reader| reader.0.0 == m);
        let wants_cores = could_move || bottleneck == Bottleneck::Readers;
        Self { readers, sink, peak, machine: MachineId(m), bottleneck, wants_cores }
    }
}

fn by_machine(problem: &Problem, figures: &Figures) -> Vec<Rules> {
    let mut all = vec![Rules::default(); problem.machines.len()];
    for core in &figures.loads {
        let rules = &mut all[core.core.machine.0];
        *rules = Rules { total: rules.total + core.load, busiest: rules.busiest.max(core.load) };
    }
    all
}

fn first_with_rules(cores: &[Core]) -> MachineId {
    cores.iter().map(|core| core.machine).min().unwrap_or(MachineId(0))
}
