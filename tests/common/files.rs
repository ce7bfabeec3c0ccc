//! Reads and writes the folders, zips and JSON that tests need.

use std::fs::{self, File};
use std::io::{Read, Write};
use std::path::{Path, PathBuf};

use cep_planner::project::Files;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// At any depth, in order of name.
pub fn files_below(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

/// Makes the folders that the file needs.
pub fn write_file(path: &Path, contents: impl AsRef<[u8]>) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, contents).unwrap();
}

pub fn copy_folder(from: &Path, to: &Path) {
    files_below(from).for_each(|file| write_file(&to.join(file.strip_prefix(from).unwrap()), fs::read(&file).unwrap()));
}

pub fn write_zip(path: &Path, entries: &[(String, impl AsRef<[u8]>)]) {
    let mut zip = zip::ZipWriter::new(File::create(path).unwrap());
    for (name, bytes) in entries {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes.as_ref()).unwrap();
    }
    zip.finish().unwrap();
}

pub fn read_zip(path: &Path) -> Files {
    let (mut zip, mut files) = (zip::ZipArchive::new(File::open(path).unwrap()).unwrap(), Files::new());
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index).unwrap();
        let bytes = files.entry(entry.name().unwrap().into_owned()).or_default();
        entry.read_to_end(bytes).unwrap();
    }
    files
}

pub fn unzip(zip: &Path, folder: &Path) {
    zip::ZipArchive::new(File::open(zip).unwrap()).unwrap().extract(folder).unwrap();
}

pub fn read_text(path: &Path) -> String {
    fs::read_to_string(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}

pub fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_str(&read_text(path.as_ref())).unwrap()
}

pub fn json_lines<T: DeserializeOwned>(path: &Path) -> Vec<T> {
    let parse = |line: &str| serde_json::from_str(line).unwrap_or_else(|error| panic!("{error}: {line}"));
    read_text(path).lines().map(parse).collect()
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

/// The entry of a list that has this `name`.
pub fn named<'v>(entries: &'v Value, name: &str) -> &'v Value {
    list(entries).iter().find(|entry| entry["name"] == name).unwrap()
}
