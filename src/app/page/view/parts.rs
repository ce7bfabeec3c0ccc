//! Small parts that several views use.

use cep_planner::app::protocol::{Amendment, Export, Message, PAGE_ROWS, Place, Question, Subject};
use cep_planner::diagnostic::Severity;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlInputElement};
use yew::prelude::*;

use super::Shared;
use super::icons::{self, icon, icon_button};
use crate::state::{Action, State};

pub const MOST_CHIPS: usize = 24;
pub const MOST_MACHINES: usize = 200;
/// What a drag of a rule or a handler carries: the name of a rule.
const DRAGGED_RULE: &str = "application/x-cep-planner-rule";

/// Messages quote code between backticks.
pub fn with_code(text: &str) -> Html {
    if text.matches('`').count() % 2 == 1 {
        return text.into();
    }
    let part = |(index, part): (usize, &str)| if index % 2 == 1 { html!(<code>{ part }</code>) } else { part.into() };
    text.split('`').enumerate().map(part).collect()
}

pub fn empty(text: &str) -> Html {
    html!(<p class="empty">{ with_code(text) }</p>)
}

/// The same, with a link for each place of the project that it names, as in `(rules.drl:12)`.
pub fn with_links(shared: &Shared, text: &str) -> Html {
    let place_at = |(end, _): (usize, &str)| {
        let (before, line) = text[..end].rsplit_once(':')?;
        let mut starts = before.rmatch_indices('(').map(|(at, _)| at + 1);
        let start = starts.find(|&start| shared.state.document.has(&before[start..]))?;
        Some((start..end, Place::of_line(&before[start..], line.parse().ok()?)))
    };
    let Some((range, place)) = text.match_indices(')').find_map(place_at) else { return with_code(text) };
    html! {
        <>
            { with_code(&text[..range.start]) }
            <button class="link place" onclick={shared.on(move || Action::Jump(place.clone()))}>{ &text[range.clone()] }</button>
            { with_links(shared, &text[range.end..]) }
        </>
    }
}

pub fn stale_badge() -> Html {
    html!(<span class="badge" title="This is of the files as they were before the last change.">{ "stale" }</span>)
}

pub fn tile(id: &'static str, name: &'static str, value: String, remark: String) -> Html {
    html!(<div {id}><dt>{ name }</dt><dd class="value">{ value }</dd><dd>{ remark }</dd></div>)
}

pub fn fact(name: &'static str, value: Html) -> Html {
    html!(<div><dt>{ name }</dt><dd>{ value }</dd></div>)
}

/// A list's item for a message, with a link to its place.
pub fn message(shared: &Shared, message: &Message) -> Html {
    let severity = match message.severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    };
    let link = message.place.clone().map(|place| {
        let text = format!("{}:{}:{}", place.file, place.line, place.column);
        html!(<><button class="link place" onclick={shared.on(move || Action::Jump(place.clone()))}>{ text }</button>{ " " }</>)
    });
    html! {
        <li class={severity} data-code={message.code.clone()}>
            <span class="severity">{ severity }</span>
            <div>
                { link }
                { with_links(shared, &message.text) }
                if let Some(help) = &message.help {
                    <div class="hint">{ with_code(help) }</div>
                }
            </div>
        </li>
    }
}

pub fn kind(subject: &Subject) -> &'static str {
    match subject {
        Subject::Rule(_) => "rule",
        Subject::Handler(_) => "handler",
        Subject::Stream(_) => "stream",
        Subject::Machine(_) => "machine",
    }
}

pub fn name(shared: &Shared, subject: Subject) -> Html {
    labelled(shared, subject.name(), subject.clone())
}

/// Selects the subject. A rule or a handler can also be dragged to a machine.
pub fn labelled(shared: &Shared, label: &str, subject: Subject) -> Html {
    let rule = matches!(subject, Subject::Rule(_) | Subject::Handler(_)).then(|| subject.name().to_owned());
    let ondragstart = rule.map(|rule| {
        Callback::from(move |event: DragEvent| {
            event.data_transfer().map(|transfer| transfer.set_data(DRAGGED_RULE, &rule));
        })
    });
    html! {
        <button class={classes!("link", kind(&subject))} draggable={ondragstart.is_some().then_some("true")} {ondragstart} onclick={shared.select(subject)}>
            { label }
        </button>
    }
}

pub fn chips(shared: &Shared, names: &[String], subject: fn(String) -> Subject, most: usize) -> Html {
    let list = format!("{} from {:?}", names.len(), names.first());
    let (shown, left_out) = (shared.shown(&list, most), names.len().saturating_sub(shared.shown(&list, most)));
    html! {
        <span class="chips">
            { for names.iter().take(shown).map(|one| name(shared, subject(one.clone()))) }
            if left_out > 0 {
                <button class="link more" aria-label={format!("Show {left_out} more")} onclick={shared.on(move || Action::Unfold(list.clone()))}>
                    { format!("+{left_out}") }
                </button>
            }
        </span>
    }
}

