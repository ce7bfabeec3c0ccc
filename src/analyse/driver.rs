//! What the application around a base does to its sessions: outputs, hooks, the focus and services that insert.

use std::collections::{BTreeMap, BTreeSet};

use super::effects::{Effect, How, State};
use super::findings::{Findings, unless_flooded};
use super::globals::links::{self, Linked};
use super::items::Items;
use super::rules::{Rule, read_index};
use super::types::{Classes, Entry, Facts, FieldType, TypeId, Types};
use crate::diagnostic::Diagnostic;
use crate::drl;
use crate::drl::java::JavaFile;
use crate::project::Project;
use crate::project::driver::Moment;
use crate::source::{Span, Word};

/// A base's settings, with the types that they name. Those that only other bases have are left out.
#[derive(Default)]
pub struct Driver {
    pub outputs: Vec<TypeId>,
    pub hooks: Vec<Hook>,
    /// By global, what a call of it inserts.
    pub inserts: BTreeMap<State, Vec<TypeId>>,
}

pub struct Hook {
    /// With its package, where the project has its source.
    pub class: String,
    pub span: Span,
    pub at: Moment,
    pub every: Option<i64>,
    pub writes: Vec<TypeId>,
    pub reads: Vec<TypeId>,
    /// It, or a class that it names, may remember something in a field.
    pub(super) has_state: bool,
    /// The names and texts in its source; absent if that is not at hand.
    words: Option<BTreeSet<String>>,
}

impl Hook {
    /// Whether its code may speak of this name or text.
    pub(super) fn mentions(&self, word: &str) -> bool {
        self.words.as_ref().is_none_or(|words| words.contains(word))
    }

    /// Whether its code may reach a global, or else the static state of a class.
    pub(super) fn may_use(&self, name: &str, is_global: bool) -> bool {
        if is_global {
            ["getGlobal", "setGlobal", "getGlobals"].iter().any(|call| self.mentions(call))
        } else {
            self.mentions(name)
        }
    }
}

impl Driver {
    pub(super) fn read(items: &Items, classes: &mut Classes, findings: &mut Findings) -> Self {
        let Classes { project, settings, .. } = *classes;
        let mut find = |names: &[Word]| -> Vec<TypeId> {
            names.iter().filter_map(|name| classes.find_known(name, findings)).collect()
        };
        let services = project.data.globals.iter().filter(|(name, _)| items.globals.contains_key(name.as_str()));
        let services = services.filter(|(_, spec)| !spec.inserts.is_empty());
        let inserts = services.map(|(name, spec)| (name.clone(), find(&spec.inserts))).collect();
        let outputs = find(&settings.outputs);
        let declared: Vec<_> = settings.hooks.iter().map(|hook| (find(&hook.writes), find(&hook.reads))).collect();
        let hooks = settings.hooks.iter().zip(declared).map(|(hook, (writes, reads))| {
            let class = classes.find_code(&hook.class, &mut findings.sure);
            let words = words_of(project, &class);
            let has_state = has_state(&classes.types, &class, words.as_ref());
            Hook { class, has_state, span: hook.class.span, at: hook.at, every: hook.every, writes, reads, words }
        });
        Self { outputs, hooks: hooks.collect(), inserts }
    }

