//! Edits of `data.json`. Streams that the rules only imply are listed first, since a list must be whole.

use std::collections::BTreeMap;

use jsonc_parser::cst::{CstNode, CstObject};
use serde_json::Value;

use super::Outcome;
use super::document::{self, Documents, as_object, name_of, row, text_of, verbatim};
use crate::analyse::Analysis;
use crate::analyse::streams::Stream;
use crate::analyse::types::Provenance;
use crate::project::data::{StreamKind, StreamSpec};
use crate::project::{Files, Project, paper};

pub(super) const HOME: &str = "data.json";

/// What `type` must say for the stream to keep its class under any name.
fn class_of(analysis: &Analysis, stream: &Stream) -> String {
    let (types, class) = (analysis.types_of(stream), stream.facts.class);
    // The package of such a class may be a guess, which must not be written down as a fact.
    let is_guessed =
        matches!(types[class].provenance, Provenance::Unseen | Provenance::Generated) && !types[class].is_outlined;
    if is_guessed { types.simple_name(class).to_owned() } else { stream.class_name.clone() }
}

/// The keys that list a stream which the rules imply.
fn implied(analysis: &Analysis, stream: &Stream) -> Vec<(&'static str, Value)> {
    let StreamSpec { kind, shape, entry_point, .. } = &stream.spec;
    let class = Some(class_of(analysis, stream)).filter(|class| class != stream.name() && shape.fields.is_empty());
    let fields = shape.fields.iter().map(|(name, class)| (name.clone(), Value::from(&**class)));
    vec![
        ("name", stream.name().into()),
        ("type", class.into()),
        ("entry_point", entry_point.clone().into()),
        ("kind", (*kind == StreamKind::Latest).then_some("latest").into()),
        ("fields", if shape.fields.is_empty() { Value::Null } else { Value::Object(fields.collect()) }),
    ]
}

fn analysed(files: &Files) -> Analysis {
    Analysis::of(&Project::read(files))
}

fn entries(documents: &Documents) -> BTreeMap<String, CstNode> {
    documents.entries("streams").into_iter().filter_map(|entry| Some((name_of(&entry)?, entry))).collect()
}

/// The streams of a project, by name, ready to be changed.
pub struct Listed {
    entries: BTreeMap<String, CstNode>,
    /// The paper's attributes, with their labels.
    attributes: BTreeMap<String, Option<String>>,
    /// The objects that hold the attributes' rates, by name or label.
    rate_holders: BTreeMap<String, CstObject>,
    rates: BTreeMap<String, f64>,
}

impl Listed {
    pub fn of(documents: &mut Documents, files: &Files) -> Outcome<Self> {
        let mut specs = Project::read(&super::settings_of(files)).data.streams;
        if specs.is_empty() {
            let analysis = analysed(files);
            if analysis.has_errors() {
                return Err("the streams are worked out from the rules, so mend the errors first".to_owned());
            }
            let rows = analysis.streams.list.iter().map(|stream| row(&implied(&analysis, stream)));
            documents.append("streams", HOME, rows.collect());
            specs = analysis.streams.list.into_iter().map(|stream| stream.spec).collect();
        }
        let entries = entries(documents);
        let attributes = specs.iter().filter(|spec| !entries.contains_key(&spec.name.text));
        let attributes = attributes.map(|spec| (spec.name.text.clone(), spec.label.clone())).collect();
        let flowing = specs.iter().filter(|spec| spec.kind != StreamKind::Reference);
        let rates = flowing.map(|spec| (spec.name.text.clone(), spec.rate.unwrap_or(1.0))).collect();
        let given = documents.find(&paper::RATES).and_then(|rates| rates.value());
        let holders = given.into_iter().flat_map(|value| value.children().into_iter().chain([value]));
        let rate_holders = holders.filter_map(|holder| holder.as_object()).flat_map(|holder| {
            holder.properties().into_iter().filter_map(move |rate| Some((rate.decoded_name()?, holder.clone())))
        });
        Ok(Self { entries, attributes, rate_holders: rate_holders.collect(), rates })
    }

    pub fn add(&mut self, documents: &mut Documents, rows: Vec<String>) {
        if !rows.is_empty() {
            documents.append("streams", HOME, rows);
            self.entries = entries(documents);
        }
    }

