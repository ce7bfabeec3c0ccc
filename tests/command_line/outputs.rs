//! Output is written whole or not at all, inside its folder, and over nothing of the user's.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::common::{Project, planner, run};

fn project() -> Project {
    let rules = "Rule 1 when A > 1 then x\nRule 2 when B > 1 then y\n";
    Project::of(&[("rules/a.drl", rules), ("data.json", "{}"), ("cluster.json", r#"{"machines": 2}"#)])
}

/// Every file and folder beside the project and in it.
fn everything(project: &Project) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let paths = walkdir::WalkDir::new(project.beside("")).into_iter().map(|entry| entry.unwrap().into_path());
    paths.map(|path| (path.clone(), fs::read(path).ok())).collect()
}

#[track_caller]
fn changes_nothing(project: &Project, call: &str, reason: &str) {
    let (before, words) = (everything(project), Vec::from_iter(call.split(' ')));
    project.run(words[0], &words[1..]).exits(1).says(reason);
    assert!(everything(project) == before, "`{call}` changed files");
}

#[test]
fn only_our_own_unedited_results_are_written_over_unasked() {
    let project = project();
    fs::write(project.beside("project.zip"), cep_planner::project::zip(&Default::default())).unwrap();
    changes_nothing(&project, "plan --out project/data.json", "data.json is not a plan as cep-planner left it");
    changes_nothing(&project, "plan --out plan.json --svg project/rules/a.drl", "--force");
    changes_nothing(&project, "plan --out both --svg ./both", "two results");
    changes_nothing(&project, "bundle --out project.zip", "project.zip is not a bundle");
    changes_nothing(&project, "bundle --force --out project/.", "the project itself");
    changes_nothing(&project, "bundle --out project/rules", "its a.drl would no longer be read");
    changes_nothing(&project, "bundle --out new/../project", "the project itself");
    run(planner().current_dir(project.path("rules")).args(["bundle", "a.drl", "--out", "."]))
        .exits(1)
        .says("its a.drl");
    project.write("out/.gitkeep", "");
    project.run("bundle", &["--out", "project/out"]).succeeds();

    for (command, flag, name) in
        [("plan", "--out", "plan.json"), ("plan", "--svg", "plan.svg"), ("bundle", "--out", "b.zip")]
    {
        let write = |more: &[&str]| {
            project.run(command, &[&[flag, name], more].concat()).succeeds();
            fs::read(project.beside(name)).unwrap()
        };
        let first = write(&[]);
        let mut edited = write(&["--machines", "1"]);
        assert_ne!(edited, first);
        edited[20] ^= 1;
        fs::write(project.beside(name), edited).unwrap();
        changes_nothing(&project, &format!("{command} {flag} {name}"), "--force");
        assert!(write(&["--force"]) == first);
    }
    let with_windows_lines = fs::read_to_string(project.beside("plan.json")).unwrap().replace('\n', "\r\n");
    fs::write(project.beside("plan.json"), with_windows_lines).unwrap();
    project.run("plan", &["--from", "plan.json", "--out", "plan.json"]).succeeds();
}

#[test]
fn a_failure_midway_leaves_all_as_it_was() {
    let project = project();
    changes_nothing(&project, "plan --out new/plan.json --svg project/data.json/plan.svg", "cannot write");
    project.write("java/C.java", format!("package {}; class C {{}}", "p".repeat(300)));
    changes_nothing(&project, "bundle --out new/bundle", "cannot write");
    fs::remove_dir_all(project.path("java")).unwrap();

    // Most files are in their places by the time that this one fails.
    let last = project.bundle(&["--strategy", "round-robin"]).folder.join("runtime/storm/pom.xml");
    fs::remove_file(&last).unwrap();
    fs::create_dir(&last).unwrap();
    changes_nothing(&project, "bundle --out bundle --force --machines 1", "a folder is in its place");

    fs::create_dir(project.beside("demo")).unwrap();
    fs::write(project.beside("demo/rules"), "").unwrap();
    let before = everything(&project);
    run(planner().args(["example", "fraud"]).arg(project.beside("demo"))).exits(1).says("cannot write");
    assert!(everything(&project) == before);
}

#[cfg(unix)]
#[test]
fn no_link_in_the_folder_leads_a_bundle_out_of_it() {
    use std::os::unix::fs::symlink;
    let project = project();
    let folder = project.bundle(&[]).folder;
    fs::remove_file(folder.join("plan.json")).unwrap();
    symlink("../project/data.json", folder.join("plan.json")).unwrap();
    changes_nothing(&project, "bundle --out bundle --machines 1", "--force");
    project.bundle(&["--force"]);
    assert_eq!((project.read("data.json"), folder.join("plan.json").is_symlink()), ("{}".to_owned(), false));

    fs::rename(folder.join("deploy"), project.beside("elsewhere")).unwrap();
    symlink("../elsewhere", folder.join("deploy")).unwrap();
    changes_nothing(&project, "bundle --out bundle --force --machines 3", "it is a link");
}

#[cfg(unix)]
#[test]
fn a_bundle_with_renamed_files_opens_again() {
    let project = Project::of(&[
        ("aux/a:b.drl", "Rule 1 when A > 1 then x"),
        ("data.json", r#"{"bases": [{"name": "b", "files": "aux"}]}"#),
    ]);
    let folder = project.bundle(&[]).folder;
    fs::write(folder.join("cluster.json"), "{}").unwrap();
    let checked = project.run_beside(&["check", "--json", "bundle"]).succeeds();
    assert_eq!(checked.json()["rules"][0]["file"], "aux_/a_b.drl");
    checked.says("not read as a part of the project: `cluster.json`");
}
