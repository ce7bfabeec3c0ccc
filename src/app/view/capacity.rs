//! How many machines it takes: the conclusion, and the busiest core's load for each number.

use yew::prelude::*;

use super::Shared;
use super::inputs::with_code;
use super::words::count;
use crate::app::protocol::Capacity;
use crate::plan::percent;

#[component]
pub fn MachinesNeeded(shared: &Shared) -> Html {
    let state = &shared.state;
    let is_stale = state.capacity.as_ref().is_some_and(|capacity| state.is_stale(capacity));
    html! {
        <section id="capacity" class={classes!("card", is_stale.then_some("stale"))} aria-labelledby="capacity-title">
            <div class="heading">
                <h2 id="capacity-title">{ "How many machines it takes" }</h2>
                if is_stale {
                    <span class="badge">{ "stale" }</span>
                }
            </div>
            if let Some(capacity) = &state.capacity {
                <div class="conclusion">
                    for sentence in &capacity.value.conclusion {
                        <p>{ with_code(sentence) }</p>
                    }
                </div>
                { chart(&capacity.value) }
            } else {
                <p class="empty">{ "The answer follows the plan." }</p>
            }
        </section>
    }
}

fn chart(capacity: &Capacity) -> Html {
    let largest = capacity.peaks.iter().flatten().copied().fold(f64::MIN_POSITIVE, f64::max);
    let row = |(machines, peak): (usize, &Result<f64, String>)| {
        html! {
            <tr>
                <th scope="row">{ count(machines, "machine") }</th>
                { match peak {
                    Ok(peak) => html! {
                        <td>
                            { percent(*peak) }
                            <span class={classes!("bar", (*peak > capacity.target).then_some("over"))} style={format!("--share: {}", peak / largest)} />
                        </td>
                    },
                    Err(cause) => html!(<td class="cause">{ cause }</td>),
                } }
            </tr>
        }
    };
    html! {
        <div class="table" tabindex="0" role="group" aria-label="Load by number of machines">
            <table>
                <thead><tr><th scope="col">{ "Cluster" }</th><th scope="col">{ "Busiest core, predicted" }</th></tr></thead>
                <tbody>{ for (1..).zip(&capacity.peaks).map(row) }</tbody>
            </table>
        </div>
    }
}
