//! All that the page knows, and the one reducer that changes it.

mod action;
mod editing;
mod header;
mod history;
mod opening;
mod sample;

use std::collections::BTreeMap;
use std::ops::Deref;
use std::rc::Rc;

pub use action::Action;
use cep_planner::app::protocol::{
    Amendment, Arrival, Change, Comparison, Document, Ending, Finding, Place, Reading, Revision, Stage, Subject,
    Summary,
};
use cep_planner::plan::size::SizeReport;
pub use header::{FORMAT, Header, Project};
pub use opening::has_rules;
pub use sample::Sample;

use self::history::History;
use crate::run::Run;

/// Older notices make way.
const MOST_NOTICES: usize = 3;

#[derive(Clone, Default)]
pub struct State {
    pub header: Header,
    pub document: Rc<Document>,
    pub history: History,
    /// Counts the projects that were opened.
    pub opened: u32,
    /// Counts the changes that need saving.
    pub changes: u32,
    pub saving: Saving,
    pub projects: Rc<Vec<Header>>,
    /// The id of the one that crashed the tab, until it is opened again.
    pub shunned: Option<String>,
    pub sample: Rc<Sample>,

    pub revision: Revision,
    pub activity: Activity,
    /// Waiting for the worker, each with its name for undo; and how many have been made.
    pub amendments: Vec<(Amendment, String)>,
    pub amended: u32,
    /// Imports that the worker is reading.
    pub expected: u32,
    pub results: Results,
    /// Counts the plans that the worker has shown of this project, which it can then be asked about.
    pub plans_shown: u32,
    /// The worker has finished a job of any project, so the network is free for the rest of the site.
    pub has_worked: bool,

    /// It stays when another project is opened.
    pub run: Option<Run>,

    pub selection: Option<Subject>,
    /// The editor has yet to show where the selection is written.
    pub is_selection_new: bool,
    pub file: String,
    /// Each jump is a new `Rc`, so that the editor can follow the same one twice.
    pub jump: Option<Rc<Jump>>,
    pub input_view: InputView,
    pub plan_view: PlanView,
    /// The graph is round-robin's.
    pub wants_baseline: bool,
    /// By the name of a long list, how often the user has asked for more of it.
    pub unfolded: BTreeMap<String, usize>,
    pub dialog: Option<Dialog>,
    pub notices: Vec<Rc<Notice>>,
    pub works_offline: bool,
    pub has_update: bool,
}

#[derive(Clone, Default)]
pub struct Results {
    pub reading: Option<Dated<Reading>>,
    pub plan: Option<Dated<Summary>>,
    pub ending: Option<Dated<Ending>>,
    pub change: Option<Dated<Change>>,
    pub capacity: Option<Dated<SizeReport>>,
    pub comparison: Option<Dated<Comparison>>,
    /// The revision whose plan came with the site, and needs no drafts.
    showcase: Option<Revision>,
}

#[derive(Clone, Default, PartialEq)]
pub enum Activity {
    #[default]
    Idle,
    /// The revision has not gone to the worker yet. Typing waits for a pause.
    Changed {
        by_typing: bool,
    },
    Working(Stage, f64),
    Failed(String),
}

#[derive(Clone, Default, PartialEq)]
pub enum Saving {
    /// The first example or an empty project, as it came. It is saved once it is changed.
    #[default]
    Untouched,
    Underway,
    Done,
    Failed(String),
    /// In another tab. A change saves it again.
    Deleted,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum InputView {
    #[default]
    Files,
    Rules,
    Streams,
    Machines,
    Driver,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum PlanView {
    #[default]
    Graph,
    Load,
    Strategies,
    Changes,
    Bundle,
    Status,
    Output,
}

impl PlanView {
    pub fn is_of_run(self) -> bool {
        matches!(self, Self::Status | Self::Output)
    }
}

#[derive(Clone, PartialEq)]
pub enum Dialog {
    Projects,
    /// With any text that was pasted.
    Import(Rc<str>),
    /// Whether it goes into this project or a new one.
    Arrival(Rc<Arrival>),
    /// That of the project's files that are not UTF-8.
    Encoding,
    /// For a new file, or for the one of this path.
    FileName(Option<String>),
}

#[derive(PartialEq)]
pub struct Jump {
    pub place: Place,
    pub takes_focus: bool,
}

pub struct Notice {
    pub is_error: bool,
    pub text: String,
}

/// A result with the revision that it is of. It stays on show, marked as stale, until the next one comes.
pub struct Dated<T> {
    pub revision: Revision,
    pub value: Rc<T>,
}

impl<T> Clone for Dated<T> {
    fn clone(&self) -> Self {
        Self { revision: self.revision, value: self.value.clone() }
    }
}

impl<T> Deref for Dated<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.value
    }
}

impl State {
    pub fn is_stale<T>(&self, result: &Option<Dated<T>>) -> bool {
        result.as_ref().is_some_and(|result| result.revision != self.revision)
    }

    /// How the search for the document as it is now ended, while the worker is there to export its plan.
    pub fn downloadable(&self) -> Option<&Ending> {
        let is_ready = self.amendments.is_empty() && !matches!(self.activity, Activity::Failed(_));
        self.results.ending.as_deref().filter(|_| is_ready && !self.is_stale(&self.results.ending))
    }

    /// Whether all that is said of single rules and machines is of round-robin's plan, as the graph then is.
    pub fn shows_baseline(&self) -> bool {
        self.wants_baseline && self.plan_view == PlanView::Graph
    }

    /// The project's name, fit for a file and a shell.
    pub fn stem(&self) -> String {
        let stem = self.header.name.replace(|letter: char| !letter.is_alphanumeric(), "-");
        Some(stem.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("project").to_owned()
    }

    /// For fields, which show the files' values again when it changes, as after a refused edit. It is 0 while an edit
    /// is on its way.
    pub fn epoch(&self) -> u32 {
        if self.amendments.is_empty() && !self.is_stale(&self.results.reading) { self.amended + 1 } else { 0 }
    }

    fn revise(&mut self, by_typing: bool) {
        self.revision.0 += 1;
        self.activity = Activity::Changed { by_typing };
    }

    fn notify(&mut self, is_error: bool, text: String) {
        self.notices.retain(|notice| notice.text != text);
        self.notices.push(Rc::new(Notice { is_error, text }));
        self.notices.drain(..self.notices.len().saturating_sub(MOST_NOTICES));
    }

    fn dated<T>(&self, value: T) -> Option<Dated<T>> {
        Some(Dated { revision: self.revision, value: Rc::new(value) })
    }

    fn show(&mut self, summary: Summary) {
        self.results.plan = self.dated(summary);
        self.plans_shown += 1;
    }

    fn learn(&mut self, finding: Finding) {
        match finding {
            Finding::Opened(_) => {}
            Finding::Read(reading) => self.results.reading = self.dated(reading),
            Finding::Progress(stage, share) => self.activity = Activity::Working(stage, share),
            Finding::BestSoFar(_) if self.results.showcase == Some(self.revision) => {}
            Finding::BestSoFar(summary) => self.show(summary),
            Finding::Planned(summary, ending) => {
                self.show(summary);
                (self.results.ending, self.has_worked) = (self.dated(ending), true);
            }
            Finding::Changed(change) => self.results.change = self.dated(change),
            Finding::Sized(capacity) => self.results.capacity = self.dated(capacity),
            Finding::Compared(comparison) => self.results.comparison = self.dated(comparison),
            Finding::Finished => (self.activity, self.has_worked) = (Activity::Idle, true),
        }
    }
}
