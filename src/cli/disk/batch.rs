//! Changes several files at once, or none of them.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::{Builder, TempPath};

use super::failed;
use crate::cli::Outcome;

/// New contents wait in hidden files beside their places. If it is dropped, all is as it was.
#[derive(Default)]
pub struct Batch {
    /// With nothing for a file that is to go.
    changes: Vec<(PathBuf, Option<TempPath>)>,
    /// The folders that it has made, outer ones first.
    made: Vec<PathBuf>,
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

fn hidden() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".cep-planner-").suffix(".tmp");
    builder
}

impl Batch {
    /// A link in that place is replaced, not followed.
    pub fn write(&mut self, path: &Path, bytes: &[u8], is_script: bool) -> Outcome {
        let staged = self.stage(path, bytes, is_script).map_err(failed("write", path))?;
        self.changes.push((path.to_owned(), Some(staged)));
        Ok(())
    }

    pub fn remove(&mut self, path: &Path) {
        self.changes.push((path.to_owned(), None));
    }

    fn stage(&mut self, path: &Path, bytes: &[u8], is_script: bool) -> io::Result<TempPath> {
        let missing =
            folder_of(path).ancestors().take_while(|folder| !folder.as_os_str().is_empty() && !folder.exists());
        for folder in missing.collect::<Vec<_>>().into_iter().rev() {
            // One that ends in `..` has come to exist with the one before it.
            if !folder.exists() {
                fs::create_dir(folder)?;
                self.made.push(folder.to_owned());
            }
        }
        #[cfg_attr(not(unix), expect(unused_mut, reason = "only Unix has modes"))]
        let mut builder = hidden();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(if is_script { 0o777 } else { 0o666 }));
        let mut file = builder.tempfile_in(folder_of(path))?;
        file.as_file_mut().write_all(bytes)?;
        if let Some(old) = path.symlink_metadata().ok().filter(|old| old.is_file() && !is_script) {
            file.as_file().set_permissions(old.permissions())?;
        }
        Ok(file.into_temp_path())
    }

    pub fn commit(mut self) -> Outcome {
        let mut done = Vec::new();
        for (path, new) in std::mem::take(&mut self.changes) {
            match swap(&path, new) {
                Ok(old) => done.push((path, old)),
                Err(error) => {
                    // The first error is the one to tell of.
                    for (path, old) in done.into_iter().rev() {
                        _ = put(&path, old);
                    }
                    return Err(failed("write", &path)(error));
                }
            }
        }
        self.made.clear();
        // Each file that was set aside goes with its `TempPath`, and then the folders that a removal has left empty.
        for path in done.into_iter().map(|(path, _)| path).collect::<Vec<_>>() {
            _ = path.ancestors().skip(1).try_for_each(fs::remove_dir);
        }
        Ok(())
    }
}

/// Gives what was there, under a hidden name. The place is never empty in between.
fn swap(path: &Path, new: Option<TempPath>) -> io::Result<Option<TempPath>> {
    let keep = |aside: &Path| fs::hard_link(path, aside).or_else(|_| fs::copy(path, aside).map(drop));
    let old = match path.symlink_metadata() {
        Ok(found) if found.is_dir() => return Err(io::Error::other("a folder is in its place")),
        Ok(_) => Some(hidden().make_in(folder_of(path), keep)?.into_temp_path()),
        Err(_) => None,
    };
    put(path, new).map(|()| old)
}

fn put(path: &Path, contents: Option<TempPath>) -> io::Result<()> {
    match contents {
        Some(file) => file.persist(path).map_err(|refusal| refusal.error),
        None => fs::remove_file(path),
    }
}

impl Drop for Batch {
    fn drop(&mut self) {
        self.changes.clear();
        self.made.iter().rev().for_each(|folder| _ = fs::remove_dir(folder));
    }
}
