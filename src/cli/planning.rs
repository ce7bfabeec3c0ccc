//! `plan` and `bundle`.

use std::fmt::Write;

use super::args::{BundleArguments, PlanArguments, Planning, Target};
use super::{Failure, Outcome, disk, load, print, report, tell};
use crate::analyse::Analysis;
use crate::bundle::Bundle;
use crate::escape::one_line;
use crate::plan::{self, Plan, figure};
use crate::project::Project;

pub fn plan(arguments: &PlanArguments) -> Outcome {
    let (project, analysis) = load(&arguments.project)?;
    let plan = make(&project, &analysis, &arguments.planning)?;
    if let Some(path) = &arguments.out {
        disk::write_file(path, plan.to_json().as_bytes())?;
    }
    if let Some(path) = &arguments.svg {
        disk::write_file(path, plan::svg(&plan).as_bytes())?;
    }
    print(&if arguments.json { plan.to_json() } else { describe(&plan) })
}

pub fn bundle(arguments: &BundleArguments) -> Outcome {
    let (mut project, analysis) = load(&arguments.project)?;
    let plan = match &arguments.plan {
        Some(path) => {
            report(&project, &analysis.diagnostics)?;
            let file = project.add_text(&path.display().to_string(), &disk::read_file(path)?);
            plan::adopt(&project, &analysis, file)
                .or_else(|errors| report(&project, &errors).and(Err(Failure::Reported)))?
        }
        None => make(&project, &analysis, &arguments.planning)?,
    };
    let bundle = match arguments.target {
        Target::Storm => Bundle::for_storm(&project, &analysis, &plan),
    };
    if arguments.out.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
        disk::write_file(&arguments.out, &bundle.zip())?;
    } else {
        disk::write_bundle(&arguments.out, &bundle.files, arguments.force)?;
    }
    tell(&format!(
        "Wrote {}. In it, `./run verify --events PATH` compares the plan with one engine.",
        arguments.out.display()
    ));
    Ok(())
}

fn make(project: &Project, analysis: &Analysis, planning: &Planning) -> Outcome<Plan> {
    let mut diagnostics = analysis.diagnostics.clone();
    let problem = plan::problem(project, analysis, planning.machines, &mut diagnostics);
    let plan = problem.and_then(|problem| {
        Plan::make(analysis, &problem, &planning.options()).map_err(|error| diagnostics.push(error)).ok()
    });
    report(project, &diagnostics)?;
    plan.ok_or(Failure::Reported)
}

fn describe(plan: &Plan) -> String {
    let width = plan.machines.iter().map(|machine| machine.name.chars().count()).fold("machine".len(), usize::max);
    let mut out = format!("{:width$}  {:>6}  {:>7}  {:>10}\n", "machine", "rules", "streams", "load");
    for machine in &plan.machines {
        let streams = plan.edges.iter().filter(|edge| edge.machine == machine.name).count();
        let _ = writeln!(
            out,
            "{:width$}  {:>6}  {streams:>7}  {:>10}",
            one_line(&machine.name),
            machine.rules.len(),
            figure(machine.load)
        );
    }
    let figures = plan.figures;
    let _ = writeln!(out, "\nTotal load {}, peak {}.", figure(figures.total), figure(figures.peak));
    let _ = writeln!(out, "Eq. 1 cost {}, replication {}.", figure(figures.eq1), figure(figures.replication));
    out
}
