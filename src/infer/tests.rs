//! Small samples, against figures worked out by hand.

use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;
use serde_json::{Value, json};

use super::numbers::{Ambiguous, Numbers};
use super::times::Times;
use super::{Inferred, Mark, Remark, Sampler};
use crate::project::{Files, Project};

const READINGS: &str = "time,car,speed,oil temp (°C),on\n\
    2024-03-01T23:59:58Z,Åse,1.5,80,true\n2024-03-01T23:59:59Z,Åse,2,,false\n\
    2024-03-02T00:00:00Z,\"b, \"\"x\"\"\",1250.25,80,true\n2024-03-02T00:00:01Z,Åse,2,81,true\n";

fn infer(project: &[(&str, &str)], samples: &[(&str, &[u8])], mark: Option<Mark>) -> Result<Inferred, Remark> {
    let files: Files = project.iter().map(|&(path, text)| (path.to_owned(), text.into())).collect();
    let mut sampler = Sampler::new(&files, mark);
    samples.iter().try_for_each(|&(name, bytes)| sampler.read(name, bytes))?;
    sampler.finish()
}

fn streams(project: &[(&str, &str)], name: &str, sample: impl AsRef<[u8]>) -> Value {
    let text = infer(project, &[(name, sample.as_ref())], None).unwrap().text;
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
        format!("sep=;\n{european}").chars().map(|character| character as u8).collect(),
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
    let inferred = infer(&[("data.json", data)], &[("all.jsonl", lines)], None).unwrap();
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
    let again = infer(&[("data.json", &inferred.text)], &[("all.jsonl", lines)], None).unwrap();
    assert_eq!(again.text, inferred.text);
}

#[test]
fn a_few_odd_records_are_reported_and_change_nothing_else() {
    let rules = [("r.drl", "declare B v : double end rule r when A() B() then end")];
    let table = b"time,v\n,km/h\n0,1.5\n1000,n/a\n2000,2\n";
    let inferred = infer(&rules, &[("A.csv", table), ("B.jsonl", b"\n{\"v\": \"3\"}")], None).unwrap();
    let found = &serde_json::from_str::<Value>(&inferred.text).unwrap()["streams"][0];
    assert_eq!((&found["rate"], &found["fields"]), (&json!(1), &json!({"time": "long", "v": "double"})));
    let warnings = inferred.remarks.iter().filter(|remark| remark.line.is_some());
    let places: Vec<_> = warnings.map(|remark| (&*remark.code, remark.line.unwrap())).collect();
    assert_eq!(places, [("mixed-types", 4), ("rejected-records", 2), ("mixed-types", 2)]);
}

#[test]
fn a_long_sample_is_summed_up_closely() {
    let mut table = "time,car,value\n".to_owned();
    for row in 0..30_000 {
        let car = if row % 5 == 0 { 0 } else { row % 10_000 };
        writeln!(table, "{},c{car},{}", row * 10, row * row).unwrap();
    }
    let text = infer(&[], &[("R.csv", table.as_bytes())], None).unwrap().text;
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
    let endless = format!("time,a\n1,{}", "x".repeat(5 << 20));
    for (name, sample, line, cause) in [
        ("A.csv", "time;a\n1;2\n2;1,234\n", Some(3), "decimals or thousands"),
        ("A.csv", "time,a\n03/04/2026,1\n", Some(2), "which is no time"),
        ("A.csv", "time,a\n1715677200,1\n", None, "epoch seconds"),
        ("A.csv", "time,a\n1,2\n2,\"x\n3,4\n", Some(3), "quoted cell"),
        ("A.csv", "time,a b,A_B\n1,x,y\n", Some(1), "could both be"),
        ("A.csv", "1,2\n3,4\n", Some(1), "no row of titles"),
        ("A.csv", "PK\x03\x04", None, "not a text file"),
        ("A.csv", &endless, Some(2), "longer than 4 MB"),
        ("A.json", "[{\"time\": 1}]", Some(1), "JSON array"),
        ("A.jsonl", "\n", None, "no events"),
    ] {
        let refusal = infer(&[], &[(name, sample.as_bytes())], None).unwrap_err();
        assert!(refusal.line == line && refusal.message.contains(cause), "{refusal}");
    }
    let settled = infer(&[], &[("A.csv", b"time;a\n1;1,234\n")], Some(Mark::Comma)).unwrap();
    assert!(settled.text.contains("\"1.234\": 1"), "{}", settled.text);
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
        if let Ok(inferred) = infer(&[], &[(name, &bytes)], None) {
            let project = Project::read(&Files::from([(inferred.path, inferred.text.into())]));
            assert_eq!(project.diagnostics, [], "{}", String::from_utf8_lossy(&bytes));
        }
    }
}

#[test]
fn times_and_numbers_are_read_as_a_run_reads_them() {
    let noon = 1_709_294_400_000;
    for text in ["1709294400000.0", "2024/3/1 12:00 PM", "2024-03-01T13:30:00,0+0130", "2024-03-01t07:00-05[EST]"] {
        assert_eq!(Times::default().read(text), Some(noon), "{text}");
    }
    for text in ["2023-02-29", "2024-00-01", "2024-03-01T12:00[Europe/Oslo]", "24:00", "13:00 PM", "1.5", "é", ""] {
        assert_eq!(Times::default().read(text), None, "{text}");
    }
    let numbers = Numbers::learn(None, ',', &[]);
    let value = |cell| numbers.parse(cell).map(|number| number.map(|number| number.value));
    assert_eq!(
        ["1.234", "\u{2212}1 234,5", ".5e1", "1,234,567"].map(value),
        [1.234, -1234.5, 5.0, 1234567.0].map(|n| Ok(Some(n)))
    );
    assert_eq!(
        ["1,234", "NaN", ".", "1e", "1,23,4"].map(value),
        [Err(Ambiguous), Ok(None), Ok(None), Ok(None), Ok(None)]
    );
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
