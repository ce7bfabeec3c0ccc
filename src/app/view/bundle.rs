//! The bundle's files, to read before they are downloaded.

use yew::prelude::*;

use super::Shared;
use super::words::{count, size};
use crate::app::protocol::{Delivery, Export, Preview, Request};

#[component]
pub fn BundlePart(shared: &Shared) -> Html {
    let state = &shared.state;
    let path = use_state(|| None::<String>);
    let is_stale = state.delivery.as_ref().is_some_and(|delivery| state.is_stale(delivery));
    html! {
        <section id="bundle" class={classes!("card", is_stale.then_some("stale"))} aria-labelledby="bundle-title">
            <div class="heading">
                <h2 id="bundle-title"><span class="step">{ "3" }</span>{ "Bundle" }</h2>
                if is_stale {
                    <span class="badge">{ "stale" }</span>
                }
                <div class="actions">
                    { export_button(shared, Export::PlanJson, "download-json", "plan.json") }
                    { export_button(shared, Export::PlanSvg, "download-svg", "plan.svg") }
                    if let Some(example) = state.example {
                        <button id="download-events" class="download" onclick={shared.send.reform(|_| Request::Events(example.to_owned()))}>
                            { "Generated events" }
                        </button>
                    }
                    { export_button(shared, Export::Bundle, "download-bundle", "Download bundle") }
                </div>
            </div>
            <div class="how">
                <p>{ "A Maven project that needs only Java 17 and Maven. This runs the topology and one Drools engine, and compares their detections:" }</p>
                <pre tabindex="0">{ if state.example.is_some() {
                    "unzip bundle.zip -d bundle && unzip events.zip && bundle/run verify --events events"
                } else {
                    "unzip bundle.zip -d bundle && bundle/run verify --events PATH"
                } }</pre>
            </div>
            if let Some(delivery) = &state.delivery {
                { explorer(&delivery.value, &path) }
            } else {
                <p class="empty">{ "The generated files appear here once there is a plan." }</p>
            }
        </section>
    }
}

/// Disabled unless the plan is that of the files and settings as they are now.
pub fn export_button(shared: &Shared, export: Export, id: &'static str, label: &'static str) -> Html {
    let (revision, disabled) = (shared.state.revision, shared.state.downloadable().is_none());
    html! {
        <button
            {id}
            class={classes!("download", (export == Export::Bundle).then_some("primary"))}
            {disabled}
            title={disabled.then_some("There is no finished plan of the files as they are now.")}
            onclick={shared.send.reform(move |_| Request::Export(revision, export))}
        >
            { label }
        </button>
    }
}

fn explorer(delivery: &Delivery, path: &UseStateHandle<Option<String>>) -> Html {
    let chosen = delivery.files.iter().find(|file| Some(&file.path) == path.as_ref());
    let Some(shown) = chosen.or(delivery.files.first()) else { return Html::default() };
    let entry = |file: &Preview| {
        let (path, own) = (path.clone(), file.path.clone());
        let (folder, name) = file.path.rsplit_once('/').unwrap_or(("", &file.path));
        html! {
            <li>
                <button
                    data-path={file.path.clone()}
                    title={file.path.clone()}
                    aria-pressed={(file.path == shown.path).to_string()}
                    onclick={move |_| path.set(Some(own.clone()))}
                >
                    { name }
                    <small>{ folder.rsplit('/').next() }</small>
                </button>
            </li>
        }
    };
    let (runtime, generated): (Vec<_>, Vec<_>) = delivery.files.iter().partition(|file| file.is_runtime);
    html! {
        <div class="explorer">
            <nav aria-label="Files of the bundle">
                <ul id="generated">{ for generated.into_iter().map(entry) }</ul>
                <details id="runtime">
                    <summary>{ format!("Runtime, the same in every bundle: {}", count(runtime.len(), "file")) }</summary>
                    <ul>{ for runtime.into_iter().map(entry) }</ul>
                </details>
            </nav>
            <div class="preview">
                <h3 key="name">{ &shown.path }<small>{ size(shown.bytes) }</small></h3>
                <pre id="preview" key={shown.path.clone()} tabindex="0">
                    { &shown.text }
                    if shown.text.len() < shown.bytes {
                        <em>{ format!("\n… and {} more in the zip", size(shown.bytes - shown.text.len())) }</em>
                    }
                </pre>
            </div>
        </div>
    }
}
