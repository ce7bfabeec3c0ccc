//! Reads a sample with a JSON object on each line, as the runtime's `JsonLinesReader` does.

use std::collections::{BTreeMap, BTreeSet};

use jsonc_parser::ast::{Object, Value};
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, tokens::Token};

use super::header::Header;
use super::keys::DEEPEST;
use super::known::Known;
use super::layout::{DELETE, STREAM};
use super::lines::Lines;
use super::numbers::{self, Number};
use super::reading::Reading;
use super::stream::{Record, TIME};
use super::tally::Cell;
use super::{Remark, dates, time_columns, times, values};
use crate::diagnostic::some_of;
use crate::project::data::StreamKind;

const CLOCK: &str = "@clock";
const MOST_NESTED: usize = 100;

const LENIENCE: ParseOptions = ParseOptions {
    allow_comments: true,
    allow_trailing_commas: true,
    allow_loose_object_property_names: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

/// By their paths, without those that are null.
type Fields = Vec<(String, Cell)>;

/// Those of the records in these lines, without the nested ones.
pub fn keys(head: &[String]) -> Vec<String> {
    let paths = head.iter().filter_map(|line| parse(line).ok()?).flatten().map(|(path, _)| path);
    BTreeSet::from_iter(paths.filter(|path| !path.contains('.'))).into_iter().collect()
}

/// The keys with the time and with its day, if the first record shows that there is more to it than the stream's field.
fn time_keys(lines: &Lines, known: &Known, own: &str) -> Result<Option<(String, Option<String>)>, Remark> {
    let Some(first) = lines.head.iter().find_map(|line| parse(line).ok()?) else { return Ok(None) };
    let texts = first.into_iter().filter(|(path, _)| !path.contains('.'));
    let (titles, cells): (Vec<String>, Vec<String>) =
        texts.map(|(key, cell)| (key, cell.into_text().unwrap_or_default())).unzip();
    let named = titles.iter().position(|key| key == STREAM).map_or(own, |at| &cells[at]);
    let Some(shape) = known.streams.get(named).filter(|shape| shape.kind != StreamKind::Reference) else {
        return Ok(None);
    };
    let mut header = Header::new(titles);
    let date = time_columns::date(&mut header, &known.columns);
    let stated = header.find_first(known.columns.time.iter().flatten().map(String::as_str));
    let Some(time) =
        stated.or_else(|| header.find(TIME)).or_else(|| header.find_best(shape.titles_of(shape.time.as_deref()?)))
    else {
        return Ok(None);
    };
    let is_of_day = dates::time_of_day(&cells[time]).is_some();
    let cells: Vec<&str> = cells.iter().map(String::as_str).collect();
    if let Some((message, help)) =
        time_columns::check(&header, &cells, &known.columns, [Some(time), date], true).filter(|_| is_of_day)
    {
        return Err(Remark::error("time-columns", lines.file, None, message).help(&help));
    }
    let day = date.filter(|_| is_of_day).map(|date| header.titles[date].clone());
    Ok((day.is_some() || stated.is_some()).then(|| (header.titles[time].clone(), day)))
}

pub fn read(lines: &mut Lines, known: &Known, own: &str, reading: &mut Reading) -> Result<(), Remark> {
    let (quoted, time_keys) = (quoted_numbers(lines.head.iter()), time_keys(lines, known, own)?);
    let mut unquoted = BTreeSet::new();
    while let Some(text) = lines.next()? {
        let line = lines.number;
        let mut fields = match parse(&text) {
            Ok(Some(fields)) => fields,
            Ok(None) => continue,
            Err(reason) => {
                reading.reject(line, reason);
                continue;
            }
        };
        let text_at =
            |key: &String| fields.iter().find(|(path, _)| path == key).and_then(|(_, cell)| cell.clone().into_text());
        let joined = time_keys.as_ref().and_then(|(time, day)| {
            let (time, day) = (text_at(time)?, day.as_ref().and_then(text_at));
            Some(
                day.filter(|_| dates::time_of_day(&time).is_some()).map_or(time.clone(), |day| format!("{day} {time}")),
            )
        });
        let mut take = |key| fields.iter().position(|(path, _)| path == key).map(|at| fields.remove(at).1);
        let text_of = |cell: Cell| cell.into_text().unwrap_or_default();
        let [clock, named, time] = [CLOCK, STREAM, TIME].map(|key| take(key).map(text_of));
        match (clock, take(DELETE)) {
            (Some(clock), None) if fields.is_empty() && named.is_none() && time.is_none() => {
                reading.tick(line, &clock)?
            }
            (Some(_), _) => reading.reject(line, "\"@clock\" stands alone; an event's time is \"@time\"".to_owned()),
            (_, Some(Cell::Flag(true))) => reading.pass_over_delete(),
            (_, Some(Cell::Text(_) | Cell::Number(_) | Cell::List | Cell::Parts(_) | Cell::Object)) => {
                reading.reject(line, format!("`{DELETE}` is neither true nor false"))
            }
            _ => {
                let stream = named.as_deref().unwrap_or(own);
                if known.streams.get(stream).is_none_or(|shape| shape.fields.is_empty()) {
                    unquote(&mut fields, &quoted, &mut unquoted);
                }
                reading.add(
                    known,
                    Record { stream, line, time: joined.or(time), time_field: None, fields, is_one_cell: false },
                )?;
            }
        }
    }
    if !unquoted.is_empty() {
        let message = format!("the texts of {} are taken for numbers", some_of(&Vec::from_iter(unquoted)));
        let note = Remark::note("assumed-number", lines.file, None, message);
        reading.remarks.push(note.help("if they are codes, give them the type String in the stream's `fields`"));
    }
    Ok(())
}

/// The fields that hold numbers in quotes. Whole ones may be codes, unless the file quotes every number.
fn quoted_numbers<'a>(head: impl Iterator<Item = &'a String>) -> BTreeSet<String> {
    // For each field: whether all its values are such numbers, and whether one of them can be no code.
    let (mut paths, mut has_bare) = (BTreeMap::<String, (bool, bool)>::new(), false);
    for (path, cell) in head.filter_map(|line| parse(line).ok()?).flatten() {
        has_bare |= matches!(cell, Cell::Number(_));
        let number = if let Cell::Text(text) = cell { numbers::of_json(&text) } else { None };
        let is_time = |value| super::stream::is_like_a_time(&path) && times::unit_by_size(value).is_some();
        let is_no_code = number.is_some_and(|number| !number.is_whole || is_time(number.value));
        let (all, any) = paths.entry(path).or_insert((true, false));
        (*all, *any) = (*all && number.is_some(), *any || is_no_code);
    }
    let quotes_all = !has_bare && paths.values().any(|&(all, any)| all && any);
    paths.into_iter().filter(|&(_, (all, any))| all && (any || quotes_all)).map(|(path, _)| path).collect()
}

