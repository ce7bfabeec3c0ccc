//! What the bases of a project have in common: streams, the names of rules, and state outside their sessions.

use std::collections::{BTreeMap, BTreeSet};

use super::RuleBase;
use crate::analyse::effects::State;
use crate::analyse::findings::unless_flooded;
use crate::analyse::streams::Stream;
use crate::analyse::types::Types;
use crate::diagnostic::Diagnostic;
use crate::project::Project;

/// Numbers the bases' rules, makes their names unique, and tells each base what it shares.
pub fn reconcile(project: &Project, mut bases: Vec<&mut RuleBase>, out: &mut Vec<Diagnostic>) {
    check_listed_streams(&bases, project, out);
    if bases.len() > 1 {
        name_rules(&mut bases, out);
        share_statics(&mut bases);
        (0..bases[0].streams.list.len()).for_each(|stream| agree_on(&mut bases, stream));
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
    let rank = |&index: &usize| {
        let own = &bases[index].streams.list[stream];
        (own.is_given, own.facts.class != Types::OBJECT, bases[index].types.timestamp_field(own.facts.class).is_some())
    };
    let home = (0..bases.len()).rev().max_by_key(rank).unwrap_or_default();
    let time = bases[home].streams.list[stream].time.clone();
    let shape = |base: &&mut RuleBase| {
        let (types, class) = (&base.types, base.streams.list[stream].facts.class);
        let fields = types.fields(class).map(|(name, field)| (name.clone(), types[field.class].name.clone()));
        (class != Types::OBJECT).then(|| fields.collect::<BTreeSet<_>>())
    };
    let is_disputed = bases.iter().filter_map(shape).collect::<BTreeSet<_>>().len() > 1;
    for base in bases {
        let own = &mut base.streams.list[stream];
        (own.base, own.time) = (home, time.clone());
        base.types[own.facts.class].is_disputed |= is_disputed;
    }
}
