//! The six readers of users' files, each as a function of any bytes that panics if a promise is broken.
//! The property tests and the targets in `fuzz/` both call these.

mod parts;
mod promises;
mod seeds;

use cep_planner::infer::{Mark, Notation, Order, Sampler, Unit};
use cep_planner::project::{self, Files, Project};
pub use promises::{Outcome, Reach, follow};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reader {
    Drl,
    Shorthand,
    Java,
    Json,
    Sample,
    Zip,
}

impl Reader {
    /// An input is a file for this reader, and then the rest of a project, each file after a line `-- path --`.
    pub fn read(self, input: &[u8]) -> Outcome {
        match self {
            Self::Drl | Self::Shorthand | Self::Java | Self::Json => follow(&parts::split(input, self.first_path())),
            Self::Sample => sample(parts::split(input, self.first_path()), input.len()),
            Self::Zip if input.starts_with(b"-- ") => loose(parts::split(input, self.first_path())),
            Self::Zip => zip(input),
        }
    }

    /// What an input's first file is called, unless a line names it.
    fn first_path(self) -> &'static str {
        match self {
            Self::Drl | Self::Shorthand | Self::Zip => "first.drl",
            Self::Java => "java/First.java",
            Self::Json => "data.json",
            Self::Sample => "first.csv",
        }
    }
}

fn sample(files: Files, choice: usize) -> Outcome {
    let (samples, mut own): (Files, Files) = files.into_iter().partition(|(path, _)| !project::is_project_file(path));
    let stated = Notation {
        encoding: None,
        decimal_mark: [None, Some(Mark::Point), Some(Mark::Comma)][choice % 3],
        date_order: [None, None, Some(Order::DayFirst), Some(Order::MonthFirst)][choice % 4],
        time_unit: [None, None, None, None, Some(Unit::H), Some(Unit::S), Some(Unit::Ns)][choice % 7],
    };
    let mut sampler = Sampler::new(&own, stated);
    let read = samples.iter().try_for_each(|(path, bytes)| sampler.read(path, &bytes[..]));
    let inferred = match read.and_then(|()| sampler.finish()) {
        Ok(inferred) => inferred,
        Err(remark) => return Outcome { reach: Reach::Refused, text: remark.to_string() },
    };
    let errors = |files: &Files| Project::read(files).diagnostics.into_iter().find(|found| found.is_error());
    let was_sound = errors(&own).is_none();
    own.insert(inferred.path, inferred.text.clone().into_bytes());
    if was_sound {
        assert_eq!(errors(&own), None, "what was inferred cannot be read back:\n{}", inferred.text);
    }
    let remarks: String = inferred.remarks.iter().map(ToString::to_string).collect();
    Outcome { reach: Reach::Read, text: inferred.text + &remarks }
}

/// A changed zip seldom keeps its checksums, so odd names come as loose files, which are dropped and then packed.
fn loose(files: Files) -> Outcome {
    let entries = files.iter().filter(|(path, _)| path.len() < 1000);
    let packed = project::pack(entries.map(|(path, bytes)| (path.clone(), &bytes[..], 0o644)));
    let dropped = open(files);
    let zipped = zip(&packed);
    Outcome { text: dropped.text + &zipped.text, ..zipped }
}

fn zip(bytes: &[u8]) -> Outcome {
    if let Ok(files) = project::unzip(bytes) {
        files.keys().for_each(|path| promises::stays_inside(path));
    }
    open(Files::from([("dropped.zip".to_owned(), bytes.to_vec())]))
}

fn open(dropped: Files) -> Outcome {
    match project::open(dropped) {
        Ok(opened) => {
            opened.files.keys().chain(opened.samples.keys()).for_each(|path| promises::stays_inside(path));
            Outcome { reach: Reach::Read, text: format!("{:?} {:?}", opened.files.keys(), opened.skipped) }
        }
        Err(text) => Outcome { reach: Reach::Refused, text },
    }
}
