//! `plan` and `bundle`.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;

use super::args::{BundleArguments, PlanArguments, Planning};
use super::table::table;
use super::{Failure, Outcome, disk, load, print, progress, report, tell};
use crate::allocate::{Model, Options, Problem};
use crate::analyse::Analysis;
use crate::bundle::Bundle;
use crate::diagnostic::{Diagnostic, some_of};
use crate::escape::{one_line, quoted};
use crate::plan::replan::{Change, EarlierPlan, Place};
use crate::plan::{self, Adopted, Plan, figure, load_text, memory_text};
use crate::project::json::JsonFile;
use crate::project::{Project, STATS};
use crate::seal::Seal;
use crate::source::FileId;

/// A longer list of moves is cut short; `--json` has it whole.
const MOST_MOVES: usize = 30;

pub fn plan(arguments: &PlanArguments) -> Outcome {
    let wanted = [(&arguments.out, Seal::Json), (&arguments.svg, Seal::Svg)];
    let wanted: Vec<_> = wanted.into_iter().filter_map(|(path, seal)| Some((path.as_deref()?, seal))).collect();
    wanted.iter().try_for_each(|&(path, seal)| disk::check_result(path, seal, arguments.force))?;
    let (mut project, analysis) = load(&arguments.project, arguments.planning.encoding)?;
    let plan = make(&mut project, &analysis, &arguments.planning)?;
    let text = |seal| if matches!(seal, Seal::Svg) { plan::svg(&plan) } else { plan.to_json() };
    let results: Vec<_> = wanted.into_iter().map(|(path, seal)| (path, seal, text(seal).into_bytes())).collect();
    disk::write_results(&results, arguments.force)?;
    print(&if arguments.json { plan.to_json() } else { describe(&plan) })
}

pub fn bundle(arguments: &BundleArguments) -> Outcome {
    let is_zip = arguments.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip"));
    if is_zip {
        disk::check_result(&arguments.out, Seal::Zip, arguments.force)?;
    } else {
        disk::check_bundle_folder(&arguments.out, &arguments.project, arguments.force)?;
    }
    let (mut project, analysis) = load(&arguments.project, arguments.planning.encoding)?;
    let plan = match &arguments.plan {
        Some(path) => adopt(&mut project, &analysis, path, arguments.planning.stats.as_deref())?,
        None => make(&mut project, &analysis, &arguments.planning)?,
    };
    let bundle = Bundle::new(arguments.target, &project, &analysis, &plan);
    if is_zip {
        disk::write_results(&[(&arguments.out, Seal::Zip, bundle.zip())], arguments.force)?;
    } else {
        disk::write_bundle(&arguments.out, &bundle.files, arguments.force)?;
    }
    tell(&format!(
        "Wrote {}. In it, `./run verify --events PATH` compares the plan with one engine.",
        arguments.out.display()
    ));
    Ok(())
}

/// What the planning flags ask of the allocator.
pub struct Task {
    pub problem: Problem,
    pub options: Options,
    earlier: Option<EarlierPlan>,
}

impl Task {
    /// Shows the project's diagnostics too.
    pub fn prepare(project: &mut Project, analysis: &Analysis, planning: &Planning) -> Outcome<Self> {
        if let Some(path) = &planning.stats {
            read_stats(project, path)?;
        }
        let from = match (&planning.status, &planning.from) {
            (Some(link), _) => {
                add_stats(project, &link.url("stats"), &link.get("stats")?)?;
                Some(add_plan(project, &link.url("plan"), &link.get("plan")?)?)
            }
            (_, Some(path)) => Some(add_plan(project, &path.display().to_string(), &disk::read_file(path)?)?),
            _ => None,
        };
        let mut diagnostics = analysis.diagnostics.clone();
        let earlier = from
            .and_then(|file| EarlierPlan::read(project, analysis, file).map_err(|error| diagnostics.push(error)).ok());
        diagnostics.extend(earlier.iter().flat_map(|earlier| earlier.faults.clone()));
        // What runs has its machines, whatever the project would assume.
        if let Some(earlier) =
            earlier.as_ref().filter(|_| planning.status.is_some() && project.cluster.machines.is_empty())
        {
            project.cluster.machines = earlier.machines().to_vec();
        }
        let Some(problem) = plan::problem(project, analysis, planning.machines, &mut diagnostics) else {
            return refuse(project, &diagnostics);
        };
        report(project, &diagnostics)?;
        let allocation = earlier.as_ref().map(|earlier| earlier.allocation(&problem, planning.max_moves));
        Ok(Self { problem, options: Options { earlier: allocation, ..planning.options() }, earlier })
    }
}

