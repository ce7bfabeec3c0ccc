//! The parser against Drools' own, on its public rule files; and the whole core against damaged copies of them.

use std::fs;
use std::path::{Path, PathBuf};

use cep_planner::analyse::Analysis;
use cep_planner::project::{Files, Project};
use rand::{RngExt, SeedableRng};
use serde_json::Value;

fn shared_corpus() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared/corpus")
}

fn check(text: &[u8]) -> (Project, Analysis) {
    let project = Project::read(&Files::from([("rules.drl".to_owned(), text.to_vec())]));
    let analysis = Analysis::of(&project);
    (project, analysis)
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[test]
#[ignore = "needs ../shared"]
fn shared_corpus_is_read_as_drools_reads_it() {
    let (mut accepted, mut rejected) = (0, 0);
    for line in fs::read_to_string(shared_corpus().join("expected.jsonl")).unwrap().lines() {
        let expected: Value = serde_json::from_str(line).unwrap();
        let name = expected["file"].as_str().unwrap();
        let (_, analysis) = check(&fs::read(shared_corpus().join(name)).unwrap());
        let errors =
            |code: &str| analysis.diagnostics.iter().filter(|found| found.code == code && found.span.is_some()).count();
        if expected["accepted"] == false {
            // Drools rejects these two only for want of a plug-in.
            assert!(errors("syntax") + errors("unsupported") > 0 || name.contains("traits-"), "{name} was accepted");
            rejected += 1;
            continue;
        }
        accepted += 1;
        assert_eq!(errors("syntax"), 0, "{name}: {:?}", analysis.diagnostics);
        assert_eq!(analysis.rules.len(), list(&expected["rules"]).len(), "{name}");
        let is_query = |class: &Value| list(&expected["queries"]).iter().any(|query| query["name"] == *class);
        for (rule, drools) in analysis.rules.iter().zip(list(&expected["rules"])) {
            assert_eq!(drools["name"], rule.name, "{name}");
            let patterns = list(&drools["patterns"]).iter();
            let reading =
                patterns.filter(|pattern| pattern["source"] == "memory" || pattern["source"] == "entry-point");
            let types = reading.map(|pattern| &pattern["type"]).filter(|class| !is_query(class));
            // Drools gives an OOPath no type.
            if let Some(types) = types.map(Value::as_str).collect::<Option<Vec<_>>>() {
                assert_eq!(rule.own_types, types, "{name}, rule {}", rule.name);
            }
        }
    }
    assert_eq!((accepted, rejected), (350, 21));
}

/// Cuts, copies and inserts pieces at random. Every stage must survive, and every message must have a place.
fn damage(texts: &[String], rounds: usize) {
    const PIECES: [&str; 14] =
        ["(", ")", "\"", "/*", " end ", " then ", "é", "\nRule 1 when ", "++", "->", "<", "\\", "@", " rule "];
    let mut chance = rand_pcg::Pcg64::seed_from_u64(1);
    for text in texts.iter().cycle().take(rounds) {
        let mut text: Vec<char> = text.chars().collect();
        for _ in 0..chance.random_range(1..4) {
            let from = chance.random_range(0..=text.len());
            let to = text.len().min(from + chance.random_range(0..30));
            let piece: Vec<char> = match chance.random_range(0..3) {
                0 => Vec::new(),
                1 => text[from..to].repeat(2),
                _ => PIECES[chance.random_range(0..PIECES.len())].chars().collect(),
            };
            text.splice(from..to, piece);
        }
        let (project, analysis) = check(String::from_iter(text).as_bytes());
        for diagnostic in &analysis.diagnostics {
            assert!(diagnostic.render(&project.sources).contains("--> rules.drl:"), "{diagnostic:?}");
        }
        assert_eq!(analysis.report(&project.sources, &[], None).rules.len(), analysis.rules.len());
    }
}

fn rule_files(folder: &Path) -> Vec<String> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    let rule_files = entries.filter(|entry| entry.path().extension().is_some_and(|extension| extension == "drl"));
    rule_files.map(|entry| String::from_utf8_lossy(&fs::read(entry.path()).unwrap()).into_owned()).collect()
}

#[test]
fn damaged_rules_never_panic() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    damage(&[rule_files(&root.join("tests/split-cases")), rule_files(&root.join("assets/examples"))].concat(), 3000);
}

#[test]
#[ignore = "needs ../shared"]
fn shared_corpus_never_panics_when_damaged() {
    damage(&rule_files(&shared_corpus()), 5000);
}
