//! From samples of events to `data.json`: streams, their fields and rates, and how their values are spread.
//!
//! A sample is read as the bundle's runtime reads it, one line at a time, and only summaries of bounded size are kept.

mod findings;
mod groups;
mod header;
mod json_lines;
mod known;
mod layout;
mod lines;
mod numbers;
mod stream;
mod table;
mod tally;
#[cfg(test)]
mod tests;
mod times;

use std::collections::BTreeMap;
use std::fmt;
use std::io::Read;

use known::{Known, Shape};
use lines::Lines;
pub use numbers::Mark;
use serde::{Deserialize, Serialize};
use stream::{Period, Record, Seen};
use times::Times;

use crate::diagnostic::{Severity, some_of};
use crate::escape::one_line;
use crate::project::{Files, Project};

/// The most streams, and the most fields of all streams together. Each field's summary takes at most 100 KB.
const MOST: usize = 20_000;

/// A message about a sample, which is too large to keep as one of the project's sources.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    pub severity: Severity,
    pub code: String,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub message: String,
    pub help: Option<String>,
}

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
    mark: Option<Mark>,
    streams: BTreeMap<String, Seen>,
    /// Each file that was read, with the time that it covers.
    periods: Vec<(String, Period)>,
    remarks: Vec<Remark>,
}

/// The state of reading one file.
struct Reading<'a> {
    file: (usize, &'a str),
    streams: &'a mut BTreeMap<String, Seen>,
    remarks: &'a mut Vec<Remark>,
    fields: usize,
    times: Times,
    period: Period,
    accepted: u64,
    /// How many records a run would reject, with the line of the first and the reason.
    rejected: Option<(u64, usize, String)>,
}

fn is_table(name: &str) -> bool {
    [".csv", ".tsv"].iter().any(|ending| name.to_ascii_lowercase().ends_with(ending))
}

impl Sampler {
    /// `files` are the project's, if there is one; its rules and classes say which streams and fields to look for.
    pub fn new(files: &Files, mark: Option<Mark>) -> Self {
        let project = Project::read(files);
        let (known, files) = (Known::of(&project), files.clone());
        Self { files, project, known, mark, streams: BTreeMap::new(), periods: Vec::new(), remarks: Vec::new() }
    }

    pub fn read(&mut self, name: &str, mut input: impl Read) -> Result<(), Remark> {
        if self.known.unreadable.contains(self.known.stream_of_file(name)) {
            return Ok(());
        }
        self.read_lines(Lines::open(name, &mut input, is_table(name))?)
    }

    fn read_lines(&mut self, mut lines: Lines) -> Result<(), Remark> {
        let (index, name) = (self.periods.len(), lines.file);
        self.periods.push((name.to_owned(), Period::default()));
        let mut reading = Reading {
            file: (index, name),
            fields: self.streams.values().map(|seen| seen.fields.len()).sum(),
            streams: &mut self.streams,
            remarks: &mut self.remarks,
            times: Times::default(),
            period: Period::default(),
            accepted: 0,
            rejected: None,
        };
        match lines.head.iter().find_map(|line| line.trim_start().chars().next()) {
            Some(first) if is_table(name) || !(crate::project::is_sample(name) || matches!(first, '{' | '[')) => {
                table::read(&mut lines, &self.known, self.mark, &mut reading)?;
            }
            _ => json_lines::read(&mut lines, &self.known, &mut reading)?,
        }
        self.periods[index].1 = reading.period;
        reading.close()
    }

    /// Says which streams are passed over, if any are.
    pub fn unreadable(&self) -> Option<Remark> {
        let names: Vec<&str> = self.known.unreadable.iter().map(String::as_str).collect();
        let message =
            format!("only the bundle can read records with a `decoder` or the time `@arrival`: {}", some_of(&names));
        let remark = Remark { file: None, ..Remark::warning("undecoded-stream", "", None, message) };
        (!names.is_empty()).then(|| remark.help("give their rates in data.json, or measure them with `./run profile`"))
    }

