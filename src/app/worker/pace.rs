//! Cuts a job's work into slices. A worker hears requests only between them.

use std::cell::Cell;

use cep_planner::app::protocol::{Finding, Reply, Revision, Stage, encode};
use js_sys::Promise;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;
use web_sys::MessageChannel;

use crate::{post, scope};

/// An edit or a question waits for no longer than this, and one step.
const SLICE_SECONDS: f64 = 0.02;
/// Each report has the page redraw, which takes time from the search where cores are few.
const REPORT_GAP_SECONDS: f64 = 0.25;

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
    reported: Cell<Option<(Stage, f64)>>,
}

impl Pace {
    pub fn new(revision: Revision) -> Self {
        Self { revision, halt: Cell::new(None), slice_start: Cell::new(now()), reported: Cell::new(None) }
    }

    /// The work ends at its next pause.
    pub fn halt(&self, why: Halt) {
        self.halt.set(Some(why));
    }

    pub fn tell(&self, finding: Finding) {
        post(&encode(&Reply::About(self.revision, Box::new(finding))));
    }

    /// Reports progress, and lets requests in.
    pub async fn pause(&self, stage: Stage, share: f64) -> Result<(), Halt> {
        if self.reported.get().is_none_or(|(told, time)| told != stage || now() - time >= REPORT_GAP_SECONDS) {
            self.reported.set(Some((stage, now())));
            self.tell(Finding::Progress(stage, share));
        }
        next_task().await;
        self.slice_start.set(now());
        self.halt.get().map_or(Ok(()), Err)
    }

    /// Pauses if the slice is used up.
    pub async fn breathe(&self, stage: Stage, share: f64) -> Result<(), Halt> {
        if self.is_due() { self.pause(stage, share).await } else { Ok(()) }
    }

    pub fn is_due(&self) -> bool {
        now() - self.slice_start.get() >= SLICE_SECONDS
    }
}

/// Waits behind the messages that have arrived. A timer would do too, but a browser makes it last 4 ms.
async fn next_task() {
    let channel = MessageChannel::new().expect("every worker has message channels");
    let arrived = Promise::new(&mut |resolve, _| channel.port1().set_onmessage(Some(&resolve)));
    channel.port2().post_message(&JsValue::NULL).expect("null can be posted");
    let _ = JsFuture::from(arrived).await;
    channel.port1().close();
}

/// In seconds. It decides when the worker pauses and what it shows meanwhile, never what it finds.
pub fn now() -> f64 {
    scope().performance().map_or_else(js_sys::Date::now, |performance| performance.now()) / 1000.0
}
