//! The events of `fraud`: two hours of ordinary business, and an incident for each rule on cards and accounts of
//! their own. Near misses are planted too, and must raise nothing.

use std::collections::BTreeMap;
use std::fmt::Write;

use rand::RngExt;
use serde_json::{Value, json};

use super::Seed;
use super::planted::{self, Planted};
use crate::project::Files;

/// 2024-05-14 at 09:00 UTC. Times below are seconds from then.
const START: u64 = 1_715_677_200_000;
const MINUTE: u32 = 60;
const END: u32 = 120 * MINUTE;

/// Cards and accounts with numbers below this one do only ordinary business.
const CUSTOMERS: u32 = 100;
const BLOCKED_CARD: u32 = 100;
const LAST_CARD: u32 = 108;

const HOME: &str = "NO";
const SHOPS: [&str; 5] = ["Corner Grocer", "City Transit", "Harbour Books", "North Fuel", "Daily Bakery"];

#[derive(Default)]
struct Bank {
    /// For each stream, its records with their times.
    streams: BTreeMap<&'static str, Vec<(u32, Value)>>,
    transfers: u32,
    planted: Planted,
}

pub fn events(seed: Seed) -> Files {
    let mut bank = Bank::default();
    bank.ordinary_business(seed);
    bank.card_incidents();
    bank.account_incidents();

    let card = |number| json!({"number": card(number), "limit": 2000, "blocked": number == BLOCKED_CARD});
    let cards: String = (0..=LAST_CARD).map(|number| format!("{}\n", card(number))).collect();
    let mut files = super::files([("events/Card.jsonl", cards), (planted::FILE, bank.planted.to_json_lines())]);
    for (stream, mut records) in bank.streams {
        records.sort_by_key(|&(time, _)| time);
        let mut lines = String::new();
        for (time, mut record) in records {
            let (hour, minute, second) = (9 + time / 3600, time / 60 % 60, time % 60);
            record["time"] = format!("2024-05-14T{hour:02}:{minute:02}:{second:02}Z").into();
            let _ = writeln!(lines, "{record}");
        }
        files.insert(format!("events/{stream}.jsonl"), lines.into_bytes());
    }
    files
}

fn card(number: u32) -> String {
    format!("C{number:03}")
}

fn account(number: u32) -> String {
    format!("A{number:03}")
}

impl Bank {
    /// Amounts, countries and turns are such that no chain of chances can break a rule.
    fn ordinary_business(&mut self, seed: Seed) {
        let mut chance = seed.chance(1);
        let mut below = |bound: u32| chance.random_range(0..bound);
        for time in (0..END).step_by(4) {
            let (channel, shop) = (if below(3) == 0 { "ONLINE" } else { "IN_STORE" }, SHOPS[below(5) as usize]);
            self.pay(time + below(4), below(CUSTOMERS), 300 + below(15_000), channel, shop);
        }
        for (turn, time) in (0..).zip((0..END).step_by(50)) {
            self.withdraw(time + below(50), turn * 37 % CUSTOMERS, 20 * (1 + below(15)), HOME);
        }
        for (turn, time) in (0..).zip((0..END - MINUTE).step_by(10)) {
            let customer = turn * 13 % CUSTOMERS;
            if below(10) == 0 {
                self.log_in(time, customer, false);
            }
            self.log_in(time + 1 + below(9), customer, true);
        }
        for time in (0..END - 3 * MINUTE).step_by(25) {
            self.transfer(time + below(25), below(CUSTOMERS), 10 + below(3000), Some(5 + below(60)));
        }
    }

