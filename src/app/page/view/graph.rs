//! The stream rule graph, as the command line draws it, with pan, zoom and selection.

use std::rc::Rc;

use cep_planner::app::protocol::{Export, Inquiry, Subject, decode};
use cep_planner::plan::View;
use web_sys::Element;
use yew::prelude::*;

use super::Shared;
use super::editor::Same;
use super::fields::Choice;
use super::icons::{self, icon_button};
use super::parts::{all_in, chips, drop_on_machines, export_button, kind, machine_at, on_press};
use crate::glue;
use crate::hooks::{use_answer, use_element};
use crate::state::Action;

const VIEWS: [(View, &str); 4] =
    [(View::Auto, "Best view"), (View::Graph, "Every stream"), (View::Groups, "Grouped"), (View::Matrix, "Matrix")];
const ZOOM_STEP: f64 = 1.25;
const MOST_CHIPS: usize = 60;

/// What has to do with the selection. `None` is not known.
#[derive(Clone, Default, PartialEq)]
pub struct Marks {
    machines: Option<Vec<String>>,
    streams: Option<Vec<String>>,
    /// The class of the node that is itself the selection.
    pressed: &'static str,
}

#[component]
pub fn GraphView(shared: &Shared) -> Html {
    let (view, group) = (use_state(|| View::Auto), use_state(Vec::<String>::new));
    let (inquiry, is_baseline) = (Inquiry::Picture(*view), shared.state.shows_baseline());
    let is_other = *view != View::Auto || is_baseline;
    let other = use_answer::<Rc<str>>(&shared.services.link, &shared.state, is_other.then_some(inquiry));
    let plan = shared.state.results.plan.as_ref().map(|plan| plan.value.clone()).expect("the view needs a plan");
    let svg = Same(other.and_then(Result::ok).map_or_else(|| plan.svg.clone(), |svg| (*svg).clone()));

    let viewport = use_element((), |viewport, ()| glue::enable_panning(&viewport));
    let drawn = viewport.clone();
    use_effect_with(
        (svg.clone(), marks(shared, shared.detail().is_some_and(|detail| detail.is_baseline != is_baseline))),
        move |(_, marks)| {
            drawn.cast::<Element>().inspect(|viewport| mark(viewport, marks));
        },
    );
    let scrolled = viewport.clone();
    use_effect_with(shared.detail().map(|detail| detail.subject.clone()), move |_| {
        scrolled
            .cast::<Element>()
            .inspect(|viewport| glue::scroll_to(viewport, "[aria-pressed=true], .machine.related"));
    });

    let (dispatch, selection, grouper) =
        (shared.services.dispatch.clone(), shared.state.selection.clone(), group.setter());
    let (onclick, onkeydown) = on_press(move |event| {
        let node = event.target_dyn_into::<Element>().and_then(|target| target.closest(".stream, .edge").ok()?);
        let stream = node.as_ref().and_then(|node| node.get_attribute("data-stream")).map(Subject::Stream);
        if let Some(subject) = machine_at(event).map(Subject::Machine).or(stream) {
            grouper.set(node.map(|node| members(&node)).unwrap_or_default());
            dispatch.emit(Action::Select(Some(subject).filter(|subject| Some(subject) != selection.as_ref())));
        }
    });
    let (ondragover, ondrop) = drop_on_machines(shared);
    let zoom = |class, path, label, factor| {
        let viewport = viewport.clone();
        let zoom = move |_| _ = viewport.cast::<Element>().inspect(|viewport| glue::zoom(viewport, factor));
        icon_button(class, path, label, Some(zoom.into()))
    };
    html! {
        <>
            { tools(shared, &view) }
            <div class="stage">
                <div id="graph" class="viewport" ref={viewport.clone()} tabindex="0" role="group" aria-label="Graph. Arrow keys pan; plus and minus zoom." {onclick} {onkeydown} {ondragover} {ondrop}>
                    <Picture {svg} />
                </div>
                <div class="zoom">
                    { zoom("zoom-out", icons::LESS, "Zoom out", 1.0 / ZOOM_STEP) }
                    { zoom("zoom-fit", icons::FIT, "Fit the width", 0.0) }
                    { zoom("zoom-in", icons::ADD, "Zoom in", ZOOM_STEP) }
                </div>
            </div>
            if group.len() > 1 && matches!(&shared.state.selection, Some(Subject::Stream(name)) if group.contains(name)) {
                <div id="group" class="tools below"><small>{ "In this group" }</small>{ chips(shared, &group, Subject::Stream, MOST_CHIPS) }</div>
            }
        </>
    }
}

