//! `stats.json`: what a run of the bundle measured. Only the parts that replace estimates are read.

use std::collections::BTreeMap;

use super::json::{self, Amount, JsonFile};
use super::shares::Shares;
use super::stats_file::StatsFile;
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Sources};

/// The same ceiling as for the numbers in `data.json`; it keeps every cost finite.
const LARGEST: f64 = 1e12;

/// Two figures differ if one is this many times the other.
const NOTABLE: f64 = 1.25;
const MOST_DIFFERENCES: usize = 10;

#[derive(Clone, Debug, Default)]
pub struct Stats {
    /// Events a second, by stream.
    pub rates: BTreeMap<String, f64>,
    /// By stream, for those whose values were measured.
    pub shares: BTreeMap<String, Shares>,
    pub rules: BTreeMap<String, Measured>,
    /// From a profile: the seconds that an event costs a core before any rule sees it.
    pub delivery: Option<f64>,
    /// From a profile, by handler: the most facts of its own making that it held.
    pub facts: BTreeMap<String, f64>,
    /// By machine, as shares of a core: what the run's plan predicted, and what the run measured.
    pub loads: BTreeMap<String, (f64, f64)>,
    /// The seconds that an event costs a reader.
    pub reading: Option<f64>,
    /// The share of a core that the sink took.
    pub sink: Option<f64>,
    /// Empty for a profile, which knows more.
    pub machines: Vec<MeasuredMachine>,
    /// Why the run ended early, if it did.
    pub failure: Option<String>,
}

#[derive(Clone, Copy, Debug)]
pub struct Measured {
    /// Activations a second.
    pub firings: f64,
    /// The 95th percentile of the seconds that one takes.
    pub p95: Option<f64>,
    /// From a profile: the share of a core that its matching and its firings take.
    pub cpu: Option<f64>,
}

/// The rules tasks of one machine in a run.
#[derive(Clone, Debug)]
pub struct MeasuredMachine {
    pub name: String,
    /// The cores that they took together.
    pub load: f64,
    /// The events a second that reached them.
    pub rate: f64,
    pub rules: Vec<String>,
}

impl Stats {
    /// The error completes a sentence that starts with the file's name.
    pub fn read(bytes: &[u8]) -> Result<Self, String> {
        super::read_alone(bytes, Self::parse)
    }

    #[inline(never)] // So that the page can fetch it later.
    pub(super) fn parse(sources: &Sources, file: FileId, out: &mut Vec<Diagnostic>) -> Option<Self> {
        let stats = Self::of(StatsFile::deserialize_file(sources, file, out)?).map_err(|(key, index, message)| {
            let error = Diagnostic::error("stats", json::place(sources, file, key, index), message);
            out.push(error.help("take it from a run again, or remove it"));
        });
        stats.ok()
    }

    /// The error is a key, an index into its list, and what is wrong there.
    fn of(file: StatsFile) -> Result<Self, (&'static str, Option<usize>, String)> {
        if file.seconds <= 0.0 {
            return Err(("seconds", None, "this run covers no time, so it measures no rates".to_owned()));
        }
        let seconds = |Amount(micros): Amount| micros / 1e6;
        let mut stats = Self { failure: file.failure, delivery: file.delivery_us.map(seconds), ..Self::default() };
        for (index, stream) in file.streams.into_iter().flatten().enumerate() {
            let shares = Shares {
                values: stream.shares.into_iter().flatten().map(|(field, values)| (field, numbers(values))).collect(),
                distinct: numbers(stream.distinct.unwrap_or_default()),
                quantiles: stream.quantiles.unwrap_or_default(),
                quantiles_by: stream.quantiles_by.unwrap_or_default(),
            };
            if !shares.has_rising_quantiles() {
                return Err(("streams", Some(index), format!("`{}` has quantiles that do not rise", stream.name)));
            }
            if shares != Shares::new() {
                stats.shares.insert(stream.name.clone(), shares);
            }
            stats.rates.extend(stream.rate.map(|rate| (stream.name, rate.0)));
        }
        for (index, rule) in file.rules.into_iter().flatten().enumerate() {
            let firings = rule.activations as f64 / file.seconds;
            if firings > LARGEST {
                return Err(("rules", Some(index), format!("`{}` fires more than 1e12 times a second", rule.name)));
            }
            let (p95, cpu) = (rule.p95_us.map(seconds), rule.cpu.map(|cpu| cpu.0));
            stats.rules.insert(rule.name, Measured { firings, p95, cpu });
        }
        stats.facts.extend(file.handlers.into_iter().flatten().map(|handler| (handler.name, handler.facts.0)));
        let per_second = |Amount(amount): Amount| (amount / file.seconds).min(LARGEST);
        let readers = file.readers.iter().flatten().filter_map(|task| Some((task.cpu_seconds?.0, task.events?)));
        let (cpu, events) = readers.fold((0.0, 0.0), |sum, task| (sum.0 + task.0, sum.1 + task.1));
        let is_run = stats.delivery.is_none();
        stats.reading = file.reading_us.map(seconds).or((is_run && cpu > 0.0 && events >= 1.0).then(|| cpu / events));
        stats.sink = file.sink_cpu_seconds.map(per_second);
        for machine in file.machines.into_iter().flatten() {
            if let Some((cpu, events)) =
                machine.cpu_seconds.zip(machine.events).filter(|(cpu, _)| is_run && cpu.0 > 0.0)
            {
                stats.machines.push(MeasuredMachine {
                    name: machine.name.clone(),
                    load: per_second(cpu),
                    rate: per_second(Amount(events.max(0.0))),
                    rules: machine.rules.into_iter().flatten().map(|rule| rule.name).collect(),
                });
            }
            stats.loads.extend(machine.predicted_load.zip(machine.load).map(|loads| (machine.name, loads)));
        }
        Ok(stats)
    }

