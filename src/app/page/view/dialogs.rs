//! The modal dialog, the questions that it asks about files, and notices.

use std::rc::Rc;

use cep_planner::app::protocol::{Arrival, Question};
use web_sys::{HtmlDialogElement, HtmlInputElement};
use yew::platform::spawn_local;
use yew::prelude::*;

use super::Shared;
use super::encoding::ProjectEncoding;
use super::icons::{self, icon, icon_button};
use super::import::Import;
use super::parts::with_code;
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
                <ul id="replaced" class="points">for path in replaced.iter().take(shared.shown("replaced", MOST_PATHS)) { <li><code>{ path }</code></li> }</ul>
                { shared.more("replaced", MOST_PATHS, replaced.len()) }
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
    let (typed, fault) = (use_state(|| old.clone().unwrap_or_default()), use_state(|| None::<String>));
    let (services, document) = (shared.services.clone(), shared.state.document.clone());
    let (old, new, judge) = (old.clone(), typed.trim().replace('\\', "/"), fault.setter());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        if Some(&new) != old.as_ref() && document.has(&new) {
            return judge.set(Some("The project already has a file of that name.".to_owned()));
        }
        let (services, judge, old, new) = (services.clone(), judge.clone(), old.clone(), new.clone());
        let question =
            Question::Objection { paths: document.paths().cloned().collect(), old: old.clone(), new: new.clone() };
        spawn_local(async move {
            match services.link.ask(question).await.unwrap_or_else(Some) {
                None => services.dispatch.emit(Action::NameFile { old, new }),
                objection => judge.set(objection),
            }
        });
    };
    let (setter, judge) = (typed.setter(), fault.setter());
    let oninput = move |event: InputEvent| {
        setter.set(event.target_unchecked_into::<HtmlInputElement>().value());
        judge.set(None);
    };
    html! {
        <form {onsubmit}>
            <label>{ "Path in the project" }<input id="path" placeholder="rules/cards.drl" value={(*typed).clone()} aria-describedby="fault" autocomplete="off" spellcheck="false" {oninput} /></label>
            <p id="fault" class="bad" role="alert">{ fault.as_deref().map(with_code) }</p>
            <div class="actions end"><button class="primary">{ "Use this name" }</button></div>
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
