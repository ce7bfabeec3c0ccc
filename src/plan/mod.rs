//! The plan, which is the stream rule graph: which machine runs which rules, and which streams reach it.
//! It names no engine.

mod adopt;
mod svg;

use std::collections::{BTreeMap, BTreeSet};

pub use adopt::adopt;
use serde::{Deserialize, Serialize};
pub use svg::{figure, svg};

use crate::allocate::{self, Core, Model, Objective, Options, Problem, Strategy};
use crate::analyse::Analysis;
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::project::cluster::equal_machines;

/// The version of `plan.json` that this program writes, and the latest that it reads.
const FORMAT: u32 = 1;

/// The machines of a project that names none.
const ASSUMED_MACHINES: usize = 3;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Plan {
    pub format: u32,
    /// Absent if a plan that was read does not say.
    #[serde(flatten)]
    pub method: Option<Method>,
    pub streams: Vec<Stream>,
    pub machines: Vec<Machine>,
    pub edges: Vec<Edge>,
    pub figures: Figures,
}

/// How a plan was made.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Method {
    pub strategy: Strategy,
    pub model: Model,
    pub objective: Objective,
    pub seed: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Stream {
    pub name: String,
    pub rate: f64,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Machine {
    pub name: String,
    /// That of its busiest core.
    pub load: f64,
    pub rules: Vec<String>,
    /// One for each core that has rules.
    pub sessions: Vec<Session>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Session {
    pub id: String,
    pub core: usize,
    pub rules: Vec<String>,
    pub streams: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Edge {
    pub stream: String,
    pub machine: String,
    pub rate: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Figures {
    /// The sum and the largest of the cores' loads, under the plan's model.
    pub total: f64,
    pub peak: f64,
    pub replication: f64,
    /// The paper's cost, whatever the model.
    pub eq1: f64,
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
    analysis.problem(&project.cluster.handlers, machines).map_err(|errors| diagnostics.extend(errors)).ok()
}

impl Plan {
    pub fn make(analysis: &Analysis, problem: &Problem, options: &Options) -> Result<Self, Diagnostic> {
        let allocation = allocate::allocate(problem, options)
            .map_err(|cause| Diagnostic::error("infeasible", None, cause.to_string()))?;
        let method = Method {
            strategy: options.strategy,
            model: options.model,
            objective: options.objective,
            seed: options.seed,
        };
        Ok(Self::of(analysis, problem, &allocation.cores, Some(method)))
    }

    /// The plan that puts each handler on the core given for it.
    pub fn of(analysis: &Analysis, problem: &Problem, cores: &[Core], method: Option<Method>) -> Self {
        let figures = allocate::figures(problem, cores, method.map(|method| method.model).unwrap_or_default());
        let streams = &analysis.streams.list;
        let machine = |machine: &allocate::Machine| Machine {
            name: machine.name.clone(),
            load: 0.0,
            rules: Vec::new(),
            sessions: Vec::new(),
        };
        let mut machines: Vec<Machine> = problem.machines.iter().map(machine).collect();
        for core in &figures.loads {
            let machine = &mut machines[core.core.machine.0];
            machine.load = machine.load.max(core.load);
        }
        let mut sessions: BTreeMap<Core, (Vec<String>, BTreeSet<usize>)> = BTreeMap::new();
        for rule in &analysis.rules {
            let core = cores[rule.handler.0];
            machines[core.machine.0].rules.push(rule.name.clone());
            let (rules, needed) = sessions.entry(core).or_default();
            rules.push(rule.name.clone());
            needed.extend(rule.streams.iter().map(|stream| stream.0));
        }
        let mut edges = BTreeSet::new();
        for (number, (core, (rules, needed))) in (1..).zip(sessions) {
            edges.extend(needed.iter().map(|&stream| (stream, core.machine.0)));
            let names = needed.iter().map(|&stream| streams[stream].name().to_owned()).collect();
            machines[core.machine.0].sessions.push(Session {
                id: format!("s{number}"),
                core: core.index,
                rules,
                streams: names,
            });
        }
        let edge = |(stream, machine): (usize, usize)| Edge {
            stream: streams[stream].name().to_owned(),
            machine: machines[machine].name.clone(),
            rate: streams[stream].rate,
        };
        Self {
            format: FORMAT,
            method,
            streams: streams
                .iter()
                .map(|stream| Stream { name: stream.name().to_owned(), rate: stream.rate })
                .collect(),
            edges: edges.into_iter().map(edge).collect(),
            machines,
            figures: Figures {
                total: figures.total,
                peak: figures.peak,
                replication: figures.replication,
                eq1: figures.eq1,
            },
        }
    }

    pub fn to_json(&self) -> String {
        json(self)
    }
}

/// Indented JSON with a final line end.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("the planner's own types have text keys only") + "\n"
}
