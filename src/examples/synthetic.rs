//! The CEP-Wizard paper's experiment, in the paper's own spelling: random thresholds on random streams.

use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::{Seed, files};
use crate::project::Files;

const STREAMS: u32 = 25;
const RULES: u32 = 300;
const MACHINES: u32 = 5;
/// The paper has 20,000; a tenth of that runs in seconds.
const TIME_STAMPS: u32 = 2000;

const README: &str = "# synthetic

The experiment of the CEP-Wizard paper: 25 streams with values uniform in (0, 1) and constant rates drawn from (0, 1),
300 rules of up to four random comparisons, and 5 machines. The rules and the 2,000 seconds of events are generated.
";

/// In thousandths of an event a second.
fn rates() -> Vec<u32> {
    let mut chance = Pcg64::seed_from_u64(1);
    (0..STREAMS).map(|_| chance.random_range(1..1000)).collect()
}

pub fn project() -> Files {
    let mut chance = Pcg64::seed_from_u64(2);
    let mut rules = String::from("// Generated: random thresholds on random streams.\n\n");
    for number in 1..=RULES {
        let mut unused: Vec<u32> = (0..STREAMS).collect();
        let comparisons = (0..chance.random_range(1..=4_u32)).map(|taken| {
            let stream = unused.swap_remove(chance.random_range(0..STREAMS - taken) as usize);
            format!("At{stream} {} 0.{:03}", if chance.random() { '>' } else { '<' }, chance.random_range(1..1000_u32))
        });
        let _ = writeln!(
            rules,
            "Rule {number} when {} then Turn on the alarm",
            comparisons.collect::<Vec<_>>().join(" && ")
        );
    }
    let list = |entry: &dyn Fn(usize, u32) -> String| {
        rates().into_iter().enumerate().map(|(stream, rate)| entry(stream, rate)).collect::<Vec<_>>().join(",\n    ")
    };
    let names = list(&|stream, _| format!(r#"{{"I": "At{stream}"}}"#));
    let input_rates = list(&|stream, rate| format!(r#"{{"At{stream}": "0.{rate:03}"}}"#));
    files([
        ("README.md", README.to_owned()),
        ("rules.drl", rules),
        (
            "data.json",
            format!("{{\n  \"Names\": [\n    {names}\n  ],\n  \"InputRates\": [\n    {input_rates}\n  ]\n}}\n"),
        ),
        ("cluster.json", format!("{{\"NumofMachines\": {MACHINES}, \"NumofStreams\": {STREAMS}}}\n")),
    ])
}

/// A row a second and a column a stream; a stream of rate 0.3 fills three cells in ten, evenly.
pub fn events(seed: Seed) -> Files {
    let (mut chance, rates) = (seed.chance(3), rates());
    let mut table = (0..STREAMS).fold(String::from("time"), |header, stream| format!("{header},At{stream}"));
    for second in 0..TIME_STAMPS {
        let _ = write!(table, "\n{}", 1_700_000_000_000_u64 + 1000 * u64::from(second));
        for rate in &rates {
            table.push(',');
            if (second + 1) * rate / 1000 > second * rate / 1000 {
                let _ = write!(table, "0.{:04}", chance.random_range(1..10_000_u32));
            }
        }
    }
    files([("events/values.csv", table + "\n")])
}
