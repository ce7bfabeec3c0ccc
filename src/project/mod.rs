//! Files to a [`Project`]: rules, streams, machines and the user's classes.

mod archive;
mod bases;
pub mod cluster;
pub mod counters;
pub mod data;
pub mod driver;
mod encoding;
pub mod java_names;
pub mod json;
mod kmodule;
mod layout;
mod legacy;
pub mod limits;
mod lombok;
mod named_encodings;
mod open;
pub(crate) mod paper;
mod paths;
mod properties;
mod run;
pub mod shares;
pub mod stats;
mod stats_file;
#[cfg(test)]
mod tests;
mod text;
pub mod zone;

use std::collections::BTreeMap;

pub use archive::{Store, pack, zip};
pub use bases::BaseSettings;
use cluster::Cluster;
use data::Data;
pub use encoding::{Decoder, Encoding, MISFIT};
pub use layout::{BUILDS, BUNDLE_MARK, BUNDLE_MARKS, CARRIED};
use limits::{MOST_BASES, MOST_HANDLERS, MOST_MACHINES, MOST_RULES, MOST_STREAMS};
pub use named_encodings::Encodings;
pub use open::{Opened, admit, open, unzip};
use paths::{Role, role};
pub use paths::{STATS, file_name, is_essential, is_hidden, is_project_file, is_sample};
pub use run::Runs;
use stats::Stats;
pub use stats_file::StatsFile;
use text::Remedy;
pub use text::{Text, decode, decode_whole};

use crate::diagnostic::Diagnostic;
use crate::drl::java::{self, JavaFile};
use crate::drl::{self, syntax::RuleFile};
use crate::source::{FileId, Sources, Span};

/// The contents of files by their paths, which are relative and have `/` between folders.
pub type Files = BTreeMap<String, Vec<u8>>;

/// The lists at the top of a settings file, with the most entries of each.
const LISTS: json::Lists = &[
    ("streams", MOST_STREAMS),
    (paper::NAMES[0], MOST_STREAMS),
    (paper::NAMES[1], MOST_STREAMS),
    ("machines", MOST_MACHINES),
    ("handlers", MOST_HANDLERS),
    ("bases", MOST_BASES),
];

#[derive(Clone, Debug, Default)]
pub struct Project {
    pub sources: Sources,
    pub rule_files: Vec<RuleFile>,
    pub java_files: Vec<JavaFile>,
    /// The jars under `lib/`, by their paths below it.
    pub jars: Files,
    /// The JSON files that hold its streams and machines.
    pub settings: Vec<FileId>,
    /// Each `kmodule.xml`, and each file of Drools' properties.
    pub kmodules: Vec<FileId>,
    pub lombok_configs: Vec<FileId>,
    /// Never empty in a project that was read.
    pub bases: Vec<BaseSettings>,
    pub data: Data,
    pub encodings: Encodings,
    /// The text of the file that names them, if a copy in UTF-8 needs another.
    copied_settings: Option<String>,
    /// The one that the user has named for this reading, which comes before that of `data.json`.
    stated: Option<Encoding>,
    pub cluster: Cluster,
    /// Empty without a `stats_file`.
    pub stats: Stats,
    pub stats_file: Option<FileId>,
    /// What was wrong with the files themselves; the analysis adds its own.
    pub diagnostics: Vec<Diagnostic>,
}

impl Project {
    pub fn read(files: &Files) -> Self {
        Self::read_in(files, None)
    }

