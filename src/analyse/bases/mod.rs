//! A rule base as the steps before this one read it, and what several bases have in common.

mod across;
mod reading;

use std::collections::{BTreeMap, BTreeSet};

use super::driver::Driver;
use super::effects::{Effect, How};
use super::findings::Findings;
use super::globals::Globals;
use super::items::Items;
use super::rules::{Lifetimes, Rule, RuleId, effects_of};
use super::streams::{Stream, StreamId, Streams};
use super::types::{Declarations, Facts, ReadIndex, ScopeId, Types};
use crate::project::{BaseSettings, Project};

/// Its rules are numbered from 0 here. Streams have the same numbers in all bases.
pub struct RuleBase {
    pub settings: BaseSettings,
    /// The number that its first rule has in the whole project.
    pub first_rule: usize,
    pub types: Types,
    /// The scope of each DRL package.
    pub packages: BTreeMap<String, ScopeId>,
    pub streams: Streams,
    pub rules: Vec<Rule>,
    pub globals: Globals,
    pub lifetimes: Lifetimes,
    pub driver: Driver,
    pub index: ReadIndex,
    /// The streams whose facts each read can match.
    pub fed_by: BTreeMap<Facts, Vec<StreamId>>,
    /// The reads that no stream, insert or hook is known to supply. The coverage decides that.
    pub unfed: BTreeSet<Facts>,
    /// The rule in whose session its hooks run, if it has any. The ties decide that.
    pub hooked: Option<RuleId>,
    /// The tests by which the ties have told readers apart.
    pub constants: Vec<ConstantTest>,
    /// With a session for each key: that key, by stream. The keys decide that.
    pub session_keys: BTreeMap<StreamId, String>,
}

/// A rule's patterns on some facts match only those whose field has one of these values.
pub struct ConstantTest {
    pub rule: RuleId,
    pub facts: Facts,
    pub field: String,
    pub values: BTreeSet<String>,
}

/// A base, with the syntax that it was read from.
pub struct Draft<'p> {
    pub project: &'p Project,
    pub base: RuleBase,
    pub items: Items<'p>,
    pub declarations: Declarations<'p>,
}

pub fn read<'p>(project: &'p Project, findings: &mut Findings) -> Vec<Draft<'p>> {
    let mut drafts = reading::read_each(project, findings);
    across::reconcile(project, drafts.iter_mut().map(|draft| &mut draft.base).collect(), &mut findings.sure);
    drafts
}

impl RuleBase {
    /// The number that one of its rules has in the whole project.
    pub fn in_project(&self, rule: RuleId) -> RuleId {
        RuleId(self.first_rule + rule.0)
    }

    /// The streams whose facts a read can match.
    pub fn streams_feeding(&self, read: &Facts) -> impl Iterator<Item = &Stream> + use<'_> {
        self.fed_by.get(read).into_iter().flatten().map(|stream| &self.streams.list[stream.0])
    }

    /// Those that reach some rule.
    pub fn streams_read(&self) -> impl Iterator<Item = &Stream> {
        let read: BTreeSet<_> = self.rules.iter().flat_map(|rule| &rule.streams).collect();
        read.into_iter().map(|stream| &self.streams.list[stream.0])
    }

    pub fn inserted(&self) -> impl Iterator<Item = &Facts> {
        self.rules.iter().flat_map(|rule| rule.effects.inserted())
    }

    /// With a session for each key: whether rules or hooks may change the standing facts that every session gets.
    pub fn changes_shared_facts(&self) -> bool {
        let is_shared =
            |read: &Facts| self.fed_by.get(read).into_iter().flatten().any(|id| !self.session_keys.contains_key(id));
        let changes = |(_, effect, _): (_, &Effect, _)| match effect {
            Effect::Change { facts, is_deep, how } if !self.globals.is_harmless(how) => {
                *is_deep || self.index.matching(&self.types, facts).iter().any(is_shared)
            }
            _ => matches!(effect, Effect::Anything(_)),
        };
        self.streams.given().any(|(id, _)| !self.session_keys.contains_key(&id))
            && (!self.driver.hooks.is_empty() || effects_of(&self.rules).any(changes))
    }

    /// The reads that can match something that is deleted. A hook that writes a type is most often there to do that.
    pub fn deleted(&self) -> BTreeSet<Facts> {
        let deleted = effects_of(&self.rules).filter_map(|(_, effect, _)| match effect {
            Effect::Change { facts, how: How::Delete, .. } => Some(facts.clone()),
            _ => None,
        });
        let deleted: BTreeSet<Facts> = deleted.chain(self.driver.written()).collect();
        deleted.iter().flat_map(|facts| self.index.matching(&self.types, facts)).collect()
    }
}
