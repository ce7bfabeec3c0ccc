//! What is wrong where rules and streams do not meet.

use std::collections::BTreeSet;

use crate::analyse::bases::RuleBase;
use crate::analyse::effects::Effect;
use crate::analyse::findings::unless_flooded;
use crate::analyse::merge::Analysis;
use crate::analyse::rules::effects_of;
use crate::analyse::streams::{Stream, StreamId, Streams};
use crate::analyse::types::jdk::simple_name;
use crate::analyse::types::{TypeId, Types};
use crate::diagnostic::Diagnostic;
use crate::escape::quoted;
use crate::project::Project;
use crate::project::data::StreamKind;
use crate::source::{Span, Word};

/// A line for the `streams` of `data.json`.
fn entry(name: &str, entry_point: Option<&str>, more: &str) -> String {
    let entry_point = entry_point.map(|own| format!(r#", "entry_point": {}"#, quoted(own))).unwrap_or_default();
    format!(r#"{{"name": {}{entry_point}{more}}}"#, quoted(name))
}

pub fn unknown_stream(rule: &str, written: &Word, streams: &Streams, reported: usize) -> Diagnostic {
    let message = format!("rule \"{rule}\" reads `{}`, which data.json does not list", written.text);
    let error = Diagnostic::error("unknown-stream", written.span, message)
        .help(format!("add it to `streams` in data.json: `{}`", entry(&written.text, None, "")));
    error.suggest(&written.text, unless_flooded(reported, streams.by_name.keys().map(String::as_str)))
}

pub fn check_rules(project: &Project, base: &RuleBase, out: &mut Vec<Diagnostic>) {
    let RuleBase { rules, streams, types, unfed, .. } = base;
    let may_be_in_a_jar = |class: TypeId| {
        let is_open = |stream: &Stream| types.unknown_ancestor(stream.facts.class).is_some_and(|other| other != class);
        project.has_libraries() && streams.list.iter().any(is_open)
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
                let line = entry(types.simple_name(read.facts.class), read.facts.entry.name(), "");
                let help = format!(
                    "add it to `streams` in data.json: `{line}`; or list it in a stream's `extends` or `subtypes`"
                );
                out.push(Diagnostic::warning("unreachable-rule", read.span, message).help(help));
            } else if let Some(stream) = streams.by_name.get(&written.text).map(|id| &streams.list[id.0]) {
                let (name, class) = (&written.text, &stream.class_name);
                let message = format!("rule \"{}\" reads `{name}`, but that stream's type is `{class}`", rule.name);
                let help = "a DRL pattern names the type; import it";
                out.push(Diagnostic::error("unknown-stream", read.span, message).help(help));
            } else {
                out.push(unknown_stream(&rule.name, &written, streams, out.len()));
            }
        }
    }
}

/// Notes each inserted class whose supertypes, and so whose readers, are not known.
pub fn check_inserts(project: &Project, RuleBase { rules, types, .. }: &RuleBase, out: &mut Vec<Diagnostic>) {
    let mut seen = BTreeSet::new();
    for (_, effect, span) in effects_of(rules).filter(|_| project.has_libraries()) {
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
            out.push(Diagnostic::warning("assumed-rate", span, message).help(format!(
                "measure it with `cep-planner infer`, or list all streams in data.json, this one as `{}`",
                entry(name, None, r#", "rate": …"#)
            )));
        }
        if types[class].is_unseen() && !project.has_libraries() && !stream.declares_class {
            let message =
                format!("nothing defines the type `{}`, so the bundle will not build", types.simple_name(class));
            let line = entry(name, None, r#", "fields": {"time": "long", …}"#);
            let help = format!(
                "add its source or its jar to the project, `declare` it, or list its fields in data.json: `{line}`"
            );
            out.push(Diagnostic::warning("undefined-type", span, message).help(help));
        } else if let Some(unknown) = types.unknown_ancestor(class) {
            out.push(unknown_hierarchy(types, unknown, span, ""));
        }
        let has_all_fields =
            types.ancestors(class).iter().all(|&class| !types[class].is_unseen() || types[class].is_outlined);
        for key in stream.spec.key.iter().filter(|key| has_all_fields && types.field(class, &key.text).is_none()) {
            let message = format!("the stream `{name}` has no field `{}`", key.text);
            let known = unless_flooded(out.len(), types[class].fields.keys().map(String::as_str));
            out.push(Diagnostic::warning("unknown-field", key.span, message).suggest(&key.text, known));
        }
    }
}
