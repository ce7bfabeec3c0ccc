//! Tells from their paths alone what the files of a folder or a zip are: a project under a top folder, beside builds or
//! inside a bundle; samples of events; the outputs of a run.

use std::collections::BTreeSet;

use super::limits::{self, LONGEST_PATH};
use super::paths::{
    CHOICES, PLAN, POM, Role, SETTINGS, extension, file_name, folders_above, is_essential, is_hidden, is_in,
    is_project_file, is_sample, plain, role, rules,
};
use super::run::Runs;

/// The folder in which a bundle carries its project.
pub const CARRIED: &str = "project";

/// The file by which a bundle is known.
pub const BUNDLE_MARK: &str = "contents/cep-bundle.properties";

/// The same, and the mark of the first release's bundles, which had all their sources in `src/`.
pub const BUNDLE_MARKS: [&str; 2] = [BUNDLE_MARK, "src/main/resources/cep/manifest.json"];

/// A build's own file, and the folder beside it in which it leaves copies of the rules.
pub const BUILDS: [(&str, &str); 3] = [("pom.xml", "target"), ("build.gradle", "build"), ("build.gradle.kts", "build")];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shelf {
    Project,
    /// It is the project's if it turns out to be a decision table.
    Sheet {
        is_sample: bool,
    },
    Sample,
    Run,
    Plan,
    Choices,
    /// It is of no use.
    Skipped,
    /// It is one of the bundle that carried the project.
    Bundled,
}

pub(super) struct Entry {
    /// Among the paths that were given.
    pub index: usize,
    pub shelf: Shelf,
    pub place: String,
    /// Its path in the project's folder, if that is not its place.
    pub moved_from: Option<String>,
}

/// An index among the paths that were given, and what has become of that path.
type Path = (usize, String);

fn is_of_use(path: &str) -> bool {
    is_essential(path) || is_sample(path) || extension(path) == "json" || rules(path).is_some()
}

/// The folders that hold this file, each with its closing `/`.
fn folders_with<'a>(paths: &'a [Path], file: &'a str) -> impl Iterator<Item = &'a str> {
    let folders = paths.iter().filter_map(move |(_, path)| path.strip_suffix(file));
    folders.filter(|folder| folder.is_empty() || folder.ends_with('/'))
}

/// The outermost of these folders that the path is in.
fn holder<'a>(folders: &BTreeSet<String>, path: &'a str) -> Option<&'a str> {
    let ends = std::iter::once(0).chain(path.match_indices('/').map(|(at, _)| at + 1));
    ends.map(|end| &path[..end]).find(|folder| folders.contains(*folder))
}

/// Hidden files and the products of builds get no entry. `may_have_top` is false if the paths are known to start in
/// the folder that the user named.
pub(super) fn sort(paths: &[String], may_have_top: bool) -> Result<Vec<Entry>, String> {
    let paths = visible(paths)?;
    let bundles: BTreeSet<String> =
        BUNDLE_MARKS.iter().flat_map(|mark| folders_with(&paths, mark)).map(str::to_owned).collect();
    let (bundled, mut own): (Vec<_>, Vec<_>) =
        paths.into_iter().partition(|(_, path)| holder(&bundles, path).is_some());
    let has_rules = own.iter().any(|(_, path)| matches!(rules(path), Some(Role::Rules | Role::Table)));
    let outermost: Vec<&String> = bundles.iter().filter(|&bundle| holder(&bundles, bundle) == Some(bundle)).collect();
    match outermost[..] {
        [bundle] if !has_rules => {
            let (mut entries, mut carried) = (Vec::new(), Vec::new());
            for (index, path) in bundled {
                let place = path[bundle.len()..].to_owned();
                let below = place.strip_prefix(CARRIED).and_then(|rest| rest.strip_prefix('/'));
                carried.extend(below.map(|path| (index, path.to_owned())));
                let shelf = match &*place {
                    PLAN => Shelf::Plan,
                    _ if is_essential(&place) && !place.contains('/') && place != POM => Shelf::Skipped,
                    _ => Shelf::Bundled,
                };
                entries.push(Entry { index, shelf, place, moved_from: None });
            }
            if carried.is_empty() {
                return Err(format!("this bundle has lost its `{CARRIED}` folder; open the project that it came from"));
            }
            carried.extend(own.into_iter().filter(|(_, path)| is_sample(path)));
            Ok(shelve(carried).into_iter().chain(entries).collect())
        }
        [one, other, ..] if !has_rules => Err(format!("{one} and {other} are both bundles; open one at a time")),
        _ => {
            let top = settings_folder(&own).or_else(|| top_folder(&own).filter(|_| may_have_top)).unwrap_or_default();
            for (_, path) in own.iter_mut().filter(|(_, path)| path.starts_with(&top)) {
                path.drain(..top.len());
            }
            Ok(shelve(own))
        }
    }
}

/// Those of a project's paths that an import of its export would leave out or move, each with where it would go.
pub fn misplaced(paths: &[String]) -> Vec<(&str, Option<String>)> {
    let exported: Vec<String> = paths.iter().map(|path| format!("{CARRIED}/{path}")).collect();
    let mut places = vec![None; paths.len()];
    for entry in sort(&exported, true).into_iter().flatten() {
        let is_stray = role(&entry.place) == Some(Role::Settings) && !SETTINGS.contains(&&*entry.place);
        places[entry.index] = (entry.shelf == Shelf::Project && !is_stray).then_some(entry.place);
    }
    paths.iter().map(String::as_str).zip(places).filter(|(path, place)| place.as_deref() != Some(path)).collect()
}

