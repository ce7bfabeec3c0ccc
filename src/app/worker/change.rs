//! A new plan against the old, by the names of rules and machines.

use std::collections::BTreeMap;

use cep_planner::app::protocol::{Change, Excerpt, Move};

use crate::solved::Solved;

const MOST_MOVES: usize = 100;

/// Nothing if the plans are the same, so that an edit to a comment leaves the last real change on show.
pub fn between(old: &Solved, new: &Solved) -> Option<Change> {
    let (before, after) = (old.machines_by_rule(), new.machines_by_rule());
    if (&before, old.plan.figures, old.plan.machines.len()) == (&after, new.plan.figures, new.plan.machines.len()) {
        return None;
    }
    let analysis = &new.input.analysis;
    let mut moves: Vec<Move> = Vec::new();
    for handler in &analysis.handlers {
        let first = moves.len();
        for name in handler.rules.iter().map(|rule| analysis.rules[rule.0].name.as_str()) {
            let Some((from, to)) = before.get(name).zip(after.get(name)).filter(|(from, to)| from != to) else {
                continue;
            };
            let (from, to) = (from.join(", "), to.join(", "));
            match moves[first..].iter_mut().find(|one| one.from == from) {
                Some(one) => one.rules += 1,
                None => moves.push(Move { rule: name.to_owned(), rules: 1, from, to }),
            }
        }
    }
    let kept = after.keys().filter(|name| before.contains_key(*name)).count();
    let mut old_loads: BTreeMap<&String, f64> = old.plan.machines.iter().map(|one| (&one.name, one.load)).collect();
    let present = new.plan.machines.iter().map(|one| (one.name.clone(), [old_loads.remove(&one.name), Some(one.load)]));
    let mut loads: Vec<_> = present.collect();
    loads.extend(old_loads.into_iter().map(|(name, load)| (name.clone(), [Some(load), None])));
    Some(Change {
        models: [old.plan.model(), new.plan.model()],
        figures: [old.plan.figures, new.plan.figures],
        loads,
        moves: Excerpt::of(moves, MOST_MOVES, |one| one),
        added: after.len() - kept,
        removed: before.len() - kept,
    })
}
