//! Draws the stream rule graph, as a graph while that can be read, and otherwise as a matrix.
//!
//! A machine is a `g.machine` with its name in `data-machine`, and a stream a `g.stream` with its name in
//! `data-stream`. A group of streams goes by its busiest member, and lists them all in `data-members`. An `.edge` has
//! the attributes of both its ends. The light colours are attributes, which any style sheet overrides by class.

mod graph;
mod matrix;
mod order;
mod rows;
#[cfg(test)]
mod tests;

use rows::Row;
use serde::{Deserialize, Serialize};

use super::{Machine, Plan, count, figure, load_text};
use crate::allocate::Model;
use crate::escape::xml;

/// The most rows, machines and edges that a graph can be read with.
const READABLE: (usize, usize, usize) = (40, 12, 160);
/// Even when it is asked for, a graph has no more rows than this.
const MOST_ROWS: usize = 200;

const WIDTH: f64 = 600.0;
pub(super) const DETAIL: &str = r##"class="detail" fill="#566376" font-size="11""##;
const BUTTON: &str = r#"role="button" tabindex="0""#;
const BAR: &str = r##"class="bar" fill="#3b76e0""##;
const OVER: &str = r##"class="bar over" fill="#dc2626""##;
const GAUGE: &str = r##"class="gauge" fill="#c96a00""##;

const DARK: &str = "<style>@media (prefers-color-scheme: dark) { .srg { fill: #e2e8f0 } .srg .paper { fill: #111827 } \
    .srg .box { fill: #1e293b } .srg .track { fill: #334155 } .srg .detail { fill: #a3b1c4 } \
    .srg .rule { stroke: #263244 } .srg .over { fill: #f87171 } }</style>\n";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum View {
    /// The first of the others that can be read.
    #[default]
    Auto,
    Graph,
    /// A graph in which streams that go to the same machines are one.
    Groups,
    Matrix,
}

impl View {
    /// Never `Auto`.
    pub fn resolve(self, plan: &Plan) -> Self {
        let is_readable = |rows: &[Row]| {
            let edges: usize = rows.iter().map(|row| row.to.len()).sum();
            rows.len() <= READABLE.0 && plan.machines.len() <= READABLE.1 && edges <= READABLE.2
        };
        match self {
            Self::Auto if is_readable(&rows::single(plan)) => Self::Graph,
            Self::Auto if is_readable(&rows::alike(rows::single(plan))) => Self::Groups,
            Self::Auto => Self::Matrix,
            chosen => chosen,
        }
    }
}

/// A file of its own, which is dark where its viewer is.
pub fn svg(plan: &Plan) -> String {
    crate::seal::Seal::Svg.text(svg_as(plan, View::Auto).replacen('\n', &format!("\n{DARK}"), 1))
}

/// For a page, which brings its own style.
pub fn svg_as(plan: &Plan, view: View) -> String {
    draw(plan, view, false)
}

/// For a page that shows a run. Each machine that has rules also gets a `.gauge` as long as its track, to be scaled to the
/// measured load, a `.reading` for that in words, and in a matrix a mark that it is `.unknown`.
pub fn svg_with_gauges(plan: &Plan) -> String {
    draw(plan, View::Auto, true)
}

fn draw(plan: &Plan, view: View, has_gauges: bool) -> String {
    let (rows, machines) = (rows::single(plan), plan.machines.len());
    match view.resolve(plan) {
        View::Matrix => matrix::draw(plan, rows, has_gauges),
        View::Groups => graph::draw(plan, rows::at_most(READABLE.0, rows::alike(rows), machines), has_gauges),
        _ => graph::draw(plan, rows::at_most(MOST_ROWS, rows, machines), has_gauges),
    }
}

/// The picture around `body`.
pub(super) fn frame(name: &str, width: f64, height: f64, body: &str) -> String {
    format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" class="srg" viewBox="0 0 {width:.0} {height:.0}" font-family="system-ui, sans-serif" font-size="13" fill="#1e293b" role="group" aria-label="{name}">
<rect class="paper" width="{width:.0}" height="{height:.0}" fill="#fff"/>
{body}</svg>
"##
    )
}

fn heading(plan: &Plan, legend: &str) -> String {
    let figures = &plan.figures;
    let (peak, replication, eq1) =
        (load_text(plan.model(), figures.peak), figure(figures.replication), figure(figures.eq1));
    format!(
        r#"<text class="summary" x="12" y="22" font-size="14" font-weight="600">Peak load {peak} · Replication {replication} · Eq. 1 cost {eq1}</text>
<text {DETAIL} x="12" y="39">{legend}</text>
"#
    )
}

/// Short enough for its column, and cut in the middle, since names often differ only at the end.
pub(super) fn label(name: &str, longest: usize) -> String {
    let characters: Vec<char> = name.chars().collect();
    if characters.len() <= longest {
        return xml(name);
    }
    let (head, tail) = (&characters[..longest / 2], &characters[characters.len() - (longest - 1) / 2..]);
    xml(&head.iter().chain(&['…']).chain(tail).collect::<String>())
}

