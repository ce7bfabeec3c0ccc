//! What the bases of a project have in common: streams, the names of rules, and state outside their sessions.

use std::collections::{BTreeMap, BTreeSet};

use super::classes::Classes;
use super::effects::State;
use super::handlers;
use super::rule_base::{Draft, RuleBase};
use super::streams::{self, Stream, Streams};
use super::types::{Provenance, Types};
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::project::data::StreamSpec;
use crate::source::{Span, Word};

/// The names to suggest from. Finding the nearest takes a pass over all, so a flood of messages goes without.
pub fn unless_flooded<'a>(reported: usize, known: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    known.take(if reported < 200 { usize::MAX } else { 0 })
}

/// Diagnostics. A setting that names something is wrong only if no base has it.
#[derive(Default)]
pub struct Findings {
    pub sure: Vec<Diagnostic>,
    doubts: BTreeMap<Span, Option<Diagnostic>>,
    complaints: usize,
}

impl Findings {
    pub fn new(project: &Project) -> Self {
        Self { sure: project.diagnostics.clone(), ..Self::default() }
    }

    /// `complaint` is told how many came before it.
    pub fn require(&mut self, span: Span, is_found: bool, complaint: impl FnOnce(usize) -> Diagnostic) {
        if is_found {
            self.doubts.insert(span, None);
        } else {
            self.doubts.entry(span).or_insert_with(|| Some(complaint(self.complaints)));
            self.complaints += 1;
        }
    }

    /// A file that is in several bases gets each message once.
    pub fn finish(self) -> Vec<Diagnostic> {
        let (mut all, mut seen) = (self.sure, BTreeSet::new());
        all.extend(self.doubts.into_values().flatten());
        all.retain(|diagnostic| seen.insert((diagnostic.span, diagnostic.message.clone())));
        all.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.span));
        all
    }
}

/// What ties rules of several bases.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Bridge {
    State(State),
    /// An entry of the cluster's `handlers`.
    ByHand(usize),
}

pub(super) fn read<'p>(project: &'p Project, findings: &mut Findings) -> Vec<Draft<'p>> {
    if !project.data.streams.is_empty() {
        return read_with(project, &project.data.streams, false, findings);
    }
    let implied = streams::implied_by_shorthand(project);
    if project.bases.len() == 1 {
        return read_with(project, &implied, true, findings);
    }
    // Each base may imply streams that the others get too, so all are read again with the whole list.
    let drafts = read_with(project, &implied, true, &mut Findings::default());
    let (mut specs, mut classes) = (implied.clone(), BTreeMap::new());
    for RuleBase { streams, types, .. } in drafts.iter().map(|draft| &draft.analysis) {
        for stream in &streams.list[implied.len()..] {
            let is_unseen = types[stream.facts.class].provenance == Provenance::Unseen;
            let class = if is_unseen { types.simple_name(stream.facts.class) } else { &stream.class_name };
            let mut spec = stream.spec.clone();
            spec.class = Some(Word { text: class.to_owned(), span: spec.name.span });
            if classes.get(&spec.name.text).is_some_and(|other| *other != class) {
                spec.name.text = spec.name.text.replacen(types.simple_name(stream.facts.class), class, 1);
            }
            specs.extend(classes.insert(spec.name.text.clone(), class).is_none().then_some(spec));
        }
    }
    read_with(project, &specs, false, findings)
}

fn read_with<'p>(project: &'p Project, specs: &[StreamSpec], infers: bool, findings: &mut Findings) -> Vec<Draft<'p>> {
    let mut classes: Vec<Classes> = project.bases.iter().map(|base| Classes::read(project, base)).collect();
    let listed: Vec<BTreeMap<&str, Span>> = (project.bases.iter())
        .map(|base| base.streams.iter().flatten().rev().map(|name| (name.text.as_str(), name.span)).collect())
        .collect();
    let owners: Vec<_> = specs.iter().map(|spec| owner(project, &classes, &listed, spec, &mut findings.sure)).collect();
    let declared: BTreeSet<String> = classes.iter().flat_map(Classes::declared_names).collect();
    classes.iter_mut().for_each(|classes| classes.declared_anywhere.clone_from(&declared));
    let draft = |(settings, mut classes)| {
        let streams = Streams::read(project, settings, specs, &owners, &mut classes, &mut findings.sure);
        Draft::read(project, settings, (classes, streams), infers, findings)
    };
    project.bases.iter().zip(classes).map(draft).collect()
}

