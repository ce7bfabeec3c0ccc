//! The bundle's files, to read before they are downloaded.

use std::rc::Rc;

use cep_planner::app::protocol::{Export, Generated, Inquiry, Listing, Question, Subject};
use cep_planner::bundle::Target;
use yew::prelude::*;

use super::Shared;
use super::editor::{Editor, Same};
use super::icons::{self, icon};
use super::parts::{empty, export_button, file_name, message};
use super::words::{count, size};
use crate::hooks::use_answer;
use crate::state::{Action, Jump};

#[component]
pub fn BundleView(shared: &Shared) -> Html {
    let (state, selection) = (&shared.state, &shared.state.selection);
    // The file that the user opened, with what was selected then. Another selection shows its own file.
    let opened = use_state(|| None::<(String, Option<Subject>)>);
    // Unless it was made in the preview, which then stays where it is.
    let is_reading = use_state_eq(|| false);
    let path = opened.as_ref().filter(|(_, then)| then == selection || selection.is_none() || *is_reading);
    let inquiry = Inquiry::Bundle { path: path.map(|(path, _)| path.clone()), subject: selection.clone() };
    let answer = use_answer::<Listing>(&shared.services.link, state, Some(inquiry));
    let place = answer.clone().and_then(|listing| listing.ok()?.place.clone());
    let is_followed = !*is_reading;
    let jump = use_memo(place.clone(), |place| {
        place.clone().filter(|_| is_followed).map(|place| Same(Rc::new(Jump { place, takes_focus: false })))
    });
    let (opener, then) = (opened.setter(), selection.clone());
    let open = Callback::from(move |path| opener.set(Some((path, then.clone()))));
    let preview = |listing: &Listing| {
        let (entered, left, open, path) =
            (is_reading.setter(), is_reading.setter(), open.clone(), listing.path.clone());
        let (kept, kept_path) = (open.clone(), path.clone());
        let onfocusin = move |_| {
            open.emit(path.clone());
            entered.set(true);
        };
        let onfocusout = move |_| {
            kept.emit(kept_path.clone());
            left.set(false);
        };
        html! {
            <div id="preview" data-shown={listing.path.clone()} {onfocusin} {onfocusout}>
                <h3 title={listing.path.clone()}>{ &listing.path }</h3>
                if let Some(text) = &listing.text {
                    <Editor
                        path={listing.path.clone()}
                        text={Same(text.clone())}
                        shaded={Some(place.clone())}
                        jump={(*jump).clone()}
                        oncaret={shared.select_at(&listing.path, Inquiry::GeneratedAt)}
                    />
                } else {
                    { empty("This file is not text.") }
                }
            </div>
        }
    };
    html! {
        <>
            { instructions(shared) }
            { match &answer {
                Some(Ok(listing)) => html!(<div class="explorer">{ files(listing, &open) }{ preview(listing) }</div>),
                Some(Err(reason)) => empty(reason),
                None => empty("Writing the bundle…"),
            } }
        </>
    }
}

fn instructions(shared: &Shared) -> Html {
    let example = shared.state.header.example.as_ref();
    let chosen = shared.state.document.target;
    let engine = |target: Target| html!(<button data-target={target.name()} aria-pressed={(target == chosen).to_string()} onclick={shared.on(move || Action::SetTarget(target))}>{ target.name() }</button>);
    let (zip, events) = (file_name(&shared.state, Export::Bundle), format!("{}-events.zip", shared.state.stem()));
    let stopping = shared.state.results.reading.as_ref().map(|reading| &reading.stopping).filter(|all| all.total > 0);
    html! {
        <div class="how">
            if let Some(stopping) = stopping {
                <div id="stopping">
                    <p class="bad">{ "This bundle will not build or run until these are mended:" }</p>
                    <ul class="messages" tabindex="0">{ shared.items("stopping", stopping, |one| message(shared, one)) }</ul>
                    { shared.more_of("stopping", stopping) }
                </div>
            } else {
                <p>{ format!("A Maven project that needs only Java 17 and Maven. This runs it on {} and on one Drools engine, and compares their detections:", chosen.name()) }</p>
                <pre tabindex="0">
                    { format!("unzip {zip} -d bundle\n") }
                    { if example.is_some() { format!("unzip {events}\nbundle/run verify --events events") } else { "bundle/run verify --events PATH".to_owned() } }
                </pre>
            }
            <div class="actions">
                <div class="segments" role="group" aria-label="Engine">{ for Target::ALL.map(engine) }</div>
                { export_button(shared, Export::Bundle, "download-here", "Bundle") }
                { export_button(shared, Export::PlanJson, "download-json", "Plan") }
                if let Some(example) = example {
                    <button id="download-events" title="The example's generated events" onclick={shared.download(&events, Question::Events(example.clone()))}>
                        { icon(icons::DOWNLOAD) }{ "Events" }
                    </button>
                }
            </div>
        </div>
    }
}

fn files(listing: &Listing, open: &Callback<String>) -> Html {
    let entry = |file: &Generated| {
        let (name, path) = (file.path.rsplit('/').next(), file.path.clone());
        html! {
            <li class={classes!(file.has_subject.then_some("related"))}>
                <button
                    data-path={file.path.clone()}
                    title={format!("{}, {}{}", file.path, size(file.bytes), if file.has_subject { ", names what is selected" } else { "" })}
                    aria-pressed={(file.path == listing.path).to_string()}
                    onclick={open.reform(move |_| path.clone())}
                >
                    <span>{ name }</span>
                </button>
            </li>
        }
    };
    let group = |files: &[&Generated]| html!(<li><small title={files[0].group.clone()}>{ &files[0].group }</small><ul>{ for files.iter().map(|file| entry(file)) }</ul></li>);
    let groups =
        |files: &[&Generated]| files.chunk_by(|one, next| one.group == next.group).map(group).collect::<Html>();
    let (runtime, generated): (Vec<_>, Vec<_>) = listing.files.iter().partition(|file| file.is_runtime);
    html! {
        <nav aria-label="Files of the bundle">
            <ul id="generated">{ groups(&generated) }</ul>
            <details id="runtime">
                <summary title="The same in every bundle">{ format!("Runtime: {}", count(runtime.len(), "file")) }</summary>
                <ul>{ groups(&runtime) }</ul>
            </details>
        </nav>
    }
}
