//! A project as the page holds, saves and undoes it. A change to these types is a change to the stored format.

use std::collections::BTreeMap;
use std::rc::Rc;

use js_sys::Uint8Array;
use serde::{Deserialize, Serialize};

use crate::bundle::Target;
pub use crate::pipeline::{Anchor, Seed, Settings};
use crate::pipeline::{Choices, Moves};
use crate::project::{Files, extension, file_name};

/// The example that a first visit opens.
pub const FIRST_EXAMPLE: &str = "gateway";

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
    #[serde(default)]
    pub moves: Moves,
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

impl Document {
    pub fn choices(&self, name: &str) -> Choices {
        let Self { settings, anchor, target, moves, .. } = self;
        let (name, anchor, moves) = (name.to_owned(), anchor.clone(), moves.clone());
        Choices { name, target: *target, settings: *settings, moves, anchor, ..Choices::default() }
    }

    pub fn choose(&mut self, Choices { target, settings, moves, anchor, .. }: Choices) {
        (self.target, self.settings, self.moves, self.anchor) = (target, settings, moves, anchor);
    }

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

    /// The files of `other`, each at the path of the one here that it is a new version of, if there is just one.
    pub fn aligned(&self, other: &Self) -> Self {
        let place = |path: &String| {
            let is_free = |own: &&String| file_name(own) == file_name(path) && !other.has(own) && !self.has(path);
            let is_same = |own: &&String| match (self.texts.get(*own), other.texts.get(path)) {
                (Some(old), Some(new)) if extension(path) == "java" => package(old) == package(new),
                (Some(old), Some(new)) if package(old) != package(new) => false,
                _ => own.ends_with(&format!("/{path}")),
            };
            match self.paths().filter(is_free).filter(is_same).collect::<Vec<_>>()[..] {
                [own] => own.clone(),
                _ => path.clone(),
            }
        };
        let texts: BTreeMap<_, _> = other.texts.iter().map(|(path, text)| (place(path), text.clone())).collect();
        let binaries: BTreeMap<_, _> =
            other.binaries.iter().map(|(path, bytes)| (place(path), bytes.clone())).collect();
        let loses_none = texts.len() + binaries.len() == other.paths().count();
        if loses_none { Self { texts, binaries, ..other.clone() } } else { other.clone() }
    }

    pub fn files(&self) -> Files {
        let texts = self.texts.iter().map(|(path, text)| (path.clone(), text.as_bytes().to_vec()));
        texts.chain(self.binaries.iter().map(|(path, bytes)| (path.clone(), bytes.0.to_vec()))).collect()
    }
}

/// Of Java or DRL.
fn package(text: &str) -> Option<&str> {
    text.lines().find_map(|line| line.trim().strip_prefix("package ")?.split([';', '/']).next()).map(str::trim)
}
