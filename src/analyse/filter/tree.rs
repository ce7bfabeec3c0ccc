//! The index over many filters: a tree that asks for each field at most once, and ends in those who want the event.
//!
//! Its size is linear in the filters. Where an exact tree would be larger, tests are left out.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::Serialize;

use super::Filter;
use super::values::{Cut, Values};

/// The most fields that are asked of one event.
pub const MOST_FIELDS: usize = 8;

/// The place of a filter in the list that the tree was made from.
pub type Owner = usize;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Node {
    Leaf {
        to: Vec<Owner>,
    },
    /// In both, `to` has all those below, for a value that the tests say nothing about.
    Texts {
        field: String,
        to: Vec<Owner>,
        listed: BTreeMap<String, Node>,
        other: Box<Node>,
    },
    /// A number goes to the part whose index is the count of cuts at or below it.
    Numbers {
        field: String,
        to: Vec<Owner>,
        cuts: Vec<f64>,
        parts: Vec<Node>,
    },
}

#[derive(Clone, Copy)]
pub struct Detail {
    /// How many places in the tree a term may have, on average.
    pub copies: usize,
    /// The most parts that a field's numbers are cut into.
    pub ranges: usize,
}

/// The tests that are left of one term.
type Item<'a> = (Owner, Vec<(&'a str, &'a Values)>);

/// A small problem may use this many places, however few its terms.
const FREE_PLACES: usize = 4096;

impl Node {
    pub fn of(filters: &[Filter], detail: Detail) -> Self {
        let terms =
            filters.iter().enumerate().flat_map(|(owner, filter)| filter.terms.iter().map(move |term| (owner, term)));
        let items: Vec<Item> = terms
            .map(|(owner, term)| (owner, term.iter().map(|(field, values)| (&**field, values)).collect()))
            .collect();
        let budget = FREE_PLACES + items.len() * detail.copies;
        build(items, Room { budget, fields: MOST_FIELDS, ranges: detail.ranges })
    }
}

#[derive(Clone, Copy)]
struct Room {
    budget: usize,
    fields: usize,
    ranges: usize,
}

fn build(mut items: Vec<Item>, room: Room) -> Node {
    let settled: BTreeSet<Owner> = items.iter().filter(|item| item.1.is_empty()).map(|item| item.0).collect();
    items.retain(|item| item.1.is_empty() || !settled.contains(&item.0));
    let to: Vec<Owner> = items.iter().map(|item| item.0).collect::<BTreeSet<_>>().into_iter().collect();
    let Some(field) = most_tested(&items).filter(|_| room.fields > 0) else { return Node::Leaf { to } };
    let (items, sets) = without(items, field);
    let room = Room { fields: room.fields - 1, ..room };
    let ways = Ways::of(&sets, room.ranges.min(room.budget / items.len()));
    let taken = || sets.iter().map(|values| ways.taken_by(values.as_ref()));
    let places = taken().flatten().map(|range| range.len()).fold(0, usize::saturating_add);
    if places > room.budget {
        return build(items, room);
    }
    let mut branches = vec![Vec::new(); ways.count()];
    for (item, ranges) in items.iter().zip(taken()) {
        ranges.into_iter().flatten().for_each(|way| branches[way].push(item.clone()));
    }
    let share = |count: usize| ((room.budget - places) as u64 * count as u64 / places.max(1) as u64) as usize;
    let children = branches.into_iter().map(|items| {
        let budget = share(items.len());
        build(items, Room { budget, ..room })
    });
    ways.node(field, to, children.collect())
}

/// Texts before numbers, since they tell more.
fn most_tested<'a>(items: &[Item<'a>]) -> Option<&'a str> {
    let mut counts: BTreeMap<(bool, &str), usize> = BTreeMap::new();
    for (field, values) in items.iter().flat_map(|item| &item.1) {
        *counts.entry((matches!(values, Values::Ranges(_)), field)).or_default() += 1;
    }
    counts.into_iter().min_by_key(|&(_, count)| std::cmp::Reverse(count)).map(|((_, field), _)| field)
}

