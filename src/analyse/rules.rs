//! What each rule reads, through its parents, queries and windows too, and how many conditions it has.

use std::collections::{BTreeMap, BTreeSet};

use super::across::unless_flooded;
use super::base::{Base, Scoped};
use super::effects::{self, Effects};
use super::facts::{Entry, Facts};
use super::filter::Filter;
use super::streams::{StreamId, Streams};
use super::types::{ScopeId, Types};
use super::{HandlerId, shorthand};
use crate::diagnostic::Diagnostic;
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::{self, Attribute, Condition, Pattern, PatternSource, RuleBody, Window};
use crate::drl::{MOST_PATTERNS, too_many_patterns};
use crate::source::Span;

/// A longer chain of `extends` can only be a loop, or a mistake.
const LONGEST_LINEAGE: usize = 100;

/// An index into [`super::Analysis::rules`], which are in the order of their files and lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RuleId(pub usize);

#[derive(Clone, Debug, Default)]
pub struct Rule {
    /// `package/name` where two packages use the name, and `base/name` where two bases do.
    pub name: String,
    pub package: String,
    /// An index into [`super::Analysis::bases`].
    pub base: usize,
    pub span: Span,
    /// Its parent, that rule's parent, and so on.
    pub ancestors: Vec<RuleId>,
    /// The types of its own patterns that read the session, as written.
    pub own_types: Vec<String>,
    pub reads: Vec<Read>,
    /// As Eq. 1 counts them.
    pub conditions: usize,
    pub effects: Effects,
    /// Its own attributes and those of its package.
    pub attributes: Vec<Attribute>,
    /// Sorted.
    pub streams: Vec<StreamId>,
    /// For those of its streams of which it can match only a part.
    pub filters: BTreeMap<StreamId, Filter>,
    pub handler: HandlerId,
}

#[derive(Clone, Debug)]
pub struct Read {
    pub facts: Facts,
    pub span: Span,
    /// One more fact may undo a match: the pattern is under `not`, `accumulate` or the like, or has a length window.
    pub can_cancel: bool,
}

impl Rule {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name && attribute.value != "false")
    }

    /// Its agenda group, unless that is the main one.
    pub fn group(&self) -> Option<&Attribute> {
        let mut groups = self.attributes.iter().filter(|own| matches!(own.name, "agenda-group" | "ruleflow-group"));
        groups.clone().find(|own| own.name == "ruleflow-group").or(groups.next()).filter(|own| own.value != "MAIN")
    }

    pub fn timer(&self) -> Option<&Attribute> {
        self.attribute("timer").or(self.attribute("duration"))
    }

    /// Its session gets all of these streams.
    pub(super) fn read_whole(&mut self, streams: Vec<StreamId>) {
        streams.iter().for_each(|stream| _ = self.filters.remove(stream));
        self.streams.extend(streams);
        self.streams.sort_unstable();
        self.streams.dedup();
    }
}

pub fn read_rules(base: &Base, types: &mut Types, streams: &Streams, out: &mut Vec<Diagnostic>) -> Vec<Rule> {
    (0..base.rules.len()).map(|index| read_rule(base, types, streams, index, out)).collect()
}

