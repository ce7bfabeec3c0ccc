//! The dialog for bringing in a project: files, a folder, pasted text, or an example.

use std::rc::Rc;

use web_sys::{HtmlInputElement, HtmlTextAreaElement};
use yew::prelude::*;

use super::Shared;
use super::icons::{self, icon};
use crate::intake::name_for;
use crate::state::Action;

const EXAMPLES: [(&str, &str); 6] = [
    ("gateway", "A web shop's traffic, which takes a cluster"),
    ("vehicles", "Alarms for buses, taxis and trucks"),
    ("fraud", "Tied rules, with Java classes"),
    ("fleet", "One busy stream, filtered and sharded"),
    ("alarms", "Rules that share and change facts, sharded by device"),
    ("synthetic", "Hundreds of generated rules"),
];

#[derive(PartialEq, Properties)]
pub struct Props {
    pub shared: Shared,
    pub text: Rc<str>,
}

#[component]
pub fn Import(Props { shared, text }: &Props) -> Html {
    let (text, name) = (use_state(|| AttrValue::from(text.clone())), use_state(|| None::<String>));
    let path = (*name).clone().unwrap_or_else(|| name_for(&text));
    let onchange = shared.take_chosen();
    let (intake, pasted, named) = (shared.services.intake.clone(), (*text).clone(), path.trim().to_owned());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        intake.pasted(named.clone(), &pasted);
    };
    let typed = text.setter();
    let on_text =
        move |event: InputEvent| typed.set(event.target_unchecked_into::<HtmlTextAreaElement>().value().into());
    let on_name = move |event: InputEvent| name.set(Some(event.target_unchecked_into::<HtmlInputElement>().value()));
    html! {
        <>
            <div class="invitation">
                <strong>{ icon(icons::IMPORT) }{ "Drop files, a folder or a zip" }</strong>
                <span>{ "Rules (.drl) are enough. Add their Java classes or jars for a bundle that builds, and a sample of events (.csv, .jsonl) for real rates. A bundle reopens with its plan." }</span>
                <div class="actions">
                    <label class="button">{ "Choose files" }<input id="choose-files" class="unseen" type="file" multiple=true onchange={onchange.clone()} /></label>
                    <label class="button">{ "Choose a folder" }<input id="choose-folder" class="unseen" type="file" webkitdirectory=true {onchange} /></label>
                </div>
            </div>
            <form {onsubmit}>
                <label>{ "Or paste rules, settings or events" }<textarea id="pasted" rows="4" spellcheck="false" value={(*text).clone()} oninput={on_text} /></label>
                <div class="actions end">
                    <label class="inline">{ "as the file" }<input id="pasted-name" value={path} spellcheck="false" oninput={on_name} /></label>
                    <button id="take-pasted" class="primary" disabled={text.trim().is_empty()}>{ "Import the text" }</button>
                </div>
            </form>
            { starts(shared) }
        </>
    }
}

/// The projects that need no files.
pub fn starts(shared: &Shared) -> Html {
    let example = |(name, about): (&'static str, &'static str)| {
        let intake = shared.services.intake.clone();
        html!(<button data-example={name} onclick={move |_| intake.example(name)}><strong>{ name }</strong><small>{ about }</small></button>)
    };
    html! {
        <>
            <h3>{ "Start a new project from" }</h3>
            <div class="cards">
                { for EXAMPLES.into_iter().map(example) }
                <button id="empty" onclick={shared.on(|| Action::OpenEmpty)}><strong>{ "nothing" }</strong><small>{ "One empty rule file" }</small></button>
            </div>
        </>
    }
}
