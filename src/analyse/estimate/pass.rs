//! How likely a fact is to pass a test. A stream's `shares` say so for constants; the rest are rules of thumb.

use std::collections::BTreeMap;

use crate::drl::code::{Expr, ExprKind};
use crate::drl::is_temporal;
use crate::drl::syntax::{Comparison, Operand};
use crate::project::shares::{Given, Shares};
use crate::source::Sources;

/// For a test of which nothing is known.
pub const EVEN: f64 = 0.5;
/// For a threshold, about as query planners assume, since rules mostly ask for its rarer side.
const THRESHOLD: f64 = 0.3;
/// For equality with a constant, as query planners assume.
pub const EQUAL: f64 = 0.1;

/// What the constraints of one pattern ask.
#[derive(Clone, Copy, Debug)]
pub struct Tests {
    /// The chance of passing, apart from keys and times.
    pub pass: f64,
    /// The chance of passing the first test, if that is for equality with a constant; otherwise 1.
    pub looked_up: f64,
    /// A field must equal something that an earlier pattern bound.
    pub is_keyed: bool,
    /// The most values that such a field is known to take.
    pub keys: Option<f64>,
    /// The event must be near another in time.
    pub is_timed: bool,
}

impl Tests {
    pub fn of(constraints: &[Expr], shares: &Shares, sources: &Sources) -> Self {
        let mut tests = Self { pass: 1.0, looked_up: 1.0, is_keyed: false, keys: None, is_timed: false };
        let (mut ranges, mut subject) = (BTreeMap::<String, (f64, f64)>::new(), String::new());
        let conjuncts = conjuncts(constraints);
        let constants: Vec<_> = conjuncts.iter().filter_map(|test| constant(test, sources)).collect();
        let given: Vec<_> = constants.iter().map(|(field, value)| (field.as_str(), *value)).collect();
        if let Some(first) = conjuncts.first().filter(|first| constant(first, sources).is_some()) {
            tests.looked_up = chance(first, shares, sources);
        }
        for constraint in conjuncts {
            if let ExprKind::Compare { left, operator, negated: false, right, .. } = &constraint.kind {
                // The short form `v > 1 && < 5` names its field once.
                subject = left.as_deref().map_or(subject, |left| left.unbound().path().unwrap_or_default());
                // Two limits on one field are far from independent.
                if let Some((from, to)) = range(shares, &subject, operator, sources.text(right.span), &given) {
                    let both = ranges.entry(subject.clone()).or_insert((from, to));
                    *both = (both.0.max(from), both.1.min(to));
                    continue;
                }
            }
            tests.add(constraint, shares, sources);
        }
        tests.pass *= ranges.values().map(|(from, to)| (to - from).max(0.0)).product::<f64>();
        tests
    }

    fn add(&mut self, constraint: &Expr, shares: &Shares, sources: &Sources) {
        match &constraint.kind {
            ExprKind::Compare { operator, negated: false, .. } if is_temporal(operator) => {
                self.is_timed = true;
            }
            ExprKind::Compare { left: Some(left), operator, negated: false, right, .. }
                if operator == "==" && (is_variable(left) || is_variable(right)) =>
            {
                self.is_keyed = true;
                let values = [left, right].into_iter().find_map(|side| shares.distinct.get(&side.unbound().path()?));
                self.keys = self.keys.into_iter().chain(values.copied()).reduce(f64::max);
            }
            _ => self.pass *= chance(constraint, shares, sources),
        }
    }
}

/// The field and the value of a test such as `signal == "speed"`, or `signal == Signal.SPEED`.
fn constant<'a>(test: &'a Expr, sources: &'a Sources) -> Option<(String, &'a str)> {
    match &test.kind {
        ExprKind::Compare { left: Some(left), operator, negated: false, right, .. }
            if operator == "==" && !is_variable(right) =>
        {
            Some((left.unbound().path()?, right.text().or_else(|| sources.text(right.span).rsplit('.').next())?))
        }
        _ => None,
    }
}

fn conjuncts(constraints: &[Expr]) -> Vec<&Expr> {
    let mut found = Vec::new();
    for constraint in constraints {
        match &constraint.kind {
            ExprKind::And(parts) => found.extend(conjuncts(parts)),
            _ => found.push(constraint),
        }
    }
    found
}

