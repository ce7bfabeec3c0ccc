//! The bar at the top: the project, whether it is saved, search, undo, import and the download.

use cep_planner::app::protocol::{Export, Question};
use yew::platform::spawn_local;
use yew::prelude::*;

use super::Shared;
use super::icons::{self, icon, icon_button};
use super::parts::export_button;
use super::search::Search;
use crate::glue;
use crate::state::{self, Action, Dialog, Saving, State};

#[component]
pub fn Header(shared: &Shared) -> Html {
    let (state, history) = (&shared.state, &shared.state.history);
    let (key, saving) = match state.saving {
        Saving::Untouched => ("untouched", "Saved once you change it"),
        Saving::Underway => ("underway", "Saving…"),
        Saving::Done => ("saved", "Saved in this browser"),
        Saving::Failed(_) | Saving::Deleted => ("failed", "Not saved"),
    };
    let step = |class, path, verb: &str, label: Option<&str>, action: fn() -> Action| {
        let title = label.map_or_else(|| verb.to_owned(), |label| format!("{verb}: {label}"));
        icon_button(class, path, &title, label.map(|_| shared.on(action)))
    };
    html! {
        <header>
            <div class="bar-top">
                <img src="icon.svg" alt="" width="26" height="26" />
                <h1>{ "cep-planner" }</h1>
                <button id="projects" title="Projects" aria-haspopup="dialog" onclick={shared.on(|| Action::Ask(Some(Dialog::Projects)))}>
                    { icon(icons::FOLDER) }<span>{ &state.header.name }</span>{ icon(icons::DOWN) }
                </button>
                <p id="saving" data-state={key} data-offline={state.works_offline.to_string()}>
                    { saving }{ state.works_offline.then_some(" · works offline") }
                </p>
                <Search ..shared.clone() />
                <div class="actions">
                    { step("undo", icons::UNDO, "Undo", history.undo_label(), || Action::Undo) }
                    { step("redo", icons::REDO, "Redo", history.redo_label(), || Action::Redo) }
                    { icon_button("theme", icons::THEME, "Switch between light and dark", Some((|_| glue::switch_theme()).into())) }
                    <button id="import" aria-haspopup="dialog" onclick={shared.on(|| Action::Ask(Some(Dialog::Import("".into()))))}>
                        { icon(icons::IMPORT) }{ "Import" }
                    </button>
                    { export_button(shared, Export::Bundle, "download-bundle", "Download bundle") }
                </div>
            </div>
            { banners(shared) }
        </header>
    }
}

pub fn export_project(shared: &Shared) -> Callback<MouseEvent> {
    let (link, state) = (shared.services.link.clone(), shared.state.clone());
    let question = move |state: &State| Question::Project(state.header.name.clone(), (*state.document).clone());
    Callback::from(move |_| link.download(format!("{}.zip", state.stem()), question(&state)))
}

fn banners(shared: &Shared) -> Html {
    let shelf = shared.services.shelf.clone();
    html! {
        <>
            if let Saving::Failed(reason) = &shared.state.saving {
                <div id="unsaved" class="banner bad" role="alert">
                    { icon(icons::WARNING) }
                    <p><strong>{ "Your work is not saved" }</strong>{ format!(": {reason}. It lasts only while this tab is open.") }</p>
                    <button class="export" onclick={export_project(shared)}>{ "Export the project" }</button>
                    <button class="retry" onclick={move |_| shelf.flush()}>{ "Try again" }</button>
                </div>
            }
            if shared.state.saving == Saving::Deleted {
                <div id="deleted" class="banner bad" role="alert">
                    { icon(icons::WARNING) }
                    <p><strong>{ "Another tab has deleted this project" }</strong>{ ". It lasts only while it is open here, unless you keep it or change it." }</p>
                    <button class="keep" onclick={shared.on(|| Action::Keep)}>{ "Keep it" }</button>
                </div>
            }
            { for shared.state.projects.iter().filter(|one| shared.state.shunned.as_ref() == Some(&one.id)).map(|one| shunned(shared, one)) }
            if shared.state.has_update {
                <div id="update" class="banner" role="status">
                    <p>{ "A new version of cep-planner is ready. It starts with your next visit, or now, once your work is saved." }</p>
                    <button onclick={|_| glue::update()}>{ "Update now" }</button>
                </div>
            }
        </>
    }
}

fn shunned(shared: &Shared, project: &state::Header) -> Html {
    let (services, id) = (shared.services.clone(), project.id.clone());
    let open = move |_| services.open(id.clone());
    let (dispatch, id) = (shared.services.dispatch.clone(), project.id.clone());
    let export = move |_| {
        let (dispatch, id) = (dispatch.clone(), id.clone());
        spawn_local(async move {
            if let Err(error) = glue::export_project(&id).await {
                dispatch.emit(Action::Complain(format!("The project was not exported: {}.", glue::reason(error))));
            }
        });
    };
    html! {
        <div id="shunned" class="banner bad" role="alert">
            { icon(icons::WARNING) }
            <p>
                <strong>{ format!("The page crashed while \"{}\" was open", project.name) }</strong>
                { ", so it has started without that project, which is still saved." }
            </p>
            <button class="open" onclick={open}>{ "Open it" }</button>
            <button class="export" onclick={export}>{ "Export it" }</button>
            { icon_button("close", icons::CLOSE, "Dismiss", Some(shared.on(|| Action::Shun(None)))) }
        </div>
    }
}
