//! Which fields of the facts that a consequence inserts are copies of matched facts' fields.
//!
//! Only `new` with arguments, and setters in code without branches, are followed. The runtime checks each such fact.

use std::collections::BTreeMap;

use super::joins::{Bound, Slot, Variables, Walk};
use crate::analyse::types::{Facts, TypeId, Types, fields};
use crate::drl::code::{Expr, ExprKind, Function, Statement};
use crate::drl::java::CONSTRUCTOR;
use crate::source::Span;

/// The whole consequence is read for each insert.
const MOST_INSERTS: usize = 100;

/// By field.
type Copies = BTreeMap<String, Slot>;

/// Whether the insert at `site` is sure to copy into `field` a matched fact's field that `accepts`.
pub fn is_copied(walk: &Walk, site: (Span, TypeId), field: &str, accepts: impl Fn(&Facts, &str) -> bool) -> bool {
    let is_accepted = |slot: Slot| walk.facts(&slot).is_some_and(|facts| accepts(facts, &slot.1));
    let Ok(branches) = walk.branches() else { return false };
    let mut slots = branches.into_iter().map(|branch| copies(walk, site, branch.variables)?.remove(field));
    slots.all(|slot| slot.is_some_and(is_accepted))
}

/// For the insert at `site`, of exactly this class.
pub fn copies<'a>(walk: &Walk<'a>, (site, class): (Span, TypeId), mut variables: Variables<'a>) -> Option<Copies> {
    let Walk { tied, rule, .. } = *walk;
    let statements = tied.items.rules[rule.0].item.consequences().first()?.statements.as_ref()?;
    if tied.base.rules[rule.0].effects.insertions.len() > MOST_INSERTS {
        return None;
    }
    let types = &tied.base.types;
    let inserted = statements.iter().find_map(|statement| match statement {
        Statement::Run(Expr { kind: ExprKind::Call { name, arguments, .. }, span })
            if *span == site && name == "insert" =>
        {
            arguments.first()
        }
        _ => None,
    })?;
    let local = inserted.name();
    let mut made = None;
    let mut is_in = false;
    for statement in statements {
        let value = statement.value()?;
        let is_straight = matches!(statement, Statement::Run(_) | Statement::Local { .. });
        let may_assign =
            |part: &Expr| matches!(part.kind, ExprKind::Assign(..) | ExprKind::Lambda { .. } | ExprKind::Switch(_));
        if value.nested().any(may_assign) || (local.is_some() && !is_straight) {
            return None;
        }
        let names_local = |part: &Expr| local.is_some() && part.name() == local;
        let slot = |value: &Expr| walk.slot(value, None, &variables);
        match (statement, &value.kind) {
            (Statement::Local { name, .. }, _) if Some(name.as_str()) == local => {
                made = Some(constructed(types, class, value, slot)?);
            }
            _ if value.span == site => {
                is_in = true;
                made = made.or_else(|| constructed(types, class, inserted, slot));
            }
            (_, ExprKind::Call { target: Some(target), name, arguments }) if names_local(target) && !is_in => {
                let (field, [argument]) = (set_by(types, class, name)?, &arguments[..]) else { return None };
                let made = made.as_mut()?;
                made.remove(&field);
                made.extend(slot(argument).map(|slot| (field, slot)));
            }
            _ if value.nested().any(names_local) => return None,
            (Statement::Local { name, .. }, _) => {
                _ = variables.insert(name, slot(value).map_or(Bound::Other, Bound::Field));
            }
            (Statement::Each { name, .. }, _) => _ = variables.insert(name, Bound::Other),
            _ => {}
        }
    }
    made
}

fn constructed(types: &Types, class: TypeId, value: &Expr, slot: impl Fn(&Expr) -> Option<Slot>) -> Option<Copies> {
    let ExprKind::New { arguments, .. } = &value.kind else { return None };
    let written: Vec<&Function> = methods(types, class, CONSTRUCTOR).collect();
    let fitting: Vec<_> = written.iter().filter(|own| own.parameters.len() == arguments.len()).collect();
    let fields: Vec<Option<String>> = match fitting[..] {
        _ if arguments.is_empty() => Vec::new(),
        [only] => stored_by(only)?,
        [] if written.is_empty() => {
            let family = types.ancestors(class).into_iter().rev().map(|class| &types[class]);
            let family: Vec<_> = family.filter(|class| !class.fields.is_empty() || class.is_unseen()).collect();
            let is_known = family.iter().all(|class| !class.field_order.is_empty());
            let order: Vec<_> = family.iter().flat_map(|class| &class.field_order).cloned().map(Some).collect();
            (is_known && order.len() == arguments.len()).then_some(order)?
        }
        _ => return None,
    };
    Some(fields.into_iter().zip(arguments).filter_map(|(field, argument)| field.zip(slot(argument))).collect())
}

fn methods<'a>(types: &'a Types, class: TypeId, name: &'a str) -> impl Iterator<Item = &'a Function> {
    types[class].methods.iter().map(|method| &**method).filter(move |method| method.name.text == name)
}

/// The one field that a setter sets.
fn set_by(types: &Types, class: TypeId, setter: &str) -> Option<String> {
    let field = fields::property(setter, "set")?;
    let mut written = types.ancestors(class).into_iter().flat_map(|class| methods(types, class, setter));
    written.all(|method| stored_by(method) == Some(vec![Some(field.clone())])).then_some(field)
}

/// For each parameter the field that it goes to, if the method does nothing but store its parameters.
fn stored_by(method: &Function) -> Option<Vec<Option<String>>> {
    let place = |name: &str| method.parameters.iter().position(|parameter| parameter.name == name);
    let mut stored = vec![None; method.parameters.len()];
    for statement in method.body.as_ref()?.statements.as_ref()? {
        let Statement::Run(Expr { kind: ExprKind::Assign(target, value), .. }) = statement else { return None };
        let (field, parameter) = (fields::own_field(target)?.to_owned(), value.name()?);
        let is_parameter = target.name().and_then(place).is_some();
        if is_parameter || stored.contains(&Some(field.clone())) {
            return None;
        }
        stored[place(parameter)?] = Some(field);
    }
    Some(stored)
}
