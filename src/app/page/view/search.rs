//! Finds a rule, a handler, a stream or a machine by its name.

use cep_planner::app::protocol::{Excerpt, Hit, Inquiry, PIECE, Question};
use web_sys::HtmlInputElement;
use yew::platform::spawn_local;
use yew::prelude::*;

use super::Shared;
use super::icons::{self, icon};
use super::parts::kind;
use crate::glue;
use crate::hooks::{focus, use_answer, use_element};
use crate::state::Action;

#[component]
pub fn Search(shared: &Shared) -> Html {
    let (field, text, active) = (use_node_ref(), use_state(String::new), use_state(|| 0));
    let inquiry = (!text.trim().is_empty()).then(|| Inquiry::Search((*text).clone()));
    let answer = use_answer::<Excerpt<Hit>>(&shared.services.link, &shared.state, inquiry.clone()).and_then(Result::ok);
    let count = answer.as_ref().map_or(0, |answer| answer.total.min(shared.shown("hits", answer.items.len())));
    let list = use_element(*active, |list, _| glue::scroll_to(&list, "[aria-selected=true]"));

    let (cleared, typed) = (field.clone(), text.setter());
    let close = Callback::from(move |()| {
        cleared.cast::<HtmlInputElement>().inspect(|field| field.set_value(""));
        typed.set(String::new());
    });
    // The list may lag behind the keys, so Enter asks again.
    let (services, asked, closer) = (shared.services.clone(), inquiry.clone(), close.clone());
    let choose = Callback::from(move |index: usize| {
        let (services, Some(inquiry)) = (services.clone(), asked.clone()) else { return };
        closer.emit(());
        spawn_local(async move {
            let hits: Result<Excerpt<Hit>, _> =
                services.link.ask(Question::About { inquiry, is_baseline: false }).await;
            let further = hits.as_ref().map(|hits| hits.further(index.div_ceil(PIECE))).unwrap_or_default();
            if let Some(hit) = hits.into_iter().flat_map(|hits| hits.items).chain(further).nth(index) {
                focus("details");
                services.dispatch.emit(Action::Select(Some(hit.subject)));
            }
        });
    });
    let (typed, first) = (text.setter(), active.setter());
    let oninput = move |event: InputEvent| {
        typed.set(event.target_unchecked_into::<HtmlInputElement>().value());
        first.set(0);
    };
    let (chooser, closer, moved, places) = (choose.clone(), close.clone(), active.clone(), count.max(1));
    let onkeydown = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "ArrowDown" => moved.set((*moved + 1) % places),
            "ArrowUp" => moved.set((*moved + places - 1) % places),
            "Enter" => chooser.emit(*moved),
            "Escape" => closer.emit(()),
            _ => return,
        }
        event.prevent_default();
    };
    let mut indexes = 0..;
    let option = |hit: &Hit| {
        let index = indexes.next().unwrap_or_default();
        html! {
            <li id={format!("hit-{index}")} role="option" aria-selected={(index == *active).to_string()} onclick={choose.reform(move |_| index)}>
                <span>{ &hit.label }</span><small>{ kind(&hit.subject) }</small>
            </li>
        }
    };
    html! {
        <div class="search" role="search">
            { icon(icons::SEARCH) }
            <input
                id="search"
                ref={field}
                role="combobox"
                aria-label="Find a rule, stream or machine"
                placeholder="Find a rule, stream or machine"
                aria-keyshortcuts="/ Control+K"
                aria-controls="hits"
                aria-expanded={(count > 0).to_string()}
                aria-activedescendant={(*active < count).then(|| format!("hit-{}", *active))}
                autocomplete="off"
                spellcheck="false"
                onblur={close.reform(|_| ())}
                {oninput}
                {onkeydown}
            />
            <kbd aria-hidden="true">{ "/" }</kbd>
            // A press must not take the focus, which would close the list before the click.
            <div class="hits" hidden={inquiry.is_none()} onmousedown={|event: MouseEvent| event.prevent_default()}>
                <ul id="hits" ref={list} role="listbox" aria-label="Names found" hidden={count == 0}>
                    { answer.as_ref().map(|answer| shared.items("hits", answer, option)) }
                </ul>
                { match &answer {
                    Some(answer) if answer.total > 0 => shared.more_of("hits", answer),
                    Some(_) => html!(<p class="hint" role="status">{ "Nothing has that name." }</p>),
                    None => html!(<p class="hint">{ "Names are found once there is a plan." }</p>),
                } }
            </div>
        </div>
    }
}
