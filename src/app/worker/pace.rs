//! Cuts a job's work into slices. A worker hears requests only between them.

use std::cell::Cell;

use gloo::events::EventListener;
use wasm_bindgen::JsValue;
use web_sys::MessageChannel;
use yew::platform::pinned::oneshot;

use super::{post, scope};
use crate::app::protocol::{Finding, Reply, Revision, Stage, encode};

/// Each pause has the page redraw its progress, so shorter slices would slow the search.
const SLICE_SECONDS: f64 = 0.1;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Halt {
    /// By the user, who still wants the best plan so far.
    Cancelled,
    /// For a later revision.
    Abandoned,
}

pub struct Pace {
    pub revision: Revision,
    halt: Cell<Option<Halt>>,
    slice_start: Cell<f64>,
}

impl Pace {
    pub fn new(revision: Revision) -> Self {
        Self { revision, halt: Cell::new(None), slice_start: Cell::new(now()) }
    }

    pub fn cancel(&self) {
        self.halt.set(Some(Halt::Cancelled));
    }

    pub fn abandon(&self) {
        self.halt.set(Some(Halt::Abandoned));
    }

    pub fn tell(&self, finding: Finding) {
        post(&encode(&Reply::About(self.revision, finding)));
    }

    /// Reports progress, and lets requests in.
    pub async fn pause(&self, stage: Stage, share: f64) -> Result<(), Halt> {
        self.tell(Finding::Progress(stage, share));
        next_task().await;
        self.slice_start.set(now());
        self.halt.get().map_or(Ok(()), Err)
    }

    pub fn is_due(&self) -> bool {
        now() - self.slice_start.get() >= SLICE_SECONDS
    }
}

/// Waits behind the messages that have arrived. A timer would do too, but a browser makes it last 4 ms.
async fn next_task() {
    let channel = MessageChannel::new().expect("every worker has message channels");
    let (sender, arrived) = oneshot::channel();
    let _listener = EventListener::once(&channel.port1(), "message", move |_| _ = sender.send(()));
    channel.port1().start();
    channel.port2().post_message(&JsValue::NULL).expect("null can be posted");
    let _ = arrived.await;
}

/// In seconds. It decides when the worker pauses and what it shows meanwhile, never what it finds.
pub fn now() -> f64 {
    scope().performance().map_or_else(js_sys::Date::now, |performance| performance.now()) / 1000.0
}
