//! Which fields of the facts that a consequence inserts are constants, or copies of matched facts' fields.
//!
//! The code is run once, from top to bottom. Only what is sure counts, and the runtime's guards check each such fact.

mod calls;
mod run;
mod values;

use std::collections::BTreeMap;

use super::bases::RuleBase;
use super::items::Items;
use super::rules::RuleId;
use super::types::TypeId;
use crate::source::{Sources, Span};
use run::{Frame, Run};
pub use values::{Known, Slot, Source, below};
use values::{Value, common};

/// By their places in the rule, the inserts that were seen, each with its class if that is known.
#[derive(Default)]
pub struct Insertions(BTreeMap<Span, Vec<(Option<TypeId>, Known)>>);

impl Insertions {
    /// `variables` are those of the conditions that stand for a slot.
    pub fn of<'a>(
        base: &RuleBase,
        items: &Items,
        sources: &Sources,
        rule: RuleId,
        variables: impl Iterator<Item = (&'a str, Slot)>,
    ) -> Self {
        let rule = items.rules[rule.0];
        let Some(code) = rule.item.consequences().first() else { return Self::default() };
        let variables = variables.map(|(name, slot)| (name.to_owned(), Value::Known(Source::Copy(slot))));
        let mut run = Run::new(base, items, sources);
        run.code(Frame::new(rule.scope, variables.collect()), code);
        Self(run.finish())
    }

    /// What holds of every fact of the class that is inserted at this place.
    pub fn known(&self, site: Span, class: TypeId) -> Known {
        let all = self.0.get(&site).into_iter().flatten().filter(|(own, _)| own.is_none_or(|own| own == class));
        all.map(|(_, known)| known.clone()).reduce(|one, other| common(one, &other)).unwrap_or_default()
    }
}
