//! A selected rule or handler: where it runs, what it costs, and what a move would cost.

use cep_planner::app::protocol::{Amendment, Detail, Handler, Subject};
use cep_planner::edit::Edit;
use cep_planner::plan::insight::{MoveCost, RuleInsight};
use cep_planner::plan::{load_text, memory_text, percent, roughly};
use yew::prelude::*;

use super::Shared;
use super::parts::{MOST_CHIPS, chips, fact, with_code, with_links};
use super::ties::{Pair, ties};
use super::words::{against, count};

const MOST_PASSES: usize = 8;

pub fn rule_detail(shared: &Shared, detail: &Detail, rule: &RuleInsight, handler: &Handler) -> Html {
    let is_rule = matches!(detail.subject, Subject::Rule(_));
    let pin = |machine: Option<&String>, label: String| {
        shared.what_if(Edit::Pin { rule: rule.name.clone(), machine: machine.cloned() }, label)
    };
    let placed = html! {
        <div id="placed" class="actions">
            { chips(shared, &rule.machines, Subject::Machine, MOST_CHIPS) }
            if handler.is_pinned && !detail.is_baseline {
                <small>{ "pinned" }</small>
                <button id="unpin" class="small" onclick={pin(None, format!("unpin {}", handler.name))}>{ "Unpin" }</button>
            } else if let Some(machine) = rule.machines.first().filter(|_| !detail.is_baseline) {
                <button id="pin" class="small" title="Keep all of it on this machine in every plan" onclick={pin(Some(machine), format!("pin {}", handler.name))}>
                    { if rule.machines.len() == 1 { "Pin here".to_owned() } else { format!("Pin to {machine}") } }
                </button>
            }
        </div>
    };
    html! {
        <>
            <section>
                <dl class="facts">
                    { fact("Runs on", placed) }
                    if !handler.bases.is_empty() {
                        { fact("Base", html!(<span id="base">{ handler.bases.join(", ") }</span>)) }
                    }
                    { fact("Reads", chips(shared, &detail.streams, Subject::Stream, MOST_CHIPS)) }
                    if is_rule && !rule.filters.is_empty() {
                        { fact("Only", html!(for filter in rule.filters.iter().take(MOST_PASSES) { <p><code>{ filter }</code></p> })) }
                    }
                    if is_rule {
                        { fact("Costs", html!(<span id="cost">{ format!("{} of a core", percent(rule.work)) }</span>)) }
                        { fact("Fires", format!("about {} times a second", roughly(rule.firings)).into()) }
                    }
                </dl>
                if is_rule && !rule.passes.is_empty() {
                    <details>
                        <summary>{ "Share of events that pass each pattern" }</summary>
                        <ul class="names">
                            for (pattern, chance) in rule.passes.iter().take(MOST_PASSES) {
                                <li><code>{ pattern }</code><small>{ percent(*chance) }</small></li>
                            }
                        </ul>
                    </details>
                }
            </section>
            <Pair shared={shared.clone()} rule={rule.name.clone()} others={handler.rules.items.clone()} />
            { ties(shared, rule, handler, is_rule) }
            <section>
                <h3>{ "Shards and recovery" }</h3>
                <p id="sharding">{ with_code(&rule.sharding) }</p>
                if !rule.obstacles.is_empty() {
                    <ul id="obstacles" class="points reasons">
                        for (reason, rewrite) in &rule.obstacles {
                            <li>{ with_links(shared, &format!("{reason}. Rewrite: {rewrite}.")) }</li>
                        }
                    </ul>
                }
                <p id="recovery">{ with_links(shared, &handler.recovery) }</p>
            </section>
            if !detail.is_baseline {
                { moves(shared, rule, handler) }
            }
        </>
    }
}

fn moves(shared: &Shared, rule: &RuleInsight, handler: &Handler) -> Html {
    let Some(plan) = shared.state.results.plan.as_ref().filter(|_| !rule.moves.is_empty()) else {
        return Html::default();
    };
    let entry = |cost: &MoveCost| {
        let (name, machine) = (&handler.name, &cost.machine);
        let go = Amendment::Move { rule: rule.name.clone(), machine: machine.clone() };
        let pin = Edit::Pin { rule: rule.name.clone(), machine: Some(machine.clone()) };
        let peak = format!("{}, {}", load_text(plan.settings.model, cost.peak), against(cost.peak, plan.figures.peak));
        let streams = if cost.new_streams.is_empty() {
            "No more streams".to_owned()
        } else {
            count(cost.new_streams.len(), "more stream")
        };
        html! {
            <li data-to={machine.clone()}>
                <div class="actions">
                    <strong>{ machine }</strong>
                    if !handler.is_pinned {
                        <button class="small move" aria-label={format!("Move to {machine}")} onclick={shared.amend(go, format!("move {name} to {machine}"))}>{ "Move" }</button>
                    }
                    <button class="small pin" aria-label={format!("Pin to {machine}")} onclick={shared.what_if(pin, format!("pin {name} to {machine}"))}>{ "Pin" }</button>
                </div>
                <p>{ "Rules on the busiest core: " }<span class="peak">{ peak }</span></p>
                <p class="hint" title={cost.new_streams.join(", ")}>{ format!("{streams} to send, {} of state", memory_text(cost.state_mb, false)) }</p>
                if let Some(limit) = cost.limits_broken.first().filter(|_| !handler.is_pinned) {
                    <p class="bad">{ format!("Breaks a limit: {limit}") }</p>
                }
            </li>
        }
    };
    html! {
        <section>
            <h3>{ if handler.rules.total > 1 { "What moving the handler would cost" } else { "What moving it would cost" } }</h3>
            <ul id="costs">{ for rule.moves.iter().map(entry) }</ul>
        </section>
    }
}
