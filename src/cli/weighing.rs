//! `compare` and `size`.

use std::time::Instant;

use super::args::{Query, SizeArguments};
use super::planning::prepare;
use super::table::table;
use super::{Outcome, print, progress};
use crate::allocate::{Options, Strategy};
use crate::escape::one_line;
use crate::plan::compare::{self, Comparison};
use crate::plan::size::SizeReport;
use crate::plan::{self, figure, load_text, memory_text, percent, roughly};

pub fn compare(Query { project, json, planning }: &Query) -> Outcome {
    let prepared = prepare(project, planning)?;
    let options = &prepared.options;
    let row = |&strategy: &Strategy| {
        let start = Instant::now();
        progress::search(prepared.planning(&Options { strategy, ..options.clone() })).row(start.elapsed().as_secs_f64())
    };
    let comparison = Comparison::new(options, Strategy::ALL.iter().map(row).collect());
    print(&if *json { plan::json(&comparison) } else { describe_comparison(&comparison, options.earlier.is_some()) })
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

pub fn size(SizeArguments { target, up_to, query: Query { project, json, planning } }: &SizeArguments) -> Outcome {
    let prepared = prepare(project, planning)?;
    let mut sizing = prepared.sizing(*target, up_to.or(planning.machines), planning.effort);
    progress::size(&mut sizing);
    let report = SizeReport::new(&prepared.problem, sizing.sizes(), *target);
    print(&if *json { plan::json(&report) } else { describe_sizes(&report) })
}

fn describe_sizes(report: &SizeReport) -> String {
    let rows = report.rows.iter().map(|row| {
        let figures = row.load.iter().flat_map(|load| {
            let sustains = load.events_per_second.map_or_else(String::new, roughly);
            [
                sustains,
                percent(load.peak),
                percent(load.total),
                figure(load.replication),
                memory_text(load.memory_mb, false),
            ]
        });
        std::iter::once(row.machines.to_string()).chain(figures).chain(row.error.clone()).collect()
    });
    let sentences: String = report.sentences().map(|sentence| one_line(sentence) + "\n").collect();
    format!("{sentences}\n{}", table(0, &["machines", "events/s", "peak", "total", "replication", "memory"], rows))
}
