//! A project in a temporary folder, which goes when the value does.

use std::fs;
use std::path::{Path, PathBuf};

use cep_planner::schema::Schema;
use tempfile::TempDir;

use super::{Bundle, Output, copy_folder, planner, run, write_file};

/// Commands run in a folder that holds the project as `project/`, so relative outputs land beside it.
pub struct Project {
    folder: TempDir,
}

impl Project {
    /// From paths inside the project, with their texts.
    pub fn of(files: &[(&str, &str)]) -> Self {
        let project = Self { folder: TempDir::new().unwrap() };
        fs::create_dir(project.path("")).unwrap();
        files.iter().for_each(|(path, text)| project.write(path, text));
        project
    }

    pub fn example(name: &str) -> Self {
        let project = Self::of(&[]);
        run(planner().args(["example", name]).arg(project.path(""))).succeeds();
        project
    }

    pub fn copy_of(folder: &Path) -> Self {
        let project = Self::of(&[]);
        copy_folder(folder, &project.path(""));
        project
    }

    /// A path inside the project.
    pub fn path(&self, path: &str) -> PathBuf {
        self.beside("project").join(path)
    }

    /// A path next to the project, for what commands write.
    pub fn beside(&self, path: &str) -> PathBuf {
        self.folder.path().join(path)
    }

    pub fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        write_file(&self.path(path), contents);
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// `cep-planner COMMAND project FLAGS`.
    pub fn run(&self, command: &str, flags: &[&str]) -> Output {
        self.run_beside(&[&[command, "project"], flags].concat())
    }

    /// `cep-planner ARGUMENTS`, in the folder that holds the project.
    pub fn run_beside(&self, arguments: &[&str]) -> Output {
        run(planner().current_dir(self.folder.path()).args(arguments))
    }

    /// `cep-planner ARGUMENTS`, in the project's own folder.
    pub fn run_inside(&self, arguments: &[&str]) -> Output {
        run(planner().current_dir(self.path("")).args(arguments))
    }

    /// What `check --json` prints for a project without errors.
    #[track_caller]
    pub fn check(&self) -> serde_json::Value {
        self.run("check", &["--json"]).succeeds().json()
    }

    #[track_caller]
    pub fn plan(&self, flags: &[&str]) -> serde_json::Value {
        super::schema::fitting(Schema::Plan, self.run("plan", &[&["--json"], flags].concat()).succeeds().json())
    }

    /// Writes `bundle/` beside the project, over any earlier one. The project must outlive its use.
    #[track_caller]
    pub fn bundle(&self, flags: &[&str]) -> Bundle {
        self.run("bundle", &[&["--out", "bundle"], flags].concat()).succeeds();
        Bundle::at(self.beside("bundle"))
    }
}
