//! All the work for one revision: what `check`, `plan`, `bundle`, `compare` and `size` do on the command line.

use std::cell::OnceCell;

use super::pace::{Halt, Pace, now};
use super::present;
use crate::allocate::{Allocation, DEFAULT_TARGET, Effort, Infeasible, Options, Problem, Search, Sizing, Strategy};
use crate::analyse::Analysis;
use crate::app::protocol::{Delivery, Drawing, Finding, Revision, Settings, Stage, Texts};
use crate::bundle::Bundle;
use crate::plan::compare::Row;
use crate::plan::size::{SizeReport, machines_to_try};
use crate::plan::{self, Plan};
use crate::project::Project;

/// The best plan so far is drawn no more often than it can be looked at.
const DRAWING_GAP_SECONDS: f64 = 0.4;
/// Nor so often that drawing takes more than about this share of the time from the search.
const DRAWING_SHARE: f64 = 0.05;

pub struct Job {
    pub pace: Pace,
    pub result: OnceCell<(Plan, Bundle)>,
    settings: Settings,
}

struct Input {
    project: Project,
    analysis: Analysis,
    problem: Problem,
}

/// What a strategy found, and the seconds that it took.
type Timed = (Result<Allocation, Infeasible>, f64);

impl Job {
    pub fn new(revision: Revision, settings: Settings) -> Self {
        Self { pace: Pace::new(revision), result: OnceCell::new(), settings }
    }

    pub async fn run(&self, texts: Texts) {
        if self.work(texts).await != Err(Halt::Abandoned) {
            self.pace.tell(Finding::Finished);
        }
    }

    async fn work(&self, texts: Texts) -> Result<(), Halt> {
        // Edits that queued up behind a long step skip to the last of them.
        if self.pace.pause(Stage::Reading, 0.0).await == Err(Halt::Abandoned) {
            return Err(Halt::Abandoned);
        }
        let start = now();
        let project = Project::read(&texts.into_iter().map(|(path, text)| (path, text.into_bytes())).collect());
        let analysis = Analysis::of(&project);
        let mut diagnostics = analysis.diagnostics.clone();
        let problem = plan::problem(&project, &analysis, None, &mut diagnostics);
        self.pace.tell(Finding::Messages(present::messages(&project, &diagnostics)));
        let Some(problem) = problem else { return Ok(()) };
        let input = Input { project, analysis, problem };

        let planned = self.plan(&input, start).await?;
        if let (Err(cause), _) = &planned {
            diagnostics.push(plan::infeasible(cause.clone()));
            self.pace.tell(Finding::Messages(present::messages(&input.project, &diagnostics)));
        }
        // Even with no plan: these show which limit is in the way, and how many machines would do.
        self.compare(&input.problem, planned).await?;
        self.size(&input.problem).await
    }

    async fn plan(&self, input: &Input, read_at: f64) -> Result<Timed, Halt> {
        let start = now();
        let mut search = match Search::new(&input.problem, &self.settings.options()) {
            Ok(search) => search,
            Err(cause) => return Ok((Err(cause), now() - start)),
        };
        let baseline = Settings { strategy: Strategy::RoundRobin, ..self.settings };
        if let Ok(allocation) = crate::allocate::allocate(&input.problem, &baseline.options()) {
            self.pace.tell(Finding::Baseline(input.draw(baseline, &allocation).1));
        }
        let ending = self.search(input, &mut search).await;
        if ending == Err(Halt::Abandoned) {
            return Err(Halt::Abandoned);
        }
        let (allocation, seconds) = (search.best(), now() - start);
        let (plan, drawing) = input.draw(self.settings, &allocation);
        let bundle = Bundle::for_storm(&input.project, &input.analysis, &plan);
        let files = present::previews(&bundle);
        self.result.get_or_init(|| (plan, bundle));
        let delivery = Delivery { files, seconds: now() - read_at, is_cut_short: ending.is_err() };
        self.pace.tell(Finding::Planned(drawing, delivery));
        ending.map(|()| (Ok(allocation), seconds))
    }

    async fn search(&self, input: &Input, search: &mut Search) -> Result<(), Halt> {
        let (mut drawn_cost, mut next_drawing) = (f64::INFINITY, 0.0);
        while search.step() {
            if !self.pace.is_due() {
                continue;
            }
            let start = now();
            if search.cost() < drawn_cost && start >= next_drawing {
                self.pace.tell(Finding::BestSoFar(input.draw(self.settings, &search.best()).1));
                drawn_cost = search.cost();
                next_drawing = start + DRAWING_GAP_SECONDS.max((now() - start) / DRAWING_SHARE);
            }
            self.pace.pause(Stage::Planning, search.progress()).await?;
        }
        Ok(())
    }

    async fn compare(&self, problem: &Problem, planned: Timed) -> Result<(), Halt> {
        self.pace.pause(Stage::Comparing, 0.0).await?;
        let mut rows = Vec::new();
        for &strategy in Strategy::ALL {
            let options = Options { strategy, ..self.settings.options() };
            let (found, seconds) = if strategy == self.settings.strategy {
                planned.clone()
            } else {
                self.rival(problem, &options).await?
            };
            rows.push(present::comparison(Row::new(problem, &options, found, seconds), options.model));
        }
        self.pace.tell(Finding::Compared(rows));
        Ok(())
    }

    async fn rival(&self, problem: &Problem, options: &Options) -> Result<Timed, Halt> {
        if self.pace.is_due() {
            self.pace.pause(Stage::Comparing, 0.0).await?;
        }
        let start = now();
        let mut found = Search::new(problem, options);
        while let Ok(search) = &mut found
            && search.step()
        {
            if self.pace.is_due() {
                self.pace.pause(Stage::Comparing, search.progress()).await?;
            }
        }
        Ok((found.map(|search| search.best()), now() - start))
    }

    async fn size(&self, problem: &Problem) -> Result<(), Halt> {
        self.pace.pause(Stage::Sizing, 0.0).await?;
        // There is a search for every row.
        let options = Options { effort: Effort::Quick, ..self.settings.options() };
        let mut sizing = Sizing::new(problem, &options, machines_to_try(problem, DEFAULT_TARGET));
        while sizing.step() {
            if self.pace.is_due() {
                self.pace.pause(Stage::Sizing, sizing.progress()).await?;
            }
        }
        self.pace.tell(Finding::Sized(present::capacity(SizeReport::new(problem, sizing.sizes(), DEFAULT_TARGET))));
        Ok(())
    }
}

impl Input {
    fn draw(&self, settings: Settings, allocation: &Allocation) -> (Plan, Drawing) {
        let plan = Plan::found(&self.analysis, &self.problem, &settings.options(), allocation);
        let drawing = present::drawing(&self.project, &self.analysis, &plan, &allocation.cores, settings);
        (plan, drawing)
    }
}
