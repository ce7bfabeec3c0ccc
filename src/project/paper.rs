//! Streams in the spellings of the CEP-Wizard paper and of its demonstration.

use std::collections::BTreeMap;

use jsonc_parser::ast::Value;

use super::data::{self, Data, StreamKind, StreamSpec, TypeSpec};
use super::json::{Object, Reader};
use crate::diagnostic::{Diagnostic, MOST_SUGGESTIONS};
use crate::source::Word;

pub const NAMES: [&str; 2] = ["Names", "attribute_names"];
pub const MACHINES: [&str; 2] = ["NumofMachines", "number_of_workers"];
pub const RATES: [&str; 2] = ["InputRates", "input_rates"];
pub const STREAM_COUNT: [&str; 2] = ["NumofStreams", "number_of_attributes"];

pub fn read_attributes(reader: &mut Reader, top: &mut Object, data: &mut Data) {
    let first_new = data.streams.len();
    for entry in objects(reader, top.get_any(&NAMES)) {
        read_names(reader, entry, data);
    }
    if data.streams.len() > first_new {
        reader.require_distinct("stream", data.streams.iter().map(|stream| &stream.name));
    }
    drop_repeated_labels(&mut data.streams);
    let rates: Vec<_> = objects(reader, top.get_any(&RATES)).into_iter().flatten().collect();
    read_rates(reader, rates, &mut data.streams);
    let Some(value) = top.get_any(&STREAM_COUNT) else { return };
    let (count, listed) = (reader.count(value, "the number of streams", 0..=1_000_000), data.streams.len());
    if let Some(count) = count.filter(|&count| count != listed && listed > 0) {
        let message = format!("the number of streams is given as {count}, but {listed} are listed; the list is used");
        reader.report(Diagnostic::warning("stream-count", reader.span(value), message));
    }
}

/// The entries of each object in a list, or of a single object.
fn objects<'v>(reader: &mut Reader, value: Option<&'v Value<'v>>) -> Vec<Vec<(Word, &'v Value<'v>)>> {
    if let Some(Value::Object(_)) = value {
        return vec![reader.entries(value)];
    }
    reader.array(value).iter().map(|entry| reader.entries(Some(entry))).collect()
}

/// `{"label": "attribute"}`, with an optional `"type"` beside it.
fn read_names(reader: &mut Reader, mut entry: Vec<(Word, &Value)>, data: &mut Data) {
    let typed = entry.iter().position(|(key, _)| key.text.eq_ignore_ascii_case("type")).filter(|_| entry.len() == 2);
    let class = typed.and_then(|index| data::field_class(reader, entry.remove(index).1));
    for (label, value) in entry {
        let Some(name) = reader.word(value) else { continue };
        let shape =
            TypeSpec { fields: data::single_value(class.as_deref().unwrap_or("double")), ..TypeSpec::default() };
        let kind = StreamKind::Latest;
        data.streams.push(StreamSpec { name, label: Some(label.text), shape, kind, ..StreamSpec::default() });
    }
}

/// A label that is repeated, or that is another attribute's name, names nothing.
fn drop_repeated_labels(streams: &mut [StreamSpec]) {
    let mut uses: BTreeMap<String, usize> = BTreeMap::new();
    for name in streams.iter().flat_map(|stream| stream.label.iter().chain([&stream.name.text])) {
        *uses.entry(name.clone()).or_default() += 1;
    }
    for stream in streams {
        stream.label.take_if(|label| uses[label] > 1);
    }
}

fn read_rates(reader: &mut Reader, rates: Vec<(Word, &Value)>, streams: &mut [StreamSpec]) {
    let mut by_name = BTreeMap::new();
    for (index, stream) in streams.iter().enumerate() {
        by_name.extend(stream.label.iter().chain([&stream.name.text]).map(|name| (name.clone(), index)));
    }
    let mut unknown = 0;
    for (name, value) in rates {
        let Some(&index) = by_name.get(&name.text) else {
            let message = format!("a rate is given for `{}`, which is not among the attributes", name.text);
            let error = Diagnostic::error("unknown-stream", name.span, message);
            unknown += 1;
            let known = by_name.keys().map(String::as_str);
            reader.report(if unknown > MOST_SUGGESTIONS { error } else { error.suggest(&name.text, known) });
            continue;
        };
        if streams[index].rate.replace(data::read_rate(reader, value, &name.text)).is_some() {
            reader.report(Diagnostic::error("duplicate-key", name.span, format!("`{}` has two rates", name.text)));
        }
    }
}
