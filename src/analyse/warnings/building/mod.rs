//! The code that runs when a record becomes an object. It runs several times and on several machines, so what it
//! remembers between records cannot be kept, and what it takes from the wall clock differs each time.

mod aliases;
mod members;
mod trace;
mod values;

use std::collections::BTreeSet;

use crate::analyse::globals::Statics;
use crate::analyse::ties::Tied;
use crate::analyse::types::{TypeId, fields};
use crate::diagnostic::Diagnostic;
use crate::drl::code::Function;
use crate::drl::words;
use trace::{Flow, Kept, Source, Trace};

const REPEATED: &str = "but each record is built several times and on several machines";
const REWRITE: &str = "let the record bring the value, or let a rule set it from a fact that holds the state; \
    `@JsonIgnore` keeps Jackson from calling a setter";

pub fn check(tied @ Tied { project, base, .. }: &Tied, out: &mut Vec<Diagnostic>) {
    let statics = Statics::new(&base.types, &base.rules);
    let trace = members::trace(&statics, tied);
    if trace.flows.is_empty() && trace.writes.is_empty() {
        return;
    }
    let files = base.settings.rule_files(project);
    let in_rules = files.flat_map(|file| words(&project.sources.file(file.file).text)).collect();
    let judge = Judge { tied, trace: &trace, in_rules };
    let mut refused = BTreeSet::new();
    for flow in trace.flows.iter().filter(|flow| judge.reaches_result(flow)) {
        let target = flow.field.as_ref().map_or("the event".to_owned(), |(_, field)| format!("`{field}`"));
        match &flow.source {
            Source::Clock(span, call) => {
                let message = format!(
                    "{} sets {target} from `{call}`, so a replay or another machine gets another result",
                    flow.member
                );
                let help = "let the record bring the value; or mark the field `transient`, if no rule needs it";
                out.push(Diagnostic::warning("wall-clock", *span, message).help(help));
            }
            Source::State(span, kept) => {
                let cause = match trace.writes.contains_key(kept) {
                    true => "which changes as events are built",
                    false if judge.is_used_by_rules(kept, true) => "which rules change",
                    false => continue,
                };
                let message = format!("{} sets {target} from `{kept}`, {cause}, {REPEATED}", flow.member);
                if refused.insert(kept) {
                    out.push(Diagnostic::error("event-state", *span, message).help(REWRITE));
                }
            }
            Source::Record | Source::Alias { .. } => {}
        }
    }
    for (kept, (span, member)) in
        trace.writes.iter().filter(|(kept, _)| !refused.contains(kept) && judge.is_used_by_rules(kept, false))
    {
        let message = format!("{member} changes `{kept}`, which rules read, {REPEATED}");
        out.push(
            Diagnostic::error("event-state", *span, message).help("let a rule that matches the event make that change"),
        );
    }
}

struct Judge<'a> {
    tied: &'a Tied<'a>,
    trace: &'a Trace<'a>,
    /// The words of the rule files.
    in_rules: BTreeSet<&'a str>,
}

impl Judge<'_> {
    /// A detection shows every field that is not `transient`.
    fn reaches_result(&self, flow: &Flow) -> bool {
        let Some((class, name)) = &flow.field else { return true };
        let mut own = self.tied.declarations.of(*class).flat_map(|(_, class)| &class.fields);
        if !own.any(|field| field.name == *name && field.is_transient) {
            return true;
        }
        let names = |word: &str| {
            word == name || ["get", "is"].iter().any(|prefix| fields::property(word, prefix).as_ref() == Some(name))
        };
        let types = &self.tied.base.types;
        let mut others = types.descendants(*class).into_iter().flat_map(|class| types.own_methods(class));
        self.in_rules.iter().any(|word| names(word))
            || others.any(|(_, method)| {
                method.returns.as_ref().is_some_and(|class| class.text != "void")
                    && !names(&method.name.text)
                    && self.words(method).any(names)
            })
    }

    fn words(&self, method: &Function) -> impl Iterator<Item = &str> {
        words(method.body.as_ref().map_or("", |body| self.tied.project.sources.text(body.span)))
    }

    /// Rules know static state only by its class, so they, or code that builds no event, must also name the field.
    fn is_used_by_rules(&self, kept: &Kept, as_changers: bool) -> bool {
        let (types, state) = (&self.tied.base.types, self.tied.base.globals.by_name.get(&kept.class));
        let is_used = state.is_some_and(|state| !if as_changers { &state.changers } else { &state.readers }.is_empty());
        let is_named = |class: TypeId| {
            let mut others = types.own_methods(class).filter(|(_, method)| !self.trace.is_building(method));
            others.any(|(_, method)| self.words(method).any(|word| word == kept.member))
        };
        is_used && (self.in_rules.contains(kept.member.as_str()) || types.ids().any(is_named))
    }
}
