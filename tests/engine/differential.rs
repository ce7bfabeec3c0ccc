//! Random rule bases under random plans must report what one engine does, and must not once a safeguard is gone.

use cep_planner::analyse::{Analysis, TieKind};
use cep_planner::project::Project;

use crate::motifs::{self, Motif, SIDE_EFFECTS};
use crate::random::{self, Chance};
use crate::runner::{Case, Runner};

/// A safeguard that is never missed in so many bases is not being tested.
const MOST_TRIES: u64 = 40;

fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

fn draw(seed: u64, required: Option<&'static Motif>, without: Option<TieKind>) -> Case {
    let mut chance = Chance::new(seed);
    let files = random::project(&mut chance, required);
    let project = Project::read(&files);
    let analysis = Analysis::with_ties(&project, |kind| Some(kind) != without);
    let machines = 2 + chance.below(3);
    let places: Vec<usize> = analysis.handlers.iter().map(|_| chance.below(machines)).collect();
    Case::new(&files, &project, &analysis, &places)
}

/// `BASES` and `FIRST_SEED` in the environment choose a longer or another run.
#[test]
fn random_plans_of_random_bases_equal_one_engine() {
    let (first, bases) = (setting("FIRST_SEED", 0), setting("BASES", 50));
    let mut runner = Runner::start();
    let (mut compared, mut set_aside, mut split, mut detections, mut failures) = (0, 0, 0, 0, Vec::new());
    for seed in first.. {
        if compared == bases {
            break;
        }
        // Every motif has its turn, even in a short run.
        let case = draw(seed, Some(&SIDE_EFFECTS[seed as usize % SIDE_EFFECTS.len()]), None);
        let answer = runner.run(&case, &[]);
        // Drools itself throws on a few valid rule bases, such as some that delete a fact under a nested `not`.
        if answer.engine_failed && answer.error.as_ref().is_some_and(|error| error.contains("Drools threw")) {
            set_aside += 1;
            assert!(set_aside <= 2 + bases / 20, "one engine fails too often; at seed {seed}: {answer:?}");
            continue;
        }
        compared += 1;
        split += u64::from(case.plan.machines.iter().filter(|machine| !machine.rules.is_empty()).count() > 1);
        detections += answer.detections;
        if !answer.equal || !answer.violations.is_empty() {
            failures.push(format!("seed {seed}, kept in {}: {answer:?}", case.folder.keep().display()));
            eprintln!("{}", failures[failures.len() - 1]);
        }
    }
    println!("{bases} bases, {split} of them on several machines; {detections} detections; {} differ", failures.len());
    println!("{set_aside} more were set aside because one engine threw");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert!(bases < 10 || (2 * split > bases && detections as u64 > 20 * bases), "the bases test too little");
}

/// Finds a base that differs without the safeguard, and shows that it is equal with it.
fn assert_missed(runner: &mut Runner, motif: &str, off: &[&str], without: Option<TieKind>) {
    let required = Some(motifs::named(motif));
    for seed in 0..MOST_TRIES {
        let case = draw(seed, required, without);
        let answer = runner.run(&case, off);
        if answer.error.is_none() && !answer.differences.is_empty() {
            let guarded = if without.is_some() { draw(seed, required, None) } else { case };
            let guarded = runner.run(&guarded, &[]);
            assert!(guarded.equal, "seed {seed} of `{motif}` differs even with every safeguard: {guarded:?}");
            return println!("without {off:?} {without:?}: caught at base {}", seed + 1);
        }
    }
    panic!("{MOST_TRIES} bases were equal without {off:?} {without:?}");
}

#[test]
fn each_safeguard_of_the_runtime_and_each_kind_of_tie_is_missed_when_it_is_off() {
    let mut runner = Runner::start();
    for (safeguard, motif) in [
        ("expiry", "absence and keeper"),
        ("load-order", "racing deletes"),
        ("timer-order", "racing absences"),
        ("clock-steps", "time window"),
    ] {
        assert_missed(&mut runner, motif, &[safeguard], None);
    }
    for (kind, motif) in [
        (TieKind::Insert, "insert"),
        (TieKind::Change, "modify"),
        (TieKind::Global, "global"),
        (TieKind::ActivationGroup, "activation group"),
        (TieKind::AgendaGroup, "auto-focus"),
        (TieKind::Session, "halt"),
        (TieKind::SharedJoin, "shared join"),
        (TieKind::SharedJoin, "self join"),
        (TieKind::SharedJoin, "join with a subtype"),
        (TieKind::ByHand, "by hand"),
    ] {
        assert_missed(&mut runner, motif, &[], Some(kind));
    }
}
