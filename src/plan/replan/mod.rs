//! Planning from an earlier plan: where it had today's handlers, and what a new plan changes.

mod keeping;

use std::collections::BTreeMap;

pub use keeping::Held;

use super::Plan;
pub use super::change::{Before, Change, Fate, Move, Place, Resharded};
use super::continuing::Choices;
use super::repair::Placement;
use super::stored::Stored;
use crate::allocate::{self, Allocation, Core, Earlier, Handler, HandlerId, MachineId, Model, Problem, Shards, Split};
use crate::analyse::Analysis;
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::source::FileId;

/// A stored plan, which may be for other rules, rates and machines.
pub struct EarlierPlan {
    pub(super) stored: Stored,
    pub(super) file: FileId,
    pub(super) choices: Choices,
    /// By handler: its rules on each core of the stored plan, the core with most first. New ties can join several.
    held: Vec<Vec<(Core, Vec<String>)>>,
    /// Today's handlers that ran as shards.
    shards: Vec<Shards>,
    /// By handler, for those in `shards`.
    rules: BTreeMap<HandlerId, Vec<String>>,
    machines: Vec<allocate::Machine>,
    /// A warning for each handler that it splits or shards, though that is unsafe today.
    pub faults: Vec<Diagnostic>,
}

impl EarlierPlan {
    /// `file` is the plan's text among the project's sources.
    pub fn new(project: &Project, analysis: &Analysis, stored: Stored, file: FileId) -> Result<Self, Diagnostic> {
        let places = stored.places(&project.sources, file)?;
        let held = analysis.handlers.iter().map(|handler| {
            let mut held: BTreeMap<Core, Vec<String>> = BTreeMap::new();
            for name in handler.rules.iter().map(|rule| &analysis.rules[rule.0].name) {
                if let Some(&core) = places.get(name.as_str()) {
                    held.entry(core).or_default().push(name.clone());
                }
            }
            let mut held: Vec<_> = held.into_iter().collect();
            held.sort_by_key(|(_, rules)| std::cmp::Reverse(rules.len()));
            held
        });
        let held: Vec<Vec<_>> = held.collect();
        let groups = stored.groups(&project.sources, file, &places)?;
        let mut shards: Vec<Shards> =
            groups.iter().map(|group| Shards { handlers: Vec::new(), cores: group.cores.clone() }).collect();
        let mut rules = BTreeMap::new();
        for (h, handler) in analysis.handlers.iter().enumerate().filter(|(h, _)| held[*h].is_empty()) {
            let names = || handler.rules.iter().map(|rule| &analysis.rules[rule.0].name);
            if let Some(group) = groups.iter().position(|group| names().any(|name| group.rules.contains(name.as_str())))
            {
                shards[group].handlers.push(HandlerId(h));
                rules.insert(HandlerId(h), names().cloned().collect());
            }
        }
        shards.retain(|shards| !shards.handlers.is_empty());
        let faults = Placement::new(project, analysis, &stored, &places, &groups).faults();
        let choices = Choices::of(analysis, &groups);
        Ok(Self { choices, held, shards, rules, machines: stored.machines(project), faults, stored, file })
    }

    /// Its machines, with what the project says of them.
    pub fn machines(&self) -> &[allocate::Machine] {
        &self.machines
    }

    /// For the allocator's options. Machines are known by their names.
    pub fn allocation(&self, problem: &Problem, max_moves: Option<usize>) -> Earlier {
        let ids: BTreeMap<&String, usize> = problem.machines.iter().map(|machine| &machine.name).zip(0..).collect();
        let today = |core: &Core| {
            let machine = MachineId(*ids.get(&self.machines[core.machine.0].name)?);
            Some(Core { machine, index: core.index }).filter(|&core| problem.has_core(core))
        };
        let shards = |shards: &Shards| Shards {
            handlers: shards.handlers.clone(),
            cores: shards.cores.iter().map(today).collect(),
        };
        Earlier {
            cores: self.held.iter().map(|held| held.iter().find_map(|(core, _)| today(core))).collect(),
            shards: self.shards.iter().map(shards).collect(),
            max_moves,
        }
    }

