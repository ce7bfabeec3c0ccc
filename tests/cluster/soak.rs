//! Ten million events through a cluster: `cargo test --test cluster -- --ignored --nocapture soak`.

use std::process::Command;
use std::time::Instant;

use crate::common::{Bundle, Project, run};
use crate::deployed::Endpoint;
use crate::namespace::isolated;
use crate::servers::{NIMBUS, OPEN_BROKER, Servers};
use crate::topics::Topics;

/// "Open at speed" has no constant test on `Reading`, so no filter spares its session any.
const RULES: &str = r#"package soak;

declare Reading @role(event) @timestamp(ts) @expires(5s) ts : long car : int v : int end
declare Door @role(event) @timestamp(ts) @expires(5s) ts : long car : int v : int end

rule "Spike" when Reading(v > 994) then end
rule "Full second" when accumulate(Reading(v > 990) over window:time(1s); $n : count(); $n > 7) then end
rule "Open at speed" when $d : Door(v > 980) Reading(car == $d.car, v > $d.v - 80, this after[0s,2s] $d) then end
rule "Left open" when $d : Door(v > 990) not Door(car == $d.car, v < 300, this after[1ms,3s] $d) then end
rule "Open now" when State(v > 994) then end
"#;

const DATA: &str = r#"{"streams": [{"name": "Reading", "rate": 800}, {"name": "Door", "rate": 100},
  {"name": "State", "kind": "latest", "key": "car", "time": "ts", "rate": 100, "fields": {"ts": "long", "car": "int", "v": "int"}}
]}"#;

const MILLION: i64 = 1_000_000;
const ROUNDS: i64 = 10;

/// What is alive in a worker, in megabytes. The histogram collects the garbage first.
fn live_heap(id: &str) -> f64 {
    let histogram = run(Command::new("jcmd").args([id, "GC.class_histogram"])).succeeds().stdout;
    histogram.split_whitespace().last().unwrap().parse::<f64>().unwrap() / 1_048_576.0
}

#[test]
#[ignore = "takes some minutes"]
fn soak_facts_and_heap_level_off() {
    let project = || Project::of(&[("rules.drl", RULES), ("data.json", DATA), ("cluster.json", r#"{"machines": 2}"#)]);
    isolated(project, "storm", |folder| {
        let bundle = Bundle::at(folder.join("bundle"));
        let servers = Servers::start(folder, &bundle.folder);
        [1, 2].into_iter().for_each(|number| servers.supervisor(number, &bundle.folder, "-XX:+UseSerialGC"));
        let mut topics = Topics::create(&[("events", 4)]);
        Servers::wait_for_port(NIMBUS);
        [1, 2].into_iter().for_each(Servers::wait_for_supervisor);
        let mut deploy = bundle.script();
        deploy.arg("deploy").env("CEP_OUT", folder.join("out")).env("CEP_KAFKA_BOOTSTRAP_SERVERS", OPEN_BROKER);
        // Time stands between the rounds, so that the windows are full when they are measured.
        deploy.envs([("CEP_TOPIC", "events"), ("CEP_START", "0"), ("CEP_IDLE", "never"), ("CEP_READERS", "2")]);
        let endpoint = Endpoint::of(&run(&mut deploy).succeeds());
        endpoint.wait_until("the run", |status| status["state"] == "running");

        let mut rows = Vec::new();
        for round in 1..=ROUNDS {
            let began = Instant::now();
            for ts in (round - 1) * MILLION..round * MILLION {
                let stream = ["Door", "State"].get(ts as usize % 10).unwrap_or(&"Reading");
                let (car, v) = (ts / 10 % 101, ts * 7919 % 997);
                topics.send(
                    "events",
                    ts % 4,
                    format_args!(r#"{{"@stream":"{stream}","ts":{ts},"car":{car},"v":{v}}}"#),
                );
            }
            topics.ask("flush");
            let status = endpoint.wait_until("a million", |status| {
                let mut machines = status["machines"].as_array().unwrap().iter();
                status["events"].as_i64() > Some(round * MILLION - 10)
                    && machines.all(|it| it["events_per_second"] == 0.0)
            });
            let facts: f64 = (0..2).map(|machine| status["machines"][machine]["facts"].as_f64().unwrap()).sum();
            let heaps = [1, 2].map(|number| live_heap(&servers.worker(number).0));
            let (detections, seconds) = (&status["detections"], began.elapsed().as_secs());
            println!("{round} million: {facts} facts, {heaps:.1?} MB alive, {detections} detections, {seconds} s");
            assert_eq!((status["late"].as_u64(), status["rejected"].as_u64()), (Some(0), Some(0)));
            let busiest = (0..2).filter_map(|machine| status["machines"][machine]["events"].as_i64()).max();
            assert!(busiest > Some(round * MILLION * 3 / 4), "most events must reach a session: {busiest:?}");
            rows.push([facts, heaps[0], heaps[1]]);
        }
        // The peaks of the two halves, since a heap swings by 10 MB. A leak of two bytes an event would add as much.
        let (early, late) = rows.split_at(rows.len() / 2);
        let peak = |half: &[[f64; 3]], column: usize| half.iter().map(|row| row[column]).fold(0.0, f64::max);
        let level = (0..3).all(|column| peak(late, column) < peak(early, column) * 1.15);
        assert!(peak(early, 0) > 1000.0 && level, "{rows:?}");
    });
}
