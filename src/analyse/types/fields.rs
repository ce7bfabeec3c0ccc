//! Plain fields: those that Drools and the runtime's router are sure to read alike, and how a rule names them.

use std::collections::BTreeSet;

use super::jdk::simple_name;
use super::{Provenance, TypeId, Types};
use crate::drl::code::{Expr, ExprKind, Function, Statement};
use crate::drl::syntax::{Accumulate, Condition, Pattern, PatternSource, TypeForm};

/// What a field holds. Drools coerces between kinds, in ways that nothing here relies on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Text,
    Flag,
    Enum(TypeId),
    Whole {
        bits: u32,
    },
    Double,
    Float,
    /// A `char`, a `UUID` or a `LocalDate`.
    Other(&'static str),
}

impl Kind {
    /// Whether two values are equal exactly when they are written alike.
    pub fn can_be_key(self) -> bool {
        !matches!(self, Self::Double | Self::Float)
    }
}

/// The kind of a field of this class and of all that a stream of it can bring, unless a getter computes it.
pub fn plain(types: &Types, class: TypeId, name: &str) -> Option<Kind> {
    let Some(&first) = types[class].built_as.first() else { return plain_in(types, class, name) };
    plain_in(types, first, name).filter(|_| types[class].plain_in_all.contains(name) && !types[class].is_disputed)
}

/// The properties of a stream's class that are plain, and of one kind, in all that it is built as.
pub fn plain_in_all(types: &Types, class: TypeId) -> BTreeSet<String> {
    let built = types.built(class);
    let is_alike = |name: &&String| {
        let kind = plain_in(types, built[0], name);
        kind.is_some()
            && has_property(types, class, name)
            && built.iter().all(|&other| plain_in(types, other, name) == kind)
    };
    types.fields(built[0]).map(|(name, _)| name).filter(is_alike).cloned().collect()
}

fn plain_in(types: &Types, class: TypeId, name: &str) -> Option<Kind> {
    let held = types.field(class, name).filter(|field| !field.is_static && !types[class].is_disputed)?.class;
    let returns_field = |getter: &Function| {
        let is_same_class =
            getter.returns.as_ref().is_some_and(|class| simple_name(&class.text) == types.simple_name(held));
        getter.body.as_ref().is_none_or(|body| match body.statements.as_deref() {
            Some([Statement::Return(value)]) => is_same_class && own_field(value) == Some(name),
            _ => false,
        })
    };
    // Where one field hides another, a pattern on the supertype reads the hidden one.
    let owners = types.ancestors(class).into_iter().filter(|&class| types[class].fields.contains_key(name));
    let is_hidden = owners.filter(|&class| types[class].is_source() || types[class].is_outlined).count() > 1;
    if is_hidden || is_opaque(types, types.ancestors(class), name) || !getters(types, class, name).all(returns_field) {
        return None;
    }
    kind_of(types, held)
}

/// Whether one of these classes is in a jar, and has a getter there that computes the property.
pub fn is_opaque(types: &Types, classes: impl IntoIterator<Item = TypeId>, name: &str) -> bool {
    classes.into_iter().flat_map(|class| &types[class].opaque_getters).any(|method| is_getter(method, name))
}

/// Whether it does nothing but return the field that it is named after.
pub fn returns_its_field(method: &Function) -> bool {
    matches!(method.statements(), [Statement::Return(value)] if own_field(value).is_some_and(|name| is_getter(method, name)))
}

/// That of a field of this class.
pub fn kind_of(types: &Types, held: TypeId) -> Option<Kind> {
    if types[held].form == TypeForm::Enum {
        return Some(Kind::Enum(held));
    }
    match (types[held].provenance, types.simple_name(held)) {
        (Provenance::Jdk, "String") => Some(Kind::Text),
        (Provenance::Jdk, "boolean" | "Boolean") => Some(Kind::Flag),
        (Provenance::Jdk, "byte" | "Byte") => Some(Kind::Whole { bits: 8 }),
        (Provenance::Jdk, "short" | "Short") => Some(Kind::Whole { bits: 16 }),
        (Provenance::Jdk, "int" | "Integer") => Some(Kind::Whole { bits: 32 }),
        (Provenance::Jdk, "long" | "Long") => Some(Kind::Whole { bits: 64 }),
        (Provenance::Jdk, "double" | "Double") => Some(Kind::Double),
        (Provenance::Jdk, "float" | "Float") => Some(Kind::Float),
        (Provenance::Jdk, "char" | "Character") => Some(Kind::Other("char")),
        (Provenance::Jdk, "UUID") => Some(Kind::Other("UUID")),
        (Provenance::Jdk, "LocalDate") => Some(Kind::Other("LocalDate")),
        _ => None,
    }
}

