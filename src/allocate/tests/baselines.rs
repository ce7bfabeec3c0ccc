//! Each published strategy does what its paper says.

use super::{earlier, machines};
use crate::allocate::samples::plain;
use crate::allocate::*;

fn fresh(problem: &Problem, strategy: Strategy) -> Vec<usize> {
    machines(problem, strategy, &Options::default())
}

fn alike(handlers: usize, machines: usize) -> Problem {
    plain(&[1.0], &vec![&[0][..]; handlers], machines)
}

#[test]
fn round_robin_takes_the_cores_in_turn() {
    let mut problem = alike(5, 2);
    problem.machines[0].cores = 2;
    assert_eq!(fresh(&problem, Strategy::RoundRobin), [0, 0, 1, 0, 0]);
}

#[test]
fn shared_streams_follows_streams_until_a_core_is_30_rules_ahead() {
    assert_eq!(fresh(&plain(&[1.0, 9.0], &[&[0], &[1], &[1], &[0]], 2), Strategy::SharedStreams), [0, 1, 1, 0]);
    let placed = fresh(&alike(32, 2), Strategy::SharedStreams);
    assert_eq!((&placed[..31], placed[31]), (&[0; 31][..], 1));
}

#[test]
fn stream_index_cuts_the_sorted_indexes_into_equal_runs() {
    // The indexes are 4, 3, 1, 5, 2 and 6.
    let problem = plain(&[1.0; 3], &[&[2], &[0, 1], &[0], &[0, 2], &[1], &[1, 2]], 3);
    assert_eq!(fresh(&problem, Strategy::StreamIndex), [1, 1, 0, 2, 0, 2]);
}

#[test]
fn the_first_papers_strategies_only_place_what_is_new() {
    for strategy in [Strategy::RoundRobin, Strategy::Greedy, Strategy::SharedStreams, Strategy::StreamIndex] {
        assert_eq!(machines(&alike(6, 2), strategy, &earlier(&[1; 5], None))[..5], [1; 5], "{strategy}");
    }
}

#[test]
fn even_handlers_moves_only_the_excess() {
    let before = [0, 0, 0, 0, 0, 1, 1];
    assert_eq!(machines(&alike(7, 3), Strategy::EvenHandlers, &earlier(&before, None)), [0, 0, 0, 2, 2, 1, 1]);
    assert_eq!(machines(&alike(7, 3), Strategy::EvenHandlers, &earlier(&before, Some(1))), [0, 0, 0, 0, 2, 1, 1]);
    assert_eq!(machines(&alike(4, 2), Strategy::EvenHandlers, &earlier(&[1, 1, 0], None)), [1, 1, 0, 0]);
}

#[test]
fn even_rules_counts_rules() {
    let mut problem = alike(4, 2);
    problem.handlers[0].rules = 3;
    assert_eq!(fresh(&problem, Strategy::EvenRules), [0, 1, 1, 1]);
    assert_eq!(machines(&problem, Strategy::EvenRules, &earlier(&[0, 0, 0, 1], None)), [0, 1, 1, 1]);
}

#[test]
fn resources_filters_then_takes_the_least_allocated() {
    let mut problem = alike(3, 3);
    problem.machines[0].memory_mb = Some(100.0);
    problem.machines[2].speed = 2.0;
    (problem.handlers[0].cpu, problem.handlers[1].memory_mb) = (Some(1.5), 500.0);
    assert_eq!(fresh(&problem, Strategy::Resources), [2, 1, 0]);
    assert_eq!(machines(&problem, Strategy::Resources, &earlier(&[0, 0, 0], None)), [2, 1, 0]);

    let mut problem = alike(3, 2);
    problem.handlers[0].frequency = Some(50.0);
    assert_eq!(fresh(&problem, Strategy::Resources), [0, 1, 1]);
}

#[test]
fn statistics_gives_the_heaviest_handlers_to_the_strongest_machines() {
    let mut problem = alike(3, 2);
    problem.machines[1].speed = 2.0;
    problem.handlers.iter_mut().zip([0.1, 0.2, 0.6]).for_each(|(handler, activity)| handler.activity = Some(activity));
    assert_eq!(fresh(&problem, Strategy::Statistics), [0, 0, 1]);
    assert_eq!(machines(&problem, Strategy::Statistics, &earlier(&[1, 1, 0], None)), [0, 0, 1]);
}
