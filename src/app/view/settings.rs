//! The command line's planning flags, as a form.

use std::fmt::Display;
use std::str::FromStr;

use web_sys::{HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::Shared;
use crate::allocate::{Effort, Model, Objective, Strategy};
use crate::app::protocol::Settings;
use crate::app::state::Action;

#[component]
pub fn SettingsForm(shared: &Shared) -> Html {
    let now = shared.state.settings;
    let set = shared.dispatch.reform(Action::Set);
    let field = use_node_ref();
    let shown = field.clone();
    // Not the `value` attribute, with which each report of progress would undo what is being typed.
    use_effect_with(now.seed, move |seed| {
        shown.cast::<HtmlInputElement>().inspect(|field| field.set_value(&seed.to_string()));
    });
    let on_seed = set.filter_reform(move |event: Event| {
        let input = event.target_unchecked_into::<HtmlInputElement>();
        let seed = input.value().trim().parse().ok();
        if seed.is_none() {
            input.set_value(&now.seed.to_string());
        }
        seed.map(|seed| Settings { seed, ..now })
    });
    // Six digits are easy to copy to the command line.
    let on_draw = set.filter_reform(move |_: MouseEvent| {
        getrandom::u64().ok().map(|drawn| Settings { seed: drawn % 1_000_000, ..now })
    });
    html! {
        <div class="settings">
            { choice("Strategy", "How handlers are placed. greedy is CEP-Wizard's; search is the only one that always keeps the limits.",
                Strategy::ALL, now.strategy, set.reform(move |strategy| Settings { strategy, ..now })) }
            { choice("Model", "engine predicts the share of a core that is used; paper is CEP-Wizard's Eq. 1.",
                Model::ALL, now.model, set.reform(move |model| Settings { model, ..now })) }
            { choice("Objective", "What the search lowers: the busiest core's load, or the sum of all loads.",
                Objective::ALL, now.objective, set.reform(move |objective| Settings { objective, ..now })) }
            { choice("Effort", "How much work the search does.",
                Effort::ALL, now.effort, set.reform(move |effort| Settings { effort, ..now })) }
            <label title="A whole number. The same files, settings and seed give the same plan.">
                { "Seed" }
                <input id="seed" ref={field} inputmode="numeric" onchange={move |event| _ = on_seed.emit(event)} />
            </label>
            <button id="new-seed" onclick={move |event| _ = on_draw.emit(event)}>{ "New seed" }</button>
        </div>
    }
}

fn choice<T>(label: &'static str, hint: &'static str, all: &[T], current: T, set: Callback<T>) -> Html
where
    T: Copy + PartialEq + Display + FromStr + 'static,
{
    let onchange = move |event: Event| {
        if let Ok(chosen) = event.target_unchecked_into::<HtmlSelectElement>().value().parse() {
            set.emit(chosen);
        }
    };
    html! {
        <label title={hint}>
            { label }
            <select id={label.to_lowercase()} autocomplete="off" {onchange}>
                for one in all {
                    <option value={one.to_string()} selected={*one == current}>{ one.to_string() }</option>
                }
            </select>
        </label>
    }
}
