//! `data.json`: streams, the classes that the planner cannot see, globals, bases and Maven dependencies.
//! The comments on the fields become the descriptions in its schema. Lengths of time are held in milliseconds.

use std::collections::BTreeMap;

use jsonc_parser::ast::Value;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::driver::{BaseSpec, SessionSpec};
pub use super::java_names::is_class_name;
use super::java_names::is_field_name;
use super::json::{Amount, Object, Reader};
use super::limits::MOST_PARTITIONS;
use super::limits::{MOST_BASES, MOST_STREAMS};
use super::shares::Shares;
use super::zone::Zone;
use crate::diagnostic::Diagnostic;
use crate::source::{Span, Word};

/// As a stream's `time`: a record is dated when it is read.
pub const ARRIVAL: &str = "@arrival";

#[derive(Clone, Debug, Default, JsonSchema)]
#[schemars(default)]
pub struct Data {
    /// Without any, the streams are inferred from the rules.
    #[schemars(length(max = MOST_STREAMS))]
    pub streams: Vec<StreamSpec>,
    /// Classes that are not streams themselves, such as supertypes and derived facts.
    #[schemars(with = "BTreeMap<String, TypeSpec>")]
    pub types: Vec<(Word, TypeSpec)>,
    pub globals: BTreeMap<String, GlobalSpec>,
    /// Maven coordinates: group:artifact:version.
    #[schemars(with = "Vec<Word>", inner(pattern(r"^[\w.+-]+(:[\w.+-]+){2}$")))]
    pub dependencies: Vec<Dependency>,
    /// In a checkout with several applications: the folders of the modules to plan.
    pub application: Vec<Word>,
    /// Further classes of a checkout to compile, such as those that reflection finds. A package ends in `.*`.
    pub classes: Vec<Word>,
    /// Types that are streams although rules insert them too. It counts only where no `streams` are listed.
    pub driver_inserts: Vec<Word>,
    /// The titles of the columns, or the keys, with the date and the time in event files.
    pub columns: Columns,
    /// The time zone of times without an offset and of the rules' calendar, such as Asia/Tokyo.
    #[schemars(with = "Word")]
    pub zone: Option<Zone>,
    /// Within this time the events of a Kafka partition are put in order, such as 10s.
    #[schemars(with = "Word")]
    pub lateness: Option<i64>,
    /// As written; [`super::Project::bases`] has what follows from these two.
    #[schemars(flatten, description = "")]
    pub session: SessionSpec,
    #[schemars(length(max = MOST_BASES))]
    pub bases: Vec<BaseSpec>,
    /// The file or one of its streams could not be read, so nothing can be said about the streams that rules name.
    #[schemars(skip)]
    pub is_broken: bool,
}

/// An empty list says that no column has it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(default)]
pub struct Columns {
    #[schemars(with = "Vec<Word>")]
    pub date: Option<Vec<String>>,
    #[schemars(with = "Vec<Word>")]
    pub time: Option<Vec<String>>,
}

impl Columns {
    pub fn titles(&self) -> impl Iterator<Item = &str> {
        self.time.iter().chain(&self.date).flatten().map(String::as_str)
    }
}

/// The Kafka `Deserializer` that reads the values of a stream's topic.
#[derive(Clone, Debug, Default, JsonSchema)]
#[schemars(default, extend("type" = ["object", "string"], "required" = ["class"]))]
pub struct DeserializerSpec {
    pub class: Word,
    /// What its `configure` is given.
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    pub settings: BTreeMap<String, String>,
}

/// Events are inserted; a latest fact replaces the one before it; reference facts are loaded first.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum StreamKind {
    #[default]
    Events,
    Latest,
    Reference,
}

