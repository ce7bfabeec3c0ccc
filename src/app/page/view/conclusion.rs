//! The answer in plain words, what the planner is doing, and its settings.

use cep_planner::app::protocol::{Amendment, Request, Stage};
use gloo::events::EventListener;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::Element;
use yew::prelude::*;

use super::Shared;
use super::icons::{self, icon};
use super::parts::{all_in, with_code};
use super::settings::settings_form;
use super::words::{count, duration};
use crate::state::{Action, Activity, State};

#[component]
pub fn Conclusion(shared: &Shared) -> Html {
    let (state, shows_settings) = (&shared.state, use_state(|| false));
    let (is_whole, is_cut, words) = (use_state(|| false), use_state_eq(|| false), use_node_ref());
    let (key, text) = status(state);
    let (headline, rest) = sentences(state, key == "refused");
    let (measured, judge) = (words.clone(), is_cut.setter());
    use_effect_with((headline.clone(), rest.clone(), *is_whole), move |_| {
        let measure = move || {
            let is_cut = |part: Element| part.scroll_height() > part.client_height() + 1;
            judge.set(measured.cast::<Element>().is_some_and(|words| all_in(&words, "h2, p").any(is_cut)));
        };
        // Measuring now would lay the whole page out within the task that has just changed it.
        let _ = gloo::utils::window().request_animation_frame(Closure::once_into_js(measure.clone()).unchecked_ref());
        let listener = EventListener::new(&gloo::utils::window(), "resize", move |_| measure());
        || drop(listener)
    });
    let (link, toggled) = (shared.services.link.clone(), shows_settings.clone());
    let is_unfinished = state.results.comparison.is_none() || state.is_stale(&state.results.comparison);
    html! {
        <section id="conclusion" aria-label="Conclusion">
            <div class={classes!("words", is_whole.then_some("whole"))} ref={words}>
                <h2>{ with_code(&headline) }</h2>
                <p>{ with_code(&rest) }</p>
                if *is_whole || *is_cut {
                    <button id="more" class="link" aria-expanded={is_whole.to_string()} onclick={let is_whole = is_whole.clone(); move |_| is_whole.set(!*is_whole)}>
                        { if *is_whole { "Less" } else { "More" } }
                    </button>
                }
            </div>
            <div id="status" data-state={key}>
                <p role="status">{ text }</p>
                if let Activity::Working(Stage::Planning | Stage::Sizing | Stage::Comparing, share) = state.activity {
                    <progress value={share.to_string()} aria-label="Progress" />
                    <button id="cancel" onclick={move |_| link.send(&Request::Cancel)}>{ "Cancel" }</button>
                } else if key == "failed" || (state.downloadable().is_some() && is_unfinished) {
                    <button id="again" onclick={shared.on(|| Action::PlanAgain)}>{ "Plan again" }</button>
                }
                <button id="show-settings" aria-expanded={shows_settings.to_string()} onclick={move |_| toggled.set(!*toggled)}>
                    { icon(icons::SLIDERS) }{ "Settings" }
                </button>
            </div>
            if *shows_settings {
                { settings_form(shared) }
            }
        </section>
    }
}

/// How many machines it takes comes first, once that is known.
fn sentences(state: &State, is_refused: bool) -> (String, String) {
    let results = &state.results;
    let capacity = results.capacity.as_ref().filter(|_| !is_refused || !state.is_stale(&results.capacity));
    // The plan's own conclusion says so if one machine is enough.
    let verdict = capacity.filter(|capacity| capacity.fewest != Some(1)).map(|capacity| &capacity.verdict);
    if is_refused {
        let reading = results.reading.as_deref();
        let first = reading.and_then(|reading| reading.messages.items.first()).map_or("", |first| &first.text);
        let errors = count(reading.map_or(0, |reading| reading.errors), "error");
        let headline = format!("These files have no plan yet: {errors} to mend.");
        return (headline, format!("The first: {first}. {}", verdict.map_or("", String::as_str)));
    }
    if matches!(state.activity, Activity::Failed(_)) && (results.plan.is_none() || state.is_stale(&results.plan)) {
        let rest = "Your files are as you left them, and can be edited and exported. Any change tries again.";
        return ("The planner has crashed before it had a plan.".to_owned(), rest.to_owned());
    }
    let plan = results.plan.as_ref().map_or(&[][..], |plan| &plan.conclusion);
    let mut sentences = verdict.into_iter().chain(plan).flat_map(|text| text.split_inclusive(". ")).map(str::trim);
    (sentences.next().unwrap_or("Reading the project…").to_owned(), sentences.collect::<Vec<_>>().join(" "))
}

fn status(state: &State) -> (&'static str, String) {
    let planned = if state.downloadable().is_some() { "Planned. " } else { "" };
    match (&state.activity, state.amendments.first(), state.downloadable()) {
        _ if state.expected > 0 => ("reading", "Importing…".into()),
        (_, Some((Amendment::Infer(..), _)), _) => ("reading", "Measuring the sample…".into()),
        (Activity::Failed(reason), None, _) => ("failed", format!("The planner stopped: {reason}.")),
        (Activity::Changed { .. } | Activity::Working(Stage::Reading, _), ..) | (_, Some(_), _) => {
            ("reading", "Reading…".into())
        }
        (Activity::Working(Stage::Planning, _), ..) => ("planning", "Searching…".into()),
        (Activity::Working(Stage::Sizing, _), ..) => ("sizing", format!("{planned}Sizing…")),
        (Activity::Working(Stage::Comparing, _), ..) => ("comparing", format!("{planned}Comparing…")),
        (Activity::Idle, _, None) => ("refused", "No plan".into()),
        (Activity::Idle, _, Some(ending)) if ending.is_cut_short => {
            ("cancelled", format!("Cancelled: the best plan after {}", duration(ending.seconds)))
        }
        (Activity::Idle, _, Some(ending)) => ("planned", format!("Planned in {}", duration(ending.seconds))),
    }
}
