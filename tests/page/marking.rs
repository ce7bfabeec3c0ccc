//! What is shown is of the thing on show, or is marked.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};
use tiny_http::{Header, Response, Server};

use crate::common::Project;
use crate::drive::Page;
use crate::{FILES, FINISHED, RULES, page_with};

#[test]
fn rules_are_marked_during_an_error_and_a_notice_ends_with_its_project() {
    let project = Project::of(&FILES);
    project.write("notes.txt", "");
    let page = page_with(&project);
    page.paste("rules.drl", &format!("{RULES}rule oops when ("));
    page.reaches("refused");
    page.show("rules");
    page.shows(":is(#project, #inspector) .badge", &["stale"; 2]);
    assert!(page.text("#notices").contains("notes.txt") && !page.has(".answer"));
    page.open_example("fraud");
    page.shows("#projects", &["fraud"]);
    assert!(!page.has(".notice"));
}

#[test]
fn a_proposal_for_a_run_of_other_rules_says_that_they_end() {
    let run = Project::of(&[("rules.drl", "Rule 9 when Speed > 1 then Warn\n"), FILES[1], FILES[2]]);
    let files = Project::of(&[("detections.jsonl", ""), ("plan.json", &run.plan(&[]).to_string())]);
    files.write("stats.json", r#"{"format": 1, "seconds": 10, "streams": [{"name": "Speed", "rate": 77}]}"#);
    files.write("status.json", FINISHED.replace(r#""now""#, r#""engine": "flink", "now""#));
    let page = page_with(&Project::of(&FILES));
    page.drop_files(&[files.beside("project")]);
    page.click("#propose");
    assert!(page.text("#dropped").contains("1 rule that this project lacks") && !page.has("#none-lost"));
    assert!(page.text("#handover .how").contains("bundle for Flink"));
}

/// A real run is in `watching.rs`. This one has a thousand detections after the rare one at once, and fails on cue.
#[test]
fn a_run_that_fails_and_goes_stays_failed_and_leaves_the_detections_of_a_rare_rule() {
    let (server, state) = (Server::http("127.0.0.1:0").unwrap(), Arc::new(Mutex::new("running")));
    let (link, told) = (format!("http://{}/#token=t", server.server_addr()), state.clone());
    let detection =
        |number: u32, rule: &str| json!({"number": number, "rule": rule, "time": number, "machine": "m1", "facts": []});
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let (url, state) = (request.url().to_owned(), *told.lock().unwrap());
            let listed: Vec<Value> = match () {
                () if url.contains("by=rule") => vec![detection(5000, "Rule 1"), detection(1, "Rule 2")],
                () if url.contains("after=0") => {
                    (4001..=5000).rev().map(|number| detection(number, "Rule 1")).collect()
                }
                () => Vec::new(),
            };
            let (code, body) = match url.split('?').next().unwrap() {
                _ if state == "gone" => (503, String::new()),
                "/v1/status" => (200, FINISHED.replace("finished", state)),
                "/v1/detections" => (200, json!({"detections": listed}).to_string()),
                _ => (if request.method().as_str() == "OPTIONS" { 204 } else { 404 }, String::new()),
            };
            let allow = |what, value| Header::from_bytes(format!("Access-Control-Allow-{what}"), value).unwrap();
            let response = Response::from_string(body).with_status_code(code);
            _ = request
                .respond(response.with_header(allow("Origin", "*")).with_header(allow("Headers", "Authorization")));
        }
    });
    let page: Page = page_with(&Project::of(&FILES));
    page.clipboard("paste", &link);
    page.wait_for("#run[data-state=running]");
    *state.lock().unwrap() = "failed";
    page.wait_for("#run[data-state=failed]");
    *state.lock().unwrap() = "gone";
    assert!(page.text("#run-trouble").contains("has failed") && page.has("#run[data-state=failed]"));
    page.show("output");
    page.search("Rule 2");
    page.shows("#detections button strong", &["Rule 2"]);
}
