//! A decision table in CSV. Drools takes each line for a row, and cells that end in `...` for merged ones.

use super::Sheet;
use crate::drl::table::{Entry, Fault, is_heading};
use crate::source::Cell;

/// The first is the only one that Drools knows.
const DELIMITERS: [char; 3] = [',', ';', '\t'];

const MERGED: &str = "...";

pub fn is_heading_line(line: &str) -> bool {
    line.split(DELIMITERS).any(|cell| is_heading(cell.trim_matches('"')))
}

/// The sheet, and a text with commas in which Drools finds the same cells.
pub fn read(text: &str) -> Result<(Sheet, String), Fault> {
    let titles = text.lines().skip_while(|line| !is_heading_line(line)).nth(1).unwrap_or_default();
    let delimiter = DELIMITERS.into_iter().rev().max_by_key(|&one| titles.matches(one).count()).unwrap_or(',');
    let (mut sheet, mut with_commas) = (Sheet::default(), String::new());
    for (row, line) in text.lines().enumerate() {
        let (mut rest, mut merged_from) = (Some(line), None);
        for column in 0.. {
            let (at, Some(line)) = (Cell { row, column }, rest) else { break };
            let Some((cell, after)) = first_cell(line, delimiter) else {
                return Fault::at(
                    at,
                    "a quote does not end on its line; only a workbook can have cells of several lines",
                );
            };
            let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|digit| digit.is_ascii_digit());
            let halves = cell.trim().trim_start_matches('-').split_once(',');
            if delimiter != ',' && halves.is_some_and(|(whole, rest)| is_digits(whole) && is_digits(rest)) {
                return Fault::at(
                    at,
                    format!("`{cell}` may be a number or a list; write a point, or a space after the comma"),
                );
            }
            with_commas += &format!("\"{}\"{}", cell.replace('"', "\"\""), if after.is_some() { "," } else { "\n" });
            (rest, merged_from) = (after, cell.ends_with(MERGED).then(|| merged_from.unwrap_or(column)));
            let text = cell.strip_suffix(MERGED).unwrap_or(&cell).to_owned();
            sheet.add(Entry { at, text, merged_from, other_texts: None })?;
        }
    }
    Ok((sheet, if delimiter == ',' { text.to_owned() } else { with_commas }))
}

/// With what follows its delimiter. Unlike in other CSV, a quote may open anywhere in a cell.
fn first_cell(line: &str, delimiter: char) -> Option<(String, Option<&str>)> {
    let (mut cell, mut is_quoted, mut characters) = (String::new(), false, line.chars());
    while let Some(character) = characters.next() {
        match character {
            '"' if is_quoted && characters.as_str().starts_with('"') => cell.extend(characters.next()),
            '"' => is_quoted = !is_quoted,
            _ if character == delimiter && !is_quoted => return Some((cell, Some(characters.as_str()))),
            _ => cell.push(character),
        }
    }
    (!is_quoted).then_some((cell, None))
}
