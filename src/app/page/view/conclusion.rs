//! The answer in plain words, what the planner is doing, and its settings.

use cep_planner::app::protocol::{Amendment, Request, Stage};
use cep_planner::plan::insight::Answer;
use cep_planner::plan::{percent, roughly};
use gloo::events::EventListener;
use wasm_bindgen::JsCast;
use wasm_bindgen::closure::Closure;
use web_sys::Element;
use yew::prelude::*;

use super::Shared;
use super::icons::{self, icon};
use super::parts::{all_in, stale_badge, tile, with_code, with_links};
use super::settings::settings_form;
use super::words::{count, duration};
use crate::state::{Action, Activity, State};

#[component]
pub fn Conclusion(shared: &Shared) -> Html {
    let (state, shows_settings) = (&shared.state, use_state(|| false));
    let (is_whole, is_cut, words) = (use_state(|| false), use_state_eq(|| false), use_node_ref());
    let (key, text) = status(state);
    let trouble = trouble(state, key == "refused");
    let answer = state.results.plan.as_ref().map(|plan| &plan.answer).filter(|_| trouble.is_none());
    let said = answer.map(|answer| {
        (answer.verdict.clone(), answer.warnings.iter().chain(&answer.limit).cloned().collect::<Vec<_>>().join(" "))
    });
    let (headline, rest) = trouble.or(said).unwrap_or_else(|| ("Reading the project…".to_owned(), String::new()));
    let next = answer.map(|answer| answer.next.clone());
    let (measured, judge) = (words.clone(), is_cut.setter());
    use_effect_with((headline.clone(), rest.clone(), next.clone(), *is_whole), move |_| {
        let measure = move || {
            let is_cut = |part: Element| part.scroll_height() > part.client_height() + 1;
            judge.set(measured.cast::<Element>().is_some_and(|words| all_in(&words, "h2, .words p").any(is_cut)));
        };
        // Measuring now would lay the whole page out within the task that has just changed it.
        let _ = gloo::utils::window().request_animation_frame(Closure::once_into_js(measure.clone()).unchecked_ref());
        let listener = EventListener::new(&gloo::utils::window(), "resize", move |_| measure());
        || drop(listener)
    });
    let (link, toggled) = (shared.services.link.clone(), shows_settings.clone());
    let is_unfinished = state.results.comparison.is_none() || state.is_stale(&state.results.comparison);
    html! {
        <section id="conclusion" class={classes!(is_whole.then_some("whole"))} ref={words} aria-label="Conclusion">
            <div class="headline">
                <h2>{ with_code(&headline) }</h2>
                if answer.is_some() && state.is_stale(&state.results.plan) {
                    { stale_badge() }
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
            { answer.map(|answer| figures(state, answer)).unwrap_or_default() }
            <div class="words">
                <p id="limit">{ with_links(shared, &rest) }</p>
                <p id="next">{ next.as_deref().map(with_code) }</p>
                if *is_whole || *is_cut {
                    <button id="more" class="link" aria-expanded={is_whole.to_string()} onclick={let is_whole = is_whole.clone(); move |_| is_whole.set(!*is_whole)}>
                        { if *is_whole { "Less" } else { "More" } }
                    </button>
                }
            </div>
            if *shows_settings {
                { settings_form(shared) }
            }
        </section>
    }
}

fn figures(state: &State, answer: &Answer) -> Html {
    let rate = |rate: Option<f64>| rate.map_or_else(|| "–".to_owned(), roughly);
    // An earlier figure would stand beside a plan that it is not of.
    let sized = state.results.capacity.as_ref().filter(|_| !state.is_stale(&state.results.capacity));
    let (fewest, remark) = match sized.map(|sized| (sized.fewest, sized.target)) {
        Some((Some(fewest), target)) => (count(fewest, "machine"), format!("to stay under {} load", percent(target))),
        Some((None, _)) => ("none found".to_owned(), "Load says why".to_owned()),
        None if matches!(state.activity, Activity::Idle | Activity::Failed(_)) => {
            ("–".to_owned(), "not sized".to_owned())
        }
        None => ("…".to_owned(), "being sized".to_owned()),
    };
    html! {
        <dl class="answer">
            { tile("one-machine", "One machine sustains", rate(answer.one_machine), "events a second".to_owned()) }
            { tile("sustained", "This plan sustains", rate(answer.plan), format!("on {}", count(answer.machines, "machine"))) }
            { tile("fewest", "It takes", fewest, remark) }
        </dl>
    }
}

/// A headline and the rest, if there is no plan of the files as they are.
fn trouble(state: &State, is_refused: bool) -> Option<(String, String)> {
    let results = &state.results;
    if is_refused {
        let reading = results.reading.as_deref();
        let first = reading.and_then(|reading| reading.messages.items.first()).map_or("", |first| &first.text);
        let errors = count(reading.map_or(0, |reading| reading.errors), "error");
        let sized =
            results.capacity.as_ref().filter(|sized| sized.fewest != Some(1) && !state.is_stale(&results.capacity));
        let rest = format!("The first: {first}. {}", sized.map_or("", |sized| &sized.verdict));
        return Some((format!("These files have no plan yet: {errors} to mend."), rest));
    }
    let rest = "Your files are as you left them, and can be edited and exported. Any change tries again.";
    let has_crashed =
        matches!(state.activity, Activity::Failed(_)) && (results.plan.is_none() || state.is_stale(&results.plan));
    has_crashed.then(|| ("The planner has crashed before it had a plan.".to_owned(), rest.to_owned()))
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
