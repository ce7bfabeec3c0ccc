//! Tests of encodings and line ends.

use super::read;
use crate::edit::{self, Edit};
use crate::project::{Files, Project};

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
    let ways: [(Save, bool); 8] = [
        (|text| text.replace('\n', "\r").into(), false),
        (|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(), false),
        (|text| format!("\u{feff}\u{feff}{}", text.replace('\n', "\n\u{feff}")).into(), false),
        (|text| utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes), false),
        (|text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes), false),
        (|text| utf16(text, u16::to_le_bytes), true),
        (|text| utf16(text, u16::to_be_bytes), true),
        (|text| encoding_rs::WINDOWS_1252.encode(text).0.into(), true),
    ];
    let saved = |save: Save| -> Files { FILES.iter().map(|&(path, text)| (path.to_owned(), save(text))).collect() };
    for (save, is_assumed) in ways {
        let project = Project::read(&saved(save));
        assert_eq!(
            project.files().map(|(path, bytes)| (path, bytes.to_vec())).collect::<Files>(),
            saved(|text| text.into())
        );
        assert_eq!((&*project.bases[0].name, project.stats.rates["Öl"]), ("Süd", 3.0));
        let codes: Vec<_> = project.diagnostics.iter().map(|found| found.code).collect();
        assert_eq!(codes, vec!["assumed-encoding"; if is_assumed { FILES.len() } else { 0 }]);
        let edited = edit::apply(&saved(save), &Edit::SetMachineCount { count: 3 }).unwrap();
        assert_eq!(str::from_utf8(&edited["paper.json"]).unwrap().replace('\r', ""), FILES[3].1.replace('2', "3"));
    }
}

#[test]
fn what_is_damaged_or_no_text_is_one_located_error() {
    let cases: [(&[u8], _); 6] = [
        (b"// \xc3\x96l \xc3\x96l\n// \xc3", (2, 4)),
        (b"\xef\xbb\xbf// \xc4", (1, 4)),
        (b"// \xc4\r\n\x81", (2, 1)),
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
    let project = read(&[("kmodule.xml", b"<?xml version='1.0' encoding='windows-1252'?><kmodule/><!--\xc4-->")]);
    let text = &project.sources.file(project.kmodules[0]).text;
    assert_eq!(text, "<?xml version='1.0' encoding=\"UTF-8\"       ?><kmodule/><!--Ä-->");
    assert_eq!(project.diagnostics.len(), 1);
}

#[test]
fn an_accent_apart_from_its_letter_is_kept_and_pointed_out() {
    let text = "{\"streams\": [\"é\", {\"name\": \"Su\u{308}d\", \"kind\": \" Latest\"}]}";
    assert_eq!(super::complaints("data.json", text), ["1:30 decomposed-text"]);
    let stream = read(&[("data.json", text.as_bytes())]).data.streams.remove(1);
    assert_eq!((&*stream.name.text, stream.kind), ("Su\u{308}d", super::StreamKind::Latest));
}

#[test]
fn windows_1252_may_look_like_utf8_in_places() {
    for text in ["// «\u{a0}activé\u{a0}» déjà", "// „groß“", "// «CAFÉ»"] {
        assert_eq!(crate::project::decode(&encoding_rs::WINDOWS_1252.encode(text).0).text, text);
    }
}
