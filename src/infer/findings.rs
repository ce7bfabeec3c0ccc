//! Writes what the samples showed into `data.json`. Measured figures replace earlier ones; all else that is there stays.

use jsonc_parser::cst::{CstInputValue, CstObject};
use serde_json::{Value, json};

use super::period::Period;
use super::shape::Shape;
use super::stream::Seen;
use super::tally::{Place, Tally, rounded};
use super::{Found, Inferred, Remark, Sampler};
use crate::diagnostic::{nearest, some_of};
use crate::edit::document::{self, Documents, one_line, put, row, verbatim};
use crate::edit::streams::Listed;
use crate::project::data::StreamKind;
use crate::project::java_names::is_field_name;
use crate::project::{Encoding, paper};

pub fn write(sampler: &Sampler) -> Result<Inferred, String> {
    let mut documents = Documents::read(&sampler.files, &sampler.project)?;
    let mut listed = Listed::of(&mut documents, &sampler.files)?;
    let new =
        sampler.streams.iter().filter(|(name, seen)| seen.records > 0 && !sampler.known.streams.contains_key(*name));
    listed.add(&mut documents, new.map(|(name, _)| row(&[("name", json!(name))])).collect());
    let (mut streams, mut remarks) = (Vec::new(), sampler.remarks.clone());
    let unknown = Shape::default();
    for (name, seen) in sampler.streams.iter().filter(|(_, seen)| seen.records > 0) {
        let shape = sampler.known.streams.get(name).unwrap_or(&unknown);
        let mut stream = Finding { sampler, name, seen, shape, remarks: &mut remarks };
        let rate = stream.rate();
        if !listed.is_attribute(name) {
            stream.describe(&listed.object(name)?, rate);
        } else if rate.is_some() {
            listed.set_rate(&mut documents, name, &rate.into())?;
        }
        streams.push(Found { name: name.clone(), events: seen.records, rate });
    }
    let is_absent = |name: &&str| {
        let is_unseen = sampler.streams.get(*name).is_none_or(|seen| seen.records == 0 && !seen.is_passed_over);
        is_unseen && !sampler.known.unreadable.contains(*name)
    };
    let absent: Vec<&str> = sampler.known.streams.keys().map(String::as_str).filter(is_absent).collect();
    if !absent.is_empty() {
        let message = format!("the samples hold nothing of {}", some_of(&absent));
        remarks.push(Remark { file: None, ..Remark::warning("unsampled-stream", "", None, message) });
    }
    // A run must read the events as they were read here.
    let mut encodings = sampler.project.encodings;
    if let Some(stated) = sampler.stated.encoding.filter(|&one| one != encodings.events.unwrap_or(Encoding::UTF_8)) {
        encodings.events = Some(stated);
        document::set(&documents.holder("encoding", "data.json"), "encoding", &encodings.to_json());
    }
    remarks.extend(lateness(sampler, &mut documents));
    let keys = ["streams", paper::NAMES[0], paper::NAMES[1]];
    let (path, text) = documents.text_with(&keys).ok_or("data.json cannot be read; mend it first")?;
    Ok(Inferred { path, text, streams, remarks })
}

/// A sample is short, so it allows twice what that shows, and no less than a run does without one.
fn lateness(sampler: &Sampler, documents: &mut Documents) -> Option<Remark> {
    const LEAST_SECONDS: i64 = 5;
    const MOST_MILLIS: i64 = 300_000;
    let worst = sampler.samples.iter().max_by_key(|sample| sample.period.lateness)?;
    let millis = Some(worst.period.lateness).filter(|&millis| millis > 0)?;
    let message = format!("records come up to {} s after newer ones", rounded(millis as f64 / 1000.0, 3));
    let note = |message: String| Remark::note("lateness", &worst.name, None, message);
    if millis > MOST_MILLIS {
        let help = "sort the file by time; if topics are as late, set `lateness`, which delays every detection";
        return Some(note(message).help(help));
    }
    let seconds = ((2 * millis + 999) / 1000).max(LEAST_SECONDS);
    document::set(&documents.holder("lateness", "data.json"), "lateness", &json!(format!("{seconds}s")));
    Some(
        note(format!("{message}, so `lateness` is set to {seconds}s"))
            .help(&format!("that is for topics; give a run on this file --lateness {seconds}s")),
    )
}

