//! `manifest.json`, which tells the runtime of streams, rules and sessions, and the DRL files that it lists.

use std::collections::BTreeMap;

use serde::Serialize;

use super::declarations;
use super::names::{self, Bolt};
use super::routes::Routing;
use super::rules::{Cutter, Part};
use crate::allocate::Model;
use crate::analyse::effects::Effect;
use crate::analyse::{Analysis, RuleId};
use crate::drl::syntax::RuleBody;
use crate::plan;
use crate::project::Project;
use crate::project::data::{GlobalRole, StreamKind};

#[derive(Serialize)]
struct Manifest<'a> {
    format: u32,
    streams: Vec<Stream<'a>>,
    files: Vec<File>,
    rules: Vec<Rule<'a>>,
    sessions: Vec<Session<'a>>,
    globals: Vec<Global<'a>>,
    channels: Vec<&'a str>,
    inserts: Vec<Insert<'a>>,
    routing: Routing<'a>,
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
    key: Option<&'a str>,
    column: Option<&'a str>,
}

#[derive(Clone, Serialize)]
struct File {
    resource: String,
    /// The user's name for it.
    path: String,
    unless_class: Option<String>,
}

#[derive(Serialize)]
struct Rule<'a> {
    name: &'a str,
    package: &'a str,
    drl_name: &'a str,
    file: &'a str,
    line: usize,
    handler: &'a str,
    action: Option<&'a str>,
}

#[derive(Serialize)]
struct Session<'a> {
    id: &'a str,
    machine: &'a str,
    core: usize,
    bolt: &'a str,
    rules: &'a [String],
    streams: &'a [String],
    files: Vec<File>,
}

#[derive(Serialize)]
struct Global<'a> {
    name: &'a str,
    r#type: &'a str,
    used: bool,
    result_used: bool,
    changed: bool,
    read_only: bool,
    role: Option<GlobalRole>,
}

/// Gives the manifest's text, and hands each DRL file to `emit` with its path beside the manifest.
pub fn write(
    project: &Project,
    analysis: &Analysis,
    model: Model,
    bolts: &[Bolt],
    emit: &mut dyn FnMut(&str, String),
) -> String {
    let mut file = |resource: String, path: &str, text: String, unless_class: Option<String>| {
        emit(&resource, text);
        File { resource, path: path.to_owned(), unless_class }
    };
    let generated = declarations::generate(analysis);
    let generated_paths: Vec<String> = generated.iter().map(|file| format!("streams/{}.drl", file.name)).collect();
    let generated: Vec<File> = (generated.into_iter().zip(names::plain_paths(generated_paths.iter())))
        .map(|(generated, resource)| file(resource.clone(), &resource, generated.text, generated.unless_class))
        .collect();

    let paths = || project.rule_files.iter().map(|file| &project.sources.file(file.file).path);
    let cutters: Vec<_> = cutters(project, analysis).zip(paths().zip(names::plain_paths(paths()))).collect();
    let whole =
        cutters.iter().map(|(cutter, (path, plain))| file(format!("rules/{plain}"), path, cutter.whole(), None));
    let files = whole.chain(generated.iter().cloned()).collect();

    let ids: BTreeMap<&str, RuleId> =
        analysis.rules.iter().enumerate().map(|(index, rule)| (&*rule.name, RuleId(index))).collect();
    let (mut sessions, mut cut_files) = (Vec::new(), BTreeMap::new());
    for Bolt { id, machine, sessions: planned, .. } in bolts {
        for plan::Session { id: own_id, core, rules, streams, shard } in *planned {
            // The shards of a group share their files. No bolt's id has a hyphen.
            let folder = shard.as_ref().map_or(id.clone(), |shard| format!("shards-{}", shard.group));
            let files: &Vec<File> = cut_files.entry(folder).or_insert_with_key(|folder| {
                let own = rules.iter().map(|name| ids[name.as_str()]);
                let lending =
                    own.clone().flat_map(|rule| &analysis.rules[rule.0].ancestors).map(|&rule| (rule, Part::Lends));
                let kept: BTreeMap<RuleId, Part> = lending.chain(own.map(|rule| (rule, Part::Runs))).collect();
                let cuts = cutters.iter().filter_map(|(cutter, (path, plain))| {
                    Some(file(format!("sessions/{folder}/{plain}"), path, cutter.cut(&kept)?, None))
                });
                cuts.chain(generated.iter().cloned()).collect()
            });
            let files = files.clone();
            sessions.push(Session { id: own_id, machine: &machine.name, core: *core, bolt: id, rules, streams, files });
        }
    }
    let planned: Vec<_> = bolts.iter().flat_map(|bolt| bolt.sessions).collect();
    let (streams, rules, globals) = (streams(analysis), rules(project, analysis), globals(analysis));
    plan::json(&Manifest {
        format: 1,
        streams,
        files,
        rules,
        sessions,
        globals,
        channels: channels(analysis),
        inserts: inserts(analysis),
        routing: Routing::of(analysis, model, &planned, &ids),
    })
}

