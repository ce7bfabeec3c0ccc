//! Files to a [`Project`]: rules, streams, machines and the user's classes.

mod archive;
mod bases;
mod classes;
pub mod cluster;
pub mod counters;
pub mod data;
mod driven;
pub mod driver;
mod edited;
mod encoding;
pub mod java_names;
pub mod json;
mod kmodule;
mod layout;
mod legacy;
pub mod limits;
mod lombok;
pub mod maven;
mod named_encodings;
mod open;
pub(crate) mod paper;
mod paths;
mod properties;
mod resources;
mod rule_files;
mod run;
pub mod shares;
mod sheets;
pub mod stats;
mod stats_file;
#[cfg(test)]
mod tests;
mod text;
mod xml;
pub mod zone;

use std::collections::BTreeMap;

pub use archive::{Store, pack, zip};
pub use bases::BaseSettings;
pub use classes::Resource;
use cluster::Cluster;
use data::Data;
pub use edited::{COMPILED, SOURCES, Written};
pub use encoding::{Decoder, Encoding, MISFIT};
pub use layout::{BUILDS, BUNDLE_MARK, BUNDLE_MARKS, CARRIED, misplaced};
use limits::{MOST_BASES, MOST_HANDLERS, MOST_MACHINES, MOST_STREAMS};
use maven::{Checkout, Libraries};
pub use named_encodings::Encodings;
pub use open::{Opened, open, unzip};
pub use paths::{
    CHOICES, STATS, current_name, extension, file_name, is_essential, is_hidden, is_project_file, is_sample, is_text,
    may_hold_rules,
};
use paths::{Role, role};
pub use rule_files::Table;
pub use run::Runs;
use stats::Stats;
pub use stats_file::StatsFile;
use text::Remedy;
pub use text::{Text, decode, decode_whole};