struct Finding<'a> {
    sampler: &'a Sampler,
    name: &'a str,
    seen: &'a Seen,
    shape: &'a Shape,
    remarks: &'a mut Vec<Remark>,
}

impl Finding<'_> {
    fn warn(&mut self, code: &str, (file, line): Place, message: String, help: &str) {
        self.remarks.push(Remark::warning(code, &self.sampler.samples[file].name, Some(line), message).help(help));
    }

    fn rate(&mut self) -> Option<f64> {
        let Self { sampler, name, seen, .. } = *self;
        if !seen.is_timed {
            return None;
        }
        let own = Period::seconds(seen.files.iter().map(|&file| sampler.samples[file].period));
        let seconds = if own > 0.0 { own } else { Period::seconds(sampler.samples.iter().map(|file| file.period)) };
        if seconds <= 0.0 {
            let message = format!("the sample of `{name}` covers no time, so it gives no rate");
            self.warn("no-rate", seen.first, message, "use a longer sample");
        }
        (seconds > 0.0).then(|| rounded(seen.records as f64 / seconds, 4))
    }

    fn describe(&mut self, entry: &CstObject, rate: Option<f64>) {
        let Self { sampler, name, seen, shape, .. } = *self;
        entry.ensure_multiline();
        let is_new = !sampler.known.streams.contains_key(name);
        if is_new && sampler.known.has_rules {
            let help = "name the file, or \"@stream\", after the type that the rules read";
            let near = nearest(name, sampler.known.streams.keys().map(String::as_str));
            let message = format!("the project had no stream `{name}`, so it is added");
            self.warn(
                "new-stream",
                seen.first,
                message,
                &near.map_or(help.to_owned(), |near| format!("did you mean `{near}`?")),
            );
        }
        if !seen.is_timed && (shape.is_event || shape.kind == StreamKind::Latest) {
            let message = format!("the records of `{name}` have no time, so a run would reject them");
            self.warn("no-rate", seen.first, message, "name the field that holds it as the stream's `time`");
        } else if !seen.is_timed && entry.get("kind").is_none() {
            document::set(entry, "kind", &json!("reference"));
            let message = format!("the records of `{name}` have no time, so they are taken for reference facts");
            self.remarks.push(Remark::note("assumed-kind", &sampler.samples[seen.first.0].name, None, message));
        } else if is_new && seen.is_one_cell {
            document::set(entry, "kind", &json!("latest"));
        }
        if rate.is_some() {
            document::set(entry, "rate", &rate.into());
        }
        let time = seen.time.as_deref().filter(|time| *time != shape.time.as_deref().unwrap_or("time"));
        if time.is_some() && entry.get("time").is_none() {
            document::set(entry, "time", &time.into());
        }
        let has_class = !shape.fields.is_empty() || shape.may_be_in_a_jar;
        if !has_class {
            self.declare(entry);
        }
        self.check_records();
        let shares = |tally: &Tally| {
            Some(tally.shares(seen.records)).filter(|shares| !shares.is_empty()).map(|shares| json!(shares))
        };
        self.set_by_field(entry, "shares", &shares);
        self.set_by_field(entry, "distinct", &|tally| tally.distinct().map(Value::from));
        self.set_by_field(entry, "quantiles", &|tally| tally.quantiles().map(Value::from));
        let by_text = seen.groups.quantiles().into_iter().map(|(text, groups)| {
            let lines = groups.into_iter().map(|(value, fields)| (value, verbatim(one_line(&json!(fields)))));
            (text.to_owned(), CstInputValue::Object(lines.collect()))
        });
        self.set_lines(entry, "quantiles_by", by_text);
    }

    fn check_records(&mut self) {
        let Self { name, seen, shape, .. } = *self;
        let help = "a run rejects a record whose value does not fit its field";
        for (field, tally) in &seen.fields {
            if let Some((count, place)) = tally.misfits() {
                let message = format!("`{field}` is of another type than usual in {count} of the records of `{name}`");
                self.warn("mixed-types", place, message, help);
            }
        }
        for field in shape.primitives.iter().filter(|&field| ![&seen.time, &shape.time].contains(&&Some(field.clone())))
        {
            let missing = seen.records - seen.fields.get(field).map_or(0, Tally::cells);
            if missing > 0 && !seen.has_more_fields {
                let message = format!("`{field}` is missing in {missing} of the {} records of `{name}`", seen.records);
                let help = "a run rejects them, unless the field has an initial value or a type that can be null";
                self.warn("missing-field", seen.first, message, help);
            }
        }
        let is_filled = |field: &str| {
            let parts = format!("{field}.");
            seen.fields.contains_key(field)
                || seen.fields.range(parts.clone()..).next().is_some_and(|(own, _)| own.starts_with(&parts))
        };
        let is_unfilled = |field: &&str| {
            !is_filled(field)
                && field.rsplit_once('.').is_none_or(|(outer, _)| is_filled(outer))
                && ![&seen.time, &shape.time].iter().any(|time| time.as_deref() == Some(field))
        };
        let unfilled: Vec<&str> = shape.named.iter().map(String::as_str).filter(is_unfilled).collect();
        if !unfilled.is_empty() && !seen.has_more_fields {
            let message = format!("rules read {} of `{name}`, which no record fills", some_of(&unfilled));
            let help = "name its key or column as the field, or give the field a @JsonAlias";
            self.warn("unfilled-field", seen.first, message, help);
        }
        if let Some((count, place)) = seen.untimed {
            let message = format!("`{name}` begins with records that have no time; these {count} are left out");
            self.warn("rejected-records", place, message, "a run rejects them too");
        }
        if seen.has_more_fields {
            let message = format!("`{name}` has more fields, or longer names, than are followed");
            self.warn("unused-field", seen.first, message, "list those that the rules need as its `fields`");
        }
    }

    /// Gives the `fields` from which the bundle declares the class.
    fn declare(&mut self, entry: &CstObject) {
        let Self { name, seen, shape, .. } = *self;
        let time = seen.time.as_deref().or(shape.time.as_deref()).unwrap_or("time");
        let outer = seen.fields.iter().filter(|(path, _)| !path.contains('.') && *path != time);
        let (named, unnamed): (Vec<_>, Vec<_>) = outer.partition(|(path, _)| is_field_name(path));
        // A measure that happens to be whole throughout the sample may not stay so.
        let classes =
            named.into_iter().map(|(path, tally)| (&**path, json!(tally.class(seen.records, path == "value"))));
        let time = (seen.is_timed && is_field_name(time)).then(|| (time, json!("long")));
        put(entry, "fields", verbatim(row(&time.into_iter().chain(classes).collect::<Vec<_>>())));
        if !unnamed.is_empty() {
            let keys: Vec<&str> = unnamed.iter().map(|(path, _)| path.as_str()).collect();
            let message = format!("{} cannot name a field of `{name}` in Java", some_of(&keys));
            self.warn("unused-field", seen.first, message, "rename it in the events, if the rules need it");
        }
    }

    fn set_by_field(&self, entry: &CstObject, key: &str, figure: &dyn Fn(&Tally) -> Option<Value>) {
        let line = |(field, tally): (&String, _)| Some((field.clone(), verbatim(one_line(&figure(tally)?))));
        self.set_lines(entry, key, self.seen.fields.iter().filter_map(line));
    }

    /// One line for each field. What is said of fields that the sample lacks is kept.
    fn set_lines(&self, entry: &CstObject, key: &str, found: impl Iterator<Item = (String, CstInputValue)>) {
        let earlier = entry.object_value(key).into_iter().flat_map(|object| object.properties());
        let earlier = earlier.filter_map(|property| Some((property.decoded_name()?, property.value()?.to_string())));
        let kept = earlier.filter(|(field, _)| !self.seen.fields.contains_key(field));
        let lines: Vec<_> = kept.map(|(field, json)| (field, verbatim(json))).chain(found).collect();
        if lines.is_empty() {
            document::set(entry, key, &Value::Null)
        } else {
            put(entry, key, CstInputValue::Object(lines))
        }
    }
}
