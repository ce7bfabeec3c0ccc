//! Reads a CSV sample, finding its delimiter and its header below any title lines.

use std::collections::BTreeSet;

use super::header::{Header, loose, without_unit};
use super::known::{Holds, Known};
use super::layout::{self, Layout, Mapping, STREAM};
use super::lines::{LONGEST, Lines, UNDECODABLE};
use super::numbers::{self, Mark, Numbers};
use super::stream::{Record, TIME_TITLES};
use super::tally::Cell;
use super::{Reading, Remark, times};
use crate::diagnostic::some_of;

const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];
const TITLE_LINES: usize = 30;

enum Unsplit {
    /// A quoted cell goes on in the next line.
    Open,
    StrayQuote,
}

fn split(text: &str, delimiter: char) -> Result<Vec<String>, Unsplit> {
    let is_padding = |c: char| c != delimiter && (c.is_whitespace() || c == '\u{feff}');
    let (mut cells, mut rest) = (Vec::new(), text);
    loop {
        let mut cell = String::new();
        rest = rest.trim_start_matches(is_padding);
        let is_quoted = rest.starts_with('"');
        while let Some(inside) = rest.strip_prefix('"') {
            let (part, after) = inside.split_once('"').ok_or(Unsplit::Open)?;
            cell.extend([part, if after.starts_with('"') { "\"" } else { "" }]);
            rest = after;
        }
        let (plain, after) = rest.split_once(delimiter).map_or((rest, None), |(plain, after)| (plain, Some(after)));
        if is_quoted && !plain.trim().is_empty() {
            return Err(Unsplit::StrayQuote);
        }
        cells.push(if is_quoted { cell.trim() } else { plain.trim() }.to_owned());
        let Some(after) = after else { return Ok(cells) };
        rest = after;
    }
}

/// The next row, with the line on which it starts.
fn next_row(lines: &mut Lines, delimiter: char) -> Result<Option<(usize, Vec<String>)>, Remark> {
    let Some(mut text) = lines.next()? else { return Ok(None) };
    let line = lines.number;
    let stray = |file| {
        Remark::error("sample", file, Some(line), "a quoted cell does not end where it should")
            .help("close the quote before the next delimiter, and write a quote inside a cell twice")
    };
    loop {
        match split(&text, delimiter) {
            Ok(cells) => return Ok(Some((line, cells))),
            Err(Unsplit::StrayQuote) => return Err(stray(lines.file)),
            Err(Unsplit::Open) => loop {
                let more = lines.next()?.filter(|_| text.len() < LONGEST && lines.number - line < 1000);
                let more = more.ok_or_else(|| stray(lines.file))?;
                text.extend(["\n", &more]);
                if more.contains('"') {
                    break;
                }
            },
        }
    }
}

/// The line and the delimiter under which the most titles mean something, or else look most like a header.
fn find_header(head: &[String], known: &Known, file: &str) -> Option<(usize, char)> {
    let own = known.streams.get(known.stream_of_file(file));
    let columns = known.streams.iter().flat_map(|(name, shape)| shape.column.iter().chain([name]));
    let names = columns.chain(own.into_iter().flat_map(|shape| shape.fields.keys())).map(String::as_str);
    let names: BTreeSet<String> =
        names.chain(TIME_TITLES).chain([STREAM]).map(|name| loose(without_unit(name))).collect();
    let is_value = |cell: &String| {
        let is_number = [Mark::Point, Mark::Comma].iter().any(|&mark| numbers::read(cell, mark).is_some());
        is_number || times::date(cell).or(times::time_of_day(cell)).is_some()
    };
    let mut best = None;
    for skipped in 0..head.len().min(TITLE_LINES) {
        for delimiter in DELIMITERS {
            // A title may span lines inside its quotes.
            let mut ends = skipped + 1..=head.len().min(skipped + TITLE_LINES);
            let row = ends.find_map(|end| Some((end, split(&head[skipped..end].join("\n"), delimiter).ok()?)));
            let Some((end, titles)) = row else { continue };
            let meant = titles.iter().filter(|title| names.contains(&loose(without_unit(title)))).count();
            let filled = titles.iter().filter(|title| !title.is_empty()).count();
            let below = head[end..].iter().filter_map(|line| split(line, delimiter).ok());
            let mut widths = below.filter(|row| row.iter().any(|cell| !cell.is_empty())).map(|row| row.len()).take(3);
            let score = (meant, filled > 1 && widths.any(|width| width == titles.len()), filled);
            let is_header = filled > 0 && (meant > 1 || !titles.iter().any(is_value));
            if is_header && best.is_none_or(|(most, _)| score > most) {
                best = Some((score, (skipped, delimiter)));
            }
        }
        // One known word may be the title of the sheet; two are a header.
        if best.is_some_and(|((meant, ..), _)| meant > 1) {
            break;
        }
    }
    // Rows of another delimiter are one cell each, which would pass for a title.
    best.filter(|&((meant, fits, filled), (skipped, _))| {
        meant > 0 || fits || filled > 1 || !head[skipped..].iter().any(|line| line.contains(DELIMITERS))
    })
    .map(|(_, start)| start)
}

