//! The stream rule graph, as the command line draws it, with machines that a click or a key selects.

use wasm_bindgen::JsCast;
use web_sys::Element;
use yew::prelude::*;

use crate::app::state::Action;

#[derive(PartialEq, Properties)]
pub struct Props {
    /// From [`crate::plan::svg`], which escapes every name.
    pub svg: AttrValue,
    pub selected: Option<usize>,
    pub dispatch: Callback<Action>,
}

#[component]
pub fn Graph(props: &Props) -> Html {
    let (frame, selected) = (use_node_ref(), props.selected);
    let drawn = frame.clone();
    use_effect(move || {
        drawn.cast::<Element>().inspect(|frame| mark(frame, selected));
    });
    let toggle = props
        .dispatch
        .reform(move |machine: Option<usize>| Action::SelectMachine(machine.filter(|_| machine != selected)));
    let onclick = toggle.reform(|event: MouseEvent| machine_of(&event));
    let onkeydown = move |event: KeyboardEvent| match (event.key().as_str(), machine_of(&event)) {
        ("Enter" | " ", machine @ Some(_)) => {
            event.prevent_default();
            toggle.emit(machine);
        }
        ("Escape", _) => toggle.emit(None),
        _ => {}
    };
    html! {
        <div id="graph" ref={frame} class={classes!("graph", selected.map(|_| "has-selection"))} {onclick} {onkeydown}>
            { Html::from_html_unchecked(props.svg.clone()) }
        </div>
    }
}

fn index_of(element: &Element) -> Option<usize> {
    element.get_attribute("data-machine")?.parse().ok()
}

fn machine_of(event: &Event) -> Option<usize> {
    index_of(&event.target_dyn_into::<Element>()?.closest(".machine").ok()??)
}

/// Changes the drawing in place, since drawing it anew would take the keyboard's focus from the machine.
fn mark(frame: &Element, selected: Option<usize>) {
    let Ok(parts) = frame.query_selector_all("[data-machine]") else { return };
    for part in (0..parts.length()).filter_map(|index| parts.get(index)?.dyn_into::<Element>().ok()) {
        let is_selected = index_of(&part) == selected;
        // These fail only for names that are not valid.
        let _ = part.class_list().toggle_with_force("selected", is_selected);
        if part.has_attribute("role") {
            let _ = part.set_attribute("aria-pressed", &is_selected.to_string());
        }
    }
}
