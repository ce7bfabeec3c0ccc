//! Four Maven projects, each with a plain Drools driver of its own. Planned from its checkout, each gives on several
//! machines what its driver does.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::{Value, json};

use crate::common::{Bundle, Output, Project, json_lines, repository, run};

struct Application {
    project: Project,
    chance: Pcg64,
    now: u32,
}

/// An application that has been moved, with what its own driver printed.
struct Moved {
    project: Project,
    bundle: Bundle,
    expected: String,
}

impl Application {
    fn open(name: &str) -> Self {
        let project = Project::copy_of(&repository(&format!("tests/end_to_end/applications/{name}")));
        project.write("cluster.json", r#"{"machines": 3}"#);
        Self { project, chance: Pcg64::seed_from_u64(1), now: 7000 }
    }

    fn below(&mut self, limit: u32) -> u32 {
        self.chance.random_range(0..limit)
    }

    fn pick<'a>(&mut self, items: &[&'a str]) -> &'a str {
        items[self.below(items.len() as u32) as usize]
    }

    /// Sevens, so that no record comes at the very end of a window, where a driver may do either first.
    fn later(&mut self, most: u32) -> u32 {
        self.now += 7 * (1 + self.below(most / 7));
        self.now
    }

    fn events(&self, file: &str, lines: impl IntoIterator<Item = impl ToString>) {
        self.project.write(
            &format!("events/{file}"),
            lines.into_iter().map(|line| line.to_string() + "\n").collect::<String>(),
        );
    }

    /// Builds the project with its own POM, and runs the driver, which is in this module and package.
    fn moved(self, module: &str, package: &str) -> Moved {
        let checkout = Bundle::at(self.project.path(""));
        let goals = ["compile", "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath"];
        let flags = ["--batch-mode", "--quiet", "-Dmdep.outputFile=target/classpath.txt"];
        checkout.in_its_folder(Command::new("mvn").args(flags).args(goals)).succeeds();
        let class_path =
            format!("{module}/target/classes:{}", checkout.read(&format!("{module}/target/classpath.txt")));
        let mut java = Command::new("java");
        java.current_dir(&checkout.folder).args(["-XX:TieredStopAtLevel=1", "-cp", &class_path]);
        java.arg(format!("{package}.Driver"));
        let bundle = self.project.bundle(&[]);
        assert!(!bundle.folder.join(format!("app/src/main/java/{package}/Driver.java")).exists());
        Moved { expected: run(&mut java).succeeds().stdout, project: self.project, bundle }
    }
}

impl Moved {
    fn verify(&self, expected: &str) -> Output {
        let file = self.project.beside("expected.jsonl");
        fs::write(&file, expected).unwrap();
        self.bundle.run("verify", &self.project.path("events"), &["--expect", file.to_str().unwrap()])
    }

    /// Each of `rules`, and no other, must have given outputs, and each of the `sharded` on several machines.
    #[track_caller]
    fn matches_its_driver(&self, rules: &[&str], sharded: &[&str]) {
        self.verify(&self.expected).succeeds().says("as expected");
        let results = self.bundle.results("verify/local");
        assert_eq!(results.rejected(), [Value::Null; 0]);
        let outputs: Vec<Value> = json_lines(&results.folder.join("outputs.jsonl"));
        assert_eq!(outputs.len(), self.expected.lines().count());
        let values = |key: &str, rule: Option<&str>| -> BTreeSet<&str> {
            let own = outputs.iter().filter(|output| rule.is_none_or(|rule| output["rule"] == rule));
            own.map(|output| output[key].as_str().unwrap()).collect()
        };
        assert_eq!(values("rule", None), rules.iter().copied().collect());
        assert!(values("machine", None).len() > 1);
        sharded.iter().for_each(|rule| assert!(values("machine", Some(rule)).len() > 1, "{rule} ran on one machine"));
    }
}