    pub fn read_in(files: &Files, stated: Option<Encoding>) -> Self {
        let mut project = Self { stated, encodings: Encodings::named_in(files), ..Self::default() };
        let (mut modules, mut general) = (Vec::new(), Vec::new());
        project.read_rules(files);
        for (path, bytes) in files {
            match role(path) {
                Some(Role::Java) => project.read_java(path, bytes),
                Some(Role::Jar) => _ = project.jars.insert(path["lib/".len()..].to_owned(), bytes.clone()),
                Some(Role::Dsl) => {
                    let span = Span::new(project.sources.add(path.clone(), String::new()), 0, 0);
                    project.diagnostics.push(drl::refuse_dsl(span));
                }
                Some(Role::Stats) => project.measure(path, bytes),
                Some(Role::KModule) => {
                    let Ok(file) = project.add_code(path, bytes) else { continue };
                    project.kmodules.push(file);
                    let module = kmodule::read(file, &project.sources.file(file).text, &mut project.diagnostics);
                    modules.extend(module.map_err(|error| project.diagnostics.push(error)));
                }
                Some(Role::Properties) => {
                    let Ok(file) = project.add_code(path, bytes) else { continue };
                    project.kmodules.push(file);
                    let text = &project.sources.file(file).text;
                    general.push(properties::read_file(file, path, text, &mut project.diagnostics));
                }
                Some(Role::Lombok) => {
                    let added = project.add_code(path, bytes);
                    project.lombok_configs.extend(added);
                }
                Some(Role::Rules | Role::Settings) | None => {}
            }
        }
        project.encodings = Encodings::default();
        for (path, bytes) in settings_files(files) {
            project.read_settings(path, bytes);
        }
        project.copied_settings = project.encodings.for_copy(&project.sources);
        let mut diagnostics = legacy::check(&project);
        lombok::check(&project, &mut diagnostics);
        let general = properties::merge(general.iter(), &mut diagnostics);
        project.bases = bases::resolve(&project, &modules, &general, &mut diagnostics);
        project.diagnostics.extend(diagnostics);
        project
    }

    /// Takes the statistics in this file in place of its own. What is wrong with them is added to its diagnostics.
    pub fn measure(&mut self, path: &str, bytes: &[u8]) {
        let added = self.add(path, bytes, Remedy::Saving);
        self.stats_file = Some(added.unwrap_or_else(|file| file));
        let stats = added.ok().and_then(|file| Stats::parse(&self.sources, file, &mut self.diagnostics));
        self.stats = stats.unwrap_or_default();
    }

    /// The files that it was read from, in UTF-8 and with their texts cleaned as [`Self::add_text`] does.
    pub fn files(&self) -> impl Iterator<Item = (String, &[u8])> {
        let code = self.rule_files.iter().map(|file| file.file).chain(self.java_files.iter().map(|file| file.file));
        let settings = self.settings.iter().chain(&self.kmodules).chain(&self.lombok_configs);
        let texts = code.chain(settings.copied()).map(|id| {
            let copy = self.copied_settings.as_ref().filter(|_| self.encodings.span.is_some_and(|at| at.file == id));
            let file = self.sources.file(id);
            (file.path.clone(), copy.unwrap_or(&file.text).as_bytes())
        });
        let stats = self.stats_file.map(|file| (STATS.to_owned(), self.sources.file(file).text.as_bytes()));
        let jars = self.jars.iter().map(|(path, bytes)| (format!("lib/{path}"), &bytes[..]));
        texts.chain(stats).chain(jars)
    }

    /// Whether classes may come from somewhere that the planner cannot look into.
    pub fn has_libraries(&self) -> bool {
        !self.jars.is_empty() || !self.data.dependencies.is_empty()
    }

    /// Adds a file as [`decode`] reads it. What is wrong with its size or encoding is added to the diagnostics.
    pub fn add_text(&mut self, path: &str, bytes: &[u8]) -> FileId {
        self.add(path, bytes, Remedy::Saving).unwrap_or_else(|file| file)
    }

    /// The error is a file that is not worth parsing.
    fn add(&mut self, path: &str, bytes: &[u8], remedy: Remedy) -> Result<FileId, FileId> {
        if let Err(message) = limits::check_text_size(path, bytes.len() as u64) {
            let file = self.sources.add(path.to_owned(), String::new());
            self.diagnostics.push(Diagnostic::error("too-large", Span::new(file, 0, 0), message));
            return Err(file);
        }
        let named = match remedy {
            Remedy::Key => self.stated.or(self.encodings.project),
            Remedy::Flag => self.stated,
            Remedy::Saving => None,
        };
        let Text { text, fault } = decode(bytes, named);
        let is_kmodule = matches!(remedy, Remedy::Key) && role(path) == Some(Role::KModule);
        let file = self.sources.add(path.to_owned(), if is_kmodule { kmodule::declaring_utf8(text) } else { text });
        if let Some(fault) = fault {
            self.diagnostics.push(fault.diagnostic(file, remedy));
            return Err(file);
        }
        self.diagnostics.extend(text::check_accents(file, &self.sources.file(file).text));
        Ok(file)
    }

