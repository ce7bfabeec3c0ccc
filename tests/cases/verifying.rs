//! What `verify` and the other commands of a bundle say of a run.

use std::fs;

use crate::case::Case;

#[test]
fn a_stream_that_is_wholly_rejected_fails_every_run() {
    let case = Case::named("stream-all-rejected").built(&["--machines", "3"]);
    let lost = r#"every record of the stream "Refund" was rejected"#;
    let verdict = case.run("verify", &[]).exits(1).says(lost).says("Refund.jsonl:1").says("not verified");
    assert!(!verdict.says(r#"1 of 2 rules never fired: "Refund after sale""#).stdout.contains("equal"));
    for mode in ["single", "local", "profile"] {
        case.run(mode, &[]).exits(1).says(lost);
    }
    case.project.write("events/Refund.jsonl", "{\"ts\": 1709294405000, \"till\" \"t0\"}\n");
    case.run("single", &[]).exits(1).says(lost);

    fs::remove_file(case.project.path("events/Refund.jsonl")).unwrap();
    (case.run("verify", &[]).succeeds())
        .says(r#"no record was read: "Refund""#)
        .says("the 4 detections of one engine, but 1 of 2 rules never fired");
    case.project.write("events/Sale.jsonl", r#"{"ts": 1709294400000, "till": "t0", "amount": 1}"#);
    assert!(!case.run("verify", &[]).exits(1).says("not verified: no rule fired").stdout.contains("equal"));
}

#[test]
fn each_run_starts_with_static_fields_of_its_own() {
    let case = Case::named("verify-keeps-statics").built(&["--machines", "4"]);
    case.verifies(&[("First login", 2)]);
    case.run("profile", &["--for", "1ms"]).succeeds().says("0 rejected), 2 detections");
}

const TICKETS: &str = "package org.drools.examples;
public class Tickets { private static int last; public static int next() { return ++last; } }";

const SERVICES: &str = "package cepplanner.app;
public final class Services implements cepplanner.runtime.ServiceProvider {
  private static final java.util.List<Object> SEEN = new java.util.ArrayList<>();
  @Override public Object global(String name) { return SEEN; }
}";

const LOGINS: &str = r#"package p;
global java.util.List seen;
declare Login @role(event) @timestamp(ts) @expires(1s) ts : long user : String end
declare Pass ticket : int seen : int serial : int = org.drools.examples.Tickets.next() end
function int ticket() { return org.drools.examples.Tickets.next(); }
rule "Pass" when Login($user : user) then
  seen.add($user);
  Pass pass = new Pass();
  pass.setTicket(ticket());
  pass.setSeen(seen.size());
  insert(pass);
end
"#;

#[test]
fn so_it_does_in_services_functions_and_declared_types() {
    let case = Case::of(&[
        ("rules.drl", LOGINS),
        ("data.json", r#"{"streams": [{"name": "Login", "rate": 10}], "outputs": ["Pass"]}"#),
        ("java/org/drools/examples/Tickets.java", TICKETS),
        ("java/cepplanner/app/Services.java", SERVICES),
        ("events/Login.csv", "ts,user\n1000,ann\n2000,bob\n"),
    ]);
    let case = case.built(&["--machines", "2"]);
    case.verifies(&[("Pass", 2)]);
    let outputs = fs::read_to_string(case.results("verify/local").folder.join("outputs.jsonl")).unwrap();
    // Drools works out an initial value once, when it compiles the type.
    assert!(outputs.contains(r#"{"ticket":3,"seen":2,"serial":1}"#), "{outputs}");
}

/// The planner is told that the global is only written to, and so parts the rules.
#[test]
fn machines_share_no_static_field() {
    let rules = r#"package p;
global Alarm alarm;
declare Fire @role(event) @timestamp(ts) ts : long end
declare Visit @role(event) @timestamp(ts) ts : long end
rule "Ring" when Fire() then alarm.ring(); end
rule "Leave" when Visit() then alarm.check(); end
"#;
    let alarm = "package p;
public class Alarm {
  private static boolean rung;
  public void ring() { rung = true; }
  public void check() { if (!rung) throw new IllegalStateException(\"it has not rung here\"); }
}";
    let data = r#"{"streams": [{"name": "Fire", "rate": 1}, {"name": "Visit", "rate": 1}],
        "globals": {"alarm": {"role": "output"}}}"#;
    let case = Case::of(&[
        ("rules.drl", rules),
        ("data.json", data),
        ("java/p/Alarm.java", alarm),
        ("java/cepplanner/app/Services.java", &SERVICES.replace("return SEEN", "return new p.Alarm()")),
        ("events/all.jsonl", "{\"@stream\": \"Fire\", \"ts\": 1}\n{\"@stream\": \"Visit\", \"ts\": 2}\n"),
    ]);
    let case = case.built(&["--machines", "1"]);
    case.verifies(&[("Ring", 1), ("Leave", 1)]);
    let case = case.built(&["--machines", "2", "--strategy", "round-robin"]);
    case.run("verify", &["--batch", "1"]).exits(1).says("it has not rung here");
}

#[test]
fn a_field_that_differs_is_named_and_can_be_ignored() {
    for (name, field) in [("wall-clock-in-bean", "touched"), ("wall-clock-output", "raised")] {
        let case = Case::named(name).built(&["--machines", "3"]);
        (case.run("verify", &["--ignore", "id"]).exits(1))
            .says(&format!("`{field}` is \""))
            .says("different: 4 differences")
            .says(&format!("--ignore {field}\n"))
            .says(r#"no result has: "id""#);
        let verdict = case.run("verify", &["--ignore", field]).succeeds().says("the 4 detections of one engine");
        assert!(!verdict.stderr.contains("no result has"), "{verdict}");
    }
}

#[test]
fn a_loop_is_stopped_within_a_few_megabytes() {
    let case = Case::named("loop-fills-disk").built(&["--machines", "3"]);
    for (mode, folder) in [("single", "single"), ("local", "local"), ("verify", "verify/single")] {
        let failure =
            case.run(mode, &[]).exits(1).says(r#""Chill" (rules.drl:2), "Call" (rules.drl:3) set each other"#);
        assert!(!failure.stderr.contains("no-loop"), "{failure}");
        assert!(fs::metadata(case.results(folder).folder.join("detections.jsonl")).unwrap().len() < 1 << 20);
    }
    case.project.write("events/Fridge.jsonl", "{\"ts\": 1, \"degrees\": 1}\n{\"ts\": 2, \"degrees\": 12}\n");
    case.run("profile", &[]).exits(1).says("set each other off");
}

#[test]
fn a_flag_that_a_command_cannot_honour_is_refused() {
    let case = Case::named("verify-keeps-statics").built(&[]);
    for (mode, flags) in [
        ("profile", &["--readers", "2"][..]),
        ("profile", &["--workers", "2"]),
        ("profile", &["--serialise"]),
        ("single", &["--readers", "2"]),
        ("single", &["--batch", "2"]),
        ("single", &["--batch-delay", "2s"]),
        ("local", &["--snapshot-every", "2s"]),
        ("verify", &["--arrivals", "arrivals.jsonl"]),
    ] {
        case.run(mode, flags).exits(2).says(&format!("so drop {}\n", flags[0]));
    }
    case.project.run("compare", &["--strategy", "search"]).exits(2).says("so drop --strategy");
    case.project.run("size", &["--model", "paper", "--objective", "total"]).exits(2).says("drop --model, --objective");
}
