//! A bundle that is unpacked over earlier ones. These builds take no shortcut: Maven compiles the runtime too.

use std::fs;
use std::process::Command;

use crate::common::{Project, released};

const RULES: &str = "package p; declare Tick time : long end
    rule one when Tick() then System.out.println(Word.say() + Mine.say()); end  rule two when Tick(time < 0) then end";

fn saying(class: &str, word: &str) -> String {
    format!("package p; public class {class} {{ public static String say() {{ return \"{word}\"; }} }}")
}

#[test]
fn only_the_last_bundle_and_the_users_own_files_are_built() {
    let project = Project::of(&[("rules.drl", RULES), ("events/Tick.jsonl", "{\"time\": 1}")]);
    let bundle = released::bundle(project.beside("bundle"));
    let add = |path: &str, text: &str| project.write(&format!("../bundle/{path}"), text);
    // Like `unzip`, `jar` gives each file the date that it has in the zip.
    let unpack = |flags: &[&str]| {
        project.run("bundle", &[&["--out", "bundle.zip", "--strategy", "round-robin"], flags].concat()).succeeds();
        bundle.in_its_folder(Command::new("jar").args(["xf", "../bundle.zip"])).succeeds();
    };
    add("target/classes/cepplanner/runtime/ServiceProvider.class", "of the released bundle");
    add("app/src/main/java/p/Mine.java", &saying("Mine", " and mine"));
    project.write("java/p/Word.java", saying("Word", "first"));
    project.write("java/p/Gone.java", saying("Gone", ""));
    unpack(&["--target", "flink", "--machines", "2"]);
    // As a class that only an earlier runtime had.
    add("runtime/core/src/main/java/Gone.java", "no longer compiles");
    add("contents/earlier.txt", "runtime/core/src/main/java/Gone.java\ncontents/earlier.txt\n");
    fs::remove_file(project.path("java/p/Gone.java")).unwrap();
    unpack(&["--machines", "1"]);
    let single = ["single", "--events", "../project/events", "--out", "out"];
    let output = bundle.in_its_folder(Command::new(bundle.folder.join("run")).args(single)).succeeds();
    output.says("first and mine").says("src/ is no longer built");

    project.write("java/p/Word.java", saying("Word", "second"));
    unpack(&["--machines", "1"]);
    bundle.in_its_folder(Command::new("mvn").args(["--batch-mode", "package"])).succeeds().says("no longer built");
    let mut java = Command::new("java");
    bundle.in_its_folder(java.args(["-jar", "target/run.jar"]).args(single)).succeeds().says("second and mine");
    let jar = zip::ZipArchive::new(fs::File::open(bundle.folder.join("target/topology.jar")).unwrap()).unwrap();
    let has = |part: &str| jar.file_names().any(|name| name.unwrap().contains(part));
    assert_eq!(["p/Mine.class", "sessions/m1/", "runtime/storm/"].map(has), [true; 3]);
    assert_eq!(["p/Gone.class", "sessions/m2/", "runtime/flink/", "org/apache/storm/"].map(has), [false; 4]);
}