    /// Notes on where the run differs from the `declared` rates, and from its own plan's loads.
    pub fn differences<'a>(&self, declared: impl Iterator<Item = (&'a str, f64)>) -> Vec<Diagnostic> {
        let rates = declared.filter_map(|(name, rate)| Some((name, rate, *self.rates.get(name)?)));
        let loads = self.loads.iter().map(|(name, &(predicted, load))| (&**name, predicted * 100.0, load * 100.0));
        let rates = list_differences(rates, "declared").map(|list| format!("events a second differ: {list}"));
        let loads = list_differences(loads, "predicted")
            .map(|list| format!("the run's loads differ from its plan's, in percent of a core: {list}"));
        rates.into_iter().chain(loads).map(|message| Diagnostic::note("stats", None, message)).collect()
    }
}

fn numbers<const LEAST: u64, const MOST: u64>(amounts: BTreeMap<String, Amount<LEAST, MOST>>) -> BTreeMap<String, f64> {
    amounts.into_iter().map(|(key, amount)| (key, amount.0)).collect()
}

/// Whether an expected and a measured figure are far enough apart to tell the user.
pub fn differ(one: f64, other: f64) -> bool {
    one.max(other) > one.min(other) * NOTABLE
}

/// From names with an expected and a measured figure, the largest difference first.
fn list_differences<'a>(figures: impl Iterator<Item = (&'a str, f64, f64)>, how: &str) -> Option<String> {
    let mut far: Vec<_> = figures.filter(|(_, a, b)| differ(*a, *b)).collect();
    far.sort_by(|a, b| (b.1 - b.2).abs().total_cmp(&(a.1 - a.2).abs()));
    let short = |figure: f64| format!("{figure:.1e}").parse().unwrap_or(figure);
    let shown = far.iter().take(MOST_DIFFERENCES);
    let mut items: Vec<String> = shown
        .map(|&(name, expected, measured)| format!("`{name}`: {} {how}, {} measured", short(expected), short(measured)))
        .collect();
    if far.len() > MOST_DIFFERENCES {
        items.push(format!("and {} more", far.len() - MOST_DIFFERENCES));
    }
    (!items.is_empty()).then(|| items.join("; "))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_byte_order_mark_is_followed() {
        let text = "\u{feff}{\"seconds\": 1, \"streams\": [{\"name\": \"Öl\", \"rate\": 3}]}";
        for bytes in [text.as_bytes().to_vec(), text.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
            assert_eq!(Stats::read(&bytes).unwrap().rates["Öl"], 3.0);
        }
    }

    #[test]
    fn only_notable_differences_are_listed_and_the_largest_first() {
        let text = r#"{"seconds": 10,
            "streams": [{"name": "a", "rate": 0.012345}, {"name": "b", "rate": 101}, {"name": "c", "rate": 251.3}],
            "machines": [{"name": "m1", "predicted_load": 0.02, "load": 0.5}, {"name": "m2", "predicted_load": null}]}"#;
        let notes =
            Stats::read(text.as_bytes()).unwrap().differences([("a", 0.0), ("b", 100.0), ("c", 1.0)].into_iter());
        assert_eq!(
            notes.iter().map(|note| &note.message).collect::<Vec<_>>(),
            [
                "events a second differ: `c`: 1 declared, 250 measured; `a`: 0 declared, 0.012 measured",
                "the run's loads differ from its plan's, in percent of a core: `m1`: 2 predicted, 50 measured"
            ]
        );
    }
}