fn read_rule(base: &Base, types: &mut Types, streams: &Streams, index: usize, out: &mut Vec<Diagnostic>) -> Rule {
    let own = base.rules[index];
    let package = types.scope(own.scope).package.clone();
    let name = unique_name(base, index, &package, out);
    let mut rule =
        Rule { name, package, span: own.item.name.span, ancestors: ancestors(base, own, out), ..Rule::default() };
    if rule.ancestors.iter().map(|id| base.rules[id.0].item.patterns).sum::<usize>() + own.item.patterns > MOST_PATTERNS
    {
        out.push(too_many_patterns(rule.span));
        rule.ancestors.clear();
    }
    let inherited = base.package_attributes[&own.scope].iter().copied();
    let inherited = inherited.filter(|default| own.item.attributes.iter().all(|other| other.name != default.name));
    rule.attributes = own.item.attributes.iter().chain(inherited).cloned().collect();

    let lineage: Vec<_> = rule.ancestors.iter().rev().map(|id| base.rules[id.0]).chain([own]).collect();
    let mut reader = Reader { base, types, reads: Vec::new(), queries: BTreeSet::new(), called: 0 };
    for member in &lineage {
        if let RuleBody::Shorthand { comparisons, .. } = &member.item.body {
            rule.conditions += comparisons.len();
            for (stream, word) in shorthand::streams_named(comparisons, streams) {
                reader.reads.push(Read {
                    facts: streams.list[stream.0].facts.clone(),
                    span: word.span,
                    can_cancel: false,
                });
                rule.own_types.push(word.text.clone());
            }
        }
        reader.read(member.item.conditions(), member.scope);
        rule.conditions += member.item.conditions().iter().map(count_conditions).sum::<usize>();
    }
    for condition in own.item.conditions() {
        condition.each_pattern(false, &mut |pattern, _| {
            let reads_session = matches!(
                pattern.source,
                PatternSource::Session | PatternSource::EntryPoint(_) | PatternSource::Window(_)
            );
            if reads_session && base.queries_called(pattern, own.scope).is_empty() {
                rule.own_types.push(pattern.class.text.clone());
            }
        });
    }
    rule.reads = reader.reads;
    if reader.called > MOST_PATTERNS {
        out.push(too_many_patterns(rule.span));
        rule.reads.clear();
        return rule;
    }
    if lineage.iter().any(|member| matches!(member.item.body, RuleBody::Drl { .. })) {
        rule.effects = effects::of_rule(base, types, &lineage, &rule);
    }
    rule
}

fn unique_name(base: &Base, index: usize, package: &str, out: &mut Vec<Diagnostic>) -> String {
    let Scoped { item, scope } = base.rules[index];
    let (name, namesakes) = (&item.name, &base.rule_indices[item.name.text.as_str()]);
    if namesakes.len() == 1 {
        return name.text.clone();
    }
    if namesakes.iter().find(|&&other| base.rules[other].scope == scope) != Some(&index) {
        let message = format!("there is already a rule \"{}\" in this package", name.text);
        out.push(Diagnostic::error("duplicate-rule", name.span, message).help("rename one: Drools cannot run both"));
        return name.text.clone();
    }
    if namesakes.iter().all(|&other| base.rules[other].scope == scope) {
        return name.text.clone();
    }
    let qualified = format!("{package}/{}", name.text);
    if namesakes[0] != index {
        let message =
            format!("another package has a rule \"{}\" too, so this one is called \"{qualified}\"", name.text);
        out.push(
            Diagnostic::warning("duplicate-rule", name.span, message).help("rename one to tell their detections apart"),
        );
    }
    qualified
}

fn ancestors(base: &Base, rule: Scoped<syntax::Rule>, out: &mut Vec<Diagnostic>) -> Vec<RuleId> {
    let chain = std::iter::successors(base.parent(rule), |&index| base.parent(base.rules[index]));
    let ancestors: Vec<RuleId> = chain.take(LONGEST_LINEAGE).map(RuleId).collect();
    let Some(parent) = &rule.item.parent else { return ancestors };
    if ancestors.is_empty() {
        let message =
            format!("rule \"{}\" extends \"{}\", which is not in its package", rule.item.name.text, parent.text);
        let error = Diagnostic::error("unknown-rule", parent.span, message);
        out.push(error.suggest(&parent.text, unless_flooded(out.len(), base.rule_indices.keys().copied().take(2000))));
    } else if ancestors.len() == LONGEST_LINEAGE {
        let message = format!("rule \"{}\" extends itself, or {LONGEST_LINEAGE} rules in a row", rule.item.name.text);
        out.push(Diagnostic::error("unknown-rule", parent.span, message));
        return Vec::new();
    }
    ancestors
}

