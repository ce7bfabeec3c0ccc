//! How the user's application drives its sessions, as `data.json` says it: at the top level, and for each base.

use jsonc_parser::ast::Value;
use schemars::JsonSchema;
use serde::Serialize;

use super::json::{Object, Reader};
use crate::diagnostic::Diagnostic;
use crate::source::{Span, Word};

pub const SESSIONS: [&str; 3] = ["continuous", "per_event", "per_key"];
pub const MODES: [&str; 2] = ["stream", "cloud"];
pub const EQUALS: [&str; 2] = ["identity", "equality"];

// What is left out here is inherited. A flag says whether the second of its two values is chosen.
#[derive(Clone, Debug, Default, JsonSchema)]
#[schemars(default)]
pub struct SessionSpec {
    #[schemars(rename = "session", with = "String", extend("enum" = SESSIONS))]
    pub sessions: Option<Sessions>,
    /// Under `per_key`: the key's field or fields, or an object that has them by stream. By default each stream's `key`.
    #[schemars(with = "serde_json::Value")]
    pub session_key: Option<SessionKey>,
    #[schemars(rename = "mode", with = "String", extend("enum" = MODES))]
    pub cloud: Option<bool>,
    #[schemars(rename = "equals", with = "String", extend("enum" = EQUALS))]
    pub equality: Option<bool>,
    /// Agenda groups, in the order in which they run.
    pub focus: Option<Vec<Word>>,
    /// The types whose facts are results.
    pub outputs: Option<Vec<Word>>,
    pub hooks: Option<Vec<Hook>>,
}

/// In the order of [`SESSIONS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sessions {
    Continuous,
    PerEvent,
    PerKey,
}

#[derive(Clone, Debug)]
pub struct SessionKey {
    pub span: Span,
    /// Fields, each for one stream or else for all that have them.
    pub fields: Vec<(Option<Word>, Vec<Word>)>,
}

#[derive(Clone, Debug, JsonSchema)]
#[schemars(extend("required" = ["class", "at"]))]
pub struct Hook {
    pub class: Word,
    pub at: Moment,
    /// The time between ticks, such as 1m.
    #[schemars(with = "Word")]
    pub every: Option<i64>,
    pub writes: Vec<Word>,
    pub reads: Vec<Word>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Moment {
    Start,
    Fired,
    Tick,
}

/// An entry of `bases`.
#[derive(Clone, Debug, JsonSchema)]
pub struct BaseSpec {
    pub name: Word,
    /// Paths, folders or globs; absent if the entry only adds to a base of `kmodule.xml`.
    pub files: Option<Vec<Word>>,
    pub streams: Option<Vec<Word>>,
    #[schemars(flatten)]
    pub session: SessionSpec,
}

impl SessionSpec {
    pub(super) fn read(reader: &mut Reader, object: &mut Object) -> Self {
        let focus = object.get("focus").map(|value| reader.words(Some(value)));
        reader.require_distinct("focused group", focus.iter().flatten());
        let hooks = object.get("hooks").map(|value| reader.array(Some(value)));
        let [continuous, per_event, per_key] = SESSIONS;
        let kinds = [(continuous, Sessions::Continuous), (per_event, Sessions::PerEvent), (per_key, Sessions::PerKey)];
        let sessions = reader.choice(object, "session", &kinds);
        let session_key = object.get("session_key").map(|value| read_session_key(reader, value));
        let mut choice = |key, [no, yes]: [&str; 2]| reader.choice(object, key, &[(no, false), (yes, true)]);
        Self {
            sessions,
            session_key,
            cloud: choice("mode", MODES),
            equality: choice("equals", EQUALS),
            focus,
            outputs: object.get("outputs").map(|value| reader.class_names(Some(value))),
            hooks: hooks.map(|hooks| hooks.iter().filter_map(|hook| read_hook(reader, hook)).collect()),
        }
    }

    /// These settings, with those of `outer` where they are silent.
    pub(super) fn or(self, outer: &Self) -> Self {
        Self {
            sessions: self.sessions.or(outer.sessions),
            session_key: self.session_key.or_else(|| outer.session_key.clone()),
            cloud: self.cloud.or(outer.cloud),
            equality: self.equality.or(outer.equality),
            focus: self.focus.or_else(|| outer.focus.clone()),
            outputs: self.outputs.or_else(|| outer.outputs.clone()),
            hooks: self.hooks.or_else(|| outer.hooks.clone()),
        }
    }
}

impl BaseSpec {
    pub(super) fn read(reader: &mut Reader, value: &Value) -> Option<Self> {
        let mut object = reader.object(value)?;
        let name = reader.required(&mut object, "name")?;
        let [files, streams] = ["files", "streams"].map(|key| object.get(key).map(|value| reader.words(Some(value))));
        let session = SessionSpec::read(reader, &mut object);
        reader.finish(object);
        Some(Self { name, files, streams, session })
    }
}

fn read_session_key(reader: &mut Reader, value: &Value) -> SessionKey {
    let fields = if matches!(value, Value::Object(_)) {
        let entries = reader.entries(Some(value)).into_iter();
        entries.map(|(stream, fields)| (Some(stream), reader.words(Some(fields)))).collect()
    } else {
        vec![(None, reader.words(Some(value)))]
    };
    SessionKey { span: reader.span(value), fields }
}

fn read_hook(reader: &mut Reader, value: &Value) -> Option<Hook> {
    let mut object = reader.object(value)?;
    let class = reader.required(&mut object, "class").and_then(|name| reader.class_name(name));
    if object.get("at").is_none() {
        let error = Diagnostic::error("missing-key", object.span, "this hook has no `at`");
        reader.report(error.help(r#"say when it runs: "start", "fired" or "tick""#));
    }
    let moments = [("start", Moment::Start), ("fired", Moment::Fired), ("tick", Moment::Tick)];
    let at = reader.choice(&mut object, "at", &moments);
    let every = match (at, object.get("every")) {
        (Some(Moment::Tick), None) => {
            let error = Diagnostic::error("missing-key", object.span, "a hook at `tick` needs `every`");
            reader.report(error.help(r#"add a length of event time, such as `"every": "1m"`"#));
            None
        }
        (Some(Moment::Start | Moment::Fired), Some(value)) => reader.reject(value, "only a hook at `tick` has `every`"),
        (_, value) => value.and_then(|value| reader.duration(value, "every", 1)),
    };
    let [writes, reads] = ["writes", "reads"].map(|key| reader.class_names(object.get(key)));
    reader.finish(object);
    Some(Hook { class: class?, at: at?, every, writes, reads })
}
