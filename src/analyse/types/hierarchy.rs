//! The supertypes and subtypes of a class, and what it inherits.

use std::collections::BTreeSet;

use super::{Expires, Type, TypeId, Types};
use crate::drl::syntax::TypeForm;

/// Of one class, direct or not. Most questions about a class go through all of them.
pub const MOST_SUPERTYPES: usize = 100;

impl Types {
    pub fn add_supertype(&mut self, id: TypeId, supertype: TypeId) {
        let own = &self[id].supertypes;
        if id != supertype && supertype != Self::OBJECT && own.len() <= MOST_SUPERTYPES && !own.contains(&supertype) {
            self[id].supertypes.push(supertype);
            self.subtypes.entry(supertype).or_default().push(id);
        }
    }

    /// Takes all supertypes from the classes that have too many, and gives those classes.
    pub fn cut_long_lines(&mut self) -> BTreeSet<TypeId> {
        let cut: BTreeSet<TypeId> = self.ids().filter(|&id| self.ancestors(id).len() > MOST_SUPERTYPES + 1).collect();
        cut.iter().for_each(|&id| self[id].supertypes.clear());
        self.subtypes.values_mut().for_each(|subtypes| subtypes.retain(|id| !cut.contains(id)));
        cut
    }

    /// The class itself, then its known supertypes, nearest first. It stops one past the limit on those.
    pub fn ancestors(&self, id: TypeId) -> Vec<TypeId> {
        closure(id, MOST_SUPERTYPES + 2, |id| &self[id].supertypes)
    }

    /// The class itself, then its known subtypes.
    pub fn descendants(&self, id: TypeId) -> Vec<TypeId> {
        closure(id, usize::MAX, |id| self.subtypes.get(&id).map_or(&[], Vec::as_slice))
    }

    /// The first class, going up, whose supertypes nobody has stated.
    pub fn unknown_ancestor(&self, id: TypeId) -> Option<TypeId> {
        let ancestors = self.ancestors(id).into_iter();
        let mut unseen = ancestors.filter(|&id| self[id].is_unseen());
        unseen.next().filter(|&id| !self[id].lists_supertypes)
    }

    /// The nearest answer on the way up, such as an inherited `@expires`.
    pub fn inherited<'a, T>(&'a self, id: TypeId, find: impl Fn(&'a Type) -> Option<T>) -> Option<T> {
        self.ancestors(id).into_iter().find_map(|id| find(&self[id]))
    }

    /// Its supertypes and its subtypes, and the class itself once.
    pub fn family(&self, id: TypeId) -> impl Iterator<Item = TypeId> + use<> {
        self.ancestors(id).into_iter().chain(self.descendants(id).into_iter().skip(1))
    }

    pub fn is_event(&self, id: TypeId) -> bool {
        self.inherited(id, |class| class.is_event.then_some(())).is_some()
    }

    pub fn expires(&self, id: TypeId) -> Option<Expires> {
        self.inherited(id, |class| class.expires)
    }

    /// The field in `@timestamp(time.toEpochMilli())` is `time`.
    pub fn timestamp_field(&self, id: TypeId) -> Option<&str> {
        self.inherited(id, |class| class.timestamp.as_ref()?.split('.').next())
    }

    /// The classes that the events of a stream of this class can have.
    pub fn built(&self, class: TypeId) -> Vec<TypeId> {
        let is_built = self[class].form != TypeForm::Abstract || self[class].built_as.is_empty();
        is_built.then_some(class).into_iter().chain(self[class].built_as.iter().copied()).collect()
    }
}

fn closure<'a>(start: TypeId, most: usize, next: impl Fn(TypeId) -> &'a [TypeId]) -> Vec<TypeId> {
    let (mut found, mut seen) = (vec![start], BTreeSet::new());
    let mut index = 0;
    while let Some(&id) = found.get(index) {
        let room = most - found.len();
        found.extend(next(id).iter().filter(|&&other| other != start && seen.insert(other)).take(room));
        index += 1;
    }
    found
}
