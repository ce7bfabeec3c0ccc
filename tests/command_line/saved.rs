//! Projects and plans as people keep them: each way gives what the clean one gives.

use std::fs;

use cep_planner::project::{self, Files};

use crate::common::{Project, planner, read_json, read_zip, run};

const FILES: [(&str, &str); 4] = [
    (
        "src/main/resources/règles.drl",
        "package p;\nrule \"Öl über 90°\" when Öl(value > 90) then end\nrule \"Süd\" when Öl() then end\n",
    ),
    ("src/main/java/p/Öl.java", "package p;\npublic class Öl { public double value; }\n"),
    ("data.json", "{\"streams\": [{\"name\": \"Öl\", \"rate\": 1.5}]}\n"),
    ("cluster.json", "{\"machines\": [\"Köln\", \"con\"]}\n"),
];

fn bundle_of(project: &Project, source: &str, encoding: &str) -> Files {
    project.run_beside(&["bundle", source, "--out", "my bundle.zip", "--encoding", encoding]).succeeds();
    read_zip(&project.beside("my bundle.zip"))
}

#[test]
fn a_folder_its_zip_and_a_drop_give_the_bundle_of_the_clean_files() {
    let clean = Project::of(&FILES);
    let expected = bundle_of(&clean, "project", "utf-8");
    assert_eq!(expected["app/src/main/java/p/Öl.java"], FILES[1].1.as_bytes());
    assert!(expected.contains_key("deploy/supervisors/con_.yaml"));

    let windows_1252 = |text: &str| text.replace('\n', "\r\n").chars().map(|letter| letter as u8).collect();
    let renamed = |path: &str| path.replace('è', "e\u{300}").replace("data.json", "Data.json");
    let mut saved: Files = FILES.iter().map(|&(path, text)| (renamed(path), windows_1252(text))).collect();
    saved.extend(
        ["build.gradle", "build/classes/old.drl", "Thumbs.db", "src/test/a.drl"].map(|path| (path.into(), vec![1])),
    );
    let project = Project::of(&[]);
    saved.iter().for_each(|(path, bytes)| project.write(path, bytes));
    project
        .run("check", &[])
        .exits(1)
        .says("this character is not UTF-8")
        .says("not read as a part of the project: `src/test/a.drl`");
    let saved: Files = saved.into_iter().map(|(path, bytes)| (format!("my rules/{path}"), bytes)).collect();
    let zip = project::pack(saved.iter().map(|(path, bytes)| (path.replace('/', "\\"), &bytes[..], 0o644)));
    fs::write(project.beside("my rules.zip"), &zip).unwrap();
    for (name, dropped) in [("folder.zip", saved), ("zip.zip", Files::from([("a.zip".to_owned(), zip)]))] {
        fs::write(project.beside(name), project::zip(&project::open(dropped).unwrap().files)).unwrap();
    }
    for source in ["project", "my rules.zip", "folder.zip", "zip.zip"] {
        assert!(bundle_of(&project, source, "windows-1252") == expected, "{source}");
    }
}

#[test]
fn a_plan_may_be_written_by_hand() {
    let project = Project::of(&FILES);
    let plan = "\u{feff}// By hand\r\n{\"$schema\": \"plan.schema.json\", \"machines\": [\r\n\
        {\"name\": \"Köln\", \"rules\": [\"Süd\", \"Öl über 90°\",], \"lod\": 1,\r\n\
        \"sessions\": [{\"id\": \"s9\", \"core\": \"1\", \"rules\": [\"Süd\"]}]},]}";
    let bundle = |plan: &str| {
        project.write("../plan.json", plan.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>());
        project.run("bundle", &["--plan", "plan.json", "--out", "bundle"])
    };
    bundle(plan).succeeds().says("plan.json:3:52").says("did you mean `load`?");
    let kept = read_json(project.beside("bundle/plan.json"));
    let session = &kept["machines"][0]["sessions"][1];
    assert_eq!((&session["id"], &session["core"]), (&"s9".into(), &1.into()));
    bundle(&plan.replace("lod", "name")).exits(1).says("plan.json:3:52").says("`name` is given twice");
    bundle(&plan.replace("\"1\"", "\"1,000\"")).exits(1).says("plan.json:4:35").says("write 1000 or 1.000");
}

#[test]
fn a_file_past_its_limit_is_refused_unread() {
    let project = Project::of(&FILES);
    for name in ["dump.json", "events/Öl.csv", "huge.drl"] {
        project.write(name, "");
        fs::File::create(project.path(name)).unwrap().set_len(1 << 30).unwrap();
    }
    project.run("check", &[]).exits(1).says("huge.drl has 1024 MB, but");
    fs::remove_file(project.path("huge.drl")).unwrap();
    project.check();
    project.run("plan", &["--stats", "project/dump.json"]).exits(1).says("dump.json has 1024 MB, but");
}

#[cfg(unix)]
#[test]
fn links_and_pipes_in_a_project_hold_nothing_up() {
    use std::os::unix::fs::symlink;
    let project = Project::of(&FILES);
    let expected = project.check();
    symlink("..", project.path("src/loop")).unwrap();
    symlink("nowhere", project.path("latest")).unwrap();
    assert_eq!(project.check(), expected);
    symlink("nowhere", project.path("gone.drl")).unwrap();
    project.run("check", &[]).exits(1).says("gone.drl cannot be read");
    run(std::process::Command::new("mkfifo").arg(project.path("a.drl"))).succeeds();
    project.run("check", &[]).exits(1).says("a.drl cannot be read: it is a pipe");
}

#[test]
fn the_binary_has_the_schemas() {
    for name in ["data", "cluster", "plan", "stats"] {
        assert_eq!(run(planner().args(["schema", name])).succeeds().json()["title"], format!("{name}.json"));
    }
}
