//! A newly written bundle goes on from the state that the first release left in runs on files.

use crate::case::Case;
use crate::common::{Output, files_below, read_json, read_zip, released};

fn case(name: &str) -> Case {
    Case { project: released::project(name) }.built(&["--plan", "plan.json"])
}

fn resume(case: &Case, flags: &[&str]) -> Output {
    case.run("local", &[&["--state", case.project.beside("state").to_str().unwrap()], flags].concat())
}

#[test]
fn a_half_done_run_goes_on_with_its_lateness_and_gives_the_detections_of_an_unbroken_one() {
    let case = case("depots");
    released::copy("depots/events", &case.project.path("events"));
    released::copy("depots/on-files/state", &case.project.beside("state"));
    released::copy("depots/on-files/out", &case.results("local").folder);
    resume(&case, &["--lateness", "0"]).exits(1).says("lateness of 2000ms");
    resume(&case, &[]).succeeds().says("going on from the state").says("120 events (0 late, 0 rejected)");
    assert_eq!(released::detections(&case.results("local").folder), released::unbroken());
    assert_eq!(case.results("local").detections().len(), released::unbroken().len(), "some were repeated");

    // The runtime's classes may be renamed, so what it writes names none. That name is a constant of `Marshalling`.
    let state = files_below(&case.project.beside("state"));
    let zips = state.filter(|file| file.extension().is_some_and(|extension| extension == "zip"));
    let text = |bytes: Vec<u8>| String::from_utf8_lossy(&bytes).replace("cepplanner.runtime.Marshalling", "");
    let texts: Vec<String> = zips.flat_map(|zip| read_zip(&zip).into_values()).map(text).collect();
    assert!(texts.iter().any(|text| text.contains("cold.Visi")), "the names of classes cannot be seen");
    assert!(!texts.iter().any(|text| text.contains("cepplanner")));
}

#[test]
fn every_setting_of_a_driver_is_hashed_as_it_was() {
    let case = case("settings");
    released::copy("settings/events", &case.project.path("events"));
    resume(&case, &[]).succeeds();
    let [mut now, then] =
        [case.project.beside("state/plan-1/run.json"), released::path("settings/run.json")].map(read_json);
    // A hash that the released state lacks is not compared.
    now["sessions"].as_array_mut().unwrap().iter_mut().for_each(|own| _ = own.as_object_mut().unwrap().remove("parts"));
    for key in ["sessions", "standing", "plan"] {
        assert_eq!(now[key], then[key], "{key}");
    }
}

#[test]
fn a_released_plan_that_lost_detections_gives_them_all() {
    let polymorphic = [("Speeding", 2), ("Door open on the road", 1), ("Test van", 1)];
    for (name, expected) in
        [("polymorphic-plan", &polymorphic[..]), ("linked-globals", &[("Block", 1), ("Blocked card used", 1)])]
    {
        let plan = released::path(&format!("unsafe/{name}.json"));
        let case = Case::named(name).built(&["--plan", plan.to_str().unwrap()]);
        case.run("local", &[]).succeeds();
        case.detects("local", expected);
    }
}
