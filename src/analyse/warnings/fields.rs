//! Constraints on a field that the class does not have, which Drools would reject only when the bundle is built.

use std::collections::BTreeSet;

use super::typing::{Typing, each_constraint};
use crate::analyse::findings::unless_flooded;
use crate::analyse::items::Items;
use crate::analyse::types::{TypeId, Types, fields};
use crate::diagnostic::{Diagnostic, some_of};
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::TypeForm;
use crate::project::Project;

pub fn check(project: &Project, items: &Items, types: &Types, out: &mut Vec<Diagnostic>) {
    if project.diagnostics.iter().any(|found| matches!(found.code, "java-source" | "syntax")) {
        return;
    }
    let mut bound = BTreeSet::from(["this", "class"]);
    items.rules.iter().for_each(|rule| fields::add_variables(rule.item.conditions(), &mut bound));
    items.queries.values().flatten().for_each(|query| fields::add_variables(&query.item.conditions, &mut bound));
    let mut reported = 0;
    each_constraint(items, types, |owner, typing, constraint| {
        let mut pending = vec![constraint];
        while let Some(value) = pending.pop() {
            // Within these a name may be a member of something else, and a path with a capital may begin at a package.
            let is_a_classs =
                value.path().is_some_and(|path| path.split('.').any(|part| part.starts_with(char::is_uppercase)));
            if is_a_classs
                || matches!(value.kind, ExprKind::Inside { .. } | ExprKind::Lambda { .. } | ExprKind::Switch(_))
            {
                continue;
            }
            pending.extend(value.parts());
            let Some((class, name)) = missing(typing, value).filter(|(_, name)| !bound.contains(name)) else {
                continue;
            };
            let known: Vec<&str> =
                types.fields(class).filter(|(_, field)| !field.is_static).map(|(name, _)| name.as_str()).collect();
            let message = format!(
                "{owner} tests `{name}`, but `{}` has no such field, so the bundle will not build",
                types.simple_name(class)
            );
            let warning = Diagnostic::warning("unknown-field", value.span, message);
            let warning = if known.is_empty() { warning } else { warning.help(format!("it has {}", some_of(&known))) };
            out.push(warning.suggest(name, unless_flooded(reported, known.into_iter())));
            reported += 1;
        }
    });
}

/// The class and the name, if the expression takes a property that the class is sure to lack.
fn missing<'e>(typing: &Typing, value: &'e Expr) -> Option<(TypeId, &'e str)> {
    let (class, name) = match &value.kind {
        ExprKind::Name(name) if !typing.knows(name) => (typing.this()?, name),
        ExprKind::Field(owner, name) => (typing.of(owner).id?, name),
        _ => return None,
    };
    let types = typing.types;
    let is_described = |&id: &TypeId| {
        let is_marker =
            matches!(&*types[id].name, "java.io.Serializable" | "java.lang.Comparable" | "java.lang.Cloneable");
        let is_whole = types[id].is_described() && !types[id].uses_lombok && types[id].form != TypeForm::Enum;
        // What an interface in a jar asks for is not kept.
        is_marker || is_whole && !(types[id].is_outlined && types[id].form == TypeForm::Abstract)
    };
    let but_for_its_capital = |own: &str| own.eq_ignore_ascii_case(name) && own.get(1..) == name.get(1..);
    let is_there =
        fields::has_property(types, class, name) || types.fields(class).any(|(own, _)| but_for_its_capital(own));
    let is_sure = name.starts_with(char::is_lowercase) && types.ancestors(class).iter().all(is_described);
    (is_sure && !is_there).then_some((class, name))
}
