//! The plan: its settings, its figures against the baseline's, and the stream rule graph of either.

use yew::prelude::*;

use super::Shared;
use super::graph::Graph;
use super::rules::machine_rules;
use super::settings::SettingsForm;
use super::status::Status;
use super::words::rough_percent;
use crate::app::protocol::{Drawing, Settings};
use crate::app::state::Action;
use crate::plan::{figure, load_text};

#[component]
pub fn PlanPart(shared: &Shared) -> Html {
    let state = &shared.state;
    html! {
        <section id="plan" class="card" aria-labelledby="plan-title">
            <div class="heading">
                <h2 id="plan-title"><span class="step">{ "2" }</span>{ "Plan" }</h2>
                <Status ..shared.clone() />
            </div>
            <SettingsForm ..shared.clone() />
            if let Some((proposed, baseline)) = state.proposed.as_ref().zip(state.baseline.as_ref()) {
                <div id="result" class={classes!("result", state.is_stale(proposed).then_some("stale"))}>
                    { figures(&proposed.value, &baseline.value) }
                    <div class="tabs" role="group" aria-label="Plans">
                        { tab(shared, false, &proposed.value) }
                        { tab(shared, true, &baseline.value) }
                        if state.is_stale(proposed) {
                            <span class="badge">{ "stale" }</span>
                        }
                    </div>
                    { picture(shared, if state.shows_baseline { &baseline.value } else { &proposed.value }) }
                </div>
            } else {
                <p class="empty">{ "The stream rule graph appears here once there is a plan." }</p>
            }
        </section>
    }
}

fn figures(plan: &Drawing, baseline: &Drawing) -> Html {
    let Settings { model, objective, .. } = plan.settings;
    let (plan, baseline) = (plan.figures, baseline.figures);
    let (gap, bound) = if plan.optimal {
        ("Optimal".to_owned(), format!("no plan has a lower {objective}"))
    } else {
        (rough_percent(plan.gap), format!("no {objective} is below {}", load_text(model, plan.bound)))
    };
    let (replication, eq1) = (against(plan.replication, baseline.replication), against(plan.eq1, baseline.eq1));
    html! {
        <dl class="figures">
            { tile("replication", "Replication", "How many cores receive an event, on average.", figure(plan.replication), replication) }
            { tile("peak", "Busiest core", "The largest predicted load of a core.", load_text(model, plan.peak), against(plan.peak, baseline.peak)) }
            { tile("eq1", "Eq. 1 cost", "CEP-Wizard's cost: each core's input rate times its conditions, summed.", figure(plan.eq1), eq1) }
            { tile("gap", "Gap to the bound", "The most that a better plan could still save.", gap, bound) }
        </dl>
    }
}

fn against(value: f64, baseline: f64) -> String {
    let change = if baseline > 0.0 { value / baseline - 1.0 } else { 0.0 };
    match change {
        ..-0.0005 => format!("{} below round-robin", rough_percent(-change)),
        0.0005.. => format!("{} above round-robin", rough_percent(change)),
        _ => "the same as round-robin".to_owned(),
    }
}

fn tile(id: &'static str, name: &'static str, hint: &'static str, value: String, remark: String) -> Html {
    html! {
        <div {id} title={hint}>
            <dt>{ name }</dt>
            <dd class="value">{ value }</dd>
            <dd>{ remark }</dd>
        </div>
    }
}

fn tab(shared: &Shared, is_baseline: bool, plan: &Drawing) -> Html {
    let (id, name) = if is_baseline { ("baseline", "Baseline") } else { ("proposed", "Proposed") };
    html! {
        <button
            {id}
            aria-pressed={(shared.state.shows_baseline == is_baseline).to_string()}
            onclick={shared.on(move || Action::ShowBaseline(is_baseline))}
        >
            { name }
            <small>{ plan.settings.strategy.name() }</small>
        </button>
    }
}

fn picture(shared: &Shared, plan: &Drawing) -> Html {
    let selected = shared.state.machine.filter(|&machine| machine < plan.machines.len());
    html! {
        <>
            if !plan.limits_broken.is_empty() {
                <p class="broken">{ format!("This plan breaks limits: {}.", plan.limits_broken.join("; ")) }</p>
            }
            <div class="picture">
                <Graph svg={plan.svg.clone()} {selected} dispatch={shared.dispatch.clone()} />
                { machine_rules(shared, plan, selected) }
            </div>
        </>
    }
}
