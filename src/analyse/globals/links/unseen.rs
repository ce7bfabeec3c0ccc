//! Where `Services` is not at hand: the globals that it must supply, and whose classes could share an object.

use std::collections::BTreeSet;

use super::Node;
use crate::analyse::effects::Effect;
use crate::analyse::globals::statics::Statics;
use crate::analyse::items::Items;
use crate::analyse::rules::Rule;
use crate::analyse::types::{TypeId, Types, jdk};
use crate::drl::syntax::TypeForm;
use crate::project::Project;

pub fn suspects(project: &Project, items: &Items, statics: &Statics, rules: &[Rule]) -> Vec<Node> {
    let types = statics.types;
    let effects: BTreeSet<&Effect> = rules.iter().flat_map(|rule| rule.effects.all.keys()).collect();
    let is_supplied = |name: &str, class: TypeId| {
        let has = |effect: fn(String) -> Effect| effects.contains(&effect(name.to_owned()));
        let is_filled = jdk::is_collection(&types[class].name) && (has(Effect::Append) || has(Effect::ChangeState));
        let is_given = project.data.globals.get(name).is_some_and(|spec| spec.value.is_some() || spec.drain);
        let is_session = jdk::is_whole_session(&types[class].name).is_some();
        has(Effect::Mention) && !(is_filled || is_given || is_session || types.is_inert(class))
    };
    let supplied: Vec<_> = items.globals.iter().filter(|&(name, &class)| is_supplied(name, class)).collect();
    let held: BTreeSet<TypeId> = supplied.iter().flat_map(|&(_, &class)| can_be_given(statics, class)).collect();
    let is_suspect = |class: TypeId| {
        let is_held = types.ancestors(class).iter().any(|class| held.contains(class));
        is_held || held.contains(&Types::OBJECT) || !can_be_given(statics, class).is_empty()
    };
    let suspects = supplied.into_iter().filter(|&(_, &class)| is_suspect(class));
    suspects.map(|(&name, _)| Node::Global(name.to_owned())).collect()
}

/// The classes of the objects with state that can be put into an instance; `Object` for any.
fn can_be_given(statics: &Statics, class: TypeId) -> Vec<TypeId> {
    let types = statics.types;
    if types[class].is_jdk() && !types[class].name.starts_with("java.util.function.") {
        return Vec::new();
    }
    let mut found = Vec::new();
    for owner in types.ancestors(class).into_iter().filter(|&owner| owner == class || !types[owner].is_jdk()) {
        if !types[owner].is_source() || types[class].form == TypeForm::Abstract {
            return vec![Types::OBJECT];
        }
        let mut parameters = types.own_methods(owner).flat_map(|(_, method)| &method.parameters);
        let takes_objects = types[owner].uses_lombok
            || !types[owner].field_order.is_empty()
            || parameters
                .any(|parameter| parameter.class.as_ref().is_none_or(|class| !statics.names_inert(owner, &class.text)));
        let fields =
            types[owner].fields.values().filter(|field| !field.is_static && (takes_objects || !field.is_final));
        found.extend(fields.map(|field| field.class).filter(|&class| !types.is_inert(class)));
    }
    found
}
