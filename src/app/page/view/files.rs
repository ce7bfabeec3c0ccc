//! The project's files in an editor, and the list of problems.

use cep_planner::app::protocol::{Inquiry, Message, Reading};
use yew::prelude::*;

use super::Shared;
use super::editor::{Editor, Same};
use super::fields::Choice;
use super::icons::{self, icon, icon_button};
use super::parts::{empty, message};
use super::words::{counts, size};
use crate::state::{Action, Dialog};

/// More files than this are chosen from a list.
const MOST_TABS: usize = 4;

pub fn files_view(shared: &Shared) -> Html {
    let (state, file) = (&shared.state, &shared.state.file);
    let (renamed, removed, has_file) = (file.clone(), file.clone(), state.document.has(file));
    let rename = shared.on(move || Action::Ask(Some(Dialog::FileName(Some(renamed.clone())))));
    let remove = shared.on(move || Action::RemoveFile(removed.clone()));
    html! {
        <>
            <div class="tools">
                { chooser(shared) }
                if state.document.undecoded().next().is_some() {
                    <button id="ask-encoding" onclick={shared.on(|| Action::Ask(Some(Dialog::Encoding)))}>{ "Encoding" }</button>
                }
                { icon_button("add", icons::ADD, "New file", Some(shared.on(|| Action::Ask(Some(Dialog::FileName(None)))))) }
                { icon_button("rename", icons::PENCIL, "Rename this file", has_file.then_some(rename)) }
                { icon_button("remove", icons::TRASH, "Remove this file", has_file.then_some(remove)) }
            </div>
            { contents(shared) }
            // Not an `Option`, whose coming would shift the editor in the list, and so make it anew.
            if let Some(reading) = &state.results.reading {
                { problems(shared, reading) }
            }
        </>
    }
}

fn chooser(shared: &Shared) -> Html {
    let state = &shared.state;
    let kinds: [fn(&str) -> bool; 3] =
        [|path| path.ends_with(".drl"), |path| path == "data.json", |path| path.ends_with(".json")];
    let rank = |path: &str| kinds.iter().take_while(|is| !is(path)).count();
    let ranked = |wanted| state.document.paths().filter(move |path| rank(path) == wanted);
    let paths: Vec<AttrValue> = (0..=kinds.len()).flat_map(ranked).map(|path| path.clone().into()).collect();
    if paths.len() > MOST_TABS {
        let onchange = shared.services.dispatch.reform(Action::OpenFile);
        return html!(<Choice id="file" label="File" options={paths} value={state.file.clone()} {onchange} />);
    }
    let tab = |path: AttrValue| {
        let opened = path.to_string();
        html! {
            <button
                data-file={path.clone()}
                title={path.clone()}
                aria-pressed={(*path == state.file).to_string()}
                onclick={shared.on(move || Action::OpenFile(opened.clone()))}
            >
                { path.rsplit('/').next() }
            </button>
        }
    };
    html!(<div class="segments files" role="group" aria-label="Files">{ for paths.into_iter().map(tab) }</div>)
}

fn contents(shared: &Shared) -> Html {
    let (state, file) = (&shared.state, &shared.state.file);
    let Some(text) = state.document.texts.get(file) else {
        return empty(&match state.document.binaries.get(file) {
            Some(bytes) => {
                format!("`{file}` ({}) is not text that can be edited here.", size(bytes.0.length() as usize))
            }
            None => "The project has no files. Drop some anywhere on the page, or add one.".to_owned(),
        });
    };
    let is_here = |message: &&Message| message.place.as_ref().is_some_and(|place| place.file == *file);
    let reading = state.results.reading.as_ref().filter(|_| !state.is_stale(&state.results.reading));
    let messages: Option<Vec<_>> =
        reading.map(|reading| reading.messages.items.iter().filter(is_here).cloned().collect());
    let place = shared.detail().and_then(|detail| detail.place.clone()).filter(|place| place.file == *file);
    let shaded = (place.is_none() || !state.is_stale(&state.results.plan)).then_some(place);
    let typed = file.clone();
    let onedit = shared.services.dispatch.reform(move |text| Action::Type {
        file: typed.clone(),
        text,
        time: js_sys::Date::now(),
    });
    html! {
        <Editor
            path={file.clone()}
            text={Same(text.clone())}
            {messages}
            {shaded}
            jump={state.jump.clone().map(Same)}
            {onedit}
            oncaret={shared.select_at(file, Inquiry::SubjectAt)}
        />
    }
}

pub fn problems(shared: &Shared, reading: &Reading) -> Html {
    let notes = reading.messages.total - reading.errors - reading.warnings;
    let tally = counts(&[(reading.errors, "error"), (reading.warnings, "warning"), (notes, "note")]);
    if tally.is_empty() {
        return html!(<div id="problems"><p class="good">{ icon(icons::CHECK) }{ "No errors or warnings" }</p></div>);
    }
    html! {
        <details id="problems" open=true>
            <summary>{ tally.join(", ") }</summary>
            <div tabindex="0" role="group" aria-label="Problems">
                <ul class="messages">{ shared.items("messages", &reading.messages, |one| message(shared, one)) }</ul>
                { shared.more_of("messages", &reading.messages) }
            </div>
        </details>
    }
}
