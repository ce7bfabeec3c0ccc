//! What the inspector shows while nothing is selected: the plan's figures, what it assumed, and what to try.

use cep_planner::app::protocol::{Subject, Summary};
use cep_planner::edit::Edit;
use cep_planner::plan::{Figures, figure, load_text};
use yew::prelude::*;

use super::Shared;
use super::icons::{self, icon};
use super::parts::{MOST_CHIPS, chips, with_code};
use super::words::{against, count, rough_percent};
use crate::state::{Action, Dialog, InputView};

pub fn overview(shared: &Shared) -> Html {
    let (state, plan) = (&shared.state, shared.state.results.plan.as_deref());
    let counts = state.results.reading.as_ref().map(|reading| {
        let streams = count(reading.tables.streams.len(), "stream");
        format!("{} in {}, {streams}", count(reading.rules, "rule"), count(reading.handlers, "handler"))
    });
    html! {
        <>
            <div class="title">
                <h2>{ if state.shows_baseline() { "The proposed plan at a glance" } else { "The plan at a glance" } }</h2>
                <p>{ counts }</p>
            </div>
            { plan.map(tiles).unwrap_or_default() }
            if let Some(plan) = plan.filter(|plan| !plan.shards.is_empty()) {
                <section id="shards">for group in &plan.shards { <p class="hint">{ with_code(group) }</p> }</section>
            }
            if state.header.example.is_some() || plan.is_none() {
                <section>
                    <button class="invitation" onclick={shared.on(|| Action::Ask(Some(Dialog::Import("".into()))))}>
                        <strong>{ icon(icons::IMPORT) }{ "Plan your own rules" }</strong>
                        <span>{ "Drop .drl files and a sample of events anywhere. Nothing leaves this computer." }</span>
                    </button>
                    if state.header.example.is_some() {
                        <p class="hint">{ "This is an example: its rates and events are generated, not measured." }</p>
                    }
                </section>
            }
            if let Some(plan) = plan {
                { assumptions(shared, plan) }
                { what_if(shared, plan) }
            }
        </>
    }
}

fn tiles(plan: &Summary) -> Html {
    let (model, objective, figures) = (plan.settings.model, plan.settings.objective, &plan.figures);
    let tile = |id: &'static str, name: &'static str, hint: &'static str, value: String, remark: String| html!(<div {id} title={hint}><dt>{ name }</dt><dd class="value">{ value }</dd><dd>{ remark }</dd></div>);
    let versus = |pick: fn(&Figures) -> f64| match plan.baseline.map(|baseline| against(pick(figures), pick(&baseline)))
    {
        Some(verdict) if verdict == "the same" => "the same as round-robin".to_owned(),
        verdict => verdict.map(|verdict| format!("{verdict} than round-robin")).unwrap_or_default(),
    };
    let (gap, bound) = if figures.optimal {
        ("Optimal".to_owned(), format!("no plan has a lower {objective}"))
    } else {
        (rough_percent(figures.gap), format!("no {objective} is below {}", load_text(model, figures.bound)))
    };
    html! {
        <dl class="tiles">
            { tile("peak", "Rules on the busiest core", "The largest predicted load of a core, without readers and the sink.", load_text(model, figures.peak), versus(|figures| figures.peak)) }
            { tile("replication", "Replication", "How many cores receive an event, on average.", figure(figures.replication), versus(|figures| figures.replication)) }
            { tile("eq1", "Eq. 1 cost", "CEP-Wizard's cost: each core's input rate times its conditions, summed.", figure(figures.eq1), versus(|figures| figures.eq1)) }
            { tile("gap", "Gap to the bound", "The most that a better plan could still save.", gap, bound) }
        </dl>
    }
}

fn assumptions(shared: &Shared, plan: &Summary) -> Html {
    html! {
        if !plan.assumptions.is_empty() {
            <section id="assumptions">
                <h3>{ "What it assumed" }</h3>
                <ul class="points">for one in &plan.assumptions { <li>{ with_code(one) }</li> }</ul>
                <div class="actions">
                    <button class="small" onclick={shared.on(|| Action::ShowInput(InputView::Streams))}>{ "Edit streams" }</button>
                    <button class="small" onclick={shared.on(|| Action::ShowInput(InputView::Machines))}>{ "Edit machines" }</button>
                </div>
            </section>
        }
    }
}

fn what_if(shared: &Shared, plan: &Summary) -> Html {
    let machines: Vec<String> = plan.machines.iter().map(|machine| machine.name.clone()).collect();
    let scale = |factor: u16| {
        let (edit, label) = (Edit::ScaleRate { stream: None, factor: factor.into() }, format!("every rate × {factor}"));
        html!(<button class="small repeats" data-factor={factor.to_string()} aria-label={label.clone()} onclick={shared.what_if(edit, label)}>{ format!("× {factor}") }</button>)
    };
    html! {
        <section>
            <h3>{ "What if" }</h3>
            <div class="actions">
                { "Every rate" }
                { for [2, 10, 1000].map(scale) }
            </div>
            <div class="actions">
                { chips(shared, &machines, Subject::Machine, MOST_CHIPS) }
                <button id="one-more" class="small repeats" onclick={shared.what_if(Edit::AddMachine, "add a machine".to_owned())}>{ "Add a machine" }</button>
            </div>
            <p class="hint">{ "Select a machine, a stream or a rule to remove, double or move it." }</p>
        </section>
    }
}
