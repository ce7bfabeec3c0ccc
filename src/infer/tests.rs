//! Small samples, against figures worked out by hand.

use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::{Value, json};

use super::notation::Fault;
use super::numbers::Numbers;
use super::{Inferred, Notation, Remark, Sampler};
use crate::project::{Files, Project};

const READINGS: &str = "time,car,speed,oil temp (°C),on\n\
    2024-03-01T23:59:58Z,Åse,1.5,80,true\n2024-03-01T23:59:59Z,Åse,2,,false\n\
    2024-03-02T00:00:00Z,\"b, \"\"x\"\"\",1250.25,80,true\n2024-03-02T00:00:01Z,Åse,2,81,true\n";

fn infer(project: &[(&str, &str)], samples: &[(&str, &[u8])]) -> Result<Inferred, Remark> {
    let files: Files = project.iter().map(|&(path, text)| (path.to_owned(), text.into())).collect();
    let mut sampler = Sampler::new(&files, Notation::default());
    samples.iter().try_for_each(|&(name, bytes)| sampler.read(name, bytes))?;
    sampler.finish()
}

fn streams(project: &[(&str, &str)], name: &str, sample: impl AsRef<[u8]>) -> Value {
    let text = infer(project, &[(name, sample.as_ref())]).unwrap().text;
    assert_eq!(Project::read(&Files::from([("data.json".to_owned(), text.clone().into())])).diagnostics, []);
    serde_json::from_str::<Value>(&text).unwrap()["streams"].take()
}