/// The names of hosts often differ only somewhere in the middle, so a long one is shown around that part.
fn machine_label(plan: &Plan, name: &str, longest: usize) -> String {
    let own: Vec<char> = name.chars().collect();
    if own.len() <= longest {
        return xml(name);
    }
    let shared =
        |other: &Machine| own.iter().zip(other.name.chars()).take_while(|(one, other)| **one == *other).count();
    let differs_at = plan.machines.iter().filter(|other| other.name != name).map(shared).max().unwrap_or(0);
    let word_end = (differs_at + 1..own.len()).find(|&at| !own[at].is_alphanumeric()).unwrap_or(own.len());
    let end = word_end.min(differs_at + longest / 2).max(longest - 1).min(own.len());
    let tail = if end < own.len() { "…" } else { "" };
    let (head, room) =
        if end + tail.chars().count() <= longest { ("", end) } else { ("…", longest - 1 - tail.chars().count()) };
    xml(&format!("{head}{}{tail}", String::from_iter(&own[end - room..end])))
}

/// For an attribute that must give a name back exactly.
pub(super) fn attribute(name: &str) -> String {
    let piece = |part: &str| match part.chars().last() {
        Some(last @ ('\t' | '\n' | '\r')) => format!("{}&#{};", xml(&part[..part.len() - 1]), u32::from(last)),
        _ => xml(part),
    };
    name.split_inclusive(['\t', '\n', '\r']).map(piece).collect()
}

/// The first few names, escaped, and how many more there are.
fn first_of(names: &[impl AsRef<str>], separator: &str) -> String {
    const NAMED: usize = 10;
    let more = (names.len() > NAMED).then(|| format!("and {} more", names.len() - NAMED));
    names.iter().take(NAMED).map(|name| xml(name.as_ref())).chain(more).collect::<Vec<_>>().join(separator)
}

fn is_overloaded(plan: &Plan, machine: &Machine) -> bool {
    plan.model() == Model::Engine && machine.load > 1.0
}

/// The attributes of a machine's load bar, and the part of its track that it fills.
fn load_bar(plan: &Plan, machine: &Machine) -> (&'static str, f64) {
    let share = if plan.figures.peak > 0.0 { machine.load / plan.figures.peak } else { 0.0 };
    (if is_overloaded(plan, machine) { OVER } else { BAR }, share)
}

/// The machine's first shard, and how many more it has.
fn shards(machine: &Machine) -> Option<String> {
    let shards = machine.sessions.iter().filter_map(|session| session.shard.as_ref());
    let first = shards.clone().find(|shard| shard.hot_key.is_some()).or(shards.clone().next())?;
    let (hot, more) = (if first.hot_key.is_some() { "hot " } else { "" }, shards.count() - 1);
    Some(format!("{hot}shard {}{}", first.label(), if more > 0 { format!(" +{more}") } else { String::new() }))
}

fn edge_title(row: &Row, machine: usize) -> String {
    let filter = row.filters.get(&machine).map(|filter| format!(", where {}", xml(filter))).unwrap_or_default();
    format!("<title>{} events a second{filter}</title>", figure(row.to[&machine].rate))
}

/// Opens a machine's `<g>`, and gives what it holds in words.
fn open_machine(plan: &Plan, index: usize, rows: &[Row]) -> (String, String) {
    let machine = &plan.machines[index];
    let streams = rows.iter().filter_map(|row| row.to.get(&index)).map(|reach| reach.streams).sum();
    let holds = match machine.rules.len() {
        0 => "idle".to_owned(),
        rules => format!("{} · {}", count(rules, "rule"), count(streams, "stream")),
    };
    let warning = if is_overloaded(plan, machine) { ", overloaded" } else { "" };
    let shards = shards(machine).map(|shards| format!(" · {}", xml(&shards))).unwrap_or_default();
    let load = load_text(plan.model(), machine.load);
    let words = format!("{}: {holds}{shards} · load {load}{warning}", xml(&machine.name));
    let (name, rules) = (attribute(&machine.name), first_of(&machine.rules, "&#10;"));
    (format!(r#"<g class="machine" data-machine="{name}" {BUTTON}><title>{words}&#10;{rules}</title>"#), holds)
}

/// Opens a row's `<g>`, and gives its label.
fn open_row(plan: &Plan, row: &Row, longest: usize) -> (String, String) {
    let names: Vec<&str> = row.members.iter().map(|&stream| plan.streams[stream].name.as_str()).collect();
    let mut words = first_of(&names, ", ");
    words += &format!(": {} events a second, to {}", figure(row.rate), count(row.to.len(), "machine"));
    let (members, more) = match names.len() {
        1 => Default::default(),
        all => (format!(r#" data-members="{}""#, xml(&serde_json::json!(names).to_string())), format!(" +{}", all - 1)),
    };
    let (name, shown) = (attribute(names[0]), label(names[0], longest - more.len()) + &more);
    (format!(r#"<g class="stream" data-stream="{name}"{members} {BUTTON}><title>{words}</title>"#), shown)
}

/// The attributes that tie an edge to its ends.
fn ends(plan: &Plan, row: &Row, machine: usize) -> String {
    let (stream, machine) = (&plan.streams[row.members[0]].name, &plan.machines[machine].name);
    format!(r#"data-stream="{}" data-machine="{}""#, attribute(stream), attribute(machine))
}
