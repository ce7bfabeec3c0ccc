//! A `plan.json` as it is read back.

#![expect(dead_code, reason = "every key is known, to tell a misspelt one")]

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Deserialize;

use super::change::{Before, Move, Resharded};
use super::{Edge, Figures, Method, Plan, Session, Shard, Stream, Throughput};
use crate::allocate::{Core, Effort, MOST_SHARDS, Machine, MachineId, Model, Objective, Strategy};
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::project::json::{JsonFile, index};
use crate::project::limits::{MOST_CORES, MOST_MACHINES, MOST_STREAMS};
use crate::source::{FileId, Sources, Span};

/// Which machine runs which rules, and which streams reach it. Only the placement is taken from this file: edges and
/// figures are worked out again, since the rules may have changed.
#[derive(Deserialize, JsonSchema)]
pub struct Stored {
    #[serde(rename = "$schema")]
    schema: Option<String>,
    format: Option<u64>,
    strategy: Option<Strategy>,
    model: Option<Model>,
    objective: Option<Objective>,
    seed: Option<u64>,
    effort: Option<Effort>,
    no_shards: Option<bool>,
    #[serde(default)]
    #[schemars(length(max = MOST_STREAMS))]
    pub streams: Vec<Stream>,
    #[schemars(length(max = MOST_MACHINES))]
    machines: Vec<StoredMachine>,
    edges: Option<Vec<Edge>>,
    figures: Option<Figures>,
    throughput: Option<Throughput>,
    limits_broken: Option<Vec<String>>,
    /// What the earlier plan would cost now.
    before: Option<Before>,
    moves: Option<Vec<Move>>,
    resharded: Option<Vec<Resharded>>,
    warmed: Option<Vec<String>>,
    lost: Option<Vec<String>>,
    /// While it fits, the planner may write over this file unasked.
    checksum: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct StoredMachine {
    name: String,
    load: Option<f64>,
    memory_mb: Option<f64>,
    unbounded: Option<bool>,
    /// To move a rule by hand, move its name to another machine's list.
    rules: Vec<String>,
    #[serde(default)]
    sessions: Vec<StoredSession>,
}

#[derive(Deserialize, JsonSchema)]
struct StoredSession {
    id: String,
    #[serde(deserialize_with = "index")]
    core: usize,
    base: Option<String>,
    bounded: Option<bool>,
    unsaved: Option<bool>,
    rules: Vec<String>,
    streams: Option<Vec<String>>,
    shard: Option<Shard>,
}

impl JsonFile for Stored {
    const NAME: &str = "plan.json";
    const KEY: &str = "machines";
}

impl JsonFile for Plan {
    const NAME: &str = Stored::NAME;
    const KEY: &str = Stored::KEY;
}

/// Rules that run as shards, and the core of each shard.
pub struct StoredGroup<'a> {
    pub rules: BTreeSet<&'a str>,
    pub cores: Vec<Core>,
    /// The key's field, by stream.
    pub keys: &'a BTreeMap<String, String>,
}

impl Stored {
    /// Absent if the plan does not say how it was made.
    pub fn method(&self) -> Option<Method> {
        let (strategy, model, objective, seed) = (self.strategy?, self.model?, self.objective?, self.seed?);
        let (effort, no_shards) = (self.effort.unwrap_or_default(), self.no_shards.unwrap_or_default());
        Some(Method { strategy, model, objective, seed, effort, no_shards })
    }

    /// The core of each rule that is not sharded. A machine's `rules` decide, so that a rule can be moved by hand;
    /// one that no session of its machine lists goes to the first core.
    pub fn places(&self, sources: &Sources, file: FileId) -> Result<BTreeMap<&str, Core>, Diagnostic> {
        let (mut places, mut names) = (BTreeMap::new(), BTreeSet::new());
        for (index, machine) in self.machines.iter().enumerate() {
            if !names.insert(&machine.name) {
                let message = format!("the plan has two machines named `{}`", machine.name);
                return Err(refusal(sources, file, &machine.name, message));
            }
            if let Some(session) = machine.sessions.iter().find(|session| session.core >= MOST_CORES) {
                let message = format!("a machine has at most {MOST_CORES} cores, counted from 0");
                return Err(refusal(sources, file, &session.id, message));
            }
            let (whole, shards): (Vec<_>, Vec<_>) =
                machine.sessions.iter().partition(|session| session.shard.is_none());
            let in_sessions = whole.iter().flat_map(|session| session.rules.iter().map(|rule| (rule, session.core)));
            let cores: BTreeMap<&String, usize> = in_sessions.collect();
            let sharded: BTreeSet<&String> = shards.iter().flat_map(|session| &session.rules).collect();
            for rule in machine.rules.iter().filter(|rule| !sharded.contains(rule)) {
                let core = Core { machine: MachineId(index), index: cores.get(rule).copied().unwrap_or(0) };
                if places.insert(rule.as_str(), core).is_some() {
                    return Err(refusal(sources, file, rule, format!("the plan places the rule \"{rule}\" twice")));
                }
            }
        }
        Ok(places)
    }