/// The facts that a pattern takes from the session: none if it matches a computed value.
pub fn facts_read(base: &Base, types: &mut Types, pattern: &Pattern, scope: ScopeId) -> Vec<Facts> {
    let own = |types: &mut Types, pattern: &Pattern, scope| {
        let entry = match &pattern.source {
            PatternSource::Session => Entry::Default,
            PatternSource::EntryPoint(name) => Entry::named(Some(name)),
            _ => return None,
        };
        Some(Facts { class: types.resolve(scope, &pattern.class.text), entry })
    };
    match &pattern.source {
        PatternSource::Window(name) => base
            .windows_named(&name.text, scope)
            .iter()
            .filter_map(|window| own(types, window.item, window.scope))
            .collect(),
        _ => own(types, pattern, scope).into_iter().collect(),
    }
}

struct Reader<'a, 'p> {
    base: &'a Base<'p>,
    types: &'a mut Types,
    reads: Vec<Read>,
    /// The queries already followed; they may call each other.
    queries: BTreeSet<Span>,
    /// The patterns in those.
    called: usize,
}

impl<'p> Reader<'_, 'p> {
    fn read(&mut self, conditions: &'p [Condition], scope: ScopeId) {
        let mut pending = vec![(conditions, scope, false)];
        while let Some((conditions, scope, outer)) = pending.pop().filter(|_| self.called <= MOST_PATTERNS) {
            let mut visit = |pattern: &'p Pattern, quantified: bool| {
                self.called += usize::from(outer);
                let called = self.base.queries_called(pattern, scope);
                if called.is_empty() {
                    let has_length = pattern.windows.iter().any(|window| matches!(window, Window::Length(_)));
                    let can_cancel = quantified || has_length || matches!(pattern.source, PatternSource::Window(_));
                    let read = facts_read(self.base, self.types, pattern, scope).into_iter();
                    self.reads.extend(read.map(|facts| Read { facts, span: pattern.class.span, can_cancel }));
                }
                // What a query finds depends on when it is asked.
                let new = called.into_iter().filter(|query| self.queries.insert(query.item.name.span));
                pending.extend(new.map(|query| (query.item.conditions.as_slice(), query.scope, true)));
            };
            conditions.iter().for_each(|condition| condition.each_pattern(outer, &mut visit));
        }
    }
}

/// Each comparison or other test is a condition, and a pattern with none is one.
fn count_conditions(condition: &Condition) -> usize {
    let tests = |expressions: &[Expr]| expressions.iter().map(count_tests).sum::<usize>();
    match condition {
        Condition::Pattern(pattern) => {
            let literals = pattern.positional.iter().filter(|value| !matches!(value.kind, ExprKind::Name(_))).count();
            let input = match &pattern.source {
                PatternSource::Collect(input) => count_conditions(input),
                PatternSource::Accumulate(accumulate) => count_conditions(&accumulate.input),
                _ => 0,
            };
            (tests(&pattern.constraints) + literals).max(1) + input
        }
        Condition::And(parts) | Condition::Or(parts) | Condition::Forall(parts) => {
            parts.iter().map(count_conditions).sum()
        }
        Condition::Not(inner) | Condition::Exists(inner) => count_conditions(inner),
        Condition::Eval(test) => count_tests(test),
        Condition::Accumulate(accumulate) => count_conditions(&accumulate.input) + tests(&accumulate.constraints),
    }
}

fn count_tests(constraint: &Expr) -> usize {
    match &constraint.kind {
        ExprKind::And(parts) | ExprKind::Or(parts) | ExprKind::Inside { body: parts, .. } => {
            parts.iter().map(count_tests).sum()
        }
        ExprKind::Not(inner) => count_tests(inner),
        ExprKind::Bind(..) => 0,
        _ => 1,
    }
}
