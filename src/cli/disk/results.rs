//! Writes single files that the user has named: whole or not at all, and over nothing of theirs.

use std::fs;
use std::path::Path;

use super::batch::Batch;
use super::{contents, failed};
use crate::cli::{Failure, Outcome};
use crate::seal::Seal;

/// Whether it is a pipe, a device or `/dev/stdout`, which is written to and not replaced.
fn is_stream(path: &Path) -> bool {
    (path.is_symlink() && path.starts_with("/dev"))
        || fs::metadata(path).is_ok_and(|found| !found.is_file() && !found.is_dir())
}

/// Refuses a file that holds anything but such a result as we left it.
pub fn check_result(path: &Path, seal: Seal, force: bool) -> Outcome {
    if path.is_dir() {
        return Err(failed("write", path)("it is a folder"));
    }
    let is_ours = || contents(path).is_some_and(|old| old.is_empty() || seal.is_intact(&old));
    if force || !path.exists() || is_stream(path) || is_ours() {
        return Ok(());
    }
    let what = match seal {
        Seal::Json => "plan",
        Seal::Svg => "picture",
        Seal::Zip => "bundle",
    };
    let fix = "use another name, or --force to overwrite it";
    Err(Failure::Message(format!("{} is not a {what} as cep-planner left it; {fix}", path.display())))
}

pub fn write_results(results: &[(&Path, Seal, Vec<u8>)], force: bool) -> Outcome {
    // Planning takes long enough for a file to be edited meanwhile.
    results.iter().try_for_each(|&(path, seal, _)| check_result(path, seal, force))?;
    write_all(results.iter().map(|(path, _, bytes)| (*path, &bytes[..])))
}

/// For a file that the caller has read, and of which it keeps what is the user's.
pub fn write_file(path: &Path, bytes: &[u8]) -> Outcome {
    write_all([(path, bytes)].into_iter())
}

fn write_all<'a>(files: impl Iterator<Item = (&'a Path, &'a [u8])>) -> Outcome {
    let (streams, files): (Vec<_>, Vec<_>) = files.partition(|(path, _)| is_stream(path));
    let (mut batch, mut places) = (Batch::default(), Vec::new());
    for (path, bytes) in files {
        // A link that the user has named stays one.
        let place = path.canonicalize().or_else(|_| std::path::absolute(path)).map_err(failed("write", path))?;
        if places.contains(&place) {
            return Err(failed("write", path)("it is named for two results"));
        }
        batch.write(if path.is_symlink() { &place } else { path }, bytes, false)?;
        places.push(place);
    }
    streams.into_iter().try_for_each(|(path, bytes)| fs::write(path, bytes).map_err(failed("write", path)))?;
    batch.commit()
}
