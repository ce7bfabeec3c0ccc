//! Times `check --json` on generated rule bases of two sizes, and prints a Markdown table.
//!
//!     cargo bench --bench check
//!
//! Times are the CPU time of the whole process, the least of three runs.

use std::error::Error;
use std::fs::{self, File};
use std::process::{Command, Stdio};

use serde_json::Value;
use wait4::Wait4;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SIZES: [usize; 2] = [10_000, 100_000];
const TYPES: usize = 50;

/// A name, and the conditions and consequence of the rule with a given number.
type Shape = (&'static str, fn(usize) -> String);

const SHAPES: [Shape; 3] = [
    ("Independent joins over 50 types", |n| join(n, n % TYPES, "System.out.println($a.getKey());")),
    ("All read one type, which one rule modifies", |n| {
        join(n, 0, if n == 0 { "modify($a) { setValue(0) }" } else { "" })
    }),
    ("All modify one type and insert a guarded alarm", |n| {
        join(n, 0, "modify($a) { setValue(0) } insert(new Alarm($a.getKey()));")
            .replace("then", "  not Alarm(key == $a.key)\nthen")
    }),
];

fn join(number: usize, first: usize, consequence: &str) -> String {
    let second = number / TYPES % TYPES;
    format!(
        "when\n  $a : T{first}(value > {number})\n  T{second}(key == $a.key, this after[0s,5s] $a)\nthen\n  {consequence}"
    )
}

fn main() -> Result<()> {
    println!("| Rules | Handlers of 10,000 | 10,000 rules, s | 100,000 rules, s | Ratio | 100,000 rules, MB |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (name, rule) in SHAPES {
        let ((small, _, handlers), (large, memory_mb, _)) = (measure(rule, SIZES[0])?, measure(rule, SIZES[1])?);
        println!("| {name} | {handlers} | {small:.2} | {large:.2} | {:.1} | {memory_mb} |", large / small);
    }
    Ok(())
}

/// Seconds, megabytes, and the number of handlers found.
fn measure(rule: fn(usize) -> String, count: usize) -> Result<(f64, u64, usize)> {
    let folder = tempfile::tempdir()?;
    let types = (0..TYPES).map(|n| format!("declare T{n} @role(event) @expires(1m) key : int  value : int end\n"));
    let rules = (0..count).map(|number| format!("rule \"r{number}\"\n{}\nend\n", rule(number)));
    let text: String = types.chain(["declare Alarm key : int end\n".to_owned()]).chain(rules).collect();
    fs::write(folder.path().join("rules.drl"), text)?;
    let report = folder.path().join("report");
    let (mut seconds, mut memory_mb) = (f64::INFINITY, 0);
    for _ in 0..3 {
        let mut check = Command::new(env!("CARGO_BIN_EXE_cep-planner"));
        check.arg("check").arg(folder.path()).arg("--json").stdout(File::create(&report)?).stderr(Stdio::null());
        let run = check.spawn()?.wait4()?;
        if !run.status.success() {
            return Err("check failed".into());
        }
        seconds = seconds.min((run.rusage.utime + run.rusage.stime).as_secs_f64());
        memory_mb = run.rusage.maxrss >> 20;
    }
    let report: Value = serde_json::from_slice(&fs::read(report)?)?;
    Ok((seconds, memory_mb, report["handlers"].as_array().map_or(0, Vec::len)))
}
