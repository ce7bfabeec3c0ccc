//! Why two rules share a machine, and what would part them.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use serde::{Deserialize, Serialize};

use super::Insight;
use crate::analyse::{Handler, RuleId, Tie, TieKind};
use crate::diagnostic::some_of;
use crate::plan::count;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Together {
    pub verdict: String,
    /// The ties from the one rule to the other, each with what would undo it.
    pub steps: Vec<(String, String)>,
}

fn rewrite(kind: TieKind) -> &'static str {
    match kind {
        TieKind::Insert => "Repeat the inserting rule's conditions in the other, or send that fact through a topic.",
        TieKind::Change => "Insert a fact of a type that the other rule does not read, and leave this one as it is.",
        TieKind::Global => "Give each rule its own state, or mark the global `read_only` or as an `output` if it is.",
        TieKind::ActivationGroup => "Make the conditions exclude each other, and drop the activation group.",
        TieKind::AgendaGroup => "Take one of them out of the groups, if its order does not matter.",
        TieKind::Session => "Do not halt the session, or hand it to other code.",
        TieKind::SharedJoin => "Begin one of them with other patterns, so that Drools shares no join between them.",
        TieKind::ByHand => "Take one of them out of that entry of cluster.json.",
        TieKind::PerEvent | TieKind::PerKey => "Move one of them to a base of its own.",
        TieKind::Hook => "Move one of them to a base without that hook.",
        TieKind::Equality => "Compare facts by identity, if no rule relies on equal facts being one.",
    }
}

/// The fewest of the handler's ties that lead from one of its rules to another.
fn path(handler: &Handler, from: RuleId, to: RuleId) -> Vec<&Tie> {
    let mut neighbours: BTreeMap<RuleId, Vec<(RuleId, &Tie)>> = BTreeMap::new();
    for tie in &handler.ties {
        neighbours.entry(tie.actor.rule).or_default().push((tie.affected.rule, tie));
        neighbours.entry(tie.affected.rule).or_default().push((tie.actor.rule, tie));
    }
    let (mut towards, mut queue) = (BTreeMap::new(), VecDeque::from([to]));
    while let Some(rule) = queue.pop_front() {
        for (other, tie) in neighbours.remove(&rule).into_iter().flatten().filter(|&(other, _)| other != to) {
            towards.entry(other).or_insert_with(|| {
                queue.push_back(other);
                (rule, tie)
            });
        }
    }
    std::iter::successors(towards.get(&from), |(next, _)| towards.get(next)).map(|&(_, tie)| tie).collect()
}

impl Insight<'_> {
    /// Absent unless these are the names of two rules.
    pub fn together(&self, one: &str, other: &str) -> Option<Together> {
        let (analysis, sources) = (self.analysis, &self.project.sources);
        let (from, to) = (analysis.rule_named(one)?, analysis.rule_named(other).filter(|_| one != other)?);
        let handler = analysis.rules[from.0].handler;
        if handler != analysis.rules[to.0].handler {
            return Some(Together { verdict: self.untied([from, to]), steps: Vec::new() });
        }
        let step = |tie: &Tie| (format!("{}.", tie.reason(&analysis.rules, sources)), rewrite(tie.kind).to_owned());
        let steps: Vec<_> = path(&analysis.handlers[handler.0], from, to).into_iter().map(step).collect();
        let verdict =
            format!("They must share a session, through {}; others may join them too.", count(steps.len(), "tie"));
        Some(Together { verdict, steps })
    }

    fn untied(&self, rules: [RuleId; 2]) -> String {
        let [one, other] = rules.map(|rule| &self.analysis.rules[rule.0]);
        let machines = self.plan.machines.iter();
        let shared = machines.filter(|machine| [one, other].iter().all(|rule| machine.rules.contains(&rule.name)));
        let shared: Vec<&str> = shared.map(|machine| machine.name.as_str()).collect();
        let streams: BTreeSet<_> = one.streams.iter().filter(|stream| other.streams.contains(stream)).collect();
        let streams: Vec<&str> = streams.iter().map(|stream| self.analysis.streams.list[stream.0].name()).collect();
        let why = match &streams[..] {
            _ if shared.is_empty() => return "Nothing ties them, and they share no machine in this plan.".to_owned(),
            _ if [one, other].iter().all(|rule| self.problem.handlers[rule.handler.0].on.is_some()) => {
                "both are pinned there".to_owned()
            }
            [] => "the plan had room there".to_owned(),
            _ => format!("both read {}", some_of(&streams)),
        };
        format!(
            "Nothing ties them. They share {}, and {why}. Either can be moved or pinned elsewhere.",
            some_of(&shared)
        )
    }
}
