//! A decision table as DRL. The bundle's build checks that Drools makes the same words of the sheet.
//!
//! Outside a table, each row is a keyword with its value. A table begins at a `RuleTable` cell. The four rows below that
//! say what each column is, its pattern, its code and its label, and each further row is a rule, up to a blank one.

mod attributes;
mod keywords;
mod rules;
mod snippet;
#[cfg(test)]
mod tests;
mod text;

use keywords::Keywords;
use rules::Table;
pub use text::Drl;

use crate::source::Cell;

/// A cell that is not blank.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub at: Cell,
    pub text: String,
    /// The first column of the merged cells that it is one of.
    pub merged_from: Option<usize>,
    /// For a number: its texts under `NumericDisabled` and under `IgnoreNumericFormat`.
    pub other_texts: Option<Box<[String; 2]>>,
}

/// What keeps a sheet from being rules.
#[derive(Debug, PartialEq, Eq)]
pub struct Fault {
    pub at: Cell,
    pub message: String,
}

impl Fault {
    pub fn at<T>(at: Cell, message: impl Into<String>) -> Result<T, Self> {
        Err(Self { at, message: message.into() })
    }
}

/// Whether a cell with this text begins a table.
pub fn is_heading(text: &str) -> bool {
    heading(text).is_some()
}

fn heading(text: &str) -> Option<&str> {
    let (keyword, name) = trimmed(text).split_at_checked("RuleTable".len())?;
    (keyword.eq_ignore_ascii_case("RuleTable") && (name.is_empty() || name.starts_with(' '))).then(|| trimmed(name))
}

/// As Java trims.
pub fn trimmed(text: &str) -> &str {
    text.trim_matches(|character| character <= ' ')
}

/// `entries` are in the order of reading. The text may have `most` bytes.
pub fn compile(entries: &[Entry], most: usize) -> Result<Drl, Fault> {
    let (mut keywords, mut rules) = (Keywords::default(), Drl::with_room(most));
    let (mut table, mut has_table) = (None::<Table>, false);
    for entry in entries {
        let is_on = |flag| has_table && keywords.flag(flag, false);
        let text = match entry.other_texts.as_deref() {
            Some([shown, _]) if is_on("NumericDisabled") => shown,
            Some([_, unformatted]) if is_on("IgnoreNumericFormat") => unformatted,
            _ => &entry.text,
        };
        if table.as_ref().is_some_and(|table| table.at.row == entry.at.row) {
            continue;
        }
        let name = heading(text);
        if let Some(open) = table.as_mut().filter(|_| name.is_none())
            && open.take(entry, trimmed(text), &mut keywords, &mut rules)?
        {
            continue;
        }
        let ended = table.take().map(|ended| ended.finish(&mut rules)).transpose()?;
        match name {
            Some(name) => {
                if ended.is_none() {
                    keywords.restart_sequence()?;
                }
                (table, has_table) = (Some(Table::begin(entry.at, name, &mut keywords)?), true);
            }
            None => keywords.add(entry.at, text),
        }
    }
    table.map(|table| table.finish(&mut rules)).transpose()?;
    if !has_table {
        return Fault::at(Cell::default(), "this sheet has no `RuleTable` cell, so it has no rules");
    }
    let mut all = keywords.to_drl(Drl::with_room(most))?;
    all.append(rules);
    Ok(all)
}
