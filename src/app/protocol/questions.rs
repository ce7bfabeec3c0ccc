//! What the page asks the worker, and the answers.

use std::rc::Rc;

use serde::{Deserialize, Serialize};
use web_sys::Blob;

use super::{Document, Excerpt, Message, Place, Revision};
use crate::edit::Edit;
use crate::infer::Notation;
use crate::plan::View;
use crate::plan::insight::{MachineLoad, RuleInsight};
use crate::project::Encoding;

/// The rows of a table that are drawn at once.
pub const PAGE_ROWS: usize = 25;

/// Each names the type of its answer.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Question {
    /// [`Arrival`]
    Open(Vec<Upload>),
    /// [`Arrival`]
    Example(String),
    /// [`Amended`]
    Amend(Document, Amendment),
    /// [`super::Binary`]: a zip of the project of that name, which the command line reads.
    Project(String, Document),
    /// `Option<String>`: why a project with these paths cannot have a file at the new one.
    Objection {
        paths: Vec<String>,
        old: Option<String>,
        new: String,
    },
    /// [`super::Binary`]: a zip of the generated events of the example of that name.
    Events(String),
    /// [`super::Binary`]. Refused unless the finished plan is of that revision.
    Export(Revision, Export),
    /// `String`: the file, decoded as those of a project are.
    Text(Upload),
    /// `String`, in SVG, from the text of a run's `plan.json`.
    RunPicture(Rc<str>),
    /// [`Measures`], from the text of a run's `stats.json`.
    RunMeasures(Rc<str>),
    About {
        inquiry: Inquiry,
        is_baseline: bool,
    },
}

/// A question about the last plan that the worker told of, or about round-robin's beside it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Inquiry {
    /// `Excerpt<Hit>`
    Search(String),
    /// `Option<Detail>`
    Detail(Subject),
    /// [`RulePage`]. With no `page`, the one that has the rule `showing`.
    Rules { filter: String, page: Option<usize>, showing: Option<String> },
    /// `String`, in SVG.
    Picture(View),
    /// `Option<Together>`, for the names of two rules.
    Together(String, String),
    /// `Option<Subject>`: what a line of the project is about.
    SubjectAt(Place),
    /// `Option<Subject>`: what a line of the bundle is about.
    GeneratedAt(Place),
    /// [`Listing`]. With no `path`, it previews the file that says most about the subject.
    Bundle { path: Option<String>, subject: Option<Subject> },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Export {
    Bundle,
    PlanJson,
    Svg { view: View, is_baseline: bool },
}

/// What can be selected, by name.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Subject {
    Rule(String),
    /// By the name of any of its rules.
    Handler(String),
    Stream(String),
    Machine(String),
}

impl Subject {
    pub fn name(&self) -> &str {
        let (Self::Rule(name) | Self::Handler(name) | Self::Stream(name) | Self::Machine(name)) = self;
        name
    }
}

/// A file that the user gave. It is read only where and when it is needed.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Upload {
    pub path: String,
    #[serde(with = "serde_wasm_bindgen::preserve")]
    pub file: Blob,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
    pub name: String,
    pub document: Document,
    /// Whether its settings, engine and placement were chosen, as those of an export or a bundle are.
    pub has_choices: bool,
    pub samples: Vec<Upload>,
    /// The outputs of a run.
    pub run: Vec<Upload>,
    pub skipped: Vec<String>,
    /// What had to be changed or assumed in it.
    pub remarks: Vec<String>,
}

#[derive(Serialize, Deserialize)]
pub struct Measures {
    /// Events a second, by stream.
    pub rates: Vec<(String, f64)>,
    /// The rules that fired most, in the order of their names.
    pub fired: Vec<String>,
}

/// A change to the document that takes the planner to make.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Amendment {
    /// After one of rates or machines, the next plan stays close to the present one.
    Edit(Edit),
    /// Takes the rule's handler to the machine, and leaves all else in place.
    Move {
        rule: String,
        machine: String,
    },
    Infer(Vec<Upload>, Notation),
    /// Turns the files that are not UTF-8, and fit this encoding, into text.
    Decode(Encoding),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Amended {
    pub document: Document,
    /// What else has changed with it, each in a sentence.
    pub notices: Vec<String>,
    /// What was found in a sample, and the file that this was written to.
    pub remarks: Vec<Message>,
    pub written: Option<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Hit {
    pub subject: Subject,
    pub label: String,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Detail {
    pub subject: Subject,
    /// It is of round-robin's plan.
    pub is_baseline: bool,
    /// Where it is written.
    pub place: Option<Place>,
    /// Those that it has to do with.
    pub machines: Vec<String>,
    pub streams: Vec<String>,
    pub body: Body,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub enum Body {
    Rule(Box<RuleInsight>, Box<Handler>),
    Stream {
        rate: f64,
        readers: Excerpt<String>,
    },
    /// Each filter comes with its stream. Bases are listed if the project has several.
    Machine {
        load: MachineLoad,
        bases: Excerpt<String>,
        handlers: Excerpt<HandlerRow>,
        shards: Excerpt<String>,
        filters: Excerpt<(String, String)>,
    },
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Handler {
    pub name: String,
    pub rules: Excerpt<String>,
    /// The reasons for those of the selected rule, or for all.
    pub ties: Excerpt<String>,
    pub knots: Vec<String>,
    pub svg: Option<Rc<str>>,
    pub is_pinned: bool,
    /// Those of its rules, if the project has several.
    pub bases: Vec<String>,
    /// How its state outlives a failure and a move, in a sentence.
    pub recovery: String,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct HandlerRow {
    pub name: String,
    pub first_rule: String,
    pub rules: usize,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct RulePage {
    pub page: usize,
    pub rows: Vec<RuleRow>,
    /// Of all pages.
    pub total: usize,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct RuleRow {
    pub name: String,
    /// If the project has several.
    pub base: Option<String>,
    pub handler: HandlerRow,
    pub machines: Vec<String>,
    pub streams: Vec<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Listing {
    pub files: Vec<Generated>,
    pub path: String,
    /// Absent for a file that is not text.
    pub text: Option<Rc<str>>,
    /// Where the text names the subject.
    pub place: Option<Place>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Generated {
    pub path: String,
    /// The heading that it is listed under.
    pub group: String,
    pub bytes: usize,
    pub is_runtime: bool,
    pub has_subject: bool,
}
