//! Reads `plan.json` and `stats.json` into their types, and finds the place of what is wrong in them.

use std::cell::RefCell;

use jsonc_parser::ast::Value;
use schemars::JsonSchema;
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};
use serde_path_to_error::Segment;

use super::deserializer::{Node, Stop};
use super::{Lists, Reader, digits};
use crate::diagnostic::Diagnostic;
use crate::project::limits::{MOST_MACHINES, MOST_RULES, MOST_STREAMS};
use crate::source::{FileId, Sources, Span};

const LISTS: Lists =
    &[("streams", MOST_STREAMS), ("machines", MOST_MACHINES), ("rules", MOST_RULES), ("handlers", MOST_RULES)];

/// A type that holds a whole file.
pub trait JsonFile: DeserializeOwned {
    const NAME: &str;
    /// The key without which it is quite another file, of which every key would be complained of.
    const KEY: &str;

    /// Gives nothing if, and only if, it reports an error.
    fn deserialize_file(sources: &Sources, file: FileId, out: &mut Vec<Diagnostic>) -> Option<Self> {
        let first_new = out.len();
        let mut reader = Reader::new(file, out);
        let root = reader.parse(&sources.file(file).text, LISTS)?;
        let mut top = reader.object(&root)?;
        reader.is_known_format(&mut top).then_some(())?;
        if top.get(Self::KEY).is_none() {
            let message = format!("this is not a {}: it has no `{}`", Self::NAME, Self::KEY);
            reader.report(Diagnostic::error("missing-key", top.span, message));
            return None;
        }
        // What was found so far is about to be found again.
        reader.diagnostics.truncate(first_new);
        let reader = RefCell::new(reader);
        let read = serde_path_to_error::deserialize(Node { value: &root, key: "", reader: &reader });
        let read = read.map_err(|error| report(&mut reader.into_inner(), &root, &error)).ok();
        read.filter(|_| !out[first_new..].iter().any(Diagnostic::is_error))
    }
}

fn report(reader: &mut Reader, root: &Value, error: &serde_path_to_error::Error<Stop>) {
    let value = follow(root, error.path());
    match error.inner() {
        Stop::Reported => {}
        Stop::Missing(key) => {
            if let Some(object) = Reader::new(reader.file, &mut Vec::new()).object(value) {
                reader.missing(&object, key);
            }
        }
        // It was the stand-in for a value that has been reported.
        Stop::Unfit(_) if reader.diagnostics.last().is_some_and(|last| last.span == Some(reader.span(value))) => {}
        Stop::Unfit(demand) => {
            let key = error.path().iter().rfind(|step| matches!(step, Segment::Map { .. }));
            let key = key.map(ToString::to_string).unwrap_or_default();
            reader.reject::<()>(value, format!("`{key}` is {}, but {demand}", digits(value)));
        }
    }
}

/// The value that the path leads to, or the last that it reaches.
fn follow<'v>(root: &'v Value<'v>, path: impl IntoIterator<Item = &'v Segment>) -> &'v Value<'v> {
    path.into_iter().fold(root, |value, step| match (value, step) {
        (Value::Object(object), Segment::Map { key }) => object.get(key).map_or(value, |property| &property.value),
        (Value::Array(array), Segment::Seq { index }) => array.elements.get(*index).unwrap_or(value),
        _ => value,
    })
}

/// Where the value under a key of the file is, or an entry of the list there.
pub fn place(sources: &Sources, file: FileId, key: &str, index: Option<usize>) -> Option<Span> {
    let path = [Segment::Map { key: key.to_owned() }, index.map_or(Segment::Unknown, |index| Segment::Seq { index })];
    let root = super::syntax::parse(file, &sources.file(file).text, &[]).ok()?;
    Some(Reader::new(file, &mut Vec::new()).span(follow(&root, &path)))
}

/// A number in a range. The usual ceiling, a million million, keeps every cost finite.
#[derive(Clone, Copy, JsonSchema)]
#[schemars(inline, description = "")]
pub struct Amount<const LEAST: u64 = 0, const MOST: u64 = 1_000_000_000_000>(
    #[schemars(range(min = LEAST, max = MOST))] pub f64,
);

impl<'de, const LEAST: u64, const MOST: u64> Deserialize<'de> for Amount<LEAST, MOST> {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match f64::deserialize(input)? {
            number if number < LEAST as f64 => Err(D::Error::custom(format!("must be at least {LEAST}"))),
            number if number > MOST as f64 => Err(D::Error::custom(format!("can be at most {MOST}"))),
            number => Ok(Self(number)),
        }
    }
}

/// Reads a place or a count that is small enough to calculate with, also where a `usize` has 32 bits.
pub fn index<'de, D: Deserializer<'de>>(input: D) -> Result<usize, D::Error> {
    let index = u64::deserialize(input)?;
    if index <= 1_000_000_000 { Ok(index as usize) } else { Err(D::Error::custom("can be at most 1000000000")) }
}
