//! Ties through globals and static state: a rule that may change one is tied to every rule that reads it.

use super::graph::{Bridge, Party, TieKind, Ties};
use crate::analyse::globals::Globals;
use crate::analyse::rules::RuleId;
use crate::source::Span;

pub fn tie(ties: &mut Ties, globals: &Globals) {
    for (name, global) in &globals.by_name {
        let parties = |uses: &[(RuleId, Span)], verb: &str| -> Vec<Party> {
            let deed = format!("{verb} {}", global.describe(name));
            uses.iter().map(|&(rule, span)| Party::new(rule, span, &deed)).collect()
        };
        let is_more_than_filled = global.spec.drain && (global.is_rearranged || !global.readers.is_empty());
        if (global.is_outside || is_more_than_filled) && !global.users.is_empty() {
            let users = ties.link_all(TieKind::Global, parties(&global.users, "uses"));
            ties.bridges.extend(global.is_outside.then(|| (Bridge::State(name.clone()), users)));
        } else if !global.spec.read_only && !global.readers.is_empty() && !global.changers.is_empty() {
            let changers = ties.add_group(parties(&global.changers, "may change"));
            let readers = ties.add_group(parties(&global.readers, "reads"));
            ties.link(TieKind::Global, changers, readers).via = global.shared.is_none().then(|| name.clone());
        }
    }
}
