//! What shorthand rules must detect in a table of values, worked out with neither Drools nor the planner's parser.

use std::collections::BTreeMap;

/// A time in milliseconds, and a cell for each stream.
pub type Row = (i64, Vec<Option<f64>>);

pub struct Threshold {
    pub column: usize,
    pub is_above: bool,
    pub limit: f64,
}

/// The rows below the header of a CSV whose first column is the time.
pub fn rows(table: &str, read_time: impl Fn(&str) -> i64) -> Vec<Row> {
    let row = |line: &str| {
        let (time, cells) = line.split_once(',').unwrap();
        (read_time(time), cells.split(',').map(|cell| (!cell.is_empty()).then(|| cell.parse().unwrap())).collect())
    };
    table.lines().skip(1).map(row).collect()
}

/// How often a rule fires at each time: on every event of a stream that it names, if the latest values then pass.
pub fn firings(rule: &[Threshold], rows: &[Row]) -> BTreeMap<i64, usize> {
    let (mut latest, mut firings) = (BTreeMap::new(), BTreeMap::new());
    for (time, cells) in rows {
        for (column, cell) in cells.iter().enumerate() {
            let Some(value) = cell.filter(|_| rule.iter().any(|test| test.column == column)) else { continue };
            latest.insert(column, value);
            let passes = |test: &Threshold| {
                let value = latest.get(&test.column);
                value.is_some_and(|&value| if test.is_above { value > test.limit } else { value < test.limit })
            };
            if rule.iter().all(passes) {
                *firings.entry(*time).or_default() += 1;
            }
        }
    }
    firings
}

/// The same figures for each rule of a run.
pub fn detected(detections: &[crate::common::Detection]) -> BTreeMap<&str, BTreeMap<i64, usize>> {
    let mut rules: BTreeMap<&str, BTreeMap<i64, usize>> = BTreeMap::new();
    for detection in detections {
        *rules.entry(&detection.rule).or_default().entry(detection.time).or_default() += 1;
    }
    rules
}
