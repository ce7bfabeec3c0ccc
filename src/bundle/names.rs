//! Names that are safe as Storm ids and as paths, made from names that may hold anything.

use std::collections::BTreeSet;

use crate::plan::{Machine, Plan, Session};

const LONGEST_PART: usize = 100;

/// A core that has rules.
pub struct Bolt<'a> {
    /// Of the form `[A-Za-z][A-Za-z0-9_]*`.
    pub id: String,
    pub machine: &'a Machine,
    pub core: usize,
    pub sessions: &'a [Session],
}

pub fn bolts(plan: &Plan) -> Vec<Bolt<'_>> {
    // Storm keeps this name for the stream that every component has.
    let mut taken = BTreeSet::from(["default".to_owned()]);
    let mut bolts = Vec::new();
    for (number, machine) in (1..).zip(&plan.machines) {
        let plain = plain(&machine.name, "");
        let stem =
            if plain.starts_with(|first: char| first.is_ascii_alphabetic()) { plain } else { format!("m{number}") };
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
    let mut taken = BTreeSet::new();
    let plain_path = |path: &String| {
        let (stem, extension) = path.rsplit_once('.').unwrap_or((path, ""));
        let parts: Vec<String> = stem.split('/').map(|part| plain(part, "-.").trim_matches('.').to_owned()).collect();
        let parts: Vec<&str> = parts.iter().map(|part| if part.is_empty() { "_" } else { part }).collect();
        distinct(&mut taken, &parts.join("/"), &format!(".{}", extension.to_ascii_lowercase()))
    };
    paths.map(plain_path).collect()
}

/// Where Java wants a source: by its package, wherever the user kept it.
pub fn source_path(package: &str, path: &str) -> String {
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    package.split('.').filter(|part| !part.is_empty()).chain([name]).collect::<Vec<_>>().join("/")
}

fn plain(name: &str, also: &str) -> String {
    name.chars()
        .take(LONGEST_PART)
        .map(|c| if c.is_ascii_alphanumeric() || also.contains(c) { c } else { '_' })
        .collect()
}

fn distinct(taken: &mut BTreeSet<String>, stem: &str, suffix: &str) -> String {
    let (mut name, mut number) = (format!("{stem}{suffix}"), 1);
    while !taken.insert(name.to_ascii_lowercase()) {
        number += 1;
        name = format!("{stem}_{number}{suffix}");
    }
    name
}
