//! The manifest's `bases` and `sessions`, with the DRL files of each.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::fingerprint::{self, Digest};
use super::keys::BaseKeys;
use super::kmodule::Kmodule;
use super::names::{self, Bolt};
use super::rules::{Cutter, Part};
use super::{Bundle, RESOURCES, declarations};
use crate::allocate::Model;
use crate::analyse::recovery::{History, Recovery, Way};
use crate::analyse::{Analysis, Party, RuleBase, RuleId};
use crate::plan;
use crate::project::{Project, extension};

#[derive(Clone, Serialize)]
pub struct File {
    resource: String,
    /// The user's name for it.
    path: String,
    unless_class: Option<String>,
}

#[derive(Serialize)]
pub struct Base<'a> {
    name: &'a str,
    files: Vec<File>,
    /// Absent for all.
    streams: Option<Vec<&'a str>>,
    per_event: bool,
    cloud: bool,
    equality: bool,
    focus: Vec<&'a str>,
    outputs: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    kmodule: Option<Kmodule<'a>>,
    #[serde(flatten)]
    keys: BaseKeys<'a>,
}

#[derive(Serialize)]
pub struct Session<'a> {
    id: &'a str,
    machine: &'a str,
    core: usize,
    bolt: &'a str,
    base: &'a str,
    rules: &'a [String],
    streams: &'a [String],
    #[serde(flatten)]
    contents: Contents<'a>,
    fingerprint: String,
}

/// What the shards of a group have in common.
#[derive(Clone, Serialize)]
struct Contents<'a> {
    files: Vec<File>,
    /// Indexes into the manifest's hooks.
    hooks: Vec<usize>,
    history: Option<History>,
    /// It is recovered by replay, since a restored snapshot could differ.
    replay: bool,
    unbounded: Vec<Cause<'a>>,
    /// What it loses in any handover.
    unsaved: Vec<Cause<'a>>,
    #[serde(skip)]
    digest: Digest,
}

#[derive(Clone, Serialize)]
struct Cause<'a> {
    rule: &'a str,
    reason: String,
}

/// A base's rule files, each with its own path and a plain one, and the files generated for it.
struct Sources<'a> {
    cutters: Vec<(Cutter<'a>, &'a str, String)>,
    generated: Vec<File>,
    generated_digest: Digest,
}

pub struct Writer<'a, 'e> {
    project: &'a Project,
    analysis: &'a Analysis,
    /// The one that the fingerprints are of.
    hashed: &'a Analysis,
    /// By base.
    sources: Vec<Sources<'a>>,
    bundle: &'e mut Bundle,
}

impl<'a, 'e> Writer<'a, 'e> {
    /// Each DRL file goes into `bundle`, beside the manifest.
    pub fn new(project: &'a Project, analysis: &'a Analysis, hashed: &'a Analysis, bundle: &'e mut Bundle) -> Self {
        let paths: Vec<&String> = project.rule_files.iter().map(|file| &project.sources.file(file.file).path).collect();
        let as_drl = |path: &&String| if extension(path) == "drl" { (*path).clone() } else { format!("{path}.drl") };
        let plain = names::plain_paths(Vec::from_iter(paths.iter().map(as_drl)).iter());
        let mut writer = Self { project, analysis, hashed, sources: Vec::new(), bundle };
        for (number, base) in (1..).zip(&analysis.bases) {
            let cutters = base.settings.files.iter().scan(base.first_rule, |next, &index| {
                let file = &project.rule_files[index];
                let first = RuleId(std::mem::replace(next, *next + file.rules.len()));
                let cutter = Cutter::new(analysis, file, &project.sources.file(file.file).text, first);
                Some((cutter, paths[index].as_str(), plain[index].clone()))
            });
            let folder = if analysis.bases.len() > 1 { format!("streams/{number}") } else { "streams".to_owned() };
            let (generated, mut generated_digest) =
                (declarations::generate(base, project.data.zone.as_ref()), Digest::default());
            let as_hashed = declarations::generate(&hashed.bases[number - 1], project.data.zone.as_ref());
            as_hashed.iter().for_each(|file| generated_digest.add_code(&file.text));
            let wanted: Vec<String> = generated.iter().map(|file| format!("{folder}/{}.drl", file.name)).collect();
            let generated = (generated.into_iter().zip(names::plain_paths(wanted.iter()))).map(|(file, resource)| {
                file_of(writer.bundle, resource.clone(), &resource, file.text, file.unless_class)
            });
            let sources = Sources { cutters: cutters.collect(), generated: generated.collect(), generated_digest };
            writer.sources.push(sources);
        }
        writer
    }

