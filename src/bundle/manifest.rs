//! `manifest.json`, which tells the runtime of streams, bases, rules and sessions.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use serde_json::value::RawValue;

use super::names::Bolt;
use super::routes::Routing;
use super::sessions::{Base, Session, Writer};
use super::tables::{self, Table};
use super::{Bundle, fingerprint};
use crate::allocate::Model;
use crate::analyse::effects::Effect;
use crate::analyse::field_reads::{self, FieldReads};
use crate::analyse::{Analysis, RuleBase, RuleId, streams};
use crate::drl::syntax::RuleBody;
use crate::plan;
use crate::project::data::{Columns, GlobalRole, StreamKind};
use crate::project::driver::Moment;
use crate::project::{Encoding, Project};

#[derive(Serialize)]
struct Manifest<'a> {
    format: u32,
    streams: Vec<Stream<'a>>,
    bases: Vec<Base<'a>>,
    rules: Vec<Rule<'a>>,
    sessions: Vec<Session<'a>>,
    globals: Vec<Global<'a>>,
    channels: Vec<&'a str>,
    hooks: Vec<Hook<'a>>,
    inserts: Vec<Insert<'a>>,
    routing: Routing<'a>,
    /// Of the files of events.
    #[serde(skip_serializing_if = "Option::is_none")]
    encoding: Option<Encoding>,
    reads: BTreeMap<String, FieldReads>,
    zone: Zone<'a>,
    columns: &'a Columns,
    /// The simple names of the types that rules insert and that are no streams.
    derived: BTreeSet<&'a str>,
    tables: Vec<Table<'a>>,
}

#[derive(Serialize)]
struct Zone<'a> {
    name: &'a str,
    /// What may read the local calendar, so that the JVM must be in this zone.
    reader: Option<&'a str>,
    place: Option<String>,
}

/// A rule may insert this class, whose supertypes only the build can see.
#[derive(Serialize)]
struct Insert<'a> {
    rule: &'a str,
    r#type: String,
    entry_point: Option<&'a str>,
}

#[derive(Serialize)]
struct Stream<'a> {
    name: &'a str,
    r#type: &'a str,
    entry_point: Option<&'a str>,
    kind: StreamKind,
    time: Option<&'a str>,
    key: Vec<&'a str>,
    column: Option<&'a str>,
    retain: Option<i64>,
    live: bool,
    decoder: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    deserializer: Option<Deserializer<'a>>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    headers: &'a BTreeMap<String, String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    files: &'a Vec<String>,
    /// The time that the fingerprints have, if that is another.
    #[serde(skip_serializing_if = "Option::is_none")]
    hashed_time: Option<&'a str>,
}

#[derive(Serialize)]
struct Deserializer<'a> {
    class: &'a str,
    settings: &'a BTreeMap<String, String>,
}

#[derive(Serialize)]
struct Rule<'a> {
    name: &'a str,
    base: &'a str,
    package: &'a str,
    drl_name: &'a str,
    file: &'a str,
    line: usize,
    handler: &'a str,
    action: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Global<'a> {
    pub name: &'a str,
    pub r#type: &'a str,
    used: bool,
    result_used: bool,
    changed: bool,
    read_only: bool,
    role: Option<GlobalRole>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'a RawValue>,
    drain: bool,
    inserts: BTreeSet<&'a str>,
}

#[derive(Serialize)]
struct Hook<'a> {
    class: &'a str,
    at: Moment,
    every: Option<i64>,
    base: &'a str,
    handler: &'a str,
    writes: Vec<&'a str>,
}

/// Gives the manifest's text, and adds the DRL files that it names to `bundle`.
pub fn write(bundle: &mut Bundle, project: &Project, analysis: &Analysis, model: Model, bolts: &[Bolt]) -> String {
    let ids: BTreeMap<&str, RuleId> =
        analysis.rules.iter().enumerate().map(|(index, rule)| (&*rule.name, RuleId(index))).collect();
    let planned: Vec<_> = bolts.iter().flat_map(|bolt| bolt.sessions).collect();
    let (tables, blind) = (tables::write(bundle, project), fingerprint::without_jars(project, analysis));
    let hashed = blind.as_ref().unwrap_or(analysis);
    let mut writer = Writer::new(project, analysis, hashed, bundle);
    plan::json(&Manifest {
        format: 1,
        streams: analysis.streams.list.iter().zip(&hashed.streams.list).map(stream).collect(),
        bases: writer.bases(),
        rules: rules(project, analysis),
        sessions: writer.sessions(bolts, model, &ids),
        globals: globals(analysis),
        channels: channels(analysis),
        hooks: analysis.bases.iter().flat_map(|base| hooks(analysis, base)).collect(),
        inserts: inserts(analysis),
        routing: Routing::of(analysis, model, &planned, &ids),
        encoding: project.encodings.events,
        reads: field_reads::of(project, analysis),
        zone: zone(project, analysis),
        columns: &project.data.columns,
        derived: analysis.derived_types(),
        tables,
    })
}

