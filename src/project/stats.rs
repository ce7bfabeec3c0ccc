//! `stats.json`: what a run of the bundle measured. Only the parts that replace estimates are read.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::shares::Shares;

/// The same ceiling as for the numbers in `data.json`; it keeps every cost finite.
const LARGEST: f64 = 1e12;

#[derive(Clone, Debug, Default)]
pub struct Stats {
    /// Events a second, by stream.
    pub rates: BTreeMap<String, f64>,
    /// By stream, for those whose values were measured.
    pub shares: BTreeMap<String, Shares>,
    pub rules: BTreeMap<String, Measured>,
    /// Why the run ended early, if it did.
    pub failure: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct Measured {
    /// Activations a second.
    pub firings: f64,
    /// The 95th percentile of the seconds that one takes.
    pub p95: Option<f64>,
}

#[derive(Deserialize)]
struct Version {
    format: Option<f64>,
}

#[derive(Deserialize)]
struct File {
    failure: Option<String>,
    /// Of event time.
    seconds: f64,
    #[serde(default)]
    streams: Vec<StreamEntry>,
    #[serde(default)]
    rules: Vec<RuleEntry>,
}

#[derive(Deserialize)]
struct StreamEntry {
    name: String,
    rate: Option<f64>,
    #[serde(flatten)]
    shares: Shares,
}

#[derive(Deserialize)]
struct RuleEntry {
    name: String,
    activations: u64,
    p95_us: Option<f64>,
}

impl Stats {
    /// The error completes a sentence that starts with the file's name.
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        let malformed = |error| format!("is not the stats.json of a run: {error}");
        let Version { format } = serde_json::from_slice(bytes).map_err(malformed)?;
        if let Some(format) = format.filter(|&format| format != 1.0) {
            return Err(format!("has format {format}, but this version of cep-planner reads format 1"));
        }
        let file: File = serde_json::from_slice(bytes).map_err(malformed)?;
        if file.seconds <= 0.0 {
            return Err("covers no time, so it measures no rates".to_owned());
        }
        let amount = |value: f64, what: &str, name: &str| match value {
            0.0..=LARGEST => Ok(value),
            _ => Err(format!("gives `{name}` {what} of {value}, which is not between 0 and 1e12")),
        };
        let mut stats = Self { failure: file.failure, ..Self::default() };
        for StreamEntry { name, rate, shares } in file.streams {
            if let Some(fault) = shares.fault() {
                return Err(format!("gives `{name}` {fault}"));
            }
            if shares != Shares::new() {
                stats.shares.insert(name.clone(), shares);
            }
            if let Some(rate) = rate {
                stats.rates.insert(name.clone(), amount(rate, "a rate", &name)?);
            }
        }
        for RuleEntry { name, activations, p95_us } in file.rules {
            let firings = amount(activations as f64 / file.seconds, "a firing rate", &name)?;
            let p95 = p95_us.map(|micros| amount(micros, "a `p95_us`", &name)).transpose()?;
            stats.rules.insert(name, Measured { firings, p95: p95.map(|micros| micros / 1e6) });
        }
        Ok(stats)
    }
}
