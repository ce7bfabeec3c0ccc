//! The classes that a project mentions, and what is known of each.

mod classes;
mod declarations;
pub mod equality;
mod facts;
pub mod fields;
mod hierarchy;
pub mod jdk;
mod members;
mod names;
pub mod properties;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::drl::code::Function;
use crate::drl::syntax::TypeForm;
use crate::source::Span;
pub use classes::{Classes, main_value};
pub use declarations::{Declarations, class_literals};
pub use facts::{Entry, Facts, Read, ReadIndex};
use jdk::simple_name;
pub use members::{Member, Method};
pub use names::ScopeId;
use names::{Imports, Scope};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TypeId(usize);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Provenance {
    /// A DRL `declare`.
    Declared,
    /// A class under `java/`.
    Source,
    /// Declared by the bundle, from the `fields` in `data.json`.
    Generated,
    Jdk,
    /// In a jar, or nowhere: its code cannot be followed.
    #[default]
    Unseen,
}

#[derive(Clone, Debug, Default)]
pub struct Type {
    /// With its package, as far as that is known.
    pub name: String,
    /// Where its supertypes are named, if anywhere.
    pub extends_at: Option<Span>,
    pub provenance: Provenance,
    pub form: TypeForm,
    pub supertypes: Vec<TypeId>,
    /// For an unseen class: its class file or `data.json` lists its supertypes.
    pub lists_supertypes: bool,
    /// For an unseen class: its class file has been read. All of it is then known but what its code does.
    pub is_outlined: bool,
    /// The accessors in that file that do more than return the field of their name.
    pub opaque_getters: Vec<Rc<Function>>,
    /// An import, a `declare` or `data.json` speaks of it, so it is no slip of the finger.
    pub is_attested: bool,
    pub fields: BTreeMap<String, FieldType>,
    /// By field, the classes in its type's `<…>` or before its `[]`.
    pub elements: BTreeMap<String, Vec<TypeId>>,
    /// Its own fields as the constructor takes them that Drools or Java writes for it; empty if that is not known.
    pub field_order: Vec<String>,
    /// The fields that its own `equals` is sure to compare; absent if it has none.
    pub compared: Option<BTreeSet<String>>,
    pub methods: Vec<Rc<Function>>,
    /// The initial values in its `declare`.
    pub initialisers: Vec<Rc<Function>>,
    /// For a stream's class, the subtypes that its records can become.
    pub built_as: BTreeSet<TypeId>,
    /// The fields that are plain in all of those.
    pub plain_in_all: BTreeSet<String>,
    pub scope: ScopeId,
    pub is_event: bool,
    pub timestamp: Option<String>,
    pub expires: Option<Expires>,
    pub has_duration: bool,
    /// It may have constructors and methods that are not among `methods`.
    pub uses_lombok: bool,
    /// Another base declares it with other fields.
    pub is_disputed: bool,
}

impl Type {
    pub fn is_source(&self) -> bool {
        self.provenance == Provenance::Source
    }

    /// The project has it, in Java or in a `declare`.
    pub fn is_known(&self) -> bool {
        !self.is_jdk() && !self.is_unseen()
    }

    /// No field or supertype of it is unknown.
    pub fn is_described(&self) -> bool {
        self.is_known() || self.is_outlined
    }

    pub fn is_jdk(&self) -> bool {
        self.provenance == Provenance::Jdk
    }

    pub fn is_unseen(&self) -> bool {
        self.provenance == Provenance::Unseen
    }
}

#[derive(Clone, Copy, Debug)]
pub struct FieldType {
    pub class: TypeId,
    pub is_final: bool,
    pub is_static: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct Expires {
    pub milliseconds: i64,
    /// `policy = TIME_SOFT`: rules may keep the event longer.
    pub is_soft: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Types {
    types: Vec<Type>,
    scopes: Vec<(Scope, Rc<Imports>)>,
    by_name: BTreeMap<String, TypeId>,
    /// Unseen classes go by their simple names: two spellings of one class must never pass for two classes.
    unseen: BTreeMap<String, TypeId>,
    subtypes: BTreeMap<TypeId, Vec<TypeId>>,
    method_owners: BTreeMap<String, BTreeMap<TypeId, Vec<Rc<Function>>>>,
    resolved: BTreeMap<ScopeId, BTreeMap<String, TypeId>>,
}

impl std::ops::Index<TypeId> for Types {
    type Output = Type;
    fn index(&self, id: TypeId) -> &Type {
        &self.types[id.0]
    }
}

impl std::ops::IndexMut<TypeId> for Types {
    fn index_mut(&mut self, id: TypeId) -> &mut Type {
        &mut self.types[id.0]
    }
}

impl Default for Types {
    fn default() -> Self {
        let (types, by_name, unseen, subtypes, method_owners, resolved) = Default::default();
        let mut types =
            Self { types, scopes: vec![Default::default()], by_name, unseen, subtypes, method_owners, resolved };
        types.define("java.lang.Object", Provenance::Jdk);
        types.define("java.lang.String", Provenance::Jdk);
        types
    }
}

impl Types {
    pub const OBJECT: TypeId = TypeId(0);
    pub const STRING: TypeId = TypeId(1);

    pub fn ids(&self) -> impl Iterator<Item = TypeId> + use<> {
        (0..self.types.len()).map(TypeId)
    }

    pub fn simple_name(&self, id: TypeId) -> &str {
        simple_name(&self[id].name)
    }

    /// A class that the project defines. All are defined before any name is resolved.
    pub fn define(&mut self, qualified: &str, provenance: Provenance) -> TypeId {
        *self.by_name.entry(qualified.to_owned()).or_insert_with(|| {
            self.types.push(Type { name: qualified.to_owned(), provenance, is_attested: true, ..Type::default() });
            TypeId(self.types.len() - 1)
        })
    }

    pub fn defined(&self, qualified: &str) -> Option<TypeId> {
        self.by_name.get(qualified).copied()
    }

    /// The class of this name, which may lack its package if it is unseen.
    pub fn named(&mut self, name: &str) -> TypeId {
        if jdk::is_jdk(name) || self.by_name.contains_key(name) {
            return self.define(name, Provenance::Jdk);
        }
        let id = *self.unseen.entry(simple_name(name).to_owned()).or_insert_with(|| {
            self.types.push(Type { name: name.to_owned(), ..Type::default() });
            TypeId(self.types.len() - 1)
        });
        if name.contains('.') {
            self[id].is_attested = true;
            if !self[id].name.contains('.') {
                self[id].name = name.to_owned();
            }
        }
        id
    }
}
