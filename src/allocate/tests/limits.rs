//! Hard limits, and the messages when they cannot be kept.

use crate::allocate::samples::plain;
use crate::allocate::*;

fn with_memory(handlers: &[f64], machines: &[f64]) -> Problem {
    let mut problem = plain(&[1.0], &vec![&[0][..]; handlers.len()], machines.len());
    problem.handlers.iter_mut().zip(handlers).for_each(|(handler, &mb)| handler.memory_mb = mb);
    problem.machines.iter_mut().zip(machines).for_each(|(machine, &mb)| machine.memory_mb = Some(mb));
    problem
}

fn all_apart(mut problem: Problem) -> Problem {
    let count = problem.handlers.len();
    for (h, handler) in problem.handlers.iter_mut().enumerate() {
        handler.apart_from = (0..count).filter(|&other| other != h).map(HandlerId).collect();
    }
    problem
}

fn refusal(problem: &Problem) -> String {
    allocate(problem, &Options::default()).unwrap_err().message
}

#[test]
fn a_refusal_names_its_cause() {
    assert_eq!(refusal(&plain(&[], &[], 0)), "the cluster has no machines");
    assert_eq!(
        refusal(&with_memory(&[10.0, 900.0], &[512.0, 800.0])),
        "handler \"h1\" needs 900 MB of memory, but m1, the largest machine it may use, has 800 MB"
    );
    assert_eq!(
        refusal(&with_memory(&[80.0; 3], &[100.0; 2])),
        "the handlers need 240 MB of memory, but the machines have 200 MB in all"
    );
    assert_eq!(
        refusal(&with_memory(&[60.0; 3], &[100.0; 2])),
        "there is no place for handler \"h2\": every machine has too little memory left"
    );
    let mut apart = all_apart(with_memory(&[1.0; 3], &[100.0; 2]));
    assert_eq!(
        refusal(&apart),
        "there is no place for handler \"h2\": every machine holds \"h0\" or \"h1\", which it is `apart_from`"
    );
    apart.handlers.iter_mut().for_each(|handler| handler.on = Some(MachineId(1)));
    assert_eq!(refusal(&apart), "handlers \"h0\" and \"h1\" are both `on` m1, but must be apart (`apart_from`)");
}

#[test]
fn the_cores_of_a_machine_share_its_memory_and_count_as_one_place() {
    for mut problem in [with_memory(&[60.0; 2], &[100.0; 2]), all_apart(with_memory(&[1.0; 2], &[100.0; 2]))] {
        (problem.machines[0].cores, problem.machines[0].speed) = (4, 10.0);
        let cores = allocate(&problem, &Options::default()).unwrap().cores;
        assert_ne!(cores[0].machine, cores[1].machine);
    }
}

#[test]
fn a_packing_that_first_fit_misses_is_found() {
    let problem = with_memory(&[50.0, 40.0, 40.0, 30.0, 20.0, 20.0], &[100.0; 2]);
    let cores = allocate(&problem, &Options::default()).unwrap().cores;
    assert!(figures(&problem, &cores, Model::Engine).memory.iter().all(|memory| memory.mb == 100.0));
}

#[test]
fn a_baseline_is_told_what_it_breaks() {
    let mut problem = all_apart(with_memory(&[60.0; 2], &[100.0; 2]));
    problem.handlers[0].on = Some(MachineId(1));
    let found = allocate(&problem, &Options { strategy: Strategy::SharedStreams, ..Default::default() }).unwrap();
    let broken = broken_limits(&problem, &found.cores, &figures(&problem, &found.cores, Model::Engine));
    assert!(!found.optimal);
    assert_eq!(
        broken,
        [
            "machine m0 needs 120 MB but has 100 MB",
            "handler \"h0\" is not `on` m1",
            "handlers \"h0\" and \"h1\" share m0 despite `apart_from`"
        ]
    );
}
