//! The manual's links lead somewhere, and it has every code of a message.

use std::collections::BTreeSet;
use std::path::Path;

use crate::common::repository;
use crate::{between, files, read};

fn pages() -> Vec<String> {
    files("docs").into_iter().filter(|path| path.ends_with(".md")).collect()
}

/// As GitHub makes them of the headings.
fn anchors(text: &str) -> Vec<String> {
    let anchor = |heading: &str| {
        let kept = heading.chars().filter(|&letter| letter.is_alphanumeric() || " -_".contains(letter));
        kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
    };
    text.lines().filter(|line| line.starts_with('#')).map(anchor).collect()
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let (mut links, mut broken) = (0, Vec::new());
    for page in pages().into_iter().chain(["README.md", "CHANGELOG.md", "fuzz/README.md"].map(String::from)) {
        for link in between(&read(&page), "](", ')').filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').map_or((link, None), |(file, anchor)| (file, Some(anchor)));
            let target = if file.is_empty() { page.clone().into() } else { Path::new(&page).with_file_name(file) };
            let has = |anchor: &str| anchors(&read(target.to_str().unwrap())).iter().any(|each| each == anchor);
            links += 1;
            if !repository("").join(&target).exists() || !anchor.is_none_or(has) {
                broken.push(format!("{page}: {link}"));
            }
        }
    }
    assert!(links > 100 && broken.is_empty(), "of {links} links, these are broken: {broken:#?}");
}

#[test]
fn the_index_lists_every_other_page() {
    let index = read("docs/README.md").replace("](", "](docs/");
    let unlisted: Vec<_> = pages().into_iter().filter(|page| !index.contains(&format!("]({page})"))).collect();
    assert_eq!(unlisted, ["docs/README.md"]);
}

/// The codes that are written out as the first argument after one of `calls`, in the files of a folder.
fn codes(folder: &str, calls: &[&str]) -> BTreeSet<String> {
    let mut found = BTreeSet::new();
    for path in files(folder) {
        let dense: String = read(&path).split(['\n', '\t']).map(str::trim).collect::<String>().replace(", ", ",");
        for call in calls {
            let start = format!("{call}\"");
            let is_code = |text: &&str| text.chars().all(|letter| matches!(letter, 'a'..='z' | '0'..='9' | '-'));
            found
                .extend(between(&dense, &start, '"').filter(is_code).filter(|text| !text.is_empty()).map(String::from));
        }
    }
    found
}

#[test]
fn the_page_of_diagnostics_has_every_code() {
    let planner = codes("src", &["error(", "warning(", "note(", "warn("]);
    let calls = ["RunFailure(", "message(\"error\",", "message(\"warning\",", "message(severity,", "warn("];
    let module = |name| codes(&format!("assets/runtime/{name}/src/main"), &calls);
    let runtime: BTreeSet<_> = ["core", "storm", "flink"].into_iter().flat_map(module).collect();
    assert!(planner.len() > 40 && runtime.len() > 30, "the codes were not found: {planner:?} {runtime:?}");
    let page = read("docs/reference/diagnostics.md");
    let first_cells: String = page.lines().filter_map(|line| line.split('|').nth(1)).collect();
    let missing: Vec<_> = planner.union(&runtime).filter(|code| !first_cells.contains(&format!("`{code}`"))).collect();
    assert!(missing.is_empty(), "docs/reference/diagnostics.md lacks {missing:?}");
}