#[test]
fn a_fraud_check_with_a_session_for_each_payment_is_spread_without_a_key() {
    let mut app = Application::open("payments");
    let payments: Vec<Value> = (0..300)
        .map(|id| {
            let (merchant, country) = (format!("shop {}", app.below(20)), app.pick(&["DE", "FR", "US"]));
            json!({"time": app.later(500), "id": id, "merchant": merchant, "country": country, "amount": 25 * app.below(50)})
        })
        .collect();
    app.events("Payment.jsonl", payments);
    app.events("Blocked.jsonl", ["shop 3", "shop 11"].map(|merchant| json!({"merchant": merchant})));
    let moved = app.moved("service", "pay");
    moved.matches_its_driver(&["Blocked merchant", "Hold", "Report"], &["Report"]);

    let wrong = moved.expected.replacen(r#""points":90"#, r#""points":91"#, 1);
    moved.verify(&wrong).exits(1).says(r#"rule "Report": 1"#).says("`points` is 90, not 91");
}

#[test]
fn a_log_monitor_reads_delimited_lines_and_runs_its_job_each_minute() {
    let mut app = Application::open("logs");
    let (mut lines, mut logins) = (vec!["# time|host|level|text".to_owned()], Vec::new());
    for _ in 0..300 {
        let entry =
            app.pick(&["INFO|starting", "INFO|ready", "INFO|ready", "ERROR|disk a|b is full", "ERROR|no route"]);
        lines.push(format!("{}|host{}|{entry}", app.later(900), app.below(4)));
        logins.push(format!("{} user{} {}", app.later(900), app.below(8), app.pick(&["ok", "refused"])));
    }
    app.events("syslog.log", lines);
    app.events("audit.txt", logins);
    let rules = ["Login after a refusal", "Second ticket", "Slow start", "hook ops.Rollup"];
    app.moved(".", "ops").matches_its_driver(&rules, &rules[..1]);
}

#[test]
fn an_alerting_service_gets_changes_of_its_triggers_in_every_shard() {
    let mut app = Application::open("alerting");
    let mut feed = vec![json!({"@stream": "Trigger", "tenant": "a", "name": "hot", "signal": "cpu", "limit": 80})];
    for _ in 0..600 {
        let (time, host, signal) = (app.later(400), format!("host{}", app.below(9)), app.pick(&["cpu", "disk"]));
        let (tenant, name, value) = (app.pick(&["a", "b"]), app.pick(&["hot", "full"]), app.below(100));
        feed.push(match app.below(20) {
            0 => json!({"@stream": "Trigger", "time": time, "tenant": tenant, "name": name, "signal": signal, "limit": value}),
            1 => json!({"@stream": "Trigger", "time": time, "tenant": tenant, "name": name, "@delete": true}),
            2 => json!({"@stream": "Mute", "time": time, "host": host, "signal": signal}),
            3 | 4 => json!({"@stream": "Mute", "time": time, "host": host, "signal": signal, "@delete": true}),
            _ => json!({"@stream": "Metric", "time": time, "host": host, "signal": signal, "value": value}),
        });
    }
    app.events("feed.jsonl", feed);
    app.moved(".", "watch").matches_its_driver(&["Jump", "Threshold"], &["Threshold"]);
}

#[test]
fn the_two_bases_of_a_kmodule_run_apart_in_cloud_mode() {
    let mut app = Application::open("depot");
    let feed: Vec<Value> = (0..200)
        .map(|number| {
            // Some records come twice, which only the base under equality ignores.
            let (stream, id) = (app.pick(&["Order", "Order", "Delivery"]), number - app.below(2).min(number));
            json!({"@stream": stream, "time": app.later(500), "id": id, "item": app.pick(&["nut", "bolt", "nail", "pin"]), "count": 1 + app.below(12)})
        })
        .collect();
    app.events("feed.jsonl", feed);
    app.moved(".", "depot").matches_its_driver(&["More ordered than delivered", "billing/Order", "stock/Order"], &[]);
}
