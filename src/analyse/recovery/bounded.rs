//! How much of the past decides a handler's state. Whatever is not understood has no bound.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};

use super::History;
use crate::analyse::bases::RuleBase;
use crate::analyse::effects::Effect;
use crate::analyse::keys::Walk;
use crate::analyse::rules::{Lifetime, Rule, RuleId, effects_of};
use crate::analyse::streams::Stream;
use crate::analyse::ties::{Handler, Party, Tied};
use crate::analyse::types::jdk::simple_name;
use crate::analyse::types::{Facts, Read};
use crate::drl::duration;
use crate::drl::syntax::{Condition, Pattern, RuleBody};
use crate::drl::traversal::patterns;
use crate::project::data::StreamKind;

/// Stands for a rule whose matches depend on more than the fact that has just come.
const MANY: usize = 2;

struct Judge<'a> {
    tied: &'a Tied<'a>,
    base: &'a RuleBase,
    /// The inserts of the handler that each read can match, and whether each is of exactly its class.
    derived: BTreeMap<Facts, BTreeSet<(&'a Facts, bool)>>,
    /// A rule puts a standing fact, or a part of one, into another object.
    stores_standing: bool,
    /// An insert of an event whose own timestamp may lie ahead of the clock.
    undated: Option<Party>,
}

/// Those of the facts that rules change which may be `latest` or `reference` facts.
pub fn changed_standing(base: &RuleBase) -> BTreeSet<&Facts> {
    let changed = effects_of(&base.rules).filter_map(|(_, effect, _)| match effect {
        Effect::Change { facts, .. } => Some(facts),
        _ => None,
    });
    let mut changed: BTreeSet<&Facts> = changed.collect();
    changed.retain(|facts| base.index.matching(&base.types, facts).iter().any(|read| is_standing(base, read)));
    changed
}

fn is_standing(base: &RuleBase, read: &Facts) -> bool {
    base.streams_feeding(read).any(|stream| stream.spec.kind != StreamKind::Events)
}

pub fn history(tied: &Tied, handler: &Handler, changed_standing: &BTreeSet<&Facts>) -> Result<History, Party> {
    let base @ RuleBase { rules, types, .. } = &tied.base;
    let mut judge = Judge { tied, base, derived: BTreeMap::new(), stores_standing: false, undated: None };
    let mut stored = handler.rules.iter().flat_map(|rule| &rules[rule.0].effects.stored);
    judge.stores_standing = stored.any(|facts| is_standing(base, facts) && !types.is_immutable(facts.class));
    let effects = handler.rules.iter().flat_map(|rule| rules[rule.0].effects.all.keys());
    let inserts = effects.filter_map(|effect| match effect {
        Effect::Insert { facts, is_exact } => Some((facts, *is_exact)),
        _ => None,
    });
    for (facts, is_exact) in inserts.collect::<BTreeSet<_>>() {
        for read in tied.base.index.matching(types, facts) {
            judge.derived.entry(read).or_default().insert((facts, is_exact));
        }
    }
    judge.undated = handler.rules.iter().find_map(|&rule| judge.undated_insert(rule));
    let (mut longest, mut delay) = (None, 0);
    for &rule in &handler.rules {
        let is_stateful = judge.is_stateful(rule);
        judge.check_opening(rule)?;
        judge.check_effects(rule, is_stateful, changed_standing)?;
        if is_stateful {
            judge.check_patterns(rule)?;
            delay = delay.max(timer_delay(rule, &rules[rule.0])?);
            let mut lifetimes = rules[rule.0].reads.iter().map(|read| judge.lifetime(rule, read));
            longest = Some(lifetimes.try_fold(longest.unwrap_or(0), |most: i64, own| own.map(|own| own.max(most)))?);
        }
    }
    let Some(longest) = longest else { return Ok(History { steps: 1, millis: 0 }) };
    let millis = (longest + delay).min(duration::FOREVER);
    // Drools keeps an event a millisecond longer than it is needed.
    Ok(History { steps: judge.steps(handler)?, millis: millis + i64::from(millis > 0) })
}

