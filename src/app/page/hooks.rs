//! Keeps the worker, the storage and the browser in step with the state.

use std::rc::Rc;

use cep_planner::app::protocol::{FIRST_EXAMPLE, Inquiry, Question, Request, decode};
use futures_util::future::{OptionFuture, abortable};
use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::callback::Timeout;
use gloo::utils::{document, window};
use serde::de::DeserializeOwned;
use wasm_bindgen::closure::Closure;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{HtmlElement, Node};
use yew::platform::spawn_local;
use yew::prelude::*;

use crate::intake::{Intake, is_in};
use crate::link::Link;
use crate::shelf::Shelf;
use crate::state::{Action, Activity, State};
use crate::{glue, watcher};

/// Long enough to pass over most keys of a word, short enough to feel immediate.
const TYPING_PAUSE_MS: u32 = 80;

/// The page's ways to the world outside it.
pub struct Services {
    pub dispatch: Callback<Action>,
    pub link: Rc<Link>,
    pub shelf: Rc<Shelf>,
    pub intake: Intake,
}

impl Services {
    pub fn open(self: &Rc<Self>, id: String) {
        let services = self.clone();
        spawn_local(async move { _ = services.try_to_open(&id).await });
    }

    async fn try_to_open(&self, id: &str) -> bool {
        let project = self.shelf.load(id).await;
        let is_open = project.is_ok();
        let complaint = |reason| Action::Complain(format!("The project cannot be opened: {reason}."));
        let sample = self.shelf.load_sample(id).await;
        self.dispatch.emit(project.map_or_else(complaint, |project| Action::Open(project, sample)));
        is_open
    }

    /// Opens the project that the address names, or the last one saved, or else the first example. The example also
    /// takes the place of a project that has crashed this tab.
    async fn start(&self) {
        let (named, headers) = (window().location().hash().unwrap_or_default(), self.shelf.list().await);
        let wanted = headers.iter().find(|header| named.strip_prefix('#') == Some(&header.id)).or(headers.first());
        if let Some(id) = glue::shunned_project().filter(|id| headers.iter().any(|header| header.id == *id)) {
            self.dispatch.emit(Action::Shun(Some(id)));
        } else if let Some(header) = wanted {
            glue::note_project(&header.id);
            if self.try_to_open(&header.id).await {
                return;
            }
        }
        match glue::fetch_showcase().await.map_err(glue::reason).and_then(decode) {
            Ok(findings) => self.dispatch.emit(Action::Showcase(findings)),
            Err(_) => {
                self.dispatch.emit(Action::OpenEmpty);
                self.intake.example(FIRST_EXAMPLE);
            }
        }
    }

    async fn keep_offline(&self) {
        let (shelf, dispatch) = (self.shelf.clone(), self.dispatch.clone());
        let is_saved = Closure::<dyn Fn() -> bool>::new(move || shelf.is_saved());
        let tell = Closure::<dyn Fn(String)>::new(move |news| {
            dispatch.emit(if news == "update" { Action::OfferUpdate } else { Action::WorksOffline });
        });
        // Without HTTPS, or in a private window, there is no service worker. The page then does not say that there is.
        let _ = glue::keep_offline(is_saved.into_js_value(), tell.into_js_value()).await;
    }

    /// The address goes back to the open project if the one that it names cannot be opened.
    fn follow_address(self: &Rc<Self>) {
        let (services, hash) = (self.clone(), window().location().hash().unwrap_or_default());
        spawn_local(async move {
            let id = hash.trim_start_matches('#');
            if id.is_empty() || (id != services.shelf.current() && !services.try_to_open(id).await) {
                show_in_address(&services.shelf.current());
            }
        });
    }

    fn listen(self: &Rc<Self>) -> Vec<EventListener> {
        let (shelf, dispatch) = (self.shelf.clone(), self.dispatch.clone());
        let options = EventListenerOptions::enable_prevent_default();
        let mut listeners = self.intake.listen();
        listeners.push(EventListener::new_with_options(&window(), "beforeunload", options, move |event| {
            if !shelf.is_saved() {
                event.prevent_default();
            }
        }));
        listeners.push(EventListener::new_with_options(&window(), "keydown", options, move |event| {
            event.dyn_ref().inspect(|event| shortcut(event, &dispatch));
        }));
        let services = self.clone();
        listeners.push(EventListener::new(&window(), "hashchange", move |_| services.follow_address()));
        let first = EventListenerOptions::run_in_capture_phase();
        listeners.push(EventListener::new_with_options(&window(), "click", first, ignore_double_click));
        listeners
    }
}

/// By its second click, the button has often made way for another that does the same to something else.
fn ignore_double_click(event: &Event) {
    let is_second = event.dyn_ref::<MouseEvent>().is_some_and(|click| click.detail() > 1);
    if is_second && is_in(event, "button") && !is_in(event, ".repeats, .zoom, .pager, .undo, .redo") {
        event.stop_propagation();
    }
}

fn show_in_address(id: &str) {
    let _ = gloo::utils::history().replace_state_with_url(&JsValue::NULL, "", Some(&format!("#{id}")));
}

