//! One figure over the time of a run, in a small chart for each machine, all to one scale.

use std::fmt::Write;

use yew::prelude::*;

use super::figure::{FIGURES, Figure, LOAD, NO_DATA};
use crate::run::{Machine, Status};
use crate::view::Shared;
use crate::view::editor::Same;
use crate::view::fields::Choice;
use crate::view::load::round_up;
use crate::view::words::wall_time;

const MOST_CHARTS: usize = 64;

#[derive(PartialEq, Properties)]
pub struct Props {
    pub shared: Shared,
    pub status: Same<Status>,
}

#[component]
pub fn History(Props { shared, status: Same(status) }: &Props) -> Html {
    let chosen = use_state(|| LOAD.name.to_owned());
    let figure = FIGURES.iter().find(|figure| figure.name == *chosen).unwrap_or(&LOAD);
    let predicted = |machine: &Machine| machine.predicted_load.filter(|_| figure.key == LOAD.key);
    let values = status.history.iter().flat_map(|sample| &sample.machines).filter_map(figure.of);
    let largest = values.chain(status.machines.iter().filter_map(predicted)).fold(0.0, f64::max);
    let top = if largest > 0.0 { round_up(largest) } else { 1.0 };
    let chart = |(index, machine): (usize, &Machine)| {
        let points = points(status, index, figure);
        let highest = points.iter().filter_map(|(_, value)| *value).reduce(f64::max);
        let highest = highest.map_or_else(|| NO_DATA.to_owned(), |value| format!("up to {}", (figure.words)(value)));
        html! {
            <figure data-machine={machine.name.clone()}>
                <figcaption><strong>{ &machine.name }</strong><small>{ highest }</small></figcaption>
                <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
                    if let Some(predicted) = predicted(machine) {
                        <path class="predicted" d={format!("M0 {:.1}H100", 100.0 - predicted / top * 100.0)} />
                    }
                    <path class="measured" d={line(&points, top)} />
                </svg>
            </figure>
        }
    };
    let (options, setter) = (FIGURES.map(|figure| AttrValue::from(figure.name)).to_vec(), chosen.setter());
    let span = status.history.first().zip(status.history.last());
    let dashes =
        if status.machines.iter().filter_map(predicted).count() > 0 { " Dashes are the prediction." } else { "" };
    html! {
        <section id="history">
            <div class="actions">
                <h3 class="grow">{ "Over time" }</h3>
                <Choice id="figure" label="Figure" {options} value={figure.name} onchange={move |name| setter.set(name)} />
            </div>
            <p>{ figure.meaning }</p>
            <div class="multiples">{ for status.machines.iter().take(shared.shown("charts", MOST_CHARTS)).enumerate().map(chart) }</div>
            { shared.more("charts", MOST_CHARTS, status.machines.len()) }
            if let Some((first, last)) = span {
                <p class="hint">
                    { format!("From {} to {}, and from 0 to {}.{dashes} A gap is no data.", wall_time(first.at), wall_time(last.at), (figure.words)(top)) }
                </p>
            }
        </section>
    }
}

/// Each sample's share of the whole time, and its value. Every sample lists the machines in the same order.
fn points(status: &Status, machine: usize, figure: &Figure) -> Vec<(f64, Option<f64>)> {
    let [first, last] = [status.history.first(), status.history.last()].map(|end| end.map_or(0.0, |sample| sample.at));
    let share = |at: f64| (at - first) / (last - first).max(1.0);
    status.history.iter().map(|sample| (share(sample.at), sample.machines.get(machine).and_then(figure.of))).collect()
}

/// The line breaks where there is no value. A value by itself is a dot.
fn line(points: &[(f64, Option<f64>)], top: f64) -> String {
    let (mut path, mut is_drawing) = (String::new(), false);
    for &(share, value) in points {
        if let Some(value) = value {
            let (x, y) = (share * 100.0, 100.0 - value / top * 100.0);
            let _ = if is_drawing { write!(path, "L{x:.1} {y:.1}") } else { write!(path, "M{x:.1} {y:.1}h0") };
        }
        is_drawing = value.is_some();
    }
    path
}
