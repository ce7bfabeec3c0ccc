//! Proposals from a status link, and the rounds of `balance`. The test serves the counters, and its `run` only records
//! the call; the handover itself is tested on a cluster.

use std::fs;
use std::sync::Arc;

use serde_json::{Value, json};
use tiny_http::{Response, Server};

use crate::common::{Bundle, Output, Project, files_below, list, planner, read_json, released, run};

const RULES: &str = "declare A @role(event) @expires(1s) v : int end  declare B extends A end
declare C @role(event) @expires(1s) v : int end  declare D v : int end
rule b when B() B(v > 1) then end  rule c when C() C(v > 1) then end  rule d when D() D(v > 1) then end";

const PLAN: &str = r#"{"machines": [{"name": "m1", "rules": ["b", "c"]}, {"name": "m2", "rules": ["d"]}]}"#;

struct Running {
    project: Project,
    bundle: Bundle,
    server: Arc<Server>,
}

impl Running {
    /// For a long time only `D` has come. Since the first gathering `B` and `C` do.
    fn start(exit: i32) -> Self {
        let project = Project::of(&[("rules.drl", RULES)]);
        fs::write(project.beside("plan.json"), PLAN).unwrap();
        let bundle = project.bundle(&["--plan", "plan.json"]);
        let script = format!("#!/bin/sh\necho \"$@\" >> \"$0.calls\"\nexit {exit}\n");
        fs::write(bundle.folder.join("run"), script).unwrap();
        let server = Arc::new(Server::http("127.0.0.1:0").unwrap());
        let (requests, plan) = (Arc::clone(&server), bundle.folder.join("plan.json"));
        std::thread::spawn(move || {
            let mut asked = 0;
            for request in requests.incoming_requests() {
                let is_known = request.headers().iter().any(|header| header.value == "Bearer 5f0c");
                let counts = [("B", 1000 * asked), ("C", 1000 * asked), ("D", 1_000_000)];
                let streams =
                    counts.map(|(name, events)| json!({"name": name, "events": events, "rate": events / 1000}));
                let stats = json!({"format": 1, "start": 0, "seconds": 1000 + 10 * asked, "streams": streams});
                asked += u64::from(request.url() == "/v1/stats");
                let body =
                    if request.url() == "/v1/plan" { fs::read_to_string(&plan).unwrap() } else { stats.to_string() };
                request
                    .respond(Response::from_string(body).with_status_code(if is_known { 200 } else { 401 }))
                    .unwrap();
            }
        });
        Self { project, bundle, server }
    }

    fn link(&self, token: &str) -> String {
        format!("http://{}/#token={token}", self.server.server_addr())
    }

    fn balance(&self, flags: &[&str]) -> Output {
        let link = self.link("5f0c");
        run(planner().arg("balance").arg(&self.bundle.folder).args(["--every", "1ms", "--status", &link]).args(flags))
    }

    fn placement(&self) -> Vec<Value> {
        let plan = read_json(self.bundle.folder.join("plan.json"));
        list(&plan["machines"]).iter().map(|machine| machine["rules"].clone()).collect()
    }

    fn files(&self) -> Vec<(std::path::PathBuf, Vec<u8>)> {
        let files = files_below(&self.bundle.folder).filter(|file| !file.ends_with("run.calls"));
        files.map(|file| (file.clone(), fs::read(file).unwrap())).collect()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

#[test]
fn a_shift_is_handed_over_once_and_the_users_files_stay() {
    let running = Running::start(0);
    let services = "app/src/main/java/cepplanner/app/Services.java";
    fs::write(running.bundle.folder.join(services), "mine").unwrap();
    // As in a bundle that came as a zip.
    fs::remove_file(running.bundle.folder.join(".cep-planner-files.json")).unwrap();
    running.balance(&["--rounds", "1", "--min-gain", "60%"]).succeeds().says("is not above 60%");
    let output = running.balance(&["--rounds", "2", "--settings", "my file", "--max-moves", "1"]).succeeds();
    output.says("Round 1: Moves: 1.").says("warmed").says("Handed over.\nRound 2: Moves: 0.");
    assert_eq!(running.bundle.read("run.calls"), "handover --settings my file\n");
    assert_eq!((running.placement()[1].as_array().unwrap().len(), &*running.bundle.read(services)), (2, "mine"));
}

#[test]
fn a_handover_that_fails_leaves_the_bundle_as_it_was() {
    let running = Running::start(1);
    let before = running.files();
    running.balance(&["--rounds", "1"]).exits(1).says("the handover ended with").says("The running plan stays.");
    assert!(running.files() == before && running.bundle.read("run.calls") == "handover\n");
}

#[test]
fn a_released_bundle_gets_the_new_layout_for_a_handover_and_its_own_back_if_that_fails() {
    let running = Running::start(0);
    let folder = &running.bundle.folder;
    fs::rename(folder, running.project.beside("new")).unwrap();
    released::bundle(folder.clone());
    // As if it had come as a zip, and were of the running plan.
    fs::remove_file(folder.join(".cep-planner-files.json")).unwrap();
    fs::remove_file(folder.join("project/data.json")).unwrap();
    for path in ["project/rules.drl", "plan.json"] {
        fs::copy(running.project.beside("new").join(path), folder.join(path)).unwrap();
    }
    fs::write(folder.join("src/main/java/cepplanner/app/Services.java"), "mine").unwrap();
    let (before, link) = (running.files(), running.link("5f0c"));
    let mut balance = planner();
    balance.arg("balance").arg(folder).args(["--every", "1ms", "--rounds", "1", "--status", &link]);
    let output = run(balance.env("JAVA_HOME", folder.join("no Java"))).exits(1);
    output.says("to app/src/main/java/cepplanner/app/Services.java").says("pom.xml.old").says("this bundle needs Java");
    assert!(running.files() == before);
}

#[test]
fn plan_proposes_moves_from_a_link_and_says_what_becomes_of_their_state() {
    let running = Running::start(0);
    let link = running.link("5f0c");
    // With a machine fewer, the one unbounded handler moves whole.
    let plan = running.project.plan(&["--status", &link, "--machines", "1"]);
    assert_eq!((&plan["moves"][0]["handler"], &plan["moves"][0]["state"]), (&json!("d"), &json!("kept")));
    running.project.write("rules.drl", format!("{RULES} rule e when D() D() then end"));
    let joined = running.project.run("plan", &["--status", &link, "--machines", "1"]).succeeds();
    joined.says("A handover would lose the state of `d`");
    running.project.run("plan", &["--status", &running.link("0")]).exits(1).says("the token is not this run's");
    running.project.run("plan", &["--status", "localhost"]).exits(2).says("expected the link");
}

#[test]
fn balance_refuses_what_is_not_this_bundles_run() {
    let running = Running::start(0);
    fs::write(running.bundle.folder.join("project/more.drl"), "rule e when D() then end").unwrap();
    running.balance(&[]).exits(1).says(r#"the plan does not place the rule "e""#);
    fs::remove_file(running.bundle.folder.join("project/more.drl")).unwrap();
    let tied = r#"{"machines": 2, "handlers": [{"name": "all", "rules": ["*"]}]}"#;
    fs::write(running.bundle.folder.join("project/cluster.json"), tied).unwrap();
    running.balance(&[]).exits(1).says("it is repaired by moving").says("the running plan needs a repair");
    running.project.run("balance", &["--every", "1s", "--stats", "."]).exits(1).says("not the folder of a bundle");
    running.project.run("balance", &["--every", "1s"]).exits(2);
    running.project.run("balance", &["--every", "0s", "--stats", "."]).exits(2);
}
