//! Which streams reach each rule, and what is wrong where rules and streams do not meet.

use std::collections::BTreeSet;

use super::across::unless_flooded;
use super::effects::Effect;
use super::facts::{Facts, ReadIndex};
use super::globals::Globals;
use super::jdk::simple_name;
use super::rules::Rule;
use super::streams::{Stream, StreamId, Streams};
use super::types::{Provenance, TypeId, Types};
use super::{Analysis, RuleBase};
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::project::data::StreamKind;
use crate::source::{Span, Word};

/// Gives each rule its streams. Returns the reads that no stream and no insert is known to supply.
pub fn assign(
    rules: &mut [Rule],
    streams: &Streams,
    types: &Types,
    index: &ReadIndex,
    globals: &Globals,
) -> BTreeSet<Facts> {
    let fed_by = streams.by_read(types, index);
    let (mut inserts, mut may_insert_anything) = (BTreeSet::new(), false);
    for rule in rules.iter_mut() {
        rule.streams = rule.reads.iter().filter_map(|read| fed_by.get(&read.facts)).flatten().copied().collect();
        for effect in rule.effects.all.keys() {
            match effect {
                Effect::Insert { facts, is_exact } => _ = inserts.insert((facts.clone(), *is_exact)),
                // A halted agenda resumes at the next event of any stream.
                Effect::Halt => rule.streams = streams.given().map(|(id, _)| id).collect(),
                Effect::Anything(how) if !globals.is_harmless(how) => {
                    rule.streams = streams.given().map(|(id, _)| id).collect();
                    may_insert_anything = true;
                }
                _ => {}
            }
        }
        rule.streams.sort_unstable();
        rule.streams.dedup();
    }
    let mut unfed: BTreeSet<Facts> = BTreeSet::new();
    let reads = rules.iter().flat_map(|rule| &rule.reads).filter(|read| !fed_by.contains_key(&read.facts));
    // A misspelt type is still worth an error when some code may insert anything.
    unfed.extend(
        reads.map(|read| read.facts.clone()).filter(|facts| !may_insert_anything || !types[facts.class].is_attested),
    );
    for (facts, is_exact) in inserts {
        let matched = if is_exact { index.matching_exactly(types, &facts) } else { index.matching(types, &facts) };
        matched.iter().for_each(|read| _ = unfed.remove(read));
    }
    unfed
}

pub fn unknown_stream(rule: &str, written: &Word, streams: &Streams, reported: usize) -> Diagnostic {
    let message = format!("rule \"{rule}\" reads `{}`, which data.json does not list", written.text);
    let error = Diagnostic::error("unknown-stream", written.span, message).help("add the stream to data.json");
    error.suggest(&written.text, unless_flooded(reported, streams.by_name.keys().map(String::as_str)))
}

pub fn check_rules(project: &Project, base: &RuleBase, unfed: &BTreeSet<Facts>, out: &mut Vec<Diagnostic>) {
    let RuleBase { rules, streams, types, .. } = base;
    let may_be_in_a_jar = |class: TypeId| {
        project.has_libraries()
            && streams
                .list
                .iter()
                .any(|stream| types.unknown_ancestor(stream.facts.class).is_some_and(|other| other != class))
    };
    for rule in rules {
        let mut seen = BTreeSet::new();
        for read in rule.reads.iter().filter(|read| unfed.contains(&read.facts) && seen.insert(&read.facts)) {
            let written = Word { text: project.sources.text(read.span).to_owned(), span: read.span };
            let what = read.facts.describe(types);
            let is_withheld = |stream: &&Stream| {
                let is_meant = simple_name(&stream.class_name) == types.simple_name(read.facts.class);
                !stream.is_given && is_meant && stream.facts.entry == read.facts.entry
            };
            if let Some(stream) = streams.list.iter().find(is_withheld) {
                let (name, base) = (stream.name(), &base.settings.name);
                let message = format!("rule \"{}\" reads {what}, but base `{base}` does not get `{name}`", rule.name);
                let help = "add the stream to the base's `streams`, and the file that declares its type to its `files`";
                out.push(Diagnostic::warning("unreachable-rule", read.span, message).help(help));
            } else if types[read.facts.class].is_attested || may_be_in_a_jar(read.facts.class) {
                let message =
                    format!("rule \"{}\" reads {what}, which no stream brings and no rule inserts", rule.name);
                let help = "add a stream for it to data.json, check the entry point, or list it in a stream's `extends` or `subtypes`";
                out.push(Diagnostic::warning("unreachable-rule", read.span, message).help(help));
            } else if let Some(stream) = streams.by_name.get(&written.text).map(|id| &streams.list[id.0]) {
                let message = format!(
                    "rule \"{}\" reads `{}`, but that stream's type is `{}`",
                    rule.name, written.text, stream.class_name
                );
                out.push(
                    Diagnostic::error("unknown-stream", read.span, message)
                        .help("a DRL pattern names the type; import it"),
                );
            } else {
                out.push(unknown_stream(&rule.name, &written, streams, out.len()));
            }
        }
    }
}

