//! Writes bundles and examples into folders: whole or not at all, never outside them, and over nothing of the user's.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use super::batch::Batch;
use super::projects::{list, relative};
use super::{contents, failed};
use crate::bundle::{Bundle, SCRIPT};
use crate::cli::{Failure, Outcome, tell};
use crate::portable::is_device_name;
use crate::project::{BUNDLE_MARK, CARRIED, Files, is_essential};

/// Lists a bundle's files with their checksums, so that the next bundle can tell which the user has edited.
const RECEIPT: &str = ".cep-planner-files.json";

#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Receipt {
    format: u32,
    files: BTreeMap<String, u32>,
}

/// The place of a file in the folder, unless its name, or a link on the way, could lead elsewhere.
fn inside(folder: &Path, name: &str) -> Outcome<PathBuf> {
    let mut path = folder.to_owned();
    for (depth, part) in name.split('/').enumerate() {
        if matches!(part, "" | "." | "..") || part.contains(['\\', ':']) || (cfg!(windows) && is_device_name(part)) {
            return Err(failed("write", &folder.join(name))(
                "this system cannot keep a file of that name in the folder",
            ));
        }
        if depth > 0 && path.is_symlink() {
            return Err(failed("write into", &path)("it is a link, which may lead out of the folder; remove it"));
        }
        path.push(part);
    }
    Ok(path)
}

/// Each file with its new contents, or with nothing if it is to go.
fn change<'a>(folder: &Path, files: impl IntoIterator<Item = (&'a String, Option<&'a Vec<u8>>)>) -> Outcome {
    let mut batch = Batch::default();
    for (name, bytes) in files {
        let path = inside(folder, name)?;
        match bytes {
            Some(bytes) => batch.write(&path, bytes, name == SCRIPT)?,
            None => batch.remove(&path),
        }
    }
    batch.commit()
}

fn is_there(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}

pub fn write_example(name: &str, folder: &Path) -> Outcome {
    let files =
        crate::examples::with_events(name).ok_or_else(|| Failure::Message(format!("there is no example `{name}`")))?;
    let (present, missing): (Vec<_>, Vec<_>) = files.iter().partition(|(name, _)| is_there(&folder.join(name)));
    if let Some((name, _)) = present.iter().find(|&&(name, bytes)| contents(&folder.join(name)).as_ref() != Some(bytes))
    {
        let path = folder.join(name);
        return Err(Failure::Message(format!(
            "{} exists and differs from the example; choose another folder",
            path.display()
        )));
    }
    change(folder, missing.into_iter().map(|(name, bytes)| (name, Some(bytes))))?;
    tell(&format!("Wrote {}. Its events are generated, not measured.", folder.display()));
    Ok(())
}

/// Where the path will lead once its folders are made.
fn resolved(path: &Path) -> PathBuf {
    path.components().fold(Path::new(".").canonicalize().unwrap_or_default(), |mut place, part| {
        match part {
            Component::ParentDir => _ = place.pop(),
            _ => place.push(part),
        }
        place.canonicalize().unwrap_or(place)
    })
}

/// Of a bundle's folder only `project/` is read, so a bundle must not be put among the files of a project.
pub fn check_bundle_folder(folder: &Path, project: &Path, force: bool) -> Outcome {
    let out = resolved(folder);
    if !out.exists() || out.join(BUNDLE_MARK).is_file() {
        return Ok(());
    }
    let refuse = |fault: &str| Err(failed("write the bundle into", folder)(fault));
    if !out.is_dir() {
        return refuse("it is a file; name a folder, or a file that ends in .zip");
    }
    if out == resolved(project) {
        return refuse("it is the project itself; name a folder inside it or beside it");
    }
    if force {
        return Ok(());
    }
    let mut names = list(&out)?.into_iter().map(|file| relative(&file, &out));
    match names.find(|name| is_essential(name) && !name.starts_with(&format!("{CARRIED}/"))) {
        Some(name) => {
            refuse(&format!("its {name} would no longer be read as a project's; use another folder, or --force"))
        }
        None => Ok(()),
    }
}

/// Takes the place of an earlier bundle, but leaves the user's own files alone, and does not overwrite their edits.
pub fn write_bundle(folder: &Path, files: &Files, force: bool) -> Outcome {
    write_over(folder, files, &read_receipt(folder).unwrap_or_default(), force)
}

fn read_receipt(folder: &Path) -> Option<Receipt> {
    let mut receipt: Receipt = serde_json::from_slice(&contents(&folder.join(RECEIPT))?).ok()?;
    receipt.files.retain(|name, _| inside(folder, name).is_ok());
    Some(receipt)
}

/// What some files of a folder held; nothing for those that were not there.
pub struct Before(BTreeMap<String, Option<Vec<u8>>>);

/// Puts another plan of the same project into a bundle.
pub fn replace_bundle(folder: &Path, files: &Files) -> Outcome<Before> {
    let on_disk = |name: &String| contents(&folder.join(name));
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
    write_over(folder, files, &earlier, false).map(|()| before)
}

impl Before {
    pub fn restore(&self, folder: &Path) -> Outcome {
        let changed = self.0.iter().filter(|&(name, bytes)| contents(&folder.join(name)) != *bytes);
        change(folder, changed.map(|(name, bytes)| (name, bytes.as_ref())))
    }
}

fn write_over(folder: &Path, files: &Files, earlier: &Receipt, force: bool) -> Outcome {
    let is_ours = |name: &String, bytes: &[u8]| earlier.files.get(name) == Some(&crc32fast::hash(bytes));
    // We write no links, so one is the user's whatever it leads to.
    let own_file = |path: &Path| contents(path).filter(|_| !path.is_symlink());
    let is_edited = |&(name, new): &(&String, &Vec<u8>)| {
        let path = folder.join(name);
        is_there(&path) && own_file(&path).is_none_or(|old| old != *new && !is_ours(name, &old))
    };
    // An edit can stay as long as the file that it was made to would be written the same again.
    let (kept, clashing): (BTreeMap<_, _>, BTreeMap<_, _>) =
        files.iter().filter(|_| !force).filter(is_edited).partition(|(name, new)| is_ours(name, new));
    if let Some(name) = clashing.keys().next() {
        let path = folder.join(name);
        return Err(Failure::Message(format!(
            "{} is not as an earlier bundle left it; use another folder, or --force to overwrite it",
            path.display()
        )));
    }
    let sums = files.iter().map(|(name, bytes)| (name.clone(), crc32fast::hash(bytes))).collect();
    let receipt = (RECEIPT.to_owned(), crate::plan::json(&Receipt { format: 1, files: sums }).into_bytes());
    let is_stale = |name: &&String| {
        !files.contains_key(*name) && own_file(&folder.join(name)).is_some_and(|old| is_ours(name, &old))
    };
    // These go first: where letter case does not count, one of them may be a new file's place.
    let stale = earlier.files.keys().filter(is_stale).map(|name| (name, None));
    let written = files.iter().filter(|(name, _)| !kept.contains_key(name)).chain([(&receipt.0, &receipt.1)]);
    change(folder, stale.chain(written.map(|(name, bytes)| (name, Some(bytes)))))?;
    kept.keys().for_each(|name| tell(&format!("Kept your edits to {}.", folder.join(name).display())));
    Ok(())
}
