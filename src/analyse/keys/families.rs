//! Chooses the key of each stream for each handler, so that as many handlers as possible can share their shards.

use std::collections::{BTreeMap, BTreeSet};

use super::{Assignment, Family, Keyed, Obstacle, key_name};
use crate::analyse::streams::{Stream, StreamId};
use crate::analyse::ties::{Handler, Tied};
use crate::analyse::types::{Facts, properties};
use crate::project::data::StreamKind;

/// A field with fewer values than this is not taken for a key unless rules join on it or `data.json` names it.
const FEWEST_VALUES: f64 = 16.0;

impl Family {
    /// The field of each stream that has one.
    pub fn keys<'a>(&'a self, streams: &'a [Stream]) -> impl Iterator<Item = (&'a str, &'a str)> {
        self.fields.iter().filter_map(|(id, field)| Some((streams[id.0].name(), field.as_deref()?)))
    }

    pub fn name(&self, streams: &[Stream]) -> String {
        key_name(self.keys(streams))
    }

    fn agrees(&self, other: &Self) -> bool {
        other.fields.iter().all(|(stream, field)| self.fields.get(stream).is_none_or(|own| own == field))
    }
}

/// Tells each handler that has a key its family.
pub fn form(tied: &Tied, verdicts: &mut [Result<Keyed, Vec<Obstacle>>]) -> Vec<Family> {
    let usual = usual_keys(tied, verdicts.iter().flatten().map(|keyed| &keyed.ways[0]));
    let (mut families, mut open) = (Vec::<Family>::new(), Vec::new());
    for (handler, verdict) in tied.handlers.iter().zip(&mut *verdicts) {
        let Ok(keyed) = verdict else { continue };
        let Some(own) = of_handler(tied, handler, keyed, &usual) else {
            let (rule, rewrite) = (handler.rules[0], "none is needed, since it has no events to share out");
            *verdict = Err(vec![Obstacle::new(rule, tied.base.rules[rule.0].span, "reads no events", rewrite)]);
            continue;
        };
        let shared = open.iter().copied().find(|&family: &usize| !keyed.is_insisted && families[family].agrees(&own));
        keyed.family = shared.unwrap_or(families.len());
        if shared.is_none() {
            families.push(Family::default());
            open.extend((!keyed.is_insisted).then_some(keyed.family));
        }
        families[keyed.family].fields.extend(own.fields);
    }
    let mut members = vec![Vec::new(); families.len()];
    for (handler, keyed) in
        tied.handlers.iter().zip(&*verdicts).filter_map(|(own, found)| Some((own, found.as_ref().ok()?)))
    {
        members[keyed.family].push((keyed, tied.streams(handler).into_keys().collect()));
    }
    families.iter_mut().zip(members).for_each(|(family, members)| key_references(tied, family, &members));
    families
}

/// `None` if every shard would get all of every stream.
fn of_handler(tied: &Tied, handler: &Handler, keyed: &Keyed, usual: &[Option<String>]) -> Option<Family> {
    let (mut family, mut is_spread) = (Family::default(), false);
    for id in tied.streams(handler).into_keys() {
        let stream = &tied.base.streams.list[id.0];
        let is_free = stream.spec.kind == StreamKind::Events && !keyed.is_insisted;
        match keyed.ways[0].get(&stream.facts).or(usual[id.0].as_ref().filter(|_| is_free)) {
            None if is_free => is_spread = true,
            field => _ = family.fields.insert(id, field.cloned()),
        }
    }
    let has_events = |(id, field): (&StreamId, &Option<String>)| {
        field.is_some() && tied.base.streams.list[id.0].spec.kind != StreamKind::Reference
    };
    (is_spread || family.fields.iter().any(has_events)).then_some(family)
}

/// By stream, the key for rules that join it to nothing: the one in `data.json`, or else the one that most handlers
/// join it on, or else the field with most values.
fn usual_keys<'k>(tied: &Tied, joined: impl Iterator<Item = &'k Assignment>) -> Vec<Option<String>> {
    let mut votes: BTreeMap<&Facts, BTreeMap<&String, usize>> = BTreeMap::new();
    for (facts, field) in joined.flatten() {
        *votes.entry(facts).or_default().entry(field).or_default() += 1;
    }
    let types = &tied.base.types;
    let usual = |Stream { spec, facts, .. }: &Stream| {
        let can_be_key = |field: &&String| properties::key_kind(types, facts.class, field).is_some();
        let voted = votes.get(facts).and_then(|votes| Some(*votes.iter().max_by_key(|vote| vote.1)?.0));
        let given = spec.key.iter().map(|key| &key.text).find(can_be_key);
        let counted = types.fields(facts.class).filter_map(|(field, _)| Some((field, spec.shares.distinct(field)?)));
        let varied = counted.filter(|(field, count)| *count >= FEWEST_VALUES && can_be_key(field));
        let varied = varied.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(field, _)| field);
        let order = if spec.key.len() > 1 { [voted, given, varied] } else { [given, voted, varied] };
        order.into_iter().flatten().next().filter(|_| tied.base.settings.has_one_session()).cloned()
    };
    tied.base.streams.list.iter().map(usual).collect()
}

/// A reference fact goes only to the shard of its key, if all the family's handlers join it on that key.
fn key_references(tied: &Tied, family: &mut Family, members: &[(&Keyed, BTreeSet<StreamId>)]) {
    let list = &tied.base.streams.list;
    let copied: Vec<StreamId> = family.fields.iter().filter(|(_, field)| field.is_none()).map(|(&id, _)| id).collect();
    for id in copied {
        let readers = || members.iter().filter(|(_, streams)| streams.contains(&id));
        let offered = readers().take(1).flat_map(|(keyed, _)| &keyed.with_references);
        let is_accepted = |field: &&String| {
            let all = family.keys(list).chain([(list[id.0].name(), field.as_str())]);
            let keys = all.map(|(stream, field)| (stream.to_owned(), field.to_owned())).collect();
            readers().all(|(keyed, streams)| keyed.under(&tied.base, streams.iter(), &keys).is_some())
        };
        let field = offered.filter_map(|way| way.get(&list[id.0].facts)).find(is_accepted).cloned();
        family.fields.insert(id, field);
    }
}
