//! Reads a CSV sample, finding its delimiter and its header below any title lines.

use std::collections::BTreeSet;

use super::header::{Header, loose, without_unit};
use super::known::Known;
use super::layout::{self, DELETE, Layout, Mapping, STREAM};
use super::lines::Lines;
use super::notation::{Mark, Unit};
use super::numbers::{self, Numbers};
use super::reading::Reading;
use super::rows::Rows;
use super::stream::{Record, TIME_TITLES};
use super::tally::Cell;
use super::{Remark, dates, time_columns, values};
use crate::diagnostic::some_of;
use crate::project::data::StreamKind;

const DELIMITERS: [u8; 4] = *b",;\t|";
const TITLE_LINES: usize = 30;
const MOST_MAPPED: usize = 1 << 20;

/// Each of the first lines under each delimiter.
pub fn possible_headers(head: &[String]) -> Vec<Vec<String>> {
    let mut readers = DELIMITERS.map(Rows::new);
    head.iter().take(TITLE_LINES).flat_map(|line| readers.each_mut().map(|rows| rows.of_line(line))).flatten().collect()
}

/// The line and the delimiter under which the most titles mean something, or else look most like a header.
fn find_header(head: &[String], known: &Known, own: &str) -> Option<(usize, u8)> {
    let own = known.streams.get(own);
    let columns = known.streams.iter().flat_map(|(name, shape)| shape.column.iter().chain([name]));
    let fields = own.into_iter().flat_map(|shape| shape.fields.keys().flat_map(|path| shape.titles_of(path)));
    let names = columns.map(String::as_str).chain(fields);
    let names: BTreeSet<String> = names
        .chain(known.columns.titles())
        .chain(TIME_TITLES)
        .chain([STREAM])
        .map(|name| loose(without_unit(name)))
        .collect();
    let is_value = |cell: &String| {
        let is_number = [Mark::Point, Mark::Comma].iter().any(|&mark| numbers::read(cell, mark).is_some());
        is_number || dates::read(cell, None).is_some() || dates::time_of_day(cell).is_some()
    };
    let (mut best, mut candidates) = (None, DELIMITERS.map(Rows::new));
    for skipped in 0..head.len().min(TITLE_LINES) {
        for (rows, delimiter) in candidates.iter_mut().zip(DELIMITERS) {
            // A title may span lines inside its quotes.
            let mut rest = head[skipped + 1..].iter();
            let mut within = rest.by_ref().take(TITLE_LINES - 1);
            let Some(titles) = rows.split(&head[skipped], || within.next()) else { continue };
            let meant = titles.iter().filter(|title| names.contains(&loose(without_unit(title)))).count();
            let filled = titles.iter().filter(|title| !title.is_empty()).count();
            let below = rest.filter_map(|line| rows.of_line(line));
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
        meant > 0 || fits || filled > 1 || !head[skipped..].iter().any(|line| line.contains(DELIMITERS.map(char::from)))
    })
    .map(|(_, start)| start)
}

