//! How much of the past decides a handler's state. Whatever is not understood has no bound.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::toposort;
use petgraph::graph::{DiGraph, NodeIndex};

use super::{Context, History};
use crate::analyse::effects::Effect;
use crate::analyse::facts::Facts;
use crate::analyse::jdk::simple_name;
use crate::analyse::keys::Obstacle;
use crate::analyse::lifetime::Lifetime;
use crate::analyse::rules::Read;
use crate::analyse::streams::Stream;
use crate::analyse::{Handler, Rule, RuleId, writes};
use crate::drl::duration;
use crate::drl::syntax::{Condition, Pattern, PatternSource, RuleBody, Window};
use crate::project::data::StreamKind;
use crate::source::Span;

/// Stands for a rule whose matches depend on more than the fact that has just come.
const MANY: usize = 2;

struct Judge<'a> {
    context: &'a Context<'a>,
    rules: &'a [Rule],
    /// The inserts of the handler that each read can match, and whether each is of exactly its class.
    derived: BTreeMap<Facts, BTreeSet<(&'a Facts, bool)>>,
    /// A rule puts a standing fact, or a part of one, into another object.
    stores_standing: bool,
    /// An insert of an event whose own timestamp may lie ahead of the clock.
    undated: Option<Obstacle>,
}

fn obstacle(rule: RuleId, span: Span, deed: impl Into<String>) -> Obstacle {
    Obstacle { rule, span, deed: deed.into() }
}