pub fn of_comparison(comparison: &Comparison, shares: &Shares) -> f64 {
    let value = match &comparison.operand {
        Operand::Number(number) => number.to_string(),
        Operand::Text(text) => text.clone(),
        Operand::Boolean(flag) => flag.to_string(),
        Operand::Stream(_) => String::new(),
    };
    match comparison.operator {
        "==" => equal(shares, "value", &value),
        "!=" => 1.0 - equal(shares, "value", &value),
        operator => ordered(shares, "value", operator, &value),
    }
}

fn chance(test: &Expr, shares: &Shares, sources: &Sources) -> f64 {
    let of = |test| chance(test, shares, sources);
    match &test.kind {
        ExprKind::And(parts) | ExprKind::Inside { body: parts, .. } => parts.iter().map(of).product(),
        ExprKind::Or(parts) => 1.0 - parts.iter().map(|part| 1.0 - of(part)).product::<f64>(),
        ExprKind::Not(inner) => 1.0 - of(inner),
        ExprKind::Bind(_, bound) if matches!(bound.kind, ExprKind::Compare { .. }) => of(bound),
        ExprKind::Bind(..) => 1.0,
        ExprKind::Compare { left, operator, negated, right, .. } => {
            let field = left.as_deref().and_then(|left| left.unbound().path()).unwrap_or_default();
            let equal = |value: &Expr| equal(shares, &field, value.text().unwrap_or_else(|| sources.text(value.span)));
            let chance = match (operator.as_str(), &right.kind) {
                ("==", _) => equal(right),
                ("!=", _) => 1.0 - equal(right),
                ("in", ExprKind::Collection(options)) => options.iter().map(equal).sum::<f64>().min(1.0),
                (operator, _) => ordered(shares, &field, operator, sources.text(right.span)),
            };
            if *negated { 1.0 - chance } else { chance }
        }
        _ => EVEN,
    }
}

fn equal(shares: &Shares, field: &str, written: &str) -> f64 {
    let (values, distinct) = (shares.get(field), shares.distinct.get(field));
    if values.is_none() && distinct.is_none() {
        return if matches!(written, "true" | "false") { EVEN } else { EQUAL };
    }
    // An enum's constant is written with its class, and a number in more ways than one.
    let number = written.parse::<f64>().ok().map(|number| number.to_string());
    let plain = number.as_deref().or_else(|| Some(written.rsplit_once('.')?.1));
    let listed = values.and_then(|values| values.get(written).or_else(|| values.get(plain?)));
    let unlisted = || {
        let (count, rest) = values.map_or((0, 1.0), |values| (values.len(), 1.0 - values.values().sum::<f64>()));
        distinct.map_or(rest.min(EQUAL), |distinct| rest / (distinct - count as f64).max(1.0))
    };
    listed.copied().unwrap_or_else(unlisted).clamp(0.0, 1.0)
}

fn ordered(shares: &Shares, field: &str, operator: &str, written: &str) -> f64 {
    let unknown = if matches!(operator, "<" | "<=" | ">" | ">=") { THRESHOLD } else { EVEN };
    range(shares, field, operator, written, &[]).map_or(unknown, |(from, to)| to - from)
}

/// With the events sorted by the field, the shares at which those that pass begin and end.
fn range(shares: &Shares, field: &str, operator: &str, written: &str, given: Given) -> Option<(f64, f64)> {
    let limit = written.trim_end_matches(['d', 'D', 'f', 'F', 'l', 'L']).parse::<f64>().ok()?;
    match operator {
        "<" => Some((0.0, shares.below(field, limit, given)?)),
        "<=" => Some((0.0, shares.at_most(field, limit, given)?)),
        ">" => Some((shares.at_most(field, limit, given)?, 1.0)),
        ">=" => Some((shares.below(field, limit, given)?, 1.0)),
        _ => None,
    }
}

/// By convention, variables start with `$`.
fn is_variable(expression: &Expr) -> bool {
    match &expression.kind {
        ExprKind::Name(name) => name.starts_with('$'),
        ExprKind::Field(target, _) | ExprKind::Call { target: Some(target), .. } => is_variable(target),
        _ => false,
    }
}
