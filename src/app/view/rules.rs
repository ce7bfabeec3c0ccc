//! The rules of the selected machine, and why tied ones are together.

use yew::prelude::*;

use super::Shared;
use super::inputs::with_code;
use super::words::count;
use crate::app::protocol::{Drawing, Handler, Machine, Rule};
use crate::app::state::Action;
use crate::plan::load_text;

pub fn machine_rules(shared: &Shared, plan: &Drawing, selected: Option<usize>) -> Html {
    let summary = |machine: &Machine| {
        let rules = machine.handlers.iter().map(|handler| handler.rules.len()).sum();
        format!("{} · load {}", count(rules, "rule"), load_text(plan.settings.model, machine.load))
    };
    let row = |(index, machine): (usize, &Machine)| {
        html! {
            <li>
                <button class="link" onclick={shared.on(move || Action::SelectMachine(Some(index)))}>{ &machine.name }</button>
                <small>{ summary(machine) }</small>
            </li>
        }
    };
    html! {
        <aside id="rules" class="rules" aria-label="Rules of the selected machine">
            <div>
                if let Some(machine) = selected.and_then(|index| plan.machines.get(index)) {
                    <h3 aria-live="polite">{ &machine.name }<small>{ summary(machine) }</small></h3>
                    if machine.handlers.is_empty() {
                        <p>{ "This plan leaves the machine idle." }</p>
                    }
                    <ul>{ for machine.handlers.iter().map(|one| handler(shared, one)) }</ul>
                } else {
                    <h3 aria-live="polite">{ count(plan.machines.len(), "machine") }<small>{ "Select one to list its rules." }</small></h3>
                    <ul>{ for plan.machines.iter().enumerate().map(row) }</ul>
                }
            </div>
        </aside>
    }
}

fn handler(shared: &Shared, handler: &Handler) -> Html {
    if let [only] = &handler.rules[..] {
        return rule(shared, only);
    }
    html! {
        <li class="tied">
            <ul>{ for handler.rules.iter().map(|one| rule(shared, one)) }</ul>
            <details>
                <summary>{ format!("Why these {} are tied", handler.rules.len()) }</summary>
                for reason in &handler.ties {
                    <p>{ with_code(reason) }</p>
                }
            </details>
        </li>
    }
}

fn rule(shared: &Shared, rule: &Rule) -> Html {
    let place = format!("{}:{}", rule.place.file, rule.place.line);
    html! {
        <li>
            <button class="link rule" title={place} onclick={shared.jump_to(&rule.place)}>{ &rule.name }</button>
            <small>{ rule.streams.join(", ") }</small>
        </li>
    }
}
