//! Zorin and Chernetskaya's approaches A and B: even out the handlers, or the rules, by counting them.

use std::cmp::Reverse;

use super::{Draft, least};
use crate::allocate::Handler;

/// Puts each new handler on the core with the lowest count, then rebalances.
pub fn even_out(draft: &mut Draft, count: impl Fn(&Handler) -> usize) {
    let sizes: Vec<usize> = draft.problem.handlers.iter().map(count).collect();
    let mut counts = vec![0; draft.cores.len()];
    draft.placed().for_each(|(h, core)| counts[core] += sizes[h]);
    for h in draft.unplaced() {
        let core = least(0..counts.len(), |c| counts[c]);
        counts[core] += sizes[h];
        draft.places[h] = Some(core);
    }
    rebalance(draft, &sizes, &mut counts);
}

/// Two pointers walk inwards over the cores sorted by count; the fuller hands its excess over the mean to the emptier.
fn rebalance(draft: &mut Draft, sizes: &[usize], counts: &mut [usize]) {
    let mut held = vec![Vec::new(); counts.len()];
    draft.placed().for_each(|(h, core)| held[core].push(h));
    let mut order: Vec<usize> = (0..counts.len()).collect();
    order.sort_by_key(|&c| Reverse(counts[c]));
    // The remainder stays with the fullest cores, which saves moves.
    let all: usize = counts.iter().sum();
    let share = |rank: usize| all / order.len() + usize::from(rank < all % order.len());

    let mut emptier = order.len() - 1;
    for (fuller, &from) in order.iter().enumerate() {
        for &h in held[from].iter().rev().filter(|&&h| sizes[h] > 0) {
            while emptier > fuller && counts[order[emptier]] >= share(emptier) {
                emptier -= 1;
            }
            if emptier <= fuller {
                return;
            }
            let to = order[emptier];
            let is_excess = counts[from] >= share(fuller) + sizes[h];
            if is_excess && counts[to] + sizes[h] < counts[from] && draft.try_move(h, to) {
                counts[from] -= sizes[h];
                counts[to] += sizes[h];
            }
        }
    }
}