fn zone<'a>(project: &Project, analysis: &'a Analysis) -> Zone<'a> {
    let reading = analysis.calendar.as_ref();
    Zone {
        name: project.data.zone.clone().unwrap_or_default().name,
        reader: reading.map(|reading| reading.what.as_str()),
        place: reading.and_then(|reading| reading.span).map(|span| project.sources.place(span)),
    }
}

fn stream<'a>((stream, hashed): (&'a streams::Stream, &'a streams::Stream)) -> Stream<'a> {
    let deserializer = stream.deserializer.as_ref().zip(stream.spec.deserializer.as_ref());
    Stream {
        name: stream.name(),
        r#type: &stream.class_name,
        entry_point: stream.facts.entry.name(),
        kind: stream.spec.kind,
        time: stream.time.as_deref(),
        key: stream.spec.key.iter().map(|key| key.text.as_str()).collect(),
        column: stream.spec.column.as_deref(),
        retain: stream.spec.retain,
        live: stream.spec.is_live,
        decoder: stream.decoder.as_deref(),
        deserializer: deserializer.map(|(class, spec)| Deserializer { class, settings: &spec.settings }),
        headers: &stream.spec.headers,
        files: &stream.spec.files,
        hashed_time: hashed.time.as_deref().filter(|_| hashed.time != stream.time),
    }
}

fn rules<'a>(project: &'a Project, analysis: &'a Analysis) -> Vec<Rule<'a>> {
    let files = analysis.bases.iter().flat_map(|base| base.settings.rule_files(project));
    let rules = analysis.rules.iter().zip(files.flat_map(|file| &file.rules)).map(|(rule, written)| Rule {
        name: &rule.name,
        base: &analysis.bases[rule.base].settings.name,
        package: &rule.package,
        drl_name: &written.name.text,
        file: &project.sources.file(rule.span.file).path,
        line: project.sources.line(rule.span),
        handler: &analysis.handlers[rule.handler.0].name,
        action: if let RuleBody::Shorthand { action, .. } = &written.body { Some(action) } else { None },
    });
    rules.collect()
}

/// One for each name, with what any base does to it.
pub fn globals(analysis: &Analysis) -> Vec<Global<'_>> {
    let raw = |json| serde_json::from_str(json).expect("it was written as JSON");
    let mut all = BTreeMap::new();
    for RuleBase { globals, types, driver, .. } in &analysis.bases {
        for (name, class, global) in globals.declared() {
            let entry = all.entry(name).or_insert_with(|| Global {
                name,
                r#type: &types[class].name,
                used: false,
                result_used: false,
                changed: false,
                read_only: global.spec.read_only,
                role: global.spec.role,
                value: global.spec.value.as_deref().map(raw),
                drain: global.spec.drain,
                inserts: BTreeSet::new(),
            });
            entry.used |= global.is_mentioned;
            entry.result_used |= !global.readers.is_empty();
            entry.changed |= !global.changers.is_empty();
            let inserted = driver.inserts.get(name).into_iter().flatten();
            entry.inserts.extend(inserted.map(|&class| types[class].name.as_str()));
        }
    }
    all.into_values().collect()
}

fn hooks<'a>(analysis: &'a Analysis, base: &'a RuleBase) -> impl Iterator<Item = Hook<'a>> {
    let handler = base.hooked.map(|rule| analysis.rules[base.in_project(rule).0].handler);
    base.driver.hooks.iter().filter_map(move |hook| {
        Some(Hook {
            class: &hook.class,
            at: hook.at,
            every: hook.every,
            base: &base.settings.name,
            handler: &analysis.handlers[handler?.0].name,
            writes: hook.writes.iter().map(|&class| base.types[class].name.as_str()).collect(),
        })
    })
}

fn inserts(analysis: &Analysis) -> Vec<Insert<'_>> {
    let mut inserts = Vec::new();
    for rule in &analysis.rules {
        let RuleBase { types, packages, .. } = &analysis.bases[rule.base];
        for facts in rule.effects.inserted().filter(|facts| types.unknown_ancestor(facts.class).is_some()) {
            for class in types.spellings(packages[&rule.package], facts.class) {
                inserts.push(Insert { rule: &rule.name, r#type: class, entry_point: facts.entry.name() });
            }
        }
    }
    inserts
}

pub fn channels(analysis: &Analysis) -> Vec<&str> {
    let effects = analysis.rules.iter().flat_map(|rule| rule.effects.all.keys());
    let names =
        effects.filter_map(|effect| if let Effect::Channel(name) = effect { Some(name.as_str()) } else { None });
    let listed = analysis.bases.iter().flat_map(|base| base.settings.kmodule.channels.keys());
    names.chain(listed.map(String::as_str)).collect::<BTreeSet<_>>().into_iter().collect()
}
