//! Times without an offset and the rules' calendar follow the project's zone.

use crate::case::Case;

#[test]
fn rules_that_read_local_hours_ask_for_a_zone_and_then_follow_it() {
    let case = Case::named("local-hours");
    let refused = case.project.run("check", &[]);
    refused.exits(1).says("error[no-zone]: `Date.getHours` reads the local calendar").says("rules.drl:5:8");
    case.project.write("data.json", r#"{"zone": "Asia/Tokyo"}"#);
    case.built(&[]).verifies(&[("Night withdrawal", 2)]);
}

const RULES: &str = r#"package p
import java.time.*
import java.util.*
import java.text.SimpleDateFormat
declare Visit @role(event) @timestamp(at) @expires(1h)
  at : Date  local : LocalDateTime  day : LocalDate  due : Calendar
end
function int hourOf(Date at) { Calendar c = Calendar.getInstance(); c.setTime(at); return c.get(Calendar.HOUR_OF_DAY); }
rule Hours when Visit(at.hours == 2) then end
rule Calendar when Visit(hourOf(at) == 2) then end
rule Default when Visit(at.toInstant().atZone(ZoneId.systemDefault()).hour == 2) then end
rule Format when Visit(new SimpleDateFormat("HH").format(at) == "02") then end
rule Fields when Visit(local != null, local.hour == 0, day.dayOfMonth == 26, due.get(Calendar.HOUR_OF_DAY) == 0) then end
rule Literal when Visit(at >= "26-Oct-2025") then end
rule Effective date-effective "26-Oct-2025" when Visit() then end
rule Expires date-expires "26-Oct-2025" when Visit() then end
rule Cron timer (cron: 0 0 4 * * ?) when then end
rule Soon when $v : Visit() Visit(this after[40m,40m] $v) then end
rule Ping when $p : Ping() Ping(this after[30m,30m] $p) then end
"#;

/// In Berlin the clocks go back at 01:00 UTC that night, from 3:00 to 2:00.
const VISITS: &str = r#"{"at": "2025-10-25 23:30"}
{"at": "2025-10-26 00:30", "local": "2025-10-25T22:30:00Z", "day": 1761431400000, "due": "2025-10-26 00:30"}
{"at": "2025-10-26 02:40"}
{"at": "2025-10-26 02:20"}
{"@clock": "2025-10-26 05:00"}
"#;

/// 2025-10-26T00:00:00Z
const MIDNIGHT: i64 = 1_761_436_800_000;

fn data(zone: &str) -> String {
    let ping = r#"{"name": "Ping", "time": "at", "fields": {"at": "java.time.LocalDateTime"}}"#;
    format!(r#"{{"zone": "{zone}", "streams": ["Visit", {ping}]}}"#)
}

#[test]
fn events_flags_and_rules_agree_across_daylight_saving() {
    let case = Case::of(&[
        ("rules.drl", RULES),
        ("data.json", &data("Europe/Berlin")),
        ("events/Visit.jsonl", VISITS),
        ("events/Ping.csv", "at\n2025-10-26 02:45\n2025-10-26 02:15\n"),
    ])
    .built(&[]);
    // Minutes from midnight in UTC.
    let visits = [-150, -90, 40, 80];
    let expected: [(&str, &[i64]); 11] = [
        ("Hours", &visits[2..]),
        ("Calendar", &visits[2..]),
        ("Default", &visits[2..]),
        ("Format", &visits[2..]),
        ("Fields", &[-90]),
        ("Literal", &visits[1..]),
        ("Effective", &visits[1..]),
        ("Expires", &visits[..1]),
        ("Cron", &[180]),
        ("Soon", &[80]),
        ("Ping", &[75]),
    ];
    let line = |rule: &str, minute: i64| match rule {
        "Cron" => "{\"rule\": \"Cron\", \"time\": \"2025-10-26 04:00\"}\n".to_owned(),
        _ => format!("{{\"rule\": \"{rule}\", \"time\": {}}}\n", MIDNIGHT + minute * 60_000),
    };
    let lines = expected.iter().flat_map(|(rule, minutes)| minutes.iter().map(|&minute| line(rule, minute)));
    case.project.write("events/expected.txt", lines.collect::<String>());
    let file = case.project.path("events/expected.txt");
    case.run("verify", &["--start", "2025-10-25 23:00", "--expect", file.to_str().unwrap()]).succeeds();
    let stats = case.results("verify/local").stats();
    assert_eq!((&stats["start"], &stats["late"]), (&(MIDNIGHT - 180 * 60_000).into(), &0.into()));
}

#[test]
fn only_a_zone_other_than_utc_changes_a_fingerprint() {
    let fingerprint = |zone: &str| {
        let case = Case::of(&[("rules.drl", "declare A v : int end rule r when A() then end"), ("data.json", zone)]);
        case.project.bundle(&[]).manifest()["sessions"][0]["fingerprint"].as_str().unwrap().to_owned()
    };
    let [none, utc, tokyo] = ["{}", r#"{"zone": "UTC"}"#, r#"{"zone": "Asia/Tokyo"}"#].map(fingerprint);
    assert_eq!(none, utc);
    assert_ne!(none, tokyo);
}