pub fn read(lines: &mut Lines, known: &Known, mark: Option<Mark>, reading: &mut Reading) -> Result<(), Remark> {
    let file = lines.file;
    let head: &[String] = lines.head.make_contiguous();
    let no_header =
        || Remark::error("sample", file, Some(1), "no row of titles was found").help("start the file with one");
    let (skipped, delimiter) = find_header(head, known, file).ok_or_else(no_header)?;
    let first_rows: Vec<_> = head[skipped + 1..].iter().filter_map(|line| split(line, delimiter).ok()).collect();
    let numbers = Numbers::learn(mark, delimiter, &first_rows.concat());
    for _ in 0..skipped {
        lines.next()?;
    }
    let (header_line, titles) = next_row(lines, delimiter)?.ok_or_else(no_header)?;
    let mut header = Header::new(titles);
    let (mut layout, guess) = Layout::of(&mut header, known, file, &first_rows);
    let date = header.find("date");
    if let Some(guess) = guess {
        let help = "if that is wrong, list the streams in data.json, and name the file or its columns after them";
        reading.remarks.push(Remark::note("assumed-layout", file, Some(header_line), guess).help(help));
    }
    while let Some((line, cells)) = next_row(lines, delimiter)? {
        let (width, filled) =
            (header.titles.len(), cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |at| at + 1));
        if filled == 0 || cells == header.titles {
            continue;
        } else if cells.iter().any(|cell| cell.contains(UNDECODABLE)) {
            reading.reject(line, "the row holds bytes that are not text".to_owned());
            continue;
        } else if cells.len() < width || filled > width {
            reading.reject(line, format!("the row has {} cells, and the header {width}", cells.len()));
            continue;
        }
        let mappings = match &mut layout {
            Layout::Fixed(mappings) => &mappings[..],
            Layout::Named(column, seen) => {
                let stream = &cells[*column];
                std::slice::from_ref(
                    seen.entry(stream.clone()).or_insert_with(|| layout::per_row(&mut header, known, stream)),
                )
            }
        };
        if let Some(clash) = header.clash.take() {
            return Err(Remark::error("sample", file, Some(header_line), clash).help("rename one of them"));
        }
        for mapping in mappings.iter().filter(|mapping| mapping.value.is_none_or(|value| !cells[value].is_empty())) {
            let record = record(mapping, line, &cells, date, &numbers).map_err(|cell| {
                let message = format!("in \"{cell}\" the mark may set off decimals or thousands");
                Remark::error("ambiguous-number", file, Some(line), message)
                    .help("say which with --decimal-mark point or --decimal-mark comma")
            })?;
            reading.add(known, record)?;
        }
    }
    let unused: Vec<&str> = header.unused().into_iter().map(|column| &*header.titles[column]).collect();
    if !unused.is_empty() {
        let message = format!("no stream reads the columns {}", some_of(&unused));
        reading.remarks.push(Remark::note("unused-column", file, Some(header_line), message));
    }
    Ok(())
}

/// Fails with a cell that has two readings.
fn record<'a>(
    mapping: &'a Mapping,
    line: usize,
    cells: &'a [String],
    date: Option<usize>,
    numbers: &Numbers,
) -> Result<Record<'a>, &'a str> {
    // Some loggers write the day beside the time of day.
    let time = mapping.time.map(|column| &cells[column]).filter(|cell| !cell.is_empty()).map(|cell| {
        let day = date.filter(|_| times::time_of_day(cell).is_some());
        day.map_or_else(|| cell.clone(), |day| format!("{} {cell}", cells[day]))
    });
    let mut fields = Vec::new();
    for (path, column, holds) in mapping.fields.iter().filter(|field| !cells[field.1].is_empty()) {
        let text = &cells[*column];
        // Leading zeros make a code, not a number.
        let is_code = text.len() > 1 && text.starts_with('0') && text.bytes().all(|digit| digit.is_ascii_digit());
        let cell = match text.to_ascii_lowercase().as_str() {
            _ if *holds == Holds::Text || (is_code && *holds != Holds::Number) || Some(*column) == mapping.time => {
                Cell::Text(text.clone())
            }
            "true" | "yes" => Cell::Flag(true),
            "false" | "no" => Cell::Flag(false),
            _ => numbers.parse(text).map_err(|_| &**text)?.map_or_else(|| Cell::Text(text.clone()), Cell::Number),
        };
        fields.push((path.clone(), cell));
    }
    let time_field = mapping.fields.iter().find(|field| Some(field.1) == mapping.time).map(|field| &*field.0);
    Ok(Record { stream: &mapping.stream, line, time, time_field, fields, is_one_cell: mapping.value.is_some() })
}
