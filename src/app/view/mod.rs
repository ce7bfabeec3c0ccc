//! The page's components. They draw the state and dispatch actions, and work nothing out.

mod bundle;
mod capacity;
mod editor;
mod graph;
mod header;
mod inputs;
mod plan;
mod rules;
mod settings;
mod status;
mod strategies;
mod words;

use std::cell::RefCell;
use std::rc::Rc;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::callback::Timeout;
use yew::prelude::*;

use super::link::Link;
use super::protocol::{Place, Request};
use super::state::{Action, Activity, State};

/// Long enough to finish a word, short enough to feel immediate.
const TYPING_PAUSE_MS: u32 = 150;

/// What every component is given: the state, and the ways to change it and to ask the worker.
#[derive(Clone, Properties)]
pub struct Shared {
    state: Rc<State>,
    dispatch: Callback<Action>,
    send: Callback<Request>,
}

impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.state, &other.state)
    }
}

impl Shared {
    /// A listener that dispatches an action whatever the event.
    fn on<E: 'static>(&self, action: impl Fn() -> Action + 'static) -> Callback<E> {
        self.dispatch.reform(move |_| action())
    }

    fn jump_to(&self, place: &Place) -> Callback<MouseEvent> {
        let place = place.clone();
        self.on(move || Action::Jump(place.clone()))
    }
}

#[component]
pub fn Page() -> Html {
    let state = use_reducer(State::default);
    let dispatch = use_callback(state.dispatcher(), |action, dispatcher| dispatcher.dispatch(action));
    let send = use_worker(&state, dispatch.clone());
    use_effect_with(state.has_edits(), |&has_edits| {
        let ask = || {
            let options = EventListenerOptions::enable_prevent_default();
            EventListener::new_with_options(&gloo::utils::window(), "beforeunload", options, Event::prevent_default)
        };
        let listener = has_edits.then(ask);
        || drop(listener)
    });
    let shared = Shared { state: Rc::new((*state).clone()), dispatch, send };
    html! {
        <>
            <header::Header ..shared.clone() />
            <main>
                <inputs::Inputs ..shared.clone() />
                <plan::PlanPart ..shared.clone() />
                <div class="decisions">
                    <strategies::Strategies ..shared.clone() />
                    <capacity::MachinesNeeded ..shared.clone() />
                </div>
                <bundle::BundlePart ..shared />
            </main>
        </>
    }
}

/// Sends each revision to a worker, which is started when first needed and again after a failure.
#[hook]
fn use_worker(state: &State, dispatch: Callback<Action>) -> Callback<Request> {
    let link: Rc<RefCell<Option<Link>>> = use_mut_ref(|| None);
    let ended = link.clone();
    use_effect_with(matches!(state.activity, Activity::Failed(_)), move |&has_failed| {
        if has_failed {
            ended.take();
        }
    });
    let send = use_callback(dispatch, move |request: Request, dispatch| {
        match link.take().map_or_else(|| Link::open(dispatch.clone()), Ok) {
            Ok(open) => link.borrow_mut().insert(open).send(&request),
            Err(reason) => dispatch.emit(Action::Fail(reason)),
        }
    });
    let pause = if state.activity == (Activity::Changed { by_typing: true }) { TYPING_PAUSE_MS } else { 0 };
    let (texts, settings, plan) = (state.texts.clone(), state.settings, send.clone());
    use_effect_with(state.revision, move |&revision| {
        let timer =
            Timeout::new(pause, move || plan.emit(Request::Plan { revision, texts: (*texts).clone(), settings }));
        || drop(timer)
    });
    send
}
