//! A rule that uses one of several linked globals uses what they have in common.

use std::collections::BTreeMap;

use super::Global;
use super::links::Linked;
use crate::analyse::effects::{Effect, State};
use crate::analyse::rules::{Rule, RuleId, numbered};
use crate::diagnostic::{Diagnostic, some_of};
use crate::project::data::Data;
use crate::source::Span;

impl Linked {
    pub fn add_uses(
        &self,
        states: &mut BTreeMap<State, Global>,
        rules: &[Rule],
        data: &Data,
        out: &mut Vec<Diagnostic>,
    ) {
        let (mut changers, mut readers) = (BTreeMap::<RuleId, Span>::new(), BTreeMap::<RuleId, Span>::new());
        let (mut changed, mut read) = (Vec::new(), Vec::new());
        for (name, state) in self.globals.iter().chain(&self.statics).filter_map(|name| states.get_key_value(name)) {
            if !state.changers.is_empty() && !data.globals.get(name).is_some_and(|spec| spec.read_only) {
                changers.extend(state.changers.iter().copied());
                changed.push(name.clone());
            }
            readers.extend(state.readers.iter().copied());
            read.extend((!state.readers.is_empty()).then(|| name.clone()));
        }
        for name in &self.channels {
            let sends = Effect::Channel(name.clone());
            changers.extend(numbered(rules).filter_map(|(id, rule)| Some((id, *rule.effects.all.get(&sends)?))));
            changed.push(name.clone());
        }
        let add = |state: &mut Global| {
            let merge = |own: &mut Vec<(RuleId, Span)>, more: &BTreeMap<RuleId, Span>| {
                *own = more.clone().into_iter().chain(own.drain(..)).collect::<BTreeMap<_, _>>().into_iter().collect();
            };
            merge(&mut state.changers, &changers);
            merge(&mut state.readers, &readers);
            merge(&mut state.users, &changers);
            merge(&mut state.users, &readers);
        };
        // Static state is shared with other bases too, which know it by its name.
        self.statics.iter().for_each(|name| add(states.entry(name.clone()).or_default()));
        let Some((changer, reader)) =
            changed.iter().find_map(|one| Some((one, read.iter().find(|other| *other != one)?)))
        else {
            return;
        };
        let names: Vec<&str> = self.globals.iter().chain(&self.channels).map(String::as_str).collect();
        if self.statics.is_empty() {
            let how = match &self.field {
                _ if self.is_assumed => "may share in code that is not at hand".to_owned(),
                Some(field) => format!("share through `Services.{field}`"),
                None => "share".to_owned(),
            };
            let shared = format!("the state that {} {how}", some_of(&names));
            add(states.entry(shared.clone()).or_insert_with(|| Global { shared: Some(shared), ..Global::default() }));
        }
        if self.is_assumed {
            let message = format!(
                "a call of `{changer}` may change what rules read from `{reader}`, in code that is not at hand, \
                 so their rules are tied"
            );
            let (output, read_only) =
                (format!(r#""{changer}": {{"role": "output"}}"#), format!(r#""{reader}": {{"read_only": true}}"#));
            let help = format!(
                "put `Services.java` and their classes under java/; if they share nothing, \
                 add `{output}` or `{read_only}` to `globals` in data.json"
            );
            out.push(Diagnostic::note("unseen-globals", changers.values().next().copied(), message).help(help));
        }
    }
}
