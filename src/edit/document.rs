//! A settings file that is changed in place, so that its comments, order and layout stay.

use jsonc_parser::ParseOptions;
use jsonc_parser::cst::{CstInputValue, CstNode, CstObject, CstObjectProp, CstRootNode};
use serde_json::Value;

use crate::project::{Files, Project};

const EMPTY: &str = "{\n  \"format\": 1\n}\n";

struct Document {
    path: String,
    top: CstObject,
    root: CstRootNode,
    has_windows_lines: bool,
}

/// The project's settings files, and those that edits add.
pub struct Documents {
    all: Vec<Document>,
}

impl Documents {
    pub fn read(files: &Files, project: &Project) -> Result<Self, String> {
        let parse = |&file| {
            let source = project.sources.file(file);
            let is_broken = |diagnostic: &crate::diagnostic::Diagnostic| {
                matches!(diagnostic.code, "json" | "format" | "encoding" | "too-large" | "too-deep")
                    && diagnostic.span.is_some_and(|span| span.file == file)
            };
            let has_windows_lines = files.get(&source.path).is_some_and(|bytes| bytes.contains(&b'\r'));
            let is_sound = !project.diagnostics.iter().any(is_broken);
            let document = is_sound.then(|| Document::parse(&source.path, &source.text, has_windows_lines)).flatten();
            document.ok_or_else(|| format!("{} cannot be read; mend it first", source.path))
        };
        Ok(Self { all: project.settings.iter().map(parse).collect::<Result<_, _>>()? })
    }

    /// The value of one of these keys, in whichever file has it.
    pub fn find(&self, keys: &[&str]) -> Option<CstObjectProp> {
        self.all.iter().rev().find_map(|document| keys.iter().find_map(|key| document.top.get(key)))
    }

    /// The top of the file of this name, which is made if need be.
    pub fn file(&mut self, path: &str) -> CstObject {
        // A file of this name would hide one that is known only by the paper's keys.
        let keys = if path == "data.json" { crate::project::paper::NAMES } else { crate::project::paper::MACHINES };
        let named = self.all.iter().find(|document| document.path == path);
        let by_keys = || self.all.iter().find(|document| keys.iter().any(|key| document.top.get(key).is_some()));
        if let Some(document) = named.or_else(by_keys) {
            return document.top.clone();
        }
        let document = Document::parse(path, EMPTY, false).expect("the empty file is an object");
        let top = document.top.clone();
        self.all.push(document);
        top
    }

    /// The top of whichever file has this key, or else of the file `home`.
    pub fn holder(&mut self, key: &str, home: &str) -> CstObject {
        let found = self.all.iter().rev().find(|document| document.top.get(key).is_some());
        found.map(|document| document.top.clone()).unwrap_or_else(|| self.file(home))
    }

    /// Adds entries, each on a line, to the list under this key; it is begun in the file `home` if no file has it.
    /// Nodes of that file that were found earlier no longer belong to it.
    pub fn append(&mut self, key: &str, home: &str, rows: Vec<String>) {
        let list = match self.find(&[key]) {
            Some(property) => property.array_value_or_set(),
            None => self.file(home).array_value_or_set(key),
        };
        if list.elements().is_empty() {
            list.ensure_multiline();
        }
        rows.into_iter().for_each(|row| _ = list.append(verbatim(row)));
        // Only now do the rows become objects that can be edited in turn.
        for document in self.all.iter_mut().filter(|document| document.top.get(key).is_some()) {
            let text = document.root.to_string();
            if let Some(parsed) = Document::parse(&document.path, &text, document.has_windows_lines) {
                *document = parsed;
            }
        }
    }

    /// The entries of the lists under this key, in all files.
    pub fn entries(&self, key: &str) -> Vec<CstNode> {
        self.all.iter().filter_map(|document| document.top.array_value(key)).flat_map(|list| list.elements()).collect()
    }

    /// Every file as it now stands.
    pub fn texts(&self) -> impl Iterator<Item = (&str, String)> {
        self.all.iter().map(|document| (document.path.as_str(), document.text()))
    }

    /// The path and text of the first file that has one of these keys.
    pub fn text_with(&self, keys: &[&str]) -> Option<(String, String)> {
        let document = self.all.iter().find(|document| keys.iter().any(|key| document.top.get(key).is_some()))?;
        Some((document.path.clone(), document.text()))
    }
}

impl Document {
    fn text(&self) -> String {
        let text = self.root.to_string();
        if self.has_windows_lines { text.replace('\n', "\r\n") } else { text }
    }

    fn parse(path: &str, text: &str, has_windows_lines: bool) -> Option<Self> {
        let root = CstRootNode::parse(text, &ParseOptions::default()).ok()?;
        Some(Self { path: path.to_owned(), top: root.object_value()?, root, has_windows_lines })
    }
}

pub fn text_of(node: &CstNode) -> Option<String> {
    node.as_string_lit()?.decoded_value().ok()
}

pub fn text_at(object: &CstObject, key: &str) -> Option<String> {
    text_of(&object.get(key)?.value()?)
}

/// An entry is an object with a name, or just the name.
pub fn name_of(entry: &CstNode) -> Option<String> {
    text_of(entry).or_else(|| text_at(&entry.as_object()?, "name"))
}

/// The entry as an object, which it becomes if it was only a name.
pub fn as_object(entry: &CstNode) -> Option<CstObject> {
    match entry.as_string_lit() {
        Some(name) => {
            let fields = vec![("name".to_owned(), CstInputValue::String(name.decoded_value().ok()?))];
            name.replace_with(CstInputValue::Object(fields))?.as_object()
        }
        None => entry.as_object(),
    }
}

/// Null removes the key.
pub fn set(object: &CstObject, key: &str, value: &Value) {
    match value {
        Value::Null => object.get(key).into_iter().for_each(CstObjectProp::remove),
        _ => put(object, key, verbatim(one_line(value))),
    }
}

pub fn put(object: &CstObject, key: &str, value: CstInputValue) {
    match object.get(key) {
        Some(property) => property.set_value(value),
        None => _ = object.append(key, value),
    }
}

/// An object on one line, with its keys in this order; nulls are left out.
pub fn row(fields: &[(&str, Value)]) -> String {
    let fields = fields.iter().filter(|(_, value)| !value.is_null());
    let fields: Vec<String> =
        fields.map(|(key, value)| format!("{}: {}", Value::from(*key), one_line(value))).collect();
    format!("{{{}}}", fields.join(", "))
}

/// JSON that is put in as it is. The library would spread an object over many lines, but leaves a number's text alone.
pub fn verbatim(json: String) -> CstInputValue {
    CstInputValue::Number(json)
}

pub fn one_line(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(one_line).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => row(&fields.iter().map(|(key, value)| (&**key, value.clone())).collect::<Vec<_>>()),
        Value::Number(number) if number.is_f64() => number.to_string().trim_end_matches(".0").to_owned(),
        _ => value.to_string(),
    }
}