    /// The shards, each of which must be there once. `places` are those of the other rules.
    pub fn groups(
        &self,
        sources: &Sources,
        file: FileId,
        places: &BTreeMap<&str, Core>,
    ) -> Result<Vec<StoredGroup<'_>>, Diagnostic> {
        let mut by_group: BTreeMap<usize, Vec<(&Shard, Core, &StoredSession)>> = BTreeMap::new();
        for (machine, session) in self.sessions() {
            let core = Core { machine, index: session.core };
            if let Some(shard) = &session.shard {
                by_group.entry(shard.group).or_default().push((shard, core, session));
            }
        }
        let (mut groups, mut seen) = (Vec::new(), BTreeSet::new());
        for (number, mut members) in by_group {
            members.sort_by_key(|(shard, ..)| shard.index);
            let rules_of = |place: usize| members[place].2.rules.iter().map(String::as_str).collect::<BTreeSet<_>>();
            let rules = rules_of(0);
            let is_amiss = |&place: &usize| {
                (members[place].0.index, members[place].0.count) != (place, members.len())
                    || place >= MOST_SHARDS
                    || rules_of(place) != rules
            };
            if let Some(place) = (0..members.len()).find(is_amiss) {
                let message =
                    format!("group {number} must have each of its shards once, all with the same rules and `count`");
                return Err(refusal(sources, file, &members[place].2.id, message));
            }
            if let Some(rule) = rules.iter().find(|&&rule| places.contains_key(rule) || !seen.insert(rule)) {
                return Err(refusal(sources, file, rule, format!("the plan places the rule \"{rule}\" twice")));
            }
            if !rules.is_empty() {
                groups.push(StoredGroup {
                    rules,
                    cores: members.iter().map(|member| member.1).collect(),
                    keys: &members[0].0.keys,
                });
            }
        }
        Ok(groups)
    }

    fn sessions(&self) -> impl Iterator<Item = (MachineId, &StoredSession)> {
        let machines = self.machines.iter().enumerate();
        machines.flat_map(|(index, machine)| machine.sessions.iter().map(move |session| (MachineId(index), session)))
    }

    /// The number of the session in which a machine has a rule, among all sessions.
    pub fn sessions_by_rule(&self) -> BTreeMap<(MachineId, &str), usize> {
        let sessions = self.sessions().enumerate().filter(|(_, (_, session))| session.shard.is_none());
        sessions
            .flat_map(|(number, (machine, session))| session.rules.iter().map(move |rule| ((machine, &**rule), number)))
            .collect()
    }

    /// For each session, its id and whether it was bounded.
    pub fn kinds(&self) -> Vec<(&str, bool)> {
        self.sessions().map(|(_, session)| (&*session.id, session.bounded == Some(true))).collect()
    }

    /// The rules of each session that was not bounded.
    pub fn unbounded(&self) -> BTreeSet<BTreeSet<&String>> {
        let sessions = self.sessions().filter(|(_, session)| session.bounded == Some(false));
        sessions.map(|(_, session)| session.rules.iter().collect()).collect()
    }

    pub fn machine_name(&self, machine: MachineId) -> &str {
        &self.machines[machine.0].name
    }

    /// The plan's machines, as the project describes them if it does.
    pub fn machines(&self, project: &Project) -> Vec<Machine> {
        let listed: BTreeMap<&String, &Machine> =
            project.cluster.machines.iter().map(|machine| (&machine.name, machine)).collect();
        let machine = |stored: &StoredMachine| {
            let machine =
                listed.get(&stored.name).map_or_else(|| Machine::plain(&stored.name), |&listed| listed.clone());
            let cores = stored.sessions.iter().map(|session| session.core + 1).fold(machine.cores, usize::max);
            Machine { cores, ..machine }
        };
        self.machines.iter().map(machine).collect()
    }

    /// Whether it has a session with these very rules and keys.
    pub fn has_twin(&self) -> impl Fn(&Session) -> bool {
        let range = |shard: &Option<Shard>| shard.as_ref().map(|shard| (shard.index, shard.count));
        let own: BTreeSet<_> =
            self.sessions().map(|(_, session)| (BTreeSet::from_iter(&session.rules), range(&session.shard))).collect();
        move |session| own.contains(&(BTreeSet::from_iter(&session.rules), range(&session.shard)))
    }

    /// A session keeps the id of the stored one on its core that has just its rules or else is of its kind, or else of
    /// one with just its rules elsewhere; and a shard that of the one with its rules and keys. A new one never takes
    /// the id of one that is gone, since state that was saved under that id is not its own.
    pub fn keep_ids(&self, plan: &mut Plan) {
        let (mut on_core, mut by_rules) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::new());
        let (mut shard_ids, mut used) = (BTreeMap::new(), BTreeSet::new());
        // A plan edited by hand may repeat an id.
        for (machine, session) in self.sessions().filter(|(_, session)| used.insert(&session.id)) {
            if let Some(shard) = &session.shard {
                shard_ids.extend(session.rules.iter().map(|rule| ((rule, shard.index, shard.count), &session.id)));
            } else {
                on_core.entry((&self.machines[machine.0].name, session.core)).or_default().push(session);
                by_rules.insert(&session.rules, &session.id);
            }
        }
        let unchanged = |machine: &String, session: &Session| {
            let own = on_core.get(&(machine, session.core)).filter(|_| session.shard.is_none())?;
            own.iter().find(|own| own.rules == session.rules).map(|own| own.id.clone())
        };
        let in_place = |machine: &String, session: &Session| match &session.shard {
            Some(shard) => {
                session.rules.iter().find_map(|rule| shard_ids.get(&(rule, shard.index, shard.count)).copied()).cloned()
            }
            None => {
                on_core.get(&(machine, session.core))?.iter().find(|own| own.is_like(session)).map(|own| own.id.clone())
            }
        };
        let moved =
            |session: &Session| by_rules.get(&session.rules).filter(|_| session.shard.is_none()).map(|&id| id.clone());
        let sessions =
            || plan.machines.iter().flat_map(|machine| machine.sessions.iter().map(|session| (&machine.name, session)));
        let mut taken = BTreeSet::new();
        let mut claim = |id: Option<String>| id.filter(|id| taken.insert(id.clone()));
        let ids: Vec<_> = sessions().map(|(machine, session)| claim(unchanged(machine, session))).collect();
        let ids: Vec<_> = (ids.into_iter().zip(sessions()))
            .map(|(id, (machine, session))| id.or_else(|| claim(in_place(machine, session))))
            .collect();
        let ids: Vec<_> =
            ids.into_iter().zip(sessions()).map(|(id, (_, session))| id.or_else(|| claim(moved(session)))).collect();
        let highest = used.iter().filter_map(|id| id.strip_prefix('s')?.parse::<u32>().ok()).max().unwrap_or(0);
        let mut fresh = (u64::from(highest) + 1..).map(|number| format!("s{number}")).filter(|id| !used.contains(id));
        for (session, id) in plan.machines.iter_mut().flat_map(|machine| &mut machine.sessions).zip(ids) {
            session.id = id.or_else(|| fresh.next()).unwrap_or_default();
        }
    }
}

impl StoredSession {
    fn is_like(&self, session: &Session) -> bool {
        self.base.as_ref().is_none_or(|base| *base == session.base)
            && self.bounded.is_none_or(|own| own == session.bounded)
    }
}

/// An error that points at a name in the plan.
pub fn refusal(sources: &Sources, file: FileId, name: &str, message: String) -> Diagnostic {
    let start = sources.file(file).text.find(super::json(&name).trim_end()).unwrap_or(0);
    Diagnostic::error("bad-plan", Span::new(file, start, start), message).help("plan again, or mend the plan")
}
