//! All the work for one revision: what `check`, `plan`, `size` and `compare` do on the command line.

use std::cell::OnceCell;
use std::rc::Rc;

use cep_planner::allocate::{DEFAULT_TARGET, Options, Strategy};
use cep_planner::app::protocol::{Comparison, Document, Ending, Finding, Footing, Revision, Rival, Stage};
use cep_planner::diagnostic::Diagnostic;
use cep_planner::pipeline::{Pipeline, Planning, Prepared};
use cep_planner::plan::Plan;
use cep_planner::plan::size::SizeReport;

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
        let (mut pipeline, mut diagnostics) = Pipeline::read(&self.document.files(), None);
        let request = self.document.choices("").request(&mut pipeline, &mut diagnostics);
        let footing = match request.earlier {
            Some(_) if request.is_running => Footing::Running,
            Some(_) => Footing::Near,
            None => Footing::Fresh,
        };
        let prepared = pipeline.prepare(request, &mut diagnostics);
        self.pace.tell(Finding::Read(present::reading(&pipeline, &diagnostics)));
        let Some(mut prepared) = prepared else { return Ok(()) };
        let adopted = prepared.adopted.take();
        let input = Rc::new(Input::new(pipeline, prepared, &self.document));

        let (mut fresh, is_fresh) = (None, footing == Footing::Fresh && input.prepared.moved.is_empty());
        match adopted {
            Some(plan) => self.finish(&input, plan, Footing::Held, false),
            None => fresh = Some(self.plan(&input, footing, diagnostics).await?).filter(|_| is_fresh),
        }
        // Even with no plan: these show how many machines would do, and which limit is in the way.
        self.size(&input.prepared).await?;
        self.compare(&input.prepared, fresh).await
    }

    async fn plan(&self, input: &Rc<Input>, footing: Footing, mut diagnostics: Vec<Diagnostic>) -> Result<Rival, Halt> {
        let (start, known) = (now(), diagnostics.len());
        let mut planning = input.prepared.search();
        let show = |plan| self.pace.tell(Finding::BestSoFar(present::summary(&self.keep(input, plan, false), footing)));
        let ending = self.search(&mut planning, show).await;
        if ending == Err(Halt::Abandoned) {
            return Err(Halt::Abandoned);
        }
        let (seconds, plan) = (now() - start, planning.best(&mut diagnostics));
        if diagnostics.len() > known {
            self.pace.tell(Finding::Read(present::reading(&input.pipeline, &diagnostics)));
        }
        plan.into_iter().for_each(|plan| self.finish(input, plan, footing, ending.is_err()));
        ending.map(|()| present::rival(planning.row(seconds)))
    }

    async fn search(&self, planning: &mut Planning<'_>, show: impl Fn(Plan)) -> Result<(), Halt> {
        let (mut drawn_cost, mut next_drawing) = (f64::INFINITY, now() + FIRST_DRAWING_SECONDS);
        while planning.step() {
            if !self.pace.is_due() {
                continue;
            }
            let start = now();
            if planning.cost() < drawn_cost && start >= next_drawing {
                // Moves are proposed only once the search has ended.
                planning.best(&mut Vec::new()).into_iter().for_each(|plan| show(Plan { change: None, ..plan }));
                drawn_cost = planning.cost();
                next_drawing = start + DRAWING_GAP_SECONDS.max((now() - start) / DRAWING_SHARE);
            }
            self.pace.pause(Stage::Planning, planning.progress()).await?;
        }
        Ok(())
    }

    /// The page's questions are about this plan from now on.
    fn keep(&self, input: &Rc<Input>, plan: Plan, is_final: bool) -> Rc<Solved> {
        let solved =
            Solved { revision: self.pace.revision, input: input.clone(), plan, is_final, bundle: OnceCell::new() };
        self.memory.shown.borrow_mut().insert(Rc::new(solved)).clone()
    }

    fn finish(&self, input: &Rc<Input>, plan: Plan, footing: Footing, is_cut_short: bool) {
        let solved = self.keep(input, plan, !is_cut_short);
        let before = self.memory.finished.replace(Some(solved.clone()));
        let summary = present::summary(&solved, footing);
        self.pace.tell(Finding::Planned(summary, Ending { seconds: now() - self.start, is_cut_short }));
        if let Some(change) = before.and_then(|before| change::between(&before, &solved)) {
            self.pace.tell(Finding::Changed(change));
        }
    }

    async fn size(&self, prepared: &Prepared) -> Result<(), Halt> {
        self.pace.pause(Stage::Sizing, 0.0).await?;
        let mut sizing = prepared.sizing(DEFAULT_TARGET, None, None);
        while sizing.step() {
            self.pace.breathe(Stage::Sizing, sizing.progress()).await?;
        }
        self.pace.tell(Finding::Sized(SizeReport::new(&prepared.problem, sizing.sizes(), DEFAULT_TARGET)));
        Ok(())
    }

    /// `fresh` is the result of the chosen strategy, if it owes nothing to an earlier plan.
    async fn compare(&self, prepared: &Prepared, mut fresh: Option<Rival>) -> Result<(), Halt> {
        self.pace.pause(Stage::Comparing, 0.0).await?;
        let (settings, mut rows) = (self.document.settings, Vec::new());
        for &strategy in Strategy::ALL {
            rows.push(match fresh.take_if(|planned| planned.strategy == strategy) {
                Some(planned) => planned,
                None => self.rival(prepared, &Options { strategy, ..settings.options() }).await?,
            });
        }
        self.pace.tell(Finding::Compared(Comparison { settings, rows }));
        Ok(())
    }

    async fn rival(&self, prepared: &Prepared, options: &Options) -> Result<Rival, Halt> {
        self.pace.breathe(Stage::Comparing, 0.0).await?;
        let (start, mut planning) = (now(), prepared.planning(options));
        while planning.step() {
            self.pace.breathe(Stage::Comparing, planning.progress()).await?;
        }
        Ok(present::rival(planning.row(now() - start)))
    }
}
