//! A handler that the planner calls bounded must forget: without the early events, it soon reports the same again.

use cep_planner::analyse::Analysis;
use cep_planner::project::Project;
use serde_json::{Value, json};

use crate::common::write_file;
use crate::differential::{motif_of, setting};
use crate::random::{self, Chance};
use crate::runner::{Case, Detections, Runner};

/// The events up to this stamp are left out.
const CUT: i64 = 10_000;

/// Standing facts stay, and each other event becomes an `@clock` record, so that late ones keep their stamps.
fn without_early_events(source: &str) -> String {
    let mut stamp = 0;
    let line = |line: &str| {
        let event: Value = serde_json::from_str(line).unwrap();
        stamp = event["ts"].as_i64().unwrap_or(i64::MAX).max(stamp);
        let is_kept = stamp > CUT || event["@stream"] == "Latest";
        format!("{}\n", if is_kept { event } else { json!({"@clock": stamp}) })
    };
    source.lines().map(line).collect()
}

/// Those of one engine; `None` if Drools throws.
fn detections(runner: &mut Runner, case: &Case) -> Option<Detections> {
    runner.run(case, &[]).error.is_none().then(|| case.detections("single"))
}

#[test]
fn bounded_handlers_of_random_bases_forget_within_their_history() {
    let (first, mut runner) = (setting("FIRST_SEED", 0), Runner::start());
    let (mut handlers, mut compared, mut needed_a_past, mut failures) = (0, 0, 0, Vec::new());
    for seed in first..first + setting("BASES", 14) {
        let files = random::project(&mut Chance::new(seed), motif_of(seed));
        let project = Project::read(&files);
        let analysis = Analysis::of(&project);
        let case = Case::new(&files, &project, &analysis, &vec![0; analysis.handlers.len()]);
        let whole = detections(&mut runner, &case);
        for (path, bytes) in files.iter().filter(|(path, _)| path.starts_with("events/source")) {
            write_file(&case.folder.path().join(path), without_early_events(str::from_utf8(bytes).unwrap()));
        }
        let (Some(whole), Some(cut)) = (whole, detections(&mut runner, &case)) else { continue };
        for (handler, recovery) in analysis.handlers.iter().zip(&analysis.recovery) {
            let Ok(history) = recovery.history else { continue };
            handlers += 1;
            for name in handler.rules.iter().map(|rule| &analysis.rules[rule.0].name) {
                let after = |time: i64| {
                    [&whole, &cut]
                        .map(|run| run.get(name).into_iter().flatten().filter(|own| own.0 > time).collect::<Vec<_>>())
                };
                let ([all, rest], [at_once, unwarmed]) =
                    (after(CUT + history.steps as i64 * history.millis), after(CUT));
                compared += all.len();
                needed_a_past += usize::from(at_once != unwarmed);
                if all != rest {
                    let odd = all.iter().find(|own| !rest.contains(own)).or(rest.iter().find(|own| !all.contains(own)));
                    let rule = &analysis.rules[analysis.rule_named(name).unwrap().0];
                    let text = &project.sources.file(rule.span.file).text[rule.span.start..];
                    failures
                        .push(format!("seed {seed}, {history:?}: {}\n{odd:?}", text.split("\nend").next().unwrap()));
                }
            }
        }
    }
    println!("{handlers} bounded handlers, {compared} detections; {needed_a_past} rules would differ without a replay");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(needed_a_past > 0 && compared > 2 * handlers, "the bases test too little");
}
