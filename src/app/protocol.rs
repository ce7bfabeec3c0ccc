//! The messages between the page and its worker.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wasm_bindgen::JsValue;

use crate::allocate::{Effort, Model, Objective, Options, Strategy};
use crate::diagnostic::Severity;
use crate::plan::Figures;

/// A project's text files by their paths.
pub type Texts = BTreeMap<String, String>;

/// Counts the changes to texts and settings, so that an answer to an earlier one is known as such.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Revision(pub u32);

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Takes the place of any work under way.
    Plan { revision: Revision, texts: Texts, settings: Settings },
    /// Ends the work, with the best plan so far as its result.
    Cancel,
    /// Ignored unless the worker's plan is of that revision.
    Export(Revision, Export),
    /// The generated events of the example of that name.
    Events(String),
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Export {
    Bundle,
    PlanJson,
    PlanSvg,
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    About(Revision, Finding),
    File {
        name: String,
        #[serde(with = "serde_wasm_bindgen::preserve")]
        bytes: js_sys::Uint8Array,
    },
}

/// The same in a page and a worker that were built from the same sources.
pub const BUILD_ID: &str = env!("CEP_BUILD_ID");
/// The worker's first message: a plain string, so that a page of any build can read it.
pub const GREETING: &str = concat!("ready ", env!("CEP_BUILD_ID"));
/// Starts the plain string with which a worker says why it cannot go on.
pub const FAILED: &str = "failed ";

/// What the worker learns about a revision, in this order.
#[derive(Serialize, Deserialize)]
pub enum Finding {
    Messages(Vec<Message>),
    Progress(Stage, f64),
    Baseline(Drawing),
    BestSoFar(Drawing),
    Planned(Drawing, Delivery),
    Compared(Vec<Comparison>),
    Sized(Capacity),
    Finished,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Stage {
    Reading,
    Planning,
    Comparing,
    Sizing,
}

/// The command line's planning flags.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub strategy: Strategy,
    pub model: Model,
    pub objective: Objective,
    pub effort: Effort,
    pub seed: u64,
}

impl Default for Settings {
    fn default() -> Self {
        let Options { strategy, model, objective, effort, seed, .. } = Options::default();
        Self { strategy, model, objective, effort, seed }
    }
}

impl Settings {
    pub fn options(self) -> Options {
        let Self { strategy, model, objective, effort, seed } = self;
        Options { strategy, model, objective, effort, seed, ..Options::default() }
    }
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Place {
    pub file: String,
    /// Counted from 1, like the column, which counts characters.
    pub line: usize,
    pub column: usize,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Message {
    pub severity: Severity,
    pub code: String,
    pub place: Option<Place>,
    pub text: String,
    pub help: Option<String>,
}

/// A plan as the page shows it.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Drawing {
    pub settings: Settings,
    pub svg: String,
    pub machines: Vec<Machine>,
    pub figures: Figures,
    pub limits_broken: Vec<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Machine {
    pub name: String,
    pub load: f64,
    pub handlers: Vec<Handler>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Handler {
    pub rules: Vec<Rule>,
    /// Why its rules are together.
    pub ties: Vec<String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Rule {
    pub name: String,
    pub place: Place,
    pub streams: Vec<String>,
}

/// What comes with the final plan.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Delivery {
    pub files: Vec<Preview>,
    pub seconds: f64,
    /// The search was cancelled, so the command line would find another plan.
    pub is_cut_short: bool,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Preview {
    pub path: String,
    pub bytes: usize,
    /// The start of the file, if it is long.
    pub text: String,
    pub is_runtime: bool,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Comparison {
    pub model: Model,
    pub strategy: Strategy,
    pub seconds: f64,
    /// Or why the strategy has no plan.
    pub outcome: Result<Scores, String>,
}

#[derive(PartialEq, Serialize, Deserialize)]
pub struct Scores {
    pub figures: Figures,
    pub limits_broken: Vec<String>,
}

/// How many machines it takes.
#[derive(PartialEq, Serialize, Deserialize)]
pub struct Capacity {
    pub conclusion: Vec<String>,
    pub target: f64,
    /// The busiest core's load on 1, 2, 3… machines, or why there is no plan for so few.
    pub peaks: Vec<Result<f64, String>>,
}

pub fn encode(message: &impl Serialize) -> JsValue {
    // A seed does not fit a JavaScript number.
    let serializer = serde_wasm_bindgen::Serializer::new().serialize_large_number_types_as_bigints(true);
    message.serialize(&serializer).expect("every message has a form in JavaScript")
}

pub fn decode<T: DeserializeOwned>(value: JsValue) -> Result<T, String> {
    serde_wasm_bindgen::from_value(value).map_err(|error| format!("a message could not be read: {error}"))
}
