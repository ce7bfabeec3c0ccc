//! Where one line in `data.json`, about the role of a global, would give more handlers.

use std::collections::{BTreeMap, BTreeSet};

use crate::analyse::ties::{Link, TieKind, Tied};
use crate::diagnostic::Diagnostic;

/// Each costs a few passes over the ties.
const MOST_GLOBALS: usize = 32;

pub fn suggest(Tied { base, ties, handlers, .. }: &Tied, out: &mut Vec<Diagnostic>) {
    let mut assumed = BTreeMap::new();
    for link in &ties.links {
        if let (Some(via), Some(party)) = (&link.via, ties.group(link.actors).first()) {
            assumed.entry((via, link.kind == TieKind::Global)).or_insert(party);
        }
    }
    // A collection that rules add to is certainly changed.
    assumed.retain(|(name, is_read), _| !(*is_read && base.globals.by_name[*name].is_collection));
    let handlers_if = |is_trusted: &dyn Fn((&String, bool)) -> bool| {
        let keep =
            |link: &Link, _| !link.via.as_ref().is_some_and(|via| is_trusted((via, link.kind == TieKind::Global)));
        ties.leaders(base.rules.len(), keep).iter().collect::<BTreeSet<_>>().len()
    };
    let now = handlers.len();
    for (&key @ (name, is_read), party) in assumed.iter().take(MOST_GLOBALS) {
        let (code, belief, setting) = match is_read {
            true => ("could-be-read-only", "no call changes it", r#""read_only": true"#),
            false => ("could-be-output", "it never changes what it is given", r#""role": "output""#),
        };
        let gain = match handlers_if(&|other| other == key) {
            then if then > now => format!("{then} handlers instead of {now}"),
            _ if handlers_if(&|other| assumed.contains_key(&other))
                > handlers_if(&|other| other != key && assumed.contains_key(&other)) =>
            {
                "more handlers, together with the like for other globals".to_owned()
            }
            _ => continue,
        };
        let message =
            format!("rule \"{}\" {}, and that ties rules together", base.rules[party.rule.0].name, party.deed);
        let help = format!(r#"if {belief}, add `"globals": {{"{name}": {{{setting}}}}}` to data.json: {gain}"#);
        out.push(Diagnostic::note(code, party.span, message).help(help));
    }
}
