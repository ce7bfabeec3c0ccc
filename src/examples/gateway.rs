//! The events of `gateway`: a minute of harmless clients, and of a few that each set off one rule.

use std::fmt::Write;

use rand::RngExt;

use super::Seed;
use super::planted::{self, Planted};
use crate::project::Files;

/// 2024-05-14 at 09:00 UTC.
const START: u64 = 1_715_677_200_000;
const MILLIS: u32 = 60_000;
const CLIENTS: u32 = 200;
const BACKENDS: u32 = 8;
const REPEATS: u32 = 3;

const STREAMS: [(&str, &str); 4] = [
    ("Request", "client,path,status,bytes"),
    ("Login", "client,account,country,success"),
    ("Checkout", "client,account,amount"),
    ("Probe", "backend,millis"),
];
const REQUEST: usize = 0;
const LOGIN: usize = 1;
const CHECKOUT: usize = 2;
const PROBE: usize = 3;

/// An event's milliseconds from the start of its incident, its stream, and its row, in which `#` is a fresh number.
type Step = (u32, usize, &'static str);

/// The rule fires at the last step.
const INCIDENTS: [(&str, &[Step]); 9] = [
    ("Replayed request", &[(0, REQUEST, "x#,/pay,200,900"), (7, REQUEST, "x#,/pay,200,900")]),
    ("Retry without backoff", &[(0, REQUEST, "x#,/cart,503,200"), (60, REQUEST, "x#,/cart,200,4000")]),
    ("Rate limit ignored", &[(0, REQUEST, "x#,/search,429,200"), (400, REQUEST, "x#,/item/1,200,4000")]),
    ("Search for hidden paths", &[(0, REQUEST, "x#,/backup,404,200"), (900, REQUEST, "x#,/admin,403,200")]),
    ("Huge download", &[(0, REQUEST, "x#,/export,200,81000000")]),
    ("Password spraying", &[(0, LOGIN, "x#,y#,NL,false"), (800, LOGIN, "x#,z#,NL,false")]),
    ("Login from two countries", &[(0, LOGIN, "x#,y#,NL,true"), (9000, LOGIN, "z#,y#,BR,true")]),
    ("Large checkout after a failed login", &[(0, LOGIN, "x#,y#,NL,false"), (8000, CHECKOUT, "x#,y#,1490.0")]),
    ("Backend stays slow", &[(0, PROBE, "slow#,950"), (5000, PROBE, "slow#,1200")]),
];

pub fn events(seed: Seed) -> Files {
    let (mut chance, mut planted) = (seed.chance(1), Planted::default());
    let mut rows: [Vec<(u32, String)>; 4] = Default::default();
    for client in 0..CLIENTS {
        let mut now = chance.random_range(0..2000_u32);
        rows[LOGIN].push((now, format!("c{client},a{client},NL,true")));
        while now < MILLIS {
            let (item, bytes) = (chance.random_range(0..5000_u32), chance.random_range(200..40_000_u32));
            let status = if chance.random_range(0..30_u32) == 0 { 404 } else { 200 };
            rows[REQUEST].push((now, format!("c{client},/item/{item},{status},{bytes}")));
            now += chance.random_range(300..3000_u32);
        }
        let checkout = format!("c{client},a{client},{}.0", chance.random_range(2..300_u32));
        rows[CHECKOUT].push((chance.random_range(2000..MILLIS), checkout));
    }
    for (backend, second) in (0..BACKENDS).flat_map(|backend| (0..60).step_by(5).map(move |second| (backend, second))) {
        rows[PROBE].push((1000 * second + backend, format!("b{backend},{}", chance.random_range(2..60_u32))));
    }
    for (number, (rule, steps)) in (0..REPEATS).flat_map(|_| INCIDENTS).enumerate() {
        let begins = chance.random_range(0..MILLIS - 10_000);
        for (after, stream, row) in steps {
            rows[*stream].push((begins + after, row.replace('#', &number.to_string())));
        }
        planted.note(rule, START + u64::from(begins + steps[steps.len() - 1].0));
    }
    let mut files = super::files([(planted::FILE, planted.to_json_lines())]);
    for ((stream, columns), mut rows) in STREAMS.into_iter().zip(rows) {
        rows.sort();
        let mut text = format!("time,{columns}\n");
        rows.iter().for_each(|(time, rest)| _ = writeln!(text, "{},{rest}", START + u64::from(*time)));
        files.insert(format!("events/{stream}.csv"), text.into_bytes());
    }
    files
}