pub fn history(context: &Context, handler: &Handler) -> Result<History, Obstacle> {
    let (rules, types) = (&context.analysis.rules, &context.analysis.types);
    let mut judge = Judge { context, rules, derived: BTreeMap::new(), stores_standing: false, undated: None };
    let mut stored = handler.rules.iter().flat_map(|rule| &rules[rule.0].effects.stored);
    judge.stores_standing = stored.any(|facts| judge.is_standing(facts) && !types.is_immutable(facts.class));
    let effects = handler.rules.iter().flat_map(|rule| rules[rule.0].effects.all.keys());
    let inserts = effects.filter_map(|effect| match effect {
        Effect::Insert { facts, is_exact } => Some((facts, *is_exact)),
        _ => None,
    });
    for (facts, is_exact) in inserts.collect::<BTreeSet<_>>() {
        for read in context.index.matching(types, facts) {
            judge.derived.entry(read).or_default().insert((facts, is_exact));
        }
    }
    judge.undated = handler.rules.iter().find_map(|&rule| judge.undated_insert(rule));
    let (mut longest, mut delay) = (None, 0);
    for &rule in &handler.rules {
        let is_stateful = judge.is_stateful(rule);
        judge.check_effects(rule, is_stateful)?;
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
fn timer_delay(id: RuleId, rule: &Rule) -> Result<i64, Obstacle> {
    let Some(timer) = rule.timer() else { return Ok(0) };
    let written = timer.value.trim_matches(['(', ')']).trim();
    let written = written.strip_prefix("int").and_then(|rest| rest.trim_start().strip_prefix(':')).unwrap_or(written);
    let once = Some(written.trim()).filter(|delay| !delay.contains(char::is_whitespace));
    let delay = once.and_then(duration::parse).filter(|delay| (0..duration::FOREVER).contains(delay));
    delay.ok_or_else(|| obstacle(id, timer.span, "has a timer that repeats, and so can outlive its events"))
}

impl<'a> Judge<'a> {
    fn streams(&self, facts: &Facts) -> impl Iterator<Item = &'a Stream> + use<'a> {
        let list = &self.context.analysis.streams.list;
        self.context.fed_by.get(facts).into_iter().flatten().map(move |stream| &list[stream.0])
    }

    /// Whether what it can match is settled before the first event.
    fn is_fixed(&self, read: &Read) -> bool {
        let is_loaded = |stream: &Stream| stream.spec.kind == StreamKind::Reference && !stream.spec.is_live;
        self.streams(&read.facts).all(is_loaded) && !self.derived.contains_key(&read.facts)
    }

    fn is_standing(&self, facts: &Facts) -> bool {
        self.streams(facts).any(|stream| stream.spec.kind != StreamKind::Events)
    }

    /// Whether a firing can depend on what came before the fact that causes it.
    fn is_stateful(&self, id: RuleId) -> bool {
        let rule = &self.rules[id.0];
        let widths =
            self.context.analysis.lineage(id).map(|member| match &self.context.base.rules[member.0].item.body {
                RuleBody::Drl { conditions, .. } => conditions.iter().map(|part| self.width(id, part)).sum(),
                RuleBody::Shorthand { .. } => rule.reads.len(),
            });
        widths.sum::<usize>() >= MANY || rule.timer().is_some()
    }

    /// How many changing facts a match depends on.
    fn width(&self, id: RuleId, condition: &Condition) -> usize {
        let gathered = |input: &Condition| MANY * self.width(id, input).min(1);
        match condition {
            Condition::And(parts) => parts.iter().map(|part| self.width(id, part)).sum(),
            Condition::Or(parts) => parts.iter().map(|part| self.width(id, part)).max().unwrap_or(0),
            Condition::Forall(parts) => parts.iter().map(gathered).sum(),
            Condition::Not(inner) | Condition::Exists(inner) => gathered(inner),
            Condition::Accumulate(accumulate) => gathered(&accumulate.input),
            Condition::Eval(_) => 0,
            Condition::Pattern(pattern) => match &pattern.source {
                PatternSource::Collect(input) => gathered(input),
                PatternSource::Accumulate(accumulate) => gathered(&accumulate.input),
                _ if self.endless(id, pattern).is_some() => MANY,
                _ => {
                    let mut reads = self.rules[id.0].reads.iter().filter(|read| read.span == pattern.class.span);
                    usize::from(reads.any(|read| !self.is_fixed(read)))
                }
            },
        }
    }

    /// Why time sets no limit to what the pattern looks at.
    fn endless(&self, id: RuleId, pattern: &Pattern) -> Option<&'static str> {
        let (base, scope) = (self.context.base, self.context.base.rules[id.0].scope);
        let named = if let PatternSource::Window(name) = &pattern.source {
            base.windows_named(&name.text, scope)
        } else {
            Vec::new()
        };
        if has_length(pattern) || named.iter().any(|window| has_length(window.item)) {
            return Some("has a length window, whose events may be of any age");
        }
        (!base.queries_called(pattern, scope).is_empty()).then_some("calls a query, which is not followed")
    }

    fn check_patterns(&self, id: RuleId) -> Result<(), Obstacle> {
        let mut found = self.rules[id.0]
            .attribute("lock-on-active")
            .map(|lock| obstacle(id, lock.span, "is locked by earlier firings"));
        for condition in
            self.context.analysis.lineage(id).flat_map(|member| self.context.base.rules[member.0].item.conditions())
        {
            condition.each_pattern(false, &mut |pattern, _| {
                found = found.take().or_else(|| Some(obstacle(id, pattern.class.span, self.endless(id, pattern)?)));
            });
        }
        found.map_or(Ok(()), Err)
    }

    fn check_effects(&self, id: RuleId, is_stateful: bool) -> Result<(), Obstacle> {
        let (analysis, rule) = (self.context.analysis, &self.rules[id.0]);
        let types = &analysis.types;
        let changing = rule.reads.iter().find(|read| !self.is_fixed(read)).filter(|_| analysis.settings.equality);
        if let Some(read) = changing {
            let deed = format!(
                "reads {} under equality, where an earlier fact keeps a later one out",
                read.facts.describe(types)
            );
            return Err(obstacle(id, read.span, deed));
        }
        for (effect, &span) in &rule.effects.all {
            let deed = match effect {
                Effect::Justify => "inserts logically, so an earlier fact can stand for a later one".to_owned(),
                Effect::Mention(name) if analysis.driver.inserts.contains_key(name) => {
                    format!("calls `{name}`, whose inserts are not followed")
                }
                Effect::Change { facts, how, is_deep } if !analysis.globals.is_harmless(how) => {
                    let holds_standing = *is_deep && self.stores_standing;
                    let result = match self.context.changed_standing.contains(facts) {
                        is_standing if is_standing || holds_standing => "and a standing fact keeps that for ever",
                        _ if is_stateful => "so each match depends on those before it",
                        _ => continue,
                    };
                    format!("{}, {result}", writes::deed(how, &facts.describe(types)))
                }
                _ => continue,
            };
            return Err(obstacle(id, span, deed));
        }
        Ok(())
    }

    fn timestamp(&self, facts: &Facts) -> Option<&'a str> {
        self.context.analysis.types.inherited(facts.class, |class| class.timestamp.as_ref()?.split('.').next())
    }

    /// Only a copy of a matched event's time is known not to lie ahead.
    fn undated_insert(&self, id: RuleId) -> Option<Obstacle> {
        let is_time = |read: &Facts, field: &str| {
            let mut derived = self.derived.get(read).into_iter().flatten();
            self.streams(read)
                .all(|stream| stream.spec.kind == StreamKind::Events && stream.time.as_deref() == Some(field))
                && derived.all(|(facts, _)| self.timestamp(facts) == Some(field))
        };
        let (site, facts) = self.rules[id.0].effects.insertions.iter().find(|(site, facts)| {
            self.timestamp(facts)
                .is_some_and(|field| !self.context.inserts.copies(id, (*site, facts.class), field, is_time))
        })?;
        let what = facts.describe(&self.context.analysis.types);
        Some(obstacle(id, *site, format!("inserts {what} with a timestamp that may lie any time ahead")))
    }

    /// For how long a fact that the read matches can matter; 0 for standing facts.
    fn lifetime(&self, id: RuleId, read: &Read) -> Result<i64, Obstacle> {
        let analysis = self.context.analysis;
        let of_stream = |stream: &'a Stream| {
            // An event that is dated by another field than its record may lie any time ahead.
            let is_dated =
                |facts: &Facts| self.timestamp(facts).is_none_or(|dated| Some(dated) == stream.time.as_deref());
            let built = stream.built_below(&analysis.types, read.facts.class);
            let expiry =
                built.iter().try_fold(0, |most, facts| Some(self.expiry(facts).filter(|_| is_dated(facts))?.max(most)));
            let least = [expiry, stream.spec.retain].into_iter().flatten().min();
            (&stream.facts, if stream.spec.kind == StreamKind::Events { least } else { least.or(Some(0)) })
        };
        let derived = self.derived.get(&read.facts).into_iter().flatten();
        if let Some(undated) =
            self.undated.as_ref().filter(|_| derived.clone().any(|(facts, _)| self.timestamp(facts).is_some()))
        {
            return Err(undated.clone());
        }
        let derived = derived.map(|&(facts, is_exact)| (facts, self.expiry(facts).filter(|_| is_exact)));
        let needed = analysis.lifetimes.needs_of(id).iter().filter_map(|need| need.length).max().unwrap_or(0);
        self.streams(&read.facts).map(of_stream).chain(derived).try_fold(needed, |most, (facts, lifetime)| {
            let deed = || format!("reads {}, which is not known to expire", facts.describe(&analysis.types));
            lifetime.map(|own| own.max(most)).ok_or_else(|| obstacle(id, read.span, deed()))
        })
    }

    fn expiry(&self, facts: &Facts) -> Option<i64> {
        let (types, base) = (&self.context.analysis.types, self.context.base);
        let Lifetime::Bounded(length) = self.context.analysis.lifetimes.of(facts, types) else { return None };
        let family = types.ancestors(facts.class);
        // Drools also takes queries and windows that no rule uses into account, and the lifetimes here do not.
        let is_meant = |pattern: &Pattern| {
            family.iter().any(|&class| types.simple_name(class) == simple_name(&pattern.class.text))
        };
        let mut is_kept =
            base.windows.values().flatten().any(|window| has_length(window.item) && is_meant(window.item));
        for condition in base.queries.values().flatten().flat_map(|query| &query.item.conditions) {
            condition.each_pattern(false, &mut |pattern, _| is_kept |= is_meant(pattern));
        }
        let is_fixed = types.inherited(facts.class, |class| class.expires).is_some_and(|expires| !expires.is_soft);
        ((is_fixed || !is_kept) && family.iter().all(|&class| !types[class].has_duration)).then_some(length)
    }

    /// Each rule in a chain of inserts needs the one before it to have been right for a whole lifetime.
    fn steps(&self, handler: &Handler) -> Result<usize, Obstacle> {
        let mut graph: DiGraph<Option<RuleId>, ()> = DiGraph::new();
        let mut inserted: BTreeMap<&Facts, NodeIndex> = BTreeMap::new();
        for &(facts, _) in self.derived.values().flatten() {
            inserted.entry(facts).or_insert_with(|| graph.add_node(None));
        }
        for &id in &handler.rules {
            let (node, rule) = (graph.add_node(Some(id)), &self.rules[id.0]);
            for &(facts, _) in rule.reads.iter().filter_map(|read| self.derived.get(&read.facts)).flatten() {
                graph.add_edge(inserted[facts], node, ());
            }
            for &target in rule.effects.inserted().filter_map(|facts| inserted.get(facts)) {
                let changing = rule.reads.iter().find(|read| self.is_standing(&read.facts) && !self.is_fixed(read));
                if let Some(read) = changing {
                    let what = read.facts.describe(&self.context.analysis.types);
                    return Err(obstacle(id, read.span, format!("derives facts from {what}, which may be of any age")));
                }
                graph.add_edge(node, target, ());
            }
        }
        let order = toposort(&graph, None).map_err(|cycle| {
            let mut around = std::iter::once(cycle.node_id()).chain(graph.neighbors(cycle.node_id()));
            let id = around.find_map(|node| graph[node]).unwrap_or(handler.rules[0]);
            obstacle(id, self.rules[id.0].span, "depends on facts that follow from its own inserts")
        })?;
        let mut before = vec![0; graph.node_count()];
        for node in order {
            // A timer starts when its match does, which the facts of the lifetime before that decide.
            let own = graph[node].map_or(0, |id| 1 + usize::from(self.rules[id.0].timer().is_some()));
            before[node.index()] += own;
            for next in graph.neighbors(node) {
                before[next.index()] = before[next.index()].max(before[node.index()]);
            }
        }
        Ok(before.into_iter().max().unwrap_or(1))
    }
}

fn has_length(pattern: &Pattern) -> bool {
    pattern.windows.iter().any(|window| matches!(window, Window::Length(_)))
}
