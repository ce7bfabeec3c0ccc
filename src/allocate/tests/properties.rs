//! What holds for every problem.

use super::every_goal;
use crate::allocate::samples::{self, Shape};
use crate::allocate::*;

/// The objective's value and the total, unless a limit is broken.
fn cost(problem: &Problem, cores: &[Core], options: &Options) -> Option<(f64, f64)> {
    let figures = figures(problem, cores, options.model);
    let value = if options.objective == Objective::Peak { figures.peak } else { figures.total };
    broken_limits(problem, cores, &figures).is_empty().then_some((value, figures.total))
}

fn close(a: f64, b: f64) -> bool {
    (a - b).abs() <= 1e-9 * a.max(b)
}

fn brute_force(problem: &Problem, options: &Options) -> Option<(f64, f64)> {
    let (cores, handlers) = (problem.cores(), problem.handlers.len() as u32);
    let nth = |n: usize| (0..handlers).map(|h| cores[n / cores.len().pow(h) % cores.len()]).collect::<Vec<_>>();
    let costs = (0..cores.len().pow(handlers)).filter_map(|n| cost(problem, &nth(n), options));
    costs.min_by(|a, b| if close(a.0, b.0) { a.1.total_cmp(&b.1) } else { a.0.total_cmp(&b.0) })
}

#[test]
fn every_strategy_places_each_handler_once_on_a_core_that_exists() {
    for seed in 0..24 {
        let shape = Shape { handlers: seed as usize * 3, machines: 1 + seed as usize % 5, limits: false };
        let problem = samples::problem(seed, shape);
        for (options, &strategy) in every_goal(seed).flat_map(|o| Strategy::ALL.iter().map(move |s| (o.clone(), s))) {
            let found = allocate(&problem, &Options { strategy, ..options }).unwrap();
            assert_eq!(found.cores.len(), shape.handlers, "{strategy}, seed {seed}");
            assert!(found.cores.iter().all(|&core| problem.has_core(core)), "{strategy}, seed {seed}");
            assert!(found.bound <= found.cost && (0.0..=1.0).contains(&found.gap()), "{strategy}, seed {seed}");
        }
    }
}

#[test]
fn search_equals_brute_force_and_the_bound_never_exceeds_it() {
    let (mut solved, mut refused) = (0, 0);
    for seed in 0..90 {
        let shape =
            Shape { handlers: 3 + seed as usize % 4, machines: 2 + seed as usize % 5 / 3, limits: seed % 3 > 0 };
        let problem = samples::problem(seed, shape);
        for options in every_goal(seed) {
            let context = format!("seed {seed}, {options:?}");
            match (allocate(&problem, &options), brute_force(&problem, &options)) {
                (Ok(found), Some(best)) => {
                    let ours = cost(&problem, &found.cores, &options).expect(&context);
                    assert!(close(ours.0, best.0) && close(ours.1, best.1), "{ours:?} ≠ {best:?}: {context}");
                    assert!(found.optimal && found.gap() == 0.0, "{context}");
                    assert!(
                        lower_bound(&problem, options.model, options.objective) <= best.0 * (1.0 + 1e-12),
                        "{context}"
                    );
                    solved += 1;
                }
                (Err(_), None) => refused += 1,
                (found, best) => panic!("{found:?} against {best:?}: {context}"),
            }
        }
    }
    assert!(solved > 200 && refused > 10, "{solved} solved and {refused} refused");
}

#[test]
fn search_keeps_the_limits_and_is_never_worse_than_a_baseline_that_does() {
    let mut compared = 0;
    for seed in 0..24 {
        let problem =
            samples::problem(seed, Shape { handlers: 20 + seed as usize * 5, machines: 4, limits: seed % 2 == 0 });
        for options in every_goal(seed) {
            let run = |strategy| allocate(&problem, &Options { strategy, ..options.clone() }).ok();
            let ours =
                run(Strategy::Search).map(|found| cost(&problem, &found.cores, &options).expect("within limits"));
            for &strategy in Strategy::ALL.iter().filter(|&&strategy| strategy != Strategy::Search) {
                if let Some(theirs) = cost(&problem, &run(strategy).unwrap().cores, &options) {
                    assert!(ours.is_some_and(|ours| ours.0 <= theirs.0 * (1.0 + 1e-9)), "{strategy}, seed {seed}");
                    compared += 1;
                }
            }
        }
    }
    assert!(compared > 24 * 2 * 8);
}

