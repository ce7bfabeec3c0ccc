//! Cuts streams into the slices that handlers' filters tell apart, and says how a family's keys are spread.

use std::collections::{BTreeMap, BTreeSet};

use super::pass::EQUAL;
use super::supply::Supplies;
use crate::allocate::{Key, KeyId, Problem, Slice, SliceId};
use crate::analyse::filter::Filter;
use crate::analyse::filter::tree::{Detail, Node, Owner};
use crate::analyse::keys::{Family, fields_of};
use crate::analyse::merge::Analysis;
use crate::analyse::rules::HandlerId;
use crate::analyse::streams::{Stream, StreamId};
use crate::project::data::StreamKind;
use crate::project::shares::{Given, Shares};

/// The search slows with every slice that a handler needs, so this tree is coarser than the runtime's.
const DETAIL: Detail = Detail { copies: 16, ranges: 8 };

/// The problem has one slice for each stream, and gains the parts.
pub fn cut(analysis: &Analysis, supplies: &Supplies, problem: &mut Problem) {
    let mut readers: BTreeMap<StreamId, (Vec<usize>, Vec<Filter>)> = BTreeMap::new();
    let filtered = analysis.rules.iter().flat_map(|rule| rule.filters.keys());
    readers.extend(filtered.map(|&stream| (stream, Default::default())));
    for (h, handler) in analysis.handlers.iter().enumerate() {
        let mut whole = Vec::new();
        for (stream, filter) in analysis.filters(handler.rules.iter().copied()) {
            if let Some((handlers, filters)) = readers.get_mut(&stream) {
                handlers.push(h);
                filters.push(filter);
            } else {
                whole.push(SliceId(stream.0));
            }
        }
        problem.handlers[h].slices = whole;
    }
    for (stream, (handlers, filters)) in readers {
        let (tree, mut parts) = (Node::of(&filters, DETAIL), BTreeMap::new());
        weigh(&tree, 1.0, &[], supplies.shares_of(stream), &mut parts);
        let (whole, is_cut) = (problem.slices[stream.0].clone(), parts.len() > 1);
        for (owners, share) in parts {
            let id = SliceId(if is_cut { problem.slices.len() } else { stream.0 });
            let (rate, memory_mb, part_of) = (whole.rate * share, whole.memory_mb * share, Some(SliceId(stream.0)));
            problem.slices.extend(is_cut.then_some(Slice { rate, memory_mb, part_of, ..whole }));
            owners.iter().for_each(|&owner| problem.handlers[handlers[owner]].slices.push(id));
        }
        // A handler whose tests contradict each other still reads the stream, as the paper's model counts.
        let (idle, id) =
            (Slice { part_of: Some(SliceId(stream.0)), ..Slice::default() }, SliceId(problem.slices.len()));
        let reads =
            |&h: &usize| problem.handlers[h].slices.iter().rev().any(|&slice| problem.stream_of(slice).0 == stream.0);
        let unserved: Vec<usize> = handlers.into_iter().filter(|h| !reads(h)).collect();
        problem.slices.extend((!unserved.is_empty()).then_some(idle));
        unserved.into_iter().for_each(|h| problem.handlers[h].slices.push(id));
    }
    problem.handlers.iter_mut().for_each(|handler| handler.slices.sort_unstable());
}

