//! Splits the lines of a CSV file into cells.

use csv_core::{ReadFieldResult, Reader, ReaderBuilder};

use super::Remark;
use super::lines::{LONGEST, Lines};

pub struct Rows {
    delimiter: char,
    reader: Reader,
}

impl Rows {
    pub fn new(delimiter: u8) -> Self {
        Self { delimiter: delimiter.into(), reader: ReaderBuilder::new().delimiter(delimiter).build() }
    }

    /// The cells of the row that starts with `first`; `more` gives the lines that a quoted cell goes on in.
    /// Nothing if a quote does not end where it should.
    pub fn split<L: AsRef<str>>(&mut self, first: &str, mut more: impl FnMut() -> Option<L>) -> Option<Vec<String>> {
        let is_padding = |c: char| c != self.delimiter && c != '\n' && (c.is_whitespace() || c == '\u{feff}');
        if first.chars().all(is_padding) {
            return Some(vec![String::new()]);
        }
        let (mut text, mut at, mut cells, mut piece) = (format!("{first}\n"), 0, Vec::new(), [0; 256]);
        self.reader.reset();
        loop {
            // The library would take a quote after a space for a part of the text.
            at = text.len() - text[at..].trim_start_matches(is_padding).len();
            let (start, mut cell) = (at, Vec::new());
            let is_last = loop {
                let (result, read, written) = self.reader.read_field(&text.as_bytes()[at..], &mut piece);
                at += read;
                cell.extend(&piece[..written]);
                match result {
                    ReadFieldResult::Field { record_end } => break record_end,
                    ReadFieldResult::OutputFull => {}
                    _ => text.extend([more()?.as_ref(), "\n"]),
                }
            };
            is_well_quoted(text[start..at - 1].trim_end()).then_some(())?;
            cells.push(String::from_utf8_lossy(&cell).trim().to_owned());
            if is_last {
                return Some(cells);
            }
        }
    }

    /// The cells of a line that is a whole row.
    pub fn of_line(&mut self, line: &str) -> Option<Vec<String>> {
        self.split(line, || None::<&str>)
    }

    /// The next row, with the line on which it starts.
    pub fn next(&mut self, lines: &mut Lines) -> Result<Option<(usize, Vec<String>)>, Remark> {
        let Some(first) = lines.next()? else { return Ok(None) };
        let (line, mut size, mut failure) = (lines.number, first.len(), None);
        let more = || {
            let next = lines.next().map_err(|remark| failure = Some(remark)).ok()?.filter(|_| size <= LONGEST)?;
            size += next.len() + 1;
            Some(next)
        };
        match self.split(&first, more) {
            Some(cells) => Ok(Some((line, cells))),
            None => Err(failure.unwrap_or_else(|| {
                Remark::error("sample", lines.file, Some(line), "a quoted cell does not end where it should")
                    .help("close the quote before the next delimiter, and write a quote inside a cell twice")
            })),
        }
    }
}

/// The library refuses nothing, but text after a closing quote shows that one is lost and rows have run together.
fn is_well_quoted(written: &str) -> bool {
    let is_closed = |rest: &str| rest.strip_suffix('"').is_some_and(|inner| !inner.replace("\"\"", "").contains('"'));
    written.strip_prefix('"').is_none_or(is_closed)
}
