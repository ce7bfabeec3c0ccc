//! Draws the stream rule graph: streams on the left, machines on the right, and edges as wide as their rates.

use std::collections::BTreeMap;
use std::fmt::Write;

use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::EdgeRef;

use super::Plan;
use crate::escape::xml;

const WIDTH: f64 = 570.0;
const HEADER: f64 = 52.0;
const STREAM_ROW: f64 = 19.0;
const MACHINE_ROW: f64 = 66.0;
const STREAM_EDGE: f64 = 196.0;
const MACHINE_EDGE: f64 = 382.0;
const MACHINE_WIDTH: f64 = 176.0;
const COLOURS: [&str; 8] = ["#2563eb", "#c2410c", "#15803d", "#9333ea", "#be185d", "#0e7490", "#a16207", "#475569"];

/// A number with about four digits that matter.
pub fn figure(number: f64) -> String {
    const LIMITS: [f64; 9] = [1000.0, 100.0, 10.0, 1.0, 0.1, 0.01, 0.001, 0.0001, 0.00001];
    let decimals = LIMITS.iter().take_while(|&&limit| number.abs() < limit).count();
    if number != 0.0 && decimals == LIMITS.len() {
        return format!("{number:.2e}");
    }
    let text = format!("{number:.decimals$}");
    if decimals == 0 { text } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

/// A machine is a `<g class="machine">` whose `data-machine` is its index in the plan; so are its edges' `<path>`s.
pub fn svg(plan: &Plan) -> String {
    let graph = graph(plan);
    let height = (plan.streams.len() as f64 * STREAM_ROW).max(plan.machines.len() as f64 * MACHINE_ROW);
    let row = |index: usize, count: usize| HEADER + (index as f64 + 0.5) * height / count as f64;
    let summary = format!("Replication {} · Eq. 1 cost {}", figure(plan.figures.replication), figure(plan.figures.eq1));
    let total = HEADER + height + 8.0;
    let mut out = format!(
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {total}" font-family="system-ui, sans-serif" font-size="13" fill="#1e293b" role="group" aria-label="Stream rule graph">
<rect class="paper" width="{WIDTH}" height="{total}" fill="#fff"/>
<text class="summary" x="12" y="22" font-size="15" font-weight="600">{summary}</text>
<text class="detail" x="{}" y="44" text-anchor="end" font-size="11" fill="#64748b">stream · events a second</text>
"##,
        STREAM_EDGE - 10.0
    );
    let fastest = plan.streams.iter().map(|stream| stream.rate).fold(f64::MIN_POSITIVE, f64::max);
    for (position, node) in stream_order(plan, &graph).into_iter().enumerate() {
        let (stream, y) = (&plan.streams[node.index()], row(position, plan.streams.len()));
        for edge in graph.edges(node) {
            let machine = graph[edge.target()];
            let (to, middle) = (row(machine, plan.machines.len()), (STREAM_EDGE + MACHINE_EDGE) / 2.0);
            let (colour, width) = (COLOURS[machine % COLOURS.len()], 0.8 + 3.2 * edge.weight() / fastest);
            let _ = writeln!(
                out,
                r#"<path class="edge" data-machine="{machine}" d="M{STREAM_EDGE} {y:.1}C{middle} {y:.1} {middle} {to:.1} {MACHINE_EDGE} {to:.1}" fill="none" stroke="{colour}" stroke-opacity="0.45" stroke-width="{width:.2}"/>"#
            );
        }
        let _ = writeln!(
            out,
            r##"<g class="stream"><title>{}</title><text x="{}" y="{:.1}" text-anchor="end">{} <tspan class="detail" fill="#64748b" font-size="11">{}</tspan></text><circle cx="{STREAM_EDGE}" cy="{y:.1}" r="3.5"/></g>"##,
            xml(&stream.name),
            STREAM_EDGE - 10.0,
            y + 4.5,
            label(&stream.name),
            figure(stream.rate),
        );
    }
    for index in 0..plan.machines.len() {
        let streams = graph.neighbors_directed(NodeIndex::new(plan.streams.len() + index), petgraph::Incoming).count();
        draw_machine(&mut out, plan, index, streams, row(index, plan.machines.len()));
    }
    out + "</svg>\n"
}

/// The streams and then the machines, each weighted with its index in the plan; edges are weighted with rates.
fn graph(plan: &Plan) -> DiGraph<usize, f64> {
    let mut graph = DiGraph::new();
    let streams: BTreeMap<_, _> =
        plan.streams.iter().enumerate().map(|(index, stream)| (&stream.name, graph.add_node(index))).collect();
    let machines: BTreeMap<_, _> =
        plan.machines.iter().enumerate().map(|(index, machine)| (&machine.name, graph.add_node(index))).collect();
    for edge in &plan.edges {
        graph.add_edge(streams[&edge.stream], machines[&edge.machine], edge.rate);
    }
    graph
}

/// Each stream at the mean height of its machines, which leaves few crossings. Unread streams come last.
fn stream_order(plan: &Plan, graph: &DiGraph<usize, f64>) -> Vec<NodeIndex> {
    let centre = |node| match graph.neighbors(node).count() {
        0 => f64::INFINITY,
        count => graph.neighbors(node).map(|machine| graph[machine]).sum::<usize>() as f64 / count as f64,
    };
    let mut order: Vec<_> = graph.node_indices().take(plan.streams.len()).map(|node| (centre(node), node)).collect();
    order.sort_by(|one, other| one.0.total_cmp(&other.0));
    order.into_iter().map(|(_, node)| node).collect()
}

fn draw_machine(out: &mut String, plan: &Plan, index: usize, streams: usize, y: f64) {
    let (machine, colour) = (&plan.machines[index], COLOURS[index % COLOURS.len()]);
    let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let detail = format!("{} · {}", count(machine.rules.len(), "rule"), count(streams, "stream"));
    let (name, track) = (xml(&machine.name), MACHINE_WIDTH - 20.0);
    let bar = if plan.figures.peak > 0.0 { track * machine.load / plan.figures.peak } else { 0.0 };
    let rules: Vec<String> = machine.rules.iter().map(|rule| xml(rule)).collect();
    let _ = writeln!(
        out,
        r##"<g class="machine" data-machine="{index}" role="button" tabindex="0" aria-label="{name}: {detail}" transform="translate({MACHINE_EDGE} {:.1})"><title>{name}: load {}&#10;{}</title><rect class="box" width="{MACHINE_WIDTH}" height="56" rx="7" fill="#f8fafc" stroke="{colour}" stroke-width="1.5"/><text x="10" y="19" font-weight="600">{}</text><text class="detail" x="10" y="36" font-size="11" fill="#64748b">{detail}</text><rect class="track" x="10" y="43" width="{track}" height="5" rx="2.5" fill="#e2e8f0"/><rect x="10" y="43" width="{bar:.1}" height="5" rx="2.5" fill="{colour}"/></g>"##,
        y - 28.0,
        super::load_text(plan.model(), machine.load),
        rules.join("&#10;"),
        label(&machine.name),
    );
}

/// Short enough for its column; the whole name is in the `<title>`.
fn label(name: &str) -> String {
    const LONGEST: usize = 21;
    if name.chars().count() <= LONGEST {
        xml(name)
    } else {
        xml(&name.chars().take(LONGEST - 1).collect::<String>()) + "…"
    }
}
