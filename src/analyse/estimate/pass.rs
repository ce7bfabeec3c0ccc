//! How likely a fact is to pass a test. A stream's `shares` say so for constants; the rest are rules of thumb.

use std::collections::BTreeMap;

use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::{Comparison, Operand};
use crate::source::Sources;

/// For a test of which nothing is known, such as a threshold.
pub const EVEN: f64 = 0.5;
/// For equality with a constant, as query planners assume.
const EQUAL: f64 = 0.1;

const TEMPORAL: &str =
    "after before coincides during finishes finishedby includes meets metby overlaps overlappedby starts startedby";

/// For a field, the share of events with each value.
pub type Shares = BTreeMap<String, BTreeMap<String, f64>>;

/// What the constraints of one pattern ask.
#[derive(Clone, Copy, Debug)]
pub struct Tests {
    /// The chance of passing, apart from keys and times.
    pub pass: f64,
    /// A field must equal something that an earlier pattern bound.
    pub is_keyed: bool,
    /// The event must be near another in time.
    pub is_timed: bool,
}

impl Tests {
    pub fn of(constraints: &[Expr], shares: &Shares, sources: &Sources) -> Self {
        let mut tests = Self { pass: 1.0, is_keyed: false, is_timed: false };
        constraints.iter().for_each(|constraint| tests.add(constraint, shares, sources));
        tests
    }

    fn add(&mut self, constraint: &Expr, shares: &Shares, sources: &Sources) {
        match &constraint.kind {
            ExprKind::And(parts) => parts.iter().for_each(|part| self.add(part, shares, sources)),
            ExprKind::Compare { operator, negated: false, .. } if TEMPORAL.split(' ').any(|word| word == operator) => {
                self.is_timed = true;
            }
            ExprKind::Compare { left: Some(left), operator, negated: false, right, .. }
                if operator == "==" && (is_variable(left) || is_variable(right)) =>
            {
                self.is_keyed = true;
            }
            _ => self.pass *= chance(constraint, shares, sources),
        }
    }
}

pub fn of_comparison(comparison: &Comparison, shares: &Shares) -> f64 {
    let value = match &comparison.operand {
        Operand::Number(number) => number.to_string(),
        Operand::Text(text) => text.clone(),
        Operand::Boolean(flag) => flag.to_string(),
        Operand::Stream(_) => String::new(),
    };
    match comparison.operator {
        "==" => equal(shares.get("value"), &value),
        "!=" => 1.0 - equal(shares.get("value"), &value),
        _ => EVEN,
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
            let values = left.as_deref().and_then(field).and_then(|field| shares.get(&field));
            let equal = |value: &Expr| equal(values, value.text().unwrap_or_else(|| sources.text(value.span)));
            let chance = match (operator.as_str(), &right.kind) {
                ("==", _) => equal(right),
                ("!=", _) => 1.0 - equal(right),
                ("in", ExprKind::Collection(options)) => options.iter().map(equal).sum::<f64>().min(1.0),
                _ => EVEN,
            };
            if *negated { 1.0 - chance } else { chance }
        }
        _ => EVEN,
    }
}

fn equal(values: Option<&BTreeMap<String, f64>>, written: &str) -> f64 {
    let Some(values) = values else { return if matches!(written, "true" | "false") { EVEN } else { EQUAL } };
    // An enum's constant is written with its class.
    let listed = values.get(written).or_else(|| values.get(written.rsplit_once('.')?.1));
    listed.copied().unwrap_or_else(|| (1.0 - values.values().sum::<f64>()).min(EQUAL)).clamp(0.0, 1.0)
}

fn field(expression: &Expr) -> Option<String> {
    if let ExprKind::Bind(_, bound) = &expression.kind { bound.path() } else { expression.path() }
}

/// By convention, variables start with `$`.
fn is_variable(expression: &Expr) -> bool {
    match &expression.kind {
        ExprKind::Name(name) => name.starts_with('$'),
        ExprKind::Field(target, _) | ExprKind::Call { target: Some(target), .. } => is_variable(target),
        _ => false,
    }
}
