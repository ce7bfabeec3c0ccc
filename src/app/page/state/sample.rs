//! The events that came with a project, and how far their measuring has got. It is stored beside the project.

use std::rc::Rc;

use cep_planner::app::protocol::{Amended, Amendment, Document, Message, Upload};
use cep_planner::infer::Notation;
use serde::{Deserialize, Serialize};

use super::{InputView, State};

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Sample {
    pub files: Vec<Upload>,
    /// The answers that the user has given about it.
    pub notation: Notation,
    pub remarks: Vec<Message>,
    /// The file that its figures went to, with the text that this then had.
    written: Option<(String, Rc<str>)>,
    /// It is being measured, or will be once the project's files can be read.
    is_due: bool,
}

impl Sample {
    /// Whether it is still to be measured, or the user may yet answer a question about it.
    pub fn is_open(&self) -> bool {
        let is_assumed = self.remarks.iter().any(|remark| remark.code.starts_with("assumed-"));
        self.is_due || is_assumed || (self.written.is_none() && !self.remarks.is_empty())
    }

    /// The file that no longer holds just what was measured.
    pub fn outdated_in(&self, document: &Document) -> Option<&str> {
        self.written.as_ref().filter(|(path, text)| document.texts.get(path) != Some(text)).map(|(path, _)| &**path)
    }
}

impl State {
    /// They join the earlier ones, and take the place of those of their paths.
    pub(super) fn add_samples(&mut self, files: &[Upload]) {
        let own = &mut Rc::make_mut(&mut self.sample).files;
        own.retain(|old| files.iter().all(|new| new.path != old.path));
        own.extend_from_slice(files);
    }

    pub(super) fn measure_sample(&mut self, notation: Notation) {
        let sample = Rc::make_mut(&mut self.sample);
        (sample.notation, sample.is_due) = (notation, true);
        self.touch();
        self.measure_if_due();
    }

    /// The rules say what to look for in a sample, so it waits until they can be read.
    pub(super) fn measure_if_due(&mut self) {
        let Sample { files, notation, is_due, .. } = &*self.sample;
        if *is_due && files.is_empty() {
            self.stop_measuring();
            self.notify(
                true,
                "The sample was not measured, and this browser could not keep it. Drop it again.".to_owned(),
            );
        } else if *is_due && self.document.undecoded().next().is_none() {
            self.amendments.push((Amendment::Infer(files.clone(), *notation), "measure the sample".to_owned()));
        }
    }

    pub(super) fn stop_measuring(&mut self) {
        if self.sample.is_due {
            Rc::make_mut(&mut self.sample).is_due = false;
        }
    }

    pub(super) fn take_measurement(&mut self, Amended { document, remarks, written, .. }: Amended) {
        let is_due = self.amendments.iter().any(|(next, _)| matches!(next, Amendment::Infer(..)));
        let written = written.and_then(|path| Some((path.clone(), document.texts.get(&path)?.clone())));
        self.sample = Rc::new(Sample { remarks, written, is_due, ..(*self.sample).clone() });
        self.input_view = InputView::Streams;
        self.touch();
    }
}