    fn add_code(&mut self, path: &str, bytes: &[u8]) -> Result<FileId, FileId> {
        let file = self.add(path, bytes, Remedy::Key)?;
        limits::check_lines(file, &self.sources.file(file).text).map_or(Ok(file), |error| {
            self.diagnostics.push(error);
            Err(file)
        })
    }

    fn read_rules(&mut self, files: &Files) {
        let rule_files = files.iter().filter(|(path, _)| role(path) == Some(Role::Rules));
        let added: Vec<FileId> = rule_files.filter_map(|(path, bytes)| self.add_code(path, bytes).ok()).collect();
        let sources = &self.sources;
        let starts =
            |&file: &FileId| limits::rule_starts(&sources.file(file).text).map(move |at| Span::new(file, at, at));
        let (mut extra, mut room) = (added.iter().flat_map(starts).nth(MOST_RULES), MOST_RULES);
        for &file in &added {
            if extra.is_none() {
                let (parsed, errors) = drl::parse(file, &sources.file(file).text);
                extra = parsed.rules.get(room).map(|rule| rule.name.span);
                room = room.saturating_sub(parsed.rules.len());
                self.rule_files.push(parsed);
                self.diagnostics.extend(errors);
            }
        }
        if extra.is_some() {
            self.rule_files.clear();
            self.diagnostics.push(limits::too_many(extra, MOST_RULES, "rules"));
        }
    }

    fn read_java(&mut self, path: &str, bytes: &[u8]) {
        let Ok(file) = self.add_code(path, bytes) else { return };
        let (outline, error) = java::parse(file, &self.sources.file(file).text);
        self.java_files.push(outline);
        self.diagnostics.extend(error.map(|error| {
            Diagnostic::warning("java-source", error.span, format!("this source was not understood: {}", error.message))
                .help("its class counts as unknown code; it is still compiled into the bundle")
        }));
    }

    /// Either file may hold streams and machines, since the paper's demonstration has them in one.
    fn read_settings(&mut self, path: &str, bytes: &[u8]) {
        let added = self.add(path, bytes, Remedy::Flag);
        let file = added.unwrap_or_else(|file| file);
        self.settings.push(file);
        let mut reader = json::Reader::new(file, &mut self.diagnostics);
        let Some(root) = added.ok().and_then(|_| reader.parse(&self.sources.file(file).text, LISTS)) else {
            self.data.is_broken |= path != "cluster.json";
            return;
        };
        let Some(mut top) = reader.object(&root) else { return };
        if reader.is_known_format(&mut top) {
            self.data.read(&mut reader, &mut top);
            paper::read_attributes(&mut reader, &mut top, &mut self.data);
            self.encodings.read(&mut reader, &mut top);
            self.cluster.read(&mut reader, &mut top);
            reader.finish(top);
        }
    }
}

/// Reads a file that is part of no project. The error completes a sentence that starts with the file's name.
pub fn read_alone<T>(
    bytes: &[u8],
    read: impl FnOnce(&Sources, FileId, &mut Vec<Diagnostic>) -> Option<T>,
) -> Result<T, String> {
    let mut holder = Project::default();
    let file = holder.add("it", bytes, Remedy::Saving).ok();
    file.and_then(|file| read(&holder.sources, file, &mut holder.diagnostics)).ok_or_else(|| {
        let error = holder.diagnostics.iter().find(|found| found.is_error()).expect("a refusal has its error");
        let at = error.locate(&holder.sources);
        format!("is wrong at line {}, column {}: {}", at.line.unwrap_or(1), at.column.unwrap_or(1), at.message)
    })
}

fn has_key(bytes: &[u8], keys: [&str; 2]) -> bool {
    // The keys are ASCII, so they show in any encoding, and a file that is misread is not passed over in silence.
    json::has_top_key(&decode(bytes, None).text.replace('\0', ""), &keys)
}

/// `data.json` and `cluster.json`. The paper gives its files no names, so they are also known by their keys.
fn settings_files(files: &Files) -> Vec<(&String, &Vec<u8>)> {
    let find = |name: &str, keys: [&str; 2]| {
        files
            .get_key_value(name)
            .or_else(|| files.iter().find(|(path, bytes)| role(path) == Some(Role::Settings) && has_key(bytes, keys)))
    };
    let mut found: Vec<_> =
        [find("data.json", paper::NAMES), find("cluster.json", paper::MACHINES)].into_iter().flatten().collect();
    found.dedup_by_key(|(path, _)| *path);
    found
}
