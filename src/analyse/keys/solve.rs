//! Finds one key for each kind of fact, such that every match of every rule of a handler lies within one key.

use std::collections::{BTreeMap, BTreeSet};

use super::joins::{Branch, Pair, Walk};
use super::supply::{Changed, Supply};
use super::{Assignment, Obstacle};
use crate::analyse::insertions::Slot;
use crate::analyse::rules::{Changes, RuleId};
use crate::analyse::streams::Stream;
use crate::analyse::ties::{Handler, Party, Tied};
use crate::analyse::types::fields::Kind;
use crate::analyse::types::{Facts, equality, properties};
use crate::project::data::StreamKind;
use crate::source::Span;

/// How many ways to key a handler are followed at once. Rules seldom join on more than two fields.
const MOST_WAYS: usize = 16;

#[derive(Clone)]
pub struct Solver<'a> {
    pub tied: &'a Tied<'a>,
    pub handler: &'a Handler,
    pub walks: &'a [Walk<'a>],
    pub supply: Supply<'a>,
    changes: Changes<'a>,
    /// The facts of which any field may change, each with a rule that may do so.
    opaque: BTreeMap<&'a Facts, &'a Party>,
}

/// Why a path cannot be the key of some facts.
pub enum Flaw<'a> {
    /// It holds a fraction or an object, or is read by a getter that is not understood.
    Kind,
    Assigned(RuleId, Span),
    Opaque(&'a Party),
    /// Equal facts are one, and `equals` may not compare it.
    NotCompared,
}

