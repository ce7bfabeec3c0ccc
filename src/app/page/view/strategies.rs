//! Every strategy side by side.

use cep_planner::app::protocol::{Comparison, Rival, Settings};
use cep_planner::plan::{Figures, figure, load_text, memory_text};
use yew::prelude::*;

use super::Shared;
use super::parts::{bar, empty, list};
use super::words::{count, duration};
use crate::state::Action;

pub fn strategies_view(shared: &Shared) -> Html {
    let Some(comparison) = &shared.state.results.comparison else { return empty("The comparison follows the plan.") };
    html! {
        <div class="scroll sheets" tabindex="0" role="group" aria-label="Strategies">
            <section>
                <h3>{ "Strategies side by side" }</h3>
                <p>{ format!(
                    "Shorter is better, and the lowest are bold. Choose a name to plan with it; search aims at the {} load alone.",
                    comparison.settings.objective,
                ) }</p>
                { list(Some("strategies"), &["Strategy", "Busiest core", "Eq. 1 cost", "Replication", "Memory", "Time"], comparison.rows.iter().map(|one| row(shared, one, comparison))) }
            </section>
        </div>
    }
}

fn row(shared: &Shared, row: &Rival, all: &Comparison) -> Html {
    let cell = |figures: &Figures, pick: fn(&Figures) -> f64, text: String| {
        let column = || all.rows.iter().filter_map(|row| row.outcome.as_ref().ok()).map(|(figures, _)| pick(figures));
        let is_best = column().all(|other| pick(figures) <= other * (1.0 + 1e-9));
        html! {
            <td class={classes!("figure", is_best.then_some("best"))}>
                { text }
                <div class="track">{ bar("", pick(figures) / column().fold(f64::MIN_POSITIVE, f64::max)) }</div>
            </td>
        }
    };
    let (settings, strategy) = (shared.state.document.settings, row.strategy);
    html! {
        <tr data-strategy={strategy.name()} aria-current={(strategy == settings.strategy).then_some("true")}>
            <th scope="row">
                <button class="link" onclick={shared.on(move || Action::Set(Settings { strategy, ..settings }))}>{ strategy.name() }</button>
                if let Ok((_, broken @ 1..)) = row.outcome {
                    <small class="bad">{ format!("breaks {}", count(broken, "limit")) }</small>
                }
            </th>
            { match &row.outcome {
                Ok((figures, _)) => html! {
                    <>
                        { cell(figures, |figures| figures.peak, load_text(all.settings.model, figures.peak)) }
                        { cell(figures, |figures| figures.eq1, figure(figures.eq1)) }
                        { cell(figures, |figures| figures.replication, figure(figures.replication)) }
                        <td class="number">{ memory_text(figures.memory_mb, figures.unbounded) }</td>
                    </>
                },
                Err(cause) => html!(<td colspan="4" class="bad">{ cause }</td>),
            } }
            <td class="number" data-seconds={row.seconds.to_string()}>{ duration(row.seconds) }</td>
        </tr>
    }
}
