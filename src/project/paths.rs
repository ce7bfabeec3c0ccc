//! What a file is, as far as its own path tells.

use unicode_normalization::UnicodeNormalization;

/// The file from which a project takes what a run has measured.
pub const STATS: &str = "stats.json";
pub const SETTINGS: [&str; 2] = ["data.json", "cluster.json"];
pub const PLAN: &str = "plan.json";
pub const LOMBOK: &str = "lombok.config";
pub const PROPERTIES: &str = "kie.properties.conf";
/// Drools once took properties from these.
const FORMER_PROPERTIES: [&str; 3] = ["drools.packagebuilder.conf", "drools.rulebase.conf", "drools.session.conf"];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Rules,
    Dsl,
    Java,
    Jar,
    Settings,
    Stats,
    KModule,
    Properties,
    Lombok,
}

pub fn role(path: &str) -> Option<Role> {
    match extension(path).as_str() {
        _ if is_hidden(path) => None,
        "drl" => Some(Role::Rules),
        "dsl" | "dslr" | "rdslr" => Some(Role::Dsl),
        "java" if path.starts_with("java/") => Some(Role::Java),
        "jar" if path.starts_with("lib/") => Some(Role::Jar),
        "json" if path == STATS => Some(Role::Stats),
        "json" if !path.contains('/') => Some(Role::Settings),
        _ => configuration(path),
    }
}

/// The files that configure Drools and Lombok, which count in any folder but that of the tests.
fn configuration(path: &str) -> Option<Role> {
    match file_name(path) {
        _ if is_in(path, "src/test/") => None,
        "kmodule.xml" => Some(Role::KModule),
        LOMBOK => Some(Role::Lombok),
        name => (name == PROPERTIES || FORMER_PROPERTIES.contains(&name)).then_some(Role::Properties),
    }
}

/// Whether [`super::Project::read`] has any use for the file, so that callers need not load event files.
pub fn is_project_file(path: &str) -> bool {
    role(path).is_some()
}

pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// Whether the name is that of a file of events.
pub fn is_sample(path: &str) -> bool {
    matches!(extension(path).as_str(), "csv" | "tsv" | "jsonl" | "ndjson")
}

/// Whether it is what a system, an editor or a package manager leaves among the user's files.
pub fn is_hidden(path: &str) -> bool {
    let litter = ["__MACOSX", "Thumbs.db", "desktop.ini", "node_modules"];
    let is_litter = |part: &str| litter.iter().any(|name| name.eq_ignore_ascii_case(part));
    path.split('/').any(|part| part.starts_with('.') || part.starts_with("~$") || is_litter(part))
}

/// Whether its name alone says that it belongs to a project.
pub fn is_essential(path: &str) -> bool {
    matches!(extension(path).as_str(), "drl" | "dsl" | "dslr" | "rdslr" | "java" | "jar")
        || SETTINGS.contains(&file_name(path))
        || configuration(path).is_some()
}

pub fn is_in(path: &str, folder: &str) -> bool {
    path.match_indices(folder).any(|(at, _)| at == 0 || path[..at].ends_with('/'))
}

/// Without the drive, `/`, `./` or `../` that some programs put first, with accents composed as macOS does not have
/// them, and with our own names in their usual case.
pub fn plain(path: &str) -> String {
    let path =
        if let [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..] = path.as_bytes() { &path[2..] } else { path };
    let parts = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).skip_while(|part| *part == "..");
    let ours = [SETTINGS[0], SETTINGS[1], STATS, PLAN, "kmodule.xml"];
    let usual = |part| ours.into_iter().find(|name| name.eq_ignore_ascii_case(part)).unwrap_or(part);
    let path = parts.map(usual).collect::<Vec<_>>().join("/");
    if path.is_ascii() { path } else { path.nfc().collect() }
}