/// Notes each inserted class whose supertypes, and so whose readers, are not known.
pub fn check_inserts(project: &Project, rules: &[Rule], types: &Types, out: &mut Vec<Diagnostic>) {
    let mut seen = BTreeSet::new();
    for (effect, &span) in rules.iter().flat_map(|rule| &rule.effects.all).filter(|_| project.has_libraries()) {
        let Effect::Insert { facts, .. } = effect else { continue };
        let unknown = types.unknown_ancestor(facts.class).filter(|&class| seen.insert(class));
        out.extend(unknown.map(|class| unknown_hierarchy(types, class, span, "under `types` ")));
    }
}

fn unknown_hierarchy(types: &Types, class: TypeId, span: Span, place: &str) -> Diagnostic {
    let message = format!("the supertypes of `{}` are unknown, and taken to be none", types[class].name);
    let help = format!(
        "list them as `extends` {place}in data.json (`[]` for none); the bundle's build checks them against the real class"
    );
    Diagnostic::note("unknown-hierarchy", span, message).help(help)
}

pub fn check_streams(project: &Project, analysis: &Analysis, out: &mut Vec<Diagnostic>) {
    let used: BTreeSet<StreamId> = analysis.rules.iter().flat_map(|rule| &rule.streams).copied().collect();
    // A broken rule reads nothing, which says nothing about its streams.
    let is_sound = !out.iter().any(Diagnostic::is_error);
    for (index, stream) in analysis.streams.list.iter().enumerate() {
        let types = analysis.types_of(stream);
        let (name, span, class) = (stream.name(), stream.spec.name.span, stream.facts.class);
        if !used.contains(&StreamId(index)) {
            let warning = Diagnostic::warning("unused-stream", span, format!("no rule reads the stream `{name}`"));
            out.extend(is_sound.then(|| {
                warning.help("its events are counted and dropped; remove it, or check its type and entry point")
            }));
        } else if stream.spec.rate.is_none() && stream.spec.kind != StreamKind::Reference {
            let message = format!("the stream `{name}` has no rate, so 1 event a second is assumed");
            out.push(Diagnostic::warning("assumed-rate", span, message).help("list it in data.json with its `rate`"));
        }
        if types[class].provenance == Provenance::Unseen && !project.has_libraries() && !stream.declares_class {
            let message =
                format!("nothing defines the type `{}`, so the bundle will not build", types.simple_name(class));
            let help =
                "give the stream its `fields` in data.json, `declare` the type, or put its class under java/ or lib/";
            out.push(Diagnostic::warning("undefined-type", span, message).help(help));
        } else if let Some(unknown) = types.unknown_ancestor(class) {
            out.push(unknown_hierarchy(types, unknown, span, ""));
        }
        let has_all_fields = types.ancestors(class).iter().all(|&class| types[class].provenance != Provenance::Unseen);
        for key in stream.spec.key.iter().filter(|key| has_all_fields && types.field(class, &key.text).is_none()) {
            let warning = Diagnostic::warning(
                "unknown-field",
                key.span,
                format!("the stream `{name}` has no field `{}`", key.text),
            );
            out.push(
                warning.suggest(&key.text, unless_flooded(out.len(), types[class].fields.keys().map(String::as_str))),
            );
        }
    }
}
