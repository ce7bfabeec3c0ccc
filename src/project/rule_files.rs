//! A project's files of rules, whatever their form. What is wrong with one counts only if a base uses it.

use super::limits::{self, LARGEST_TEXT, MOST_RULES};
use super::maven::Standing;
use super::paths::{Role, extension, role};
use super::{Files, Project, sheets};
use crate::diagnostic::{Diagnostic, some_of};
use crate::drl::syntax::{DEFAULT_PACKAGE, RuleFile};
use crate::drl::{self, table};
use crate::source::{FileId, Span};

/// A decision table.
#[derive(Clone, Debug)]
pub struct Table {
    /// The DRL that it becomes.
    pub file: FileId,
    /// As the user has it, and as Drools can read it.
    pub stored: Vec<u8>,
    pub for_drools: Vec<u8>,
}

/// A file with its text as DRL, which is not worth parsing if it has a fault.
struct Found {
    file: FileId,
    is_sound: bool,
    said: Vec<Diagnostic>,
}

/// The paths of the files that hold rules which can be planned.
pub fn plannable(files: &Files) -> Vec<&str> {
    let holds_rules = |(path, bytes): &(&String, &Vec<u8>)| match role(path) {
        Some(Role::Sheet) => sheets::is_table(path, bytes),
        other => matches!(other, Some(Role::Rules | Role::Table)),
    };
    files.iter().filter(holds_rules).map(|(path, _)| path.as_str()).collect()
}

impl Project {
    /// Those that some base uses.
    pub fn tables(&self) -> impl Iterator<Item = &Table> {
        self.tables.iter().filter(|table| self.rule_files.iter().any(|file| file.file == table.file))
    }

    /// Gives what there is to say of each of [`Self::rule_files`].
    pub(super) fn read_rules(&mut self, files: &Files, plannable: &[&str]) -> Vec<Vec<Diagnostic>> {
        let lists_files = self.data.bases.iter().any(|base| base.files.is_some());
        let mut found = Vec::new();
        for (path, bytes) in files {
            let known = self.diagnostics.len();
            let added = match role(path) {
                Some(Role::Sheet) if plannable.binary_search(&path.as_str()).is_err() => continue,
                _ if !lists_files && self.checkout.standing(path) == Standing::OfAnother => continue,
                Some(Role::Rules) => self.add_code(path, bytes),
                Some(Role::Table | Role::Sheet) => self.add_table(path, bytes),
                Some(Role::Unplannable(what)) => Err(self.refuse(path, what)),
                _ => continue,
            };
            let (file, said) = (added.unwrap_or_else(|file| file), self.diagnostics.split_off(known));
            found.push(Found { file, is_sound: added.is_ok(), said });
        }
        let sources = &self.sources;
        let starts = |&Found { file, .. }: &Found| {
            limits::rule_starts(&sources.file(file).text).map(move |at| Span::new(file, at, at))
        };
        let (mut extra, mut room) = (found.iter().flat_map(starts).nth(MOST_RULES), MOST_RULES);
        for Found { file, is_sound, said } in &mut found {
            if extra.is_none() {
                let text = &sources.file(*file).text;
                let (parsed, errors) =
                    if *is_sound { drl::parse(*file, text) } else { (unread(*file, text), Vec::new()) };
                extra = parsed.rules.get(room).map(|rule| rule.name.span);
                room = room.saturating_sub(parsed.rules.len());
                self.rule_files.push(parsed);
                said.extend(errors);
            }
        }
        if extra.is_some() {
            (self.rule_files, found) = Default::default();
            self.diagnostics.push(limits::too_many(extra, MOST_RULES, "rules"));
        }
        found.into_iter().map(|found| found.said).collect()
    }

