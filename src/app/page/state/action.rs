//! Everything that can happen to the state.

use std::rc::Rc;

use cep_planner::app::protocol::{Amended, Amendment, Anchor, Arrival, Finding, Place, Revision, Settings, Subject};
use cep_planner::bundle::Target;
use cep_planner::infer::Notation;
use cep_planner::project::STATS;
use yew::Reducible;

use super::{Activity, Dialog, Header, InputView, Jump, Notice, PlanView, Project, Sample, Saving, State};
use crate::glue::Source;
use crate::run::{News, Run};

pub enum Action {
    Showcase(Vec<Finding>),
    Open(Project, Rc<Sample>),
    OpenEmpty,
    /// Names the project that was not opened, since it has crashed the tab.
    Shun(Option<String>),
    /// An import has gone to the worker, and then comes back, with the name of the example that it is.
    Expect,
    Arrive(Result<Rc<Arrival>, String>, Option<String>),
    OpenAsNew(Rc<Arrival>),
    Merge(Rc<Arrival>),
    Rename(String),
    Duplicate,
    /// Saves again what another tab has deleted.
    Keep,

    List(Rc<Vec<Header>>),
    Saved(Saving),
    /// Another tab has saved the open project.
    Follow(Project),
    Fork {
        of: String,
        copy: Header,
    },

    /// With the time of the key, in milliseconds.
    Type {
        file: String,
        text: Rc<str>,
        time: f64,
    },
    NameFile {
        old: Option<String>,
        new: String,
    },
    RemoveFile(String),
    Set(Settings),
    SetTarget(Target),
    /// With its name for undo.
    Amend(Amendment, String),
    Amended(Revision, u32, Result<Amended, String>),
    Measure(Notation),
    SearchAfresh,
    Undo,
    Redo,

    PlanAgain,
    Learn(Revision, Box<Finding>),
    Fail(String),

    Watch(Option<Source>),
    Hear(Source, News),
    /// Plans from this text of a `stats.json`: afresh, or as moves from the text of the run's `plan.json`.
    TakeStats(Rc<str>, Option<Rc<str>>),

    Select(Option<Subject>),
    /// Selects what the editor's caret is in.
    SelectHere(Subject),
    /// Shows where the selection is written, and leaves the keyboard where it is.
    Reveal(Option<Place>),
    Jump(Place),
    OpenFile(String),
    ShowInput(InputView),
    ShowPlan(PlanView),
    ShowBaseline(bool),
    /// Shows more of the list of that name.
    Unfold(String),
    Ask(Option<Dialog>),
    Complain(String),
    Dismiss(Rc<Notice>),
    WorksOffline,
    OfferUpdate,
}

impl Reducible for State {
    type Action = Action;

    fn reduce(mut self: Rc<Self>, action: Action) -> Rc<Self> {
        Rc::make_mut(&mut self).take(action);
        self
    }
}

impl State {
    fn take(&mut self, action: Action) {
        match action {
            Action::Showcase(findings) => self.open_showcase(findings),
            Action::Open(project, sample) => {
                self.open(project, Saving::Done);
                self.sample = sample;
                self.measure_if_due();
            }
            Action::OpenEmpty => self.open_empty(),
            Action::Shun(id) => self.shunned = id,
            Action::Expect => (self.expected, self.dialog) = (self.expected + 1, None),
            Action::Arrive(arrival, example) => self.arrive(arrival, example),
            Action::OpenAsNew(arrival) => self.open_new(&arrival, None),
            Action::Merge(arrival) => self.merge(&arrival),
            Action::Rename(name) => {
                self.header.name = name;
                self.touch();
            }
            Action::Duplicate => {
                self.header = Header::new(&self.header.name, self.header.example.clone(), &self.projects);
                self.touch();
            }

            Action::Keep => self.touch(),

            Action::List(projects) => self.projects = projects,
            Action::Saved(Saving::Done) if self.saving == Saving::Untouched => {}
            Action::Saved(saving) => self.saving = saving,
            Action::Follow(project) => self.follow(project),
            Action::Fork { of, copy } => self.fork(&of, copy),

            Action::Type { file, text, time } => self.type_in(file, text, time),
            Action::NameFile { old, new } => self.name_file(old, new),
            Action::RemoveFile(path) => self.edit(&format!("remove {path}"), |document| document.remove(&path)),
            Action::Set(settings) => self.edit("change the settings", |document| {
                (document.settings, document.anchor) = (settings, None);
            }),
            Action::SetTarget(target) => self.edit("change the engine", |document| document.target = target),
            Action::Amend(amendment, label) => self.amendments.push((amendment, label)),
            Action::Amended(revision, number, outcome) => self.amend(revision, number, outcome),
            Action::Measure(notation) => self.measure_sample(notation),
            Action::SearchAfresh => self.edit("search afresh", |document| {
                document.anchor = None;
                document.moves.clear();
            }),
            Action::Undo => self.history.undo(&self.document).into_iter().for_each(|old| self.restore(old)),
            Action::Redo => self.history.redo(&self.document).into_iter().for_each(|new| self.restore(new)),

            Action::PlanAgain => self.revise(false),
            Action::Learn(revision, finding) if revision == self.revision => self.learn(*finding),
            Action::Learn(..) => {}
            Action::Fail(reason) => (self.activity, self.plans_shown) = (Activity::Failed(reason), 0),

            Action::Watch(source) => self.watch(source),
            Action::Hear(source, news) => {
                if let Some(run) = self.run.as_mut().filter(|run| run.source == source) {
                    run.hear(news);
                }
            }
            Action::TakeStats(text, running) => {
                let engine = self.run.as_ref().and_then(Run::engine);
                self.edit("plan from the measurements", |document| {
                    document.target = engine.unwrap_or(document.target);
                    document.remove(STATS);
                    document.texts.insert(STATS.to_owned(), text);
                    document.anchor = running.map(|plan| Anchor { plan, is_exact: false, is_running: true });
                });
                (self.input_view, self.plan_view) = (InputView::Streams, PlanView::Changes);
            }

            Action::Select(subject) => (self.selection, self.is_selection_new) = (subject, true),
            Action::SelectHere(subject) => (self.selection, self.is_selection_new) = (Some(subject), false),
            Action::Reveal(place) => {
                self.is_selection_new = false;
                place.into_iter().for_each(|place| self.jump_to(place, false));
            }
            Action::Jump(place) => {
                self.input_view = InputView::Files;
                self.jump_to(place, true);
            }
            Action::OpenFile(file) => (self.file, self.jump) = (file, None),
            Action::ShowInput(view) => self.input_view = view,
            Action::ShowPlan(view) => self.plan_view = view,
            Action::ShowBaseline(is_wanted) => self.wants_baseline = is_wanted,
            Action::Unfold(list) => *self.unfolded.entry(list).or_default() += 1,
            Action::Ask(dialog) => self.dialog = dialog,
            Action::Complain(text) => self.notify(true, text),
            Action::Dismiss(notice) => self.notices.retain(|other| !Rc::ptr_eq(other, &notice)),
            Action::WorksOffline => self.works_offline = true,
            Action::OfferUpdate => self.has_update = true,
        }
    }

    pub(super) fn watch(&mut self, source: Option<Source>) {
        self.run = source.map(Run::of);
        if !self.plan_view.is_of_run() {
            self.plan_view = PlanView::Status;
        }
    }

    fn jump_to(&mut self, place: Place, takes_focus: bool) {
        if self.document.has(&place.file) {
            (self.file, self.jump) = (place.file.clone(), Some(Rc::new(Jump { place, takes_focus })));
        }
    }
}
