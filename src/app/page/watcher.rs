//! Watches a run: reads its files once, or polls its endpoint. The token is kept in memory only.

use std::rc::Rc;

use cep_planner::app::protocol::{Question, Upload};
use gloo::timers::future::TimeoutFuture;
use wasm_bindgen::{JsCast, JsValue};

use crate::glue::{self, Source};
use crate::link::Link;
use crate::run::{Contact, News, Status};
use crate::state::Action;

/// As often as the tasks of a run report.
const POLL_MS: u32 = 1000;
/// The statistics name every rule, so they are fetched only at every so many polls.
const STATS_EVERY: u32 = 3;

struct Watcher {
    source: Source,
    link: Rc<Link>,
    /// The id of the run whose plan is drawn. Another may start at the same address, or take over.
    drawn: Option<String>,
}

pub async fn watch(source: Source, link: Rc<Link>) {
    let mut watcher = Watcher { source, link, drawn: None };
    for poll in 0.. {
        let is_final = watcher.poll(poll % STATS_EVERY == 0).await.unwrap_or_else(|contact| {
            watcher.tell(News::Contact(contact.clone()));
            contact != Contact::Lost
        });
        if is_final {
            return;
        }
        TimeoutFuture::new(POLL_MS).await;
    }
}

impl Watcher {
    /// Says whether there will be no more news.
    async fn poll(&mut self, wants_stats: bool) -> Result<bool, Contact> {
        let status = match self.text("status").await? {
            Some(text) => Some(Rc::new(Status::read(&text).map_err(Contact::Ended)?)),
            None if self.source.is_live() => return Err(Contact::Ended("what answers there is not a run".to_owned())),
            None => None,
        };
        let id = status.as_ref().map(|status| status.run.clone()).unwrap_or_default();
        let is_final = !self.source.is_live() || status.as_ref().is_some_and(|status| status.state == "finished");
        let caught_up = self.source.catch_up(&id).await;
        // Even if the run has gone since, for this may say why.
        self.tell(News::Status(status));
        caught_up.map_err(|error| self.setback(error))?;
        let (link, is_new) = (&self.link, self.drawn.as_ref() != Some(&id));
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
                self.link.ask(question).await.map(Some).map_err(Contact::Ended)
            }
            Err(text) => Ok(text.as_string().map(Into::into)),
        }
    }

    fn setback(&self, error: JsValue) -> Contact {
        let is_refusal = js_sys::Reflect::get(&error, &"name".into()).is_ok_and(|name| name == "Refusal");
        if self.source.is_live() && !is_refusal { Contact::Lost } else { Contact::Ended(glue::reason(error)) }
    }

    fn tell(&self, news: News) {
        self.link.dispatch.emit(Action::Hear(self.source.clone(), news));
    }
}
