//! What Jackson's annotations in the project's sources say of a class and its fields.

use std::collections::BTreeMap;

use super::header::loose;
use crate::analyse::jdk::property;
use crate::analyse::types::{TypeId, Types};
use crate::drl::syntax::{Annotation, TypeDeclaration};
use crate::drl::{java, words};
use crate::project::Project;

/// Of one field, wherever they stand: on it, on an accessor, or on a parameter of its name.
#[derive(Clone, Default)]
pub struct Said {
    /// Those that Jackson knows it by, if they are not the field's.
    pub names: Vec<String>,
    pub is_renamed: bool,
    /// It is in a format of its own.
    pub has_format: bool,
    /// Code of the project's makes its value.
    pub has_code: bool,
    pub is_ignored: bool,
    /// It may be left out.
    pub is_transient: bool,
    /// With this prefix, its fields stand among those of its owner.
    pub unwrapped: Option<String>,
}

#[derive(Default)]
pub struct Class {
    /// By the loose form of the field's name.
    fields: BTreeMap<String, Said>,
    pub has_any_setter: bool,
    pub has_subtypes: bool,
    /// A creator, a builder, a deserializer or a setter may fill fields that a record does not name.
    pub computes: bool,
}

pub struct Annotated<'p> {
    project: &'p Project,
    declarations: BTreeMap<String, &'p TypeDeclaration>,
}

impl<'p> Annotated<'p> {
    pub fn of(project: &'p Project) -> Self {
        let named = project.java_files.iter().chain(&project.jar_files).flat_map(|file| {
            let name = |own: &TypeDeclaration| format!("{}.{}", file.package, own.name.text);
            file.types.iter().map(move |own| (name(own).trim_start_matches('.').to_owned(), own))
        });
        Self { project, declarations: named.collect() }
    }

    pub fn class(&self, types: &Types, id: TypeId) -> Class {
        let mut class = Class::default();
        let builders = ["Builder".to_owned(), format!("{}Builder", types.simple_name(id))];
        let builders = builders.map(|name| format!("{}.{name}", types[id].name));
        let names = types.ancestors(id).into_iter().map(|id| types[id].name.clone()).chain(builders);
        for declared in names.filter_map(|name| self.declarations.get(&name)) {
            class.has_subtypes |= has(&declared.annotations, "jsontypeinfo");
            class.computes |= has(&declared.annotations, "jsondeserialize");
            for field in &declared.fields {
                field.annotations.iter().for_each(|own| class.note(&field.name, &own.name, &own.value));
                class.fields.entry(loose(&field.name)).or_default().is_transient |= field.is_transient;
            }
            for method in &declared.methods {
                let name = &method.name.text;
                let field = ["get", "set", "is", "with"].iter().find_map(|prefix| property(name, prefix));
                let field = field.as_deref().unwrap_or(name);
                method.annotations.iter().for_each(|own| class.note(field, &own.name, &own.value));
                let is_stored = |name: &str| types.field(id, name).is_some();
                let fills = name.starts_with("set") || has(&method.annotations, "jsonproperty");
                let creates = name == java::CONSTRUCTOR || has(&method.annotations, "jsoncreator");
                class.computes |= fills && method.parameters.len() == 1 && !is_stored(field);
                class.computes |= creates && method.parameters.iter().any(|own| !is_stored(&own.name));
                if let Some(body) = method.body.as_ref().filter(|_| creates) {
                    let text = &self.project.sources.file(body.span.file).text;
                    class.note_parameters(text.get(method.name.span.end..body.span.start).unwrap_or_default());
                }
            }
        }
        class
    }
}

fn has(annotations: &[Annotation], name: &str) -> bool {
    annotations.iter().any(|annotation| annotation.name == name)
}

/// The texts that an annotation gives to this element; `value` needs no name.
fn texts(arguments: &str, element: &str) -> Vec<String> {
    let (mut current, mut previous, mut found) = ("value", "", Vec::new());
    for word in words(arguments) {
        current = if word == "=" { previous } else { current };
        found.extend(serde_json::from_str::<String>(word).ok().filter(|_| current == element));
        previous = word;
    }
    found
}

impl Class {
    pub fn field(&self, name: &str) -> Said {
        self.fields.get(&loose(name)).cloned().unwrap_or_default()
    }

    fn note(&mut self, field: &str, annotation: &str, arguments: &str) {
        let said = self.fields.entry(loose(field)).or_default();
        match annotation {
            "jsonproperty" | "jsonsetter" | "jsongetter" | "jsonalias" => {
                let names = texts(arguments, "value");
                said.is_renamed |= annotation != "jsonalias" && !names.is_empty();
                said.names.extend(names);
            }
            "jsonformat" => said.has_format = true,
            "jsondeserialize" => said.has_code |= arguments.contains("sing") || arguments.contains("onverter"),
            "jsonignore" => said.is_ignored |= !arguments.contains("false"),
            "jsonunwrapped" => said.unwrapped = Some(texts(arguments, "prefix").concat()),
            "jsonanysetter" => self.has_any_setter = true,
            _ => {}
        }
    }

    /// The parser keeps no annotations of parameters.
    fn note_parameters(&mut self, head: &str) {
        let (mut depth, mut angles, mut previous) = (0, 0, "");
        let mut pending = Vec::<(String, String)>::new();
        for word in words(head) {
            match (depth, word) {
                (1, "<") => angles += 1,
                (1, ">") => angles -= 1,
                (1, "," | ")") if angles == 0 => {
                    pending.drain(..).for_each(|(name, arguments)| self.note(previous, &name, &arguments));
                }
                (1, _) if word.starts_with("Json") => pending.push((word.to_lowercase(), String::new())),
                (2.., _) => pending.last_mut().into_iter().for_each(|(_, arguments)| arguments.extend([word, " "])),
                _ => {}
            }
            depth += i32::from(word == "(") - i32::from(word == ")");
            previous = word;
        }
    }
}
