//! Tests of finding the project among dropped files and in zips.

use crate::project::limits::{LARGEST_TEXT, MOST_FILES};
use crate::project::{BUNDLE_MARK, Files, Opened, Store, open, pack, unzip, zip};

/// Each file holds its own path.
fn files(paths: &[&str]) -> Files {
    paths.iter().map(|&path| (path.to_owned(), path.into())).collect()
}

fn zipped(files: &Files) -> Files {
    Files::from([("p.ZIP".to_owned(), pack(files.iter().map(|(path, bytes)| (path.clone(), &bytes[..], 0o644))))])
}

fn paths(files: &Files) -> Vec<&str> {
    files.keys().map(String::as_str).collect()
}

#[test]
fn loose_files_find_their_places() {
    let opened = open(files(&["a.drl", "Card.java", "m.jar", "Card.jsonl", "data.json", "x.json", "n.txt"])).unwrap();
    assert_eq!(paths(&opened.files), ["a.drl", "data.json", "java/Card.java", "lib/m.jar"]);
    assert_eq!(paths(&opened.samples), ["Card.jsonl"]);
    assert_eq!(opened.skipped, ["n.txt", "x.json"]);
}

#[test]
fn a_maven_project_opens_alike_as_a_folder_and_as_a_zip() {
    let folder = files(&[
        "my app/pom.xml",
        "my app/src/main/java/bank/Card.java",
        "my app/src/main/resources/a.drl",
        "my app/src/test/java/CardTest.java",
        "my app/target/classes/a.drl",
        "my app/conf/data.json",
        "my app/events/Card.csv",
        "my app/prices.csv",
        "my app/out/src/main/resources/cep/manifest.json",
        "my app/out/project/a.drl",
        "__MACOSX/my app/._a.drl",
    ]);
    let opened = open(folder.clone()).unwrap();
    assert_eq!(
        paths(&opened.files),
        ["data.json", "pom.xml", "src/main/java/bank/Card.java", "src/main/resources/a.drl"]
    );
    assert_eq!(paths(&opened.samples), ["events/Card.csv"]);
    assert_eq!(opened.skipped, ["prices.csv", "src/test/java/CardTest.java"]);
    assert_eq!(open(zipped(&folder)), Ok(opened));
}

#[test]
fn the_outputs_of_a_run_are_neither_a_sample_nor_a_part_of_the_project() {
    let mut dropped = files(&["a.drl", "stats.json", "detections.jsonl", "out/z/plan.json"]);
    for name in ["status.json", "stats.json", "detections.jsonl"] {
        dropped.extend(files(&[&format!("out/single/{name}"), &format!("out/z/{name}")]));
    }
    let opened = open(zipped(&dropped)).unwrap();
    assert_eq!(paths(&opened.files), ["a.drl", "stats.json"]);
    assert_eq!((paths(&opened.samples), opened.plan, opened.skipped), (vec!["detections.jsonl"], None, vec![]));
    assert_eq!(
        paths(&opened.run),
        ["out/z/detections.jsonl", "out/z/plan.json", "out/z/stats.json", "out/z/status.json"]
    );
    assert_eq!(paths(&open(files(&["detections.jsonl"])).unwrap().run), ["detections.jsonl"]);
    assert_eq!(paths(&open(files(&["stats.json"])).unwrap().files), ["stats.json"]);
}

#[test]
fn an_exported_project_comes_back_as_it_was() {
    for project in [files(&["rules/a.drl"]), files(&["a.drl", "data.json", "java/A.java", "lib/x/b.jar"])] {
        assert_eq!(unzip(&zip(&project)), Ok(project));
    }
}

#[test]
fn what_cannot_be_opened_is_refused_by_name() {
    let refusal = |paths| open(files(paths)).unwrap_err();
    assert!(refusal(&["p.zip"]).starts_with("p.zip: the zip cannot be read"));
    assert!(refusal(&["a/lib/m.jar", "b/libs/m.jar"]).contains("both be lib/m.jar"));
    assert!(refusal(&[BUNDLE_MARK]).contains("lost its `project` folder"));
}

