//! A run goes on from its snapshots as if it had never stopped. `RestoreTest` has the same for many shapes of rules.

use crate::case::Case;
use crate::common::released;

#[test]
fn an_interval_timer_keeps_its_beat_when_its_fact_changes_after_a_restore() {
    let case = Case::named("restore-timer");
    let case = case.built(&["--plan", released::path("reminders/plan.json").to_str().unwrap()]);
    let (state, out) = (case.project.beside("state"), case.results("local").folder);
    let go_on = || case.run("local", &["--state", state.to_str().unwrap()]).succeeds();
    let reminds_every_five_seconds = || {
        case.detects("local", &[("Raise", 2), ("Count", 6), ("Remind", 12)]);
        let reminders = case.results("local").detections().into_iter().filter(|each| each.rule == "Remind");
        let seconds: Vec<i64> = reminders.map(|each| each.time / 1000 - 1_700_000_000).collect();
        // The alarms are raised at 0 and 3 s, and the events end at 33 s.
        assert_eq!(seconds, [5, 8, 10, 13, 15, 18, 20, 23, 25, 28, 30, 33]);
    };
    go_on();
    case.project.write("events/Fault.jsonl", case.project.read("events/Fault.jsonl") + &case.project.read("later.txt"));
    go_on().says("4 events");
    reminds_every_five_seconds();

    // The first release saved less of a timer.
    for (from, to) in [("reminders/state", &state), ("reminders/out", &out)] {
        std::fs::remove_dir_all(to).unwrap();
        released::copy(from, to);
    }
    go_on().says("4 events");
    reminds_every_five_seconds();
}
