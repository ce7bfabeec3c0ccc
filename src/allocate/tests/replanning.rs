//! Planning from an earlier allocation.

use super::{earlier, every_goal, machines};
use crate::allocate::samples::{self, Shape, plain};
use crate::allocate::*;

#[test]
fn no_strategy_makes_more_moves_than_allowed() {
    for seed in 0..12 {
        let problem = samples::problem(seed, Shape { handlers: 60, machines: 4, limits: false });
        let before: Vec<_> = (0..55).map(|h| Some(problem.cores()[h % 2])).collect();
        let earlier = Some(Earlier { shards: Vec::new(), cores: before.clone(), max_moves: Some(seed as usize) });
        for (options, &strategy) in every_goal(seed).flat_map(|o| Strategy::ALL.iter().map(move |s| (o.clone(), s))) {
            let after = allocate(&problem, &Options { strategy, earlier: earlier.clone(), ..options }).unwrap().cores;
            let moves = before.iter().zip(after).filter(|(before, after)| **before != Some(*after)).count();
            assert!(moves <= seed as usize, "{strategy} made {moves} moves with seed {seed}");
        }
    }
}

#[test]
fn an_optimal_plan_is_left_as_it_is() {
    for seed in 0..12 {
        let problem = samples::problem(seed, Shape { handlers: 8, machines: 3, limits: false });
        for options in every_goal(seed) {
            let first = allocate(&problem, &options).unwrap().cores;
            let earlier =
                Some(Earlier { shards: Vec::new(), cores: first.iter().copied().map(Some).collect(), max_moves: None });
            assert_eq!(allocate(&problem, &Options { earlier, seed: 99, ..options }).unwrap().cores, first);
        }
    }
}

#[test]
fn the_handler_with_less_state_is_the_one_to_move() {
    for heavy in [0, 1] {
        let mut problem = plain(&[1.0, 1.0], &[&[0], &[1]], 2);
        problem.handlers[heavy].state_mb = 500.0;
        let placed = machines(&problem, Strategy::Search, &earlier(&[0, 0], None));
        assert_eq!((placed[heavy], placed[1 - heavy]), (0, 1));
    }
}

#[test]
fn leaving_a_machine_that_is_gone_is_not_a_move() {
    let problem = plain(&[1.0, 1.0], &[&[0], &[1], &[1]], 2);
    assert_eq!(machines(&problem, Strategy::Search, &earlier(&[0, 1, 2], Some(0))), [0, 1, 1]);
}

#[test]
fn a_new_limit_forces_moves_or_says_how_many_it_takes() {
    let mut problem = plain(&[1.0], &[&[0], &[0], &[0]], 2);
    problem.handlers[..2].iter_mut().for_each(|handler| handler.on = Some(MachineId(1)));
    assert_eq!(machines(&problem, Strategy::Search, &earlier(&[0; 3], Some(2))), [1, 1, 0]);
    let refusal = allocate(&problem, &earlier(&[0; 3], Some(1))).unwrap_err();
    assert!(refusal.message.ends_with("within --max-moves 1; 2 would do"), "{refusal:?}");
}
