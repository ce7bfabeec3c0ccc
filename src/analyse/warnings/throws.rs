//! What Drools compiles, and then is certain to throw on.

use std::collections::BTreeSet;

use super::typing::{Class, Typing, each_constraint};
use crate::analyse::bases::RuleBase;
use crate::analyse::effects::Effect;
use crate::analyse::rules::effects_of;
use crate::analyse::ties::Tied;
use crate::analyse::types::jdk::simple_name;
use crate::analyse::types::{Provenance, ScopeId, TypeId, Types, main_value};
use crate::diagnostic::Diagnostic;
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::TypeForm;
use crate::drl::{is_temporal, words};
use crate::project::Project;

pub fn check(tied @ Tied { project, base, items, .. }: &Tied, out: &mut Vec<Diagnostic>) {
    let types = &base.types;
    let built = base.streams_read().flat_map(|stream| types.built(stream.facts.class));
    let supplied: BTreeSet<TypeId> = built.chain(base.inserted().map(|facts| facts.class)).collect();
    let typing = Typing::new(items, types, ScopeId::default());
    for &class in supplied.iter().filter(|&&class| types.is_event(class)) {
        for name in ["timestamp", "duration"] {
            out.extend(unreadable_time(tied, &typing, class, name));
        }
    }
    each_constraint(items, types, |owner, typing, test| out.extend(untimed_operand(owner, typing, test)));
    missing_targets(base, project, out);
}

/// Drools takes a time from a number or a `Date`, and from nothing else.
fn unreadable_time(tied: &Tied, typing: &Typing, class: TypeId, name: &str) -> Option<Diagnostic> {
    let (Tied { project, declarations, .. }, types) = (tied, typing.types);
    let latest_first = |class| Vec::from_iter(declarations.of(class)).into_iter().rev();
    let mut family = types.ancestors(class).into_iter().flat_map(latest_first);
    let (written, annotation) =
        family.find_map(|(_, own)| Some((own, own.annotations.iter().find(|own| own.name == name)?)))?;
    let path = main_value(annotation)?;
    let steps = path.split('.').map(|step| step.trim().trim_end_matches("()"));
    let held = steps.fold(typing.class(class), |owner, step| typing.member(owner, step));
    let named = project.data.zone.as_ref().map(|zone| format!("java.time.ZoneId.of(\"{}\")", zone.name));
    let zone = named.unwrap_or_else(|| "java.time.ZoneOffset.UTC".to_owned());
    let conversion = match held.name.trim_start_matches("java.lang.") {
        "java.time.Instant" => Some(".toEpochMilli()".to_owned()),
        "java.time.ZonedDateTime" | "java.time.OffsetDateTime" => Some(".toInstant().toEpochMilli()".to_owned()),
        "java.time.LocalDateTime" => Some(format!(".atZone({zone}).toInstant().toEpochMilli()")),
        "java.time.LocalDate" => Some(format!(".atStartOfDay({zone}).toInstant().toEpochMilli()")),
        "java.time.Duration" => Some(".toMillis()".to_owned()),
        "java.util.Calendar" | "java.util.GregorianCalendar" => Some(".getTimeInMillis()".to_owned()),
        "String" | "boolean" | "Boolean" | "java.util.UUID" => None,
        other if other.starts_with("java.time.") || other.ends_with("[]") => None,
        _ if held.id.is_some_and(|id| is_own_object(types, id)) => None,
        _ => return None,
    };
    let (owner, held) = (simple_name(&written.name.text), simple_name(held.name));
    let message = format!("the {name} of `{owner}` has the type `{held}`, on which Drools throws at the first event");
    // The annotation of a Java class is a text.
    let conversion =
        conversion.map(|call| if annotation.value.contains('"') { call.replace('"', "\\\"") } else { call });
    let help = conversion.map_or_else(
        || format!("give as the {name} a `long` of milliseconds, or a getter that returns one"),
        |call| format!("give `{path}{call}` as the {name}"),
    );
    Some(Diagnostic::error("timestamp-type", annotation.span, message).help(help))
}

/// An enum, or a class of the project that extends none from elsewhere.
fn is_own_object(types: &Types, class: TypeId) -> bool {
    let is_own = |&class: &TypeId| {
        matches!(types[class].provenance, Provenance::Source | Provenance::Declared | Provenance::Generated)
            || matches!(types.simple_name(class), "Serializable" | "Comparable")
    };
    !types[class].is_jdk() && types[class].form != TypeForm::Abstract && types.ancestors(class).iter().all(is_own)
}

/// A temporal operator casts its facts to events.
fn untimed_operand(owner: &str, typing: &Typing, test: &Expr) -> Option<Diagnostic> {
    let types = typing.types;
    let is_plain_fact = |class: &Class| {
        class.is_fact
            && class.id.is_some_and(|id| {
                is_own_object(types, id) && !types.descendants(id).into_iter().any(|class| types.is_event(class))
            })
    };
    let ExprKind::Compare { left: Some(left), operator, right, .. } = &test.kind else {
        return test.parts().into_iter().find_map(|part| untimed_operand(owner, typing, part));
    };
    let plain =
        [left, right].map(|side| typing.of(side)).into_iter().find(is_plain_fact).filter(|_| is_temporal(operator))?;
    let name = simple_name(plain.name);
    let message = format!(
        "{owner} uses `{operator}` on `{name}`, which is not an event, so Drools throws at the first such fact"
    );
    let help = match types[plain.id?].provenance {
        Provenance::Generated => {
            r#"give its stream `"kind": "events"`, or compare a field that holds its time"#.to_owned()
        }
        _ => format!("give `{name}` `@role(event)` and a `@timestamp`, or compare a field that holds its time"),
    };
    Some(Diagnostic::error("not-an-event", test.span, message).help(help))
}

/// Drools knows an entry point only if a pattern or a `declare` names it, and a group only by its rules.
fn missing_targets(base: &RuleBase, project: &Project, out: &mut Vec<Diagnostic>) {
    let groups = base.rules.iter().filter_map(|rule| Some(rule.group()?.value.as_str()));
    let groups: BTreeSet<&str> =
        groups.chain(base.settings.focus.iter().map(|group| group.text.as_str())).chain(["MAIN"]).collect();
    let mut entries = BTreeSet::new();
    for file in base.settings.rule_files(project) {
        let words: Vec<&str> = words(&project.sources.file(file.file).text).collect();
        let runs = words.windows(4).filter(|run| run[..3] == ["entry", "-", "point"]);
        entries.extend(runs.map(|run| run[3].trim_matches(['"', '\''])));
    }
    entries.extend(base.rules.iter().flat_map(|rule| &rule.reads).filter_map(|read| read.facts.entry.name()));
    for (rule, effect, span) in effects_of(&base.rules) {
        let (deed, help) = match effect {
            Effect::Focus(Some(group)) if !groups.contains(group.as_str()) => {
                (format!("gives the focus to \"{group}\", a group without rules"), "check the group's name")
            }
            Effect::Insert { facts, .. } => {
                let Some(entry) = facts.entry.name().filter(|entry| !entries.contains(entry)) else { continue };
                let help = "check its name, or add `declare entry-point` for it";
                (format!("inserts at the entry point \"{entry}\", which no pattern reads"), help)
            }
            _ => continue,
        };
        let message = format!("rule \"{}\" {deed}, so Drools throws when it gets there", base.rules[rule.0].name);
        out.push(Diagnostic::warning("unknown-target", span, message).help(help));
    }
}
