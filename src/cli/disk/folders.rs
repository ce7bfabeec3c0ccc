//! Writes bundles and examples into folders: whole or not at all, never outside them, and over nothing of the user's.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Component, Path, PathBuf};

use super::batch::Batch;
use super::projects::{bundle_mark, names_in};
use super::{contents, failed};
use crate::bundle::{Bundle, SCRIPT};
use crate::cli::{Failure, Outcome, tell};
use crate::portable::is_device_name;
use crate::project::{BUNDLE_MARK, CARRIED, Files, is_essential};

/// Lists a bundle's files with their checksums, so that the next bundle can tell which the user has edited.
const CHECKSUMS: &str = ".cep-planner-files.json";

#[derive(Default, serde::Serialize, serde::Deserialize)]
struct Checksums {
    format: u32,
    files: BTreeMap<String, u32>,
}

/// The place of a file in the folder, unless its name, or a link on the way, could lead elsewhere.
fn inside(folder: &Path, name: &str) -> Outcome<PathBuf> {
    let mut path = folder.to_owned();
    for (depth, part) in name.split('/').enumerate() {
        if matches!(part, "" | "." | "..") || part.contains(['\\', ':']) || (cfg!(windows) && is_device_name(part)) {
            let fault = "this system cannot keep a file of that name in the folder";
            return Err(failed("write", &folder.join(name))(fault));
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
        let message = format!("{} exists and differs from the example; choose another folder", path.display());
        return Err(Failure::Message(message));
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
    if !out.exists() || bundle_mark(&out).is_some() {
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
    match names_in(&out, "")?.into_iter().find(|name| is_essential(name) && !name.starts_with(&format!("{CARRIED}/"))) {
        Some(name) => {
            refuse(&format!("its {name} would no longer be read as a project's; use another folder, or --force"))
        }
        None => Ok(()),
    }
}

/// Takes the place of an earlier bundle, but leaves the user's own files alone, and does not overwrite their edits.
pub fn write_bundle(folder: &Path, files: &Files, force: bool) -> Outcome {
    write_over(folder, files, &read_checksums(folder).unwrap_or_default(), force)
}

fn read_checksums(folder: &Path) -> Option<Checksums> {
    let mut checksums: Checksums = serde_json::from_slice(&contents(&folder.join(CHECKSUMS))?).ok()?;
    checksums.files.retain(|name, _| inside(folder, name).is_ok());
    Some(checksums)
}

/// The sources of a bundle of the first release, which has in `src/` what now is in `app/src/`. Other bundles have none.
fn flat_sources(folder: &Path) -> Outcome<BTreeSet<String>> {
    let is_flat = bundle_mark(folder).is_some_and(|mark| !mark.ends_with(BUNDLE_MARK));
    Ok(if is_flat { names_in(folder, "src")?.into_iter().collect() } else { BTreeSet::new() })
}

/// Whether one of those sources is the runtime's, or follows from the plan.
fn was_planned(source: &str) -> bool {
    source.contains("/cepplanner/runtime/") || Bundle::is_planned(&format!("app/{source}"))
}

/// Where the earlier bundle in the folder has the file that a new one has under this name.
fn earlier_name<'a>(folder: &Path, flat: &BTreeSet<String>, name: &'a str) -> &'a str {
    name.strip_prefix("app/").filter(|source| flat.contains(*source) && !is_there(&folder.join(name))).unwrap_or(name)
}

/// The first release's pom and script, which cannot build what takes the place of its sources.
fn outdated<'a>(flat: &BTreeSet<String>) -> Vec<&'a str> {
    if flat.is_empty() { Vec::new() } else { vec!["pom.xml", SCRIPT] }
}

/// A bundle that came as a zip has no checksums. Where it differs in more than its plan, the user has edited it.
fn guess_checksums(folder: &Path, files: &Files, flat: &BTreeSet<String>) -> Outcome<Checksums> {
    let lists = names_in(folder, "contents")?.into_iter().filter_map(|list| contents(&folder.join(list)));
    let listed = String::from_utf8_lossy(&lists.flatten().collect::<Vec<_>>()).into_owned();
    let planned = listed.lines().chain(files.keys().map(String::as_str)).filter(|name| Bundle::is_planned(name));
    let replaced =
        planned.chain(outdated(flat)).chain(flat.iter().map(String::as_str).filter(|name| was_planned(name)));
    let on_disk = replaced.filter_map(|name| Some((name, crc32fast::hash(&contents(&inside(folder, name).ok()?)?))));
    let unchanged = files.iter().map(|(name, new)| (earlier_name(folder, flat, name), crc32fast::hash(new)));
    Ok(Checksums { format: 1, files: unchanged.chain(on_disk).map(|(name, sum)| (name.to_owned(), sum)).collect() })
}

/// What some files of a folder held; nothing for those that were not there.
pub struct Before(BTreeMap<String, Option<Vec<u8>>>);

/// Puts another plan of the same project into a bundle.
pub fn replace_bundle(folder: &Path, files: &Files) -> Outcome<Before> {
    let flat = flat_sources(folder)?;
    let known = read_checksums(folder);
    // Without checksums, nothing tells whether the user has edited these.
    let unsure = outdated(&flat).into_iter().filter(|_| known.is_none());
    let copies: Files =
        unsure.filter_map(|name| Some((format!("{name}.old"), contents(&folder.join(name))?))).collect();
    let earlier = known.map_or_else(|| guess_checksums(folder, files, &flat), Ok)?;
    let moved = flat.iter().flat_map(|source| [source.clone(), format!("app/{source}")]);
    let names = files.keys().chain(earlier.files.keys()).chain(copies.keys()).cloned().chain(moved);
    let names = names.chain([CHECKSUMS.to_owned()]);
    let before = Before(names.map(|name| (name.clone(), contents(&folder.join(name)))).collect());
    change(folder, copies.iter().map(|(name, bytes)| (name, Some(bytes))))?;
    copies.keys().for_each(|name| tell(&format!("Kept a copy as {name}, in case you have edited that file.")));
    write_over(folder, files, &earlier, false).map(|()| before)
}

impl Before {
    pub fn restore(&self, folder: &Path) -> Outcome {
        let changed = self.0.iter().filter(|&(name, bytes)| contents(&folder.join(name)) != *bytes);
        change(folder, changed.map(|(name, bytes)| (name, bytes.as_ref())))
    }
}

fn write_over(folder: &Path, files: &Files, earlier: &Checksums, force: bool) -> Outcome {
    let flat = flat_sources(folder)?;
    let is_ours = |name: &str, bytes: &[u8]| earlier.files.get(name) == Some(&crc32fast::hash(bytes));
    // We write no links, so one is the user's whatever it leads to.
    let own_file = |path: &Path| contents(path).filter(|_| !path.is_symlink());
    let is_edited = |&(name, new): &(&String, &Vec<u8>)| {
        let name = earlier_name(folder, &flat, name);
        let path = folder.join(name);
        is_there(&path) && own_file(&path).is_none_or(|old| old != *new && !is_ours(name, &old))
    };
    // An edit can stay as long as the file that it was made to would be written the same again.
    let (kept, clashing): (BTreeMap<_, _>, BTreeMap<_, _>) = (files.iter().filter(|_| !force).filter(is_edited))
        .partition(|(name, new)| is_ours(earlier_name(folder, &flat, name), new));
    if let Some(name) = clashing.keys().next() {
        let path = folder.join(earlier_name(folder, &flat, name));
        let fix = "use another folder, or --force to overwrite it";
        return Err(Failure::Message(format!("{} is not as an earlier bundle left it; {fix}", path.display())));
    }
    let sums = files.iter().map(|(name, bytes)| (name.clone(), crc32fast::hash(bytes))).collect();
    let checksums = (CHECKSUMS.to_owned(), crate::plan::json(&Checksums { format: 1, files: sums }).into_bytes());
    let is_stale = |name: &&String| {
        !files.contains_key(*name) && own_file(&folder.join(name)).is_some_and(|old| is_ours(name, &old))
    };
    // The user's edits and own files go where they are still built.
    let moved: BTreeMap<&String, (String, Vec<u8>)> = (flat.iter().filter(|source| !is_stale(source)))
        .filter_map(|source| Some((source, (format!("app/{source}"), contents(&folder.join(source))?))))
        .filter(|(source, (name, _))| kept.contains_key(name) || !(files.contains_key(name) || was_planned(source)))
        .filter(|(_, (name, _))| !is_there(&folder.join(name)))
        .collect();
    // These go first: where letter case does not count, one of them may be a new file's place.
    let gone = earlier.files.keys().filter(is_stale).chain(moved.keys().copied()).map(|name| (name, None));
    let others = moved.values().chain([&checksums]).map(|(name, bytes)| (name, bytes));
    let written = files.iter().filter(|(name, _)| !kept.contains_key(name)).chain(others);
    change(folder, gone.chain(written.map(|(name, bytes)| (name, Some(bytes)))))?;
    moved.keys().for_each(|source| tell(&format!("Moved your {source} to app/{source}.")));
    kept.keys().for_each(|name| tell(&format!("Kept your edits to {}.", folder.join(name).display())));
    Ok(())
}
