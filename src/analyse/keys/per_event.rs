//! A base with a fresh session for each event needs no key: its shards take turns, unless state outlasts the sessions.

use super::{Family, Obstacle};
use crate::analyse::effects::{Effect, How};
use crate::analyse::{RuleBase, RuleId};
use crate::project::data::{GlobalRole, StreamKind};

impl RuleBase {
    /// The uses of globals and static fields by which one firing can reach a later one.
    pub(in crate::analyse) fn lasting_state(&self) -> Vec<Obstacle> {
        let (mut found, is_fresh) = (Vec::new(), self.settings.per_event);
        let mut has_open_global = false;
        for (name, global) in self.globals.by_name.iter().filter(|(_, global)| !global.spec.drain) {
            let is_open = !global.spec.read_only && !(is_fresh && global.spec.role == Some(GlobalRole::Output));
            let is_hooked = is_fresh && self.driver.hooks.iter().any(|hook| hook.may_use(name, global.class.is_some()));
            let is_shared = is_hooked || (!global.readers.is_empty() && !global.changers.is_empty());
            has_open_global |= is_open && global.class.is_some();
            let user = global
                .changers
                .first()
                .or(global.users.first())
                .filter(|_| global.is_outside || (is_open && is_shared));
            found.extend(user.map(|&(rule, span)| Obstacle {
                rule,
                span,
                deed: format!("uses {}", global.describe(name)),
            }));
        }
        for (index, rule) in self.rules.iter().enumerate() {
            let reaches_state = |effect: &Effect| match effect {
                Effect::Anything(how) => *how == How::Unreadable || (has_open_global && !self.globals.is_harmless(how)),
                _ => false,
            };
            let unknown = rule.effects.all.iter().find(|(effect, _)| reaches_state(effect));
            let deed = "has code that was not understood, and so may use any global";
            found.extend(unknown.map(|(_, &span)| Obstacle { rule: RuleId(index), span, deed: deed.to_owned() }));
        }
        found
    }
}

pub fn obstacle(analysis: &RuleBase) -> Option<Obstacle> {
    let first = analysis.lasting_state().into_iter().next()?;
    Some(Obstacle { deed: format!("{}, which outlasts its sessions", first.deed), ..first })
}

pub fn family(analysis: &RuleBase) -> Result<Family, Obstacle> {
    if analysis.streams.given().all(|(_, stream)| stream.spec.kind != StreamKind::Events) {
        return Err(Obstacle { rule: RuleId(0), span: analysis.rules[0].span, deed: "reads no events".to_owned() });
    }
    let standing = analysis.streams.given().filter(|(_, stream)| stream.spec.kind != StreamKind::Events);
    Ok(Family { fields: standing.map(|(id, _)| (id, None)).collect(), is_spread: true })
}
