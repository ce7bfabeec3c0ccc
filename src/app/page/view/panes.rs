//! The workbench: the project on the left, the plan in the middle, and what is selected on the right.

use cep_planner::app::protocol::Footing;
use cep_planner::project::STATS;
use yew::prelude::*;

use super::Shared;
use super::bundle::BundleView;
use super::changes::changes_view;
use super::driver::driver_view;
use super::files::files_view;
use super::graph::GraphView;
use super::handover::handover_view;
use super::icons::{self, icon, icon_button};
use super::inspector::inspector;
use super::load::load_view;
use super::parts::{empty, stale_badge, with_code};
use super::rules::RulesView;
use super::run::run_view;
use super::strategies::strategies_view;
use super::tables::{Table, TableView};
use super::words::count;
use crate::hooks::focus;
use crate::state::{Action, InputView, PlanView};

const INPUT_VIEWS: [(InputView, &str); 5] = [
    (InputView::Files, "Files"),
    (InputView::Rules, "Rules"),
    (InputView::Streams, "Streams"),
    (InputView::Machines, "Machines"),
    (InputView::Driver, "Driver"),
];

const PLAN_VIEWS: [(PlanView, &str); 7] = [
    (PlanView::Graph, "Graph"),
    (PlanView::Load, "Load"),
    (PlanView::Strategies, "Strategies"),
    (PlanView::Changes, "Changes"),
    (PlanView::Bundle, "Bundle"),
    (PlanView::Status, "Status"),
    (PlanView::Output, "Output"),
];

#[component]
pub fn Panes(shared: &Shared) -> Html {
    let (state, results) = (&shared.state, &shared.state.results);
    let wide = use_state(|| None::<&'static str>);
    let widen = |pane: &'static str| {
        let (is_wide, wide) = (*wide == Some(pane), wide.setter());
        let (path, label) =
            if is_wide { (icons::NARROW, "Show both panes") } else { (icons::WIDEN, "Widen this pane") };
        icon_button("widen", path, label, Some(Callback::from(move |_| wide.set((!is_wide).then_some(pane)))))
    };
    let input_count = |view| {
        results.reading.as_ref().and_then(|reading| match view {
            InputView::Files | InputView::Driver => None,
            InputView::Rules => Some(reading.rules),
            InputView::Streams => Some(reading.tables.streams.len()),
            InputView::Machines => Some(reading.tables.machines.len()),
        })
    };
    let moves = match results.plan.as_ref().filter(|plan| plan.footing == Footing::Running) {
        Some(plan) => plan.handover.as_ref().map(|handover| handover.moves.total),
        None => results.change.as_ref().map(|change| change.moves.total),
    };
    let plan_count = |view| moves.filter(|_| view == PlanView::Changes);
    let is_stale = match state.plan_view {
        PlanView::Strategies => state.is_stale(&results.comparison),
        view => !view.is_of_run() && state.is_stale(&results.plan),
    };
    let are_rules_stale = state.input_view == InputView::Rules && state.is_stale(&results.plan);
    html! {
        <div class="panes" data-wide={*wide}>
            <section id="project" class="pane" aria-label="Project">
                <div class="pane-top">
                    { tabs("Project", &INPUT_VIEWS, state.input_view, input_count, shared.services.dispatch.reform(Action::ShowInput)) }
                    if are_rules_stale {
                        { stale_badge() }
                    }
                    { widen("project") }
                </div>
                { panel(&INPUT_VIEWS, state.input_view, are_rules_stale, input_view(shared)) }
            </section>
            <section id="plan" class="pane" aria-label="Plan">
                <div class="pane-top">
                    { tabs("Plan", &PLAN_VIEWS, state.plan_view, plan_count, shared.services.dispatch.reform(Action::ShowPlan)) }
                    if is_stale {
                        { stale_badge() }
                    }
                    { widen("plan") }
                </div>
                { panel(&PLAN_VIEWS, state.plan_view, is_stale, plan_view(shared)) }
                { remarks(shared) }
            </section>
            { inspector(shared) }
        </div>
    }
}

fn input_view(shared: &Shared) -> Html {
    match shared.state.input_view {
        InputView::Files => files_view(shared),
        InputView::Rules => html!(<RulesView ..shared.clone() />),
        InputView::Streams => html!(<TableView key="streams" shared={shared.clone()} table={Table::Streams} />),
        InputView::Machines => html!(<TableView key="machines" shared={shared.clone()} table={Table::Machines} />),
        InputView::Driver => driver_view(shared),
    }
}

