//! Real input: a car trip as its logger wrote it, under the rules of `car-trip/`.

use std::collections::BTreeMap;

use crate::common::{Project, repository, shared};
use crate::thresholds::{self, Row, Threshold};

// The trip's columns, after the time.
const COOLANT: usize = 0;
const RPM: usize = 2;
const SPEED: usize = 3;
const PEDAL: usize = 8;

#[test]
fn the_rules_check_without_a_warning() {
    let report = project().check();
    let codes: Vec<_> = report["diagnostics"].as_array().unwrap().iter().map(|each| &each["code"]).collect();
    assert_eq!(codes, [""; 0]);
}

#[test]
#[ignore = "needs the folder that CEP_SHARED names"]
fn shared_car_trip_verifies_as_it_is() {
    let (project, trip) = (project(), shared("data/obd2-trip.csv"));
    let results = project.bundle(&[]).verify(&trip);
    let (stats, detections) = (results.stats(), results.detections());
    let rows = thresholds::rows(&std::fs::read_to_string(trip).unwrap(), milliseconds);
    let cells = rows.iter().flat_map(|(_, cells)| cells.iter().chain([&cells[SPEED]])).flatten();
    assert_eq!(stats["events"], cells.count(), "each cell is an event, and a speed is two");
    assert_eq!(stats["rejected"], 0);
    assert_eq!(stats["machines"].as_array().unwrap().len(), 3);

    let detected = thresholds::detected(&detections);
    assert_eq!(detected.len(), project.check()["rules"].as_array().unwrap().len(), "only {:?} fired", detected.keys());
    let above = |column, limit| Threshold { column, is_above: true, limit };
    let below = |column, limit| Threshold { column, is_above: false, limit };
    let plain = |rule: &[Threshold]| thresholds::firings(rule, &rows);
    assert_eq!(detected["Over-revving while cold"], plain(&[below(COOLANT, 70.0), above(RPM, 2300.0)]));
    assert_eq!(detected["Very high speed"], plain(&[above(SPEED, 190.0)]));
    let labouring = [above(PEDAL, 55.0), below(RPM, 1700.0), above(SPEED, 30.0)];
    assert_eq!(detected["Labouring in too high a gear"], plain(&labouring));
    assert_eq!(detected["Harsh braking"], harsh_braking(&rows));
    assert_eq!(detected["Long idling"], long_idling(&rows));
    println!("car trip: {} events, {} detections", stats["events"], detections.len());
}

fn project() -> Project {
    Project::copy_of(&repository("tests/end_to_end/car-trip"))
}

/// From `19:17:19.418`.
fn milliseconds(time: &str) -> i64 {
    let parts = time.split([':', '.']).map(|part| part.parse::<i64>().unwrap());
    parts.zip([3_600_000, 60_000, 1000, 1]).map(|(part, unit)| part * unit).sum()
}

/// Each speed that is 28 km/h below one of the two seconds before it.
fn harsh_braking(rows: &[Row]) -> BTreeMap<i64, usize> {
    let speeds: Vec<(i64, f64)> = rows.iter().filter_map(|(time, cells)| Some((*time, cells[SPEED]?))).collect();
    let is_harsh = |&(index, &(now, speed)): &(usize, &(i64, f64))| {
        let mut recent = speeds[..index].iter().rev().take_while(|(time, _)| now - time <= 2000);
        recent.any(|(_, earlier)| *earlier >= speed + 28.0)
    };
    speeds.iter().enumerate().filter(is_harsh).map(|(_, &(time, _))| (time, 1)).collect()
}

/// Twenty seconds into each stop with the engine running.
fn long_idling(rows: &[Row]) -> BTreeMap<i64, usize> {
    let is_idling = |(_, cells): &Row| cells[SPEED] == Some(0.0) && cells[RPM].is_some_and(|rpm| rpm > 0.0);
    let spells: Vec<&[Row]> = rows.chunk_by(|one, next| is_idling(one) == is_idling(next)).collect();
    let long = spells.windows(2).filter(|pair| is_idling(&pair[0][0]) && pair[1][0].0 - pair[0][0].0 >= 20_000);
    long.map(|pair| (pair[0][0].0 + 20_000, 1)).collect()
}
