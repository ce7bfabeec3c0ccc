//! What the Status and Output views share: connecting a run, and saying which one is on show and how it is doing.

mod figure;
mod gauges;
mod history;
mod output;
mod rates;
mod status;

use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::Shared;
use super::icons::{self, icon};
use super::parts::{empty, with_code};
use super::words::wall_time;
use crate::glue;
use crate::run::{Contact, Run};
use crate::state::{Action, PlanView};

const SAFARI: &str =
    " Safari never lets a page on HTTPS reach a run: use another browser, or drop the run's folder here.";

pub fn run_view(shared: &Shared) -> Html {
    let Some(run) = &shared.state.run else { return html!(<Connect ..shared.clone() />) };
    let content = match (shared.state.plan_view, &run.status) {
        (_, None) if run.contact == Contact::Awaited => empty("Asking the run…"),
        (_, None) if run.is_out_of_touch() => html!(<Connect ..shared.clone() />),
        (PlanView::Output, _) => html!(<output::OutputView ..shared.clone() />),
        (_, Some(status)) => status::status_view(shared, run, status),
        (_, None) => empty("There is no `status.json` among the run's files. Drop its whole folder."),
    };
    html!(<>{ heading(shared, run) }{ trouble(run) }{ content }</>)
}

fn heading(shared: &Shared, run: &Run) -> Html {
    let state = match (&run.contact, &run.status) {
        (Contact::Awaited, _) => "connecting",
        (Contact::Lost, _) if run.has_failed() => "failed",
        (Contact::Lost, _) => "no answer",
        (Contact::Ended(_), _) => "not connected",
        (Contact::Made, None) => "files",
        // Its last word was that it went on.
        (Contact::Made, Some(status)) if !run.source.is_live() && !status.is_over() && status.state != "failed" => {
            "unfinished"
        }
        (Contact::Made, Some(status)) => &status.state,
    };
    let (place, leave) = if run.source.is_live() { ("at", "Disconnect") } else { ("from", "Close") };
    html! {
        <div id="run" class="tools" data-state={state.to_owned()}>
            <p role="status"><strong>{ state }</strong>{ format!(" {place} ") }<code>{ run.source.name() }</code></p>
            <button id="leave-run" onclick={shared.on(|| Action::Watch(None))}>{ leave }</button>
        </div>
    }
}

fn trouble(run: &Run) -> Html {
    let since = run.status.as_ref().map(|status| format!("These figures are its last, of {}.", wall_time(status.now)));
    let text = match (&run.contact, since) {
        (Contact::Made, _)
            if run.source.is_live() && run.status.as_ref().is_some_and(|it| it.state == "recovering") =>
        {
            let text = "The run is restoring its sessions and catching up. Detections are delayed meanwhile.";
            return html!(<div id="recovering" class="banner"><p>{ text }</p></div>);
        }
        (Contact::Awaited | Contact::Made, _) => return Html::default(),
        (Contact::Lost, Some(since)) if run.has_failed() => {
            format!("The run has failed and ended; Status says why. {since}")
        }
        (Contact::Lost, Some(since)) => {
            format!("The run no longer answers. {since} Its `--out` folder has the rest.")
        }
        (Contact::Lost, None) => format!(
            "Nothing answers at that address yet, and the page keeps trying. A run on another computer needs an SSH \
             tunnel, and the browser may ask before it reaches the local network.{}",
            if gloo::utils::window().location().protocol().is_ok_and(|own| own == "https:") { SAFARI } else { "" }
        ),
        (Contact::Ended(reason), since) => format!("The run cannot be read: {reason}. {}", since.unwrap_or_default()),
    };
    html!(<div id="run-trouble" class="banner bad" role="alert">{ icon(icons::WARNING) }<p>{ with_code(&text) }</p></div>)
}

#[component]
fn Connect(shared: &Shared) -> Html {
    let (field, is_amiss) = (use_node_ref(), use_state(|| false));
    let (dispatch, typed, judge) = (shared.services.dispatch.clone(), field.clone(), is_amiss.setter());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        let source = typed.cast::<HtmlInputElement>().and_then(|field| glue::linked_run(&field.value()));
        judge.set(source.is_none());
        source.into_iter().for_each(|source| dispatch.emit(Action::Watch(Some(source))));
    };
    html! {
        <div id="connect" class="scroll sheets" tabindex="0" role="group" aria-label="Connect a run">
            <section>
                <h3>{ "Watch a run" }</h3>
                <p>{ "Deploy the bundle, or replay events on this computer at 10 times their pace:" }</p>
                <pre>{ "bundle/run local --events events --out out --speed 10" }</pre>
                <form class="actions bottom" {onsubmit}>
                    <label class="grow">
                        { "The link that it prints" }
                        <input id="link" ref={field} placeholder="http://127.0.0.1:7780/#token=…" autocomplete="off" spellcheck="false" aria-describedby="link-hint" aria-invalid={is_amiss.to_string()} />
                    </label>
                    <button class="primary">{ "Connect" }</button>
                </form>
                if *is_amiss {
                    <p id="link-hint" class="bad" role="alert">{ "That is no link. Paste the whole line that starts with \"status:\"." }</p>
                } else {
                    <p id="link-hint" class="hint">{ "The page only reads from the run, and does not store the token." }</p>
                }
            </section>
            <section>
                <h3>{ "Or open a finished one" }</h3>
                <div class="invitation">
                    <strong>{ icon(icons::IMPORT) }{ "Drop the run's folder" }</strong>
                    <span>{ "It is the one after --out, with status.json, stats.json and detections.jsonl." }</span>
                    <label class="button">{ "Choose a folder" }<input id="choose-run" class="unseen" type="file" webkitdirectory=true onchange={shared.take_chosen()} /></label>
                </div>
            </section>
        </div>
    }
}
