//! The counters in a running topology's statistics. They only grow, so a change of rates shows in their difference.

use std::collections::BTreeMap;

use serde::Serialize;

use super::json::JsonFile;
use super::stats_file::{RuleEntry, StatsFile, StreamEntry};

/// Rates from fewer events than this are mostly chance.
const FEWEST_EVENTS: u64 = 100;

/// As much of `stats.json` as planning reads.
#[derive(Clone, Debug, Serialize)]
pub struct Counters {
    format: Option<u64>,
    start: Option<i64>,
    /// Of event time.
    seconds: f64,
    streams: Vec<Stream>,
    rules: Vec<Rule>,
}

#[derive(Clone, Debug, Serialize)]
struct Stream {
    name: String,
    events: u64,
    /// Absent for reference facts.
    rate: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
struct Rule {
    name: String,
    activations: u64,
    p95_us: Option<f64>,
}

#[derive(Debug, PartialEq)]
pub enum Interval {
    /// The run has begun to count anew.
    Restarted,
    TooShort,
    /// The text of a `stats.json` for just this time.
    Measured(String),
}

impl Counters {
    /// The error completes a sentence that starts with the file's name.
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        let StatsFile { format, start, seconds, streams, rules, .. } =
            super::read_alone(bytes, JsonFile::deserialize_file)?;
        let stream = |StreamEntry { name, events, rate, .. }| {
            Some(Stream { name, events: events?, rate: rate.map(|rate| rate.0) })
        };
        let streams =
            streams.into_iter().flatten().map(stream).collect::<Option<_>>().ok_or("has a stream without `events`")?;
        let rule = |RuleEntry { name, activations, p95_us, .. }| Rule {
            name,
            activations,
            p95_us: p95_us.map(|micros| micros.0),
        };
        Ok(Self { format, start, seconds, streams, rules: rules.into_iter().flatten().map(rule).collect() })
    }

    pub fn since(&self, earlier: &Self) -> Interval {
        let Some(difference) = self.minus(earlier) else { return Interval::Restarted };
        let events = difference.streams.iter().fold(0, |all: u64, stream| all.saturating_add(stream.events));
        if difference.seconds <= 0.0 || events < FEWEST_EVENTS {
            return Interval::TooShort;
        }
        Interval::Measured(serde_json::to_string_pretty(&difference).expect("it has text keys only") + "\n")
    }

    fn minus(&self, earlier: &Self) -> Option<Self> {
        // Before its first event a run may not know its start.
        let is_same_run = (self.start == earlier.start || earlier.seconds == 0.0) && self.seconds >= earlier.seconds;
        let mut difference = is_same_run.then(|| Self { seconds: self.seconds - earlier.seconds, ..self.clone() })?;
        let events: BTreeMap<_, _> = earlier.streams.iter().map(|stream| (&stream.name, stream.events)).collect();
        for stream in &mut difference.streams {
            stream.events = stream.events.checked_sub(*events.get(&stream.name).unwrap_or(&0))?;
            stream.rate = stream.rate.map(|_| stream.events as f64 / difference.seconds);
        }
        let firings: BTreeMap<_, _> = earlier.rules.iter().map(|rule| (&rule.name, rule.activations)).collect();
        for rule in &mut difference.rules {
            rule.activations = rule.activations.checked_sub(*firings.get(&rule.name).unwrap_or(&0))?;
        }
        Some(difference)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::stats::Stats;

    fn counters(start: i64, seconds: u32, events: u64) -> Counters {
        let json = serde_json::json!({"format": 1, "start": start, "seconds": seconds,
            "streams": [{"name": "A", "events": events, "rate": 1}, {"name": "R", "events": 5, "rate": null}],
            "rules": [{"name": "r", "activations": events / 2}]});
        Counters::read(json.to_string().as_bytes()).unwrap()
    }

    #[test]
    fn rates_are_those_between_two_gatherings_of_one_run() {
        let earlier = counters(0, 1000, 1000);
        let Interval::Measured(text) = counters(0, 1010, 6000).since(&earlier) else { panic!() };
        let stats = Stats::read(text.as_bytes()).unwrap();
        assert_eq!((Vec::from_iter(stats.rates), stats.rules["r"].firings), (vec![("A".to_owned(), 500.0)], 250.0));
        for restarted in [counters(7, 1010, 6000), counters(0, 10, 6000), counters(0, 1010, 900)] {
            assert_eq!(restarted.since(&earlier), Interval::Restarted);
        }
        for short in [counters(0, 1000, 6000), counters(0, 1010, 1099)] {
            assert_eq!(short.since(&earlier), Interval::TooShort);
        }
    }
}
