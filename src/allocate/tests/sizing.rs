//! How many machines it takes.

use crate::allocate::samples::plain;
use crate::allocate::*;

fn working(work: &[f64]) -> Problem {
    let mut problem = plain(&[1000.0], &vec![&[0][..]; work.len()], 1);
    problem.handlers.iter_mut().zip(work).for_each(|(handler, &work)| handler.work = work);
    problem
}

#[test]
fn the_fewest_machines_are_found_and_each_adds_work() {
    let sizes = size(&working(&[0.3; 6]), &Options::default(), 20);
    assert_eq!((sizes.fewest(DEFAULT_TARGET), sizes.saturated_at, sizes.rows.len()), (Some(3), Some(6), 6));
    let totals: Vec<f64> = sizes.rows.iter().map(|row| row.as_ref().unwrap().total).collect();
    assert!(totals[0] < totals[1] && totals[1] < totals[2]);
}

#[test]
fn a_heavy_handler_stops_more_machines_from_helping() {
    let sizes = size(&working(&[0.1, 0.9, 0.1]), &Options::default(), 20);
    assert_eq!((sizes.fewest(DEFAULT_TARGET), sizes.saturated_at), (None, Some(2)));
    assert_eq!(sizes.floor.map(|(handler, _)| handler), Some(HandlerId(1)));
}

#[test]
fn memory_and_pins_can_need_more_machines_than_load_does() {
    let mut problem = working(&[0.01; 3]);
    problem.machines[0].memory_mb = Some(100.0);
    problem.handlers.iter_mut().for_each(|handler| handler.memory_mb = 60.0);
    assert_eq!(size(&problem, &Options::default(), 5).fewest(DEFAULT_TARGET), Some(3));

    problem.machines = vec![Machine::plain("a"), Machine::plain("b"), Machine::plain("c")];
    problem.handlers[0].on = Some(MachineId(2));
    assert_eq!(size(&problem, &Options::default(), 5).fewest(DEFAULT_TARGET), Some(1));

    problem.handlers[1].on = Some(MachineId(1));
    let sizes = size(&problem, &Options::default(), 5);
    assert_eq!(sizes.rows[0], Err("handler \"h0\" is `on` c".to_owned()));
    assert_eq!(sizes.fewest(DEFAULT_TARGET), Some(2));
}
