//! Files to a [`Project`]: rules, streams, machines and the user's classes.

mod archive;
mod bases;
pub mod cluster;
pub mod counters;
pub mod data;
pub mod driver;
mod json;
mod kmodule;
mod layout;
mod legacy;
mod open;
pub(crate) mod paper;
mod run;
pub mod shares;
pub mod stats;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

pub use archive::{pack, unzip, zip};
pub use bases::{BaseSettings, MAIN_BASE};
use cluster::Cluster;
use data::Data;
pub use layout::{BUNDLE_MARK, CARRIED, file_name, is_sample};
pub use open::{Opened, open};
pub use run::Runs;
use stats::Stats;

use crate::diagnostic::Diagnostic;
use crate::drl::java::{self, JavaFile};
use crate::drl::{self, syntax::RuleFile};
use crate::source::{FileId, Sources, Span};

/// The contents of files by their paths, which are relative and have `/` between folders.
pub type Files = BTreeMap<String, Vec<u8>>;

/// The file from which a project takes what a run has measured.
pub const STATS: &str = "stats.json";

#[derive(Clone, Debug, Default)]
pub struct Project {
    pub sources: Sources,
    pub rule_files: Vec<RuleFile>,
    pub java_files: Vec<JavaFile>,
    /// The jars under `lib/`, by their paths below it.
    pub jars: Files,
    /// The JSON files that hold its streams and machines.
    pub settings: Vec<FileId>,
    pub kmodules: Vec<FileId>,
    /// Never empty in a project that was read.
    pub bases: Vec<BaseSettings>,
    pub data: Data,
    pub cluster: Cluster,
    /// Empty without a `stats_file`.
    pub stats: Stats,
    pub stats_file: Option<FileId>,
    /// What was wrong with the files themselves; the analysis adds its own.
    pub diagnostics: Vec<Diagnostic>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Rules,
    Dsl,
    Java,
    Jar,
    Settings,
    Stats,
    KModule,
}

fn role(path: &str) -> Option<Role> {
    if layout::is_hidden(path) {
        return None;
    }
    match path.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "drl" => Some(Role::Rules),
        "dsl" | "dslr" | "rdslr" => Some(Role::Dsl),
        "java" if path.starts_with("java/") => Some(Role::Java),
        "jar" if path.starts_with("lib/") => Some(Role::Jar),
        "xml" if kmodule::is_kmodule(path) => Some(Role::KModule),
        "json" if path == STATS => Some(Role::Stats),
        "json" if !path.contains('/') => Some(Role::Settings),
        _ => None,
    }
}

/// Whether [`Project::read`] has any use for the file, so that callers need not load event files.
pub fn is_project_file(path: &str) -> bool {
    role(path).is_some()
}

impl Project {
    pub fn read(files: &Files) -> Self {
        let (mut project, mut kbases) = (Self::default(), Vec::new());
        for (path, bytes) in files {
            match role(path) {
                Some(Role::Rules) => project.read_rules(path, bytes),
                Some(Role::Java) => project.read_java(path, bytes),
                Some(Role::Jar) => _ = project.jars.insert(path["lib/".len()..].to_owned(), bytes.clone()),
                Some(Role::Dsl) => {
                    let span = Span::new(project.sources.add(path.clone(), String::new()), 0, 0);
                    project.diagnostics.push(drl::refuse_dsl(span));
                }
                Some(Role::Stats) => {
                    if let Err(fault) = project.measure(bytes) {
                        let span = project.stats_file.map(|file| Span::new(file, 0, 0));
                        let error = Diagnostic::error("stats", span, format!("{STATS} {fault}"));
                        project.diagnostics.push(error.help("take it from a run again, or remove it"));
                    }
                }
                Some(Role::KModule) => {
                    let file = project.add_text(path, bytes);
                    project.kmodules.push(file);
                    kbases.extend(kmodule::read(file, &project.sources.file(file).text, &mut project.diagnostics));
                }
                Some(Role::Settings) | None => {}
            }
        }
        for (path, bytes) in settings_files(files) {
            project.read_settings(path, bytes);
        }
        let mut diagnostics = legacy::check(&project);
        project.bases = bases::resolve(&project, &kbases, &mut diagnostics);
        project.diagnostics.extend(diagnostics);
        project
    }

    /// Takes these statistics in place of its own. The error completes a sentence that starts with the file's name.
    pub fn measure(&mut self, bytes: &[u8]) -> Result<(), String> {
        self.stats_file = Some(self.sources.add(STATS.to_owned(), decode(bytes).0.replace("\r\n", "\n")));
        self.stats = Stats::read(bytes)?;
        Ok(())
    }

