//! Tests of reading settings and text files.

mod bases;

use super::data::StreamKind;
use super::{Files, Project};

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
    for broken in ["", "{", "{\"a\": 1 \"b\": 2}", "{\"é\": é}", "{} {}", &"[".repeat(100_000)] {
        let found = complaints("data.json", broken);
        assert!(found.len() == 1 && found[0].starts_with("1:") && found[0].ends_with(" json"), "{found:?}");
    }
}

#[test]
fn text_is_the_same_whatever_its_mark_and_line_ends() {
    let text = "Rule 1 when Ä > 1\nthen x\n";
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.as_bytes(), &utf16] {
        let project = read(&[("r.drl", bytes)]);
        assert_eq!((&*project.sources.file(project.rule_files[0].file).text, project.diagnostics), (text, vec![]));
    }
    assert_eq!(read(&[("r.drl", b"// \xc4\n")]).diagnostics[0].code, "encoding");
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
