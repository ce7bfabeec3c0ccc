//! Gives each rule its filters: for a stream, what any of the rule's patterns on it could match.

use std::collections::{BTreeMap, BTreeSet};

use crate::analyse::bases::RuleBase;
use crate::analyse::effects::Effect;
use crate::analyse::filter::{Filter, Reader};
use crate::analyse::items::{Items, Scoped};
use crate::analyse::rules::{RuleId, lineage};
use crate::analyse::streams::{Stream, StreamId};
use crate::analyse::types::{Read, TypeId, Types, fields};
use crate::drl::syntax::{Condition, Pattern, PatternSource};
use crate::project::data::StreamKind;
use crate::source::{Sources, Span};

pub fn assign(base: &mut RuleBase, items: &Items, sources: &Sources) {
    let is_cut = may_be_cut(base);
    for id in (0..base.rules.len()).map(RuleId) {
        if base.rules[id.0].streams.iter().any(|stream| is_cut[stream.0]) && sees_only_matches(base, items, id) {
            let mut filters = of_rule(base, items, sources, id);
            filters.retain(|stream, filter| is_cut[stream.0] && !filter.is_everything());
            base.rules[id.0].filters = filters;
        }
    }
}

/// By stream. A record of a `latest` stream replaces a fact even if it matches nothing, and a stated fact takes the
/// place of an equal logical one.
fn may_be_cut(base: &RuleBase) -> Vec<bool> {
    let RuleBase { rules, types, streams, .. } = base;
    let justifying = rules.iter().filter(|rule| rule.inserts_logically());
    let logical: BTreeSet<_> = justifying.flat_map(|rule| rule.effects.inserted()).map(|facts| facts.class).collect();
    let related: BTreeSet<_> = logical.iter().flat_map(|&class| types.ancestors(class)).collect();
    let is_logical = |class| {
        related.contains(&class)
            || logical.contains(&Types::OBJECT)
            || types.ancestors(class).iter().any(|class| logical.contains(class))
    };
    let is_cut = |stream: &Stream| {
        stream.spec.kind == StreamKind::Events && !types.built(stream.facts.class).into_iter().any(is_logical)
    };
    streams.list.iter().map(is_cut).collect()
}

/// Whether an event that no pattern matches can make no difference to the rule.
pub fn sees_only_matches(base: &RuleBase, items: &Items, id: RuleId) -> bool {
    let lineage = lineage(items, &base.rules, id);
    let consequences = || lineage.iter().flat_map(|member| member.item.consequences());
    let in_consequence = |site: &Span| {
        consequences().any(|code| code.span.file == site.file && (code.span.start..code.span.end).contains(&site.start))
    };
    base.rules[id.0].effects.all.iter().all(|(effect, site)| match effect {
        Effect::Halt => false,
        Effect::Anything(how) => base.globals.is_harmless(how),
        Effect::ReadState(_) | Effect::Mention(_) | Effect::WallClock(_) => true,
        // Code in a condition also runs for events that then fail it.
        _ => in_consequence(site),
    })
}

fn of_rule(base: &RuleBase, items: &Items, sources: &Sources, id: RuleId) -> BTreeMap<StreamId, Filter> {
    let (mut filters, filter) = (BTreeMap::<StreamId, Vec<Filter>>::new(), of_patterns(base, items, sources, id));
    for read in &base.rules[id.0].reads {
        for &stream in base.fed_by.get(&read.facts).into_iter().flatten() {
            filters.entry(stream).or_default().push(filter(read, base.streams.list[stream.0].facts.class));
        }
    }
    filters.into_iter().map(|(stream, filters)| (stream, Filter::any(filters))).collect()
}

/// For each of the rule's reads, the facts of a class that it could match.
pub fn of_patterns<'a>(
    base: &'a RuleBase,
    items: &'a Items,
    sources: &'a Sources,
    id: RuleId,
) -> impl Fn(&Read, TypeId) -> Filter + 'a {
    let (mut variables, mut patterns) = (BTreeSet::new(), BTreeMap::new());
    for Scoped { item, scope } in lineage(items, &base.rules, id) {
        fields::add_variables(item.conditions(), &mut variables);
        for pattern in outside_forall(item.conditions()) {
            patterns.extend(deciding(items, Scoped { item: pattern, scope }).map(|found| (pattern.class.span, found)));
        }
    }
    patterns.values().for_each(|pattern| fields::add_own_variables(pattern.item, &mut variables));
    // What is not among the patterns is read by a query, a `forall` or the shorthand.
    move |read, actual| {
        patterns.get(&read.span).map_or_else(Filter::everything, |&Scoped { item, scope }| {
            let (types, named) = (&base.types, read.facts.class);
            Reader { items, types, sources, scope, variables: &variables, named, actual }.filter(item)
        })
    }
}

/// The pattern whose tests come first: an event enters a named window whatever those who read the window ask of it.
fn deciding<'p>(items: &Items<'p>, pattern: Scoped<&'p Pattern>) -> Option<Scoped<&'p Pattern>> {
    let PatternSource::Window(_) = &pattern.item.source else { return Some(pattern) };
    let [window] = items.windows_read(pattern.item, pattern.scope)[..] else { return None };
    Some(window)
}

/// `forall` looks for the facts that fail its tests.
fn outside_forall(conditions: &[Condition]) -> Vec<&Pattern> {
    let found = conditions.iter().flat_map(|condition| match condition {
        Condition::Forall(_) => Vec::new(),
        Condition::Pattern(pattern) if pattern.input().is_none() => vec![&**pattern],
        _ => outside_forall(condition.parts()),
    });
    found.collect()
}
