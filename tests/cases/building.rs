//! What `check` finds in the classes of events, and in constraints, before anything runs.

use crate::case::Case;

#[test]
fn an_event_that_numbers_itself_is_refused() {
    for (name, place, words) in [
        ("event-counter", "java/p/Login.java:9", "an initialiser of `Login` sets `seq` from `Login.NEXT`"),
        ("numbered-events", "java/shop/Sale.java:12", "the constructor of `Sale` sets `serial` from `Sale.made`"),
    ] {
        Case::named(name).project.run("check", &[]).exits(1).says("error[event-state]").says(place).says(words);
    }
}

#[test]
fn the_wall_clock_in_a_setter_is_named_with_its_field() {
    let said = Case::named("wall-clock-in-bean").project.run("check", &[]).succeeds();
    said.says("warning[wall-clock]: `Scan.setAmount` sets `touched` from `Instant.now()`").says("Scan.java:11");
}

#[test]
fn a_timestamp_that_drools_throws_on_is_refused_and_its_rewrite_runs() {
    let (case, path) = (Case::named("localdatetime-timestamp"), "java/mill/Torque.java");
    let rewrite = "at.atZone(java.time.ZoneOffset.UTC).toInstant().toEpochMilli()";
    case.project.run("check", &[]).exits(1).says("error[timestamp-type]").says("Torque.java:9").says(rewrite);
    case.project.write(path, case.project.read(path).replace("\"at\"", &format!("\"{rewrite}\"")));
    case.built(&[]).verifies(&[("Overload", 1)]);
}

#[test]
fn a_division_of_whole_numbers_is_named_and_both_rewrites_mean_what_they_say() {
    let case = Case::named("int-division");
    let (keeps, drops) = ("1.0 * bad / total", "(long) (bad / total)");
    let checked = case.project.run("check", &[]).succeeds();
    checked.says("warning[whole-division]").says("rules.drl:13").says(keeps).says(drops);
    let more = format!("rule Dropped when Lot({drops} == 0) then end");
    case.project.write("rules.drl", case.project.read("rules.drl").replace("bad / total", keeps) + "\n" + &more);
    assert!(!case.project.check().to_string().contains("whole-division"));
    case.built(&[]).verifies(&[("Too many rejects", 300), ("Dropped", 300)]);
}
