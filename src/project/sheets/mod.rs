//! The cells of the spreadsheets that hold decision tables, with the texts that Drools reads in them.

mod csv;
mod numbers;
mod workbook;

pub use csv::read as read_csv;
pub use workbook::read as read_workbook;

use super::limits::{LARGEST_TEXT, MOST_CELLS, megabytes};
use super::paths::extension;
use super::text::decode;
use crate::drl::table::{Entry, Fault, is_heading, trimmed};

#[derive(Default)]
pub struct Sheet {
    pub entries: Vec<Entry>,
    /// Of blank cells too, and of their texts.
    count: usize,
    size: u64,
}

/// Whether a spreadsheet has a `RuleTable` cell. Of CSV, the start will do.
pub fn is_table(path: &str, bytes: &[u8]) -> bool {
    match extension(path).as_str() {
        "csv" => decode(bytes, None).text.lines().any(csv::is_heading_line),
        _ => read_workbook(bytes).is_ok_and(|(first, others)| first.has_table() || !others.is_empty()),
    }
}

impl Sheet {
    fn has_table(&self) -> bool {
        self.entries.iter().any(|entry| is_heading(&entry.text))
    }

    fn add(&mut self, entry: Entry) -> Result<(), Fault> {
        (self.count, self.size) = (self.count + 1, self.size + entry.text.len() as u64);
        if self.count > MOST_CELLS || self.size > LARGEST_TEXT {
            let most = megabytes(LARGEST_TEXT);
            return Fault::at(entry.at, format!("a sheet can have {MOST_CELLS} cells, with {most} of text"));
        }
        self.entries.extend((!trimmed(&entry.text).is_empty()).then_some(entry));
        Ok(())
    }
}
