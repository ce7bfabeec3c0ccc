//! Globals and static state: how the rules use each, and which of them may hold the same object.

pub mod links;
mod shared;
mod statics;

use std::collections::BTreeMap;

use super::effects::{Effect, How, State};
use super::findings::{Findings, unless_flooded};
use super::items::Items;
use super::rules::{Rule, RuleId, effects_of};
use super::types::{Classes, TypeId, jdk};
use crate::diagnostic::Diagnostic;
use crate::project::data::{GlobalRole, GlobalSpec};
use crate::source::Span;
use links::Linked;
pub use statics::Statics;

#[derive(Clone, Debug, Default)]
pub struct Global {
    /// Absent for the static members of a class.
    pub class: Option<TypeId>,
    /// For what several globals have in common: how to speak of it.
    pub shared: Option<String>,
    pub spec: GlobalSpec,
    pub readers: Vec<(RuleId, Span)>,
    pub changers: Vec<(RuleId, Span)>,
    /// Each rule that names it, once.
    pub users: Vec<(RuleId, Span)>,
    pub is_mentioned: bool,
    pub is_collection: bool,
    /// A rule does more to change it than to add.
    pub is_rearranged: bool,
    /// Its state is shared beyond the base: it is `external`, or static and used by other bases too.
    pub is_outside: bool,
}

impl Global {
    pub fn is_static(&self) -> bool {
        self.class.is_none() && self.shared.is_none()
    }

    pub fn describe(&self, name: &str) -> String {
        match (self.class, self.spec.role) {
            (None, _) => self.shared.clone().unwrap_or_else(|| format!("the static state of `{name}`")),
            (_, Some(GlobalRole::External)) => format!("the external global `{name}`"),
            _ => format!("the global `{name}`"),
        }
    }

    /// The rule may read it and change it, although it is not seen to.
    pub fn suspect(&mut self, user: (RuleId, Span)) {
        for uses in [&mut self.readers, &mut self.changers, &mut self.users] {
            if uses.iter().all(|other| other.0 != user.0) {
                uses.push(user);
            }
        }
    }

    fn note(&mut self, effect: &Effect, user: (RuleId, Span)) {
        match effect {
            Effect::ReadState(_) => self.readers.push(user),
            Effect::Mention(_) => self.is_mentioned = true,
            _ => self.changers.push(user),
        }
        self.is_rearranged |= matches!(effect, Effect::ChangeState(_));
        if self.users.last().is_none_or(|last| last.0 != user.0) {
            self.users.push(user);
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Globals {
    pub by_name: BTreeMap<State, Global>,
    /// The first rule with code that was not understood. It is tied to all of its base, so it stands for any others.
    pub unreadable: Option<(RuleId, Span)>,
}

impl Globals {
    pub fn gather(items: &Items, classes: &Classes, rules: &[Rule], links: &[Linked], findings: &mut Findings) -> Self {
        let (types, data) = (&classes.types, &classes.project.data);
        let mut by_name: BTreeMap<State, Global> = BTreeMap::new();
        for (&name, &class) in &items.globals {
            let is_collection = jdk::is_collection(&types[class].name);
            by_name.insert(name.to_owned(), Global { class: Some(class), is_collection, ..Global::default() });
        }
        let mut unreadable = None;
        for (rule, effect, span) in effects_of(rules) {
            match effect {
                Effect::ReadState(state)
                | Effect::ChangeState(state)
                | Effect::Append(state)
                | Effect::Mention(state) => {
                    by_name.entry(state.clone()).or_default().note(effect, (rule, span));
                }
                Effect::Anything(How::Unreadable) => _ = unreadable.get_or_insert((rule, span)),
                _ => {}
            }
        }
        links.iter().for_each(|linked| linked.add_uses(&mut by_name, rules, data, &mut findings.sure));
        for (name, spec) in &data.globals {
            findings.require(spec.span, by_name.contains_key(name), |reported| {
                Diagnostic::error("unknown-global", spec.span, format!("no rule file has a global `{name}`"))
                    .help("take it out of `globals`")
                    .suggest(name, unless_flooded(reported, by_name.keys().map(String::as_str)))
            });
            let Some(global) = by_name.get_mut(name) else { continue };
            (global.spec, global.is_outside) = (spec.clone(), spec.role == Some(GlobalRole::External));
            if spec.drain && !global.class.is_some_and(|class| jdk::is_sequence(&types[class].name)) {
                let message =
                    format!("`{name}` cannot be drained: it is no `List`, `Queue` or `Collection` of the JDK");
                findings.sure.push(Diagnostic::error("bad-value", spec.span, message));
            }
        }
        // Code that was not understood may use any of them.
        if let Some(user) = unreadable {
            for global in by_name.values_mut() {
                global.is_mentioned = true;
                if global.is_outside {
                    global.suspect(user);
                }
            }
        }
        Self { by_name, unreadable }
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
}
