//! Rules that test one type for different constants cannot match the same fact, if nothing changes that field.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::Party;
use crate::analyse::bases::{ConstantTest, RuleBase};
use crate::analyse::coverage::filters;
use crate::analyse::filter::Filter;
use crate::analyse::insertions::{Insertions, Source};
use crate::analyse::items::Items;
use crate::analyse::rules::{Changes, RuleId, numbered};
use crate::analyse::types::fields::{self, Kind};
use crate::analyse::types::{Facts, equality, properties};
use crate::drl::java::is_primitive;
use crate::source::Sources;

pub type Values = BTreeSet<String>;

pub struct Constants<'a> {
    base: &'a RuleBase,
    items: &'a Items<'a>,
    sources: &'a Sources,
    /// What all the patterns of a rule on some facts could match.
    filters: BTreeMap<(RuleId, &'a Facts), Filter>,
    /// The field by which the readers of some facts are told apart: the one that most of them test.
    fields: BTreeMap<&'a Facts, String>,
    insertions: BTreeMap<RuleId, Insertions>,
}

impl<'a> Constants<'a> {
    /// For the `wanted` reads, whose facts change only in the fields that rules are seen to set.
    pub fn new(base: &'a RuleBase, items: &'a Items, sources: &'a Sources, wanted: &BTreeSet<&Facts>) -> Self {
        let mut parts: BTreeMap<(RuleId, &Facts), Vec<Filter>> = BTreeMap::new();
        for (id, rule) in numbered(&base.rules) {
            let mut reads = rule.reads.iter().filter(|read| wanted.contains(&read.facts)).peekable();
            if reads.peek().is_some() && filters::sees_only_matches(base, items, id) {
                let filter = filters::of_patterns(base, items, sources, id);
                reads.for_each(|read| parts.entry((id, &read.facts)).or_default().push(filter(read, read.facts.class)));
            }
        }
        let filters: BTreeMap<_, _> = parts.into_iter().map(|(key, own)| (key, Filter::any(own))).collect();
        let mut counts: BTreeMap<(&Facts, &String), usize> = BTreeMap::new();
        for (&(_, facts), filter) in &filters {
            let tested: BTreeSet<&String> = filter.fields().collect();
            for field in tested.into_iter().filter(|field| filter.constants(field).is_some()) {
                *counts.entry((facts, field)).or_default() += 1;
            }
        }
        let (mut counts, changes) = (Vec::from_iter(counts), Changes::of(numbered(&base.rules)));
        counts.retain(|&((facts, field), _)| is_constant(base, &changes, facts, field));
        counts.sort_by_key(|&(_, count)| count);
        let fields = counts.into_iter().map(|((facts, field), _)| (facts, field.clone())).collect();
        Self { base, items, sources, filters, fields, insertions: BTreeMap::new() }
    }

    pub fn field(&self, read: &Facts) -> Option<&String> {
        self.fields.get(read)
    }

    /// The values that the field has in whatever the rule matches of these facts; `None` for any.
    pub fn matched(&self, rule: RuleId, facts: &Facts, field: &str) -> Option<Values> {
        self.filters.get(&(rule, facts))?.constants(field)
    }

    /// The same for what it inserts.
    pub fn inserted(&mut self, Party { rule, .. }: &Party, facts: &Facts, field: &str) -> Option<Values> {
        let Self { base, items, sources, .. } = *self;
        let of_rule = || Insertions::of(base, items, sources, *rule, std::iter::empty());
        let insertions = self.insertions.entry(*rule).or_insert_with(of_rule);
        let sites = base.rules[rule.0].effects.insertions.iter().filter(|(_, own)| own == facts);
        let value = |&(site, _): &(_, Facts)| match insertions.known(site, facts.class).remove(field)? {
            Source::Constant(text) => Some(text),
            Source::Copy(_) => None,
        };
        sites.map(value).collect()
    }

    /// For the runtime's guard.
    pub fn tests(&self) -> Vec<ConstantTest> {
        let test = |&(rule, facts): &(RuleId, &Facts)| {
            let field = self.field(facts)?.clone();
            Some(ConstantTest { rule, facts: facts.clone(), values: self.matched(rule, facts, &field)?, field })
        };
        self.filters.keys().filter_map(test).collect()
    }
}

fn is_constant(base: &RuleBase, changes: &Changes, facts: &Facts, field: &str) -> bool {
    let (types, class) = (&base.types, facts.class);
    let Some(own) = properties::find(types, class, field).filter(|own| own.field.is_some()) else { return false };
    let is_exact = match fields::kind_of(types, own.class) {
        // A missing number passes `!(n < 2)` and `!(n > 2)` alike.
        Some(Kind::Whole { .. }) => is_primitive(&types[own.class].name),
        kind => matches!(kind, Some(Kind::Text | Kind::Flag | Kind::Enum(_))),
    };
    is_exact
        && changes.of_path(types, class, field).is_none()
        && (!base.settings.equality || equality::implies(types, class, field))
}
