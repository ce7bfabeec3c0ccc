//! What the sample showed, and the question that it may have left open.

use cep_planner::infer::{Mark, Notation, Order, Unit};
use yew::prelude::*;

use super::Shared;
use super::encoding::Chooser;
use super::parts::{message, with_code};
use crate::state::Action;

pub fn findings(shared: &Shared) -> Html {
    let (sample, dispatch) = (&shared.state.sample, &shared.services.dispatch);
    let (remarks, before) = (&sample.remarks, sample.notation);
    let answers = remarks.iter().find_map(|remark| answers(&remark.code, before));
    let asks_encoding = remarks.iter().any(|remark| remark.code == "encoding");
    html! {
        if !remarks.is_empty() {
            <div id="findings" role="status" aria-label="Findings from the sample">
                if let Some(path) = sample.outdated_in(&shared.state.document) {
                    <p class="outdated"><span class="badge">{ "stale" }</span>{ with_code(&format!(" `{path}` is no longer as the sample left it.")) }</p>
                }
                <ul class="messages" tabindex="0">{ for remarks.iter().map(|remark| message(shared, remark)) }</ul>
                if sample.files.is_empty() && (answers.is_some() || asks_encoding) {
                    <p class="hint">{ "To answer, drop the sample again." }</p>
                } else if asks_encoding {
                    <div class="actions"><Chooser onchange={dispatch.reform(move |encoding| Action::Measure(Notation { encoding: Some(encoding), ..before }))} /></div>
                } else if let Some(answers) = answers {
                    <div class="actions">
                        { for answers.map(|(label, stated)| html!(<button onclick={shared.on(move || Action::Measure(stated))}>{ label }</button>)) }
                    </div>
                }
            </div>
        }
    }
}

/// Each keeps what has been answered before.
fn answers(code: &str, before: Notation) -> Option<[(&'static str, Notation); 2]> {
    let mark = |label, mark| (label, Notation { decimal_mark: Some(mark), ..before });
    let order = |label, order| (label, Notation { date_order: Some(order), ..before });
    let unit = |label, unit| (label, Notation { time_unit: Some(unit), ..before });
    Some(match code {
        "ambiguous-number" => [
            mark("Decimals follow a point: 1,234.5", Mark::Point),
            mark("Decimals follow a comma: 1.234,5", Mark::Comma),
        ],
        "ambiguous-digits" => {
            [order("Times are dates: 20261231", Order::YearFirst), unit("Times count milliseconds", Unit::Ms)]
        }
        "ambiguous-date" | "assumed-date" => [
            order("The day comes first: 31/12", Order::DayFirst),
            order("The month comes first: 12/31", Order::MonthFirst),
        ],
        "ambiguous-days" => {
            [unit("Times are a spreadsheet's day numbers", Unit::Days), unit("Times count seconds", Unit::S)]
        }
        "ambiguous-time" | "assumed-time" => {
            [unit("Times count seconds", Unit::S), unit("Times count milliseconds", Unit::Ms)]
        }
        _ => return None,
    })
}
