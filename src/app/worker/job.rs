//! All the work for one revision: what `check`, `plan`, `size` and `compare` do on the command line.

use std::cell::OnceCell;
use std::rc::Rc;

use cep_planner::allocate::{
    Allocation, DEFAULT_TARGET, Effort, Infeasible, Options, Problem, Search, Sizing, Strategy,
};
use cep_planner::analyse::Analysis;
use cep_planner::app::protocol::{Comparison, Document, Ending, Finding, Footing, Revision, Stage};
use cep_planner::diagnostic::Diagnostic;
use cep_planner::plan::compare::Row;
use cep_planner::plan::replan::EarlierPlan;
use cep_planner::plan::size::{SizeReport, machines_to_try};
use cep_planner::plan::{self, Adopted, Plan};
use cep_planner::project::Project;
use cep_planner::source::FileId;

use crate::pace::{Halt, Pace, now};
use crate::solved::{Input, Memory, Solved};
use crate::{change, present};

/// The best plan so far is drawn no more often than it can be looked at.
const DRAWING_GAP_SECONDS: f64 = 0.4;
/// Nor so often that drawing takes more than about this share of the time from the search.
const DRAWING_SHARE: f64 = 0.05;
/// A search that ends sooner shows only its result.
const FIRST_DRAWING_SECONDS: f64 = 0.06;

pub struct Job {
    pub pace: Pace,
    document: Document,
    memory: Rc<Memory>,
    start: f64,
}

/// What a strategy found, and the seconds that it took.
type Timed = (Result<Allocation, Infeasible>, f64);

impl Job {
    pub fn new(revision: Revision, document: Document, memory: Rc<Memory>) -> Self {
        Self { pace: Pace::new(revision), document, memory, start: now() }
    }

    pub async fn run(&self) {
        if self.work().await != Err(Halt::Abandoned) {
            self.pace.tell(Finding::Finished);
        }
    }

    async fn work(&self) -> Result<(), Halt> {
        // Edits that queued up behind a long step skip to the last of them.
        if self.pace.pause(Stage::Reading, 0.0).await == Err(Halt::Abandoned) {
            return Err(Halt::Abandoned);
        }
        let mut project = Project::read(&self.document.files());
        let analysis = Analysis::of(&project);
        let mut diagnostics = analysis.diagnostics.clone();
        let problem = plan::problem(&project, &analysis, None, &mut diagnostics);
        self.pace.tell(Finding::Read(present::reading(&project, &analysis, &diagnostics)));
        let Some(problem) = problem else { return Ok(()) };
        let anchor = self.document.anchor.as_ref().map(|anchor| project.add_text("plan.json", anchor.plan.as_bytes()));
        let input = Rc::new(Input::new(project, analysis, problem, &self.document));

        let mut fresh = None;
        let mut add = |more: Vec<Diagnostic>| {
            if !more.is_empty() {
                diagnostics.extend(more);
                self.pace.tell(Finding::Read(present::reading(&input.project, &input.analysis, &diagnostics)));
            }
        };
        if let Some(Adopted { plan, repairs }) = anchor.and_then(|file| self.held(&input, file)) {
            add(repairs);
            self.finish(&input, plan, Footing::Held, false);
        } else {
            let earlier = anchor.and_then(|file| EarlierPlan::read(&input.project, &input.analysis, file).ok());
            add(earlier.iter().flat_map(|earlier| earlier.faults.clone()).collect());
            let planned = self.plan(&input, earlier.as_ref()).await?;
            if let (Err(cause), _) = &planned {
                add(vec![plan::infeasible(cause.clone())]);
            }
            fresh = earlier.is_none().then_some(planned);
        }
        // Even with no plan: these show how many machines would do, and which limit is in the way.
        self.size(&input.problem).await?;
        self.compare(&input.problem, fresh).await
    }

    /// The anchor itself, with any repairs, if it is to be kept and still fits the rules, the machines and their limits.
    fn held(&self, input: &Input, file: FileId) -> Option<Adopted> {
        self.document.anchor.as_ref().filter(|anchor| anchor.is_exact)?;
        let Adopted { plan, repairs } = plan::adopt(&input.project, &input.analysis, file).ok()?;
        let machines = &input.problem.machines;
        let fits = plan.machines.len() == machines.len()
            && plan.machines.iter().zip(machines).all(|(planned, machine)| {
                planned.name == machine.name && planned.sessions.iter().all(|session| session.core < machine.cores)
            });
        (fits && (plan.limits_broken.is_empty() || input.settings.strategy != Strategy::Search))
            .then_some(Adopted { plan, repairs })
    }

