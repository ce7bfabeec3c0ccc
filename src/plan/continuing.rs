//! What a plan takes over from a stored one where the planner would choose otherwise today, so that the sessions of
//! both have the same state: the keys of its shards, and recovery by snapshot.

use std::collections::{BTreeMap, BTreeSet};

use super::Plan;
use super::stored::{Stored, StoredGroup};
use crate::analyse::{Analysis, HandlerId};

pub struct Choices {
    groups: Vec<Group>,
    /// The rules whose snapshots may be inexact in more than their order.
    inexact: BTreeSet<String>,
}

/// Stored shards whose keys are still safe.
struct Group {
    /// All those of its handlers.
    rules: BTreeSet<String>,
    count: usize,
    keys: BTreeMap<String, String>,
}

impl StoredGroup<'_> {
    fn handlers(&self, analysis: &Analysis) -> BTreeSet<HandlerId> {
        analysis.rules.iter().filter(|rule| self.rules.contains(&*rule.name)).map(|rule| rule.handler).collect()
    }

    /// Whether its keys suit all of its handlers that can have shards. `shard_by` overrides them.
    pub fn has_safe_keys(&self, analysis: &Analysis) -> bool {
        let suits =
            |h| analysis.keyed(h).is_none_or(|keyed| !keyed.is_insisted && analysis.keys_under(h, self.keys).is_some());
        self.handlers(analysis).into_iter().all(suits)
    }
}

impl Choices {
    pub fn of(analysis: &Analysis, groups: &[StoredGroup]) -> Self {
        let names = |is_meant: &dyn Fn(HandlerId) -> bool| {
            analysis.rules.iter().filter(|rule| is_meant(rule.handler)).map(|rule| rule.name.clone()).collect()
        };
        let group = |stored: &StoredGroup| {
            let handlers = stored.handlers(analysis);
            Group { rules: names(&|h| handlers.contains(&h)), count: stored.cores.len(), keys: stored.keys.clone() }
        };
        let groups = groups.iter().filter(|stored| stored.has_safe_keys(analysis)).map(group).collect();
        Self { groups, inexact: names(&|h| analysis.recovery[h.0].inexact.is_some()) }
    }

    pub fn apply(&self, stored: &Stored, plan: &mut Plan) {
        let unbounded = stored.unbounded();
        for session in plan.machines.iter_mut().flat_map(|machine| &mut machine.sessions) {
            let needs_replay = session.rules.iter().any(|rule| self.inexact.contains(rule));
            session.bounded &= needs_replay || !unbounded.contains(&session.rules.iter().collect());
            let Some(shard) = &mut session.shard else { continue };
            let holds = |group: &&Group| {
                group.count == shard.count && session.rules.iter().all(|rule| group.rules.contains(rule))
            };
            if let Some(group) = self.groups.iter().find(holds) {
                shard.keys.clone_from(&group.keys);
                shard.keys.retain(|stream, _| session.streams.contains(stream));
            }
        }
    }
}
