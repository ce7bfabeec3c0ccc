//! `plan` and `bundle`.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use super::args::{BundleArguments, PlanArguments, Planning, Query};
use super::table::table;
use super::{Failure, Outcome, disk, print, progress, report, tell};
use crate::allocate::Model;
use crate::bundle::Bundle;
use crate::diagnostic::{Diagnostic, some_of};
use crate::escape::{one_line, quoted};
use crate::pipeline::{Choices, Pipeline, Prepared, Request};
use crate::plan::insight::{Answer, Insight};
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
    let (Input { pipeline, .. }, prepared, plan) = make(project, planning)?;
    let text = |seal| if matches!(seal, Seal::Svg) { plan::svg(&plan) } else { plan.to_json() };
    let results: Vec<_> = wanted.into_iter().map(|(path, seal)| (path, seal, text(seal).into_bytes())).collect();
    disk::write_results(&results, arguments.force)?;
    let insight = || Insight::new(&pipeline.project, &pipeline.analysis, &prepared.problem, &plan);
    print(&if *json { plan.to_json() } else { describe(&plan, &insight().answer(prepared.one_machine())) })
}

pub fn bundle(arguments: &BundleArguments) -> Outcome {
    let is_zip = arguments.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
    if is_zip {
        disk::check_result(&arguments.out, Seal::Zip, arguments.force)?;
    } else {
        disk::check_bundle_folder(&arguments.out, &arguments.project, arguments.force)?;
    }
    let (Input { pipeline, choices, .. }, plan) = match &arguments.plan {
        Some(path) => adopt(&arguments.project, &arguments.planning, path)?,
        None => make(&arguments.project, &arguments.planning).map(|(input, _, plan)| (input, plan))?,
    };
    let bundle = Bundle::new(arguments.target.unwrap_or(choices.target), &pipeline.project, &pipeline.analysis, &plan);
    if is_zip {
        disk::write_results(&[(&arguments.out, Seal::Zip, bundle.zip())], arguments.force)?;
    } else {
        disk::write_bundle(&arguments.out, &bundle.files, arguments.force)?;
    }
    let next = if pipeline.analysis.diagnostics.iter().any(Diagnostic::stops_the_bundle) {
        "It will not build or run until the warnings that say so are mended."
    } else {
        "In it, `./run verify --events PATH` compares the plan with one engine."
    };
    tell(&format!("Wrote {}. {next}", arguments.out.display()));
    Ok(())
}

/// A project with the statistics that the flags name.
struct Input {
    pipeline: Pipeline,
    /// Those of an export, or a bundle's engine.
    choices: Choices,
    diagnostics: Vec<Diagnostic>,
}

/// With the plan that the flags or `stored` name.
fn open(project: &Path, planning: &Planning, stored: Option<&Path>) -> Outcome<(Input, Option<EarlierPlan>)> {
    let opened = disk::open_project(project)?;
    let choices = Choices::of(&opened).map_err(Failure::Message)?;
    let (mut pipeline, mut diagnostics) = Pipeline::read(&opened.files, planning.encoding);
    let (stats, plan) = match &planning.status {
        Some(link) => (Some(link.get("stats")?), Some(link.get("plan")?)),
        None => (
            planning.stats_file().as_deref().map(disk::read_named).transpose()?,
            stored.or(planning.from.as_deref()).map(disk::read_named).transpose()?,
        ),
    };
    stats.inspect(|(name, bytes)| pipeline.measure(name, bytes, &mut diagnostics));
    let plan = plan.and_then(|(name, bytes)| pipeline.read_plan(&name, &bytes, &mut diagnostics));
    Ok((Input { pipeline, choices, diagnostics }, plan))
}

impl Input {
    fn prepare(&mut self, request: Request) -> Outcome<Prepared> {
        let prepared = self.pipeline.prepare(request, &mut self.diagnostics);
        report(&self.pipeline, prepared, &self.diagnostics)
    }
}

/// For a comparison or the sizes, which owe nothing to what was placed in the page.
pub fn prepare(project: &Path, planning: &Planning) -> Outcome<Prepared> {
    let (mut input, earlier) = open(project, planning, None)?;
    input.prepare(planning.request(earlier, input.choices.settings))
}

fn adopt(project: &Path, planning: &Planning, path: &Path) -> Outcome<(Input, Plan)> {
    let (mut input, stored) = open(project, planning, Some(path))?;
    let plan = stored.and_then(|stored| input.pipeline.adopt(&stored, &mut input.diagnostics));
    report(&input.pipeline, plan, &input.diagnostics).map(|plan| (input, plan))
}

/// Without flags, an export has the plan that the page showed.
fn make(project: &Path, planning: &Planning) -> Outcome<(Input, Prepared, Plan)> {
    let (mut input, earlier) = open(project, planning, None)?;
    let request = if planning.places() {
        Request { moves: input.choices.moves.clone(), ..planning.request(earlier, input.choices.settings) }
    } else {
        input.choices.request(&mut input.pipeline, &mut input.diagnostics)
    };
    let (mut prepared, mut diagnostics) = (input.prepare(request)?, Vec::new());
    let plan = prepared.adopted.take().or_else(|| progress::search(prepared.search()).best(&mut diagnostics));
    report(&input.pipeline, plan, &diagnostics).map(|plan| (input, prepared, plan))
}

fn describe(plan: &Plan, answer: &Answer) -> String {
    let mut out: String = answer.sentences().iter().map(|sentence| one_line(sentence) + "\n").collect();
    out += if answer.wants_machines { "`size` says how many machines it takes.\n\n" } else { "\n" };
    let load = |load| load_text(plan.model(), load);
    let rows = plan.machines.iter().map(|machine| {
        let streams: BTreeSet<&String> = machine.sessions.iter().flat_map(|session| &session.streams).collect();
        let memory = memory_text(machine.memory_mb, machine.unbounded);
        let [rules, streams] = [machine.rules.len(), streams.len()].map(|count| count.to_string());
        vec![machine.name.clone(), rules, streams, load(machine.load), memory]
    });
    out += &table(1, &["machine", "rules", "streams", "load", "memory"], rows);
    let figures = plan.figures;
    let unit = if plan.model() == Model::Engine { " of a core" } else { "" };
    let _ = writeln!(
        out,
        "\nThe rules' total load is {}, and their peak {}{unit}.",
        load(figures.total),
        load(figures.peak)
    );
    let _ = writeln!(out, "Eq. 1 cost {}, replication {}.", figure(figures.eq1), figure(figures.replication));
    out.extend(plan.describe_shards().iter().map(|line| one_line(line) + "\n"));
    let objective = plan.method.map(|method| method.objective).unwrap_or_default();
    let _ = if figures.optimal {
        writeln!(out, "The {objective} is proven optimal.")
    } else {
        writeln!(out, "No plan has a {objective} below {}: a gap of {:.1}%.", load(figures.bound), figures.gap * 100.0)
    };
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
