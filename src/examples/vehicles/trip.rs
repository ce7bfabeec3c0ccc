//! A vehicle driving along one straight road, and the table of its readings. All arithmetic is in whole numbers.

use std::fmt::Write;

use rand::RngExt;

use crate::examples::Seed;
use crate::examples::planted::Planted;

/// 2024-05-14 at 22:48 UTC.
pub const START: u64 = 1_715_726_880_000;

const DAY: u64 = 86_400_000;

/// Cells become events from left to right, so for a moment a rule sees some new values beside old ones. In this
/// order, the first value that a rule names is the one that ends its incident, and no firing trails behind it.
const COLUMNS: [&str; 7] = ["brake", "rpm", "speed", "longitude", "latitude", "distance", "time"];

pub const IDLE: Controls = Controls { brake: 0, rpm: 700, speed: 0 };

/// With the limits that its rules set.
pub struct Vehicle {
    pub name: &'static str,
    pub seed: u64,
    pub per_ten_seconds: u32,
    pub top_speed: u32,
    pub top_rpm: u32,
    pub top_km: u32,
}

#[derive(Clone, Copy)]
pub struct Controls {
    pub brake: u32,
    pub rpm: u32,
    pub speed: u32,
}

impl Controls {
    pub fn steady(speed: u32) -> Self {
        if speed == 0 { IDLE } else { Self { brake: 0, rpm: 1000 + 8 * speed, speed } }
    }
}

struct Reading {
    time: u64,
    controls: Controls,
    metres: u32,
    incident: Option<&'static str>,
}

pub struct Trip {
    vehicle: &'static Vehicle,
    readings: Vec<Reading>,
    speed: u32,
    metres: u32,
    /// Where on the road the day's distance reaches its limit.
    daily_limit: u32,
}

impl Trip {
    pub fn new(vehicle: &'static Vehicle) -> Self {
        Self { vehicle, readings: Vec::new(), speed: 0, metres: 0, daily_limit: 0 }
    }

    /// The time of the next reading.
    pub fn now(&self) -> u64 {
        START + self.readings.len() as u64 * 10_000 / u64::from(self.vehicle.per_ten_seconds)
    }

    fn read(&mut self, controls: Controls, incident: Option<&'static str>) {
        self.speed = controls.speed;
        self.metres += controls.speed * 100 / (36 * self.vehicle.per_ten_seconds);
        self.readings.push(Reading { time: self.now(), controls, metres: self.metres, incident });
    }

    pub fn hold(&mut self, readings: u32, controls: Controls) {
        (0..readings).for_each(|_| self.read(controls, None));
    }

    /// `rule` is the rule's name without the vehicle's.
    pub fn incident(&mut self, rule: &'static str, readings: u32, controls: Controls) {
        (0..readings).for_each(|_| self.read(controls, Some(rule)));
    }

    /// By about 5 km/h a second, so that the first step down ends any speeding.
    pub fn change_speed(&mut self, target: u32) {
        let step = (40 / self.vehicle.per_ten_seconds).max(6);
        while self.speed != target {
            let speed = target.clamp(self.speed.saturating_sub(step), self.speed + step);
            self.read(Controls { brake: if speed < self.speed { 25 } else { 0 }, ..Controls::steady(speed) }, None);
        }
    }

    pub fn keep_on_to(&mut self, metres: u32) {
        while self.metres < metres {
            self.hold(1, Controls::steady(self.speed));
        }
    }

    pub fn keep_on_until(&mut self, time: u64) {
        while self.now() < time {
            self.hold(1, Controls::steady(self.speed));
        }
    }

    /// Every metre from here on is one too many for the day.
    pub fn pass_daily_distance(&mut self) {
        self.daily_limit = self.metres;
    }

    /// Gives the CSV, with a little noise on speed and RPM that stays clear of every threshold.
    pub fn finish(&self, draw: Seed, planted: &mut Planted) -> String {
        let Vehicle { name, seed, top_km, .. } = self.vehicle;
        let mut chance = draw.chance(*seed);
        let mut table = format!("time,{}\n", COLUMNS.map(|value| format!("{}_{value}", name.to_lowercase())).join(","));
        for &Reading { time, controls, metres, incident } in &self.readings {
            for rule in incident.into_iter().chain((metres > self.daily_limit).then_some("too far in a day")) {
                planted.note(&format!("{name} {rule}"), time);
            }
            let noise = if controls.speed == 0 { 0 } else { chance.random_range(0..15_u32) };
            let cells = [
                controls.brake.to_string(),
                (controls.rpm + chance.random_range(0..60_u32)).to_string(),
                decimal(10 * controls.speed + noise, 1),
                decimal(127_300_000 + 8 * metres, 6),
                decimal(36_300_000 + 6 * metres, 6),
                decimal(1000 * top_km + metres - self.daily_limit, 3),
                decimal(time % DAY / 360, 4),
            ];
            let _ = writeln!(table, "{time},{}", cells.join(","));
        }
        table
    }
}

fn decimal(scaled: impl Into<u64>, places: u32) -> String {
    let (scaled, unit) = (scaled.into(), 10_u64.pow(places));
    format!("{}.{:0width$}", scaled / unit, scaled % unit, width = places as usize)
}
