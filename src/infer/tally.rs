//! What the values of one field are like, in memory that does not grow with the sample.

use std::collections::{BTreeMap, BTreeSet};

use super::numbers::Number;

/// Up to so many different values are counted exactly. Past that, each count is short by at most one part in so many.
const COUNTERS: usize = 512;
/// The least hashes that are kept; they give the number of different values to about 3%.
const HASHES: usize = 1024;
/// The numbers that are kept, drawn evenly from all; they place each quantile to about 1% of the events.
const DRAWN: usize = 2048;
/// A longer text is no constant that a rule would test for.
const LONGEST_VALUE: usize = 80;

/// All values of a field are listed if there are no more than this many texts, or this many numbers.
const MOST_LISTED: (usize, usize) = (64, 12);
/// Of more values, those are listed that have this share, and three times that of the average value.
const FREQUENT: f64 = 0.01;
const QUANTILE_STEPS: usize = 50;

#[derive(Clone, Debug)]
pub enum Cell {
    Text(String),
    Number(Number),
    Flag(bool),
    List,
    /// A list that Jackson can take for a local date, with that date.
    Parts(String),
    Object,
}

/// The Java types of the cells, in the order of [`Cell::kind`].
const CLASSES: [&str; 5] = ["String", "Double", "Boolean", "java.util.List", "java.util.Map"];
const TEXT: usize = 0;
const NUMBER: usize = 1;
const FLAG: usize = 2;

impl Cell {
    fn kind(&self) -> usize {
        match self {
            Self::Text(_) => TEXT,
            Self::Number(_) => NUMBER,
            Self::Flag(_) => FLAG,
            Self::List | Self::Parts(_) => 3,
            Self::Object => 4,
        }
    }

    pub fn is_constant(&self) -> bool {
        matches!(self, Self::Text(text) if text.len() <= LONGEST_VALUE)
    }

    pub fn into_text(self) -> Option<String> {
        match self {
            Self::Text(text) => Some(text),
            Self::Number(number) => Some(number.value.to_string()),
            Self::Flag(flag) => Some(flag.to_string()),
            Self::List | Self::Parts(_) | Self::Object => None,
        }
    }
}

/// A file, by its place among those that were read, and a line.
pub type Place = (usize, usize);

#[derive(Default)]
pub struct Tally {
    /// How many cells there were of each kind, and where the first was.
    kinds: [(u64, Place); 5],
    has_fractions: bool,
    counts: BTreeMap<String, u64>,
    is_inexact: bool,
    hashes: BTreeSet<u64>,
    drawn: Drawn<DRAWN>,
}

/// At most so many numbers, drawn evenly from all, with the least and the greatest.
#[derive(Default)]
pub struct Drawn<const MOST: usize> {
    pub count: u64,
    numbers: Vec<f64>,
    range: (f64, f64),
}

impl<const MOST: usize> Drawn<MOST> {
    pub fn add(&mut self, value: f64) {
        self.count += 1;
        self.range = if self.count == 1 { (value, value) } else { (self.range.0.min(value), self.range.1.max(value)) };
        match mixed(self.count) % self.count {
            _ if self.numbers.len() < MOST => self.numbers.push(value),
            slot if slot < MOST as u64 => self.numbers[slot as usize] = value,
            _ => {}
        }
    }

    /// There must be a number.
    pub fn quantiles(&self, steps: usize) -> Vec<f64> {
        let mut sorted = self.numbers.clone();
        sorted.sort_by(f64::total_cmp);
        let mark = |step: usize| match step {
            0 => self.range.0,
            _ if step == steps => self.range.1,
            _ => sorted[step * sorted.len() / steps],
        };
        (0..=steps).map(|step| rounded(mark(step), 13)).collect()
    }

    pub fn median(&self) -> f64 {
        self.quantiles(2)[1]
    }

    /// The share of the numbers below this one, with half of those that equal it.
    pub fn rank(&self, value: f64) -> f64 {
        let halves = self.numbers.iter().map(|&number| usize::from(number < value) + usize::from(number <= value));
        halves.sum::<usize>() as f64 / (2 * self.numbers.len()) as f64
    }
}

