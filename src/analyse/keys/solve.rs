//! Finds one key for each kind of fact, such that every match of every rule of a handler lies within one key.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::joins::{Branch, Slot, Walk};
use super::{Assignment, Obstacle, inserts};
use crate::analyse::ties::{Handler, Tied};
use crate::analyse::types::fields::Kind;
use crate::analyse::types::{Facts, Read};
use crate::project::data::StreamKind;

/// How many ways to key a handler are followed at once. Rules seldom join on more than two fields.
const MOST_WAYS: usize = 8;

/// The keys with which a branch stays within one shard; `None` if it does with any.
type Options = Result<Option<Vec<Assignment>>, Obstacle>;

struct Solver<'a> {
    tied: &'a Tied<'a>,
    /// The inserts of the handler that each read can match.
    derived: BTreeMap<Facts, BTreeSet<&'a Facts>>,
}

/// The keys that the handler's joins need, beyond those `given`.
pub fn joins(tied: &Tied, handler: &Handler, given: Assignment) -> Result<Assignment, Obstacle> {
    let mut solver = Solver { tied, derived: BTreeMap::new() };
    for facts in tied.inserted(handler).collect::<BTreeSet<_>>() {
        for read in tied.base.index.matching(&tied.base.types, facts) {
            solver.derived.entry(read).or_default().insert(facts);
        }
    }
    let mut ways = vec![given];
    for (stream, rule) in tied.streams(handler) {
        let stream = &tied.base.streams.list[stream.0];
        if stream.spec.kind != StreamKind::Latest {
            continue;
        }
        // Records that agree on all the key's fields agree on any one of them.
        let keys = stream.spec.key.iter().filter(|key| tied.key_kind(stream.facts.class, &key.text).is_some());
        let options: Vec<_> = keys.map(|key| Assignment::from([(stream.facts.clone(), key.text.clone())])).collect();
        ways = combine(ways, &options);
        if ways.is_empty() {
            let deed = format!("reads `{}`, whose latest fact an event of another key may replace", stream.name());
            return Err(Obstacle::whole(&tied.base.rules, rule, deed));
        }
    }
    let mut branches = Vec::new();
    for &rule in &handler.rules {
        let walk = Walk::new(tied, rule);
        let own = walk.branches()?;
        own.iter().try_for_each(|branch| solver.check_supply(&walk, branch))?;
        branches.push((walk, own));
    }
    let joined = solver.joined(&branches);
    for (walk, own) in &branches {
        for branch in own {
            let Some(options) = solver.options(walk, branch, &joined)? else { continue };
            ways = combine(ways, &options);
            if ways.is_empty() {
                return Err(walk.obstacle(None, "joins on another field than the key that the handler needs elsewhere"));
            }
        }
    }
    let best = ways.into_iter().min_by_key(|way| Reverse(solver.merit(way)));
    Ok(best.unwrap_or_default())
}

fn combine(ways: Vec<Assignment>, options: &[Assignment]) -> Vec<Assignment> {
    let mut combined = Vec::new();
    for mut way in ways {
        let fits =
            |option: &&Assignment| option.iter().all(|(facts, field)| way.get(facts).is_none_or(|own| own == field));
        let fitting: Vec<&Assignment> = options.iter().filter(fits).collect();
        let Some((last, others)) = fitting.split_last() else { continue };
        combined.extend(others.iter().map(|&option| way.clone().into_iter().chain(option.clone()).collect()));
        way.extend((*last).clone());
        combined.push(way);
    }
    combined.truncate(MOST_WAYS);
    combined
}

impl<'a> Solver<'a> {
    /// The facts, each of exactly its class, that a read can match; and whether they are reference facts.
    fn supply(&self, read: &Facts) -> impl Iterator<Item = (&'a Facts, bool)> {
        let streams = self.tied.base.streams_feeding(read);
        let derived = self.derived.get(read).into_iter().flatten().map(|&facts| (facts, false));
        streams.map(|stream| (&stream.facts, stream.spec.kind == StreamKind::Reference)).chain(derived)
    }

