//! The published JSON Schemas of our files, and the reader that follows those of `plan.json` and `stats.json`.

use std::fmt::Write;
use std::sync::OnceLock;

use jsonc_parser::ast::Value;
use serde::de::DeserializeOwned;
use serde_json::Value as Json;

use super::Project;
use super::json::{self, Lists, Object, Reader};
use super::limits::{MOST_MACHINES, MOST_RULES, MOST_STREAMS};
use super::text::Remedy;
use crate::diagnostic::{Diagnostic, Severity};
use crate::source::{FileId, Sources, Span};

const LISTS: Lists =
    &[("streams", MOST_STREAMS), ("machines", MOST_MACHINES), ("rules", MOST_RULES), ("handlers", MOST_RULES)];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Schema {
    Data,
    Cluster,
    Plan,
    Stats,
}

impl Schema {
    pub fn text(self) -> &'static str {
        match self {
            Self::Data => include_str!("../../schemas/data.schema.json"),
            Self::Cluster => include_str!("../../schemas/cluster.schema.json"),
            Self::Plan => include_str!("../../schemas/plan.schema.json"),
            Self::Stats => include_str!("../../schemas/stats.schema.json"),
        }
    }

    pub(super) fn json(self) -> &'static Json {
        static PARSED: [OnceLock<Json>; 4] = [const { OnceLock::new() }; 4];
        PARSED[self as usize].get_or_init(|| serde_json::from_str(self.text()).expect("the schemas are JSON"))
    }

    /// For a plan or statistics. Gives nothing if, and only if, it reports an error.
    pub fn read<T: DeserializeOwned>(self, sources: &Sources, file: FileId, out: &mut Vec<Diagnostic>) -> Option<T> {
        let first_new = out.len();
        let mut follower = Follower { reader: Reader::new(file, out), root: self.json(), plain: String::new() };
        follower.file(&sources.file(file).text);
        let plain = follower.plain;
        if out[first_new..].iter().any(Diagnostic::is_error) {
            return None;
        }
        let report = |error: serde_json::Error| {
            // Its place is not one in the user's text.
            let reason = error.to_string();
            let reason = reason.rsplit_once(" at line ").map_or(&*reason, |(reason, _)| reason);
            out.push(Diagnostic::error(
                "missing-key",
                Span::new(file, 0, 0),
                format!("this file is not whole: {reason}"),
            ));
        };
        serde_json::from_str(&plain).map_err(report).ok()
    }
}

/// Reads a file that is part of no project. The error completes a sentence that starts with the file's name.
pub fn read_alone<T>(
    bytes: &[u8],
    read: impl FnOnce(&Sources, FileId, &mut Vec<Diagnostic>) -> Option<T>,
) -> Result<T, String> {
    let mut holder = Project::default();
    let file = holder.add("it", bytes, Remedy::Saving, |text| text).ok();
    file.and_then(|file| read(&holder.sources, file, &mut holder.diagnostics)).ok_or_else(|| {
        let error = holder.diagnostics.iter().find(|found| found.is_error()).expect("a refusal has its error");
        let at = error.locate(&holder.sources);
        format!("is wrong at line {}, column {}: {}", at.line.unwrap_or(1), at.column.unwrap_or(1), at.message)
    })
}

/// Where the value is that these keys and indexes, with `/` between them, lead to.
pub(super) fn place(sources: &Sources, file: FileId, path: &str) -> Span {
    let mut ignored = Vec::new();
    let mut reader = Reader::new(file, &mut ignored);
    let root = reader.parse(&sources.file(file).text, &[]);
    let found = path.split('/').fold(root.as_ref(), |value, step| match value? {
        Value::Object(object) => object.get(step).map(|property| &property.value),
        other => other.as_array()?.elements.get(step.parse::<usize>().ok()?),
    });
    found.map_or(Span::new(file, 0, 0), |value| reader.span(value))
}

/// Checks values against a schema, with the messages of the other settings, and writes them again as plain JSON.
/// It knows the keywords that our two schemas use; of a list of types, the first is the one that is meant.
struct Follower<'d> {
    reader: Reader<'d>,
    root: &'static Json,
    plain: String,
}

