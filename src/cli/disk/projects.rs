//! Reads a project from a folder, a zip or a single rule file.

use std::fs;
use std::io::{self, BufReader, Cursor, Read};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{failed, open, read_file, read_up_to};
use crate::cli::{Failure, Outcome, tell};
use crate::diagnostic::some_of;
use crate::escape::one_line;
use crate::project::{self, BUILDS, BUNDLE_MARKS, CARRIED, Files, Opened, Store, limits};

struct OnDisk(Vec<PathBuf>);

impl Store for OnDisk {
    const MAY_HAVE_TOP: bool = false;

    fn size(&mut self, index: usize) -> io::Result<u64> {
        let metadata = fs::metadata(&self.0[index])?;
        let irregular = || io::Error::other("it is a pipe or a device, not a file");
        metadata.is_file().then_some(metadata.len()).ok_or_else(irregular)
    }

    fn read(&mut self, index: usize, size: u64) -> io::Result<Vec<u8>> {
        read_up_to(&self.0[index], size)
    }

    fn head(&mut self, index: usize, most: u64) -> io::Result<Vec<u8>> {
        // Opening a pipe would wait for a writer.
        let mut bytes = Vec::with_capacity(self.size(index)?.min(most) as usize);
        fs::File::open(&self.0[index])?.take(most).read_to_end(&mut bytes).map(|_| bytes)
    }
}

/// Of a bundle's folders. Its others may be large, or change under us while it runs.
const READ_IN_A_BUNDLE: [&str; 5] = [CARRIED, "app", "contents", "runtime", "src"];

pub fn read_project(path: &Path) -> Outcome<Files> {
    Ok(open_project(path)?.files)
}

/// A folder, a bundle, a zip of either, or a single rule file.
pub fn open_project(path: &Path) -> Outcome<Opened> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let is_misnamed = path.is_file() && !name.to_lowercase().ends_with(".zip") && !project::may_hold_rules(&name);
    let opened = if path.is_dir() {
        let files = list(path)?;
        let names: Vec<String> = files.iter().map(|file| relative(file, path)).collect();
        Opened::of_store(&names, &mut OnDisk(files))
    } else if project::may_hold_rules(&name) {
        Opened::of_store(&[name.trim_start_matches(['.', '~']).to_owned()], &mut vec![read_file(path)?])
    } else if path.is_file() {
        Opened::of_zip(BufReader::new(open(path)?))
    } else {
        Opened::of_zip(Cursor::new(read_file(path)?))
    };
    let hint = if is_misnamed { "; a project is a folder, a zip or a .drl file" } else { "" };
    let opened = opened.map_err(|fault| failed("read the project", path)(one_line(&fault) + hint))?;
    if !opened.passed_over().is_empty() {
        tell(&format!("note: not read as a part of the project: {}\n", one_line(&some_of(&opened.passed_over()))));
    }
    let moved: Vec<&str> = opened.moved.iter().map(|(from, _)| from.as_str()).collect();
    if !moved.is_empty() {
        let how = "a `java/` or `lib/` folder, or settings on top, would be read instead";
        tell(&format!("note: read as a part of the project: {}; {how}\n", one_line(&some_of(&moved))));
    }
    for name in &opened.driver_inserts {
        tell(&format!("note: events/ has a file of `{name}`, so it is a stream, though rules insert it too\n"));
    }
    if !opened.edited.is_empty() {
        let edited: Vec<&str> = opened.edited.iter().map(String::as_str).collect();
        tell(&format!("note: the project has your edits to the bundle's {}\n", one_line(&some_of(&edited))));
    }
    Ok(opened)
}

/// The file that shows this folder to be a bundle.
pub fn bundle_mark(folder: &Path) -> Option<PathBuf> {
    BUNDLE_MARKS.iter().map(|mark| folder.join(mark)).find(|mark| mark.is_file())
}

/// The files below `top` in a folder, by their paths from that folder. Hidden ones and a build's products are left out.
pub fn names_in(folder: &Path, top: &str) -> Outcome<Vec<String>> {
    let files = if folder.join(top).is_dir() { list(&folder.join(top))? } else { Vec::new() };
    Ok(files.iter().map(|file| relative(file, folder)).collect())
}

fn relative(file: &Path, folder: &Path) -> String {
    let parts = file.strip_prefix(folder).unwrap_or(file).iter().map(|part| part.to_string_lossy());
    parts.collect::<Vec<_>>().join("/")
}

/// The files at any depth, without going into the folders that would be passed over anyway.
fn list(folder: &Path) -> Outcome<Vec<PathBuf>> {
    let is_entered = |entry: &DirEntry| {
        let is_built = |&(file, product): &(&str, &str)| {
            entry.file_name() == product && entry.path().with_file_name(file).is_file()
        };
        let is_a_bundles = || {
            entry.file_type().is_dir()
                && READ_IN_A_BUNDLE.iter().all(|name| entry.file_name() != *name)
                && entry.path().parent().and_then(bundle_mark).is_some()
        };
        entry.depth() == 0
            || !(is_a_bundles()
                || project::is_hidden(&entry.file_name().to_string_lossy())
                || BUILDS.iter().any(is_built))
    };
    let (mut files, mut folders) = (Vec::new(), 0);
    for entry in WalkDir::new(folder).follow_links(true).into_iter().filter_entry(is_entered) {
        match entry {
            Ok(entry) if entry.file_type().is_dir() => folders += 1,
            Ok(entry) => files.push(entry.into_path()),
            // What a link back to a folder above leads to is listed already.
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) => match error.path().filter(|path| path.is_symlink() && !path.is_dir()) {
                // A link to nothing is an error only if it turns out to be needed.
                Some(link) => files.push(link.to_owned()),
                None => return Err(Failure::Message(format!("cannot read the project {}: {error}", folder.display()))),
            },
        }
        limits::check_file_count(files.len().max(folders) as u64).map_err(failed("read the project", folder))?;
    }
    Ok(files)
}
