//! The published JSON Schemas of our four files, made from the types that hold them. `schemas/` has a copy of each.

use std::collections::BTreeMap;

use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, schema_for};
use serde_json::{Value, json};

use crate::plan::Stored;
use crate::project::cluster::Cluster;
use crate::project::data::Data;
use crate::project::json::Amount;
use crate::project::{Encodings, StatsFile, paper};
use crate::source::Word;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Schema {
    Data,
    Cluster,
    Plan,
    Stats,
}

/// Streams, classes, globals, and how sessions are driven.
#[derive(JsonSchema)]
#[expect(dead_code, reason = "each part is read on its own")]
struct DataFile {
    #[schemars(flatten)]
    data: Data,
    encoding: Option<Encodings>,
    /// The paper's spelling: labels with their attributes.
    attribute_names: Option<Objects<Word>>,
    /// The paper's spelling: attributes with their rates.
    input_rates: Option<Objects<Amount>>,
    number_of_attributes: Option<usize>,
}

#[derive(JsonSchema)]
#[schemars(untagged, inline)]
#[expect(dead_code, reason = "the paper's keys are read straight into streams")]
enum Objects<T> {
    List(Vec<BTreeMap<String, T>>),
    One(BTreeMap<String, T>),
}

impl Schema {
    pub fn file_name(self) -> String {
        format!("{self:?}.json").to_lowercase()
    }

    pub fn json(self) -> Value {
        let mut schema = match self {
            Self::Data => beside(settings::<DataFile>(), &settings::<Cluster>(), Self::Cluster),
            Self::Cluster => beside(settings::<Cluster>(), &settings::<DataFile>(), Self::Data),
            Self::Plan => of::<Stored>(),
            Self::Stats => of::<StatsFile>(),
        };
        schema["title"] = json!(self.file_name());
        schema["properties"]["$schema"] = json!({"type": "string"});
        schema["properties"]["format"] = json!({"description": "The version of this format.", "enum": [1, "1"]});
        schema
    }

    pub fn text(self) -> String {
        layout("", &self.json(), "") + "\n"
    }
}

fn of<T: JsonSchema>() -> Value {
    let mut schema = schema_for!(T);
    RecursiveTransform(as_it_is_read).transform(&mut schema);
    schema.to_value()
}

/// With the other spellings that the paper has for some keys.
fn settings<T: JsonSchema>() -> Value {
    let (mut schema, machines) = (of::<T>(), paper::MACHINES.map(|other| [other, "machines"]));
    for [other, key] in [paper::NAMES, paper::RATES, paper::STREAM_COUNT].into_iter().chain(machines) {
        if let Some(own) = schema["properties"].get(key).cloned() {
            schema["properties"][other] = own;
        }
    }
    schema
}

/// Either file of settings may hold what the other does.
fn beside(mut own: Value, other: &Value, name: Schema) -> Value {
    for (key, _) in other["properties"].as_object().into_iter().flatten() {
        own["properties"][key] = json!({"description": format!("As in {}.", name.file_name())});
    }
    own
}

/// Our readers complain of unknown keys. They take numbers and `true` in quotes, and one name for a list of names.
fn as_it_is_read(schema: &mut schemars::Schema) {
    // These tell of the Rust types, not of the file.
    schema.remove("default");
    schema.remove("format");
    if schema.get("properties").is_some() {
        schema.insert("additionalProperties".into(), json!(false));
    }
    let Some(given) = schema.get("type") else { return };
    let mut types = given.as_array().cloned().unwrap_or_else(|| vec![given.clone()]);
    let pattern = types.iter().find_map(|kind| match kind.as_str()? {
        "number" => Some(json!(r"^\s*[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*$")),
        "integer" => Some(json!(r"^\s*[-+]?\d+(\.0*)?\s*$")),
        "boolean" => Some(json!("^(true|false)$")),
        "array" => schema.get("items")?.get("pattern").cloned(),
        _ => None,
    });
    if let Some(pattern) = pattern {
        types.push(json!("string"));
        schema.insert("type".into(), json!(types));
        schema.insert("pattern".into(), pattern);
    }
}

/// With a line for each key that a file can have, so that a change of one shows as one line.
fn layout(key: &str, value: &Value, indent: &str) -> String {
    let is_spread = matches!(key, "properties" | "$defs") || value.get("properties").is_some();
    let Some(entries) = value.as_object().filter(|_| is_spread) else { return value.to_string() };
    let inner = format!("{indent}  ");
    let lines = entries.iter().map(|(key, value)| format!("{inner}{}: {}", json!(key), layout(key, value, &inner)));
    format!("{{\n{}\n{indent}}}", Vec::from_iter(lines).join(",\n"))
}
