//! The worker: answers the page's requests, one revision at a time.

mod job;
mod pace;
mod present;

use std::cell::RefCell;
use std::rc::Rc;

use gloo::events::EventListener;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use self::job::Job;
use super::protocol::{Export, FAILED, GREETING, Reply, Request, decode, encode};
use crate::bundle::Bundle;
use crate::{examples, plan};

pub fn start() {
    std::panic::set_hook(Box::new(|panic| post(&format!("{FAILED}{panic}").into())));
    let current = RefCell::new(None);
    let listener = EventListener::new(&scope(), "message", move |event| {
        match decode(event.unchecked_ref::<MessageEvent>().data()) {
            Ok(request) => answer(request, &mut current.borrow_mut()),
            Err(reason) => post(&format!("{FAILED}{reason}").into()),
        }
    });
    listener.forget();
    post(&GREETING.into());
}

fn answer(request: Request, current: &mut Option<Rc<Job>>) {
    match request {
        Request::Plan { revision, texts, settings } => {
            let job = Rc::new(Job::new(revision, settings));
            current.replace(job.clone()).inspect(|earlier| earlier.pace.abandon());
            yew::platform::spawn_local(async move { job.run(texts).await });
        }
        Request::Cancel => current.iter().for_each(|job| job.pace.cancel()),
        Request::Export(revision, export) => {
            let job = current.as_ref().filter(|job| job.pace.revision == revision);
            let Some((plan, bundle)) = job.and_then(|job| job.result.get()) else { return };
            match export {
                Export::Bundle => send_file("bundle.zip", &bundle.zip()),
                Export::PlanJson => send_file("plan.json", plan.to_json().as_bytes()),
                Export::PlanSvg => send_file("plan.svg", plan::svg(plan).as_bytes()),
            }
        }
        Request::Events(example) => {
            let mut files = examples::with_events(&example).unwrap_or_default();
            files.retain(|path, _| path.starts_with("events/"));
            send_file("events.zip", &Bundle { files }.zip());
        }
    }
}

fn send_file(name: &str, bytes: &[u8]) {
    post(&encode(&Reply::File { name: name.to_owned(), bytes: bytes.into() }));
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(message: &JsValue) {
    scope().post_message(message).expect("a reply holds plain data only");
}
