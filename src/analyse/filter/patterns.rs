//! Gives each rule its filters: for a stream, what any of the rule's patterns on it could match.

use std::collections::{BTreeMap, BTreeSet};

use super::Filter;
use super::constraints::Reader;
use crate::analyse::base::{Base, Scoped};
use crate::analyse::effects::Effect;
use crate::analyse::facts::{Facts, ReadIndex};
use crate::analyse::streams::StreamId;
use crate::analyse::types::Types;
use crate::analyse::{RuleBase, RuleId, fields};
use crate::drl::syntax::{Condition, Pattern, PatternSource, RuleBody};
use crate::project::data::StreamKind;
use crate::source::{Sources, Span};

pub fn assign(analysis: &mut RuleBase, base: &Base, index: &ReadIndex, sources: &Sources) {
    let fed_by = analysis.streams.by_read(&analysis.types, index);
    let is_cut = may_be_cut(analysis);
    for id in (0..analysis.rules.len()).map(RuleId) {
        if analysis.rules[id.0].streams.iter().any(|stream| is_cut[stream.0]) && sees_only_matches(analysis, base, id) {
            let mut filters = of_rule(analysis, base, sources, &fed_by, id);
            filters.retain(|stream, filter| is_cut[stream.0] && !filter.is_everything());
            analysis.rules[id.0].filters = filters;
        }
    }
}

/// By stream. A record of a `latest` stream replaces a fact even if it matches nothing, and a stated fact takes the
/// place of an equal logical one.
fn may_be_cut(analysis: &RuleBase) -> Vec<bool> {
    let RuleBase { rules, types, streams, .. } = analysis;
    let justifying = rules.iter().filter(|rule| rule.effects.all.contains_key(&Effect::Justify));
    let logical: BTreeSet<_> = justifying.flat_map(|rule| rule.effects.inserted()).map(|facts| facts.class).collect();
    let related: BTreeSet<_> = logical.iter().flat_map(|&class| types.ancestors(class)).collect();
    let is_logical = |class| {
        related.contains(&class)
            || logical.contains(&Types::OBJECT)
            || types.ancestors(class).iter().any(|class| logical.contains(class))
    };
    streams
        .list
        .iter()
        .map(|stream| {
            stream.spec.kind == StreamKind::Events && !types.built(stream.facts.class).into_iter().any(is_logical)
        })
        .collect()
}

/// Whether an event that no pattern matches can make no difference to the rule.
fn sees_only_matches(analysis: &RuleBase, base: &Base, id: RuleId) -> bool {
    let consequences = || {
        analysis.lineage(id).flat_map(|member| match &base.rules[member.0].item.body {
            RuleBody::Drl { consequences, .. } => consequences.as_slice(),
            RuleBody::Shorthand { .. } => &[],
        })
    };
    let in_consequence = |site: &Span| {
        consequences().any(|code| code.span.file == site.file && (code.span.start..code.span.end).contains(&site.start))
    };
    analysis.rules[id.0].effects.all.iter().all(|(effect, site)| match effect {
        Effect::Halt => false,
        Effect::Anything(how) => analysis.globals.is_harmless(how),
        Effect::ReadState(_) | Effect::Mention(_) | Effect::WallClock(_) => true,
        // Code in a condition also runs for events that then fail it.
        _ => in_consequence(site),
    })
}

fn of_rule(
    analysis: &RuleBase,
    base: &Base,
    sources: &Sources,
    fed_by: &BTreeMap<Facts, Vec<StreamId>>,
    id: RuleId,
) -> BTreeMap<StreamId, Filter> {
    let (mut variables, mut patterns) = (BTreeSet::new(), BTreeMap::new());
    for Scoped { item, scope } in analysis.lineage(id).map(|member| base.rules[member.0]) {
        fields::add_variables(item.conditions(), &mut variables);
        for condition in item.conditions() {
            each_outside_forall(condition, &mut |pattern| {
                patterns
                    .extend(deciding(base, Scoped { item: pattern, scope }).map(|found| (pattern.class.span, found)));
            });
        }
    }
    patterns.values().for_each(|pattern| fields::add_own_variables(pattern.item, &mut variables));
    let mut filters: BTreeMap<StreamId, Vec<Filter>> = BTreeMap::new();
    for read in &analysis.rules[id.0].reads {
        for &stream in fed_by.get(&read.facts).into_iter().flatten() {
            // What is not among the patterns is read by a query, a `forall` or the shorthand.
            let filter = patterns.get(&read.span).map_or_else(Filter::everything, |&Scoped { item, scope }| {
                let (types, named) = (&analysis.types, read.facts.class);
                let actual = analysis.streams.list[stream.0].facts.class;
                Reader { base, types, sources, scope, variables: &variables, named, actual }.filter(item)
            });
            filters.entry(stream).or_default().push(filter);
        }
    }
    filters.into_iter().map(|(stream, filters)| (stream, Filter::any(filters))).collect()
}

/// The pattern whose tests come first: an event enters a named window whatever those who read the window ask of it.
fn deciding<'p>(base: &Base<'p>, pattern: Scoped<'p, Pattern>) -> Option<Scoped<'p, Pattern>> {
    let PatternSource::Window(name) = &pattern.item.source else { return Some(pattern) };
    let [window] = base.windows_named(&name.text, pattern.scope)[..] else { return None };
    Some(window)
}

/// `forall` looks for the facts that fail its tests.
fn each_outside_forall<'p>(condition: &'p Condition, visit: &mut impl FnMut(&'p Pattern)) {
    match condition {
        Condition::Pattern(pattern) => match &pattern.source {
            PatternSource::Collect(input) => each_outside_forall(input, visit),
            PatternSource::Accumulate(accumulate) => each_outside_forall(&accumulate.input, visit),
            _ => visit(pattern),
        },
        Condition::And(parts) | Condition::Or(parts) => parts.iter().for_each(|part| each_outside_forall(part, visit)),
        Condition::Not(inner) | Condition::Exists(inner) => each_outside_forall(inner, visit),
        Condition::Accumulate(accumulate) => each_outside_forall(&accumulate.input, visit),
        Condition::Forall(_) | Condition::Eval(_) => {}
    }
}
