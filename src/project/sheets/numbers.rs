//! The texts that Drools makes of a workbook's numbers. Where it makes another, the bundle's build names the cell.

/// In the order of [`crate::drl::table::Entry`]: by default, under `NumericDisabled` and under `IgnoreNumericFormat`.
pub fn texts(number: f64, format: &str, is_formula: bool) -> [String; 3] {
    let shown = formatted(number, format).unwrap_or_else(|| general(number));
    let usual = if is_formula || number.fract() == 0.0 { shown.clone() } else { in_java(number) };
    let unformatted = if format.eq_ignore_ascii_case("General") { usual.clone() } else { in_java(number) };
    [usual, shown, unformatted]
}

/// As `Double.toString` writes it.
fn in_java(number: f64) -> String {
    if number == 0.0 || (1e-3..1e7).contains(&number.abs()) {
        return format!("{number:?}");
    }
    let text = format!("{number:E}");
    if text.contains('.') { text } else { text.replace('E', ".0E") }
}

/// With ten digits, unless it is whole.
fn general(number: f64) -> String {
    if number.abs() >= 1e11 {
        let text = format!("{number:.5E}");
        let (digits, power) = text.split_once('E').unwrap_or_default();
        return format!("{}E+{power}", digits.trim_end_matches('0').trim_end_matches('.'));
    }
    let rounded = format!("{number:.9e}").parse().ok().filter(|_| number.fract() != 0.0).unwrap_or(number);
    format!("{rounded:.10}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// For formats such as `0`, `#,##0.00` and `0.0%`.
fn formatted(number: f64, format: &str) -> Option<String> {
    let (format, number, unit) =
        format.strip_suffix('%').map_or((format, number, ""), |rest| (rest, number * 100.0, "%"));
    let (whole, decimals) = format.split_once('.').unwrap_or((format, ""));
    (matches!(whole, "0" | "#,##0") && decimals.len() < 16 && decimals.bytes().all(|digit| digit == b'0'))
        .then_some(())?;
    let scale = 10_f64.powi(decimals.len() as i32);
    let mut digits = format!("{:.*}", decimals.len(), (number.abs() * scale).round() / scale);
    let end = digits.find('.').unwrap_or(digits.len());
    (1..end).rev().skip(2).step_by(3).filter(|_| whole != "0").for_each(|at| digits.insert(at, ','));
    Some(format!("{}{digits}{unit}", if number < 0.0 { "-" } else { "" }))
}

/// In Drools' format of dates, with quotes.
pub fn date(year: u16, month: u8, day: u8) -> String {
    let months = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    format!("\"{day}-{}-{year}\"", months[usize::from(month.clamp(1, 12)) - 1])
}
