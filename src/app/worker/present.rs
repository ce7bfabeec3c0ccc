//! Turns the stages' results into the messages that the page draws.

use crate::allocate::{Core, Model};
use crate::analyse::{self, Analysis};
use crate::app::protocol::{
    Capacity, Comparison, Drawing, Handler, Machine, Message, Place, Preview, Rule, Scores, Settings,
};
use crate::bundle::Bundle;
use crate::diagnostic::Diagnostic;
use crate::plan::compare::{Outcome, Row};
use crate::plan::size::SizeReport;
use crate::plan::{self, Plan};
use crate::project::Project;
use crate::source::Span;

/// A browser is slow to lay out more.
const LONGEST_PREVIEW: usize = 100_000;

fn place(project: &Project, span: Span) -> Place {
    let file = project.sources.file(span.file);
    Place { file: file.path.clone(), line: file.line(span.start), column: file.column(span.start) }
}

/// Errors first.
pub fn messages(project: &Project, diagnostics: &[Diagnostic]) -> Vec<Message> {
    let message = |diagnostic: &Diagnostic| Message {
        severity: diagnostic.severity,
        code: diagnostic.code.to_owned(),
        place: diagnostic.span.map(|span| place(project, span)),
        text: diagnostic.message.clone(),
        help: diagnostic.help.clone(),
    };
    let mut messages: Vec<_> = diagnostics.iter().map(message).collect();
    messages.sort_by_key(|message| message.severity);
    messages
}

/// `cores` are those of the plan's handlers.
pub fn drawing(project: &Project, analysis: &Analysis, plan: &Plan, cores: &[Core], settings: Settings) -> Drawing {
    let machine =
        |machine: &plan::Machine| Machine { name: machine.name.clone(), load: machine.load, handlers: vec![] };
    let mut machines: Vec<Machine> = plan.machines.iter().map(machine).collect();
    let rule = |rule: &analyse::Rule| Rule {
        name: rule.name.clone(),
        place: place(project, rule.span),
        streams: rule.streams.iter().map(|stream| analysis.streams.list[stream.0].name().to_owned()).collect(),
    };
    for (handler, core) in analysis.handlers.iter().zip(cores) {
        machines[core.machine.0].handlers.push(Handler {
            rules: handler.rules.iter().map(|id| rule(&analysis.rules[id.0])).collect(),
            ties: handler.ties.iter().map(|tie| tie.reason(&analysis.rules, &project.sources)).collect(),
        });
    }
    Drawing {
        settings,
        svg: plan::svg(plan),
        machines,
        figures: plan.figures,
        limits_broken: plan.limits_broken.clone(),
    }
}

/// The topology first, since it is the plan as code; then the rest of the sources, the rules, and the files on top.
pub fn previews(bundle: &Bundle) -> Vec<Preview> {
    let preview = |(path, bytes): (&String, &Vec<u8>)| Preview {
        path: path.clone(),
        bytes: bytes.len(),
        text: String::from_utf8_lossy(&bytes[..bytes.len().min(LONGEST_PREVIEW)]).into_owned(),
        is_runtime: Bundle::is_runtime(path),
    };
    let mut previews: Vec<_> = bundle.files.iter().map(preview).collect();
    previews.sort_by_key(|file| (!file.path.ends_with("/PlanTopology.java"), !file.path.contains('/')));
    previews
}

pub fn comparison(row: Row, model: Model) -> Comparison {
    let outcome = match row.outcome {
        Outcome::Placed { figures, limits_broken, .. } => Ok(Scores { figures, limits_broken }),
        Outcome::Refused { error } => Err(error),
    };
    Comparison { model, strategy: row.strategy, seconds: row.seconds, outcome }
}

pub fn capacity(report: SizeReport) -> Capacity {
    let unbounded = "Memory is unbounded: some events never expire, which no number of machines cures.";
    let conclusion = [report.verdict, report.limit].into_iter().chain(report.unbounded.then(|| unbounded.to_owned()));
    let peaks = report.rows.into_iter().map(|row| row.load.map(|load| load.peak).ok_or(row.error.unwrap_or_default()));
    Capacity { conclusion: conclusion.collect(), target: report.target, peaks: peaks.collect() }
}
