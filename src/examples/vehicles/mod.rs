//! The events of `vehicles`: an evening trip for each vehicle, scripted so that it breaks each rule once.

mod trip;

use std::fmt::Write;

use rand::RngExt;

use super::planted::{self, Planted};
use super::{Seed, files};
use crate::project::Files;
use trip::{Controls, IDLE, START, Trip, Vehicle};

const BUS: Vehicle = Vehicle { name: "Bus", seed: 1, per_ten_seconds: 10, top_speed: 80, top_rpm: 3000, top_km: 300 };
const TAXI: Vehicle = Vehicle { name: "Taxi", seed: 2, per_ten_seconds: 7, top_speed: 100, top_rpm: 5500, top_km: 500 };
const TRUCK: Vehicle =
    Vehicle { name: "Truck", seed: 3, per_ten_seconds: 4, top_speed: 80, top_rpm: 2800, top_km: 700 };

/// Where the two areas of the rules begin, in metres along the road. Each is 400 m long.
const SCHOOL: u32 = 4000;
const HOSPITAL: u32 = 6000;

/// A little after 23:00.
const NIGHT: u64 = START + 725_000;

pub fn events(seed: Seed) -> Files {
    let mut planted = Planted::default();

    let mut bus = evening(&BUS);
    bus.change_speed(0);
    bus.keep_on_until(NIGHT);
    bus.pass_daily_distance();
    bus.incident("moves after service hours", 4, Controls::steady(6));
    bus.hold(3, IDLE);

    let mut taxi = evening(&TAXI);
    taxi.change_speed(65);
    taxi.keep_on_until(NIGHT);
    taxi.pass_daily_distance();
    taxi.incident("too fast at night", 3, Controls::steady(74));
    let blow_out = taxi.now();
    taxi.change_speed(0);

    let mut truck = evening(&TRUCK);
    truck.keep_on_until(NIGHT);
    truck.pass_daily_distance();
    truck.incident("too loud at night", 2, Controls { rpm: 2300, ..Controls::steady(50) });
    truck.hold(1, Controls::steady(50));
    truck.change_speed(0);

    let end = bus.now().max(taxi.now()).max(truck.now());
    files([
        ("events/bus.csv", bus.finish(seed, &mut planted)),
        ("events/taxi.csv", taxi.finish(seed, &mut planted)),
        ("events/truck.csv", truck.finish(seed, &mut planted)),
        ("events/taxi_tyre_pressure.csv", tyre(seed, blow_out, end, &mut planted)),
        (planted::FILE, planted.to_json_lines()),
    ])
}

/// The open road, the school, a red light and the hospital.
fn evening(vehicle: &'static Vehicle) -> Trip {
    let mut trip = Trip::new(vehicle);
    trip.hold(3, IDLE);
    trip.change_speed(45);
    trip.incident("over-revving", 2, Controls { rpm: vehicle.top_rpm + 300, ..Controls::steady(48) });
    trip.change_speed(vehicle.top_speed - 3);
    trip.incident("speeding", 4, Controls::steady(vehicle.top_speed + 4));
    trip.change_speed(70);
    trip.incident("coasting in neutral", 3, Controls { rpm: IDLE.rpm, ..Controls::steady(68) });
    trip.change_speed(75);
    trip.incident("harsh braking", 1, Controls { brake: 92, ..Controls::steady(52) });
    trip.change_speed(55);
    trip.incident("riding the brake", 3, Controls { brake: 30, rpm: 2400, speed: 55 });

    trip.keep_on_to(SCHOOL - 250);
    trip.change_speed(26);
    trip.keep_on_to(SCHOOL + 100);
    trip.incident("speeding past the school", 3, Controls::steady(33));
    trip.change_speed(26);
    trip.keep_on_to(SCHOOL + 450);

    trip.change_speed(0);
    trip.hold(4, IDLE);
    trip.incident("racing the engine at a stop", 2, Controls { rpm: 2500, ..IDLE });
    trip.hold(4, IDLE);

    trip.change_speed(50);
    trip.keep_on_to(HOSPITAL);
    trip.change_speed(5);
    trip.incident("idling in a prohibited area", 6, IDLE);
    trip.change_speed(50);
    trip.keep_on_to(HOSPITAL + 1000);
    trip
}

/// A reading a second. The tyre runs hot, its sensor drops out for a while, and in the end it bursts.
fn tyre(seed: Seed, blow_out: u64, end: u64, planted: &mut Planted) -> String {
    const HOT: std::ops::Range<u64> = 200..204;
    const SILENT: std::ops::Range<u64> = 400..425;
    let at = |second: u64| START + 1000 * second;
    let burst = (blow_out - START) / 1000;
    HOT.for_each(|second| planted.note("Tyre overinflated", at(second)));
    planted.note("Tyre sensor silent", at(SILENT.start - 1 + 10));
    // These are the flat readings within five seconds of the last sound one.
    (burst..burst + 5).for_each(|second| planted.note("Tyre blow-out", at(second)));

    let (mut chance, mut table) = (seed.chance(4), String::from("time,value\n"));
    for second in (0..=(end - START) / 1000).filter(|second| !SILENT.contains(second)) {
        let psi = match second.checked_sub(burst) {
            Some(since) => 18 / (since + 1),
            None if HOT.contains(&second) => 56,
            None => 54_u64.saturating_sub(second.abs_diff(HOT.start) / 15).max(46),
        };
        let _ = writeln!(table, "{},{psi}.{}", at(second), chance.random_range(0..5_u32));
    }
    table
}
