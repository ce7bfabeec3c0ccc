//! The rates that a run measured against those that the project declares, and planning from them.

use std::collections::BTreeMap;
use std::rc::Rc;

use cep_planner::app::protocol::Subject;
use cep_planner::project::STATS;
use cep_planner::project::stats::differ;
use yew::prelude::*;

use crate::run::Run;
use crate::state::Action;
use crate::view::Shared;
use crate::view::parts::{list, name, with_code};
use crate::view::words::{count, rough};

const MOST_STREAMS: usize = 12;

pub fn rates(shared: &Shared, run: &Run) -> Html {
    let content = match &run.measures {
        None => return Html::default(),
        Some(Err(reason)) => html!(<p>{ with_code(reason) }</p>),
        Some(Ok((measures, text))) => {
            let (text, state) = (text.clone(), &shared.state);
            let is_taken = state.document.texts.get(STATS) == Some(&text);
            let running = run.picture.iter().flatten().map(|(_, plan)| plan.clone()).next();
            let take = |running: Option<Rc<str>>| {
                let text = text.clone();
                shared.on(move || Action::TakeStats(text.clone(), running.clone()))
            };
            let rows = against_declared(shared, &measures.rates);
            let hint = match state.document.has(STATS) {
                true if is_taken => "The project has them as `stats.json`.",
                true => "They replace the project's `stats.json`, which you can undo.",
                false => "Rates, firings and their times then replace the estimates.",
            };
            html! {
                <>
                    <p id="verdict">{ verdict(&rows, &state.header.name) }</p>
                    if !rows.is_empty() {
                        { list(Some("run-rates"), &["Stream", "Declared", "Measured", "Difference"], rows.iter().take(shared.shown("run rates", MOST_STREAMS)).map(|one| row(shared, one))) }
                        { shared.more("run rates", MOST_STREAMS, rows.len()) }
                        <div class="actions">
                            if running.is_some() {
                                <button id="propose" class="primary" onclick={take(running)}>{ "Propose moves from this plan" }</button>
                            }
                            <button id="take-stats" onclick={take(None)}>{ "Plan afresh" }</button>
                        </div>
                        <p class="hint">{ "Both use these measurements. " }{ with_code(hint) }</p>
                    }
                </>
            }
        }
    };
    html!(<section id="measured"><h3>{ "Declared and measured rates" }</h3>{ content }</section>)
}

/// A stream with its declared and its measured rate.
type Row<'a> = (&'a str, f64, f64);

/// The streams that the run and the project both have. Those that differ come first, by how much.
fn against_declared<'a>(shared: &'a Shared, rates: &[(String, f64)]) -> Vec<Row<'a>> {
    let measured: BTreeMap<&str, f64> = rates.iter().map(|(name, rate)| (name.as_str(), *rate)).collect();
    let streams = shared.state.results.reading.iter().flat_map(|reading| &reading.tables.streams);
    let mut rows: Vec<Row> =
        streams.filter_map(|one| Some((&*one.name, one.rate, *measured.get(&*one.name)?))).collect();
    let gap =
        |&(_, declared, measured): &Row| if differ(declared, measured) { (declared - measured).abs() } else { 0.0 };
    rows.sort_by(|one, other| gap(other).total_cmp(&gap(one)));
    rows
}

fn verdict(rows: &[Row], project: &str) -> String {
    let (all, unit) = (count(rows.len(), "stream"), "Rates are events a second of event time.");
    match rows.iter().filter(|(_, declared, measured)| differ(*declared, *measured)).count() {
        _ if rows.is_empty() => {
            format!("The run has measured no stream of \"{project}\". Drop its bundle to open its own project.")
        }
        0 => format!("All of {all} came at about the declared rate. {unit}"),
        far => format!("{far} of {all} came at another rate than was declared. {unit}"),
    }
}

fn row(shared: &Shared, &(stream, declared, measured): &Row) -> Html {
    let difference = match measured / declared {
        _ if !differ(declared, measured) => html!(<small>{ "about the same" }</small>),
        0.0 => html!(<span class="badge">{ "none came" }</span>),
        ratio if ratio.is_infinite() => html!(<span class="badge">{ "none declared" }</span>),
        ratio if ratio > 1.0 => html!(<span class="badge">{ format!("{} times as many", rough(ratio)) }</span>),
        ratio => html!(<span class="badge">{ format!("{}% as many", rough(ratio * 100.0)) }</span>),
    };
    html! {
        <tr data-name={stream.to_owned()}>
            <th scope="row">{ name(shared, Subject::Stream(stream.to_owned())) }</th>
            <td class="number">{ rough(declared) }</td>
            <td class="number">{ rough(measured) }</td>
            <td>{ difference }</td>
        </tr>
    }
}
