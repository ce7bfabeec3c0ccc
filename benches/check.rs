//! Times `check --json` on generated rule bases of two sizes, and prints a Markdown table.
//!
//!     cargo bench --bench check
//!
//! Times are the CPU time of the whole process, the least of three runs.

#[path = "../tests/common/mod.rs"]
mod common;

use std::fs::File;
use std::process::Stdio;

use common::{Project, list, planner, read_json};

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

fn main() {
    println!("| Rules | Handlers of 10,000 | 10,000 rules, s | 100,000 rules, s | Ratio | 100,000 rules, MB |");
    println!("|---|--:|--:|--:|--:|--:|");
    for (name, rule) in SHAPES {
        let ((small, _, handlers), (large, memory_mb, _)) = (measure(rule, SIZES[0]), measure(rule, SIZES[1]));
        println!("| {name} | {handlers} | {small:.2} | {large:.2} | {:.1} | {memory_mb} |", large / small);
    }
}

/// Seconds, megabytes, and the number of handlers found.
fn measure(rule: fn(usize) -> String, count: usize) -> (f64, u64, usize) {
    let types = (0..TYPES).map(|n| format!("declare T{n} @role(event) @expires(1m) key : int  value : int end\n"));
    let rules = (0..count).map(|number| format!("rule \"r{number}\"\n{}\nend\n", rule(number)));
    let text: String = types.chain(["declare Alarm key : int end\n".to_owned()]).chain(rules).collect();
    let project = Project::of(&[("rules.drl", &text)]);
    let (report, mut seconds, mut memory_mb) = (project.beside("report"), f64::INFINITY, 0);
    for _ in 0..3 {
        let mut check = planner();
        check.args(["check", "--json"]).arg(project.path("")).stderr(Stdio::null());
        let (code, cpu, bytes) = common::measure(check.stdout(File::create(&report).unwrap()));
        assert_eq!(code, Some(0), "check failed");
        (seconds, memory_mb) = (seconds.min(cpu), bytes >> 20);
    }
    (seconds, memory_mb, list(&read_json(report)["handlers"]).len())
}
