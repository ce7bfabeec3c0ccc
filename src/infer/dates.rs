//! Dates and times of day in text, as the runtime's `Dates` reads them. A date is in the project's zone unless it has an offset.

use jiff::civil::Date;

use super::notation::Order;

pub const HOUR: i64 = 3_600_000;
pub const DAY: i64 = 24 * HOUR;

pub enum Reading {
    One(i64),
    /// It has no offset, and counts as if its clock stood in UTC.
    Local(i64),
    /// The day and the month of this date could be swapped.
    Either(String),
}

/// A number of so many digits.
fn digits(text: &str, count: std::ops::RangeInclusive<usize>) -> Option<i64> {
    (count.contains(&text.len()) && text.bytes().all(|digit| digit.is_ascii_digit())).then(|| text.parse().ok())?
}

/// In milliseconds since midnight.
pub fn time_of_day(text: &str) -> Option<i64> {
    let (clock, half) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit() && !":.,".contains(c)).unwrap_or(text.len()));
    let (clock, fraction) = clock.split_once(['.', ',']).map_or((clock, None), |(clock, rest)| (clock, Some(rest)));
    let mut parts = clock.split(':');
    let (hour, minute) = (digits(parts.next()?, 1..=2)?, digits(parts.next()?, 2..=2)?);
    let second = match parts.next() {
        Some(second) => digits(second, 2..=2)?,
        None => fraction.is_none().then_some(0)?,
    };
    let milli = fraction.map_or(Some(0), |part| Some(digits(part, 1..=9)? * 1000 / 10_i64.pow(part.len() as u32)))?;
    let hour = match half.trim_start().to_ascii_uppercase().as_str() {
        "" => hour,
        "AM" if hour <= 12 => hour % 12,
        "PM" if hour <= 12 => hour % 12 + 12,
        _ => return None,
    };
    let is_sound = parts.next().is_none() && hour < 24 && minute < 60 && second < 60;
    is_sound.then_some(((hour * 60 + minute) * 60 + second) * 1000 + milli)
}

/// The order that the dates in these lines show, with the first that does; unless they show none, or both.
pub fn order_of<'a>(lines: impl Iterator<Item = &'a String>) -> Option<(Order, &'a str)> {
    let words = lines.flat_map(|line| line.split(|c: char| !c.is_ascii_digit() && !"/.-".contains(c)));
    let mut shown = words.filter_map(|word| match year_last(word)? {
        [Some(_), None] => Some((Order::DayFirst, word)),
        [None, Some(_)] => Some((Order::MonthFirst, word)),
        _ => None,
    });
    shown.next().filter(|&first| shown.all(|other| other.0 == first.0))
}

fn parts(day: &str) -> Option<[&str; 3]> {
    let mut parts = day.split(['-', '/', '.']);
    Some([parts.next()?, parts.next()?, parts.next()?]).filter(|_| parts.next().is_none())
}

/// Its day since 1970 if the day comes first, and if the month does.
fn year_last(day: &str) -> Option<[Option<i64>; 2]> {
    let [one, other, year] = parts(day)?;
    let (one, other, year) = (digits(one, 1..=2)?, digits(other, 1..=2)?, digits(year, 4..=4)?);
    Some([days(year, other, one), days(year, one, other)])
}

pub fn read(text: &str, order: Option<Order>) -> Option<Reading> {
    let text = text.trim();
    let extended = extended(text);
    let text = extended.as_deref().unwrap_or(text);
    let (day, time) = match text.split_once(char::is_whitespace).filter(|(day, _)| !day.contains(['T', 't'])) {
        Some((day, time)) => (day.strip_suffix(',').unwrap_or(day), time.trim_start()),
        None => text.split_once(['T', 't']).unwrap_or((text, "0:00")),
    };
    let (time, offset) = with_offset(time)?;
    let days = match (year_last(day), order) {
        (Some(readings), Some(order)) => (*readings.get(order as usize)?)?,
        (Some([Some(one), Some(other)]), None) if one != other => return Some(Reading::Either(day.to_owned())),
        (Some([one, other]), None) => one.or(other)?,
        (None, _) => {
            let [year, month, day] = parts(day)?;
            days(digits(year, 4..=4)?, digits(month, 1..=2)?, digits(day, 1..=2)?)?
        }
    };
    let local = days * DAY + time;
    Some(offset.map_or(Reading::Local(local), |offset| Reading::One(local - offset)))
}

/// ISO's basic format, with or without its `T`, in the extended one.
fn extended(text: &str) -> Option<String> {
    let (day, rest) = text.split_at_checked(8)?;
    digits(day, 8..=8).filter(|day| (19_700_000..21_000_000).contains(day))?;
    let day = format!("{}-{}-{}", &day[..4], &day[4..6], &day[6..]);
    let time = rest.strip_prefix(['T', 't']).unwrap_or(rest);
    match time.bytes().take_while(u8::is_ascii_digit).count() {
        _ if rest.is_empty() => Some(day),
        4 => Some(format!("{day}T{}:{}", &time[..2], &time[2..])),
        6 => Some(format!("{day}T{}:{}:{}", &time[..2], &time[2..4], &time[4..])),
        _ => None,
    }
}

/// A time of day, and its offset if it has one.
fn with_offset(text: &str) -> Option<(i64, Option<i64>)> {
    let named = text.split_once('[').filter(|(_, zone)| zone.len() > 1 && zone.ends_with(']'));
    let rest = named.map_or(text, |(rest, _)| rest).to_ascii_uppercase();
    let (clock, offset) = match rest.find(['+', '-']) {
        Some(at) => (&rest[..at], Some(offset(&rest[at..])?)),
        None => match ["Z", "UTC", "GMT"].iter().find_map(|zone| rest.strip_suffix(zone)) {
            Some(clock) => (clock, Some(0)),
            // A zone's name without its offset would pass for the project's.
            None => (named.is_none().then_some(&rest[..])?, None),
        },
    };
    Some((time_of_day(clock.trim_end())?, offset))
}

fn offset(text: &str) -> Option<i64> {
    let (hours, minutes) = (digits(text.get(1..3)?, 2..=2)?, text.get(3..)?);
    let minutes = if minutes.is_empty() { 0 } else { digits(minutes.strip_prefix(':').unwrap_or(minutes), 2..=2)? };
    let length = hours * HOUR + minutes * 60_000;
    (minutes < 60 && length <= 18 * HOUR).then_some(if text.starts_with('-') { -length } else { length })
}

/// Since 1970-01-01.
fn days(year: i64, month: i64, day: i64) -> Option<i64> {
    let date = Date::new(year.try_into().ok()?, month.try_into().ok()?, day.try_into().ok()?).ok()?;
    Some(date.duration_since(Date::constant(1970, 1, 1)).as_hours() / 24)
}