/// Adds up the share of events for each set of owners. Fields are taken to be independent, but for `quantiles_by`.
fn weigh<'t>(node: &'t Node, share: f64, given: Given, shares: &Shares, parts: &mut BTreeMap<&'t [Owner], f64>) {
    match node {
        Node::Leaf { to } => *parts.entry(to).or_default() += share,
        Node::Texts { field, listed, other, .. } => {
            let chances = chances(shares, field, listed.keys());
            let all = chances.iter().sum::<f64>();
            for ((value, child), chance) in listed.iter().zip(chances) {
                weigh(child, share * chance / all.max(1.0), &[given, &[(field, value)]].concat(), shares, parts);
            }
            weigh(other, share * (1.0 - all).max(0.0), given, shares, parts);
        }
        Node::Numbers { field, cuts, parts: children, .. } => {
            let by_rank = |rank: usize| rank as f64 / children.len() as f64;
            let ends =
                cuts.iter().zip(1..).map(|(&cut, rank)| shares.below(field, cut, given).unwrap_or(by_rank(rank)));
            let mut below = 0.0;
            for (child, end) in children.iter().zip(ends.chain([1.0])) {
                weigh(child, share * (end - below).max(0.0), given, shares, parts);
                below = end.max(below);
            }
        }
    }
}

/// The values that have no share split what the others leave.
fn chances<'a>(shares: &Shares, field: &str, values: impl Iterator<Item = &'a String> + Clone) -> Vec<f64> {
    let given = shares.get(field);
    let left = (1.0 - given.into_iter().flatten().map(|(_, share)| share).sum::<f64>()).max(0.0);
    let counted = shares.distinct.get(field).map(|count| count - given.map_or(0, BTreeMap::len) as f64);
    let usual = |value: &str| if matches!(value, "true" | "false") { 0.5 } else { EQUAL };
    let share_of = |value: &String| given.and_then(|given| given.get(value)).copied();
    let unlisted = values.clone().filter(|value| share_of(value).is_none()).count() as f64;
    let guess = |value: &str| counted.map_or(usual(value), |count| left / count.max(1.0)).min(left / unlisted);
    values.map(|value| share_of(value).unwrap_or_else(|| guess(value))).collect()
}

pub fn add_keys(analysis: &Analysis, supplies: &Supplies, problem: &mut Problem) {
    problem.keys = analysis.keys.families.iter().map(|family| key(family, &analysis.streams.list, supplies)).collect();
    for (h, handler) in problem.handlers.iter_mut().enumerate() {
        let keyed = analysis.keyed(HandlerId(h));
        handler.key = keyed.map(|keyed| KeyId(keyed.family));
        keyed.into_iter().for_each(|keyed| problem.keys[keyed.family].is_insisted = keyed.is_insisted);
    }
}

/// Each stream counts by its rate.
fn key(family: &Family, streams: &[Stream], supplies: &Supplies) -> Key {
    let keyed = || {
        family
            .fields
            .iter()
            .filter_map(|(&stream, field)| Some((stream, field.as_ref()?)))
            .filter(|(id, _)| streams[id.0].spec.kind != StreamKind::Reference)
    };
    let all: f64 = keyed().map(|(stream, _)| supplies.of_stream(stream).rate).sum();
    let (mut known, mut counts) = (BTreeMap::<&String, f64>::new(), Vec::new());
    for (stream, field) in keyed().filter(|_| all > 0.0) {
        let (shares, weight) = (supplies.shares_of(stream), supplies.of_stream(stream).rate / all);
        let listed: f64 = shares.get(field).into_iter().flatten().map(|(_, share)| share).sum();
        for (value, share) in shares.get(field).into_iter().flatten() {
            *known.entry(value).or_default() += weight * share / listed.max(1.0);
        }
        // A few frequent values say nothing of how many there are.
        let count = |field| shares.distinct(field).filter(|_| shares.distinct.contains_key(field) || listed > 0.99);
        counts.push(BTreeSet::from_iter(fields_of(field)).into_iter().map(count).product::<Option<f64>>());
    }
    let copied = family.fields.iter().filter(|(_, field)| field.is_none());
    let most = counts.into_iter().try_fold(0.0, |most, count| Some(count?.max(most)));
    Key {
        name: family.name(streams),
        copied: copied.map(|(stream, _)| SliceId(stream.0)).collect(),
        distinct: most.filter(|&most| most > 0.0).map(|most| known.len().max(most as usize)),
        known: known.into_iter().map(|(value, share)| (value.clone(), share)).collect(),
        ..Key::default()
    }
}
