//! Finds the project among the files of a folder or a zip: under a top folder, beside builds, or inside a bundle.

use super::Files;

/// The folder in which a bundle carries its project.
pub const CARRIED: &str = "project";

/// The file by which a bundle is known.
pub const BUNDLE_MARK: &str = "src/main/resources/cep/manifest.json";

pub(super) struct Found {
    /// By their paths from the project's folder.
    pub files: Files,
    /// That of the bundle which carried the project.
    pub plan: Option<Vec<u8>>,
    pub bundled: Vec<String>,
}

pub(super) fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// Whether the name is that of a file of events.
pub fn is_sample(path: &str) -> bool {
    matches!(extension(path).as_str(), "csv" | "tsv" | "jsonl" | "ndjson")
}

pub(super) fn is_hidden(path: &str) -> bool {
    path.split('/').any(|part| part.starts_with('.') || part == "__MACOSX")
}

pub(super) fn is_of_use(path: &str) -> bool {
    let is_known = matches!(extension(path).as_str(), "drl" | "dsl" | "dslr" | "rdslr" | "java" | "jar" | "json");
    (is_known || is_sample(path) || super::kmodule::is_kmodule(path)) && !is_hidden(&plain(path))
}

/// Without the `./` or `/` that some programs put first.
fn plain(path: &str) -> String {
    path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect::<Vec<_>>().join("/")
}

/// The folders that hold this file, each with its closing `/`.
fn folders_with(files: &Files, file: &str) -> Vec<String> {
    let folders = files.keys().filter_map(|path| path.strip_suffix(file));
    folders.filter(|folder| folder.is_empty() || folder.ends_with('/')).map(str::to_owned).collect()
}

pub(super) fn find(files: Files) -> Result<Found, String> {
    let mut files: Files = files.into_iter().map(|(path, bytes)| (plain(&path), bytes)).collect();
    files.retain(|path, _| !is_hidden(path));
    let builds: Vec<String> = folders_with(&files, "pom.xml").into_iter().map(|folder| folder + "target/").collect();
    files.retain(|path, _| !builds.iter().any(|build| path.starts_with(build)));

    let bundles = folders_with(&files, BUNDLE_MARK);
    let (mut bundled, own): (Files, Files) =
        files.into_iter().partition(|(path, _)| bundles.iter().any(|bundle| path.starts_with(bundle)));
    let has_rules = own.keys().any(|path| extension(path) == "drl");
    match &bundles[..] {
        [bundle] if !has_rules => {
            let plan = bundled.remove(&format!("{bundle}plan.json"));
            let paths = bundled.keys().map(|path| path[bundle.len()..].to_owned()).collect();
            let mut files = below(bundled, &format!("{bundle}{CARRIED}/"));
            if files.is_empty() {
                return Err(format!("this bundle has lost its `{CARRIED}` folder; open the project that it came from"));
            }
            files.extend(own.into_iter().filter(|(path, _)| is_sample(path)));
            Ok(Found { files, plan, bundled: paths })
        }
        [one, other, ..] if !has_rules => Err(format!("{one} and {other} are both bundles; open one at a time")),
        _ => {
            let top = top_folder(&own);
            Ok(Found { files: below(own, &top), plan: None, bundled: Vec::new() })
        }
    }
}

/// The folder that holds every file of use; or a deeper one that does, if the settings are there.
fn top_folder(files: &Files) -> String {
    let useful = || files.keys().filter(|path| is_of_use(path));
    let first = useful().next().and_then(|path| path.split_inclusive('/').next());
    let first = first.filter(|top| top.ends_with('/') && !matches!(*top, "java/" | "lib/")).map(str::to_owned);
    let with_settings = ["data.json", "cluster.json"].into_iter().flat_map(|name| folders_with(files, name));
    with_settings.chain(first).find(|top| useful().all(|path| path.starts_with(top))).unwrap_or_default()
}

fn below(files: Files, folder: &str) -> Files {
    files.into_iter().filter_map(|(path, bytes)| Some((path.strip_prefix(folder)?.to_owned(), bytes))).collect()
}
