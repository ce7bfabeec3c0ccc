//! Streams on the left, machines on the right, and edges as wide as their rates.

use std::fmt::Write;

use super::rows::Row;
use super::{
    DETAIL, GAUGE, WIDTH, edge_title, ends, figure, frame, heading, is_overloaded, load_bar, machine_label,
    open_machine, open_row, order, shards,
};
use crate::escape::xml;
use crate::plan::{Plan, load_text};

const TOP: f64 = 52.0;
const STREAM_ROW: f64 = 20.0;
const GAP: f64 = 10.0;
const LINE: f64 = 15.0;
const STREAM_EDGE: f64 = 200.0;
const MACHINE_EDGE: f64 = 374.0;
const MOST_FILTERS: usize = 2;
const LONGEST_NOTE: usize = 32;
const BOX: (f64, f64) = (214.0, 58.0);
/// What a gauge and its reading add to a box.
const GAUGE_ROOM: f64 = 22.0;
/// They only help the eye along an edge, and stand out against both light and dark.
const COLOURS: [&str; 8] = ["#3b76e0", "#d9661f", "#22985a", "#a55ce0", "#d9468a", "#1596ad", "#b08510", "#7a8799"];

pub fn draw(plan: &Plan, mut rows: Vec<Row>, has_gauges: bool) -> String {
    let order = order::arrange(&mut rows, plan.machines.len());
    let places = order::places(&order);
    let notes: Vec<Vec<String>> = (0..order.len()).map(|machine| notes(plan, machine, &rows)).collect();
    let tall =
        BOX.1 + if has_gauges { GAUGE_ROOM } else { 0.0 } + LINE * notes.iter().map(Vec::len).max().unwrap_or(0) as f64;
    let height = (rows.len() as f64 * STREAM_ROW).max(order.len() as f64 * (tall + GAP));
    let middle_of = |index: usize, count: usize| TOP + (index as f64 + 0.5) * height / count as f64;
    let edges = || rows.iter().flat_map(|row| row.to.iter().map(move |(&machine, &reach)| (row, machine, reach)));
    let is_part = |row: &Row, machine| row.filters.contains_key(&machine) || row.share(row.to[&machine]) < 0.999;
    let dashes =
        if edges().any(|(row, machine, _)| is_part(row, machine)) { ", dashed for part of a stream" } else { "" };
    let bars = if has_gauges { "predicted load above measured" } else { "load, against the busiest machine" };
    let mut out = heading(plan, &format!("Lines: events a second{dashes}. Bars: {bars}."));

    let fastest = edges().map(|(.., reach)| reach.rate).fold(f64::MIN_POSITIVE, f64::max);
    let widest = if edges().count() > 40 { 3.0 } else { 7.0 };
    // For each machine, its edges so far and in all. They meet its side in the order of their streams.
    let mut arrivals = vec![(0.0, 0.0); order.len()];
    edges().for_each(|(_, machine, _)| arrivals[machine].1 += 1.0);
    for (index, row) in rows.iter().enumerate() {
        let (from, bend) = (middle_of(index, rows.len()), (STREAM_EDGE + MACHINE_EDGE) / 2.0);
        for (&machine, &reach) in &row.to {
            let (before, all) = &mut arrivals[machine];
            let to = middle_of(places[machine], order.len()) + ((*before + 0.5) / *all - 0.5) * (BOX.1 - 14.0);
            *before += 1.0;
            let (colour, width) = (COLOURS[machine % COLOURS.len()], 1.0 + widest * reach.rate / fastest);
            let dashes = if is_part(row, machine) { r#" stroke-dasharray="7 3""# } else { "" };
            let _ = writeln!(
                out,
                r#"<path class="edge" {} d="M{STREAM_EDGE} {from:.1}C{bend} {from:.1} {bend} {to:.1} {MACHINE_EDGE} {to:.1}" fill="none" stroke="{colour}" stroke-opacity="0.6" stroke-width="{width:.2}"{dashes}>{}</path>"#,
                ends(plan, row, machine),
                edge_title(row, machine),
            );
        }
    }
    for (index, row) in rows.iter().enumerate() {
        let ((open, name), y) = (open_row(plan, row, 20), middle_of(index, rows.len()));
        let rate = if row.to.is_empty() { "unread".to_owned() } else { figure(row.rate) };
        let _ = writeln!(
            out,
            r#"{open}<text x="{}" y="{:.1}" text-anchor="end">{name} <tspan {DETAIL}>{rate}</tspan></text><circle cx="{STREAM_EDGE}" cy="{y:.1}" r="4"/></g>"#,
            STREAM_EDGE - 10.0,
            y + 4.5,
        );
    }
    for (place, &index) in order.iter().enumerate() {
        let has_gauge = has_gauges && !plan.machines[index].rules.is_empty();
        draw_machine(&mut out, plan, index, &rows, &notes[index], middle_of(place, order.len()), has_gauge);
    }
    frame("Stream rule graph", WIDTH, TOP + height + 8.0, &out)
}

/// The machine's shards, and the filters on its busiest streams.
fn notes(plan: &Plan, machine: usize, rows: &[Row]) -> Vec<String> {
    let mut filtered: Vec<_> = rows.iter().filter_map(|row| Some((row, row.filters.get(&machine)?))).collect();
    filtered.sort_by(|one, other| other.0.to[&machine].rate.total_cmp(&one.0.to[&machine].rate));
    let filters = filtered.into_iter().take(MOST_FILTERS).map(|(row, filter)| match rows.len() {
        1 => filter.clone(),
        _ => format!("{}: {filter}", plan.streams[row.members[0]].name),
    });
    shards(&plan.machines[machine]).into_iter().chain(filters).collect()
}

fn draw_machine(
    out: &mut String,
    plan: &Plan,
    index: usize,
    rows: &[Row],
    notes: &[String],
    middle: f64,
    has_gauge: bool,
) {
    let (machine, colour) = (&plan.machines[index], COLOURS[index % COLOURS.len()]);
    let ((open, holds), (bar, share)) = (open_machine(plan, index, rows), load_bar(plan, machine));
    let body = BOX.1 + if has_gauge { GAUGE_ROOM } else { 0.0 };
    let (width, height) = (BOX.0, body + LINE * notes.len() as f64);
    let note = |(line, text): (usize, &String)| {
        let cut = text.char_indices().nth(LONGEST_NOTE - 1).filter(|_| text.chars().count() > LONGEST_NOTE);
        let shown = cut.map_or_else(|| text.clone(), |(at, _)| format!("{}…", &text[..at]));
        format!(r#"<text {DETAIL} x="10" y="{}">{}</text>"#, body + 6.0 + LINE * line as f64, xml(&shown))
    };
    let (notes, top): (String, _) = (notes.iter().enumerate().map(note).collect(), middle - height / 2.0);
    let mark = if is_overloaded(plan, machine) { "▲ " } else { "" };
    let load = format!("{mark}{}", load_text(plan.model(), machine.load));
    let (name, track) =
        (machine_label(plan, &machine.name, 23_usize.saturating_sub(load.chars().count()).max(6)), width - 20.0);
    let gauge = has_gauge.then(|| {
        let shape = format!(r#"x="10" y="52" width="{track}" height="6" rx="3""#);
        format!(
            r##"<rect class="track" {shape} fill="#e2e8f0"/><rect {GAUGE} {shape}/><text class="reading" x="10" y="72" font-size="11"/>"##
        )
    });
    let gauge = gauge.unwrap_or_default();
    let _ = writeln!(
        out,
        r##"{open}<g transform="translate({MACHINE_EDGE} {top:.1})"><rect class="box" width="{width}" height="{height}" rx="7" fill="#f8fafc" stroke="{colour}" stroke-width="1.5"/><text x="10" y="19" font-weight="600">{name}</text><text x="{}" y="19" text-anchor="end" font-size="12">{load}</text><text {DETAIL} x="10" y="36">{holds}</text><rect class="track" x="10" y="44" width="{track}" height="6" rx="3" fill="#e2e8f0"/><rect {bar} x="10" y="44" width="{:.1}" height="6" rx="3"/>{gauge}{notes}</g></g>"##,
        width - 10.0,
        track * share,
    );
}
