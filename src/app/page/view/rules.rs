//! Every rule, with its handler, its machine and its streams.

use cep_planner::app::protocol::{Body, Inquiry, RulePage, RuleRow, Subject};
use yew::prelude::*;

use super::Shared;
use super::parts::{chips, empty, filter_field, labelled, list, name, pager};
use crate::glue;
use crate::hooks::{use_answer, use_element};

const MOST_CHIPS: usize = 3;

#[component]
pub fn RulesView(shared: &Shared) -> Html {
    let filter = use_state(String::new);
    // A page that the user turned to, until another rule is selected.
    let turned = use_state(|| None::<(usize, Option<String>)>);
    let showing = match &shared.state.selection {
        Some(Subject::Rule(name) | Subject::Handler(name)) => Some(name.clone()),
        _ => None,
    };
    let page = turned.as_ref().filter(|(_, then)| showing.is_none() || *then == showing).map(|(page, _)| *page);
    let inquiry = Inquiry::Rules { filter: (*filter).clone(), page, showing: showing.clone() };
    let answer = use_answer::<RulePage>(&shared.services.link, &shared.state, Some(inquiry)).and_then(Result::ok);
    let shown = (showing.clone(), answer.as_ref().map(|answer| answer.page));
    let frame = use_element(shown, |frame, _| glue::scroll_to(&frame, "[aria-current]"));
    let (turner, first) = (turned.setter(), turned.setter());
    let turn = Callback::from(move |page| turner.set(Some((page, showing.clone()))));
    let set_filter = Callback::from(move |text| {
        filter.set(text);
        first.set(None);
    });
    html! {
        <>
            <div class="tools">
                { filter_field("Filter by name, machine or stream", set_filter) }
                { answer.as_ref().map(|answer| pager(answer.page, answer.total, &turn)).unwrap_or_default() }
            </div>
            if shared.state.shows_baseline() {
                <p class="banner">{ "These are the machines of round-robin, which the graph shows." }</p>
            }
            <div class="scroll" ref={frame}>
                { match &answer {
                    None => empty("The rules are listed once there is a plan."),
                    Some(answer) if answer.total == 0 => empty("No rule fits the filter."),
                    Some(answer) => list(Some("rules"), &["Rule", "Machine", "Streams"], answer.rows.iter().map(|one| row(shared, one))),
                } }
            </div>
        </>
    }
}

fn row(shared: &Shared, row: &RuleRow) -> Html {
    let is_selected = shared.state.selection == Some(Subject::Rule(row.name.clone()));
    let is_related = shared.detail().is_some_and(|detail| match (&detail.subject, &detail.body) {
        (Subject::Machine(name), _) => row.machines.contains(name),
        (Subject::Stream(name), _) => row.streams.contains(name),
        (_, Body::Rule(_, handler)) => handler.name == row.handler.name,
        _ => false,
    });
    let handler = Subject::Handler(row.handler.first_rule.clone());
    html! {
        <tr class={classes!(is_related.then_some("related"))} aria-current={is_selected.then_some("true")}>
            <th scope="row">
                { name(shared, Subject::Rule(row.name.clone())) }
                if row.handler.rules > 1 {
                    { " " }<span class="chips">{ labelled(shared, &format!("{} tied", row.handler.rules), handler) }</span>
                }
                if let Some(base) = &row.base {
                    <small>{ format!("base {base}") }</small>
                }
            </th>
            <td>{ chips(shared, &row.machines, Subject::Machine, MOST_CHIPS) }</td>
            <td>{ chips(shared, &row.streams, Subject::Stream, MOST_CHIPS) }</td>
        </tr>
    }
}
