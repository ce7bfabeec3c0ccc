//! A filter in the words of DRL, cut short where it would be too long to read.

use std::collections::BTreeSet;
use std::fmt;

use super::values::{Cut, Values};
use super::{Filter, Term};
use crate::escape::quoted;

const MOST_TERMS: usize = 3;
const MOST_VALUES: usize = 5;

impl fmt::Display for Filter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&shortened(self.terms.iter().map(term), MOST_TERMS, " || "))
    }
}

fn term(term: &Term) -> String {
    // Texts come first, as they do in rules.
    let (numbers, texts): (Vec<_>, Vec<_>) = term.iter().partition(|(_, values)| matches!(values, Values::Ranges(_)));
    let tests = texts.into_iter().chain(numbers).map(|(field, values)| match values {
        Values::Among(texts) => listed(field, "==", "in", texts),
        Values::Except(texts) => listed(field, "!=", "not in", texts),
        Values::Ranges(ranges) => match &ranges[..] {
            [] => format!("{field} in ()"),
            [only] => range(field, only),
            _ => format!("({})", shortened(ranges.iter().map(|one| range(field, one)), MOST_TERMS, " || ")),
        },
    });
    tests.collect::<Vec<_>>().join(" && ")
}

fn listed(field: &str, one: &str, several: &str, texts: &BTreeSet<String>) -> String {
    let list = shortened(texts.iter().map(|text| quoted(text)), MOST_VALUES, ", ");
    if texts.len() == 1 { format!("{field} {one} {list}") } else { format!("{field} {several} ({list})") }
}

fn range(field: &str, &(Cut(from), Cut(below)): &(Cut, Cut)) -> String {
    if below == from.next_up() && from.is_finite() {
        return format!("{field} == {from}");
    }
    // A cut that stands for "just above" is written as the number that the rule has.
    let end = |cut: f64, at: &str, above: &str| {
        let (exact, written) = (cut.to_string(), (cut.next_down() + 0.0).to_string());
        if written.len() < exact.len() { format!("{field} {above} {written}") } else { format!("{field} {at} {exact}") }
    };
    let ends = [from.is_finite().then(|| end(from, ">=", ">")), below.is_finite().then(|| end(below, "<", "<="))];
    ends.into_iter().flatten().collect::<Vec<_>>().join(" && ")
}

fn shortened(parts: impl ExactSizeIterator<Item = String>, most: usize, between: &str) -> String {
    let more = parts.len().checked_sub(most).filter(|&more| more > 0).map(|more| format!("{more} more"));
    parts.take(most).chain(more).collect::<Vec<_>>().join(between)
}