fn plan_view(shared: &Shared) -> Html {
    match (shared.state.plan_view, &shared.state.results.plan) {
        (PlanView::Strategies, _) => strategies_view(shared),
        (PlanView::Status | PlanView::Output, _) => run_view(shared),
        (PlanView::Load, _) => load_view(shared),
        (_, None) => empty("This appears once there is a plan. Drop rules anywhere on the page, or type them in."),
        (PlanView::Graph, Some(_)) => html!(<GraphView ..shared.clone() />),
        (PlanView::Changes, Some(plan)) if plan.footing == Footing::Running => match &plan.handover {
            Some(handover) => handover_view(shared, plan, handover),
            None => empty("Searching for moves from the plan that runs…"),
        },
        (PlanView::Changes, Some(_)) => changes_view(shared),
        (PlanView::Bundle, Some(_)) => html!(<BundleView ..shared.clone() />),
    }
}

/// What holds for the plan, whichever view shows it.
fn remarks(shared: &Shared) -> Html {
    let plan = shared.state.results.plan.as_ref().filter(|_| !shared.state.plan_view.is_of_run());
    let Some(plan) = plan else { return Html::default() };
    let footing = match plan.footing {
        Footing::Fresh => None,
        Footing::Near => Some("This plan stays close to an earlier one, so that little has to move."),
        Footing::Held => Some("This plan is kept as it was placed by hand, or as its bundle had it."),
        Footing::Running => Some("This plan starts from a run's, and leaves in place what no replay can rebuild."),
    };
    let moves = shared.state.document.moves.len();
    let moved =
        (moves > 0 && plan.footing != Footing::Held).then(|| format!("It keeps {} by hand.", count(moves, "move")));
    let footing = footing.map(str::to_owned).into_iter().chain(moved).reduce(|one, other| format!("{one} {other}"));
    html! {
        <>
            if plan.limits_broken.total > 0 {
                <div id="broken" class="banner bad">
                    { icon(icons::WARNING) }
                    <p>{ format!("This plan breaks {}: {}.", count(plan.limits_broken.total, "limit"), plan.limits_broken.items.join("; ")) }</p>
                </div>
            }
            if shared.state.document.has(STATS) {
                <div id="from-stats" class="banner">
                    <p>{ with_code("This plan uses what a run measured, from `stats.json`.") }</p>
                    <button onclick={shared.on(|| Action::RemoveFile(STATS.to_owned()))}>{ "Use estimates" }</button>
                </div>
            }
            if let Some(footing) = footing {
                <div id="footing" class="banner">
                    <p>{ footing }</p>
                    <button onclick={shared.on(|| Action::SearchAfresh)}>{ "Search afresh" }</button>
                </div>
            }
        </>
    }
}

fn tab_id(name: &str) -> String {
    format!("tab-{}", name.to_lowercase())
}

fn tabs<V: Copy + PartialEq + 'static>(
    label: &'static str,
    views: &'static [(V, &'static str)],
    current: V,
    count: impl Fn(V) -> Option<usize>,
    show: Callback<V>,
) -> Html {
    let (at, stepper) = (views.iter().take_while(|(view, _)| *view != current).count(), show.clone());
    let onkeydown = move |event: KeyboardEvent| {
        let (view, name) = match event.key().as_str() {
            "ArrowRight" => views[(at + 1) % views.len()],
            "ArrowLeft" => views[(at + views.len() - 1) % views.len()],
            "Home" => views[0],
            "End" => views[views.len() - 1],
            _ => return,
        };
        event.prevent_default();
        stepper.emit(view);
        focus(&tab_id(name));
    };
    let tab = |&(view, name): &(V, &'static str)| {
        html! {
            <button
                id={tab_id(name)}
                role="tab"
                aria-selected={(view == current).to_string()}
                tabindex={if view == current { "0" } else { "-1" }}
                onclick={show.reform(move |_| view)}
            >
                { name }
                if let Some(count) = count(view) {
                    { " " }<small>{ count }</small>
                }
            </button>
        }
    };
    html!(<div role="tablist" aria-label={label} {onkeydown}>{ for views.iter().map(tab) }</div>)
}

fn panel<V: PartialEq>(views: &[(V, &str)], current: V, is_stale: bool, content: Html) -> Html {
    let tab = views.iter().find(|(view, _)| *view == current).map(|(_, name)| tab_id(name));
    html!(<div class={classes!("panel", is_stale.then_some("stale"))} role="tabpanel" aria-labelledby={tab}>{ content }</div>)
}
