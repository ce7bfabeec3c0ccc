//! Splits the lines of a CSV file into cells.

use super::Remark;
use super::lines::{LONGEST, Lines};

/// The cells of the row that starts with `first`; `more` gives the lines that a quoted cell goes on in.
/// Nothing if a quote does not end where it should.
pub fn split<L: AsRef<str>>(first: L, delimiter: char, mut more: impl FnMut() -> Option<L>) -> Option<Vec<String>> {
    let is_padding = |c: char| c != delimiter && (c.is_whitespace() || c == '\u{feff}');
    let (mut cells, mut line, mut at) = (Vec::new(), first, 0);
    loop {
        at = line.as_ref().len() - line.as_ref()[at..].trim_start_matches(is_padding).len();
        let (mut cell, is_quoted) = (String::new(), line.as_ref()[at..].starts_with('"'));
        while line.as_ref()[at..].starts_with('"') {
            at += 1;
            let length = loop {
                if let Some(length) = line.as_ref()[at..].find('"') {
                    break length;
                }
                cell.extend([&line.as_ref()[at..], "\n"]);
                (line, at) = (more()?, 0);
            };
            let (part, after) = line.as_ref()[at..].split_at(length);
            cell.extend([part, if after.starts_with("\"\"") { "\"" } else { "" }]);
            at += length + 1;
        }
        let rest = &line.as_ref()[at..];
        let plain = rest.split(delimiter).next().unwrap_or_default();
        if is_quoted && !plain.trim().is_empty() {
            return None;
        }
        cells.push(if is_quoted { cell.trim() } else { plain.trim() }.to_owned());
        if plain.len() == rest.len() {
            return Some(cells);
        }
        at += plain.len() + delimiter.len_utf8();
    }
}

/// The next row, with the line on which it starts.
pub fn next(lines: &mut Lines, delimiter: char) -> Result<Option<(usize, Vec<String>)>, Remark> {
    let Some(first) = lines.next()? else { return Ok(None) };
    let (line, mut size, mut failure) = (lines.number, first.len(), None);
    let more = || {
        let next = lines.next().map_err(|remark| failure = Some(remark)).ok()?.filter(|_| size <= LONGEST)?;
        size += next.len() + 1;
        Some(next)
    };
    match split(first, delimiter, more) {
        Some(cells) => Ok(Some((line, cells))),
        None => Err(failure.unwrap_or_else(|| {
            Remark::error("sample", lines.file, Some(line), "a quoted cell does not end where it should")
                .help("close the quote before the next delimiter, and write a quote inside a cell twice")
        })),
    }
}
