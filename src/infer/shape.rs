//! What a record of one stream must look like, as far as the project says.

use std::collections::BTreeMap;

use super::keys::Keys;
use super::values::Holds;
use crate::project::data::StreamKind;

/// Further fields of a stream are passed over: they are most likely the keys of a map.
pub const MOST_FIELDS: usize = 500;

#[derive(Clone, Debug, Default)]
pub struct Shape {
    /// By paths with dots. Empty if the sample has to say.
    pub fields: BTreeMap<String, Holds>,
    pub keys: Keys,
    /// By path, the titles that a field's column may have, if its path is not the only one.
    pub titles: BTreeMap<String, Vec<String>>,
    /// The primitives that rules may read, without which a run rejects a record.
    pub primitives: Vec<String>,
    /// The other fields that rules read by name.
    pub named: Vec<String>,
    /// The class may read its time from a form, or from keys, that only it knows.
    pub has_own_time: bool,
    /// The time may be written as `[2025, 3, 18, 10, 0]`.
    pub has_local_time: bool,
    pub time: Option<String>,
    /// The fields by which a record replaces a fact.
    pub key: Vec<String>,
    pub column: Option<String>,
    pub kind: StreamKind,
    /// Its class is declared to be an event.
    pub is_event: bool,
    /// Its class may be in a jar, which a list of fields must not stand in for.
    pub may_be_in_a_jar: bool,
}

impl Shape {
    pub fn titles_of<'a>(&'a self, path: &'a str) -> Vec<&'a str> {
        self.titles.get(path).map_or(vec![path], |titles| titles.iter().map(String::as_str).collect())
    }
}
