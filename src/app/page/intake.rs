//! The ways in which files reach the page: dropped, pasted or chosen.

use std::rc::Rc;

use cep_planner::app::protocol::{Question, Upload, decode, encode};
use cep_planner::project::BUILDS;
use cep_planner::project::limits::MOST_FILES;
use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::JsCast;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, ClipboardEvent, DataTransfer, DragEvent, Element, Event, FileList};
use yew::Callback;
use yew::platform::spawn_local;

use crate::glue;
use crate::link::Link;
use crate::state::{Action, Dialog};

/// As in `assets/page/script/files.ts`.
#[derive(serde::Serialize)]
struct Bounds {
    builds: &'static [(&'static str, &'static str)],
    most_files: usize,
}

#[derive(Clone)]
pub struct Intake {
    pub link: Rc<Link>,
    pub dispatch: Callback<Action>,
}

impl Intake {
    pub fn example(&self, name: &str) {
        let question = Question::Example(name.to_owned());
        self.take(async { Ok(question) }, Some(name.to_owned()));
    }

    pub fn chosen(&self, files: &FileList) {
        let uploads = decode(glue::chosen_files(files));
        self.take(async { uploads.map(Question::Open) }, None);
    }

    pub fn pasted(&self, path: String, text: &str) {
        let file = Blob::new_with_str_sequence(&js_sys::Array::of1(&text.into())).expect("text makes a blob");
        self.take(async { Ok(Question::Open(vec![Upload { path, file }])) }, None);
    }

    fn transferred(&self, transfer: &DataTransfer) {
        let files =
            JsFuture::from(glue::dropped_files(transfer, encode(&Bounds { builds: &BUILDS, most_files: MOST_FILES })));
        self.take(async { decode(files.await.map_err(glue::reason)?).map(Question::Open) }, None);
    }

    fn take(&self, question: impl Future<Output = Result<Question, String>> + 'static, example: Option<String>) {
        let Self { link, dispatch } = self.clone();
        dispatch.emit(Action::Expect);
        spawn_local(async move {
            let arrival = async { link.ask(question.await?).await }.await;
            dispatch.emit(Action::Arrive(arrival.map(Rc::new), example));
        });
    }

    /// Takes what is dropped or pasted anywhere on the page, for as long as the listeners live.
    pub fn listen(&self) -> Vec<EventListener> {
        let on = |kind: &'static str, react: fn(&Self, &Event)| {
            let (intake, options) = (self.clone(), EventListenerOptions::enable_prevent_default());
            // Before the editor, which would insert a dropped file's text.
            let options = EventListenerOptions { phase: gloo::events::EventListenerPhase::Capture, ..options };
            EventListener::new_with_options(&gloo::utils::window(), kind, options, move |event| react(&intake, event))
        };
        vec![
            on("dragover", |_, event| _ = claim_files(event).map(|_| show_target(true))),
            on("dragleave", |_, event| {
                if event.unchecked_ref::<DragEvent>().related_target().is_none() {
                    show_target(false);
                }
            }),
            on("drop", |intake, event| {
                show_target(false);
                claim_files(event).inspect(|transfer| intake.transferred(transfer));
            }),
            on("paste", Self::paste),
        ]
    }

    fn paste(&self, event: &Event) {
        let Some(transfer) = event.unchecked_ref::<ClipboardEvent>().clipboard_data() else { return };
        let text = transfer.get_data("text/plain").unwrap_or_default();
        if is_in(event, "input, textarea, .editor") && !text.is_empty() {
            return;
        }
        if has_files(&transfer) {
            event.prevent_default();
            self.transferred(&transfer);
        } else if let Some(source) = glue::linked_run(&text).filter(|_| is_link(&text)) {
            event.prevent_default();
            self.dispatch.emit(Action::Watch(Some(source)));
        } else if !text.trim().is_empty() {
            event.prevent_default();
            self.dispatch.emit(Action::Ask(Some(Dialog::Import(text.into()))));
        }
    }
}

pub fn is_in(event: &Event, selector: &str) -> bool {
    event.target().and_then(|target| target.dyn_into::<Element>().ok()?.closest(selector).ok()?).is_some()
}

/// Whether it is the line that a run prints, and not rules that happen to hold an address.
fn is_link(text: &str) -> bool {
    let link = text.trim().trim_start_matches("status: ");
    link.starts_with("http") && link.contains("#token=") && !link.contains(char::is_whitespace)
}

fn has_files(transfer: &DataTransfer) -> bool {
    transfer.types().includes(&"Files".into(), 0)
}

/// The files of a drag, which the browser then leaves to the page.
fn claim_files(event: &Event) -> Option<DataTransfer> {
    let transfer = event.unchecked_ref::<DragEvent>().data_transfer().filter(has_files)?;
    event.prevent_default();
    event.stop_propagation();
    Some(transfer)
}

fn show_target(is_shown: bool) {
    let _ = gloo::utils::body().class_list().toggle_with_force("dropping", is_shown);
}

/// A name for pasted text, from what it looks like.
pub fn name_for(text: &str) -> String {
    let (start, has) = (text.trim_start(), |word| text.contains(word));
    let first_line = start.lines().next().unwrap_or_default();
    let begins_rule =
        |line: &str| ["rule ", "Rule ", "declare "].iter().any(|word| line.trim_start().starts_with(word));
    match (start.starts_with('{'), class_in(text)) {
        (true, _) if has("\"@stream\"") => "events.jsonl",
        (true, _) if has("\"streams\"") || has("\"Names\"") => "data.json",
        (true, _) if has("\"machines\"") => "cluster.json",
        (true, _) => "events.jsonl",
        _ if start.starts_with('<') && has("<kmodule") => "kmodule.xml",
        _ if text.lines().any(begins_rule) => "rules.drl",
        (_, Some(class)) => return format!("{class}.java"),
        _ if first_line.contains([',', ';', '\t']) && !first_line.trim_end().ends_with(';') => "events.csv",
        _ => "rules.drl",
    }
    .to_owned()
}

/// The type that Java would name the file after: the public one on top, or else the first.
fn class_in(text: &str) -> Option<&str> {
    let (words, mut depth) = (cep_planner::drl::words(text).collect::<Vec<_>>(), 0);
    let on_top = words.iter().copied().filter(|&word| {
        depth += i32::from(word == "{") - i32::from(word == "}");
        depth == 0
    });
    let on_top: Vec<&str> = on_top.collect();
    let named_from = |start: usize| {
        let declares = |pair: &&[&str]| matches!(pair[0], "class" | "record" | "enum" | "interface");
        on_top[start..]
            .windows(2)
            .filter(declares)
            .map(|pair| pair[1])
            .find(|name| name.starts_with(char::is_uppercase))
    };
    on_top.iter().position(|&word| word == "public").and_then(named_from).or_else(|| named_from(0))
}
