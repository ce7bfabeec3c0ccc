//! One project with its events, its plans, and the JVMs that run them.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use cep_planner::bundle::RESOURCES;
use cep_planner::examples;
use cep_planner::project::Files;
use serde_json::{Value, json};

use crate::common::{CLASS_PATH, Jvm, Project, read_json, run};
use crate::events;

const WARMING_ROUNDS: usize = 2;

pub struct Lab {
    project: Project,
    java: RefCell<Command>,
    /// One for each engine and each program to compare with, so that none's code is compiled for another's classes.
    jvms: RefCell<BTreeMap<String, Jvm>>,
    plans: Cell<usize>,
    /// The folder of the events that runs get.
    events: RefCell<String>,
    /// Of the first run on each folder; every other must have as many.
    detections: RefCell<BTreeMap<String, Value>>,
}

/// The folder of its bundle.
pub struct Plan(PathBuf);

impl Plan {
    pub fn json(&self) -> Value {
        read_json(self.0.join("plan.json"))
    }
}

pub struct Run {
    /// Seconds of a lone thread, or of all Java threads while the topology had tasks.
    pub cpu: f64,
    stats: Value,
}

impl Run {
    pub fn figure(&self, key: &str) -> f64 {
        self.stats[key].as_f64().unwrap()
    }

    /// The entries of one of its lists.
    pub fn tasks(&self, list: &str) -> impl Iterator<Item = &Value> {
        self.stats[list].as_array().into_iter().flatten()
    }

    pub fn each(&self, list: &str, key: &str) -> impl Iterator<Item = f64> {
        self.tasks(list).map(move |entry| entry[key].as_f64().unwrap())
    }

    pub fn bolts(&self, key: &str) -> impl Iterator<Item = f64> {
        self.each("bolts", key)
    }

    /// Those that have rules.
    pub fn machines(&self, key: &str) -> impl Iterator<Item = f64> {
        self.each("machines", key)
    }
}

impl Lab {
    pub fn example(name: &str) -> Self {
        Self::new(name, &examples::project(name).unwrap())
    }

    /// With the events of that example.
    pub fn new(example: &str, files: &Files) -> Self {
        let project = Project::of(&[]);
        files.iter().for_each(|(path, bytes)| project.write(path, bytes));
        events::write(example, 0, &project.beside("events"));
        events::write(example, 1000, &project.beside("sample"));
        Self::of(project, "3g")
    }

