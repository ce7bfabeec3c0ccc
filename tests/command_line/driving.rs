//! What a bundle tells the runtime of bases, drivers and recovery.

use serde_json::{Value, json};

use crate::common::{Project, repository};

fn application(name: &str) -> Project {
    Project::copy_of(&repository(&format!("tests/end_to_end/applications/{name}")))
}

#[test]
fn a_bundle_carries_its_kmodule_and_has_lombok_only_if_a_source_does() {
    let (depot, payments) = (application("depot"), application("payments"));
    let report = depot.check();
    let bundle = depot.bundle(&[]);
    let again = depot.run_beside(&["check", "bundle", "--json"]).succeeds();
    assert_eq!((again.json(), &report["bases"][1]["streams"]), (report.clone(), &json!(["Order"])));
    depot.run("check", &[]).succeeds().says("stock: 2 rules, 2 streams; cloud; equality; outputs depot.stock.Shortage");
    assert_eq!(
        [bundle, payments.bundle(&[])].map(|own| own.read("app/pom.xml").contains("lombok.version")),
        [false, true]
    );
    let config = "lombok.anyConstructor.addConstructorProperties = true\n";
    payments.write("lombok.config", config);
    assert_eq!(payments.bundle(&[]).read("app/src/main/java/lombok.config"), config);
    payments.run("plan", &[]).succeeds().says("5 rules run as 3 shards, which take the events in turn.");
}

#[test]
fn infer_says_which_streams_only_the_bundle_can_read() {
    let project = application("logs");
    project.write("events/syslog.log", "1|a|INFO|ready\n");
    for events in ["events", "events/syslog.log"] {
        let inferred = project.run_inside(&["infer", events, "--project", "."]);
        inferred.exits(1).says("a time that their class reads: `audit`, `syslog`");
    }
}

const RULES: &str = "declare A @role(event) @expires(5s) k : int  x : double end  declare B k : int end
rule mean when accumulate(A(k > 1, $x : x); average($x)) then end
rule pairs when B() B() then end
";

#[test]
fn a_core_keeps_unbounded_handlers_apart_and_a_fingerprint_changes_only_with_what_decides_state() {
    let project = Project::of(&[("rules.drl", RULES)]);
    let first = project.bundle(&["--machines", "1"]).manifest();
    let recovery =
        |session: &Value| json!([session["rules"], session["history"], session["replay"], session["unbounded"]]);
    let reason = "reads `B`, which is not known to expire (rules.drl:3)";
    assert_eq!(
        first["sessions"].as_array().unwrap().iter().map(recovery).collect::<Vec<_>>(),
        [
            json!([["pairs"], null, false, [{"rule": "pairs", "reason": reason}]]),
            json!([["mean"], {"steps": 1, "millis": 5001}, true, []])
        ]
    );
    let fingerprints = |manifest: &Value| {
        let sessions = manifest["sessions"].as_array().unwrap();
        ["pairs", "mean"]
            .map(|rule| sessions.iter().find(|session| session["rules"][0] == rule).unwrap()["fingerprint"].clone())
    };
    let kept = |rules: String, data: Value, flags: &[&str]| {
        project.write("rules.drl", rules);
        project.write("data.json", data.to_string());
        let bundle = project.bundle(&[&["--no-shards"], flags].concat());
        let (before, now) = (fingerprints(&first), fingerprints(&bundle.manifest()));
        [before[0] == now[0], before[1] == now[1]]
    };
    let one = &["--machines", "1"];
    assert_eq!(kept(RULES.replace(" when", " // why\n\n when"), json!({}), &["--machines", "2"]), [true, true]);
    assert_eq!(kept(format!("{RULES} rule more when A() then end"), json!({}), one), [true, false]);
    assert_eq!(kept(RULES.replace("B() B()", "B() B(k > 1)"), json!({}), one), [false, true]);
    assert_eq!(kept(RULES.replace("5s", "6s"), json!({}), one), [false, false]);
    assert_eq!(kept(RULES.to_owned(), json!({"streams": ["B", {"name": "A", "rate": 9}]}), one), [true, true]);
    assert_eq!(kept(RULES.to_owned(), json!({"streams": ["B", {"name": "A", "retain": "1s"}]}), one), [true, false]);
    assert_eq!(kept(RULES.to_owned(), json!({"outputs": "B"}), one), [false, false]);
    assert_eq!(kept(RULES.to_owned(), json!({}), &["--machines", "1", "--model", "paper"]), [true, false]);
}