fn cutters<'a>(project: &'a Project, analysis: &'a Analysis) -> impl Iterator<Item = Cutter<'a>> {
    project.rule_files.iter().scan(0, move |next, file| {
        let first = RuleId(std::mem::replace(next, *next + file.rules.len()));
        Some(Cutter { analysis, file, text: &project.sources.file(file.file).text, first })
    })
}

fn streams(analysis: &Analysis) -> Vec<Stream<'_>> {
    let streams = analysis.streams.list.iter().map(|stream| Stream {
        name: stream.name(),
        r#type: &stream.class_name,
        entry_point: stream.facts.entry.name(),
        kind: stream.spec.kind,
        time: stream.time.as_deref(),
        key: stream.spec.key.first().map(|key| key.text.as_str()),
        column: stream.spec.column.as_deref(),
    });
    streams.collect()
}

fn rules<'a>(project: &'a Project, analysis: &'a Analysis) -> Vec<Rule<'a>> {
    let written = project.rule_files.iter().flat_map(|file| &file.rules);
    let rules = analysis.rules.iter().zip(written).map(|(rule, written)| Rule {
        name: &rule.name,
        package: &rule.package,
        drl_name: &written.name.text,
        file: &project.sources.file(rule.span.file).path,
        line: project.sources.line(rule.span),
        handler: &analysis.handlers[rule.handler.0].name,
        action: if let RuleBody::Shorthand { action, .. } = &written.body { Some(action) } else { None },
    });
    rules.collect()
}

fn globals(analysis: &Analysis) -> Vec<Global<'_>> {
    let globals = analysis.globals.declared().map(|(name, class, global)| Global {
        name,
        r#type: &analysis.types[class].name,
        used: global.is_mentioned,
        result_used: !global.readers.is_empty(),
        changed: !global.changers.is_empty(),
        read_only: global.spec.read_only,
        role: global.spec.role,
    });
    globals.collect()
}

fn inserts(analysis: &Analysis) -> Vec<Insert<'_>> {
    let mut inserts = Vec::new();
    for rule in &analysis.rules {
        for facts in rule.effects.inserted().filter(|facts| analysis.types.unknown_ancestor(facts.class).is_some()) {
            let spellings = analysis.types.spellings(analysis.packages[&rule.package], facts.class).into_iter();
            inserts.extend(spellings.map(|class| Insert {
                rule: &rule.name,
                r#type: class,
                entry_point: facts.entry.name(),
            }));
        }
    }
    inserts
}

pub fn channels(analysis: &Analysis) -> Vec<&str> {
    let effects = analysis.rules.iter().flat_map(|rule| rule.effects.all.keys());
    let names =
        effects.filter_map(|effect| if let Effect::Channel(name) = effect { Some(name.as_str()) } else { None });
    names.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
}
