//! How the values of a stream's fields are spread: their shares, how many differ, and their quantiles.

use std::collections::BTreeMap;

use jsonc_parser::ast::Value;
use schemars::JsonSchema;
use serde::Serialize;

use super::json::{Amount, Object, Reader};

/// Rounded shares may add up to a little more or less than the whole.
const ROUNDING: f64 = 0.005;

// Each part is by field, with dots for the fields of nested objects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[schemars(default)]
pub struct Shares {
    /// For a field, the share of events with each value. Rare values may be left out.
    #[serde(rename = "shares", skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, BTreeMap<String, Amount>>")]
    pub values: BTreeMap<String, BTreeMap<String, f64>>,
    /// For a field, how many values it takes.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    #[schemars(with = "BTreeMap<String, Amount<1>>")]
    pub distinct: BTreeMap<String, f64>,
    /// From the least value to the greatest, with equal shares of the events between neighbours.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub quantiles: Quantiles,
    /// For a field of texts and each of its values, the quantiles among the events that have that value.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub quantiles_by: BTreeMap<String, BTreeMap<String, Quantiles>>,
}

pub type Quantiles = BTreeMap<String, Vec<f64>>;

/// Fields with the values that the events in question are known to have.
pub type Given<'a> = &'a [(&'a str, &'a str)];

impl Shares {
    pub const fn new() -> Self {
        Self {
            values: BTreeMap::new(),
            distinct: BTreeMap::new(),
            quantiles: BTreeMap::new(),
            quantiles_by: BTreeMap::new(),
        }
    }

    /// The share of events with each listed value.
    pub fn get(&self, field: &str) -> Option<&BTreeMap<String, f64>> {
        self.values.get(field)
    }

    /// How many different values the field takes: as given, or else as many as are listed.
    pub fn distinct(&self, field: &str) -> Option<f64> {
        let listed = || self.get(field).filter(|values| !values.is_empty()).map(|values| values.len() as f64);
        self.distinct.get(field).copied().or_else(listed)
    }

    /// The share of events whose field is less than `limit`.
    pub fn below(&self, field: &str, limit: f64, given: Given) -> Option<f64> {
        self.lower_part(field, limit, given, |value| value < limit)
    }

    /// The share of events whose field is `limit` or less.
    pub fn at_most(&self, field: &str, limit: f64, given: Given) -> Option<f64> {
        self.lower_part(field, limit, given, |value| value <= limit)
    }

    fn lower_part(&self, field: &str, limit: f64, given: Given, is_lower: impl Fn(f64) -> bool) -> Option<f64> {
        let from_values = || {
            let values = self.get(field).filter(|values| values.values().sum::<f64>() >= 1.0 - ROUNDING)?;
            let add = |sum, (value, share): (&String, &f64)| {
                Some(if is_lower(value.parse().ok()?) { sum + share } else { sum })
            };
            values.iter().try_fold(0.0, add)
        };
        let from_quantiles = |quantiles: &Quantiles| {
            let marks = quantiles.get(field).filter(|marks| marks.len() > 1)?;
            Some(match marks.partition_point(|&mark| is_lower(mark)) {
                0 => 0.0,
                passed if passed == marks.len() => 1.0,
                passed => {
                    let (low, high) = (marks[passed - 1], marks[passed]);
                    ((passed - 1) as f64 + (limit - low) / (high - low)) / (marks.len() - 1) as f64
                }
            })
        };
        let within = given.iter().find_map(|&(text, value)| from_quantiles(self.quantiles_by.get(text)?.get(value)?));
        let share = within.or_else(from_values).or_else(|| from_quantiles(&self.quantiles));
        share.filter(|share| share.is_finite()).map(|share| share.clamp(0.0, 1.0))
    }

    pub(super) fn has_rising_quantiles(&self) -> bool {
        let all = self.quantiles_by.values().flat_map(BTreeMap::values).chain([&self.quantiles]);
        all.flat_map(BTreeMap::values).all(|marks| are_quantiles(marks))
    }

    pub(super) fn read(reader: &mut Reader, stream: &mut Object) -> Self {
        let mut shares = Self::new();
        for (field, values) in reader.entries(stream.get("shares")) {
            let entries = reader.entries(Some(values)).into_iter();
            let listed = entries.filter_map(|(name, share)| Some((name.text, reader.amount(share, "a share", 0.0)?)));
            shares.values.insert(field.text, listed.collect());
        }
        for (field, count) in reader.entries(stream.get("distinct")) {
            shares.distinct.extend(reader.amount(count, "a number of values", 1.0).map(|count| (field.text, count)));
        }
        shares.quantiles = read_quantiles(reader, stream.get("quantiles"));
        for (field, values) in reader.entries(stream.get("quantiles_by")) {
            let entries = reader.entries(Some(values)).into_iter();
            let groups = entries.map(|(value, fields)| (value.text, read_quantiles(reader, Some(fields))));
            shares.quantiles_by.insert(field.text, groups.collect());
        }
        shares
    }
}

fn read_quantiles(reader: &mut Reader, fields: Option<&Value>) -> Quantiles {
    let mut quantiles = Quantiles::new();
    for (field, list) in reader.entries(fields) {
        let marks = reader.array(Some(list)).iter().map(|mark| reader.number(mark, "a quantile"));
        match marks.collect::<Option<Vec<f64>>>() {
            Some(marks) if are_quantiles(&marks) => _ = quantiles.insert(field.text, marks),
            Some(_) if list.as_array().is_some() => {
                reader.reject::<()>(list, "quantiles are two or more numbers, from the least to the greatest");
            }
            _ => {}
        }
    }
    quantiles
}

fn are_quantiles(marks: &[f64]) -> bool {
    marks.len() > 1 && marks.is_sorted()
}
