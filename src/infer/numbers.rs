//! How one CSV file writes numbers, as the runtime's `CsvNumbers` decides it.

use super::notation::{Fault, Mark};

/// No field holds more digits.
const LONGEST: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number {
    pub value: f64,
    /// It is written without decimals or an exponent.
    pub is_whole: bool,
}

pub struct Numbers {
    stated: Option<Mark>,
    is_point_seen: bool,
    is_comma_seen: bool,
}

impl Numbers {
    /// Learns the mark from the file's first cells. One that is stated holds unless they show only the other.
    pub fn learn(stated: Option<Mark>, delimiter: char, cells: &[String]) -> Self {
        let only = |one, other| cells.iter().any(|cell| read(cell, one).is_some() && read(cell, other).is_none());
        let (point, comma) = (only(Mark::Point, Mark::Comma), only(Mark::Comma, Mark::Point));
        let is_point_seen = !comma && (point || delimiter != ';') || (point && delimiter == ',');
        let shown = (point != comma).then_some(if point { Mark::Point } else { Mark::Comma });
        Self { stated: stated.map(|stated| shown.unwrap_or(stated)), is_point_seen, is_comma_seen: comma && !point }
    }

    pub fn parse(&self, cell: &str) -> Result<Option<Number>, Fault> {
        if let Some(mark) = self.stated {
            return Ok(read(cell, mark));
        }
        let Some(with_point) = read(cell, Mark::Point) else { return Ok(read(cell, Mark::Comma)) };
        let is_open = cell.contains(['.', ',']) && !cell.contains(['e', 'E']) && read(cell, Mark::Comma).is_some();
        match cell.contains(',') {
            _ if !is_open => Ok(Some(with_point)),
            true if self.is_comma_seen => Ok(read(cell, Mark::Comma)),
            false if self.is_point_seen => Ok(Some(with_point)),
            _ => Err(Fault::Number(cell.to_owned())),
        }
    }
}

/// A number as JSON writes it. Leading zeros make a code, not a number.
pub fn of_json(text: &str) -> Option<Number> {
    let value = serde_json::from_str(text).ok().filter(|_| text.len() <= LONGEST)?;
    Some(Number { value, is_whole: !text.contains(['.', 'e', 'E']) })
}

pub fn read(cell: &str, mark: Mark) -> Option<Number> {
    if cell.len() > LONGEST {
        return None;
    }
    let (decimal, thousands) = if mark == Mark::Point { ('.', ',') } else { (',', '.') };
    let unsigned = cell.strip_prefix(['+', '-', '\u{2212}']).unwrap_or(cell);
    let (digits, exponent) =
        unsigned.split_once(['e', 'E']).map_or((unsigned, None), |(all, power)| (all, Some(power)));
    let (whole, fraction) = digits.split_once(decimal).map_or((digits, None), |(whole, rest)| (whole, Some(rest)));
    let are_digits = |text: &str| text.bytes().all(|digit| digit.is_ascii_digit());
    let mut groups =
        whole.split(|c: char| c == thousands || matches!(c, '\'' | '\u{2019}') || (c.is_whitespace() && c != '\n'));
    let first = groups.next()?;
    let is_grouped = (1..=3).contains(&first.len()) && !first.starts_with('0');
    if !are_digits(first) || !fraction.is_none_or(are_digits) {
        return None;
    }
    let mut plain = first.to_owned();
    for group in groups {
        plain += (is_grouped && group.len() == 3 && are_digits(group)).then_some(group)?;
    }
    plain.extend([".", fraction.unwrap_or_default(), "e", exponent.unwrap_or("0")]);
    let size = plain.parse::<f64>().ok().filter(|size| size.is_finite())?;
    let value = if cell.starts_with(['-', '\u{2212}']) { 0.0 - size } else { size };
    Some(Number { value, is_whole: fraction.is_none() && exponent.is_none() })
}
