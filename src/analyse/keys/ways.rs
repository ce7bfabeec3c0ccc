//! The ways to key a handler: which is best, and which of them a plan's keys follow.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::{Assignment, Keyed};
use crate::analyse::bases::RuleBase;
use crate::analyse::streams::{Stream, StreamId};
use crate::analyse::ties::Tied;
use crate::analyse::types::fields::Kind;
use crate::analyse::types::properties;
use crate::project::data::StreamKind;

const BETWEEN_FIELDS: &str = ", ";

/// A field with fewer values spreads unevenly, so the other fields that rules join on become a part of the key.
const ENOUGH_VALUES: u64 = 256;

pub fn fields_of(key: &str) -> impl Iterator<Item = &str> {
    key.split(BETWEEN_FIELDS)
}

pub fn key_of<'a>(fields: impl IntoIterator<Item = &'a str>) -> String {
    fields.into_iter().collect::<Vec<_>>().join(BETWEEN_FIELDS)
}

/// The one key that has the fields of all the ways. Facts that agree on it are in one shard under any of them.
pub fn finest(ways: &[Assignment]) -> Assignment {
    let mut seen = BTreeSet::new();
    let ways: Vec<&Assignment> = ways.iter().filter(|&way| seen.insert(way)).collect();
    let in_all =
        |facts| Some(key_of(ways.iter().map(|way| Some(way.get(facts)?.as_str())).collect::<Option<Vec<_>>>()?));
    ways.first()
        .into_iter()
        .flat_map(|way| way.keys())
        .filter_map(|facts| Some((facts.clone(), in_all(facts)?)))
        .collect()
}

/// Keys that `data.json` names come first, then those with most values.
pub fn best_first(tied: &Tied, mut ways: Vec<Assignment>) -> Vec<Assignment> {
    let (list, types) = (&tied.base.streams.list, &tied.base.types);
    let merit = |way: &Assignment| {
        let keyed = list.iter().filter_map(|stream| Some((stream, way.get(&stream.facts)?)));
        keyed.fold((0, 0, false), |(named, most, is_id), (Stream { spec, facts, .. }, field)| {
            let is_few = matches!(properties::key_kind(types, facts.class, field), Some(Kind::Flag | Kind::Enum(_)));
            let count = spec.shares.distinct(field).map_or(if is_few { 2 } else { u64::MAX }, |count| count as u64);
            let is_named = spec.key.iter().any(|key| key.text == *field);
            (named + usize::from(is_named), most.max(count), is_id || field.to_lowercase().ends_with("id"))
        })
    };
    if ways.len() > 1 {
        let all = finest(&ways);
        ways.sort_by_cached_key(|way| Reverse(merit(way)));
        let is_named = |stream: &Stream| {
            let named: BTreeSet<&str> = stream.spec.key.iter().map(|key| key.text.as_str()).collect();
            named.len() > 1 && all.get(&stream.facts).is_some_and(|key| named == fields_of(key).collect())
        };
        let is_best = merit(&ways[0]).1 < ENOUGH_VALUES || list.iter().any(is_named);
        ways.insert(if is_best { 0 } else { ways.len() }, all);
    }
    ways
}

impl Keyed {
    /// The way that shards with these keys follow; `None` if they would part some match. `streams` are the handler's.
    pub fn under<'a>(
        &self,
        base: &RuleBase,
        streams: impl Iterator<Item = &'a StreamId> + Clone,
        keys: &BTreeMap<String, String>,
    ) -> Option<&Assignment> {
        let streams = || streams.clone().map(|id| &base.streams.list[id.0]);
        let fits = |way: &Assignment| {
            streams().all(|stream| way.get(&stream.facts).is_none_or(|own| keys.get(stream.name()) == Some(own)))
        };
        let way = self.ways.iter().find(|way| fits(way))?;
        let is_free = |stream: &Stream| match (keys.get(stream.name()), stream.spec.kind) {
            (None, _) => true,
            _ if self.is_insisted || !base.settings.has_one_session() => false,
            (Some(key), StreamKind::Events) => {
                fields_of(key).all(|field| properties::key_kind(&base.types, stream.facts.class, field).is_some())
            }
            _ => self.with_references.iter().any(|wider| {
                wider.contains_key(&stream.facts)
                    && fits(wider)
                    && way.iter().all(|(facts, key)| wider.get(facts) == Some(key))
            }),
        };
        streams().all(|stream| way.contains_key(&stream.facts) || is_free(stream)).then_some(way)
    }
}
