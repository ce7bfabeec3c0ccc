//! Holds a value against its field's type, as the runtime's `ScalarCoercion` does: it must fit without loss or guess.

use super::dialect::Dialect;
use super::notation::{Fault, Mark};
use super::numbers::{self, Number};
use super::tally::Cell;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Holds {
    Text,
    /// A whole number of so many bits.
    Whole(i32),
    Number,
    Flag,
    Other,
}

impl Holds {
    pub fn of(class: &str) -> Self {
        match class {
            "String" => Self::Text,
            "byte" | "Byte" => Self::Whole(8),
            "short" | "Short" => Self::Whole(16),
            "int" | "Integer" => Self::Whole(32),
            "long" | "Long" => Self::Whole(64),
            "float" | "Float" | "double" | "Double" | "BigDecimal" => Self::Number,
            "boolean" | "Boolean" => Self::Flag,
            _ => Self::Other,
        }
    }

    /// Whether Jackson reads a number that JSON would not allow, such as "007" or "+5".
    fn takes(self, text: &str, number: Number) -> bool {
        text.trim().parse::<f64>().is_ok() && (self == Self::Number || number.is_whole)
    }

    /// Whether Jackson reads a text in JSON as null, or as a number that tells nothing of the others.
    pub fn is_blank(self, cell: &Cell) -> bool {
        let Cell::Text(text) = cell else { return false };
        match text.trim() {
            "" | "null" => matches!(self, Self::Whole(_) | Self::Number | Self::Flag),
            "NaN" | "Infinity" | "-Infinity" | "INF" | "-INF" => self == Self::Number,
            _ => false,
        }
    }

    /// Gives what a value stands for, if that is something else.
    pub fn conform(self, path: &str, cell: &Cell, dialect: &Dialect) -> Result<Option<Cell>, Fault> {
        let is_table = dialect.cells.is_some();
        let read = match (self, cell) {
            (Self::Whole(_) | Self::Number, Cell::Text(text)) => {
                let padded = || numbers::read(text.trim(), Mark::Point).filter(|number| self.takes(text, *number));
                dialect.number(text)?.or_else(|| padded().filter(|_| !is_table)).map(Cell::Number)
            }
            (Self::Text, Cell::Number(_) | Cell::Flag(_)) => cell.clone().into_text().map(Cell::Text),
            (Self::Flag, Cell::Number(number)) if number.is_whole => Some(Cell::Flag(number.value != 0.0)),
            (Self::Flag, Cell::Text(text)) if is_table => truth(text).map(Cell::Flag),
            (Self::Flag, Cell::Text(text)) => match text.trim() {
                "true" | "True" | "TRUE" => Some(Cell::Flag(true)),
                "false" | "False" | "FALSE" => Some(Cell::Flag(false)),
                _ => None,
            },
            (Self::Other, Cell::Text(text)) if is_table => guess(text, dialect)?,
            _ => None,
        };
        let (fits, wanted) = match (self, read.as_ref().unwrap_or(cell)) {
            (Self::Whole(bits), cell) => {
                let most = libm::ldexp(1.0, bits - 1);
                // A float cannot tell the greatest long from the next number.
                let fits = |value: f64| value.fract() == 0.0 && -most <= value && value <= most - 1.0;
                (matches!(cell, Cell::Number(number) if fits(number.value)), "whole number of its size")
            }
            (Self::Number, cell) => (matches!(cell, Cell::Number(_)), "number"),
            (Self::Text, cell) => (matches!(cell, Cell::Text(_)), "text"),
            (Self::Flag, cell) => (matches!(cell, Cell::Flag(_)), "boolean"),
            (Self::Other, _) => (true, ""),
        };
        if fits {
            return Ok(read);
        }
        let shown: String = cell.clone().into_text().unwrap_or_else(|| "…".to_owned()).chars().take(80).collect();
        let shown = if matches!(cell, Cell::Text(_)) { format!("\"{shown}\"") } else { shown };
        Err(Fault::Bad(format!("`{path}` is {shown}, which is no {wanted}")))
    }
}

/// From the parts in which Jackson writes one.
pub fn local_date(parts: &[u32]) -> Option<String> {
    let part = |index: usize| parts.get(index).copied().unwrap_or(0);
    let [year, month, day, hour, minute, second, nanos] = std::array::from_fn(part);
    matches!(parts.len(), 3 | 5..=7)
        .then(|| format!("{year:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}.{nanos:09}"))
}

pub fn truth(cell: &str) -> Option<bool> {
    match cell.to_ascii_lowercase().as_str() {
        "true" | "yes" | "1" => Some(true),
        "false" | "no" | "0" => Some(false),
        _ => None,
    }
}

/// What a cell is if no class says, unless that is text.
fn guess(text: &str, dialect: &Dialect) -> Result<Option<Cell>, Fault> {
    // Leading zeros make a code, not a number.
    if text.len() > 1 && text.starts_with('0') && text.bytes().all(|digit| digit.is_ascii_digit()) {
        return Ok(None);
    }
    Ok(dialect.number(text)?.map(Cell::Number).or_else(|| truth(text).map(Cell::Flag)))
}
