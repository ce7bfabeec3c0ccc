//! The rows of a picture: single streams, or groups of streams that go to much the same machines.

use std::collections::BTreeMap;

use crate::plan::Plan;

const ROUNDS: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Row {
    /// Indexes into the plan's streams, the busiest first.
    pub members: Vec<usize>,
    pub rate: f64,
    /// By the machines' indexes in the plan.
    pub to: BTreeMap<usize, Reach>,
    /// What an event must pass to reach a machine; a group has none.
    pub filters: BTreeMap<usize, String>,
}

/// What a machine gets of a row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Reach {
    pub streams: usize,
    pub rate: f64,
}

impl Row {
    /// The part of its events that reach a machine; of reference facts, the part of its streams.
    pub fn share(&self, reach: Reach) -> f64 {
        if self.rate > 0.0 {
            (reach.rate / self.rate).min(1.0)
        } else {
            reach.streams as f64 / self.members.len() as f64
        }
    }
}

/// The busiest first.
pub fn single(plan: &Plan) -> Vec<Row> {
    let streams: BTreeMap<_, _> = plan.streams.iter().map(|stream| &stream.name).zip(0..).collect();
    let machines: BTreeMap<_, _> = plan.machines.iter().map(|machine| &machine.name).zip(0..).collect();
    let rows = plan.streams.iter().enumerate();
    let mut rows: Vec<Row> =
        rows.map(|(index, stream)| Row { members: vec![index], rate: stream.rate, ..Row::default() }).collect();
    for edge in &plan.edges {
        let (stream, machine): (usize, usize) = (streams[&edge.stream], machines[&edge.machine]);
        rows[stream].filters.extend(edge.filter.clone().map(|filter| (machine, filter)));
        let reach = rows[stream].to.entry(machine).or_default();
        *reach = Reach { streams: 1, rate: reach.rate + edge.rate };
    }
    rows.sort_by(|one, other| other.rate.total_cmp(&one.rate));
    rows
}

/// Joins the rows of each key, in the order of their first members.
fn joined<K: Ord>(rows: impl Iterator<Item = (K, Row)>) -> Vec<Row> {
    let (mut places, mut groups) = (BTreeMap::new(), Vec::<Row>::new());
    for (key, row) in rows {
        let place = *places.entry(key).or_insert(groups.len());
        groups.resize_with(groups.len().max(place + 1), Row::default);
        let group = &mut groups[place];
        group.filters = if group.members.is_empty() { row.filters } else { BTreeMap::new() };
        group.members.extend(row.members);
        group.rate += row.rate;
        for (machine, reach) in row.to {
            let sum = group.to.entry(machine).or_default();
            *sum = Reach { streams: sum.streams + reach.streams, rate: sum.rate + reach.rate };
        }
    }
    groups
}

/// Joins the rows that go to the very same machines.
pub fn alike(rows: Vec<Row>) -> Vec<Row> {
    joined(rows.into_iter().map(|row| (row.to.keys().copied().collect::<Vec<_>>(), row)))
}

/// Joins rows whose machines are most alike, by k-means on the cosine, until no more than `most` are left.
pub fn at_most(most: usize, rows: Vec<Row>, machines: usize) -> Vec<Row> {
    let rows = if rows.len() > most { alike(rows) } else { rows };
    if rows.len() <= most {
        return rows;
    }
    let centre = |members: &mut dyn Iterator<Item = &Row>| {
        let mut sum = vec![0.0; machines];
        for row in members {
            row.to.keys().for_each(|&machine| sum[machine] += row.members.len() as f64 / (row.to.len() as f64).sqrt());
        }
        let length = sum.iter().map(|part| part * part).sum::<f64>().sqrt().max(f64::MIN_POSITIVE);
        sum.into_iter().map(|part| part / length).collect::<Vec<f64>>()
    };
    let likeness = |row: &Row, centre: &[f64]| {
        row.to.keys().map(|&machine| centre[machine]).sum::<f64>() / (row.to.len().max(1) as f64).sqrt()
    };
    // Each row's centre, and how like it the row is. Streams that go nowhere stay a row of their own.
    let mut nearest: Vec<(usize, f64)> =
        rows.iter().map(|row| (most, if row.to.is_empty() { 2.0 } else { 0.0 })).collect();
    let offer = |nearest: &mut [(usize, f64)], group: usize, centre: &[f64]| {
        for (row, best) in rows.iter().zip(nearest) {
            let likeness = likeness(row, centre);
            if likeness >= best.1 {
                *best = (group, likeness);
            }
        }
    };
    for group in 0..most - 1 {
        let need = |index: usize| rows[index].members.len() as f64 * (1.0 - nearest[index].1);
        let worst_served = (0..rows.len()).rev().max_by(|&one, &other| need(one).total_cmp(&need(other)));
        offer(&mut nearest, group, &centre(&mut worst_served.into_iter().map(|index| &rows[index])));
    }
    for _ in 0..ROUNDS {
        let members = |group| rows.iter().zip(&nearest).filter(move |(_, best)| best.0 == group).map(|(row, _)| row);
        let centres: Vec<Vec<f64>> = (0..most - 1).map(|group| centre(&mut members(group))).collect();
        nearest.iter_mut().filter(|best| best.0 < most).for_each(|best| best.1 = 0.0);
        centres.iter().enumerate().for_each(|(group, centre)| offer(&mut nearest, group, centre));
    }
    joined(nearest.into_iter().map(|best| best.0).zip(rows))
}
