//! The classes that a project mentions: what is known of each, and what a name means where it is written.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::jdk::{self, simple_name};
use crate::drl::code::Function;
use crate::drl::syntax::{Import, TypeForm};
use crate::source::Span;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TypeId(usize);

/// A place in which names are looked up: a DRL package or a Java class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScopeId(usize);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Provenance {
    /// A DRL `declare`.
    Declared,
    /// A class under `java/`.
    Source,
    /// Declared by the bundle, from the `fields` in `data.json`.
    Generated,
    Jdk,
    /// In a jar, or nowhere.
    #[default]
    Unseen,
}

#[derive(Clone, Debug, Default)]
pub struct Type {
    /// With its package, as far as that is known.
    pub name: String,
    pub provenance: Provenance,
    pub form: TypeForm,
    pub supertypes: Vec<TypeId>,
    /// For an unseen class: `data.json` lists its supertypes.
    pub lists_supertypes: bool,
    /// An import, a `declare` or `data.json` speaks of it, so it is no slip of the finger.
    pub is_attested: bool,
    pub fields: BTreeMap<String, FieldType>,
    pub methods: Vec<Rc<Function>>,
    pub scope: ScopeId,
    pub is_event: bool,
    pub timestamp: Option<String>,
    pub expires: Option<Expires>,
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

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub package: String,
    /// The Java class, with its package.
    pub class: Option<String>,
    pub imports: Vec<Import>,
}

#[derive(Clone, Debug)]
pub struct Types {
    types: Vec<Type>,
    scopes: Vec<Scope>,
    by_name: BTreeMap<String, TypeId>,
    /// Unseen classes go by their simple names: two spellings of one class must never pass for two classes.
    unseen: BTreeMap<String, TypeId>,
    subtypes: BTreeMap<TypeId, Vec<TypeId>>,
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
        let mut types = Self {
            types: Vec::new(),
            scopes: vec![Scope::default()],
            by_name: BTreeMap::new(),
            unseen: BTreeMap::new(),
            subtypes: BTreeMap::new(),
            resolved: BTreeMap::new(),
        };
        types.define("java.lang.Object", Provenance::Jdk);
        types.define("java.lang.String", Provenance::Jdk);
        types
    }
}

impl Types {
    pub const OBJECT: TypeId = TypeId(0);
    pub const STRING: TypeId = TypeId(1);

    pub fn add_scope(&mut self, scope: Scope) -> ScopeId {
        self.scopes.push(scope);
        ScopeId(self.scopes.len() - 1)
    }

    pub fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0]
    }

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

    pub fn resolve(&mut self, scope: ScopeId, written: &str) -> TypeId {
        if let Some(&id) = self.resolved.get(&scope).and_then(|names| names.get(written)) {
            return id;
        }
        let id = self.named(&self.qualify(scope, written).unwrap_or_else(|| written.to_owned()));
        self.resolved.entry(scope).or_default().insert(written.to_owned(), id);
        id
    }

    /// The names that were looked up in a scope, and what they meant.
    pub fn resolved_in(&self, scope: ScopeId) -> impl Iterator<Item = (&String, &TypeId)> {
        self.resolved.get(&scope).into_iter().flatten()
    }

    /// The full name, where an import, a known class or the JDK gives one.
    pub fn qualify(&self, scope: ScopeId, written: &str) -> Option<String> {
        let scope = self.scope(scope);
        let head = written.split('.').next().unwrap_or_default();
        let mut single = scope.imports.iter().filter(|import| !import.wildcard);
        if let Some(import) = single.find(|import| simple_name(&import.path) == head) {
            return Some(format!("{}{}", import.path, &written[head.len()..]));
        }
        let enclosing = std::iter::successors(scope.class.as_deref(), |class| Some(class.rsplit_once('.')?.0));
        let wildcards = scope.imports.iter().filter(|import| import.wildcard).map(|import| import.path.as_str());
        enclosing
            .chain([scope.package.as_str()])
            .chain(wildcards)
            .chain(["java.lang"])
            .map(|package| (jdk::has_class(package, head), format!("{package}.{written}")))
            .find(|(in_jdk, name)| *in_jdk || self.by_name.contains_key(name))
            .map(|(_, name)| name)
    }

    pub fn add_supertype(&mut self, id: TypeId, supertype: TypeId) {
        if id != supertype && supertype != Self::OBJECT && !self[id].supertypes.contains(&supertype) {
            self[id].supertypes.push(supertype);
            self.subtypes.entry(supertype).or_default().push(id);
        }
    }

    /// The class itself, then its known supertypes, nearest first.
    pub fn ancestors(&self, id: TypeId) -> Vec<TypeId> {
        closure(id, |id| &self[id].supertypes)
    }

    /// The class itself, then its known subtypes.
    pub fn descendants(&self, id: TypeId) -> Vec<TypeId> {
        closure(id, |id| self.subtypes.get(&id).map_or(&[], Vec::as_slice))
    }

    /// The first class, going up, whose supertypes nobody has stated.
    pub fn unknown_ancestor(&self, id: TypeId) -> Option<TypeId> {
        let ancestors = self.ancestors(id).into_iter();
        let mut unseen = ancestors.filter(|&id| self[id].provenance == Provenance::Unseen);
        unseen.next().filter(|&id| !self[id].lists_supertypes)
    }

    /// The nearest answer on the way up, such as an inherited `@expires`.
    pub fn inherited<'a, T>(&'a self, id: TypeId, find: impl Fn(&'a Type) -> Option<T>) -> Option<T> {
        self.ancestors(id).into_iter().find_map(|id| find(&self[id]))
    }

    pub fn field(&self, id: TypeId, name: &str) -> Option<FieldType> {
        self.inherited(id, |class| class.fields.get(name).copied())
    }

    pub fn is_event(&self, id: TypeId) -> bool {
        self.inherited(id, |class| class.is_event.then_some(())).is_some()
    }

    /// A number, text, date or enum.
    pub fn is_value(&self, id: TypeId) -> bool {
        self[id].form == TypeForm::Enum || (self[id].provenance == Provenance::Jdk && jdk::is_value(&self[id].name))
    }

    /// Whether no code can change an instance: a value, or a class or record of final values.
    pub fn is_immutable(&self, id: TypeId) -> bool {
        let is_frozen = |id: TypeId| match self[id].provenance {
            Provenance::Source => {
                self[id].fields.values().all(|field| field.is_static || (field.is_final && self.is_value(field.class)))
            }
            Provenance::Jdk => matches!(self.simple_name(id), "Serializable" | "Comparable"),
            _ => false,
        };
        self.is_value(id)
            || (self[id].provenance == Provenance::Source
                && self[id].form == TypeForm::Class
                && self.ancestors(id).into_iter().chain(self.descendants(id)).all(is_frozen))
    }
}

fn closure<'a>(start: TypeId, next: impl Fn(TypeId) -> &'a [TypeId]) -> Vec<TypeId> {
    let (mut found, mut seen) = (vec![start], BTreeSet::new());
    let mut index = 0;
    while let Some(&id) = found.get(index) {
        found.extend(next(id).iter().filter(|&&other| other != start && seen.insert(other)));
        index += 1;
    }
    found
}
