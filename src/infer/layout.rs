//! Which cells of a CSV row make which records, as in the runtime's `CsvLayout`: one a row, or one a cell.

use std::collections::BTreeMap;

use super::header::{Header, without_unit};
use super::known::Known;
use super::notation::Mark;
use super::shape::Shape;
use super::stream::{TIME, TIME_TITLES};
use super::{numbers, time_columns};

pub const STREAM: &str = "@stream";
pub const DELETE: &str = "@delete";
const VALUE: &str = "value";

pub struct Mapping {
    pub stream: String,
    /// In a file with a column for each stream, there is a record only if this one is filled.
    pub value: Option<usize>,
    /// Each field with its column.
    pub fields: Vec<(String, usize)>,
    pub time: Option<usize>,
}

pub enum Layout {
    /// The column that names each row's stream, and the streams that have come so far.
    Named(usize, BTreeMap<String, Mapping>),
    Fixed(Vec<Mapping>),
}

impl Layout {
    /// Also says what it had to guess. `rows` are the first ones.
    pub fn of(header: &mut Header, known: &Known, own: &str, rows: &[Vec<String>]) -> (Self, Option<&'static str>) {
        if let Some(column) = header.find(STREAM) {
            return (Self::Named(column, BTreeMap::new()), None);
        }
        if known.streams.contains_key(own) {
            return (Self::Fixed(vec![per_row(header, known, own)]), None);
        }
        let wide: Vec<_> =
            known.streams.iter().filter_map(|(name, shape)| per_cell(header, known, name, shape)).collect();
        if !wide.is_empty() {
            return (Self::Fixed(wide), None);
        }
        match columns_of_numbers(header, known, rows) {
            Some(wide) => (Self::Fixed(wide), Some("each column is taken for a stream, since all hold numbers")),
            None => (Self::Fixed(vec![per_row(header, known, own)]), Some("each row is taken for one record")),
        }
    }
}

/// The stream of each column, where beside the time there are only columns of numbers.
fn columns_of_numbers(header: &mut Header, known: &Known, rows: &[Vec<String>]) -> Option<Vec<Mapping>> {
    time_column(header, known, &Shape::default())?;
    time_columns::date(header, &known.columns);
    let is_number = |cell: &String| [Mark::Point, Mark::Comma].iter().any(|&mark| numbers::read(cell, mark).is_some());
    let has_numbers = |&column: &usize| {
        let cells = || rows.iter().filter_map(|row| row.get(column)).filter(|cell| !cell.is_empty());
        cells().filter(|cell| is_number(cell)).count() * 2 >= cells().count()
    };
    let columns = header.unused();
    if columns.len() < 2 || !columns.iter().all(has_numbers) || header.find(VALUE).is_some() {
        return None;
    }
    let titles: Vec<String> = columns.iter().map(|&column| header.titles[column].clone()).collect();
    let mut counts = BTreeMap::<&str, usize>::new();
    titles.iter().for_each(|title| *counts.entry(without_unit(title)).or_default() += 1);
    let name = |title| {
        let bare = without_unit(title);
        let is_shared = counts[bare] > 1;
        if is_shared || bare.is_empty() { title } else { bare }
    };
    Some(titles.iter().filter_map(|title| per_cell(header, known, name(title), &Shape::default())).collect())
}

pub fn per_row(header: &mut Header, known: &Known, stream: &str) -> Mapping {
    let unknown = Shape::default();
    let shape = known.streams.get(stream).unwrap_or(&unknown);
    let mut fields = field_columns(header, shape);
    let time = time_column(header, known, shape);
    if shape.fields.is_empty() {
        for title in header.titles.clone() {
            // Asking for each by its new name shows two titles that would be the same field.
            fields.extend(known.field_for(&title).and_then(|name| Some((name.clone(), header.find(&name)?))));
        }
    } else if shape.fields.contains_key(VALUE) && fields.iter().all(|field| field.0 != VALUE) {
        fields.extend(own_column(header, stream, shape).map(|column| (VALUE.to_owned(), column)));
    }
    Mapping { stream: stream.to_owned(), value: None, fields, time }
}

fn per_cell(header: &mut Header, known: &Known, stream: &str, shape: &Shape) -> Option<Mapping> {
    let value = own_column(header, stream, shape)?;
    let time = time_column(header, known, shape)?;
    let mut fields = field_columns(header, shape);
    fields.retain(|field| field.1 != value);
    let is_open = |path: &&String| Some(*path) != shape.time.as_ref() && fields.iter().all(|field| field.0 != **path);
    let name = match shape.fields.keys().filter(is_open).collect::<Vec<_>>()[..] {
        [only] => only,
        _ => VALUE,
    };
    fields.retain(|field| field.0 != name);
    fields.push((name.to_owned(), value));
    Some(Mapping { stream: stream.to_owned(), value: Some(value), fields, time: Some(time) })
}

fn own_column(header: &mut Header, stream: &str, shape: &Shape) -> Option<usize> {
    header.find_first(shape.column.as_deref().into_iter().chain([stream]))
}

fn time_column(header: &mut Header, known: &Known, shape: &Shape) -> Option<usize> {
    let own = |header: &mut Header| header.find_best(shape.titles_of(shape.time.as_deref()?));
    let stated = header.find_first([TIME].into_iter().chain(known.columns.time.iter().flatten().map(String::as_str)));
    stated.or_else(|| own(header)).or_else(|| header.find_first(TIME_TITLES.into_iter().chain(known.columns.titles())))
}

fn field_columns(header: &mut Header, shape: &Shape) -> Vec<(String, usize)> {
    shape.fields.keys().filter_map(|path| Some((path.clone(), header.find_best(shape.titles_of(path))?))).collect()
}
