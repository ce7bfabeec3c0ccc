//! A key in words.

use std::collections::BTreeMap;

use super::ways::fields_of;

/// The key of all these streams, if they have the same.
pub fn common_key<'a>(mut fields: impl Iterator<Item = &'a String>) -> Option<&'a String> {
    fields.next().filter(|&first| fields.all(|other| other == first))
}

/// As in `` `card` `` or `` `card` in Payment, and `id` in Card ``, for the fields by stream.
pub fn key_name<'a>(fields: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let mut streams: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    fields.for_each(|(stream, field)| streams.entry(field).or_default().push(stream.to_owned()));
    let is_common = streams.len() == 1;
    let describe = |(key, streams): (&str, Vec<String>)| {
        let fields: Vec<String> = fields_of(key).map(|field| format!("`{field}`")).collect();
        match &streams[..] {
            _ if is_common => fields.join(" with "),
            [first, second, _, ..] => format!("{} in {first}, {second} and others", fields.join(" with ")),
            _ => format!("{} in {}", fields.join(" with "), streams.join(" and ")),
        }
    };
    let parts: Vec<String> = streams.into_iter().map(describe).collect();
    match &parts[..] {
        [] => "event".to_owned(),
        [only] => only.clone(),
        [first @ .., last] => format!("{}, and {last}", first.join(", ")),
    }
}
