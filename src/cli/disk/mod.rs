//! All of the command line's reading and writing of files.

mod batch;
mod folders;
mod projects;
mod results;

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub use folders::{check_bundle_folder, replace_bundle, write_bundle, write_example};
pub use projects::{bundle_mark, names_in, open_project, read_project};
pub use results::{check_result, write_file, write_results};
use walkdir::WalkDir;

use super::{Failure, Named, Outcome};
use crate::project::{self, limits};

fn failed<'a, E: std::fmt::Display>(verb: &'a str, path: &'a Path) -> impl Fn(E) -> Failure + 'a {
    move |error| Failure::Message(format!("cannot {verb} {}: {error}", path.display()))
}

/// A file of settings, or a pipe that gives one.
pub fn read_file(path: &Path) -> Outcome<Vec<u8>> {
    let metadata = fs::metadata(path).map_err(failed("read", path))?;
    limits::check_text_size(&path.display().to_string(), metadata.len()).map_err(Failure::Message)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::FileTypeExt;
        if metadata.file_type().is_char_device() || metadata.file_type().is_block_device() {
            return Err(failed("read", path)("it is a device, not a file"));
        }
    }
    read_up_to(path, limits::LARGEST_TEXT).map_err(failed("read", path))
}

pub fn read_named(path: &Path) -> Outcome<Named> {
    Ok((path.display().to_string(), read_file(path)?))
}

/// A pipe has no size to be asked for, and a file may grow.
fn read_up_to(path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    fs::File::open(path)?.take(most + 1).read_to_end(&mut bytes)?;
    let too_long = || io::Error::other(format!("it goes on for more than {}", limits::megabytes(most)));
    (bytes.len() as u64 <= most).then_some(bytes).ok_or_else(too_long)
}

/// What a file holds that is about to be written over. Nothing if it is no regular file, or far too large to be ours.
fn contents(path: &Path) -> Option<Vec<u8>> {
    fs::metadata(path).ok().filter(|found| found.is_file() && found.len() <= limits::LARGEST_PROJECT)?;
    fs::read(path).ok()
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
        // A spreadsheet keeps a file such as ~$trip.csv beside one that is open.
        if name.starts_with('.') || name.starts_with("~$") || entry.path().is_dir() {
            continue;
        } else if project::is_sample(&format!("events/{name}")) {
            samples.push(entry.into_path());
        } else {
            super::tell(&format!(
                "note: {} is not read: it is no .jsonl, .json or .csv file",
                crate::escape::one_line(&name)
            ));
        }
    }
    if samples.is_empty() {
        return Err(Failure::Message(format!("{} holds no .jsonl, .json or .csv file", path.display())));
    }
    Ok(samples)
}
