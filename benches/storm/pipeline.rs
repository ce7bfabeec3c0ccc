//! The whole pipeline on JSON events with 10,000 keys, beside what a user would write.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::events;
use crate::lab::{Lab, Plan, Run, repeat, spread};

/// Of the 240 vehicles of `fleet`, and for so many seconds.
const FLEETS: u64 = 42;
const SECONDS: u64 = 5;
/// Two JVMs compile the same code differently, by several per cent that no number of rounds evens out.
const FORKS: usize = 3;

pub fn pipeline() {
    for name in ["fleet", "alarms"].into_iter().filter(|name| crate::is_wanted(name)) {
        let lab = Lab::example(name);
        let mut data = lab.data();
        if name == "fleet" {
            events::write_fleets(FLEETS, SECONDS, &lab.beside("events"));
            let stream = &mut data["streams"][0];
            stream["rate"] = json!(stream["rate"].as_f64().unwrap() * FLEETS as f64);
            stream["distinct"]["vehicle"] = json!(240 * FLEETS);
        }
        let mut plan = |machines: usize, partitions: Option<usize>| {
            for stream in data["streams"].as_array_mut().unwrap() {
                partitions.inspect(|count| stream["partitions"] = json!(count));
                stream["files"] = json!([format!("{}-*", stream["name"].as_str().unwrap())]);
            }
            lab.set_data(&data);
            lab.plan(&format!("--machines {machines}"))
        };
        // With partitions a plan may leave a machine to the readers and the sink; without, each has a shard.
        let [sharded, one, eight, many] =
            [(8, None), (1, Some(8)), (8, Some(8)), (32, Some(32))].map(|(machines, parts)| plan(machines, parts));
        [8, 32]
            .into_iter()
            .for_each(|files| events::partition(&lab.beside("events"), files, &lab.beside(&folder(files))));
        let ours = |engine, plan: &Plan| lab.on(engine, plan, &format!("--readers {}", readers(plan).len()));
        let setups: [(usize, &dyn Fn() -> Run); 9] = [
            (8, &|| lab.alone("baseline", &one)),
            (8, &|| lab.alone("bare", &one)),
            (8, &|| lab.alone("keyed", &one)),
            (8, &|| ours("storm", &one)),
            (8, &|| ours("storm", &eight)),
            (8, &|| ours("flink", &eight)),
            (32, &|| ours("storm", &many)),
            (8, &|| ours("storm", &sharded)),
            (8, &|| ours("flink", &sharded)),
        ];
        let mut runs = setups.map(|_| Vec::new());
        for _ in 0..FORKS {
            lab.restart();
            let rounds = repeat(&setups, |(files, run)| {
                lab.use_events(&folder(*files));
                run()
            });
            runs.iter_mut().zip(rounds).for_each(|(all, more)| all.extend(more));
        }
        let [baseline, bare, keyed, alone, storm, flink, wide, storm_shards, flink_shards] = &runs;

        let (all, rules) = (|run: &Run| run.cpu, |run: &Run| run.bolts("cpu_seconds").fold(0.0, f64::max));
        println!("| `{name}`, {} events | Measured |\n|---|--:|", alone[0].figure("events"));
        let row = |what: &str, over: &[Run], under: &[Run], figure: &dyn Fn(&Run) -> f64| {
            println!(
                "| {what} | {} |",
                spread(over.iter().zip(under).map(|(over, under)| over.cpu / figure(under)), 2)
            );
        };
        row("The baseline, µs an event", baseline, alone, &|run| run.figure("events") / 1e6);
        row("The baseline over the busiest of 8 machines", baseline, storm, &|run| busiest(&eight, run));
        row("The same on Flink", baseline, flink, &|run| busiest(&eight, run));
        row("The same of 32 machines", baseline, wide, &|run| busiest(&many, run));
        row("The baseline over the busiest of 8 rules tasks", baseline, storm_shards, &rules);
        row("The same on Flink", baseline, flink_shards, &rules);
        row("The bare loop over the busiest of 8 rules tasks", bare, storm_shards, &rules);
        row("Ours on one machine over the baseline", alone, baseline, &all);
        row("Ours on 8 machines on Flink over the hand-written job", flink, keyed, &all);
        println!("\n| µs an event | Readers | Rules tasks | Sink | The engine |\n|---|--:|--:|--:|--:|");
        for (what, runs) in [("1 machine", alone), ("8", storm), ("8 on Flink", flink), ("32", wide)] {
            let part = |part: usize| spread(runs.iter().map(|run| parts(run)[part] / run.figure("events") * 1e6), 2);
            println!("| {what} | {} |", [0, 1, 2, 3].map(part).join(" | "));
        }
        println!("\n{} detections.\n", alone[0].figure("detections"));
    }
}

fn folder(files: usize) -> String {
    format!("events-{files}")
}

fn readers(plan: &Plan) -> Vec<Value> {
    plan.json()["throughput"]["readers"].as_array().unwrap().clone()
}

/// The CPU time of the readers, the rules tasks, the sink, and all other threads.
fn parts(run: &Run) -> [f64; 4] {
    let [readers, rules] = ["readers", "bolts"].map(|kind| run.each(kind, "cpu_seconds").sum::<f64>());
    let sink = run.figure("sink_cpu_seconds");
    [readers, rules, sink, run.cpu - readers - rules - sink]
}

/// Each task counts on the machine that the plan gives it, and the engine's own threads on all alike.
fn busiest(plan: &Plan, run: &Run) -> f64 {
    let (sink, readers) = (plan.json()["throughput"]["sink"]["machine"].clone(), readers(plan));
    let mut machines = BTreeMap::from([(sink.to_string(), run.figure("sink_cpu_seconds"))]);
    for task in run.tasks("readers").chain(run.tasks("bolts")) {
        let index = task["name"].as_str().unwrap().strip_prefix("reader ").map(|index| index.parse::<usize>().unwrap());
        let machine = &index.map_or(task, |index| &readers[index])["machine"];
        *machines.entry(machine.to_string()).or_default() += task["cpu_seconds"].as_f64().unwrap();
    }
    machines.values().copied().fold(0.0, f64::max) + parts(run)[3] / machines.len() as f64
}