fn tools(shared: &Shared, view: &UseStateHandle<View>) -> Html {
    let is_baseline = shared.state.shows_baseline();
    let segment = |id: &'static str, label: &'static str, value: bool| html!(<button {id} aria-pressed={(is_baseline == value).to_string()} onclick={shared.on(move || Action::ShowBaseline(value))}>{ label }</button>);
    let (options, setter) = (VIEWS.map(|(_, name)| AttrValue::from(name)).to_vec(), view.setter());
    let value = VIEWS.iter().find(|(one, _)| one == &**view).map_or("", |(_, name)| name);
    let onchange =
        move |chosen: String| VIEWS.iter().filter(|(_, name)| *name == chosen).for_each(|(view, _)| setter.set(*view));
    html! {
        <div class="tools">
            <div class="segments" role="group" aria-label="Plans">
                { segment("proposed", "Proposed", false) }
                { segment("baseline", "Round-robin", true) }
            </div>
            <span class="gap" />
            <Choice id="view" label="View" {options} {value} {onchange} />
            { export_button(shared, Export::Svg { view: **view, is_baseline }, "download-svg", "SVG") }
        </div>
    }
}

#[derive(PartialEq, Properties)]
pub struct PictureProps {
    /// From the core, which escapes every name.
    pub svg: Same<str>,
}

/// A component, so that it is drawn again only when the text is another.
#[component]
pub fn Picture(props: &PictureProps) -> Html {
    let shown = use_mut_ref(Rc::<str>::default);
    let frame = use_element(props.svg.clone(), move |frame: Element, Same(svg)| {
        // The same picture again would only take the keyboard's focus from it.
        if shown.replace(svg.clone()) != *svg {
            frame.set_inner_html(svg);
        }
    });
    html!(<div class="picture" ref={frame} />)
}

/// In another plan than that of the details, only the selection itself is marked.
pub fn marks(shared: &Shared, is_other: bool) -> Marks {
    let Some(detail) = shared.detail() else { return Marks::default() };
    let pressed = kind(&detail.subject);
    Marks {
        machines: (!is_other || pressed == "machine").then(|| detail.machines.clone()),
        streams: (!is_other || pressed != "machine").then(|| detail.streams.clone()),
        pressed,
    }
}

/// The streams of a node, which may be a group.
fn members(node: &Element) -> Vec<String> {
    let group = node.get_attribute("data-members").and_then(|names| decode(js_sys::JSON::parse(&names).ok()?).ok());
    group.unwrap_or_else(|| node.get_attribute("data-stream").into_iter().collect())
}

/// Changes the drawing in place, since drawing it anew would take the keyboard's focus from it.
pub fn mark(viewport: &Element, marks: &Marks) {
    let all = |selector| all_in(viewport, selector);
    // These fail only for names that are not valid.
    let set = |part: &Element, is_related| _ = part.class_list().toggle_with_force("related", is_related);
    let set_node = |node: &Element, class, is_related| {
        set(node, is_related);
        let _ = node.set_attribute("aria-pressed", &(is_related && marks.pressed == class).to_string());
    };
    let has = |names: &Vec<String>, part: &Element, attribute| {
        part.get_attribute(attribute).is_some_and(|name| names.contains(&name))
    };
    let mut nodes = Vec::new();
    for node in all(".stream") {
        let is_related =
            marks.streams.as_ref().is_some_and(|streams| members(&node).iter().any(|one| streams.contains(one)));
        nodes.extend(node.get_attribute("data-stream").filter(|_| is_related));
        set_node(&node, "stream", is_related);
    }
    for node in all(".machine") {
        set_node(&node, "machine", marks.machines.as_ref().is_some_and(|names| has(names, &node, "data-machine")));
    }
    for edge in all(".edge") {
        let is_related = !marks.pressed.is_empty()
            && marks.machines.as_ref().is_none_or(|names| has(names, &edge, "data-machine"))
            && (marks.streams.is_none() || has(&nodes, &edge, "data-stream"));
        set(&edge, is_related);
    }
    let _ = viewport.class_list().toggle_with_force("has-selection", !marks.pressed.is_empty());
}