fn texts(list: &Json) -> impl Iterator<Item = &str> {
    list.as_array().into_iter().flatten().filter_map(Json::as_str)
}

impl Follower<'_> {
    fn file(&mut self, text: &str) -> Option<()> {
        let root = self.reader.parse(text, LISTS)?;
        let mut top = self.reader.object(&root)?;
        self.reader.is_known_format(&mut top).then_some(())?;
        // Of quite another file, every key would be complained of.
        if let Some(key) = texts(&self.root["required"]).find(|key| top.get(key).is_none()) {
            let message =
                format!("this is not a {}: it has no `{key}`", self.root["title"].as_str().unwrap_or_default());
            self.reader.report(Diagnostic::error("missing-key", top.span, message));
            return None;
        }
        self.object(top, self.root);
        Some(())
    }

    fn value(&mut self, value: &Value, schema: &'static Json, key: &str) -> Option<()> {
        let definition = schema["$ref"].as_str().and_then(|path| path.strip_prefix("#/$defs/"));
        let schema = definition.map_or(schema, |name| &self.root["$defs"][name]);
        match schema["type"].as_str().or(schema["type"][0].as_str()) {
            Some("object") => {
                let object = self.reader.object(value)?;
                self.object(object, schema);
            }
            Some("array") => {
                self.plain.push('[');
                for item in self.reader.array(Some(value)) {
                    self.value(item, &schema["items"], key);
                    self.plain.push(',');
                }
                self.close(']');
            }
            Some("boolean") => _ = write!(self.plain, "{}", self.reader.flag(value)?),
            Some("string") => self.text(value, schema, key)?,
            Some(kind) => self.number(value, schema, key, kind == "integer")?,
            None => self.plain += &self.reader.plain(value)?,
        }
        Some(())
    }

    fn object(&mut self, mut object: Object, schema: &'static Json) {
        self.plain.push('{');
        let Some(properties) = schema["properties"].as_object() else {
            for (key, value) in &object.entries {
                self.entry(&key.text, value, &schema["additionalProperties"]);
            }
            return self.close('}');
        };
        for (key, schema) in properties {
            object.get(key).into_iter().for_each(|value| self.entry(key, value, schema));
        }
        for key in texts(&schema["required"]) {
            if object.get(key).is_none() {
                self.reader.missing(&object, key);
            }
        }
        self.reader.finish_with(object, Severity::Warning);
        self.close('}');
    }

    fn entry(&mut self, key: &str, value: &Value, schema: &'static Json) {
        _ = write!(self.plain, "{}:", Json::from(key));
        self.value(value, schema, key);
        self.plain.push(',');
    }

    fn close(&mut self, bracket: char) {
        if self.plain.ends_with(',') {
            self.plain.pop();
        }
        self.plain.push(bracket);
    }

    fn text(&mut self, value: &Value, schema: &Json, key: &str) -> Option<()> {
        let Value::StringLit(text) = value else { return self.reader.reject(value, "expected a text in quotes") };
        if schema["enum"].is_array() && texts(&schema["enum"]).all(|choice| choice != text.value) {
            let choices = Vec::from_iter(texts(&schema["enum"])).join(", ");
            return self.reader.reject(value, format!("`{key}` is \"{}\", but must be one of {choices}", text.value));
        }
        write!(self.plain, "{}", Json::from(&*text.value)).ok()
    }

    fn number(&mut self, value: &Value, schema: &Json, key: &str, is_whole: bool) -> Option<()> {
        let number = self.reader.number(value, &format!("`{key}`"))?;
        let fault = match (schema["minimum"].as_f64(), schema["maximum"].as_f64()) {
            (Some(least), _) if number < least => format!("must be at least {least}"),
            (_, Some(most)) if number > most => format!("can be at most {}", schema["maximum"]),
            _ if is_whole && number.fract() != 0.0 => "must be a whole number".to_owned(),
            // A seed has more digits than a fraction holds.
            _ if is_whole => {
                return write!(self.plain, "{}", json::digits(value).parse().unwrap_or(number as i128)).ok();
            }
            _ => return write!(self.plain, "{number:?}").ok(),
        };
        self.reader.reject(value, format!("`{key}` is {}, but {fault}", json::digits(value)))
    }
}
