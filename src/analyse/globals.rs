//! Globals and static state: how the rules use each, and the ties that follow.

use std::collections::BTreeMap;

use super::base::Base;
use super::effects::{Effect, How, State};
use super::jdk;
use super::rules::{Rule, RuleId};
use super::ties::{Link, Party, TieKind, Ties};
use super::types::{TypeId, Types};
use crate::diagnostic::Diagnostic;
use crate::project::data::{Data, GlobalRole, GlobalSpec};
use crate::source::Span;

#[derive(Clone, Debug, Default)]
pub struct Global {
    /// Absent for the static members of a class.
    pub class: Option<TypeId>,
    pub spec: GlobalSpec,
    pub readers: Vec<(RuleId, Span)>,
    pub changers: Vec<(RuleId, Span)>,
    pub is_mentioned: bool,
    pub is_collection: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Globals {
    pub by_name: BTreeMap<State, Global>,
}

impl Globals {
    pub fn gather(base: &Base, types: &Types, rules: &[Rule], data: &Data, out: &mut Vec<Diagnostic>) -> Self {
        let mut by_name: BTreeMap<State, Global> = BTreeMap::new();
        for (&name, &class) in &base.globals {
            let is_collection = jdk::is_collection(&types[class].name);
            by_name.insert(name.to_owned(), Global { class: Some(class), is_collection, ..Global::default() });
        }
        for (index, rule) in rules.iter().enumerate() {
            for (effect, &span) in &rule.effects.all {
                match effect {
                    Effect::ReadState(state) => {
                        by_name.entry(state.clone()).or_default().readers.push((RuleId(index), span))
                    }
                    Effect::ChangeState(state) => {
                        by_name.entry(state.clone()).or_default().changers.push((RuleId(index), span))
                    }
                    Effect::Mention(state) => by_name.entry(state.clone()).or_default().is_mentioned = true,
                    // Code that was not understood may use any of them.
                    Effect::Anything(How::Unreadable) => {
                        by_name.values_mut().for_each(|global| global.is_mentioned = true)
                    }
                    _ => {}
                }
            }
        }
        for (name, spec) in &data.globals {
            if let Some(global) = by_name.get_mut(name) {
                global.spec = spec.clone();
            } else {
                let warning =
                    Diagnostic::warning("unknown-global", spec.span, format!("no rule file has a global `{name}`"));
                out.push(warning.suggest(name, by_name.keys().map(String::as_str)));
            }
        }
        Self { by_name }
    }

    /// The globals that rule files declare, with their classes.
    pub fn declared(&self) -> impl Iterator<Item = (&str, TypeId, &Global)> {
        self.by_name.iter().filter_map(|(name, global)| Some((name.as_str(), global.class?, global)))
    }

    /// Whether handing something over cannot lead to a change: to an output, or to a plain list that no rule reads.
    pub fn is_harmless(&self, how: &How) -> bool {
        let How::Handed(Some(state)) = how else { return false };
        self.by_name.get(state).is_some_and(|global| {
            global.spec.role == Some(GlobalRole::Output) || (global.is_collection && global.readers.is_empty())
        })
    }

    pub fn tie(&self, ties: &mut Ties) {
        for (name, global) in self.by_name.iter().filter(|(_, global)| !global.spec.read_only) {
            let what = if global.class.is_some() { "the global" } else { "the static state of" };
            let mut group = |uses: &[(RuleId, Span)], verb: &str| {
                let party =
                    |&(rule, span): &(RuleId, Span)| Party { rule, span, deed: format!("{verb} {what} `{name}`") };
                ties.add_group(uses.iter().map(party).collect())
            };
            if !global.readers.is_empty() && !global.changers.is_empty() {
                let link =
                    Link::new(TieKind::Global, group(&global.changers, "may change"), group(&global.readers, "reads"));
                ties.links.push(Link { via: Some(name.clone()), ..link });
            }
        }
    }
}