    /// Its events are in the folder `events` beside it.
    pub fn of(project: Project, heap: &str) -> Self {
        let classes = project.beside("classes");
        let sources = walkdir::WalkDir::new(project.path("java")).into_iter().flatten();
        let sources: Vec<_> =
            sources.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()).collect();
        if !sources.is_empty() {
            let flags = ["-parameters", "-proc:none", "-cp", &CLASS_PATH, "-d"];
            run(Command::new("javac").args(flags).arg(&classes).args(sources)).succeeds();
        }
        let mut java = Command::new("java");
        java.args(env::var("JAVA_OPTS").unwrap_or_default().split_whitespace()).stderr(Stdio::null());
        java.args([
            &format!("-Xms{heap}"),
            &format!("-Xmx{heap}"),
            // Or a thread would pay for the first use of each page.
            "-XX:+AlwaysPreTouch",
            // The tasks of all machines give way to the compiler, or they would keep it from ever catching up.
            "-XX:ThreadPriorityPolicy=1",
            "-XX:JavaPriority5_To_OSPriority=19",
            "-XX:CompilerThreadPriority=0",
            "-XX:+DisplayVMOutputToStderr",
            "--add-exports=java.management/sun.management=ALL-UNNAMED",
            "-cp",
            &format!("{}:{}", *CLASS_PATH, classes.display()),
        ]);
        java.arg("cepplanner.runtime.harness.BenchRunner");
        Self {
            project,
            java: RefCell::new(java),
            jvms: RefCell::default(),
            plans: Cell::new(0),
            events: RefCell::new("events".into()),
            detections: RefCell::default(),
        }
    }

    pub fn plan(&self, flags: &str) -> Plan {
        let folder = format!("bundle-{}", self.plans.replace(self.plans.get() + 1));
        let flags: Vec<&str> = flags.split_whitespace().chain(["--out", &folder]).collect();
        self.project.run("bundle", &flags).succeeds();
        Plan(self.project.beside(&folder))
    }

    /// Of the same placement, from the default constants.
    pub fn estimated_loads(&self, plan: &Plan) -> Vec<f64> {
        let again = self.plan(&format!("--plan {}", plan.0.join("plan.json").display())).json();
        let busy = again["machines"].as_array().unwrap().iter().filter(|machine| machine["rules"] != json!([]));
        busy.map(|machine| machine["load"].as_f64().unwrap()).collect()
    }

    fn ask(&self, engine: &str, plan: &Plan, arguments: &[&str]) -> Value {
        let request = json!({"resources": plan.0.join(RESOURCES), "engine": engine, "arguments": arguments});
        let mut jvms = self.jvms.borrow_mut();
        let jvm = jvms.entry(engine.to_owned()).or_insert_with(|| Jvm::of(&mut self.java.borrow_mut()));
        let answer: Value = jvm.ask(&request);
        assert_eq!(answer["exit"], 0, "{}", answer["output"]);
        answer
    }

    /// Later runs get new JVMs.
    pub fn restart(&self) {
        self.jvms.borrow_mut().clear();
    }

    pub fn beside(&self, name: &str) -> PathBuf {
        self.project.beside(name)
    }

    pub fn data(&self) -> Value {
        read_json(self.project.path("data.json"))
    }

    pub fn set_data(&self, data: &Value) {
        self.project.write("data.json", data.to_string());
    }

    pub fn use_events(&self, folder: &str) {
        self.events.replace(folder.to_owned());
    }

    fn place(&self, name: &str) -> String {
        self.project.beside(name).display().to_string()
    }

    pub fn local(&self, plan: &Plan, flags: &str) -> Run {
        self.on("storm", plan, flags)
    }

    pub fn on(&self, engine: &str, plan: &Plan, flags: &str) -> Run {
        let (events, out) = (self.place(&self.events.borrow()), self.place("out"));
        let usual = ["local", "--serialise", "--status", "off", "--events", &events, "--out", &out];
        let answer = self.ask(engine, plan, &usual.into_iter().chain(flags.split_whitespace()).collect::<Vec<_>>());
        let first = self.detections.borrow_mut().entry(events.clone()).or_insert(answer["detections"].clone()).clone();
        assert_eq!(first, answer["detections"], "plans detect different things");
        Run { cpu: answer["cpu"].as_f64().unwrap(), stats: read_json(self.project.beside("out/stats.json")) }
    }

    /// Without the runtime: `bare`, or on JSON events `baseline` or `keyed`.
    pub fn alone(&self, how: &str, plan: &Plan) -> Run {
        let answer = self.ask(how, plan, &[how, &self.place(&self.events.borrow())]);
        assert_ne!(answer["detections"], 0);
        Run { cpu: answer["cpu"].as_f64().unwrap(), stats: Value::Null }
    }

    /// Gives the `stats.json` of a profile on events that no other run has.
    pub fn profile(&self, plan: &Plan) -> PathBuf {
        self.ask("profile", plan, &["profile", "--events", &self.place("sample"), "--out", &self.place("profile")]);
        self.jvms.borrow_mut().remove("profile");
        self.project.beside("profile/stats.json")
    }
}

/// Runs the setups in turn, again and again, and leaves out the rounds that warm the JVMs. Gives each setup's runs.
pub fn repeat<S>(setups: &[S], run: impl Fn(&S) -> Run) -> Vec<Vec<Run>> {
    let repeats: usize = env::var("REPEATS").map_or(3, |text| text.parse().expect("REPEATS is a number"));
    let mut runs: Vec<Vec<Run>> = setups.iter().map(|_| Vec::new()).collect();
    for round in 0..WARMING_ROUNDS + repeats {
        for (setup, own) in setups.iter().zip(&mut runs) {
            own.extend(Some(run(setup)).filter(|_| round >= WARMING_ROUNDS));
        }
    }
    runs
}

/// The median, and the range.
pub fn spread(figures: impl IntoIterator<Item = f64>, digits: usize) -> String {
    let mut figures: Vec<f64> = figures.into_iter().collect();
    figures.sort_by(f64::total_cmp);
    let last = figures.len() - 1;
    let median = f64::midpoint(figures[last / 2], figures[last.div_ceil(2)]);
    format!("{median:.digits$} ({:.digits$} to {:.digits$})", figures[0], figures[last])
}
