//! Forms for what the user's application does around its rules. An edit of a field is an edit of `data.json`.

use std::rc::Rc;

use cep_planner::app::protocol::Amendment;
use cep_planner::edit::{BaseForm, DriverEdit, Edit, Fields, GlobalForm, Scope, SessionForm};
use yew::prelude::*;

use super::Shared;
use super::fields::{Choice, Field, Tick};
use super::files::problems;
use super::icons::{self, icon_button};
use super::parts::{empty, with_code};
use super::words::count;
use crate::state::Action;

const MOST_CARDS: usize = 40;

enum Control {
    /// With an example.
    Text(&'static str),
    /// With what no choice means, if that is allowed.
    Choice(Option<&'static str>, &'static [&'static str]),
    Tick,
}

/// A key of `data.json`, with its label and what it means.
struct Setting(&'static str, &'static str, Control, &'static str);

const SESSION: [Setting; 6] = [
    Setting(
        "session",
        "Session",
        Control::Choice(Some("default"), &["continuous", "per_event", "per_key"]),
        "One for all events, a fresh one for each, or one for each key.",
    ),
    Setting("session_key", "Session key", Control::Text("each stream's key"), "Under per_key, the key's fields."),
    Setting("mode", "Mode", Control::Choice(Some("default"), &["stream", "cloud"]), "In cloud mode no event expires."),
    Setting(
        "equals",
        "Same fact by",
        Control::Choice(Some("default"), &["identity", "equality"]),
        "Under equality, `equals()` decides.",
    ),
    Setting("focus", "Focus", Control::Text("none"), "Agenda groups, in the order in which they run."),
    Setting("outputs", "Outputs", Control::Text("none"), "Types whose new and changed facts are results."),
];

/// All bases share it.
const ZONE: Setting = Setting(
    "zone",
    "Time zone",
    Control::Text("such as Asia/Tokyo"),
    "Of the rules' calendar, and of times without an offset.",
);

const BASE: [Setting; 3] = [
    Setting("name", "Name", Control::Text(""), ""),
    Setting("files", "Files", Control::Text("files, folders or patterns with *"), ""),
    Setting("streams", "Streams", Control::Text("all"), ""),
];

const HOOK: [Setting; 5] = [
    Setting("class", "Class", Control::Text(""), ""),
    Setting("at", "Runs at", Control::Choice(None, &["start", "fired", "tick"]), ""),
    Setting("every", "Every", Control::Text("such as 1m"), ""),
    Setting("writes", "Writes", Control::Text("no types"), ""),
    Setting("reads", "Reads", Control::Text("no types"), ""),
];

const GLOBAL: [Setting; 6] = [
    Setting("value", "Value", Control::Text("a number, a text or JSON"), ""),
    Setting("role", "Role", Control::Choice(Some("none"), &["output", "external"]), ""),
    Setting("key", "Kept by", Control::Text("an external store's key"), ""),
    Setting("inserts", "Inserts", Control::Text("no types"), ""),
    Setting("drain", "Drain this list into the outputs", Control::Tick, ""),
    Setting("read_only", "Rules only read it", Control::Tick, ""),
];

/// The fields of one thing in `data.json`.
struct Form<'a> {
    shared: &'a Shared,
    /// Completes "of …", for labels and for undo.
    owner: String,
    written: &'a Fields,
    in_effect: Option<&'a Fields>,
    is_explained: bool,
    edit: Rc<dyn Fn(String, String) -> DriverEdit>,
}

fn amendment(edit: DriverEdit) -> Amendment {
    Amendment::Edit(Edit::Driver(edit))
}

impl Form<'_> {
    fn row(&self, &Setting(key, name, ref control, meaning): &Setting) -> Html {
        let (label, epoch) = (format!("{name} of {}", self.owner), self.shared.state.epoch());
        let value = self.written.get(key).cloned().unwrap_or_default();
        let inherited = self.in_effect.and_then(|all| all.get(key)).filter(|text| value.is_empty() && !text.is_empty());
        let (edit, step) = (self.edit.clone(), format!("set {key} of {}", self.owner));
        let onchange = (self.shared.services.dispatch)
            .reform(move |value| Action::Amend(amendment(edit(key.to_owned(), value)), step.clone()));
        let control = match control {
            Control::Text(example) => {
                let placeholder = inherited.map_or(*example, String::as_str).to_owned();
                html!(<Field {label} {value} {placeholder} {epoch} {onchange} />)
            }
            Control::Choice(none, options) => {
                let none = none.map(|none| inherited.map_or(none.to_owned(), |text| format!("{none}: {text}")));
                let options: Vec<_> = options.iter().copied().map(AttrValue::from).collect();
                html!(<Choice {label} {none} {options} {value} {epoch} {onchange} />)
            }
            Control::Tick => {
                return html!(<label class="tick" data-key={key}><Tick {label} {value} {epoch} {onchange} />{ name }</label>);
            }
        };
        html! {
            <label data-key={key}>
                <span>{ name }</span>
                { control }
                if self.is_explained {
                    <small>{ with_code(meaning) }</small>
                }
            </label>
        }
    }
}

pub fn driver_view(shared: &Shared) -> Html {
    let Some(reading) = &shared.state.results.reading else { return empty("Reading the project…") };
    let forms = match &reading.forms {
        Err(reason) => return html!(<>{ empty(&format!("{reason}.")) }{ problems(shared, reading) }</>),
        Ok(forms) => forms,
    };
    let project = session_form(shared, None, &forms.project);
    let add_base = |name| DriverEdit::AddBase { name };
    html! {
        <>
            <div id="driver" class="scroll sheets">
                <section id="session">
                    <h3>{ "Sessions" }</h3>
                    <p>{ "What your application does around its rules. It is kept in data.json. Commas part the names of a list; keys and decoders are in Streams." }</p>
                    <div class="form">{ for SESSION.iter().chain([&ZONE]).map(|setting| project.row(setting)) }</div>
                    if !forms.groups.is_empty() {
                        <p class="hint">{ format!("The rules have the agenda groups {}.", forms.groups) }</p>
                    }
                </section>
                <section id="hooks">
                    <h3>{ "Hooks" }</h3>
                    <p>{ with_code("A `Consumer<KieSession>` of yours, run at the start, after each event has fired, or on a tick of event time.") }</p>
                    { hooks(shared, &None, &forms.project) }
                </section>
                <section id="bases">
                    <h3>{ "Rule bases" }</h3>
                    <p>{ with_code("Rules of different bases never interact. Drop a `kmodule.xml` to use its bases.") }</p>
                    { for forms.bases.iter().take(shared.shown("bases", MOST_CARDS)).map(|one| base(shared, one)) }
                    { shared.more("bases", MOST_CARDS, forms.bases.len()) }
                    { adder(shared, "Add a base".to_owned(), "its name", add_base) }
                </section>
                <section id="globals">
                    <h3>{ "Globals" }</h3>
                    if forms.globals.is_empty() {
                        <p>{ "No rule file declares a global." }</p>
                    } else {
                        <p>{ with_code("An `output` only takes results. An `external` one has state outside, so its rules stay together.") }</p>
                    }
                    { for forms.globals.iter().take(shared.shown("globals", MOST_CARDS)).map(|one| global(shared, one)) }
                    { shared.more("globals", MOST_CARDS, forms.globals.len()) }
                </section>
            </div>
            { problems(shared, reading) }
        </>
    }
}

fn owner(scope: &Scope) -> String {
    scope.as_ref().map_or_else(|| "the project".to_owned(), |name| format!("base {name}"))
}

fn session_form<'a>(shared: &'a Shared, scope: Scope, session: &'a SessionForm) -> Form<'a> {
    Form {
        shared,
        owner: owner(&scope),
        written: &session.written,
        in_effect: Some(&session.in_effect),
        is_explained: scope.is_none(),
        edit: Rc::new(move |key, value| DriverEdit::SetSession { scope: scope.clone(), key, value }),
    }
}

/// A field whose text becomes a new entry.
fn adder(shared: &Shared, label: String, what: &str, add: impl Fn(String) -> DriverEdit + 'static) -> Html {
    let (step, placeholder) = (label.replacen('A', "a", 1), format!("{label}: {what}, then Enter"));
    let onchange = shared.services.dispatch.reform(move |text| Action::Amend(amendment(add(text)), step.clone()));
    html!(<Field class="adder" {label} value="" {placeholder} epoch={shared.state.epoch()} {onchange} />)
}

fn remover(shared: &Shared, what: &str, edit: DriverEdit) -> Html {
    let remove = shared.amend(amendment(edit), format!("remove {what}"));
    icon_button("remove", icons::TRASH, &format!("Remove {what}"), Some(remove))
}

fn hooks(shared: &Shared, scope: &Scope, session: &SessionForm) -> Html {
    let hook = |(index, written): (usize, &Fields)| {
        let (owner, edited) = (format!("hook {} of {}", index + 1, owner(scope)), scope.clone());
        let remove = remover(shared, &owner, DriverEdit::RemoveHook { scope: scope.clone(), index });
        let edit = Rc::new(move |key, value| DriverEdit::SetHook { scope: edited.clone(), index, key, value });
        let form = Form { shared, owner, written, in_effect: None, is_explained: false, edit };
        let is_tick = written.get("at").is_some_and(|at| at == "tick") || written.contains_key("every");
        html! {
            <div class="card hook">
                <div class="top"><h4>{ format!("Hook {}", index + 1) }</h4>{ remove }</div>
                <div class="form">
                    for setting in &HOOK {
                        if is_tick || setting.0 != "every" {
                            { form.row(setting) }
                        }
                    }
                </div>
            </div>
        }
    };
    let inherited = session.in_effect.get("hooks").filter(|hooks| session.hooks.is_empty() && !hooks.is_empty());
    let label = scope.as_ref().map_or_else(|| "Add a hook".to_owned(), |base| format!("Add a hook to {base}"));
    let added = scope.clone();
    html! {
        <>
            { for session.hooks.iter().enumerate().take(shared.shown("hooks", MOST_CARDS)).map(hook) }
            { shared.more("hooks", MOST_CARDS, session.hooks.len()) }
            if let Some(inherited) = inherited {
                <p class="hint">{ format!("Until it has hooks of its own, it runs the project's: {inherited}.") }</p>
            }
            { adder(shared, label, "its class", move |class| DriverEdit::AddHook { scope: added.clone(), class }) }
        </>
    }
}

fn base(shared: &Shared, BaseForm { name, rules, is_of_kmodule, session }: &BaseForm) -> Html {
    let scope = Some(name.clone());
    let form = session_form(shared, scope.clone(), session);
    let own = BASE.iter().filter(|setting| !is_of_kmodule || setting.0 == "streams");
    html! {
        <div class="card" data-base={name.clone()}>
            <div class="top">
                <h4>{ name }</h4>
                <small>{ count(*rules, "rule") }{ is_of_kmodule.then_some(", from kmodule.xml") }</small>
                if !is_of_kmodule {
                    { remover(shared, &form.owner, DriverEdit::RemoveBase { name: name.clone() }) }
                }
            </div>
            <div class="form">{ for own.chain(&SESSION).map(|setting| form.row(setting)) }</div>
            { hooks(shared, &scope, session) }
        </div>
    }
}

fn global(shared: &Shared, GlobalForm { name, class, written }: &GlobalForm) -> Html {
    let global = name.clone();
    let edit = Rc::new(move |key, value| DriverEdit::SetGlobal { global: global.clone(), key, value });
    let form = Form { shared, owner: format!("global {name}"), written, in_effect: None, is_explained: false, edit };
    html! {
        <div class="card" data-global={name.clone()}>
            <div class="top"><h4>{ name }</h4><small>{ class.as_deref().unwrap_or("no rule file declares it") }</small></div>
            <div class="form">{ for GLOBAL.iter().map(|setting| form.row(setting)) }</div>
        </div>
    }
}
