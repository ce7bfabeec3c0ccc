//! The project's files, and the messages about them.

use yew::prelude::*;

use super::Shared;
use super::editor::Editor;
use super::words::count;
use crate::app::protocol::Message;
use crate::app::state::{Action, State};
use crate::diagnostic::Severity;

/// More would slow typing down, and errors come first.
const MOST_MESSAGES: usize = 100;

#[component]
pub fn Inputs(shared: &Shared) -> Html {
    let state = &shared.state;
    let mut paths: Vec<&String> = state.texts.keys().collect();
    paths.sort_by_key(|path| (!path.ends_with(".drl"), !path.ends_with(".json"), *path != "data.json"));
    let file = state.file.clone();
    let onedit = shared.dispatch.reform(move |text| Action::Edit { file: file.clone(), text });
    html! {
        <section id="inputs" class="card" aria-labelledby="inputs-title">
            <div class="heading">
                <h2 id="inputs-title"><span class="step">{ "1" }</span>{ "Rules, streams and machines" }</h2>
                if state.example.is_some() {
                    <p>{ "An example: its rates and events are generated, not measured." }</p>
                }
            </div>
            <div class="tabs" role="group" aria-label="Files">
                { for paths.into_iter().map(|path| tab(shared, path)) }
            </div>
            <div class="editor-place">
                // A new element for each file, so that undo never crosses from one file into another.
                <Editor
                    key={format!("{:?}/{}", state.example, state.file)}
                    file={state.file.clone()}
                    text={state.texts.get(&state.file).cloned().unwrap_or_default()}
                    marks={marks(state, &state.file).collect::<Vec<_>>()}
                    jump={state.jump.clone()}
                    {onedit}
                />
            </div>
            <div id="messages" class="messages">
                <h3 aria-live="polite">{ tally(&state.messages) }</h3>
                <ul>{ for state.messages.iter().take(MOST_MESSAGES).map(|message| entry(shared, message)) }</ul>
                if state.messages.len() > MOST_MESSAGES {
                    <p>{ format!("and {} more", state.messages.len() - MOST_MESSAGES) }</p>
                }
            </div>
        </section>
    }
}

/// The lines of a file that messages are about.
fn marks<'a>(state: &'a State, file: &'a str) -> impl Iterator<Item = (usize, &'static str)> + 'a {
    state.messages.iter().take(MOST_MESSAGES).filter_map(move |message| {
        let place = message.place.as_ref().filter(|place| place.file == file)?;
        Some((place.line, severity(message.severity)))
    })
}

fn tab(shared: &Shared, path: &str) -> Html {
    let errors = marks(&shared.state, path).filter(|&(_, kind)| kind == severity(Severity::Error)).count();
    let file = path.to_owned();
    html! {
        <button
            data-file={path.to_owned()}
            title={path.to_owned()}
            aria-pressed={(shared.state.file == path).to_string()}
            onclick={shared.on(move || Action::OpenFile(file.clone()))}
        >
            { path.rsplit('/').next().unwrap_or(path) }
            if errors > 0 {
                <span class="count" title={count(errors, "error")}>{ errors }</span>
            }
        </button>
    }
}

fn severity(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

fn tally(messages: &[Message]) -> String {
    let parts = [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(|kind| {
        let number = messages.iter().filter(|message| message.severity == kind).count();
        (number > 0).then(|| count(number, severity(kind)))
    });
    if messages.is_empty() { "No errors or warnings".to_owned() } else { parts.collect::<Vec<_>>().join(", ") }
}

fn entry(shared: &Shared, message: &Message) -> Html {
    html! {
        <li class={severity(message.severity)} data-code={message.code.clone()}>
            <span class="severity">{ severity(message.severity) }</span>
            <div>
                if let Some(place) = &message.place {
                    <button class="link place" onclick={shared.jump_to(place)}>
                        { format!("{}:{}:{}", place.file, place.line, place.column) }
                    </button>
                    { " " }
                }
                { with_code(&message.text) }
                if let Some(help) = &message.help {
                    <div class="help">{ with_code(help) }</div>
                }
            </div>
        </li>
    }
}

/// Messages quote code between backticks.
pub fn with_code(text: &str) -> Html {
    if text.matches('`').count() % 2 == 1 {
        return text.into();
    }
    let part = |(index, part): (usize, &str)| if index % 2 == 1 { html!(<code>{ part }</code>) } else { part.into() };
    text.split('`').enumerate().map(part).collect()
}
