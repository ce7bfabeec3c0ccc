//! Rules that Drools accepts, but that are likely to misbehave in production, on one engine as on many.

use std::collections::BTreeSet;

use super::RuleBase;
use super::base::Base;
use super::effects::{Effect, How};
use super::facts::{Facts, ReadIndex};
use super::lifetime::{Absence, Lifetime, Need};
use super::rules::Rule;
use super::streams::Stream;
use super::types::Provenance;
use crate::diagnostic::Diagnostic;
use crate::drl::code::ExprKind;
use crate::drl::duration::format;
use crate::drl::syntax::{PatternSource, Window};
use crate::project::data::StreamKind;

pub fn find(analysis: &RuleBase, base: &Base, index: &ReadIndex) -> Vec<Diagnostic> {
    let settings = &analysis.settings;
    let mut found = if settings.per_event { Vec::new() } else { never_expiring(analysis, index) };
    found.extend(analysis.streams.given().filter_map(|(_, stream)| ignored_expiry(analysis, stream)));
    for need in analysis.lifetimes.needs.iter().filter(|_| !settings.cloud && !settings.per_event) {
        found.extend(short_expiry(analysis, need).or_else(|| false_alarm(analysis, need, need.absence.as_ref()?)));
    }
    let mut single: BTreeSet<&Facts> = (analysis.streams.list.iter())
        .filter(|stream| stream.spec.kind == StreamKind::Latest && stream.spec.key.is_empty())
        .map(|stream| &stream.facts)
        .collect();
    // A fresh session has one event, and little that follows from it.
    if settings.per_event {
        let standing = analysis.streams.given().filter(|(_, stream)| stream.spec.kind != StreamKind::Events);
        let standing: BTreeSet<Facts> = standing.flat_map(|(_, stream)| stream.reads(&analysis.types, index)).collect();
        single.extend(
            analysis
                .rules
                .iter()
                .flat_map(|rule| &rule.reads)
                .map(|read| &read.facts)
                .filter(|facts| !standing.contains(facts)),
        );
    }
    for (rule, written) in analysis.rules.iter().zip(&base.rules) {
        for condition in written.item.conditions() {
            condition.each_pattern(false, &mut |pattern, _| {
                let named = match &pattern.source {
                    PatternSource::Window(name) => base.windows_named(&name.text, written.scope).pop(),
                    _ => None,
                };
                let pattern = named.map_or(pattern, |window| window.item);
                let keeps_one = pattern.windows.iter().any(|window| matches!(window, Window::Length(length) if length == "1"));
                if keeps_one && pattern.constraints.iter().any(|constraint| !matches!(constraint.kind, ExprKind::Bind(..))) {
                    let message = format!("rule \"{}\" tests before `window:length(1)`, so the window holds the last event that passed, not the last event", rule.name);
                    let help = "for the latest value, give the stream `\"kind\": \"latest\"`, or test the events `from window` a declared window";
                    found.push(Diagnostic::warning("length-window-filter", pattern.class.span, message).help(help));
                }
            });
        }
        for (effect, &span) in &rule.effects.all {
            if let Effect::WallClock(call) = effect {
                let message = format!(
                    "rule \"{}\" reads the wall clock with `{call}`, so a replay or another machine gets another result",
                    rule.name
                );
                let help = "use the event's time, or `drools.getKieRuntime().getSessionClock().getCurrentTime()`";
                found.push(Diagnostic::warning("wall-clock", span, message).help(help));
            }
        }
        found.extend(order_dependence(analysis, rule, index, &single));
    }
    found
}

fn never_expiring(analysis: &RuleBase, index: &ReadIndex) -> Vec<Diagnostic> {
    let RuleBase { rules, types, .. } = analysis;
    let effects = || rules.iter().flat_map(|rule| &rule.effects.all);
    let deleted = effects().filter_map(|(effect, _)| match effect {
        Effect::Change { facts, how: How::Delete, .. } => Some(facts),
        _ => None,
    });
    // A hook that writes a type is most often there to clear it away.
    let deleted: BTreeSet<Facts> = deleted.cloned().chain(analysis.driver.written()).collect();
    let deleted: BTreeSet<Facts> = deleted.iter().flat_map(|facts| index.matching(types, facts)).collect();
    let streams = analysis.streams.given().map(|(_, stream)| stream);
    let streams = streams.filter(|stream| stream.spec.kind == StreamKind::Events && stream.spec.retain.is_none());
    let derived = effects().filter_map(|(effect, &span)| match effect {
        Effect::Insert { facts, .. } if types.is_event(facts.class) => Some((facts, span)),
        _ => None,
    });
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    let built: Vec<_> = streams
        .flat_map(|stream| stream.built(types).into_iter().map(|facts| (facts, stream.spec.name.span)))
        .collect();
    for (facts, span) in built.iter().map(|(facts, span)| (facts, *span)).chain(derived) {
        let readers = if seen.insert(facts) { index.matching_exactly(types, facts) } else { BTreeSet::new() };
        if readers.is_empty() || !readers.is_disjoint(&deleted) {
            continue;
        }
        let what = facts.describe(types);
        let (span, cause, help) = match analysis.lifetimes.of(facts, types) {
            _ if analysis.settings.cloud => {
                (span, "nothing does in cloud mode".to_owned(), "give the stream `\"retain\"`, or delete it in a rule")
            }
            Lifetime::Forever(Some(need)) => {
                let cause =
                    format!("rule \"{}\" reads it, and Drools finds no bound in time there", rules[need.rule.0].name);
                let is_unseen = matches!(types[facts.class].provenance, Provenance::Generated | Provenance::Unseen);
                (
                    need.span,
                    cause,
                    if is_unseen {
                        "give the stream `\"expires\"` in data.json, or the type `@expires`"
                    } else {
                        "give the type `@expires`, or the pattern a time window; `after[1s,5s]` is no bound, but `after[0s,5s]` is"
                    },
                )
            }
            Lifetime::Forever(None) if !types.is_event(facts.class) => {
                let help =
                    "give the type `@role(event)` and `@expires`, or the stream `\"retain\"` or `\"kind\": \"latest\"`";
                (span, "it is not an event and no rule deletes it".to_owned(), help)
            }
            _ => continue,
        };
        let message = format!("{what} never expires, so memory grows without end: {cause}");
        found.push(Diagnostic::warning("never-expires", span, message).help(help));
    }
    found
}

