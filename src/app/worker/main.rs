//! The web worker: plans one revision at a time, and answers the page's questions meanwhile.

mod amend;
mod arrive;
mod change;
mod generated;
mod inquire;
mod job;
mod pace;
mod present;
mod solved;
mod watched;
mod wording;

use std::cell::RefCell;
use std::rc::Rc;

use cep_planner::app::protocol::{
    Binary, Document, Encoded, Export, FIRST_EXAMPLE, Finding, Question, READY, Reply, Request, Revision, decode,
    encode,
};
use cep_planner::{examples, plan, project};
use gloo::events::EventListener;
use wasm_bindgen::{JsCast, JsValue};
use wasm_bindgen_futures::spawn_local;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use self::job::Job;
use self::pace::Halt;
use self::solved::Memory;

#[derive(Default)]
struct Planner {
    job: Option<Rc<Job>>,
    project: u32,
    memory: Rc<Memory>,
}

fn main() {
    std::panic::set_hook(Box::new(|panic| post(&panic.to_string().into())));
    let planner = RefCell::new(Planner::default());
    let listener = EventListener::new(&scope(), "message", move |event| {
        match decode(event.unchecked_ref::<MessageEvent>().data()) {
            Ok(request) => planner.borrow_mut().take(request),
            Err(reason) => post(&reason.into()),
        }
    });
    listener.forget();
    post(&READY.into());
}

impl Planner {
    fn take(&mut self, request: Request) {
        match request {
            Request::Plan { revision, project, document } => {
                if project != self.project {
                    (self.project, self.memory) = (project, Rc::default());
                }
                self.plan(revision, document);
            }
            Request::Cancel => self.job.iter().for_each(|job| job.pace.halt(Halt::Cancelled)),
            Request::Ask(number, question) => {
                let memory = self.memory.clone();
                spawn_local(async move {
                    post(&encode(&Reply::Answer(number, answer(question, &memory).await.map(Encoded))));
                });
            }
            Request::Showcase => {
                let document = arrive::example(FIRST_EXAMPLE).document;
                post(&encode(&Reply::About(Revision::default(), Box::new(Finding::Opened(document.clone())))));
                self.plan(Revision::default(), document);
            }
        }
    }

    fn plan(&mut self, revision: Revision, document: Document) {
        let job = Rc::new(Job::new(revision, document, self.memory.clone()));
        self.job.replace(job.clone()).inspect(|earlier| earlier.pace.halt(Halt::Abandoned));
        spawn_local(async move { job.run().await });
    }
}

async fn answer(question: Question, memory: &Memory) -> Result<JsValue, String> {
    let file = |bytes: &[u8]| encode(&Binary::from(bytes));
    Ok(match question {
        Question::Open(uploads) => encode(&arrive::open(uploads)?),
        Question::Example(name) => encode(&arrive::example(&name)),
        Question::Amend(document, amendment) => encode(&amend::amend(document, &amendment, memory)?),
        Question::Project(name, document) => file(&arrive::export(&name, &document)),
        Question::Objection { paths, old, new } => encode(&arrive::objection(&paths, old.as_ref(), &new)),
        Question::Events(example) => {
            let files = examples::events(&example, 0).unwrap_or_default();
            let events = files.iter().filter(|(path, _)| path.starts_with("events/"));
            file(&project::pack(events.map(|(path, bytes)| (path.clone(), &bytes[..], 0o644))))
        }
        Question::Export(revision, export) => {
            let solved = memory.finished.borrow().clone().filter(|solved| solved.revision == revision);
            let solved = solved.ok_or("The plan is not that of the files as they are now.")?;
            match export {
                Export::Bundle => file(&generated::bundle(&solved).await?.zip()),
                Export::PlanJson => file(solved.plan.to_json().as_bytes()),
                Export::Svg { view: plan::View::Auto, is_baseline: false } => file(plan::svg(&solved.plan).as_bytes()),
                Export::Svg { view, is_baseline } => {
                    file(plan::svg_as(&solved.or_baseline(is_baseline)?.plan, view).as_bytes())
                }
            }
        }
        Question::Text(upload) => arrive::text(&upload)?.into(),
        Question::RunPicture(plan) => watched::picture(&plan)?.into(),
        Question::RunMeasures(stats) => encode(&watched::measures(&stats)?),
        Question::About { inquiry, is_baseline } => {
            inquire::answer(inquiry, &*memory.shown()?.or_baseline(is_baseline)?, is_baseline).await?
        }
    })
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn post(message: &JsValue) {
    scope().post_message(message).expect("a reply holds plain data only");
}
