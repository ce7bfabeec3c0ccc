//! Random rule bases under random plans must report what one engine does, and must not once a safeguard is gone.

use std::collections::BTreeMap;

use cep_planner::allocate::{Core, HandlerId, MachineId, Shards};
use cep_planner::analyse::{Analysis, TieKind};
use cep_planner::plan::Plan;
use cep_planner::project::{Files, Project};

use crate::applications::{self, Application};
use crate::drivers::{self, SETTINGS, Setting};
use crate::motifs::{self, Motif, SIDE_EFFECTS};
use crate::random::{self, Chance};
use crate::runner::{Case, Runner};

/// A safeguard that is never missed in so many bases is not being tested.
const MOST_TRIES: u64 = 40;

pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

/// A fault to put into a plan.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    Without(TieKind),
    /// Each rule gets the filters of another.
    WrongFilter,
    /// One stream is sharded by a field that no rule joins on.
    WrongKey,
}

/// A random project, with a random plan for it.
pub fn draw(seed: u64, required: &'static Motif, driver: Option<Setting>, fault: Option<Fault>) -> (Files, Case) {
    let mut chance = Chance::new(seed);
    let mut files = random::project(&mut chance, required);
    if let Some(setting) = driver {
        drivers::drive(&mut chance, &mut files, setting);
    }
    let case = plan(&mut chance, &files, fault);
    (files, case)
}

/// The same for an application that keeps state for each key. Every fourth has a driver's setting.
pub fn draw_application(seed: u64, required: &'static Motif) -> (Application, Case) {
    const SETTINGS: [Setting; 5] =
        [Setting::PerKey, Setting::Equality, Setting::Focus, Setting::Changes, Setting::Cloud];
    let mut chance = Chance::new(seed);
    let mut application = applications::draw(&mut chance, required);
    if seed % 4 == 3 {
        drivers::set(&mut chance, &mut application.files, SETTINGS[seed as usize / 4 % SETTINGS.len()]);
    }
    let case = plan(&mut chance, &application.files, None);
    (application, case)
}

fn plan(chance: &mut Chance, files: &Files, fault: Option<Fault>) -> Case {
    let project = Project::read(files);
    let mut analysis = Analysis::with_ties(&project, |kind| Some(Fault::Without(kind)) != fault);
    let machines = 2 + chance.below(3);
    let places: Vec<usize> = analysis.handlers.iter().map(|_| chance.below(machines)).collect();
    // Without a tie, the analysis no longer knows which handlers are safe as shards.
    let shards =
        if matches!(fault, Some(Fault::Without(_))) { Vec::new() } else { shards(chance, &analysis, machines) };
    if fault == Some(Fault::WrongFilter) {
        let mut filtered: Vec<_> = analysis.rules.iter_mut().flat_map(|rule| rule.filters.values_mut()).collect();
        let others: Vec<_> = filtered.iter().rev().map(|filter| (**filter).clone()).collect();
        filtered.iter_mut().zip(others).for_each(|(filter, other)| **filter = other);
    }
    let mut plan = Case::plan(&project, &analysis, &places, &shards);
    let sessions = plan.machines.iter_mut().flat_map(|machine| &mut machine.sessions);
    for shard in sessions.filter_map(|session| session.shard.as_mut()).filter(|_| fault == Some(Fault::WrongKey)) {
        shard.keys.values_mut().take(1).for_each(|field| *field = "id".to_owned());
    }
    Case::of(files, &project, &analysis, plan)
}

/// Most handlers with a key go into one of two groups for it. Shards land anywhere: beside each other, and beside
/// sessions that read their streams whole.
fn shards(chance: &mut Chance, analysis: &Analysis, machines: usize) -> Vec<Shards> {
    let mut groups: BTreeMap<_, Vec<HandlerId>> = BTreeMap::new();
    for (h, verdict) in analysis.keys.verdicts.iter().enumerate() {
        if let (Ok(keyed), group @ 1..) = (verdict, chance.below(8).min(2)) {
            groups.entry((keyed.family, group)).or_default().push(HandlerId(h));
        }
    }
    let mut place = |handlers| {
        let cores = (0..2 + chance.below(3)).map(|_| Core { machine: MachineId(chance.below(machines)), index: 0 });
        Shards { handlers, cores: cores.collect() }
    };
    groups.into_values().map(&mut place).collect()
}

fn has_shard_beside_another_reader(plan: &Plan) -> bool {
    plan.machines.iter().any(|machine| {
        let (shards, whole): (Vec<_>, Vec<_>) = machine.sessions.iter().partition(|session| session.shard.is_some());
        shards
            .iter()
            .flat_map(|shard| &shard.streams)
            .any(|stream| whole.iter().any(|other| other.streams.contains(stream)))
    })
}

/// Every motif has its turn, even in a short run.
pub fn motif_of(seed: u64) -> &'static Motif {
    &SIDE_EFFECTS[seed as usize % SIDE_EFFECTS.len()]
}

#[test]
fn random_plans_of_random_bases_equal_one_engine() {
    compare(32, [50, 50, 50], |seed| draw(seed, motif_of(seed), None, None).1);
}

#[test]
fn random_shards_of_rules_that_keep_state_equal_one_engine() {
    compare(26, [5, 60, 0], |seed| draw_application(seed, applications::motif_of(seed)).1);
}

