//! Watches a run: reads its files once, or polls its endpoint. The token is kept in memory only.

mod figures;

use std::cell::Cell;
use std::rc::Rc;

use cep_planner::app::protocol::{Measures, Question, Upload, decode, encode};
pub use figures::*;
use gloo::timers::future::TimeoutFuture;
use wasm_bindgen::{JsCast, JsValue};
use yew::platform::spawn_local;
use yew::prelude::*;

use crate::glue::{self, Source};
use crate::hooks::Services;
use crate::state::Action;

/// As often as readers and bolts report.
const POLL_MS: u32 = 1000;
/// The statistics name every rule, so they are fetched only at every so many polls.
const STATS_EVERY: u32 = 3;

#[derive(Clone)]
pub struct Run {
    pub source: Source,
    pub contact: Contact,
    pub status: Option<Rc<Status>>,
    /// The graph of the plan that runs, which need not be the project's.
    pub picture: Option<Result<Drawn, String>>,
    pub measures: Option<Result<Measured, String>>,
}

/// SVG, with the text of `plan.json`.
pub type Drawn = (Rc<str>, Rc<str>);

/// With the text of `stats.json`.
pub type Measured = (Rc<Measures>, Rc<str>);

#[derive(Clone, PartialEq)]
pub enum Contact {
    Awaited,
    Made,
    /// The page keeps trying.
    Lost,
    /// For a reason that trying again would not change.
    Ended(String),
}

pub enum News {
    /// Absent if the run's files lack it.
    Status(Option<Rc<Status>>),
    Picture(Option<Result<Drawn, String>>),
    Measures(Option<Result<Measured, String>>),
    Contact(Contact),
}

impl Run {
    pub fn of(source: Source) -> Self {
        Self { source, contact: Contact::Awaited, status: None, picture: None, measures: None }
    }

    pub fn hear(&mut self, news: News) {
        match news {
            News::Status(status) => (self.status, self.contact) = (status, Contact::Made),
            News::Picture(picture) => self.picture = picture,
            News::Measures(measures) => self.measures = measures,
            News::Contact(contact) => self.contact = contact,
        }
    }

    /// What is on show is the last that was heard, and may no longer hold.
    pub fn is_out_of_touch(&self) -> bool {
        matches!(self.contact, Contact::Lost | Contact::Ended(_))
    }
}

pub async fn detections(source: &Source, filter: &Filter) -> Result<Latest, String> {
    decode(source.detections(encode(filter)).await.map_err(glue::reason)?)
}

struct Watcher {
    source: Source,
    services: Rc<Services>,
    /// The id of the run whose plan is drawn. Another may start at the same address, or take over.
    drawn: Option<String>,
}

impl Watcher {
    async fn watch(mut self, is_wanted: Rc<Cell<bool>>) {
        for poll in (0..).take_while(|_| is_wanted.get()) {
            let outcome = self.poll(poll % STATS_EVERY == 0).await;
            let is_final = outcome.unwrap_or_else(|contact| {
                self.tell(News::Contact(contact.clone()));
                contact != Contact::Lost
            });
            if is_final {
                return;
            }
            TimeoutFuture::new(POLL_MS).await;
        }
    }

    /// Says whether there will be no more news.
    async fn poll(&mut self, wants_stats: bool) -> Result<bool, Contact> {
        let status = match self.text("status").await? {
            Some(text) => Some(Rc::new(Status::read(&text).map_err(Contact::Ended)?)),
            None if self.source.is_live() => return Err(Contact::Ended("what answers there is not a run".to_owned())),
            None => None,
        };
        let id = status.as_ref().map(|status| status.run.clone()).unwrap_or_default();
        let is_final = !self.source.is_live() || status.as_ref().is_some_and(|status| status.state == "finished");
        self.source.catch_up(&id).await.map_err(|error| self.setback(error))?;
        self.tell(News::Status(status));
        let (link, is_new) = (&self.services.link, self.drawn.as_ref() != Some(&id));
        if is_new {
            let picture = match self.text("plan").await? {
                Some(text) => Some(link.ask(Question::RunPicture(text.clone())).await.map(|svg| (svg, text))),
                None => None,
            };
            self.tell(News::Picture(picture));
            self.drawn = Some(id);
        }
        if is_new || is_final || wants_stats {
            let measures = match self.text("stats").await? {
                Some(text) => Some(link.ask(Question::RunMeasures(text.clone())).await.map(|one| (Rc::new(one), text))),
                None => None,
            };
            self.tell(News::Measures(measures));
        }
        Ok(is_final)
    }

    async fn text(&self, part: &str) -> Result<Option<Rc<str>>, Contact> {
        match self.source.text(part).await.map_err(|error| self.setback(error))?.dyn_into() {
            Ok(file) => {
                let question = Question::Text(Upload { path: format!("{part}.json"), file });
                self.services.link.ask(question).await.map(Some).map_err(Contact::Ended)
            }
            Err(text) => Ok(text.as_string().map(Into::into)),
        }
    }

    fn setback(&self, error: JsValue) -> Contact {
        let is_refusal = js_sys::Reflect::get(&error, &"name".into()).is_ok_and(|name| name == "Refusal");
        if self.source.is_live() && !is_refusal { Contact::Lost } else { Contact::Ended(glue::reason(error)) }
    }

    fn tell(&self, news: News) {
        self.services.dispatch.emit(Action::Hear(self.source.clone(), news));
    }
}

#[hook]
pub fn use_watching(source: Option<Source>, services: Rc<Services>) {
    use_effect_with(source, move |source| {
        let is_wanted = Rc::new(Cell::new(true));
        if let Some(source) = source.clone() {
            spawn_local(Watcher { source, services, drawn: None }.watch(is_wanted.clone()));
        }
        move || is_wanted.set(false)
    });
}
