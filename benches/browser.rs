//! Times the same search in Chromium and natively: `./dev build && cargo bench --bench browser [-- PROJECT...]`.
//!
//! A `PROJECT` is a folder of `rules.drl`, `data.json` and `cluster.json`.

#[path = "../tests/page/drive/mod.rs"]
mod drive;

use std::fs;
use std::path::PathBuf;
use std::time::Instant;

use cep_planner::allocate::{self, Model, Options};
use cep_planner::analyse::Analysis;
use cep_planner::project::{Files, Project};
use cep_planner::{examples, plan};
use drive::Page;

const FILES: [&str; 3] = ["rules.drl", "data.json", "cluster.json"];
/// The fastest run is the one that other programs disturbed least.
const RUNS: usize = 5;

fn main() {
    let folders: Vec<PathBuf> = std::env::args().skip(1).filter(|one| one != "--bench").map(Into::into).collect();
    println!("| Project | Model | Native | Chromium | Ratio |\n|---|---|--:|--:|--:|");
    if folders.is_empty() {
        let page = Page::open();
        page.open_example("synthetic");
        report(&page, "synthetic", &examples::project("synthetic").unwrap());
    }
    for folder in folders {
        let (page, folder) = (Page::open(), folder.canonicalize().expect("the project is a folder"));
        page.drop_files(&[&folder]);
        let files = FILES.map(|name| (name.to_owned(), fs::read(folder.join(name)).expect(name))).into();
        report(&page, &folder.file_name().unwrap().to_string_lossy(), &files);
    }
}

fn report(page: &Page, name: &str, files: &Files) {
    page.shows("#projects", &[name]);
    for &model in Model::ALL {
        let (native, browser) = measure(page, files, model);
        println!("| {name} | {model} | {native:.2} s | {browser:.2} s | {:.2} |", browser / native);
    }
}

/// The fewest seconds natively and in the page. They take turns, so that both meet the same conditions.
fn measure(page: &Page, files: &Files, model: Model) -> (f64, f64) {
    let project = Project::read(files);
    let analysis = Analysis::of(&project);
    let problem = plan::problem(&project, &analysis, None, &mut Vec::new()).expect("the project has no errors");
    page.set("model", model.name());
    let (mut native, mut browser) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..RUNS {
        // Any edit plans again.
        page.append("cluster.json", " ");
        let there = page.plan_text();
        page.reaches("planned");
        page.show("strategies");
        browser =
            browser.min(page.attributes("[data-strategy=search] [data-seconds]", "data-seconds")[0].parse().unwrap());
        page.show("graph");

        let (start, options) = (Instant::now(), Options { model, ..Options::default() });
        let allocation = allocate::allocate(&problem, &options).expect("the project has a plan");
        native = native.min(start.elapsed().as_secs_f64());
        assert!(there == plan::Plan::found(&analysis, &problem, &options, &allocation).to_json(), "the plans differ");
    }
    (native, browser)
}