pub fn refuse<T>(project: &Project, errors: &[Diagnostic]) -> Outcome<T> {
    report(project, errors).and(Err(Failure::Reported))
}

fn read_stats(project: &mut Project, path: &Path) -> Outcome {
    let path = if path.is_dir() { &path.join(STATS) } else { path };
    add_stats(project, &path.display().to_string(), &disk::read_file(path)?)
}

/// Shows what is wrong with the file, as the next does.
pub fn add_stats(project: &mut Project, name: &str, bytes: &[u8]) -> Outcome {
    let first_new = project.diagnostics.len();
    project.measure(name, bytes);
    report(project, &project.diagnostics[first_new..])
}

fn add_plan(project: &mut Project, name: &str, bytes: &[u8]) -> Outcome<FileId> {
    let first_new = project.diagnostics.len();
    let file = project.add_text(name, bytes);
    report(project, &project.diagnostics[first_new..])?;
    let mut diagnostics = Vec::new();
    plan::Stored::deserialize_file(&project.sources, file, &mut diagnostics);
    report(project, &diagnostics).map(|()| file)
}

fn adopt(project: &mut Project, analysis: &Analysis, path: &Path, stats: Option<&Path>) -> Outcome<Plan> {
    report(project, &analysis.diagnostics)?;
    stats.map(|path| read_stats(project, path)).transpose()?;
    let file = add_plan(project, &path.display().to_string(), &disk::read_file(path)?)?;
    let Adopted { plan, repairs } = plan::adopt(project, analysis, file).or_else(|errors| refuse(project, &errors))?;
    let mut diagnostics = analysis.check_stats(&project.stats);
    diagnostics.extend(repairs);
    diagnostics.extend(plan::other_rates(project, file, &plan));
    report(project, &diagnostics)?;
    Ok(plan)
}

fn make(project: &mut Project, analysis: &Analysis, planning: &Planning) -> Outcome<Plan> {
    let Task { problem, options, earlier } = Task::prepare(project, analysis, planning)?;
    let plan = match earlier {
        Some(earlier) => earlier.replan(analysis, &problem, &options, planning.keep_state, progress::allocate),
        None => progress::allocate(&problem, &options).map(|found| Plan::found(analysis, &problem, &options, &found)),
    };
    let plan = plan.or_else(|cause| refuse(project, &[plan::infeasible(cause)]))?;
    let warning =
        |broken| Diagnostic::warning("limit-broken", None, broken).help("only `--strategy search` keeps the limits");
    report(project, &plan.limits_broken.iter().map(warning).collect::<Vec<_>>())?;
    Ok(plan)
}

fn describe(plan: &Plan) -> String {
    let load = |load| load_text(plan.model(), load);
    let rows = plan.machines.iter().map(|machine| {
        let streams: BTreeSet<&String> = machine.sessions.iter().flat_map(|session| &session.streams).collect();
        let memory = memory_text(machine.memory_mb, machine.unbounded);
        vec![
            machine.name.clone(),
            machine.rules.len().to_string(),
            streams.len().to_string(),
            load(machine.load),
            memory,
        ]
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
    if plan.model() == Model::Engine && figures.peak > 1.0 {
        out += "The busiest core would not keep up; `size` says how many machines it takes.\n";
    }
    out + &describe_change(plan)
}

/// Empty unless the plan was made from an earlier one.
pub fn describe_change(plan: &Plan) -> String {
    let Some(Change { before, moves, resharded, warmed, lost }) = &plan.change else { return String::new() };
    let load = |load| load_text(plan.model(), load);
    let mut out = format!(
        "\nMoves: {}. Peak {} before and {} after; total {} before and {} after.\n",
        moves.len(),
        load(before.peak),
        load(plan.figures.peak),
        load(before.total),
        load(plan.figures.total)
    );
    let place = |place: &Place| format!("{} core {}", place.machine, place.core);
    let rows = moves.iter().take(MOST_MOVES).map(|one| {
        let forced = if one.forced { "forced" } else { "" }.to_owned();
        vec![
            one.handler.clone(),
            place(&one.from),
            place(&one.to),
            memory_text(one.state_mb, false),
            one.state.name().to_owned(),
            forced,
        ]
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
