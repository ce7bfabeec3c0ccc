//! The Status and Output views, on real runs of a bundle: while one goes on, and from the files that one has left.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use cep_planner::plan::percent;
use fantoccini::key::Key;
use serde_json::{Value, json};

use crate::common::{Bundle, Project, json_lines, list, read_json, unzip};
use crate::drive::{DARK, LIGHT, NARROW, NARROW_DARK, Page, Process};
use crate::{machine_of, names, page_with, sorted};

/// It fires each second, and its name must stay text, in a page and in a query.
const BUSY: &str = "<b>Moving</b> & 🚌+?";

/// Its facts are outputs. They never expire, so no replay could rebuild them.
const REPORTING: &str = r#"package fleet;
declare Report speed : double end
rule "Report" when bus_speed($speed : value) then insert(new Report($speed)); end
rule "Standstill reported" when exists Report(speed == 0) then end
"#;

/// A run, with the line that has its link. At the events' own pace it outlasts the test.
fn start(bundle: &Bundle, project: &Project) -> (Process, String) {
    let mut script = bundle.script();
    script.args(["local", "--speed", "1", "--status", "127.0.0.1:0", "--events"]).arg(project.path("events"));
    script.arg("--out").arg(project.beside("live")).stdin(Stdio::null()).stdout(Stdio::null());
    let mut run = Process(script.stderr(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(run.0.stderr.take().unwrap()).lines().map_while(Result::ok);
    let line = lines.by_ref().inspect(|line| eprintln!("{line}")).find(|line| line.starts_with("status: "));
    // It would stall on a full pipe.
    std::thread::spawn(move || lines.count());
    (run, line.expect("the run prints its link"))
}

fn number(text: &str) -> f64 {
    text.split([' ', '%']).next().unwrap().replace(',', "").parse().unwrap_or_else(|_| panic!("{text} is no number"))
}

#[track_caller]
fn inspect(page: &Page, name: &str, part: &str) {
    let mut findings = Vec::new();
    for look in [NARROW, NARROW_DARK, DARK, LIGHT] {
        page.wear(look);
        page.script("document.querySelector(arguments[0]).scrollIntoView()", &[part.into()]);
        findings.extend(page.inspect(look, name));
    }
    assert!(findings.is_empty(), "{}", findings.join("\n"));
}

/// One test, since building the bundle takes most of its time.
#[test]
fn a_run_shows_its_status_and_detections_live_and_from_its_files() {
    let project = Project::example("vehicles");
    project.write("more.drl", format!("package fleet;\nRule \"{BUSY}\" when bus_speed >= 0 then Note it\n"));
    let mut data: Value = serde_json::from_str(&project.read("data.json")).unwrap();
    assert_eq!((&data["streams"][2]["name"], &data["streams"][2]["rate"]), (&json!("bus_speed"), &json!(1)));
    data["streams"][2]["rate"] = 50.into();
    data["outputs"] = json!(["Report"]);
    project.write("reporting.drl", REPORTING);
    project.write("data.json", data.to_string());
    let bundle = project.bundle(&[]);
    let page = page_with(&project);
    page.click("#notices .close");

    live(&page, &project, &bundle);
    let flags = ["local", "--status", "off", "--out", "done", "--events", "project/events"];
    crate::common::run(bundle.script().current_dir(project.beside("")).args(flags)).succeeds();
    finished(&page, &project);
    planned_from_statistics(&page, &project);
    proposed_as_moves(&page, &project);
    damaged(&page, &project);
    assert_eq!(page.script("return faults", &[]), json!([]));
}

fn live(page: &Page, project: &Project, bundle: &Bundle) {
    page.show("status");
    inspect(page, "connect", "#connect");
    let (run, line) = start(bundle, project);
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
    let plan = read_json(project.beside("bundle/plan.json"));
    let machines: Vec<_> = list(&plan["machines"]).iter().map(|one| one["name"].clone()).collect();
    assert_eq!(sorted(page.attributes("#run-machines tbody tr", "data-machine")), names(&machines.into()));
    for machine in list(&plan["machines"]) {
        let (of, load) = (format!("[data-machine={}]", machine["name"]), machine["load"].as_f64().unwrap());
        let predicted = number(&page.text(&format!("#run-machines {of} [data-figure=load] small")));
        assert!((predicted / 100.0 / load - 1.0).abs() < 0.06, "{predicted}% is not {load}");
        assert!(number(&page.text(&format!("#run-machines {of} [data-figure=events_per_second]"))) > 0.0);
        assert!(page.text(&format!("#gauges {of} .reading")).starts_with("measured "));
        assert!(page.attributes(&format!("#history {of} .measured"), "d")[0].contains('L'));
    }
    inspect(page, "status", "#run");

    page.show("output");
    page.choose("#only-kind", "outputs");
    page.until("an output", || page.texts("#detections .output").contains(&"→ Report".to_owned()).then_some(()));
    assert!(!page.has("#detections > li:not(:has(.output))"));
    page.choose("#only-kind", "");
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
    let status = read_json(project.beside("done/status.json"));
    assert_eq!(page.text("#run-health p"), format!("Health: {}", status["health"]["verdict"].as_str().unwrap()));
    assert_eq!(number(&page.text("#run-events .value")), status["events"].as_f64().unwrap());
    let facts: Vec<_> = page.texts("#run-machines [data-figure=facts]").iter().map(|text| number(text)).collect();
    let held: Vec<_> = list(&status["machines"]).iter().map(|one| one["facts"].as_f64().unwrap()).collect();
    assert_eq!(facts, held);
    page.wait_for("#gauges .known");
    page.shows("#run-rates tr:has(.badge) th", &["bus_speed"]);
    inspect(page, "gauges", "#gauges");

    page.show("output");
    let all: Vec<Value> = json_lines(&project.beside("done/detections.jsonl"));
    let last = |key: &str, name: &str| all.iter().rev().filter(|one| one[key] == name).take(100).collect::<Vec<_>>();
    let outputs: Vec<Value> = json_lines(&project.beside("done/outputs.jsonl"));
    page.choose("#only-kind", "outputs");
    page.shows("#detections .output", &["→ Report"; 100]);
    page.click("#detections button");
    page.shows(".fact dt", &["speed"]);
    assert_eq!(number(&page.text(".fact dd")), outputs.last().unwrap()["value"]["speed"].as_f64().unwrap());
    inspect(page, "output", "#run");
    page.choose("#only-kind", "");
    page.wait_for("#detections > li:not(:has(.output))");
    page.choose("#only-kind", "detections");
    page.choose("#only-machine", "m2");
    page.shows("#detections button small", &vec!["m2"; last("machine", "m2").len()]);
    // The page's one selection is the filter too.
    page.search("Bus harsh braking");
    let harsh = last("rule", "Bus harsh braking");
    page.shows("#detections button strong", &vec!["Bus harsh braking"; harsh.len()]);
    page.click("#detections button");
    let facts = list(&harsh[0]["facts"]);
    let fields = facts.iter().flat_map(|fact| ["time", "value"].map(|key| fact["fields"][key].as_f64().unwrap()));
    assert_eq!(page.texts(".fact dd").iter().map(|text| number(text)).collect::<Vec<_>>(), fields.collect::<Vec<_>>());
    page.click("#inspector .close");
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

    unzip(&page.download("#download-bundle", ".zip"), &project.beside("better"));
    assert_eq!(read_json(project.beside("better/project/stats.json")), read_json(project.beside("done/stats.json")));
    page.click("#from-stats button");
    assert_eq!(page.plan(), project.plan(&[]));
}

/// The rules of each session.
fn sessions(plan: &Value) -> Vec<Vec<String>> {
    let sessions = list(&plan["machines"]).iter().flat_map(|one| list(&one["sessions"]));
    sessions.map(|session| names(&session["rules"])).collect()
}

/// Expects the page to list how its plan differs from the running one, and gives the number of moves.
#[track_caller]
fn assert_moves(page: &Page, running: &Value) -> usize {
    let (plan, mut moves) = (page.plan(), Vec::new());
    for session in sessions(&plan) {
        let state = if sessions(running).contains(&session) { "kept" } else { "warmed up" };
        let places = session.iter().map(|rule| (rule, machine_of(running, rule), machine_of(&plan, rule)));
        moves.extend(
            places
                .filter(|(_, from, to)| from != to)
                .map(|(rule, from, to)| format!("{rule}{from} core 0{to} core 0{state}")),
        );
    }
    page.show("changes");
    page.wait_for("#none-lost");
    assert_eq!(sorted(page.texts("#moves tbody tr")), sorted(moves.clone()));
    assert_eq!(machine_of(&plan, "Report"), machine_of(running, "Report"));
    moves.len()
}

fn proposed_as_moves(page: &Page, project: &Project) {
    let running = read_json(project.beside("done/plan.json"));
    page.show("status");
    page.click("#propose");
    assert_moves(page, &running);
    let before = project.plan(&["--stats", "done", "--from", "done/plan.json"])["before"]["peak"].as_f64().unwrap();
    assert!(page.text("#next-peak").ends_with(&format!("now {}", percent(before))));
    // Whether any move pays depends on the times that were measured, but these must be made.
    let mut machines = ["m1", "m2", "m3"].into_iter();
    page.search(machines.rfind(|&name| name != machine_of(&running, "Report")).unwrap());
    page.click("#remove-machine");
    assert!(assert_moves(page, &running) > 0);
    assert!(page.text("#handover pre").ends_with("./run handover --settings FILE"));
    inspect(page, "moves", "#handover");

    page.search("Report");
    assert!(page.text("#recovery").contains("Report, which is not known to expire"), "{}", page.text("#recovery"));
    page.click("#costs .move");
    assert!(page.text("#notices .bad").contains("stays where it runs"));
    page.click("#notices .close");
    page.paste("reporting.drl", &format!("{REPORTING}rule \"Any report\" when exists Report() then end\n"));
    assert!(page.text("#lost").contains("1 handler") && page.text("#handover pre").ends_with("--accept-state-loss"));
    assert_eq!(page.inspect(LIGHT, "loss"), [""; 0]);
    page.chord(&[Key::Escape.into()]);
    page.show("bundle");
    page.click("[data-target=Flink]");
    page.show("changes");
    assert!(page.text("#other-engine").starts_with("The run is on Storm") && !page.has("#handover pre"));
    page.click("#other-engine button");
    assert!(page.text("#handover .how").contains("bundle for Storm"));
    page.show("status");
}

fn damaged(page: &Page, project: &Project) {
    let write = |name: &str, text: String| fs::write(project.beside("done").join(name), text).unwrap();
    let mut status = read_json(project.beside("done/status.json"));
    let silent = status["machines"][0]["name"].clone();
    status["machines"][0] = json!({"name": silent, "load": null, "rejected": 0});
    write("status.json", status.to_string());
    write("outputs.jsonl", String::new());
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
    page.until("the faults", || page.text("#run-status").contains("stats.json is wrong at line 1").then_some(()));
    assert!(page.text("#run-status").contains("plan.json is wrong at line 1"));
    write("status.json", r#"{"format": 2}"#.to_owned());
    page.drop_files(&[project.beside("done")]);
    assert!(page.text("#run-trouble").contains("has format 2"));
}
