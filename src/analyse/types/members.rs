//! The fields and methods of a class, and whether its instances can change.

use std::collections::BTreeSet;
use std::rc::Rc;

use super::{FieldType, Provenance, TypeId, Types, jdk};
use crate::drl::code::Function;
use crate::drl::java::is_primitive;
use crate::drl::syntax::TypeForm;

/// A field, with the class that declares it.
pub type Member = (TypeId, String);

/// A method, with the class that has it.
pub type Method<'a> = (TypeId, &'a Rc<Function>);

impl Types {
    pub fn field(&self, id: TypeId, name: &str) -> Option<FieldType> {
        self.inherited(id, |class| class.fields.get(name).copied())
    }

    /// Its own fields, then those of its supertypes.
    pub fn fields(&self, id: TypeId) -> impl Iterator<Item = (&String, &FieldType)> {
        self.ancestors(id).into_iter().flat_map(|class| &self[class].fields)
    }

    /// The supertype from which the class inherits a field, or else the class.
    pub fn declaring(&self, id: TypeId, field: &str) -> TypeId {
        self.ancestors(id).into_iter().find(|&class| self[class].fields.contains_key(field)).unwrap_or(id)
    }

    /// A number, text, date or enum.
    pub fn is_value(&self, id: TypeId) -> bool {
        self[id].form == TypeForm::Enum || (self[id].is_jdk() && jdk::is_value(&self[id].name))
    }

    /// Whether no code can change an instance: a value, or a class or record whose fields are final and immutable.
    pub fn is_immutable(&self, id: TypeId) -> bool {
        self.is_value(id) || (self[id].form == TypeForm::Class && self.is_frozen(id, 3))
    }

    /// An immutable class of the user's, of which a final field holds no more than a number does.
    pub fn is_constant(&self, id: TypeId) -> bool {
        self[id].form == TypeForm::Class && self.is_frozen(id, 0)
    }

    /// Whether an instance has no state that can change, looking `depth` classes deep.
    pub fn is_frozen(&self, id: TypeId, depth: usize) -> bool {
        let mut level = BTreeSet::from([id]);
        for _ in 0..=depth {
            if level.iter().any(|&id| !self[id].is_source()) {
                return false;
            }
            let family = level.iter().flat_map(|&id| self.family(id));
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

    pub fn only_formats(&self, id: TypeId, method: &str) -> bool {
        !self[id].is_source() && jdk::only_formats(&self[id].name, method)
    }

    pub fn add_methods(&mut self, id: TypeId, methods: &[Function]) {
        for method in methods {
            let method = Rc::new(method.clone());
            let owners = self.method_owners.entry(method.name.text.clone()).or_default();
            owners.entry(id).or_default().push(Rc::clone(&method));
            self[id].methods.push(method);
        }
    }

    pub fn own_methods(&self, id: TypeId) -> impl Iterator<Item = Method<'_>> + Clone {
        self[id].methods.iter().map(move |method| (id, method))
    }

    /// Its own methods, then those of its supertypes.
    pub fn methods(&self, id: TypeId) -> impl Iterator<Item = Method<'_>> + Clone {
        self.ancestors(id).into_iter().flat_map(|class| self.own_methods(class))
    }

    /// The methods of this name in the class, its supertypes and its subtypes, each with its owner.
    pub fn methods_named(&self, id: TypeId, name: &str) -> Vec<Method<'_>> {
        let Some(owners) = self.method_owners.get(name) else { return Vec::new() };
        let family = self.family(id);
        family.flat_map(|class| owners.get(&class).into_iter().flatten().map(move |method| (class, method))).collect()
    }

    /// Whether two holders of one instance learn nothing of each other through it.
    pub fn is_inert(&self, class: TypeId) -> bool {
        let is_stateful_enum =
            self[class].form == TypeForm::Enum && self[class].is_source() && !self.is_frozen(class, 3);
        let is_formatter = !self[class].is_source() && jdk::is_formatter(&self[class].name);
        (self.is_immutable(class) && !is_stateful_enum) || self.is_logger(class) || is_formatter
    }

    /// Whether the field is an array or a collection of numbers, texts or the like.
    pub fn holds_values(&self, member: &Member) -> bool {
        self.holds_only(member, |element| self.is_inert(element))
    }

    /// A collection's primitive is that of the arrays in it, as in `Map<String, long[]>`.
    pub fn holds_only(&self, (class, name): &Member, is_wanted: impl Fn(TypeId) -> bool) -> bool {
        let is_array = self.field(*class, name).is_some_and(|field| self[field.class].name.ends_with("[]"));
        let fits = |&element: &TypeId| is_wanted(element) && (is_array || !is_primitive(&self[element].name));
        self[*class].elements.get(name).is_some_and(|elements| elements.iter().all(fits))
    }
}
