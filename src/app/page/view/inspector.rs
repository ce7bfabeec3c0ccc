//! What is selected, and what can be tried with it.

use cep_planner::app::protocol::{Body, Detail, Excerpt, HandlerRow, Subject};
use cep_planner::edit::Edit;
use cep_planner::plan::{figure, load_text};
use yew::prelude::*;

use super::Shared;
use super::icons::{self, icon_button};
use super::load::parts;
use super::overview::overview;
use super::parts::{MOST_CHIPS, bar, chips, empty, fact, kind, labelled, more, name, with_code};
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
            // Another subject starts at the top.
            <div key={announcement.unwrap_or_default()} class="scroll" tabindex="0" role="group" aria-label="Details">{ content }</div>
        </aside>
    }
}

fn title(shared: &Shared, subject: &Subject, label: &str) -> Html {
    let place = shared.detail().and_then(|detail| detail.place.clone());
    html! {
        <div class="title">
            <small class="kind">{ kind(subject) }</small>
            <h2>{ label }</h2>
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
        Body::Machine { bases, handlers, shards, filters } => {
            machine(shared, detail, handlers, slices(bases, shards, filters))
        }
    };
    html!(<>{ title(shared, &detail.subject, label) }{ body }</>)
}

fn stream(shared: &Shared, detail: &Detail, rate: f64, readers: &Excerpt<String>) -> Html {
    let stream = detail.subject.name();
    let scale = |id: &'static str, verb: &str, factor| {
        let edit = Edit::ScaleRate { stream: Some(stream.to_owned()), factor };
        let label = format!("{} the rate of {stream}", verb.to_lowercase());
        html!(<button {id} onclick={shared.what_if(edit, label)}>{ format!("{verb} the rate") }</button>)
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
                <ul class="names">for rule in &readers.items { <li>{ name(shared, Subject::Rule(rule.clone())) }</li> }</ul>
                { more(readers.left_out()) }
            </section>
        </>
    }
}

/// Which bases a machine has sessions of, and which of its streams' events it is sent.
fn slices(bases: &Excerpt<String>, shards: &Excerpt<String>, filters: &Excerpt<(String, String)>) -> Html {
    let shard = |text: &String| html!(<p>{ with_code(text) }</p>);
    let filter = |(stream, filter): &(String, String)| html!(<p>{ stream }{ " where " }<code>{ filter }</code></p>);
    html! {
        <>
            if bases.total > 0 {
                { fact("Bases", html!(<div id="own-bases">{ bases.items.join(", ") }{ more(bases.left_out()) }</div>)) }
            }
            if filters.total > 0 {
                { fact("Only", html!(<div id="filters">{ for filters.items.iter().map(filter) }{ more(filters.left_out()) }</div>)) }
            }
            if shards.total > 0 {
                { fact("Shards", html!(<div id="own-shards">{ for shards.items.iter().map(shard) }{ more(shards.left_out()) }</div>)) }
            }
        </>
    }
}

fn machine(shared: &Shared, detail: &Detail, handlers: &Excerpt<HandlerRow>, slices: Html) -> Html {
    let Some(plan) = &shared.state.results.plan else { return Html::default() };
    let (machines, model) = (&plan.machines, plan.settings.model);
    let Some(machine) = machines.iter().find(|one| one.name == detail.subject.name()) else { return Html::default() };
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
                <p class="hint">{ if handlers.total == 0 { "This plan leaves the machine idle." } else { "Drag one to a machine in the graph, or select it for what a move costs." } }</p>
                <ul id="handlers" class="names">{ for handlers.items.iter().map(entry) }</ul>
                { more(handlers.left_out()) }
            </section>
        </>
    }
}
