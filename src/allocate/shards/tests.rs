//! When the search makes shards, how many, and what limits them.

use super::{Key, KeyId, Search, Shards, shard_of};
use crate::allocate::*;

/// Handlers of the given work and keys, all on one stream of 100,000 events a second.
fn problem(machines: usize, key: Key, handlers: &[(f64, bool)]) -> Problem {
    let handler = |&(work, is_keyed): &(f64, bool)| Handler {
        slices: vec![SliceId(0)],
        rules: 1,
        conditions: 1,
        work,
        key: is_keyed.then_some(KeyId(0)),
        ..Handler::default()
    };
    Problem {
        slices: vec![Slice { rate: 1e5, memory_mb: 800.0, ..Slice::default() }],
        handlers: handlers.iter().map(handler).collect(),
        machines: (0..machines).map(|m| Machine::plain(format!("m{m}"))).collect(),
        keys: vec![key],
        delivery: Some(DELIVERY / 1e5),
        ..Problem::default()
    }
}

/// The load of delivering the whole stream.
const DELIVERY: f64 = 0.116;

fn counts(allocation: &Allocation) -> Vec<usize> {
    allocation.shards.iter().map(|shards| shards.cores.len()).collect()
}

fn assert_near(found: f64, expected: f64) {
    assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
}

#[test]
fn keyed_handlers_share_one_shard_a_core_and_each_event_is_sent_once() {
    let problem = problem(8, Key::default(), &[(0.1, true); 16]);
    let found = allocate(&problem, &Options::default()).unwrap();
    assert_eq!((counts(&found), found.shards[0].handlers.len()), (vec![8], 16));
    assert_near(found.cost, (1.6 + DELIVERY) / 8.0);
    let (flat, cores) = found.flat(&problem, Model::Engine);
    assert_near(figures(&flat, &cores, Model::Engine).replication, 1.0);
}

#[test]
fn the_sinks_core_takes_a_smaller_share_of_the_shards() {
    let mut problem = problem(4, Key::default(), &[(1.4 - DELIVERY, true)]);
    problem.io = Io { topics: vec![Topic { rate: 1e5, partitions: Some(4) }], read_seconds: 0.0, sink: 0.2 };
    let found = allocate(&problem, &Options::default()).unwrap();
    // Three shards would give a core 0.467, four 0.55, and sixteen 0.4375.
    assert_eq!(counts(&found), [7]);
    assert_eq!(found.shards[0].cores.iter().filter(|core| core.machine == MachineId(0)).count(), 1);
    assert_near(found.cost, 0.4);
}

#[test]
fn there_are_no_shards_where_they_are_not_wanted_or_do_not_pay() {
    let keyed = problem(4, Key::default(), &[(1.0, true)]);
    for options in [
        Options { no_shards: true, ..Options::default() },
        Options { model: Model::Paper, ..Options::default() },
        Options { objective: Objective::Total, ..Options::default() },
        Options { strategy: Strategy::Greedy, ..Options::default() },
    ] {
        assert_eq!(counts(&allocate(&keyed, &options).unwrap()), [0; 0], "{options:?}");
    }
    let dwarfed = problem(4, Key::default(), &[(9.0, false), (1.0, true)]);
    assert_eq!(counts(&allocate(&dwarfed, &Options::default()).unwrap()), [0; 0]);
    let insisted = problem(4, Key { is_insisted: true, ..Key::default() }, &[(9.0, false), (1.0, true)]);
    assert_eq!(counts(&allocate(&insisted, &Options::default()).unwrap()), [4]);
}

#[test]
fn a_handler_without_a_key_keeps_a_core_to_itself() {
    let found = allocate(&problem(4, Key::default(), &[(1.0, false), (3.0, true)]), &Options::default()).unwrap();
    assert_eq!(counts(&found), [3]);
    assert_near(found.cost, 1.0 + DELIVERY);
}

#[test]
fn shards_make_room_for_what_no_machine_holds() {
    let mut problem = problem(4, Key::default(), &[(1.0, true)]);
    problem.machines.iter_mut().for_each(|machine| machine.memory_mb = Some(250.0));
    assert_eq!(counts(&allocate(&problem, &Options::default()).unwrap()), [4]);
    let whole = allocate(&problem, &Options { no_shards: true, ..Options::default() });
    assert!(whole.unwrap_err().message.contains("the largest machine it may use"));
}

#[test]
fn a_hot_key_is_a_floor_for_one_handler_but_its_rules_can_be_parted() {
    let hot = || Key { known: vec![("bus 7".to_owned(), 0.5)], ..Key::default() };
    let sizes = size(&problem(2, hot(), &[(1.0, true)]), &Options::default(), 8);
    assert_near(sizes.floor.unwrap().1, (1.0 + DELIVERY) / 2.0);
    assert!(sizes.rows.iter().flatten().all(|row| row.peak >= sizes.floor.unwrap().1));
    let parted = allocate(&problem(16, hot(), &[(1.0, true); 8]), &Options::default()).unwrap();
    assert!(parted.shards.len() > 1 && parted.cost < 0.8, "{parted:?}");
    let few = allocate(&problem(8, Key { distinct: Some(3), ..Key::default() }, &[(1.0, true)]), &Options::default());
    assert_eq!(counts(&few.unwrap()), [3]);
}

#[test]
fn replanning_keeps_the_shards_unless_others_pay_and_moves_are_free() {
    let core = |m| Some(Core { machine: MachineId(m), index: 0 });
    let replan = |machines, max_moves| {
        let shards = vec![Shards { handlers: vec![HandlerId(0)], cores: vec![core(1), core(0)] }];
        let earlier = Some(Earlier { cores: vec![None; 2], shards, max_moves });
        allocate(&problem(machines, Key::default(), &[(1.0, true); 2]), &Options { earlier, ..Options::default() })
            .unwrap()
    };
    let same = replan(2, None);
    assert_eq!(
        (same.shards[0].handlers.len(), same.shards[0].cores.clone()),
        (2, vec![core(1).unwrap(), core(0).unwrap()])
    );
    assert_eq!((counts(&replan(6, Some(1))), counts(&replan(6, None))), (vec![2], vec![6]));
}

#[test]
fn progress_never_falls_and_ends_at_one() {
    let handlers: Vec<_> = (1..40).map(|h| (f64::from(h) / 100.0, h % 3 > 0)).collect();
    let mut search = Search::new(&problem(6, Key::default(), &handlers), &Options::default()).unwrap();
    let mut last = 0.0;
    while search.step() {
        assert!(search.progress() >= last);
        last = search.progress();
    }
    assert_eq!(search.progress(), 1.0);
}

/// The runtime's `RouterTest` has the same figures.
#[test]
fn keys_fall_into_the_shards_that_the_runtime_chooses() {
    assert_eq!(["0", "car-17", "42", "Öl 🚗"].map(|key| shard_of(key, 1000)), [783, 446, 906, 120]);
}
