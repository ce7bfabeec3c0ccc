//! The plan, which is the stream rule graph: which machine runs which rules, and which streams reach it.
//! It names no engine.

mod adopt;
pub mod balance;
mod change;
pub mod compare;
mod continuing;
pub mod insight;
mod repair;
pub mod replan;
mod sessions;
pub mod size;
mod stored;
mod svg;
mod throughput;
mod words;

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
pub use stored::Stored;
pub use svg::{View, svg, svg_as, svg_with_gauges};
pub use throughput::Throughput;
pub use words::{count, figure, gain_text, load_text, memory_text, percent, roughly, with_commas};

use crate::allocate::{self, Allocation, Core, Effort, Model, Objective, Options, Problem, Shards, Strategy};
use crate::analyse::{Analysis, keys};
use crate::diagnostic::Diagnostic;
use crate::project::cluster::equal_machines;
use crate::project::json::{JsonFile, index};
use crate::project::limits::{self, MOST_STREAMS};
use crate::project::{Project, read_alone};
use crate::seal::Seal;

/// The version of `plan.json` that this program writes, and the latest that it reads.
const FORMAT: u32 = 1;

/// The machines of a project that names none.
pub const ASSUMED_MACHINES: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub format: u32,
    /// Absent if a plan that was read does not say.
    #[serde(flatten)]
    pub method: Option<Method>,
    pub streams: Vec<Stream>,
    pub machines: Vec<Machine>,
    pub edges: Vec<Edge>,
    pub figures: Figures,
    #[serde(default)]
    pub throughput: Throughput,
    /// Empty under the strategy `search`, which keeps the hard limits.
    pub limits_broken: Vec<String>,
    /// Present if it was made from an earlier plan.
    #[serde(flatten, skip_deserializing)]
    pub change: Option<replan::Change>,
}

