//! What is published beside the code: the package, the program's own facts, and the manual.

#[path = "../common/mod.rs"]
mod common;

mod cycles;
mod install;
mod manual;

use std::fs;

use common::repository;

/// The files below a folder of the repository, by their paths in it.
fn files(folder: &str) -> Vec<String> {
    let entries = walkdir::WalkDir::new(repository(folder)).sort_by_file_name().into_iter().map(Result::unwrap);
    let inside = |entry: walkdir::DirEntry| entry.path().strip_prefix(repository("")).unwrap().display().to_string();
    entries.filter(|entry| entry.file_type().is_file()).map(inside).collect()
}

fn read(path: &str) -> String {
    fs::read_to_string(repository(path)).unwrap_or_else(|error| panic!("cannot read {path}: {error}"))
}

/// The texts that follow each `start`, up to the next `end`.
fn between<'a>(text: &'a str, start: &'a str, end: char) -> impl Iterator<Item = &'a str> {
    text.split(start).skip(1).filter_map(move |rest| Some(rest.split_once(end)?.0))
}
