//! Reads the constraints of one pattern as a filter on one stream's class.

use std::collections::BTreeSet;

use super::Filter;
use super::values::Values;
use crate::analyse::items::Items;
use crate::analyse::types::fields::{self, Kind};
use crate::analyse::types::{ScopeId, TypeId, Types};
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::Pattern;
use crate::source::Sources;

/// Below this, a `double` holds every whole number and its successor.
const EXACT: f64 = 9_007_199_254_740_991.0;

pub struct Reader<'a> {
    pub items: &'a Items<'a>,
    pub types: &'a Types,
    pub sources: &'a Sources,
    pub scope: ScopeId,
    pub variables: &'a BTreeSet<&'a str>,
    /// The class that the pattern names, and the stream's own.
    pub named: TypeId,
    pub actual: TypeId,
}

impl Reader<'_> {
    pub fn filter(&self, pattern: &Pattern) -> Filter {
        // A length window counts what passes the constant tests. Drools may run a constraint that also names another
        // fact after the window, all of it.
        let may_split = !pattern.has_length_window();
        let tests = pattern.constraints.iter().flat_map(|constraint| match &constraint.kind {
            ExprKind::And(parts) if may_split => self.parts(parts, true),
            _ => vec![self.test(constraint, None, true)],
        });
        Filter::all(tests.flatten())
    }

    /// In `v > 1 && < 5`, a comparison takes its left side from the one just before it.
    fn parts(&self, parts: &[Expr], holds: bool) -> Vec<Option<Filter>> {
        let (mut subject, mut filters) = (None, Vec::new());
        for part in parts {
            subject = if let ExprKind::Compare { left, .. } = &part.kind { left.as_deref().or(subject) } else { None };
            // Drools groups such a comparison with what stands before it otherwise than the parser does.
            if subject.is_none() && lacks_left_side(part) {
                return vec![None];
            }
            filters.push(self.test(part, subject, holds));
        }
        filters
    }

    /// The events for which the test `holds`, or does not. `None` unless all of it is understood.
    fn test(&self, test: &Expr, subject: Option<&Expr>, holds: bool) -> Option<Filter> {
        let (field, values) = match &test.kind {
            ExprKind::Not(inner) => return self.test(inner, None, !holds),
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                let parts = self.parts(parts, holds).into_iter().collect::<Option<Vec<_>>>()?;
                let needs_all = matches!(test.kind, ExprKind::And(_)) == holds;
                return Some(if needs_all { Filter::all(parts) } else { Filter::any(parts) });
            }
            ExprKind::Compare { left, operator, negated, parameters: None, right } => {
                let (field, kind) = self.field(left.as_deref().or(subject)?.unbound())?;
                let values = self.compared(kind, operator, right)?;
                (field, if *negated { values.complement() } else { values })
            }
            _ => (self.field(test).filter(|(_, kind)| *kind == Kind::Flag)?.0, Values::text("true")),
        };
        Some(Filter::test(field, if holds { values } else { values.complement() }))
    }

    fn field(&self, value: &Expr) -> Option<(String, Kind)> {
        let (None, name) = fields::access(value)? else { return None };
        let is_other = self.variables.contains(name.as_str())
            || self.items.globals.contains_key(name.as_str())
            || matches!(&value.kind, ExprKind::Call { name, .. } if self.items.functions.contains_key(name.as_str()));
        let kind = fields::plain(self.types, self.actual, &name)?;
        (!is_other && fields::has_property(self.types, self.named, &name)).then_some((name, kind))
    }

    fn compared(&self, kind: Kind, operator: &str, right: &Expr) -> Option<Values> {
        match (operator, &right.kind) {
            ("==", _) => self.equal(kind, right),
            ("!=", _) => Some(self.equal(kind, right)?.complement()),
            ("in" | "notin", ExprKind::Collection(options)) if !options.is_empty() => {
                let options = options.iter().map(|option| self.equal(kind, option)).collect::<Option<Vec<_>>>()?;
                let values = Values::union(&options);
                Some(if operator == "in" { values } else { values.complement() })
            }
            ("<", _) => Some(Values::range(f64::NEG_INFINITY, number(kind, right)?.0)),
            ("<=", _) => Some(Values::range(f64::NEG_INFINITY, number(kind, right)?.1)),
            (">=", _) => Some(Values::range(number(kind, right)?.0, f64::INFINITY)),
            (">", _) => Some(Values::range(number(kind, right)?.1, f64::INFINITY)),
            _ => None,
        }
    }

    fn equal(&self, kind: Kind, constant: &Expr) -> Option<Values> {
        let written = self.sources.text(constant.span);
        match (kind, &constant.kind) {
            // Drools and MVEL each unescape, trim and convert a literal in their own way.
            (Kind::Text, ExprKind::Text(text)) => {
                let is_odd = written.contains('\\') || text.contains(['"', '\'']) || text.trim() != text;
                (!is_odd && !text.is_empty() && text != "null").then(|| Values::text(text))
            }
            (Kind::Flag, ExprKind::Constant) => matches!(written, "true" | "false").then(|| Values::text(written)),
            (Kind::Enum(class), ExprKind::Field(owner, name)) => {
                let owner = owner.path().filter(|owner| !self.variables.contains(owner.as_str()))?;
                let is_own = self.types.full_name(self.scope, &owner) == self.types[class].name;
                // A static field of the enum, or of an interface, may stand for any of its constants.
                (is_own && self.types.field(class, name).is_none()).then(|| Values::text(name))
            }
            _ => number(kind, constant).map(|(value, next)| Values::range(value, next)),
        }
    }
}

fn lacks_left_side(test: &Expr) -> bool {
    match &test.kind {
        ExprKind::And(parts) | ExprKind::Or(parts) => parts.first().is_some_and(lacks_left_side),
        kind => matches!(kind, ExprKind::Compare { left: None, .. }),
    }
}

/// A literal that the field's type holds exactly, and the next value above it.
fn number(kind: Kind, constant: &Expr) -> Option<(f64, f64)> {
    let ExprKind::Number(written) = &constant.kind else { return None };
    let digits = written.strip_prefix('-').unwrap_or(written);
    let digits = digits.strip_suffix(['l', 'L']).unwrap_or(digits);
    let is_octal = digits.starts_with('0') && digits[1..].starts_with(|next: char| next.is_ascii_digit());
    if is_octal || !digits.chars().all(|c| c.is_ascii_digit() || c == '.') {
        return None;
    }
    let size = digits.parse::<f64>().ok().filter(|&size| size < EXACT)?;
    let value = if written.starts_with('-') { Some(-size).filter(|_| size > 0.0)? } else { size };
    match kind {
        Kind::Whole { bits } if !digits.contains('.') && size < libm::ldexp(1.0, bits as i32 - 1) => {
            Some((value, value + 1.0))
        }
        Kind::Double => Some((value, value.next_up())),
        Kind::Float if f64::from(value as f32) == value => Some((value, value.next_up())),
        _ => None,
    }
}
