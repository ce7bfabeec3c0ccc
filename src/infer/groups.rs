//! How a number is spread within each value of a text, as a reading's `value` is for each `signal`.

use std::collections::BTreeMap;

use super::tally::{Cell, Drawn};

/// The first so many fields of texts, and of numbers, are followed.
const MOST_FIELDS: usize = 6;
/// A text with more values names a thing rather than a kind.
const MOST_GROUPS: usize = 64;
const DRAWN: usize = 512;
const QUANTILE_STEPS: usize = 20;
/// Fewer records do not show where a group lies.
const FEWEST_RECORDS: u64 = 30;
/// A text matters if, on average, its groups' medians are this share of all the records away from the middle.
const NOTABLE: f64 = 0.15;

/// By the text's value, then by numeric field.
type ByValue<T> = BTreeMap<String, BTreeMap<String, T>>;

#[derive(Default)]
pub struct Groups {
    /// `None` once the field has too many values.
    texts: BTreeMap<String, Option<ByValue<Drawn<DRAWN>>>>,
    numbers: BTreeMap<String, Drawn<DRAWN>>,
}

fn entry<'m, T>(map: &'m mut BTreeMap<String, T>, key: &str, most: usize, new: fn() -> T) -> Option<&'m mut T> {
    if map.len() < most && !map.contains_key(key) {
        map.insert(key.to_owned(), new());
    }
    map.get_mut(key)
}

impl Groups {
    pub fn add(&mut self, fields: &[(String, Cell)]) {
        let mut numbers = Vec::new();
        for (field, cell) in fields {
            if let Cell::Number(number) = cell
                && let Some(all) = entry(&mut self.numbers, field, MOST_FIELDS, Drawn::default)
            {
                all.add(number.value);
                numbers.push((field, number.value));
            }
        }
        for (field, cell) in fields {
            let Cell::Text(text) = cell else { continue };
            let Some(groups) = entry(&mut self.texts, field, MOST_FIELDS, || Some(ByValue::new())) else { continue };
            match groups.as_mut().and_then(|groups| entry(groups, text, MOST_GROUPS, BTreeMap::new)) {
                Some(group) if cell.is_constant() => {
                    for &(field, number) in &numbers {
                        entry(group, field, MOST_FIELDS, Drawn::default).into_iter().for_each(|own| own.add(number));
                    }
                }
                _ => *groups = None,
            }
        }
    }

    /// Each number is given under the one text that matters most to it, if any does.
    pub fn quantiles(&self) -> BTreeMap<&str, ByValue<Vec<f64>>> {
        let mut found = BTreeMap::<&str, ByValue<Vec<f64>>>::new();
        for (number, all) in &self.numbers {
            let texts = self.texts.iter().filter_map(|(text, groups)| Some((text, groups.as_ref()?)));
            let groups = |groups| groups_of(groups, number);
            let weight = |by_value| {
                let offs = groups(by_value).map(|(_, own)| own.count as f64 * (all.rank(own.median()) - 0.5).abs());
                offs.sum::<f64>() / all.count as f64
            };
            let best =
                texts.map(|(text, by_value)| (weight(by_value), text, by_value)).max_by(|a, b| a.0.total_cmp(&b.0));
            if let Some((NOTABLE.., text, by_value)) = best {
                for (value, own) in groups(by_value) {
                    let group = found.entry(text).or_default().entry(value.clone()).or_default();
                    group.insert(number.clone(), own.quantiles(QUANTILE_STEPS));
                }
            }
        }
        found
    }
}

fn groups_of<'g>(
    groups: &'g ByValue<Drawn<DRAWN>>,
    number: &str,
) -> impl Iterator<Item = (&'g String, &'g Drawn<DRAWN>)> {
    let all = groups.iter().filter_map(move |(value, fields)| Some((value, fields.get(number)?)));
    all.filter(|(_, own)| own.count >= FEWEST_RECORDS)
}
