//! Reads a rule as the equalities between its patterns' fields, once for each branch of its `or`s.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use super::Obstacle;
use crate::analyse::rules::RuleId;
use crate::analyse::ties::Tied;
use crate::analyse::types::{Facts, Read, ScopeId, fields};
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::{Accumulate, Condition, Pattern, PatternSource};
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

pub type Variables<'a> = BTreeMap<&'a str, Bound>;

/// The conditions of a branch, or those under one `not`, `exists`, `collect` or `accumulate`.
#[derive(Clone, Default)]
pub struct Branch<'a> {
    /// The patterns that read the session.
    pub patterns: Vec<&'a Read>,
    /// They hold within this branch only.
    pub equal: Vec<(Slot, Slot)>,
    pub inner: Vec<Branch<'a>>,
    pub variables: Variables<'a>,
}

pub struct Walk<'a> {
    pub tied: &'a Tied<'a>,
    pub rule: RuleId,
    names: BTreeSet<&'a str>,
    scope: ScopeId,
    steps_left: Cell<usize>,
}

type Branches<'a> = Result<Vec<Branch<'a>>, Obstacle>;

impl<'a> Walk<'a> {
    pub fn new(tied: &'a Tied<'a>, rule: RuleId) -> Self {
        let steps_left = Cell::new(STEPS + STEPS / 16 * tied.base.rules[rule.0].reads.len());
        let mut names = BTreeSet::new();
        tied.lineage(rule).iter().for_each(|member| fields::add_variables(member.item.conditions(), &mut names));
        Self { tied, rule, names, scope: tied.items.rules[rule.0].scope, steps_left }
    }

    pub fn branches(&self) -> Branches<'a> {
        let mut lineage = self.tied.lineage(self.rule).into_iter();
        lineage.try_fold(vec![Branch::default()], |branches, member| self.all(member.item.conditions(), branches))
    }

    pub fn obstacle(&self, span: Option<Span>, deed: impl Into<String>) -> Obstacle {
        Obstacle::new(self.rule, span.unwrap_or(self.tied.base.rules[self.rule.0].span), deed)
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
                let too_many = || self.obstacle(None, "has too many `or`s to follow");
                (all.len() <= MOST_BRANCHES).then_some(all).ok_or_else(too_many)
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
        let adds_exactly =
            |slot: Slot| Some(fields::adds_exactly(&self.tied.base.types, self.facts(&slot)?.class, &slot.1));
        let is_exact = |value: &Expr| {
            inputs.iter().all(|input| self.slot(value, None, &input.variables).and_then(adds_exactly) == Some(true))
        };
        let deed = match &function.unbound().kind {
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
        let read = input.pattern().and_then(|pattern| self.read(pattern.class.span));
        let base = &self.tied.base;
        if !base.settings.cloud && read.is_some_and(|read| base.types.is_event(read.facts.class)) {
            return Ok(());
        }
        Err(self.obstacle(Some(at), format!("lists something other than one type of event, {GATHERED}")))
    }

    fn pattern(&self, pattern: &'a Pattern, branches: Vec<Branch<'a>>) -> Branches<'a> {
        let (items, at) = (&self.tied.items, pattern.class.span);
        if !items.queries_called(pattern, self.scope).is_empty() {
            return Err(self.obstacle(Some(at), "calls a query, whose joins are not followed"));
        }
        let mut branches = match &pattern.source {
            PatternSource::Collect(input) => self.check_list(input, at).and_then(|()| self.nested(input, branches))?,
            PatternSource::Accumulate(accumulate) => self.accumulate(accumulate, branches)?,
            _ => branches,
        };
        let named = items.windows_read(pattern, self.scope);
        if pattern.has_length_window() || named.iter().any(|window| window.item.has_length_window()) {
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
        self.tied.base.rules[self.rule.0].reads_at(at).next()
    }

    fn constraint(&self, constraint: &'a Expr, at: Span, branch: &mut Branch<'a>) {
        match &constraint.kind {
            ExprKind::And(parts) => parts.iter().for_each(|part| self.constraint(part, at, branch)),
            ExprKind::Bind(name, value) => {
                let own = self.slot(value, Some(at), &branch.variables);
                let unifies =
                    self.tied.project.sources.text(Span { end: value.span.start, ..constraint.span }).contains(":=");
                match (branch.variables.get(name.as_str()), own) {
                    (Some(Bound::Field(first)), Some(own)) if unifies => branch.equal.push((first.clone(), own)),
                    (Some(_), _) if unifies => {}
                    (Some(_), _) | (None, None) => _ = branch.variables.insert(name, Bound::Other),
                    (None, Some(own)) => _ = branch.variables.insert(name, Bound::Field(own)),
                }
            }
            ExprKind::Compare { left: Some(left), operator, negated, right, .. } => {
                if matches!(left.kind, ExprKind::Bind(..)) {
                    self.constraint(left, at, branch);
                }
                let slot = |side| self.slot(side, Some(at), &branch.variables);
                let pair = slot(left.unbound()).zip(slot(right)).filter(|_| operator == "==" && !negated);
                branch.equal.extend(pair);
            }
            _ => {}
        }
    }

    /// The field that a value is, within the pattern `at` or else in a consequence.
    pub fn slot(&self, value: &Expr, at: Option<Span>, variables: &Variables) -> Option<Slot> {
        let (owner, name) = fields::access(value)?;
        let is_property = |name: &str| {
            let class = at.and_then(|at| self.read(at)).map(|read| read.facts.class);
            class.is_some_and(|class| fields::has_property(&self.tied.base.types, class, name))
        };
        let variable = |name: &str| variables.get(name).filter(|_| !is_property(name));
        match (owner, &value.kind) {
            (Some(owner), _) => match variable(owner)? {
                Bound::Fact(at) => Some((*at, name)),
                _ => None,
            },
            (None, ExprKind::Name(_)) if self.names.contains(name.as_str()) || at.is_none() => {
                if let Bound::Field(slot) = variable(&name)? { Some(slot.clone()) } else { None }
            }
            (None, ExprKind::Name(_)) if self.tied.items.globals.contains_key(name.as_str()) => None,
            (None, ExprKind::Call { name, .. }) if self.tied.items.functions.contains_key(name.as_str()) => None,
            (None, _) => at.filter(|_| is_property(&name)).map(|at| (at, name)),
        }
    }

    pub fn facts(&self, slot: &Slot) -> Option<&'a Facts> {
        self.read(slot.0).map(|read| &read.facts)
    }
}