#[derive(Clone, Debug, Default, JsonSchema)]
#[schemars(default, extend("type" = ["object", "string"], "required" = ["name"]))]
pub struct StreamSpec {
    /// It also names the event file or column.
    pub name: Word,
    /// The paper's other name for an attribute.
    #[schemars(skip)]
    pub label: Option<String>,
    /// The class; by default the name.
    #[schemars(rename = "type")]
    pub class: Option<Word>,
    #[schemars(flatten)]
    pub shape: TypeSpec,
    pub entry_point: Option<String>,
    pub kind: StreamKind,
    /// Events a second.
    #[schemars(with = "Amount")]
    pub rate: Option<f64>,
    /// The fields that together say which fact a record replaces or deletes.
    pub key: Vec<Word>,
    /// Each fact is deleted this long after it came, such as 90s or 1h30m.
    #[schemars(with = "Word")]
    pub retain: Option<i64>,
    /// The records of a `reference` stream apply during the run.
    #[schemars(rename = "live")]
    pub is_live: bool,
    /// The class that turns a line or bytes into a record.
    pub decoder: Option<Word>,
    /// The subclasses in jars that its records can become.
    pub subtypes: Vec<Word>,
    /// Its title in a CSV file with a column for each stream.
    pub column: Option<String>,
    /// The names of its event files, where `*` stands for any text.
    #[schemars(with = "Vec<Word>")]
    pub files: Vec<String>,
    /// Its Kafka topic.
    pub topic: Option<String>,
    /// How many partitions its topic has. With them, the plan shares the reading among its machines.
    #[schemars(range(min = 1, max = MOST_PARTITIONS))]
    pub partitions: Option<usize>,
    pub deserializer: Option<DeserializerSpec>,
    /// On a topic with several streams: the headers that its records have, with their values.
    #[schemars(with = "BTreeMap<String, Word>")]
    pub headers: BTreeMap<String, String>,
    #[schemars(flatten)]
    pub shares: Shares,
}

#[derive(Clone, Debug, Default, JsonSchema)]
#[schemars(default)]
pub struct TypeSpec {
    /// Its supertypes; an empty list says that there are none.
    pub extends: Option<Vec<Word>>,
    /// Names with their Java types.
    #[schemars(with = "BTreeMap<String, Word>")]
    pub fields: Vec<(String, String)>,
    /// The field with the time, or `@arrival`.
    pub time: Option<Word>,
    /// How long an event lives, such as 90s or 1h30m.
    #[schemars(with = "Word")]
    pub expires: Option<(i64, Span)>,
}

#[derive(Clone, Debug, Default, JsonSchema)]
#[schemars(default)]
pub struct GlobalSpec {
    #[schemars(skip)]
    pub span: Span,
    pub read_only: bool,
    pub role: Option<GlobalRole>,
    /// For an external store with its own state for each key: the field that is that key.
    pub key: Option<Word>,
    /// Any JSON.
    #[schemars(with = "serde_json::Value")]
    pub value: Option<String>,
    /// The types that a call of it inserts.
    pub inserts: Vec<Word>,
    /// Its items go to the outputs after each round.
    pub drain: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GlobalRole {
    /// It changes nothing that it is given.
    Output,
    /// It has state outside the process, which all its instances share.
    External,
}

#[derive(Clone, Debug)]
pub struct Dependency {
    pub group: String,
    pub artifact: String,
    pub version: String,
}

/// The fields of one of the paper's attributes.
pub fn single_value(class: &str) -> Vec<(String, String)> {
    vec![("time".to_owned(), "long".to_owned()), ("value".to_owned(), class.to_owned())]
}

impl Data {
    pub(super) fn read(&mut self, reader: &mut Reader, top: &mut Object) {
        let first_new = self.streams.len();
        for value in reader.array(top.get("streams")) {
            let stream = read_stream(reader, value);
            self.is_broken |= stream.is_none();
            self.streams.extend(stream);
        }
        if self.streams.len() > first_new {
            reader.require_distinct("stream", self.streams.iter().map(|stream| &stream.name));
        }
        for (name, value) in reader.entries(top.get("types")) {
            if let Some(mut object) = reader.object(value) {
                let shape = read_shape(reader, &mut object);
                self.types.extend(reader.class_name(name).map(|name| (name, shape)));
                reader.finish(object);
            }
        }
        for (name, value) in reader.entries(top.get("globals")) {
            self.globals.extend(read_global(reader, name.span, value).map(|global| (name.text, global)));
        }
        self.zone = Zone::read(reader, top).or(self.zone.take());
        self.lateness = top.get("lateness").and_then(|value| reader.duration(value, "lateness", 0)).or(self.lateness);
        self.session = SessionSpec::read(reader, top).or(&self.session);
        let bases = reader.array(top.get("bases"));
        self.bases.extend(bases.iter().filter_map(|value| BaseSpec::read(reader, value)));
        if !bases.is_empty() {
            reader.require_distinct("base", self.bases.iter().map(|base| &base.name));
        }
        for coordinates in reader.words(top.get("dependencies")) {
            self.dependencies.extend(read_dependency(reader, &coordinates));
        }
        self.application.extend(reader.words(top.get("application")));
        self.classes.extend(reader.words(top.get("classes")));
        self.driver_inserts.extend(reader.class_names(top.get("driver_inserts")));
        if let Some(mut object) = top.get("columns").and_then(|value| reader.object(value)) {
            let [date, time] = ["date", "time"].map(|key| object.get(key).map(|value| texts(reader, Some(value))));
            self.columns = Columns { date, time };
            reader.finish(object);
        }
    }