fn shortcut(event: &KeyboardEvent, dispatch: &Callback<Action>) {
    // A field of the project has nothing of its own to undo, unless it is being typed in.
    let is_in_field = is_in(event, "input:not([data-field]), input[data-typing], textarea");
    let is_command = event.ctrl_key() || event.meta_key();
    match event.key().to_lowercase().as_str() {
        _ if event.default_prevented() || event.alt_key() || is_in(event, "dialog") => return,
        "z" if is_command && !is_in_field => dispatch.emit(if event.shift_key() { Action::Redo } else { Action::Undo }),
        "y" if is_command && !is_in_field => dispatch.emit(Action::Redo),
        "k" if is_command => focus("search"),
        "/" if !is_in(event, "input, textarea, select, .editor") => focus("search"),
        "escape" if !is_in_field => dispatch.emit(Action::Select(None)),
        _ => return,
    }
    event.prevent_default();
}

pub fn focus(id: &str) {
    document().get_element_by_id(id).map(|element| element.unchecked_into::<HtmlElement>().focus());
}

#[hook]
pub fn use_services(state: &UseReducerHandle<State>) -> Rc<Services> {
    let dispatcher = state.dispatcher();
    let services = use_memo((), move |()| {
        let dispatch = Callback::from(move |action| dispatcher.dispatch(action));
        let (link, shelf) = (Link::new(dispatch.clone()), Shelf::new(dispatch.clone()));
        Services { intake: Intake { link: link.clone(), dispatch: dispatch.clone() }, dispatch, link, shelf }
    });
    let starter = services.clone();
    use_effect_with((), move |()| {
        let listeners = starter.listen();
        spawn_local(async move { starter.start().await });
        || drop(listeners)
    });
    // Not before the first plan, from which it would take the network.
    let keeper = services.clone();
    use_effect_with(state.has_worked, move |&has_worked| {
        if has_worked {
            spawn_local(async move { keeper.keep_offline().await });
        }
    });
    use_planning(state, services.clone());
    use_saving(state, services.shelf.clone());
    let link = services.link.clone();
    use_async(state.run.as_ref().map(|run| run.source.clone()), |source| watcher::watch(source, link));
    services
}

/// Sends each revision to the worker, and each amendment once those before it are made.
#[hook]
fn use_planning(state: &State, services: Rc<Services>) {
    let pause = if state.activity == (Activity::Changed { by_typing: true }) { TYPING_PAUSE_MS } else { 0 };
    let (link, document, project) = (services.link.clone(), state.document.clone(), state.opened);
    use_effect_with(state.revision, move |&revision| {
        let send = move || link.send(&Request::Plan { revision, project, document: (*document).clone() });
        let timer = (project > 0).then(|| Timeout::new(pause, send));
        || drop(timer)
    });
    let (next, document) = (state.amendments.first().cloned(), state.document.clone());
    use_effect_with((state.revision, state.amended, next.is_some()), move |&(revision, number, _)| {
        let Some((amendment, _)) = next else { return };
        spawn_local(async move {
            let outcome = services.link.ask(Question::Amend((*document).clone(), amendment)).await;
            services.dispatch.emit(Action::Amended(revision, number, outcome));
        });
    });
}

/// Saves each change at once, and names the project in the address, so that a reload finds it.
#[hook]
fn use_saving(state: &State, shelf: Rc<Shelf>) {
    let shown = shelf.clone();
    use_effect_with((state.header.id.clone(), state.header.name.clone()), move |(id, name)| {
        if !id.is_empty() {
            shown.show(id);
            document().set_title(&format!("{name} · cep-planner"));
            show_in_address(id);
        }
    });
    let keeper = shelf.clone();
    use_effect_with((state.header.id.clone(), state.sample.clone()), move |(id, sample)| {
        keeper.keep_sample(id, sample.clone());
    });
    let project = (state.header.clone(), state.document.clone());
    use_effect_with(state.changes, move |&changes| {
        if changes > 0 {
            shelf.save(project);
        }
    });
}

/// The worker's answer about the plan on show. An earlier answer stays until the next one comes.
#[hook]
pub fn use_answer<T: DeserializeOwned + 'static>(
    link: &Rc<Link>,
    state: &State,
    inquiry: Option<Inquiry>,
) -> Option<Result<Rc<T>, String>> {
    let inquiry = inquiry.filter(|_| state.plans_shown > 0 && !matches!(state.activity, Activity::Failed(_)));
    let link = link.clone();
    use_async(
        inquiry.map(|inquiry| (inquiry, state.shows_baseline(), state.plans_shown)),
        |(inquiry, is_baseline, _)| async move { link.ask(Question::About { inquiry, is_baseline }).await.map(Rc::new) },
    )
}

/// The reference for an element, which `effect` is given once it is drawn, and again whenever `key` changes.
#[hook]
pub fn use_element<E, K, F>(key: K, effect: F) -> NodeRef
where
    E: AsRef<Node> + From<JsValue>,
    K: PartialEq + 'static,
    F: FnOnce(E, &K) + 'static,
{
    let node = use_node_ref();
    let drawn = node.clone();
    use_effect_with(key, move |key| drawn.cast().map_or((), |element| effect(element, key)));
    node
}

/// The result of the work for the latest key, or for an earlier one until that comes. Another key ends the work.
#[hook]
pub fn use_async<K, T, W, F>(key: Option<K>, work: W) -> Option<T>
where
    K: Clone + PartialEq + 'static,
    T: Clone + 'static,
    W: FnOnce(K) -> F + 'static,
    F: Future<Output = T> + 'static,
{
    let result = use_state(|| None);
    let (setter, has_key) = (result.setter(), key.is_some());
    use_effect_with(key, move |key| {
        let work = OptionFuture::from(key.clone().map(work));
        let (task, handle) = abortable(async move { setter.set(work.await) });
        spawn_local(async move { _ = task.await });
        move || handle.abort()
    });
    (*result).clone().filter(|_| has_key)
}
