//! The choices of shards that are worth trying, those with fewer sessions first.

use std::collections::{BTreeMap, BTreeSet};

use super::key::KeyId;
use super::split::Group;
use crate::allocate::{Earlier, HandlerId, Model, Objective, Options, Problem, SliceId, Strategy};

/// No shard is made with less than this share of a core's fair load.
const SMALLEST: f64 = 0.1;
/// A handler with more than this share of a core's fair load is hard to fit in whole.
const HEAVY: f64 = 0.5;

/// Never empty. Only the peak of the `engine` model gains from shards, and only `search` looks for the gain.
pub fn candidates(problem: &Problem, options: &Options) -> Vec<Vec<Group>> {
    if options.no_shards || options.model == Model::Paper || problem.keys.is_empty() {
        return vec![Vec::new()];
    }
    let choice = Choice::new(problem);
    let mut found = Vec::from_iter(options.earlier.iter().map(|earlier| choice.kept(earlier)));
    let is_free = options.earlier.as_ref().is_none_or(|earlier| earlier.max_moves.is_none());
    found.push(Vec::new());
    if options.strategy == Strategy::Search && options.objective == Objective::Peak && is_free {
        found.extend(choice.all(problem.sink_to_place(options).map_or(0.0, |sink| sink.work)));
    } else {
        found.truncate(1);
    }
    let mut distinct: Vec<Vec<Group>> = Vec::new();
    for mut groups in found {
        choice.add_insisted(&mut groups);
        groups.retain(|group| group.count > 1);
        if !distinct.contains(&groups) {
            distinct.push(groups);
        }
    }
    distinct
}

struct Choice<'a> {
    problem: &'a Problem,
    families: BTreeMap<KeyId, Vec<HandlerId>>,
    /// How many equal shards give each core a share that fits its speed.
    units: usize,
    /// The load of one of them, if all the work split evenly.
    fair: f64,
}

impl<'a> Choice<'a> {
    fn new(problem: &'a Problem) -> Self {
        let mut families: BTreeMap<KeyId, Vec<HandlerId>> = BTreeMap::new();
        for (h, handler) in problem.handlers.iter().enumerate() {
            handler.key.into_iter().for_each(|key| families.entry(key).or_default().push(HandlerId(h)));
        }
        let cores: usize = problem.machines.iter().map(|machine| machine.cores).sum();
        let slowest = problem.machines.iter().map(|machine| machine.speed).fold(f64::INFINITY, f64::min);
        let speed: f64 = problem.machines.iter().map(|machine| machine.speed * machine.cores as f64).sum();
        let units = (libm::round(speed / slowest) as usize).clamp(cores, 4 * cores).max(1);
        let mut choice = Self { problem, families, units, fair: 0.0 };
        choice.fair = choice.load(&(0..problem.handlers.len()).map(HandlerId).collect::<Vec<_>>()) / units as f64;
        choice
    }

    /// Of these handlers together, on one reference core.
    fn load(&self, handlers: &[HandlerId]) -> f64 {
        let members = || handlers.iter().map(|h| &self.problem.handlers[h.0]);
        let slices: BTreeSet<&SliceId> = members().flat_map(|handler| &handler.slices).collect();
        let rate = slices.into_iter().map(|slice| self.problem.slices[slice.0].rate).sum();
        Model::Engine.load(rate, self.problem.delivery_seconds(), members().map(|handler| handler.work).sum())
    }

    /// How many times the load holds this share of a fair one, rounded up.
    fn fill(&self, load: f64, share: f64) -> usize {
        libm::ceil(load / (self.fair * share)) as usize
    }

    fn free(&self) -> impl Iterator<Item = (KeyId, &Vec<HandlerId>)> {
        let families = self.families.iter().map(|(&key, handlers)| (key, handlers));
        families.filter(|(key, _)| !self.problem.keys[key.0].is_insisted)
    }

    fn group(&self, key: KeyId, handlers: Vec<HandlerId>, count: usize) -> Group {
        let count = count.min(self.fill(self.load(&handlers), SMALLEST)).min(self.problem.keys[key.0].most_shards());
        Group { handlers, count }
    }

