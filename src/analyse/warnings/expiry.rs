//! Events that expire too soon, or never.

use std::collections::BTreeSet;

use crate::analyse::bases::RuleBase;
use crate::analyse::effects::Effect;
use crate::analyse::rules::{Absence, Lifetime, Need, effects_of};
use crate::analyse::streams::Stream;
use crate::analyse::types::Provenance;
use crate::diagnostic::Diagnostic;
use crate::drl::duration::format;
use crate::project::data::StreamKind;

pub fn check(base: &RuleBase, out: &mut Vec<Diagnostic>) {
    if !base.settings.per_event {
        never_expiring(base, out);
    }
    out.extend(base.streams.given().filter_map(|(_, stream)| ignored_expiry(base, stream)));
    for need in base.lifetimes.needs.iter().filter(|_| !base.settings.cloud && !base.settings.per_event) {
        out.extend(short_expiry(base, need).or_else(|| false_alarm(base, need, need.absence.as_ref()?)));
    }
}

fn never_expiring(base: &RuleBase, out: &mut Vec<Diagnostic>) {
    let (RuleBase { rules, types, index, .. }, deleted) = (base, base.deleted());
    let streams = base.streams.given().map(|(_, stream)| stream);
    let streams = streams.filter(|stream| stream.spec.kind == StreamKind::Events && stream.spec.retain.is_none());
    let derived = effects_of(rules).filter_map(|(_, effect, span)| match effect {
        Effect::Insert { facts, .. } if types.is_event(facts.class) => Some((facts.clone(), span)),
        _ => None,
    });
    let built = streams.flat_map(|stream| stream.built(types).into_iter().map(|facts| (facts, stream.spec.name.span)));
    let mut seen = BTreeSet::new();
    for (facts, span) in built.chain(derived).filter(|(facts, _)| seen.insert(facts.clone())) {
        let readers = index.matching_exactly(types, &facts);
        if readers.is_empty() || !readers.is_disjoint(&deleted) {
            continue;
        }
        let what = facts.describe(types);
        let (span, cause, help) = match base.lifetimes.of(&facts, types) {
            _ if base.settings.cloud => {
                (span, "nothing does in cloud mode".to_owned(), "give the stream `\"retain\"`, or delete it in a rule")
            }
            Lifetime::Forever(Some(need)) => {
                let cause =
                    format!("rule \"{}\" reads it, and Drools finds no bound in time there", rules[need.rule.0].name);
                let help = match types[facts.class].provenance {
                    Provenance::Generated | Provenance::Unseen => {
                        "give the stream `\"expires\"` in data.json, or the type `@expires`"
                    }
                    _ => {
                        "give the type `@expires`, or the pattern a time window; `after[1s,5s]` is no bound, but `after[0s,5s]` is"
                    }
                };
                (need.span, cause, help)
            }
            Lifetime::Forever(None) if !types.is_event(facts.class) => {
                let help =
                    "give the type `@role(event)` and `@expires`, or the stream `\"retain\"` or `\"kind\": \"latest\"`";
                (span, "it is not an event and no rule deletes it".to_owned(), help)
            }
            _ => continue,
        };
        let message = format!("{what} never expires, so memory grows without end: {cause}");
        out.push(Diagnostic::warning("never-expires", span, message).help(help));
    }
}

/// Drools goes by the class, so this setting would change nothing.
fn ignored_expiry(base: &RuleBase, stream: &Stream) -> Option<Diagnostic> {
    let (types, class, (length, span)) = (&base.types, stream.facts.class, stream.spec.shape.expires?);
    let own = types.expires(class).map(|expires| expires.milliseconds);
    (matches!(types[class].provenance, Provenance::Declared | Provenance::Source) && own != Some(length)).then(|| {
        let message = format!("the project defines `{}`, so `expires` cannot change it", types.simple_name(class));
        let help = format!("give the class `@expires({})`, or the stream `retain`", format(length));
        Diagnostic::error("bad-value", span, message).help(help)
    })
}

fn short_expiry(base: &RuleBase, need: &Need) -> Option<Diagnostic> {
    let expires = base.types.expires(need.facts.class).filter(|expires| !expires.is_soft)?;
    let length = need.length.filter(|&length| length > expires.milliseconds)?;
    let (rule, what) = (&base.rules[need.rule.0].name, need.facts.describe(&base.types));
    let (kept, needed) = (format(expires.milliseconds), format(length));
    let message = format!("{what} expires after {kept}, but rule \"{rule}\" needs it for {needed}");
    let help = format!("raise its `@expires` to {needed} or more");
    Some(Diagnostic::warning("expires-too-soon", need.span, message).help(help))
}

/// Once a blocker expires, the `not` holds again, if its trigger is still there.
fn false_alarm(base: &RuleBase, need: &Need, absence: &Absence) -> Option<Diagnostic> {
    let lifetime = |facts| match base.lifetimes.of(facts, &base.types) {
        Lifetime::Bounded(length) => Some(length),
        Lifetime::Forever(_) => None,
    };
    let ((least, most), blocker) = (absence.range, lifetime(&need.facts)?);
    let (rule, what) = (&base.rules[need.rule.0].name, need.facts.describe(&base.types));
    let trigger = absence.trigger.describe(&base.types);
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
