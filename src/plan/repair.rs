//! Fits a stored plan to today's ties and keys with the fewest moves, and keeps its sessions as far as that is safe.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::stored::{Stored, StoredGroup};
use crate::allocate::{self, Core, Model, Shards};
use crate::analyse::{Analysis, HandlerId, RuleId};
use crate::diagnostic::{Diagnostic, some_of};
use crate::project::Project;
use crate::source::Span;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Place {
    Whole(Core),
    /// An index into the groups.
    Shards(usize),
}

/// A rule that was moved by hand is in no session.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Position {
    place: Place,
    session: Option<usize>,
}

pub struct Repaired {
    /// By handler: its core, and a number that the whole handlers of one session share.
    pub cores: Vec<Core>,
    pub sessions: Vec<usize>,
    pub shards: Vec<Shards>,
    /// A warning for each repair, whose help names the moves.
    pub repairs: Vec<Diagnostic>,
}

pub struct Placement<'a> {
    project: &'a Project,
    analysis: &'a Analysis,
    stored: &'a Stored,
    groups: &'a [StoredGroup<'a>],
    /// By rule; none for one that the plan does not have.
    positions: Vec<Option<Position>>,
    /// By group: the key that most of its rules have today, unless its own still suits them all.
    families: Vec<Option<usize>>,
    /// By stored session: its id, and whether it was bounded.
    kinds: Vec<(&'a str, bool)>,
}

/// The most frequent item, or the least of several.
fn commonest<T: Copy + Ord>(items: impl Iterator<Item = T>) -> Option<T> {
    let mut counts = BTreeMap::new();
    items.for_each(|item| *counts.entry(item).or_insert(0) += 1);
    counts.into_iter().min_by_key(|&(item, count)| (Reverse(count), item)).map(|(item, _)| item)
}

