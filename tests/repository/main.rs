//! What is published beside the code: the package, the program's own facts, and the manual.

#[path = "../common/mod.rs"]
mod common;

mod cycles;
mod install;
mod manual;

use std::path::PathBuf;

use common::{files_below, read_text, repository};

/// The files below a folder of the repository, by their paths in it.
fn files(folder: &str) -> Vec<String> {
    let inside = |file: PathBuf| file.strip_prefix(repository("")).unwrap().display().to_string();
    files_below(&repository(folder)).map(inside).collect()
}

fn read(path: &str) -> String {
    read_text(&repository(path))
}

/// The texts that follow each `start`, up to the next `end`.
fn between<'a>(text: &'a str, start: &'a str, end: char) -> impl Iterator<Item = &'a str> {
    text.split(start).skip(1).filter_map(move |rest| Some(rest.split_once(end)?.0))
}
