//! All of the command line's reading and writing of files.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use super::{Failure, Outcome, tell};
use crate::bundle::{Bundle, SCRIPT};
use crate::project::{self, BUNDLE_MARK, CARRIED, Files};

/// Lists a bundle's files with their checksums, so that the next bundle can tell which the user has edited.
const RECEIPT: &str = ".cep-planner-files.json";

#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Receipt {
    format: u32,
    files: BTreeMap<String, u32>,
}

fn failed<'a, E: std::fmt::Display>(verb: &'a str, path: &'a Path) -> impl Fn(E) -> Failure + 'a {
    move |error| Failure::Message(format!("cannot {verb} {}: {error}", path.display()))
}

pub fn read_file(path: &Path) -> Outcome<Vec<u8>> {
    fs::read(path).map_err(failed("read", path))
}

pub fn has_files(folder: &Path) -> bool {
    fs::read_dir(folder).is_ok_and(|mut entries| entries.next().is_some())
}

pub fn open(path: &Path) -> Outcome<fs::File> {
    fs::File::open(path).map_err(failed("read", path))
}

/// The file itself, or the event files of a folder by name, as a run finds them.
pub fn find_samples(path: &Path) -> Outcome<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut samples = Vec::new();
    for entry in WalkDir::new(path).min_depth(1).max_depth(1).sort_by_file_name() {
        let entry = entry.map_err(failed("read", path))?;
        let name = entry.file_name().to_string_lossy();
        if project::is_sample(&name) && !name.starts_with('.') && !entry.path().is_dir() {
            samples.push(entry.into_path());
        }
    }
    if samples.is_empty() {
        return Err(Failure::Message(format!("{} holds no .jsonl or .csv file", path.display())));
    }
    Ok(samples)
}

/// A folder, a bundle, a zip of either, or a single rule file.
pub fn read_project(path: &Path) -> Outcome<Files> {
    if !path.is_dir() {
        let (name, bytes) = (path.file_name().unwrap_or_default().to_string_lossy(), read_file(path)?);
        if name.to_lowercase().ends_with(".drl") {
            return Ok(Files::from([(name.into_owned(), bytes)]));
        }
        return project::unzip(&bytes).map_err(failed("read the project", path));
    }
    let path = if path.join(BUNDLE_MARK).is_file() { &path.join(CARRIED) } else { path };
    // A bundle or a Maven build inside the project holds copies of its rules.
    let is_input = |entry: &walkdir::DirEntry| {
        let is_build = entry.file_name() == "target" && entry.path().with_file_name("pom.xml").is_file();
        let is_hidden = entry.file_name().to_string_lossy().starts_with('.');
        let is_bundle = || entry.file_type().is_dir() && entry.path().join(BUNDLE_MARK).is_file();
        entry.depth() == 0 || !(is_build || is_hidden || is_bundle())
    };
    let mut files = Files::new();
    for entry in WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_input) {
        let entry = entry.map_err(failed("read", path))?;
        let parts = entry.path().strip_prefix(path).unwrap_or(entry.path()).iter().map(|part| part.to_string_lossy());
        let name = parts.collect::<Vec<_>>().join("/");
        if entry.file_type().is_file() && project::is_project_file(&name) {
            files.insert(name, read_file(entry.path())?);
        }
    }
    Ok(files)
}

/// Whole or not at all.
pub fn write_file(path: &Path, bytes: &[u8]) -> Outcome {
    write_with_mode(path, bytes, 0o666).map_err(failed("write", path))
}

#[cfg_attr(not(unix), expect(unused_variables, reason = "only Unix has modes"))]
fn write_with_mode(path: &Path, bytes: &[u8], mode: u32) -> io::Result<()> {
    // A link, a pipe or a device is written through, not replaced.
    if path.symlink_metadata().is_ok_and(|metadata| !metadata.is_file()) {
        return fs::write(path, bytes);
    }
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(mode));
    let mut file = builder.tempfile_in(folder)?;
    file.write_all(bytes)?;
    file.persist(path).map(drop).map_err(|error| error.error)
}

fn write_files<'a>(folder: &Path, files: impl IntoIterator<Item = (&'a String, &'a Vec<u8>)>) -> Outcome {
    files.into_iter().try_for_each(|(name, bytes)| {
        let path = folder.join(name);
        write_with_mode(&path, bytes, if name == SCRIPT { 0o777 } else { 0o666 }).map_err(failed("write", &path))
    })
}

