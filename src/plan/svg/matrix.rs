//! A row for each stream or group, a column for each machine, and a square as large as the share that it is sent.

use std::fmt::Write;

use super::rows::{self, Row};
use super::{
    DETAIL, GAUGE, WIDTH, count, edge_title, ends, figure, frame, heading, is_overloaded, load_bar, machine_label,
    open_machine, open_row, order,
};
use crate::plan::Plan;

/// The most rows, and how many of those can be for streams that go to most machines.
const ROWS: (usize, usize) = (50, 10);
const LEFT: f64 = 150.0;
const BARS: (f64, f64) = (62.0, 36.0);
const ROW: f64 = 13.0;
/// The picture grows wider rather than making columns narrower than the first of these.
const COLUMN: (f64, f64) = (10.0, 36.0);
const LONGEST_NAME: usize = 12;
/// Past so many cells, they go without their own titles, which would double what a browser has to lay out.
const MOST_TITLES: usize = 800;

pub fn draw(plan: &Plan, streams: Vec<Row>, has_gauges: bool) -> String {
    let machines = plan.machines.len();
    // Streams that go nearly everywhere say nothing about the order, and read best as a band on top.
    let (common, rest): (Vec<_>, Vec<_>) = streams.into_iter().partition(|row| row.to.len() * 2 > machines.max(4));
    let mut rows = rows::at_most(ROWS.1.max(ROWS.0.saturating_sub(rest.len())), common, machines);
    let common = rows.len();
    rows.extend(rows::at_most(ROWS.0 - common, rest, machines));
    let order = order::arrange(&mut rows[common..], machines);
    let places = order::places(&order);

    let column = ((WIDTH - LEFT - 12.0) / machines as f64).clamp(COLUMN.0, COLUMN.1);
    let longest = plan.machines.iter().map(|machine| machine.name.chars().count()).max().unwrap_or(0).min(LONGEST_NAME);
    let (foot, right) = (BARS.0 + BARS.1, LEFT + column * machines as f64);
    let top = foot + 12.0 + longest as f64 * 7.5;
    let bottom = top + rows.len() as f64 * ROW;
    let grouped = match plan.streams.len() {
        streams if streams > rows.len() => format!("{} in {}. ", count(streams, "stream"), count(rows.len(), "group")),
        _ => String::new(),
    };
    let legend = match has_gauges {
        true => "Bars: predicted load, then measured; ? is no data.",
        false => "Squares: the share of a row's events that a machine is sent.",
    };
    let mut out = heading(plan, &format!("{grouped}{legend}"));
    let _ = writeln!(
        out,
        r#"<text {DETAIL} x="{0}" y="{foot}" text-anchor="end">load</text><text {DETAIL} x="{0}" y="{1}" text-anchor="end">events a second</text>"#,
        LEFT - 6.0,
        top - 5.0
    );
    for (place, &index) in order.iter().enumerate() {
        let (machine, x) = (&plan.machines[index], LEFT + place as f64 * column);
        let ((open, _), (bar, share), middle) =
            (open_machine(plan, index, &rows), load_bar(plan, machine), x + column / 2.0);
        let mark = is_overloaded(plan, machine).then(|| {
            format!(r#"<text x="{middle:.1}" y="{}" font-size="8" text-anchor="middle">▲</text>"#, BARS.0 - 6.0)
        });
        let width = (column - 3.0) / if has_gauges { 2.0 } else { 1.0 };
        let gauge = (has_gauges && !machine.rules.is_empty()).then(|| {
            format!(
                r#"<rect {GAUGE} x="{middle:.1}" y="{}" width="{width:.1}" height="{}"><title class="reading"/></rect><text class="unknown" x="{middle:.1}" y="{foot}" font-size="9">?</text>"#,
                BARS.0, BARS.1
            )
        });
        let _ = writeln!(
            out,
            r##"{open}<rect class="box" x="{x:.1}" y="{}" width="{column:.1}" height="{:.1}" fill="#f1f5f9" fill-opacity="{}"/><rect {bar} x="{:.1}" y="{:.1}" width="{:.1}" height="{:.1}"/><text transform="translate({:.1} {:.1}) rotate(-90)" font-size="10">{}</text>{}{}</g>"##,
            BARS.0 - 4.0,
            bottom - BARS.0 + 4.0,
            1 - place % 2,
            x + 1.5,
            foot - BARS.1 * share,
            width,
            BARS.1 * share,
            middle + 3.5,
            top - 5.0,
            machine_label(plan, &machine.name, LONGEST_NAME),
            mark.unwrap_or_default(),
            gauge.unwrap_or_default(),
        );
    }
    let has_titles = rows.iter().map(|row| row.to.len()).sum::<usize>() <= MOST_TITLES;
    for (index, row) in rows.iter().enumerate() {
        let ((open, name), y) = (open_row(plan, row, 16), top + index as f64 * ROW);
        let _ = writeln!(
            out,
            r##"{open}<path class="rule" d="M12 {y:.1}H{right:.1}" stroke="#e2e8f0" stroke-width="0.6"/><text x="12" y="{0:.1}" font-size="11">{name}</text><text {DETAIL} x="{1}" y="{0:.1}" text-anchor="end">{2}</text></g>"##,
            y + ROW - 2.5,
            LEFT - 6.0,
            figure(row.rate),
        );
        for (&machine, &reach) in &row.to {
            let side = ((ROW.min(column) - 1.0) * row.share(reach).sqrt()).max(1.5);
            let (x, y) = (LEFT + (places[machine] as f64 + 0.5) * column - side / 2.0, y + (ROW - side) / 2.0);
            let title = has_titles.then(|| edge_title(row, machine));
            let _ = writeln!(
                out,
                r##"<rect class="edge" {} x="{x:.1}" y="{y:.1}" width="{side:.1}" height="{side:.1}" fill="#3b76e0">{}</rect>"##,
                ends(plan, row, machine),
                title.unwrap_or_default(),
            );
        }
    }
    frame("Streams by machine", WIDTH.max(right + 12.0), bottom + 10.0, &out)
}
