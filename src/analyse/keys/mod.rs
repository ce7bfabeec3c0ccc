//! Keys: whether a handler may run as several shards, each for a range of keys, and if not, what forbids it.

mod inserts;
mod insisting;
mod joins;
mod lasting;
mod obstacles;
mod per_event;
mod solve;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use super::rules::RuleId;
use super::streams::StreamId;
use super::ties::{Handler, Party, Tied};
use super::types::{Facts, TypeId, fields};
use crate::diagnostic::Diagnostic;
use crate::project::data::StreamKind;
pub(super) use inserts::is_copied;
pub(super) use joins::Walk;
pub(super) use lasting::Keeper;

/// A field with fewer values than this is not taken for a key unless rules join on it or `data.json` names it.
const FEWEST_VALUES: f64 = 16.0;

/// The field that holds the key, for the facts of exactly each class.
type Assignment = BTreeMap<Facts, String>;

#[derive(Clone, Debug, Default)]
pub struct Keys {
    /// By handler.
    pub verdicts: Vec<Result<Keyed, Obstacle>>,
    pub families: Vec<Family>,
}

#[derive(Clone, Debug)]
pub struct Keyed {
    /// An index into [`Keys::families`].
    pub family: usize,
    /// The key of each inserted type that the handler's rules join on it.
    pub derived: Assignment,
    pub is_insisted: bool,
}

/// The keys of handlers that agree on them, and so may share their shards' sessions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Family {
    /// `None` for a stream that every shard gets whole.
    pub fields: BTreeMap<StreamId, Option<String>>,
    /// The streams that are not in `fields` are dealt out to the shards in turn.
    pub is_spread: bool,
}

/// What a rule does that stands in the way.
pub type Obstacle = Party;

/// The distinct fields, as in `car or vehicle`. Shards without any share out by `event`.
pub fn key_name<'a>(fields: impl Iterator<Item = &'a String>) -> String {
    let names: BTreeSet<&str> = fields.map(String::as_str).collect();
    if names.is_empty() { "event".to_owned() } else { names.into_iter().collect::<Vec<_>>().join(" or ") }
}

impl Family {
    pub fn name(&self) -> String {
        key_name(self.fields.values().flatten())
    }

    fn agrees(&self, other: &Self) -> bool {
        other.fields.iter().all(|(stream, field)| self.fields.get(stream).is_none_or(|own| own == field))
    }
}

pub(super) fn find(tied: &Tied, out: &mut Vec<Diagnostic>) -> Keys {
    let (is_fresh, mut found) = (tied.base.settings.per_event, Vec::new());
    for (handler, obstacle) in tied.handlers.iter().zip(obstacles::find(tied)) {
        found.push(match (insisting::keys(tied, handler, out), obstacle) {
            (Some(given), obstacle) => Ok((insisting::check(tied, handler, given, obstacle, out), true)),
            (None, Some(obstacle)) => Err(obstacle),
            (None, None) if is_fresh => Ok((Assignment::new(), false)),
            (None, None) => solve::joins(tied, handler, Assignment::new()).map(|keys| (keys, false)),
        });
    }
    let usual = tied.usual_keys(found.iter().flatten().map(|(keys, _)| keys));
    let (mut keys, mut open) = (Keys::default(), Vec::new());
    for (handler, found) in tied.handlers.iter().zip(found) {
        let verdict = found.and_then(|(mut assigned, is_insisted)| {
            let own = match is_fresh && !is_insisted {
                true => per_event::family(&tied.base)?,
                false => tied.family(handler, &assigned, (!is_insisted).then_some(&usual))?,
            };
            let shared =
                open.iter().copied().find(|&family: &usize| !is_insisted && keys.families[family].agrees(&own));
            let family = shared.unwrap_or(keys.families.len());
            if shared.is_none() {
                keys.families.push(Family { is_spread: own.is_spread, ..Family::default() });
                open.extend((!is_insisted).then_some(family));
            }
            keys.families[family].fields.extend(own.fields);
            let inserted: BTreeSet<&Facts> = tied.inserted(handler).collect();
            assigned.retain(|facts, _| inserted.contains(facts));
            Ok(Keyed { family, derived: assigned, is_insisted })
        });
        keys.verdicts.push(verdict);
    }
    keys
}

impl Tied<'_> {
    fn inserted(&self, handler: &Handler) -> impl Iterator<Item = &Facts> {
        handler.rules.iter().flat_map(|rule| self.base.rules[rule.0].effects.inserted())
    }

    /// Each stream of the handler, with the first rule that reads it.
    fn streams(&self, handler: &Handler) -> BTreeMap<StreamId, RuleId> {
        let rules = handler.rules.iter().rev();
        rules.flat_map(|&rule| self.base.rules[rule.0].streams.iter().map(move |&stream| (stream, rule))).collect()
    }

    fn key_kind(&self, class: TypeId, field: &str) -> Option<fields::Kind> {
        fields::plain(&self.base.types, class, field).filter(|kind| kind.can_be_key())
    }

    /// By stream, the key for rules that join it to nothing: the one in `data.json`, or else the one that most
    /// handlers join it on, or else the field with most values.
    fn usual_keys<'k>(&self, joined: impl Iterator<Item = &'k Assignment>) -> Vec<Option<String>> {
        let mut votes: BTreeMap<&Facts, BTreeMap<&String, usize>> = BTreeMap::new();
        for (facts, field) in joined.flatten() {
            *votes.entry(facts).or_default().entry(field).or_default() += 1;
        }
        let types = &self.base.types;
        let usual = self.base.streams.list.iter().map(|stream| {
            let given = stream.spec.key.iter().map(|key| &key.text);
            let voted = votes.get(&stream.facts).and_then(|votes| Some(*votes.iter().max_by_key(|vote| vote.1)?.0));
            let all = types.fields(stream.facts.class);
            let counted = all.filter_map(|(field, _)| Some((field, stream.spec.shares.distinct(field)?)));
            let varied = counted
                .filter(|&(field, count)| count >= FEWEST_VALUES && self.key_kind(stream.facts.class, field).is_some());
            let varied = varied.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(field, _)| field);
            let others = [voted, varied].into_iter().flatten().filter(|_| stream.spec.kind == StreamKind::Events);
            given.chain(others).find(|field| self.key_kind(stream.facts.class, field).is_some()).cloned()
        });
        usual.collect()
    }

    /// Without `usual` keys, a stream that has none goes to every shard.
    fn family(
        &self,
        handler: &Handler,
        assigned: &Assignment,
        usual: Option<&Vec<Option<String>>>,
    ) -> Result<Family, Obstacle> {
        let mut family = Family::default();
        for (id, rule) in self.streams(handler) {
            let stream = &self.base.streams.list[id.0];
            let is_copied = stream.spec.kind == StreamKind::Reference;
            let field = assigned.get(&stream.facts).or(usual.and_then(|usual| usual[id.0].as_ref()));
            if field.is_none() && !is_copied && usual.is_some() {
                let deed = format!(
                    "reads `{}`, for which data.json names no `key` that is text or a whole number",
                    stream.name()
                );
                return Err(Obstacle::whole(&self.base.rules, rule, deed));
            }
            family.fields.insert(id, field.filter(|_| !is_copied).cloned());
        }
        if family.fields.values().all(Option::is_none) {
            return Err(Obstacle::whole(&self.base.rules, handler.rules[0], "reads no events"));
        }
        Ok(family)
    }
}
