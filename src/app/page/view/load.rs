//! Two pictures of load: on each machine, and against the number of machines.

use cep_planner::allocate::Model;
use cep_planner::app::protocol::{Subject, Summary};
use cep_planner::plan::insight::MachineLoad;
use cep_planner::plan::size::{SizeReport, SizeRow};
use cep_planner::plan::{load_text, percent};
use yew::prelude::*;

use super::Shared;
use super::parts::{MOST_MACHINES, bar, drop_on_machines, empty, head, list, name, stale_badge, with_code, with_links};
use super::words::count;

/// The chart's size, and the edges of its plot.
const SIZE: (f64, f64) = (560.0, 220.0);
const LEFT: f64 = 80.0;
const RIGHT: f64 = 540.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = 178.0;
const MOST_TICKS: usize = 12;

pub fn load_view(shared: &Shared) -> Html {
    let (state, results) = (&shared.state, &shared.state.results);
    html! {
        <div class="scroll sheets" tabindex="0" role="group" aria-label="Load">
            <section id="loads">
                <h3>{ "Load on each machine" }</h3>
                { results.plan.as_ref().map_or_else(|| empty("This appears once there is a plan."), |plan| machines(shared, plan)) }
            </section>
            <section id="capacity" class={classes!(state.is_stale(&results.capacity).then_some("stale"))}>
                <h3>
                    { "Load against the number of machines, with readers and the sink" }
                    if state.is_stale(&results.capacity) {
                        { stale_badge() }
                    }
                </h3>
                if let Some(capacity) = &results.capacity {
                    for sentence in capacity.sentences() {
                        <p>{ with_code(sentence) }</p>
                    }
                    { chart(capacity, results.plan.as_ref().map(|plan| plan.machines.len())) }
                    { figures(capacity) }
                } else {
                    { empty("This follows the plan.") }
                }
            </section>
        </div>
    }
}

fn machines(shared: &Shared, plan: &Summary) -> Html {
    let model = plan.settings.model;
    let load = |machine: &MachineLoad| machine.delivery + machine.matching;
    let largest = plan.machines.iter().map(load).fold(f64::MIN_POSITIVE, f64::max);
    let row = |machine: &MachineLoad| {
        let is_related = shared.detail().is_some_and(|detail| detail.machines.contains(&machine.name));
        html! {
            <tr class={classes!("machine", is_related.then_some("related"))} data-machine={machine.name.clone()}>
                <th scope="row">{ name(shared, Subject::Machine(machine.name.clone())) }</th>
                <td class="bars">
                    <div class="track">{ bar("delivery", machine.delivery / largest) }{ bar("matching", machine.matching / largest) }</div>
                    <small>{ parts(machine, model) }</small>
                </td>
                <td class="number">
                    <strong>{ load_text(model, load(machine)) }</strong>
                    if model == Model::Engine && load(machine) > 1.0 {
                        <small class="bad">{ "overloaded" }</small>
                    }
                </td>
                <td class="number">{ &machine.memory }</td>
            </tr>
        }
    };
    let (ondragover, ondrop) = drop_on_machines(shared);
    html! {
        <>
            <p id="own-limit">{ plan.answer.limit.as_ref().map(|limit| with_links(shared, limit)) }</p>
            <p class="legend">
                <span>{ bar("delivery", 1.0) }{ "delivery: taking events in" }</span>
                <span>{ bar("matching", 1.0) }{ "matching: running the rules" }</span>
            </p>
            <table class="list" {ondragover} {ondrop}>
                { head(&["Machine", "The rules on its busiest core", "Load", "Memory"]) }
                <tbody>{ for plan.machines.iter().take(shared.shown("loads", MOST_MACHINES)).map(row) }</tbody>
            </table>
            { shared.more("loads", MOST_MACHINES, plan.machines.len()) }
        </>
    }
}