pub fn write_example(name: &str, folder: &Path) -> Outcome {
    let files =
        crate::examples::with_events(name).ok_or_else(|| Failure::Message(format!("there is no example `{name}`")))?;
    if let Some((name, _)) =
        files.iter().find(|(name, bytes)| fs::read(folder.join(name)).is_ok_and(|old| old != **bytes))
    {
        return Err(Failure::Message(format!(
            "{} exists and differs from the example; choose another folder",
            folder.join(name).display()
        )));
    }
    write_files(folder, &files)?;
    tell(&format!("Wrote {}. Its events are generated, not measured.", folder.display()));
    Ok(())
}

/// Takes the place of an earlier bundle, but leaves the user's own files alone, and does not overwrite their edits.
pub fn write_bundle(folder: &Path, files: &Files, force: bool) -> Outcome {
    write_over(folder, files, &read_receipt(folder).unwrap_or_default(), force)
}

fn read_receipt(folder: &Path) -> Option<Receipt> {
    let mut receipt: Receipt = serde_json::from_slice(&fs::read(folder.join(RECEIPT)).ok()?).ok()?;
    receipt.files.retain(|name, _| Path::new(name).components().all(|part| matches!(part, Component::Normal(_))));
    Some(receipt)
}

/// What some files of a folder held; nothing for those that were not there.
pub struct Before(BTreeMap<String, Option<Vec<u8>>>);

/// Puts another plan of the same project into a bundle.
pub fn replace_bundle(folder: &Path, files: &Files) -> Outcome<Before> {
    let on_disk = |name: &String| fs::read(folder.join(name)).ok();
    // A bundle that came as a zip has no receipt. Where it differs in more than its plan, the user has edited it.
    let earlier = read_receipt(folder).unwrap_or_else(|| {
        let written =
            |name: &String, new| on_disk(name).filter(|_| Bundle::is_planned(name)).unwrap_or_else(|| Vec::clone(new));
        Receipt {
            format: 1,
            files: files.iter().map(|(name, new)| (name.clone(), crc32fast::hash(&written(name, new)))).collect(),
        }
    });
    let names = files.keys().chain(earlier.files.keys()).cloned().chain([RECEIPT.to_owned()]);
    let before = Before(names.map(|name| (name.clone(), on_disk(&name))).collect());
    write_over(folder, files, &earlier, false).or_else(|failure| before.restore(folder).and(Err(failure)))?;
    Ok(before)
}

impl Before {
    pub fn restore(&self, folder: &Path) -> Outcome {
        let mut changed = self.0.iter().filter(|&(name, bytes)| fs::read(folder.join(name)).ok() != *bytes);
        changed.try_for_each(|(name, bytes)| match bytes {
            Some(bytes) => write_files(folder, [(name, bytes)]),
            None => fs::remove_file(folder.join(name)).map_err(failed("remove", &folder.join(name))),
        })
    }
}

fn write_over(folder: &Path, files: &Files, earlier: &Receipt, force: bool) -> Outcome {
    let is_ours = |name: &String, bytes: &[u8]| earlier.files.get(name) == Some(&crc32fast::hash(bytes));
    let is_edited = |&(name, new): &(&String, &Vec<u8>)| {
        fs::read(folder.join(name)).is_ok_and(|old| old != *new && !is_ours(name, &old))
    };
    // An edit can stay as long as the file that it was made to would be written the same again.
    let (kept, clashing): (Files, Files) = (files.iter().filter(|_| !force).filter(is_edited))
        .map(|(name, bytes)| (name.clone(), bytes.clone()))
        .partition(|(name, new)| is_ours(name, new));
    if let Some(name) = clashing.keys().next() {
        let path = folder.join(name);
        return Err(Failure::Message(format!(
            "{} is not as an earlier bundle left it; use another folder, or --force to overwrite it",
            path.display()
        )));
    }
    write_files(folder, files.iter().filter(|(name, _)| !kept.contains_key(*name)))?;
    kept.keys().for_each(|name| tell(&format!("Kept your edits to {}.", folder.join(name).display())));
    for name in earlier.files.keys().filter(|name| !files.contains_key(*name)) {
        let path = folder.join(name);
        if fs::read(&path).is_ok_and(|old| is_ours(name, &old)) {
            fs::remove_file(&path).map_err(failed("remove", &path))?;
        }
    }
    let receipt = Receipt {
        format: 1,
        files: files.iter().map(|(name, bytes)| (name.clone(), crc32fast::hash(bytes))).collect(),
    };
    write_file(&folder.join(RECEIPT), crate::plan::json(&receipt).as_bytes())
}
