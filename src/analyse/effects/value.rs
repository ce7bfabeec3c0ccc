//! What the analysis knows of a value in a rule's code: where it may have come from.

use std::collections::BTreeSet;

use super::State;
use crate::analyse::types::{Entry, Facts, TypeId, Types, jdk};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Origin {
    /// A matched fact itself.
    Fact(Facts),
    /// An object that a matched fact holds.
    Part(Facts),
    /// An object of exactly this class that the rule made. It may hold whatever the rule has stored.
    Made(TypeId),
    /// Another object of the rule's own, such as a copy of a list. It too may hold whatever the rule has stored.
    Held,
    /// A global or a static field, or an object that it holds.
    State(State),
    /// A static field or the result of a static method, of an unseen class or a stateful enum. Passing it on does not make
    /// it shared state, but calling it may.
    Constant(State),
    /// What unknown code returned.
    Foreign,
    /// The session, or a part of its API, aimed at an entry point.
    Session(Entry),
    /// The session's maps of entry points and of channels.
    EntryPoints,
    Channels,
    AgendaGroup(Option<String>),
    Match,
    Clock,
    /// A logger, a print stream or a channel.
    Output,
    /// The name of a class, before a static member.
    Class(TypeId),
}

/// With no origins, a plain value: a number, a text, `null`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Value {
    pub origins: BTreeSet<Origin>,
    /// Its static type, where that is known.
    pub class: Option<TypeId>,
}

impl From<Origin> for Value {
    fn from(origin: Origin) -> Self {
        Self { origins: BTreeSet::from([origin]), class: None }
    }
}

impl Value {
    pub fn plain(class: TypeId) -> Self {
        Self { origins: BTreeSet::new(), class: Some(class) }
    }

    pub fn fact(facts: Facts) -> Self {
        Self { class: Some(facts.class), ..Origin::Fact(facts).into() }
    }

    /// This value where its static type is `class`. Of a number or a text, only being a fact can matter.
    pub fn with_class(mut self, class: Option<TypeId>, types: &Types) -> Self {
        let Some(class) = class.filter(|&class| class != Types::OBJECT) else { return self };
        if types.is_value(class) {
            self.origins.retain(|origin| matches!(origin, Origin::Fact(facts) if types.is_value(facts.class)));
        }
        // A session that came by a global or a field is taken to be the rules' own.
        let session = jdk::is_whole_session(&types[class].name).filter(|_| types[class].is_unseen());
        if let Some(is_whole) =
            session.filter(|_| !self.origins.iter().any(|origin| matches!(origin, Origin::Session(_))))
        {
            self.origins.insert(Origin::Session(if is_whole { Entry::Default } else { Entry::Any }));
        }
        Self { class: Some(class), ..self }
    }

    /// For the name of a class, the class that declares the static field: its state has one name, however it is reached.
    pub fn declaring(self, field: &str, types: &Types) -> Self {
        let declaring = |origin| {
            if let Origin::Class(class) = origin { Origin::Class(types.declaring(class, field)) } else { origin }
        };
        Self { origins: self.origins.into_iter().map(declaring).collect(), ..self }
    }

    /// Either this value or the other.
    pub fn join(&mut self, other: Value) {
        if *self == Self::default() {
            self.class = other.class;
        } else if self.class != other.class && other != Self::default() {
            self.class = Some(Types::OBJECT);
        }
        self.origins.extend(other.origins);
    }

    /// The class whose members apply when the value came from `origin`.
    pub fn class_of(&self, origin: &Origin) -> Option<TypeId> {
        let stated = self.class.filter(|&class| class != Types::OBJECT);
        match origin {
            Origin::Made(class) | Origin::Class(class) => Some(*class),
            Origin::Fact(facts) => stated.or(Some(facts.class)),
            _ => stated,
        }
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<I: IntoIterator<Item = Value>>(values: I) -> Self {
        let mut joined = Self::default();
        values.into_iter().for_each(|value| joined.join(value));
        joined
    }
}