pub fn parts(machine: &MachineLoad, model: Model) -> String {
    let delivery = (100.0 * machine.delivery / (machine.delivery + machine.matching)).round();
    match model {
        _ if delivery.is_nan() => "idle".to_owned(),
        Model::Engine => format!("{delivery}% is delivery, {}% matching", 100.0 - delivery),
        Model::Paper => "Eq. 1 has no part for delivery".to_owned(),
    }
}

/// `now` is the number of machines in the plan.
fn chart(capacity: &SizeReport, now: Option<usize>) -> Html {
    let peaks = || capacity.rows.iter().filter_map(|row| Some((row.machines, row.load?.peak)));
    let largest = peaks().map(|(_, peak)| peak).fold(f64::MIN_POSITIVE, f64::max);
    // A target far above the loads would flatten them.
    let shows_target = capacity.target < 4.0 * largest;
    let (top, last) =
        (round_up(if shows_target { largest.max(capacity.target) } else { largest }), capacity.rows.len());
    let x = |machines: usize| LEFT + (machines as f64 - 0.5) / last as f64 * (RIGHT - LEFT);
    let y = |load: f64| BOTTOM - load / top * (BOTTOM - TOP);
    let at = |number: f64| format!("{number:.1}");
    let rule = |class: &'static str, load| html!(<line {class} x1={at(LEFT)} x2={at(RIGHT)} y1={at(y(load))} y2={at(y(load))} />);
    let text =
        |class: &'static str, x: f64, y: f64, text: String| html!(<text {class} x={at(x)} y={at(y)}>{ text }</text>);
    let points: Vec<String> = peaks().map(|(machines, peak)| format!("{:.1},{:.1}", x(machines), y(peak))).collect();
    let dot = |(machines, peak): (usize, f64)| {
        let label = match (Some(machines) == capacity.fewest, Some(machines) == now) {
            (true, true) => Some("enough, as now"),
            (true, false) => Some("enough"),
            (false, true) => Some("now"),
            (false, false) => None,
        };
        let rise = if Some(machines) == now { 11.0 } else { -18.0 };
        html! {
            <g>
                <circle cx={at(x(machines))} cy={at(y(peak))} r={if label.is_some() { "5" } else { "2.8" }} />
                { label.map(|label| text("label", x(machines), y(peak) - rise, label.to_owned())) }
            </g>
        }
    };
    html! {
        <svg class="chart" viewBox={format!("0 0 {} {}", SIZE.0, SIZE.1)} role="img" aria-label="The busiest core's load against the number of machines. The figures follow.">
            for load in [0.0, top / 2.0, top] {
                <g>{ rule("grid", load) }{ text("end", LEFT - 8.0, y(load) + 4.0, percent(load)) }</g>
            }
            if shows_target {
                { rule("target", capacity.target) }
                { text("end", RIGHT, y(capacity.target) - 5.0, format!("target {}", percent(capacity.target))) }
            }
            { for (1..=last).step_by(last.div_ceil(MOST_TICKS).max(1)).map(|one| text("", x(one), BOTTOM + 17.0, one.to_string())) }
            { text("", (LEFT + RIGHT) / 2.0, SIZE.1 - 6.0, "machines".to_owned()) }
            <polyline points={points.join(" ")} />
            { for peaks().map(dot) }
        </svg>
    }
}

/// The next number whose half is round too.
pub fn round_up(number: f64) -> f64 {
    let unit = 10_f64.powf(number.log10().floor());
    [1.0, 2.0, 3.0, 4.0, 6.0, 8.0].into_iter().map(|step| step * unit).find(|&top| top >= number).unwrap_or(10.0 * unit)
}

fn figures(capacity: &SizeReport) -> Html {
    let row = |row: &SizeRow| {
        let text = row.load.map(|load| percent(load.peak)).or_else(|| row.error.clone());
        html!(<tr><th scope="row">{ count(row.machines, "machine") }</th><td>{ text }</td></tr>)
    };
    html! {
        <details>
            <summary>{ "As a table" }</summary>
            { list(None, &["Cluster", "Busiest core, predicted"], capacity.rows.iter().map(row)) }
        </details>
    }
}
