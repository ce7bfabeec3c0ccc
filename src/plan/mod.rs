//! The plan, which is the stream rule graph: which machine runs which rules, and which streams reach it.
//! It names no engine.

mod adopt;
pub mod compare;
pub mod insight;
pub mod replan;
pub mod size;
mod stored;
mod svg;

use std::collections::{BTreeMap, BTreeSet};

pub use adopt::adopt;
use serde::{Deserialize, Serialize};
pub use svg::{View, figure, svg, svg_as};

use crate::allocate::{self, Allocation, Core, Effort, Infeasible, Model, Objective, Options, Problem, Strategy};
use crate::analyse::Analysis;
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::project::cluster::equal_machines;
use crate::project::stats::Stats;

/// The version of `plan.json` that this program writes, and the latest that it reads.
const FORMAT: u32 = 1;

/// The machines of a project that names none.
pub const ASSUMED_MACHINES: usize = 3;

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
    /// Empty under the strategy `search`, which keeps the hard limits.
    pub limits_broken: Vec<String>,
    /// Present if it was made from an earlier plan.
    #[serde(flatten)]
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
    /// Predicted for its rules and the events they keep; the JVM and the engine need their own on top.
    pub memory_mb: f64,
    /// More than that grows without end.
    pub unbounded: bool,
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

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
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
    /// No plan has a lower peak or total, whichever the objective is; the gap is the share that might still be saved.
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
    analysis.estimate(project, &Stats::default(), &mut problem);
    Some(problem)
}

impl Plan {
    pub fn make(analysis: &Analysis, problem: &Problem, options: &Options) -> Result<Self, Diagnostic> {
        let allocation = allocate::allocate(problem, options).map_err(infeasible)?;
        Ok(Self::found(analysis, problem, options, &allocation))
    }

    /// The plan for what a search with these options found, or has found so far.
    pub fn found(analysis: &Analysis, problem: &Problem, options: &Options, allocation: &Allocation) -> Self {
        let &Options { strategy, model, objective, seed, effort, .. } = options;
        Self::build(analysis, problem, allocation, Some(Method { strategy, model, objective, seed, effort }))
    }

    /// The plan that puts each handler on the core given for it.
    pub fn of(analysis: &Analysis, problem: &Problem, cores: &[Core], method: Option<Method>) -> Self {
        let (model, objective) = method.map(|method| (method.model, method.objective)).unwrap_or_default();
        Self::build(analysis, problem, &Allocation::of(problem, cores.to_vec(), model, objective), method)
    }

    fn build(analysis: &Analysis, problem: &Problem, allocation: &Allocation, method: Option<Method>) -> Self {
        let cores = &allocation.cores;
        let figures = allocate::figures(problem, cores, method.map(|method| method.model).unwrap_or_default());
        let streams = &analysis.streams.list;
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
            rate: problem.slices[stream].rate,
        };
        Self {
            format: FORMAT,
            method,
            streams: streams
                .iter()
                .zip(&problem.slices)
                .map(|(stream, slice)| Stream { name: stream.name().to_owned(), rate: slice.rate })
                .collect(),
            edges: edges.into_iter().map(edge).collect(),
            machines,
            figures: Figures::of(&figures, allocation),
            limits_broken: allocate::broken_limits(problem, cores, &figures).iter().map(ToString::to_string).collect(),
            change: None,
        }
    }

    /// What its loads mean.
    pub fn model(&self) -> Model {
        self.method.map(|method| method.model).unwrap_or_default()
    }

    pub fn to_json(&self) -> String {
        json(self)
    }
}

pub fn infeasible(cause: Infeasible) -> Diagnostic {
    let help = match cause {
        Infeasible::TooFewMoves { .. } => "allow more moves",
        _ => "add machines or memory, or loosen the handlers' limits, in cluster.json",
    };
    Diagnostic::error("infeasible", None, cause.to_string()).help(help)
}

pub fn percent(share: f64) -> String {
    format!("{}%", figure(share * 100.0))
}

/// Under the `engine` model a load is a share of a core; Eq. 1 has no unit.
pub fn load_text(model: Model, load: f64) -> String {
    if model == Model::Engine { percent(load) } else { figure(load) }
}

pub fn memory_text(mb: f64, unbounded: bool) -> String {
    if unbounded { "unbounded".to_owned() } else { format!("{mb:.1} MB") }
}

/// Indented JSON with a final line end.
pub fn json(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("the planner's own types have text keys only") + "\n"
}
