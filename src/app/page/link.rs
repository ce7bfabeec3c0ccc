//! The page's end of the worker, which is started when first needed and again after a failure.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::rc::Rc;

use cep_planner::app::protocol::{Binary, Question, READY, Reply, Request, decode, encode};
use gloo::events::{EventListener, EventListenerOptions};
use serde::de::DeserializeOwned;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{MessageEvent, Worker};
use yew::Callback;
use yew::platform::pinned::oneshot;
use yew::platform::spawn_local;

use crate::glue;
use crate::state::Action;

pub struct Link {
    pub dispatch: Callback<Action>,
    line: RefCell<Option<Line>>,
    questions: Cell<u32>,
}

struct Line {
    worker: Worker,
    /// A worker does not hear what is sent while its code loads. `None` once it does.
    waiting: Option<Vec<JsValue>>,
    askers: BTreeMap<u32, oneshot::Sender<Result<JsValue, String>>>,
    _listeners: [EventListener; 2],
}

impl Link {
    pub fn new(dispatch: Callback<Action>) -> Rc<Self> {
        Rc::new(Self { dispatch, line: RefCell::default(), questions: Cell::new(0) })
    }

    pub fn send(self: &Rc<Self>, request: &Request) {
        if self.line.borrow().is_none() {
            self.line.replace(self.open());
        }
        match &mut *self.line.borrow_mut() {
            Some(Line { waiting: Some(waiting), .. }) => waiting.push(encode(request)),
            Some(line) => line.post(&encode(request)),
            None => {}
        }
    }

    pub async fn ask<T: DeserializeOwned>(self: &Rc<Self>, question: Question) -> Result<T, String> {
        decode(self.answer(question).await?)
    }

    async fn answer(self: &Rc<Self>, question: Question) -> Result<JsValue, String> {
        let (number, (asker, answer)) = (self.questions.replace(self.questions.get() + 1), oneshot::channel());
        self.send(&Request::Ask(number, question));
        self.line.borrow_mut().as_mut().map(move |line| line.askers.insert(number, asker));
        answer.await.map_err(|_| "The planner stopped before it could answer.")?
    }

    /// Saves the answer as a file.
    pub fn download(self: &Rc<Self>, name: String, question: Question) {
        let link = self.clone();
        spawn_local(async move {
            match link.ask(question).await {
                Ok(Binary(bytes)) => glue::save_file(&name, &bytes),
                Err(reason) => link.dispatch.emit(Action::Complain(format!("`{name}` was not written. {reason}"))),
            }
        });
    }

    fn open(self: &Rc<Self>) -> Option<Line> {
        let refused = |error| self.dispatch.emit(Action::Fail(glue::reason(error)));
        let worker = glue::start_worker().map_err(refused).ok()?;
        let (heard, failed) = (self.clone(), self.clone());
        let on_message = EventListener::new(&worker, "message", move |event| {
            if let Err(reason) = heard.receive(event.unchecked_ref::<MessageEvent>().data()) {
                heard.fail(reason);
            }
        });
        let options = EventListenerOptions::enable_prevent_default();
        let on_error = EventListener::new_with_options(&worker, "error", options, move |event| {
            event.prevent_default();
            failed.fail("its worker did not load".to_owned());
        });
        Some(Line { worker, waiting: Some(Vec::new()), askers: BTreeMap::new(), _listeners: [on_message, on_error] })
    }

    fn fail(&self, reason: String) {
        self.line.take().inspect(|line| line.worker.terminate());
        self.dispatch.emit(Action::Fail(reason));
    }

    fn receive(&self, data: JsValue) -> Result<(), String> {
        let mut line = self.line.borrow_mut();
        let Some(line) = line.as_mut() else { return Ok(()) };
        match data.as_string() {
            Some(text) if text == READY => line.waiting.take().into_iter().flatten().for_each(|one| line.post(&one)),
            // A panic has its place and its message first.
            Some(reason) => return Err(reason.lines().take(2).collect::<Vec<_>>().join(" ")),
            None => match decode(data)? {
                Reply::About(revision, finding) => self.dispatch.emit(Action::Learn(revision, finding)),
                Reply::Answer(number, answer) => {
                    line.askers.remove(&number).map(|asker| asker.send(answer.map(|encoded| encoded.0)));
                }
            },
        }
        Ok(())
    }
}

impl Line {
    fn post(&self, message: &JsValue) {
        self.worker.post_message(message).expect("a request holds plain data only");
    }
}
