//! Reads a rule as the equalities between its patterns' fields, once for each branch of its `or`s.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet};

use super::Obstacle;
use super::obstacles::PER_KEY;
use crate::analyse::effects::Effect;
use crate::analyse::insertions::{Insertions, Slot};
use crate::analyse::rules::RuleId;
use crate::analyse::ties::Tied;
use crate::analyse::types::{Read, ScopeId, TypeId, fields};
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::{Accumulate, Condition, Pattern, PatternSource};
use crate::source::Span;

const MOST_BRANCHES: usize = 64;
/// `or`s under a `not`, and `accumulate`s inside each other, multiply. This many steps are free, and as many for each
/// sixteen patterns.
const STEPS: usize = 4096;

pub type Pair = (Slot, Slot);

/// `None` for a variable that stands for something else.
pub type Variables<'a> = BTreeMap<&'a str, Option<Slot>>;

/// The pattern in which a constraint stands.
pub struct Within {
    pub this: Option<Slot>,
    pub class: Option<TypeId>,
}

/// The conditions of a branch, or those under one `not`, `exists`, `collect` or `accumulate`.
#[derive(Clone, Default)]
pub struct Branch<'a> {
    /// The patterns that read the session.
    pub patterns: Vec<&'a Read>,
    /// They hold within this branch only.
    pub equal: Vec<Pair>,
    pub inner: Vec<Branch<'a>>,
    pub variables: Variables<'a>,
}

impl Branch<'_> {
    /// At any depth.
    pub fn pairs(&self) -> Vec<&Pair> {
        self.equal.iter().chain(self.inner.iter().flat_map(Branch::pairs)).collect()
    }

    pub fn slots(&self) -> BTreeSet<&Slot> {
        self.pairs().into_iter().flat_map(|(a, b)| [a, b]).collect()
    }
}

pub struct Walk<'a> {
    pub tied: &'a Tied<'a>,
    pub rule: RuleId,
    pub branches: Vec<Branch<'a>>,
    pub obstacles: Vec<Obstacle>,
    /// The branches have all that the rule reads.
    pub is_followed: bool,
    /// What it accumulates depends on the order of the facts.
    pub is_ordered: bool,
    /// All that its conditions may bind.
    pub(super) names: BTreeSet<&'a str>,
    /// By branch.
    pub(super) insertions: OnceCell<Vec<Insertions>>,
    pub(super) scope: ScopeId,
    steps_left: usize,
}

/// `None` if there are too many.
type Branches<'a> = Option<Vec<Branch<'a>>>;

impl<'a> Walk<'a> {
    pub fn of(tied: &'a Tied<'a>, rule: RuleId) -> Self {
        let steps_left = STEPS + STEPS / 16 * tied.base.rules[rule.0].reads.len();
        let (mut names, branches, obstacles, insertions) = Default::default();
        let (lineage, scope) = (tied.lineage(rule), tied.items.rules[rule.0].scope);
        lineage.iter().for_each(|member| fields::add_variables(member.item.conditions(), &mut names));
        let (is_followed, is_ordered) = (lineage.iter().all(|member| member.item.comparisons().is_empty()), false);
        let mut walk =
            Self { tied, rule, branches, obstacles, is_followed, is_ordered, names, insertions, scope, steps_left };
        match lineage.iter().try_fold(vec![Branch::default()], |all, member| walk.all(member.item.conditions(), all)) {
            Some(branches) => walk.branches = branches,
            None => {
                walk.give_up(None, "has too many `or`s or nested conditions to follow", "split it into several rules")
            }
        }
        walk
    }

    pub fn obstacle(&self, span: Option<Span>, deed: impl Into<String>, rewrite: &'static str) -> Obstacle {
        Obstacle::new(self.rule, span.unwrap_or(self.tied.base.rules[self.rule.0].span), deed, rewrite)
    }

