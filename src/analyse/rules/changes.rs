//! Which fields of facts some rules may change.

use std::collections::BTreeMap;

use super::{Rule, RuleId};
use crate::analyse::types::{TypeId, Types, properties};
use crate::source::Span;

/// By the name of a field, the classes in which rules set it, each with the first such rule.
#[derive(Clone, Default)]
pub struct Changes<'a>(BTreeMap<&'a str, BTreeMap<TypeId, (RuleId, Span)>>);

impl<'a> Changes<'a> {
    pub fn of(rules: impl Iterator<Item = (RuleId, &'a Rule)>) -> Self {
        let mut changes = Self::default();
        for (id, rule) in rules {
            for ((class, field), &span) in &rule.effects.assigned {
                changes.0.entry(field).or_default().entry(*class).or_insert((id, span));
            }
        }
        changes
    }

    /// Where a rule sets a field from which the value at this path follows.
    pub fn of_path(&self, types: &Types, class: TypeId, path: &str) -> Option<(RuleId, Span)> {
        let inputs = properties::at(types, class, path).map(|property| property.inputs);
        inputs.unwrap_or_else(|| [(class, path.to_owned())].into()).iter().find_map(|(owner, field)| {
            let classes = self.0.get(field.as_str())?;
            types.family(*owner).chain([Types::OBJECT]).find_map(|class| classes.get(&class).copied())
        })
    }
}
