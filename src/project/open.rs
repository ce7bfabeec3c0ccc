//! Loads what a user drops or names: loose files, a folder, a zip or a bundle. Sizes are checked before anything is read.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Read, Seek};

use super::archive::{self, Store};
use super::layout::{self, Entry, Shelf};
use super::limits::{self, LARGEST_PROJECT, LARGEST_STRAY, MOST_TEXT, megabytes};
use super::paths::{Role, SETTINGS, STATS, extension, file_name, is_essential, role};
use super::{Files, decode, decode_whole, driven, edited, has_key, paper, resources, settings_files, sheets};

/// As much of a file as shows what it is.
const HEAD: u64 = 1 << 16;

#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Opened {
    /// Laid out as [`super::Project::read`] expects.
    pub files: Files,
    /// Files of events.
    pub samples: Files,
    /// The outputs of a run.
    pub run: Files,
    /// The text of a `plan.json`.
    pub plan: Option<String>,
    /// The text of a `cep-planner.json`.
    pub choices: Option<String>,
    /// The sources that were edited or added in the bundle, and are now among the files.
    pub edited: Vec<String>,
    /// The paths in the bundle that carried the project.
    pub bundled: Vec<String>,
    /// Files that are of no use. Hidden ones, and the products of builds, are not even listed.
    pub skipped: Vec<String>,
    /// The paths of files that have another place in `files`, each with that place.
    pub moved: Vec<(String, String)>,
    /// The types that were added to `driver_inserts`, because there are files of their events.
    pub driver_inserts: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Wanted {
    Project,
    /// Samples, a run and a plan too.
    Everything,
}

/// The error is a sentence for the user.
pub fn open(dropped: Files) -> Result<Opened, String> {
    let (paths, mut contents): (Vec<_>, Vec<_>) = dropped.into_iter().unzip();
    Opened::of_drop(&paths, &mut contents)
}

/// The project's files in a zip of its folder, or of its bundle.
pub fn unzip(bytes: &[u8]) -> Result<Files, String> {
    Ok(Opened::of_zip(Cursor::new(bytes))?.files)
}

/// A zip deeper down is somebody's download, not what was dropped.
fn is_dropped_zip(path: &str) -> bool {
    extension(path) == "zip" && !path.trim_matches('/').contains('/')
}

/// Whether it is a JSON file that only the paper's keys could make a part of the project.
fn may_be_stray(place: &str) -> bool {
    role(place) == Some(Role::Settings) && !SETTINGS.contains(&place)
}

/// Puts the files on their shelves that only their contents tell apart. One that cannot be read is not the project's.
fn look_into(entries: &mut [Entry], store: &mut impl Store) {
    for entry in entries {
        let is_events = |head: Vec<u8>| {
            let text = decode(&head, None).text;
            text.trim_start().strip_prefix('[').is_some_and(|rest| rest.trim_start().starts_with('{'))
        };
        entry.shelf = match entry.shelf {
            Shelf::Sheet { .. } if is_table(entry, store).unwrap_or(false) => Shelf::Project,
            Shelf::Sheet { is_sample: true } => Shelf::Sample,
            Shelf::Sheet { is_sample: false } => Shelf::Skipped,
            Shelf::Project if may_be_stray(&entry.place) && store.head(entry.index, HEAD).is_ok_and(is_events) => {
                Shelf::Sample
            }
            other => other,
        };
    }
}

fn is_table(entry: &Entry, store: &mut impl Store) -> io::Result<bool> {
    let size = store.size(entry.index)?;
    let most = if extension(&entry.place) == "csv" { HEAD } else { LARGEST_STRAY };
    Ok((most == HEAD || size <= most) && sheets::is_table(&entry.place, &store.head(entry.index, most)?))
}

