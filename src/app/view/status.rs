//! One line on what the planner is doing, or on what the plan on show is worth.

use yew::prelude::*;

use super::Shared;
use super::words::{duration, rough_percent};
use crate::app::protocol::{Request, Stage};
use crate::app::state::{Action, Activity};

#[component]
pub fn Status(shared: &Shared) -> Html {
    let state = &shared.state;
    let stale = if state.proposed.is_some() { " The plan below is stale." } else { "" };
    let planned = if state.downloadable().is_some() { "Planned. " } else { "" };
    let (name, text) = match (&state.activity, state.downloadable()) {
        (Activity::Failed(reason), _) => ("failed", format!("The planner stopped: {reason}.")),
        (Activity::Changed { .. } | Activity::Working(Stage::Reading, _), _) => {
            ("reading", "Reading the files…".into())
        }
        (Activity::Working(Stage::Planning, _), _) => ("planning", "Searching. This is the best plan so far.".into()),
        (Activity::Working(Stage::Comparing, _), _) => ("comparing", format!("{planned}Comparing the strategies…")),
        (Activity::Working(Stage::Sizing, _), _) => ("sizing", format!("{planned}Trying other numbers of machines…")),
        (Activity::Idle, None) => ("refused", format!("These files have no plan: see the errors.{stale}")),
        (Activity::Idle, Some(delivery)) if delivery.is_cut_short => (
            "cancelled",
            format!("Cancelled after {}. This is the best plan found by then.", duration(delivery.seconds)),
        ),
        (Activity::Idle, Some(delivery)) => ("planned", format!("Planned in {}.", duration(delivery.seconds))),
    };
    let is_unfinished = state.capacity.as_ref().is_none_or(|capacity| state.is_stale(capacity));
    html! {
        <div id="status" class="status" data-state={name}>
            <p role="status">{ text }</p>
            if let Activity::Working(Stage::Planning | Stage::Comparing | Stage::Sizing, share) = state.activity {
                <progress value={share.to_string()} aria-label="Progress">{ rough_percent(share) }</progress>
                <button id="cancel" onclick={shared.send.reform(|_| Request::Cancel)}>{ "Cancel" }</button>
            } else if name == "failed" || (state.downloadable().is_some() && is_unfinished) {
                <button id="again" onclick={shared.on(|| Action::PlanAgain)}>{ "Plan again" }</button>
            }
        </div>
    }
}
