//! Changes to the open document. Each can be undone, is saved, and starts a new plan.

use std::rc::Rc;

use cep_planner::app::protocol::{Amended, Amendment, Document, Revision};

use super::history::changed;
use super::{Dialog, Header, Project, Saving, State};

impl State {
    /// Has the project saved.
    pub(super) fn touch(&mut self) {
        self.changes += 1;
        if !matches!(self.saving, Saving::Failed(_)) {
            self.saving = Saving::Underway;
        }
    }

    pub(super) fn edit(&mut self, label: &str, change: impl FnOnce(&mut Document)) {
        let mut document = (*self.document).clone();
        change(&mut document);
        if document != *self.document {
            self.history.record(&self.document, &document, label, None);
            self.replace(Rc::new(document), false);
            self.touch();
        }
    }

    pub(super) fn type_in(&mut self, file: String, text: Rc<str>, time: f64) {
        let (label, mut document) = (format!("typing in {file}"), (*self.document).clone());
        document.texts.insert(file, text);
        self.history.record(&self.document, &document, &label, Some(time));
        self.replace(Rc::new(document), true);
        self.touch();
    }

    /// After an undo or a redo, with the editor on a file that it changes.
    pub(super) fn restore(&mut self, document: Rc<Document>) {
        if !changed(&document, &self.document).any(|path| *path == self.file) {
            self.file = changed(&document, &self.document).next().unwrap_or(&self.file).clone();
        }
        self.amendments.clear();
        self.stop_measuring();
        self.replace(document, false);
        self.touch();
    }

    fn replace(&mut self, document: Rc<Document>, by_typing: bool) {
        (self.document, self.jump) = (document, None);
        self.keep_a_file_open();
        self.revise(by_typing);
    }

    pub(super) fn keep_a_file_open(&mut self) {
        if !self.document.has(&self.file) {
            let rules = self.document.paths().find(|path| path.ends_with(".drl"));
            self.file = rules.or(self.document.paths().next()).cloned().unwrap_or_default();
        }
    }

    pub(super) fn name_file(&mut self, old: Option<String>, new: String) {
        let label = old.as_ref().map_or_else(|| format!("add {new}"), |old| format!("rename {old}"));
        self.edit(&label, |document| match old.as_ref().and_then(|old| document.binaries.remove(old)) {
            Some(bytes) => _ = document.binaries.insert(new.clone(), bytes),
            None => {
                let empty = match new.rsplit('.').next() {
                    Some("json") => "{\n}\n",
                    Some("xml") => "<kmodule xmlns=\"http://www.drools.org/xsd/kmodule\">\n</kmodule>\n",
                    _ => "",
                };
                let text = old.and_then(|old| document.texts.remove(&old)).unwrap_or_else(|| empty.into());
                document.texts.insert(new.clone(), text);
            }
        });
        (self.file, self.dialog) = (new, None);
    }

    /// An amendment of a document that has changed since is made again.
    pub(super) fn amend(&mut self, revision: Revision, number: u32, outcome: Result<Amended, String>) {
        if (revision, number) != (self.revision, self.amended) || self.amendments.is_empty() {
            return;
        }
        let (amendment, label) = self.amendments.remove(0);
        self.amended += 1;
        let amended = match outcome {
            Ok(amended) => amended,
            Err(reason) => {
                if matches!(amendment, Amendment::Infer(..)) {
                    self.stop_measuring();
                }
                return self.notify(true, reason);
            }
        };
        self.edit(&label, |present| present.clone_from(&amended.document));
        amended.notices.iter().for_each(|notice| self.notify(false, notice.clone()));
        match amendment {
            Amendment::Decode(_) if self.document.undecoded().next().is_some() => self.dialog = Some(Dialog::Encoding),
            Amendment::Decode(_) => self.measure_if_due(),
            Amendment::Infer(..) => self.take_measurement(amended),
            Amendment::Edit(_) | Amendment::Move { .. } => {}
        }
    }

    pub(super) fn follow(&mut self, (header, document): Project) {
        if header.id == self.header.id {
            (self.header, self.saving) = (header, Saving::Done);
            if document != self.document {
                self.history.record(&self.document, &document, "the change from another tab", None);
                self.replace(document, true);
            }
        }
    }

    pub(super) fn fork(&mut self, of: &str, copy: Header) {
        let text =
            format!("Another tab changed this project at the same time. This tab's work is in \"{}\".", copy.name);
        self.notify(true, text);
        if of == self.header.id {
            self.header = copy;
            self.touch();
        }
    }
}
