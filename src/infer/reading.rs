//! The state of reading one file, whatever its format: every record is either counted in or counted out.

use std::collections::BTreeMap;

use super::Remark;
use super::dialect::Dialect;
use super::known::Known;
use super::notation::Fault;
use super::period::Period;
use super::shape::Shape;
use super::stream::{Event, Record, Seen};
use super::times::Times;

/// The most streams, and the most fields of all streams together. Each field's summary takes at most 100 KB.
const MOST: usize = 20_000;

/// Is shown each record's line, with its stream and its values if it is accepted.
pub type Observer<'a> = &'a mut dyn FnMut(usize, Option<(&str, &Event)>);

pub struct Reading<'a> {
    pub remarks: &'a mut Vec<Remark>,
    pub dialect: Dialect,
    pub times: Times,
    pub period: Period,
    /// Its place among the files that were read, and its name.
    file: (usize, &'a str),
    streams: &'a mut BTreeMap<String, Seen>,
    observer: Observer<'a>,
    fields: usize,
    counts: Counts,
}

#[derive(Default)]
struct Counts {
    accepted: u64,
    deletes: u64,
    has_passed_over: bool,
    /// How many records a run would reject, with the line of the first and the reason.
    rejected: Option<(u64, usize, String)>,
}

impl<'a> Reading<'a> {
    pub fn new(
        file: (usize, &'a str),
        dialect: Dialect,
        streams: &'a mut BTreeMap<String, Seen>,
        remarks: &'a mut Vec<Remark>,
        observer: Observer<'a>,
    ) -> Self {
        let fields = streams.values().map(|seen| seen.fields.len()).sum();
        let (times, period, counts) = Default::default();
        Self { remarks, dialect, times, period, file, streams, observer, fields, counts }
    }

    pub fn add(&mut self, known: &Known, mut record: Record) -> Result<(), Remark> {
        let (line, unknown) = (record.line, Shape::default());
        if record.stream.trim().is_empty() || record.stream.len() > 1000 {
            self.reject(line, "the name of the stream is empty or too long".to_owned());
            return Ok(());
        }
        if self.streams.len().max(self.fields) > MOST {
            let message = format!("the samples have more than {MOST} streams or fields");
            return Err(Remark::error("sample", self.file.1, Some(line), message));
        }
        if known.unreadable.contains(record.stream) || self.streams.get(record.stream).is_some_and(|s| s.is_passed_over)
        {
            self.counts.has_passed_over = true;
            return Ok(());
        }
        let shape = known.streams.get(record.stream).unwrap_or(&unknown);
        if shape.fields.is_empty() && self.dialect.cells.is_none() {
            known.name_as_rules_do(&mut record.fields);
        }
        let seen = self.streams.entry(record.stream.to_owned()).or_default();
        let fields_before = seen.fields.len();
        let Record { stream, is_one_cell, .. } = record;
        let outcome = seen.check(record, shape, &mut self.times, &self.dialect).map(|event| {
            (self.observer)(line, Some((stream, &event)));
            if let Some(time) = event.time {
                self.times.accept(time);
                self.period.note(time);
            }
            seen.add(event, (self.file.0, line), is_one_cell);
            self.counts.accepted += 1;
        });
        self.fields = self.fields + seen.fields.len() - fields_before;
        if seen.is_passed_over {
            self.counts.has_passed_over = true;
            return Ok(());
        }
        outcome.or_else(|fault| self.fail(line, fault))
    }

    pub fn tick(&mut self, line: usize, clock: &str) -> Result<(), Remark> {
        let time = self.times.read(clock, "@clock", &self.dialect);
        time.inspect(|&time| self.times.accept(time))
            .map(|time| self.period.note(time))
            .or_else(|fault| self.fail(line, fault))
    }

    /// It has only the fields of the key, and says nothing of the values that facts have.
    pub fn pass_over_delete(&mut self) {
        self.counts.deletes += 1;
    }

    fn fail(&mut self, line: usize, fault: Fault) -> Result<(), Remark> {
        fault.reason(self.file.1, line).map(|reason| self.reject(line, reason))
    }

    pub fn reject(&mut self, line: usize, reason: String) {
        (self.observer)(line, None);
        self.counts.rejected.get_or_insert((0, line, reason)).0 += 1;
    }

    pub fn close(self) -> Result<(), Remark> {
        let (file, Counts { accepted, deletes, has_passed_over, rejected }) = (self.file.1, self.counts);
        match rejected {
            Some((_, line, reason)) if accepted == 0 => {
                return Err(Remark::error("sample", file, Some(line), format!("no record can be read: {reason}")));
            }
            Some((count, line, reason)) => {
                let message =
                    format!("{count} of {} records are left out, the first because {reason}", count + accepted);
                self.remarks.push(Remark::warning("rejected-records", file, Some(line), message));
            }
            None if accepted == 0 && !has_passed_over => {
                self.remarks.push(Remark::warning("empty-sample", file, None, "this file holds no events"))
            }
            None => {}
        }
        if deletes > 0 {
            let message = format!("deletes count towards no rate, and this file has {deletes}");
            self.remarks.push(Remark::note("deletes", file, None, message));
        }
        Ok(())
    }
}
