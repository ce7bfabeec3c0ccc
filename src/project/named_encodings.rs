//! `encoding` in `data.json`: one name for the project's own files and its files of events, or one for each.

use jsonc_parser::ast::Value;
use serde_json::json;

use super::json::{Object, Reader};
use super::{Encoding, Files, LISTS, decode, limits, settings_files};
use crate::source::{Sources, Span};

/// One name such as windows-1250, or one for the project's own files and one for its files of events.
#[derive(Clone, Copy, Debug, Default, schemars::JsonSchema)]
#[schemars(default, extend("type" = ["object", "string"]))]
pub struct Encodings {
    /// Of all but its JSON files, which the planner itself writes.
    #[schemars(with = "String")]
    pub project: Option<Encoding>,
    #[schemars(with = "String")]
    pub events: Option<Encoding>,
    /// Of the key's value.
    #[schemars(skip)]
    pub(super) span: Option<Span>,
}

impl Encodings {
    /// They are needed before any file is read in earnest, which then reports what is wrong with them.
    pub fn named_in(files: &Files) -> Self {
        let (mut named, mut unreported) = (Self::default(), Vec::new());
        let file = Sources::default().add(String::new(), String::new());
        let is_small = |(path, bytes): &(&String, &Vec<u8>)| limits::check_text_size(path, bytes.len() as u64).is_ok();
        let texts = settings_files(files).into_iter().filter(is_small).map(|(_, bytes)| decode(bytes, None).text);
        for text in texts.filter(|text| text.contains("\"encoding\"")) {
            let mut reader = Reader::new(file, &mut unreported);
            let Some(root) = reader.parse(&text, LISTS) else { continue };
            if let Some(mut top) = reader.object(&root) {
                named.read(&mut reader, &mut top);
            }
        }
        named
    }

    pub(super) fn read(&mut self, reader: &mut Reader, top: &mut Object) {
        let Some(value) = top.get("encoding") else { return };
        self.span = Some(reader.span(value));
        if !matches!(value, Value::Object(_)) {
            self.project = one(reader, value);
            self.events = self.project;
        } else if let Some(mut object) = reader.object(value) {
            [self.project, self.events] = ["project", "events"].map(|key| one(reader, object.get(key)?));
            reader.finish(object);
        }
    }

    pub fn to_json(self) -> serde_json::Value {
        json!({"project": self.project, "events": self.events})
    }

    /// The text of the file that names them, for a copy of the project in UTF-8. Absent if it can stay as it is.
    pub(super) fn for_copy(self, sources: &Sources) -> Option<String> {
        let span = self.span.filter(|_| self.project.is_some_and(|own| own != Encoding::UTF_8))?;
        let mut text = sources.file(span.file).text.clone();
        let events = self.events.unwrap_or(Encoding::UTF_8);
        text.replace_range(span.start..span.end, &format!(r#"{{"events": "{events}"}}"#));
        Some(text)
    }
}

fn one(reader: &mut Reader, value: &Value) -> Option<Encoding> {
    reader.word(value)?.text.parse().map_or_else(|reason: String| reader.reject(value, reason), Some)
}