/// Drools goes by the class, so this setting would change nothing.
fn ignored_expiry(analysis: &RuleBase, stream: &Stream) -> Option<Diagnostic> {
    let (types, class, (length, span)) = (&analysis.types, stream.facts.class, stream.spec.shape.expires?);
    let own = types.inherited(class, |class| class.expires).map(|expires| expires.milliseconds);
    (matches!(types[class].provenance, Provenance::Declared | Provenance::Source) && own != Some(length)).then(|| {
        let message = format!("the project defines `{}`, so `expires` cannot change it", types.simple_name(class));
        let help = format!("give the class `@expires({})`, or the stream `retain`", format(length));
        Diagnostic::error("bad-value", span, message).help(help)
    })
}

fn short_expiry(analysis: &RuleBase, need: &Need) -> Option<Diagnostic> {
    let expires =
        analysis.types.inherited(need.facts.class, |class| class.expires).filter(|expires| !expires.is_soft)?;
    let length = need.length.filter(|&length| length > expires.milliseconds)?;
    let (rule, what) = (&analysis.rules[need.rule.0].name, need.facts.describe(&analysis.types));
    let message = format!(
        "{what} expires after {}, but rule \"{rule}\" needs it for {}",
        format(expires.milliseconds),
        format(length)
    );
    Some(
        Diagnostic::warning("expires-too-soon", need.span, message)
            .help(format!("raise its `@expires` to {} or more", format(length))),
    )
}

/// Once a blocker expires, the `not` holds again, if its trigger is still there.
fn false_alarm(analysis: &RuleBase, need: &Need, absence: &Absence) -> Option<Diagnostic> {
    let lifetime = |facts| match analysis.lifetimes.of(facts, &analysis.types) {
        Lifetime::Bounded(length) => Some(length),
        Lifetime::Forever(_) => None,
    };
    let ((least, most), blocker) = (absence.range, lifetime(&need.facts)?);
    let (rule, what) = (&analysis.rules[need.rule.0].name, need.facts.describe(&analysis.types));
    let trigger = absence.trigger.describe(&analysis.types);
    // The earliest blocker is gone this long after the trigger.
    let gone = least + blocker;
    let help = match lifetime(&absence.trigger) {
        _ if most > 0 && gone < most => format!("give {what} `@expires({})` or more", format(most - least)),
        Some(outlives) if outlives > gone => {
            format!("give {what} `@expires({})` or more, so that it outlives {trigger}", format(outlives - least))
        }
        None => format!("give {trigger} an `@expires`, and {what} a longer one"),
        Some(_) => return None,
    };
    let message =
        format!("rule \"{rule}\" can report that {what} did not come when it did: that event expires too early");
    Some(Diagnostic::warning("false-absence", need.span, message).help(help))
}

/// A rule that can have several matches at once, of which the first to fire cancels or changes the others.
fn order_dependence(
    analysis: &RuleBase,
    rule: &Rule,
    index: &ReadIndex,
    single: &BTreeSet<&Facts>,
) -> Option<Diagnostic> {
    let joined = rule.reads.iter().filter(|read| !read.can_cancel);
    if joined.clone().count() < 2 || joined.clone().all(|read| single.contains(&read.facts)) {
        return None;
    }
    let cancelling = rule.effects.all.iter().find(|(effect, _)| match effect {
        Effect::Insert { facts, .. } => {
            let matched = index.matching_exactly(&analysis.types, facts);
            rule.reads.iter().any(|read| read.can_cancel && matched.contains(&read.facts))
        }
        // The other matches must be able to differ in a fact besides the one that is deleted or changed.
        Effect::Change { facts, how: How::Delete | How::Modify, .. } => {
            let many = joined.clone().filter(|read| !single.contains(&read.facts));
            many.clone().any(|read| read.facts != *facts) || many.count() > 1
        }
        _ => false,
    });
    let span = cancelling.map(|(_, &span)| span).or(rule.attribute("activation-group").map(|group| group.span))?;
    let message = format!(
        "when rule \"{}\" has several matches at once, the first to fire cancels or changes the others, and Drools picks which",
        rule.name
    );
    let help = "make the choice explicit, for instance with a `not` that leaves only the oldest match";
    Some(Diagnostic::warning("order-dependent", span, message).help(help))
}
