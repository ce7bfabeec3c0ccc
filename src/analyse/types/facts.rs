//! Sets of facts, and which patterns can match the facts that a stream or a consequence supplies.

use std::collections::{BTreeMap, BTreeSet};

use super::{Provenance, TypeId, Types};
use crate::source::Span;

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Entry {
    #[default]
    Default,
    Named(String),
    /// Code chooses the entry point as it runs.
    Any,
}

/// The facts of a class and its subclasses, at an entry point.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Facts {
    pub class: TypeId,
    pub entry: Entry,
}

impl Entry {
    pub fn named(name: Option<&str>) -> Self {
        name.filter(|&name| name != "DEFAULT").map_or(Self::Default, |name| Self::Named(name.to_owned()))
    }

    pub fn name(&self) -> Option<&str> {
        if let Self::Named(name) = self { Some(name) } else { None }
    }

    pub fn meets(&self, other: &Self) -> bool {
        self == other || *self == Self::Any || *other == Self::Any
    }
}

impl Facts {
    /// Those of another class at the same entry point.
    pub fn of(&self, class: TypeId) -> Self {
        Self { class, entry: self.entry.clone() }
    }

    pub fn describe(&self, types: &Types) -> String {
        match (self.class, self.entry.name()) {
            (Types::OBJECT, _) => "facts of any type".to_owned(),
            (class, None) => format!("`{}`", types.simple_name(class)),
            (class, Some(entry)) => format!("`{}` at entry point \"{entry}\"", types.simple_name(class)),
        }
    }
}

/// All that patterns read, indexed by class.
#[derive(Default)]
pub struct ReadIndex {
    by_class: BTreeMap<TypeId, Vec<Entry>>,
    /// Interfaces such as `Map`. The JDK's own hierarchy is not known here.
    open_jdk: Vec<TypeId>,
    /// Classes that may be subclasses of anything.
    of_unknown_descent: Vec<TypeId>,
}

impl ReadIndex {
    pub fn new<'a>(types: &Types, reads: impl Iterator<Item = &'a Facts>) -> Self {
        let mut index = Self::default();
        for facts in reads.collect::<BTreeSet<_>>() {
            index.by_class.entry(facts.class).or_default().push(facts.entry.clone());
        }
        for &class in index.by_class.keys() {
            let is_final = types.is_value(class) && types.simple_name(class) != "Number";
            if types[class].is_jdk() && !is_final {
                index.open_jdk.push(class);
            } else if types.unknown_ancestor(class).is_some() {
                index.of_unknown_descent.push(class);
            }
        }
        index
    }

    /// The reads that can match an instance of exactly this class.
    pub fn matching_exactly(&self, types: &Types, facts: &Facts) -> BTreeSet<Facts> {
        let mut classes = types.ancestors(facts.class);
        let leaves_the_project = classes.iter().any(|&class| match types[class].provenance {
            Provenance::Jdk => types.simple_name(class) != "Serializable",
            other => other == Provenance::Unseen && !types[class].lists_supertypes,
        });
        classes.extend(self.open_jdk.iter().filter(|_| leaves_the_project));
        classes.push(Types::OBJECT);
        self.at(classes, &facts.entry)
    }

    /// The reads that can match an instance of this class or of a subclass.
    pub fn matching(&self, types: &Types, facts: &Facts) -> BTreeSet<Facts> {
        if facts.class == Types::OBJECT || self.is_open_jdk(types, facts.class) {
            return self.at(self.by_class.keys().copied(), &facts.entry);
        }
        if types.is_value(facts.class) {
            // Boxing and arithmetic blur which kind of value it is.
            let plain = self.by_class.keys().copied().filter(|&class| types.is_value(class) || types[class].is_jdk());
            return self.at(plain.chain(types.ancestors(facts.class)), &facts.entry);
        }
        let descendants = types.descendants(facts.class).into_iter();
        descendants.flat_map(|class| self.matching_exactly(types, &facts.of(class))).collect()
    }

    /// The one or the other.
    pub fn matching_insert(&self, types: &Types, facts: &Facts, is_exact: bool) -> BTreeSet<Facts> {
        if is_exact { self.matching_exactly(types, facts) } else { self.matching(types, facts) }
    }

    fn is_open_jdk(&self, types: &Types, class: TypeId) -> bool {
        types[class].is_jdk() && matches!(types.simple_name(class), "Serializable" | "Comparable")
    }

    /// The reads of classes whose place in the hierarchy is unknown.
    pub fn of_unknown_descent(&self, entry: &Entry) -> BTreeSet<Facts> {
        self.at(self.of_unknown_descent.iter().copied(), entry)
    }

    fn at(&self, classes: impl IntoIterator<Item = TypeId>, entry: &Entry) -> BTreeSet<Facts> {
        let mut found = BTreeSet::new();
        for class in classes {
            let entries = self.by_class.get(&class).into_iter().flatten().filter(|other| entry.meets(other));
            found.extend(entries.map(|entry| Facts { class, entry: entry.clone() }));
        }
        found
    }
}

/// What one pattern takes from the session.
#[derive(Clone, Debug)]
pub struct Read {
    pub facts: Facts,
    pub span: Span,
    /// One more fact may undo a match: the pattern is under `not`, `accumulate` or the like, or has a length window.
    pub can_cancel: bool,
}
