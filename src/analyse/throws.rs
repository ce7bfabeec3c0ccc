//! What Drools compiles, and then is certain to throw on.

use std::collections::BTreeSet;

use super::RuleBase;
use super::base::Base;
use super::effects::Effect;
use super::jdk::simple_name;
use super::subtypes::Declarations;
use super::types::{Provenance, ScopeId, TypeId, Types};
use super::typing::{Class, Typing, each_constraint};
use crate::diagnostic::Diagnostic;
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::TypeForm;
use crate::drl::words;
use crate::project::Project;
use crate::source::Span;

pub fn check(
    analysis: &RuleBase,
    project: &Project,
    base: &Base,
    declarations: &Declarations,
    out: &mut Vec<Diagnostic>,
) {
    let RuleBase { rules, streams, types, .. } = analysis;
    let read: BTreeSet<_> = rules.iter().flat_map(|rule| &rule.streams).collect();
    let built = read.into_iter().flat_map(|id| types.built(streams.list[id.0].facts.class));
    let supplied: BTreeSet<TypeId> =
        built.chain(rules.iter().flat_map(|rule| rule.effects.inserted()).map(|facts| facts.class)).collect();
    let typing = Typing::new(base, types, ScopeId::default());
    for &class in supplied.iter().filter(|&&class| types.is_event(class)) {
        out.extend(
            ["timestamp", "duration"]
                .into_iter()
                .filter_map(|name| unreadable_time(project, &typing, declarations, class, name)),
        );
    }
    each_constraint(base, types, |owner, typing, test| out.extend(untimed_operand(owner, typing, test)));
    missing_targets(analysis, project, out);
}

/// Drools takes a time from a number or a `Date`, and from nothing else.
fn unreadable_time(
    project: &Project,
    typing: &Typing,
    declarations: &Declarations,
    class: TypeId,
    name: &str,
) -> Option<Diagnostic> {
    let types = typing.types;
    let mut family = types
        .ancestors(class)
        .into_iter()
        .flat_map(|class| declarations.of(class).collect::<Vec<_>>().into_iter().rev());
    let (written, annotation) =
        family.find_map(|(_, own)| Some((own, own.annotations.iter().find(|own| own.name == name)?)))?;
    let path = super::classes::main_value(annotation)?;
    let held = path
        .split('.')
        .fold(typing.class(class), |owner, step| typing.member(owner, step.trim().trim_end_matches("()")));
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
        other
            if other.starts_with("java.time.")
                || other.ends_with("[]")
                || held.id.is_some_and(|id| is_own_object(types, id)) =>
        {
            None
        }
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
    types[class].provenance != Provenance::Jdk
        && types[class].form != TypeForm::Abstract
        && types.ancestors(class).iter().all(is_own)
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
    let plain = [left, right]
        .into_iter()
        .map(|side| typing.of(side))
        .find(is_plain_fact)
        .filter(|_| crate::drl::is_temporal(operator))?;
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
fn missing_targets(analysis: &RuleBase, project: &Project, out: &mut Vec<Diagnostic>) {
    let groups = analysis.rules.iter().filter_map(|rule| Some(rule.group()?.value.as_str()));
    let groups: BTreeSet<&str> =
        groups.chain(analysis.settings.focus.iter().map(|group| group.text.as_str())).chain(["MAIN"]).collect();
    let mut entries = BTreeSet::new();
    for file in analysis.settings.rule_files(project) {
        let words: Vec<&str> = words(&project.sources.file(file.file).text).collect();
        entries.extend(
            words
                .windows(4)
                .filter(|run| run[..3] == ["entry", "-", "point"])
                .map(|run| run[3].trim_matches(['"', '\''])),
        );
    }
    entries.extend(analysis.rules.iter().flat_map(|rule| &rule.reads).filter_map(|read| read.facts.entry.name()));
    let mut warn = |span: Span, rule: &str, deed: String, help: &str| {
        out.push(
            Diagnostic::warning(
                "unknown-target",
                span,
                format!("rule \"{rule}\" {deed}, so Drools throws when it gets there"),
            )
            .help(help),
        );
    };
    for (rule, (effect, &span)) in
        analysis.rules.iter().flat_map(|rule| rule.effects.all.iter().map(move |effect| (&rule.name, effect)))
    {
        match effect {
            Effect::Focus(Some(group)) if !groups.contains(group.as_str()) => {
                warn(
                    span,
                    rule,
                    format!("gives the focus to \"{group}\", a group without rules"),
                    "check the group's name",
                );
            }
            Effect::Insert { facts, .. } => {
                let Some(entry) = facts.entry.name().filter(|entry| !entries.contains(entry)) else { continue };
                warn(
                    span,
                    rule,
                    format!("inserts at the entry point \"{entry}\", which no pattern reads"),
                    "check its name, or add `declare entry-point` for it",
                );
            }
            _ => {}
        }
    }
}
