//! The page's end of the worker: starts it, checks that it is of this build, and saves the files that it sends.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use gloo::events::EventListener;
use gloo::file::{Blob, ObjectUrl};
use gloo::timers::callback::Timeout;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{HtmlAnchorElement, MessageEvent, Worker};
use yew::Callback;

use super::protocol::{BUILD_ID, FAILED, GREETING, Reply, Request, decode, encode};
use super::state::Action;

/// A browser may ask where to save a file before it reads it.
const KEEP_DOWNLOAD_MS: u32 = 600_000;

/// Dropping it ends the worker.
pub struct Link {
    line: Rc<Line>,
    _listeners: [EventListener; 2],
}

struct Line {
    worker: Worker,
    is_ready: Cell<bool>,
    /// A worker does not hear what is sent while its code loads.
    waiting: RefCell<Vec<JsValue>>,
}

impl Link {
    pub fn open(dispatch: Callback<Action>) -> Result<Self, String> {
        let worker = Worker::new(&format!("start-worker.js?{BUILD_ID}"))
            .map_err(|_| "this browser did not start a worker; the page must be served over HTTP".to_owned())?;
        let line = Rc::new(Line { worker, is_ready: Cell::new(false), waiting: RefCell::default() });
        let (heard, failed) = (line.clone(), dispatch.clone());
        let on_message = EventListener::new(&line.worker, "message", move |event| {
            if let Err(reason) = heard.receive(event.unchecked_ref::<MessageEvent>().data(), &dispatch) {
                dispatch.emit(Action::Fail(reason));
            }
        });
        let on_error = EventListener::new(&line.worker, "error", move |_| {
            failed.emit(Action::Fail("its worker did not load, or ran out of memory".to_owned()));
        });
        Ok(Self { line, _listeners: [on_message, on_error] })
    }

    pub fn send(&self, request: &Request) {
        self.line.waiting.borrow_mut().push(encode(request));
        self.line.flush();
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.line.worker.terminate();
    }
}

impl Line {
    fn flush(&self) {
        if self.is_ready.get() {
            for message in self.waiting.take() {
                self.worker.post_message(&message).expect("a request holds plain data only");
            }
        }
    }

    fn receive(&self, data: JsValue, dispatch: &Callback<Action>) -> Result<(), String> {
        if let Some(text) = data.as_string() {
            if let Some(reason) = text.strip_prefix(FAILED) {
                return Err(reason.to_owned());
            }
            if text != GREETING {
                return Err("its worker is of another version; copy your edits and reload the page".to_owned());
            }
            self.is_ready.set(true);
            self.flush();
            return Ok(());
        }
        match decode(data)? {
            Reply::About(revision, finding) => dispatch.emit(Action::Learn(revision, finding)),
            Reply::File { name, bytes } => save(&name, &bytes.to_vec()),
        }
        Ok(())
    }
}

fn save(name: &str, bytes: &[u8]) {
    let url = ObjectUrl::from(Blob::new_with_options(bytes, Some("application/octet-stream")));
    let anchor: HtmlAnchorElement = gloo::utils::document().create_element("a").expect("a is a tag").unchecked_into();
    anchor.set_href(&url);
    anchor.set_download(name);
    anchor.click();
    Timeout::new(KEEP_DOWNLOAD_MS, move || drop(url)).forget();
}