    fn give_up(&mut self, span: Option<Span>, deed: &str, rewrite: &'static str) {
        self.is_followed = false;
        self.obstacles.push(self.obstacle(span, deed, rewrite));
    }

    /// The external globals that the rule uses and that are kept by key, each with that key and the place.
    pub fn stores(&self) -> impl Iterator<Item = (&'a str, &'a str, Span)> {
        let base = &self.tied.base;
        base.rules[self.rule.0].effects.all.iter().filter_map(|(effect, &span)| {
            let Effect::Mention(name) = effect else { return None };
            Some((name.as_str(), base.globals.by_name.get(name)?.spec.key.as_ref()?.text.as_str(), span))
        })
    }

    pub fn read(&self, at: Span) -> Option<&'a Read> {
        self.tied.base.rules[self.rule.0].reads_at(at).next()
    }

    fn all(&mut self, conditions: &'a [Condition], branches: Vec<Branch<'a>>) -> Branches<'a> {
        conditions.iter().try_fold(branches, |branches, condition| self.condition(condition, branches))
    }

    fn condition(&mut self, condition: &'a Condition, mut branches: Vec<Branch<'a>>) -> Branches<'a> {
        self.steps_left = self.steps_left.checked_sub(branches.len())?;
        match condition {
            Condition::Pattern(pattern) => return self.pattern(pattern, branches),
            Condition::And(parts) => return self.all(parts, branches),
            Condition::Or(parts) => {
                return parts.iter().try_fold(Vec::new(), |mut all, part| {
                    all.extend(self.condition(part, branches.clone())?);
                    (all.len() <= MOST_BRANCHES).then_some(all)
                });
            }
            Condition::Not(inner) | Condition::Exists(inner) => return self.nested(inner, branches),
            Condition::Accumulate(accumulate) => return self.accumulate(accumulate, branches),
            Condition::Forall(_) => {
                self.give_up(
                    None,
                    "has a `forall`, whose joins are not followed",
                    "say with `not` that no fact fails the test",
                );
            }
            Condition::Eval(test) => branches.iter_mut().for_each(|branch| self.constraint(test, None, branch)),
        }
        Some(branches)
    }

    fn nested(&mut self, condition: &'a Condition, mut branches: Vec<Branch<'a>>) -> Branches<'a> {
        for branch in &mut branches {
            let start = Branch { variables: branch.variables.clone(), ..Branch::default() };
            branch.inner.extend(self.condition(condition, vec![start])?);
        }
        Some(branches)
    }

    fn accumulate(&mut self, accumulate: &'a Accumulate, branches: Vec<Branch<'a>>) -> Branches<'a> {
        let variables = branches.first().map(|branch| branch.variables.clone()).unwrap_or_default();
        let inputs = self.condition(&accumulate.input, vec![Branch { variables, ..Branch::default() }])?;
        let mut branches = self.nested(&accumulate.input, branches)?;
        self.is_ordered |= !accumulate.code.is_empty();
        for function in &accumulate.functions {
            match &function.unbound().kind {
                ExprKind::Call { target: None, name, arguments } if !accumulate.is_grouped => {
                    self.is_ordered |= !self.ignores_order(name, arguments, &accumulate.input, &inputs);
                }
                _ => {
                    let rewrite = "accumulate for a fact of each key";
                    self.give_up(None, "groups what it accumulates, which is not followed", rewrite);
                }
            }
            if let ExprKind::Bind(name, _) = &function.kind {
                branches.iter_mut().for_each(|branch| _ = branch.variables.insert(name, None));
            }
        }
        Some(branches)
    }

    /// Other keys change when Drools takes in or lets go of a key's facts, and so their order.
    fn ignores_order(&self, function: &str, arguments: &[Expr], input: &Condition, inputs: &[Branch]) -> bool {
        let adds_exactly =
            |slot: Slot| Some(fields::adds_exactly(&self.tied.base.types, self.facts(&slot)?.class, &slot.1));
        let is_exact = |value: &Expr| {
            inputs.iter().all(|input| self.slot(value, None, &input.variables).and_then(adds_exactly) == Some(true))
        };
        match function {
            "count" | "min" | "max" | "collectSet" => true,
            "collectList" => self.lists_as_they_come(input),
            "sum" | "average" => arguments.iter().all(is_exact),
            _ => false,
        }
    }

    /// In stream mode events reach a list as they come. Other facts wait until the rule has something for each pattern.
    fn lists_as_they_come(&self, input: &Condition) -> bool {
        let (base, read) = (&self.tied.base, input.pattern().and_then(|pattern| self.read(pattern.class.span)));
        !base.settings.cloud && read.is_some_and(|read| base.types.is_event(read.facts.class))
    }

    fn pattern(&mut self, pattern: &'a Pattern, branches: Vec<Branch<'a>>) -> Branches<'a> {
        let (items, at) = (&self.tied.items, pattern.class.span);
        if !items.queries_called(pattern, self.scope).is_empty() {
            self.give_up(
                Some(at),
                "calls a query, whose joins are not followed",
                "write the query's patterns into the rule",
            );
        }
        let mut branches = match &pattern.source {
            PatternSource::Collect(input) => {
                self.is_ordered |= !self.lists_as_they_come(input);
                self.nested(input, branches)?
            }
            PatternSource::Accumulate(accumulate) => self.accumulate(accumulate, branches)?,
            _ => branches,
        };
        let named = items.windows_read(pattern, self.scope);
        if pattern.has_length_window() || named.iter().any(|window| window.item.has_length_window()) {
            self.obstacles.push(self.obstacle(
                Some(at),
                "has a length window, which counts the events of all keys",
                PER_KEY,
            ));
        }
        let read = self.read(at);
        if matches!(pattern.source, PatternSource::Window(_)) && (named.len() != 1 || read.is_none()) {
            self.give_up(Some(at), "reads a window that is not followed", "write the window into the pattern");
        }
        for branch in &mut branches {
            branch.patterns.extend(read);
            let within = self.within(pattern, &branch.variables);
            let unknown = pattern.positional.iter().filter_map(fields::own_field).map(|name| (name, None));
            for (name, slot) in
                pattern.binding.as_deref().map(|name| (name, within.this.clone())).into_iter().chain(unknown)
            {
                branch.variables.entry(name).or_insert(slot);
            }
            pattern.constraints.iter().for_each(|constraint| self.constraint(constraint, Some(&within), branch));
        }
        Some(branches)
    }

    fn constraint(&self, constraint: &'a Expr, within: Option<&Within>, branch: &mut Branch<'a>) {
        match &constraint.kind {
            ExprKind::And(parts) => parts.iter().for_each(|part| self.constraint(part, within, branch)),
            ExprKind::Bind(name, value) => {
                let own = self.slot(value, within, &branch.variables);
                let unifies =
                    self.tied.project.sources.text(Span { end: value.span.start, ..constraint.span }).contains(":=");
                match (branch.variables.get(name.as_str()), own) {
                    (Some(Some(first)), Some(own)) if unifies => branch.equal.extend(self.implied(first.clone(), own)),
                    (Some(_), _) if unifies => {}
                    (Some(_), _) => _ = branch.variables.insert(name, None),
                    (None, own) => _ = branch.variables.insert(name, own),
                }
            }
            ExprKind::Compare { left: Some(left), .. } if matches!(left.kind, ExprKind::Bind(..)) => {
                self.constraint(left, within, branch);
            }
            _ => {}
        }
        let slot = |side| self.slot(side, within, &branch.variables);
        let pair =
            constraint.equated().filter(|&(.., holds)| holds).and_then(|(one, other, _)| slot(one).zip(slot(other)));
        branch.equal.extend(pair.into_iter().flat_map(|(one, other)| self.implied(one, other)));
    }
}