    pub fn bases(&mut self) -> Vec<Base<'a>> {
        let base = |(index, (base, sources)): (usize, (&'a RuleBase, &Sources))| {
            let whole = (sources.cutters.iter()).map(|(cutter, path, plain)| {
                file_of(self.bundle, format!("rules/{plain}"), path, cutter.whole(), None)
            });
            let given: Vec<&str> = base.streams.given().map(|(_, stream)| stream.name()).collect();
            Base {
                name: &base.settings.name,
                files: whole.chain(sources.generated.iter().cloned()).collect(),
                streams: (given.len() < base.streams.list.len()).then_some(given),
                per_event: base.settings.per_event,
                cloud: base.settings.cloud,
                equality: base.settings.equality,
                focus: base.settings.focus.iter().map(|group| group.text.as_str()).collect(),
                outputs: base.driver.outputs.iter().map(|&class| base.types[class].name.as_str()).collect(),
                kmodule: Kmodule::of(&base.settings),
                keys: BaseKeys::of(self.analysis, index),
            }
        };
        self.analysis.bases.iter().zip(&self.sources).enumerate().map(base).collect()
    }

    pub fn sessions(&mut self, bolts: &'a [Bolt], model: Model, ids: &BTreeMap<&str, RuleId>) -> Vec<Session<'a>> {
        let (mut sessions, mut by_folder) = (Vec::new(), BTreeMap::new());
        for Bolt { id: bolt, machine, sessions: planned, .. } in bolts {
            for (number, plan::Session { id, core, base, rules, streams, shard, bounded, .. }) in (1..).zip(*planned) {
                // The shards of a group share their files. No bolt's id has a hyphen or a dot.
                let folder = match (shard, number) {
                    (Some(shard), _) => format!("shards-{}", shard.group),
                    (None, 1) => bolt.clone(),
                    (None, _) => format!("{bolt}.{number}"),
                };
                let contents: &Contents = by_folder.entry(folder).or_insert_with_key(|folder| {
                    self.contents(folder, &rules.iter().map(|name| ids[name.as_str()]).collect::<Vec<_>>(), model)
                });
                let mut digest = contents.digest.clone();
                digest.add(&shard.as_ref().map(|shard| (shard.index, shard.count, &shard.keys)));
                let contents = Contents { replay: contents.replay && *bounded, ..contents.clone() };
                let (machine, core, fingerprint) = (&*machine.name, *core, digest.hex());
                sessions.push(Session { id, machine, core, bolt, base, rules, streams, contents, fingerprint });
            }
        }
        sessions
    }

    fn contents(&mut self, folder: &str, rules: &[RuleId], model: Model) -> Contents<'a> {
        let analysis = self.analysis;
        let index = analysis.rules[rules[0].0].base;
        let (base, sources) = (&analysis.bases[index], &self.sources[index]);
        let lending = rules.iter().flat_map(|rule| &analysis.rules[rule.0].ancestors).map(|&rule| (rule, Part::Lends));
        let kept: BTreeMap<RuleId, Part> = lending.chain(rules.iter().map(|&rule| (rule, Part::Runs))).collect();
        let (mut files, mut digest) = (Vec::new(), sources.generated_digest.clone());
        for (cutter, path, plain) in &sources.cutters {
            let Some(text) = cutter.cut(&kept) else { continue };
            digest.add_code(&text);
            files.push(file_of(self.bundle, format!("sessions/{folder}/{plain}"), path, text, None));
        }
        files.extend(sources.generated.iter().cloned());

        let has_hooks = base.hooked.is_some_and(|rule| rules.contains(&base.in_project(rule)));
        let first_hook: usize = analysis.bases[..index].iter().map(|base| base.driver.hooks.len()).sum();
        let hooks = (first_hook..).take(if has_hooks { base.driver.hooks.len() } else { 0 }).collect();
        Kmodule::add_to(&mut digest, &base.settings);
        fingerprint::add_settings(&mut digest, self.hashed, rules, model, has_hooks);
        fingerprint::add_zone(&mut digest, self.project.data.zone.as_ref());

        let handlers: BTreeSet<usize> = rules.iter().map(|rule| analysis.rules[rule.0].handler.0).collect();
        let own = || handlers.iter().map(|&handler| &analysis.recovery[handler]);
        let recovery = own().cloned().fold(Recovery::default(), Recovery::and);
        let cause = |obstacle: &Party| Cause {
            rule: &analysis.rules[obstacle.rule.0].name,
            reason: format!("{} ({})", obstacle.deed, self.project.sources.place(obstacle.span)),
        };
        let unbounded = own().filter_map(|recovery| recovery.history.as_ref().err()).map(cause).collect();
        let unsaved = own().flat_map(|recovery| &recovery.unsaved).map(cause).collect();
        let replay = recovery.way() == Way::Replay;
        Contents { files, hooks, history: recovery.history.ok(), replay, unbounded, unsaved, digest }
    }
}

fn file_of(bundle: &mut Bundle, resource: String, path: &str, text: String, unless_class: Option<String>) -> File {
    bundle.add(&format!("{RESOURCES}/{resource}"), text);
    File { resource, path: path.to_owned(), unless_class }
}
