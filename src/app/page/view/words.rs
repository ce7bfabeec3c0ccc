//! Numbers as the page words them.

pub use cep_planner::plan::count;
use cep_planner::plan::{figure, with_commas};
use js_sys::Date;

/// As in "2 errors" and "1 note", without what there is none of.
pub fn counts(all: &[(usize, &str)]) -> Vec<String> {
    all.iter().filter(|(number, _)| *number > 0).map(|&(number, noun)| count(number, noun)).collect()
}

/// For a difference, which is read at a glance.
pub fn rough_percent(share: f64) -> String {
    format!("{:.*}%", usize::from(share < 0.1), share * 100.0)
}

/// With commas between the thousands.
pub fn whole(number: f64) -> String {
    format!("{}{}", if number <= -0.5 { "-" } else { "" }, with_commas(&format!("{:.0}", number.abs())))
}

/// For a measurement, whose later digits only flicker.
pub fn rough(number: f64) -> String {
    let digits = if number.abs() < 1.0 { 2.0 } else { 3.0 };
    let unit = 10_f64.powf(number.abs().log10().floor() + 1.0 - digits);
    if unit > 0.0 && unit < 1.0 { figure((number / unit).round() * unit) } else { whole(number) }
}

/// From milliseconds since 1970, as in `2024-03-01 12:00:00.000`, in UTC.
pub fn event_time(time: f64) -> String {
    let written = Date::new(&time.into()).to_json().as_string();
    written.map_or_else(|| format!("{time} ms"), |text| text.replace('T', " ").replace('Z', ""))
}

/// The time of day where the user is.
pub fn wall_time(time: f64) -> String {
    Date::new(&time.into()).to_locale_time_string("en-GB").into()
}

pub fn duration(seconds: f64) -> String {
    match seconds {
        ..0.001 => "<1 ms".to_owned(),
        ..1.0 => format!("{:.0} ms", seconds * 1000.0),
        _ => format!("{seconds:.1} s"),
    }
}

pub fn size(bytes: usize) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}

/// "12% lower", "the same" or "3.1% higher".
pub fn against(value: f64, other: f64) -> String {
    match if other > 0.0 { value / other - 1.0 } else { value } {
        ..-0.0005 => format!("{} lower", rough_percent(1.0 - value / other)),
        0.0005.. if other > 0.0 => format!("{} higher", rough_percent(value / other - 1.0)),
        0.0005.. => "higher".to_owned(),
        _ => "the same".to_owned(),
    }
}
