//! The bar at the top: the project, whether it is saved, search, undo, import and the download.

use cep_planner::app::protocol::{Export, Question};
use yew::prelude::*;

use super::Shared;
use super::icons::{self, icon, icon_button};
use super::parts::export_button;
use super::search::Search;
use crate::glue;
use crate::state::{Action, Dialog, Saving};

#[component]
pub fn Header(shared: &Shared) -> Html {
    let (state, history) = (&shared.state, &shared.state.history);
    let (key, saving) = match state.saving {
        Saving::Untouched => ("untouched", "Saved once you change it"),
        Saving::Underway => ("underway", "Saving…"),
        Saving::Done => ("saved", "Saved in this browser"),
        Saving::Failed(_) => ("failed", "Not saved"),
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
    let stem = shared.state.header.name.replace(|letter: char| !letter.is_alphanumeric(), "-");
    let (link, document) = (shared.services.link.clone(), shared.state.document.clone());
    Callback::from(move |_| link.download(format!("{stem}.zip"), Question::Project((*document).clone())))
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
            if shared.state.has_update {
                <div id="update" class="banner" role="status">
                    <p>{ "A new version of cep-planner is ready. It starts with your next visit, or now, once your work is saved." }</p>
                    <button onclick={|_| glue::update()}>{ "Update now" }</button>
                </div>
            }
        </>
    }
}
