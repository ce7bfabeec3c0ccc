//! Times, as the runtime's `TimeParser` reads them: numbers, dates, or times of day that pass midnight.

use std::ops::Range;

use super::dates::{self, DAY, HOUR};
use super::dialect::Dialect;
use super::notation::{Fault, Order, Unit};
use crate::project::zone::Zone;

const MINUTE: i64 = 60_000;

const YEAR_10000: f64 = 253_402_300_800_000.0;

/// A clock that starts before this counts from zero, and its numbers are never epoch seconds.
pub const YEAR_1973: i64 = 100_000_000_000;

/// Epoch milliseconds from 2001 to 2096.
const RECENT: Range<f64> = 1e12..4e12;

/// As seconds, these would be the years 1979 to 2096.
pub const MAY_BE_SECONDS: Range<i64> = 300_000_000..4_000_000_000;

/// A spreadsheet's numbers for 1970, for the years from 2000 to 2099, and for those from 1970 to 2199.
const EPOCH_DAY: f64 = 25_569.0;
const RECENT_DAYS: Range<f64> = 36_526.0..73_051.0;
const ALL_DAYS: Range<f64> = EPOCH_DAY..109_575.0;

/// The times of one file.
#[derive(Default)]
pub struct Times {
    /// The units other than milliseconds that were told from the size of numbers.
    pub assumed: Vec<Unit>,
    /// The largest time so far.
    latest: Option<i64>,
    has_passed_midnight: bool,
    is_from_zero: Option<bool>,
    had_decimals: bool,
}

/// The unit in which the number is a time of this century.
pub fn unit_by_size(number: f64) -> Option<Unit> {
    [Unit::Ms, Unit::S, Unit::Us, Unit::Ns].into_iter().find(|unit| RECENT.contains(&(number * unit.millis())))
}

impl Times {
    pub fn read(&mut self, text: &str, field: &str, dialect: &Dialect) -> Result<i64, Fault> {
        let text = text.trim();
        let shown = || format!("`{field}` is \"{}\"", text.chars().take(80).collect::<String>());
        let time = if let Some(of_day) = dates::time_of_day(text) {
            Some(self.on_its_day(of_day, &dialect.zone))
        } else if let Some(date) = self.date(text, dialect)? {
            Some(self.in_its_pass(date))
        } else if is_rounded(text) {
            let reason = format!("{}, a time that a spreadsheet has rounded: save it with all its digits", shown());
            return Err(Fault::Bad(reason));
        } else if let Some(number) = dialect.number(text)? {
            match self.day_number(text, number.value, dialect.unit)? {
                Some(local) => Some(self.in_its_pass(dialect.zone.passes(local))),
                None => self.count(number.value, dialect.unit.filter(|&unit| unit != Unit::Days))?,
            }
        } else {
            None
        };
        let help = "write epoch seconds or milliseconds, 2024-03-01T12:00:00Z or 12:00:00";
        time.ok_or_else(|| Fault::Bad(format!("{}, which is no time: {help}", shown())))
    }

    /// Call it with the time of each record that is not rejected.
    pub fn accept(&mut self, time: i64) {
        self.is_from_zero.get_or_insert(time < YEAR_1973);
        self.latest = self.latest.max(Some(time));
    }

    /// A counter passes through numbers such as 20240301, but hardly starts at one.
    fn date(&self, text: &str, dialect: &Dialect) -> Result<Option<[i64; 2]>, Fault> {
        let may_count = dialect.order != Some(Order::YearFirst) && text.bytes().all(|digit| digit.is_ascii_digit());
        match dialect.date(text)? {
            Some(_) if may_count && (dialect.unit.is_some() || self.is_from_zero == Some(true)) => Ok(None),
            Some(_) if may_count && text.len() < 14 => Err(Fault::Digits(text.to_owned())),
            date => Ok(date),
        }
    }