pub fn read(
    lines: &mut Lines,
    known: &Known,
    own: &str,
    mark: Option<Mark>,
    reading: &mut Reading,
) -> Result<(), Remark> {
    let file = lines.file;
    let head: &[String] = lines.head.make_contiguous();
    let no_header =
        || Remark::error("sample", file, Some(1), "no row of titles was found").help("start the file with one");
    let (skipped, delimiter) = find_header(head, known, own).ok_or_else(no_header)?;
    let mut rows = Rows::new(delimiter);
    let first_rows: Vec<_> = head[skipped + 1..].iter().filter_map(|line| rows.of_line(line)).collect();
    reading.dialect.cells = Some(Numbers::learn(mark, delimiter.into(), &first_rows.concat()));
    for _ in 0..skipped {
        lines.next()?;
    }
    let (header_line, titles) = rows.next(lines)?.ok_or_else(no_header)?;
    let mut header = Header::new(titles);
    let delete = header.find(DELETE);
    let (mut layout, guess) = Layout::of(&mut header, known, own, &first_rows);
    let date = time_columns::date(&mut header, &known.columns);
    let first_value = |column: usize| first_rows.iter().filter_map(|row| row.get(column)).find(|cell| !cell.is_empty());
    let first_values: Vec<&str> =
        (0..header.titles.len()).map(|column| first_value(column).map_or("", String::as_str)).collect();
    let stream = match &layout {
        Layout::Fixed(mappings) => mappings.first().map(|first| (first.stream.clone(), first.time)),
        Layout::Named(column, _) => {
            Some(first_values[*column]).map(|name| (name.to_owned(), layout::per_row(&mut header, known, name).time))
        }
    };
    if let Some((stream, time)) = stream {
        let shape = known.streams.get(&stream);
        let is_timed = shape.map_or(time.is_some(), |shape| {
            shape.kind != StreamKind::Reference && (time.is_some() || !shape.fields.is_empty())
        });
        let is_own = shape.is_none_or(|shape| !shape.has_own_time);
        if let Some((message, help)) =
            time_columns::check(&header, &first_values, &known.columns, [time, date], is_own).filter(|_| is_timed)
        {
            return Err(Remark::error("time-columns", file, Some(header_line), message).help(&help));
        }
    }
    if skipped > 0 {
        let message = format!("the header is on line {header_line}, and the lines above it are passed over");
        reading.remarks.push(Remark::note("assumed-layout", file, Some(header_line), message));
    }
    if let Some(guess) = guess {
        let help = "if that is wrong, list the streams in data.json, and name the file or its columns after them";
        reading.remarks.push(Remark::note("assumed-layout", file, Some(header_line), guess).help(help));
    }
    let (stated, titled) =
        (reading.dialect.unit, Vec::from_iter(header.titles.iter().map(|title| Unit::in_title(title))));
    while let Some((line, cells)) = rows.next(lines)? {
        let (width, filled) =
            (header.titles.len(), cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |at| at + 1));
        if filled == 0 || cells == header.titles {
            continue;
        } else if cells.len() < width || filled > width {
            reading.reject(line, format!("the row has {} cells, and the header {width}", cells.len()));
            continue;
        }
        match delete.map(|column| &cells[column]).filter(|cell| !cell.is_empty()).map(|cell| values::truth(cell)) {
            None | Some(Some(false)) => {}
            Some(Some(true)) => {
                reading.pass_over_delete();
                continue;
            }
            Some(None) => {
                reading.reject(line, format!("`{DELETE}` is neither true nor false"));
                continue;
            }
        }
        let mappings = match &mut layout {
            Layout::Fixed(mappings) => &mappings[..],
            Layout::Named(column, seen) => {
                let stream = &cells[*column];
                // Any number of names may stand there, and each has a column for every field.
                if seen.len() * width > MOST_MAPPED {
                    seen.clear();
                }
                std::slice::from_ref(
                    seen.entry(stream.clone()).or_insert_with(|| layout::per_row(&mut header, known, stream)),
                )
            }
        };
        if let Some(clash) = header.clash.take() {
            return Err(Remark::error("sample", file, Some(header_line), clash).help("rename one of them"));
        }
        for mapping in mappings.iter().filter(|mapping| mapping.value.is_none_or(|value| !cells[value].is_empty())) {
            reading.dialect.unit = mapping.time.and_then(|column| titled[column]).or(stated);
            reading.add(known, record(mapping, line, &cells, date))?;
        }
    }
    let unused: Vec<&str> = header.unused().into_iter().map(|column| &*header.titles[column]).collect();
    if !unused.is_empty() {
        let message = format!("no stream reads the columns {}", some_of(&unused));
        reading.remarks.push(Remark::note("unused-column", file, Some(header_line), message));
    }
    Ok(())
}

fn record<'a>(mapping: &'a Mapping, line: usize, cells: &[String], date: Option<usize>) -> Record<'a> {
    // Some loggers write the day beside the time of day.
    let time = mapping.time.map(|column| &cells[column]).filter(|cell| !cell.is_empty()).map(|cell| {
        let day = date.filter(|_| dates::time_of_day(cell).is_some());
        day.map_or_else(|| cell.clone(), |day| format!("{} {cell}", cells[day]))
    });
    let filled = mapping.fields.iter().filter(|(_, column)| !cells[*column].is_empty());
    let fields = filled.map(|(path, column)| (path.clone(), Cell::Text(cells[*column].clone()))).collect();
    let time_field = mapping.fields.iter().find(|field| Some(field.1) == mapping.time).map(|field| &*field.0);
    Record { stream: &mapping.stream, line, time, time_field, fields, is_one_cell: mapping.value.is_some() }
}
