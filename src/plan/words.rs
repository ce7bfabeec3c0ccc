//! Numbers as the command line, the pictures and the page word them.

use crate::allocate::{Gain, Model};

/// An amount with about four digits that matter.
pub fn figure(number: f64) -> String {
    const LIMITS: [f64; 9] = [1000.0, 100.0, 10.0, 1.0, 0.1, 0.01, 0.001, 0.0001, 0.00001];
    let decimals = LIMITS.iter().take_while(|&&limit| number.abs() < limit).count();
    if number != 0.0 && decimals == LIMITS.len() {
        return format!("{number:.2e}");
    }
    let text = format!("{number:.decimals$}");
    if decimals == 0 { with_commas(&text) } else { text.trim_end_matches('0').trim_end_matches('.').to_owned() }
}

/// With two digits that matter.
pub fn roughly(number: f64) -> String {
    figure(format!("{number:.1e}").parse().unwrap_or(number))
}

/// Between the thousands of a whole number's digits.
pub fn with_commas(digits: &str) -> String {
    digits.as_bytes().rchunks(3).rev().map(String::from_utf8_lossy).collect::<Vec<_>>().join(",")
}

pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// With two digits that matter, but whole around 100%, where a load begins to be too much.
pub fn percent(share: f64) -> String {
    match share {
        f64::MIN_POSITIVE..1e-7 => "under 0.00001%".to_owned(),
        1.0..2.0 => format!("{:.0}%", share * 100.0),
        _ => format!("{}%", roughly(share * 100.0)),
    }
}

/// Under the `engine` model a load is a share of a core; Eq. 1 has no unit.
pub fn load_text(model: Model, load: f64) -> String {
    if model == Model::Engine { percent(load) } else { figure(load) }
}

pub fn memory_text(mb: f64, unbounded: bool) -> String {
    if unbounded { "unbounded".to_owned() } else { format!("{mb:.1} MB") }
}

/// What shards would gain for a handler that cannot have them.
pub fn gain_text(Gain { whole, sharded, cores }: Gain) -> String {
    let load = format!("It takes {} of a core on its machine", percent(whole));
    if cores > 1 {
        format!("{load}; as {cores} shards it would take {}.", percent(sharded))
    } else {
        format!("{load}.")
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_rough_number_has_two_digits_that_matter() {
        let rough = [0.04449, 7.26, 999.6, 83_700.0, 1_234_567.0].map(super::roughly);
        assert_eq!(rough, ["0.044", "7.3", "1,000", "84,000", "1,200,000"]);
        let shares = [0.000_097_98, 0.035_49, 0.618, 1.044, 23.45].map(super::percent);
        assert_eq!(shares, ["0.0098%", "3.5%", "62%", "104%", "2,300%"]);
    }
}
