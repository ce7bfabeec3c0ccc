//! Reads a rule as the equalities between its patterns' fields, once for each branch of its `or`s.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use super::{Context, Obstacle};
use crate::analyse::facts::Facts;
use crate::analyse::rules::Read;
use crate::analyse::types::ScopeId;
use crate::analyse::{RuleId, fields};
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::{Accumulate, Condition, Pattern, PatternSource, Window};
use crate::source::Span;

const MOST_BRANCHES: usize = 64;
/// `or`s under a `not`, and `accumulate`s inside each other, multiply. This many steps are free, and as many for each
/// sixteen patterns.
const STEPS: usize = 4096;
const GATHERED: &str = "so the result may depend on an order of facts that other keys change";

/// A field of the pattern at that place.
pub type Slot = (Span, String);

/// What a variable stands for.
#[derive(Clone)]
pub enum Bound {
    Fact(Span),
    Field(Slot),
    Other,
}

/// The conditions of a branch, or those under one `not`, `exists`, `collect` or `accumulate`.
#[derive(Clone, Default)]
pub struct Branch<'a> {
    /// The patterns that read the session.
    pub patterns: Vec<&'a Read>,
    /// They hold within this branch only.
    pub equal: Vec<(Slot, Slot)>,
    pub inner: Vec<Branch<'a>>,
    pub variables: BTreeMap<&'a str, Bound>,
}

pub struct Walk<'a> {
    context: &'a Context<'a>,
    rule: RuleId,
    names: BTreeSet<&'a str>,
    scope: ScopeId,
    steps_left: Cell<usize>,
}

type Branches<'a> = Result<Vec<Branch<'a>>, Obstacle>;

impl<'a> Walk<'a> {
    pub fn new(context: &'a Context<'a>, rule: RuleId) -> Self {
        let steps_left = Cell::new(STEPS + STEPS / 16 * context.analysis.rules[rule.0].reads.len());
        let mut walk =
            Self { context, rule, names: BTreeSet::new(), scope: context.base.rules[rule.0].scope, steps_left };
        for member in context.analysis.lineage(rule) {
            fields::add_variables(context.base.rules[member.0].item.conditions(), &mut walk.names);
        }
        walk
    }

