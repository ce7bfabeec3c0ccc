//! Orders rows and machines so that few edges cross. In a matrix the same order gathers the cells along the diagonal.

use super::rows::Row;

const SWEEPS: usize = 12;
/// Up to so many machines, every move of one is tried.
const MOST_MOVED: usize = 16;

/// Sorts the rows, and gives the machines' indexes from first to last.
pub fn arrange(rows: &mut [Row], machines: usize) -> Vec<usize> {
    let mut order: Vec<usize> = (0..machines).collect();
    let mut best = (crossings_under(rows, &order), order.clone());
    for _ in 0..SWEEPS {
        let mut pulls = vec![(0.0, 0.0); machines];
        for (place, row) in rows.iter().enumerate() {
            weights(row).for_each(|(machine, weight)| {
                pulls[machine] = (pulls[machine].0 + weight * place as f64, pulls[machine].1 + weight);
            });
        }
        order.sort_by(|&one, &other| mean(pulls[one]).total_cmp(&mean(pulls[other])));
        let crossings = crossings_under(rows, &order);
        if crossings < best.0 {
            best = (crossings, order.clone());
        }
    }
    let mut is_better = machines <= MOST_MOVED;
    while std::mem::take(&mut is_better) {
        for (from, to) in (0..machines).flat_map(|from| (0..machines).map(move |to| (from, to))) {
            let mut order = best.1.clone();
            let moved = order.remove(from);
            order.insert(to, moved);
            let crossings = crossings_under(rows, &order);
            if crossings < best.0 {
                (best, is_better) = ((crossings, order), true);
            }
        }
    }
    crossings_under(rows, &best.1);
    best.1
}

/// A machine that gets little of a row has little say in its place.
fn weights(row: &Row) -> impl Iterator<Item = (usize, f64)> {
    let weight = |streams: usize| streams as f64 / row.members.len() as f64;
    row.to.iter().map(move |(&machine, reach)| (machine, weight(reach.streams) * weight(reach.streams)))
}

/// What is tied to nothing comes last.
fn mean((sum, weight): (f64, f64)) -> f64 {
    if weight > 0.0 { sum / weight } else { f64::INFINITY }
}

pub fn places(order: &[usize]) -> Vec<usize> {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &machine)| places[machine] = place);
    places
}

/// Puts each row at the mean place of its machines, and counts the crossings that are left.
fn crossings_under(rows: &mut [Row], order: &[usize]) -> usize {
    let places = places(order);
    rows.sort_by_cached_key(|row| {
        let pull = weights(row)
            .fold((0.0, 0.0), |sum, (machine, weight)| (sum.0 + weight * places[machine] as f64, sum.1 + weight));
        // The bits of numbers that are not negative sort as the numbers do.
        (mean(pull).to_bits(), row.members[0])
    });
    crossings(rows, &places)
}

pub fn crossings(rows: &[Row], places: &[usize]) -> usize {
    // For each place, the edges of earlier rows that end there.
    let (mut ended, mut beyond, mut count) = (vec![0; places.len()], vec![0; places.len() + 1], 0);
    for row in rows {
        (0..ended.len()).rev().for_each(|place| beyond[place] = beyond[place + 1] + ended[place]);
        for &machine in row.to.keys() {
            count += beyond[places[machine] + 1];
            ended[places[machine]] += 1;
        }
    }
    count
}
