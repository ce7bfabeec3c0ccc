//! Runs the command line on generated problems, and prints its costs beside reference costs as Markdown.
//!
//!     cargo bench --bench allocation -- [quick|normal|thorough|replan] [INSTANCE-PREFIX…]
//!
//! `problems/instances.py` writes the problems and scores the plans without using the planner. Times are the CPU time
//! of the whole process, so they include reading the rules and writing the plan.

#[path = "../tests/common/mod.rs"]
mod common;

use std::collections::BTreeMap;
use std::process::{Command, Stdio};

use common::{Output, Project, list, measure, planner, read_json, run};
use serde_json::Value;

const OBJECTIVES: [&str; 2] = ["total", "peak"];
const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/problems/instances.py");

struct Instance {
    name: String,
    reference: BTreeMap<String, f64>,
    project: Project,
}

struct Run {
    seconds: f64,
    memory_mb: f64,
    plan: Value,
}

fn main() {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let (modes, prefixes): (Vec<&str>, Vec<&str>) =
        arguments.iter().map(String::as_str).partition(|word| ["quick", "normal", "thorough", "replan"].contains(word));
    let mut instances = Instance::all();
    instances.retain(|instance| prefixes.is_empty() || prefixes.iter().any(|prefix| instance.name.starts_with(prefix)));
    for instance in &instances {
        instance.python("write", "project");
    }
    for mode in if modes.is_empty() { vec!["normal"] } else { modes } {
        println!("\n{mode}\n");
        if mode == "replan" { replan(&instances) } else { costs(&instances, mode) }
    }
}

fn costs(instances: &[Instance], effort: &str) {
    println!("| Instance | Objective | `search` | ÷ best | Greedy ÷ best | Mt-KaHyPar ÷ best | Gap | CPU s | MB |");
    println!("|---|---|--:|--:|--:|--:|--:|--:|--:|");
    // A child's peak memory starts from this process's, so the small instances have to come before the large plans.
    for instance in instances {
        for objective in OBJECTIVES {
            let run = instance.plan("project", "plan.json", &["--objective", objective, "--effort", effort]);
            let cost = instance.score("plan.json", objective, &run);
            let reference = |peer: &str| instance.reference[&format!("{peer}_{objective}")];
            let [ours, greedy, partitioner] =
                [cost, reference("greedy"), reference("mtkahypar")].map(|cost| cost / reference("best"));
            let gap = 100.0 * run.plan["figures"]["gap"].as_f64().expect("the plan has a gap");
            println!(
                "| {} | {objective} | {cost:.1} | {ours:.3} | {greedy:.2} | {partitioner:.2} | {gap:.0}% | {:.2} | {:.0} |",
                instance.name, run.seconds, run.memory_mb
            );
        }
    }
}

/// Plans without the last rules, then adds them, which is 1% more, and lets 2% of the handlers move.
fn replan(instances: &[Instance]) {
    println!("| Instance | Objective | Moves allowed | Moves | Replanned ÷ fresh | CPU s |\n|---|---|--:|--:|--:|--:|");
    for instance in instances {
        let (project, text) = (&instance.project, instance.project.read("rules.drl"));
        for file in ["data.json", "cluster.json"] {
            project.write(&format!("../smaller/{file}"), project.read(file));
        }
        let rules: Vec<&str> = text.split_inclusive('\n').collect();
        project.write("../smaller/rules.drl", rules[..rules.len() * 100 / 101].concat());
        let allowed = (rules.len() / 50).to_string();
        for objective in OBJECTIVES {
            instance.plan("smaller", "earlier.json", &["--objective", objective]);
            let fresh = instance.plan("project", "fresh.json", &["--objective", objective]);
            let flags = ["--objective", objective, "--from", "earlier.json", "--max-moves", &allowed];
            let run = instance.plan("project", "plan.json", &flags);
            let ratio = instance.score("plan.json", objective, &run) / instance.score("fresh.json", objective, &fresh);
            let moves = list(&run.plan["moves"]).len();
            println!("| {} | {objective} | {allowed} | {moves} | {ratio:.3} | {:.2} |", instance.name, run.seconds);
        }
    }
}

impl Instance {
    fn all() -> Vec<Self> {
        let mut rows = include_str!("problems/reference.tsv").lines().map(|line| line.split('\t').collect::<Vec<_>>());
        let header = rows.next().expect("reference.tsv has a header");
        let instance = |row: Vec<&str>| {
            let cell = |column: usize| (header[column].to_owned(), row[column].parse().unwrap());
            Self { name: row[0].to_owned(), reference: (1..row.len()).map(cell).collect(), project: Project::of(&[]) }
        };
        rows.map(instance).collect()
    }

    fn python(&self, verb: &str, path: &str) -> Output {
        run(Command::new("python3").arg(SCRIPT).args([verb, &self.name]).arg(self.project.beside(path))).succeeds()
    }

    fn plan(&self, project: &str, out: &str, flags: &[&str]) -> Run {
        let mut command = planner();
        command.current_dir(self.project.beside("")).args(["plan", project, "--out", out, "--model", "paper"]);
        let (code, seconds, bytes) = measure(command.args(flags).stdout(Stdio::null()).stderr(Stdio::null()));
        assert_eq!(code, Some(0), "{command:?} failed");
        Run { seconds, memory_mb: bytes as f64 / 1e6, plan: read_json(self.project.beside(out)) }
    }

    /// The script's figure for the objective, once it is seen to agree with the plan's own figures.
    fn score(&self, file: &str, objective: &str, run: &Run) -> f64 {
        let scored = self.python("score", file).json();
        for key in ["total", "peak", "replication"] {
            let [own, theirs] = [&run.plan["figures"], &scored].map(|figures| figures[key].as_f64().unwrap());
            assert!((own / theirs - 1.0).abs() <= 1e-9, "{}: the plan says {key} {own}, not {theirs}", self.name);
        }
        scored[objective].as_f64().unwrap()
    }
}