    /// The local time that a spreadsheet's day number stands for. Unless the unit is stated, a file's first time must show it.
    fn day_number(&mut self, text: &str, number: f64, stated: Option<Unit>) -> Result<Option<i64>, Fault> {
        let decimals = text.rsplit_once(['.', ',']).map_or(0, |(_, digits)| digits.len());
        let seconds = (number - EPOCH_DAY) * 86_400.0;
        if stated.is_none()
            && self.is_from_zero.is_none()
            && number.fract() != 0.0
            && RECENT_DAYS.contains(&number)
            && self.assumed.is_empty()
        {
            // Only a whole second comes so near to one.
            if decimals < 7 || (seconds - seconds.round()).abs() > 0.005 {
                return Err(Fault::Days(number.to_string()));
            }
            self.assumed.push(Unit::Days);
        }
        let is_days = stated.map_or(self.assumed.contains(&Unit::Days), |unit| unit == Unit::Days);
        // Fewer digits cannot hold milliseconds.
        let local = if decimals < 8 { seconds.round() * 1000.0 } else { (seconds * 1000.0).round() };
        Ok((is_days && ALL_DAYS.contains(&number)).then_some(local as i64))
    }

    fn count(&mut self, number: f64, stated: Option<Unit>) -> Result<Option<i64>, Fault> {
        if let Some(time) = stated.and_then(|unit| millis(number, unit)) {
            return Ok(Some(time));
        }
        // A counter passes through such numbers too, but a file that starts at one shows nothing.
        if self.is_from_zero.is_none() && unit_by_size(number).is_none() && MAY_BE_SECONDS.contains(&(number as i64)) {
            return Err(Fault::Seconds(number.to_string()));
        }
        let unit = unit_by_size(number).filter(|&unit| unit != Unit::S || self.is_from_zero != Some(true));
        match unit {
            Some(unit) if unit != Unit::Ms && !self.assumed.contains(&unit) => self.assumed.push(unit),
            // One number with decimals is a bad record; two are a file in some other unit.
            None if number.fract() != 0.0 => {
                return Err(match std::mem::replace(&mut self.had_decimals, true) {
                    true => Fault::Time(number.to_string()),
                    false => Fault::Bad(Fault::has_decimals(&number.to_string()) + "; give --time-unit"),
                });
            }
            _ => {}
        }
        Ok(millis(number, unit.unwrap_or(Unit::Ms)))
    }

    /// A step back of over twelve hours is midnight; up to an hour back across it is lateness.
    fn on_its_day(&mut self, of_day: i64, zone: &Zone) -> i64 {
        let before = zone.local(self.latest.unwrap_or_else(|| (-zone.local(0)).rem_euclid(DAY)));
        let mut local = before.div_euclid(DAY) * DAY + of_day;
        if local < before - 12 * HOUR {
            local += DAY;
        } else if local > before + 23 * HOUR && self.has_passed_midnight {
            local -= DAY;
        }
        self.has_passed_midnight |= local.div_euclid(DAY) > before.div_euclid(DAY);
        let time = self.in_its_pass(zone.passes(local));
        self.latest = self.latest.max(Some(time));
        time
    }

    /// An hour that occurs twice is in its second pass once the first would be a step back, unless a small one.
    fn in_its_pass(&self, [first, second]: [i64; 2]) -> i64 {
        if self.latest.is_some_and(|latest| first + MINUTE < latest) { second } else { first }
    }
}

/// To the millisecond below. Half a microsecond is added, since 0.29 seconds are a little less as a float.
fn millis(number: f64, unit: Unit) -> Option<i64> {
    let time = number * unit.millis();
    (time.abs() < YEAR_10000).then(|| (time + 5e-4).floor() as i64)
}

/// What a spreadsheet leaves of a number that was too wide for its column: `1.70934E+12`.
fn is_rounded(text: &str) -> bool {
    let Some((digits, power)) = text.split_once("E+").filter(|(_, power)| power.len() == 2) else { return false };
    let Some((whole, decimals)) = digits.split_once(['.', ',']) else { return false };
    whole.len() == 1 && decimals.len() <= 5 && power.parse().is_ok_and(|power: usize| power > decimals.len() + 3)
}
