//! What a file is, as far as its own path tells.

use unicode_normalization::UnicodeNormalization;

/// The file from which a project takes what a run has measured.
pub const STATS: &str = "stats.json";
pub const SETTINGS: [&str; 2] = ["data.json", "cluster.json"];
pub const PLAN: &str = "plan.json";
/// What an export has beside the files.
pub const CHOICES: &str = "cep-planner.json";
pub const POM: &str = "pom.xml";
pub const LOMBOK: &str = "lombok.config";
pub const PROPERTIES: &str = "kie.properties.conf";
/// Drools once took properties from these.
const FORMER_PROPERTIES: [&str; 3] = ["drools.packagebuilder.conf", "drools.rulebase.conf", "drools.session.conf"];

/// The endings of the files that Drools would load and that cannot be planned, with what they are.
const UNPLANNABLE: [(&str, &str); 10] = [
    ("dsl dslr rdslr", "written in a DSL"),
    ("gdst", "a guided decision table"),
    ("drt drl.template", "a rule template"),
    ("scgd sxls", "a score card"),
    ("dmn feel", "a DMN model"),
    ("pmml xmlbif", "a predictive model"),
    ("bpmn bpmn2 bpmn-cm cmmn rf", "a process"),
    ("drl.yaml drl.yml", "rules in YAML"),
    ("drlx xdrl brl descr", "rules in another form than DRL"),
    ("xls.properties xlsx.properties csv.properties", "the settings of a decision table"),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Rules,
    /// Its name says that it is a decision table.
    Table,
    /// Only its cells can say so.
    Sheet,
    Unplannable(&'static str),
    Java,
    Jar,
    Pom,
    Settings,
    Stats,
    KModule,
    Properties,
    Lombok,
}

pub fn role(path: &str) -> Option<Role> {
    match extension(path).as_str() {
        _ if is_hidden(path) => None,
        "java" => Some(Role::Java),
        "jar" if path.starts_with("lib/") => Some(Role::Jar),
        "json" if path == STATS => Some(Role::Stats),
        "json" if !path.contains('/') => Some(Role::Settings),
        _ => rules(path).or_else(|| configuration(path)),
    }
}

fn ends_in(path: &str, endings: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    endings.split(' ').any(|ending| name.strip_suffix(ending).is_some_and(|stem| stem.ends_with('.')))
}

/// The role of a file that holds rules, or may.
pub fn rules(path: &str) -> Option<Role> {
    match extension(path).as_str() {
        "drl" | "rdrl" | "gdrl" | "tdrl" => Some(Role::Rules),
        "xls" | "xlsx" | "csv" if ends_in(path, "drl.xls drl.xlsx drl.csv") => Some(Role::Table),
        "xls" | "xlsx" | "csv" => (!is_in(path, "events/")).then_some(Role::Sheet),
        _ => UNPLANNABLE.iter().find(|(endings, _)| ends_in(path, endings)).map(|&(_, what)| Role::Unplannable(what)),
    }
}

/// The files that configure Drools, Maven and Lombok, which count in any folder but that of the tests.
fn configuration(path: &str) -> Option<Role> {
    match file_name(path) {
        _ if is_in(path, "src/test/") => None,
        "kmodule.xml" => Some(Role::KModule),
        LOMBOK => Some(Role::Lombok),
        // One below `src/` is a template or a test.
        POM if !is_in(path, "src/") => Some(Role::Pom),
        name => (name == PROPERTIES || FORMER_PROPERTIES.contains(&name)).then_some(Role::Properties),
    }
}

/// Whether [`super::Project::read`] has any use for the file, so that callers need not load event files.
pub fn is_project_file(path: &str) -> bool {
    role(path).is_some()
}

pub fn may_hold_rules(path: &str) -> bool {
    rules(path).is_some()
}

/// Whether the planner reads it as text. Other files are carried byte for byte.
pub fn is_text(path: &str) -> bool {
    is_project_file(path) && !matches!(extension(path).as_str(), "jar" | "xls" | "xlsx" | "sxls")
}

/// Each with its closing `/`, from the nearest to the empty one.
pub fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..=at]).chain([""])
}

/// Where a relative path leads from a folder, with a closing `/`.
pub fn folder_at(from: &str, relative: &str) -> String {
    let mut parts: Vec<&str> = Vec::new();
    for part in from.split('/').chain(relative.split(['/', '\\'])).filter(|part| !matches!(*part, "" | ".")) {
        if part != ".." || parts.pop().is_none() {
            parts.push(part);
        }
    }
    parts.iter().flat_map(|part| [*part, "/"]).collect()
}

pub fn extension(path: &str) -> String {
    file_name(path).rsplit_once('.').map(|(_, extension)| extension.to_ascii_lowercase()).unwrap_or_default()
}

pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or_default()
}

/// The name that a file of events had before it was rotated and packed: `a.jsonl` for `a.jsonl.2.gz`.
pub fn current_name(path: &str) -> &str {
    let name = file_name(path);
    let name = if extension(name) == "gz" { &name[..name.len() - ".gz".len()] } else { name };
    let stem = name.trim_end_matches(|last: char| last.is_ascii_digit() || matches!(last, '.' | '-' | '_'));
    if stem.contains('.') && name[stem.len()..].starts_with(['.', '-', '_']) { stem } else { name }
}

/// Whether the name is that of a file of events. One in `.json` may be many other things.
pub fn is_sample(path: &str) -> bool {
    match extension(current_name(path)).as_str() {
        "json" => current_name(path) != file_name(path) || (is_in(path, "events/") && !is_ours(path)),
        other => matches!(other, "csv" | "tsv" | "jsonl" | "ndjson") && rules(path) != Some(Role::Table),
    }
}

/// Whether it has the name of one of the planner's own JSON files.
pub fn is_ours(path: &str) -> bool {
    [SETTINGS[0], SETTINGS[1], STATS, PLAN].contains(&file_name(path))
}

/// Whether it is what a system, an editor or a package manager leaves among the user's files.
pub fn is_hidden(path: &str) -> bool {
    let litter = ["__MACOSX", "Thumbs.db", "desktop.ini", "node_modules"];
    let is_litter = |part: &str| litter.iter().any(|name| name.eq_ignore_ascii_case(part));
    path.split('/').any(|part| part.starts_with('.') || part.starts_with("~$") || is_litter(part))
}

/// Whether its name alone says that it belongs to a project.
pub fn is_essential(path: &str) -> bool {
    matches!(extension(path).as_str(), "java" | "jar")
        || rules(path).is_some_and(|role| role != Role::Sheet)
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