#[test]
fn each_mend_of_the_order_is_missed_when_it_is_off() {
    let mut runner = Runner::start();
    for (mend, motif, first) in [
        ("linking", "first of a join", 16),
        ("window-order", "mean of fractions", 2),
        ("key-turns", "groups that take the focus", 28),
    ] {
        find_difference(&mut runner, &[mend], |seed, _| draw_application(first + seed, motifs::named(motif)).1, None);
    }
}

#[test]
fn random_drivers_of_random_bases_equal_one_engine() {
    // Some settings leave one handler, or allow no filters.
    compare(14, [12, 12, 12], |seed| {
        draw(seed, motif_of(seed / 2), Some(SETTINGS[seed as usize % SETTINGS.len()]), None).1
    });
}

/// `BASES` and `FIRST_SEED` in the environment choose a longer or another run. Of a hundred bases, at `least` so many
/// must have filters, shards, and shards beside another reader.
fn compare(usual: u64, least: [u64; 3], draw: impl Fn(u64) -> Case) {
    let (first, bases) = (setting("FIRST_SEED", 0), setting("BASES", usual));
    let mut runner = Runner::start();
    let (mut compared, mut set_aside, mut split, mut detections, mut failures) = (0, 0, 0, 0, Vec::new());
    let (mut filtered, mut sharded, mut beside) = (0, 0, 0);
    for seed in first.. {
        if compared == bases {
            break;
        }
        let case = draw(seed);
        let answer = runner.run(&case, &[]);
        // Drools itself throws on a few valid rule bases, such as some that delete a fact under a nested `not`.
        // A few that are drawn never stop firing.
        let is_excused = |error: &String| error.contains("Drools threw") || error.contains("error[rule-loops]");
        if answer.engine_failed && answer.error.as_ref().is_some_and(is_excused) {
            set_aside += 1;
            assert!(set_aside <= 2 + bases / 20, "one engine fails too often; at seed {seed}: {answer:?}");
            continue;
        }
        compared += 1;
        split += u64::from(case.plan.machines.iter().filter(|machine| !machine.rules.is_empty()).count() > 1);
        filtered += u64::from(case.plan.edges.iter().any(|edge| edge.filter.is_some()));
        sharded += u64::from(!case.plan.describe_shards().is_empty());
        beside += u64::from(has_shard_beside_another_reader(&case.plan));
        detections += answer.detections;
        if !answer.equal || !case.is_exact() || !answer.violations.is_empty() {
            failures.push(format!("seed {seed}, kept in {}: {answer:?}", case.folder.keep().display()));
            eprintln!("{}", failures[failures.len() - 1]);
        }
    }
    println!("{bases} bases, {split} of them on several machines; {detections} detections; {} differ", failures.len());
    println!("{filtered} had filters and {sharded} shards, {beside} of those beside another reader of their stream");
    println!("{set_aside} more were set aside because one engine threw or looped");
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    let is_varied =
        [filtered, sharded, beside].into_iter().zip(least).all(|(found, least)| 100 * found >= least * bases);
    assert!(bases < 10 || (is_varied && detections as u64 > 20 * bases), "the bases test too little");
}

fn assert_missed(runner: &mut Runner, motif: &str, driver: Option<Setting>, fault: Fault) {
    find_difference(runner, &[], |seed, fault| draw(seed, motifs::named(motif), driver, fault).1, Some(fault));
}

/// Finds a base that differs without the safeguard, and shows that it is equal with it. Where such bases are rare,
/// the callers begin at a seed that is known to give one.
fn find_difference(runner: &mut Runner, off: &[&str], draw: impl Fn(u64, Option<Fault>) -> Case, fault: Option<Fault>) {
    for seed in 0..MOST_TRIES {
        let case = draw(seed, fault);
        let answer = runner.run(&case, off);
        if answer.error.is_none() && !(answer.differences.is_empty() && case.is_exact()) {
            let case = if fault.is_some() { draw(seed, None) } else { case };
            let guarded = runner.run(&case, &[]);
            assert!(guarded.equal && case.is_exact(), "seed {seed} differs even with every safeguard: {guarded:?}");
            return println!("without {off:?}, with {fault:?}: caught at seed {seed}");
        }
    }
    panic!("{MOST_TRIES} bases were equal without {off:?}, with {fault:?}");
}

#[test]
fn each_safeguard_of_the_runtime_and_each_kind_of_tie_is_missed_when_it_is_off() {
    let mut runner = Runner::start();
    for (safeguard, motif, first) in [
        ("expiry", "absence and keeper", 1),
        ("load-order", "racing deletes", 2),
        ("timer-order", "racing absences", 21),
        ("clock-steps", "time window", 0),
    ] {
        find_difference(
            &mut runner,
            &[safeguard],
            |seed, _| draw(first + seed, motifs::named(motif), None, None).1,
            None,
        );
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
        assert_missed(&mut runner, motif, None, Fault::Without(kind));
    }
}

#[test]
fn each_tie_of_a_driver_is_missed_when_it_is_off() {
    let mut runner = Runner::start();
    for (kind, setting, motif) in [
        (TieKind::Equality, Setting::Equality, "one output twice"),
        (TieKind::AgendaGroup, Setting::Focus, "for an earlier group"),
    ] {
        assert_missed(&mut runner, motif, Some(setting), Fault::Without(kind));
    }
}

#[test]
fn a_wrong_filter_and_a_wrong_key_are_caught() {
    let mut runner = Runner::start();
    assert_missed(&mut runner, "constants", None, Fault::WrongFilter);
    assert_missed(&mut runner, "join on the key", None, Fault::WrongKey);
}
