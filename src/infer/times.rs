//! Times, as the runtime's `Times` reads them: epoch milliseconds, dates, or times of day that pass midnight.

const HOUR: i64 = 3_600_000;
const DAY: i64 = 24 * HOUR;
const YEAR_10000: i64 = 253_402_300_800_000;

/// The times of one file.
#[derive(Default)]
pub struct Times {
    latest: i64,
    has_passed_midnight: bool,
}

impl Times {
    pub fn read(&mut self, text: &str) -> Option<i64> {
        millis(text).or_else(|| time_of_day(text.trim()).map(|time| self.on_its_day(time))).or_else(|| date(text))
    }

    /// A step back of over twelve hours is midnight; up to an hour back across it is lateness.
    fn on_its_day(&mut self, of_day: i64) -> i64 {
        let mut time = self.latest.div_euclid(DAY) * DAY + of_day;
        if time < self.latest - 12 * HOUR {
            time += DAY;
        } else if time > self.latest + 23 * HOUR && self.has_passed_midnight {
            time -= DAY;
        }
        self.has_passed_midnight |= time.div_euclid(DAY) > self.latest.div_euclid(DAY);
        self.latest = self.latest.max(time);
        time
    }
}

pub fn millis(text: &str) -> Option<i64> {
    let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
    let time = whole.parse::<i64>().ok().filter(|_| fraction.bytes().all(|digit| digit == b'0'))?;
    (-YEAR_10000 < time && time < YEAR_10000).then_some(time)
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

/// A date that starts with its year, in UTC unless it has an offset.
pub fn date(text: &str) -> Option<i64> {
    let text = text.trim();
    let (day, rest) = text.split_once(|c: char| matches!(c, 'T' | 't') || c.is_whitespace()).unwrap_or((text, "0:00"));
    let mut parts = day.split(['-', '/', '.']);
    let days = days(digits(parts.next()?, 4..=4)?, digits(parts.next()?, 1..=2)?, digits(parts.next()?, 1..=2)?)?;
    let named = rest.split_once('[').filter(|(_, zone)| zone.ends_with(']'));
    let rest = named.map_or(rest, |(rest, _)| rest).trim_start().to_ascii_uppercase();
    let (clock, offset) = match rest.find(['+', '-']) {
        Some(at) => (&rest[..at], offset(&rest[at..])?),
        None => match ["Z", "UTC", "GMT"].iter().find_map(|zone| rest.strip_suffix(zone)) {
            Some(clock) => (clock, 0),
            // A zone's name without its offset would be read as UTC.
            None => (named.is_none().then_some(&rest[..])?, 0),
        },
    };
    parts.next().is_none().then_some(days * DAY + time_of_day(clock.trim_end())? - offset)
}

fn offset(text: &str) -> Option<i64> {
    let (hours, minutes) = (digits(text.get(1..3)?, 2..=2)?, text.get(3..)?);
    let minutes = if minutes.is_empty() { 0 } else { digits(minutes.strip_prefix(':').unwrap_or(minutes), 2..=2)? };
    let length = hours * HOUR + minutes * 60_000;
    (minutes < 60 && length <= 18 * HOUR).then_some(if text.starts_with('-') { -length } else { length })
}

/// Since 1970-01-01.
fn days(year: i64, month: i64, day: i64) -> Option<i64> {
    let leap_days_to = |year: i64| year.div_euclid(4) - year.div_euclid(100) + year.div_euclid(400);
    let february = 28 + leap_days_to(year) - leap_days_to(year - 1);
    let lengths = [31, february, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];
    let (length, before) = lengths.get(..month as usize)?.split_last()?;
    let years = (year - 1970) * 365 + leap_days_to(year - 1) - leap_days_to(1969);
    (1..=*length).contains(&day).then(|| years + before.iter().sum::<i64>() + day - 1)
}
