//! Edits of `cluster.json`: its machines, and the handlers that are pinned to them.

use jsonc_parser::cst::{CstArray, CstNode, CstObject, CstObjectProp};
use serde_json::{Value, json};

use super::Outcome;
use super::document::{self, Documents, as_object, name_of, row, text_at, verbatim};
use crate::analyse::Analysis;
use crate::plan::ASSUMED_MACHINES;
use crate::project::cluster::{Cluster, MOST_MACHINES, equal_machines};
use crate::project::{Files, Project, paper};

const HOME: &str = "cluster.json";
const KEYS: [&str; 3] = ["machines", paper::MACHINES[0], paper::MACHINES[1]];

pub fn names(cluster: &Cluster) -> Vec<String> {
    let machines = if cluster.machines.is_empty() { &equal_machines(ASSUMED_MACHINES) } else { &cluster.machines };
    machines.iter().map(|machine| machine.name.clone()).collect()
}

fn position(cluster: &Cluster, machine: &str) -> Outcome<usize> {
    names(cluster).iter().position(|name| name == machine).ok_or_else(|| format!("there is no machine `{machine}`"))
}

fn property(documents: &mut Documents) -> CstObjectProp {
    documents
        .find(&KEYS)
        .unwrap_or_else(|| documents.file(HOME).append(KEYS[0], verbatim(ASSUMED_MACHINES.to_string())))
}

/// The machines as a list in which each has its name, since one without is named after its place.
fn list(documents: &mut Documents, cluster: &Cluster) -> Outcome<CstArray> {
    let (given, names) = (property(documents), names(cluster));
    if given.array_value().is_none_or(|list| list.elements().is_empty()) {
        let key = given.decoded_name().unwrap_or_default();
        given.set_value(Vec::<bool>::new().into());
        documents.append(&key, HOME, names.iter().map(|name| row(&[("name", json!(name))])).collect());
    }
    let list = property(documents).array_value_or_set();
    if list.elements().len() != names.len() {
        return Err("the machines cannot be read; mend them first".to_owned());
    }
    for (entry, name) in list.elements().iter().zip(names).filter(|(entry, _)| name_of(entry).is_none()) {
        entry.as_object().inspect(|object| document::set(object, "name", &name.into()));
    }
    Ok(list)
}

pub fn set(documents: &mut Documents, cluster: &Cluster, machine: &str, key: &str, value: &Value) -> Outcome {
    let index = position(cluster, machine)?;
    let object = as_object(&list(documents, cluster)?.elements()[index]);
    document::set(&object.ok_or_else(|| format!("`{machine}` cannot be read; mend it first"))?, key, value);
    if key == "name" {
        pinned_to(documents, |name| name == machine).iter().for_each(|handler| document::set(handler, "on", value));
    }
    Ok(())
}

/// Handlers that were pinned to it are set free.
pub fn remove(documents: &mut Documents, cluster: &Cluster, machine: &str) -> Outcome {
    let index = position(cluster, machine)?;
    if names(cluster).len() == 1 {
        return Err("the last machine cannot be removed".to_owned());
    }
    list(documents, cluster)?.elements().swap_remove(index).remove();
    pinned_to(documents, |name| name == machine).into_iter().for_each(set_free);
    Ok(())
}

/// Puts so many equal machines in place of all, as `--machines` does.
pub fn replace(documents: &mut Documents, count: usize) -> Outcome {
    property(documents).set_value(verbatim(count.to_string()));
    Ok(())
}

/// Takes machines from the end, or adds copies of the last.
pub fn resize(documents: &mut Documents, cluster: &Cluster, count: usize) -> Outcome {
    if !(1..=MOST_MACHINES).contains(&count) {
        return Err(format!("there must be 1 to {MOST_MACHINES} machines"));
    }
    let (given, names) = (property(documents), names(cluster));
    match given.array_value().zip(cluster.machines.last()) {
        Some((list, last)) => {
            list.elements().into_iter().skip(count).for_each(CstNode::remove);
            let fresh = (names.len() + 1..).map(|number| format!("m{number}")).filter(|name| !names.contains(name));
            let copies = fresh.take(count.saturating_sub(names.len())).map(|name| {
                row(&[
                    ("name", name.into()),
                    ("cores", (last.cores != 1).then_some(last.cores).into()),
                    ("speed", (last.speed != 1.0).then_some(last.speed).into()),
                    ("memory_mb", last.memory_mb.into()),
                ])
            });
            documents.append(&given.decoded_name().unwrap_or_default(), HOME, copies.collect());
        }
        None => given.set_value(verbatim(count.to_string())),
    }
    pinned_to(documents, |name| names.iter().skip(count).any(|gone| gone == name)).into_iter().for_each(set_free);
    Ok(())
}

/// Pins the rule's handler to a machine, or sets it free.
pub fn pin(documents: &mut Documents, files: &Files, rule: &str, machine: Option<&str>) -> Outcome {
    let project = Project::read(files);
    machine.map(|machine| position(&project.cluster, machine)).transpose()?;
    let analysis = Analysis::of(&project);
    let id = analysis.rule_named(rule).ok_or_else(|| format!("no rule is named \"{rule}\""))?;
    let handler = &analysis.handlers[analysis.rules[id.0].handler.0];
    let is_its = |entry: &CstNode| {
        name_of(entry)
            .is_some_and(|name| handler.specs.iter().any(|&at| project.cluster.handlers[at].name.text == name))
    };
    let mut entries = documents.entries("handlers").into_iter().filter(is_its).filter_map(|entry| entry.as_object());
    if let Some(machine) = machine {
        match entries.next() {
            Some(first) => document::set(&first, "on", &machine.into()),
            None => {
                let member = as_pattern(&analysis.rules[handler.rules[0].0].name);
                let entry = row(&[("name", json!(handler.name)), ("rules", json!([member])), ("on", machine.into())]);
                documents.append("handlers", HOME, vec![entry]);
                return Ok(());
            }
        }
    }
    entries.filter(|entry| entry.get("on").is_some()).for_each(set_free);
    Ok(())
}

/// In `rules` a star stands for any text, and would tie other rules to this one.
fn as_pattern(rule: &str) -> String {
    rule.replace('*', "\\*")
}

fn pinned_to(documents: &Documents, is_meant: impl Fn(&str) -> bool) -> Vec<CstObject> {
    let handlers = documents.entries("handlers").into_iter().filter_map(|entry| entry.as_object());
    handlers.filter(|handler| text_at(handler, "on").is_some_and(|machine| is_meant(&machine))).collect()
}

/// An entry that did nothing but pin goes with its pin, unless another one names it.
fn set_free(handler: CstObject) {
    document::set(&handler, "on", &Value::Null);
    let name = text_at(&handler, "name");
    let rules: Vec<_> = handler.array_value("rules").iter().flat_map(CstArray::elements).collect();
    let is_bare = handler.properties().len() == 2
        && matches!(&rules[..], [only] if document::text_of(only) == name.as_deref().map(as_pattern));
    let others = handler.parent().into_iter().flat_map(|list| list.children()).filter_map(|entry| entry.as_object());
    let limits = others.filter_map(|other| other.get("apart_from")?.value());
    let is_named =
        limits.flat_map(|value| value.children().into_iter().chain([value])).any(|at| document::text_of(&at) == name);
    if is_bare && !is_named {
        handler.remove();
    }
}
