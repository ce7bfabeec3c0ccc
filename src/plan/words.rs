//! Numbers as the command line, the pictures and the page word them.

use crate::allocate::{Gain, Model};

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

pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub fn percent(share: f64) -> String {
    format!("{}%", figure(share * 100.0))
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
