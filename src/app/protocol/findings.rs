//! What the worker tells the page unasked. No finding grows with the number of rules.

use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Document, Excerpt, Settings};
use crate::allocate::{Model, Strategy};
use crate::diagnostic::Severity;
use crate::edit::{Forms, Tables};
use crate::plan::Figures;
use crate::plan::insight::{Answer, MachineLoad};
use crate::plan::replan::{Before, Fate, Resharded};
use crate::plan::size::SizeReport;

/// What the worker learns about a revision, in this order.
#[derive(Serialize, Deserialize)]
pub enum Finding {
    /// Only for [`super::Request::Showcase`].
    Opened(Document),
    Read(Reading),
    Progress(Stage, f64),
    BestSoFar(Summary),
    Planned(Summary, Ending),
    Changed(Change),
    Sized(SizeReport),
    Compared(Comparison),
    Finished,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    Reading,
    Planning,
    Sizing,
    Comparing,
}

/// Lines and columns count from 1, and columns count characters.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub last_line: usize,
    pub last_column: usize,
}

impl Place {
    pub fn of_line(file: &str, line: usize) -> Self {
        Self { file: file.to_owned(), line, column: 1, last_line: line, last_column: 1 }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub severity: Severity,
    pub code: String,
    pub place: Option<Place>,
    pub text: String,
    pub help: Option<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// Errors first.
    pub messages: Excerpt<Message>,
    pub errors: usize,
    pub warnings: usize,
    /// The warnings that the bundle will not build or run.
    pub stopping: Excerpt<Message>,
    pub tables: Tables,
    pub forms: Result<Forms, String>,
    pub rules: usize,
    pub handlers: usize,
}

/// A plan as the page shows it.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Summary {
    pub settings: Settings,
    pub footing: Footing,
    pub svg: Rc<str>,
    pub machines: Vec<MachineLoad>,
    pub figures: Figures,
    /// Those of round-robin.
    pub baseline: Option<Figures>,
    pub limits_broken: Excerpt<String>,
    pub answer: Answer,
    /// A sentence for each group of shards.
    pub shards: Vec<String>,
    pub assumptions: Vec<String>,
    /// Once a search from a running plan has ended.
    pub handover: Option<Handover>,
}

/// What a plan owes to the document's anchor.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub enum Footing {
    Fresh,
    Near,
    Held,
    Running,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Ending {
    pub seconds: f64,
    /// The search was cancelled, so the command line would find another plan.
    pub is_cut_short: bool,
}

/// A plan against the one before it.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// Loads of different models cannot be compared.
    pub models: [Model; 2],
    pub figures: [Figures; 2],
    /// Each machine's load before and after, if it was there.
    pub loads: Vec<(String, [Option<f64>; 2])>,
    pub moves: Excerpt<Move>,
    pub added: usize,
    pub removed: usize,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Move {
    /// The first of the rules of one handler that move together.
    pub rule: String,
    pub rules: usize,
    pub from: String,
    pub to: String,
    /// Only for a move from the plan that runs.
    pub fate: Option<Fate>,
}

/// A plan against the one that runs.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Handover {
    pub before: Before,
    /// Those that lose state first.
    pub moves: Excerpt<Move>,
    pub resharded: Excerpt<Resharded>,
    /// The number of handlers, moved or not.
    pub warmed: usize,
    /// For each such handler, why no replay can rebuild it.
    pub lost: Excerpt<String>,
    /// The rules that run, and that the project does not have.
    pub dropped: Excerpt<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub settings: Settings,
    pub rows: Vec<Rival>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Rival {
    pub strategy: Strategy,
    pub seconds: f64,
    /// Its figures and the number of limits that it breaks, or why it has no plan.
    pub outcome: Result<(Figures, usize), String>,
}
