//! Shifts the rates of a run of the grid's rules, and lets `balance` answer.

use std::path::Path;

use serde_json::Value;
use tiny_http::{Response, Server};

use crate::common::{Bundle, Output, planner, run};
use crate::deployed::untimed;
use crate::feeder::Feeder;
use crate::grid::endpoint;
use crate::servers::wait_for;

/// Gaps as in [`crate::grid::AT_FIRST`].
const SHIFTED: [i64; 4] = [4, 4, 100, 1000];

pub struct Balancing<'a> {
    pub folder: &'a Path,
    pub bundle: &'a Bundle,
    pub feeder: &'a Feeder,
    /// Waits until the run is past this moment.
    pub catch_up: &'a dyn Fn(),
}

/// A run that has just taken over may not answer yet.
fn answer(path: &str) -> Value {
    wait_for(path, || endpoint().request(path, Some(&endpoint().token))).1
}

impl Balancing<'_> {
    /// The statistics before and after at least five seconds of the events that are sent from now on.
    fn two_gatherings(&self) -> [Value; 2] {
        (self.catch_up)();
        let after = |seconds: f64| {
            wait_for("statistics", || {
                let stats = answer("/v1/stats");
                (stats["seconds"].as_f64() > Some(seconds)).then(|| untimed(stats))
            })
        };
        let first = after(after(0.0)["seconds"].as_f64().unwrap());
        let last = after(first["seconds"].as_f64().unwrap() + 5.0);
        [first, last]
    }

    /// It is served gatherings that lie a known event time apart, so the wall clock decides nothing.
    fn round(&self) -> Output {
        let ([first, last], plan) = (self.two_gatherings(), answer("/v1/plan"));
        let server = Server::http("127.0.0.1:0").unwrap();
        let link = format!("http://{}/#token={}", server.server_addr(), endpoint().token);
        std::thread::spawn(move || {
            let mut first = Some(first);
            for request in server.incoming_requests() {
                let body = if request.url() == "/v1/plan" { Some(plan.clone()) } else { first.take() };
                request.respond(Response::from_string(body.as_ref().unwrap_or(&last).to_string())).unwrap();
            }
        });
        let mut balance = planner();
        balance.envs(self.bundle.script().get_envs().filter_map(|(name, value)| Some((name, value?))));
        balance.current_dir(self.folder).args(["balance", "bundle", "--every", "1ms", "--rounds", "1"]);
        run(balance.args(["--status", &link, "--settings", "settings.properties", "--min-gain", "15%"])).succeeds()
    }

    /// The first round hands over, and the second moves nothing.
    pub fn parts_the_busy_rules_once(&self) {
        let are_together = || {
            let plan = answer("/v1/plan");
            let on_first = |rule: &str| plan["machines"][0]["rules"].as_array().unwrap().contains(&rule.into());
            on_first("East swings") == on_first("West swings")
        };
        assert!(are_together());
        self.feeder.set_gaps(SHIFTED);
        self.round().says("Handed over.");
        self.round().says("Nothing moves");
        assert!(!are_together());
        self.feeder.set_gaps([50, 50, 50, 1000]);
    }
}
