//! The question of which encoding a file has, for the project's files and for samples.

use cep_planner::app::protocol::Amendment;
use cep_planner::project::Encoding;
use web_sys::HtmlSelectElement;
use yew::prelude::*;

use super::Shared;
use crate::glue;
use crate::state::Action;

const MOST_PATHS: usize = 6;

/// The usual ones, with the languages that they serve. The others follow under their names alone.
const USUAL: [(&str, &str); 9] = [
    ("windows-1252", "Western European"),
    ("windows-1250", "Central European"),
    ("windows-1251", "Cyrillic"),
    ("windows-1253", "Greek"),
    ("windows-1254", "Turkish"),
    ("shift_jis", "Japanese"),
    ("gbk", "Simplified Chinese"),
    ("big5", "Traditional Chinese"),
    ("euc-kr", "Korean"),
];

#[derive(PartialEq, Properties)]
pub struct ChooserProps {
    pub onchange: Callback<Encoding>,
}

/// Nothing is chosen at first, since any default would be a guess.
#[component]
pub fn Chooser(ChooserProps { onchange }: &ChooserProps) -> Html {
    let chosen = onchange.clone();
    let onchange = move |event: Event| {
        if let Ok(encoding) = event.target_unchecked_into::<HtmlSelectElement>().value().parse() {
            chosen.emit(encoding);
        }
    };
    let names = Encoding::all().map(|(_, labels)| labels[0]);
    let others = names.filter(|name| USUAL.iter().all(|(usual, _)| usual != name));
    html! {
        <select id="encoding" aria-label="Encoding" autocomplete="off" {onchange}>
            <option value="" selected=true disabled=true>{ "Choose the encoding" }</option>
            for (name, languages) in USUAL { <option value={name}>{ format!("{languages} ({name})") }</option> }
            for name in others { <option value={name}>{ name }</option> }
        </select>
    }
}

/// Shows a line of each file as it would be read, since a wrong code page gives wrong letters and no error.
#[component]
pub fn ProjectEncoding(shared: &Shared) -> Html {
    let chosen = use_state(|| None::<Encoding>);
    let (files, setter): (Vec<_>, _) = (shared.state.document.undecoded().collect(), chosen.setter());
    let (encoding, dispatch) = (*chosen, shared.services.dispatch.clone());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        if let Some(encoding) = encoding {
            dispatch.emit(Action::Amend(Amendment::Decode(encoding), format!("read files as {encoding}")));
            dispatch.emit(Action::Ask(None));
        }
    };
    html! {
        <form {onsubmit}>
            <p>{ "These files are not UTF-8. Choose the encoding in which their letters look right." }</p>
            <Chooser onchange={move |encoding| setter.set(Some(encoding))} />
            <ul id="undecoded" class="points">
                for (path, bytes) in files.iter().take(shared.shown("undecoded", MOST_PATHS)) {
                    <li>
                        <code>{ *path }</code>
                        <p class="hint">{ glue::first_foreign_line(&bytes.0, &encoding.unwrap_or(Encoding::UTF_8).to_string()) }</p>
                    </li>
                }
            </ul>
            { shared.more("undecoded", MOST_PATHS, files.len()) }
            <div class="actions end"><button id="decode" class="primary" disabled={encoding.is_none()}>{ "Use this encoding" }</button></div>
        </form>
    }
}
