//! `fleet`: one type of reading for many signals and vehicles, and the same ten rules for most signals.

use std::fmt::Write;

use rand::RngExt;

use super::{Seed, embedded, files};
use crate::project::Files;

const VEHICLES: u32 = 240;
const SECONDS: u32 = 32;
const START: u64 = 1_715_677_200_000;

/// The first so many signals come every second, and the others every eighth.
const FAST: usize = 8;
/// No rule reads the signals after these.
const WATCHED: usize = 32;

/// Each with its least and its greatest value.
#[rustfmt::skip]
const SIGNALS: [(&str, i32, i32); 40] = [
    ("speed", 0, 130), ("rpm", 600, 4600), ("throttle", 0, 100), ("brake_pressure", 0, 120),
    ("steering_angle", -45, 45), ("acceleration", -8, 4), ("wheel_slip", 0, 30), ("engine_load", 0, 100),
    ("coolant_temperature", 70, 115), ("oil_temperature", 70, 135), ("oil_pressure", 1, 6), ("fuel_level", 0, 100),
    ("fuel_rate", 0, 45), ("fuel_pressure", 250, 1800), ("boost_pressure", 90, 260), ("intake_temperature", 5, 70),
    ("exhaust_temperature", 150, 750), ("soot_load", 0, 100), ("nitrogen_oxides", 0, 900), ("urea_level", 0, 100),
    ("battery_voltage", 22, 29), ("battery_current", -90, 160), ("gearbox_temperature", 50, 125), ("clutch_wear", 0, 100),
    ("brake_temperature", 20, 520), ("air_pressure", 5, 12), ("tyre_pressure", 6, 10), ("tyre_temperature", 10, 95),
    ("axle_load", 2000, 11_500), ("cargo_temperature", -25, 10), ("cabin_temperature", 12, 34), ("outside_temperature", -15, 35),
    ("heading", 0, 360), ("altitude", 0, 1500), ("satellites", 3, 24), ("signal_strength", -115, -50),
    ("washer_level", 0, 100), ("fan_speed", 0, 3000), ("humidity", 10, 100), ("daylight", 0, 100),
];

/// Seconds between a vehicle's readings.
fn period(signal: usize) -> u32 {
    if signal < FAST { 1 } else { 8 }
}

/// The value that so many thousandths of the signal's readings are below.
fn value(signal: usize, thousandths: i32) -> f64 {
    let (_, least, most) = SIGNALS[signal];
    f64::from(1000 * least + thousandths * (most - least)) / 1000.0
}

pub fn project() -> Files {
    let mut project = embedded("fleet");
    for (signal, (name, ..)) in SIGNALS.iter().enumerate().take(WATCHED) {
        project.insert(format!("rules/signals/{name}.drl"), rules(signal).into_bytes());
    }
    project.insert("data.json".to_owned(), data().into_bytes());
    project
}

fn rules(signal: usize) -> String {
    let other = (signal + 1) % WATCHED;
    let limit = |signal, thousandths| format!("{:?}", value(signal, thousandths));
    let blanks = [
        ("{signal}", SIGNALS[signal].0.to_owned()),
        ("{other}", SIGNALS[other].0.to_owned()),
        ("{low}", limit(signal, 4)),
        ("{lowered}", limit(signal, 60)),
        ("{raised}", limit(signal, 920)),
        ("{other_raised}", limit(other, 920)),
        ("{high}", limit(signal, 995)),
        ("{highest}", limit(signal, 998)),
        ("{next}", format!("{}s", period(signal))),
    ];
    blanks.iter().fold(include_str!("signal.drl").to_owned(), |text, (blank, filled)| text.replace(blank, filled))
}

fn data() -> String {
    let rate = |signal| f64::from(VEHICLES / period(signal));
    let all: f64 = (0..SIGNALS.len()).map(rate).sum();
    let by_signal = |entry: &dyn Fn(usize) -> String| {
        let lines = SIGNALS.iter().enumerate().map(|(signal, (name, ..))| format!("\"{name}\": {}", entry(signal)));
        lines.collect::<Vec<_>>().join(",\n        ")
    };
    let shares = by_signal(&|signal| format!("{:.5}", rate(signal) / all));
    let ranges = by_signal(&|signal| format!("{{\"value\": [{}, {}]}}", SIGNALS[signal].1, SIGNALS[signal].2));
    format!(
        r#"{{
  "streams": [
    {{
      "name": "Reading", "type": "fleet.Reading", "rate": {all}, "key": "vehicle",
      "distinct": {{"vehicle": {VEHICLES}}},
      "shares": {{"signal": {{
        {shares}
      }}}},
      "quantiles_by": {{"signal": {{
        {ranges}
      }}}}
    }}
  ]
}}
"#
    )
}

/// The vehicles report in turn, 4 ms apart.
pub fn events(seed: Seed) -> Files {
    let (mut chance, mut table) = (seed.chance(1), String::from("time,vehicle,signal,value\n"));
    for second in 0..SECONDS {
        for vehicle in 0..VEHICLES {
            let time = START + u64::from(1000 * second + 4 * vehicle);
            for (signal, (name, ..)) in SIGNALS.iter().enumerate() {
                if (second + vehicle + signal as u32).is_multiple_of(period(signal)) {
                    let _ =
                        writeln!(table, "{time},V{vehicle:03},{name},{}", value(signal, chance.random_range(0..1000)));
                }
            }
        }
    }
    files([("events/Reading.csv", table)])
}
