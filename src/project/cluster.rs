//! `cluster.json`: machines, and handlers that the user ties or constrains by hand.

use std::collections::BTreeMap;

use jsonc_parser::ast::Value;
use schemars::JsonSchema;

use super::json::{Amount, Object, Reader};
use super::limits::MOST_HANDLERS;
pub use super::limits::{MOST_CORES, MOST_MACHINES};
use super::paper;
use crate::allocate::Machine;
use crate::diagnostic::Diagnostic;
use crate::source::{Span, Word};

const SLOWEST: f64 = 0.001;

/// Machines, and handlers that are tied or pinned by hand.
#[derive(Clone, Debug, Default, JsonSchema)]
#[schemars(default)]
pub struct Cluster {
    /// A number of equal machines of one core, or a list.
    #[schemars(with = "Vec<MachineSpec>", length(min = 1, max = MOST_MACHINES))]
    #[schemars(extend("type" = ["array", "integer"], "minimum" = 1, "maximum" = MOST_MACHINES))]
    pub machines: Vec<Machine>,
    #[schemars(length(max = MOST_HANDLERS))]
    pub handlers: Vec<HandlerSpec>,
}

#[derive(Default, JsonSchema)]
#[schemars(default, extend("type" = ["object", "string"]))]
struct MachineSpec {
    name: Option<Word>,
    #[schemars(range(min = 1, max = MOST_CORES))]
    cores: Option<usize>,
    /// Relative to 1.
    #[schemars(with = "Amount", range(min = SLOWEST))]
    speed: Option<f64>,
    #[schemars(with = "Amount<1>")]
    memory_mb: Option<f64>,
}

#[derive(Clone, Debug, JsonSchema)]
#[schemars(extend("required" = ["name", "rules"]))]
pub struct HandlerSpec {
    pub name: Word,
    /// The names of the rules to tie, in which `*` stands for any text, and `\*` for a star.
    pub rules: Vec<Word>,
    #[schemars(with = "Amount")]
    pub cpu: Option<f64>,
    #[schemars(with = "Amount")]
    pub memory_mb: Option<f64>,
    #[schemars(with = "Amount")]
    pub frequency: Option<f64>,
    /// The machine that it must run on.
    pub on: Option<Word>,
    /// Handlers that must run on other machines.
    pub apart_from: Vec<Word>,
    /// A field, or a field for each stream.
    #[schemars(with = "BTreeMap<String, Word>", extend("type" = ["object", "string"]))]
    pub shard_by: Option<ShardBy>,
}

/// The user insists on shards.
#[derive(Clone, Debug)]
pub struct ShardBy {
    pub span: Span,
    /// Fields, each for one stream or else for all that have it.
    pub fields: Vec<(Option<Word>, Word)>,
}

/// Equal machines of one core, named `m1`, `m2` and so on.
pub fn equal_machines(count: usize) -> Vec<Machine> {
    (1..=count).map(|number| Machine::plain(format!("m{number}"))).collect()
}

impl Cluster {
    pub(super) fn read(&mut self, reader: &mut Reader, top: &mut Object) {
        if let Some(value) = top.get_any(&["machines", paper::MACHINES[0], paper::MACHINES[1]]) {
            if !self.machines.is_empty() {
                let message = "the machines are given in two files; these are used";
                reader.report(Diagnostic::warning("duplicate-key", reader.span(value), message));
            }
            self.machines = read_machines(reader, value).unwrap_or_default();
        }
        let first_new = self.handlers.len();
        for value in reader.array(top.get("handlers")) {
            self.handlers.extend(read_handler(reader, value));
        }
        if self.handlers.len() > first_new {
            reader.require_distinct("handler", self.handlers.iter().map(|handler| &handler.name));
        }
    }
}

fn read_machines(reader: &mut Reader, value: &Value) -> Option<Vec<Machine>> {
    let Value::Array(list) = value else {
        return reader.count(value, "the number of machines", 1..=MOST_MACHINES).map(equal_machines);
    };
    let count = list.elements.len();
    if !(1..=MOST_MACHINES).contains(&count) {
        return reader.reject(value, format!("{count} machines are listed, but there must be 1 to {MOST_MACHINES}"));
    }
    let (mut machines, mut names) = (equal_machines(count), Vec::new());
    for (machine, value) in machines.iter_mut().zip(&list.elements) {
        let spec = read_machine(reader, value).unwrap_or_default();
        let name = spec.name.unwrap_or_else(|| Word { text: machine.name.clone(), span: reader.span(value) });
        (machine.cores, machine.speed) = (spec.cores.unwrap_or(1), spec.speed.unwrap_or(1.0));
        machine.memory_mb = spec.memory_mb;
        machine.name.clone_from(&name.text);
        names.push(name);
    }
    reader.require_distinct("machine", names.iter());
    Some(machines)
}

fn read_machine(reader: &mut Reader, value: &Value) -> Option<MachineSpec> {
    if matches!(value, Value::StringLit(_)) {
        return Some(MachineSpec { name: reader.word(value), ..MachineSpec::default() });
    }
    let mut object = reader.object(value)?;
    let name = reader.optional(&mut object, "name");
    let cores = object.get("cores").and_then(|value| reader.count(value, "`cores`", 1..=MOST_CORES));
    let speed = object.get("speed").and_then(|value| reader.amount(value, "`speed`", SLOWEST));
    let memory_mb = object.get("memory_mb").and_then(|value| reader.amount(value, "`memory_mb`", 1.0));
    reader.finish(object);
    Some(MachineSpec { name, cores, speed, memory_mb })
}

fn read_handler(reader: &mut Reader, value: &Value) -> Option<HandlerSpec> {
    let mut object = reader.object(value)?;
    let name = reader.required(&mut object, "name")?;
    let rules = reader.words(object.get("rules"));
    if rules.is_empty() {
        reader.report(Diagnostic::error("missing-key", object.span, format!("handler `{}` has no `rules`", name.text)));
    }
    let [cpu, memory_mb, frequency] = ["cpu", "memory_mb", "frequency"]
        .map(|key| object.get(key).and_then(|value| reader.amount(value, &format!("`{key}`"), 0.0)));
    let (on, apart_from) = (reader.optional(&mut object, "on"), reader.words(object.get("apart_from")));
    let shard_by = object.get("shard_by").map(|value| read_shard_by(reader, value));
    reader.finish(object);
    Some(HandlerSpec { name, rules, cpu, memory_mb, frequency, on, apart_from, shard_by })
}

fn read_shard_by(reader: &mut Reader, value: &Value) -> ShardBy {
    let fields = if matches!(value, Value::Object(_)) {
        let entries = reader.entries(Some(value)).into_iter();
        entries.filter_map(|(stream, field)| Some((Some(stream), reader.word(field)?))).collect()
    } else {
        reader.word(value).map(|field| (None, field)).into_iter().collect()
    };
    ShardBy { span: reader.span(value), fields }
}
