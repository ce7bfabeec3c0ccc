//! Which column has the day for a time of day, as the runtime's `TimeColumns` finds it.

use super::dates;
use super::header::Header;
use crate::project::data::Columns;

fn is_date(cell: &str) -> bool {
    cell.contains(['-', '/', '.']) && dates::read(cell, None).is_some()
}

pub fn date(header: &mut Header, named: &Columns) -> Option<usize> {
    let titles = named.date.iter().flatten().map(String::as_str);
    header.find_first(titles.chain(["date"]).filter(|_| named.date != Some(Vec::new())))
}

/// The message and the help, if a date or a time of day would be passed over. `cells` has the first value of each
/// column, and `is_own` says that no code of the class makes the time.
pub fn check(
    header: &Header,
    cells: &[&str],
    named: &Columns,
    [time, date]: [Option<usize>; 2],
    is_own: bool,
) -> Option<(String, String)> {
    let unused = header.unused();
    let find = |test: &dyn Fn(&str) -> bool, is_any: bool| {
        (0..cells.len())
            .find(|column| Some(*column) != time && (is_any || unused.contains(column)) && test(cells[*column]))
    };
    let is_of_day = |cell: &str| dates::time_of_day(cell).is_some();
    let (may_date, may_time) = (named.date != Some(Vec::new()), named.time != Some(Vec::new()));
    let (day, of_day, passed) = match time.map(|column| cells[column]) {
        Some(cell) if is_of_day(cell) && date.is_none() && may_date => (Some(find(&is_date, is_own)?), time, "date"),
        Some(cell) if is_date(cell) && !cell.contains(':') && may_time => {
            (time, Some(find(&is_of_day, false)?), "time")
        }
        None if may_date => (Some(find(&is_date, false)?), find(&is_of_day, false), "date"),
        _ => return None,
    };
    let title = |column: usize| serde_json::Value::from(&*header.titles[column]).to_string();
    let column = if passed == "date" { day } else { of_day }?;
    let all = Vec::from_iter((0..cells.len()).map(title)).join(", ");
    let message = format!(
        "the column {} holds {passed}s, which are not read as the events' time; the columns are {}",
        title(column),
        all.chars().take(400).collect::<String>()
    );
    let keys = [("date", day), ("time", of_day)]
        .into_iter()
        .filter_map(|(key, own)| Some(format!("\"{key}\": {}", title(own?))));
    Some((
        message,
        format!(
            r#"add to data.json: "columns": {{{}}}; or, if it is something else, "columns": {{"{passed}": []}}"#,
            Vec::from_iter(keys).join(", ")
        ),
    ))
}
