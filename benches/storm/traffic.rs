//! Events with the rates and the values that an example's `data.json` states, for one whose own are only a few.

use std::fs;
use std::path::Path;

use cep_planner::examples;
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::{Map, Value, json};

const START: u64 = 1_715_677_200_000;
/// Six times as long as a request of `gateway` lives, since a run is cheaper until its events expire.
const MILLIS: u64 = 18_000;

pub fn write(example: &str, seed: u64, folder: &Path) {
    let data: Value = serde_json::from_slice(&examples::project(example).unwrap()["data.json"]).unwrap();
    let mut chance = Pcg64::seed_from_u64(seed);
    fs::create_dir_all(folder).unwrap();
    for stream in data["streams"].as_array().unwrap() {
        let count = stream["rate"].as_u64().unwrap() * MILLIS / 1000;
        let lines = (0..count).map(|number| record(stream, START + number * MILLIS / count, &mut chance) + "\n");
        let name = stream["name"].as_str().unwrap();
        fs::write(folder.join(format!("{name}.jsonl")), lines.collect::<String>()).unwrap();
    }
}

fn record(stream: &Value, time: u64, chance: &mut Pcg64) -> String {
    let fields = |kind: &str| stream[kind].as_object().into_iter().flatten();
    let mut record = Map::from_iter([("time".to_owned(), json!(time))]);
    for (field, count) in fields("distinct") {
        record.insert(field.clone(), json!(format!("{field}-{}", chance.random_range(0..count.as_u64().unwrap()))));
    }
    for (field, shares) in fields("shares") {
        let mut rest: f64 = chance.random();
        let reached = shares.as_object().unwrap().iter().take_while(|(_, share)| {
            let is_reached = rest >= 0.0;
            rest -= share.as_f64().unwrap();
            is_reached
        });
        record.insert(field.clone(), reached.last().unwrap().0.parse().unwrap());
    }
    for (field, quantiles) in fields("quantiles") {
        let part = chance.random_range(1..quantiles.as_array().unwrap().len());
        let [from, to] = [part - 1, part].map(|index| quantiles[index].as_u64().unwrap());
        record.insert(field.clone(), json!(chance.random_range(from..to)));
    }
    Value::Object(record).to_string()
}
