//! The published strategies, as their papers describe them. A paper's machine or node is a core here.

mod counting;
mod scoring;
mod wizard;

use super::chance::Chance;
use super::{Core, Earlier, HandlerId, Options, Problem, Strategy};

/// The cores by handler, or `None` for the strategy that is not a baseline. The problem must have a core.
pub fn place(problem: &Problem, strategy: Strategy, options: &Options) -> Option<Vec<Core>> {
    let mut draft = Draft::new(problem, options.earlier.as_ref());
    match strategy {
        Strategy::RoundRobin => wizard::round_robin(&mut draft),
        Strategy::Greedy => wizard::greedy(&mut draft, &Chance::new(options.seed).order(problem.handlers.len())),
        Strategy::SharedStreams => wizard::shared_streams(&mut draft),
        Strategy::StreamIndex => wizard::stream_index(&mut draft),
        Strategy::EvenHandlers => counting::even_out(&mut draft, |_| 1),
        Strategy::EvenRules => counting::even_out(&mut draft, |handler| handler.rules),
        Strategy::Resources => scoring::resources(&mut draft),
        Strategy::Statistics => scoring::statistics(&mut draft),
        Strategy::Search => return None,
    }
    Some(draft.finish())
}

/// An allocation being filled in. It starts as the earlier one, if there is any.
struct Draft<'a> {
    problem: &'a Problem,
    cores: Vec<Core>,
    /// By handler, an index into `cores`.
    places: Vec<Option<usize>>,
    is_old: Vec<bool>,
    moves_left: usize,
}

impl<'a> Draft<'a> {
    fn new(problem: &'a Problem, earlier: Option<&Earlier>) -> Self {
        let cores = problem.cores();
        let place = |h| cores.binary_search(&earlier?.core_of(problem, HandlerId(h))?).ok();
        let places: Vec<Option<usize>> = (0..problem.handlers.len()).map(place).collect();
        let moves_left = earlier.and_then(|earlier| earlier.max_moves).unwrap_or(usize::MAX);
        Self { problem, cores, is_old: places.iter().map(Option::is_some).collect(), places, moves_left }
    }

    fn placed(&self) -> impl Iterator<Item = (usize, usize)> {
        self.places.iter().enumerate().filter_map(|(h, &core)| Some((h, core?)))
    }

    fn unplaced(&self) -> Vec<usize> {
        (0..self.places.len()).filter(|&h| self.places[h].is_none()).collect()
    }

    /// Moves a handler, unless that would be one move too many.
    fn try_move(&mut self, handler: usize, core: usize) -> bool {
        let Some(left) = self.moves_left.checked_sub(usize::from(self.is_old[handler])) else { return false };
        (self.moves_left, self.places[handler]) = (left, Some(core));
        true
    }

    fn finish(self) -> Vec<Core> {
        self.placed().map(|(_, core)| self.cores[core]).collect()
    }
}

/// The first of the cores with the least key.
fn least<K: PartialOrd>(cores: impl Iterator<Item = usize>, key: impl Fn(usize) -> K) -> usize {
    let keyed = cores.map(|core| (core, key(core)));
    keyed.reduce(|best, next| if next.1 < best.1 { next } else { best }).map_or(0, |(core, _)| core)
}