/// Whether a sum of the field's values is the same in any order.
pub fn adds_exactly(types: &Types, class: TypeId, name: &str) -> bool {
    let is_big = |held: TypeId| matches!(types.simple_name(held), "BigDecimal" | "BigInteger");
    matches!(plain(types, class, name), Some(Kind::Whole { .. }))
        || types.field(class, name).is_some_and(|field| is_big(field.class))
}

/// Whether a pattern on this class takes the name for a property.
pub fn has_property(types: &Types, class: TypeId, name: &str) -> bool {
    types.field(class, name).is_some()
        || getters(types, class, name).next().is_some()
        || is_opaque(types, types.ancestors(class), name)
}

fn getters<'a>(types: &'a Types, class: TypeId, field: &'a str) -> impl Iterator<Item = &'a Function> {
    types.methods(class).map(|(_, method)| &**method).filter(move |method| is_getter(method, field))
}

/// Whether a constraint may call the method for this property.
pub fn is_getter(method: &Function, property: &str) -> bool {
    let name = &method.name.text;
    let rest = name.strip_prefix("get").or(name.strip_prefix("is"));
    method.parameters.is_empty() && (name == property || rest.is_some_and(|rest| rest.eq_ignore_ascii_case(property)))
}

/// The property that an accessor with this prefix is named after: `speed` for `getSpeed`.
pub fn property(accessor: &str, prefix: &str) -> Option<String> {
    let mut rest = accessor.strip_prefix(prefix)?.chars();
    Some(rest.next().filter(|first| first.is_uppercase())?.to_lowercase().chain(rest).collect())
}

/// `speed` or `this.speed`.
pub fn own_field(value: &Expr) -> Option<&str> {
    match &value.kind {
        ExprKind::Field(target, name) if target.name() == Some("this") => Some(name),
        _ => value.name(),
    }
}

/// The owner and the property in `$a.place.speed` or `$a.getSpeed()`; no owner for a pattern's own fact.
pub fn step(value: &Expr) -> Option<(Option<&Expr>, String)> {
    let (target, field) = match &value.kind {
        ExprKind::Name(name) => (None, name.clone()),
        ExprKind::Field(target, name) => (Some(&**target), name.clone()),
        ExprKind::Call { target, name, arguments } if arguments.is_empty() => {
            (target.as_deref(), property(name, "get").or_else(|| property(name, "is")).unwrap_or_else(|| name.clone()))
        }
        _ => return None,
    };
    Some((target.filter(|target| target.name() != Some("this")), field))
}

/// The same, where the owner is a variable.
pub fn access(value: &Expr) -> Option<(Option<&str>, String)> {
    match step(value)? {
        (Some(owner), field) => Some((Some(owner.name()?), field)),
        (None, field) => Some((None, field)),
    }
}

/// Adds every name that the conditions may bind. Where one is a field's name too, it is unclear which is meant.
pub fn add_variables<'a>(conditions: &'a [Condition], names: &mut BTreeSet<&'a str>) {
    for condition in conditions {
        match condition {
            Condition::Pattern(pattern) => add_own_variables(pattern, names),
            Condition::Accumulate(accumulate) => add_results(accumulate, names),
            _ => add_variables(condition.parts(), names),
        }
    }
}

pub fn add_own_variables<'a>(pattern: &'a Pattern, names: &mut BTreeSet<&'a str>) {
    names.extend(pattern.binding.as_deref());
    names.extend(pattern.positional.iter().filter_map(own_field));
    pattern.positional.iter().chain(&pattern.constraints).for_each(|part| add_bindings(part, names));
    match &pattern.source {
        PatternSource::Collect(input) => add_variables(std::slice::from_ref(input), names),
        PatternSource::Accumulate(accumulate) => add_results(accumulate, names),
        _ => {}
    }
}

fn add_results<'a>(accumulate: &'a Accumulate, names: &mut BTreeSet<&'a str>) {
    add_variables(std::slice::from_ref(&accumulate.input), names);
    accumulate.functions.iter().for_each(|function| add_bindings(function, names));
}

fn add_bindings<'a>(constraint: &'a Expr, names: &mut BTreeSet<&'a str>) {
    match &constraint.kind {
        ExprKind::Bind(name, _) => _ = names.insert(name),
        ExprKind::Compare { left: Some(inner), .. } | ExprKind::Not(inner) => add_bindings(inner, names),
        ExprKind::And(parts) | ExprKind::Or(parts) | ExprKind::Inside { body: parts, .. } => {
            parts.iter().for_each(|part| add_bindings(part, names));
        }
        _ => {}
    }
}