    pub fn branches(&self) -> Branches<'a> {
        let mut lineage = self.context.analysis.lineage(self.rule);
        lineage.try_fold(vec![Branch::default()], |branches, member| {
            self.all(self.context.base.rules[member.0].item.conditions(), branches)
        })
    }

    pub fn obstacle(&self, span: Option<Span>, deed: impl Into<String>) -> Obstacle {
        let span = span.unwrap_or(self.context.analysis.rules[self.rule.0].span);
        Obstacle { rule: self.rule, span, deed: deed.into() }
    }

    fn all(&self, conditions: &'a [Condition], branches: Vec<Branch<'a>>) -> Branches<'a> {
        conditions.iter().try_fold(branches, |branches, condition| self.condition(condition, branches))
    }

    fn condition(&self, condition: &'a Condition, branches: Vec<Branch<'a>>) -> Branches<'a> {
        let left = self.steps_left.get().checked_sub(branches.len());
        self.steps_left.set(left.ok_or_else(|| self.obstacle(None, "has too many nested conditions to follow"))?);
        match condition {
            Condition::Pattern(pattern) => self.pattern(pattern, branches),
            Condition::And(parts) => self.all(parts, branches),
            Condition::Or(parts) => parts.iter().try_fold(Vec::new(), |mut all, part| {
                all.extend(self.condition(part, branches.clone())?);
                if all.len() > MOST_BRANCHES {
                    Err(self.obstacle(None, "has too many `or`s to follow"))
                } else {
                    Ok(all)
                }
            }),
            Condition::Not(inner) | Condition::Exists(inner) => self.nested(inner, branches),
            Condition::Accumulate(accumulate) => self.accumulate(accumulate, branches),
            Condition::Forall(_) => Err(self.obstacle(None, "has a `forall`, which speaks of all keys")),
            Condition::Eval(_) => Ok(branches),
        }
    }

    fn nested(&self, condition: &'a Condition, mut branches: Vec<Branch<'a>>) -> Branches<'a> {
        for branch in &mut branches {
            let start = Branch { variables: branch.variables.clone(), ..Branch::default() };
            branch.inner.extend(self.condition(condition, vec![start])?);
        }
        Ok(branches)
    }

    fn accumulate(&self, accumulate: &'a Accumulate, branches: Vec<Branch<'a>>) -> Branches<'a> {
        if let Some(code) = accumulate.code.first() {
            return Err(self.obstacle(Some(code.span), format!("accumulates with code of its own, {GATHERED}")));
        }
        let variables = branches.first().map(|branch| branch.variables.clone()).unwrap_or_default();
        let inputs = self.condition(&accumulate.input, vec![Branch { variables, ..Branch::default() }])?;
        let mut branches = self.nested(&accumulate.input, branches)?;
        for function in &accumulate.functions {
            self.check_function(function, &accumulate.input, &inputs)?;
            if let ExprKind::Bind(name, _) = &function.kind {
                branches.iter_mut().for_each(|branch| _ = branch.variables.insert(name, Bound::Other));
            }
        }
        Ok(branches)
    }

    /// Other keys change when Drools takes in or lets go of a key's facts, and so their order.
    fn check_function(&self, function: &Expr, input: &Condition, inputs: &[Branch]) -> Result<(), Obstacle> {
        let call = if let ExprKind::Bind(_, call) = &function.kind { call } else { function };
        let is_exact = |value: &Expr| {
            inputs.iter().all(|input| {
                let slot = self.slot(value, None, &input.variables);
                slot.is_some_and(|slot| {
                    self.facts(&slot)
                        .is_some_and(|facts| fields::adds_exactly(&self.context.analysis.types, facts.class, &slot.1))
                })
            })
        };
        let deed = match &call.kind {
            ExprKind::Call { target: None, name, arguments } => match name.as_str() {
                "count" | "min" | "max" | "collectSet" => return Ok(()),
                "collectList" => return self.check_list(input, function.span),
                "sum" | "average" if arguments.iter().all(is_exact) => return Ok(()),
                "sum" | "average" => "adds up what may be fractions, and so rounds".to_owned(),
                _ => format!("accumulates with `{name}`"),
            },
            _ => "groups what it accumulates".to_owned(),
        };
        Err(self.obstacle(Some(function.span), format!("{deed}, {GATHERED}")))
    }

    /// In stream mode events reach a list as they come. Other facts wait until the rule has something for each pattern.
    fn check_list(&self, input: &Condition, at: Span) -> Result<(), Obstacle> {
        let read = if let Condition::Pattern(pattern) = input { self.read(pattern.class.span) } else { None };
        let analysis = self.context.analysis;
        if !analysis.settings.cloud && read.is_some_and(|read| analysis.types.is_event(read.facts.class)) {
            return Ok(());
        }
        Err(self.obstacle(Some(at), format!("lists something other than one type of event, {GATHERED}")))
    }

    fn pattern(&self, pattern: &'a Pattern, branches: Vec<Branch<'a>>) -> Branches<'a> {
        let (base, at) = (self.context.base, pattern.class.span);
        if !base.queries_called(pattern, self.scope).is_empty() {
            return Err(self.obstacle(Some(at), "calls a query, whose joins are not followed"));
        }
        let (mut branches, named) = match &pattern.source {
            PatternSource::Collect(input) => {
                self.check_list(input, at)?;
                (self.nested(input, branches)?, Vec::new())
            }
            PatternSource::Accumulate(accumulate) => (self.accumulate(accumulate, branches)?, Vec::new()),
            PatternSource::Window(name) => (branches, base.windows_named(&name.text, self.scope)),
            _ => (branches, Vec::new()),
        };
        let mut windows = pattern.windows.iter().chain(named.iter().flat_map(|window| &window.item.windows));
        if windows.any(|window| matches!(window, Window::Length(_))) {
            return Err(self.obstacle(Some(at), "has a length window, which counts the events of all keys"));
        }
        let read = self.read(at);
        if matches!(pattern.source, PatternSource::Window(_)) && (named.len() != 1 || read.is_none()) {
            return Err(self.obstacle(Some(at), "reads a window that is not followed"));
        }
        for branch in &mut branches {
            branch.patterns.extend(read);
            let unknown = pattern.positional.iter().filter_map(fields::own_field).map(|name| (name, Bound::Other));
            for (name, bound) in
                pattern.binding.as_deref().map(|name| (name, Bound::Fact(at))).into_iter().chain(unknown)
            {
                branch.variables.entry(name).or_insert(bound);
            }
            pattern.constraints.iter().for_each(|constraint| self.constraint(constraint, at, branch));
        }
        Ok(branches)
    }

    pub fn read(&self, at: Span) -> Option<&'a Read> {
        self.context.analysis.rules[self.rule.0].reads.iter().find(|read| read.span == at)
    }

    fn constraint(&self, constraint: &'a Expr, at: Span, branch: &mut Branch<'a>) {
        match &constraint.kind {
            ExprKind::And(parts) => parts.iter().for_each(|part| self.constraint(part, at, branch)),
            ExprKind::Bind(name, value) => {
                let own = self.slot(value, Some(at), &branch.variables);
                let unifies =
                    self.context.sources.text(Span { end: value.span.start, ..constraint.span }).contains(":=");
                match (branch.variables.get(name.as_str()), own) {
                    (Some(Bound::Field(first)), Some(own)) if unifies => branch.equal.push((first.clone(), own)),
                    (Some(_), _) if unifies => {}
                    (Some(_), _) | (None, None) => _ = branch.variables.insert(name, Bound::Other),
                    (None, Some(own)) => _ = branch.variables.insert(name, Bound::Field(own)),
                }
            }
            ExprKind::Compare { left: Some(left), operator, negated, right, .. } => {
                let left = if let ExprKind::Bind(_, value) = &left.kind {
                    self.constraint(left, at, branch);
                    value
                } else {
                    left
                };
                let slot = |side| self.slot(side, Some(at), &branch.variables);
                let pair = slot(left).zip(slot(right)).filter(|_| operator == "==" && !negated);
                branch.equal.extend(pair);
            }
            _ => {}
        }
    }

    /// The field that a value is, within the pattern `at` or else in a consequence.
    pub fn slot(&self, value: &Expr, at: Option<Span>, variables: &BTreeMap<&str, Bound>) -> Option<Slot> {
        let (owner, name) = fields::access(value)?;
        let is_property = |name: &str| {
            let class = at.and_then(|at| self.read(at)).map(|read| read.facts.class);
            class.is_some_and(|class| fields::has_property(&self.context.analysis.types, class, name))
        };
        let variable = |name: &str| variables.get(name).filter(|_| !is_property(name));
        match (owner, &value.kind) {
            (Some(owner), _) => {
                if let Bound::Fact(at) = variable(owner)? {
                    Some((*at, name))
                } else {
                    None
                }
            }
            (None, ExprKind::Name(_)) if self.names.contains(name.as_str()) || at.is_none() => {
                if let Bound::Field(slot) = variable(&name)? { Some(slot.clone()) } else { None }
            }
            (None, ExprKind::Name(_)) if self.context.base.globals.contains_key(name.as_str()) => None,
            (None, ExprKind::Call { name, .. }) if self.context.base.functions.contains_key(name.as_str()) => None,
            (None, _) => at.filter(|_| is_property(&name)).map(|at| (at, name)),
        }
    }

    pub fn facts(&self, slot: &Slot) -> Option<&'a Facts> {
        self.read(slot.0).map(|read| &read.facts)
    }
}
