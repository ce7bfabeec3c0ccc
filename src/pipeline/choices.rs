//! What belongs to a project beside its files. The page stores it, and an export carries it as `cep-planner.json`, so
//! a change to these types is a change to both formats.

use std::collections::BTreeMap;
use std::rc::Rc;

use serde::{Deserialize, Serialize};

use super::{Pipeline, Request};
use crate::allocate::{Effort, Model, Objective, Options, Strategy};
use crate::bundle::Target;
use crate::diagnostic::{Diagnostic, Severity};
use crate::plan::json;
use crate::project::{CHOICES, Opened};

/// The version of `cep-planner.json` that this program writes, and the latest that it reads.
const FORMAT: u32 = 1;

/// By a rule of each handler that was moved by hand, the machine where it stays.
pub type Moves = BTreeMap<String, String>;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Choices {
    pub format: u32,
    pub name: String,
    pub target: Target,
    pub settings: Settings,
    pub moves: Moves,
    pub anchor: Option<Anchor>,
}

/// An earlier plan that the next one stays close to, as with `--from`.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Anchor {
    /// As in `plan.json`.
    pub plan: Rc<str>,
    /// It is used as it is, as with `--plan`, for as long as it fits the project.
    pub is_exact: bool,
    /// It is a run's, so the next plan leaves in place what no replay can rebuild, and lists its moves from this one.
    #[serde(default)]
    pub is_running: bool,
}

/// The command line's planning flags.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Settings {
    pub strategy: Strategy,
    pub model: Model,
    pub objective: Objective,
    pub effort: Effort,
    pub seed: Seed,
    pub no_shards: bool,
}

/// Sent as text, since it does not fit a JavaScript number.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub struct Seed(pub u64);

impl From<Seed> for String {
    fn from(seed: Seed) -> Self {
        seed.0.to_string()
    }
}

impl TryFrom<String> for Seed {
    type Error = std::num::ParseIntError;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.trim().parse().map(Self)
    }
}

impl Settings {
    pub fn options(self) -> Options {
        let Self { strategy, model, objective, effort, seed: Seed(seed), no_shards } = self;
        Options { strategy, model, objective, effort, seed, no_shards, ..Options::default() }
    }
}

impl Choices {
    /// Those of an export, or else only the engine of a bundle. The error is a sentence for the user.
    pub fn of(opened: &Opened) -> Result<Self, String> {
        let target = Target::of_bundle(|folder| opened.bundled.iter().any(|path| path.starts_with(folder)));
        opened
            .choices
            .as_deref()
            .map_or_else(|| Ok(Self { target: target.unwrap_or_default(), ..Self::default() }), Self::read)
    }

    fn read(text: &str) -> Result<Self, String> {
        let format = serde_json::from_str(text).ok().and_then(|all: serde_json::Value| all["format"].as_u64());
        if let Some(later) = format.filter(|&format| format > FORMAT.into()) {
            return Err(format!("{CHOICES} has format {later}, but this version of cep-planner reads format {FORMAT}"));
        }
        serde_json::from_str(text).map_err(|error| format!("{CHOICES} is wrong: {error}"))
    }

    pub fn to_json(&self) -> String {
        json(&Self { format: FORMAT, ..self.clone() })
    }

    /// The user does not edit an anchor, so one that is unreadable is passed over with a warning.
    pub fn request(&self, pipeline: &mut Pipeline, diagnostics: &mut Vec<Diagnostic>) -> Request {
        let request = Request { options: self.settings.options(), moves: self.moves.clone(), ..Request::default() };
        let Some(anchor) = &self.anchor else { return request };
        let mut found = Vec::new();
        let earlier = pipeline.read_plan("plan.json", anchor.plan.as_bytes(), &mut found);
        for error in found.iter_mut().filter(|one| one.is_error()) {
            (error.severity, error.help) = (Severity::Warning, Some("the plan is made afresh".to_owned()));
        }
        diagnostics.extend(found);
        let (is_exact, is_running) = (anchor.is_exact, anchor.is_running);
        Request { earlier, is_exact, is_running, keeps_state: is_running, ..request }
    }
}
