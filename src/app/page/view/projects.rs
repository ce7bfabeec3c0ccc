//! The dialog of saved projects: open, rename, copy, export and delete.

use wasm_bindgen::JsValue;
use yew::platform::spawn_local;
use yew::prelude::*;

use super::Shared;
use super::fields::Field;
use super::header::export_project;
use super::icons::{self, icon, icon_button};
use super::import::starts;
use crate::glue;
use crate::hooks::use_async;
use crate::state::{Action, Header};

#[component]
pub fn Projects(shared: &Shared) -> Html {
    let (state, doomed) = (&shared.state, use_state(|| None::<String>));
    let is_kept = use_async(Some(()), |()| async { glue::is_storage_kept().await.is_truthy() });
    let old_name = state.header.name.clone();
    let onchange = shared
        .services
        .dispatch
        .reform(move |name: String| Action::Rename(if name.is_empty() { old_name.clone() } else { name }));
    let entry = |header: &Header| {
        let (id, is_open) = (header.id.clone(), header.id == state.header.id);
        let (services, opened) = (shared.services.clone(), id.clone());
        let (asker, keeper, asked) = (doomed.setter(), doomed.setter(), id.clone());
        let ask = Callback::from(move |_| asker.set(Some(asked.clone())));
        html! {
            <li key={id.clone()} data-name={header.name.clone()} aria-current={is_open.then_some("true")}>
                <button class="link open" disabled={is_open} onclick={move |_| services.open(opened.clone())}>{ &header.name }</button>
                if *doomed == Some(id) {
                    <button class="small danger" onclick={delete(shared, header, is_open)}>{ "Delete for good" }</button>
                    <button class="small" onclick={move |_| keeper.set(None)}>{ "Keep" }</button>
                } else {
                    <small>{ if is_open { "open now".to_owned() } else { saved(header) } }</small>
                    { icon_button("remove", icons::TRASH, &format!("Delete {}", header.name), Some(ask)) }
                }
            </li>
        }
    };
    html! {
        <>
            <div class="actions bottom">
                <label id="name" class="grow">{ "Name of this project" }<Field label="Name of this project" value={state.header.name.clone()} epoch={state.changes} {onchange} /></label>
                <button id="duplicate" onclick={shared.on(|| Action::Duplicate)}>{ "Duplicate" }</button>
                <button id="export" title="A zip that the command line reads" onclick={export_project(shared)}>{ icon(icons::DOWNLOAD) }{ "Export" }</button>
            </div>
            <h3>{ "Saved in this browser" }</h3>
            if state.projects.is_empty() {
                <p class="hint">{ "None yet. A project is saved as soon as you change or import it." }</p>
            }
            <ul id="saved">{ for state.projects.iter().map(entry) }</ul>
            if is_kept == Some(false) && !state.projects.is_empty() {
                <p id="not-kept" class="hint">{ "This browser has not promised to keep them. Safari clears them after a week without a visit, so export those that matter." }</p>
            }
            { starts(shared) }
        </>
    }
}

fn saved(header: &Header) -> String {
    let time = js_sys::Date::new(&header.saved_at.into());
    if header.saved_at > 0.0 {
        time.to_locale_string("default", &JsValue::UNDEFINED).into()
    } else {
        "not saved".into()
    }
}

fn delete(shared: &Shared, header: &Header, is_open: bool) -> Callback<MouseEvent> {
    let (services, id) = (shared.services.clone(), header.id.clone());
    let next = shared.state.projects.iter().find(|other| other.id != id).map(|other| other.id.clone());
    Callback::from(move |_| {
        match &next {
            Some(next) if is_open => services.open(next.clone()),
            None if is_open => services.dispatch.emit(Action::OpenEmpty),
            _ => {}
        }
        let (shelf, id) = (services.shelf.clone(), id.clone());
        spawn_local(async move { shelf.delete(&id).await });
    })
}
