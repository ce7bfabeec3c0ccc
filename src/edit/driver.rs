//! Edits of what `data.json` says about the driver: session settings, bases, hooks and globals.

use jsonc_parser::cst::{CstNode, CstObject};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Outcome;
use super::cells;
use super::document::{self, Documents, name_of, row, verbatim};
use super::streams::HOME;
use crate::project::Project;

/// More files than this are given as the project's folder, if they are all that it has.
const MOST_LISTED_FILES: usize = 8;

/// A base by its name, or the project's own settings, which bases inherit.
pub type Scope = Option<String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum DriverEdit {
    SetSession { scope: Scope, key: String, value: String },
    AddBase { name: String },
    RemoveBase { name: String },
    AddHook { scope: Scope, class: String },
    SetHook { scope: Scope, index: usize, key: String, value: String },
    RemoveHook { scope: Scope, index: usize },
    SetGlobal { global: String, key: String, value: String },
}

pub(super) fn apply(documents: &mut Documents, project: &Project, edit: &DriverEdit) -> Outcome {
    match edit {
        DriverEdit::SetSession { scope, key, value } => {
            document::set(&holder(documents, project, scope, key)?, key, &cells::parse(key, value)?);
        }
        DriverEdit::AddBase { name } => add_base(documents, project, cells::parse("name", name)?),
        DriverEdit::RemoveBase { name } => {
            base(documents, name).ok_or_else(|| format!("{HOME} has no base `{name}`"))?.remove();
            drop_if_empty(&documents.holder("bases", HOME), "bases");
        }
        DriverEdit::AddHook { scope, class } => {
            let hook = row(&[("class", cells::parse("class", class)?), ("at", "start".into())]);
            holder(documents, project, scope, "hooks")?.array_value_or_set("hooks").append(verbatim(hook));
        }
        DriverEdit::SetHook { scope, index, key, value } => {
            let hook = hook(&holder(documents, project, scope, "hooks")?, *index)?;
            document::set(&hook, key, &cells::parse(key, value)?);
            // A tick needs its period, and nothing else may have one.
            if key == "at" && (value == "tick") != hook.get("every").is_some() {
                document::set(&hook, "every", &(value == "tick").then_some("1m").into());
            }
        }
        DriverEdit::RemoveHook { scope, index } => {
            let holder = holder(documents, project, scope, "hooks")?;
            hook(&holder, *index)?.remove();
            drop_if_empty(&holder, "hooks");
        }
        DriverEdit::SetGlobal { global, key, value } => set_global(documents, global, key, value.trim())?,
    }
    Ok(())
}

pub(super) fn base(documents: &Documents, name: &str) -> Option<CstObject> {
    documents.entries("bases").iter().find(|entry| name_of(entry).as_deref() == Some(name))?.as_object()
}

/// The object that has the key, or is to get it. A base of `kmodule.xml` gets an entry that adds to it.
fn holder(documents: &mut Documents, project: &Project, scope: &Scope, key: &str) -> Outcome<CstObject> {
    let Some(name) = scope else { return Ok(documents.holder(key, HOME)) };
    if base(documents, name).is_none() && project.bases.iter().any(|base| base.span.is_some() && base.name == *name) {
        documents.append("bases", HOME, vec![row(&[("name", name.as_str().into())])]);
    }
    base(documents, name).ok_or_else(|| format!("there is no base `{name}`"))
}

fn hook(holder: &CstObject, index: usize) -> Outcome<CstObject> {
    let hooks = holder.array_value("hooks").map(|hooks| hooks.elements()).unwrap_or_default();
    hooks.get(index).and_then(CstNode::as_object).ok_or_else(|| "that hook is no longer there".to_owned())
}

fn drop_if_empty(holder: &CstObject, key: &str) {
    let is_empty_list = holder.array_value(key).is_some_and(|list| list.elements().is_empty());
    if is_empty_list || holder.object_value(key).is_some_and(|object| object.properties().is_empty()) {
        document::set(holder, key, &Value::Null);
    }
}

/// It takes the rule files that no base has yet.
fn add_base(documents: &mut Documents, project: &Project, name: Value) {
    let named = || project.bases.iter().filter(|base| base.span.is_some());
    let all = Vec::from_iter(project.rule_files.iter().map(|file| file.file).chain(project.unused.iter().copied()));
    let all = all.iter().map(|&file| project.sources.file(file).path.as_str());
    let free = all.clone().enumerate().filter(|(index, _)| named().all(|base| !base.files.contains(index)));
    let files = match free.map(|(_, path)| path).collect::<Vec<_>>() {
        free if free.is_empty() => all.rev().take(1).collect(),
        free if free.len() > MOST_LISTED_FILES && free.len() == all.len() => vec!["."],
        free => free,
    };
    // `kmodule.xml` counts only while some entry leaves its files to it.
    let kept = named().next().filter(|_| project.data.bases.is_empty());
    let kept = kept.map(|base| row(&[("name", base.name.as_str().into())]));
    let added = row(&[("name", name), ("files", files.into())]);
    documents.append("bases", HOME, kept.into_iter().chain([added]).collect());
}

fn set_global(documents: &mut Documents, global: &str, key: &str, typed: &str) -> Outcome {
    let json = match key {
        _ if typed.is_empty() => None,
        "value" => Some(cells::json_of(typed)?),
        _ => Some(document::one_line(&cells::parse(key, typed)?)),
    };
    let top = documents.holder("globals", HOME);
    let globals = top.object_value_or_set("globals");
    match (globals.object_value(global), json) {
        (Some(entry), Some(json)) => document::put(&entry, key, verbatim(json)),
        (None, Some(json)) => document::put(&globals, global, verbatim(format!("{{{}: {json}}}", Value::from(key)))),
        (Some(entry), None) => document::set(&entry, key, &Value::Null),
        (None, None) => {}
    }
    drop_if_empty(&globals, global);
    drop_if_empty(&top, "globals");
    Ok(())
}
