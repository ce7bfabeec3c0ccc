//! The page's size, how soon a plan follows an edit, and its longest task on a large project:
//! `./dev build && cargo bench --bench workbench -- SMALL LARGE`.
//!
//! Both are folders with a `rules.drl` of shorthand rules. Without them only the size is measured.

#[path = "../tests/page/drive/mod.rs"]
mod drive;

use std::fs;
use std::io::Write;
use std::path::Path;
use std::time::Duration;

use drive::{Page, Site};
use fantoccini::key::Key;
use flate2::Compression;
use flate2::write::GzEncoder;
use serde::de::DeserializeOwned;

const EDITS: usize = 11;

/// The files that the page fetches only once it has a plan.
const LATER: [&str; 4] = ["rest-", "runtime-", "offline.js", "licences.txt"];

/// Notes the files that have been asked for when the first graph appears.
const WATCH_LOAD: &str = "new MutationObserver((_, observer) => {
    if (!document.querySelector('#graph .machine')) return;
    window.shownAt = performance.now();
    observer.disconnect();
}).observe(document, {subtree: true, childList: true});";

/// After each key: the milliseconds until a plan of the new text is painted, and until it can be downloaded.
const WATCH_EDITS: &str = "addEventListener('keydown', ({timeStamp}) => {
    const times = window.times = [];
    const signs = ['#plan .panel.stale', '#plan .panel:not(.stale)', '#download-bundle:enabled'];
    const watch = () => {
        while (signs.length && document.querySelector(signs[0])) {
            signs.shift();
            times.push(performance.now() - timeStamp);
        }
        if (signs.length) requestAnimationFrame(watch);
    };
    requestAnimationFrame(watch);
}, true)";

/// Chromium reports the tasks of 50 ms and more.
const WATCH_TASKS: &str = "window.tasks = [];
    new PerformanceObserver(list => tasks.push(...list.getEntries().map(task => task.duration))).observe({type: 'longtask'})";

fn main() {
    println!("| Measure | Result | Target | |\n|---|--:|--:|---|");
    let mut is_met = sizes();
    if let [small, large] = &std::env::args().skip(1).filter(|one| one != "--bench").collect::<Vec<_>>()[..] {
        is_met &= edits(Path::new(small)) & tasks(Path::new(large));
    }
    assert!(is_met, "a target was missed");
}

fn row(measure: &str, result: f64, target: Option<f64>, unit: &str) -> bool {
    let is_met = target.is_none_or(|target| result <= target);
    let target = target.map(|target| format!("{target} {unit}")).unwrap_or_default();
    println!("| {measure} | {result:.0} {unit} | {target} | {} |", if is_met { "" } else { "missed" });
    is_met
}

fn read<T: DeserializeOwned>(page: &Page, expression: &str) -> T {
    serde_json::from_value(page.script(&format!("return {expression}"), &[])).unwrap()
}

fn kilobytes(names: impl IntoIterator<Item = String>) -> f64 {
    let compressed = |name: String| {
        let mut gzip = GzEncoder::new(Vec::new(), Compression::best());
        gzip.write_all(&fs::read(Site::folder().join(name)).unwrap()).unwrap();
        gzip.finish().unwrap().len()
    };
    names.into_iter().collect::<std::collections::BTreeSet<_>>().into_iter().map(compressed).sum::<usize>() as f64 / 1e3
}