    fn is_keyed(&self, read: &Read) -> bool {
        self.supply(&read.facts).any(|(_, is_reference)| !is_reference)
    }

    fn keyed<'b>(&self, branch: &'b Branch<'b>) -> Vec<&'b Read> {
        let own = branch.patterns.iter().copied().filter(|read| self.is_keyed(read));
        own.chain(branch.inner.iter().flat_map(|inner| self.keyed(inner))).collect()
    }

    fn check_supply(&self, walk: &Walk, branch: &Branch) -> Result<(), Obstacle> {
        for read in &branch.patterns {
            let kinds: BTreeSet<bool> = self.supply(&read.facts).map(|(_, is_reference)| is_reference).collect();
            if kinds.len() != 1 {
                let source =
                    if kinds.is_empty() { "from no known source" } else { "both as reference facts and as others" };
                let what = read.facts.describe(&self.tied.base.types);
                return Err(walk.obstacle(Some(read.span), format!("reads {what} {source}")));
            }
        }
        branch.inner.iter().try_for_each(|inner| self.check_supply(walk, inner))
    }

    /// The facts whose key matters: those that a rule joins, and those that such facts are derived from.
    fn joined(&self, rules: &[(Walk, Vec<Branch>)]) -> BTreeSet<&'a Facts> {
        let mut makers: BTreeMap<&Facts, Vec<&[Branch]>> = BTreeMap::new();
        for (Walk { rule, .. }, branches) in rules {
            for facts in self.tied.base.rules[rule.0].effects.inserted() {
                makers.entry(facts).or_default().push(branches);
            }
        }
        let all = rules.iter().flat_map(|(_, branches)| branches).map(|branch| self.keyed(branch));
        let mut pending: Vec<&Read> = all.filter(|reads| reads.len() > 1).flatten().collect();
        let mut joined = BTreeSet::new();
        while let Some(read) = pending.pop() {
            for (facts, _) in self.supply(&read.facts) {
                joined.insert(facts);
                pending
                    .extend(makers.remove(facts).into_iter().flatten().flatten().flat_map(|branch| self.keyed(branch)));
            }
        }
        joined
    }

    fn options(&self, walk: &Walk<'a>, branch: &Branch<'a>, joined: &BTreeSet<&Facts>) -> Options {
        let effects = &self.tied.base.rules[walk.rule.0].effects;
        let (reads, mut insertions) =
            (self.keyed(branch), effects.insertions.iter().filter(|(_, facts)| joined.contains(facts)).peekable());
        let Some(anchor) = branch.patterns.iter().find(|read| self.is_keyed(read)) else {
            let deed = "can fire without an event of its own key, so every shard would fire it or count only its part";
            return Err(walk.obstacle(reads.first().map(|read| read.span), deed));
        };
        if reads.len() == 1 && insertions.peek().is_none() {
            return Ok(None);
        }
        let types = &self.tied.base.types;
        let mut copies = Vec::new();
        for (site, facts) in insertions {
            let found = inserts::copies(walk, (*site, facts.class), branch.variables.clone());
            copies.push((*site, facts, found.unwrap_or_default()));
        }
        let copied = copies.iter().flat_map(|(_, _, copies)| copies.values());
        let mut mentioned: BTreeSet<&Slot> = copied.collect();
        add_slots(branch, &mut mentioned);
        let (mut options, mut first_failure) = (Vec::new(), None);
        for start in mentioned.into_iter().filter(|slot| slot.0 == anchor.span) {
            let Some(kind) = self.kind(walk, start) else { continue };
            let mut option = Assignment::new();
            let covered = self.cover(walk, branch, (BTreeSet::from([start]), Vec::new()), &mut option);
            let outcome = covered.and_then(|equal| {
                copies.iter().try_for_each(|(site, facts, copies)| {
                    let is_key = |(field, slot): &(&String, &Slot)| {
                        equal.contains(slot)
                            && self.tied.key_kind(facts.class, field) == Some(kind)
                            && option.get(facts).is_none_or(|own| own == *field)
                    };
                    let Some((field, _)) = copies.iter().find(is_key) else {
                        let what = facts.describe(types);
                        let deed = format!("inserts {what}, which rules join, without copying the key into it");
                        return Err(walk.obstacle(Some(*site), deed));
                    };
                    option.insert((*facts).clone(), field.clone());
                    Ok(())
                })
            });
            match outcome {
                Ok(()) => options.push(option),
                Err(obstacle) => _ = first_failure.get_or_insert(obstacle),
            }
        }
        if !options.is_empty() {
            return Ok(Some(options));
        }
        let other = reads.iter().find(|read| read.span != anchor.span);
        Err(first_failure.or_else(|| Some(self.unjoined(walk, other?))).unwrap_or_else(|| {
            let site = copies.first().map(|(site, ..)| *site);
            walk.obstacle(site, "inserts a fact that rules join, without copying the key into it")
        }))
    }

    /// Gives each keyed pattern of the branch a field that equals the slots known so far, and returns all those.
    fn cover<'b>(
        &self,
        walk: &Walk,
        branch: &'b Branch,
        (mut equal, mut pairs): (BTreeSet<&'b Slot>, Vec<&'b (Slot, Slot)>),
        option: &mut Assignment,
    ) -> Result<BTreeSet<&'b Slot>, Obstacle> {
        let is_alike = |(a, b): &&(Slot, Slot)| self.kind(walk, a).is_some_and(|kind| Some(kind) == self.kind(walk, b));
        pairs.extend(branch.equal.iter().filter(is_alike));
        while let Some((a, b)) = pairs.iter().find(|(a, b)| equal.contains(a) != equal.contains(b)) {
            equal.extend([a, b]);
        }
        for read in branch.patterns.iter().filter(|read| self.is_keyed(read)) {
            let supply = || self.supply(&read.facts).map(|(facts, _)| facts);
            let fits = |field: &String| supply().all(|facts| option.get(facts).is_none_or(|own| own == field));
            let slot = equal.iter().find(|slot| slot.0 == read.span && fits(&slot.1));
            let slot = slot.ok_or_else(|| self.unjoined(walk, read))?;
            option.extend(supply().map(|facts| (facts.clone(), slot.1.clone())));
        }
        for inner in &branch.inner {
            self.cover(walk, inner, (equal.clone(), pairs.clone()), option)?;
        }
        Ok(equal)
    }

    fn unjoined(&self, walk: &Walk, read: &Read) -> Obstacle {
        let what = read.facts.describe(&self.tied.base.types);
        let deed = format!("reads {what} across keys: no `==` between like fields joins it to the other patterns");
        walk.obstacle(Some(read.span), deed)
    }

    /// The kind of a field that can be a key in all that its pattern matches.
    fn kind(&self, walk: &Walk, slot: &Slot) -> Option<Kind> {
        let mut kinds = self.supply(walk.facts(slot)?).map(|(facts, _)| self.tied.key_kind(facts.class, &slot.1));
        let first = kinds.next()??;
        kinds.all(|kind| kind == Some(first)).then_some(first)
    }

    /// Keys that `data.json` names come first, then those with most values.
    fn merit(&self, way: &Assignment) -> (usize, u64) {
        let streams = way.iter().flat_map(|(facts, field)| {
            let streams = self.tied.base.streams.list.iter().filter(move |stream| stream.facts == *facts);
            streams.map(move |stream| (&stream.spec, field))
        });
        streams.fold((0, 0), |(named, most), (spec, field)| {
            let is_named = spec.key.iter().any(|key| key.text == *field);
            let count = spec.shares.distinct(field).map_or(u64::MAX, |count| count as u64);
            (named + usize::from(is_named), most.max(count))
        })
    }
}

fn add_slots<'b>(branch: &'b Branch, slots: &mut BTreeSet<&'b Slot>) {
    slots.extend(branch.equal.iter().flat_map(|(a, b)| [a, b]));
    branch.inner.iter().for_each(|inner| add_slots(inner, slots));
}