    /// A service that says what it inserts is taken at its word. A global that reaches it may make it insert too.
    pub(super) fn add_inserts(&mut self, project: &Project, types: &Types, links: &[Linked], rules: &mut [Rule]) {
        if self.inserts.is_empty() {
            return;
        }
        let declared = self.inserts.clone();
        for linked in links.iter().filter(|linked| !linked.is_assumed) {
            let classes: BTreeSet<TypeId> =
                linked.globals.iter().filter_map(|name| declared.get(name)).flatten().copied().collect();
            let is_read_only = |name: &&State| project.data.globals.get(*name).is_some_and(|spec| spec.read_only);
            for name in linked.globals.iter().filter(|name| !classes.is_empty() && !is_read_only(name)) {
                self.inserts.insert(name.clone(), classes.iter().copied().collect());
            }
        }
        let index = read_index(types, rules);
        let may_choose = may_choose_entry_points(project, types);
        for (name, classes) in &self.inserts {
            let mut inserted = BTreeSet::new();
            for &class in classes {
                let reads =
                    [index.matching(types, &Facts { class, entry: Entry::Any }), index.of_unknown_descent(&Entry::Any)];
                let entries = reads.into_iter().flatten().map(|read| read.entry).filter(|_| may_choose);
                inserted.extend(entries.chain([Entry::Default]).map(|entry| Facts { class, entry }));
            }
            for Rule { effects, .. } in rules.iter_mut() {
                let Some(&span) = effects.all.get(&Effect::Mention(name.clone())) else { continue };
                if declared.contains_key(name) {
                    effects.all.remove(&Effect::Anything(How::Handed(Some(name.clone()))));
                }
                // What it inserts may depend on its earlier calls.
                effects.add(Effect::ReadState(name.clone()), span);
                inserted
                    .iter()
                    .for_each(|facts| effects.add(Effect::Insert { facts: facts.clone(), is_exact: false }, span));
            }
        }
    }

    /// What the hooks may insert, change or delete.
    pub(super) fn written(&self) -> impl Iterator<Item = Facts> {
        self.hooks.iter().flat_map(|hook| &hook.writes).map(|&class| Facts { class, entry: Entry::Any })
    }
}

/// Whether a service may insert at other entry points than the default: some code asks for one, or is not at hand.
fn may_choose_entry_points(project: &Project, types: &Types) -> bool {
    let files = project.java_files.iter().map(|file| file.file).chain(project.rule_files.iter().map(|file| file.file));
    let mut words = files.flat_map(|file| drl::words(&project.sources.file(file).text));
    project.has_libraries()
        || types.defined(links::SERVICES).is_none()
        || words.any(|word| word.contains("EntryPoint") || word == "entryPoints")
}

fn has_state(types: &Types, class: &str, words: Option<&BTreeSet<String>>) -> bool {
    let Some((class, words)) = types.defined(class).zip(words) else { return true };
    let can_change =
        |field: &FieldType| !(field.is_final && types.is_immutable(field.class) || types.is_logger(field.class));
    let is_stateful = |class: TypeId| types[class].is_unseen() || types[class].fields.values().any(can_change);
    let named = types.ids().filter(|&other| words.contains(types.simple_name(other)));
    types.ancestors(class).into_iter().any(is_stateful)
        || named.flat_map(|other| types[other].fields.values()).any(|field| field.is_static && can_change(field))
}

/// The words of a class's source, and of the sources of the classes that it names, and so on.
pub fn words_of(project: &Project, class: &str) -> Option<BTreeSet<String>> {
    let is_home = |file: &&JavaFile| file.types.iter().any(|own| file.full_name(own) == class);
    let (mut pending, mut seen, mut words) =
        (vec![project.java_files.iter().find(is_home)?], BTreeSet::new(), BTreeSet::new());
    while let Some(file) = pending.pop() {
        if seen.insert(file.file) {
            words.extend(drl::words(&project.sources.file(file.file).text).map(str::to_owned));
            let named = project.java_files.iter().filter(|other| !seen.contains(&other.file));
            pending.extend(named.filter(|other| other.types.iter().any(|class| words.contains(&class.name.text))));
        }
    }
    Some(words)
}

impl Classes<'_> {
    /// The type that a setting names, if this base has it.
    fn find_known(&mut self, name: &Word, findings: &mut Findings) -> Option<TypeId> {
        let class = self.find(name, &mut findings.sure);
        let may_be_in_a_jar = self.project.has_libraries() && !self.declared_anywhere.contains(&name.text);
        let is_known = !self.types[class].is_unseen() || may_be_in_a_jar;
        findings.require(name.span, is_known, |reported| {
            Diagnostic::error("unknown-type", name.span, format!("nothing defines the type `{}`", name.text))
                .help("`declare` it in this base, or put its class under java/ or lib/")
                .suggest(&name.text, unless_flooded(reported, self.simple_names()))
        });
        is_known.then_some(class)
    }
}
