//! DRL that declares the streams whose classes come from `data.json`, and makes them known to the user's packages.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use crate::analyse::Analysis;
use crate::analyse::jdk::simple_name;
use crate::analyse::streams::{GENERATED_PACKAGE, Stream};
use crate::analyse::types::{Provenance, TypeId};
use crate::drl::duration;
use crate::project::data::StreamKind;

pub struct Generated {
    /// Tells the files apart.
    pub name: String,
    pub text: String,
    /// The file is left out if this class turns out to be in a jar.
    pub unless_class: Option<String>,
}

pub fn generate(analysis: &Analysis) -> Vec<Generated> {
    let mut files: BTreeMap<String, Generated> = BTreeMap::new();
    let mut declared = BTreeSet::new();
    let mut append = |package: &str, unless_class: Option<&String>, line: String| {
        let name = unless_class.map_or(package, String::as_str).to_owned();
        let header = format!("// Generated from data.json.\npackage {package};\n\n");
        let file = Generated { name: name.clone(), text: header, unless_class: unless_class.cloned() };
        files.entry(name).or_insert(file).text.push_str(&line);
    };
    for stream in
        analysis.streams.list.iter().filter(|stream| stream.declares_class && declared.insert(&stream.class_name))
    {
        let package = stream.class_name.rsplit_once('.').map_or(GENERATED_PACKAGE, |(package, _)| package);
        let may_exist = analysis.types[stream.facts.class].provenance != Provenance::Generated;
        append(package, may_exist.then_some(&stream.class_name), declaration(analysis, stream));
    }
    for (package, &scope) in &analysis.packages {
        for (written, &class) in analysis.types.resolved_in(scope) {
            let name = &analysis.types[class].name;
            let is_imported = analysis.types.qualify(scope, written).is_some();
            if declared.contains(name)
                && !written.contains('.')
                && !is_imported
                && *name != format!("{package}.{written}")
            {
                append(package, None, format!("import {name};\n"));
            }
        }
    }
    files.into_values().collect()
}

fn declaration(analysis: &Analysis, stream: &Stream) -> String {
    let (types, class) = (&analysis.types, stream.facts.class);
    let mut text = format!("declare {}", simple_name(&stream.class_name));
    let supertype = types[class].supertypes.iter().find(|&&supertype| types[supertype].provenance != Provenance::Jdk);
    if let Some(&supertype) = supertype {
        let _ = write!(text, " extends {}", types[supertype].name);
    }
    // Streams may share a class; it is an event if any of them has events.
    let mut sharing = analysis.streams.list.iter().filter(|other| types[class].is_event && other.facts.class == class);
    if let Some(events) = sharing.find(|other| other.spec.kind == StreamKind::Events) {
        text.push_str(" @role(event)");
        let holds_time = |field: TypeId| {
            matches!(types.simple_name(field), "long" | "Long" | "Date" | "Instant" | "ZonedDateTime" | "LocalDateTime")
        };
        if let Some(time) =
            events.time.as_ref().filter(|time| types.field(class, time).is_some_and(|field| holds_time(field.class)))
        {
            let _ = write!(text, " @timestamp({time})");
        }
        if let Some((length, _)) = events.spec.shape.expires {
            let _ = write!(text, " @expires({})", duration::format(length));
        }
    }
    for (name, written) in stream
        .spec
        .shape
        .fields
        .iter()
        .filter(|(name, _)| supertype.is_none_or(|&above| types.field(above, name).is_none()))
    {
        let known = types.field(class, name).map(|field| types[field.class].name.trim_start_matches("java.lang."));
        let _ = write!(text, "\n  {name} : {}", known.unwrap_or(written));
    }
    text + "\nend\n\n"
}
