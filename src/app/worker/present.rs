//! Turns the stages' results into the findings that the page draws.

use cep_planner::app::protocol::{Excerpt, Footing, Message, Place, Reading, Rival, Summary};
use cep_planner::diagnostic::{Diagnostic, Severity};
use cep_planner::edit;
use cep_planner::pipeline::Pipeline;
use cep_planner::plan::compare::{Outcome, Row};
use cep_planner::plan::{self, View};
use cep_planner::project::Project;
use cep_planner::source::Span;

use crate::change;
use crate::solved::Solved;
use crate::wording::with_controls;

/// More would slow typing down.
const MOST_MESSAGES: usize = 100;
const MOST_STOPPING: usize = 2;
const MOST_LIMITS: usize = 5;

pub fn place(project: &Project, span: Span) -> Place {
    let file = project.sources.file(span.file);
    let [(line, column), (last_line, last_column)] = [span.start, span.end].map(|offset| file.position(offset));
    if file.cells.is_empty() {
        Place { file: file.path.clone(), line, column, last_line, last_column }
    } else {
        Place::of_line(&file.path, line)
    }
}

pub fn reading(Pipeline { project, analysis }: &Pipeline, diagnostics: &[Diagnostic]) -> Reading {
    let message = |diagnostic: &Diagnostic| Message {
        severity: diagnostic.severity,
        code: diagnostic.code.to_owned(),
        place: diagnostic.span.map(|span| place(project, span)),
        text: diagnostic.text(&project.sources),
        help: diagnostic.help.as_deref().map(with_controls),
    };
    let of = |severity| diagnostics.iter().filter(move |diagnostic| diagnostic.severity == severity);
    let gravest_first = [Severity::Error, Severity::Warning, Severity::Note].into_iter().flat_map(of);
    Reading {
        messages: Excerpt::of(gravest_first, MOST_MESSAGES, message),
        errors: of(Severity::Error).count(),
        warnings: of(Severity::Warning).count(),
        stopping: Excerpt::of(diagnostics.iter().filter(|one| one.stops_the_bundle()), MOST_STOPPING, message),
        tables: edit::tables(project, analysis),
        forms: edit::forms(project),
        rules: analysis.rules.len(),
        handlers: analysis.handlers.len(),
    }
}

pub fn summary(solved: &Solved, footing: Footing) -> Summary {
    let (plan, insight) = (&solved.plan, solved.insight());
    Summary {
        settings: solved.input.document.settings,
        footing,
        svg: plan::svg_as(plan, View::Auto).into(),
        machines: insight.loads(),
        figures: plan.figures,
        baseline: solved.input.baseline.as_ref().map(|baseline| baseline.figures),
        limits_broken: Excerpt::of(&plan.limits_broken, MOST_LIMITS, String::clone),
        answer: insight.answer(solved.input.one_machine),
        shards: plan.describe_shards(),
        assumptions: insight.assumptions(),
        handover: (footing == Footing::Running).then(|| change::handover(solved)).flatten(),
    }
}

pub fn rival(row: Row) -> Rival {
    let outcome = match row.outcome {
        Outcome::Placed { figures, limits_broken, .. } => Ok((figures, limits_broken.len())),
        Outcome::Refused { error } => Err(error),
    };
    Rival { strategy: row.strategy, seconds: row.seconds, outcome }
}