    fn all(&self, sink: f64) -> Vec<Vec<Group>> {
        if self.units == 1 {
            return Vec::new();
        }
        let heavy = self.free().map(|(key, handlers)| {
            let heavy: Vec<_> = handlers.iter().copied().filter(|&h| self.load(&[h]) > HEAVY * self.fair).collect();
            let count = self.fill(self.load(&heavy), HEAVY).min(self.units);
            self.group(key, heavy, count)
        });
        // Handlers without a key may need cores to themselves, and the sink one.
        let handlers = (0..self.problem.handlers.len()).map(HandlerId);
        let rest = self.load(&handlers.filter(|h| self.problem.handlers[h.0].key.is_none()).collect::<Vec<_>>());
        let spare = self.units.saturating_sub(self.fill(rest + sink.min(self.fair), 1.0));
        let mut counts = vec![spare, (spare + 1).min(self.units), self.units, 2 * self.units, 4 * self.units];
        counts.extend(self.beside_sink(sink));
        counts.sort_unstable();
        let even = counts
            .into_iter()
            .map(|count| self.free().map(|(key, handlers)| self.group(key, handlers.clone(), count)).collect());
        let parted = self.free().flat_map(|(key, handlers)| self.around_hot_key(key, handlers));
        std::iter::once(heavy.collect()).chain(even).chain([parted.collect()]).collect()
    }

    /// Numbers of shards that give each core two, three or four, and the sink's core as many as fit beside it.
    fn beside_sink(&self, sink: f64) -> impl Iterator<Item = usize> {
        let room = 1.0 - sink / (self.fair + sink / self.units as f64);
        (2..=4).filter_map(move |each| {
            let beside = libm::round(each as f64 * room) as usize;
            (1..each).contains(&beside).then(|| each * (self.units - 1) + beside)
        })
    }

    /// One key's events cannot be parted, but the rules that they go to can. Neighbours in a group read alike.
    fn around_hot_key(&self, key: KeyId, handlers: &[HandlerId]) -> Vec<Group> {
        let hot = self.load(handlers) * self.problem.keys[key.0].least_share();
        let parts = if hot > self.fair { self.fill(hot, HEAVY).min(self.units) } else { 1 };
        let mut sorted = handlers.to_vec();
        sorted.sort_by_key(|h| &self.problem.handlers[h.0].slices);
        let (all, mut done) = (sorted.iter().map(|&h| self.load(&[h])).sum::<f64>(), 0.0);
        let mut groups = vec![Vec::new(); parts];
        for h in sorted {
            let own = self.load(&[h]);
            groups[(((done + own / 2.0) / all * parts as f64) as usize).min(parts - 1)].push(h);
            done += own;
        }
        groups.iter_mut().for_each(|group| group.sort_unstable());
        groups.into_iter().map(|group| self.group(key, group, self.units)).collect()
    }

    /// The earlier shards, as far as their handlers still share a key. A new handler joins the first with its key.
    fn kept(&self, earlier: &Earlier) -> Vec<Group> {
        let placed: BTreeSet<&HandlerId> = earlier.shards.iter().flat_map(|shards| &shards.handlers).collect();
        let is_new = |h: &HandlerId| !placed.contains(h) && earlier.core_of(self.problem, *h).is_none();
        let (mut groups, mut seen) = (Vec::new(), BTreeSet::new());
        for before in &earlier.shards {
            let Some(key) = before.handlers.iter().find_map(|h| self.problem.handlers[h.0].key) else { continue };
            let takes_new = seen.insert(key);
            let stays = |h: &HandlerId| before.handlers.binary_search(h).is_ok() || (takes_new && is_new(h));
            groups.push(Group {
                handlers: self.families[&key].iter().copied().filter(stays).collect(),
                count: before.cores.len(),
            });
        }
        groups
    }

    fn add_insisted(&self, groups: &mut Vec<Group>) {
        for (key, handlers) in self.families.iter().filter(|(key, _)| self.problem.keys[key.0].is_insisted) {
            if groups.iter().all(|group| group.handlers != *handlers) {
                let on = handlers.iter().find_map(|h| self.problem.handlers[h.0].on);
                let count = on.map_or(self.units, |on| self.problem.machines[on.0].cores);
                let key = &self.problem.keys[key.0];
                groups.push(Group {
                    handlers: handlers.clone(),
                    count: key.count.unwrap_or(count.min(key.most_shards())),
                });
            }
        }
    }
}