/// An attribute of the nearest element around an event's target that fits the selector.
pub fn attribute_at(event: &Event, selector: &str, attribute: &str) -> Option<String> {
    event.target_dyn_into::<Element>()?.closest(selector).ok()??.get_attribute(attribute)
}

pub fn all_in(parent: &Element, selector: &str) -> impl Iterator<Item = Element> + use<> {
    let found = parent.query_selector_all(selector).expect("the selector is valid");
    (0..found.length()).filter_map(move |index| Some(found.get(index)?.unchecked_into::<Element>()))
}

pub fn machine_at(event: &Event) -> Option<String> {
    attribute_at(event, ".machine", "data-machine")
}

/// The listeners for `click` and `keydown` that make a picture's nodes work as buttons.
pub fn on_press(press: impl Fn(&Event) + 'static) -> (Callback<MouseEvent>, Callback<KeyboardEvent>) {
    let press = std::rc::Rc::new(press);
    let clicked = press.clone();
    let onkeydown = move |event: KeyboardEvent| {
        if matches!(event.key().as_str(), "Enter" | " ") && attribute_at(&event, "[role=button]", "role").is_some() {
            event.prevent_default();
            press(&event);
        }
    };
    (Callback::from(move |event: MouseEvent| clicked(&event)), onkeydown.into())
}

/// The listeners for `dragover` and `drop` that move a dragged rule's handler to the machine under it.
pub fn drop_on_machines(shared: &Shared) -> (Callback<DragEvent>, Callback<DragEvent>) {
    let (dispatch, is_proposed) = (shared.services.dispatch.clone(), !shared.state.shows_baseline());
    let over = move |event: DragEvent| {
        let has_rule = event.data_transfer().is_some_and(|transfer| transfer.types().includes(&DRAGGED_RULE.into(), 0));
        if is_proposed && has_rule && machine_at(&event).is_some() {
            event.prevent_default();
        }
    };
    let drop = move |event: DragEvent| {
        let rule = event.data_transfer().and_then(|transfer| transfer.get_data(DRAGGED_RULE).ok());
        if let Some((rule, machine)) = rule.filter(|rule| !rule.is_empty()).zip(machine_at(&event)) {
            event.prevent_default();
            let label = format!("move {rule} to {machine}");
            dispatch.emit(Action::Amend(Amendment::Move { rule, machine }, label));
        }
    };
    (over.into(), drop.into())
}

pub fn file_name(state: &State, export: Export) -> String {
    let ending = match export {
        Export::Bundle => format!("{}.zip", state.document.target.name().to_lowercase()),
        Export::PlanJson => "plan.json".to_owned(),
        Export::Svg { is_baseline: true, .. } => "round-robin.svg".to_owned(),
        Export::Svg { .. } => "plan.svg".to_owned(),
    };
    format!("{}-{ending}", state.stem())
}

/// Disabled unless the plan is that of the files and settings as they are now.
pub fn export_button(shared: &Shared, export: Export, id: &'static str, label: &'static str) -> Html {
    let disabled = shared.state.downloadable().is_none();
    let file = file_name(&shared.state, export);
    html! {
        <button
            {id}
            class={classes!("download", (export == Export::Bundle).then_some("primary"))}
            {disabled}
            title={if disabled { "There is no finished plan of the files as they are now.".to_owned() } else { format!("Download {file}") }}
            onclick={shared.download(&file, Question::Export(shared.state.revision, export))}
        >
            { icon(icons::DOWNLOAD) }{ label }
        </button>
    }
}

/// A bar whose length is a share of its track. The figure always stands beside it.
pub fn bar(class: &'static str, share: f64) -> Html {
    html!(<span class={classes!("bar", class)} style={format!("--share: {:.4}", share.clamp(0.0, 1.0))} />)
}

pub fn head(columns: &[&'static str]) -> Html {
    html!(<thead><tr>for column in columns { <th scope="col">{ *column }</th> }</tr></thead>)
}

pub fn list(id: Option<&'static str>, columns: &[&'static str], rows: impl Iterator<Item = Html>) -> Html {
    html!(<table {id} class="list">{ head(columns) }<tbody>{ for rows }</tbody></table>)
}

pub fn filter_field(label: &'static str, set: Callback<String>) -> Html {
    let oninput = set.reform(|event: InputEvent| event.target_unchecked_into::<HtmlInputElement>().value());
    html!(<input type="search" class="filter" aria-label={label} placeholder={label} {oninput} />)
}

pub fn pager(page: usize, total: usize, turn: &Callback<usize>) -> Html {
    let (first, last) = (page * PAGE_ROWS, total.min((page + 1) * PAGE_ROWS));
    html! {
        if total > PAGE_ROWS {
            <div class="pager">
                <span>{ format!("{} to {last} of {total}", first + 1) }</span>
                { icon_button("previous", icons::LEFT, "Previous page", (page > 0).then(|| turn.reform(move |_| page - 1))) }
                { icon_button("next", icons::RIGHT, "Next page", (last < total).then(|| turn.reform(move |_| page + 1))) }
            </div>
        }
    }
}
