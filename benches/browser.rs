//! Times the same search in Chromium and natively: `./dev build && cargo bench --bench browser [-- PROJECT...]`.
//!
//! A `PROJECT` is a folder of `rules.drl`, `data.json` and `cluster.json`; the default is the example `synthetic`.

#[path = "../tests/page/drive/mod.rs"]
mod drive;

use std::fs;
use std::path::Path;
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
    let read = |folder: &String| -> Files {
        FILES.map(|name| (name.to_owned(), fs::read(Path::new(folder).join(name)).expect(name))).into()
    };
    let folders = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let mut projects: Vec<_> = folders.map(|folder| (read(&folder), folder)).collect();
    if projects.is_empty() {
        projects.push((examples::project("synthetic").unwrap(), "synthetic".to_owned()));
    }
    println!("| Project | Model | Native | Chromium | Ratio |\n|---|---|--:|--:|--:|");
    for (files, name) in projects {
        let page = Page::open();
        page.choose("#example", "empty project");
        FILES.iter().for_each(|name| page.paste(name, &String::from_utf8_lossy(&files[*name])));
        for &model in Model::ALL {
            let (native, browser) = measure(&page, &files, model);
            println!("| {name} | {model} | {native:.2} s | {browser:.2} s | {:.2} |", browser / native);
        }
    }
}

/// The fewest seconds natively and in the page. They take turns, so that both meet the same conditions.
fn measure(page: &Page, files: &Files, model: Model) -> (f64, f64) {
    let project = Project::read(files);
    let analysis = Analysis::of(&project);
    let problem = plan::problem(&project, &analysis, None, &mut Vec::new()).expect("the project has no errors");
    page.choose("#model", model.name());
    let (mut native, mut browser) = (f64::INFINITY, f64::INFINITY);
    for _ in 0..RUNS {
        // Any edit plans again, even one that changes nothing.
        page.paste("cluster.json", &String::from_utf8_lossy(&files["cluster.json"]));
        page.reaches("planned");
        browser =
            browser.min(page.attributes("[data-strategy=search] [data-seconds]", "data-seconds")[0].parse().unwrap());

        let (start, options) = (Instant::now(), Options { model, ..Options::default() });
        let allocation = allocate::allocate(&problem, &options).expect("the project has a plan");
        native = native.min(start.elapsed().as_secs_f64());
        let here = plan::Plan::found(&analysis, &problem, &options, &allocation).to_json();
        assert!(fs::read_to_string(page.download("#download-json", "plan.json")).unwrap() == here, "the plans differ");
    }
    (native, browser)
}
