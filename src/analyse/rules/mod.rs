//! The rules of a base, each with what it reads and does, and how long their events must stay.

mod changes;
mod inferred;
mod lifetime;
mod reading;

use std::collections::BTreeMap;

use super::effects::{Effect, Effects};
use super::filter::Filter;
use super::items::{Items, Scoped};
use super::streams::StreamId;
use super::types::{Read, ReadIndex, Types};
use crate::drl::syntax::{self, Attribute};
use crate::source::Span;
pub use changes::Changes;
pub use inferred::infer_streams;
pub use lifetime::{Absence, Lifetime, Lifetimes, Need};
pub use reading::read_rules;

/// An index into the rules, which are in the order of their files and lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RuleId(pub usize);

/// An index into the handlers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct HandlerId(pub usize);

#[derive(Clone, Debug, Default)]
pub struct Rule {
    /// `package/name` where two packages use the name, and `base/name` where two bases do.
    pub name: String,
    pub package: String,
    /// An index into the bases.
    pub base: usize,
    pub span: Span,
    /// Its parent, that rule's parent, and so on.
    pub ancestors: Vec<RuleId>,
    /// The types of its own patterns that read the session, as written.
    pub own_types: Vec<String>,
    pub reads: Vec<Read>,
    /// As Eq. 1 counts them.
    pub conditions: usize,
    pub effects: Effects,
    /// Its own attributes and those of its package.
    pub attributes: Vec<Attribute>,
    /// Sorted.
    pub streams: Vec<StreamId>,
    /// For those of its streams of which it can match only a part.
    pub filters: BTreeMap<StreamId, Filter>,
    pub handler: HandlerId,
}

impl Rule {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name && attribute.value != "false")
    }

    /// Its agenda group, unless that is the main one.
    pub fn group(&self) -> Option<&Attribute> {
        let mut groups = self.attributes.iter().filter(|own| matches!(own.name, "agenda-group" | "ruleflow-group"));
        groups.clone().find(|own| own.name == "ruleflow-group").or(groups.next()).filter(|own| own.value != "MAIN")
    }

    pub fn timer(&self) -> Option<&Attribute> {
        self.attribute("timer").or(self.attribute("duration"))
    }

    /// What the pattern whose type stands at this place reads.
    pub fn reads_at(&self, span: Span) -> impl Iterator<Item = &Read> {
        self.reads.iter().filter(move |read| read.span == span)
    }

    pub fn inserts_logically(&self) -> bool {
        self.effects.all.contains_key(&Effect::Justify)
    }

    /// Its session gets all of these streams.
    pub(super) fn read_whole(&mut self, streams: Vec<StreamId>) {
        streams.iter().for_each(|stream| _ = self.filters.remove(stream));
        self.streams.extend(streams);
        self.streams.sort_unstable();
        self.streams.dedup();
    }
}

pub fn numbered(rules: &[Rule]) -> impl Iterator<Item = (RuleId, &Rule)> {
    (0..).map(RuleId).zip(rules)
}

/// Every effect of every rule, with its first place there.
pub fn effects_of(rules: &[Rule]) -> impl Iterator<Item = (RuleId, &Effect, Span)> {
    numbered(rules).flat_map(|(id, rule)| rule.effects.all.iter().map(move |(effect, &span)| (id, effect, span)))
}

pub fn read_index(types: &Types, rules: &[Rule]) -> ReadIndex {
    ReadIndex::new(types, rules.iter().flat_map(|rule| &rule.reads).map(|read| &read.facts))
}

/// The rule's ancestors as they are written, eldest first, and then the rule.
pub fn lineage<'p>(items: &Items<'p>, rules: &[Rule], id: RuleId) -> Vec<Scoped<&'p syntax::Rule>> {
    rules[id.0].ancestors.iter().rev().chain([&id]).map(|member| items.rules[member.0]).collect()
}
