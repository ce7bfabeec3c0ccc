//! The Java sources that the user has edited or added in a bundle, which belong to the project that it carries.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use super::{Files, decode};
use crate::drl::words;

/// The folder of a bundle's sources: the user's classes, and the two that are generated.
pub const COMPILED: &str = "app/src/main/java";

/// Lists those sources by their paths in that folder.
pub const SOURCES: &str = "contents/sources.json";

const SERVICES: &str = "cepplanner/app/Services.java";

/// A source as the planner wrote it.
#[derive(Serialize, Deserialize)]
pub struct Written {
    /// Its path in the carried project; absent if it is generated.
    from: Option<String>,
    checksum: String,
}

impl Written {
    pub fn new(from: Option<String>, bytes: &[u8]) -> Self {
        Self { from, checksum: checksum(bytes) }
    }
}

/// Other line ends are no edit.
fn checksum(bytes: &[u8]) -> String {
    format!("{:016x}", xxh3_64(decode(bytes, None).text.as_bytes()))
}

/// Puts the edits into the carried `files`, and gives their paths in the bundle. The error is a sentence for the user.
pub(super) fn take(
    files: &mut Files,
    bundled: &[&str],
    read: &mut dyn FnMut(&str) -> Result<Vec<u8>, String>,
) -> Result<Vec<String>, String> {
    if !bundled.contains(&SOURCES) {
        return take_unlisted(files, bundled, read);
    }
    let written: BTreeMap<String, Written> =
        serde_json::from_slice(&read(SOURCES)?).map_err(|error| format!("{SOURCES} is wrong: {error}"))?;
    // What an earlier bundle has left in the folder is not the user's.
    let mut listed = BTreeSet::new();
    for list in bundled.iter().filter(|path| path.starts_with("contents/") && path.ends_with(".txt")) {
        listed.extend(decode(&read(list)?, None).text.lines().map(str::to_owned));
    }
    let (mut edited, root) = (Vec::new(), source_root(files));
    for &path in bundled.iter().filter(|path| path.ends_with(".java")) {
        let Some(name) = path.strip_prefix(COMPILED).and_then(|name| name.strip_prefix('/')) else { continue };
        let (first, bytes) = (written.get(name), read(path)?);
        let place = match first {
            Some(first) if first.checksum == checksum(&bytes) => continue,
            Some(Written { from: Some(from), .. }) => from.clone(),
            _ if name == SERVICES || !listed.contains(path) => format!("{root}{name}"),
            _ => continue,
        };
        match files.get(&place).map(|carried| checksum(carried)) {
            Some(carried) if carried == checksum(&bytes) => continue,
            Some(carried) if first.is_none_or(|first| first.checksum != carried) => {
                return Err(format!("{path} and project/{place} have both been edited; make them the same"));
            }
            _ => files.insert(place, bytes),
        };
        edited.push(path.to_owned());
    }
    Ok(edited)
}

/// A bundle of the first release has no checksums, but a `Services` that was generated gives only nulls.
fn take_unlisted(
    files: &mut Files,
    bundled: &[&str],
    read: &mut dyn FnMut(&str) -> Result<Vec<u8>, String>,
) -> Result<Vec<String>, String> {
    let Some(&path) = bundled.iter().find(|path| path.ends_with(&format!("src/main/java/{SERVICES}"))) else {
        return Ok(Vec::new());
    };
    let bytes = read(path)?;
    let text = decode(&bytes, None).text;
    let code: Vec<&str> = words(&text).collect();
    let gives = |pair: &[&str]| matches!(pair[0], "->" | "return") && !matches!(pair[1], "null" | "switch");
    if !code.windows(2).any(gives) && !code.contains(&"opened") || files.keys().any(|own| own.ends_with(SERVICES)) {
        return Ok(Vec::new());
    }
    files.insert(format!("{}{SERVICES}", source_root(files)), bytes);
    Ok(vec![path.to_owned()])
}

/// Beside a `java/` folder, the sources of a checkout without a pom would no longer be read.
fn source_root(files: &Files) -> String {
    let of_checkout =
        files.keys().find_map(|path| Some(&path[..path.find("src/main/java/")? + "src/main/java/".len()]));
    let has_poms = files.keys().any(|path| path.ends_with("pom.xml"));
    of_checkout.filter(|_| !has_poms).unwrap_or("java/").to_owned()
}
