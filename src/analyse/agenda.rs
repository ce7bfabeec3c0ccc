//! Ties through the agenda: activation groups, agenda groups and their focus, and code that affects the whole session.

use std::collections::{BTreeMap, BTreeSet};

use super::effects::Effect;
use super::globals::Globals;
use super::rules::{Rule, RuleId};
use super::ties::{Link, Party, TieKind, Ties};
use super::writes;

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
    session_wide: Vec<(Party, Option<&'a String>)>,
}

/// The rules of a `settled` agenda group need no tie.
pub fn tie(ties: &mut Ties, rules: &[Rule], globals: &Globals, settled: &BTreeSet<String>) {
    let mut parties = Parties::default();
    for (index, rule) in rules.iter().enumerate() {
        parties.add_attributes(RuleId(index), rule);
        parties.add_effects(RuleId(index), rule, globals);
    }
    parties.groups.retain(|&(kind, name), _| kind != TieKind::AgendaGroup || !settled.contains(name));
    let in_groups = parties.groups.iter().filter(|((kind, _), _)| *kind == TieKind::AgendaGroup);
    let in_groups: Vec<Party> = in_groups.flat_map(|(_, members)| members.iter().cloned()).collect();
    for ((kind, _), members) in parties.groups {
        let members = ties.add_group(members);
        ties.links.push(Link::new(kind, members, members));
    }
    let (focusing_any, in_groups) = (ties.add_group(parties.focusing_any), ties.add_group(in_groups));
    let (focusing, locked) = (ties.add_group(parties.focusing), ties.add_group(parties.locked));
    for (actors, affected) in [(focusing_any, in_groups), (focusing_any, locked), (focusing, locked)] {
        ties.links.push(Link::new(TieKind::AgendaGroup, actors, affected));
    }
    if parties.session_wide.is_empty() {
        return;
    }
    let everyone = rules.iter().enumerate();
    let everyone = everyone.map(|(index, rule)| Party {
        rule: RuleId(index),
        span: rule.span,
        deed: "is in that session".to_owned(),
    });
    let everyone = ties.add_group(everyone.collect());
    for (party, via) in parties.session_wide {
        let actor = ties.add_group(vec![party]);
        ties.links.push(Link { via: via.cloned(), ..Link::new(TieKind::Session, actor, everyone) });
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
                let takers = if group.is_some_and(|group| group.value != MAIN) {
                    &mut self.focusing
                } else {
                    &mut self.focusing_any
                };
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
                    let via = if let super::effects::How::Handed(via) = how { via.as_ref() } else { None };
                    self.session_wide.push((party(writes::deed(how, "the session")), via));
                }
                _ => {}
            }
        }
    }
}