/// Only a timer that runs once is sure to end.
fn timer_delay(id: RuleId, rule: &Rule) -> Result<i64, Party> {
    let Some(timer) = rule.timer() else { return Ok(0) };
    let written = timer.value.trim_matches(['(', ')']).trim();
    let written = written.strip_prefix("int").and_then(|rest| rest.trim_start().strip_prefix(':')).unwrap_or(written);
    let once = Some(written.trim()).filter(|delay| !delay.contains(char::is_whitespace));
    let delay = once.and_then(duration::parse).filter(|delay| (0..duration::FOREVER).contains(delay));
    delay.ok_or_else(|| Party::new(id, timer.span, "has a timer that repeats, and so can outlive its events"))
}

impl<'a> Judge<'a> {
    /// Whether what it can match is settled before the first event.
    fn is_fixed(&self, read: &Read) -> bool {
        let is_loaded = |stream: &Stream| stream.spec.kind == StreamKind::Reference && !stream.spec.is_live;
        self.base.streams_feeding(&read.facts).all(is_loaded) && !self.derived.contains_key(&read.facts)
    }

    /// Whether a firing can depend on what came before the fact that causes it.
    fn is_stateful(&self, id: RuleId) -> bool {
        let rule = &self.base.rules[id.0];
        let widths = self.tied.lineage(id).into_iter().map(|member| match &member.item.body {
            RuleBody::Drl { conditions, .. } => conditions.iter().map(|part| self.width(id, part)).sum(),
            RuleBody::Shorthand { .. } => rule.reads.len(),
        });
        widths.sum::<usize>() >= MANY || rule.timer().is_some()
    }

    /// How many changing facts a match depends on.
    fn width(&self, id: RuleId, condition: &Condition) -> usize {
        let widths = condition.parts().iter().map(|part| self.width(id, part));
        match condition {
            Condition::And(_) => widths.sum(),
            Condition::Or(_) => widths.max().unwrap_or(0),
            Condition::Pattern(pattern) if pattern.input().is_none() => match self.endless(id, pattern) {
                Some(_) => MANY,
                None => {
                    usize::from(self.base.rules[id.0].reads_at(pattern.class.span).any(|read| !self.is_fixed(read)))
                }
            },
            // Whatever is counted or gathered may be many facts.
            _ => widths.map(|width| MANY * width.min(1)).sum(),
        }
    }

