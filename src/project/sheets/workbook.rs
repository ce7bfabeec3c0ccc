//! A decision table in `.xlsx` or `.xls`.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Cursor;

use calamine::{Data, Dimensions, Reader, Xls, XlsOptions, Xlsx};

use super::{Sheet, numbers};
use crate::drl::table::{Entry, Fault};
use crate::project::archive::{self, Store};
use crate::project::limits::{LARGEST_TEXT, MOST_CELLS, megabytes};
use crate::source::Cell;

/// The sheets that were read, each with its name.
type Sheets = Vec<(String, Sheet)>;

/// The first sheet, which is the one that Drools reads, and the names of the others that have tables.
pub fn read(bytes: &[u8]) -> Result<(Sheet, Vec<String>), Fault> {
    let mut sheets = if bytes.starts_with(b"PK") { read_xlsx(bytes) } else { read_xls(bytes) }?.into_iter();
    let first = sheets.next().unwrap_or_default().1;
    let others = sheets.filter(|(_, sheet)| sheet.has_table());
    Ok((first, others.map(|(name, _)| name).collect()))
}

fn unreadable(reason: impl std::fmt::Display) -> Fault {
    Fault { at: Cell::default(), message: format!("this workbook cannot be read: {reason}") }
}

fn cell((row, column): (u32, u32)) -> Cell {
    Cell { row: row as usize, column: column as usize }
}

/// The limits are on all sheets together.
fn next_sheet(sheets: &Sheets) -> Sheet {
    sheets.last().map(|(_, last)| Sheet { entries: Vec::new(), ..*last }).unwrap_or_default()
}

/// The library would unpack a part of any size.
fn check_size(bytes: &[u8]) -> Result<(), Fault> {
    let (names, mut parts) = archive::open(Cursor::new(bytes)).map_err(unreadable)?;
    let sizes: Vec<u64> =
        (0..names.len()).map(|part| parts.size(part)).collect::<Result<_, _>>().map_err(unreadable)?;
    if sizes.iter().fold(0, |sum: u64, &size| sum.saturating_add(size)) > LARGEST_TEXT {
        return Err(unreadable(format!("it unpacks to more than {}", megabytes(LARGEST_TEXT))));
    }
    sizes.into_iter().enumerate().try_for_each(|(part, size)| parts.read(part, size).map(drop)).map_err(unreadable)
}

fn read_xlsx(bytes: &[u8]) -> Result<Sheets, Fault> {
    check_size(bytes)?;
    let (mut book, mut sheets) = (Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?, Sheets::new());
    for name in book.sheet_names() {
        let (mut sheet, mut formulas) = (next_sheet(&sheets), BTreeSet::new());
        // A chart is no worksheet.
        let Ok(mut cells) = book.worksheet_cells_reader(&name) else { continue };
        for _ in 0..MOST_CELLS {
            let Some(formula) = cells.next_formula().map_err(unreadable)? else { break };
            formulas.extend((!formula.get_value().is_empty()).then(|| formula.get_position()));
        }
        drop(cells);
        let mut merged = Merged::of(&book.merge_cells_by_sheet_name(&name).map_err(unreadable)?)?;
        let mut cells = book.worksheet_cells_reader(&name).map_err(unreadable)?;
        while let Some((one, style)) = cells.next_cell_with_style_id().map_err(unreadable)? {
            let format = cells.styles().get(style).and_then(|style| style.number_format.as_ref());
            let (at, format) = (one.get_position(), format.map_or("General", |format| &format.format_code));
            sheet.add(merged.entry(entry(
                cell(at),
                &one.get_value().clone().into(),
                format,
                formulas.contains(&at),
            )))?;
        }
        sheet.entries.sort_by_key(|entry| entry.at);
        sheets.push((name, sheet));
    }
    Ok(sheets)
}

fn read_xls(bytes: &[u8]) -> Result<Sheets, Fault> {
    let mut options = XlsOptions::default();
    options.max_cells = MOST_CELLS;
    let (mut book, mut sheets) =
        (Xls::new_with_options(Cursor::new(bytes), options).map_err(unreadable)?, Sheets::new());
    for name in book.sheet_names() {
        let (Ok(values), Ok(formulas)) = (book.worksheet_range(&name), book.worksheet_formula(&name)) else { continue };
        let mut merged = Merged::of(&book.merge_cells_by_sheet_name(&name).map_err(unreadable)?)?;
        let (mut sheet, (top, left)) = (next_sheet(&sheets), values.start().unwrap_or_default());
        let filled = values.used_cells().map(|(row, column, _)| cell((top + row as u32, left + column as u32)));
        for at in filled.chain(merged.first_cells.keys().copied()).collect::<BTreeSet<_>>() {
            let place = (at.row as u32, at.column as u32);
            let is_formula = formulas.get_value(place).is_some_and(|formula| !formula.is_empty());
            sheet.add(merged.entry(entry(
                at,
                values.get_value(place).unwrap_or(&Data::Empty),
                "General",
                is_formula,
            )))?;
        }
        sheets.push((name, sheet));
    }
    Ok(sheets)
}

fn entry(at: Cell, value: &Data, format: &str, is_formula: bool) -> Entry {
    let plain = |text| Entry { at, text, ..Entry::default() };
    let number = |number| {
        let [text, shown, unformatted] = numbers::texts(number, format, is_formula);
        Entry { other_texts: Some(Box::new([shown, unformatted])), ..plain(text) }
    };
    match *value {
        Data::Int(whole) => number(whole as f64),
        Data::Float(fraction) => number(fraction),
        Data::DateTime(date) => {
            let (year, month, day, ..) = date.to_ymd_hms_milli();
            plain(numbers::date(year, month, day))
        }
        _ => plain(value.to_string().replace("\r\n", "\n")),
    }
}

/// Each of the cells that are merged has the value of the first.
struct Merged {
    first_cells: BTreeMap<Cell, Cell>,
    values: BTreeMap<Cell, Entry>,
}

impl Merged {
    fn of(ranges: &[Dimensions]) -> Result<Self, Fault> {
        let cells = ranges.iter().flat_map(|&Dimensions { start, end }| {
            (start.0..=end.0).flat_map(move |row| {
                (start.1..=end.1.max(start.1)).map(move |column| (cell((row, column)), cell(start)))
            })
        });
        if let Some((_, first)) = cells.clone().nth(MOST_CELLS) {
            return Fault::at(first, format!("more than {MOST_CELLS} cells are merged"));
        }
        Ok(Self { first_cells: cells.collect(), values: BTreeMap::new() })
    }

    fn entry(&mut self, own: Entry) -> Entry {
        let Some(&first) = self.first_cells.get(&own.at) else { return own };
        Entry { at: own.at, merged_from: Some(first.column), ..self.values.entry(first).or_insert(own).clone() }
    }
}
