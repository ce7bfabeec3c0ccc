//! `balance`: gathers a running topology's statistics, replans, and hands over when that pays.

use std::convert;
use std::process::{Command, Stdio};

use super::args::BalanceArguments;
use super::planning::describe_change;
use super::{Failure, Outcome, disk, load, print, progress, report};
use crate::bundle::{Bundle, SCRIPT, Target};
use crate::diagnostic::{Diagnostic, some_of};
use crate::escape::one_line;
use crate::pipeline::{Pipeline, Request, Settings};
use crate::plan::balance::{Balancer, Verdict, gain};
use crate::plan::replan::EarlierPlan;
use crate::plan::{Plan, percent};
use crate::project::STATS;
use crate::project::counters::{Counters, Interval};

struct Gathered {
    counters: Counters,
    plan: Vec<u8>,
}

struct Service<'a> {
    arguments: &'a BalanceArguments,
    target: Target,
    pipeline: Pipeline,
    balancer: Balancer,
    /// Where the time that the next round measures begins.
    last: Option<Gathered>,
}

pub fn run(arguments: &BalanceArguments) -> Outcome {
    if disk::bundle_mark(&arguments.bundle).is_none() {
        let message = format!("{} is not the folder of a bundle", arguments.bundle.display());
        return Err(Failure::Message(message));
    }
    let has_files_in = |top: &str| disk::names_in(&arguments.bundle, top).is_ok_and(|names| !names.is_empty());
    let target = Target::of_bundle(has_files_in).unwrap_or_default();
    let (pipeline, diagnostics) = load(&arguments.bundle, None)?;
    report_errors(&pipeline, Some(()), diagnostics)?;
    let mut service = Service { arguments, target, pipeline, balancer: Balancer::new(arguments.min_gain), last: None };
    let first = service.gather()?;
    running(&mut service.pipeline.clone(), &first)?;
    service.last = Some(first);
    let mut outcome = Ok(());
    // A topology that is recovering does not answer, so a round that fails ends nothing.
    for round in 1..=arguments.rounds.unwrap_or(u64::MAX) {
        std::thread::sleep(arguments.every);
        print(&format!("Round {round}: "))?;
        outcome = service.round().map_err(Failure::tell);
        outcome.as_ref().map_or_else(|_| print("The running plan stays.\n"), |()| Ok(()))?;
    }
    outcome
}

/// Warnings would come again in every round.
fn report_errors<T>(pipeline: &Pipeline, result: Option<T>, mut diagnostics: Vec<Diagnostic>) -> Outcome<T> {
    diagnostics.retain(Diagnostic::is_error);
    report(pipeline, result, &diagnostics)
}

/// A plan of other rules is refused: a switch would then change more than the placement.
fn running(pipeline: &mut Pipeline, gathered: &Gathered) -> Outcome<EarlierPlan> {
    let mut diagnostics = Vec::new();
    let running = pipeline.read_plan("the running plan", &gathered.plan, &mut diagnostics);
    let running = report_errors(pipeline, running, diagnostics)?;
    let adopted = running.adopt(&pipeline.project, &pipeline.analysis);
    let faults = adopted.map_or_else(convert::identity, |(_, mut repairs)| {
        let error = Diagnostic::error("bad-plan", None, "the running plan needs a repair, which may lose state");
        let error = error.help("write it with `bundle --plan`, and switch to it with `./run handover`");
        repairs.extend((!repairs.is_empty()).then_some(error));
        repairs
    });
    report(pipeline, Some(running), &faults)
}

