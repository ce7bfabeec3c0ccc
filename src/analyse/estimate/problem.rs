//! Turns handlers and streams into the numbers that the allocator sees.

use std::collections::BTreeMap;

use crate::allocate::{Handler, HandlerId, Machine, MachineId, Problem, Slice, SliceId};
use crate::analyse::findings::unless_flooded;
use crate::analyse::merge::Analysis;
use crate::diagnostic::Diagnostic;
use crate::project::cluster::HandlerSpec;

impl Analysis {
    /// Slices and handlers have the indexes of the streams and handlers here. Fails on limits that make no sense.
    pub fn problem(&self, specs: &[HandlerSpec], machines: Vec<Machine>) -> Result<Problem, Vec<Diagnostic>> {
        let slices = self.streams.list.iter().map(|stream| Slice { rate: stream.rate, ..Slice::default() }).collect();
        let handlers = self.handlers.iter().map(|handler| {
            let rules = || handler.rules.iter().map(|rule| &self.rules[rule.0]);
            let mut slices: Vec<SliceId> =
                rules().flat_map(|rule| &rule.streams).map(|stream| SliceId(stream.0)).collect();
            slices.sort_unstable();
            slices.dedup();
            let conditions = rules().map(|rule| rule.conditions).sum();
            Handler { name: handler.name.clone(), slices, rules: handler.rules.len(), conditions, ..Handler::default() }
        });
        let mut problem = Problem { slices, handlers: handlers.collect(), machines, ..Problem::default() };
        let errors = self.apply_limits(specs, &mut problem);
        if errors.is_empty() { Ok(problem) } else { Err(errors) }
    }

    fn apply_limits(&self, specs: &[HandlerSpec], problem: &mut Problem) -> Vec<Diagnostic> {
        let handlers = self.handlers.iter().enumerate();
        let entries = handlers.flat_map(|(id, handler)| handler.specs.iter().map(move |&spec| (&specs[spec], id)));
        let by_name: BTreeMap<&str, usize> = entries.clone().map(|(spec, id)| (spec.name.text.as_str(), id)).collect();
        let machines = problem.machines.iter().enumerate().map(|(id, machine)| (machine.name.clone(), MachineId(id)));
        let machines: BTreeMap<String, MachineId> = machines.collect();
        let mut errors = Vec::new();
        for (spec, id) in entries {
            if let Some(on) = &spec.on {
                let machine = machines.get(&on.text).copied();
                if machine.is_none() {
                    let message = format!("there is no machine `{}`", on.text);
                    let known = unless_flooded(errors.len(), machines.keys().map(String::as_str));
                    errors.push(Diagnostic::error("unknown-machine", on.span, message).suggest(&on.text, known));
                } else if std::mem::replace(&mut problem.handlers[id].on, machine)
                    .is_some_and(|other| Some(other) != machine)
                {
                    let message =
                        format!("handler `{}` is tied to one that is pinned to another machine", spec.name.text);
                    errors.push(Diagnostic::error("conflicting-limits", on.span, message));
                }
            }
            for name in &spec.apart_from {
                match by_name.get(name.text.as_str()) {
                    Some(&other) if other != id => {
                        problem.handlers[id].apart_from.push(HandlerId(other));
                        problem.handlers[other].apart_from.push(HandlerId(id));
                    }
                    Some(_) => {
                        let message =
                            format!("`{}` cannot be apart from `{}`: their rules are tied", spec.name.text, name.text);
                        let error = Diagnostic::error("conflicting-limits", name.span, message);
                        errors.push(error.help("`check --why` shows the ties"));
                    }
                    None => {
                        let message = format!("there is no handler `{}`", name.text);
                        let error = Diagnostic::error("unknown-handler", name.span, message);
                        errors.push(error.suggest(&name.text, unless_flooded(errors.len(), by_name.keys().copied())));
                    }
                }
            }
        }
        for handler in &mut problem.handlers {
            handler.apart_from.sort_unstable();
            handler.apart_from.dedup();
        }
        errors
    }
}
