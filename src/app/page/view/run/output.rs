//! A run's latest detections and outputs, by rule or machine. Each opens to its facts or its value.

use std::rc::Rc;

use cep_planner::app::protocol::Subject;
use yew::prelude::*;

use crate::hooks::use_async;
use crate::run::{Detection, Fact, Filter, Latest, Run, detections};
use crate::view::Shared;
use crate::view::fields::Choice;
use crate::view::icons::{self, icon};
use crate::view::parts::{empty, labelled};
use crate::view::words::{count, event_time, whole};

#[component]
pub fn OutputView(shared: &Shared) -> Html {
    let run = shared.state.run.as_ref().expect("the view needs a run");
    let (filter, opened) = (use_state_eq(Filter::default), use_state(|| None::<u64>));
    // The total at which the list was stopped, so that it does not move under the reader.
    let paused = use_state_eq(|| None::<f64>);
    let total = run.status.as_ref().map(|status| status.detections);
    let follower = filter.setter();
    use_effect_with(shared.state.selection.clone(), move |selection| {
        follower.set(match selection.clone() {
            Some(Subject::Rule(rule)) => Filter { rule, ..Filter::default() },
            Some(Subject::Machine(machine)) => Filter { machine, ..Filter::default() },
            _ => Filter::default(),
        });
    });
    // It asks again whenever the total changes. An earlier answer stays meanwhile, unless its filter is another.
    let id = run.status.as_ref().map(|status| status.run.clone());
    let question = (run.source.clone(), (*filter).clone(), paused.or(total), id);
    let answer = use_async(Some(question), |(source, filter, ..)| async move {
        (Rc::new(detections(&source, &filter).await), filter)
    });
    let answer = answer.filter(|(_, asked)| *asked == *filter).map(|(latest, _)| latest);

    let has_outputs = use_mut_ref(|| false);
    *has_outputs.borrow_mut() |= matches!(answer.as_deref(), Some(Ok(latest)) if latest.has_outputs);

    let entry = |detection: &Detection| {
        let (number, is_open) = (detection.number, *opened == Some(detection.number));
        let (opener, pauser, stop) = (opened.setter(), paused.setter(), paused.or(total));
        let onclick = move |_| {
            opener.set((!is_open).then_some(number));
            pauser.set(stop);
        };
        html! {
            <li key={number}>
                <button aria-expanded={is_open.to_string()} {onclick}>
                    { icon(if is_open { icons::DOWN } else { icons::RIGHT }) }
                    <time>{ event_time(detection.time) }</time>
                    <strong>{ &detection.rule }</strong>
                    if let Some(output) = &detection.output {
                        <span class="output">{ format!("→ {}", output.rsplit('.').next().unwrap_or(output)) }</span>
                    }
                    <small>{ &detection.machine }</small>
                </button>
                if is_open {
                    { facts(shared, detection) }
                }
            </li>
        }
    };
    let list = match answer.as_deref() {
        None => empty("Looking for detections…"),
        Some(Err(reason)) => empty(&format!("The detections cannot be read: {reason}.")),
        Some(Ok(latest)) if latest.items.is_empty() && *filter == Filter::default() => {
            empty("No rule has fired so far.")
        }
        Some(Ok(latest)) if latest.items.is_empty() => empty("Nothing that was kept fits the filter."),
        Some(Ok(latest)) => html!(<ul id="detections">{ for latest.items.iter().map(entry) }</ul>),
    };
    let (pauser, next) = (paused.setter(), total.filter(|_| paused.is_none()));
    html! {
        <>
            <div class="tools">
                { filters(run, &filter, *has_outputs.borrow()) }
                if run.source.is_live() {
                    <button id="pause" onclick={move |_| pauser.set(next)}>{ if paused.is_some() { "Resume" } else { "Pause" } }</button>
                }
            </div>
            <div class="scroll" tabindex="0" role="group" aria-label="Detections">{ list }</div>
            <div class="tools below">
                <small id="tally">{ answer.as_deref().and_then(|answer| answer.as_ref().ok()).map(|latest| tally(latest, total, *paused)) }</small>
            </div>
        </>
    }
}

fn filters(run: &Run, filter: &UseStateHandle<Filter>, has_outputs: bool) -> Html {
    let choice = |id: &'static str, label: &'static str, known: Vec<&String>, field: fn(&mut Filter) -> &mut String| {
        let (value, filter) = (field(&mut (**filter).clone()).clone(), filter.clone());
        let extra = Some(&value).filter(|value| !value.is_empty() && !known.contains(value));
        let options: Vec<AttrValue> = known.iter().copied().chain(extra).map(|name| name.clone().into()).collect();
        let onchange = move |name| {
            let mut next = (*filter).clone();
            *field(&mut next) = name;
            filter.set(next);
        };
        html!(<Choice {id} {label} none={format!("Every {}", label.to_lowercase())} {options} {value} {onchange} />)
    };
    let rules = run.measures.iter().flatten().flat_map(|(measures, _)| &measures.fired);
    let machines = run.status.iter().flat_map(|status| &status.machines).map(|machine| &machine.name);
    html! {
        <>
            { choice("only-rule", "Rule", rules.collect(), |filter| &mut filter.rule) }
            { choice("only-machine", "Machine", machines.collect(), |filter| &mut filter.machine) }
            if has_outputs {
                { choice("only-kind", "Kind", ["detections", "outputs"].map(String::from).iter().collect(), |filter| &mut filter.kind) }
            }
        </>
    }
}

fn tally(latest: &Latest, total: Option<f64>, paused: Option<f64>) -> String {
    let mut text = format!("The latest {}", latest.items.len());
    text.extend(total.map(|total| format!("; the run has {} detections", whole(total))));
    text += ". Times are event time, in UTC.";
    let newer = total.zip(paused).map(|(now, then)| now - then).filter(|&newer| newer > 0.0);
    text.extend(newer.map(|newer| format!(" Paused: {} more have come.", whole(newer))));
    text.extend((latest.unreadable > 0).then(|| format!(" {} could not be read.", count(latest.unreadable, "line"))));
    text
}

fn facts(shared: &Shared, detection: &Detection) -> Html {
    let fact = |fact: &Fact| {
        let origin = match (&fact.stream, &fact.from, &fact.class) {
            _ if detection.output.is_some() => "an output".to_owned(),
            (Some(stream), Some(from), _) => format!("{stream}, from {from}"),
            (.., Some(_)) => "made by a rule".to_owned(),
            (.., None) => "worked out by the rule".to_owned(),
        };
        html! {
            <div class="fact">
                <p><strong>{ fact.class.as_deref().unwrap_or("A value") }</strong>{ " " }<small>{ origin }</small></p>
                <dl>{ shared.items("fields", &fact.fields, |(name, value)| html!(<div><dt>{ name }</dt><dd>{ value }</dd></div>)) }</dl>
                { shared.more_of("fields", &fact.fields) }
            </div>
        }
    };
    html! {
        <div class="matched">
            if let Some(action) = &detection.action {
                <p><small>{ "Action " }</small>{ action }</p>
            }
            { for detection.facts.iter().map(fact) }
            if detection.facts.is_empty() {
                <p class="hint">{ "It matched no fact." }</p>
            }
            <div>{ labelled(shared, "Select the rule", Subject::Rule(detection.rule.clone())) }</div>
        </div>
    }
}