    /// Once the bases are known, takes the files that none of them uses out of [`Self::rule_files`].
    pub(super) fn set_unused_aside(&mut self, said: Vec<Vec<Diagnostic>>) {
        let mut places = vec![None; said.len()];
        self.bases.iter().flat_map(|base| &base.files).for_each(|&index| places[index] = Some(0));
        for ((file, said), place) in std::mem::take(&mut self.rule_files).into_iter().zip(said).zip(&mut places) {
            let path = &self.sources.file(file.file).path;
            if let Some(place) = place {
                *place = self.rule_files.len();
                self.rule_files.push(file);
                self.diagnostics.extend(said);
            } else if self.checkout.standing(path) != Standing::OfAnother {
                let warning = Diagnostic::warning(
                    "unused-file",
                    Span::new(file.file, 0, 0),
                    format!("{path} is in no base, so nothing in it is used"),
                );
                self.diagnostics.push(warning.help(match self.checkout.standing(path) {
                    Standing::Stray => {
                        "it is not among Maven's resources; to use it, list it in a base's `files` in data.json"
                    }
                    _ => "add it to a base's `files` in data.json, or its package to a `kbase`",
                }));
                self.unused.push(file.file);
                // A copy would not have the bytes of a file that could not be read.
                self.carried.extend(
                    said.iter().all(|one| matches!(one.code, "syntax") || !one.is_error()).then_some(file.file),
                );
            }
        }
        self.bases
            .iter_mut()
            .flat_map(|base| &mut base.files)
            .for_each(|index| *index = places[*index].unwrap_or_default());
    }

    fn refuse(&mut self, path: &str, what: &str) -> FileId {
        let file = self.sources.add(path.to_owned(), String::new());
        let span = Span::new(file, 0, 0);
        let error = Diagnostic::error(
            "unsupported",
            span,
            format!("Drools would load {path}, but it is {what}, which cannot be planned"),
        );
        self.diagnostics.push(match extension(path).as_str() {
            "dsl" | "dslr" | "rdslr" => drl::refuse_dsl(span),
            _ => error.help("put its rules into DRL or a decision table; or, to do without it, list the other files under `bases` in data.json"),
        });
        file
    }

    fn add_table(&mut self, path: &str, bytes: &[u8]) -> Result<FileId, FileId> {
        let read = if extension(path) == "csv" {
            let file = self.add_code(path, bytes)?;
            let text = &self.sources.file(file).text;
            sheets::read_csv(text)
                .map(|(sheet, with_commas)| (sheet, Vec::new(), text.clone().into(), with_commas.into()))
        } else {
            sheets::read_workbook(bytes).map(|(sheet, others)| (sheet, others, bytes.to_vec(), bytes.to_vec()))
        };
        let mut unread = Vec::new();
        let compiled = read.and_then(|(sheet, others, stored, for_drools)| {
            unread = others;
            Ok((table::compile(&sheet.entries, LARGEST_TEXT as usize)?, stored, for_drools))
        });
        let added = match compiled {
            Ok((drl, stored, for_drools)) => {
                let file = self.sources.add_table(path.to_owned(), drl.text, drl.cells);
                self.tables.push(Table { file, stored, for_drools });
                Ok(file)
            }
            Err(table::Fault { at, message }) => {
                let file = self.sources.add_table(path.to_owned(), String::new(), vec![at]);
                self.diagnostics.push(Diagnostic::error("table", Span::new(file, 0, 0), message));
                Err(file)
            }
        };
        if !unread.is_empty() {
            let names = some_of(&Vec::from_iter(unread.iter().map(String::as_str)));
            let file = self.sources.add(path.to_owned(), String::new());
            let warning = Diagnostic::warning(
                "unused-file",
                Span::new(file, 0, 0),
                format!("Drools reads only the first sheet, so the tables on {names} are not used"),
            );
            self.diagnostics
                .push(warning.help("if your application names those sheets, save each as a workbook of its own"));
        }
        added
    }
}

/// Its package says whether a base would have used it.
fn unread(file: FileId, text: &str) -> RuleFile {
    let named = text.lines().find_map(|line| line.trim_start().strip_prefix("package "));
    let package = named.and_then(|rest| rest.trim_start().split([';', ' ']).next()).unwrap_or(DEFAULT_PACKAGE);
    RuleFile { file, package: package.to_owned(), ..RuleFile::default() }
}
