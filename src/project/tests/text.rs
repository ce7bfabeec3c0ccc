//! Tests of encodings and line ends.

use super::read;
use crate::edit::{self, Edit};
use crate::project::{Encoding, Files, Project};

const FILES: [(&str, &str); 5] = [
    ("r.drl", "Rule 1 when Öl > 1\nthen “Pay” 5 €\n"),
    ("java/Maß.java", "// Maß\nclass Maß {}\n"),
    ("kmodule.xml", "<kmodule>\n<kbase name='Süd'/></kmodule>\n"),
    ("paper.json", "{\"Names\": [{\"I\": \"Öl\"}],\n\"NumofMachines\": 2}\n"),
    ("stats.json", "{\"seconds\": 1,\n\"streams\": [{\"name\": \"Öl\", \"rate\": 3}]}\n"),
];

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn every_file_is_the_same_however_it_was_saved() {
    type Save = fn(&str) -> Vec<u8>;
    let ways: [(Save, Option<&str>); 8] = [
        (|text| text.replace('\n', "\r").into(), None),
        (|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(), None),
        (|text| format!("\u{feff}\u{feff}{}", text.replace('\n', "\n\u{feff}")).into(), None),
        (|text| utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes), None),
        (|text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes), None),
        (|text| utf16(text, u16::to_le_bytes), Some("utf-16le")),
        (|text| utf16(text, u16::to_be_bytes), Some("UTF-16BE")),
        (|text| encoding_rs::WINDOWS_1252.encode(text).0.into(), Some("latin1")),
    ];
    let saved = |save: Save| -> Files { FILES.iter().map(|&(path, text)| (path.to_owned(), save(text))).collect() };
    for (save, named) in ways {
        let mut files = saved(save);
        if named.is_some() {
            assert!(Project::read(&files).diagnostics.iter().any(|found| found.code == "encoding"));
            // A run writes it, so no name applies to it.
            files.insert(FILES[4].0.to_owned(), FILES[4].1.into());
        }
        let project = Project::read_in(&files, named.map(|label| label.parse().unwrap()));
        assert_eq!(copy_of(&project), saved(|text| text.into()));
        assert_eq!((&*project.bases[0].name, project.stats.rates["Öl"]), ("Süd", 3.0));
        assert_eq!(project.diagnostics, []);
        if named.is_none() {
            let edited = edit::apply(&files, &Edit::SetMachineCount { count: 3 }).unwrap();
            assert_eq!(str::from_utf8(&edited["paper.json"]).unwrap().replace('\r', ""), FILES[3].1.replace('2', "3"));
        }
    }
}

fn copy_of(project: &Project) -> Files {
    project.files().map(|(path, bytes)| (path, bytes.to_vec())).collect()
}

#[test]
fn data_json_names_the_encoding_of_the_project_or_of_its_events_or_of_both() {
    let (utf8, polish): (&[u8], &[u8]) = ("// Łódź".as_bytes(), b"// \xa3\xf3d\x9f");
    let named = Some("windows-1250".parse::<Encoding>().unwrap());
    for (value, rules, expected) in [
        (r#""cp1250""#, polish, Ok(named)),
        (r#""cp1250""#, "\u{feff}// Łódź".as_bytes(), Ok(named)),
        (r#"{"events": "cp1250"}"#, utf8, Ok(named)),
        (r#"{"project": "cp1250"}"#, polish, Ok(None)),
        (r#""cp1250""#, utf8, Err("is valid UTF-8, but is said to be windows-1250")),
        (r#"{"events": "cp1250"}"#, polish, Err("is not UTF-8")),
        (r#""latin2""#, polish, Err("is not ISO-8859-2")),
        (r#""windwos-1250""#, utf8, Err("did you mean `windows-1250`?")),
    ] {
        let project = read(&[("r.drl", rules), ("data.json", format!(r#"{{"encoding": {value}}}"#).as_bytes())]);
        let Ok(events) = expected else {
            assert!(project.diagnostics[0].message.contains(expected.unwrap_err()), "{:?}", project.diagnostics);
            continue;
        };
        for project in [Project::read(&copy_of(&project)), project] {
            let own = project.encodings.events.filter(|&own| own != Encoding::UTF_8);
            assert_eq!((&*copy_of(&project)["r.drl"], own, &*project.diagnostics), (utf8, events, &[][..]), "{value}");
        }
    }
}

#[test]
fn what_is_damaged_or_no_text_is_one_located_error() {
    let cases: [(&[u8], _); 6] = [
        (b"// \xc3\x96l \xc3\x96l\n// \xc3", (2, 4)),
        (b"\xef\xbb\xbf// \xc4", (1, 4)),
        (b"// a\r\n\x81", (2, 1)),
        (b"PK\x03\x04\x14\0\0", (1, 6)),
        (b"\xff\xfea\0\0\xd8b\0", (1, 2)),
        (b"\xff\xfe\0\0a\0\0\0", (1, 1)),
    ];
    for (bytes, (line, column)) in cases {
        for path in ["r.drl", "java/A.java", "kmodule.xml", "data.json", "stats.json"] {
            let project = read(&[(path, bytes)]);
            let found = project.diagnostics.iter().map(|found| found.locate(&project.sources));
            let found: Vec<_> = found.map(|at| (at.code, at.line, at.column)).collect();
            assert_eq!(found, [("encoding", Some(line), Some(column))], "{path}: {bytes:?}");
        }
    }
}

#[test]
fn a_kmodule_declares_the_encoding_that_it_has_now() {
    let project =
        read(&[("kmodule.xml", "<?xml version='1.0' encoding='windows-1252'?><kmodule/><!--Ä-->".as_bytes())]);
    let text = &project.sources.file(project.kmodules[0]).text;
    assert_eq!(text, "<?xml version='1.0' encoding=\"UTF-8\"       ?><kmodule/><!--Ä-->");
    assert_eq!(project.diagnostics, []);
}

#[test]
fn an_accent_apart_from_its_letter_is_kept_and_pointed_out() {
    let text = "{\"streams\": [\"é\", {\"name\": \"Su\u{308}d\", \"kind\": \" Latest\"}]}";
    assert_eq!(super::complaints("data.json", text), ["1:30 decomposed-text"]);
    let stream = read(&[("data.json", text.as_bytes())]).data.streams.remove(1);
    assert_eq!((&*stream.name.text, stream.kind), ("Su\u{308}d", super::StreamKind::Latest));
}
