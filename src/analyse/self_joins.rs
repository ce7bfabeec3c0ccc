//! Ties through the order in which one fact reaches two patterns of a rule.
//!
//! That order decides the order of the rule's matches. Drools feeds its nodes in the order in which they were made,
//! and another rule may have made the node for a class, or for a test, earlier.

use std::collections::{BTreeMap, BTreeSet};

use super::base::Base;
use super::facts::{Facts, ReadIndex};
use super::rules::{Rule, RuleId};
use super::ties::{Link, Party, TieKind, Ties};
use super::types::Types;
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::{Pattern, RuleBody};
use crate::source::{Sources, Span};

/// A constraint that involves no other fact.
#[derive(PartialEq)]
struct Test<'a> {
    /// The field or function that it begins with. Drools also indexes the tests of one field together.
    subject: &'a str,
    text: &'a str,
    /// The constant in `subject == constant`.
    constant: Option<String>,
}

struct Input<'a> {
    facts: &'a Facts,
    span: Span,
    tests: Vec<Test<'a>>,
}

/// The node for a class, or those for the tests of one subject on it.
type Node<'a> = (&'a Facts, Option<&'a str>);

pub struct Context<'a> {
    pub base: &'a Base<'a>,
    pub rules: &'a [Rule],
    pub types: &'a Types,
    pub index: &'a ReadIndex,
    pub sources: &'a Sources,
}

pub fn tie(ties: &mut Ties, context: &Context, sensitive: &BTreeSet<RuleId>) {
    let mut parties: BTreeMap<Node, [Vec<Party>; 2]> = BTreeMap::new();
    let mut overlapping = BTreeMap::new();
    for &rule in sensitive {
        let inputs = context.inputs(rule);
        let mut nodes = BTreeMap::new();
        for (index, later) in inputs.iter().enumerate() {
            let deciding =
                inputs[..index].iter().flat_map(|earlier| context.deciding_nodes(earlier, later, &mut overlapping));
            nodes.extend(deciding.map(|node| (node, later.span)));
        }
        for (node, span) in nodes {
            let deed = "depends on the order of its matches, and can match one fact twice".to_owned();
            parties.entry(node).or_default()[0].push(Party { rule, span, deed });
        }
    }
    for rule in (0..if parties.is_empty() { 0 } else { context.rules.len() }).map(RuleId) {
        for Input { facts, span, tests } in context.inputs(rule) {
            for subject in tests.iter().map(|test| Some(test.subject)).chain([None]) {
                let Some([_, affected]) = parties.get_mut(&(facts, subject)) else { continue };
                let what = subject.map_or("reads".to_owned(), |subject| format!("tests `{subject}` of"));
                affected.push(Party {
                    rule,
                    span,
                    deed: format!("{what} {}, which can change that order", facts.describe(context.types)),
                });
            }
        }
    }
    for groups in parties.into_values() {
        let [actors, affected] = groups.map(|group| ties.add_group(group));
        ties.links.push(Link::new(TieKind::SharedJoin, actors, affected));
    }
}

impl<'a> Context<'a> {
    /// The nodes whose age decides which of two patterns gets a fact first.
    fn deciding_nodes(
        &self,
        earlier: &Input<'a>,
        later: &Input<'a>,
        overlapping: &mut BTreeMap<&'a Facts, BTreeSet<Facts>>,
    ) -> Vec<Node<'a>> {
        let excludes = |one: &Test, other: &Test| {
            one.subject == other.subject
                && one.constant.is_some()
                && other.constant.is_some()
                && one.constant != other.constant
        };
        if earlier.tests.iter().any(|one| later.tests.iter().any(|other| excludes(one, other))) {
            return Vec::new();
        }
        if earlier.facts != later.facts {
            let overlaps = overlapping
                .entry(earlier.facts)
                .or_insert_with(|| self.index.matching(self.types, earlier.facts))
                .contains(later.facts);
            return if overlaps { vec![(earlier.facts, None), (later.facts, None)] } else { Vec::new() };
        }
        // With no test of its own the later pattern is fed by the rule's join, which is younger than all before it.
        if earlier.tests.starts_with(&later.tests) {
            return Vec::new();
        }
        let shared = earlier.tests.iter().zip(&later.tests).take_while(|(one, other)| one == other).count();
        let own = earlier.tests[shared..].iter().chain(&later.tests[shared..]);
        own.map(|test| (later.facts, Some(test.subject))).collect()
    }

    /// Queries are left out: every session has all of them.
    fn inputs(&self, id: RuleId) -> Vec<Input<'a>> {
        let rule = &self.rules[id.0];
        let mut inputs = Vec::new();
        for member in rule.ancestors.iter().rev().chain([&id]).map(|member| self.base.rules[member.0].item) {
            let reads_at = |span: Span| rule.reads.iter().filter(move |read| read.span == span);
            if let RuleBody::Shorthand { comparisons, .. } = &member.body {
                for read in
                    comparisons.iter().flat_map(|comparison| comparison.streams()).flat_map(|word| reads_at(word.span))
                {
                    let tests = vec![Test { subject: "value", text: "", constant: None }];
                    inputs.push(Input { facts: &read.facts, span: read.span, tests });
                }
            }
            for condition in member.conditions() {
                condition.each_pattern(false, &mut |pattern, _| {
                    let input = |read: &'a super::rules::Read| Input {
                        facts: &read.facts,
                        span: read.span,
                        tests: self.tests(pattern),
                    };
                    inputs.extend(reads_at(pattern.class.span).map(input));
                });
            }
        }
        inputs
    }

    fn tests(&self, pattern: &'a Pattern) -> Vec<Test<'a>> {
        let mut constraints: Vec<&Expr> = pattern.positional.iter().chain(&pattern.constraints).rev().collect();
        let (mut tests, mut own) = (Vec::new(), BTreeSet::from_iter(pattern.binding.as_deref()));
        while let Some(constraint) = constraints.pop() {
            let (subject, constant) = match &constraint.kind {
                ExprKind::And(parts) => {
                    constraints.extend(parts.iter().rev());
                    continue;
                }
                ExprKind::Bind(name, _) => {
                    own.insert(name);
                    continue;
                }
                ExprKind::Compare { left: Some(left), operator, right, .. } => {
                    let mut left = &**left;
                    if let ExprKind::Bind(name, value) = &left.kind {
                        own.insert(name);
                        left = value;
                    }
                    let is_equality = operator == "==" && matches!(left.kind, ExprKind::Name(_));
                    (left, constant(right).filter(|_| is_equality))
                }
                _ => (constraint, None),
            };
            let text = self.sources.text(constraint.span);
            if !words(text).any(|word| word.starts_with('$') && !own.contains(word)) {
                tests.push(Test {
                    subject: words(self.sources.text(subject.span)).next().unwrap_or_default(),
                    text,
                    constant,
                });
            }
        }
        tests
    }
}

fn constant(value: &Expr) -> Option<String> {
    match &value.kind {
        ExprKind::Text(text) | ExprKind::Number(text) => Some(super::joins::normal(text)),
        ExprKind::Field(_, name) if !name.contains(char::is_lowercase) => Some(name.clone()),
        _ => None,
    }
}

/// The names in a constraint, outside its texts.
fn words(text: &str) -> impl Iterator<Item = &str> {
    let code = text.split('"').step_by(2);
    code.flat_map(|code| code.split(|c: char| !(c.is_alphanumeric() || c == '_' || c == '$')))
        .filter(|word| !word.is_empty())
}
