//! The manual has every diagnostic code.

use std::collections::BTreeSet;
use std::fs;

use crate::common::repository;

/// The texts that are given first to a function called `error`, `warning` or `note`.
fn codes(source: &str) -> impl Iterator<Item = String> {
    let calls = ["error(", "warning(", "note("].into_iter().flat_map(|call| source.split(call).skip(1));
    let texts = calls.filter_map(|rest| Some(rest.trim_start().strip_prefix('"')?.split_once("\",")?.0));
    texts
        .filter(|text| !text.is_empty() && text.chars().all(|c| matches!(c, 'a'..='z' | '0'..='9' | '-')))
        .map(str::to_owned)
}

#[test]
fn every_diagnostic_code_is_in_the_manual() {
    let paths = walkdir::WalkDir::new(repository("src")).into_iter().map(|entry| entry.unwrap().into_path());
    let sources = paths.filter(|path| path.extension().is_some_and(|ending| ending == "rs"));
    let mut used: BTreeSet<String> = BTreeSet::new();
    sources.for_each(|path| used.extend(codes(&fs::read_to_string(path).unwrap())));
    assert!(
        ["too-large", "false-absence", "sample"].iter().all(|code| used.contains(*code)),
        "codes are missed: {used:?}"
    );
    let manual = fs::read_to_string(repository("docs/diagnostics.md")).unwrap();
    let listed: String = manual.lines().filter_map(|row| row.strip_prefix('|')?.split('|').next()).collect();
    used.retain(|code| !listed.contains(&format!("`{code}`")));
    assert!(used.is_empty(), "docs/diagnostics.md has no row for {used:?}");
}