/// The distinct items that are left without a field, and for each the values that lead to it; `None` for all.
fn without<'a>(items: Vec<Item<'a>>, field: &str) -> (Vec<Item<'a>>, Vec<Option<Values>>) {
    let mut by_rest: BTreeMap<Item, Vec<Option<&Values>>> = BTreeMap::new();
    for (owner, mut tests) in items {
        let values = tests.iter().position(|test| test.0 == field).map(|place| tests.remove(place).1);
        by_rest.entry((owner, tests)).or_default().push(values);
    }
    let union = |sets: Vec<Option<&Values>>| sets.into_iter().collect::<Option<Vec<_>>>().map(Values::union);
    by_rest.into_iter().map(|(item, sets)| (item, union(sets))).unzip()
}

/// The branches of a node. Texts have one more, last, for those not listed.
enum Ways<'a> {
    Texts(Vec<&'a String>),
    Numbers(Vec<Cut>),
}

impl<'a> Ways<'a> {
    fn of(sets: &'a [Option<Values>], most_ranges: usize) -> Self {
        let (mut texts, mut cuts) = (BTreeSet::new(), None::<BTreeSet<Cut>>);
        for values in sets.iter().flatten() {
            match values {
                Values::Among(listed) | Values::Except(listed) => texts.extend(listed),
                Values::Ranges(ranges) => {
                    let ends = ranges.iter().flat_map(|&(from, below)| [from, below]);
                    cuts.get_or_insert_default().extend(ends.filter(|cut| cut.0.is_finite()));
                }
            }
        }
        let Some(cuts) = cuts else { return Self::Texts(texts.into_iter().collect()) };
        let step = cuts.len().div_ceil(most_ranges.max(2) - 1).max(1);
        Self::Numbers(cuts.into_iter().step_by(step).collect())
    }

    fn count(&self) -> usize {
        1 + match self {
            Self::Texts(texts) => texts.len(),
            Self::Numbers(cuts) => cuts.len(),
        }
    }

    /// The branches that hold any of the values.
    fn taken_by(&self, values: Option<&Values>) -> Vec<Range<usize>> {
        let place = |texts: &[&String], text: &String| texts.partition_point(|&other| other < text);
        match (self, values) {
            (Self::Texts(texts), Some(Values::Among(listed))) => {
                listed.iter().map(|text| place(texts, text)).map(|way| way..way + 1).collect()
            }
            (Self::Texts(texts), Some(Values::Except(listed))) => {
                let gaps = || listed.iter().map(|text| place(texts, text));
                let starts = std::iter::once(0).chain(gaps().map(|gap| gap + 1));
                starts.zip(gaps().chain([self.count()])).map(|(start, end)| start..end).collect()
            }
            (Self::Numbers(cuts), Some(Values::Ranges(ranges))) => {
                let mut done = 0;
                let ways = |(from, below): &(Cut, Cut)| {
                    let start = cuts.partition_point(|cut| cut <= from).max(done);
                    done = cuts.partition_point(|cut| cut < below) + 1;
                    start..done
                };
                ranges.iter().map(ways).collect()
            }
            _ => std::iter::once(0..self.count()).collect(),
        }
    }

    /// Leaves out the branches that make no difference.
    fn node(&self, field: &str, to: Vec<Owner>, mut children: Vec<Node>) -> Node {
        if children.iter().all(|child| matches!(child, Node::Leaf { to: all } if *all == to)) {
            return Node::Leaf { to };
        }
        let field = field.to_owned();
        match self {
            Self::Texts(texts) => {
                let other = Box::new(children.remove(texts.len()));
                let listed = texts.iter().map(|&text| text.clone()).zip(children).filter(|(_, child)| *child != *other);
                Node::Texts { field, to, listed: listed.collect(), other }
            }
            Self::Numbers(cuts) => {
                let cuts = cuts.iter().zip(children.windows(2)).filter(|(_, sides)| sides[0] != sides[1]);
                let cuts = cuts.map(|(cut, _)| cut.0).collect();
                children.dedup();
                Node::Numbers { field, to, cuts, parts: children }
            }
        }
    }
}
