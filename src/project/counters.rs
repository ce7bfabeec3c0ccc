//! The counters in a running topology's statistics. They only grow, so a change of rates shows in their difference.

use std::collections::BTreeMap;

use serde_json::json;

use super::json::JsonFile;
use super::stats_file::StatsFile;

/// Rates from fewer events than this are mostly chance.
const FEWEST_EVENTS: u64 = 100;

/// A `stats.json` in which every stream has its count of events.
pub struct Counters(StatsFile);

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
        let file: StatsFile = super::read_alone(bytes, JsonFile::deserialize_file)?;
        let is_counted = file.streams.iter().flatten().all(|stream| stream.events.is_some());
        if is_counted { Ok(Self(file)) } else { Err("has a stream without `events`".to_owned()) }
    }

    pub fn since(&self, earlier: &Self) -> Interval {
        difference(&self.0, &earlier.0).unwrap_or(Interval::Restarted)
    }
}

/// Nothing if the two are of different runs.
fn difference(now: &StatsFile, earlier: &StatsFile) -> Option<Interval> {
    // Before its first event a run may not know its start.
    let is_same_run = (now.start == earlier.start || earlier.seconds == 0.0) && now.seconds >= earlier.seconds;
    let seconds = is_same_run.then_some(now.seconds - earlier.seconds)?;
    let (mut streams, mut rules, mut all_events) = (Vec::new(), Vec::new(), 0_u64);
    let before: BTreeMap<_, _> = earlier.streams.iter().flatten().map(|one| (&one.name, one.events)).collect();
    for stream in now.streams.iter().flatten() {
        let events = stream.events?.checked_sub(before.get(&stream.name).copied().flatten().unwrap_or(0))?;
        all_events = all_events.saturating_add(events);
        let rate = stream.rate.map(|_| events as f64 / seconds);
        streams.push(json!({"name": stream.name, "events": events, "rate": rate}));
    }
    let before: BTreeMap<_, _> = earlier.rules.iter().flatten().map(|one| (&one.name, one.activations)).collect();
    for rule in now.rules.iter().flatten() {
        let activations = rule.activations.checked_sub(*before.get(&rule.name).unwrap_or(&0))?;
        rules.push(json!({"name": rule.name, "activations": activations, "p95_us": rule.p95_us.map(|us| us.0)}));
    }
    let file =
        json!({"format": now.format, "start": now.start, "seconds": seconds, "streams": streams, "rules": rules});
    let is_short = seconds <= 0.0 || all_events < FEWEST_EVENTS;
    Some(if is_short { Interval::TooShort } else { Interval::Measured(format!("{file:#}\n")) })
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
