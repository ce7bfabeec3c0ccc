//! Ties through the order in which one fact reaches two patterns of a rule.
//!
//! That order decides the order of the rule's matches. Drools feeds its nodes in the order in which they were made,
//! and another rule may have made the node for a class, or for a test, earlier.

use std::collections::{BTreeMap, BTreeSet};

use super::graph::{Party, TieKind, Ties};
use super::joins;
use crate::analyse::bases::RuleBase;
use crate::analyse::items::{Items, Scoped};
use crate::analyse::rules::{RuleId, lineage};
use crate::analyse::types::{Facts, Read};
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::{Comparison, Pattern};
use crate::drl::traversal::patterns;
use crate::source::Sources;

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
    read: &'a Read,
    tests: Vec<Test<'a>>,
}

/// The node for a class, or those for the tests of one subject on it.
type Node<'a> = (&'a Facts, Option<&'a str>);

struct Context<'a> {
    base: &'a RuleBase,
    items: &'a Items<'a>,
    sources: &'a Sources,
    /// The reads that can match the same facts as each.
    overlapping: BTreeMap<&'a Facts, BTreeSet<Facts>>,
}

pub fn tie(ties: &mut Ties, base: &RuleBase, items: &Items, sources: &Sources, sensitive: &BTreeSet<RuleId>) {
    let mut context = Context { base, items, sources, overlapping: BTreeMap::new() };
    let mut parties: BTreeMap<Node, [Vec<Party>; 2]> = BTreeMap::new();
    for &rule in sensitive {
        let inputs = context.inputs(rule);
        let mut nodes = BTreeMap::new();
        for (index, later) in inputs.iter().enumerate() {
            let deciding = inputs[..index].iter().flat_map(|earlier| context.deciding_nodes(earlier, later));
            nodes.extend(deciding.map(|node| (node, later.read.span)));
        }
        for (node, span) in nodes {
            let deed = "depends on the order of its matches, and can match one fact twice".to_owned();
            parties.entry(node).or_default()[0].push(Party { rule, span, deed });
        }
    }
    for rule in (0..if parties.is_empty() { 0 } else { base.rules.len() }).map(RuleId) {
        for Input { read: &Read { ref facts, span, .. }, tests } in context.inputs(rule) {
            for subject in tests.iter().map(|test| Some(test.subject)).chain([None]) {
                let Some([_, affected]) = parties.get_mut(&(facts, subject)) else { continue };
                let what = subject.map_or("reads".to_owned(), |subject| format!("tests `{subject}` of"));
                let deed = format!("{what} {}, which can change that order", facts.describe(&base.types));
                affected.push(Party { rule, span, deed });
            }
        }
    }
    for groups in parties.into_values() {
        let [actors, affected] = groups.map(|group| ties.add_group(group));
        ties.link(TieKind::SharedJoin, actors, affected);
    }
}

impl<'a> Context<'a> {
    /// The nodes whose age decides which of two patterns gets a fact first.
    fn deciding_nodes(&mut self, earlier: &Input<'a>, later: &Input<'a>) -> Vec<Node<'a>> {
        let excludes = |one: &Test, other: &Test| {
            one.subject == other.subject
                && one.constant.as_ref().zip(other.constant.as_ref()).is_some_and(|(a, b)| a != b)
        };
        if earlier.tests.iter().any(|one| later.tests.iter().any(|other| excludes(one, other))) {
            return Vec::new();
        }
        let (first, second) = (&earlier.read.facts, &later.read.facts);
        if first != second {
            let RuleBase { index, types, .. } = self.base;
            let matched = self.overlapping.entry(first).or_insert_with(|| index.matching(types, first));
            return if matched.contains(second) { vec![(first, None), (second, None)] } else { Vec::new() };
        }
        // With no test of its own the later pattern is fed by the rule's join, which is younger than all before it.
        if earlier.tests.starts_with(&later.tests) {
            return Vec::new();
        }
        let shared = earlier.tests.iter().zip(&later.tests).take_while(|(one, other)| one == other).count();
        let own = earlier.tests[shared..].iter().chain(&later.tests[shared..]);
        own.map(|test| (second, Some(test.subject))).collect()
    }

    /// Queries are left out: every session has all of them.
    fn inputs(&self, id: RuleId) -> Vec<Input<'a>> {
        let (rule, mut inputs) = (&self.base.rules[id.0], Vec::new());
        for Scoped { item, .. } in lineage(self.items, &self.base.rules, id) {
            for word in item.comparisons().iter().flat_map(Comparison::streams) {
                let tests = || vec![Test { subject: "value", text: "", constant: None }];
                inputs.extend(rule.reads_at(word.span).map(|read| Input { read, tests: tests() }));
            }
            for pattern in patterns(item.conditions()) {
                inputs.extend(rule.reads_at(pattern.class.span).map(|read| Input { read, tests: self.tests(pattern) }));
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
                let subject = words(self.sources.text(subject.span)).next().unwrap_or_default();
                tests.push(Test { subject, text, constant });
            }
        }
        tests
    }
}

fn constant(value: &Expr) -> Option<String> {
    match &value.kind {
        ExprKind::Text(text) | ExprKind::Number(text) => Some(joins::normal(text)),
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