    pub fn is_attribute(&self, stream: &str) -> bool {
        self.attributes.contains_key(stream)
    }

    pub fn object(&mut self, stream: &str) -> Outcome<CstObject> {
        if self.is_attribute(stream) {
            return Err(format!(
                "`{stream}` is in the paper's spelling, where only its rate can be set; edit the JSON"
            ));
        }
        let object =
            self.entries.get(stream).and_then(as_object).ok_or_else(|| format!("there is no stream `{stream}`"))?;
        self.entries.insert(stream.to_owned(), object.clone().into());
        Ok(object)
    }

    pub fn set_rate(&mut self, documents: &mut Documents, stream: &str, rate: &Value) -> Outcome {
        let Some(label) = self.attributes.get(stream) else {
            document::set(&self.object(stream)?, "rate", rate);
            return Ok(());
        };
        let rates = documents.find(&paper::RATES);
        let rates = rates.unwrap_or_else(|| documents.file(HOME).append(paper::RATES[0], Vec::<bool>::new().into()));
        let mut keys = [Some(stream), label.as_deref()].into_iter().flatten();
        let given = keys.find_map(|key| Some((key, self.rate_holders.get(key)?.clone())));
        match given.or_else(|| Some((stream, rates.object_value()?))) {
            Some((key, object)) => document::set(&object, key, rate),
            None => _ = rates.array_value_or_set().append(verbatim(row(&[(stream, rate.clone())]))),
        }
        Ok(())
    }
}

pub(super) fn set(documents: &mut Documents, files: &Files, stream: &str, key: &str, value: Value) -> Outcome {
    let mut listed = Listed::of(documents, files)?;
    if key == "rate" {
        return listed.set_rate(documents, stream, &value);
    }
    let object = listed.object(stream)?;
    if key == "name" && value != stream && object.get("type").is_none() {
        let analysis = analysed(files);
        let class = analysis.streams.by_name.get(stream).map(|id| class_of(&analysis, &analysis.streams.list[id.0]));
        document::set(&object, "type", &class.into());
    }
    match key {
        "name" => rename_in_bases(documents, stream, &value),
        "kind" if value != "reference" => document::set(&object, "live", &Value::Null),
        _ => {}
    }
    document::set(&object, key, &value);
    Ok(())
}

/// Has the bases that list a stream follow its new name.
fn rename_in_bases(documents: &Documents, old: &str, new: &Value) {
    let lists = documents.entries("bases").into_iter().filter_map(|base| base.as_object()?.array_value("streams"));
    let mentions = lists.flat_map(|list| list.elements()).filter(|name| text_of(name).as_deref() == Some(old));
    for name in mentions.filter_map(|name| name.as_string_lit()) {
        name.replace_with(verbatim(new.to_string()));
    }
}

pub(super) fn add(documents: &mut Documents, files: &Files, name: &str) -> Outcome {
    Listed::of(documents, files)?.add(documents, vec![row(&[("name", name.into()), ("rate", 1.into())])]);
    Ok(())
}

pub(super) fn remove(documents: &mut Documents, files: &Files, stream: &str) -> Outcome {
    Listed::of(documents, files)?.object(stream).map(CstObject::remove)
}

/// Multiplies the rate of one stream, or of all.
pub(super) fn scale(documents: &mut Documents, files: &Files, only: Option<&str>, factor: f64) -> Outcome {
    if !factor.is_finite() {
        return Err("a rate can only be multiplied by a number".to_owned());
    }
    let mut listed = Listed::of(documents, files)?;
    let mut rates = std::mem::take(&mut listed.rates);
    if let Some(only) = only {
        rates.retain(|name, _| name == only);
        if rates.is_empty() {
            return Err(format!("there is no stream of events named `{only}`"));
        }
    }
    // Rounding keeps 0.1 times 3 from being written with seventeen digits.
    let scaled = |rate: f64| format!("{:.11e}", (rate * factor).min(f64::MAX)).parse::<f64>().ok();
    rates.into_iter().try_for_each(|(name, rate)| listed.set_rate(documents, &name, &scaled(rate).into()))
}
