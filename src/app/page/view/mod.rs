//! The page's components. They draw the state and dispatch actions, and work nothing out.

mod bundle;
mod changes;
mod conclusion;
mod dialogs;
mod driver;
mod editor;
mod encoding;
mod fields;
mod files;
mod graph;
mod handover;
mod header;
mod icons;
mod import;
mod inspector;
mod lists;
mod load;
mod overview;
mod panes;
mod parts;
mod projects;
mod rule;
mod rules;
mod run;
mod sample;
mod search;
mod settings;
mod strategies;
mod tables;
mod ties;
mod words;

use std::rc::Rc;

use cep_planner::app::protocol::{Amendment, Detail, Inquiry, Place, Question, Subject};
use cep_planner::edit::Edit;
use web_sys::HtmlInputElement;
use yew::platform::spawn_local;
use yew::prelude::*;

use crate::glue;
use crate::hooks::{Services, use_answer, use_services};
use crate::state::{Action, State};

/// What every component is given.
#[derive(Clone, Properties)]
pub struct Shared {
    state: Rc<State>,
    services: Rc<Services>,
    /// Of what is selected, or of what was until the worker answers.
    detail: Option<Rc<Option<Detail>>>,
}

/// A new one is made only when something has changed.
impl PartialEq for Shared {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.state, &other.state)
    }
}

impl Shared {
    fn detail(&self) -> Option<&Detail> {
        self.detail.as_deref()?.as_ref()
    }

    /// A listener that dispatches an action whatever the event.
    fn on<E: 'static>(&self, action: impl Fn() -> Action + 'static) -> Callback<E> {
        self.services.dispatch.reform(move |_| action())
    }

    fn select(&self, subject: Subject) -> Callback<MouseEvent> {
        self.on(move || Action::Select(Some(subject.clone())))
    }

    /// For an editor, which gives the line of its caret.
    fn select_at(&self, file: &str, inquiry: fn(Place) -> Inquiry) -> Callback<usize> {
        let (services, file) = (self.services.clone(), file.to_owned());
        let is_current = self.state.plans_shown > 0 && !self.state.is_stale(&self.state.results.plan);
        Callback::from(move |line| {
            let (services, question) = (
                services.clone(),
                Question::About { inquiry: inquiry(Place::of_line(&file, line)), is_baseline: false },
            );
            spawn_local(async move {
                if is_current && let Ok(Some(subject)) = services.link.ask(question).await {
                    services.dispatch.emit(Action::SelectHere(subject));
                }
            });
        })
    }

    fn amend(&self, amendment: Amendment, label: String) -> Callback<MouseEvent> {
        self.on(move || Action::Amend(amendment.clone(), label.clone()))
    }

    fn what_if(&self, edit: Edit, label: String) -> Callback<MouseEvent> {
        self.amend(Amendment::Edit(edit), label)
    }

    /// For a chooser of files.
    fn take_chosen(&self) -> Callback<Event> {
        let intake = self.services.intake.clone();
        Callback::from(move |event: Event| {
            let files = event.target_unchecked_into::<HtmlInputElement>().files();
            files.filter(|files| files.length() > 0).inspect(|files| intake.chosen(files));
        })
    }

    fn download(&self, name: &str, question: Question) -> Callback<MouseEvent> {
        let (link, name) = (self.services.link.clone(), name.to_owned());
        Callback::from(move |_| link.download(name.clone(), question.clone()))
    }
}

#[component]
pub fn Page() -> Html {
    let state = use_reducer(State::default);
    let services = use_services(&state);
    let detail = use_answer(&services.link, &state, state.selection.clone().map(Inquiry::Detail));
    let shared = Shared { state: Rc::new((*state).clone()), services, detail: detail.and_then(Result::ok) };

    let is_new = |detail: &&Detail| state.is_selection_new && state.selection.as_ref() == Some(&detail.subject);
    let dispatch = shared.services.dispatch.clone();
    use_effect_with(shared.detail().filter(is_new).map(|detail| detail.place.clone()), move |place| {
        if let Some(place) = place {
            dispatch.emit(Action::Reveal(place.clone()));
            glue::reveal_details();
        }
    });
    if state.opened == 0 {
        return html!(<main class="loading">{ "Loading cep-planner…" }</main>);
    }
    html! {
        <>
            <header::Header ..shared.clone() />
            <main>
                <conclusion::Conclusion key="conclusion" ..shared.clone() />
                // Nothing that a component remembers carries over to another project.
                <panes::Panes key={state.opened} ..shared.clone() />
            </main>
            { dialogs::notices(&shared) }
            <dialogs::Dialogs ..shared />
        </>
    }
}