/// The name of the stream's class, if some base declares it in DRL. Only the bases that do can get the stream.
fn owner(
    project: &Project,
    classes: &[Classes],
    listed: &[BTreeMap<&str, Span>],
    spec: &StreamSpec,
    out: &mut Vec<Diagnostic>,
) -> Option<String> {
    let (name, written) = (&spec.name.text, spec.class.as_ref().unwrap_or(&spec.name));
    let bases = || project.bases.iter().zip(classes).map(|(base, classes)| (base, classes.declared(&written.text)));
    let declaring = || bases().filter_map(|(base, class)| Some((base, class?)));
    let (first, class) = declaring().find(|(base, _)| base.may_get(name)).or_else(|| declaring().next())?;
    for ((base, own), listed) in
        bases().zip(listed).filter(|((base, own), _)| base.may_get(name) && *own != Some(class))
    {
        if let Some(own) = own {
            let message =
                format!("`{}` is `{class}` in base `{}`, but `{own}` in `{}`", written.text, first.name, base.name);
            let error = Diagnostic::error("ambiguous-type", written.span, message);
            out.push(error.help("give the class with its package, as `type`"));
        } else if let Some(&span) = listed.get(name.as_str()) {
            let message = format!("base `{}` cannot get `{name}`: none of its files declares `{class}`", base.name);
            let error = Diagnostic::error("unknown-type", span, message);
            out.push(error.help("add the file that declares it to this base too"));
        }
    }
    Some(class.to_owned())
}

pub struct Shared {
    /// The entries of the cluster's `handlers` that list rules of several bases.
    pub by_hand: BTreeSet<usize>,
}

impl Shared {
    /// Also numbers the bases' rules, makes their names unique, and tells each base what it shares.
    pub(super) fn find(project: &Project, drafts: &mut [Draft], findings: &mut Findings) -> Self {
        let mut bases: Vec<&mut RuleBase> = drafts.iter_mut().map(|draft| &mut draft.analysis).collect();
        check_listed_streams(&bases, project, &mut findings.sure);
        if bases.len() == 1 {
            return Self { by_hand: BTreeSet::new() };
        }
        name_rules(&mut bases, &mut findings.sure);
        share_statics(&mut bases);
        (0..bases[0].streams.list.len()).for_each(|stream| agree_on(&mut bases, stream));
        let specs = project.cluster.handlers.iter().enumerate();
        let spanning = specs.filter(|(_, spec)| {
            bases.iter().filter(|base| base.rules.iter().any(|rule| handlers::lists(spec, &rule.name))).count() > 1
        });
        Self { by_hand: spanning.map(|(index, _)| index).collect() }
    }
}

fn check_listed_streams(bases: &[&mut RuleBase], project: &Project, out: &mut Vec<Diagnostic>) {
    for base in bases.iter().filter(|_| !project.data.is_broken) {
        let names: BTreeSet<&str> = base.streams.list.iter().map(Stream::name).collect();
        for listed in base.settings.streams.iter().flatten().filter(|listed| !names.contains(listed.text.as_str())) {
            let error =
                Diagnostic::error("unknown-stream", listed.span, format!("there is no stream `{}`", listed.text));
            out.push(error.suggest(&listed.text, unless_flooded(out.len(), names.iter().copied())));
        }
    }
}