    /// The files that it was read from, with their texts cleaned as [`Self::add_text`] does.
    pub fn files(&self) -> impl Iterator<Item = (String, &[u8])> {
        let code = self.rule_files.iter().map(|file| file.file).chain(self.java_files.iter().map(|file| file.file));
        let settings = self.settings.iter().chain(&self.kmodules).copied().chain(self.stats_file);
        let texts = code.chain(settings).map(|file| self.sources.file(file));
        let jars = self.jars.iter().map(|(path, bytes)| (format!("lib/{path}"), &bytes[..]));
        texts.map(|file| (file.path.clone(), file.text.as_bytes())).chain(jars)
    }

    /// Whether classes may come from somewhere that the planner cannot look into.
    pub fn has_libraries(&self) -> bool {
        !self.jars.is_empty() || !self.data.dependencies.is_empty()
    }

    /// Adds a file as text with plain line ends and no byte-order mark, which Drools would reject.
    pub fn add_text(&mut self, path: &str, bytes: &[u8]) -> FileId {
        let (text, malformed) = decode(bytes);
        let text = text.replace("\r\n", "\n").replace('\r', "\n");
        let bad = text.find('\u{fffd}').filter(|_| malformed);
        let file = self.sources.add(path.to_owned(), text);
        if let Some(at) = bad {
            let error = Diagnostic::error("encoding", Span::new(file, at, at), "this character is not UTF-8");
            self.diagnostics.push(error.help("save the file as UTF-8"));
        }
        file
    }

    fn read_rules(&mut self, path: &str, bytes: &[u8]) {
        let file = self.add_text(path, bytes);
        let (parsed, errors) = drl::parse(file, &self.sources.file(file).text);
        self.rule_files.push(parsed);
        self.diagnostics.extend(errors);
    }

    fn read_java(&mut self, path: &str, bytes: &[u8]) {
        let file = self.add_text(path, bytes);
        let (outline, error) = java::parse(file, &self.sources.file(file).text);
        self.java_files.push(outline);
        self.diagnostics.extend(error.map(|error| {
            Diagnostic::warning("java-source", error.span, format!("this source was not understood: {}", error.message))
                .help("its class counts as unknown code; it is still compiled into the bundle")
        }));
    }

    /// Either file may hold streams and machines, since the paper's demonstration has them in one.
    fn read_settings(&mut self, path: &str, bytes: &[u8]) {
        let file = self.add_text(path, bytes);
        self.settings.push(file);
        let mut reader = json::Reader::new(file, &mut self.diagnostics);
        let Some(root) = reader.parse(&self.sources.file(file).text) else {
            self.data.is_broken |= path != "cluster.json";
            return;
        };
        let Some(mut top) = reader.object(&root) else { return };
        if reader.is_known_format(&mut top) {
            self.data.read(&mut reader, &mut top);
            paper::read_attributes(&mut reader, &mut top, &mut self.data);
            self.cluster.read(&mut reader, &mut top);
            reader.finish(top);
        }
    }
}

/// The text, and whether any of the bytes were no character.
fn decode(bytes: &[u8]) -> (String, bool) {
    match encoding_of(bytes) {
        (Some(unit), mark) => {
            let units: Vec<u16> = bytes[mark..].chunks_exact(2).map(|pair| unit([pair[0], pair[1]])).collect();
            (String::from_utf16_lossy(&units), String::from_utf16(&units).is_err())
        }
        (None, mark) => (String::from_utf8_lossy(&bytes[mark..]).into_owned(), std::str::from_utf8(bytes).is_err()),
    }
}

type DecodeUnit = fn([u8; 2]) -> u16;

/// How to decode UTF-16 if that is what the byte-order mark says, and the mark's length.
fn encoding_of(bytes: &[u8]) -> (Option<DecodeUnit>, usize) {
    match bytes {
        [0xff, 0xfe, ..] => (Some(u16::from_le_bytes), 2),
        [0xfe, 0xff, ..] => (Some(u16::from_be_bytes), 2),
        [0xef, 0xbb, 0xbf, ..] => (None, 3),
        _ => (None, 0),
    }
}

/// `data.json` and `cluster.json`. The paper gives its files no names, so they are also known by their keys.
fn settings_files(files: &Files) -> Vec<(&String, &Vec<u8>)> {
    let find = |name: &str, keys: [&str; 2]| {
        files.get_key_value(name).or_else(|| {
            files.iter().filter(|(path, _)| role(path) == Some(Role::Settings)).find(|(_, bytes)| {
                let text = String::from_utf8_lossy(bytes);
                keys.iter().any(|key| text.contains(&format!("\"{key}\"")))
            })
        })
    };
    let mut found: Vec<_> =
        [find("data.json", paper::NAMES), find("cluster.json", paper::MACHINES)].into_iter().flatten().collect();
    found.dedup_by_key(|(path, _)| *path);
    found
}
