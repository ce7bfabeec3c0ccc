//! What ties a rule to others: why it shares a machine with any one of them, and what to change.

use cep_planner::app::protocol::{Handler, Inquiry, Subject};
use cep_planner::plan::insight::{RuleInsight, Together};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::Shared;
use super::editor::Same;
use super::graph::Picture;
use super::parts::{attribute_at, labelled, name, on_press, with_code, with_links};
use super::words::count;
use crate::hooks::use_answer;
use crate::state::Action;

/// A larger tree would push all else far down.
const MOST_DRAWN_UNASKED: usize = 6;

#[derive(PartialEq, Properties)]
pub struct PairProps {
    pub shared: Shared,
    pub rule: String,
    /// To choose from. Any other name can be typed.
    pub others: Vec<String>,
}

#[component]
pub fn Pair(PairProps { shared, rule, others }: &PairProps) -> Html {
    let other = use_state(String::new);
    let inquiry = (!other.is_empty()).then(|| Inquiry::Together(rule.clone(), (*other).clone()));
    let answer = use_answer::<Option<Together>>(&shared.services.link, &shared.state, inquiry).and_then(Result::ok);
    let setter = other.setter();
    let oninput = move |event: InputEvent| setter.set(event.target_unchecked_into::<HtmlInputElement>().value());
    html! {
        <section id="pair">
            <h3><label for="other-rule">{ "Why does it share a machine with…" }</label></h3>
            <input id="other-rule" list="other-rules" placeholder="The name of another rule" autocomplete="off" spellcheck="false" {oninput} />
            <datalist id="other-rules">for other in others.iter().filter(|other| *other != rule) { <option value={other.clone()} /> }</datalist>
            <div role="status">
                if let Some(Some(together)) = answer.as_deref() {
                    <p>{ with_code(&together.verdict) }</p>
                    <ol class="points reasons">
                        for (reason, rewrite) in &together.steps {
                            <li>{ with_links(shared, reason) }<p><strong>{ "To part them: " }</strong>{ with_code(rewrite) }</p></li>
                        }
                    </ol>
                } else if answer.is_some() {
                    <p class="hint">{ "No other rule has that name." }</p>
                }
            </div>
        </section>
    }
}

pub fn ties(shared: &Shared, rule: &RuleInsight, handler: &Handler, is_rule: bool) -> Html {
    if handler.rules.total == 1 {
        return html!(<section id="ties"><h3>{ "Ties" }</h3><p class="hint">{ "None: it can run on any machine by itself." }</p></section>);
    }
    let dispatch = shared.services.dispatch.clone();
    let (onclick, onkeydown) = on_press(move |event| {
        if let Some(rule) = attribute_at(event, "[data-rule]", "data-rule") {
            dispatch.emit(Action::Select(Some(Subject::Rule(rule))));
        }
    });
    let member = |member: &String| html!(<li>{ name(shared, Subject::Rule(member.clone())) }</li>);
    html! {
        <section id="ties">
            <h3>{ if is_rule { format!("Tied to {}", count(handler.rules.total - 1, "other rule")) } else { format!("{} tied rules", handler.rules.total) } }</h3>
            if is_rule {
                <p class="hint">{ "They share one session, as handler " }{ labelled(shared, &handler.name, Subject::Handler(rule.name.clone())) }{ "." }</p>
            }
            <ul class="points reasons">{ shared.items("ties", &handler.ties, |tie| html!(<li>{ with_links(shared, tie) }</li>)) }</ul>
            { shared.more_of("ties", &handler.ties) }
            if !handler.knots.is_empty() {
                <h3>{ "What to change for a smaller handler" }</h3>
                <ul id="knots" class="points">for knot in &handler.knots { <li>{ with_links(shared, knot) }</li> }</ul>
            }
            if let Some(svg) = &handler.svg {
                <details open={handler.rules.total <= MOST_DRAWN_UNASKED}>
                    <summary>{ "The ties as a tree" }</summary>
                    <div class="ties" {onclick} {onkeydown}><Picture svg={Same(svg.clone())} /></div>
                </details>
            }
            if !is_rule {
                <ul class="names">{ shared.items("members", &handler.rules, member) }</ul>
                { shared.more_of("members", &handler.rules) }
            }
        </section>
    }
}
