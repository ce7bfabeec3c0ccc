//! Rules whose firings depend on what their authors are unlikely to expect: the order of matches, or the wall clock.

use std::collections::BTreeSet;

use crate::analyse::bases::RuleBase;
use crate::analyse::effects::{Effect, How};
use crate::analyse::items::Items;
use crate::analyse::rules::Rule;
use crate::analyse::streams::Stream;
use crate::analyse::types::Facts;
use crate::diagnostic::Diagnostic;
use crate::drl::code::ExprKind;
use crate::drl::syntax::Window;
use crate::drl::traversal::patterns;
use crate::project::data::StreamKind;

pub fn check(base: &RuleBase, items: &Items, out: &mut Vec<Diagnostic>) {
    let single = single_facts(base);
    for (rule, written) in base.rules.iter().zip(&items.rules) {
        let name = &rule.name;
        for pattern in patterns(written.item.conditions()) {
            let pattern = items.windows_read(pattern, written.scope).pop().map_or(pattern, |window| window.item);
            let keeps_one =
                pattern.windows.iter().any(|window| matches!(window, Window::Length(length) if length == "1"));
            if keeps_one && pattern.constraints.iter().any(|constraint| !matches!(constraint.kind, ExprKind::Bind(..)))
            {
                let message = format!(
                    "rule \"{name}\" tests before `window:length(1)`, so the window holds the last event that passed, not the last event"
                );
                let help = "for the latest value, give the stream `\"kind\": \"latest\"`, or test the events `from window` a declared window";
                out.push(Diagnostic::warning("length-window-filter", pattern.class.span, message).help(help));
            }
        }
        for (effect, &span) in &rule.effects.all {
            if let Effect::WallClock(call) = effect {
                let message = format!(
                    "rule \"{name}\" reads the wall clock with `{call}`, so a replay or another machine gets another result"
                );
                let help = "use the event's time, or `drools.getKieRuntime().getSessionClock().getCurrentTime()`";
                out.push(Diagnostic::warning("wall-clock", span, message).help(help));
            }
        }
        out.extend(order_dependence(base, rule, &single));
    }
}

/// The facts of which a session has one at a time.
fn single_facts(base: &RuleBase) -> BTreeSet<&Facts> {
    let is_single = |stream: &&Stream| stream.spec.kind == StreamKind::Latest && stream.spec.key.is_empty();
    // A fresh session has one event, and little that follows from it.
    let reads =
        base.rules.iter().flat_map(|rule| &rule.reads).map(|read| &read.facts).filter(|_| base.settings.per_event);
    let fresh = reads.filter(|read| base.streams_feeding(read).all(|stream| stream.spec.kind == StreamKind::Events));
    base.streams.list.iter().filter(is_single).map(|stream| &stream.facts).chain(fresh).collect()
}

/// A rule that can have several matches at once, of which the first to fire cancels or changes the others.
fn order_dependence(base: &RuleBase, rule: &Rule, single: &BTreeSet<&Facts>) -> Option<Diagnostic> {
    let joined = rule.reads.iter().filter(|read| !read.can_cancel);
    if joined.clone().count() < 2 || joined.clone().all(|read| single.contains(&read.facts)) {
        return None;
    }
    let cancelling = rule.effects.all.iter().find(|(effect, _)| match effect {
        Effect::Insert { facts, .. } => {
            let matched = base.index.matching_exactly(&base.types, facts);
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
