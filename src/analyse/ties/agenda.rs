//! Ties through the agenda: activation groups, agenda groups and their focus, and code that affects the whole session.

use std::collections::BTreeMap;

use super::focus;
use super::graph::{Party, TieKind, Ties};
use crate::analyse::bases::RuleBase;
use crate::analyse::effects::{Effect, State};
use crate::analyse::globals::Globals;
use crate::analyse::rules::{Rule, RuleId, numbered};

const MAIN: &str = "MAIN";

#[derive(Default)]
struct Parties<'a> {
    groups: BTreeMap<(TieKind, &'a str), Vec<Party>>,
    /// They give the focus to a known group.
    focusing: Vec<Party>,
    /// They give it to the main group, or to one chosen as they run, and so reorder every other group.
    focusing_any: Vec<Party>,
    /// `lock-on-active` depends on when its group last got the focus, which any change of focus affects.
    locked: Vec<Party>,
    session_wide: Vec<(Party, Option<State>)>,
}

pub fn tie(ties: &mut Ties, base: &RuleBase) {
    let mut parties = Parties::default();
    for (id, rule) in numbered(&base.rules) {
        parties.add_attributes(id, rule);
        parties.add_effects(id, rule, &base.globals);
    }
    let settled = focus::settled_groups(base);
    parties.groups.retain(|&(kind, name), _| kind != TieKind::AgendaGroup || !settled.contains(name));
    let in_groups = parties.groups.iter().filter(|((kind, _), _)| *kind == TieKind::AgendaGroup);
    let in_groups: Vec<Party> = in_groups.flat_map(|(_, members)| members.iter().cloned()).collect();
    for ((kind, _), members) in parties.groups {
        ties.link_all(kind, members);
    }
    let (focusing_any, in_groups) = (ties.add_group(parties.focusing_any), ties.add_group(in_groups));
    let (focusing, locked) = (ties.add_group(parties.focusing), ties.add_group(parties.locked));
    for (actors, affected) in [(focusing_any, in_groups), (focusing_any, locked), (focusing, locked)] {
        ties.link(TieKind::AgendaGroup, actors, affected);
    }
    if parties.session_wide.is_empty() {
        return;
    }
    let everyone = ties.add_everyone(&base.rules, "is in that session");
    for (party, via) in parties.session_wide {
        let actor = ties.add_group(vec![party]);
        ties.link(TieKind::Session, actor, everyone).via = via;
    }
}

impl<'a> Parties<'a> {
    fn add_attributes(&mut self, id: RuleId, rule: &'a Rule) {
        for attribute in &rule.attributes {
            let (name, value) = (attribute.name, attribute.value.as_str());
            let party = |deed: String| Party { rule: id, span: attribute.span, deed };
            let kind = match name {
                "activation-group" => Some(TieKind::ActivationGroup),
                "agenda-group" | "ruleflow-group" if value != MAIN => Some(TieKind::AgendaGroup),
                _ => None,
            };
            if let Some(kind) = kind {
                self.groups.entry((kind, value)).or_default().push(party(format!("is in {name} \"{value}\"")));
            } else if name == "lock-on-active" && value != "false" {
                self.locked.push(party("is locked while its group has the focus".to_owned()));
            } else if name == "auto-focus" && value != "false" {
                let group = rule.attribute("agenda-group").or(rule.attribute("ruleflow-group"));
                let is_known = group.is_some_and(|group| group.value != MAIN);
                let takers = if is_known { &mut self.focusing } else { &mut self.focusing_any };
                takers.push(party("takes the focus".to_owned()));
            }
        }
    }

    fn add_effects(&mut self, id: RuleId, rule: &'a Rule, globals: &Globals) {
        for (effect, &span) in &rule.effects.all {
            let party = |deed: String| Party { rule: id, span, deed };
            match effect {
                Effect::Focus(Some(group)) if group != MAIN => {
                    let party = party(format!("gives the focus to \"{group}\""));
                    self.groups.entry((TieKind::AgendaGroup, group)).or_default().push(party.clone());
                    self.focusing.push(party);
                }
                Effect::Focus(_) => self.focusing_any.push(party("may take the focus from any group".to_owned())),
                Effect::Halt => self.session_wide.push((party("halts the session".to_owned()), None)),
                Effect::Anything(how) if !globals.is_harmless(how) => {
                    self.session_wide.push((party(how.deed("the session")), how.via()));
                }
                _ => {}
            }
        }
    }
}
