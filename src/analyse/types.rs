//! The classes that a project mentions: what is known of each, and what a name means where it is written.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::jdk::{self, simple_name};
use crate::drl::code::Function;
use crate::drl::syntax::{Import, TypeForm};
use crate::project::data::is_class_name;
use crate::source::Span;

/// Of one class, direct or not. Most questions about a class go through all of them.
pub const MOST_SUPERTYPES: usize = 100;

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
    /// Where its supertypes are named, if anywhere.
    pub extends_at: Option<Span>,
    pub provenance: Provenance,
    pub form: TypeForm,
    pub supertypes: Vec<TypeId>,
    /// For an unseen class: `data.json` lists its supertypes.
    pub lists_supertypes: bool,
    /// An import, a `declare` or `data.json` speaks of it, so it is no slip of the finger.
    pub is_attested: bool,
    pub fields: BTreeMap<String, FieldType>,
    /// By field, the classes in its type's `<…>` or before its `[]`.
    pub elements: BTreeMap<String, Vec<TypeId>>,
    /// Its own fields as the constructor takes them that Drools or Java writes for it; empty if that is not known.
    pub field_order: Vec<String>,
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

/// A scope's imports by what they do, since a package may have thousands.
#[derive(Clone, Debug, Default)]
struct Imports {
    single: BTreeMap<String, String>,
    wildcards: BTreeSet<String>,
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
        let mut types = Self {
            types: Vec::new(),
            scopes: vec![Default::default()],
            by_name: BTreeMap::new(),
            unseen: BTreeMap::new(),
            subtypes: BTreeMap::new(),
            method_owners: BTreeMap::new(),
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

    /// The scope keeps only its imports of static members.
    pub fn add_scope(&mut self, mut scope: Scope) -> ScopeId {
        let mut imports = Imports::default();
        for Import { path, wildcard, .. } in &scope.imports {
            if *wildcard {
                imports.wildcards.insert(path.clone());
            } else {
                imports.single.entry(simple_name(path).to_owned()).or_insert_with(|| path.clone());
            }
        }
        scope.imports.retain(|import| import.member);
        self.scopes.push((scope, Rc::new(imports)));
        ScopeId(self.scopes.len() - 1)
    }

    /// The scope of a Java class, within that of its file.
    pub fn add_class_scope(&mut self, file: ScopeId, class: String) -> ScopeId {
        let (scope, imports) = self.scopes[file.0].clone();
        self.scopes.push((Scope { class: Some(class), ..scope }, imports));
        ScopeId(self.scopes.len() - 1)
    }

    pub fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0].0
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
        // Drools also takes a nested class by its binary name. In `$A`, `A$` and `A$1`, the `$` parts no names.
        let dotted = Some(written.replace('$', ".")).filter(|name| is_class_name(name.trim_end_matches("[]")));
        let dotted = dotted.unwrap_or_else(|| written.to_owned());
        let id = self.named(&self.qualify(scope, written).or_else(|| self.qualify(scope, &dotted)).unwrap_or(dotted));
        self.resolved.entry(scope).or_default().insert(written.to_owned(), id);
        id
    }

    /// As [`Self::resolve`], for a class that is in the table already.
    pub fn meaning(&self, scope: ScopeId, written: &str) -> Option<TypeId> {
        let resolved = self.resolved.get(&scope).and_then(|names| names.get(written)).copied();
        resolved.or_else(|| self.defined(self.qualify(scope, written).as_deref().unwrap_or(written)))
    }

    /// The names that were looked up in a scope, and what they meant.
    pub fn resolved_in(&self, scope: ScopeId) -> impl Iterator<Item = (&String, &TypeId)> {
        self.resolved.get(&scope).into_iter().flatten()
    }

    /// The full name, where an import, a known class or the JDK gives one.
    pub fn qualify(&self, scope: ScopeId, written: &str) -> Option<String> {
        let (scope, imports) = &self.scopes[scope.0];
        let head = written.split('.').next().unwrap_or_default();
        if let Some(path) = imports.single.get(head) {
            return Some(format!("{path}{}", &written[head.len()..]));
        }
        let enclosing = std::iter::successors(scope.class.as_deref(), |class| Some(class.rsplit_once('.')?.0));
        let own = scope.class.as_ref().and_then(|class| self.defined(class));
        let inherited = own.into_iter().flat_map(|class| self.ancestors(class)).map(|class| self[class].name.as_str());
        enclosing
            .chain([scope.package.as_str()])
            .chain(inherited)
            .chain(imports.wildcards.iter().map(String::as_str))
            .chain(["java.lang"])
            .map(|package| (jdk::has_class(package, head), format!("{package}.{written}")))
            .find(|(in_jdk, name)| *in_jdk || self.by_name.contains_key(name))
            .map(|(_, name)| name)
    }

    /// The names that an unseen class may have, as written in this scope.
    pub fn spellings(&self, scope: ScopeId, id: TypeId) -> Vec<String> {
        let ((scope, imports), name) = (&self.scopes[scope.0], &self[id].name);
        let packages = imports.wildcards.iter().chain([&scope.package]).filter(|package| !jdk::is_jdk(package));
        if name.contains('.') {
            vec![name.clone()]
        } else {
            packages.map(|package| format!("{package}.{name}")).collect()
        }
    }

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

    /// The supertype from which the class inherits a field, or else the class.
    pub fn declaring(&self, id: TypeId, field: &str) -> TypeId {
        self.ancestors(id).into_iter().find(|&class| self[class].fields.contains_key(field)).unwrap_or(id)
    }

    pub fn is_event(&self, id: TypeId) -> bool {
        self.inherited(id, |class| class.is_event.then_some(())).is_some()
    }

    /// A number, text, date or enum.
    pub fn is_value(&self, id: TypeId) -> bool {
        self[id].form == TypeForm::Enum || (self[id].provenance == Provenance::Jdk && jdk::is_value(&self[id].name))
    }

    /// Whether no code can change an instance: a value, or a class or record whose fields are final and immutable.
    pub fn is_immutable(&self, id: TypeId) -> bool {
        self.is_value(id) || (self[id].form == TypeForm::Class && self.is_frozen(id, 3))
    }

    /// Whether an instance has no state that can change, looking `depth` classes deep.
    pub fn is_frozen(&self, id: TypeId, depth: usize) -> bool {
        let mut level = BTreeSet::from([id]);
        for _ in 0..=depth {
            if level.iter().any(|&id| self[id].provenance != Provenance::Source) {
                return false;
            }
            let family = level.iter().flat_map(|&id| [self.ancestors(id), self.descendants(id)].concat());
            let mut held = BTreeSet::new();
            for id in family.collect::<BTreeSet<_>>() {
                let fields = || self[id].fields.values().filter(|field| !field.is_static);
                match self[id].provenance {
                    Provenance::Source if fields().all(|field| field.is_final) => {
                        held.extend(fields().map(|field| field.class).filter(|&class| !self.is_value(class)));
                    }
                    Provenance::Jdk if matches!(self.simple_name(id), "Serializable" | "Comparable") => {}
                    _ => return false,
                }
            }
            level = held;
        }
        level.is_empty()
    }

    /// A class of a logging library, and not one of the user's that is named so.
    pub fn is_logger(&self, id: TypeId) -> bool {
        matches!(self[id].provenance, Provenance::Unseen | Provenance::Jdk) && jdk::is_logger(&self[id].name)
    }

    pub fn add_methods(&mut self, id: TypeId, methods: &[Function]) {
        for method in methods {
            let method = Rc::new(method.clone());
            let owners = self.method_owners.entry(method.name.text.clone()).or_default();
            owners.entry(id).or_default().push(Rc::clone(&method));
            self[id].methods.push(method);
        }
    }

    /// The methods of this name in the class, its supertypes and its subtypes, each with its owner.
    pub fn methods_named(&self, id: TypeId, name: &str) -> Vec<(TypeId, &Rc<Function>)> {
        let Some(owners) = self.method_owners.get(name) else { return Vec::new() };
        let family = self.ancestors(id).into_iter().chain(self.descendants(id).into_iter().skip(1));
        family.flat_map(|class| owners.get(&class).into_iter().flatten().map(move |method| (class, method))).collect()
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