/// SplitMix64's last step, which is the same on every platform.
fn mixed(number: u64) -> u64 {
    let number = (number ^ (number >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let number = (number ^ (number >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    number ^ (number >> 31)
}

/// To so many digits that matter.
pub fn rounded(number: f64, digits: usize) -> f64 {
    format!("{number:.*e}", digits - 1).parse().ok().filter(|rounded: &f64| rounded.is_finite()).unwrap_or(number)
}

impl Tally {
    pub fn add(&mut self, cell: Cell, place: Place) {
        let (count, first) = &mut self.kinds[cell.kind()];
        *first = if *count == 0 { place } else { *first };
        *count += 1;
        if let Cell::Number(Number { value, is_whole }) = cell {
            self.has_fractions |= !is_whole || value.abs() > 9.2e18;
            self.drawn.add(value);
        }
        let Some(text) = cell.into_text() else { return };
        let hash = text.bytes().fold(1, |hash, byte| mixed(hash ^ u64::from(byte)));
        let is_low = self.hashes.len() < HASHES || Some(&hash) < self.hashes.last();
        if is_low && self.hashes.insert(hash) && self.hashes.len() > HASHES {
            self.hashes.pop_last();
        }
        // Misra and Gries's summary.
        if let Some(count) = self.counts.get_mut(&text) {
            *count += 1;
        } else if text.len() > LONGEST_VALUE {
            self.is_inexact = true;
        } else if self.counts.len() < COUNTERS {
            self.counts.insert(text, 1);
        } else {
            self.is_inexact = true;
            self.counts.retain(|_, count| {
                *count -= 1;
                *count > 0
            });
        }
    }

    pub fn cells(&self) -> u64 {
        self.kinds.iter().map(|kind| kind.0).sum()
    }

    /// That of most cells, so that one `n/a` does not make text of a column of numbers.
    fn kind(&self) -> usize {
        self.kinds.iter().position(|kind| kind.0 * 2 > self.cells()).unwrap_or(TEXT)
    }

    /// How many cells are not of the field's kind, and where the first is.
    pub fn misfits(&self) -> Option<(u64, Place)> {
        // Any plain value is text enough.
        let fits = |kind| kind == self.kind() || (self.kind() == TEXT && kind <= FLAG);
        let others = self.kinds.iter().enumerate().filter(|&(kind, found)| !fits(kind) && found.0 > 0);
        others.map(|(_, &found)| found).reduce(|one, other| (one.0 + other.0, one.1.min(other.1)))
    }

    /// A run rejects a record that lacks a primitive which rules read, so a field that some of the `records` lack is boxed.
    pub fn class(&self, records: u64, is_measure: bool) -> &'static str {
        match (self.kind(), self.has_fractions || is_measure, self.cells() == records) {
            (NUMBER, true, true) => "double",
            (NUMBER, false, true) => "long",
            (NUMBER, false, false) => "Long",
            (FLAG, _, true) => "boolean",
            (kind, ..) => CLASSES[kind],
        }
    }

    fn is_all_listed(&self) -> bool {
        let most = if self.kind() == NUMBER { MOST_LISTED.1 } else { MOST_LISTED.0 };
        !self.is_inexact && self.counts.len() <= most
    }

    /// Absent where [`Self::shares`] lists every value.
    pub fn distinct(&self) -> Option<f64> {
        let highest = *self.hashes.last().filter(|_| !self.is_all_listed())?;
        if self.hashes.len() < HASHES {
            return Some(self.hashes.len() as f64);
        }
        let estimate = (HASHES - 1) as f64 * (u64::MAX as f64 / highest as f64);
        Some(rounded(estimate, 3).min(self.cells() as f64))
    }

    pub fn shares(&self, records: u64) -> BTreeMap<String, f64> {
        let least = self.distinct().map_or(0.0, |distinct| FREQUENT.max(3.0 / distinct));
        let shares = self.counts.iter().map(|(value, &count)| (value, count as f64 / records as f64));
        shares.filter(|&(_, share)| share >= least).map(|(value, share)| (value.clone(), rounded(share, 4))).collect()
    }

    /// Absent where [`Self::shares`] lists every value.
    pub fn quantiles(&self) -> Option<Vec<f64>> {
        (self.kind() == NUMBER && !self.is_all_listed()).then(|| self.drawn.quantiles(QUANTILE_STEPS))
    }
}
