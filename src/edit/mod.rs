//! Changes to a project's streams, machines and driver, made to the text of its JSON files.

mod cells;
pub(crate) mod document;
mod driver;
mod forms;
mod machines;
pub(crate) mod streams;
mod tables;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use document::Documents;
pub use driver::{DriverEdit, Scope};
pub use forms::{BaseForm, Fields, Forms, GlobalForm, SessionForm, forms};
use serde::{Deserialize, Serialize};
pub use tables::{MachineRow, StreamRow, Tables, tables};

use crate::project::{Files, Project, STATS};

/// The error is a sentence for the user.
type Outcome<T = ()> = Result<T, String>;

/// A `key` is one of the file's own, and a `value` is a table's cell as it was typed; an empty one removes the key.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Edit {
    SetStream { stream: String, key: String, value: String },
    AddStream { name: String },
    RemoveStream { stream: String },
    ScaleRate { stream: Option<String>, factor: f64 },
    SetMachine { machine: String, key: String, value: String },
    AddMachine,
    RemoveMachine { machine: String },
    SetMachineCount { count: usize },
    ReplaceMachines { count: usize },
    Pin { rule: String, machine: Option<String> },
    Driver(DriverEdit),
}

impl Edit {
    /// Whether it leaves the rules and their ties as they are, so that a plan can stay close to the one before.
    pub fn is_of_load(&self) -> bool {
        match self {
            Self::SetStream { key, .. } => key == "rate",
            Self::AddStream { .. } | Self::RemoveStream { .. } | Self::Driver(_) => false,
            _ => true,
        }
    }
}

/// Gives the files that change. An edit that would put an error into them is refused, with a sentence for the user.
pub fn apply(files: &Files, edit: &Edit) -> Result<Files, String> {
    // Whether a base's files are there shows only beside the rules.
    let settings = if matches!(edit, Edit::Driver(_)) { files.clone() } else { settings_of(files) };
    let project = Project::read(&settings);
    let mut documents = Documents::read(files, &project)?;
    let before: BTreeSet<String> = documents.texts().map(|(path, text)| format!("{path}/{text}")).collect();
    let (out, cluster) = (&mut documents, &project.cluster);
    match edit {
        Edit::SetStream { stream, key, value } => streams::set(out, files, stream, key, cells::parse(key, value)?),
        Edit::AddStream { name } => streams::add(out, files, name.trim()),
        Edit::RemoveStream { stream } => streams::remove(out, files, stream),
        Edit::ScaleRate { .. } if project.stats_file.is_some() => {
            Err(format!("the plan takes its rates from `{STATS}`; remove that file to try other rates"))
        }
        Edit::ScaleRate { stream, factor } => streams::scale(out, files, stream.as_deref(), *factor),
        Edit::SetMachine { machine, key, value } => {
            machines::set(out, cluster, machine, key, &cells::parse(key, value)?)
        }
        Edit::AddMachine => machines::resize(out, cluster, machines::names(cluster).len() + 1),
        Edit::RemoveMachine { machine } => machines::remove(out, cluster, machine),
        Edit::SetMachineCount { count } => machines::resize(out, cluster, *count),
        Edit::ReplaceMachines { count } => machines::replace(out, *count),
        Edit::Pin { rule, machine } => machines::pin(out, files, rule, machine.as_deref()),
        Edit::Driver(edit) => driver::apply(out, &project, edit),
    }?;
    let changed = documents.texts().filter(|(path, text)| !before.contains(&format!("{path}/{text}")));
    let changed: Files = changed.map(|(path, text)| (path.to_owned(), text.into_bytes())).collect();

    let known: BTreeSet<&String> = project.diagnostics.iter().map(|diagnostic| &diagnostic.message).collect();
    let after =
        Project::read(&settings.iter().chain(&changed).map(|(path, text)| (path.clone(), text.clone())).collect());
    let is_fault = |found: &crate::diagnostic::Diagnostic| found.is_error() || found.code == "unknown-key";
    match after.diagnostics.into_iter().find(|found| is_fault(found) && !known.contains(&found.message)) {
        Some(fault) => Err(fault.message),
        None => Ok(changed),
    }
}

pub fn machine_names(files: &Files) -> Vec<String> {
    machines::names(&Project::read(&settings_of(files)).cluster)
}

/// By the name of each pinned handler, its machine.
pub fn pins(files: &Files) -> BTreeMap<String, String> {
    let handlers = Project::read(&settings_of(files)).cluster.handlers;
    handlers.into_iter().filter_map(|handler| Some((handler.name.text, handler.on?.text))).collect()
}

/// Most edits need no rules, which take far longer to read.
fn settings_of(files: &Files) -> Files {
    let settings = files.iter().filter(|(path, _)| path.to_ascii_lowercase().ends_with(".json"));
    settings.map(|(path, bytes)| (path.clone(), bytes.clone())).collect()
}
