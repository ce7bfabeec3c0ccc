//! Edits of small projects, held against the text that they should leave.

use super::{Edit, Tables, apply, tables};
use crate::analyse::Analysis;
use crate::project::{Files, Project};

const RULES: &str = "package p;\ndeclare A v : int end\ndeclare B v : int end\n\
    rule a when A() then insert(new B(1)); end\nrule b when B() then end\nrule c when A() from entry-point x then end";

fn project(settings: &[(&str, &str)]) -> Files {
    [("r.drl", RULES)].iter().chain(settings).map(|&(path, text)| (path.to_owned(), text.into())).collect()
}

fn edited(mut files: Files, edits: &[Edit]) -> Files {
    edits.iter().for_each(|edit| files.extend(apply(&files, edit).unwrap()));
    files
}

fn text<'a>(files: &'a Files, path: &str) -> &'a str {
    std::str::from_utf8(&files[path]).unwrap()
}

fn rows(files: &Files) -> Tables {
    let project = Project::read(files);
    let analysis = Analysis::of(&project);
    assert!(!analysis.has_errors(), "{:?}", analysis.diagnostics);
    tables(&project, &analysis)
}

fn stream(stream: &str, key: &str, value: &str) -> Edit {
    Edit::SetStream { stream: stream.into(), key: key.into(), value: value.into() }
}

fn machine(machine: &str, key: &str, value: &str) -> Edit {
    Edit::SetMachine { machine: machine.into(), key: key.into(), value: value.into() }
}

fn pin(rule: &str, machine: Option<&str>) -> Edit {
    Edit::Pin { rule: rule.into(), machine: machine.map(Into::into) }
}

#[test]
fn the_rest_of_the_file_stays_as_it_was() {
    let data = "// mine\r\n{\"streams\": [\r\n\t{\"name\": \"A\",  \"rate\": 0.1 /* peak */},\r\n]}";
    let files = edited(project(&[("data.json", data)]), &[Edit::ScaleRate { stream: None, factor: 3.0 }]);
    assert_eq!(text(&files, "data.json"), data.replace("0.1", "0.3"));
    assert_eq!(apply(&files, &stream("A", "rate", "0.3")), Ok(Files::new()));
}

#[test]
fn implied_streams_are_all_listed_by_the_first_edit() {
    let mut expected = rows(&project(&[]));
    let files = edited(project(&[]), &[stream("A@x", "rate", " 40 "), stream("A", "name", "say \"a\"")]);
    (expected.streams[1].rate, expected.streams[1].is_assumed) = (40.0, false);
    expected.streams[0].name = "say \"a\"".into();
    assert_eq!(rows(&files), expected);
    let files = edited(files, &[Edit::AddStream { name: "B".into() }, Edit::RemoveStream { stream: "A@x".into() }]);
    assert_eq!(rows(&files).streams.iter().map(|row| &*row.class).collect::<Vec<_>>(), ["p.A", "p.B"]);
}

#[test]
fn the_papers_file_keeps_its_spelling() {
    let demo = r#"{"attribute_names": [{"speed": "At1"}, {"I": "At2"}], "input_rates": [{"speed": "0.7"}], "number_of_workers": 3}"#;
    let mut files = project(&[("demo.json", demo)]);
    files.insert("r.drl".into(), "Rule 1 when speed > 1 && At2 > 1 then Go".into());
    let edits = [Edit::ScaleRate { stream: None, factor: 2.0 }, Edit::AddMachine, pin("Rule 1", Some("m4"))];
    let files = edited(files, &edits);
    assert_eq!(files.keys().collect::<Vec<_>>(), ["demo.json", "r.drl"]);
    assert_eq!(rows(&files).streams.iter().map(|row| row.rate).collect::<Vec<_>>(), [1.4, 2.0]);
    assert_eq!(rows(&files).machines.len(), 4);
}

#[test]
fn pins_follow_their_machine_and_go_with_it() {
    let pins = |files: &Files| -> Vec<String> {
        let handlers = Project::read(files).cluster.handlers.into_iter();
        handlers.map(|spec| format!("{} on {}", spec.name.text, spec.on.unwrap_or_default().text)).collect()
    };
    let edits = [pin("b", Some("m1")), pin("a", Some("m2")), pin("c", Some("m3")), machine("m2", "name", "east")];
    let files = edited(project(&[]), &edits);
    assert_eq!(pins(&files), ["a on east", "c on m3"]);
    assert_eq!(pins(&edited(files.clone(), &[pin("b", None)])), ["c on m3"]);
    assert_eq!(pins(&edited(files.clone(), &[Edit::SetMachineCount { count: 2 }])), ["a on east"]);
    let edits = [Edit::RemoveMachine { machine: "east".into() }, machine("m3", "cores", "4"), Edit::AddMachine];
    let files = edited(files, &edits);
    assert_eq!(pins(&files), ["c on m3"]);
    let machines: Vec<_> = rows(&files).machines.into_iter().map(|row| format!("{} {}", row.name, row.cores)).collect();
    assert_eq!(machines, ["m1 1", "m3 4", "m4 4"]);
}

#[test]
fn a_bad_edit_is_refused_with_its_cause() {
    let files = project(&[("cluster.json", r#"{"machines": ["x", {}]}"#)]);
    for (edit, cause) in [
        (stream("A", "rate", "1,5"), "must be a number"),
        (stream("A", "rate", "-1"), "cannot be negative"),
        (stream("A", "kind", "fast"), "must be \"events\""),
        (stream("Z", "rate", "1"), "no stream `Z`"),
        (Edit::AddStream { name: "A".into() }, "already a stream"),
        (machine("x", "name", "m2"), "already a machine"),
        (machine("x", "cores", "1.5"), "whole number"),
        (pin("a", Some("y")), "no machine `y`"),
        (Edit::SetMachineCount { count: 0 }, "1 to 10000"),
    ] {
        let refusal = apply(&files, &edit).unwrap_err();
        assert!(refusal.contains(cause), "{edit:?}: {refusal}");
    }
    let broken = project(&[("data.json", "{\"streams\": [")]);
    assert_eq!(apply(&broken, &Edit::AddMachine).unwrap_err(), "data.json cannot be read; mend it first");
}
