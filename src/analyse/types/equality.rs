//! What two objects must have in common when their `equals` takes them for one.

use std::collections::BTreeSet;

use super::{Provenance, TypeId, Types, fields, properties};
use crate::drl::code::{Expr, ExprKind, Function, Statement};
use crate::drl::syntax::{Field, TypeDeclaration};

/// The fields that the class's own `equals` is sure to compare; `None` if it has none.
pub fn compared(class: &TypeDeclaration, provenance: Provenance) -> Option<BTreeSet<String>> {
    let fields_where = |is_meant: &dyn Fn(&Field) -> bool| -> BTreeSet<String> {
        class.fields.iter().filter(|field| !field.is_static && is_meant(field)).map(|own| own.name.clone()).collect()
    };
    let has = |field: &Field, name: &str| field.annotations.iter().any(|annotation| annotation.name == name);
    if provenance == Provenance::Declared {
        return Some(fields_where(&|field| has(field, "key"))).filter(|keys| !keys.is_empty());
    }
    if let Some(own) = class.methods.iter().find(|method| method.name.text == "equals" && method.takes(1)) {
        return Some(compared_by(own));
    }
    let named = |name: &str| class.annotations.iter().find(|annotation| annotation.name == name && class.uses_lombok);
    let Some(lombok) = named("equalsandhashcode").or(named("data")).or(named("value")) else {
        return class.is_record.then(|| fields_where(&|_| true));
    };
    let lists = |field: &Field| lombok.value.contains(&format!("\"{}\"", field.name));
    let option = |name: &str| lombok.value.split(|c: char| !c.is_alphanumeric()).any(|word| word == name);
    Some(fields_where(&|field| match () {
        () if option("of") => lists(field),
        () if option("onlyExplicitlyIncluded") => has(field, "include"),
        () => !(field.is_transient || lists(field) || has(field, "exclude")),
    }))
}

/// In the forms that people and their editors write: tests that return false, and a last `return` of `&&`s.
fn compared_by(equals: &Function) -> BTreeSet<String> {
    let (statements, mut found) = (equals.statements(), BTreeSet::new());
    let Some((Statement::Return(last), earlier)) = statements.split_last() else { return found };
    add_equal(last, true, &mut found);
    for (index, statement) in earlier.iter().enumerate() {
        let Statement::Return(value) = statement else { continue };
        let (ExprKind::Constant, Some(Statement::Test(test))) = (&value.kind, earlier[..index].last()) else {
            return BTreeSet::new();
        };
        if value.span.end - value.span.start == "false".len() {
            add_equal(test, false, &mut found);
        } else if !test.parts().iter().any(|side| side.name() == Some("this")) {
            return BTreeSet::new();
        }
    }
    found
}

/// Adds the fields that are equal in both objects if the test gives this answer.
fn add_equal(test: &Expr, answer: bool, found: &mut BTreeSet<String>) {
    let sides = match &test.kind {
        ExprKind::Not(inner) => return add_equal(inner, !answer, found),
        ExprKind::And(parts) if answer => return parts.iter().for_each(|part| add_equal(part, answer, found)),
        ExprKind::Or(parts) if !answer => return parts.iter().for_each(|part| add_equal(part, answer, found)),
        // `id != null ? id.equals(other.id) : other.id == null`
        ExprKind::Choice(parts) => return parts[1..].iter().for_each(|part| add_equal(part, answer, found)),
        _ => test.equated().filter(|&(.., holds)| holds == answer),
    };
    let field = |side: &Expr| match &side.kind {
        ExprKind::Field(_, name) | ExprKind::Name(name) => Some(name.clone()),
        ExprKind::Call { name, arguments, .. } if arguments.is_empty() => fields::property(name, "get"),
        _ => None,
    };
    found.extend(sides.and_then(|(one, other, _)| field(one).filter(|name| Some(name) == field(other).as_ref())));
}

/// Whether two instances of the class, or of its subclasses, can be equal without being the same.
pub fn is_by_value(types: &Types, class: TypeId) -> bool {
    types.descendants(class).into_iter().any(|class| of(types, class).is_some())
}

/// Whether equal instances of the class have equal values at this path.
pub fn implies(types: &Types, class: TypeId, path: &str) -> bool {
    if !is_by_value(types, class) {
        return true;
    }
    let (name, rest) = path.split_once('.').map_or((path, None), |(name, rest)| (name, Some(rest)));
    let Some(property) = properties::find(types, class, name) else { return false };
    let is_compared = |class| {
        of(types, class).is_none_or(|compared| property.inputs.iter().all(|(_, field)| compared.contains(field)))
    };
    types.descendants(class).into_iter().all(is_compared)
        && rest.is_none_or(|rest| implies(types, property.class, rest))
}

/// The class and those of its supertypes that have or inherit an `equals`.
pub fn owners(types: &Types, class: TypeId) -> impl Iterator<Item = TypeId> {
    types.ancestors(class).into_iter().filter(|&class| of(types, class).is_some())
}

/// Those of the `equals` that the class has or inherits. Of one in a jar or the JDK, nothing is known.
fn of(types: &Types, class: TypeId) -> Option<&BTreeSet<String>> {
    static UNKNOWN: BTreeSet<String> = BTreeSet::new();
    types.inherited(class, |own| match own.provenance {
        Provenance::Unseen => Some(&UNKNOWN),
        Provenance::Jdk if !own.name.ends_with(".Serializable") && !own.name.ends_with(".Comparable") => Some(&UNKNOWN),
        _ => own.compared.as_ref(),
    })
}
