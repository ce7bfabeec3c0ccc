//! `check`: what the planner has understood of a project.

use std::fmt::Write;

use super::args::CheckArguments;
use super::{Outcome, load, print, report};
use crate::analyse::recovery::Way;
use crate::analyse::report::{BaseReport, HandlerReport, ObstacleReport, Report};
use crate::diagnostic::Diagnostic;
use crate::escape::one_line;
use crate::pipeline::Request;
use crate::plan::{self, figure};

/// Longer lists are cut short; `--json` has them whole.
const MOST_LINES: usize = 30;

pub fn run(arguments: &CheckArguments) -> Outcome {
    let (mut pipeline, mut diagnostics) = load(&arguments.project, arguments.encoding)?;
    let prepared = pipeline.prepare(Request::default(), &mut diagnostics);
    let (analysis, mut asked) = (&pipeline.analysis, Vec::new());
    for name in arguments.why.iter().flatten() {
        let unknown = Diagnostic::error("unknown-rule", None, format!("no rule is named \"{name}\""));
        match analysis.rule_named(name) {
            Some(rule) => asked.push(rule),
            None => diagnostics.push(unknown.suggest(name, analysis.rules.iter().map(|rule| rule.name.as_str()))),
        }
    }
    let result = analysis.report(
        &pipeline.project.sources,
        prepared.as_ref().map(|prepared| &prepared.problem),
        &diagnostics,
        asked.try_into().ok(),
    );
    if arguments.json {
        print(&plan::json(&result))?;
    }
    report(&pipeline, Some(()), &diagnostics)?;
    if arguments.json { Ok(()) } else { print(&describe(&result)) }
}

fn describe(report: &Report) -> String {
    let mut out = String::new();
    if let Some(chain) = &report.chain {
        let heading = if chain.is_empty() { "No tie joins these rules." } else { "These rules must share a session:" };
        section(&mut out, heading, chain.iter().map(|tie| tie.reason.clone()));
        return out;
    }
    let streams = report
        .streams
        .iter()
        .map(|stream| format!("{}: {}, {} a second", stream.name, stream.class, figure(stream.rate)));
    section(&mut out, &format!("Streams: {}", report.streams.len()), streams);
    let bases: Vec<String> = report.bases.iter().map(describe_base).collect();
    if bases.len() > 1 || report.bases.iter().any(|base| !settings(base).is_empty()) {
        section(&mut out, &format!("Bases: {}", bases.len()), bases.into_iter());
    }
    let tied: Vec<_> = report.handlers.iter().filter(|handler| handler.rules.len() > 1).collect();
    let (rules, handlers) = (report.rules.len(), report.handlers.len());
    let _ = writeln!(out, "Rules: {rules}\nHandlers: {handlers}, of which {} hold several rules", tied.len());
    for handler in tied.iter().take(MOST_LINES) {
        let heading = format!("\nHandler \"{}\", {} rules:", one_line(handler.name), handler.rules.len());
        section(&mut out, &heading, handler.ties.iter().map(|tie| tie.reason.clone()));
    }
    let mut whole: Vec<_> = report.handlers.iter().filter(|handler| handler.key.is_none()).collect();
    let load = |handler: &HandlerReport| handler.gain.map_or(0.0, |gain| gain.whole);
    whole.sort_by(|a, b| load(b).total_cmp(&load(a)));
    let filtered = report.rules.iter().filter(|rule| !rule.filters.is_empty()).count();
    let _ = writeln!(out, "\nRules with filters: {filtered}\nHandlers that may be sharded: {}", handlers - whole.len());
    for handler in whole.iter().take(MOST_LINES) {
        let gain = handler.gain.map(|gain| format!(" {}", plan::gain_text(gain))).unwrap_or_default();
        let heading = format!("Handler \"{}\" may not be.{gain} In the way:", one_line(handler.name));
        let line = |own: &ObstacleReport| format!("{}. Rewrite: {}.", own.reason, own.rewrite.unwrap_or_default());
        section(&mut out, &heading, handler.obstacles.iter().map(line));
    }
    if whole.len() > MOST_LINES {
        let _ = writeln!(out, "Nor may {} lighter ones.", whole.len() - MOST_LINES);
    }
    let count = |way| report.handlers.iter().filter(|handler| handler.recovery == way).count();
    let [snapshot, replay, inexact] = [Way::Snapshot, Way::Replay, Way::Inexact].map(count);
    let _ = writeln!(out, "\nHandlers that recover by snapshot: {snapshot}; by replay: {replay}; inexactly: {inexact}");
    let unbounded: Vec<_> = report.handlers.iter().flat_map(|handler| &handler.unbounded).collect();
    if !unbounded.is_empty() {
        let heading = format!("No replay can rebuild the state of {} of them, because:", unbounded.len());
        section(&mut out, &heading, unbounded.iter().map(|why| why.reason.clone()));
    }
    if !report.knots.is_empty() {
        let knots = report.knots.iter().map(|knot| {
            format!("\"{}\" {} ({}:{}): leaves {}", knot.rule, knot.deed, knot.file, knot.line, knot.leaves)
        });
        let heading =
            "\nTo split the largest handler, rewrite these in turn (with the rules left in its largest part):";
        section(&mut out, heading, knots);
    }
    out
}

fn describe_base(base: &BaseReport) -> String {
    let counts = format!("{}: {} rules, {} streams", base.name, base.rules, base.streams.len());
    [vec![counts], settings(base)].concat().join("; ")
}

/// Those that are not the default.
fn settings(base: &BaseReport) -> Vec<String> {
    let choices = [base.session, base.mode, base.equals].into_iter();
    let choices = choices.filter(|choice| !matches!(*choice, "continuous" | "stream" | "identity")).map(str::to_owned);
    let lists = [("focus", &base.focus), ("outputs", &base.outputs), ("hooks", &base.hooks)].into_iter();
    let lists = lists.filter(|(_, names)| !names.is_empty()).map(|(key, names)| format!("{key} {}", names.join(", ")));
    choices.chain(lists).collect()
}

fn section(out: &mut String, heading: &str, lines: impl ExactSizeIterator<Item = String>) {
    let count = lines.len();
    let _ = writeln!(out, "{heading}");
    lines.take(MOST_LINES).for_each(|line| _ = writeln!(out, "  {}", one_line(&line)));
    if count > MOST_LINES {
        let _ = writeln!(out, "  and {} more", count - MOST_LINES);
    }
}