impl<'a> Placement<'a> {
    pub fn new(
        project: &'a Project,
        analysis: &'a Analysis,
        stored: &'a Stored,
        places: &BTreeMap<&str, Core>,
        groups: &'a [StoredGroup<'a>],
    ) -> Self {
        let sessions = stored.sessions_by_rule();
        let mut positions: BTreeMap<&str, Position> = BTreeMap::new();
        for (&rule, &core) in places {
            let session = sessions.get(&(core.machine, rule)).copied();
            positions.insert(rule, Position { place: Place::Whole(core), session });
        }
        let mut families = Vec::new();
        let handlers: BTreeMap<&str, HandlerId> =
            analysis.rules.iter().map(|rule| (&*rule.name, rule.handler)).collect();
        for (number, group) in groups.iter().enumerate() {
            positions.extend(
                group.rules.iter().map(|&rule| (rule, Position { place: Place::Shards(number), session: None })),
            );
            let keyed = group.rules.iter().filter_map(|rule| analysis.keyed(*handlers.get(rule)?));
            families.push(commonest(keyed.map(|keyed| keyed.family)).filter(|_| !group.has_safe_keys(analysis)));
        }
        let positions = analysis.rules.iter().map(|rule| positions.get(&*rule.name).copied()).collect();
        Self { project, analysis, stored, groups, positions, families, kinds: stored.kinds() }
    }

    /// What is unsafe in it, for a plan that is only made from it, and may lack rules.
    pub fn faults(&self) -> Vec<Diagnostic> {
        let faults = (0..self.analysis.handlers.len()).filter_map(|h| self.fault(h));
        faults.map(|fault| fault.help("the new plan does not")).collect()
    }

    /// The plan must have every rule. `handlers` tell of the pins.
    pub fn repair(&self, handlers: &[allocate::Handler]) -> Repaired {
        let mut repairs = Vec::new();
        let mut positions: Vec<Position> = (0..handlers.len()).map(|h| self.choose(h, &handlers[h])).collect();
        for (h, &position) in positions.iter().enumerate() {
            repairs.extend(self.fault(h).map(|fault| fault.help(self.moves(h, position))));
        }
        repairs.extend(self.free_replays(&mut positions));
        let mut shards: Vec<Shards> =
            self.groups.iter().map(|group| Shards { handlers: Vec::new(), cores: group.cores.clone() }).collect();
        let mut cores = Vec::new();
        for (h, position) in positions.iter().enumerate() {
            cores.push(match position.place {
                Place::Whole(core) => core,
                Place::Shards(group) => {
                    shards[group].handlers.push(allocate::HandlerId(h));
                    shards[group].cores[0]
                }
            });
        }
        shards.retain(|shards| !shards.handlers.is_empty());
        Repaired { cores, sessions: self.sessions(&positions), shards, repairs }
    }

    fn positions_of(&self, h: usize) -> impl Iterator<Item = (RuleId, Position)> + Clone {
        self.analysis.handlers[h].rules.iter().filter_map(|&rule| Some((rule, self.positions[rule.0]?)))
    }

    /// Why the handler cannot run in this place.
    fn objection(&self, h: usize, place: Place) -> Option<(Span, String)> {
        let (Place::Shards(group), analysis) = (place, self.analysis) else { return None };
        let span = analysis.rules[analysis.handlers[h].rules[0].0].span;
        match &analysis.keys.verdicts[h] {
            _ if self.stored.method().is_some_and(|method| method.model == Model::Paper) => {
                Some((span, "the paper's model has no shards".to_owned()))
            }
            Err(all) => Some((all[0].party.span, all[0].reason(&analysis.rules, &self.project.sources))),
            Ok(own) if self.families[group].is_some_and(|family| family != own.family) => {
                Some((span, "it needs another key than the rules beside it".to_owned()))
            }
            Ok(_) => None,
        }
    }

    fn fault(&self, h: usize) -> Option<Diagnostic> {
        let (rules, sources) = (&self.analysis.rules, &self.project.sources);
        let is_split = |one: RuleId, other: RuleId| {
            self.positions[one.0].zip(self.positions[other.0]).is_some_and(|(one, other)| {
                one.place != other.place || one.session.zip(other.session).is_some_and(|(one, other)| one != other)
            })
        };
        let (span, message) =
            match self.analysis.handlers[h].ties.iter().find(|tie| is_split(tie.actor.rule, tie.affected.rule)) {
                Some(tie) => {
                    (tie.actor.span, format!("splits rules that must share a session: {}", tie.reason(rules, sources)))
                }
                None => self.positions_of(h).find_map(|(rule, position)| {
                    let (span, why) = self.objection(h, position.place)?;
                    Some((span, format!("shards the rule \"{}\", but {why}", rules[rule.0].name)))
                })?,
            };
        Some(Diagnostic::warning("plan-repaired", span, format!("the stored plan {message}")))
    }

    /// Where most of its rules are, among the places that it may have.
    fn choose(&self, h: usize, handler: &allocate::Handler) -> Position {
        let own = self.positions_of(h).map(|(_, position)| position);
        let stored: BTreeSet<Place> = own.clone().map(|position| position.place).collect();
        let allowed: BTreeSet<Place> = stored.iter().copied().filter(|&it| self.objection(h, it).is_none()).collect();
        let places = own.clone().map(|position| position.place).filter(|place| allowed.contains(place));
        let is_pinned = |core: &Core| handler.on == Some(core.machine);
        let place = commonest(places.clone().filter(|place| matches!(place, Place::Whole(core) if is_pinned(core))));
        let place = place.or_else(|| commonest(places)).unwrap_or_else(|| {
            let Some(&Place::Shards(group)) = stored.first() else { unreachable!("every core is allowed") };
            // In turn, so that a group's handlers do not all fall to one core.
            let cores = &self.groups[group].cores;
            Place::Whole(cores.iter().copied().find(is_pinned).unwrap_or(cores[h % cores.len()]))
        });
        Position {
            place,
            session: commonest(own.filter(|position| position.place == place).filter_map(|position| position.session)),
        }
    }

    /// A session is replayed only if all its handlers are bounded, so those that have changed their kind leave one
    /// that would otherwise be restored inexactly.
    fn free_replays(&self, positions: &mut [Position]) -> Vec<Diagnostic> {
        let Analysis { recovery, handlers, rules, .. } = self.analysis;
        let having = |test: &dyn Fn(usize) -> bool| -> BTreeSet<usize> {
            (0..positions.len()).filter(|&h| test(h)).filter_map(|h| positions[h].session).collect()
        };
        let needs_replay = |h: usize| recovery[h].is_bounded() && recovery[h].inexact.is_some();
        let replayed = having(&needs_replay);
        let mixed = &replayed & &having(&|h| !recovery[h].is_bounded());
        let mut repairs = Vec::new();
        for (h, position) in positions.iter_mut().enumerate() {
            let Some((id, was_bounded)) = position.session.filter(|it| mixed.contains(it)).map(|it| self.kinds[it])
            else {
                continue;
            };
            if if was_bounded { !recovery[h].is_bounded() } else { needs_replay(h) } {
                position.session = None;
                let rule = &rules[handlers[h].rules[0].0];
                let message = format!(
                    "the stored plan's session `{id}` joins rules that need a replay to others that none can rebuild"
                );
                let help = format!("the handler of \"{}\" moves to another session on its core", rule.name);
                repairs.push(Diagnostic::warning("plan-repaired", rule.span, message).help(help));
            }
        }
        repairs
    }

    /// A handler without a session joins one of its own kind on its core, or else begins one.
    fn sessions(&self, positions: &[Position]) -> Vec<usize> {
        let kind = |h: usize| {
            let base = self.analysis.rules[self.analysis.handlers[h].rules[0].0].base;
            (positions[h].place, base, self.analysis.recovery[h].is_bounded())
        };
        let in_sessions = || (0..positions.len()).filter_map(|h| Some((h, positions[h].session?)));
        let unbounded: BTreeSet<usize> =
            in_sessions().filter(|&(h, _)| !kind(h).2).map(|(_, session)| session).collect();
        let typical = in_sessions().filter(|&(h, session)| kind(h).2 != unbounded.contains(&session));
        let by_kind: BTreeMap<_, usize> = typical.map(|(h, session)| (kind(h), session)).collect();
        let fresh = |h: usize| usize::MAX - usize::from(!kind(h).2);
        (0..positions.len())
            .map(|h| positions[h].session.or(by_kind.get(&kind(h)).copied()).unwrap_or(fresh(h)))
            .collect()
    }

    fn moves(&self, h: usize, to: Position) -> String {
        let mut moved: BTreeMap<Position, Vec<&str>> = BTreeMap::new();
        for (rule, from) in self.positions_of(h) {
            if from.place != to.place || from.session.is_some_and(|session| Some(session) != to.session) {
                moved.entry(from).or_default().push(&self.analysis.rules[rule.0].name);
            }
        }
        let describe = |position: Position| match (position.place, position.session) {
            (Place::Shards(group), _) => format!("{} shards", self.groups[group].cores.len()),
            (Place::Whole(core), None) => format!("`{}`", self.stored.machine_name(core.machine)),
            (Place::Whole(core), Some(session)) => {
                format!("`{}` (session {})", self.stored.machine_name(core.machine), self.kinds[session].0)
            }
        };
        let moves = moved.iter().map(|(&from, rules)| format!("{} from {}", some_of(rules), describe(from)));
        format!("it is repaired by moving {} to {}", moves.collect::<Vec<_>>().join(", and "), describe(to))
    }
}
