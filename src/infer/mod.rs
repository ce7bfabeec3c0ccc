//! From samples of events to `data.json`: streams, their fields and rates, and how their values are spread.
//!
//! A sample is read as the bundle's runtime reads it, one line at a time, and only summaries of bounded size are kept.

#[cfg(test)]
mod agreement;
mod annotations;
mod classes;
mod dates;
mod dialect;
mod documents;
mod findings;
mod groups;
mod guess;
mod header;
mod json_lines;
mod keys;
mod known;
mod layout;
mod lines;
mod notation;
mod numbers;
mod period;
mod reading;
mod remark;
mod rows;
mod shape;
mod stream;
mod table;
mod tally;
#[cfg(test)]
mod tests;
mod time_columns;
mod times;
mod values;

use std::collections::BTreeMap;
use std::io::Read;

use dialect::Dialect;
use flate2::read::MultiGzDecoder;
use known::Known;
use lines::Lines;
pub use notation::{Mark, Notation, Order, Unit};
use period::Period;
use reading::{Observer, Reading};
pub use remark::Remark;
use serde::{Deserialize, Serialize};
use stream::Seen;

use crate::diagnostic::{Severity, some_of};
use crate::project::{Files, Project, current_name, extension};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Inferred {
    /// The project's file of streams, and its text with the findings in it.
    pub path: String,
    pub text: String,
    pub streams: Vec<Found>,
    pub remarks: Vec<Remark>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Found {
    pub name: String,
    pub events: u64,
    /// Absent for reference facts, and where the sample covers no time.
    pub rate: Option<f64>,
}

pub struct Sampler {
    files: Files,
    project: Project,
    known: Known,
    stated: Notation,
    streams: BTreeMap<String, Seen>,
    samples: Vec<Sample>,
    remarks: Vec<Remark>,
}

/// A file that was read.
struct Sample {
    name: String,
    period: Period,
    /// The units that were told from the size of its times.
    assumed: Vec<Unit>,
    has_unit: bool,
}

impl Sampler {
    /// `files` are the project's, if there is one; its rules and classes say which streams and fields to look for.
    pub fn new(files: &Files, stated: Notation) -> Self {
        let project = Project::read(files);
        let (known, files) = (Known::of(&project), files.clone());
        Self { files, project, known, stated, streams: BTreeMap::new(), samples: Vec::new(), remarks: Vec::new() }
    }

    /// Fails on a file of the project that could not be decoded, whose types would be missed in silence.
    pub fn check_project(&self) -> Result<(), Remark> {
        let Some(fault) = self.project.diagnostics.iter().find(|found| found.code == "encoding") else { return Ok(()) };
        let at = fault.locate(&self.project.sources);
        let help = r#"save the project as UTF-8, or name its encoding as `"encoding": {"project": …}` in data.json"#;
        Err(Remark::error("encoding", &at.file.unwrap_or_default(), at.line, at.message).help(help))
    }

    pub fn read(&mut self, name: &str, mut input: impl Read) -> Result<(), Remark> {
        self.observe(name, &mut input, &mut |_, _| {})
    }

    fn observe(&mut self, name: &str, input: &mut dyn Read, observer: Observer) -> Result<(), Remark> {
        let mut own = self.known.stream_of_file(name).to_owned();
        if self.known.unreadable.contains(&own) {
            return Ok(());
        }
        let mut input: Box<dyn Read> =
            if extension(name) == "gz" { Box::new(MultiGzDecoder::new(input)) } else { Box::new(input) };
        let mut lines = Lines::open(name, &mut input, self.stated.encoding.or(self.project.encodings.events))?;
        let ending = extension(current_name(name));
        let looks_like_json = ["{", "[", "//", "/*"].iter().any(|start| lines.first().starts_with(start));
        let is_json =
            matches!(&*ending, "jsonl" | "ndjson" | "json") || (looks_like_json && !matches!(&*ending, "csv" | "tsv"));
        let is_table = !is_json && !lines.first().is_empty();
        if !self.known.streams.contains_key(&own) && !self.known.derived.contains(&own.to_lowercase()) {
            let head = lines.head.make_contiguous();
            let rows = if is_table { table::possible_headers(head) } else { vec![json_lines::keys(head)] };
            match guess::streams(&self.known, &own, &rows, is_table)[..] {
                [] if ending == "json"
                    && self.known.has_classes()
                    && !rows[0].iter().any(|key| key.starts_with('@')) =>
                {
                    self.remarks.push(Remark::note(
                        "assumed-stream",
                        name,
                        None,
                        "this file is not read: its keys fit no stream",
                    ));
                    return Ok(());
                }
                [] => {}
                [only] => {
                    let note = Remark::note(
                        "assumed-stream",
                        name,
                        None,
                        format!("this file is read as `{only}`, by its columns"),
                    );
                    self.remarks.push(note.help("if it is not, name it in another stream's `files` in data.json"));
                    own = only.to_owned();
                }
                ref several => {
                    let error =
                        Remark::error("ambiguous-stream", name, None, format!("its columns fit {}", some_of(several)));
                    let pattern = serde_json::Value::from(crate::project::file_name(name));
                    return Err(error.help(&format!(
                        r#"name the file after its stream, or add to that stream in data.json: "files": [{pattern}]"#
                    )));
                }
            }
        }
        let (index, (dialect, note)) =
            (self.samples.len(), Dialect::of(self.stated, self.project.data.zone.clone().unwrap_or_default(), &lines));
        self.remarks.extend(note);
        let mut reading = Reading::new((index, name), dialect, &mut self.streams, &mut self.remarks, observer);
        let outcome = match is_table {
            true => table::read(&mut lines, &self.known, &own, self.stated.decimal_mark, &mut reading),
            false => json_lines::read(&mut lines, &self.known, &own, &mut reading),
        };
        let (period, assumed, has_unit) =
            (reading.period, reading.times.assumed.clone(), reading.dialect.unit.is_some());
        self.samples.push(Sample { name: name.to_owned(), period, assumed, has_unit });
        outcome.and_then(|()| reading.close())
    }

    /// Says what times were taken to count. If any file counts from zero, none is in epoch seconds.
    fn settle_units(&mut self) {
        let is_from_zero =
            self.samples.iter().any(|sample| sample.period.first().is_some_and(|first| first < times::YEAR_1973));
        for Sample { name, period, assumed, has_unit, .. } in &mut self.samples {
            if is_from_zero && *assumed == [Unit::S] {
                period.shrink();
                assumed.clear();
            }
            let remarks = assumed.iter().map(|unit| {
                Remark::note(
                    "assumed-time",
                    name,
                    None,
                    match unit {
                        Unit::Days => "times are read as a spreadsheet's day numbers".to_owned(),
                        _ => format!("times are read as epoch {}", unit.plural()),
                    },
                )
            });
            let is_doubtful = !*has_unit && period.last().is_some_and(|last| times::MAY_BE_SECONDS.contains(&last));
            let message = "numbers are read as milliseconds, so the times end early in 1970";
            let doubt = Remark::warning("assumed-time", name, None, message);
            let help = "--time-unit says what they count";
            self.remarks.extend(remarks.chain(is_doubtful.then_some(doubt)).map(|remark| remark.help(help)));
        }
    }

    /// Says which streams are passed over, if any are.
    pub fn unreadable(&self) -> Option<Remark> {
        let own = self.streams.iter().filter(|(_, seen)| seen.is_passed_over).map(|(name, _)| name);
        let names: Vec<&str> = self.known.unreadable.iter().chain(own).map(String::as_str).collect();
        let what = "records with a `decoder`, the time `@arrival` or a time that their class reads";
        let message = format!("only the bundle can read {what}: {}", some_of(&names));
        let remark = Remark { file: None, ..Remark::warning("undecoded-stream", "", None, message) };
        (!names.is_empty()).then(|| remark.help("give their rates in data.json, or measure them with `./run profile`"))
    }

    pub fn finish(mut self) -> Result<Inferred, Remark> {
        self.settle_units();
        self.remarks.extend(self.unreadable());
        let failure = |message| Remark { file: None, ..Remark::error("sample", "", None, message) };
        if self.streams.values().all(|seen| seen.records == 0) {
            let unreadable = self.unreadable().map(|remark| Remark { severity: Severity::Error, ..remark });
            return Err(unreadable.unwrap_or_else(|| failure("the samples hold no events".to_owned())));
        }
        findings::write(&self).map_err(failure)
    }
}
