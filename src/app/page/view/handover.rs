//! The plan as a proposal for a run: its moves from the plan that runs, what becomes of their state, and the command.

use cep_planner::app::protocol::{Handover, Summary};
use cep_planner::plan::load_text;
use cep_planner::plan::replan::Resharded;
use yew::prelude::*;

use super::Shared;
use super::changes::moves_table;
use super::icons::{self, icon};
use super::parts::{more, tile, with_code};
use super::words::{against, count};

pub fn handover_view(shared: &Shared, plan: &Summary, handover: &Handover) -> Html {
    let Handover { before, moves, resharded, .. } = handover;
    let text = |load| load_text(plan.settings.model, load);
    let load = |id, name, old, new| tile(id, name, text(new), format!("{}; now {}", against(new, old), text(old)));
    html! {
        <div id="handover" class="scroll sheets" tabindex="0" role="group" aria-label="Changes">
            <section>
                <h3>{ "The proposal against the plan that runs" }</h3>
                <dl class="tiles three">
                    { load("next-peak", "Busiest core", before.peak, plan.figures.peak) }
                    { load("next-total", "All cores together", before.total, plan.figures.total) }
                </dl>
                <p>{ "Both plans' loads are predicted, from the same rates." }</p>
                { fates(handover) }
            </section>
            { commands(handover) }
            <section>
                <h3>{ if moves.total == 0 { "No handler moves".to_owned() } else { count(moves.total, "move") } }</h3>
                { moves_table(shared, moves, true) }
                for Resharded { handler, from, to } in &resharded.items {
                    <p class="resharded">{ format!("\"{handler}\" goes from {} to {to}.", count(*from, "shard")) }</p>
                }
                { more(resharded.left_out()) }
            </section>
        </div>
    }
}

fn fates(Handover { warmed, lost, .. }: &Handover) -> Html {
    html! {
        <>
            if *warmed > 0 {
                <p id="warmed">{ format!("A muted replay warms up {}, moved or not, whose sessions change.", count(*warmed, "handler")) }</p>
            }
            if lost.total > 0 {
                <div id="lost" class="banner bad">
                    { icon(icons::WARNING) }
                    <p>{ format!("The state of {} cannot be rebuilt.", count(lost.total, "handler")) }</p>
                </div>
                <ul class="points">for reason in &lost.items { <li>{ with_code(reason) }</li> }</ul>
                { more(lost.left_out()) }
            } else {
                <p id="none-lost">{ "No state is lost, if the rules are those that run." }</p>
            }
        </>
    }
}

fn commands(Handover { lost, .. }: &Handover) -> Html {
    let flag = if lost.total > 0 { " --accept-state-loss" } else { "" };
    html! {
        <section class="how">
            <h3>{ "To switch" }</h3>
            <p>{ "Download the bundle, and run this in it with the running one's settings file:" }</p>
            <pre>{ format!("./run handover --settings FILE --check\n./run handover --settings FILE{flag}") }</pre>
            <p>{ "The first only says what would be kept, warmed up or lost, and sees changed rules too. If the second fails, the old plan keeps its state." }</p>
        </section>
    }
}
