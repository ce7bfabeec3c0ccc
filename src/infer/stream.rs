//! What the records of one stream have shown so far.

use std::collections::{BTreeMap, BTreeSet};

use super::groups::Groups;
use super::header::loose;
use super::known::Shape;
use super::tally::{Cell, Place, Tally};
use super::times::{self, Times};
use crate::project::data::StreamKind;

pub const TIME: &str = "@time";
pub const TIME_TITLES: [&str; 6] = [TIME, "time", "timestamp", "datetime", "ts", "date"];

/// Further fields of a stream are passed over: they are most likely the keys of a map.
pub const MOST_FIELDS: usize = 500;

/// Epoch milliseconds from 2001 to 2096.
const RECENT: std::ops::Range<i64> = 1_000_000_000_000..4_000_000_000_000;

pub struct Record<'a> {
    pub stream: &'a str,
    pub line: usize,
    /// From `"@time"`, or from the time column with the field that it fills.
    pub time: Option<String>,
    pub time_field: Option<&'a str>,
    /// Without those that are null or empty.
    pub fields: Vec<(String, Cell)>,
    /// It is one cell of a file with a column for each stream.
    pub is_one_cell: bool,
}

#[derive(Default)]
pub struct Seen {
    pub first: Place,
    pub records: u64,
    pub is_timed: bool,
    /// The field that holds the time; the first record with a time decides.
    pub time: Option<String>,
    /// The records before that one, which are left out, and where they begin.
    pub untimed: Option<(u64, Place)>,
    pub is_one_cell: bool,
    pub fields: BTreeMap<String, Tally>,
    pub groups: Groups,
    pub has_more_fields: bool,
    pub files: BTreeSet<usize>,
}

impl Seen {
    /// Gives the record's time, or why a run would reject it.
    pub fn add(
        &mut self,
        record: Record,
        shape: &Shape,
        file: usize,
        times: &mut Times,
    ) -> Result<Option<i64>, String> {
        let Record { line, time, mut fields, .. } = record;
        if !self.is_timed && shape.kind != StreamKind::Reference {
            let found = || time_field(&fields, shape, time.is_none(), self.records == 0);
            let field = record.time_field.filter(|_| time.is_some()).map(str::to_owned).or_else(found);
            if time.is_some() || field.is_some() {
                let untimed = (self.records > 0).then_some((self.records, self.first));
                *self = Self { is_timed: true, time: field, untimed, ..Self::default() };
            }
        }
        let own = fields.iter().position(|(path, _)| Some(path) == self.time.as_ref()).map(|at| fields.swap_remove(at));
        let name = self.time.as_deref().unwrap_or("time");
        let time = match time.or_else(|| own?.1.into_text()).filter(|_| shape.kind != StreamKind::Reference) {
            None if self.is_timed => return Err(format!("the time `{name}` is missing")),
            None => None,
            Some(text) => Some(times.read(&text).ok_or_else(|| {
                let text: String = text.chars().take(80).collect();
                format!(
                    "`{name}` is \"{text}\", which is no time: write whole epoch milliseconds, 2024-03-01T12:00:00Z or 12:00:00"
                )
            })?),
        };
        if self.records == 0 {
            (self.first, self.is_one_cell) = ((file, line), record.is_one_cell);
        }
        self.records += 1;
        self.files.insert(file);
        let is_known = |path: &str| shape.fields.contains_key(path.split('.').next().unwrap_or_default());
        fields.retain(|(path, _)| shape.fields.is_empty() || is_known(path));
        self.groups.add(&fields);
        for (path, cell) in fields {
            if path.len() > 200 || (self.fields.len() >= MOST_FIELDS && !self.fields.contains_key(&path)) {
                self.has_more_fields = true;
            } else {
                self.fields.entry(path).or_default().add(cell, (file, line));
            }
        }
        Ok(time)
    }
}

/// The field that the project names; or else one with the name of a time, or with the looks of one.
fn time_field(fields: &[(String, Cell)], shape: &Shape, may_guess: bool, is_first: bool) -> Option<String> {
    let stated = fields.iter().find(|(path, _)| Some(path) == shape.time.as_ref());
    let named = || TIME_TITLES.iter().find_map(|title| fields.iter().find(|(path, _)| loose(path) == *title));
    // A plain fact may well hold a date that is not when it came.
    let may_be_event = is_first && (shape.is_event || shape.fields.is_empty());
    let dated = || {
        fields.iter().filter(|_| may_be_event).find(|(_, cell)| match cell {
            Cell::Text(text) => text.contains(':') && times::date(text).is_some(),
            Cell::Number(number) => number.is_whole && RECENT.contains(&(number.value as i64)),
            _ => false,
        })
    };
    stated.or_else(|| named().or_else(dated).filter(|_| may_guess)).map(|(path, _)| path.clone())
}

/// The time that a file covers.
#[derive(Clone, Copy, Default)]
pub struct Period {
    /// The first time, the last, and that of the latest record.
    times: Option<(i64, i64, i64)>,
    steps: u64,
}

impl Period {
    pub fn note(&mut self, time: i64) {
        let (first, last, previous) = self.times.unwrap_or((time, time, time));
        self.steps += u64::from(time != previous);
        self.times = Some((first.min(time), last.max(time), time));
    }

    /// Epoch seconds of our day, which a run would take for milliseconds in January 1970.
    pub fn looks_like_seconds(self) -> bool {
        self.times.is_some_and(|(first, last, _)| [first, last].iter().all(|time| RECENT.contains(&(time * 1000))))
    }

    /// The seconds that the periods cover together. Each lasts one average step past its last time, so that sixty
    /// rows a second apart make a minute.
    pub fn seconds(periods: impl Iterator<Item = Self>) -> f64 {
        let spans = periods.filter_map(|period| {
            let (first, last) = period.times.map(|(first, last, _)| (first as f64, last as f64))?;
            Some((first, last + (last - first) / period.steps.max(1) as f64))
        });
        let mut spans: Vec<(f64, f64)> = spans.collect();
        spans.sort_by(|one, other| one.0.total_cmp(&other.0));
        let add = |(sum, reached): (f64, f64), (from, to): (f64, f64)| {
            (sum + (to - from.max(reached)).max(0.0), to.max(reached))
        };
        spans.into_iter().fold((0.0, f64::MIN), add).0 / 1000.0
    }
}
