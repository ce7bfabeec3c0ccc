//! The modal dialog, the questions that it asks about files, and notices.

use std::rc::Rc;

use cep_planner::app::protocol::Arrival;
use cep_planner::project::is_project_file;
use web_sys::{HtmlDialogElement, HtmlInputElement};
use yew::prelude::*;

use super::Shared;
use super::encoding::ProjectEncoding;
use super::icons::{self, icon, icon_button};
use super::import::Import;
use super::parts::{more, with_code};
use super::projects::Projects;
use super::words::{count, counts};
use crate::hooks::use_element;
use crate::state::{Action, Dialog, Notice, has_rules};

const MOST_PATHS: usize = 8;

#[component]
pub fn Dialogs(shared: &Shared) -> Html {
    let dialog = &shared.state.dialog;
    let element = use_element(dialog.as_ref().map(std::mem::discriminant), |element: HtmlDialogElement, kind| {
        // Opening it anew puts the focus on the new contents.
        element.close();
        kind.map(|_| element.show_modal());
    });
    let (title, content) = match dialog {
        None => ("", Html::default()),
        Some(Dialog::Projects) => ("Projects", html!(<Projects ..shared.clone() />)),
        Some(Dialog::Import(text)) => ("Import", html!(<Import shared={shared.clone()} text={text.clone()} />)),
        Some(Dialog::Arrival(arrival)) => ("Where do these files go?", destination(shared, arrival)),
        Some(Dialog::Encoding) => ("Which encoding?", html!(<ProjectEncoding ..shared.clone() />)),
        Some(Dialog::FileName(old)) => {
            let content = html!(<FileName shared={shared.clone()} old={old.clone()} />);
            (if old.is_some() { "Rename the file" } else { "New file" }, content)
        }
    };
    html! {
        <dialog ref={element} aria-labelledby="dialog-title" oncancel={shared.on(|| Action::Ask(None))}>
            <h2 id="dialog-title">{ title }</h2>
            { content }
            { icon_button("close", icons::CLOSE, "Close", Some(shared.on(|| Action::Ask(None)))) }
        </dialog>
    }
}

fn destination(shared: &Shared, arrival: &Rc<Arrival>) -> Html {
    let (replaced, own) = (shared.state.replaced_by(arrival), &shared.state.header.name);
    let counts = counts(&[(arrival.document.paths().count(), "project file"), (arrival.samples.len(), "event file")]);
    let (new, added, is_whole) = (arrival.clone(), arrival.clone(), has_rules(arrival));
    html! {
        <>
            <p>{ format!("The import has {}.", counts.join(" and ")) }</p>
            if replaced.is_empty() {
                <p>{ format!("Adding it to \"{own}\" replaces nothing.") }</p>
            } else {
                <p>{ format!("Adding it to \"{own}\" changes {} there, which you can undo:", count(replaced.len(), "file")) }</p>
                <ul id="replaced" class="points">for path in replaced.iter().take(MOST_PATHS) { <li><code>{ path }</code></li> }</ul>
                { more(replaced.len().saturating_sub(MOST_PATHS)) }
            }
            <div class="actions end">
                <button id="as-new" class={classes!(is_whole.then_some("primary"))} onclick={shared.on(move || Action::OpenAsNew(new.clone()))}>
                    { "Open as a new project" }
                </button>
                <button id="merge" class={classes!((!is_whole).then_some("primary"))} onclick={shared.on(move || Action::Merge(added.clone()))}>
                    { "Add to this project" }
                </button>
            </div>
        </>
    }
}

#[derive(PartialEq, Properties)]
struct FileNameProps {
    shared: Shared,
    old: Option<String>,
}

#[component]
fn FileName(FileNameProps { shared, old }: &FileNameProps) -> Html {
    let typed = use_state(|| old.clone().unwrap_or_default());
    let path = typed.trim().replace('\\', "/");
    let is_jar = |path: &str| path.to_lowercase().ends_with(".jar");
    let fault = if Some(&path) != old.as_ref() && shared.state.document.has(&path) {
        Some("The project already has a file of that name.")
    } else if !is_project_file(&path)
        || path.split('/').any(str::is_empty)
        || is_jar(&path) != old.as_deref().is_some_and(is_jar)
    {
        Some("A name is like `rules/cards.drl`, `data.json`, `cluster.json`, `kmodule.xml` or `java/bank/Card.java`.")
    } else {
        None
    };
    let (old, setter) = (old.clone(), typed.setter());
    let onsubmit = shared.services.dispatch.reform(move |event: SubmitEvent| {
        event.prevent_default();
        Action::NameFile { old: old.clone(), new: path.clone() }
    });
    let oninput = move |event: InputEvent| setter.set(event.target_unchecked_into::<HtmlInputElement>().value());
    html! {
        <form {onsubmit}>
            <label>{ "Path in the project" }<input id="path" value={(*typed).clone()} aria-describedby="fault" autocomplete="off" spellcheck="false" {oninput} /></label>
            <p id="fault" class="hint">{ fault.map(with_code) }</p>
            <div class="actions end"><button class="primary" disabled={fault.is_some()}>{ "Use this name" }</button></div>
        </form>
    }
}

pub fn notices(shared: &Shared) -> Html {
    let entry = |notice: &Rc<Notice>| {
        let dismissed = notice.clone();
        html! {
            <div class={classes!("notice", notice.is_error.then_some("bad"))}>
                { notice.is_error.then(|| icon(icons::WARNING)) }
                <p>{ with_code(&notice.text) }</p>
                { icon_button("close", icons::CLOSE, "Dismiss", Some(shared.on(move || Action::Dismiss(dismissed.clone())))) }
            </div>
        }
    };
    html!(<div id="notices" role="alert">{ for shared.state.notices.iter().map(entry) }</div>)
}
