//! What a session for each key costs: 100,000 live keys in a heap of 2 GB, beside the same rules in one session.

use std::fs;

use serde_json::json;

use crate::common::Project;
use crate::lab::{Lab, repeat, spread};

const KEYS: u64 = 100_000;

const RULES: &str = r#"package pumps;
declare Pressure @role(event) @timestamp(time) @expires(1h) time : long  pump : String  bar : int end
declare Alarm pump : String  count : int end
rule "Drop" when $a : Pressure() Pressure(pump == $a.pump, bar < $a.bar - 3, this after[1ms,10m] $a) then end
rule "Raise" when $a : Pressure(bar > 7) not Alarm(pump == $a.pump) then insert(new Alarm($a.getPump(), 0)); end
rule "Clear" when $alarm : Alarm() $a : Pressure(pump == $alarm.pump, bar == 0) then delete($alarm); delete($a); end
rule "Silent" when $a : Pressure() not Pressure(pump == $a.pump, this after[1ms,30m] $a) then end
"#;

pub fn keys() {
    println!("| Session | Facts at the end | Bolt, µs an event |\n|---|--:|--:|");
    for session in ["continuous", "per_key"] {
        let data = json!({"session": session, "streams": [{"name": "Pressure", "key": "pump", "rate": 1000}]});
        let project = Project::of(&[("rules.drl", RULES), ("data.json", &data.to_string())]);
        let rows =
            (0..3 * KEYS).map(|row| format!("{},p{},{}\n", 1_715_677_200_000 + row, row % KEYS, 1 + row * 7 % 9));
        fs::create_dir_all(project.beside("events")).unwrap();
        fs::write(project.beside("events/Pressure.csv"), format!("time,pump,bar\n{}", rows.collect::<String>()))
            .unwrap();
        let lab = Lab::of(project, "2g");
        let runs = &repeat(&[lab.plan("--machines 1")], |plan| lab.local(plan, ""))[0];
        let each = runs.iter().map(|run| run.bolts("cpu_seconds").sum::<f64>() / run.figure("events") * 1e6);
        println!("| {session} | {} | {} |", runs[0].machines("facts").sum::<f64>(), spread(each, 1));
    }
}