    pub fn finish(mut self) -> Result<Inferred, Remark> {
        self.remarks.extend(self.unreadable());
        let failure = |message| Remark { file: None, ..Remark::error("sample", "", None, message) };
        if self.streams.values().all(|seen| seen.records == 0) {
            let unreadable = self.unreadable().map(|remark| Remark { severity: Severity::Error, ..remark });
            return Err(unreadable.unwrap_or_else(|| failure("the samples hold no events".to_owned())));
        }
        findings::write(&self).map_err(failure)
    }
}

impl Reading<'_> {
    fn add(&mut self, known: &Known, record: Record) -> Result<(), Remark> {
        let (line, unknown) = (record.line, Shape::default());
        if record.stream.trim().is_empty() || record.stream.len() > 1000 {
            self.reject(line, "the name of the stream is empty or too long".to_owned());
            return Ok(());
        }
        if self.streams.len().max(self.fields) > MOST {
            let message = format!("the samples have more than {MOST} streams or fields");
            return Err(Remark::error("sample", self.file.1, Some(line), message));
        }
        if known.unreadable.contains(record.stream) {
            return Ok(());
        }
        let shape = known.streams.get(record.stream).unwrap_or(&unknown);
        let seen = self.streams.entry(record.stream.to_owned()).or_default();
        let fields_before = seen.fields.len();
        let outcome = seen.add(record, shape, self.file.0, &mut self.times);
        self.fields = self.fields + seen.fields.len() - fields_before;
        match outcome {
            Ok(time) => {
                self.accepted += 1;
                time.into_iter().for_each(|time| self.period.note(time));
            }
            Err(reason) => self.reject(line, reason),
        }
        Ok(())
    }

    fn tick(&mut self, line: usize, clock: &str) {
        match self.times.read(clock) {
            Some(time) => self.period.note(time),
            None => self.reject(line, "\"@clock\" is no time".to_owned()),
        }
    }

    fn reject(&mut self, line: usize, reason: String) {
        self.rejected.get_or_insert((0, line, reason)).0 += 1;
    }

    fn close(self) -> Result<(), Remark> {
        let file = self.file.1;
        match self.rejected {
            Some((_, line, reason)) if self.accepted == 0 => {
                return Err(Remark::error("sample", file, Some(line), format!("no record can be read: {reason}")));
            }
            Some((count, line, reason)) => {
                let message =
                    format!("{count} of {} records are left out, the first because {reason}", count + self.accepted);
                self.remarks.push(Remark::warning("rejected-records", file, Some(line), message));
            }
            None if self.accepted == 0 => {
                self.remarks.push(Remark::warning("empty-sample", file, None, "this file holds no events"))
            }
            None => {}
        }
        if self.period.looks_like_seconds() {
            let message = "the times look like epoch seconds, but a run would read them as milliseconds";
            return Err(
                Remark::error("ambiguous-time", file, None, message).help("write them as milliseconds, or as dates")
            );
        }
        Ok(())
    }
}

impl Remark {
    fn error(code: &str, file: &str, line: Option<usize>, message: impl Into<String>) -> Self {
        let (code, file) = (code.to_owned(), Some(file.to_owned()));
        Self { severity: Severity::Error, code, file, line, message: message.into(), help: None }
    }

    fn warning(code: &str, file: &str, line: Option<usize>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, file, line, message) }
    }

    fn note(code: &str, file: &str, line: Option<usize>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Note, ..Self::error(code, file, line, message) }
    }

    fn help(self, help: &str) -> Self {
        Self { help: Some(help.to_owned()), ..self }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}[{}]: {}", format!("{:?}", self.severity).to_lowercase(), self.code, one_line(&self.message))?;
        if let Some(file) = &self.file {
            write!(out, "\n --> {}{}", one_line(file), self.line.map(|line| format!(":{line}")).unwrap_or_default())?;
        }
        self.help.iter().try_for_each(|help| write!(out, "\n  = help: {}", one_line(help)))
    }
}