    /// Gives the sessions of the plan for this allocation their earlier ids, and lists its moves.
    pub fn relate(&self, plan: &mut Plan, problem: &Problem, allocation: &Allocation) {
        self.choices.apply(&self.stored, plan);
        self.stored.keep_ids(plan);
        let split = Split::of(problem, &allocation.shards);
        let (earlier, mut moves) = (self.allocation(problem, None), Vec::new());
        let fates = self.fates(plan);
        let mut note =
            |handler: &Handler, (rules, shard): (Vec<String>, usize), from: Core, home: Option<Core>, to: Core| {
                let (from, to) = (place(&self.machines, from), place(&problem.machines, to));
                if from != to {
                    let forced = home.map(|home| place(&problem.machines, home)).as_ref() != Some(&from);
                    let state = rules.iter().map(|rule| fates[rule.as_str()][&shard]).max().unwrap_or(Fate::Kept);
                    let (handler, state_mb) = (handler.name.clone(), handler.state_mb);
                    moves.push(Move { handler, rules, from, to, state_mb, forced, state });
                }
            };
        let (flat, cores) = allocation.flat(problem, plan.model());
        let mut placed = flat.handlers.iter().zip(cores);
        for (&h, (handler, to)) in split.whole.iter().zip(&mut placed) {
            for (from, rules) in &self.held[h.0] {
                note(handler, (rules.clone(), 0), *from, earlier.core_of(problem, h), to);
            }
        }
        for group in &split.groups {
            let before = self.shards.iter().position(|before| group.continues(&before.handlers, before.cores.len()));
            for (index, (shard, to)) in placed.by_ref().take(group.count).enumerate() {
                let Some(before) = before else { continue };
                let rules = group.handlers.iter().filter_map(|h| self.rules.get(h)).flatten().cloned().collect();
                note(shard, (rules, index), self.shards[before].cores[index], earlier.shards[before].cores[index], to);
            }
        }
        let (before, resharded) = (self.cost(problem, plan.model()), self.resharded(problem, &allocation.shards));
        let worst = |h: usize| {
            let whole = self.held[h].iter().flat_map(|(_, rules)| rules);
            let earlier = whole.chain(self.rules.get(&HandlerId(h)).into_iter().flatten());
            earlier.flat_map(|rule| fates[rule.as_str()].values()).max().copied()
        };
        let [warmed, lost] = [Fate::Warmed, Fate::Lost].map(|fate| {
            let handlers = problem.handlers.iter().enumerate().filter(|&(h, _)| worst(h) == Some(fate));
            handlers.map(|(_, handler)| handler.name.clone()).collect()
        });
        plan.change = Some(Change { before, moves, resharded, warmed, lost });
    }

    /// By rule and shard.
    fn fates<'a>(&self, plan: &'a Plan) -> BTreeMap<&'a str, BTreeMap<usize, Fate>> {
        // Under the other model a session has other filters.
        let is_alike = self.stored.method().map(|method| method.model).unwrap_or_default() == plan.model();
        let (has_twin, mut fates) = (self.stored.has_twin(), BTreeMap::<_, BTreeMap<_, _>>::new());
        for session in plan.machines.iter().flat_map(|machine| &machine.sessions) {
            let fate = match (is_alike && !session.unsaved && has_twin(session), session.bounded) {
                (true, _) => Fate::Kept,
                (_, true) => Fate::Warmed,
                _ => Fate::Lost,
            };
            let shard = session.shard.as_ref().map_or(0, |shard| shard.index);
            session.rules.iter().for_each(|rule| _ = fates.entry(rule.as_str()).or_default().insert(shard, fate));
        }
        fates
    }

    fn resharded(&self, problem: &Problem, now: &[Shards]) -> Vec<Resharded> {
        let counts = |all: &[Shards]| -> BTreeMap<HandlerId, usize> {
            all.iter().flat_map(|shards| shards.handlers.iter().map(|&h| (h, shards.cores.len()))).collect()
        };
        let (before, now) = (counts(&self.shards), counts(now));
        let changed = problem.handlers.iter().enumerate().filter_map(|(h, handler)| {
            let from = before.get(&HandlerId(h)).copied().or(self.held[h].first().map(|_| 1))?;
            let to = now.get(&HandlerId(h)).copied().unwrap_or(1);
            (from != to).then(|| Resharded { handler: handler.name.clone(), from, to })
        });
        changed.collect()
    }

    fn cost(&self, problem: &Problem, model: Model) -> Before {
        let mut split = Split::of(problem, &self.shards);
        split.whole.retain(|h| !self.held[h.0].is_empty());
        let whole = split.whole.iter().map(|h| self.held[h.0][0].0);
        let cores: Vec<Core> = whole.chain(self.shards.iter().flat_map(|shards| shards.cores.clone())).collect();
        let mut then = Problem { machines: self.machines.clone(), ..split.flatten(problem, model).into_owned() };
        let speeds: BTreeMap<&String, f64> =
            problem.machines.iter().map(|machine| (&machine.name, machine.speed)).collect();
        // `--machines` overrides the speeds in cluster.json, and before and after have to be on one footing.
        for machine in &mut then.machines {
            machine.speed = speeds.get(&machine.name).copied().unwrap_or(machine.speed);
        }
        let figures = allocate::figures(&then, &cores, model);
        Before { total: figures.total, peak: figures.peak }
    }
}

fn place(machines: &[allocate::Machine], core: Core) -> Place {
    Place { machine: machines[core.machine.0].name.clone(), core: core.index }
}
