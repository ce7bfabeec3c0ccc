//! Holds a value against its field's type, as the runtime's `Scalars` does: it must fit without loss or guess.

use super::notation::{Dialect, Fault};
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

    /// Gives what a text stands for, if that is something else.
    pub fn conform(self, path: &str, cell: &Cell, dialect: &Dialect) -> Result<Option<Cell>, Fault> {
        let is_table = dialect.cells.is_some();
        let read = match (self, cell) {
            (Self::Whole(_) | Self::Number, Cell::Text(text)) => dialect.number(text)?.map(Cell::Number),
            (Self::Flag, Cell::Text(text)) if is_table => truth(text).map(Cell::Flag),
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
