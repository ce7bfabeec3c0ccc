//! Draws the ties of a handler as an outline, from one of its rules. A rule is a `g.tied` with its name in `data-rule`.

use std::collections::{BTreeMap, VecDeque};
use std::fmt::Write;

use crate::analyse::{Analysis, Handler, RuleId, Tie};
use crate::escape::xml;
use crate::plan::count;
use crate::plan::svg::{DETAIL, attribute, frame, label};
use crate::source::Sources;

/// Of a larger handler, the rules nearest to the first are drawn.
const MOST_RULES: usize = 30;
const WIDTH: f64 = 320.0;
const ROW: f64 = 36.0;
const INDENT: f64 = 14.0;
const DEEPEST: usize = 8;

pub fn draw(analysis: &Analysis, sources: &Sources, handler: &Handler, root: RuleId) -> String {
    let mut neighbours: BTreeMap<RuleId, Vec<(RuleId, &Tie)>> = BTreeMap::new();
    for tie in &handler.ties {
        neighbours.entry(tie.actor.rule).or_default().push((tie.affected.rule, tie));
        neighbours.entry(tie.affected.rule).or_default().push((tie.actor.rule, tie));
    }
    let (mut children, mut queue, mut drawn) = (BTreeMap::new(), VecDeque::from([root]), 1);
    while let Some(rule) = queue.pop_front() {
        let next = neighbours.remove(&rule).into_iter().flatten().filter(|(other, _)| !children.contains_key(other));
        let next: Vec<_> = next.take(MOST_RULES - drawn).collect();
        drawn += next.len();
        queue.extend(next.iter().map(|&(other, _)| other));
        children.insert(rule, next);
    }
    let (mut out, mut y) = (String::new(), 18.0 - ROW);
    let mut stack = vec![(root, 0, None::<(f64, f64, &Tie)>)];
    while let Some((rule, depth, from)) = stack.pop() {
        y += ROW;
        let (x, name) = (14.0 + INDENT * depth.min(DEEPEST) as f64, &analysis.rules[rule.0].name);
        let room = ((WIDTH - x - 20.0) / 6.4) as usize;
        let (mut deed, mut reason) = (format!("{} in this handler", count(handler.rules.len(), "rule")), name.clone());
        if let Some((left, top, tie)) = from {
            let _ = writeln!(
                out,
                r##"<path class="tie" d="M{left} {}V{y}H{x}" fill="none" stroke="#7a8799" stroke-width="1.5"/>"##,
                top + 5.0
            );
            let (own, arrow) = if tie.actor.rule == rule { (&tie.actor, '↑') } else { (&tie.affected, '↓') };
            // As `check --json` has it.
            let kind = serde_json::json!(tie.kind);
            deed = format!("{arrow} {} · {}", kind.as_str().unwrap_or_default(), own.deed);
            reason = tie.reason(&analysis.rules, sources);
        }
        let _ = writeln!(
            out,
            r##"<g class="tied" data-rule="{}" role="button" tabindex="0"><title>{reason}</title><circle class="bar" cx="{x}" cy="{y}" r="5" fill="#3b76e0"/><text x="{text}" y="{}" font-weight="{}">{}</text><text {DETAIL} x="{text}" y="{}">{}</text></g>"##,
            attribute(name),
            y + 4.0,
            if depth == 0 { 600 } else { 400 },
            label(name, room * 4 / 5),
            y + 18.0,
            label(&deed.replace('`', ""), room),
            text = x + 11.0,
            reason = xml(&reason),
        );
        stack.extend(children[&rule].iter().rev().map(|&(child, tie)| (child, depth + 1, Some((x, y, tie)))));
    }
    let left_out = handler.rules.len() - drawn;
    if left_out > 0 {
        y += 18.0;
        let _ = writeln!(out, r#"<text {DETAIL} x="9" y="{}">{left_out} more are not drawn.</text>"#, y + 24.0);
    }
    let _ = writeln!(
        out,
        r#"<text {DETAIL} x="9" y="{}">↑ affects the rule above it; ↓ is affected by it.</text>"#,
        y + 42.0
    );
    frame("Ties in the handler", WIDTH, y + 52.0, &out)
}
