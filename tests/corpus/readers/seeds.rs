//! The inputs that mutation starts from, made of this repository's own projects.

use std::fs;
use std::path::Path;

use cep_planner::allocate::{Effort, Options};
use cep_planner::analyse::Analysis;
use cep_planner::bundle::{Bundle, Target};
use cep_planner::plan::{self, Plan};
use cep_planner::project::{self, Files, Project};
use serde_json::{Value, json};

use super::{Reader, parts};

const PROJECTS: [&str; 3] = ["tests/split-cases", "tests/end_to_end/applications", "assets/examples"];

impl Reader {
    pub fn seeds(self, repository: &Path) -> Vec<Vec<u8>> {
        let mut projects = Vec::new();
        for folder in PROJECTS {
            let folders = walk(&repository.join(folder), 1).filter(|entry| entry.file_type().is_dir());
            projects.extend(folders.map(|entry| files_in(entry.path())));
        }
        // These hold what the projects lack, and each is an input as it stands.
        let written = files_in(&repository.join("tests/corpus/seeds"));
        projects.extend(written.values().map(|input| parts::split(input, "about.txt")));
        if self == Self::Sample {
            projects.extend(event_files(repository));
        }
        projects.iter().flat_map(|files| self.seeds_of(files)).collect()
    }

    fn seeds_of(self, all: &Files) -> Vec<Vec<u8>> {
        let is_kept = |path: &str| project::is_project_file(path) && path != "case.json";
        let own: Files = all.clone().into_iter().filter(|(path, _)| is_kept(path)).collect();
        let has_shorthand = own.values().any(|bytes| bytes.windows(6).any(|piece| piece == b"\nRule "));
        let has_java = own.keys().any(|path| path.ends_with(".java"));
        match self {
            Self::Drl => vec![parts::join(&own)],
            Self::Shorthand => Vec::from_iter(has_shorthand.then(|| parts::join(&own))),
            Self::Java => Vec::from_iter(has_java.then(|| parts::join(&own))),
            Self::Json => {
                let plan = planned(&own).map(|mut bundle| bundle.files.remove_entry("plan.json").unwrap());
                let with_plan = plan.map(|(path, bytes)| parts::join(own.iter().chain([(&path, &bytes)])));
                with_plan.into_iter().chain([parts::join(&own)]).collect()
            }
            Self::Sample => {
                let samples = all.iter().filter(|(path, _)| project::is_sample(path) && *path != "expected.jsonl");
                samples.flat_map(|one| [parts::join([one]), parts::join([one].into_iter().chain(&own))]).collect()
            }
            Self::Zip => {
                let bundle = has_java.then(|| planned(&own)).flatten().map(|bundle| bundle.zip());
                bundle.into_iter().chain([project::zip(all), parts::join(all)]).collect()
            }
        }
    }
}

/// The cases that the planner's and the runtime's readers must agree on, each in their project, and all as UTF-8.
fn event_files(repository: &Path) -> Vec<Files> {
    let text =
        fs::read_to_string(repository.join("assets/runtime/tests/src/test/resources/event-files.jsonc")).unwrap();
    let all: Value = serde_json::from_str(&text[text.find("\n{").unwrap()..]).unwrap();
    let (rules, data) = (all["types"].as_str().unwrap(), json!({"streams": all["streams"]}).to_string());
    let mut projects = Vec::new();
    for group in all["groups"].as_array().unwrap() {
        for case in group["cases"].as_object().unwrap().values() {
            let name = case["file"].as_str().or(group["file"].as_str()).unwrap();
            let files = [("types.drl", rules), ("data.json", &data), (name, case["text"].as_str().unwrap())];
            projects.push(files.into_iter().map(|(path, text)| (path.to_owned(), text.into())).collect());
        }
    }
    projects
}

fn planned(files: &Files) -> Option<Bundle> {
    let project = Project::read(files);
    let analysis = Analysis::of(&project);
    let problem = plan::problem(&project, &analysis, None, &mut Vec::new())?;
    let plan = Plan::make(&analysis, &problem, &Options { effort: Effort::Quick, ..Options::default() }).ok()?;
    Some(Bundle::with_runtime(Files::new(), Target::ALL[0], &project, &analysis, &plan))
}

fn walk(folder: &Path, depth: usize) -> impl Iterator<Item = walkdir::DirEntry> + use<> {
    walkdir::WalkDir::new(folder).min_depth(1).max_depth(depth).sort_by_file_name().into_iter().map(Result::unwrap)
}

fn files_in(folder: &Path) -> Files {
    let file = |entry: walkdir::DirEntry| {
        let path = entry.path().strip_prefix(folder).unwrap().to_string_lossy().replace('\\', "/");
        (path, fs::read(entry.path()).unwrap())
    };
    walk(folder, usize::MAX).filter(|entry| entry.file_type().is_file()).map(file).collect()
}
