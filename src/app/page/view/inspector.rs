//! What is selected, and what can be tried with it.

use cep_planner::app::protocol::{Body, Detail, Excerpt, HandlerRow, Subject};
use cep_planner::edit::Edit;
use cep_planner::plan::insight::MachineLoad;
use cep_planner::plan::{figure, load_text};
use yew::prelude::*;

use super::Shared;
use super::icons::{self, icon_button};
use super::load::parts;
use super::overview::overview;
use super::parts::{MOST_CHIPS, bar, chips, empty, fact, kind, labelled, name, stale_badge, with_code};
use super::rule::rule_detail;
use super::words::count;
use crate::state::Action;

pub fn inspector(shared: &Shared) -> Html {
    let state = &shared.state;
    let content = match (&state.selection, shared.detail.as_deref()) {
        (Some(_), Some(Some(detail))) => selected(shared, detail),
        (Some(subject), Some(None)) => {
            html!(<>{ title(shared, subject, subject.name()) }{ empty("It is not in this project's plan.") }</>)
        }
        _ => overview(shared),
    };
    let subject = shared.detail().map(|detail| &detail.subject);
    let announcement = subject.map(|subject| format!("Selected: {} {}", kind(subject), subject.name()));
    html! {
        <aside id="inspector" class={classes!("pane", state.is_stale(&state.results.plan).then_some("stale"))} aria-label="Details">
            <p key="announcement" class="unseen" role="status">{ announcement.clone() }</p>
            <div key="corner" class="corner">{ state.is_stale(&state.results.plan).then(stale_badge) }</div>
            // Another subject starts at the top.
            <div key={announcement.unwrap_or_default()} id="details" class="scroll" tabindex="0" role="group" aria-label="Details">{ content }</div>
        </aside>
    }
}

fn title(shared: &Shared, subject: &Subject, label: &str) -> Html {
    let place = shared.detail().and_then(|detail| detail.place.clone());
    html! {
        <div class="title">
            <small class="kind">{ kind(subject) }</small>
            <h2>{ label }</h2>
            if shared.detail().is_some_and(|detail| detail.is_baseline) {
                <p id="of-baseline">{ "As round-robin would place it" }</p>
            }
            if let Some(place) = place {
                <button class="link place" onclick={let to = place.clone(); shared.on(move || Action::Jump(to.clone()))}>
                    { format!("{}:{}", place.file, place.line) }
                </button>
            }
            { icon_button("close", icons::CLOSE, "Clear the selection", Some(shared.on(|| Action::Select(None)))) }
        </div>
    }
}

fn selected(shared: &Shared, detail: &Detail) -> Html {
    let label = match (&detail.subject, &detail.body) {
        (Subject::Handler(_), Body::Rule(_, handler)) => &handler.name,
        (subject, _) => subject.name(),
    };
    let body = match &detail.body {
        Body::Rule(rule, handler) => rule_detail(shared, detail, rule, handler),
        Body::Stream { rate, readers } => stream(shared, detail, *rate, readers),
        Body::Machine { load, bases, handlers, shards, filters } => {
            machine(shared, detail, load, handlers, slices(shared, bases, shards, filters))
        }
    };
    html!(<>{ title(shared, &detail.subject, label) }{ body }</>)
}

fn stream(shared: &Shared, detail: &Detail, rate: f64, readers: &Excerpt<String>) -> Html {
    let stream = detail.subject.name();
    let scale = |id: &'static str, verb: &str, factor| {
        let edit = Edit::ScaleRate { stream: Some(stream.to_owned()), factor };
        let label = format!("{} the rate of {stream}", verb.to_lowercase());
        html!(<button {id} class="repeats" onclick={shared.what_if(edit, label)}>{ format!("{verb} the rate") }</button>)
    };
    let machines = chips(shared, &detail.machines, Subject::Machine, MOST_CHIPS);
    html! {
        <>
            <section>
                <dl class="facts">
                    { fact("Rate", format!("{} event{} a second", figure(rate), if rate == 1.0 { "" } else { "s" }).into()) }
                    { fact("Sent to", if detail.machines.is_empty() { "no machine".into() } else { machines }) }
                </dl>
                <div class="actions">{ scale("double", "Double", 2.0) }{ scale("halve", "Halve", 0.5) }</div>
            </section>
            <section>
                <h3>{ format!("Read by {}", count(readers.total, "rule")) }</h3>
                <ul class="names">{ shared.items("readers", readers, |rule| html!(<li>{ name(shared, Subject::Rule(rule.clone())) }</li>)) }</ul>
                { shared.more_of("readers", readers) }
            </section>
        </>
    }
}

