//! State outside the facts, by which one firing can reach a later one: globals, static fields and hooks.

use crate::analyse::bases::RuleBase;
use crate::analyse::effects::{Effect, How};
use crate::analyse::rules::numbered;
use crate::analyse::ties::Party;
use crate::project::data::GlobalRole;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Keeper {
    /// A collection of the JDK, which a snapshot copies.
    Snapshot,
    /// It is `external`.
    Outside {
        is_by_key: bool,
    },
    Nothing,
}

impl RuleBase {
    pub(in crate::analyse) fn lasting_state(&self) -> Vec<(Party, Keeper)> {
        let (mut found, is_fresh, hooked) = (Vec::new(), self.settings.per_event, self.hooked);
        let mut add = |(rule, span), deed: String, keeper| found.push((Party::new(rule, span, deed), keeper));
        let mut has_open_global = false;
        for (name, global) in self.globals.by_name.iter().filter(|(_, global)| !global.spec.drain) {
            let is_output = is_fresh && global.spec.role == Some(GlobalRole::Output);
            let is_open = !global.spec.read_only && !is_output;
            let hook = self.driver.hooks.iter().find(|hook| global.class.is_some() && hook.may_use(name, true));
            let is_shared = !global.readers.is_empty() && !global.changers.is_empty();
            has_open_global |= is_open && global.class.is_some();
            let keeper = match global.spec.role {
                Some(GlobalRole::External) => Keeper::Outside { is_by_key: global.spec.key.is_some() },
                _ if global.is_collection && is_shared => Keeper::Snapshot,
                _ => Keeper::Nothing,
            };
            let user = global.changers.first().or(global.users.first()).copied();
            if let Some(user) = user.filter(|_| global.is_outside || (is_open && is_shared)) {
                add(user, format!("uses {}", global.describe(name)), keeper);
            } else if let Some((rule, hook)) = hooked.zip(hook).filter(|_| is_open) {
                let deed = format!("runs beside the hook `{}`, which may use {}", hook.class, global.describe(name));
                add((rule, hook.span), deed, keeper);
            }
        }
        for (rule, hook) in self.driver.hooks.iter().filter_map(|hook| hooked.zip(hook.has_state.then_some(hook))) {
            let deed = format!("runs beside the hook `{}`, which may have fields", hook.class);
            add((rule, hook.span), deed, Keeper::Nothing);
        }
        for (id, rule) in numbered(&self.rules) {
            let reaches_state = |effect: &Effect| match effect {
                Effect::Anything(how) => *how == How::Unreadable || (has_open_global && !self.globals.is_harmless(how)),
                _ => false,
            };
            if let Some((_, &span)) = rule.effects.all.iter().find(|(effect, _)| reaches_state(effect)) {
                let deed = "has code that was not understood, and so may use any global".to_owned();
                add((id, span), deed, Keeper::Nothing);
            }
        }
        found
    }
}
