//! All that the page knows, and the one reducer that changes it.

use std::rc::Rc;

use yew::Reducible;

use super::protocol::{
    Capacity, Comparison, Delivery, Drawing, Finding, Message, Place, Revision, Settings, Stage, Texts,
};
use crate::{examples, project};

const FIRST_EXAMPLE: &str = "vehicles";

#[derive(Clone)]
pub struct State {
    /// `None` for the empty project.
    pub example: Option<&'static str>,
    pub texts: Rc<Texts>,
    /// The texts as they were opened, to tell whether there are edits to lose.
    opened: Rc<Texts>,
    pub settings: Settings,
    pub revision: Revision,
    /// The project that was chosen while there were edits, until the user decides.
    pub asked: Option<Option<&'static str>>,
    pub file: String,
    /// Each jump is a new `Rc`, so that the editor can follow the same one twice.
    pub jump: Option<Rc<Place>>,
    pub messages: Rc<Vec<Message>>,
    pub activity: Activity,
    pub proposed: Option<Dated<Drawing>>,
    pub baseline: Option<Dated<Drawing>>,
    pub delivery: Option<Dated<Delivery>>,
    pub comparison: Option<Dated<Vec<Comparison>>>,
    pub capacity: Option<Dated<Capacity>>,
    pub shows_baseline: bool,
    pub machine: Option<usize>,
}

#[derive(Clone, PartialEq)]
pub enum Activity {
    /// The revision has not gone to the worker yet. Typing waits for a pause.
    Changed {
        by_typing: bool,
    },
    Working(Stage, f64),
    Idle,
    Failed(String),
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

pub enum Action {
    /// Opens the project, or asks first if edits would be lost.
    Choose(Option<&'static str>),
    Discard,
    KeepEdits,
    Edit {
        file: String,
        text: String,
    },
    Set(Settings),
    PlanAgain,
    OpenFile(String),
    Jump(Place),
    ShowBaseline(bool),
    SelectMachine(Option<usize>),
    Learn(Revision, Finding),
    Fail(String),
}

impl Default for State {
    fn default() -> Self {
        let example = examples::names().find(|&name| name == FIRST_EXAMPLE).or_else(|| examples::names().next());
        Self::open(example, Settings::default(), Revision::default())
    }
}

impl State {
    fn open(example: Option<&'static str>, settings: Settings, revision: Revision) -> Self {
        let texts = Rc::new(example.map_or_else(empty_project, texts_of));
        Self {
            example,
            file: texts.keys().find(|path| path.ends_with(".drl")).cloned().unwrap_or_default(),
            opened: texts.clone(),
            texts,
            settings,
            revision,
            asked: None,
            jump: None,
            messages: Rc::default(),
            activity: Activity::Changed { by_typing: false },
            proposed: None,
            baseline: None,
            delivery: None,
            comparison: None,
            capacity: None,
            shows_baseline: false,
            machine: None,
        }
    }

    pub fn has_edits(&self) -> bool {
        self.texts != self.opened
    }

    pub fn is_stale<T>(&self, result: &Dated<T>) -> bool {
        result.revision != self.revision
    }

    /// The final plan of the texts and settings as they are now, while the worker is there to export it.
    pub fn downloadable(&self) -> Option<&Delivery> {
        let is_alive = !matches!(self.activity, Activity::Failed(_));
        self.delivery.as_ref().filter(|delivery| is_alive && !self.is_stale(delivery)).map(|delivery| &*delivery.value)
    }

    fn change(&mut self, by_typing: bool) {
        self.revision.0 += 1;
        self.activity = Activity::Changed { by_typing };
    }

    fn replace_project(&mut self, example: Option<&'static str>) {
        *self = Self::open(example, self.settings, self.revision);
        self.change(false);
    }

    fn dated<T>(&self, value: T) -> Option<Dated<T>> {
        Some(Dated { revision: self.revision, value: Rc::new(value) })
    }

    fn learn(&mut self, finding: Finding) {
        match finding {
            Finding::Messages(messages) => self.messages = Rc::new(messages),
            Finding::Progress(stage, share) => self.activity = Activity::Working(stage, share),
            Finding::Baseline(drawing) => self.baseline = self.dated(drawing),
            Finding::BestSoFar(drawing) => self.proposed = self.dated(drawing),
            Finding::Planned(drawing, delivery) => {
                self.proposed = self.dated(drawing);
                self.delivery = self.dated(delivery);
            }
            Finding::Compared(rows) => self.comparison = self.dated(rows),
            Finding::Sized(capacity) => self.capacity = self.dated(capacity),
            Finding::Finished => self.activity = Activity::Idle,
        }
    }
}

impl Reducible for State {
    type Action = Action;

    fn reduce(mut self: Rc<Self>, action: Action) -> Rc<Self> {
        let state = Rc::make_mut(&mut self);
        match action {
            Action::Choose(example) if state.has_edits() => state.asked = Some(example),
            Action::Choose(example) => state.replace_project(example),
            Action::Discard => state.asked.into_iter().for_each(|example| state.replace_project(example)),
            Action::KeepEdits => state.asked = None,
            Action::Edit { file, text } => {
                Rc::make_mut(&mut state.texts).insert(file, text);
                state.change(true);
            }
            Action::Set(settings) => {
                state.settings = settings;
                state.change(false);
            }
            Action::PlanAgain => state.change(false),
            Action::OpenFile(file) => (state.file, state.jump) = (file, None),
            Action::Jump(place) if state.texts.contains_key(&place.file) => {
                (state.file, state.jump) = (place.file.clone(), Some(Rc::new(place)));
            }
            Action::ShowBaseline(shown) => state.shows_baseline = shown,
            Action::SelectMachine(machine) => state.machine = machine,
            Action::Learn(revision, finding) if revision == state.revision => state.learn(finding),
            // A panic is followed by the worker's error event, which says less.
            Action::Fail(reason) if !matches!(state.activity, Activity::Failed(_)) => {
                state.activity = Activity::Failed(reason);
            }
            Action::Jump(_) | Action::Learn(..) | Action::Fail(_) => {}
        }
        self
    }
}

fn texts_of(example: &str) -> Texts {
    let files = examples::project(example).unwrap_or_default().into_iter();
    files
        .filter(|(path, _)| project::is_project_file(path))
        .filter_map(|(path, bytes)| Some((path, String::from_utf8(bytes).ok()?)))
        .collect()
}

fn empty_project() -> Texts {
    let texts = [
        (
            "rules.drl",
            "// Paste your rules here, in DRL or in shorthand:\n// Rule 1 when Speed > 80 && Rpm > 4000 then Warn the driver\n",
        ),
        ("data.json", "{\n  \"streams\": []\n}\n"),
        ("cluster.json", "{\n  \"machines\": 3\n}\n"),
    ];
    texts.into_iter().map(|(path, text)| (path.to_owned(), text.to_owned())).collect()
}