fn zip_of(paths: &[&str]) -> Vec<u8> {
    pack(paths.iter().map(|&path| (path.to_owned(), path.as_bytes(), 0o644)))
}

/// Sets a field, by its offset, in each entry of the zip's directory.
fn with_field(mut zip: Vec<u8>, offset: usize, value: &[u8]) -> Vec<u8> {
    for at in (0..zip.len()).filter(|&at| zip[at..].starts_with(b"PK\x01\x02")).collect::<Vec<_>>() {
        zip[at + offset..][..value.len()].copy_from_slice(value);
    }
    zip
}

const FLAGS: usize = 8;
const METHOD: usize = 10;
const SIZE: usize = 24;
const NAME: usize = 46;

#[test]
fn zips_from_windows_and_macos_give_the_same_files() {
    let expected = ["RULES.DRL", "data.json", "java/Größe.java", "lib/m.jar", "règles/規則.drl"];
    let windows = [
        r"C:\Mein Projekt\règles\",
        r"C:\Mein Projekt\règles\規則.drl",
        r"C:\Mein Projekt\RULES.DRL",
        r"C:\Mein Projekt\Data.JSON",
        r"C:\Mein Projekt\Java\Größe.java",
        r"C:\Mein Projekt\Lib\m.jar",
        r"C:\Mein Projekt\~$RULES.DRL",
        r"C:\Mein Projekt\Thumbs.db",
        r"C:\Mein Projekt\Desktop.ini",
    ];
    let opened = open(Files::from([("p.zip".to_owned(), zip_of(&windows))])).unwrap();
    assert_eq!((paths(&opened.files), &opened.skipped), (expected.to_vec(), &vec![]));
    let macos = [
        "p/re\u{300}gles/規則.drl",
        "p/RULES.DRL",
        "p/data.json",
        "p/java/Gro\u{308}ße.java",
        "p/lib/m.jar",
        "p/.DS_Store",
        "__MACOSX/p/._RULES.DRL",
        "package.json",
        "prices.csv",
    ];
    let without_utf8_flag = with_field(zip_of(&macos), FLAGS, &[0, 0]);
    assert_eq!(paths(&unzip(&without_utf8_flag).unwrap()), expected);
    let cp437 = with_field(zip_of(&["r?gles.drl"]), NAME + 1, &[0x8a]);
    assert_eq!(paths(&unzip(&cp437).unwrap()), ["règles.drl"]);
    // Without long repeats, Deflate64 is written as Deflate is.
    assert_eq!(unzip(&with_field(zip_of(&["a.drl"]), METHOD, &[9, 0])), Ok(files(&["a.drl"])));
}

#[test]
fn no_entry_leads_out_of_the_project() {
    for path in ["../a.drl", "/a.drl", r"..\..\a.drl", "c:/a.drl", "./a.drl"] {
        assert_eq!(paths(&unzip(&zip_of(&[path])).unwrap()), ["a.drl"], "{path}");
    }
    assert_eq!(unzip(&zip_of(&["p/../../a.drl"])).unwrap_err(), "the path p/../../a.drl leads out of its folder");
}

