//! `balance`: gathers a running topology's statistics, replans, and hands over when that pays.

use std::path::Path;
use std::process::{Command, Stdio};

use super::args::BalanceArguments;
use super::planning::{add_stats, describe_change, refuse};
use super::{Failure, Outcome, disk, load, print, progress, report, tell};
use crate::allocate::Options;
use crate::analyse::Analysis;
use crate::bundle::{Bundle, SCRIPT, Target};
use crate::diagnostic::{Diagnostic, some_of};
use crate::escape::one_line;
use crate::plan::balance::{Balancer, Verdict, gain};
use crate::plan::replan::EarlierPlan;
use crate::plan::{self, Plan, percent};
use crate::project::counters::{Counters, Interval};
use crate::project::{BUNDLE_MARK, Project, STATS};

struct Gathered {
    counters: Counters,
    plan: Vec<u8>,
}

struct Service<'a> {
    arguments: &'a BalanceArguments,
    project: Project,
    analysis: Analysis,
    balancer: Balancer,
    /// Where the time that the next round measures begins.
    last: Option<Gathered>,
}

pub fn run(arguments: &BalanceArguments) -> Outcome {
    if !arguments.bundle.join(BUNDLE_MARK).is_file() {
        let message = format!("{} is not the folder of a bundle", arguments.bundle.display());
        return Err(Failure::Message(message));
    }
    // Only Storm's adapter can hand over.
    if !disk::has_files(&arguments.bundle.join(Target::Storm.adapter())) {
        let message = "only a Storm bundle can switch plans while it runs; `plan --status LINK` still proposes one";
        return Err(Failure::Message(message.to_owned()));
    }
    let (project, analysis) = load(&arguments.bundle, None)?;
    report(&project, &analysis.diagnostics.iter().filter(|found| found.is_error()).cloned().collect::<Vec<_>>())?;
    let mut service = Service { arguments, project, analysis, balancer: Balancer::new(arguments.min_gain), last: None };
    let first = service.gather()?;
    service.running(&mut service.project.clone(), &first)?;
    service.last = Some(first);
    let mut outcome = Ok(());
    // A topology that is recovering does not answer, so a round that fails ends nothing.
    for round in 1..=arguments.rounds.unwrap_or(u64::MAX) {
        std::thread::sleep(arguments.every);
        print(&format!("Round {round}: "))?;
        outcome = service.round().map_err(|failure| {
            if let Failure::Message(message) = failure {
                tell(&format!("error: {message}"));
            }
            Failure::Reported
        });
        outcome.as_ref().map_or_else(|_| print("The running plan stays.\n"), |()| Ok(()))?;
    }
    outcome
}

impl Service<'_> {
    fn gather(&self) -> Outcome<Gathered> {
        let planning = &self.arguments.planning;
        let (name, stats, plan) = if let Some(link) = &planning.status {
            (link.url("stats"), link.get("stats")?, link.get("plan")?)
        } else {
            let path = planning.stats.as_deref().unwrap_or(Path::new(STATS));
            let path = if path.is_dir() { &path.join(STATS) } else { path };
            (path.display().to_string(), disk::read_file(path)?, disk::read_file(&path.with_file_name("plan.json"))?)
        };
        let counters = Counters::read(&stats).map_err(|fault| Failure::Message(format!("{name} {fault}")))?;
        Ok(Gathered { counters, plan })
    }

    /// A plan of other rules is refused: a switch would then change more than the placement.
    fn running(&self, project: &mut Project, gathered: &Gathered) -> Outcome<EarlierPlan> {
        let file = project.add_text("the running plan", &gathered.plan);
        let mut repairs =
            plan::adopt(project, &self.analysis, file).or_else(|errors| refuse(project, &errors))?.repairs;
        if !repairs.is_empty() {
            let error = Diagnostic::error("bad-plan", None, "the running plan needs a repair, which may lose state");
            repairs.push(error.help("write it with `bundle --plan`, and switch to it with `./run handover`"));
            return refuse(project, &repairs);
        }
        EarlierPlan::read(project, &self.analysis, file).or_else(|error| refuse(project, &[error]))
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
        let mut project = self.project.clone();
        let earlier = self.running(&mut project, &now);
        self.last = Some(now);
        add_stats(&mut project, &format!("the run's {STATS}"), stats.as_bytes())?;
        let plan = self.propose(&project, &earlier?)?;
        let (verdict, gain) = (self.balancer.judge(&plan), percent(gain(&plan).max(0.0)));
        print(describe_change(&plan).trim_start())?;
        print(&match verdict {
            Verdict::Switch => format!("Handing over, for a gain of {gain}.\n"),
            Verdict::Unchanged => "Nothing moves.\n".to_owned(),
            Verdict::TooLittleGain => {
                format!("Nothing moves: the gain of {gain} is not above {}.\n", percent(self.arguments.min_gain))
            }
            Verdict::LosesState => {
                let unsaved = self.analysis.recovery.iter().find_map(|recovery| recovery.unsaved.as_ref());
                let cause = unsaved.map(|why| {
                    format!(" in any handover, since {}", why.reason(&self.analysis.rules, &project.sources))
                });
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
        let outcome = self.hand_over(&project, &plan);
        self.balancer.tried(&plan, outcome.is_ok());
        self.last = self.gather().ok();
        outcome.and_then(|()| print("Handed over.\n"))
    }

    fn propose(&self, project: &Project, earlier: &EarlierPlan) -> Outcome<Plan> {
        let (planning, analysis) = (&self.arguments.planning, &self.analysis);
        let machines =
            planning.machines.map_or_else(|| earlier.machines().to_vec(), crate::project::cluster::equal_machines);
        let mut problem =
            analysis.problem(&project.cluster.handlers, machines).or_else(|errors| refuse(project, &errors))?;
        analysis.estimate(project, &project.stats, &mut problem);
        let options = Options { earlier: Some(earlier.allocation(&problem, planning.max_moves)), ..planning.options() };
        let plan = earlier.replan(analysis, &problem, &options, true, progress::allocate);
        plan.or_else(|cause| refuse(project, &[plan::infeasible(cause)]))
    }

    /// The folder is left with the bundle that runs.
    fn hand_over(&self, project: &Project, plan: &Plan) -> Outcome {
        let folder = &self.arguments.bundle;
        let before = disk::replace_bundle(folder, &Bundle::new(Target::Storm, project, &self.analysis, plan).files)?;
        let mut handover = Command::new(folder.join(SCRIPT));
        handover.arg("handover").stdin(Stdio::null());
        self.arguments.settings.iter().for_each(|file| _ = handover.arg("--settings").arg(file));
        let fault = match handover.status() {
            Ok(status) if status.success() => return Ok(()),
            Ok(status) => format!("the handover ended with {status}"),
            Err(error) => format!("cannot run {}: {error}", folder.join(SCRIPT).display()),
        };
        before.restore(folder)?;
        Err(Failure::Message(fault))
    }
}
