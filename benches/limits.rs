//! Measures how soon a project past a limit is refused, and how time and memory grow below the limits.
//!
//!     cargo bench --bench limits
//!
//! Times are the CPU time of the whole process, the least of three runs.

#[path = "../tests/common/mod.rs"]
mod common;

use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use cep_planner::project::limits::{
    LARGEST_PROJECT, LARGEST_TEXT, LONGEST_LINE, MOST_FILES, MOST_HANDLERS, MOST_JSON_VALUES, MOST_MACHINES,
    MOST_RULES, MOST_STREAMS,
};
use zip::write::SimpleFileOptions;

/// Fills a folder, and gives the project's path. Files are written piece by piece: a child's peak memory is never
/// reported as less than its parent's.
type Make = fn(&Path, usize) -> PathBuf;

/// A name, the words that the refusal must have, and the project.
const REFUSALS: [(&str, &str, Make); 13] = [
    ("A rule file of 129 MB", "can have 128 MB", |folder, _| {
        File::create(folder.join("a.drl")).unwrap().set_len(LARGEST_TEXT + 1).unwrap();
        folder.to_owned()
    }),
    ("100,001 files", "more than 100000 files", |folder, _| {
        files(folder, MOST_FILES + 1, |n| format!("{n}.drl"), rule)
    }),
    ("A line of 5 MB", "this line has", |folder, _| {
        write(folder, "a.drl", ["", ""], LONGEST_LINE as usize + 1, |_| "x".into())
    }),
    ("1,000,001 rules", "1000000 rules", |folder, _| write(folder, "a.drl", ["", ""], MOST_RULES + 1, rule)),
    ("100,001 streams", "entries of `streams`", |folder, _| {
        list(folder, "data.json", "streams", MOST_STREAMS + 1, stream)
    }),
    ("10,001 machines", "entries of `machines`", |folder, _| {
        list(folder, "cluster.json", "machines", MOST_MACHINES + 1, machine)
    }),
    ("100,001 handlers", "entries of `handlers`", |folder, _| {
        list(folder, "cluster.json", "handlers", MOST_HANDLERS + 1, handler)
    }),
    ("10,000,001 JSON values", "values in a JSON", |folder, _| {
        list(folder, "data.json", "x", MOST_JSON_VALUES, |_| "0,".into())
    }),
    ("JSON nested a million levels", "nested more", |folder, _| {
        write(folder, "data.json", ["", ""], 1_000_000, |_| "[".into())
    }),
    ("A zip that unpacks to 513 MB", "unpacks to more", |folder, _| zip(folder, 1, LARGEST_PROJECT + 1)),
    ("The same, stating 1 byte", "not the size", |folder, _| {
        let path = zip(folder, 1, LARGEST_PROJECT + 1);
        let mut bytes = fs::read(&path).unwrap();
        let entry = bytes.windows(4).rposition(|start| start == b"PK\x01\x02").unwrap();
        bytes[entry + 24..][..4].copy_from_slice(&1_u32.to_le_bytes());
        fs::write(&path, bytes).unwrap();
        path
    }),
    ("A file of 10 GB that is no zip", "no zip", |folder, _| {
        File::create(folder.join("a.zip")).unwrap().set_len(10 << 30).unwrap();
        folder.join("a.zip")
    }),
    // Last of all, since making it raises this process's own peak.
    ("A zip of 100,001 files", "more than 100000 files", |folder, _| zip(folder, MOST_FILES + 1, 0)),
];

const CHECK: &[&str] = &["check", "--json"];
const BUNDLE: &[&str] = &["bundle", "--strategy", "round-robin", "--out", "bundle.zip"];