    async fn plan(&self, input: &Rc<Input>, earlier: Option<&EarlierPlan>) -> Result<Timed, Halt> {
        let start = now();
        let running = earlier.filter(|_| self.document.anchor.as_ref().is_some_and(|anchor| anchor.is_running));
        let footing = running.map(|_| Footing::Running).or(earlier.map(|_| Footing::Near)).unwrap_or(Footing::Fresh);
        let held = running.map(|running| running.held(&input.analysis, &input.problem));
        let pinned = held.as_ref().map(|held| held.pin(&input.problem));
        let allocation = earlier.map(|earlier| earlier.allocation(&input.problem, None));
        let options = Options { earlier: allocation, ..input.settings.options() };
        let mut search = match Search::new(pinned.as_ref().unwrap_or(&input.problem), &options) {
            Ok(search) => search,
            Err(cause) => return Ok((Err(cause), now() - start)),
        };
        let plan_of = |allocation: &Allocation| Plan::found(&input.analysis, &input.problem, &options, allocation);
        let settled = |found: Allocation| match &held {
            Some(held) => held.enforce(&input.problem, found, &options),
            None => found,
        };
        let ending = self.search(&mut search, |found| self.show(input, plan_of(&settled(found)), footing)).await;
        if ending == Err(Halt::Abandoned) {
            return Err(Halt::Abandoned);
        }
        let (allocation, seconds) = (settled(search.best()), now() - start);
        let mut plan = plan_of(&allocation);
        earlier.inspect(|earlier| earlier.relate(&mut plan, &input.problem, &allocation));
        self.finish(input, plan, footing, ending.is_err());
        ending.map(|()| (Ok(allocation), seconds))
    }

    async fn search(&self, search: &mut Search, show: impl Fn(Allocation)) -> Result<(), Halt> {
        let (mut drawn_cost, mut next_drawing) = (f64::INFINITY, now() + FIRST_DRAWING_SECONDS);
        while search.step() {
            if !self.pace.is_due() {
                continue;
            }
            let start = now();
            if search.cost() < drawn_cost && start >= next_drawing {
                show(search.best());
                drawn_cost = search.cost();
                next_drawing = start + DRAWING_GAP_SECONDS.max((now() - start) / DRAWING_SHARE);
            }
            self.pace.pause(Stage::Planning, search.progress()).await?;
        }
        Ok(())
    }

    fn solved(&self, input: &Rc<Input>, plan: Plan) -> Rc<Solved> {
        Rc::new(Solved { revision: self.pace.revision, input: input.clone(), plan, bundle: OnceCell::new() })
    }

    fn show(&self, input: &Rc<Input>, plan: Plan, footing: Footing) {
        let solved = self.solved(input, plan);
        self.memory.show(&solved);
        self.pace.tell(Finding::BestSoFar(present::summary(&solved, footing)));
    }

    fn finish(&self, input: &Rc<Input>, plan: Plan, footing: Footing, is_cut_short: bool) {
        let solved = self.solved(input, plan);
        let before = self.memory.finish(&solved);
        let summary = present::summary(&solved, footing);
        self.pace.tell(Finding::Planned(summary, Ending { seconds: now() - self.start, is_cut_short }));
        if let Some(change) = before.and_then(|before| change::between(&before, &solved)) {
            self.pace.tell(Finding::Changed(change));
        }
    }

    async fn size(&self, problem: &Problem) -> Result<(), Halt> {
        self.pace.pause(Stage::Sizing, 0.0).await?;
        // There is a search for every row.
        let options = Options { effort: Effort::Quick, ..self.document.settings.options() };
        let mut sizing = Sizing::new(problem, &options, machines_to_try(problem, DEFAULT_TARGET));
        while sizing.step() {
            self.pace.breathe(Stage::Sizing, sizing.progress()).await?;
        }
        self.pace.tell(Finding::Sized(present::capacity(SizeReport::new(problem, sizing.sizes(), DEFAULT_TARGET))));
        Ok(())
    }

    /// `fresh` is the result of the chosen strategy, if it owes nothing to an earlier plan.
    async fn compare(&self, problem: &Problem, mut fresh: Option<Timed>) -> Result<(), Halt> {
        self.pace.pause(Stage::Comparing, 0.0).await?;
        let (settings, mut rows) = (self.document.settings, Vec::new());
        for &strategy in Strategy::ALL {
            let options = Options { strategy, ..settings.options() };
            let (found, seconds) = match fresh.take_if(|_| strategy == settings.strategy) {
                Some(planned) => planned,
                None => self.rival(problem, &options).await?,
            };
            rows.push(present::rival(Row::new(problem, &options, found, seconds)));
        }
        self.pace.tell(Finding::Compared(Comparison { settings, rows }));
        Ok(())
    }

    async fn rival(&self, problem: &Problem, options: &Options) -> Result<Timed, Halt> {
        self.pace.breathe(Stage::Comparing, 0.0).await?;
        let start = now();
        let mut found = Search::new(problem, options);
        while let Ok(search) = &mut found
            && search.step()
        {
            self.pace.breathe(Stage::Comparing, search.progress()).await?;
        }
        Ok((found.map(|search| search.best()), now() - start))
    }
}
