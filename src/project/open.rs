//! Sorts out whatever a user drops: loose files, folders, a zip or a bundle.

use super::layout::{self, extension, file_name};
use super::{Files, Runs, STATS, archive, settings_files};

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Opened {
    /// Laid out as [`super::Project::read`] and the command line expect.
    pub files: Files,
    /// Files of events.
    pub samples: Files,
    /// The outputs of a run.
    pub run: Files,
    /// The text of a `plan.json`.
    pub plan: Option<String>,
    /// The paths in the bundle that carried the project.
    pub bundled: Vec<String>,
    /// Files that are of no use. Hidden ones, and the products of builds, are not even listed.
    pub skipped: Vec<String>,
}

/// The error is a sentence for the user.
pub fn open(dropped: Files) -> Result<Opened, String> {
    // A zip deeper down is somebody's download, not what was dropped.
    let (zips, loose): (Files, Files) =
        dropped.into_iter().partition(|(path, _)| extension(path) == "zip" && !path.trim_matches('/').contains('/'));
    let mut opened = Opened::default();
    for (name, bytes) in zips {
        let found = archive::entries(&bytes, |_| true).and_then(layout::find);
        opened.sort(found.map_err(|fault| format!("{name}: {fault}"))?)?;
    }
    opened.sort(layout::find(loose)?)?;
    let settings: Vec<String> = settings_files(&opened.files).into_iter().map(|(path, _)| path.clone()).collect();
    let is_stray = |path: &String| extension(path) == "json" && path != STATS && !settings.contains(path);
    opened.skipped.extend(opened.files.keys().filter(|path| is_stray(path)).cloned());
    opened.files.retain(|path, _| !is_stray(path));
    opened.skipped.sort();
    Ok(opened)
}

impl Opened {
    fn sort(&mut self, found: layout::Found) -> Result<(), String> {
        let layout::Found { mut files, plan, bundled } = found;
        self.bundled.extend(bundled);
        let runs = Runs::among(files.keys());
        let outputs: Files;
        (outputs, files) = files.into_iter().partition(|(path, _)| runs.hold(path));
        self.run.extend(outputs.into_iter().filter(|(path, _)| runs.first_holds(path)));
        if let Some(plan) = plan.or_else(|| files.remove("plan.json")) {
            self.plan = Some(String::from_utf8_lossy(&plan).into_owned());
        }
        let is_in = |path: &str, folder: &str| path.starts_with(folder) || path.contains(&format!("/{folder}"));
        // Beside a folder of events, other tables are something else.
        let has_events = files.keys().any(|path| layout::is_sample(path) && is_in(path, "events/"));
        let on_top: Vec<String> = files.keys().filter(|path| !path.contains('/')).cloned().collect();
        for (path, bytes) in files {
            let name = file_name(&path);
            let is_settings = matches!(name, "data.json" | "cluster.json") && !on_top.iter().any(|top| top == name);
            let (shelf, place) = match extension(&path).as_str() {
                _ if layout::is_sample(&path) && (!has_events || is_in(&path, "events/")) => {
                    (&mut self.samples, path.clone())
                }
                // A Maven project's tests need libraries that the bundle does not have.
                _ if is_in(&path, "src/test/") => {
                    self.skipped.push(path);
                    continue;
                }
                _ if super::is_project_file(&path) => (&mut self.files, path.clone()),
                "java" => (&mut self.files, format!("java/{}", path.rsplit("src/main/java/").next().unwrap_or(name))),
                "jar" => (&mut self.files, format!("lib/{name}")),
                "json" if is_settings => (&mut self.files, name.to_owned()),
                _ => {
                    self.skipped.push(path);
                    continue;
                }
            };
            if shelf.get(&place).is_some_and(|other| *other != bytes) {
                return Err(format!("two different files would both be {place}; rename one, or leave it out"));
            }
            shelf.insert(place, bytes);
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::project::{pack, unzip, zip};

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
        let opened =
            open(files(&["a.drl", "Card.java", "m.jar", "Card.jsonl", "data.json", "x.json", "n.txt"])).unwrap();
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
            "my app/../up.drl",
            "__MACOSX/my app/._a.drl",
        ]);
        let opened = open(folder.clone()).unwrap();
        assert_eq!(paths(&opened.files), ["data.json", "java/bank/Card.java", "src/main/resources/a.drl"]);
        assert_eq!(paths(&opened.samples), ["events/Card.csv"]);
        assert_eq!(opened.skipped, ["pom.xml", "prices.csv", "src/test/java/CardTest.java"]);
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
        assert!(refusal(&["a/m.jar", "b/m.jar"]).contains("both be lib/m.jar"));
        assert!(refusal(&[layout::BUNDLE_MARK]).contains("lost its `project` folder"));
    }
}