fn unquote<'a>(fields: &mut Fields, quoted: &'a BTreeSet<String>, done: &mut BTreeSet<&'a str>) {
    for (path, cell) in fields {
        if let (Some(path), Cell::Text(text)) = (quoted.get(path), &cell)
            && let Some(number) = numbers::of_json(text)
        {
            *cell = Cell::Number(number);
            done.insert(path);
        }
    }
}

/// Nothing for a blank line or a comment. The error is why a run would reject the line.
fn parse(line: &str) -> Result<Option<Fields>, String> {
    if is_too_deep(line) {
        return Err(format!("the line nests more than {MOST_NESTED} deep"));
    }
    let line = line.trim_end();
    let line = line.strip_suffix(',').filter(|rest| rest.ends_with('}')).unwrap_or(line);
    match jsonc_parser::parse_to_ast(line, &CollectOptions::default(), &LENIENCE).map(|parsed| parsed.value) {
        Ok(None) => Ok(None),
        Ok(Some(Value::Object(object))) => {
            let mut fields = Vec::new();
            flatten(&object, "", &mut fields).map(|()| Some(fields))
        }
        Ok(Some(_)) => Err("the line is no JSON object".to_owned()),
        Err(error) => Err(format!("the line is not JSON from column {}", error.column_display())),
    }
}

fn is_too_deep(line: &str) -> bool {
    if line.bytes().filter(|byte| b"[{".contains(byte)).count() <= MOST_NESTED {
        return false;
    }
    let (mut scanner, mut depth) = (Scanner::new(line, &Default::default()), 0_usize);
    while let (Ok(Some(token)), ..=MOST_NESTED) = (scanner.scan(), depth) {
        match token {
            Token::OpenBrace | Token::OpenBracket => depth += 1,
            Token::CloseBrace | Token::CloseBracket => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    depth > MOST_NESTED
}

fn flatten(object: &Object, prefix: &str, fields: &mut Fields) -> Result<(), String> {
    let mut keys = BTreeSet::new();
    for property in &object.properties {
        let path = format!("{prefix}{}", property.name.as_str());
        if !keys.insert(property.name.as_str()) {
            return Err(format!("`{}` is given twice", path.chars().take(80).collect::<String>()));
        }
        let cell = match &property.value {
            Value::NullKeyword(_) => continue,
            Value::BooleanLit(flag) => Cell::Flag(flag.value),
            Value::NumberLit(number) => {
                let value = number.value.parse().ok().filter(|value: &f64| value.is_finite());
                let value = value.ok_or("the line holds a number out of all range")?;
                Cell::Number(Number { value, is_whole: number.value.parse::<i64>().is_ok() })
            }
            Value::StringLit(text) => Cell::Text(text.value.to_string()),
            Value::Array(parts) => {
                let numbers = parts.elements.iter().map(|part| part.as_number_lit()?.value.parse().ok());
                let numbers: Option<Vec<u32>> = numbers.collect();
                numbers.and_then(|parts| values::local_date(&parts)).map_or(Cell::List, Cell::Parts)
            }
            Value::Object(inner) => {
                // A long key over many inner ones would be copied for each.
                if path.matches('.').count() + 1 < DEEPEST && path.len() <= super::stream::LONGEST_PATH {
                    flatten(inner, &format!("{path}."), fields)?;
                }
                Cell::Object
            }
        };
        fields.push((path, cell));
    }
    Ok(())
}
