//! Filters: the constant tests that an event must pass for some pattern of a rule to match it.
//!
//! A filter may let too much through, but never too little, so whatever is not understood is left out of it.

mod constraints;
#[cfg(test)]
mod tests;
mod text;
pub mod tree;
mod values;

use std::collections::{BTreeMap, BTreeSet};

pub(super) use constraints::Reader;
use values::Values;

/// `&&` over `||` multiplies terms. A test that would make more than this is left out.
const MOST_TERMS: usize = 32;

/// Each test copies what those before it came to, so any more in a row are left out.
const MOST_TESTS: usize = 256;

/// Tests that must all hold, by field.
type Term = BTreeMap<String, Values>;

/// An event passes if it passes any term.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Filter {
    terms: Vec<Term>,
}

impl Filter {
    pub fn everything() -> Self {
        Self { terms: vec![Term::new()] }
    }

    fn test(field: String, values: Values) -> Self {
        Self { terms: vec![Term::from([(field, values)])] }
    }

    pub fn is_everything(&self) -> bool {
        self.terms.iter().any(Term::is_empty)
    }

    pub fn fields(&self) -> impl Iterator<Item = &String> {
        self.terms.iter().flat_map(Term::keys)
    }

    /// All the values that the field can have, if they are few. Of numbers it says so only for whole ones.
    pub fn constants(&self, field: &str) -> Option<BTreeSet<String>> {
        let mut all = BTreeSet::new();
        for term in &self.terms {
            match term.get(field)? {
                Values::Among(texts) => all.extend(texts.iter().cloned()),
                Values::Ranges(ranges) if ranges.iter().all(|(from, below)| below.0 - from.0 == 1.0) => {
                    all.extend(ranges.iter().map(|(from, _)| (from.0 as i64).to_string()));
                }
                _ => return None,
            }
        }
        Some(all)
    }

    /// Terms that differ in one field become one.
    pub fn any(filters: impl IntoIterator<Item = Self>) -> Self {
        let mut terms: Vec<Term> = filters.into_iter().flat_map(|filter| filter.terms).collect();
        if terms.len() > 1 && !terms.iter().any(Term::is_empty) {
            let fields: BTreeSet<String> = terms.iter().flat_map(Term::keys).cloned().collect();
            terms = fields.into_iter().take(tree::MOST_FIELDS).fold(terms, merge_on);
        }
        if terms.iter().any(Term::is_empty) { Self::everything() } else { Self { terms } }
    }

    fn all(filters: impl IntoIterator<Item = Self>) -> Self {
        filters.into_iter().take(MOST_TESTS).fold(Self::everything(), Self::and)
    }

    fn and(self, other: Self) -> Self {
        if self.terms.len().saturating_mul(other.terms.len()) > MOST_TERMS.max(other.terms.len()) {
            return self;
        }
        let both = |mut term: Term, more: &Term| {
            for (field, values) in more {
                term.entry(field.clone()).and_modify(|own| *own = own.intersection(values)).or_insert(values.clone());
            }
            term
        };
        let terms = self.terms.iter().flat_map(|term| other.terms.iter().map(move |more| both(term.clone(), more)));
        Self { terms: terms.collect() }
    }
}

fn merge_on(terms: Vec<Term>, field: String) -> Vec<Term> {
    let mut by_rest: BTreeMap<Term, Vec<Option<Values>>> = BTreeMap::new();
    for mut term in terms {
        let values = term.remove(&field);
        by_rest.entry(term).or_default().push(values);
    }
    let merge = |(mut term, sets): (Term, Vec<Option<Values>>)| {
        let union = sets.into_iter().collect::<Option<Vec<_>>>().map(|sets| Values::union(&sets));
        term.extend(union.filter(|values| !values.is_everything()).map(|values| (field.clone(), values)));
        term
    };
    by_rest.into_iter().map(merge).collect()
}
