//! Edits of small projects, held against the text that they should leave.

use super::{DriverEdit, Edit, Forms, Tables, apply, forms, tables};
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

fn session(base: Option<&str>, key: &str, value: &str) -> Edit {
    Edit::Driver(DriverEdit::SetSession { scope: base.map(Into::into), key: key.into(), value: value.into() })
}

fn global(key: &str, value: &str) -> Edit {
    Edit::Driver(DriverEdit::SetGlobal { global: "g".into(), key: key.into(), value: value.into() })
}

fn hook(key: &str, value: &str) -> Edit {
    Edit::Driver(DriverEdit::SetHook { scope: None, index: 0, key: key.into(), value: value.into() })
}

fn add_base(name: &str) -> Edit {
    Edit::Driver(DriverEdit::AddBase { name: name.into() })
}

fn shown(files: &Files) -> Forms {
    forms(&Project::read(files)).unwrap()
}

#[test]
fn a_driver_is_described_and_taken_back_without_a_trace() {
    let data = "{\n  // mine\n  \"format\": 1\n}\n";
    let add_hook = Edit::Driver(DriverEdit::AddHook { scope: None, class: "a.Tick".into() });
    let groups = r#"one, "t,w\"o", and three"#;
    let edits = [session(None, "focus", groups), add_hook, hook("at", "tick"), global("drain", "true"), add_base("b")];
    let files = edited(project(&[("data.json", data)]), &edits);
    let read = Project::read(&files);
    let base = &read.bases[0];
    assert_eq!(base.focus.iter().map(|group| &*group.text).collect::<Vec<_>>(), ["one", "t,w\"o", "and three"]);
    assert_eq!((&*base.name, base.hooks[0].every, read.data.globals["g"].drain), ("b", Some(60_000), true));
    let forms = shown(&files);
    assert_eq!([&forms.project.written["focus"], &forms.bases[0].session.in_effect["focus"]], [groups; 2]);

    for (edit, cause) in [
        (session(Some("b"), "session", "per_event"), "no tick reaches it"),
        (session(Some("b"), "files", "r.dlr"), "fits no rule file"),
        (session(Some("c"), "mode", "cloud"), "no base `c`"),
        (session(None, "focus", "\"open"), "not closed"),
        (add_base("b"), "already a base"),
        (hook("every", "soon"), "length of time"),
        (global("value", "[1,"), "starts like JSON"),
    ] {
        let refusal = apply(&files, &edit).unwrap_err();
        assert!(refusal.contains(cause), "{edit:?}: {refusal}");
    }
    let removals = [DriverEdit::RemoveBase { name: "b".into() }, DriverEdit::RemoveHook { scope: None, index: 0 }];
    let files = edited(files, &[hook("at", "fired"), global("drain", ""), session(None, "focus", "")]);
    assert_eq!(text(&edited(files, &removals.map(Edit::Driver)), "data.json"), data);
}

#[test]
fn a_globals_value_comes_back_as_it_was_typed() {
    for (typed, json) in [
        ("north hall", "\"north hall\""),
        ("1.50", "1.50"),
        ("\"7\"", "\"7\""),
        ("123456789012345678901234567890", "123456789012345678901234567890"),
        ("\"\"", "\"\""),
        (r#"{"b":1,"a":[true]}"#, r#"{"b":1,"a":[true]}"#),
    ] {
        let files = edited(project(&[]), &[global("value", typed)]);
        assert!(text(&files, "data.json").contains(&format!("\"value\": {json}}}")), "{typed}");
        assert_eq!(shown(&files).globals[0].written["value"].replace(": ", ":").replace(", ", ","), typed);
    }
}

#[test]
fn the_bases_of_a_kmodule_stay_when_one_is_changed_or_added_and_follow_a_streams_name() {
    let kmodule = r#"<kmodule><kbase name="x" packages="p"/><kbase name="y" packages="p, q"/></kmodule>"#;
    let files = project(&[
        ("kmodule.xml", kmodule),
        ("q.drl", "package q; rule d when then end"),
        ("z.drl", "rule e when then end"),
    ]);
    let edits = [
        add_base("z"),
        session(Some("y"), "streams", "A"),
        stream("A", "name", "First"),
        stream("First", "key", "v, w"),
    ];
    let files = edited(files, &edits);
    let describe =
        |base: &super::BaseForm| format!("{} {} {}", base.name, base.is_of_kmodule, base.session.in_effect["mode"]);
    let bases = shown(&files).bases;
    assert_eq!(bases.iter().map(describe).collect::<Vec<_>>(), ["x true cloud", "y true cloud", "z false stream"]);
    assert_eq!([&bases[1].session.written["streams"], &bases[2].session.written["files"]], ["First", "z.drl"]);
    assert_eq!(Project::read(&files).data.streams[0].key.len(), 2);
}