fn sizes() -> bool {
    // What is not counted is withheld, so the plan below cannot have needed it.
    let is_later = |name: &str| LATER.iter().any(|start| name.starts_with(start));
    let page = Page::load(Site::serve(move |name, bytes| if is_later(name) { Vec::new() } else { bytes }), WATCH_LOAD);
    page.reaches("planned");
    page.wait_for(".cm-line");
    page.drop_files(&[Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/examples/fraud")]);
    page.shows("#projects", &["fraud"]);
    page.reaches("planned");
    let first = "performance.getEntriesByType('resource').filter(file => file.responseEnd <= shownAt)
        .map(file => file.name.split('/').pop()).concat('index.html')";
    let all = fs::read_dir(Site::folder()).unwrap().map(|file| file.unwrap().file_name().into_string().unwrap());
    let all: Vec<String> = all.collect();
    let for_a_plan = all.iter().filter(|name| !is_later(name)).cloned();
    row("To the first solved example, gzip", kilobytes(read::<Vec<String>>(&page, first)), Some(1000.0), "kB")
        & row("To a plan of the user's own rules, gzip", kilobytes(for_a_plan), Some(1500.0), "kB")
        & row("The whole site, gzip", kilobytes(all), None, "kB")
}

fn open(folder: &Path) -> (Page, String) {
    let (page, folder) = (Page::open(), folder.canonicalize().expect("the project is a folder"));
    let name = folder.file_name().unwrap().to_string_lossy().into_owned();
    page.drop_files(&[&folder]);
    page.shows("#projects", &[&name]);
    (page, name)
}

fn edits(folder: &Path) -> bool {
    let (page, name) = open(folder);
    // Each key then renames the last rule.
    let last = fs::read_to_string(folder.join("rules.drl")).unwrap().lines().last().unwrap().to_owned();
    let body = &last[last.find(" when ").expect("the last line is a shorthand rule")..];
    page.append("rules.drl", &format!("\nRule \"new\"{body}"));
    page.type_keys(&String::from(char::from(Key::Left)).repeat(body.chars().count() + 1));
    page.reaches("planned");
    page.script(WATCH_EDITS, &[]);
    let (mut shown, mut finished) = (Vec::new(), Vec::new());
    for _ in 0..EDITS {
        page.type_keys("x");
        // Looking at the page would take time from it.
        std::thread::sleep(Duration::from_secs(2));
        page.reaches("planned");
        let [_, first, last]: [f64; 3] = read(&page, "times");
        shown.push(first);
        finished.push(last);
    }
    [&mut shown, &mut finished].into_iter().for_each(|times| times.sort_by(f64::total_cmp));
    row(&format!("{name}: from a key to a new plan, median"), shown[EDITS / 2], Some(300.0), "ms")
        & row(&format!("{name}: the same, slowest of {EDITS}"), shown[EDITS - 1], Some(300.0), "ms")
        & row(&format!("{name}: to the search's end, median"), finished[EDITS / 2], None, "ms")
}

fn tasks(folder: &Path) -> bool {
    let (page, name) = open(folder);
    let planned = || page.wait_for("#download-bundle:enabled");
    planned();
    page.script(WATCH_TASKS, &[]);
    let longest = |doing: &str| {
        std::thread::sleep(Duration::from_secs(1));
        let longest = read::<Vec<f64>>(&page, "tasks.splice(0)").into_iter().fold(0.0, f64::max);
        row(&format!("{name}: longest task while {doing} (0 is under 50)"), longest, Some(100.0), "ms")
    };

    page.append("rules.drl", "\n");
    for key in "// A comment, typed at a person's pace.".chars() {
        page.type_keys(&key.to_string());
        std::thread::sleep(Duration::from_millis(120));
    }
    planned();
    let is_typing_met = longest("typing, and planning after it");

    for (view, selector) in [("files", "#graph .machine"), ("streams", "#graph .stream"), ("rules", "#rules .rule")] {
        page.show(view);
        page.wait_for(selector);
        for index in [0, 7, 13] {
            let before = page.text("#inspector h2");
            let mark = "document.querySelector('[data-next]')?.removeAttribute('data-next');
                document.querySelectorAll(arguments[0])[arguments[1]].setAttribute('data-next', '')";
            page.script(mark, &[selector.into(), index.into()]);
            page.focus("[data-next]");
            page.chord(&[Key::Enter.into()]);
            page.until("the selection", || (page.text("#inspector h2") != before).then_some(()));
        }
    }
    let is_selecting_met = longest("selecting");

    page.show("files");
    for rule in ["Rule 19999", "Rule 7", "Rule 10432"] {
        page.focus("#search");
        for key in rule.chars() {
            page.type_keys(&key.to_string());
            page.wait_for("#hits li");
        }
        page.chord(&[Key::Enter.into()]);
        page.shows("#inspector h2", &[rule]);
    }
    is_typing_met & is_selecting_met & longest("searching")
}