#[test]
fn a_zip_that_cannot_be_trusted_is_refused_with_the_reason() {
    let good = || zip_of(&["a.drl", "b.drl", "c.drl"]);
    let cases = [
        (with_field(good(), FLAGS, &[1, 0]), "a.drl cannot be read: it is encrypted"),
        (with_field(good(), METHOD, &[14, 0]), "a.drl cannot be read: it is packed by another method"),
        (with_field(good(), SIZE, &1_u32.to_le_bytes()), "a.drl cannot be read: File is larger than its declared"),
        (with_field(good(), SIZE, &(1_u32 << 20).to_le_bytes()), "a.drl cannot be read: it has not the size"),
        (with_field(good(), SIZE, &(1_u32 << 30).to_le_bytes()), "a.drl has 1024 MB, but"),
        (with_field(good(), SIZE, &(100_u32 << 20).to_le_bytes()), "with c.drl, the rules, sources and settings"),
        (with_field(zip_of(&["m.jar"]), SIZE, &(1_u32 << 30).to_le_bytes()), "unpacks to more than 512 MB"),
        (with_field(good(), NAME, b"a"), "two files of one name"),
        (good()[..good().len() - 5].to_vec(), "cut short"),
    ];
    for (zip, reason) in cases {
        let refusal = unzip(&zip).unwrap_err();
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn events_in_a_zip_are_not_unpacked_for_the_projects_sake() {
    let zip = with_field(zip_of(&["events/A.csv"]), SIZE, &(3_u32 << 30).to_le_bytes());
    assert_eq!(unzip(&zip), Ok(Files::new()));
    assert!(open(Files::from([("p.zip".to_owned(), zip)])).unwrap_err().contains("unpacks to more than"));
}

/// Files of these sizes, which notes those that are read whole.
struct Sizes(Vec<u64>, Vec<usize>);

impl Store for Sizes {
    fn size(&mut self, index: usize) -> std::io::Result<u64> {
        Ok(self.0[index])
    }

    fn read(&mut self, index: usize, _: u64) -> std::io::Result<Vec<u8>> {
        self.1.push(index);
        Ok(Vec::new())
    }

    fn head(&mut self, _: usize, _: u64) -> std::io::Result<Vec<u8>> {
        Ok(Vec::new())
    }
}

#[test]
fn sizes_say_what_is_to_be_read() {
    let sized = |files: &[(&str, u64)]| {
        let (paths, sizes): (Vec<_>, _) = files.iter().map(|&(path, size)| (path.to_owned(), size)).unzip();
        let mut store = Sizes(sizes, Vec::new());
        Opened::of_drop(&paths, &mut store).map(|_| store.1)
    };
    let dropped = [
        ("p/a.drl", LARGEST_TEXT),
        ("p/film.mp4", 1 << 40),
        ("p/dump.json", 1 << 30),
        ("p/A.csv", 9),
        ("p/b.xlsx", 1 << 30),
    ];
    assert_eq!(sized(&dropped), Ok(vec![3, 0]));
    assert!(sized(&[("p/a.drl", LARGEST_TEXT + 1)]).unwrap_err().starts_with("a.drl has 129 MB"));
    assert!(sized(&[("a.drl.xlsx", LARGEST_TEXT + 1)]).unwrap_err().starts_with("a.drl.xlsx has 129 MB"));
    assert!(sized(&[("q.zip", 1 << 30)]).unwrap_err().contains("a zip can have 512 MB"));
    assert!(sized(&vec![("a.txt", 0); MOST_FILES + 1]).unwrap_err().contains("more than 100000 files"));
    assert!(sized(&[(&"a".repeat(1001), 0)]).unwrap_err().contains("more than 1000 bytes"));
}

#[test]
fn sources_and_jars_beside_their_own_folders_are_passed_over_by_name() {
    let all = ["a.drl", "java/A.java", "old/Main.java", "lib/m.jar", "app.jar", "b.drl.txt", "notes.txt"];
    let opened = open(files(&all)).unwrap();
    assert_eq!(paths(&opened.files), ["a.drl", "java/A.java", "lib/m.jar"]);
    assert_eq!(opened.passed_over(), ["app.jar", "b.drl.txt", "old/Main.java"]);
}

#[test]
fn settings_further_down_count_only_where_nothing_else_can_be_meant() {
    let mut dropped =
        files(&["a.drl", "conf/data.json", "events/data.json", "old/cluster.json", "new/cluster.json", "tools/t.jar"]);
    let opened = open(dropped.clone()).unwrap();
    assert_eq!(opened.moved, [("conf/data.json".to_owned(), "data.json".to_owned())]);
    assert_eq!(opened.passed_over(), ["events/data.json", "new/cluster.json", "old/cluster.json", "tools/t.jar"]);
    dropped.insert("paper.json".to_owned(), br#"{"Names": []}"#.into());
    dropped.insert("a.schema.json".to_owned(), crate::schema::Schema::Data.text().into());
    assert_eq!(paths(&open(dropped).unwrap().files), ["a.drl", "paper.json"]);
    assert_eq!(paths(&unzip(&zip_of(&["top/a.drl", "top/stats.json", "notes.csv"])).unwrap()), ["a.drl", "stats.json"]);
}
