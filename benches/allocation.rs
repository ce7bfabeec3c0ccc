//! Runs the command line on generated problems, and prints its costs beside reference costs as Markdown.
//!
//!     cargo bench --bench allocation -- [quick|normal|thorough|replan] [INSTANCE-PREFIX…]
//!
//! `problems/instances.py` writes the problems and scores the plans without using the planner. Times are the CPU time
//! of the whole process, so they include reading the rules and writing the plan.

use std::collections::BTreeMap;
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::Value;
use wait4::Wait4;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const OBJECTIVES: [&str; 2] = ["total", "peak"];
const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/problems/instances.py");

struct Instance {
    name: String,
    reference: BTreeMap<String, f64>,
    scratch: tempfile::TempDir,
}

struct Run {
    seconds: f64,
    memory_mb: f64,
    plan: Value,
}

fn main() -> Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let (modes, prefixes): (Vec<&str>, Vec<&str>) =
        arguments.iter().map(String::as_str).partition(|word| ["quick", "normal", "thorough", "replan"].contains(word));
    let mut instances = Instance::all()?;
    instances.retain(|instance| prefixes.is_empty() || prefixes.iter().any(|prefix| instance.name.starts_with(prefix)));
    for instance in &instances {
        instance.python("write", &instance.path("project"))?;
    }
    for mode in if modes.is_empty() { vec!["normal"] } else { modes } {
        println!("\n{mode}\n");
        if mode == "replan" { replan(&instances)? } else { costs(&instances, mode)? }
    }
    Ok(())
}

fn costs(instances: &[Instance], effort: &str) -> Result<()> {
    println!("| Instance | Objective | `search` | ÷ best | Greedy ÷ best | Mt-KaHyPar ÷ best | Gap | CPU s | MB |");
    println!("|---|---|--:|--:|--:|--:|--:|--:|--:|");
    // A child's peak memory starts from this process's, so the small instances have to come before the large plans.
    for instance in instances {
        for objective in OBJECTIVES {
            let run = instance.plan("project", "plan.json", &["--objective", objective, "--effort", effort])?;
            let cost = instance.score("plan.json", objective, &run)?;
            let reference = |peer: &str| instance.reference[&format!("{peer}_{objective}")];
            let [ours, greedy, partitioner] =
                [cost, reference("greedy"), reference("mtkahypar")].map(|cost| cost / reference("best"));
            let gap = 100.0 * run.plan["figures"]["gap"].as_f64().ok_or("the plan has no gap")?;
            println!(
                "| {} | {objective} | {cost:.1} | {ours:.3} | {greedy:.2} | {partitioner:.2} | {gap:.0}% | {:.2} | {:.0} |",
                instance.name, run.seconds, run.memory_mb
            );
        }
    }
    Ok(())
}

/// Plans without the last rules, then adds them, which is 1% more, and lets 2% of the handlers move.
fn replan(instances: &[Instance]) -> Result<()> {
    println!("| Instance | Objective | Moves allowed | Moves | Replanned ÷ fresh | CPU s |\n|---|---|--:|--:|--:|--:|");
    for instance in instances {
        fs::create_dir_all(instance.path("smaller"))?;
        for file in ["data.json", "cluster.json"] {
            fs::copy(instance.path("project").join(file), instance.path("smaller").join(file))?;
        }
        let text = fs::read_to_string(instance.path("project/rules.drl"))?;
        let rules: Vec<&str> = text.split_inclusive('\n').collect();
        fs::write(instance.path("smaller/rules.drl"), rules[..rules.len() * 100 / 101].concat())?;
        let (allowed, earlier) = ((rules.len() / 50).to_string(), instance.path("earlier.json").display().to_string());
        for objective in OBJECTIVES {
            instance.plan("smaller", "earlier.json", &["--objective", objective])?;
            let fresh = instance.plan("project", "fresh.json", &["--objective", objective])?;
            let flags = ["--objective", objective, "--from", &earlier, "--max-moves", &allowed];
            let run = instance.plan("project", "plan.json", &flags)?;
            let ratio =
                instance.score("plan.json", objective, &run)? / instance.score("fresh.json", objective, &fresh)?;
            let moves = run.plan["moves"].as_array().ok_or("the plan lists no moves")?.len();
            println!("| {} | {objective} | {allowed} | {moves} | {ratio:.3} | {:.2} |", instance.name, run.seconds);
        }
    }
    Ok(())
}

impl Instance {
    fn all() -> Result<Vec<Self>> {
        let mut rows = include_str!("problems/reference.tsv").lines().map(|line| line.split('\t').collect::<Vec<_>>());
        let header = rows.next().ok_or("reference.tsv is empty")?;
        let instance = |row: Vec<&str>| {
            let cells = header.iter().zip(&row).skip(1).map(|(&title, cell)| Ok((title.to_owned(), cell.parse()?)));
            Ok(Self {
                name: row[0].to_owned(),
                reference: cells.collect::<Result<_>>()?,
                scratch: tempfile::tempdir()?,
            })
        };
        rows.map(instance).collect()
    }

    fn path(&self, name: &str) -> PathBuf {
        self.scratch.path().join(name)
    }

    fn python(&self, verb: &str, path: &Path) -> Result<Vec<u8>> {
        let output = Command::new("python3").arg(SCRIPT).args([verb, &self.name]).arg(path).output()?;
        if output.status.success() { Ok(output.stdout) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
    }

    fn plan(&self, project: &str, out: &str, flags: &[&str]) -> Result<Run> {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cep-planner"));
        command
            .arg("plan")
            .arg(self.path(project))
            .arg("--out")
            .arg(self.path(out))
            .args(["--model", "paper"])
            .args(flags);
        let used = command.stdout(Stdio::null()).stderr(Stdio::null()).spawn()?.wait4()?;
        if !used.status.success() {
            return Err(format!("{command:?} failed").into());
        }
        Ok(Run {
            seconds: (used.rusage.utime + used.rusage.stime).as_secs_f64(),
            memory_mb: used.rusage.maxrss as f64 / 1e6,
            plan: serde_json::from_slice(&fs::read(self.path(out))?)?,
        })
    }

    /// The script's figure for the objective, once it is seen to agree with the plan's own figures.
    fn score(&self, file: &str, objective: &str, run: &Run) -> Result<f64> {
        let scored: BTreeMap<String, f64> = serde_json::from_slice(&self.python("score", &self.path(file))?)?;
        for key in ["total", "peak", "replication"] {
            let own = run.plan["figures"][key].as_f64().ok_or("the plan lacks a figure")?;
            if (own / scored[key] - 1.0).abs() > 1e-9 {
                return Err(format!("{}: the plan says {key} {own}, but it scores {}", self.name, scored[key]).into());
            }
        }
        Ok(scored[objective])
    }
}
