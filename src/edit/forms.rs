//! The driver as forms, whose fields the edits change. They hold what is written, so a wrong value can be mended there.

use std::collections::{BTreeMap, BTreeSet};

use jsonc_parser::cst::{CstNode, CstObject, CstObjectProp};
use serde::{Deserialize, Serialize};

use super::cells::{list_text, value_text};
use super::document::{Documents, name_of, text_of};
use super::driver::base;
use crate::project::driver::{EQUALS, MODES};
use crate::project::{BaseSettings, Files, Project};

const MOST_GROUPS: usize = 20;

/// The text of each field, by its key in `data.json`.
pub type Fields = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Forms {
    pub project: SessionForm,
    pub bases: Vec<BaseForm>,
    pub globals: Vec<GlobalForm>,
    /// The first of the agenda groups that rules are in, as `focus` would be typed.
    pub groups: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SessionForm {
    pub written: Fields,
    /// What the sessions then get, where that is known.
    pub in_effect: Fields,
    pub hooks: Vec<Fields>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct BaseForm {
    pub name: String,
    pub rules: usize,
    /// Its name and its files are those of a `kbase`.
    pub is_of_kmodule: bool,
    pub session: SessionForm,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct GlobalForm {
    pub name: String,
    /// Absent if no rule file declares it.
    pub class: Option<String>,
    pub written: Fields,
}

/// The error says which file is too broken to show.
pub fn forms(project: &Project) -> Result<Forms, String> {
    let documents = Documents::read(&Files::new(), project)?;
    let top = ["zone", "session", "session_key", "mode", "equals", "focus", "outputs", "hooks"]
        .map(|key| documents.find(&[key]));
    let implied = project.bases.iter().find(|base| base.span.is_none());

    let named = || project.bases.iter().filter(|base| base.span.is_some());
    let mut names: Vec<String> = named().map(|base| base.name.clone()).collect();
    let listed = documents.entries("bases").into_iter().filter_map(|entry| name_of(&entry));
    names.extend(listed.filter(|name| named().all(|base| base.name != *name)));
    let base = |name: String| {
        let (entry, settings) = (base(&documents, &name), named().find(|base| base.name == name));
        BaseForm {
            rules: settings.iter().flat_map(|base| base.rule_files(project)).map(|file| file.rules.len()).sum(),
            is_of_kmodule: settings.is_some() && entry.as_ref().is_none_or(|entry| entry.get("files").is_none()),
            session: session(entry.iter().flat_map(CstObject::properties).collect(), settings),
            name,
        }
    };

    let files = project.rule_files.iter();
    let attributes = files.flat_map(|file| file.rules.iter().flat_map(|rule| &rule.attributes).chain(&file.attributes));
    let groups: BTreeSet<_> = attributes.filter(|one| one.name == "agenda-group").map(|one| &one.value).collect();
    Ok(Forms {
        project: session(top.into_iter().flatten().collect(), implied),
        bases: names.into_iter().map(base).collect(),
        globals: globals(project, &documents),
        groups: list_text(groups.into_iter().take(MOST_GROUPS).map(String::as_str)),
    })
}

fn fields(properties: &[CstObjectProp]) -> Fields {
    let text = |value: CstNode| match value.as_array() {
        Some(list) => {
            list_text(list.elements().iter().filter_map(text_of).collect::<Vec<_>>().iter().map(|one| &**one))
        }
        None => text_of(&value).unwrap_or_else(|| value.to_string()),
    };
    properties.iter().filter_map(|property| Some((property.decoded_name()?, text(property.value()?)))).collect()
}

fn session(properties: Vec<CstObjectProp>, settings: Option<&BaseSettings>) -> SessionForm {
    let hooks = properties.iter().filter(|property| property.decoded_name().as_deref() == Some("hooks"));
    let hooks = hooks.filter_map(CstObjectProp::array_value).flat_map(|hooks| hooks.elements());
    let hook = |hook: CstNode| fields(&hook.as_object().map(|hook| hook.properties()).unwrap_or_default());
    let in_effect = settings.into_iter().flat_map(|base| {
        let choice = |is_second: bool, values: [&str; 2]| values[usize::from(is_second)].to_owned();
        [
            ("session", base.sessions().to_owned()),
            ("mode", choice(base.cloud, MODES)),
            ("equals", choice(base.equality, EQUALS)),
            ("focus", list_text(base.focus.iter().map(|group| &*group.text))),
            ("outputs", list_text(base.outputs.iter().map(|class| &*class.text))),
            ("hooks", list_text(base.hooks.iter().map(|hook| &*hook.class.text))),
        ]
    });
    SessionForm {
        written: fields(&properties),
        in_effect: in_effect.map(|(key, text)| (key.to_owned(), text)).collect(),
        hooks: hooks.map(hook).collect(),
    }
}

fn globals(project: &Project, documents: &Documents) -> Vec<GlobalForm> {
    let mut classes: BTreeMap<_, _> = project.data.globals.keys().map(|name| (name, None)).collect();
    let declared = project.rule_files.iter().flat_map(|file| &file.globals);
    classes.extend(declared.map(|global| (&global.name.text, Some(global.class.text.clone()))));
    let entries = documents.find(&["globals"]).and_then(|globals| globals.object_value());
    let form = |(name, class): (&String, Option<String>)| {
        let entry = entries.as_ref().and_then(|entries| entries.object_value(name));
        let mut written = fields(&entry.map(|entry| entry.properties()).unwrap_or_default());
        let value = project.data.globals.get(name).and_then(|spec| spec.value.as_deref());
        written.extend(value.map(|json| ("value".to_owned(), value_text(json))));
        GlobalForm { name: name.clone(), class, written }
    };
    classes.into_iter().map(form).collect()
}