#[test]
fn a_table_gives_fields_rate_and_shares_however_it_was_saved() {
    let expected = json!([{"name": "Reading", "rate": 1,
        "fields": {"time": "long", "car": "String", "oilTemp": "Long", "on": "boolean", "speed": "double"},
        "shares": {"car": {"Åse": 0.75, "b, \"x\"": 0.25}, "oilTemp": {"80": 0.5, "81": 0.25},
            "on": {"false": 0.25, "true": 0.75}, "speed": {"1.5": 0.25, "2": 0.5, "1250.25": 0.25}}}]);
    let european = READINGS.replace(',', ";").replace("b;", "b,").replace("1250.", "1.250,").replace("1.5", "1,5");
    let saved: [Vec<u8>; 7] = [
        READINGS.into(),
        format!("\u{feff}Trip log,,,,\r\n\r\n{}", READINGS.replace('\n', "\r\n,,,,\r\n")).into(),
        READINGS.replace('\n', "\r").replace("time,car", " Time , CAR").into(),
        format!("\u{feff}{READINGS}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        format!("sep=;\n{european}").into(),
        READINGS.replace("2024-03-01T", "").replace("2024-03-02T", "").replace('Z', "").into(),
        format!("{READINGS}{}", READINGS.lines().next().unwrap()).into(),
    ];
    for bytes in saved {
        assert_eq!(streams(&[], "Reading.csv", &bytes), expected, "{}", String::from_utf8_lossy(&bytes));
    }
}

#[test]
fn a_column_of_numbers_is_a_stream_unless_the_rules_say_otherwise() {
    let table = "ts,rpm [1/min],Top Speed\n0,900,\n500,950,7\n";
    let wide = streams(&[], "car.csv", table);
    let summary = |stream: &Value| json!([stream["name"], stream["kind"], stream["rate"], stream["fields"]["value"]]);
    assert_eq!(summary(&wide[0]), json!(["Top Speed", "latest", 1, "double"]));
    assert_eq!(summary(&wide[1]), json!(["rpm", "latest", 2, "double"]));
    let rows = streams(&[("r.drl", "rule r when Car(top_speed > 1) then end")], "car.csv", table);
    assert_eq!((&rows[0]["name"], &rows[0]["time"]), (&json!("Car"), &json!("ts")));
    assert_eq!(rows[0]["fields"], json!({"ts": "long", "rpm": "long", "top_speed": "Long"}));
}

#[test]
fn lines_name_their_streams_and_what_the_user_wrote_stays() {
    let data = "{\"streams\": [\n  // ours\n  {\"name\": \"A\", \"key\": \"id\", \"rate\": 99}\n]}";
    let lines = br#"{"@stream": "A", "at": "2024-01-01 00:00:00", "id": 1, "shop": {"land": "NO"}}
        {"@stream": "Zone", "id": "z"}
        {"@stream": "A", "id": 2}
        not JSON
        {"@stream": "A", "at": "2024-01-01 01:00:02+01:00", "id": 1, "shop": {"land": "SE"}}
        {"@clock": 1704067204000}"#;
    let inferred = infer(&[("data.json", data)], &[("all.jsonl", lines)]).unwrap();
    assert!(inferred.text.contains("// ours"));
    let found = serde_json::from_str::<Value>(&inferred.text.replace("// ours", "")).unwrap();
    let a = json!({"name": "A", "key": "id", "rate": 0.3333, "time": "at",
        "fields": {"at": "long", "id": "long", "shop": "java.util.Map"},
        "shares": {"id": {"1": 1}, "shop.land": {"NO": 0.5, "SE": 0.5}}});
    let zone = json!({"name": "Zone", "kind": "reference", "fields": {"id": "String"}, "shares": {"id": {"z": 1}}});
    assert_eq!(found["streams"], json!([a, zone]));
    assert_eq!(
        inferred.remarks[0].to_string(),
        "warning[rejected-records]: 2 of 5 records are left out, the first because the time `at` is missing\n --> all.jsonl:3"
    );
    let again = infer(&[("data.json", &inferred.text)], &[("all.jsonl", lines)]).unwrap();
    assert_eq!(again.text, inferred.text);
}

#[test]
fn a_few_odd_records_are_reported_and_change_nothing_else() {
    let rules = [("r.drl", "declare B v : double end rule r when A() B(v > 0) then end")];
    let table = b"time,v\n,km/h\n0,1.5\n1000,n/a\n2000,2\n";
    let lines = b"\n{\"v\": \"x\"}\n{\"v\": \"3\"}\n{}";
    let inferred = infer(&rules, &[("A.csv", table), ("B.jsonl", lines)]).unwrap();
    let found = &serde_json::from_str::<Value>(&inferred.text).unwrap()["streams"][0];
    assert_eq!((&found["rate"], &found["fields"]), (&json!(1), &json!({"time": "long", "v": "double"})));
    let warnings = inferred.remarks.iter().filter(|remark| remark.line.is_some());
    let places: Vec<_> = warnings.map(|remark| (&*remark.code, remark.line.unwrap())).collect();
    assert_eq!(places, [("rejected-records", 2), ("mixed-types", 4), ("rejected-records", 2), ("missing-field", 3)]);
}

fn remarks(inferred: &Inferred) -> Vec<String> {
    let warnings = inferred.remarks.iter().filter(|remark| remark.severity != crate::diagnostic::Severity::Note);
    warnings.map(|remark| remark.message.clone()).collect()
}

#[test]
fn only_what_rules_read_is_missed() {
    let rules = "declare Buy ts : long cardId : String shop : String note : String n : int spare : int end
                 rule r when Buy(cardId != null, shop != null, n > 0) then end";
    let lines = br#"{"ts": 0, "card_id": "a", "store": "x", "n": 1}
                    {"ts": 1000, "card_id": "b", "store": "x"}"#;
    let inferred = infer(&[("r.drl", rules)], &[("Buy.jsonl", lines)]).unwrap();
    let expected =
        ["`n` is missing in 1 of the 2 records of `Buy`", "rules read `shop` of `Buy`, which no record fills"];
    assert_eq!(remarks(&inferred), expected);
    let found = streams(&[("r.drl", "rule r when Buy(cardId != null) then end")], "Buy.jsonl", lines);
    assert_eq!(found[0]["fields"], json!({"ts": "long", "cardId": "String", "n": "Long", "store": "String"}));
}

#[test]
fn jacksons_annotations_name_fields_and_may_keep_the_time_to_the_class() {
    let read = |members: &str, file: &str, sample: &str| {
        let class = format!("package p; import java.time.*; @Role(Role.Type.EVENT) public class E {{ {members} }}");
        let project = [("java/p/E.java", &*class), ("r.drl", "package p rule r when E(who != null) then end")];
        let inferred = infer(&project, &[(file, sample.as_bytes())]).map_err(|stop| stop.code)?;
        assert_eq!(remarks(&inferred), [""; 0], "{members}");
        let found = serde_json::from_str::<Value>(&inferred.text).unwrap()["streams"][0].take();
        Ok::<_, String>(json!([found["rate"], found["shares"]["who"], found["time"]]))
    };
    let measured = Ok(json!([0.5, {"7": 1}, null]));
    let renamed = "{\"t\": 0, \"u\": 7, \"who\": \"x\"}\n{\"t\": 2000, \"u\": \"7\"}";
    for members in [
        r#"@JsonProperty("t") long time; @JsonProperty(value = "u", defaultValue = "who") String who;"#,
        r#"long time; String who; @JsonAlias({"s", "t"}) void setTime(long v) { time = v; } @JsonProperty("u") String getWho() { return who; }"#,
        r#"long time; String who; E(@JsonProperty("t") final long time, @JsonProperty("u") String who) {}"#,
    ] {
        assert_eq!(read(members, "E.jsonl", renamed), measured, "{members}");
        assert_eq!(read(members, "E.csv", "T,U\n0,7\n2000,7"), measured, "{members}");
    }
    let parts = "{\"time\": [2025, 3, 18, 10, 0], \"who\": 7}\n{\"time\": [2025, 3, 18, 10, 0, 2], \"who\": 7}";
    assert_eq!(read("LocalDateTime time; String who;", "E.jsonl", parts), measured);
    assert_eq!(read("long time; String who;", "E.jsonl", parts), Err("sample".to_owned()));
    for members in
        [r#"@JsonFormat(pattern = "yyyyMMdd:HH") Date time;"#, "@JsonDeserialize(using = T.class) long time;"]
    {
        assert_eq!(read(members, "E.jsonl", "{\"time\": \"20250318:09\"}"), Err("undecoded-stream".to_owned()));
    }
}

#[test]
fn a_long_sample_is_summed_up_closely() {
    let mut table = "time,car,value\n".to_owned();
    for row in 0..30_000 {
        let car = if row % 5 == 0 { 0 } else { row % 10_000 };
        writeln!(table, "{},c{car},{}", row * 10, row * row).unwrap();
    }
    let text = infer(&[], &[("R.csv", table.as_bytes())]).unwrap().text;
    let stream = Project::read(&Files::from([("data.json".to_owned(), text.into())])).data.streams.remove(0);
    let (shares, near) = (&stream.shares, |found: f64, truth: f64, within: f64| (found - truth).abs() <= within);
    assert_eq!((stream.rate, shares.get("car").unwrap().len()), (Some(100.0), 1));
    assert!(near(shares.get("car").unwrap()["c0"], 0.2, 0.002), "{shares:?}");
    assert!(near(shares.distinct("car").unwrap(), 8001.0, 800.0), "{shares:?}");
    assert!(near(shares.below("value", 9e6, &[]).unwrap(), 0.1, 0.03), "{shares:?}");
    assert!(near(shares.below("value", 729e6, &[]).unwrap(), 0.9, 0.03), "{shares:?}");
}

#[test]
fn what_is_ambiguous_or_broken_is_refused_at_its_line() {
    for (name, sample, line, cause) in [
        ("A.csv", "time;a\n1;2\n2;1,234\n", Some(3), "decimals or thousands"),
        ("A.csv", "time,a b,A_B\n1,x,y\n", Some(1), "could both be"),
        ("A.csv", "1,2\n3,4\n", Some(1), "no row of titles"),
        ("A.jsonl", "\n", None, "no events"),
    ] {
        let refusal = infer(&[], &[(name, sample.as_bytes())]).unwrap_err();
        assert!(refusal.line == line && refusal.message.contains(cause), "{refusal}");
    }
}

#[test]
fn a_damaged_sample_is_refused_or_gives_a_file_that_reads() {
    const JUNK: &[u8] = b"\"\n\r,;.:-+eT0{}[]@ \xff\xc3\\";
    let lines = r#"{"@stream": "A", "ts": "2024-03-01T12:00:00.5+01:00", "v": {"w": [1]}, "n": -1.5e300}"#;
    let mut chance = Pcg64::seed_from_u64(1);
    for round in 0..600 {
        let (name, sample) = [("A.csv", READINGS.to_owned()), ("A.jsonl", [lines; 3].join("\n"))][round % 2].clone();
        let mut bytes = sample.into_bytes();
        for _ in 0..4 {
            let at = chance.random_range(0..bytes.len());
            bytes[at] = JUNK[chance.random_range(0..JUNK.len())];
        }
        if let Ok(inferred) = infer(&[], &[(name, &bytes)]) {
            let project = Project::read(&Files::from([(inferred.path, inferred.text.into())]));
            assert_eq!(project.diagnostics, [], "{}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn a_field_for_the_time_is_found_in_any_unit() {
    for times in
        [["1709294400000", "1709294400500"], ["1709294400", "1709294400.5"], ["\"1709294400\"", "\"1709294400.5\""]]
    {
        let lines = times.map(|time| format!("{{\"card\": 1709294400, \"createdAt\": {time}}}\n")).concat();
        let found = streams(&[], "A.jsonl", lines)[0].take();
        assert_eq!((&found["time"], &found["rate"]), (&json!("createdAt"), &json!(2)), "{times:?}");
    }
}

#[test]
fn a_file_that_starts_late_on_a_clock_from_zero_is_not_in_epoch_seconds() {
    let samples: [(&str, &[u8]); 2] =
        [("A.csv", b"time,v\n1200000000,x\n1200000500,x"), ("B.csv", b"time,v\n0,x\n1000,x")];
    assert_eq!(infer(&[], &samples[..1]).unwrap().streams[0].rate, Some(0.002));
    assert_eq!(infer(&[], &samples).unwrap().streams[0].rate, Some(2.0));
}

#[test]
fn numbers_in_quotes_are_numbers_unless_they_may_be_codes() {
    let fields = |line: &str| streams(&[], "A.jsonl", line)[0]["fields"].take();
    let expected = |card| json!({"time": "long", "card": card, "sum": "double", "zip": "String"});
    assert_eq!(fields(r#"{"time": 1, "card": "4711", "sum": "1.50", "zip": "0150"}"#), expected("String"));
    assert_eq!(fields(r#"{"time": "1", "card": "4711", "sum": "1.50", "zip": "0150"}"#), expected("long"));
}

#[test]
fn a_cell_is_a_number_only_in_a_known_spelling() {
    let numbers = Numbers::learn(None, ',', &[]);
    let value = |cell| numbers.parse(cell).map(|number| number.map(|number| number.value));
    assert_eq!(
        ["1.234", "\u{2212}1 234,5", ".5e1", "1,234,567"].map(value),
        [1.234, -1234.5, 5.0, 1234567.0].map(|n| Ok(Some(n)))
    );
    assert_eq!(
        ["1,234", "NaN", ".", "1e", "1,23,4"].map(value),
        [Err(Fault::Number("1,234".to_owned())), Ok(None), Ok(None), Ok(None), Ok(None)]
    );
}

#[test]
fn a_date_has_just_the_digits_that_the_runtime_asks_for() {
    let is_date = |text| super::dates::read(text, None).is_some();
    for text in ["2024-3-1 0:30 AM", "2024.03.01 1:00\u{202f}pm -1800", "20240301T1200+01"] {
        assert!(is_date(text), "{text}");
    }
    for time in ["3:1", "23:59:60", "12:00.5", "12:00+19", "12:00+01:00:30"] {
        assert!(super::dates::read(&format!("2024-03-01 {time}"), None).is_none(), "{time}");
    }
    assert_eq!(["4-03-1", "+024-03-01", "2024-003-01", "19691231"].map(is_date), [false; 4]);
}

#[test]
fn a_number_is_described_within_the_text_that_matters_to_it() {
    let sample = |offset: u32| {
        (0..200).fold(String::from("time,side,signal,value\n"), |table, row: u32| {
            let (side, signal) = (["left", "right"][row as usize / 2 % 2], ["rpm", "speed"][row as usize % 2]);
            format!("{table}{row},{side},{signal},{}\n", row / 2 + offset * (1 - row % 2))
        })
    };
    let found = streams(&[], "Reading.csv", sample(1000))[0]["quantiles_by"].take();
    assert_eq!(found.as_object().unwrap().keys().collect::<Vec<_>>(), ["signal"]);
    let middle = |signal: &str| found["signal"][signal]["value"][10].as_f64();
    assert_eq!((middle("rpm"), middle("speed")), (Some(1050.0), Some(50.0)));
    assert_eq!(streams(&[], "Reading.csv", sample(0))[0]["quantiles_by"], Value::Null);
}

#[test]
fn the_lateness_is_twice_the_worst_step_back_and_at_least_five_seconds() {
    let lateness = |back: u64| {
        let sample = format!("time,v\n1700000000000,1\n1700001000000,1\n{},1\n", 1_700_001_000_000 - back);
        let text = infer(&[], &[("A.csv", sample.as_bytes())]).unwrap().text;
        serde_json::from_str::<Value>(&text).unwrap()["lateness"].take()
    };
    assert_eq!([0, 40, 7200, 900_000].map(lateness), [Value::Null, json!("5s"), json!("15s"), Value::Null]);
}
