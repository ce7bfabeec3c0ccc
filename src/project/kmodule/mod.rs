//! `kmodule.xml`: the rule bases that a Drools application declares, and which rule files each of them holds.

mod elements;
mod settings;

use std::collections::BTreeMap;

pub use settings::Settings;

use super::driver::SessionSpec;
use super::properties::Properties;
use super::xml;
use crate::diagnostic::Diagnostic;
use crate::drl::syntax::DEFAULT_PACKAGE;
use crate::source::{FileId, Span, Word};

/// Java classes by the names that rules know them by.
pub type Classes = BTreeMap<String, Word>;

#[derive(Clone, Debug)]
pub struct KModule {
    pub span: Span,
    pub properties: Properties,
    pub kbases: Vec<KBase>,
}

#[derive(Clone, Debug)]
pub struct KBase {
    pub name: Word,
    /// Patterns, of which the first that fits decides; none stands for all packages.
    pub packages: Vec<String>,
    pub includes: Vec<Word>,
    pub session: SessionSpec,
    pub ksessions: Vec<KSession>,
    /// What is to be said of it if it is used.
    pub remarks: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub struct KSession {
    name: String,
    span: Span,
    is_default: bool,
    per_event: Option<bool>,
    calendars: Classes,
    channels: Classes,
    /// What is to be said of it if it is used.
    remarks: Vec<Diagnostic>,
}

/// The error is a fault that leaves nothing to read; the others go to `out`.
pub fn read(file: FileId, text: &str, out: &mut Vec<Diagnostic>) -> Result<KModule, Diagnostic> {
    let document = xml::parse(file, text, "kmodule")?;
    Ok(elements::Reader { file, out }.kmodule(document.root_element()))
}

impl KBase {
    /// Which of the files, each a path with its package, it holds itself. Drools goes by the package that a file
    /// declares; older versions went by its folder, which is tried where that finds nothing.
    pub fn own_files(&self, files: &[(&str, &str)], only_by_folder: bool) -> Vec<usize> {
        let select = |by_folder: bool| -> Vec<usize> {
            let holds = |&index: &usize| match files[index] {
                (_, package) if !by_folder && package != DEFAULT_PACKAGE => self.holds(package),
                (path, _) => self.holds(&folder_package(path)),
            };
            (0..files.len()).filter(holds).collect()
        };
        Some(select(only_by_folder)).filter(|found| !found.is_empty()).unwrap_or_else(|| select(true))
    }

    fn holds(&self, package: &str) -> bool {
        let fits = |pattern: &str| match pattern.strip_suffix(".*") {
            Some(stem) => format!("{package}.").starts_with(&format!("{stem}.")),
            None => pattern == "*" || format!(".{package}").ends_with(&format!(".{pattern}")),
        };
        let deciding = self.packages.iter().find(|pattern| fits(pattern.trim_start_matches('!')));
        deciding.map_or(self.packages.is_empty(), |pattern| !pattern.starts_with('!'))
    }
}

fn folder_package(path: &str) -> String {
    let path = format!("/{path}");
    let below = path.split_once("/resources/").map_or(&path[1..], |(_, below)| below);
    below.rsplit_once('/').map(|(folder, _)| folder.replace('/', ".")).unwrap_or_default()
}
