//! The command line's planning flags, as a form.

use std::fmt::Display;
use std::str::FromStr;

use cep_planner::allocate::{Effort, Model, Objective, Strategy};
use cep_planner::app::protocol::{Seed, Settings};
use yew::prelude::*;

use super::Shared;
use super::fields::{Choice, Field};
use crate::state::Action;

const SHARDS: [&str; 2] = ["allowed", "never"];

pub fn settings_form(shared: &Shared) -> Html {
    let now = shared.state.document.settings;
    let set = shared.services.dispatch.reform(Action::Set);
    let on_seed = shared.services.dispatch.reform(move |text: String| match Seed::try_from(text) {
        Ok(seed) => Action::Set(Settings { seed, ..now }),
        Err(_) => Action::Complain(format!("A seed is a whole number from 0. It stays {}.", now.seed.0)),
    });
    // Six digits are easy to copy to the command line.
    let on_draw = set.reform(move |_| Settings { seed: Seed(getrandom::u64().unwrap_or(0) % 1_000_000), ..now });
    html! {
        <div class="settings">
            { choice("Strategy", "Only search always keeps the limits. greedy is CEP-Wizard's.",
                Strategy::ALL, now.strategy, set.reform(move |strategy| Settings { strategy, ..now })) }
            { choice("Model", "engine predicts the share of a core in use. paper is CEP-Wizard's Eq. 1.",
                Model::ALL, now.model, set.reform(move |model| Settings { model, ..now })) }
            { choice("Objective", "Lower the busiest core's load, or the sum of all loads.",
                Objective::ALL, now.objective, set.reform(move |objective| Settings { objective, ..now })) }
            { choice("Effort", "How much work the search does.",
                Effort::ALL, now.effort, set.reform(move |effort| Settings { effort, ..now })) }
            { choice("Shards", "Whether a heavy handler may run as copies, each for some of the keys.",
                &SHARDS.map(String::from), SHARDS[usize::from(now.no_shards)].to_owned(), set.reform(move |chosen| Settings { no_shards: chosen == SHARDS[1], ..now })) }
            <div>
                <span>{ "Seed" }</span>
                <div id="seed" class="actions">
                    <Field label="Seed" value={String::from(now.seed)} epoch={shared.state.notices.len() as u32} onchange={on_seed} />
                    <button id="new-seed" onclick={on_draw}>{ "New seed" }</button>
                </div>
                <small>{ "The same files, settings and seed give the same plan." }</small>
            </div>
        </div>
    }
}

fn choice<T>(label: &'static str, hint: &'static str, all: &[T], current: T, set: Callback<T>) -> Html
where
    T: Display + FromStr + 'static,
{
    let options: Vec<AttrValue> = all.iter().map(|one| one.to_string().into()).collect();
    let onchange = move |text: String| text.parse().into_iter().for_each(|chosen| set.emit(chosen));
    html! {
        <div>
            <span>{ label }</span>
            <Choice id={label.to_lowercase()} {label} {options} value={current.to_string()} {onchange} />
            <small>{ hint }</small>
        </div>
    }
}
