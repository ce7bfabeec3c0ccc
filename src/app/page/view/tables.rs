//! Streams and machines as tables. An edit of a cell is an edit of `data.json` or `cluster.json`.

use cep_planner::app::protocol::{Amendment, PAGE_ROWS, Subject};
use cep_planner::edit::{Edit, MachineRow, StreamRow, Tables};
use cep_planner::infer::Notation;
use cep_planner::project::data::StreamKind;
use cep_planner::project::stats::differ;
use yew::prelude::*;

use super::Shared;
use super::fields::{Choice, Field, Tick};
use super::icons::{self, icon, icon_button};
use super::parts::{empty, filter_field, head, pager};
use super::sample::findings;
use super::words::rough;
use crate::glue;
use crate::hooks::use_element;
use crate::state::{Action, Dialog};

#[derive(Clone, Copy, PartialEq)]
pub enum Table {
    Streams,
    Machines,
}

#[derive(PartialEq, Properties)]
pub struct Props {
    pub shared: Shared,
    pub table: Table,
}

/// Each cell has its key in the JSON file, and its text.
struct Row {
    name: String,
    cells: Vec<(&'static str, String)>,
    is_assumed: bool,
    /// A stream's rate in `stats.json`, and whether that is far from the declared one.
    measured: Option<(f64, bool)>,
}

fn stream_row(row: &StreamRow) -> Row {
    let text = |value: &Option<String>| value.clone().unwrap_or_default();
    let kind = match row.kind {
        StreamKind::Events => "events",
        StreamKind::Latest => "latest",
        StreamKind::Reference => "reference",
    };
    let cells = vec![
        ("rate", row.rate.to_string()),
        ("kind", kind.to_owned()),
        ("type", row.class.clone()),
        ("time", text(&row.time)),
        ("key", row.key.clone()),
        ("entry_point", text(&row.entry_point)),
        if row.kind == StreamKind::Reference {
            ("live", row.is_live.to_string())
        } else {
            ("retain", text(&row.retain))
        },
        ("decoder", text(&row.decoder)),
    ];
    let measured = row.measured.map(|measured| (measured, differ(row.rate, measured)));
    Row { name: row.name.clone(), cells, is_assumed: row.is_assumed && measured.is_none(), measured }
}

fn machine_row(row: &MachineRow) -> Row {
    let memory = row.memory_mb.map(|mb| mb.to_string()).unwrap_or_default();
    let cells = vec![("cores", row.cores.to_string()), ("speed", row.speed.to_string()), ("memory_mb", memory)];
    Row { name: row.name.clone(), cells, is_assumed: row.is_assumed, measured: None }
}

impl Table {
    fn columns(self) -> &'static [&'static str] {
        match self {
            Self::Streams => &[
                "Stream",
                "Events/s",
                "Kind",
                "Java type",
                "Time field",
                "Key fields",
                "Entry point",
                "Retain, or live",
                "Decoder",
                "Remove",
            ],
            Self::Machines => &["Machine", "Cores", "Speed", "Memory, MB", "Remove"],
        }
    }

    fn names(self, tables: &Tables) -> Vec<&str> {
        match self {
            Self::Streams => tables.streams.iter().map(|row| row.name.as_str()).collect(),
            Self::Machines => tables.machines.iter().map(|row| row.name.as_str()).collect(),
        }
    }

    fn row(self, tables: &Tables, index: usize) -> Row {
        match self {
            Self::Streams => stream_row(&tables.streams[index]),
            Self::Machines => machine_row(&tables.machines[index]),
        }
    }

    fn subject(self, name: &str) -> Subject {
        if self == Self::Streams { Subject::Stream(name.to_owned()) } else { Subject::Machine(name.to_owned()) }
    }

    fn set(self, name: &str, key: &str, value: String) -> Action {
        let (label, key) = (format!("set {key} of {name}"), key.to_owned());
        let edit = match self {
            Self::Streams => Edit::SetStream { stream: name.to_owned(), key, value },
            Self::Machines => Edit::SetMachine { machine: name.to_owned(), key, value },
        };
        Action::Amend(Amendment::Edit(edit), label)
    }

    fn remove(self, name: &str) -> Amendment {
        match self {
            Self::Streams => Amendment::Edit(Edit::RemoveStream { stream: name.to_owned() }),
            Self::Machines => Amendment::Edit(Edit::RemoveMachine { machine: name.to_owned() }),
        }
    }
}

