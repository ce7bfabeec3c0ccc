//! The events of `alarms`: five minutes in which some devices of a network each go through one episode of faults.

use std::fmt::Write;

use rand::RngExt;
use rand_pcg::Pcg64;

use super::Seed;
use super::planted::{self, Planted};
use crate::project::Files;

/// 2024-05-14 at 09:00 UTC.
const START: u64 = 1_715_677_200_000;
const DEVICES: u32 = 10_000;
const EPISODES: u32 = 3_000;
/// Every episode begins within these milliseconds, and takes under two minutes.
const LAST_BEGINNING: u32 = 180_000;
/// One device in so many is in maintenance.
const MAINTAINED: u32 = 50;
const KINDS: [&str; 4] = ["link", "power", "fan", "temperature"];

struct Network {
    chance: Pcg64,
    /// For the faults, the clears and the acks: their times, and the rest of their rows.
    streams: [Vec<(u64, String)>; 3],
    planted: Planted,
    /// Of the episode at hand.
    device: u32,
    now: u64,
    serial: u32,
}

pub fn events(seed: Seed) -> Files {
    let (streams, planted, device, now, serial) = Default::default();
    let mut network = Network { chance: seed.chance(1), streams, planted, device, now, serial };
    let first = network.below(DEVICES);
    for episode in 0..EPISODES {
        // The step has no factor in common with the number of devices, so none comes twice.
        network.device = (first + episode * 7) % DEVICES;
        network.now = START + u64::from(network.below(LAST_BEGINNING));
        network.episode();
    }
    let devices = (0..DEVICES).map(|device| format!("{},{}\n", name(device), device % MAINTAINED == 0));
    let devices = format!("name,maintenance\n{}", devices.collect::<String>());
    let mut files = super::files([("events/Device.csv", devices), (planted::FILE, network.planted.to_json_lines())]);
    for ((stream, more), mut rows) in
        [("Fault", ",serial"), ("Clear", ""), ("Ack", "")].into_iter().zip(network.streams)
    {
        rows.sort();
        let mut text = format!("time,device,kind{more}\n");
        rows.iter().for_each(|(time, rest)| _ = writeln!(text, "{time},{rest}"));
        files.insert(format!("events/{stream}.csv"), text.into_bytes());
    }
    files
}

fn name(device: u32) -> String {
    format!("sw-{device:05}")
}

impl Network {
    fn below(&mut self, bound: u32) -> u32 {
        self.chance.random_range(0..bound)
    }

    /// For more than a second, and up to so many more.
    fn wait(&mut self, seconds: u32) {
        self.now += u64::from(1100 + self.below(1000 * seconds));
    }

    fn episode(&mut self) {
        let kind = KINDS[self.below(4) as usize];
        match self.below(20) {
            _ if self.device.is_multiple_of(MAINTAINED) => self.fault(kind, "Suppress in maintenance"),
            0 => self.outage(),
            1..=2 => {
                (0..3).for_each(|_| self.brief(kind));
                self.planted.note("Flapping", self.now);
            }
            3..=9 => self.lasting(kind),
            _ => self.brief(kind),
        }
    }

    fn brief(&mut self, kind: &str) {
        self.wait(10);
        self.fault(kind, "Raise");
        self.wait(20);
        self.clear(kind);
    }

    fn lasting(&mut self, kind: &str) {
        self.fault(kind, "Raise");
        for _ in 0..4 {
            self.wait(5);
            self.fault(kind, "Count");
        }
        self.planted.note("Escalate", self.now);
        if self.below(3) == 0 {
            self.now += 60_000;
            self.planted.note("Page", self.now);
        } else {
            self.wait(40);
            self.send(2, kind, "Acknowledge");
        }
        self.wait(10);
        self.clear(kind);
    }

    fn outage(&mut self) {
        for kind in &KINDS[..3] {
            self.wait(2);
            self.fault(kind, "Raise");
        }
        self.planted.note("Outage", self.now);
        self.planted.note("Report outage", self.now);
        self.wait(60);
        KINDS[..3].iter().for_each(|kind| self.clear(kind));
    }

    /// One in four comes twice.
    fn fault(&mut self, kind: &str, rule: &str) {
        self.serial += 1;
        let fields = format!("{kind},{}", self.serial);
        self.send(0, &fields, rule);
        if self.below(4) == 0 && !self.device.is_multiple_of(MAINTAINED) {
            self.now += 500;
            self.send(0, &fields, "Drop duplicate");
            self.now -= 500;
        }
    }

    fn clear(&mut self, kind: &str) {
        self.send(1, kind, "Clear");
    }

    fn send(&mut self, stream: usize, fields: &str, rule: &str) {
        self.streams[stream].push((self.now, format!("{},{fields}", name(self.device))));
        self.planted.note(rule, self.now);
    }
}
