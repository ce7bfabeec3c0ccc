//! A new plan against the old or the running one, by the names of rules and machines.

use std::collections::{BTreeMap, BTreeSet};

use cep_planner::app::protocol::{Change, Excerpt, Handover, Move};
use cep_planner::plan::{Plan, replan};

use crate::solved::Solved;

const MOST_MOVES: usize = 100;
const MOST_NOTES: usize = 10;

/// Nothing if the plans are the same, so that an edit to a comment leaves the last real change on show.
pub fn between(old: &Solved, new: &Solved) -> Option<Change> {
    let (before, after) = (old.machines_by_rule(), new.machines_by_rule());
    if (&before, old.plan.figures, old.plan.machines.len()) == (&after, new.plan.figures, new.plan.machines.len()) {
        return None;
    }
    let analysis = &new.input.pipeline.analysis;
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
                None => moves.push(Move { rule: name.to_owned(), rules: 1, from, to, fate: None }),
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

pub fn handover(solved: &Solved) -> Option<Handover> {
    let change @ replan::Change { before, resharded, warmed, lost, .. } = solved.plan.change.as_ref()?;
    let (project, analysis) = (&solved.input.pipeline.project, &solved.input.pipeline.analysis);
    let transfer = |one: &replan::Move| {
        let rule = one.rules.first().unwrap_or(&one.handler).clone();
        Move { rule, rules: one.rules.len(), from: one.from.to_string(), to: one.to.to_string(), fate: Some(one.state) }
    };
    let lost: BTreeSet<_> = lost.iter().collect();
    let lost = analysis.handlers.iter().zip(&analysis.recovery).filter(|(handler, _)| lost.contains(&handler.name));
    let lost = Excerpt::of(lost, MOST_NOTES, |(handler, recovery)| match &recovery.history {
        Err(obstacle) => obstacle.reason(&analysis.rules, &project.sources),
        Ok(_) => format!("\"{}\" shares a session with one of the others", handler.name),
    });
    let running =
        Plan::read(&solved.input.document.anchor.as_ref()?.plan).map(|plan| plan.machines).unwrap_or_default();
    let running: BTreeSet<String> = running.into_iter().flat_map(|machine| machine.rules).collect();
    let own = solved.machines_by_rule();
    Some(Handover {
        dropped: Excerpt::of(running.into_iter().filter(|rule| !own.contains_key(&**rule)), MOST_NOTES, |rule| rule),
        before: *before,
        moves: Excerpt::of(change.moves_to_show(), MOST_MOVES, transfer),
        resharded: Excerpt::of(resharded, MOST_NOTES, Clone::clone),
        warmed: warmed.len(),
        lost,
    })
}