#[test]
fn looking_at_a_search_between_its_steps_changes_nothing() {
    let problem = samples::problem(7, Shape { handlers: 120, machines: 3, limits: true });
    for options in every_goal(7) {
        let mut search = Search::new(&problem, &options).unwrap();
        let (mut progress, mut best) = (0.0, f64::INFINITY);
        while search.step() {
            let (now, _) = cost(&problem, &search.best().cores, &options).expect("within limits");
            assert!(now <= best * (1.0 + 1e-9) && close(now, search.cost()));
            assert!((progress..=1.0).contains(&search.progress()));
            (progress, best) = (search.progress(), now);
        }
        assert_eq!(search.progress(), 1.0);
        assert_eq!(Ok(search.best()), allocate(&problem, &options));
    }
}

#[test]
fn odd_problems_get_a_plan_from_every_strategy() {
    let many: Vec<Vec<usize>> = (0..150).map(|h| vec![h % 7, 7 + h]).collect();
    let many: Vec<&[usize]> = many.iter().map(Vec::as_slice).collect();
    let mut one_big_machine = samples::plain(&[1.0, 2.0], &[&[0], &[1], &[0, 1]], 1);
    one_big_machine.machines[0].cores = 10_000;
    let problems = [
        samples::plain(&[], &[], 3),
        samples::plain(&[], &[&[], &[]], 2),
        samples::plain(&[0.0, 0.0], &[&[0], &[1], &[0, 1]], 2),
        samples::plain(&[f64::MAX, f64::MAX, 5e-324], &[&[0, 1], &[1, 2], &[2]], 2),
        samples::plain(&[1.0, 2.0], &[&[0], &[1], &[0, 1]], 10_000),
        samples::plain(&[1.0; 157], &many, 200),
        one_big_machine,
    ];
    for problem in &problems {
        for (options, &strategy) in every_goal(1).flat_map(|o| Strategy::ALL.iter().map(move |s| (o.clone(), s))) {
            let found = allocate(problem, &Options { strategy, ..options }).unwrap();
            assert_eq!(found.cores.iter().filter(|&&core| problem.has_core(core)).count(), problem.handlers.len());
        }
    }
}

#[test]
fn a_cluster_too_large_for_a_table_of_counts_is_searched_too() {
    let reads: Vec<Vec<usize>> = (0..60).map(|h| (h * 30..h * 30 + 40).collect()).collect();
    let problem = samples::plain(&[1.0; 1810], &reads.iter().map(Vec::as_slice).collect::<Vec<_>>(), 10_000);
    let found =
        allocate(&problem, &Options { model: Model::Paper, effort: Effort::Quick, ..Default::default() }).unwrap();
    assert_eq!((found.cost, found.optimal), (1600.0, true));
}

#[test]
fn the_engine_model_adds_delivery_to_work_and_divides_by_speed() {
    let mut problem = samples::plain(&[1e5, 2e5], &[&[0], &[0, 1]], 1);
    (problem.handlers[0].work, problem.handlers[1].work, problem.machines[0].speed) = (0.1, 0.2, 2.0);
    (problem.slices[0].memory_mb, problem.handlers[1].memory_mb, problem.slices[1].unbounded) = (5.0, 2.0, true);
    let figures = figures(&problem, &[problem.cores()[0]; 2], Model::Engine);
    assert!(close(figures.peak, (3e5 * DELIVERY_SECONDS + 0.3) / 2.0));
    assert_eq!((figures.eq1, figures.memory[0]), (9e5, Memory { mb: 7.0, unbounded: true }));
}