use crate::diagnostic::Diagnostic;
use crate::drl::java::JavaFile;
use crate::drl::syntax::RuleFile;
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
    /// Those that some base uses.
    pub rule_files: Vec<RuleFile>,
    /// The files of rules that none uses.
    pub unused: Vec<FileId>,
    tables: Vec<Table>,
    /// The sources that the bundle compiles.
    pub java_files: Vec<JavaFile>,
    /// The outlines of the classes in jars that those, the rules or the settings lead to.
    pub jar_files: Vec<JavaFile>,
    pub resources: Vec<Resource>,
    pub libraries: Libraries,
    checkout: Checkout,
    /// The files that only a copy of the project needs.
    carried: Vec<FileId>,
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
        let mut project = Self { stated, ..Self::default() };
        for (path, bytes) in settings_files(files) {
            project.read_settings(path, bytes);
        }
        project.copied_settings = project.encodings.for_copy(&project.sources);
        let with_role = |wanted| files.iter().filter(move |(path, _)| role(path) == Some(wanted));
        let Self { sources, diagnostics, data, .. } = &mut project;
        let (mut checkout, plannable) =
            (Checkout::read(with_role(Role::Pom), sources, diagnostics), rule_files::plannable(files));
        let lists_files = !data.bases.is_empty() && data.bases.iter().all(|base| base.files.is_some());
        checkout.choose(plannable.iter().copied(), &data.application, lists_files, diagnostics);
        project.checkout = checkout;
        let said = project.read_rules(files, &plannable);
        project.jars =
            with_role(Role::Jar).map(|(path, bytes)| (path["lib/".len()..].to_owned(), bytes.clone())).collect();
        with_role(Role::Stats).for_each(|(path, bytes)| project.measure(path, bytes));
        project.read_bases(files, &said);
        project.set_unused_aside(said);
        project.read_classes(files);
        let code =
            project.rule_files.iter().map(|file| file.file).chain(project.java_files.iter().map(|file| file.file));
        let paths = code.map(|file| &*project.sources.file(file).path);
        project.libraries = project.checkout.libraries(paths, &mut project.diagnostics);
        let mut diagnostics = legacy::check(&project);
        diagnostics.extend(classes::check_imports(&project));
        lombok::check(&project, &mut diagnostics);
        project.diagnostics.extend(diagnostics);
        project
    }

    /// Reads the files that configure Drools and Lombok, and so finds the bases.
    fn read_bases(&mut self, files: &Files, said: &[Vec<Diagnostic>]) {
        let (mut modules, mut general) = (Vec::new(), Vec::new());
        let is_setting = |path: &str| matches!(role(path), Some(Role::KModule | Role::Properties | Role::Lombok));
        let own: Vec<_> =
            files.iter().filter(|(path, _)| is_setting(path) && self.checkout.bears_on_application(path)).collect();
        let is_in_place = |checkout: &Checkout, path: &str| checkout.as_resource(path) == Some("META-INF/kmodule.xml");
        let has_one_in_place = own.iter().any(|(path, _)| is_in_place(&self.checkout, path));
        for (path, bytes) in own {
            if role(path) == Some(Role::KModule) && has_one_in_place && !is_in_place(&self.checkout, path) {
                let span = Span::new(self.sources.add(path.clone(), String::new()), 0, 0);
                let message = format!("{path} is not used, since Drools looks only in the resources' own META-INF");
                self.diagnostics.push(Diagnostic::note("unused-file", span, message));
                continue;
            }
            let Ok(file) = self.add_code(path, bytes) else { continue };
            let text = &self.sources.file(file).text;
            match role(path) {
                Some(Role::Lombok) => {
                    self.lombok_configs.push(file);
                    continue;
                }
                Some(Role::KModule) => {
                    let module = kmodule::read(file, text, &mut self.diagnostics);
                    modules.extend(module.map_err(|error| self.diagnostics.push(error)));
                }
                _ => general.push(properties::read_file(file, path, text, &mut self.diagnostics)),
            }
            self.kmodules.push(file);
        }
        let mut diagnostics = Vec::new();
        let general = properties::merge(general.iter(), &mut diagnostics);
        self.bases = bases::resolve(self, &modules, &general, said, &mut diagnostics);
        self.diagnostics.extend(diagnostics);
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
        let others = self.settings.iter().chain(&self.kmodules).chain(&self.lombok_configs).chain(&self.carried);
        let texts = code.chain(others.copied()).chain(self.checkout.poms()).map(|id| {
            let copy = self.copied_settings.as_ref().filter(|_| self.encodings.span.is_some_and(|at| at.file == id));
            let (file, table) = (self.sources.file(id), self.tables.iter().find(|table| table.file == id));
            (file.path.clone(), table.map_or(copy.unwrap_or(&file.text).as_bytes(), |table| &table.stored))
        });
        let texts = texts.chain(self.resources.iter().map(|resource| (resource.path.clone(), &resource.bytes[..])));
        let stats = self.stats_file.map(|file| (STATS.to_owned(), self.sources.file(file).text.as_bytes()));
        let jars = self.jars.iter().map(|(path, bytes)| (format!("lib/{path}"), &bytes[..]));
        texts.chain(stats).chain(jars)
    }

    pub fn without_jar_files(&self) -> Self {
        Self { jar_files: Vec::new(), ..self.clone() }
    }

    /// Whether code may come from somewhere that the planner cannot look into.
    pub fn has_libraries(&self) -> bool {
        !self.jars.is_empty() || self.has_dependencies()
    }

    fn has_dependencies(&self) -> bool {
        !self.data.dependencies.is_empty() || self.libraries.may_add_classes()
    }

    /// That of its rules and sources.
    fn encoding(&self) -> Option<Encoding> {
        self.stated.or(self.encodings.project)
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
            Remedy::Key => self.encoding(),
            Remedy::Flag => self.stated,
            Remedy::Saving => None,
        };
        let Text { text, fault } = decode(bytes, named);
        let is_kmodule = matches!(remedy, Remedy::Key) && role(path) == Some(Role::KModule);
        let file = self.sources.add(path.to_owned(), if is_kmodule { xml::declaring_utf8(text) } else { text });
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
