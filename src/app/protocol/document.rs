//! A project as the page holds, saves and undoes it. A change to these types is a change to the stored format.

use std::collections::BTreeMap;
use std::rc::Rc;

use js_sys::Uint8Array;
use serde::{Deserialize, Serialize};

use crate::allocate::{Effort, Model, Objective, Options, Strategy};
use crate::bundle::Target;
use crate::project::Files;

/// The example that a first visit opens.
pub const FIRST_EXAMPLE: &str = "vehicles";

/// All that a plan and its bundle depend on. A copy shares the files' contents.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Document {
    pub texts: BTreeMap<String, Rc<str>>,
    /// Jars, workbooks and resources, and files whose encoding is still to be named.
    pub binaries: BTreeMap<String, Binary>,
    pub settings: Settings,
    pub anchor: Option<Anchor>,
    #[serde(default)]
    pub target: Target,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Binary(#[serde(with = "serde_wasm_bindgen::preserve")] pub Uint8Array);

impl From<&[u8]> for Binary {
    fn from(bytes: &[u8]) -> Self {
        Self(bytes.into())
    }
}

impl PartialEq for Binary {
    fn eq(&self, other: &Self) -> bool {
        js_sys::Object::is(&self.0, &other.0) || self.0.to_vec() == other.0.to_vec()
    }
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

impl Document {
    pub fn paths(&self) -> impl Iterator<Item = &String> {
        self.texts.keys().chain(self.binaries.keys())
    }

    pub fn undecoded(&self) -> impl Iterator<Item = (&String, &Binary)> {
        self.binaries.iter().filter(|(path, _)| crate::project::is_text(path))
    }

    pub fn has(&self, path: &str) -> bool {
        self.texts.contains_key(path) || self.binaries.contains_key(path)
    }

    pub fn remove(&mut self, path: &str) {
        self.texts.remove(path);
        self.binaries.remove(path);
    }

    /// Takes the files of `other`, over any of the same path.
    pub fn add(&mut self, other: &Self) {
        other.paths().for_each(|path| self.remove(path));
        self.texts.extend(other.texts.clone());
        self.binaries.extend(other.binaries.clone());
    }

    pub fn files(&self) -> Files {
        let texts = self.texts.iter().map(|(path, text)| (path.clone(), text.as_bytes().to_vec()));
        texts.chain(self.binaries.iter().map(|(path, bytes)| (path.clone(), bytes.0.to_vec()))).collect()
    }
}
