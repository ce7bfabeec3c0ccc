//! Dates and times of day in text, as the runtime's `DateParser` reads them. A date is in the project's zone unless it
//! has an offset. jiff reads each part; it takes any number of digits, so their number is checked here.

use std::collections::BTreeSet;

use jiff::SignedDuration;
use jiff::civil::{Date, Time};
use jiff::fmt::strtime;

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

/// In milliseconds since midnight.
pub fn time_of_day(text: &str) -> Option<i64> {
    // `3:1` is more likely a score than a time.
    let is_sixtieth = |part: &str| matches!(part.as_bytes(), [b'0'..=b'5', b'0'..=b'9', ..]);
    let (hour, rest) = text.split_once(':')?;
    (hour.bytes().all(|byte| byte.is_ascii_digit()) && rest.split(':').all(is_sixtieth)).then_some(())?;
    let mut text = text.replace(',', ".").replace(char::is_whitespace, " ");
    // Some clocks count the hours of a half day from 0.
    if matches!(hour, "0" | "00") && text.ends_with(['M', 'm']) {
        text.replace_range(..hour.len(), "12");
    }
    let formats = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p"];
    let time = formats.iter().find_map(|format| Time::strptime(format, &text).ok())?;
    Some(millis(time.duration_since(Time::midnight())))
}

/// The order that the dates in these lines show, with the first that does; unless they show none, or both. It must show
/// plainly to overrule one that is `stated`, since a single date may be a slip.
pub fn order_of<'a>(lines: impl Iterator<Item = &'a String>, stated: Option<Order>) -> Option<(Order, &'a str)> {
    let words = lines.flat_map(|line| line.split(|c| !is_of_a_day(c)));
    let dates = words
        .map(|word| (word, midnights(word)))
        .filter(|(word, [one, other, first])| one.or(*other).is_some() || is_short(word) && first.is_some());
    let (short, mut dates): (Vec<_>, Vec<_>) = dates.partition(|(word, _)| is_short(word));
    // Two-digit years count only where there are no others, and `1.2.10` is a version.
    let variety =
        |at: usize| BTreeSet::from_iter(short.iter().filter_map(|(word, _)| word.split(['-', '/', '.']).nth(at))).len();
    if dates.is_empty() && variety(2) > variety(0) && short.iter().all(|(_, readings)| readings[2].is_some()) {
        return stated.is_none().then_some((Order::YearFirst, short[0].0));
    } else if dates.is_empty() {
        let shows =
            |word: &str| if word.contains('-') { variety(0) > 1 } else { !word.contains('.') || word.len() == 8 };
        dates.extend(short.iter().filter(|(word, _)| shows(word)));
    }
    let mut shown = dates.iter().filter_map(|&(word, readings)| match readings {
        [Some(_), None, _] => Some((Order::DayFirst, word)),
        [None, Some(_), _] => Some((Order::MonthFirst, word)),
        _ => None,
    });
    let against =
        dates.iter().filter(|(_, readings)| stated.is_none_or(|order| readings[order as usize].is_none())).count();
    shown.next().filter(|&first| shown.all(|other| other.0 == first.0) && against >= dates.len().min(2))
}

/// Whether no part of it has four digits.
fn is_short(day: &str) -> bool {
    day.split(['-', '/', '.']).all(|part| part.len() <= 2)
}

fn is_of_a_day(character: char) -> bool {
    matches!(character, '0'..='9' | '-' | '/' | '.')
}

/// When the day begins under each [`Order`] that it can be read in.
fn midnights(day: &str) -> [Option<i64>; 3] {
    let day = day.replace(['/', '.'], "-");
    let read = |format| Some(millis(Date::strptime(format, &day).ok()?.duration_since(Date::constant(1970, 1, 1))));
    match Vec::from_iter(day.split('-').map(str::len))[..] {
        [_, _, 4] if day.chars().all(is_of_a_day) => [read("%d-%m-%Y"), read("%m-%d-%Y"), None],
        [4, _, _] if day.chars().all(is_of_a_day) => [None, None, read("%Y-%m-%d")],
        [first @ 1..=2, 1..=2, 2] if day.chars().all(is_of_a_day) => {
            [read("%d-%m-%y"), read("%m-%d-%y"), read("%y-%m-%d").filter(|_| first == 2)]
        }
        _ => [None; 3],
    }
}

pub fn read(text: &str, order: Option<Order>) -> Option<Reading> {
    let extended = extended(text.trim());
    let text = extended.as_deref().unwrap_or(text.trim());
    let (day, time) = match text.split_once(char::is_whitespace).filter(|(day, _)| !day.contains(['T', 't'])) {
        Some((day, time)) => (day.strip_suffix(',').unwrap_or(day), time.trim_start()),
        None => text.split_once(['T', 't']).unwrap_or((text, "0:00")),
    };
    let midnight = match (midnights(day), order) {
        ([.., Some(year_first)], _) if !is_short(day) => year_first,
        (readings, Some(order)) => readings[order as usize]?,
        ([.., Some(_)], None) if day.contains('-') => {
            return with_offset(time).map(|_| Reading::Either(day.to_owned()));
        }
        ([Some(one), Some(other), _], None) if one != other => {
            return with_offset(time).map(|_| Reading::Either(day.to_owned()));
        }
        ([one, other, _], None) => one.or(other)?,
    };
    let (time, offset) = with_offset(time)?;
    Some(offset.map_or(Reading::Local(midnight + time), |offset| Reading::One(midnight + time - offset)))
}

/// ISO's basic format, with or without its `T`, in the extended one.
fn extended(text: &str) -> Option<String> {
    let (day, rest) = text.split_at_checked(8).filter(|(day, _)| ("1970".."2100").contains(day))?;
    let day = Date::strptime("%Y%m%d", day).ok().filter(|_| day.chars().all(is_of_a_day))?;
    let time = rest.strip_prefix(['T', 't']).unwrap_or(rest);
    match time.bytes().take_while(u8::is_ascii_digit).count() {
        _ if rest.is_empty() => Some(day.to_string()),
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

/// The runtime takes no seconds, and Java no more than 18 hours.
fn offset(text: &str) -> Option<i64> {
    let offset = ["%:::z", "%z"].iter().find_map(|format| strtime::parse(format, text).ok()?.offset())?;
    Some(i64::from(offset.seconds()) * 1000).filter(|length| length.abs() <= 18 * HOUR && text.len() <= "+00:00".len())
}

fn millis(length: SignedDuration) -> i64 {
    length.as_millis() as i64
}
