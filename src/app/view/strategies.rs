//! Every strategy side by side.

use yew::prelude::*;

use super::Shared;
use super::words::duration;
use crate::app::protocol::{Comparison, Scores};
use crate::plan::{Figures, figure, load_text, memory_text};

#[component]
pub fn Strategies(shared: &Shared) -> Html {
    let state = &shared.state;
    let is_stale = state.comparison.as_ref().is_some_and(|rows| state.is_stale(rows));
    html! {
        <section id="strategies" class={classes!("card", is_stale.then_some("stale"))} aria-labelledby="strategies-title">
            <div class="heading">
                <h2 id="strategies-title">{ "Strategies side by side" }</h2>
                if is_stale {
                    <span class="badge">{ "stale" }</span>
                }
                <p>{ format!("The lowest are bold. search aims at the {} load alone.", state.settings.objective) }</p>
            </div>
            if let Some(rows) = &state.comparison {
                <div class="table" tabindex="0" role="group" aria-labelledby="strategies-title">
                    <table>
                        <thead>
                            <tr>
                                for name in ["Strategy", "Busiest core", "Eq. 1", "Replication", "Memory", "Limits broken", "Time"] {
                                    <th scope="col">{ name }</th>
                                }
                            </tr>
                        </thead>
                        <tbody>{ for rows.value.iter().map(|one| row(shared, one, &rows.value)) }</tbody>
                    </table>
                </div>
            } else {
                <p class="empty">{ "The comparison follows the plan." }</p>
            }
        </section>
    }
}

fn row(shared: &Shared, row: &Comparison, all: &[Comparison]) -> Html {
    let column = |pick: fn(&Figures) -> f64| {
        all.iter().filter_map(move |row| row.outcome.as_ref().ok().map(|scores| pick(&scores.figures)))
    };
    let best = |figures, pick: fn(&Figures) -> f64| {
        column(pick).all(|other| pick(figures) <= other * (1.0 + 1e-9)).then_some("best")
    };
    let largest = column(|figures| figures.peak).fold(f64::MIN_POSITIVE, f64::max);
    let is_chosen = row.strategy == shared.state.settings.strategy;
    html! {
        <tr data-strategy={row.strategy.name()} aria-current={is_chosen.then_some("true")}>
            <th scope="row">{ row.strategy.name() }</th>
            { match &row.outcome {
                Ok(Scores { figures, limits_broken }) => html! {
                    <>
                        <td class={best(figures, |figures| figures.peak)}>
                            { load_text(row.model, figures.peak) }
                            <span class="bar" style={format!("--share: {}", figures.peak / largest)} />
                        </td>
                        <td class={best(figures, |figures| figures.eq1)}>{ figure(figures.eq1) }</td>
                        <td class={best(figures, |figures| figures.replication)}>{ figure(figures.replication) }</td>
                        <td>{ memory_text(figures.memory_mb, figures.unbounded) }</td>
                        <td title={limits_broken.join("\n")}>{ limits_broken.len() }</td>
                    </>
                },
                Err(cause) => html!(<td colspan="5" class="cause">{ cause }</td>),
            } }
            <td data-seconds={row.seconds.to_string()}>{ duration(row.seconds) }</td>
        </tr>
    }
}
