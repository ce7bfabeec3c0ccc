//! `plan` and `bundle`.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use super::args::{BundleArguments, PlanArguments, Planning, Query};
use super::table::table;
use super::{Outcome, disk, load, print, progress, report, tell};
use crate::allocate::Model;
use crate::bundle::Bundle;
use crate::diagnostic::{Diagnostic, some_of};
use crate::escape::{one_line, quoted};
use crate::pipeline::{Pipeline, Prepared};
use crate::plan::insight::Insight;
use crate::plan::replan::{Change, EarlierPlan};
use crate::plan::{self, Plan, figure, load_text, memory_text};
use crate::seal::Seal;

/// A longer list of moves is cut short; `--json` has it whole.
const MOST_MOVES: usize = 30;

pub fn plan(arguments: &PlanArguments) -> Outcome {
    let wanted = [(&arguments.out, Seal::Json), (&arguments.svg, Seal::Svg)];
    let wanted: Vec<_> = wanted.into_iter().filter_map(|(path, seal)| Some((path.as_deref()?, seal))).collect();
    wanted.iter().try_for_each(|&(path, seal)| disk::check_result(path, seal, arguments.force))?;
    let Query { project, json, planning } = &arguments.query;
    let (pipeline, prepared, plan) = make(project, planning)?;
    let text = |seal| if matches!(seal, Seal::Svg) { plan::svg(&plan) } else { plan.to_json() };
    let results: Vec<_> = wanted.into_iter().map(|(path, seal)| (path, seal, text(seal).into_bytes())).collect();
    disk::write_results(&results, arguments.force)?;
    let insight = || Insight::new(&pipeline.project, &pipeline.analysis, &prepared.problem, &plan);
    print(&if *json { plan.to_json() } else { describe(&plan, &insight()) })
}

pub fn bundle(arguments: &BundleArguments) -> Outcome {
    let is_zip = arguments.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
    if is_zip {
        disk::check_result(&arguments.out, Seal::Zip, arguments.force)?;
    } else {
        disk::check_bundle_folder(&arguments.out, &arguments.project, arguments.force)?;
    }
    let (pipeline, plan) = match &arguments.plan {
        Some(path) => adopt(&arguments.project, &arguments.planning, path)?,
        None => make(&arguments.project, &arguments.planning).map(|(pipeline, _, plan)| (pipeline, plan))?,
    };
    let bundle = Bundle::new(arguments.target, &pipeline.project, &pipeline.analysis, &plan);
    if is_zip {
        disk::write_results(&[(&arguments.out, Seal::Zip, bundle.zip())], arguments.force)?;
    } else {
        disk::write_bundle(&arguments.out, &bundle.files, arguments.force)?;
    }
    let out = arguments.out.display();
    tell(&format!("Wrote {out}. In it, `./run verify --events PATH` compares the plan with one engine."));
    Ok(())
}

/// The project with the statistics that the flags name, and the plan that they or `stored` name.
fn open(
    project: &Path,
    planning: &Planning,
    stored: Option<&Path>,
) -> Outcome<(Pipeline, Option<EarlierPlan>, Vec<Diagnostic>)> {
    let (mut pipeline, mut diagnostics) = load(project, planning.encoding)?;
    let (stats, plan) = match &planning.status {
        Some(link) => (Some(link.get("stats")?), Some(link.get("plan")?)),
        None => (
            planning.stats_file().as_deref().map(disk::read_named).transpose()?,
            stored.or(planning.from.as_deref()).map(disk::read_named).transpose()?,
        ),
    };
    stats.inspect(|(name, bytes)| pipeline.measure(name, bytes, &mut diagnostics));
    let plan = plan.and_then(|(name, bytes)| pipeline.read_plan(&name, &bytes, &mut diagnostics));
    Ok((pipeline, plan, diagnostics))
}

pub fn prepare(project: &Path, planning: &Planning) -> Outcome<(Pipeline, Prepared)> {
    let (mut pipeline, earlier, mut diagnostics) = open(project, planning, None)?;
    let prepared = pipeline.prepare(planning.request(earlier), &mut diagnostics);
    report(&pipeline, prepared, &diagnostics).map(|prepared| (pipeline, prepared))
}