/// The size of each entry that is to be read.
fn weigh(
    entries: &mut [Entry],
    wanted: Wanted,
    is_packed: bool,
    mut size_of: impl FnMut(&Entry) -> Result<u64, String>,
) -> Result<Vec<Option<u64>>, String> {
    let has_settings =
        SETTINGS.iter().all(|name| entries.iter().any(|entry| entry.place == *name && entry.moved_from.is_none()));
    let (mut text, mut all) = (0_u64, 0_u64);
    let weigh_one = |entry: &mut Entry| {
        let is_wanted = wanted == Wanted::Everything && matches!(entry.shelf, Shelf::Sample | Shelf::Run | Shelf::Plan);
        if !matches!(entry.shelf, Shelf::Project | Shelf::Choices) && !is_wanted {
            // The user is to hear of it: without a run's other files beside it, it would be the project's.
            if entry.shelf == Shelf::Run && entry.place == STATS {
                entry.shelf = Shelf::Skipped;
            }
            return Ok(None);
        }
        if entry.shelf == Shelf::Project
            && may_be_stray(&entry.place)
            && (has_settings || size_of(entry)? > LARGEST_STRAY)
        {
            entry.shelf = Shelf::Skipped;
            return Ok(None);
        }
        let (size, place) = (size_of(entry)?, &entry.place);
        let is_events = matches!(entry.shelf, Shelf::Sample | Shelf::Run);
        if !is_events && extension(place) != "jar" {
            limits::check_text_size(place, size)?;
            text += size;
        }
        all = all.saturating_add(if is_events && !is_packed { 0 } else { size });
        let most = megabytes(if text > MOST_TEXT { MOST_TEXT } else { LARGEST_PROJECT });
        match (text > MOST_TEXT, all > LARGEST_PROJECT) {
            (true, _) => Err(format!("with {place}, the rules, sources and settings come to more than {most}")),
            (_, true) if is_packed => Err(format!("with {place}, the zip unpacks to more than {most}")),
            (_, true) => Err(format!("with {place}, the project comes to more than {most}")),
            _ => Ok(Some(size)),
        }
    };
    entries.iter_mut().map(weigh_one).collect()
}

impl Opened {
    /// Loose files, folders and zips, with their samples.
    pub fn of_drop(paths: &[String], store: &mut impl Store) -> Result<Self, String> {
        let (mut opened, mut loose) = (Self::default(), paths.to_vec());
        for (index, name) in paths.iter().enumerate().filter(|(_, path)| is_dropped_zip(path)) {
            let located = |fault| format!("{name}: {fault}");
            let size = store.size(index).map_err(|error| located(error.to_string()))?;
            // The other limits are on what a zip unpacks to, but here it must first be held whole.
            if size > LARGEST_PROJECT {
                return Err(located(format!(
                    "a zip can have {}; unpack it, and drop the folder",
                    megabytes(LARGEST_PROJECT)
                )));
            }
            let bytes = store.read(index, size).map_err(|error| located(error.to_string()))?;
            let (inner, mut zip) = archive::open(Cursor::new(bytes)).map_err(located)?;
            opened.take(&inner, &mut zip, Wanted::Everything).map_err(located)?;
            // As a folder, which gets no entry.
            loose[index].push('/');
        }
        opened.take(&loose, store, Wanted::Everything)?;
        Ok(opened.without_strays())
    }

    /// Only the project's own files are read.
    pub fn of_store(paths: &[String], store: &mut impl Store) -> Result<Self, String> {
        let mut opened = Self::default();
        opened.take(paths, store, Wanted::Project)?;
        Ok(opened.without_strays())
    }

    /// Only the project's own files are read, however much else the zip holds.
    pub fn of_zip(zip: impl Read + Seek) -> Result<Self, String> {
        archive::open(zip).and_then(|(paths, mut store)| Self::of_store(&paths, &mut store))
    }

    /// The skipped files that the user may have meant to be read.
    pub fn passed_over(&self) -> Vec<&str> {
        // Notepad adds this ending, and Windows does not show it.
        let is_misnamed = |path: &str| path.strip_suffix(".txt").is_some_and(is_essential);
        let is_notable = |path: &&str| is_essential(path) || is_misnamed(path) || file_name(path) == STATS;
        self.skipped.iter().map(String::as_str).filter(is_notable).collect()
    }

