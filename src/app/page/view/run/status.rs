//! How a run is doing: its totals, its problems, and each machine's figures.

use std::rc::Rc;

use cep_planner::app::protocol::Subject;
use yew::prelude::*;

use super::figure::{FIGURES, LOAD, NO_DATA};
use super::gauges::Gauges;
use super::history::History;
use super::rates::rates;
use crate::run::{Machine, Run, Status};
use crate::view::Shared;
use crate::view::editor::Same;
use crate::view::parts::{MOST_MACHINES, name, tile, with_code};
use crate::view::words::{event_time, wall_time, whole};

/// A rules task whose capacity nears 1 is about to fall behind.
const FULL: f64 = 0.9;

pub fn status_view(shared: &Shared, run: &Run, status: &Rc<Status>) -> Html {
    html! {
        <div id="run-status" class={classes!("scroll", "sheets", run.is_out_of_touch().then_some("stale"))} tabindex="0" role="group" aria-label="Status">
            <section>{ totals(status) }{ health(status) }{ problems(status) }</section>
            <section>
                <h3>{ if status.is_over() { "Machines, over the whole run" } else { "Machines" } }</h3>
                { machines(shared, status) }
            </section>
            <History shared={shared.clone()} status={Same(status.clone())} />
            if let Some(picture) = &run.picture {
                <section>
                    <h3>{ "On the graph" }</h3>
                    { match picture {
                        Ok((svg, _)) => html!(<Gauges shared={shared.clone()} svg={Same(svg.clone())} status={Same(status.clone())} />),
                        Err(reason) => html!(<p>{ with_code(reason) }</p>),
                    } }
                </section>
            }
            { rates(shared, run) }
        </div>
    }
}

fn totals(status: &Status) -> Html {
    let backlog = status.backlog.filter(|&records| records > 0.0).map(|records| format!("{} to read", whole(records)));
    let clock = status.clock.map(event_time);
    let (day, time) = clock.as_deref().map_or(("", NO_DATA), |clock| clock.split_once(' ').unwrap_or(("", clock)));
    let day = if day.is_empty() { String::new() } else { format!("{day}, UTC") };
    html! {
        <dl class="tiles three">
            { tile("run-events", "Events", whole(status.events), backlog.unwrap_or_else(|| format!("{} late, {} rejected", whole(status.late), whole(status.rejected)))) }
            { tile("run-detections", "Detections", whole(status.detections), "listed in Output".to_owned()) }
            { tile("run-clock", "Event time", time.split('.').next().unwrap_or(time).to_owned(), day) }
        </dl>
    }
}

fn health(status: &Status) -> Html {
    let Some(health) = &status.health else { return Html::default() };
    html! {
        <div id="run-health" data-verdict={health.verdict.clone()}>
            <p class={classes!(health.reasons.is_empty().then_some("good"))}>{ format!("Health: {}", health.verdict) }</p>
            if !health.reasons.is_empty() {
                <ul class="messages" aria-label="Why the run is not healthy">
                    for reason in &health.reasons {
                        <li class="warning"><span class="severity">{ "reason" }</span><div>{ with_code(&reason.message) }</div></li>
                    }
                </ul>
            }
        </div>
    }
}

fn problems(status: &Status) -> Html {
    html! {
        if !status.problems.is_empty() {
            <ul id="run-problems" class="messages" aria-label="Problems of the run">
                for problem in &status.problems {
                    <li class="error">
                        <span class="severity">{ "problem" }</span>
                        <div>
                            { with_code(&problem.message) }
                            <div class="hint">{ wall_time(problem.at) }{ problem.from.as_ref().map(|from| format!(", from {from}")) }</div>
                        </div>
                    </li>
                }
            </ul>
        }
    }
}

fn machines(shared: &Shared, status: &Status) -> Html {
    // The heap says little without its history.
    let figures = || FIGURES.iter().filter(|figure| figure.key != "heap_mb");
    let row = |machine: &Machine| {
        let subject = Subject::Machine(machine.name.clone());
        let [late, rejected] = [machine.late, machine.rejected].map(|total| total.map_or(NO_DATA.to_owned(), whole));
        html! {
            <tr data-machine={machine.name.clone()} aria-current={(shared.state.selection.as_ref() == Some(&subject)).then_some("true")}>
                <th scope="row">{ name(shared, subject) }</th>
                for figure in figures() {
                    <td class="number" data-figure={figure.key}>
                        <span class={classes!((figure.of)(machine).is_none().then_some("unknown"))}>{ figure.text(machine) }</span>
                        if let Some(predicted) = machine.predicted_load.filter(|_| figure.key == LOAD.key) {
                            <small>{ format!("{} predicted", (LOAD.words)(predicted)) }</small>
                        } else if figure.key == "capacity" && machine.capacity > Some(FULL) {
                            <small class="bad">{ "full" }</small>
                        }
                    </td>
                }
                <td class="number" data-figure="late"><span>{ late }</span><small>{ rejected }</small></td>
            </tr>
        }
    };
    html! {
        <>
            <div class="wide" tabindex="0" role="group" aria-label="Machines of the run">
                <table id="run-machines" class="list">
                    <thead>
                        <tr>
                            <th scope="col">{ "Machine" }</th>
                            for figure in figures() {
                                <th scope="col" title={figure.meaning}>{ figure.name }</th>
                            }
                            <th scope="col">{ "Late" }<br />{ "Rejected" }</th>
                        </tr>
                    </thead>
                    <tbody>{ for status.machines.iter().take(shared.shown("run machines", MOST_MACHINES)).map(row) }</tbody>
                </table>
            </div>
            { shared.more("run machines", MOST_MACHINES, status.machines.len()) }
        </>
    }
}
