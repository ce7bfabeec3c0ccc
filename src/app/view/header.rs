//! The page's name, the choice of project, and the question before edits are lost.

use web_sys::{HtmlDialogElement, HtmlSelectElement};
use yew::prelude::*;

use super::Shared;
use super::bundle::export_button;
use crate::app::protocol::Export;
use crate::app::state::Action;
use crate::examples;

const EMPTY: &str = "empty project";

#[component]
pub fn Header(shared: &Shared) -> Html {
    let current = shared.state.example.unwrap_or(EMPTY);
    let select = use_node_ref();
    let shown = select.clone();
    // The browser shows a choice at once, even one that the user then takes back.
    use_effect_with((current, shared.state.asked), move |(current, _)| {
        shown.cast::<HtmlSelectElement>().inspect(|select| select.set_value(current));
    });
    let onchange = shared.dispatch.reform(|event: Event| {
        let chosen = event.target_unchecked_into::<HtmlSelectElement>().value();
        Action::Choose(examples::names().find(|&name| name == chosen))
    });
    html! {
        <header>
            <img src="icon.svg" alt="" width="30" height="30" />
            <h1>{ "cep-planner" }</h1>
            <p>{ "Splits a Drools rule base over machines, and writes the Storm project that runs it." }</p>
            <label>
                { "Example" }
                <select id="example" ref={select} {onchange}>
                    for name in examples::names().chain([EMPTY]) {
                        <option value={name}>{ name }</option>
                    }
                </select>
            </label>
            { export_button(shared, Export::Bundle, "download-top", "Download bundle") }
            <Question ..shared.clone() />
        </header>
    }
}

#[component]
fn Question(shared: &Shared) -> Html {
    let dialog = use_node_ref();
    let shown = dialog.clone();
    use_effect_with(shared.state.asked.is_some(), move |&is_asked| match shown.cast::<HtmlDialogElement>() {
        Some(dialog) if is_asked => _ = dialog.show_modal(),
        Some(dialog) => dialog.close(),
        None => {}
    });
    let wanted = shared.state.asked.flatten().unwrap_or("the empty project");
    html! {
        <dialog ref={dialog} aria-labelledby="question" oncancel={shared.on(|| Action::KeepEdits)}>
            <h2 id="question">{ "Discard your edits?" }</h2>
            <p>{ format!("Opening {wanted} replaces the files that you have edited. The page keeps no copy of them.") }</p>
            <div class="actions">
                <button id="keep" onclick={shared.on(|| Action::KeepEdits)}>{ "Keep editing" }</button>
                <button id="discard" class="danger" onclick={shared.on(|| Action::Discard)}>{ "Discard edits" }</button>
            </div>
        </dialog>
    }
}
