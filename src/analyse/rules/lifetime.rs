//! How long Drools keeps events, as it infers that from windows and temporal operators.
//!
//! This serves warnings, estimates and the length of a replay. In the bundle, Drools itself works out expiry.

use std::collections::{BTreeMap, BTreeSet};

use super::{Rule, RuleId, lineage};
use crate::analyse::items::{Items, Scoped};
use crate::analyse::types::{Expires, Facts, Types};
use crate::drl::code::{Expr, ExprKind};
use crate::drl::duration::{self, FOREVER};
use crate::drl::syntax::{Condition, Pattern, Window};
use crate::drl::traversal::{patterns, unquantified};
use crate::source::{Sources, Span};

/// Distances are worked out among all of a rule's event patterns, in cubic time.
const MOST_EVENT_PATTERNS: usize = 32;

/// What one pattern asks of the events that it matches.
#[derive(Clone, Debug)]
pub struct Need {
    pub rule: RuleId,
    pub facts: Facts,
    pub span: Span,
    /// How long they must stay, in milliseconds; `None` if Drools finds no bound.
    pub length: Option<i64>,
    /// Every other event of a match comes earlier, so none that is yet to come can meet it.
    pub is_last: bool,
    /// For a pattern under `not` with a bounded `after` or `before`.
    pub absence: Option<Absence>,
}

#[derive(Clone, Debug)]
pub struct Absence {
    /// The events that start the watch.
    pub trigger: Facts,
    /// The least and the most time from the trigger to a blocker.
    pub range: (i64, i64),
}

#[derive(Clone, Debug)]
pub enum Lifetime {
    /// In milliseconds.
    Bounded(i64),
    /// With the pattern that causes it; none if the class is not an event, or in cloud mode.
    Forever(Option<Need>),
}

#[derive(Clone, Debug, Default)]
pub struct Lifetimes {
    pub needs: Vec<Need>,
    /// For each read: the longest bounded need, and the first need without a bound.
    summary: BTreeMap<Facts, (i64, Option<usize>)>,
    /// Nothing expires.
    is_cloud: bool,
}

impl Lifetimes {
    pub fn infer(items: &Items, types: &mut Types, rules: &[Rule], sources: &Sources, is_cloud: bool) -> Self {
        let mut lifetimes = Self { is_cloud, ..Self::default() };
        for index in 0..rules.len() {
            lifetimes.needs.extend(needs_of(items, types, rules, RuleId(index), sources));
        }
        for (index, need) in lifetimes.needs.iter().enumerate() {
            let (longest, unbounded) = lifetimes.summary.entry(need.facts.clone()).or_default();
            *longest = need.length.unwrap_or(0).max(*longest);
            *unbounded = unbounded.or(need.length.is_none().then_some(index));
        }
        lifetimes
    }

    pub fn needs_of(&self, rule: RuleId) -> &[Need] {
        let rest = &self.needs[self.needs.partition_point(|need| need.rule < rule)..];
        &rest[..rest.partition_point(|need| need.rule == rule)]
    }

    pub fn of(&self, facts: &Facts, types: &Types) -> Lifetime {
        if self.is_cloud || !types.is_event(facts.class) {
            return Lifetime::Forever(None);
        }
        let related = types.ancestors(facts.class).into_iter().map(|class| facts.of(class));
        let summaries: Vec<_> = related.filter_map(|facts| self.summary.get(&facts)).collect();
        let longest = summaries.iter().map(|(longest, _)| *longest).max().unwrap_or(0);
        match (types.expires(facts.class), summaries.iter().find_map(|(_, unbounded)| *unbounded)) {
            (Some(Expires { milliseconds, is_soft: false, .. }), _) => Lifetime::Bounded(milliseconds),
            (Some(Expires { milliseconds, .. }), _) => Lifetime::Bounded(milliseconds.max(longest)),
            (None, Some(index)) => Lifetime::Forever(Some(self.needs[index].clone())),
            (None, None) if summaries.is_empty() => Lifetime::Forever(None),
            (None, None) => Lifetime::Bounded(longest),
        }
    }
}

struct EventPattern<'p> {
    pattern: &'p Pattern,
    facts: Facts,
    window: Option<i64>,
    is_negated: bool,
}

