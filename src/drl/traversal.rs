//! Ways through the conditions of a rule, for code that need not know how they are nested.

use super::code::Expr;
use super::syntax::{Accumulate, Condition, Pattern, PatternSource};

/// A condition that has code of its own.
pub enum Element<'a> {
    Pattern(&'a Pattern),
    Eval(&'a Expr),
    Accumulate(&'a Accumulate),
}

impl Condition {
    /// The conditions just below this one.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::And(parts) | Self::Or(parts) | Self::Forall(parts) => parts,
            Self::Not(inner) | Self::Exists(inner) => std::slice::from_ref(inner),
            Self::Accumulate(accumulate) => std::slice::from_ref(&accumulate.input),
            Self::Pattern(pattern) => pattern.input().map_or(&[], std::slice::from_ref),
            Self::Eval(_) => &[],
        }
    }

    pub fn pattern(&self) -> Option<&Pattern> {
        if let Self::Pattern(pattern) = self { Some(pattern) } else { None }
    }

    /// The `accumulate` that this is, or that it matches the result of.
    pub fn accumulate(&self) -> Option<&Accumulate> {
        match (self, self.pattern().map(|pattern| &pattern.source)) {
            (Self::Accumulate(accumulate), _) | (_, Some(PatternSource::Accumulate(accumulate))) => Some(accumulate),
            _ => None,
        }
    }
}

/// The conditions at any depth, each before its parts.
pub fn nested(conditions: &[Condition]) -> impl Iterator<Item = &Condition> {
    let mut pending: Vec<&Condition> = conditions.iter().rev().collect();
    std::iter::from_fn(move || pending.pop().inspect(|condition| pending.extend(condition.parts().iter().rev())))
}

/// The patterns at any depth, an outer one before those that it gathers.
pub fn patterns(conditions: &[Condition]) -> impl Iterator<Item = &Pattern> {
    nested(conditions).filter_map(Condition::pattern)
}

/// In the order in which they bind their variables, so what is gathered comes before its result.
pub fn elements(conditions: &[Condition]) -> Vec<Element<'_>> {
    let mut found = Vec::new();
    for condition in conditions {
        found.extend(elements(condition.parts()));
        found.extend(condition.accumulate().map(Element::Accumulate));
        found.extend(condition.pattern().map(Element::Pattern));
        found.extend(if let Condition::Eval(test) = condition { Some(Element::Eval(test)) } else { None });
    }
    found
}

/// The conditions that stand under nothing but `and` and `or`.
pub fn unquantified(conditions: &[Condition]) -> Vec<&Condition> {
    let found = conditions.iter().flat_map(|condition| match condition {
        Condition::And(parts) | Condition::Or(parts) => unquantified(parts),
        _ => vec![condition],
    });
    found.collect()
}