#[component]
pub fn TableView(Props { shared, table }: &Props) -> Html {
    let (state, table) = (&shared.state, *table);
    let (filter, page) = (use_state(String::new), use_state(|| 0));
    let tables = state.results.reading.as_ref().map(|reading| &reading.tables);
    let (names, part) = (tables.map(|tables| table.names(tables)).unwrap_or_default(), filter.trim().to_lowercase());
    let fitting: Vec<usize> = (0..names.len()).filter(|&index| names[index].to_lowercase().contains(&part)).collect();
    let selected = state.selection.as_ref().filter(|subject| table.subject(subject.name()) == **subject);
    let selected = selected.and_then(|subject| fitting.iter().position(|&index| names[index] == subject.name()));
    let turner = page.setter();
    use_effect_with(selected, move |selected| selected.iter().for_each(|at| turner.set(at / PAGE_ROWS)));
    let frame = use_element((selected, *page), |frame, _| glue::scroll_to(&frame, "[aria-current] th"));
    let Some(tables) = tables else { return empty("Reading the project…") };
    let (shown, turner) = ((*page).min(fitting.len().saturating_sub(1) / PAGE_ROWS), page.setter());
    let on_page = fitting.iter().skip(shown * PAGE_ROWS).take(PAGE_ROWS);
    let rows = on_page.map(|&index| row(shared, table, &table.row(tables, index)));
    let longest = names.iter().map(|name| name.chars().count()).max().unwrap_or(0);
    let (id, hint) = match table {
        Table::Streams => ("streams", "Kept in data.json. A time can be @arrival; retain is like 14h."),
        Table::Machines => ("machines", "Kept in cluster.json. A speed of 2 is twice the reference core's."),
    };
    html! {
        <>
            <div class="tools">
                { filter_field("Filter by name", Callback::from(move |text| filter.set(text))) }
                { if table == Table::Streams { stream_tools(shared, &names) } else { machine_tools(shared, names.len()) } }
            </div>
            if table == Table::Streams {
                { findings(shared) }
            }
            <div class="scroll" ref={frame}>
                <table {id} class="list cells" style={format!("--longest: {longest}ch")}>
                    { head(table.columns()) }
                    <tbody>{ for rows }</tbody>
                </table>
            </div>
            <div class="tools below">
                <small>{ hint }</small>
                { pager(shown, fitting.len(), &Callback::from(move |page| turner.set(page))) }
            </div>
        </>
    }
}

fn row(shared: &Shared, table: Table, row: &Row) -> Html {
    let (state, subject) = (&shared.state, table.subject(&row.name));
    let epoch = state.epoch();
    let field = |key: &'static str, value: &String| {
        let (name, label) = (row.name.clone(), format!("{key} of {}", row.name));
        let onchange = shared.services.dispatch.reform(move |value| table.set(&name, key, value));
        let placeholder = if key == "memory_mb" { "no limit" } else { "" };
        match key {
            "kind" => {
                let options = ["events", "latest", "reference"].map(AttrValue::from).to_vec();
                html!(<Choice {label} {options} value={value.clone()} {epoch} {onchange} />)
            }
            "live" => {
                html!(<label class="tick"><Tick {label} class={key} value={value.clone()} {epoch} {onchange} />{ "live" }</label>)
            }
            _ => html!(<Field {label} class={key} value={value.clone()} {placeholder} {epoch} {onchange} />),
        }
    };
    let related =
        shared.detail().map(|detail| if table == Table::Streams { &detail.streams } else { &detail.machines });
    let remove = format!("Remove {}", row.name);
    let selected = subject.clone();
    html! {
        <tr
            key={row.name.clone()}
            data-name={row.name.clone()}
            class={classes!(related.is_some_and(|names| names.contains(&row.name)).then_some("related"))}
            aria-current={(state.selection.as_ref() == Some(&subject)).then_some("true")}
            onfocusin={shared.on(move || Action::SelectHere(selected.clone()))}
        >
            <th scope="row">
                <div>
                    { field("name", &row.name) }
                    if row.is_assumed {
                        <span class="badge" title="No file says this. Type a value to replace it.">{ "assumed" }</span>
                    }
                </div>
            </th>
            for (key, value) in &row.cells {
                <td>
                    { field(key, value) }
                    if let Some((rate, is_far)) = row.measured.filter(|_| *key == "rate") {
                        <small class={classes!("measured", is_far.then_some("badge"))} title="From stats.json. The plan uses this rate.">
                            { format!("{}{} measured", if is_far { "but " } else { "" }, rough(rate)) }
                        </small>
                    }
                </td>
            }
            <td>{ icon_button("remove", icons::TRASH, &remove, Some(shared.amend(table.remove(&row.name), format!("remove {}", row.name)))) }</td>
        </tr>
    }
}

fn stream_tools(shared: &Shared, names: &[&str]) -> Html {
    let free = (names.len() + 1..).map(|number| format!("Stream{number}")).find(|name| !names.contains(&name.as_str()));
    let add = Amendment::Edit(Edit::AddStream { name: free.unwrap_or_default() });
    html! {
        <>
            if shared.state.sample.files.is_empty() {
                <button title="Rates and fields are measured from a sample of events." onclick={shared.on(|| Action::Ask(Some(Dialog::Import("".into()))))}>
                    { "Import a sample" }
                </button>
            } else {
                <button id="measure" onclick={shared.on(|| Action::Measure(Notation::default()))}>{ "Measure the sample" }</button>
            }
            <button id="add-stream" class="repeats" onclick={shared.amend(add, "add a stream".to_owned())}>{ icon(icons::ADD) }{ "Add" }</button>
        </>
    }
}

fn machine_tools(shared: &Shared, count: usize) -> Html {
    let onchange = shared.services.dispatch.reform(|text: String| match text.parse() {
        Ok(count) => Action::Amend(Amendment::Edit(Edit::SetMachineCount { count }), format!("use {count} machines")),
        Err(_) => Action::Complain(format!("`{text}` is not a number of machines.")),
    });
    let epoch = 1 + shared.state.amended + shared.state.notices.len() as u32;
    html! {
        <>
            <label id="machine-count">{ "Machines" }<Field label="Machines" value={count.to_string()} {epoch} {onchange} /></label>
            <button id="add-machine" class="repeats" onclick={shared.amend(Amendment::Edit(Edit::AddMachine), "add a machine".to_owned())}>
                { icon(icons::ADD) }{ "Add" }
            </button>
        </>
    }
}
