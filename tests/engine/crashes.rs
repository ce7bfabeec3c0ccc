//! A run whose parts are restarted reports what one engine does, for each handler that `check` does not call inexact.

use cep_planner::analyse::recovery::Way;
use cep_planner::analyse::{Analysis, Handler};
use cep_planner::project::Project;
use serde_json::json;

use crate::differential::{draw, motif_of, setting};
use crate::drivers::SETTINGS;
use crate::runner::Runner;

/// The random bases tie by hand what shares state behind the planner's back.
fn hides_state(handler: &Handler) -> bool {
    !handler.specs.is_empty()
}

#[test]
fn random_bases_survive_crashes_unless_their_recovery_is_inexact() {
    let (first, mut runner) = (setting("FIRST_SEED", 0), Runner::start());
    let (mut counts, mut compared, mut inexact_rules, mut failures) = ([0; 2], 0, 0, Vec::new());
    for seed in first..first + setting("BASES", 15) {
        let driver = (seed % 3 == 2).then(|| SETTINGS[seed as usize / 3 % SETTINGS.len()]);
        let (files, case) = draw(seed, motif_of(seed), driver, None);
        let project = Project::read(&files);
        let (analysis, answer) = (Analysis::of(&project), runner.ask(&case, json!({"crashes": seed})));
        if answer.engine_failed {
            continue;
        }
        if let Some(error) = answer.error {
            failures.push(format!("seed {seed}, kept in {}: {error}", case.folder.keep().display()));
            continue;
        }
        let (one, many, earlier) = (case.detections("single"), case.detections("split"), failures.len());
        for (handler, recovery) in analysis.handlers.iter().zip(&analysis.recovery) {
            let names = handler.rules.iter().map(|rule| &analysis.rules[rule.0].name);
            let mut differing = names.clone().filter(|&name| one.get(name) != many.get(name));
            if recovery.way() == Way::Inexact || hides_state(handler) {
                inexact_rules += differing.count();
                continue;
            }
            counts[usize::from(recovery.way() == Way::Replay)] += 1;
            compared += names.filter_map(|name| one.get(name)).map(Vec::len).sum::<usize>();
            failures.extend(differing.next().map(|name| {
                let rule = &analysis.rules[analysis.rule_named(name).unwrap().0];
                let text = project.sources.file(rule.span.file).text[rule.span.start..].split("\nend").next().unwrap();
                format!("seed {seed}, kept in {}: {recovery:?}: {text}", case.folder.path().display())
            }));
        }
        if failures.len() > earlier {
            eprintln!("{}", failures[earlier..].join("\n"));
            let _ = case.folder.keep();
        }
    }
    let [snapshot, replay] = counts;
    println!(
        "{snapshot} handlers by snapshot and {replay} by replay, with {compared} detections; {} differ",
        failures.len()
    );
    println!("{inexact_rules} rules of inexact handlers differ");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(compared > 2 * snapshot, "the bases test too little");
}