fn visible(given: &[String]) -> Result<Vec<Path>, String> {
    limits::check_file_count(given.len() as u64)?;
    let mut paths = Vec::new();
    for (index, written) in given.iter().enumerate().filter(|(_, path)| !path.ends_with(['/', '\\'])) {
        if written.len() > LONGEST_PATH {
            let start: String = written.chars().take(60).collect();
            return Err(format!("the path {start}… has more than {LONGEST_PATH} bytes"));
        }
        let path = plain(written);
        if is_in(&path, "../") && is_essential(&path) {
            return Err(format!("the path {written} leads out of its folder"));
        }
        paths.extend((!is_hidden(&path)).then_some((index, path)));
    }
    let products = |(file, product)| folders_with(&paths, file).map(move |folder| format!("{folder}{product}/"));
    let builds: BTreeSet<String> = BUILDS.into_iter().flat_map(products).collect();
    paths.retain(|(_, path)| holder(&builds, path).is_none());
    paths.sort_by(|one, other| one.1.cmp(&other.1));
    Ok(paths)
}

/// The folder with the settings, if all else that is plainly the project's is in it too.
fn settings_folder(paths: &[Path]) -> Option<String> {
    let mut essential = paths.iter().map(|(_, path)| path).filter(|path| is_essential(path));
    // The paths are sorted, so the first and the last stand for all.
    let (first, last) = (essential.next()?, essential.next_back());
    let holds_all = |folder: &&str| first.starts_with(folder) && last.is_none_or(|last| last.starts_with(folder));
    SETTINGS.into_iter().flat_map(|name| folders_with(paths, name)).find(holds_all).map(str::to_owned)
}

/// The folder that holds every file of use; or, if it has JSON of its own, all that is plainly the project's.
fn top_folder(paths: &[Path]) -> Option<String> {
    let all = || paths.iter().map(|(_, path)| path.as_str());
    let first = all().find(|path| is_essential(path)).or_else(|| all().find(|path| is_of_use(path)))?;
    let top = first
        .split_inclusive('/')
        .next()
        .filter(|top| top.ends_with('/') && !matches!(*top, "java/" | "lib/" | "src/"))?;
    let has_json = all().any(|path| path.strip_prefix(top) == Some(file_name(path)) && extension(path) == "json");
    let must_hold = if has_json { is_essential } else { is_of_use };
    all().filter(|path| must_hold(path)).all(|path| path.starts_with(top)).then(|| top.to_owned())
}

/// From paths that start in the project's folder.
fn shelve(mut paths: Vec<Path>) -> Vec<Entry> {
    let has = |paths: &[Path], folder: &str, kind: &str| {
        paths.iter().any(|(_, path)| path.starts_with(folder) && extension(path) == kind)
    };
    for (folder, kind) in [("java/", "java"), ("lib/", "jar")] {
        let is_in_other_case =
            |path: &str| path.get(..folder.len()).is_some_and(|top| top.eq_ignore_ascii_case(folder));
        for (_, path) in paths.iter_mut().filter(|(_, path)| is_in_other_case(path) && extension(path) == kind) {
            path.replace_range(..folder.len(), folder);
        }
    }
    // Beside the folder that is meant for them, other sources, jars or tables are something else.
    let (has_sources, has_jars) = (has(&paths, "java/", "java"), has(&paths, "lib/", "jar"));
    let has_events = paths.iter().any(|(_, path)| is_sample(path) && is_in(path, "events/"));
    let is_aside = |path: &str| ["events/", "src/test/"].iter().any(|folder| is_in(path, folder));
    // Of several, none is more likely to be meant.
    let is_single =
        |name: &&str| paths.iter().filter(|(_, path)| file_name(path) == *name && !is_aside(path)).count() == 1;
    let single: Vec<&str> = SETTINGS.into_iter().filter(is_single).collect();
    let poms = paths.iter().filter(|(_, path)| role(path) == Some(Role::Pom));
    let modules: BTreeSet<String> = poms.map(|(_, path)| path[..path.len() - POM.len()].to_owned()).collect();
    let is_in_checkout = |path: &str| {
        folders_above(path).any(|folder| modules.contains(folder)) || (is_in(path, "src/main/java/") && !has_sources)
    };
    let runs = Runs::among(paths.iter().map(|(_, path)| path));
    let entry = |(index, path): Path| {
        let name = file_name(&path);
        let is_library = name == path || is_in(&path, "lib/") || is_in(&path, "libs/");
        let (shelf, other_place) = match extension(&path).as_str() {
            _ if runs.hold(&path) => (runs.first_holds(&path).then_some(Shelf::Run)?, None),
            _ if path == PLAN => (Shelf::Plan, None),
            _ if path == CHOICES => (Shelf::Choices, None),
            _ if role(&path) == Some(Role::Sheet) && !is_aside(&path) => {
                (Shelf::Sheet { is_sample: is_sample(&path) && !has_events }, None)
            }
            _ if is_sample(&path) && (!has_events || is_in(&path, "events/")) => (Shelf::Sample, None),
            // Tests need libraries that the bundle does not have.
            _ if is_in(&path, "src/test/") => (Shelf::Skipped, None),
            "java" if path.starts_with("java/") || is_in_checkout(&path) => (Shelf::Project, None),
            "java" if has_sources => (Shelf::Skipped, None),
            "java" => (Shelf::Project, Some(format!("java/{path}"))),
            _ if is_project_file(&path) => (Shelf::Project, None),
            "jar" if !has_jars && is_library => (Shelf::Project, Some(format!("lib/{name}"))),
            "json" if single.contains(&name) && !is_aside(&path) => (Shelf::Project, Some(name.to_owned())),
            _ => (Shelf::Skipped, None),
        };
        Some(match other_place {
            Some(place) => Entry { index, shelf, place, moved_from: Some(path) },
            None => Entry { index, shelf, place: path, moved_from: None },
        })
    };
    paths.into_iter().filter_map(entry).collect()
}