    /// Why time sets no limit to what the pattern looks at.
    fn endless(&self, id: RuleId, pattern: &Pattern) -> Option<&'static str> {
        let (items, scope) = (&self.tied.items, self.tied.items.rules[id.0].scope);
        if pattern.has_length_window()
            || items.windows_read(pattern, scope).iter().any(|window| window.item.has_length_window())
        {
            return Some("has a length window, whose events may be of any age");
        }
        (!items.queries_called(pattern, scope).is_empty()).then_some("calls a query, which is not followed")
    }

    /// With a session for each key, a rule that needs no fact of that key fires whenever such a session is opened.
    fn check_opening(&self, id: RuleId) -> Result<(), Party> {
        let is_own = |read: &&Read| {
            let mut streams = self.base.fed_by.get(&read.facts).into_iter().flatten();
            streams.all(|stream| self.base.session_keys.contains_key(stream))
        };
        let is_anchored =
            |walk: Walk| walk.is_followed && walk.branches.iter().all(|own| own.patterns.iter().any(&is_own));
        if self.base.settings.per_key && !is_anchored(Walk::of(self.tied, id)) {
            return Err(Party::whole(
                &self.base.rules,
                id,
                "may fire when its key's session opens, at any time in the past",
            ));
        }
        Ok(())
    }

    fn check_patterns(&self, id: RuleId) -> Result<(), Party> {
        if let Some(lock) = self.base.rules[id.0].attribute("lock-on-active") {
            return Err(Party::new(id, lock.span, "is locked by earlier firings"));
        }
        let mut all = self.tied.lineage(id).into_iter().flat_map(|member| patterns(member.item.conditions()));
        all.find_map(|pattern| Some(Party::new(id, pattern.class.span, self.endless(id, pattern)?))).map_or(Ok(()), Err)
    }

    fn check_effects(&self, id: RuleId, is_stateful: bool, standing: &BTreeSet<&Facts>) -> Result<(), Party> {
        let (base, rule) = (self.base, &self.base.rules[id.0]);
        let types = &base.types;
        let changing = rule.reads.iter().find(|read| !self.is_fixed(read)).filter(|_| base.settings.equality);
        if let Some(read) = changing {
            let what = read.facts.describe(types);
            let deed = format!("reads {what} under equality, where an earlier fact keeps a later one out");
            return Err(Party::new(id, read.span, deed));
        }
        for (effect, &span) in &rule.effects.all {
            let deed = match effect {
                Effect::Justify => "inserts logically, so an earlier fact can stand for a later one".to_owned(),
                Effect::Mention(name) if base.driver.inserts.contains_key(name) => {
                    format!("calls `{name}`, whose inserts are not followed")
                }
                Effect::Change { facts, how, is_deep } if !base.globals.is_harmless(how) => {
                    let holds_standing = *is_deep && self.stores_standing;
                    let result = match standing.contains(facts) {
                        is_standing if is_standing || holds_standing => "and a standing fact keeps that for ever",
                        _ if is_stateful => "so each match depends on those before it",
                        _ => continue,
                    };
                    format!("{}, {result}", how.deed(&facts.describe(types)))
                }
                _ => continue,
            };
            return Err(Party::new(id, span, deed));
        }
        Ok(())
    }

    /// Only a copy of a matched event's time is known not to lie ahead.
    fn undated_insert(&self, id: RuleId) -> Option<Party> {
        let types = &self.base.types;
        let is_time = |read: &Facts, field: &str| {
            let mut derived = self.derived.get(read).into_iter().flatten();
            let is_dated =
                |stream: &Stream| stream.spec.kind == StreamKind::Events && stream.time.as_deref() == Some(field);
            self.base.streams_feeding(read).all(is_dated)
                && derived.all(|(facts, _)| types.timestamp_field(facts.class) == Some(field))
        };
        let walk = LazyCell::new(|| Walk::of(self.tied, id));
        let (site, facts) = self.base.rules[id.0].effects.insertions.iter().find(|(site, facts)| {
            let is_copied = |field| walk.is_copied((*site, facts.class), field, is_time);
            types.timestamp_field(facts.class).is_some_and(|field| !is_copied(field))
        })?;
        let what = facts.describe(types);
        Some(Party::new(id, *site, format!("inserts {what} with a timestamp that may lie any time ahead")))
    }

    /// For how long a fact that the read matches can matter; 0 for standing facts.
    fn lifetime(&self, id: RuleId, read: &Read) -> Result<i64, Party> {
        let base = self.base;
        let of_stream = |stream: &'a Stream| {
            // An event that is dated by another field than its record may lie any time ahead.
            let is_dated = |facts: &Facts| {
                self.base.types.timestamp_field(facts.class).is_none_or(|dated| Some(dated) == stream.time.as_deref())
            };
            let built = stream.built_below(&base.types, read.facts.class);
            let expiry =
                built.iter().try_fold(0, |most, facts| Some(self.expiry(facts).filter(|_| is_dated(facts))?.max(most)));
            let least = [expiry, stream.spec.retain].into_iter().flatten().min();
            (&stream.facts, if stream.spec.kind == StreamKind::Events { least } else { least.or(Some(0)) })
        };
        let derived = self.derived.get(&read.facts).into_iter().flatten();
        let has_timestamp = |(facts, _): &(&Facts, bool)| base.types.timestamp_field(facts.class).is_some();
        if let Some(undated) = self.undated.as_ref().filter(|_| derived.clone().any(has_timestamp)) {
            return Err(undated.clone());
        }
        let derived = derived.map(|&(facts, is_exact)| (facts, self.expiry(facts).filter(|_| is_exact)));
        let needed = base.lifetimes.needs_of(id).iter().filter_map(|need| need.length).max().unwrap_or(0);
        base.streams_feeding(&read.facts).map(of_stream).chain(derived).try_fold(needed, |most, (facts, lifetime)| {
            let deed = || format!("reads {}, which is not known to expire", facts.describe(&base.types));
            lifetime.map(|own| own.max(most)).ok_or_else(|| Party::new(id, read.span, deed()))
        })
    }

    fn expiry(&self, facts: &Facts) -> Option<i64> {
        let (types, items) = (&self.base.types, &self.tied.items);
        let Lifetime::Bounded(length) = self.base.lifetimes.of(facts, types) else { return None };
        let family = types.ancestors(facts.class);
        // Drools also takes queries and windows that no rule uses into account, and the lifetimes here do not.
        let is_meant = |pattern: &Pattern| {
            family.iter().any(|&class| types.simple_name(class) == simple_name(&pattern.class.text))
        };
        let mut queried = items.queries.values().flatten().flat_map(|query| patterns(&query.item.conditions));
        let is_kept = queried.any(is_meant)
            || items.windows.values().flatten().any(|window| window.item.has_length_window() && is_meant(window.item));
        let is_fixed = types.expires(facts.class).is_some_and(|expires| !expires.is_soft);
        ((is_fixed || !is_kept) && family.iter().all(|&class| !types[class].has_duration)).then_some(length)
    }

    /// Each rule in a chain of inserts needs the one before it to have been right for a whole lifetime.
    fn steps(&self, handler: &Handler) -> Result<usize, Party> {
        let mut graph: DiGraph<Option<RuleId>, ()> = DiGraph::new();
        let mut inserted: BTreeMap<&Facts, NodeIndex> = BTreeMap::new();
        for &(facts, _) in self.derived.values().flatten() {
            inserted.entry(facts).or_insert_with(|| graph.add_node(None));
        }
        for &id in &handler.rules {
            let (node, rule) = (graph.add_node(Some(id)), &self.base.rules[id.0]);
            for &(facts, _) in rule.reads.iter().filter_map(|read| self.derived.get(&read.facts)).flatten() {
                graph.add_edge(inserted[facts], node, ());
            }
            for &target in rule.effects.inserted().filter_map(|facts| inserted.get(facts)) {
                let changing =
                    rule.reads.iter().find(|read| is_standing(self.base, &read.facts) && !self.is_fixed(read));
                if let Some(read) = changing {
                    let what = read.facts.describe(&self.base.types);
                    let deed = format!("derives facts from {what}, which may be of any age");
                    return Err(Party::new(id, read.span, deed));
                }
                graph.add_edge(node, target, ());
            }
        }
        let order = toposort(&graph, None).map_err(|cycle| {
            let mut around = std::iter::once(cycle.node_id()).chain(graph.neighbors(cycle.node_id()));
            let id = around.find_map(|node| graph[node]).unwrap_or(handler.rules[0]);
            Party::whole(&self.base.rules, id, "depends on facts that follow from its own inserts")
        })?;
        let mut before = vec![0; graph.node_count()];
        for node in order {
            // A timer starts when its match does, which the facts of the lifetime before that decide.
            let own = graph[node].map_or(0, |id| 1 + usize::from(self.base.rules[id.0].timer().is_some()));
            before[node.index()] += own;
            for next in graph.neighbors(node) {
                before[next.index()] = before[next.index()].max(before[node.index()]);
            }
        }
        Ok(before.into_iter().max().unwrap_or(1))
    }
}
