//! Opening a project, and taking in what the user imports. An import replaces no file unasked.

use std::rc::Rc;

use cep_planner::app::protocol::{Arrival, Document, FIRST_EXAMPLE, Finding, encode};
use cep_planner::diagnostic::some_of;
use cep_planner::project::STATS;

use super::{Dialog, Header, Project, Saving, State};
use crate::glue;

const EMPTY_RULES: &str =
    "// Paste your rules here, in DRL or in shorthand:\n// Rule 1 when Speed > 80 && Rpm > 4000 then Warn the driver\n";

pub fn has_rules(arrival: &Arrival) -> bool {
    arrival.document.paths().any(|path| path.to_lowercase().ends_with(".drl"))
}

/// A sample is measured unasked only if it comes without streams of its own.
fn needs_inferring(arrival: &Arrival) -> bool {
    let has_streams =
        arrival.document.paths().any(|path| path.ends_with(".json") && path != "cluster.json" && path != STATS);
    !arrival.samples.is_empty() && !has_streams
}

impl State {
    pub(super) fn open(&mut self, (header, document): Project, saving: Saving) {
        let old = std::mem::take(self);
        *self = Self {
            shunned: old.shunned.filter(|id| *id != header.id),
            header,
            document,
            // Some other project is still to be saved.
            saving: if matches!(old.saving, Saving::Failed(_)) { old.saving } else { saving },
            opened: old.opened + 1,
            changes: old.changes,
            projects: old.projects,
            revision: old.revision,
            expected: old.expected,
            run: old.run,
            plan_view: old.plan_view,
            // Those at the start say why this project is shown and no other.
            notices: if old.opened == 0 { old.notices } else { Vec::new() },
            has_worked: old.has_worked,
            works_offline: old.works_offline,
            has_update: old.has_update,
            ..Self::default()
        };
        self.keep_a_file_open();
        self.revise(false);
    }

    pub(super) fn open_showcase(&mut self, findings: Vec<Finding>) {
        for finding in findings {
            match finding {
                Finding::Opened(document) => {
                    let header = Header::new(FIRST_EXAMPLE, Some(FIRST_EXAMPLE.to_owned()), &self.projects);
                    self.open((header, Rc::new(document)), Saving::Untouched);
                }
                Finding::Planned(summary, _) => self.results.plan = self.dated(summary),
                other => self.learn(other),
            }
        }
        self.results.showcase = Some(self.revision);
    }

    pub(super) fn open_empty(&mut self) {
        let document = Document { texts: [("rules.drl".to_owned(), EMPTY_RULES.into())].into(), ..Document::default() };
        self.open((Header::new("untitled", None, &self.projects), Rc::new(document)), Saving::Untouched);
    }

    pub(super) fn arrive(&mut self, arrival: Result<Rc<Arrival>, String>, example: Option<String>) {
        self.expected -= 1;
        let is_untouched = self.saving == Saving::Untouched;
        let run = arrival.as_ref().ok().filter(|arrival| !arrival.run.is_empty()).map(|arrival| encode(&arrival.run));
        let has_run = run.map(|files| self.watch(Some(glue::stored_run(files)))).is_some();
        match arrival {
            Err(reason) => self.notify(true, format!("Nothing was imported: {reason}")),
            Ok(arrival) if arrival.document.paths().next().is_none() && arrival.samples.is_empty() => {
                let wanted =
                    "rules (.drl), classes (.java, .jar), settings (.json, kmodule.xml) or events (.csv, .jsonl)";
                if !has_run {
                    self.notify(true, format!("Nothing was imported: there are no {wanted} in it."));
                }
            }
            Ok(arrival) if example.is_some() || (is_untouched && has_rules(&arrival)) => {
                self.open_new(&arrival, example);
            }
            Ok(arrival) if !is_untouched && !has_rules(&arrival) && self.replaced_by(&arrival).is_empty() => {
                self.merge(&arrival);
            }
            Ok(arrival) => self.dialog = Some(Dialog::Arrival(arrival)),
        }
    }

    /// The files that adding the import to this project would change.
    pub fn replaced_by(&self, arrival: &Arrival) -> Vec<String> {
        let (own, new) = (&self.document, &self.document.aligned(&arrival.document));
        let is_same = |path: &str| own.texts.get(path).is_some_and(|text| new.texts.get(path) == Some(text));
        let paths = new
            .paths()
            .map(String::as_str)
            .chain((needs_inferring(arrival) && !self.sample.is_open()).then_some("data.json"));
        paths.filter(|path| own.has(path) && !is_same(path)).map(str::to_owned).collect()
    }

    pub(super) fn open_new(&mut self, arrival: &Arrival, example: Option<String>) {
        let header = Header::new(&arrival.name, example, &self.projects);
        self.open((header, Rc::new(arrival.document.clone())), Saving::Underway);
        self.touch();
        self.take_the_rest(arrival);
    }

    pub(super) fn merge(&mut self, arrival: &Arrival) {
        let added = self.document.aligned(&arrival.document);
        self.edit("the import", |document| {
            document.add(&added);
            if arrival.has_choices {
                document.choose(added.choices(""));
            }
        });
        self.file = added.paths().next().unwrap_or(&self.file).clone();
        self.dialog = None;
        self.take_the_rest(arrival);
    }

    fn take_the_rest(&mut self, arrival: &Arrival) {
        self.add_samples(&arrival.samples);
        if arrival.document.undecoded().next().is_some() {
            self.dialog = Some(Dialog::Encoding);
        }
        if needs_inferring(arrival) {
            self.measure_sample(if self.sample.is_open() { self.sample.notation } else { Default::default() });
        }
        arrival.remarks.iter().for_each(|remark| self.notify(false, remark.clone()));
        if !arrival.skipped.is_empty() {
            let names = some_of(&arrival.skipped.iter().map(String::as_str).collect::<Vec<_>>());
            self.notify(false, format!("Left out, as no part of a project: {names}."));
        }
    }
}
