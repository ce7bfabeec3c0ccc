//! `compare` and `size`.

use std::fmt::Write;
use std::time::Instant;

use super::args::{CompareArguments, SizeArguments};
use super::planning::Task;
use super::table::table;
use super::{Outcome, load, print, progress};
use crate::allocate::{Effort, Options};
use crate::escape::one_line;
use crate::plan::compare::{self, Comparison};
use crate::plan::size::{SizeReport, machines_to_try};
use crate::plan::{self, figure, load_text, memory_text, percent};

pub fn compare(arguments: &CompareArguments) -> Outcome {
    let (mut project, analysis) = load(&arguments.project, arguments.planning.encoding)?;
    let Task { problem, options, .. } = Task::prepare(&mut project, &analysis, &arguments.planning)?;
    let comparison = Comparison::make(&problem, &options, |options| {
        let start = Instant::now();
        (progress::allocate(&problem, options), start.elapsed().as_secs_f64())
    });
    print(&if arguments.json {
        plan::json(&comparison)
    } else {
        describe_comparison(&comparison, options.earlier.is_some())
    })
}

fn describe_comparison(comparison: &Comparison, has_moves: bool) -> String {
    let mut header = vec!["strategy", "Eq. 1", "peak", "total", "replication", "memory", "limits broken", "time"];
    header.extend(has_moves.then_some("moves"));
    let rows = comparison.strategies.iter().map(|row| match &row.outcome {
        compare::Outcome::Refused { error } => vec![row.strategy.to_string(), error.clone()],
        compare::Outcome::Placed { figures, limits_broken, moves } => {
            let cells = [
                row.strategy.to_string(),
                figure(figures.eq1),
                load_text(comparison.model, figures.peak),
                load_text(comparison.model, figures.total),
                figure(figures.replication),
                memory_text(figures.memory_mb, figures.unbounded),
                limits_broken.len().to_string(),
                format!("{:.1} ms", row.seconds * 1000.0),
            ];
            cells.into_iter().chain(moves.map(|moves| moves.to_string())).collect()
        }
    });
    let Comparison { model, objective, .. } = comparison;
    format!(
        "{}\nLoads are those of the `{model}` model, and `search` lowers the {objective}. \
         Peak is the busiest core; memory is the fullest machine's.\n",
        table(1, &header, rows)
    )
}

pub fn size(arguments: &SizeArguments) -> Outcome {
    let (mut project, analysis) = load(&arguments.project, arguments.planning.encoding)?;
    let Task { problem, options, .. } = Task::prepare(&mut project, &analysis, &arguments.planning)?;
    // There is a search for every row.
    let options = Options { effort: arguments.planning.effort.unwrap_or(Effort::Quick), ..options };
    let up_to = arguments.planning.machines.unwrap_or_else(|| machines_to_try(&problem, arguments.target));
    let sizes = progress::size(&problem, &options, arguments.up_to.unwrap_or(up_to));
    let report = SizeReport::new(&problem, &sizes, arguments.target);
    print(&if arguments.json { plan::json(&report) } else { describe_sizes(&report) })
}

fn describe_sizes(report: &SizeReport) -> String {
    let rows = report.rows.iter().map(|row| {
        let figures = row.load.iter().flat_map(|load| {
            [percent(load.peak), percent(load.total), figure(load.replication), memory_text(load.memory_mb, false)]
        });
        std::iter::once(row.machines.to_string()).chain(figures).chain(row.error.clone()).collect()
    });
    let mut out = table(0, &["machines", "peak", "total", "replication", "memory"], rows);
    let _ = writeln!(out, "\n{}\n{}", report.verdict, one_line(&report.limit));
    if report.unbounded {
        out += "Memory is unbounded: some events never expire, and the table leaves them out. `check` names them.\n";
    }
    out
}
