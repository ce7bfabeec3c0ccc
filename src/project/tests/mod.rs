//! Tests of reading settings and text files.

mod bases;
mod checkout;
mod kmodule;
mod limits;
mod opening;
mod schemas;
mod text;

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::data::StreamKind;
use super::{Files, Project};

thread_local! {
    /// For each kind of object that a test has read, the keys that its reader knows.
    pub static KEYS_ASKED: RefCell<BTreeSet<BTreeSet<&'static str>>> = RefCell::default();
}

fn read(files: &[(&str, &[u8])]) -> Project {
    Project::read(&files.iter().map(|&(path, bytes)| (path.to_owned(), bytes.to_vec())).collect::<Files>())
}

/// As `line:column code`.
fn complaints(name: &str, text: &str) -> Vec<String> {
    let project = read(&[(name, text.as_bytes())]);
    let located = project.diagnostics.iter().map(|diagnostic| diagnostic.locate(&project.sources));
    located.map(|at| format!("{}:{} {}", at.line.unwrap(), at.column.unwrap(), at.code)).collect()
}

#[test]
fn a_label_names_its_attribute_unless_it_is_repeated() {
    let data = br#"{"attribute_names": [{"speed": "At1"}, {"I": "At2"}, {"I": "At3", "type": "string"}],
        "input_rates": [{"speed": "0.7"}, {"At2": 2}], "number_of_attributes": 3, "number_of_workers": "3"}"#;
    let project = read(&[("demo.json", data)]);
    assert_eq!((project.diagnostics, project.cluster.machines.len()), (vec![], 3));
    let streams =
        project.data.streams.iter().map(|s| (&*s.name.text, s.label.as_deref(), s.rate, &*s.shape.fields[1].1, s.kind));
    assert_eq!(
        streams.collect::<Vec<_>>(),
        [
            ("At1", Some("speed"), Some(0.7), "double", StreamKind::Latest),
            ("At2", None, Some(2.0), "double", StreamKind::Latest),
            ("At3", None, None, "String", StreamKind::Latest),
        ]
    );
}