fn name_rules(bases: &mut [&mut RuleBase], out: &mut Vec<Diagnostic>) {
    let mut users: BTreeMap<String, BTreeSet<usize>> = BTreeMap::new();
    for (index, base) in bases.iter().enumerate() {
        base.rules.iter().for_each(|rule| _ = users.entry(rule.name.clone()).or_default().insert(index));
    }
    let (mut next, mut taken) = (0, BTreeMap::new());
    for (index, base) in bases.iter_mut().enumerate() {
        base.first_rule = next;
        next += base.rules.len();
        for rule in &mut base.rules {
            rule.base = index;
            if users[&rule.name].len() > 1 {
                rule.name = format!("{}/{}", base.settings.name, rule.name);
            }
            let is_new = users.get(&rule.name).is_none_or(|users| users.len() > 1);
            let is_namesake =
                taken.insert(rule.name.clone(), (index, is_new)).is_some_and(|other| other != (index, is_new));
            if is_namesake {
                let message = format!("two rules would both be called \"{}\"", rule.name);
                out.push(Diagnostic::error("duplicate-rule", rule.span, message).help("rename one, or its base"));
            }
        }
    }
}

/// Each session has globals of its own, but a class has one static state for all.
fn share_statics(bases: &mut [&mut RuleBase]) {
    suspect_unreadable_code(bases);
    let mut uses: BTreeMap<State, (usize, bool, bool)> = BTreeMap::new();
    for (name, state) in bases.iter().flat_map(|base| &base.globals.by_name).filter(|(_, state)| state.is_static()) {
        let (count, is_read, is_changed) = uses.entry(name.clone()).or_default();
        *count += 1;
        *is_read |= !state.readers.is_empty();
        *is_changed |= !state.changers.is_empty() && !state.spec.read_only;
    }
    for (name, state) in bases.iter_mut().flat_map(|base| &mut base.globals.by_name) {
        state.is_outside |= state.is_static() && matches!(uses[name], (2.., true, true));
    }
}

/// It may use the static state that any base names, and share some that none does with other such code.
fn suspect_unreadable_code(bases: &mut [&mut RuleBase]) {
    let statics = bases.iter().flat_map(|base| &base.globals.by_name).filter(|(_, state)| state.is_static());
    let changeable = statics.filter(|(_, state)| !state.spec.read_only).map(|(name, _)| name.clone());
    let names: BTreeSet<State> = changeable.chain(["any class".to_owned()]).collect();
    for base in bases {
        let Some(user) = base.globals.unreadable else { continue };
        names.iter().for_each(|name| base.globals.by_name.entry(name.clone()).or_default().suspect(user));
    }
}

/// A record is read once for all bases, so they must agree on its time, and on the fields by which it is routed.
fn agree_on(bases: &mut [&mut RuleBase], stream: usize) {
    let is_timed = |base: &RuleBase, own: &Stream| {
        base.types.inherited(own.facts.class, |class| class.timestamp.as_ref()).is_some()
    };
    let rank = |&index: &usize| {
        let own = &bases[index].streams.list[stream];
        (own.is_given, own.facts.class != Types::OBJECT, is_timed(bases[index], own))
    };
    let home = (0..bases.len()).rev().max_by_key(rank).unwrap_or_default();
    let time = bases[home].streams.list[stream].time.clone();
    let shape = |base: &&mut RuleBase| {
        let (types, class) = (&base.types, base.streams.list[stream].facts.class);
        let fields = types.ancestors(class).into_iter().flat_map(|class| &types[class].fields);
        let fields = fields.map(|(name, field)| (name.clone(), types[field.class].name.clone()));
        (class != Types::OBJECT).then(|| fields.collect::<BTreeSet<_>>())
    };
    let is_disputed = bases.iter().filter_map(shape).collect::<BTreeSet<_>>().len() > 1;
    for base in bases {
        let own = &mut base.streams.list[stream];
        (own.base, own.time) = (home, time.clone());
        base.types[own.facts.class].is_disputed |= is_disputed;
    }
}
