//! Which fields the rules of the whole project can read, so that a record may lack the others under every plan.
//!
//! An object is followed from the pattern that matches it. Wherever it is lost from sight, all its fields count as read.

mod code;
mod members;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::bases::RuleBase;
use super::effects::Effect;
use super::merge::Analysis;
use super::types::fields::{own_field, property};
use super::types::{TypeId, Types};
use crate::drl::code::{ExprKind, Function, Statement};
use crate::drl::syntax::TypeForm;
use crate::drl::{self, java};
use crate::project::Project;
use code::Follower;

/// Of one class. A field in neither set may be read.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct FieldReads {
    /// A rule reads them by name, and none sets them.
    pub named: BTreeSet<String>,
    /// No rule can tell their values.
    pub unread: BTreeSet<String>,
}

/// What one base does. Each entry holds for the subtypes of its class too.
#[derive(Default)]
struct Marks {
    named: BTreeMap<TypeId, BTreeSet<String>>,
    written: BTreeMap<TypeId, BTreeSet<String>>,
    /// Read by the runtime, by Drools or by the class itself.
    implied: BTreeMap<TypeId, BTreeSet<String>>,
    lost: BTreeSet<TypeId>,
    is_all_lost: bool,
}

/// By the qualified name of the class.
pub fn of(project: &Project, analysis: &Analysis) -> BTreeMap<String, FieldReads> {
    let mut all = BTreeMap::<String, FieldReads>::new();
    for base in &analysis.bases {
        let (types, marks) = follow(project, base);
        for class in types.ids().filter(|&id| !types[id].is_jdk() && !types.is_value(id)) {
            let own = marks.of(project, &types, class);
            let is_defined = !types[class].is_unseen();
            match all.get_mut(&types[class].name) {
                Some(earlier) => {
                    earlier.unread.retain(|field| own.unread.contains(field));
                    earlier.named.extend(own.named);
                }
                None if is_defined || !own.named.is_empty() => _ = all.insert(types[class].name.clone(), own),
                None => {}
            }
        }
    }
    all.retain(|_, reads| *reads != FieldReads::default());
    all
}

fn follow(project: &Project, base: &RuleBase) -> (Types, Marks) {
    let mut follower = Follower::new(project, base);
    follower.rules();
    let shard_keys = project.cluster.handlers.iter().flat_map(|handler| &handler.shard_by).flat_map(|key| &key.fields);
    let shard_keys: BTreeSet<&str> = shard_keys.map(|(_, field)| field.text.as_str()).collect();
    for stream in &base.streams.list {
        let keys = stream.spec.key.iter().map(|key| key.text.as_str()).chain(shard_keys.iter().copied());
        stream.time.as_deref().into_iter().chain(keys).for_each(|path| follower.imply(stream.facts.class, path));
    }
    for class in base.types.ids() {
        if let Some(timestamp) = &base.types[class].timestamp {
            drl::words(timestamp).for_each(|word| follower.imply(class, word));
        }
        if base.types[class].has_duration {
            follower.lose([class]);
        }
    }
    // Drools compares declared facts by these.
    for file in base.settings.rule_files(project) {
        for declared in &file.types {
            let class = follower.types.resolve(base.packages[&file.package], &declared.name.text);
            let keys = declared.fields.iter().filter(|field| field.annotations.iter().any(|note| note.name == "key"));
            keys.for_each(|field| follower.imply(class, &field.name));
        }
    }
    follower.lose(base.driver.outputs.iter().copied());
    let (types, mut marks) = follower.finish();
    let mut effects = base.rules.iter().flat_map(|rule| rule.effects.all.keys());
    marks.is_all_lost |= base.settings.equality
        || !base.driver.hooks.is_empty()
        || effects.any(|effect| matches!(effect, Effect::Anything(_)));
    (types, marks)
}

impl Marks {
    fn of(&self, project: &Project, types: &Types, class: TypeId) -> FieldReads {
        let ancestors = types.ancestors(class);
        let inherited = |marks: &BTreeMap<TypeId, BTreeSet<String>>| -> BTreeSet<String> {
            ancestors.iter().flat_map(|id| marks.get(id)).flatten().cloned().collect()
        };
        let (mut named, written) = (inherited(&self.named), inherited(&self.written));
        let computed = types.methods(class).flat_map(|(_, method)| computed_from(project, method));
        // An accessor does not show the case of its field's name.
        let read: BTreeSet<String> =
            named.iter().cloned().chain(inherited(&self.implied)).chain(computed).map(|n| n.to_lowercase()).collect();
        let is_unseen = ancestors.iter().any(|&id| types[id].is_unseen());
        let is_lost = self.is_all_lost || is_unseen || ancestors.iter().any(|id| self.lost.contains(id));
        let fields = types.fields(class).filter(|(_, field)| !field.is_static);
        let fields: BTreeSet<&String> = fields.map(|(name, _)| name).collect();
        named.retain(|name| !written.contains(name) && (is_unseen || fields.contains(name)));
        let is_built = types[class].form == TypeForm::Class;
        let unread = fields.into_iter().filter(|name| is_built && !is_lost && !read.contains(&name.to_lowercase()));
        FieldReads { named, unread: unread.cloned().collect() }
    }
}

/// A constructor or a setter that does more than store its values may make other fields from any that it names.
fn computed_from(project: &Project, method: &Function) -> Vec<String> {
    let own = property(&method.name.text, "set");
    let Some(body) = method.body.as_ref().filter(|_| own.is_some() || method.name.text == java::CONSTRUCTOR) else {
        return Vec::new();
    };
    let is_plain = |kind: &ExprKind| {
        matches!(kind, ExprKind::Name(_) | ExprKind::Number(_) | ExprKind::Text(_) | ExprKind::Constant)
    };
    let mut stored = BTreeSet::new();
    let mut only_stores = |statement: &Statement| match statement {
        Statement::Run(step) => match &step.kind {
            ExprKind::Assign(target, value) => {
                own_field(target).is_some() && is_plain(&value.kind) && value.path().is_none_or(|v| stored.insert(v))
            }
            ExprKind::Call { target: None, name, arguments } if name == "super" => {
                arguments.iter().all(|argument| is_plain(&argument.kind))
            }
            _ => false,
        },
        Statement::Return(value) => is_plain(&value.kind),
        _ => false,
    };
    if body.statements.as_ref().is_some_and(|statements| statements.iter().all(&mut only_stores)) {
        return Vec::new();
    }
    drl::words(project.sources.text(body.span)).map(str::to_owned).chain(own).collect()
}