    fn card_incidents(&mut self) {
        self.pay(5 * MINUTE, BLOCKED_CARD, 4590, "IN_STORE", SHOPS[0]);
        self.plant("Blocked card used", 5 * MINUTE);
        self.withdraw(7 * MINUTE, BLOCKED_CARD, 200, HOME);
        self.plant("Blocked card used", 7 * MINUTE);

        self.pay(12 * MINUTE, 101, 200_000, "ONLINE", SHOPS[2]);
        self.pay(14 * MINUTE, 101, 249_900, "ONLINE", SHOPS[2]);
        self.plant("Payment over the card's limit", 14 * MINUTE);

        self.pay(20 * MINUTE, 102, 15_000, "ONLINE", "Quick Gold");
        self.plant("Payment to a watched merchant", 20 * MINUTE);

        for (card, abroad_after) in [(103, 4 * MINUTE), (104, 11 * MINUTE)] {
            self.pay(30 * MINUTE, card, 1250, "IN_STORE", SHOPS[4]);
            self.withdraw(30 * MINUTE + abroad_after, card, 300, "BR");
        }
        self.plant("Card in two countries at once", 34 * MINUTE);

        for (card, gap) in [(105, 2 * MINUTE), (106, 6 * MINUTE)] {
            (0..3).for_each(|visit| self.withdraw(45 * MINUTE + visit * gap, card, 400, HOME));
        }
        self.plant("Too much cash in ten minutes", 49 * MINUTE);

        for (card, tries) in [(107, 7), (108, 4)] {
            (0..tries).for_each(|attempt| self.pay(60 * MINUTE + 8 * attempt, card, 100, "ONLINE", SHOPS[1]));
            self.pay(66 * MINUTE, card, 89_900, "ONLINE", SHOPS[2]);
        }
        self.plant("Card tested with tiny payments", 60 * MINUTE + 8 * 4);
        self.plant("Large payment on a tested card", 66 * MINUTE);
    }

    fn account_incidents(&mut self) {
        for (account, failures) in [(100, 4), (101, 2)] {
            (0..failures).for_each(|attempt| self.log_in(80 * MINUTE + 10 * attempt, account, false));
            self.log_in(81 * MINUTE, account, true);
            self.transfer(83 * MINUTE, account, 4800, Some(20));
        }
        self.plant("Password guessed", 81 * MINUTE);
        self.plant("Transfer from a taken-over account", 83 * MINUTE);

        self.transfer(90 * MINUTE, 102, 700, None);
        self.plant("Transfer not confirmed", 92 * MINUTE);
        self.transfer(95 * MINUTE, 103, 700, Some(3 * MINUTE));
        self.plant("Transfer not confirmed", 97 * MINUTE);

        self.transfer(105 * MINUTE, 104, 9900, Some(30));
        self.plant("Transfer just under the reporting limit", 105 * MINUTE);
        self.transfer(108 * MINUTE, 105, 10_000, Some(30));
    }

    fn plant(&mut self, rule: &str, time: u32) {
        self.planted.note(rule, START + 1000 * u64::from(time));
    }

    fn record(&mut self, stream: &'static str, time: u32, fields: Value) {
        self.streams.entry(stream).or_default().push((time, fields));
    }

    fn pay(&mut self, time: u32, number: u32, cents: u32, channel: &str, shop: &str) {
        let (amount, merchant) = (f64::from(cents) / 100.0, json!({"name": shop, "country": HOME}));
        let fields = json!({"card": card(number), "amount": amount, "channel": channel, "merchant": merchant});
        self.record("Payment", time, fields);
    }

    fn withdraw(&mut self, time: u32, number: u32, amount: u32, country: &str) {
        self.record("Withdrawal", time, json!({"card": card(number), "amount": amount, "country": country}));
    }

    fn log_in(&mut self, time: u32, number: u32, accepted: bool) {
        self.record("Login", time, json!({"account": account(number), "accepted": accepted}));
    }

    fn transfer(&mut self, time: u32, number: u32, amount: u32, confirmed_after: Option<u32>) {
        self.transfers += 1;
        self.record("Transfer", time, json!({"id": self.transfers, "account": account(number), "amount": amount}));
        if let Some(delay) = confirmed_after {
            self.record("Confirmation", time + delay, json!({"transfer": self.transfers}));
        }
    }
}
