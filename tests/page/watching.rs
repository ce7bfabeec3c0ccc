//! The Status and Output views, on real runs of a bundle: while one goes on, and from the files that one has left.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use serde_json::{Value, json};

use crate::common::{Bundle, Project, json_lines};
use crate::drive::{DARK, LIGHT, NARROW, Page};
use crate::{names, page_with, sorted, unzip};

/// It fires each second, and its name must stay text, in a page and in a query.
const BUSY: &str = "<b>Moving</b> & 🚌+?";

/// A run that is ended when the value is.
struct Running(Child);

impl Running {
    /// With the line that has its link. At the events' own pace it outlasts the test.
    fn start(bundle: &Bundle, project: &Project) -> (Self, String) {
        let mut script = bundle.script();
        script.args(["local", "--speed", "1", "--status", "127.0.0.1:0", "--events"]).arg(project.path("events"));
        script.arg("--out").arg(project.beside("live")).stdin(Stdio::null()).stdout(Stdio::null());
        let mut run = Self(script.stderr(Stdio::piped()).spawn().unwrap());
        let mut lines = BufReader::new(run.0.stderr.take().unwrap()).lines().map_while(Result::ok);
        let line = lines.by_ref().inspect(|line| eprintln!("{line}")).find(|line| line.starts_with("status: "));
        // It would stall on a full pipe.
        std::thread::spawn(move || lines.count());
        (run, line.expect("the run prints its link"))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

fn number(text: &str) -> f64 {
    text.split([' ', '%']).next().unwrap().replace(',', "").parse().unwrap_or_else(|_| panic!("{text} is no number"))
}

#[track_caller]
fn inspect(page: &Page, name: &str, part: &str) {
    let mut findings = Vec::new();
    for look in [NARROW, DARK, LIGHT] {
        page.wear(look);
        page.script("document.querySelector(arguments[0]).scrollIntoView()", &[part.into()]);
        findings.extend(page.inspect(look, name));
    }
    assert!(findings.is_empty(), "{}", findings.join("\n"));
}

fn read(project: &Project, path: &str) -> Value {
    serde_json::from_slice(&fs::read(project.beside(path)).unwrap()).unwrap()
}

/// One test, since building the bundle takes most of its time.
#[test]
fn a_run_shows_its_status_and_detections_live_and_from_its_files() {
    let project = Project::example("vehicles");
    project.write("more.drl", format!("package fleet;\nRule \"{BUSY}\" when bus_speed >= 0 then Note it\n"));
    let mut data: Value = serde_json::from_str(&project.read("data.json")).unwrap();
    assert_eq!((&data["streams"][2]["name"], &data["streams"][2]["rate"]), (&json!("bus_speed"), &json!(1)));
    data["streams"][2]["rate"] = 50.into();
    project.write("data.json", data.to_string());
    let bundle = project.bundle(&[]);
    let page = page_with(&project);
    page.click("#notices .close");

    live(&page, &project, &bundle);
    let flags = ["local", "--status", "off", "--out", "done", "--events", "project/events"];
    crate::common::run(bundle.script().current_dir(project.beside("")).args(flags)).succeeds();
    finished(&page, &project);
    planned_from_statistics(&page, &project);
    damaged(&page, &project);
    assert_eq!(page.script("return faults", &[]), json!([]));
}

fn live(page: &Page, project: &Project, bundle: &Bundle) {
    page.show("status");
    inspect(page, "connect", "#connect");
    let (run, line) = Running::start(bundle, project);
    let (address, token) = line.split_once("#token=").unwrap();
    for link in [address.to_owned(), format!("{address}#token=0{token}")] {
        page.fill("#link", &link);
        assert!(page.text("#run-trouble").contains("the token is missing or wrong"));
        assert!(!page.has("#run-status"));
        page.click("#leave-run");
    }

    page.focus("#tab-status");
    page.clipboard("paste", &line);
    page.wait_for("#run[data-state=running]");
    page.until("ten detections", || (number(&page.text("#run-detections .value")) >= 10.0).then_some(()));
    page.until("every machine's figures", || (!page.has("#run-machines .unknown")).then_some(()));
    let plan = read(project, "bundle/plan.json");
    let machines: Vec<_> = plan["machines"].as_array().unwrap().iter().map(|one| one["name"].clone()).collect();
    assert_eq!(sorted(page.attributes("#run-machines tbody tr", "data-machine")), names(&machines.into()));
    for machine in plan["machines"].as_array().unwrap() {
        let (of, load) = (format!("[data-machine={}]", machine["name"]), machine["load"].as_f64().unwrap());
        let predicted = number(&page.text(&format!("#run-machines {of} [data-figure=load] small")));
        assert!((predicted / 100.0 / load - 1.0).abs() < 0.06, "{predicted}% is not {load}");
        assert!(number(&page.text(&format!("#run-machines {of} [data-figure=events_per_second]"))) > 0.0);
        assert!(page.text(&format!("#gauges {of} .reading")).starts_with("measured "));
        assert!(page.attributes(&format!("#history {of} .measured"), "d")[0].contains('L'));
    }
    inspect(page, "status", "#run");

    page.show("output");
    page.choose("#only-rule", BUSY);
    let rules = || page.texts("#detections button strong");
    page.until("its detections", || Some(rules()).filter(|all| all.len() > 5 && all.iter().all(|rule| rule == BUSY)));
    let newest = page.text("#detections time");
    page.until("a newer one", || (page.text("#detections time") > newest).then_some(()));
    page.click("#detections > li:last-child > button");
    page.wait_for("#detections [aria-expanded=true]:focus");
    assert!(page.text(".fact p").contains("bus_speed, from "));
    page.until("the list to stand still", || page.text("#tally").contains("Paused").then_some(()));
    assert!(!page.script("return document.documentElement.outerHTML + location", &[]).to_string().contains(token));

    drop(run);
    assert!(page.text("#run-trouble").contains("no longer answers"));
    page.choose("#only-rule", "");
    page.until("what was last heard", || (rules().len() > 5).then_some(()));
    page.show("status");
    page.wait_for("#run-status.stale");
    page.drop_files(&[project.beside("live")]);
    page.wait_for("#run[data-state=unfinished]");
}

fn finished(page: &Page, project: &Project) {
    page.drop_files(&[project.beside("done")]);
    page.wait_for("#run[data-state=finished]");
    let status = read(project, "done/status.json");
    assert_eq!(number(&page.text("#run-events .value")), status["events"].as_f64().unwrap());
    let facts: Vec<_> = page.texts("#run-machines [data-figure=facts]").iter().map(|text| number(text)).collect();
    let held: Vec<_> =
        status["machines"].as_array().unwrap().iter().map(|one| one["facts"].as_f64().unwrap()).collect();
    assert_eq!(facts, held);
    page.wait_for("#gauges .known");
    page.shows("#run-rates tr:has(.badge) th", &["bus_speed"]);
    inspect(page, "gauges", "#gauges");

    page.show("output");
    let all: Vec<Value> = json_lines(&project.beside("done/detections.jsonl"));
    let last = |key: &str, name: &str| all.iter().rev().filter(|one| one[key] == name).take(100).collect::<Vec<_>>();
    page.choose("#only-machine", "m2");
    page.shows("#detections button small", &vec!["m2"; last("machine", "m2").len()]);
    // The page's one selection is the filter too.
    page.search("Bus harsh braking");
    let harsh = last("rule", "Bus harsh braking");
    page.shows("#detections button strong", &vec!["Bus harsh braking"; harsh.len()]);
    page.click("#detections button");
    let facts = harsh[0]["facts"].as_array().unwrap();
    let fields = facts.iter().flat_map(|fact| ["time", "value"].map(|key| fact["fields"][key].as_f64().unwrap()));
    assert_eq!(page.texts(".fact dd").iter().map(|text| number(text)).collect::<Vec<_>>(), fields.collect::<Vec<_>>());
    page.click("#inspector .close");
    page.click("#detections > li:nth-child(3) > button");
    inspect(page, "output", "#run");
}

fn planned_from_statistics(page: &Page, project: &Project) {
    page.show("status");
    page.click("#take-stats");
    let measured = number(page.text("#streams [data-name=bus_speed] .measured.badge").trim_start_matches("but "));
    assert!((0.95..1.05).contains(&measured) && page.texts("#streams .badge").len() == 1, "{measured}");
    page.reaches("planned");
    inspect(page, "measured", "#streams");
    let plan = page.plan();
    assert_eq!(plan, project.plan(&["--stats", "done"]));
    page.click("[data-factor='2']");
    assert!(page.text("#notices .bad").contains("stats.json"));
    page.click("#notices .close");

    unzip(&page.download("#download-bundle", "bundle.zip"), &project.beside("better"));
    assert_eq!(read(project, "better/project/stats.json"), read(project, "done/stats.json"));
    page.click("#from-stats button");
    assert_eq!(page.plan(), project.plan(&[]));
}

fn damaged(page: &Page, project: &Project) {
    let write = |name: &str, text: String| fs::write(project.beside("done").join(name), text).unwrap();
    let mut status = read(project, "done/status.json");
    let silent = status["machines"][0]["name"].clone();
    status["machines"][0] = json!({"name": silent, "load": null, "rejected": 0});
    write("status.json", status.to_string());
    // A line longer than any piece that is read at once, a `long` that no double holds, and a line that was cut off.
    let fields =
        json!({"id": 9_007_199_254_740_993_u64, "note": "ü".repeat(1 << 20), "place": {"fields": {"town": "Å"}}});
    let long = json!({"rule": "Long", "time": 0, "machine": "m1", "facts": [{"type": "A", "fields": fields}, 4]});
    write("detections.jsonl", format!("\u{feff}{long}\r\n{long}\r\n{{\"rule\": \"Lo"));
    page.drop_files(&[project.beside("done")]);
    page.shows(&format!("#gauges [data-machine={silent}] .reading"), &["no data"]);
    assert_eq!(page.texts(&format!("#run-machines [data-machine={silent}] td > span")), ["no data"; 7]);
    page.show("output");
    page.shows("#detections button strong", &["Long"; 2]);
    assert!(page.text("#tally").ends_with("1 line could not be read."));
    page.click("#detections button");
    page.shows(".fact dt", &["id", "note", "place.town", "value"]);
    assert_eq!(page.texts(".fact dd")[0], "9007199254740993");

    page.show("status");
    write("plan.json", "{}".to_owned());
    write("stats.json", "[".to_owned());
    page.drop_files(&[project.beside("done")]);
    page.until("the faults", || page.text("#run-status").contains("is not the stats.json of a run").then_some(()));
    assert!(page.text("#run-status").contains("plan.json is not a plan"));
    write("status.json", r#"{"format": 2}"#.to_owned());
    page.drop_files(&[project.beside("done")]);
    assert!(page.text("#run-trouble").contains("has format 2"));
}
