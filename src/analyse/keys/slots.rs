//! Which field of which matched fact a value in a rule stands for.

use std::collections::BTreeMap;

use super::joins::{Pair, Variables, Walk, Within};
use crate::analyse::insertions::{Insertions, Slot, Source, below};
use crate::analyse::types::{Facts, TypeId, equality, fields, properties};
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::{Pattern, PatternSource};
use crate::source::Span;

impl<'a> Walk<'a> {
    pub(super) fn within(&self, pattern: &Pattern, variables: &Variables) -> Within {
        let (types, read) = (&self.tied.base.types, self.read(pattern.class.span));
        let class = read.map(|read| read.facts.class).or_else(|| types.meaning(self.scope, &pattern.class.text));
        // `from` takes a collection apart.
        let is_single = |slot: &Slot| {
            let is_plain = |own: TypeId| {
                types[own].is_described() || types.is_value(own) || types.simple_name(own) == "Serializable"
            };
            self.class_at(slot).is_some_and(|class| types.family(class).all(is_plain))
        };
        let this = match &pattern.source {
            PatternSource::Expression(value) => self.slot(value, None, variables).filter(is_single),
            _ => read.map(|read| (read.span, String::new())),
        };
        Within { this, class }
    }

    pub(super) fn slot(&self, value: &Expr, within: Option<&Within>, variables: &Variables) -> Option<Slot> {
        let items = &self.tied.items;
        let is_property = |name: &str| {
            within
                .and_then(|own| own.class)
                .is_some_and(|class| fields::has_property(&self.tied.base.types, class, name))
        };
        match (fields::step(value)?, &value.kind) {
            ((Some(owner), name), _) => Some(below(&self.slot(owner, within, variables)?, &name)),
            (_, ExprKind::Name(name)) if name == "this" => within?.this.clone(),
            (_, ExprKind::Name(name)) if self.names.contains(name.as_str()) || within.is_none() => {
                variables.get(name.as_str()).filter(|_| !is_property(name))?.clone()
            }
            (_, ExprKind::Name(name)) if items.globals.contains_key(name.as_str()) => None,
            (_, ExprKind::Call { name, .. }) if items.functions.contains_key(name.as_str()) => None,
            ((None, name), _) => Some(below(within?.this.as_ref().filter(|_| is_property(&name))?, &name)),
        }
    }

    pub fn facts(&self, slot: &Slot) -> Option<&'a Facts> {
        self.read(slot.0).map(|read| &read.facts)
    }

    fn class_at(&self, slot: &Slot) -> Option<TypeId> {
        Some(properties::at(&self.tied.base.types, self.facts(slot)?.class, &slot.1)?.class)
    }

    /// The paths below an object that can be keys; none for a plain value.
    fn key_paths(&self, slot: &Slot) -> Vec<String> {
        let types = &self.tied.base.types;
        let class =
            self.class_at(slot).filter(|&class| fields::kind_of(types, class).is_none() && types[class].is_described());
        class.map(|class| properties::key_paths(types, class)).unwrap_or_default()
    }

    /// The equalities that hold if the two are equal: of objects, those between the fields that `equals` compares.
    pub(super) fn implied(&self, one: Slot, other: Slot) -> Vec<Pair> {
        let implies = |slot: &Slot, path: &str| {
            self.class_at(slot).is_some_and(|class| equality::implies(&self.tied.base.types, class, path))
        };
        let paths = self.key_paths(&one).into_iter().filter(|path| implies(&one, path) && implies(&other, path));
        let inner: Vec<Pair> = paths.map(|path| (below(&one, &path), below(&other, &path))).collect();
        if inner.is_empty() { vec![(one, other)] } else { inner }
    }

    /// By path, what the facts of this class that a branch inserts at this place have from the matched ones.
    pub(super) fn copies(&self, branch: usize, site: Span, class: TypeId) -> BTreeMap<String, Slot> {
        let Self { tied, rule, branches, .. } = self;
        let all = self.insertions.get_or_init(|| {
            let variables =
                branches.iter().map(|own| own.variables.iter().filter_map(|(&name, slot)| Some((name, slot.clone()?))));
            variables.map(|own| Insertions::of(&tied.base, &tied.items, &tied.project.sources, *rule, own)).collect()
        });
        let mut copies = BTreeMap::new();
        for (field, source) in all[branch].known(site, class) {
            let Source::Copy(slot) = source else { continue };
            copies.extend(self.key_paths(&slot).iter().map(|path| (format!("{field}.{path}"), below(&slot, path))));
            copies.insert(field, slot);
        }
        copies
    }

    /// Whether the insert at `site` is sure to copy into `field` a matched fact's field that `accepts`.
    pub fn is_copied(
        &self,
        (site, class): (Span, TypeId),
        field: &str,
        accepts: impl Fn(&Facts, &str) -> bool,
    ) -> bool {
        let is_accepted = |slot: Slot| self.facts(&slot).is_some_and(|facts| accepts(facts, &slot.1));
        let mut slots = (0..self.branches.len()).map(|branch| self.copies(branch, site, class).remove(field));
        self.is_followed && slots.all(|slot| slot.is_some_and(is_accepted))
    }
}
