//! The graph of the plan that runs, with each machine's measured load beside the predicted one.

use cep_planner::app::protocol::Subject;
use web_sys::Element;
use yew::prelude::*;

use super::figure::{LOAD, NO_DATA, RATE};
use crate::hooks::use_element;
use crate::run::{Machine, Status};
use crate::state::Action;
use crate::view::Shared;
use crate::view::editor::Same;
use crate::view::graph::{Picture, mark, marks};
use crate::view::parts::{all_in, attribute_at, machine_at, on_press};

#[derive(PartialEq, Properties)]
pub struct Props {
    pub shared: Shared,
    pub svg: Same<str>,
    pub status: Same<Status>,
}

#[component]
pub fn Gauges(Props { shared, svg, status }: &Props) -> Html {
    let shown = (svg.clone(), status.clone(), marks(shared, true));
    // After the picture, whose own effect comes first.
    let frame = use_element(shown, |frame, (_, Same(status), marks)| {
        fill(&frame, &status.machines);
        mark(&frame, marks);
    });
    let dispatch = shared.services.dispatch.clone();
    let (onclick, onkeydown) = on_press(move |event| {
        let stream = || attribute_at(event, ".stream", "data-stream").map(Subject::Stream);
        dispatch.emit(Action::Select(machine_at(event).map(Subject::Machine).or_else(stream)));
    });
    html!(<div id="gauges" ref={frame} {onclick} {onkeydown}><Picture svg={svg.clone()} /></div>)
}

/// In place, since drawing it anew each second would take the keyboard's focus from it.
fn fill(frame: &Element, machines: &[Machine]) {
    let largest = |of: fn(&Machine) -> Option<f64>| machines.iter().filter_map(of).reduce(f64::max);
    let (measured, predicted) = (largest(LOAD.of).unwrap_or(0.0), largest(|machine| machine.predicted_load));
    let top = measured.max(predicted.unwrap_or(0.0)).max(f64::MIN_POSITIVE);
    for node in all_in(frame, ".machine") {
        let name = node.get_attribute("data-machine");
        let machine = machines.iter().find(|machine| Some(&machine.name) == name.as_ref());
        let load = machine.and_then(LOAD.of);
        let words = match machine {
            Some(machine) if (RATE.of)(machine).is_some() => {
                format!("measured {} · {} events/s", LOAD.text(machine), RATE.text(machine))
            }
            _ => NO_DATA.to_owned(),
        };
        // Eq. 1 has no unit, so its bars keep their own scale.
        let shares = [load.unwrap_or(0.0) / top, predicted.map_or(1.0, |predicted| predicted / top)];
        // These fail only for names that are not valid.
        let _ = node.set_attribute("style", &format!("--measured: {:.4}; --predicted: {:.4}", shares[0], shares[1]));
        let _ = node.class_list().toggle_with_force("known", load.is_some());
        all_in(&node, ".reading").for_each(|reading| reading.set_text_content(Some(&words)));
    }
}