impl<'a> Solver<'a> {
    pub fn new(tied: &'a Tied<'a>, handler: &'a Handler, walks: &'a [Walk<'a>], changed: &Changed<'a>) -> Self {
        let supply = Supply::new(tied, handler, walks, changed);
        let opaque = changed.iter().filter_map(|(read, party)| Some((read, (*party)?)));
        let opaque = opaque.flat_map(|(read, party)| supply.facts(read).map(move |facts| (facts, party))).collect();
        let changes = Changes::of(handler.rules.iter().map(|&rule| (rule, &tied.base.rules[rule.0])));
        Self { tied, handler, walks, supply, changes, opaque }
    }

    /// The keys that the handler needs, beyond those `given`.
    pub fn ways(&self, given: &Assignment) -> Result<Vec<Assignment>, Vec<Obstacle>> {
        let (mut found, mut needs, joined) = (Vec::new(), Vec::new(), self.supply.joined(self.walks));
        for walk in self.walks.iter().filter(|walk| walk.is_followed) {
            found.extend(self.unknown_sources(walk));
            for index in 0..walk.branches.len() {
                match self.options(walk, index, &joined) {
                    Ok(options) => needs.extend(options.map(|options| (walk, options))),
                    Err(obstacle) => found.push(obstacle),
                }
            }
        }
        // The rules with least choice go first, so that the ways which are dropped are not the only ones that fit them.
        needs.sort_by_key(|(_, options)| options.len());
        let mut ways = vec![given.clone()];
        for (walk, options) in needs {
            found.extend((!combine(&mut ways, &options)).then(|| self.other_key(walk, &ways[0], &options[0])));
        }
        for (id, rule) in self.tied.streams(self.handler) {
            let stream = &self.tied.base.streams.list[id.0];
            let Some(fields) = self.allowed_keys(stream, &ways) else { continue };
            let options: Vec<_> =
                fields.into_iter().map(|field| Assignment::from([(stream.facts.clone(), field)])).collect();
            found.extend((!combine(&mut ways, &options)).then(|| self.keyless(stream, rule, &ways[0])));
        }
        found.extend(self.equal_across_classes(&mut ways));
        if found.is_empty() { Ok(ways) } else { Err(found) }
    }

    /// The ways for each kind of reference fact that need not have a key, but could.
    pub fn with_references(&self) -> impl Iterator<Item = Vec<Assignment>> {
        let streams = self.tied.streams(self.handler).into_keys().map(|id| &self.tied.base.streams.list[id.0]);
        let copied = streams.filter(|stream| !self.walks.is_empty() && self.is_copied(stream));
        copied.filter_map(|stream| {
            Self { supply: self.supply.with(&stream.facts, self.walks), ..self.clone() }.ways(&Assignment::new()).ok()
        })
    }

    fn is_copied(&self, stream: &Stream) -> bool {
        stream.spec.kind == StreamKind::Reference && !self.supply.references.contains(&stream.facts)
    }

    /// `None` for a stream that may be copied, or have any key or none.
    fn allowed_keys(&self, stream: &Stream, ways: &[Assignment]) -> Option<BTreeSet<String>> {
        let (Stream { spec, facts, .. }, types) = (stream, &self.tied.base.types);
        let mut fields: BTreeSet<String> = match spec.kind {
            _ if self.is_copied(stream) => return None,
            StreamKind::Events if !self.supply.merged.contains(facts) => return None,
            // Its facts would be loaded at another time of the clock in each shard.
            StreamKind::Reference if types.is_event(facts.class) => BTreeSet::new(),
            // Records that agree on all the key's fields agree on any one of them.
            _ if stream.replaces() => spec.key.iter().map(|key| key.text.clone()).collect(),
            _ => ways
                .iter()
                .filter_map(|way| way.get(facts).cloned())
                .chain(properties::key_paths(types, facts.class))
                .collect(),
        };
        fields.retain(|field| self.kind_in(facts, field).is_ok());
        Some(fields)
    }

    /// The keys with which a branch stays within one shard; `None` if it does with any.
    fn options(
        &self,
        walk: &Walk,
        index: usize,
        joined: &BTreeSet<&Facts>,
    ) -> Result<Option<Vec<Assignment>>, Obstacle> {
        let (branch, effects) = (&walk.branches[index], &self.tied.base.rules[walk.rule.0].effects);
        let reads = self.supply.keyed(branch);
        let Some(anchor) = branch.patterns.iter().find(|read| self.supply.is_keyed(read)) else {
            return Err(self.unanchored(walk, reads.first().copied()));
        };
        let insertions = effects.insertions.iter().filter(|(_, facts)| joined.contains(facts));
        let copies: Vec<_> =
            insertions.map(|(site, facts)| (*site, facts, walk.copies(index, *site, facts.class))).collect();
        if reads.len() == 1 && copies.is_empty() && walk.stores().next().is_none() {
            return Ok(None);
        }
        let stored: Vec<Slot> = walk.stores().map(|(_, key, _)| (anchor.span, key.to_owned())).collect();
        let mut starts = branch.slots();
        starts.extend(copies.iter().flat_map(|(.., copies)| copies.values()).chain(&stored));
        let option = |start: &Slot, kind: Kind| {
            let mut option = Assignment::new();
            let equal = self.cover(walk, branch, (BTreeSet::from([start]), Vec::new()), &mut option)?;
            for (site, facts, copies) in &copies {
                let is_key = |(field, slot): &(&String, &Slot)| {
                    equal.contains(slot)
                        && self.kind_in(facts, field).is_ok_and(|own| own == kind)
                        && option.get(facts).is_none_or(|own| own == *field)
                };
                let field =
                    copies.iter().find(is_key).ok_or_else(|| self.uncopied(walk, *site, facts, copies, &equal))?.0;
                option.insert((*facts).clone(), field.clone());
            }
            self.other_store(walk, &equal).map_or(Ok(option), Err)
        };
        let starts = starts.into_iter().filter(|slot| slot.0 == anchor.span);
        let (options, failures): (Vec<_>, Vec<_>) =
            starts.filter_map(|start| Some(option(start, self.kind(walk, start)?))).partition(Result::is_ok);
        if !options.is_empty() {
            return Ok(Some(options.into_iter().flatten().collect()));
        }
        let unjoined = || Some(self.unjoined(walk, branch, reads.iter().find(|read| read.span != anchor.span)?));
        let uncopied =
            || copies.first().map(|(site, facts, own)| self.uncopied(walk, *site, facts, own, &own.values().collect()));
        // The way that got furthest has the true reason.
        let first = failures
            .into_iter()
            .filter_map(Result::err)
            .max_by_key(|own| own.party.span)
            .or_else(unjoined)
            .or_else(uncopied);
        Err(first.or_else(|| self.other_store(walk, &BTreeSet::new())).expect("one of these three needs a key"))
    }

    /// Gives each keyed pattern of the branch a field that equals the slots known so far, and returns all those.
    fn cover<'b>(
        &self,
        walk: &Walk,
        branch: &'b Branch,
        (mut equal, mut pairs): (BTreeSet<&'b Slot>, Vec<&'b Pair>),
        option: &mut Assignment,
    ) -> Result<BTreeSet<&'b Slot>, Obstacle> {
        pairs.extend(&branch.equal);
        let is_alike = |a, b| self.kind(walk, a).is_some_and(|kind| Some(kind) == self.kind(walk, b));
        while let Some((a, b)) = pairs.iter().find(|(a, b)| equal.contains(a) != equal.contains(b) && is_alike(a, b)) {
            equal.extend([a, b]);
        }
        for read in branch.patterns.iter().filter(|read| self.supply.is_keyed(read)) {
            let supply = || self.supply.facts(&read.facts);
            let fits = |field: &String| supply().all(|facts| option.get(facts).is_none_or(|own| own == field));
            let slot = equal.iter().find(|slot| slot.0 == read.span && fits(&slot.1));
            let slot = slot.ok_or_else(|| self.unjoined(walk, branch, read))?;
            option.extend(supply().map(|facts| (facts.clone(), slot.1.clone())));
        }
        for inner in &branch.inner {
            self.cover(walk, inner, (equal.clone(), pairs.clone()), option)?;
        }
        Ok(equal)
    }

    /// The kind of a slot that can be a key in all that its pattern matches.
    pub fn kind(&self, walk: &Walk, slot: &Slot) -> Option<Kind> {
        let mut kinds = self.supply.facts(walk.facts(slot)?).map(|facts| self.kind_in(facts, &slot.1).ok());
        let first = kinds.next()??;
        kinds.all(|kind| kind == Some(first)).then_some(first)
    }

    pub fn kind_in(&self, facts: &Facts, path: &str) -> Result<Kind, Flaw<'a>> {
        let types = &self.tied.base.types;
        let kind = properties::key_kind(types, facts.class, path).ok_or(Flaw::Kind)?;
        match (self.changes.of_path(types, facts.class, path), self.opaque.get(facts)) {
            (Some((rule, span)), _) => Err(Flaw::Assigned(rule, span)),
            (_, Some(party)) => Err(Flaw::Opaque(party)),
            _ if self.supply.merged.contains(facts) && !equality::implies(types, facts.class, path) => {
                Err(Flaw::NotCompared)
            }
            _ => Ok(kind),
        }
    }
}

/// Leaves the ways as they are, and gives false, if none fits any option.
fn combine(ways: &mut Vec<Assignment>, options: &[Assignment]) -> bool {
    let fits = |way: &Assignment, option: &Assignment| {
        option.iter().all(|(facts, field)| way.get(facts).is_none_or(|own| own == field))
    };
    if !ways.iter().any(|way| options.iter().any(|option| fits(way, option))) {
        return false;
    }
    for mut way in std::mem::take(ways) {
        let fitting: Vec<&Assignment> = options.iter().filter(|option| fits(&way, option)).collect();
        let Some((last, others)) = fitting.split_last() else { continue };
        ways.extend(others.iter().map(|&option| way.clone().into_iter().chain(option.clone()).collect()));
        way.extend((*last).clone());
        ways.push(way);
    }
    ways.dedup();
    ways.truncate(MOST_WAYS);
    true
}