/// A name, the command, the smaller size, and the project of a given size.
const GROWTH: [(&str, &[&str], usize, Make); 8] = [
    ("Streams, on one line", BUNDLE, 10_000, |folder, count| list(folder, "data.json", "streams", count, stream)),
    ("Unknown keys, on one line", CHECK, 10_000, |folder, count| {
        write(folder, "data.json", ["{", "}"], count, |n| format!("\"_é{n}\": 1,"))
    }),
    ("Rules, on one line", BUNDLE, 10_000, |folder, count| {
        write(folder, "a.drl", ["", ""], count, |n| format!("rule r{n} when Long() then end "))
    }),
    ("Rule files, each listed in a base", CHECK, 5000, |folder, count| {
        write(folder, "data.json", [r#"{"bases": [{"name": "b", "files": ["#, "]}]}"], count, |n| {
            format!("\"{n}.drl\",")
        });
        files(folder, count, |n| format!("{n}.drl"), rule)
    }),
    ("Java sources", CHECK, 5000, |folder, count| {
        files(folder, count, |n| format!("C{n}.java"), |n| format!("import org.drools.FactHandle; class C{n} {{}}"))
    }),
    ("Handlers, with a rule each", CHECK, 10_000, |folder, count| {
        write(folder, "a.drl", ["", ""], count, rule);
        list(folder, "cluster.json", "handlers", count, handler)
    }),
    ("Machines, with a rule each", BUNDLE, 1000, |folder, count| {
        write(folder, "a.drl", ["", ""], count, rule);
        list(folder, "cluster.json", "machines", count, machine)
    }),
    ("Rules in `stats.json`", CHECK, 50_000, |folder, count| {
        let ends = [r#"{"seconds": 1, "rules": ["#, "]}"];
        write(folder, "stats.json", ends, count, |n| format!(r#"{{"name": "r{n}", "activations": 1}},"#))
    }),
];

fn rule(number: usize) -> String {
    format!("Rule {number} when s0 > 1 then x\n")
}

fn stream(number: usize) -> String {
    format!(r#"{{"name": "s{number}", "kind": "latest", "rate": 1, "fields": {{"value": "double"}}}},"#)
}

fn machine(number: usize) -> String {
    format!("\"m{number}\",")
}

fn handler(number: usize) -> String {
    format!(r#"{{"name": "h{number}", "rules": ["Rule {number}"]}},"#)
}

fn write(folder: &Path, name: &str, [start, end]: [&str; 2], count: usize, part: fn(usize) -> String) -> PathBuf {
    let mut file = BufWriter::new(File::create(folder.join(name)).unwrap());
    let parts = [start.to_owned()].into_iter().chain((0..count).map(part)).chain([end.to_owned()]);
    parts.for_each(|part| file.write_all(part.as_bytes()).unwrap());
    folder.to_owned()
}

fn list(folder: &Path, name: &str, key: &str, count: usize, entry: fn(usize) -> String) -> PathBuf {
    write(folder, name, [&format!("{{\"{key}\": ["), "]}"], count, entry)
}

fn files(folder: &Path, count: usize, name: fn(usize) -> String, text: fn(usize) -> String) -> PathBuf {
    (0..count).for_each(|number| fs::write(folder.join(name(number)), text(number)).unwrap());
    folder.to_owned()
}

/// Of so many jars, each of so many zeros.
fn zip(folder: &Path, count: usize, size: u64) -> PathBuf {
    let mut zip = zip::ZipWriter::new(BufWriter::new(File::create(folder.join("a.zip")).unwrap()));
    for number in 0..count {
        zip.start_file(format!("lib/{number}.jar"), SimpleFileOptions::default()).unwrap();
        io::copy(&mut io::repeat(0).take(size), &mut zip).unwrap();
    }
    zip.finish().unwrap();
    folder.join("a.zip")
}

fn main() {
    println!("| Ten times as many | Command | Count | s | Ratio | MB | Ratio |\n|---|---|--:|--:|--:|--:|--:|");
    for (name, call, count, make) in GROWTH {
        let [small, (seconds, memory_mb)] = [count, 10 * count].map(|count| measure(make, count, call, None));
        let (command, time, memory) = (call[0], seconds / small.0, memory_mb / small.1);
        println!("| {name} | `{command}` | {} | {seconds:.2} | {time:.1} | {memory_mb:.0} | {memory:.1} |", 10 * count);
    }
    println!("\n| Refused | s | MB |\n|---|--:|--:|");
    for (name, reason, make) in REFUSALS {
        let (seconds, memory_mb) = measure(make, 0, &["check"], Some(reason));
        println!("| {name} | {seconds:.2} | {memory_mb:.0} |");
    }
}

/// Seconds and megabytes.
fn measure(make: Make, count: usize, call: &[&str], refusal: Option<&str>) -> (f64, f64) {
    let (folder, outputs) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::write(folder.path().join("a.drl"), rule(1 << 30)).unwrap();
    let (project, messages) = (make(folder.path(), count), outputs.path().join("messages"));
    let once = |_| {
        let mut command = common::planner();
        command.current_dir(outputs.path()).args(call).arg(&project).stdout(Stdio::null());
        let (code, seconds, bytes) = common::measure(command.stderr(File::create(&messages).unwrap()));
        let said = fs::read_to_string(&messages).unwrap();
        assert!(refusal.map_or(code == Some(0), |reason| code == Some(1) && said.contains(reason)), "{said}");
        (seconds, bytes as f64 / f64::from(1 << 20))
    };
    (0..3).map(once).min_by(|one, other| one.0.total_cmp(&other.0)).unwrap()
}