#[test]
fn every_mistake_in_a_settings_file_is_located() {
    let data = "{\"streams\": [\n{\"name\": \"A\", \"rate\": -1},\n{\"name\": \"A\", \"rat\": 1},\n{\"kind\": \"x\"},\n\
        {\"name\": \"B\", \"rate\": \"NaN\", \"rate\": 1, \"fields\": {\"a b\": \"int\"}}],\n\"dependencies\": [\"a:</b>:1\"]}";
    assert_eq!(
        complaints("data.json", data),
        [
            "2:23 bad-value",
            "3:15 unknown-key",
            "4:1 missing-key",
            "5:30 duplicate-key",
            "5:52 bad-value",
            "5:23 bad-value",
            "3:10 duplicate-name",
            "6:18 bad-value",
        ]
    );
    for machines in ["0", "-1", "2.5", "1e9", "[]", "true"] {
        assert_eq!(
            complaints("cluster.json", &format!("{{\"machines\": {machines}}}")),
            ["1:14 bad-value"],
            "{machines}"
        );
    }
    assert_eq!(complaints("cluster.json", r#"{"format": 2, "machines": 0}"#), ["1:12 format"]);
}

#[test]
fn broken_json_is_one_located_error() {
    for broken in ["", "{", "{\"a\": 1 \"b\": 2}", "{\"é\": é}", "{} {}"] {
        let found = complaints("data.json", broken);
        assert!(found.len() == 1 && found[0].starts_with("1:") && found[0].ends_with(" json"), "{found:?}");
    }
}

#[test]
fn a_comma_in_a_number_is_refused_with_the_ways_to_write_it() {
    let cases = [
        ("\"1,234\"", "ambiguous-number", "write 1234 or 1.234"),
        ("\"0,700\"", "bad-value", "write 0.700"),
        ("\"1,5\"", "bad-value", "write 1.5"),
        ("\"1.234,5\"", "bad-value", "write it like 1234567.8"),
        ("1,234", "json", "a number cannot have a comma: write 1,234 as 1234 or as 1.234"),
    ];
    for (rate, code, help) in cases {
        for (name, own) in [("data.json", "format"), ("stats.json", "seconds")] {
            let text = format!(r#"{{"{own}": 1, "streams": [{{"name": "A", "rate": {rate}}}]}}"#);
            let errors = read(&[(name, text.as_bytes())]).diagnostics.into_iter().filter(|found| found.is_error());
            assert_eq!(
                Vec::from_iter(errors.map(|error| (error.code, error.help.unwrap()))),
                [(code, help.to_owned())]
            );
        }
    }
}

#[test]
fn a_key_is_given_once_and_a_misspelt_one_is_pointed_out() {
    assert_eq!(complaints("cluster.json", r#"{"machines": 2, "NumofMachines": 3}"#), ["1:17 duplicate-key"]);
    let help = |text: &str| read(&[("data.json", text.as_bytes())]).diagnostics.remove(0).help.unwrap();
    assert_eq!(help(r#"{"streams": [{"Name": "A"}]}"#), "is `Name` meant to be `name`?");
    assert_eq!(help(r#"{"straems": []}"#), "did you mean `streams`?");
    assert_eq!(
        help(r#"{"types": {"A": {"colour": 1}}}"#),
        "the keys here are expires, extends, fields, time; a comment starts with `//`"
    );
}

#[test]
fn statistics_are_read_as_the_other_settings_are() {
    let text = "// measured\n{\"$schema\": \"x\", \"seconds\": \"10\", \"rules\": [{\"name\": \"r\", \"activations\": \"5e1\",},],\n\
        \"streams\": [{\"name\": \"A\", \"rate\": \" 0.5\", \"evnts\": 1}]}";
    let stats = read(&[("stats.json", text.as_bytes())]).stats;
    assert_eq!((stats.rates["A"], stats.rules["r"].firings), (0.5, 5.0));
    assert_eq!(complaints("stats.json", text), ["3:43 unknown-key"]);
    let cases = [
        (r#"{"seconds": 1, "seconds": 2}"#, "1:16 duplicate-key"),
        (r#"{"seconds": 0}"#, "1:13 stats"),
        (r#"{"seconds": 1, "rules": [{"name": "r", "activations": 1.5}]}"#, "1:55 bad-value"),
        (r#"{"seconds": 1, "rules": [{"name": "r"}]}"#, "1:26 missing-key"),
        (r#"{"seconds": 1, "streams": [{"name": "A", "quantiles": {"v": [2, 1]}}]}"#, "1:28 stats"),
        (r#"{"machines": 2, "handlers": []}"#, "1:1 missing-key"),
        (r#"{"seconds": 1, "streams": [{"name": "A", "shares": {"f": {"a/b": 2}}}]}"#, "1:66 bad-value"),
        (r#"{"seconds": 1, "streams": [{"name": "A", "distinct": {"f": "many"}}]}"#, "1:60 bad-value"),
    ];
    cases.into_iter().for_each(|(text, complaint)| assert_eq!(complaints("stats.json", text), [complaint]));
    let several = r#"{"seconds": "x", "rules": [{"name": 1, "activations": -1}]}"#;
    assert_eq!(complaints("stats.json", several), ["1:13 bad-value", "1:37 bad-value", "1:55 bad-value"]);
}

#[test]
fn shares_give_the_part_of_a_stream_under_a_limit() {
    let data = br#"{"streams": [{"name": "A", "shares": {"gear": {"1": 0.25, "2": 0.75}, "car": {"x": 0.3}},
        "distinct": {"car": 40}, "quantiles": {"speed": [0, 0, 10, 50, 130]}}]}"#;
    let project = read(&[("data.json", data)]);
    let shares = &project.data.streams[0].shares;
    assert_eq!(["car", "gear", "speed"].map(|field| shares.distinct(field)), [Some(40.0), Some(2.0), None]);
    assert_eq!(
        [0.0, 5.0, 50.0, 131.0].map(|limit| shares.below("speed", limit, &[])),
        [0.0, 0.375, 0.75, 1.0].map(Some)
    );
    assert_eq!([-1.0, 0.0, 130.0].map(|limit| shares.at_most("speed", limit, &[])), [0.0, 0.25, 1.0].map(Some));
    assert_eq!([shares.below("gear", 2.0, &[]), shares.at_most("gear", 2.0, &[])], [Some(0.25), Some(1.0)]);
    assert_eq!(shares.below("car", 1.0, &[]), None);
    let falling = r#"{"streams": [{"name": "A", "quantiles": {"v": [2, 1]}, "distinct": {"v": 0}}]}"#;
    assert_eq!(complaints("data.json", falling), ["1:74 bad-value", "1:47 bad-value"]);
}