/// How a plan was made.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    pub strategy: Strategy,
    pub model: Model,
    pub objective: Objective,
    pub seed: u64,
    #[serde(default)]
    pub effort: Effort,
    #[serde(default)]
    pub no_shards: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Stream {
    pub name: String,
    pub rate: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub name: String,
    /// That of its busiest core.
    pub load: f64,
    /// Predicted for its rules and the events they keep; the JVM and the engine need their own on top.
    pub memory_mb: f64,
    /// More than that grows without end.
    pub unbounded: bool,
    pub rules: Vec<String>,
    /// By core. For each base: one for its bounded handlers, one for its others, and one for each shard.
    pub sessions: Vec<Session>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Session {
    pub id: String,
    pub core: usize,
    #[serde(default)]
    pub base: String,
    /// A replay can rebuild its state.
    #[serde(default)]
    pub bounded: bool,
    /// It has state that no snapshot holds.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub unsaved: bool,
    pub rules: Vec<String>,
    pub streams: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
}

/// The range of keys that a session serves.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Shard {
    /// The shards of one group run the same rules.
    pub group: usize,
    /// Counted from 0.
    #[serde(deserialize_with = "index")]
    pub index: usize,
    #[serde(deserialize_with = "index")]
    pub count: usize,
    /// The key's field, by stream. Of its other streams, the session gets all standing facts, and its turn of the events.
    #[serde(default)]
    pub keys: BTreeMap<String, String>,
    /// Of the events that have a key.
    #[serde(default)]
    pub share: f64,
    /// A key in this range that alone has more than a shard's fair share.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hot_key: Option<HotKey>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct HotKey {
    pub value: String,
    pub share: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Edge {
    pub stream: String,
    pub machine: String,
    pub rate: f64,
    /// What an event must pass to go this way, shortened for reading. Shards take only their keys of that.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub filter: Option<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Figures {
    /// The sum and the largest of the cores' loads, under the plan's model.
    pub total: f64,
    pub peak: f64,
    pub replication: f64,
    /// The paper's cost, whatever the model.
    pub eq1: f64,
    /// That of the machine that needs most, and whether any machine's grows without end.
    pub memory_mb: f64,
    pub unbounded: bool,
    /// No plan with these shards has a lower peak or total, whichever the objective is; the gap is the share that might still be saved.
    pub bound: f64,
    pub gap: f64,
    pub optimal: bool,
}

impl Figures {
    fn of(figures: &allocate::Figures, allocation: &Allocation) -> Self {
        Self {
            total: figures.total,
            peak: figures.peak,
            replication: figures.replication,
            eq1: figures.eq1,
            memory_mb: figures.memory.iter().map(|memory| memory.mb).fold(0.0, f64::max),
            unbounded: figures.memory.iter().any(|memory| memory.unbounded),
            bound: allocation.bound,
            gap: allocation.gap(),
            optimal: allocation.optimal,
        }
    }
}

/// The allocator's input for a project without errors, on `machines` equal machines or else on its own.
/// Errors and assumptions go to `diagnostics`.
pub fn problem(
    project: &Project,
    analysis: &Analysis,
    machines: Option<usize>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Option<Problem> {
    if analysis.has_errors() {
        return None;
    }
    if analysis.rules.is_empty() {
        diagnostics.push(
            Diagnostic::error("no-rules", None, "the project has no rules")
                .help("put them in a file whose name ends in `.drl`"),
        );
        return None;
    }
    if let Some(extra) = analysis.streams.list.get(MOST_STREAMS) {
        diagnostics.push(limits::too_many(extra.spec.name.span, MOST_STREAMS, "streams"));
        return None;
    }
    let machines = match (machines, &project.cluster.machines) {
        (Some(count), _) => equal_machines(count),
        (None, listed) if listed.is_empty() => {
            let message = format!("no machines are given, so {ASSUMED_MACHINES} equal ones are assumed");
            diagnostics.push(
                Diagnostic::warning("assumed-machines", None, message).help(r#"put `{"machines": 5}` in cluster.json"#),
            );
            equal_machines(ASSUMED_MACHINES)
        }
        (None, listed) => listed.clone(),
    };
    let problem = analysis.problem(&project.cluster.handlers, machines);
    let mut problem = problem.map_err(|errors| diagnostics.extend(errors)).ok()?;
    analysis.estimate(project, &project.stats, &mut problem);
    diagnostics.extend(analysis.check_stats(&project.stats));
    Some(problem)
}

impl Plan {
    pub fn make(analysis: &Analysis, problem: &Problem, options: &Options) -> Result<Self, Diagnostic> {
        Ok(Self::found(analysis, problem, options, &allocate::allocate(problem, options)?))
    }

    /// The plan for what a search with these options found, or has found so far.
    pub fn found(analysis: &Analysis, problem: &Problem, options: &Options, allocation: &Allocation) -> Self {
        let &Options { strategy, model, objective, seed, effort, no_shards, .. } = options;
        let method = Method { strategy, model, objective, seed, effort, no_shards };
        Self::build(analysis, problem, allocation, Some(method), None)
    }

    /// The plan that puts each handler on its core, but runs some as shards. Those of each group must have the same key.
    pub fn with_shards(
        analysis: &Analysis,
        problem: &Problem,
        cores: &[Core],
        shards: &[Shards],
        method: Option<Method>,
    ) -> Self {
        let (model, objective) = method.map(|method| (method.model, method.objective)).unwrap_or_default();
        Self::build(analysis, problem, &Allocation::of(problem, cores, shards, model, objective), method, None)
    }

    /// `sessions` are those of a stored plan, by handler.
    fn build(
        analysis: &Analysis,
        problem: &Problem,
        allocation: &Allocation,
        method: Option<Method>,
        sessions: Option<&[usize]>,
    ) -> Self {
        let model = method.map(|method| method.model).unwrap_or_default();
        let (flat, cores) = allocation.flat(problem, model);
        let figures = allocate::figures(&flat, &cores, model);
        let rates = analysis.streams.list.iter().map(|stream| stream.name()).zip(&problem.slices);
        let machine = |(machine, memory): (&allocate::Machine, &allocate::Memory)| Machine {
            name: machine.name.clone(),
            load: 0.0,
            memory_mb: memory.mb,
            unbounded: memory.unbounded,
            rules: Vec::new(),
            sessions: Vec::new(),
        };
        let mut machines: Vec<Machine> = problem.machines.iter().zip(&figures.memory).map(machine).collect();
        for core in &figures.loads {
            let machine = &mut machines[core.core.machine.0];
            machine.load = machine.load.max(core.load);
        }
        let rules = sessions::fill(analysis, problem, allocation, sessions, &mut machines);
        let filters = |machine: usize| {
            if model == Model::Engine { analysis.filters(rules[machine].iter().copied()) } else { BTreeMap::new() }
        };
        let edges = sessions::edges(analysis, &flat, &cores, filters);
        Self {
            format: FORMAT,
            method,
            streams: rates.map(|(name, slice)| Stream { name: name.to_owned(), rate: slice.rate }).collect(),
            edges,
            machines,
            figures: Figures::of(&figures, allocation),
            throughput: Throughput::of(&flat, &cores),
            limits_broken: allocate::broken_limits(&flat, &cores, &figures),
            change: None,
        }
    }

    /// As it was written, to be drawn, and not checked for use. The error completes a sentence about the file.
    #[inline(never)] // So that the page can fetch it later.
    pub fn read(text: &str) -> Result<Self, String> {
        let method = read_alone(text.as_bytes(), Stored::deserialize_file)?.method();
        let plan = Self { method, ..read_alone(text.as_bytes(), Self::deserialize_file)? };
        let streams: BTreeSet<&String> = plan.streams.iter().map(|stream| &stream.name).collect();
        let machines: BTreeSet<&String> = plan.machines.iter().map(|machine| &machine.name).collect();
        let is_joined = |edge: &Edge| streams.contains(&edge.stream) && machines.contains(&edge.machine);
        if machines.is_empty() || !plan.edges.iter().all(is_joined) {
            Err("is not a whole plan: it lacks a stream or a machine".to_owned())
        } else {
            Ok(plan)
        }
    }

    /// What its loads mean.
    pub fn model(&self) -> Model {
        self.method.map(|method| method.model).unwrap_or_default()
    }

    pub fn to_json(&self) -> String {
        Seal::Json.text(json(self))
    }
}

impl Method {
    /// That of the text of a `plan.json`.
    pub fn read(text: &str) -> Option<Self> {
        read_alone(text.as_bytes(), Stored::deserialize_file).ok()?.method()
    }
}

impl Shard {
    /// As in `2/8 by car`.
    pub fn label(&self) -> String {
        let key =
            keys::common_key(self.keys.values()).map_or(if self.is_spread() { "event" } else { "key" }, |key| key);
        format!("{}/{} by {}", self.index + 1, self.count, key)
    }

    pub fn key_name(&self) -> String {
        keys::key_name(self.keys.iter().map(|(stream, field)| (&**stream, &**field)))
    }

    pub fn is_spread(&self) -> bool {
        self.keys.is_empty()
    }
}

/// Indented JSON with a final line end.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("the planner's own types have text keys only") + "\n"
}