/// Which bases a machine has sessions of, and which of its streams' events it is sent.
fn slices(
    shared: &Shared,
    bases: &Excerpt<String>,
    shards: &Excerpt<String>,
    filters: &Excerpt<(String, String)>,
) -> Html {
    let shard = |text: &String| html!(<p>{ with_code(text) }</p>);
    let filter = |(stream, filter): &(String, String)| html!(<p>{ stream }{ " where " }<code>{ filter }</code></p>);
    html! {
        <>
            if bases.total > 0 {
                { fact("Bases", html!(<div id="own-bases">{ shared.items("own bases", bases, |base| html!(<p>{ base }</p>)) }{ shared.more_of("own bases", bases) }</div>)) }
            }
            if filters.total > 0 {
                { fact("Only", html!(<div id="filters">{ shared.items("filters", filters, filter) }{ shared.more_of("filters", filters) }</div>)) }
            }
            if shards.total > 0 {
                { fact("Shards", html!(<div id="own-shards">{ shared.items("shards", shards, shard) }{ shared.more_of("shards", shards) }</div>)) }
            }
        </>
    }
}

fn machine(
    shared: &Shared,
    detail: &Detail,
    machine: &MachineLoad,
    handlers: &Excerpt<HandlerRow>,
    slices: Html,
) -> Html {
    let Some(plan) = &shared.state.results.plan else { return Html::default() };
    let (machines, model) = (&plan.machines, plan.settings.model);
    let load = machine.delivery + machine.matching;
    let share = |part: f64| if load > 0.0 { part / load } else { 0.0 };
    let split = html! {
        <>
            { format!("{} on its busiest core", load_text(model, load)) }
            <div class="track">{ bar("delivery", share(machine.delivery)) }{ bar("matching", share(machine.matching)) }</div>
            <small>{ parts(machine, model) }</small>
        </>
    };
    let remove =
        shared.what_if(Edit::RemoveMachine { machine: machine.name.clone() }, format!("remove {}", machine.name));
    let entry = |handler: &HandlerRow| match handler.rules {
        1 => html!(<li>{ name(shared, Subject::Rule(handler.first_rule.clone())) }</li>),
        rules => html! {
            <li>{ labelled(shared, &handler.name, Subject::Handler(handler.first_rule.clone())) }<small>{ format!("{rules} tied") }</small></li>
        },
    };
    html! {
        <>
            <section>
                <dl class="facts">
                    { fact("Load", split) }
                    { fact("Memory", (&machine.memory).into()) }
                    { fact("Streams", if detail.streams.is_empty() { "none".into() } else { chips(shared, &detail.streams, Subject::Stream, MOST_CHIPS) }) }
                    { slices }
                </dl>
                <div class="actions"><button id="remove-machine" disabled={machines.len() == 1} onclick={remove}>{ "Remove this machine" }</button></div>
            </section>
            <section>
                <h3>{ format!("{} in {}", count(machine.rules, "rule"), count(handlers.total, "handler")) }</h3>
                <p class="hint">{ if handlers.total == 0 { "This plan leaves the machine idle." } else if detail.is_baseline { "Only the proposed plan can be changed by hand." } else { "Drag one to a machine in the graph, or select it for what a move costs." } }</p>
                <ul id="handlers" class="names">{ shared.items("handlers", handlers, entry) }</ul>
                { shared.more_of("handlers", handlers) }
            </section>
        </>
    }
}