impl Service<'_> {
    fn gather(&self) -> Outcome<Gathered> {
        let planning = &self.arguments.planning;
        let ((name, stats), (_, plan)) = if let Some(link) = &planning.status {
            (link.get("stats")?, link.get("plan")?)
        } else {
            let path = planning.stats_file().unwrap_or(STATS.into());
            (disk::read_named(&path)?, disk::read_named(&path.with_file_name("plan.json"))?)
        };
        let counters = Counters::read(&stats).map_err(|fault| Failure::Message(format!("{name} {fault}")))?;
        Ok(Gathered { counters, plan })
    }

    fn round(&mut self) -> Outcome {
        let now = self.gather()?;
        let last = self.last.as_ref().filter(|last| last.plan == now.plan);
        let stats = match last.map_or(Interval::Restarted, |last| now.counters.since(&last.counters)) {
            Interval::Measured(stats) => stats,
            Interval::TooShort => return print("Too few events have come to measure rates.\n"),
            Interval::Restarted => {
                self.last = Some(now);
                return print("The statistics have begun anew.\n");
            }
        };
        let mut pipeline = self.pipeline.clone();
        let earlier = running(&mut pipeline, &now);
        self.last = Some(now);
        let plan = self.propose(&mut pipeline, earlier?, &stats)?;
        let Pipeline { project, analysis } = &pipeline;
        let (verdict, gain) = (self.balancer.judge(&plan), percent(gain(&plan).max(0.0)));
        print(describe_change(&plan).trim_start())?;
        print(&match verdict {
            Verdict::Switch => format!("Handing over, for a gain of {gain}.\n"),
            Verdict::Unchanged => "Nothing moves.\n".to_owned(),
            Verdict::TooLittleGain => {
                format!("Nothing moves: the gain of {gain} is not above {}.\n", percent(self.arguments.min_gain))
            }
            Verdict::LosesState => {
                let unsaved = analysis.recovery.iter().find_map(|recovery| recovery.unsaved.as_ref());
                let cause = unsaved
                    .map(|why| format!(" in any handover, since {}", why.reason(&analysis.rules, &project.sources)));
                format!("Nothing moves: state would be lost{}.\n", one_line(&cause.unwrap_or_default()))
            }
            Verdict::BreaksLimits => {
                let broken: Vec<&str> = plan.limits_broken.iter().map(String::as_str).collect();
                format!("Nothing moves: the new plan breaks limits: {}.\n", some_of(&broken))
            }
            Verdict::Wait(rounds) => {
                format!("Nothing moves yet: after the last handover, this gain must last {rounds} more rounds.\n")
            }
        })?;
        if verdict != Verdict::Switch {
            return Ok(());
        }
        let outcome = self.hand_over(&pipeline, &plan);
        self.balancer.tried(&plan, outcome.is_ok());
        self.last = self.gather().ok();
        outcome.and_then(|()| print("Handed over.\n"))
    }

    fn propose(&self, pipeline: &mut Pipeline, running: EarlierPlan, stats: &str) -> Outcome<Plan> {
        let mut diagnostics = Vec::new();
        pipeline.measure(&format!("the run's {STATS}"), stats.as_bytes(), &mut diagnostics);
        // Balancing adds no machine unasked, whatever cluster.json lists.
        pipeline.project.cluster.machines = running.machines().to_vec();
        let request =
            Request { keeps_state: true, ..self.arguments.planning.request(Some(running), Settings::default()) };
        let prepared = pipeline.prepare(request, &mut diagnostics);
        let plan = prepared.and_then(|prepared| progress::search(prepared.search()).best(&mut diagnostics));
        report_errors(pipeline, plan, diagnostics)
    }

    /// The folder is left with the bundle that runs.
    fn hand_over(&self, Pipeline { project, analysis }: &Pipeline, plan: &Plan) -> Outcome {
        let folder = &self.arguments.bundle;
        let before = disk::replace_bundle(folder, &Bundle::new(self.target, project, analysis, plan).files)?;
        let Err(fault) = self.script("handover") else { return Ok(()) };
        before.restore(folder)?;
        // There the old job is stopped first.
        if self.target == Target::Flink && self.script("status").is_err() {
            self.script("deploy").map_err(|again| Failure::Message(format!("{fault}, and {again}")))?;
        }
        Err(Failure::Message(fault))
    }

    fn script(&self, command: &str) -> Result<(), String> {
        let path = self.arguments.bundle.join(SCRIPT);
        let mut script = Command::new(&path);
        script.arg(command).stdin(Stdio::null());
        self.arguments.settings.iter().for_each(|file| _ = script.arg("--settings").arg(file));
        match script.status() {
            Ok(status) if status.success() => Ok(()),
            Ok(status) => Err(format!("the {command} ended with {status}")),
            Err(error) => Err(format!("cannot run {}: {error}", path.display())),
        }
    }
}
