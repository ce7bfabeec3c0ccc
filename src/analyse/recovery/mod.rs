//! How a handler's state can be had again: by replaying a bounded past, or from a snapshot, which may be inexact.

mod bounded;
mod inexact;
#[cfg(test)]
mod tests;

use serde::Serialize;

use super::keys::Keeper;
use super::ties::{Party, TieKind, Tied};

/// A new session that is given the standing facts and the last `steps` × `millis` of events ends in the same state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct History {
    pub steps: usize,
    pub millis: i64,
}

#[derive(Clone, Debug)]
pub struct Recovery {
    /// Or why no past is long enough.
    pub history: Result<History, Party>,
    /// After a snapshot is restored, simultaneous matches may fire in another order, or a sum round otherwise, and that
    /// can make a difference here.
    pub may_reorder: bool,
    /// What else may differ then.
    pub inexact: Option<Party>,
    /// State that no snapshot holds, so that every handover loses it.
    pub unsaved: Option<Party>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Way {
    Snapshot,
    Replay,
    Inexact,
}

/// That of a handler without state.
impl Default for Recovery {
    fn default() -> Self {
        Self { history: Ok(History { steps: 1, millis: 0 }), may_reorder: false, inexact: None, unsaved: None }
    }
}

impl Recovery {
    /// Of two handlers in one session.
    pub fn and(self, other: Self) -> Self {
        let longer = |one: History| {
            other.history.map(|two| History { steps: one.steps.max(two.steps), millis: one.millis.max(two.millis) })
        };
        Self {
            history: self.history.and_then(longer),
            may_reorder: self.may_reorder || other.may_reorder,
            inexact: self.inexact.or(other.inexact),
            unsaved: self.unsaved.or(other.unsaved),
        }
    }

    pub fn is_bounded(&self) -> bool {
        self.history.is_ok()
    }

    pub fn way(&self) -> Way {
        match (&self.inexact, self.is_bounded()) {
            (None, true) if self.may_reorder => Way::Replay,
            (None, _) => Way::Snapshot,
            (Some(_), true) => Way::Replay,
            (Some(_), false) => Way::Inexact,
        }
    }
}

/// By handler.
pub(super) fn find(tied: &Tied) -> Vec<Recovery> {
    let (base, changed_standing) = (&tied.base, bounded::changed_standing(&tied.base));
    let mut unbounded = tied.first_links(|link, handler| match link.kind {
        TieKind::ByHand if !tied.is_insisted(handler) => Some("so it may share state that the planner cannot see"),
        TieKind::AgendaGroup | TieKind::Session if !base.settings.per_event => {
            Some("so matches can wait on the agenda for any length of time")
        }
        TieKind::Hook if !base.settings.per_event => Some("and what a hook does is not followed"),
        _ => None,
    });
    let ordered = inexact::order_sensitive(tied);
    let of_handler = |(h, [held, unsaved]): (usize, [Option<Party>; 2])| {
        let (handler, before) = (&tied.handlers[h], held.clone().or(unbounded[h].take()));
        if base.settings.per_event {
            let history = before.map_or(Recovery::default().history, Err);
            return Recovery { history, may_reorder: false, inexact: held, unsaved };
        }
        let history = before.map_or_else(|| bounded::history(tied, handler, &changed_standing), Err);
        let may_reorder = ordered[h] || handler.rules.iter().any(|&rule| inexact::may_reorder(tied, rule));
        let in_session = || handler.rules.iter().find_map(|&rule| inexact::of_rule(tied, rule));
        Recovery { history, may_reorder, inexact: held.or_else(in_session), unsaved }
    };
    held_outside(tied).into_iter().enumerate().map(of_handler).collect()
}

/// By handler: the first state that is not in its facts, and the first that nothing keeps.
fn held_outside(Tied { base, handlers, .. }: &Tied) -> Vec<[Option<Party>; 2]> {
    let mut found = vec![[None, None]; handlers.len()];
    for (mut obstacle, keeper) in base.lasting_state() {
        obstacle.deed += match keeper {
            Keeper::Snapshot => "; a snapshot holds only copies of its items",
            Keeper::Outside { .. } => "; calls since the last snapshot are made again",
            Keeper::Nothing => "; no snapshot holds that state",
        };
        let [held, unsaved] = &mut found[base.rules[obstacle.rule.0].handler.0];
        if keeper == Keeper::Nothing {
            unsaved.get_or_insert_with(|| obstacle.clone());
        }
        held.get_or_insert(obstacle);
    }
    found
}
