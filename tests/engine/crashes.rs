//! A run whose parts are restarted reports what one engine does, but for the order of simultaneous matches.

use std::collections::BTreeMap;

use cep_planner::analyse::recovery::Way;
use cep_planner::analyse::{Analysis, Handler};
use cep_planner::project::Project;
use serde_json::{Value, json};

use crate::applications;
use crate::differential::{draw, draw_application, motif_of, setting};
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
    for seed in first..first + setting("BASES", 9) {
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
            let may_swap = recovery.may_reorder && recovery.way() == Way::Snapshot;
            if recovery.way() == Way::Inexact || may_swap || hides_state(handler) {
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
    println!("{inexact_rules} rules differ in handlers that are inexact or depend on the order");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(compared > 2 * snapshot, "the bases test too little");
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Difference {
    /// Another of the matches of one millisecond fired.
    Swap,
    Rounding,
    Other,
}

/// A firing's time, rule and facts.
type Firing = (i64, String, Value);

/// By handler and key, in the order of firing.
fn histories(firings: Vec<Value>, analysis: &Analysis, key: &[&str]) -> BTreeMap<(usize, String), Vec<Firing>> {
    let mut found = BTreeMap::<_, Vec<Firing>>::new();
    for firing in firings {
        let (rule, facts) = (firing["rule"].as_str().unwrap(), &firing["facts"]);
        let handler = analysis.rules[analysis.rule_named(rule).unwrap().0].handler.0;
        let keyed =
            facts.as_array().unwrap().iter().map(|fact| &fact["fields"]).find(|fields| fields.get("u").is_some());
        let is_keyed = analysis.keys.verdicts[handler].is_ok();
        let key = Vec::from_iter(key.iter().filter(|_| is_keyed).map(|path| keyed.unwrap().pointer(path)));
        let own = (firing["time"].as_i64().unwrap(), rule.to_owned(), facts.clone());
        found.entry((handler, json!(key).to_string())).or_default().push(own);
    }
    // What a restarted task reports anew comes after what it had reported before.
    found.values_mut().for_each(|own| own.sort_by_key(|firing| firing.0));
    found
}

fn is_close(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(one), Value::Number(other)) => (one.as_f64().unwrap() - other.as_f64().unwrap()).abs() < 1e-9,
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| is_close(one, other))
        }
        (Value::Object(one), Value::Object(other)) => {
            one.len() == other.len() && one.iter().all(|(name, one)| is_close(one, &other[name]))
        }
        _ => one == other,
    }
}

fn first_difference(one: &[Firing], many: &[Firing]) -> Option<(usize, Difference)> {
    let at = (0..one.len().max(many.len())).find(|&at| one.get(at) != many.get(at))?;
    let kind = match (one.get(at), many.get(at)) {
        (Some(own), Some(other)) if (own.0, &own.1) == (other.0, &other.1) && is_close(&own.2, &other.2) => {
            Difference::Rounding
        }
        (Some(own), Some(other)) if own.0 == other.0 => Difference::Swap,
        // What had fired before the crash stays reported beside what took its place.
        (_, Some(other)) if at > 0 && one[at - 1].0 == other.0 && one.get(at).is_none_or(|own| own.0 > other.0) => {
            Difference::Swap
        }
        _ => Difference::Other,
    };
    Some((at, kind))
}

#[test]
fn after_crashes_each_keys_first_difference_is_a_swap_or_rounding() {
    let (first, bases, mut runner) = (setting("FIRST_SEED", 0), setting("BASES", 10), Runner::start());
    let (mut counts, mut keys, mut compared, mut differing, mut failures) = (BTreeMap::new(), 0, 0, 0, Vec::new());
    for seed in first.. {
        if compared == bases {
            break;
        }
        let (application, case) = draw_application(seed, applications::motif_of(seed));
        let answer = runner.ask(&case, json!({"crashes": seed}));
        if answer.engine_failed {
            continue;
        }
        let (analysis, mut faults) = (Analysis::of(&Project::read(&application.files)), Vec::from_iter(answer.error));
        let key = if analysis.bases[0].settings.per_key { &["/k"] } else { application.key };
        let [one, many] = ["single", "split"].map(|run| histories(case.firings(run), &analysis, key));
        (compared, keys, differing) = (compared + 1, keys + one.len(), differing + u64::from(!answer.equal));
        for own in one.keys().chain(many.keys().filter(|own| !one.contains_key(own))) {
            let [one, many] = [&one, &many].map(|all| all.get(own).map_or(&[][..], Vec::as_slice));
            let Some((at, kind)) = first_difference(one, many) else { continue };
            *counts.entry(kind).or_insert(0) += 1;
            faults.extend(
                (kind == Difference::Other).then(|| format!("{own:?}: {:?}, not {:?}", many.get(at), one.get(at))),
            );
        }
        if let Some(fault) = faults.first() {
            failures.push(format!("seed {seed}, kept in {}: {fault}", case.folder.keep().display()));
        }
    }
    println!("{differing} of {bases} bases differ in their detections; of {keys} keys, these differ first: {counts:?}");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(keys as u64 > 2 * bases, "the bases test too little");
}
