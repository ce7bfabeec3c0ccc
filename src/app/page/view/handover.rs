//! The plan as a proposal for a run: its moves from the plan that runs, what becomes of their state, and the command.

use cep_planner::app::protocol::{Handover, Summary};
use cep_planner::bundle::Target;
use cep_planner::plan::load_text;
use cep_planner::plan::replan::Resharded;
use yew::prelude::*;

use super::Shared;
use super::changes::moves_table;
use super::icons::{self, icon};
use super::parts::{tile, with_links};
use super::words::{against, count};
use crate::run::Run;
use crate::state::Action;

pub fn handover_view(shared: &Shared, plan: &Summary, handover: &Handover) -> Html {
    let Handover { before, moves, resharded, .. } = handover;
    let text = |load| load_text(plan.settings.model, load);
    let load = |id, name, old, new| tile(id, name, text(new), format!("{}; now {}", against(new, old), text(old)));
    html! {
        <div id="handover" class="scroll sheets" tabindex="0" role="group" aria-label="Changes">
            <section>
                <h3>{ "The proposal against the plan that runs" }</h3>
                <dl class="tiles three">
                    { load("next-peak", "Rules on the busiest core", before.peak, plan.figures.peak) }
                    { load("next-total", "All cores together", before.total, plan.figures.total) }
                </dl>
                <p>{ "Both plans' loads are predicted, from the same rates." }</p>
                { fates(shared, handover) }
            </section>
            { commands(shared, handover) }
            <section>
                <h3>{ if moves.total == 0 { "No handler moves".to_owned() } else { count(moves.total, "move") } }</h3>
                { moves_table(shared, moves, true) }
                { shared.items("resharded", resharded, |Resharded { handler, from, to }| html!(<p class="resharded">{ format!("\"{handler}\" goes from {} to {to}.", count(*from, "shard")) }</p>)) }
                { shared.more_of("resharded", resharded) }
            </section>
        </div>
    }
}

fn fates(shared: &Shared, Handover { warmed, lost, dropped, .. }: &Handover) -> Html {
    html! {
        <>
            if *warmed > 0 {
                <p id="warmed">{ format!("A muted replay warms up {}, moved or not, whose sessions change.", count(*warmed, "handler")) }</p>
            }
            if dropped.total > 0 {
                <div id="dropped" class="banner bad">
                    { icon(icons::WARNING) }
                    <p>{ format!("The run has {} that this project lacks. A handover ends them, and drops their state. If the run is of another project, drop its bundle here.", count(dropped.total, "rule")) }</p>
                </div>
                <ul class="points">{ shared.items("dropped", dropped, |rule| html!(<li>{ rule }</li>)) }</ul>
                { shared.more_of("dropped", dropped) }
            }
            if lost.total > 0 {
                <div id="lost" class="banner bad">
                    { icon(icons::WARNING) }
                    <p>{ format!("The state of {} cannot be rebuilt.", count(lost.total, "handler")) }</p>
                </div>
                <ul class="points">{ shared.items("lost", lost, |reason| html!(<li>{ with_links(shared, reason) }</li>)) }</ul>
                { shared.more_of("lost", lost) }
            } else if dropped.total == 0 {
                <p id="none-lost">{ "No state is lost, unless rules were edited since the run began." }</p>
            }
        </>
    }
}

fn commands(shared: &Shared, Handover { lost, .. }: &Handover) -> Html {
    let chosen = shared.state.document.target;
    if let Some(engine) = shared.state.run.as_ref().and_then(Run::engine).filter(|&engine| engine != chosen) {
        return html! {
            <div id="other-engine" class="banner bad">
                <p>{ format!("The run is on {}, and cannot hand over to a bundle for {}.", engine.name(), chosen.name()) }</p>
                <button onclick={shared.on(move || Action::SetTarget(engine))}>{ format!("Use {}", engine.name()) }</button>
            </div>
        };
    }
    let failure = match chosen {
        Target::Storm => "If the second fails, the old plan goes on.",
        Target::Flink => "The second stops the job at a savepoint. If it fails, deploy the old bundle again.",
    };
    let flag = if lost.total > 0 { " --accept-state-loss" } else { "" };
    html! {
        <section class="how">
            <h3>{ "To switch" }</h3>
            <p>{ format!("Download the bundle for {}, and run this in it with the running one's settings file:", chosen.name()) }</p>
            <pre>{ format!("./run handover --settings FILE --check\n./run handover --settings FILE{flag}") }</pre>
            <p>{ "The first only says what would be kept, warmed up or lost, and sees changed rules too. " }{ failure }</p>
        </section>
    }
}