fn adopt(project: &Path, planning: &Planning, path: &Path) -> Outcome<(Pipeline, Plan)> {
    let (pipeline, stored, mut diagnostics) = open(project, planning, Some(path))?;
    let plan = stored.and_then(|stored| pipeline.adopt(&stored, &mut diagnostics));
    report(&pipeline, plan, &diagnostics).map(|plan| (pipeline, plan))
}

fn make(project: &Path, planning: &Planning) -> Outcome<(Pipeline, Prepared, Plan)> {
    let ((pipeline, prepared), mut diagnostics) = (prepare(project, planning)?, Vec::new());
    let plan = progress::search(&prepared, &prepared.options).best(&mut diagnostics);
    report(&pipeline, plan, &diagnostics).map(|plan| (pipeline, prepared, plan))
}

fn describe(plan: &Plan, insight: &Insight) -> String {
    let load = |load| load_text(plan.model(), load);
    let rows = plan.machines.iter().map(|machine| {
        let streams: BTreeSet<&String> = machine.sessions.iter().flat_map(|session| &session.streams).collect();
        let memory = memory_text(machine.memory_mb, machine.unbounded);
        let [rules, streams] = [machine.rules.len(), streams.len()].map(|count| count.to_string());
        vec![machine.name.clone(), rules, streams, load(machine.load), memory]
    });
    let mut out = table(1, &["machine", "rules", "streams", "load", "memory"], rows);
    let figures = plan.figures;
    let unit = if plan.model() == Model::Engine { " of a core" } else { "" };
    let _ = writeln!(out, "\nTotal load {}, peak {}{unit}.", load(figures.total), load(figures.peak));
    let _ = writeln!(out, "Eq. 1 cost {}, replication {}.", figure(figures.eq1), figure(figures.replication));
    out.extend(plan.describe_shards().iter().map(|line| one_line(line) + "\n"));
    let objective = plan.method.map(|method| method.objective).unwrap_or_default();
    let _ = if figures.optimal {
        writeln!(out, "The {objective} is proven optimal.")
    } else {
        writeln!(out, "No plan has a {objective} below {}: a gap of {:.1}%.", load(figures.bound), figures.gap * 100.0)
    };
    out.extend(plan.throughput.sustains().into_iter().chain(insight.limit()).map(|line| one_line(&line) + "\n"));
    if plan.throughput.peak > 1.0 {
        out += "The busiest core would not keep up; `size` says how many machines it takes.\n";
    }
    out + &describe_change(plan)
}

/// Empty unless the plan was made from an earlier one.
pub fn describe_change(plan: &Plan) -> String {
    let Some(change @ Change { before, moves, resharded, warmed, lost }) = &plan.change else { return String::new() };
    let load = |load| load_text(plan.model(), load);
    let mut out = format!(
        "\nMoves: {}. Peak {} before and {} after; total {} before and {} after.\n",
        moves.len(),
        load(before.peak),
        load(plan.figures.peak),
        load(before.total),
        load(plan.figures.total)
    );
    let rows = change.moves_to_show().take(MOST_MOVES).map(|one| {
        let forced = if one.forced { "forced" } else { "" }.to_owned();
        let (state, handover) = (memory_text(one.state_mb, false), one.state.name().to_owned());
        vec![one.handler.clone(), one.from.to_string(), one.to.to_string(), state, handover, forced]
    });
    if !moves.is_empty() {
        out += &table(3, &["handler", "from", "to", "state", "handover", ""], rows);
    }
    if let Some(first) = resharded.first() {
        let _ = writeln!(
            out,
            "Sharded anew, and so rebuilding all their state: {} handlers, such as {} (from {} shards to {}).",
            resharded.len(),
            quoted(&first.handler),
            first.from,
            first.to
        );
    }
    if moves.len() > MOST_MOVES {
        let _ = writeln!(out, "and {} more; --json lists them all", moves.len() - MOST_MOVES);
    }
    for (handlers, verb) in
        [(warmed, "warm up by replay:"), (lost, "lose the state of")].into_iter().filter(|(all, _)| !all.is_empty())
    {
        let names = some_of(&handlers.iter().map(String::as_str).collect::<Vec<_>>());
        let _ = writeln!(out, "A handover would {verb} {}.", one_line(&names));
    }
    out
}