    /// Every name of a class in it, with or without the package.
    pub fn class_names(&self) -> impl Iterator<Item = &str> {
        let shapes =
            || self.streams.iter().map(|stream| &stream.shape).chain(self.types.iter().map(|(_, shape)| shape));
        let of_streams = self.streams.iter().flat_map(|stream| {
            let readers = stream.decoder.iter().chain(stream.deserializer.iter().map(|own| &own.class));
            [stream.class.as_ref().unwrap_or(&stream.name)].into_iter().chain(&stream.subtypes).chain(readers)
        });
        let of_sessions = self.bases.iter().map(|base| &base.session).chain([&self.session]).flat_map(|session| {
            let hooks = session.hooks.iter().flatten();
            let of_hooks = hooks.flat_map(|hook| hook.reads.iter().chain(&hook.writes).chain([&hook.class]));
            of_hooks.chain(session.outputs.iter().flatten())
        });
        let of_types =
            self.types.iter().map(|(name, _)| name).chain(shapes().flat_map(|shape| shape.extends.iter().flatten()));
        let inserted = self.globals.values().flat_map(|global| &global.inserts).chain(&self.driver_inserts);
        let names = of_streams.chain(of_sessions).chain(of_types).chain(inserted).map(|name| name.text.as_str());
        names.chain(shapes().flat_map(|shape| &shape.fields).map(|(_, class)| class.as_str()))
    }
}

fn texts(reader: &mut Reader, value: Option<&Value>) -> Vec<String> {
    reader.words(value).into_iter().map(|word| word.text).collect()
}

fn read_deserializer(reader: &mut Reader, value: &Value) -> Option<DeserializerSpec> {
    if matches!(value, Value::StringLit(_)) {
        let class = reader.word(value).and_then(|name| reader.class_name(name))?;
        return Some(DeserializerSpec { class, settings: BTreeMap::new() });
    }
    let mut object = reader.object(value)?;
    let class = reader.required(&mut object, "class").and_then(|name| reader.class_name(name));
    let given = reader.entries(object.get("settings"));
    let setting = |(key, value): (Word, &Value)| match value {
        Value::StringLit(text) => Some((key.text, text.value.to_string())),
        other => Some((key.text, reader.plain(other)?)),
    };
    let settings = given.into_iter().filter_map(setting).collect();
    reader.finish(object);
    Some(DeserializerSpec { class: class?, settings })
}

/// A field's Java type; JSON's own names for types are understood too.
pub(super) fn field_class(reader: &mut Reader, value: &Value) -> Option<String> {
    let written = reader.word(value)?;
    let class = match written.text.trim() {
        "string" | "text" => "String",
        "number" => "double",
        "integer" => "long",
        "bool" => "boolean",
        other => other,
    };
    if is_class_name(class.trim_end_matches("[]")) {
        return Some(class.to_owned());
    }
    reader.reject(value, format!("`{class}` is not a Java type such as `double`, `String` or `java.util.List`"))
}

fn read_shape(reader: &mut Reader, object: &mut Object) -> TypeSpec {
    let extends = object.get("extends").map(|value| reader.class_names(Some(value)));
    let mut fields = Vec::new();
    for (name, value) in reader.entries(object.get("fields")) {
        if is_field_name(&name.text) {
            fields.extend(field_class(reader, value).map(|class| (name.text, class)));
        } else {
            let message = format!("`{}` cannot be the name of a field", name.text);
            reader.report(Diagnostic::error("bad-value", name.span, message));
        }
    }
    let expires =
        object.get("expires").and_then(|value| Some((reader.duration(value, "expires", 0)?, reader.span(value))));
    TypeSpec { extends, fields, time: reader.optional(object, "time"), expires }
}

fn read_stream(reader: &mut Reader, value: &Value) -> Option<StreamSpec> {
    if matches!(value, Value::StringLit(_)) {
        return Some(StreamSpec { name: reader.word(value)?, ..StreamSpec::default() });
    }
    let mut object = reader.object(value)?;
    let name = reader.required(&mut object, "name")?;
    let kinds = [("events", StreamKind::Events), ("latest", StreamKind::Latest), ("reference", StreamKind::Reference)];
    let kind = reader.choice(&mut object, "kind", &kinds);
    let shares = Shares::read(reader, &mut object);
    let stream = StreamSpec {
        label: None,
        class: reader.optional(&mut object, "type").and_then(|name| reader.class_name(name)),
        shape: read_shape(reader, &mut object),
        entry_point: reader.optional(&mut object, "entry_point").map(|name| name.text).filter(|name| name != "DEFAULT"),
        kind: kind.unwrap_or_default(),
        rate: object.get("rate").map(|value| read_rate(reader, value, &name.text)),
        key: reader.words(object.get("key")),
        retain: object.get("retain").and_then(|value| match kind {
            Some(StreamKind::Reference) => {
                reader.reject(value, "`reference` facts have no time, so they cannot have `retain`")
            }
            _ => reader.duration(value, "retain", 1),
        }),
        is_live: (object.get("live").and_then(|value| match reader.flag(value)? {
            true if kind != Some(StreamKind::Reference) => {
                reader.reject(value, "only a `reference` stream can be `live`")
            }
            is_live => Some(is_live),
        }))
        .unwrap_or(false),
        decoder: reader.optional(&mut object, "decoder").and_then(|name| reader.class_name(name)),
        subtypes: reader.class_names(object.get("subtypes")),
        column: reader.optional(&mut object, "column").map(|name| name.text),
        topic: reader.optional(&mut object, "topic").map(|name| name.text),
        partitions: object.get("partitions").and_then(|value| reader.count(value, "`partitions`", 1..=MOST_PARTITIONS)),
        files: texts(reader, object.get("files")),
        deserializer: object.get("deserializer").and_then(|value| read_deserializer(reader, value)),
        headers: (reader.entries(object.get("headers")).into_iter())
            .filter_map(|(name, value)| Some((name.text, reader.word(value)?.text)))
            .collect(),
        shares,
        name,
    };
    if let Some(decoder) = stream.decoder.as_ref().filter(|_| stream.deserializer.is_some()) {
        reader.report(Diagnostic::error(
            "bad-value",
            decoder.span,
            "a stream has a `decoder` or a `deserializer`, not both",
        ));
    }
    reader.require_distinct("key field", stream.key.iter());
    reader.finish(object);
    Some(stream)
}

/// A bad rate is reported here, and must not be reported again as a missing one.
pub(super) fn read_rate(reader: &mut Reader, value: &Value, stream: &str) -> f64 {
    reader.amount(value, &format!("the rate of `{stream}`"), 0.0).unwrap_or_default()
}

fn read_global(reader: &mut Reader, span: Span, value: &Value) -> Option<GlobalSpec> {
    let mut object = reader.object(value)?;
    let [read_only, drain] =
        ["read_only", "drain"].map(|key| object.get(key).and_then(|value| reader.flag(value)).unwrap_or(false));
    let role =
        reader.choice(&mut object, "role", &[("output", GlobalRole::Output), ("external", GlobalRole::External)]);
    let value = object.get("value").and_then(|value| reader.plain(value));
    let inserts = reader.class_names(object.get("inserts"));
    if drain && (read_only || role.is_some()) {
        let message = "a list that is drained is the runtime's to empty, so it cannot have `read_only` or a `role`";
        reader.report(Diagnostic::error("bad-value", span, message));
    }
    let key = reader.optional(&mut object, "key");
    if let Some(key) = key.as_ref().filter(|_| role != Some(GlobalRole::External)) {
        reader.report(Diagnostic::error(
            "bad-value",
            key.span,
            r#"only a global with `"role": "external"` has a `key`"#,
        ));
    }
    reader.finish(object);
    Some(GlobalSpec { span, read_only, role, key, value, inserts, drain })
}

fn read_dependency(reader: &mut Reader, coordinates: &Word) -> Option<Dependency> {
    let is_plain =
        |part: &&str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "._-+".contains(c));
    match coordinates.text.split(':').collect::<Vec<_>>()[..] {
        ref parts @ [group, artifact, version] if parts.iter().all(is_plain) => {
            Some(Dependency { group: group.to_owned(), artifact: artifact.to_owned(), version: version.to_owned() })
        }
        _ => {
            let message = format!("`{}` is not of the form `group:artifact:version`", coordinates.text);
            reader.report(Diagnostic::error("bad-value", coordinates.span, message));
            None
        }
    }
}