    fn take<S: Store>(&mut self, paths: &[String], store: &mut S, wanted: Wanted) -> Result<(), String> {
        let unreadable = |index: usize| move |error| format!("{} cannot be read: {error}", paths[index]);
        let mut entries = layout::sort(paths, S::MAY_HAVE_TOP)?;
        look_into(&mut entries, store);
        let size_of = |entry: &Entry| store.size(entry.index).map_err(unreadable(entry.index));
        let sizes = weigh(&mut entries, wanted, S::IS_PACKED, size_of)?;
        let others = entries.iter().filter(|entry| matches!(entry.shelf, Shelf::Skipped | Shelf::Sample));
        let others: Vec<(usize, String)> = others.map(|entry| (entry.index, entry.place.clone())).collect();
        let mut bundled = BTreeMap::new();
        for (Entry { index, shelf, place, moved_from }, size) in entries.into_iter().zip(sizes) {
            let is_events = matches!(shelf, Shelf::Sample | Shelf::Run);
            let bytes = size.map(|size| if is_events { store.events(index, size) } else { store.read(index, size) });
            let bytes = bytes.transpose().map_err(unreadable(index))?;
            self.moved.extend(moved_from.map(|path| (path, place.clone())));
            let clash =
                |place| format!("{} and another file would both be {place}; rename one, or leave it out", paths[index]);
            match (shelf, bytes) {
                (Shelf::Skipped | Shelf::Sheet { .. }, _) => self.skipped.push(place),
                (Shelf::Bundled, _) => _ = bundled.insert(place, index),
                (_, None) => {}
                (Shelf::Plan, Some(bytes)) => self.plan = Some(decode_whole(&place, &bytes)?),
                (Shelf::Choices, Some(bytes)) => self.choices = Some(decode_whole(&place, &bytes)?),
                (Shelf::Run, Some(bytes)) => _ = self.run.insert(place, bytes),
                (Shelf::Sample, Some(bytes)) => put(&mut self.samples, place, bytes).map_err(clash)?,
                (Shelf::Project, Some(bytes)) => put(&mut self.files, place, bytes).map_err(clash)?,
            }
        }
        let mut read = |place: &str| {
            let index = bundled[place];
            let size = store.size(index).map_err(unreadable(index))?;
            limits::check_text_size(place, size)?;
            store.read(index, size).map_err(unreadable(index))
        };
        let places: Vec<&str> = bundled.keys().map(String::as_str).collect();
        self.edited.extend(edited::take(&mut self.files, &places, &mut read)?);
        self.bundled.extend(bundled.into_keys());
        let mut room = LARGEST_PROJECT.saturating_sub(self.files.values().map(|bytes| bytes.len() as u64).sum());
        for (index, place) in resources::wanted(&self.files, &others) {
            let size = store.size(*index).map_err(unreadable(*index))?;
            let too_large = || format!("with {place}, the project comes to more than {}", megabytes(LARGEST_PROJECT));
            room = room.checked_sub(size).ok_or_else(too_large)?;
            self.files.insert(place.clone(), store.read(*index, size).map_err(unreadable(*index))?);
        }
        self.skipped.retain(|place| !self.files.contains_key(place));
        self.driver_inserts.extend(driven::shown_by_events(&mut self.files, others.iter().map(|(_, place)| &**place)));
        Ok(())
    }

    fn without_strays(mut self) -> Self {
        // A file on top with the paper's keys comes before settings from further down.
        for (name, keys) in SETTINGS.into_iter().zip([paper::NAMES, paper::MACHINES]) {
            let is_given = || self.files.iter().any(|(path, bytes)| may_be_stray(path) && has_key(bytes, keys));
            if let Some(index) = self.moved.iter().position(|(_, place)| place == name).filter(|_| is_given()) {
                self.files.remove(name);
                self.skipped.push(self.moved.remove(index).0);
            }
        }
        let settings: Vec<String> = settings_files(&self.files).into_iter().map(|(path, _)| path.clone()).collect();
        let is_stray = |path: &String| may_be_stray(path) && !settings.contains(path);
        self.skipped.extend(self.files.keys().filter(|path| is_stray(path)).cloned());
        self.files.retain(|path, _| !is_stray(path));
        self.skipped.sort();
        self
    }
}

/// The error is the place, if a different file has it.
fn put(files: &mut Files, place: String, bytes: Vec<u8>) -> Result<(), String> {
    if files.get(&place).is_some_and(|other| *other != bytes) {
        return Err(place);
    }
    files.insert(place, bytes);
    Ok(())
}

impl Store for Vec<Vec<u8>> {
    fn size(&mut self, index: usize) -> io::Result<u64> {
        Ok(self[index].len() as u64)
    }

    fn read(&mut self, index: usize, _: u64) -> io::Result<Vec<u8>> {
        Ok(self[index].clone())
    }

    fn head(&mut self, index: usize, most: u64) -> io::Result<Vec<u8>> {
        Ok(self[index].iter().copied().take(most as usize).collect())
    }
}