fn needs_of(items: &Items, types: &mut Types, rules: &[Rule], rule: RuleId, sources: &Sources) -> Vec<Need> {
    let events = event_patterns(items, types, rules, rule);
    let count = events.len().min(MOST_EVENT_PATTERNS);
    // most[i][j] is the most time that can pass from the event of pattern i to that of pattern j.
    let mut most = vec![vec![FOREVER; count]; count];
    let mut absences = vec![None; events.len()];
    for (own, event) in events.iter().enumerate().take(count) {
        for (name, range) in event.pattern.constraints.iter().flat_map(|constraint| distances(constraint, sources)) {
            let Some(other) = events[..count].iter().position(|other| other.pattern.binding.as_deref() == Some(name))
            else {
                continue;
            };
            most[other][own] = most[other][own].min(range.1);
            most[own][other] = most[own][other].min(-range.0);
            if event.is_negated && range.0 > -FOREVER && range.1 < FOREVER {
                absences[own] = Some(Absence { trigger: events[other].facts.clone(), range });
            }
        }
    }
    for (via, from, to) in (0..count.pow(3)).map(|step| (step / count / count, step / count % count, step % count)) {
        if most[from][via] < FOREVER && most[via][to] < FOREVER {
            most[from][to] = most[from][to].min((most[from][via] + most[via][to]).max(-FOREVER));
        }
    }
    let need = |(own, (event, absence)): (usize, (EventPattern, Option<Absence>))| {
        let farthest = (0..count).filter(|&other| other != own && own < count).map(|other| most[own][other]).max();
        let length = event.window.max(farthest.filter(|length| (0..FOREVER).contains(length)));
        let is_last = farthest.is_some_and(|length| length < 0);
        Need { rule, facts: event.facts, span: event.pattern.class.span, length, is_last, absence }
    };
    events.into_iter().zip(absences).enumerate().map(need).collect()
}

fn event_patterns<'p>(items: &Items<'p>, types: &mut Types, rules: &[Rule], rule: RuleId) -> Vec<EventPattern<'p>> {
    let mut events = Vec::new();
    for Scoped { item, scope } in lineage(items, rules, rule) {
        let nots = unquantified(item.conditions()).into_iter().filter(|own| matches!(own, Condition::Not(_)));
        let negated: BTreeSet<Span> = nots.filter_map(|not| Some(not.parts()[0].pattern()?.class.span)).collect();
        for pattern in patterns(item.conditions()).filter(|pattern| items.queries_called(pattern, scope).is_empty()) {
            let named = items.windows_read(pattern, scope);
            let windows = pattern.windows.iter().chain(named.iter().flat_map(|window| &window.item.windows));
            let length =
                |window: &Window| if let Window::Time(length) = window { duration::parse(length) } else { None };
            let (window, is_negated) = (windows.filter_map(length).max(), negated.contains(&pattern.class.span));
            let read = items.facts_read(types, pattern, scope).into_iter().filter(|facts| types.is_event(facts.class));
            events.extend(read.map(|facts| EventPattern { pattern, facts, window, is_negated }));
        }
    }
    events
}

/// For each `this after $x` and the like: the variable, and the least and the most time from its event to this one.
fn distances<'e>(constraint: &'e Expr, sources: &Sources) -> Vec<(&'e str, (i64, i64))> {
    match &constraint.kind {
        ExprKind::And(parts) => parts.iter().flat_map(|part| distances(part, sources)).collect(),
        ExprKind::Compare { left: Some(left), operator, negated: false, parameters, right } => {
            let written = parameters.map_or("", |span| sources.text(span));
            let mut bounds: Vec<i64> = written.split(',').filter_map(duration::parse).collect();
            bounds.sort_unstable();
            let (least, most) = (bounds.first().copied(), bounds.get(1).copied().unwrap_or(FOREVER));
            let range = match operator.as_str() {
                "after" => (least.unwrap_or(1), most),
                "before" => (-most, -least.unwrap_or(1)),
                "coincides" | "starts" | "startedby" => (-least.unwrap_or(0), least.unwrap_or(0)),
                _ => return Vec::new(),
            };
            match (left.name(), right.name()) {
                (Some("this"), Some(other)) => vec![(other, range)],
                (Some(other), Some("this")) => vec![(other, (-range.1, -range.0))],
                _ => Vec::new(),
            }
        }
        _ => Vec::new(),
    }
}
