//! Names that are safe as Storm ids and as paths, made from names that may hold anything.

use std::collections::{BTreeMap, BTreeSet};

use crate::plan::{Machine, Plan, Session};
use crate::portable::{self, no_device};
use crate::project::file_name;

const LONGEST_PART: usize = 100;

/// Names in lower case, each with the last number that was tried for a namesake.
type Taken = BTreeMap<String, usize>;

/// A core that has rules.
pub struct Bolt<'a> {
    /// Of the form `[A-Za-z][A-Za-z0-9_]*`.
    pub id: String,
    pub machine: &'a Machine,
    pub core: usize,
    pub sessions: &'a [Session],
}

/// Those that any of these sessions reads.
pub fn streams(sessions: &[Session]) -> BTreeSet<&String> {
    sessions.iter().flat_map(|session| &session.streams).collect()
}

pub fn bolts(plan: &Plan) -> Vec<Bolt<'_>> {
    // Storm keeps this name for the stream that every component has.
    let mut taken = Taken::from([("default".to_owned(), 1)]);
    let mut bolts = Vec::new();
    for (number, machine) in (1..).zip(&plan.machines) {
        let plain = plain(&machine.name, "");
        let stem = if plain.starts_with(|first: char| first.is_ascii_alphabetic()) {
            no_device(plain)
        } else {
            format!("m{number}")
        };
        for sessions in machine.sessions.chunk_by(|a, b| a.core == b.core) {
            let core = sessions[0].core;
            let wanted = if machine.sessions.len() > sessions.len() { format!("{stem}_{core}") } else { stem.clone() };
            bolts.push(Bolt { id: distinct(&mut taken, &wanted, ""), machine, core, sessions });
        }
    }
    bolts
}

/// Relative paths in plain ASCII that differ even where letter case does not count.
pub fn plain_paths<'a>(paths: impl Iterator<Item = &'a String>) -> Vec<String> {
    let mut taken = Taken::new();
    let plain_path = |path: &String| {
        let (stem, extension) = path.rsplit_once('.').unwrap_or((path, ""));
        let parts: Vec<String> =
            stem.split('/').map(|part| no_device(plain(part, "-.").trim_matches('.').to_owned())).collect();
        let parts: Vec<&str> = parts.iter().map(|part| if part.is_empty() { "_" } else { part }).collect();
        distinct(&mut taken, &parts.join("/"), &format!(".{}", extension.to_ascii_lowercase()))
    };
    paths.map(plain_path).collect()
}

/// Names that suit both a folder and a Maven artifact.
pub fn modules<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut taken = Taken::new();
    names.map(|name| distinct(&mut taken, &format!("of-{}", plain(name, "-")), "")).collect()
}

/// The user's own paths, changed only where some system could not hold them, or would take two for one.
pub fn portable_paths(paths: &[String]) -> Vec<String> {
    let mut taken = Taken::new();
    let portable_path = |path: &String| {
        let path = portable::path(path);
        let (stem, extension) = path.split_at(path.rfind('.').unwrap_or(path.len()));
        distinct(&mut taken, stem, extension)
    };
    paths.iter().map(portable_path).collect()
}

/// Where Java wants sources, each a package with a path: by the package, wherever the user kept them. A file must keep
/// the name of its class, so a namesake gets a folder of its own.
pub fn source_paths<'a>(sources: impl Iterator<Item = (&'a str, &'a str)>) -> Vec<String> {
    let mut taken = Taken::new();
    let source_path = |(package, path): (&str, &str)| {
        let folders = package.split('.').filter(|part| !part.is_empty()).map(portable::path);
        let name = file_name(path);
        let name = portable::name(name.rsplit_once('.').map_or(name, |(class, _)| class));
        let path = distinct(&mut taken, &folders.collect::<Vec<_>>().join("/"), &format!("/{name}.java"));
        path.trim_start_matches('/').to_owned()
    };
    sources.map(source_path).collect()
}

fn plain(name: &str, also: &str) -> String {
    name.chars()
        .take(LONGEST_PART)
        .map(|c| if c.is_ascii_alphanumeric() || also.contains(c) { c } else { '_' })
        .collect()
}

fn distinct(taken: &mut Taken, stem: &str, suffix: &str) -> String {
    let mut name = format!("{stem}{suffix}");
    let wanted = name.to_lowercase();
    while taken.contains_key(&name.to_lowercase()) {
        let number = taken.entry(wanted.clone()).or_default();
        *number += 1;
        name = format!("{stem}_{number}{suffix}");
    }
    taken.insert(name.to_lowercase(), 1);
    name
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_fit_every_system() {
        let paths =
            ["règles/Ä.drl", "règles/ä.drl", r"a\..\..\b.drl", "c:/x./con.drl", "/AUX/../é?.drl"].map(String::from);
        assert_eq!(
            portable_paths(&paths),
            ["règles/Ä.drl", "règles/ä_2.drl", "a_.._.._b.drl", "c_/x._/con_.drl", "_/AUX_/.._/é_.drl"]
        );
        assert_eq!(
            plain_paths(paths.iter()),
            ["r_gles/_.drl", "r_gles/__2.drl", "a_.._.._b.drl", "c_/x/con_.drl", "_/AUX_/_/__.drl"]
        );
        let sources =
            [("p.aux", "java/A.JAVA"), ("p.aux", "java/old/a.java"), ("", "java/B.java"), ("", "java/x/B.java")];
        assert_eq!(source_paths(sources.into_iter()), ["p/aux_/A.java", "p/aux__2/a.java", "B.java", "_2/B.java"]);
    }
}
