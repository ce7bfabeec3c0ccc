//! The plan against the one before the last change: figures, loads and moves.

use cep_planner::app::protocol::{Change, Excerpt, Move, Subject};
use cep_planner::plan::replan::Fate;
use cep_planner::plan::{figure, load_text};
use yew::prelude::*;

use super::Shared;
use super::parts::{MOST_MACHINES, bar, empty, list, name, tile};
use super::words::{against, count};

pub fn changes_view(shared: &Shared) -> Html {
    let Some(change) = &shared.state.results.change else {
        return empty(
            "Edit a rule, move a handler, remove a machine or double a rate. The new plan then stands here against the old.",
        );
    };
    let rules = [(change.added, "added"), (change.removed, "removed")].into_iter().filter(|(number, _)| *number > 0);
    let rules: Vec<_> = rules.map(|(number, verb)| format!("{} {verb}.", count(number, "rule"))).collect();
    html! {
        <div id="changes" class="scroll sheets" tabindex="0" role="group" aria-label="Changes">
            <section>
                <h3>{ "The new plan against the old" }</h3>
                { figures(change) }
            </section>
            if change.models[0] == change.models[1] {
                <section>
                    <h3>{ "Load on each machine" }</h3>
                    { loads(shared, change) }
                </section>
            }
            <section>
                <h3>{ if change.moves.total == 0 { "Nothing moves".to_owned() } else { count(change.moves.total, "move") } }</h3>
                <p>{ rules.join(" ") }</p>
                { moves_table(shared, &change.moves, false) }
            </section>
        </div>
    }
}

fn figures(Change { models, figures: [old, new], .. }: &Change) -> Html {
    let load = |id, name, old: f64, new: f64| {
        let verdict = if models[0] == models[1] { against(new, old) } else { "by another model".to_owned() };
        tile(id, name, load_text(models[1], new), format!("{verdict}; was {}", load_text(models[0], old)))
    };
    let replication = format!("{}; was {}", against(new.replication, old.replication), figure(old.replication));
    html! {
        <dl class="tiles three">
            { load("next-peak", "Rules on the busiest core", old.peak, new.peak) }
            { load("next-total", "All cores together", old.total, new.total) }
            { tile("next-replication", "Replication", figure(new.replication), replication) }
        </dl>
    }
}

fn loads(shared: &Shared, change: &Change) -> Html {
    let largest =
        change.loads.iter().flat_map(|(_, loads)| loads.iter().flatten().copied()).fold(f64::MIN_POSITIVE, f64::max);
    let text = |load: Option<f64>, absent: &str| {
        load.map_or_else(|| absent.to_owned(), |load| load_text(change.models[1], load))
    };
    let row = |(machine, [old, new]): &(String, [Option<f64>; 2])| {
        html! {
            <tr>
                <th scope="row">{ machine }</th>
                <td class="bars">
                    <div class="track thin">{ bar("old", old.unwrap_or(0.0) / largest) }</div>
                    <div class="track thin">{ bar("", new.unwrap_or(0.0) / largest) }</div>
                </td>
                <td class="number">{ text(*old, "not there") }</td>
                <td class="number"><strong>{ text(*new, "removed") }</strong></td>
            </tr>
        }
    };
    html! {
        <>
            { list(Some("before-after"), &["Machine", "Old above, new below", "Old", "New"], change.loads.iter().take(shared.shown("changed loads", MOST_MACHINES)).map(row)) }
            { shared.more("changed loads", MOST_MACHINES, change.loads.len()) }
        </>
    }
}

pub fn moves_table(shared: &Shared, moves: &Excerpt<Move>, shows_state: bool) -> Html {
    let row = |one: &Move| {
        html! {
            <tr>
                <th scope="row">
                    { name(shared, Subject::Rule(one.rule.clone())) }
                    if one.rules > 1 {
                        <small>{ format!("with {}", count(one.rules - 1, "tied rule")) }</small>
                    }
                </th>
                <td>{ &one.from }</td>
                <td>{ &one.to }</td>
                if let Some(fate) = one.fate.filter(|_| shows_state) {
                    <td class={classes!((fate == Fate::Lost).then_some("bad"))}>{ fate.name() }</td>
                }
            </tr>
        }
    };
    html! {
        if moves.total > 0 {
            { list(Some("moves"), &["Handler", "From", "To", "State"][..if shows_state { 4 } else { 3 }], std::iter::once(shared.items("moves", moves, row))) }
            { shared.more_of("moves", moves) }
        }
    }
}
