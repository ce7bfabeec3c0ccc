//! What the records of one stream have shown so far.

use std::collections::{BTreeMap, BTreeSet};

use super::dates;
use super::dialect::Dialect;
use super::groups::Groups;
use super::header::loose;
use super::notation::{Fault, Unit};
use super::shape::{MOST_FIELDS, Shape};
use super::tally::{Cell, Place, Tally};
use super::times::{self, Times};
use super::values::{self, Holds};
use crate::project::data::StreamKind;

pub const TIME: &str = "@time";
pub const TIME_TITLES: [&str; 6] = [TIME, "time", "timestamp", "datetime", "ts", "date"];

pub const LONGEST_PATH: usize = 200;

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

/// A record that a run would accept.
pub struct Event {
    pub time: Option<i64>,
    /// Those that its class has, but for the time.
    pub fields: Vec<(String, Cell)>,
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
    /// Its class reads its time in a way that only a run can follow.
    pub is_passed_over: bool,
    pub files: BTreeSet<usize>,
}

impl Seen {
    pub fn check(
        &mut self,
        record: Record,
        shape: &Shape,
        times: &mut Times,
        dialect: &Dialect,
    ) -> Result<Event, Fault> {
        let Record { time, mut fields, .. } = record;
        if dialect.cells.is_none() && !shape.fields.is_empty() {
            fields = shape.keys.respell(fields, shape.time.as_deref())?;
            let is_blank = |path: &String, cell: &Cell| shape.fields.get(path).is_some_and(|own| own.is_blank(cell));
            fields.retain(|(path, cell)| !is_blank(path, cell));
        }
        if !self.is_timed && shape.kind != StreamKind::Reference {
            let found =
                || time_field(&fields, shape, time.is_none() && !shape.has_own_time, self.records == 0, dialect);
            let field = record.time_field.filter(|_| time.is_some()).map(str::to_owned).or_else(found);
            if time.is_some() || field.is_some() {
                let untimed = (self.records > 0).then_some((self.records, self.first));
                *self = Self { is_timed: true, time: field, untimed, ..Self::default() };
            }
        }
        let missing_key =
            shape.key.iter().find(|&key| !shape.fields.is_empty() && fields.iter().all(|(path, _)| path != key));
        let needs_time = shape.time.as_ref().is_some_and(|time| shape.fields.contains_key(time))
            && shape.kind != StreamKind::Reference;
        let own = fields.iter().position(|(path, _)| Some(path) == self.time.as_ref()).map(|at| fields.swap_remove(at));
        let name = self.time.as_deref().or(shape.time.as_deref()).unwrap_or("time");
        let text = time.map(Cell::Text).or(own.map(|(_, cell)| cell)).and_then(|cell| time_text(cell, shape));
        let time = match text.filter(|_| shape.kind != StreamKind::Reference) {
            None if self.is_timed || needs_time || shape.has_own_time => {
                Err(Fault::Bad(format!("the time `{name}` is missing")))
            }
            None => Ok(None),
            Some(text) => times.read(&text, name, dialect).map(Some),
        };
        self.is_passed_over = time.is_err() && shape.has_own_time && self.records == 0;
        let time = time?;
        let is_known = |path: &str| shape.fields.contains_key(path.split('.').next().unwrap_or_default());
        // A reference fact's time counts towards no rate, and may be written in any way.
        let is_time = |path: &String| shape.kind == StreamKind::Reference && Some(path) == shape.time.as_ref();
        fields.retain(|(path, _)| (shape.fields.is_empty() || is_known(path)) && !is_time(path));
        for (path, cell) in &mut fields {
            if let Some(read) = shape.fields.get(path).unwrap_or(&Holds::Other).conform(path, cell, dialect)? {
                *cell = read;
            }
        }
        match missing_key {
            Some(key) => Err(Fault::Bad(format!("the key `{key}` is missing"))),
            None => Ok(Event { time, fields }),
        }
    }

    pub fn add(&mut self, Event { fields, .. }: Event, (file, line): Place, is_one_cell: bool) {
        if self.records == 0 {
            (self.first, self.is_one_cell) = ((file, line), is_one_cell);
        }
        self.records += 1;
        self.files.insert(file);
        self.groups.add(&fields);
        for (path, cell) in fields {
            if path.len() > LONGEST_PATH || (self.fields.len() >= MOST_FIELDS && !self.fields.contains_key(&path)) {
                self.has_more_fields = true;
            } else {
                self.fields.entry(path).or_default().add(cell, (file, line));
            }
        }
    }
}

fn time_text(cell: Cell, shape: &Shape) -> Option<String> {
    match cell {
        Cell::Parts(date) if shape.has_local_time => Some(date),
        Cell::Text(text) if shape.has_local_time && text.starts_with('[') => {
            serde_json::from_str::<Vec<u32>>(&text).ok().and_then(|parts| values::local_date(&parts)).or(Some(text))
        }
        other => other.into_text(),
    }
}

/// The field that the project names; or else one with the name of a time, or with the looks of one.
fn time_field(
    fields: &[(String, Cell)],
    shape: &Shape,
    may_guess: bool,
    is_first: bool,
    dialect: &Dialect,
) -> Option<String> {
    let stated = fields.iter().find(|(path, _)| Some(path) == shape.time.as_ref());
    let named = || TIME_TITLES.iter().find_map(|title| fields.iter().find(|(path, _)| loose(path) == *title));
    // A plain fact may well hold a date that is not when it came.
    let may_be_event = is_first && (shape.is_event || shape.fields.is_empty());
    let dated = || {
        fields.iter().filter(|_| may_be_event).find(|(path, cell)| {
            // Seconds have the size of many a code.
            let is_epoch = |value| {
                times::unit_by_size(value)
                    .is_some_and(|unit| is_like_a_time(path) || (unit == Unit::Ms && value.fract() == 0.0))
            };
            match cell {
                Cell::Text(text) if text.contains(':') => dates::read(text, None).is_some(),
                Cell::Text(text) if dialect.cells.is_some() || is_like_a_time(path) => {
                    dialect.number(text).is_ok_and(|number| number.is_some_and(|number| is_epoch(number.value)))
                }
                Cell::Number(number) => is_epoch(number.value),
                _ => false,
            }
        })
    };
    stated.or_else(|| named().or_else(dated).filter(|_| may_guess)).map(|(path, _)| path.clone())
}

/// By its name.
pub fn is_like_a_time(path: &str) -> bool {
    let name = path.to_lowercase();
    ["time", "date", "epoch"].iter().any(|word| name.contains(word))
        || ["at", "t", "ts", "when"].contains(&&*name)
        || ["_at", "At", "_ts", "Ts"].iter().any(|ending| path.ends_with(ending))
}
