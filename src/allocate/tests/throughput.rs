//! Readers and the sink, against loads worked out by hand.

use crate::allocate::samples::plain;
use crate::allocate::*;

/// A handler on each of the first machines, and 1,000 events a second that cost `reading` of a core to read.
fn working(work: &[f64], machines: usize, reading: f64, partitions: Option<usize>) -> Problem {
    let mut problem = plain(&[0.0], &vec![&[0][..]; work.len()], machines);
    problem.handlers.iter_mut().zip(work).for_each(|(handler, &work)| handler.work = work);
    problem.io = Io { topics: vec![Topic { rate: 1000.0, partitions }], read_seconds: reading / 1000.0, sink: 0.0 };
    problem
}

/// The readers' machines, the events a second, and their limit.
fn sustained(problem: &Problem) -> (Vec<usize>, f64, Bottleneck) {
    let cores: Vec<Core> = (0..problem.handlers.len()).map(|m| Core { machine: MachineId(m), index: 0 }).collect();
    let found = Throughput::of(problem, &cores, &figures(problem, &cores, Model::Engine));
    let readers = found.readers.iter().map(|reader| reader.0.0).collect();
    (readers, found.events_per_second(&problem.io).unwrap().round(), found.bottleneck)
}

#[test]
fn readers_share_the_partitions_and_go_where_there_is_room() {
    let of = |work: &[f64], machines, partitions| sustained(&working(work, machines, 0.4, partitions));
    // The peaks are 0.1 + 0.4, 0.1 + 0.2, 0.15 + 0.1 and 0.5.
    assert_eq!(of(&[0.1; 4], 4, None), (vec![0], 2000.0, Bottleneck::Partitions));
    assert_eq!(of(&[0.1; 4], 4, Some(2)), (vec![0, 1], 3333.0, Bottleneck::Partitions));
    assert_eq!(of(&[0.15; 4], 4, Some(8)), (vec![0, 1, 2, 3], 4000.0, Bottleneck::Rules));
    assert_eq!(of(&[0.5], 4, Some(8)), (vec![1], 2000.0, Bottleneck::Rules));
    // Two of three partitions: 0.01 + 0.2667.
    assert_eq!(of(&[0.01; 2], 2, Some(3)), (vec![0, 1], 3614.0, Bottleneck::Readers));
}

#[test]
fn a_task_has_one_core_however_many_its_machine_has() {
    let mut problem = working(&[0.1], 1, 0.4, None);
    (problem.machines[0].cores, problem.machines[0].speed) = (8, 2.0);
    assert_eq!(sustained(&problem), (vec![0], 5000.0, Bottleneck::Partitions));
    problem.io.sink = 0.5;
    assert_eq!(sustained(&problem), (vec![0], 4000.0, Bottleneck::Sink));
}

#[test]
fn sizing_counts_the_readers() {
    let fewest = |partitions| size(&working(&[0.1], 1, 1.2, partitions), &Options::default(), 8).fewest(0.65);
    assert_eq!([None, Some(2), Some(12)].map(fewest), [None, Some(3), Some(3)]);
}

#[test]
fn a_million_cores_are_no_more_to_search_than_the_handlers_can_use() {
    let mut problem = working(&[0.3, 0.2, 0.1], 1000, 0.0, None);
    problem.machines.iter_mut().for_each(|machine| machine.cores = 1024);
    problem.machines[700].speed = 2.0;
    problem.handlers[2].on = Some(MachineId(3));
    let found = allocate(&problem, &Options::default()).unwrap();
    assert_eq!((found.cost, found.cores[0].machine, found.cores[2].machine), (0.15, MachineId(700), MachineId(3)));
}

#[test]
fn the_search_keeps_room_for_the_sink() {
    let mut problem = working(&[0.2; 4], 3, 0.0, Some(3));
    problem.io.sink = 0.4;
    let found = allocate(&problem, &Options::default()).unwrap();
    assert_eq!(found.cores.len(), 4);
    assert!(found.cores.iter().all(|core| core.machine != MachineId(0)));
    let all = Throughput::of(&problem, &found.cores, &figures(&problem, &found.cores, Model::Engine));
    assert_eq!((all.sink, all.peak, found.cost), ((MachineId(0), 0.4), 0.4, 0.4));
}

#[test]
fn a_heavy_sink_is_no_reason_to_crowd_the_rules_or_to_spare_readers() {
    let mut problem = working(&[0.1; 4], 9, 0.4, Some(4));
    problem.io.sink = 0.9;
    let found = allocate(&problem, &Options::default()).unwrap();
    let loads = figures(&problem, &found.cores, Model::Engine);
    let all = Throughput::of(&problem, &found.cores, &loads);
    assert_eq!((loads.peak, all.readers.len(), all.peak), (0.1, 4, 0.9));
}

#[test]
fn a_pin_to_a_late_machine_takes_that_machine_and_not_all_before_it() {
    let mut problem = working(&[0.05, 0.05], 15, 0.0, None);
    problem.handlers[0].on = Some(MachineId(14));
    assert_eq!(size(&problem, &Options::default(), 15).fewest(0.7), Some(1));
    problem.handlers[1].on = Some(MachineId(9));
    assert_eq!(size(&problem, &Options::default(), 15).fewest(0.7), Some(2));
}
