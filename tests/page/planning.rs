//! The worker's results against the command line's, and its ways of stopping.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cep_planner::examples;
use cep_planner::plan::{figure, percent};
use serde_json::Value;

use crate::common::Project;
use crate::drive::{Page, Site};
use crate::{machine, names, sorted};

#[track_caller]
fn assert_same_plan(page: &Page, project: &Project, flags: &[&str]) {
    page.reaches("planned");
    let expected = project.run("plan", &[&["--json", "--svg", "plan.svg"], flags].concat()).succeeds().stdout;
    let saved = |button, name| fs::read_to_string(page.download(button, name)).unwrap();
    assert!(saved("#download-json", "plan.json") == expected, "the plans differ with {flags:?}");
    assert!(saved("#download-svg", "plan.svg") == fs::read_to_string(project.beside("plan.svg")).unwrap());
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_browsers_plan_is_the_command_lines_for_every_example() {
    let page = Page::open();
    let largest_seed = u64::MAX.to_string();
    for (strategy, model, objective, seed) in [
        ("search", "engine", "peak", "1"),
        ("search", "paper", "total", &largest_seed),
        ("greedy", "paper", "peak", "7"),
    ] {
        let choices = [("strategy", strategy), ("model", model), ("objective", objective), ("effort", "quick")];
        choices.iter().for_each(|(name, value)| page.choose(&format!("#{name}"), value));
        page.set_seed(seed);
        let flags =
            format!("--strategy {strategy} --model {model} --objective {objective} --effort quick --seed {seed}");
        for example in examples::names() {
            page.choose("#example", example);
            assert_same_plan(&page, &Project::example(example), &flags.split(' ').collect::<Vec<_>>());
        }
    }
}

#[test]
fn the_first_view_shows_what_plan_compare_and_size_print() {
    let page = Page::open();
    assert_eq!(page.value("#example"), "vehicles");
    let project = Project::example("vehicles");
    assert_same_plan(&page, &project, &[]);

    let figures = &project.plan(&[])["figures"];
    assert_eq!(page.text("#replication .value"), figure(number(&figures["replication"])));
    assert_eq!(page.text("#gap .value") == "Optimal", figures["optimal"]);
    assert!(figures["optimal"] == true || page.text("#gap").contains(&percent(number(&figures["bound"]))));

    page.click("#baseline");
    page.click(&machine(1));
    let baseline = project.plan(&["--strategy", "round-robin"]);
    assert_eq!(sorted(page.texts("#rules .rule")), names(&baseline["machines"][1]["rules"]));
    assert!(page.text("#graph .summary").contains(&figure(number(&baseline["figures"]["replication"]))));

    let comparison = project.run("compare", &["--json"]).succeeds().json();
    let rows = comparison["strategies"].as_array().unwrap();
    assert_eq!(page.texts("#strategies tbody th").len(), rows.len());
    for row in rows {
        let cells = page.texts(&format!("[data-strategy={}] td", row["strategy"]));
        let [peak, eq1, replication] = ["peak", "eq1", "replication"].map(|key| number(&row["figures"][key]));
        assert_eq!(cells[..3], [percent(peak), figure(eq1), figure(replication)]);
    }

    let size = project.run("size", &["--json"]).succeeds().json();
    let said = ["verdict", "limit"].map(|key| size[key].as_str().unwrap().replace('`', ""));
    assert_eq!(page.texts("#capacity .conclusion p")[..2], said);
    let peaks: Vec<_> = size["rows"].as_array().unwrap().iter().map(|row| percent(number(&row["peak"]))).collect();
    assert_eq!(page.texts("#capacity td"), peaks);

    page.click("#new-seed");
    assert_same_plan(&page, &project, &["--seed", &page.value("#seed")]);
}

#[test]
fn cancel_ends_a_search_with_the_best_plan_so_far() {
    let (page, project) = (Page::open(), Project::example("synthetic"));
    page.choose("#example", "synthetic");
    page.choose("#model", "paper");
    page.reaches("planned");
    // The page itself clicks, as soon as it shows a plan of the new search, so that a slow test cannot come too late.
    let click_when_shown = "new MutationObserver((_, observer) => {
            if (!document.querySelector('#plan:has([data-state=planning] progress) #result:not(.stale)')) return;
            window.couldDownload = !document.querySelector('#download-bundle').disabled;
            observer.disconnect();
            document.querySelector('#cancel').click();
        }).observe(document.body, {subtree: true, childList: true, attributes: true})";
    page.script(click_when_shown, &[]);
    page.choose("#effort", "thorough");
    page.reaches("cancelled");
    assert_eq!(page.script("return couldDownload", &[]), false);

    // The command line accepts only a plan that places every rule once.
    let plan = page.download("#download-json", "plan.json");
    project.run("bundle", &["--plan", plan.to_str().unwrap(), "--out", "bundle"]).succeeds();

    page.choose("#effort", "quick");
    assert_same_plan(&page, &project, &["--model", "paper", "--effort", "quick"]);
}

#[test]
fn limits_that_nothing_keeps_are_named() {
    let page = Page::open();
    let cluster = r#"{"machines": [{"name": "tiny", "memory_mb": 64}],
        "handlers": [{"name": "hungry", "rules": ["Bus speeding"], "memory_mb": 900}]}"#;
    page.paste("cluster.json", cluster);
    page.reaches("refused");
    assert!(page.text("#messages [data-code=infeasible]").contains("tiny"));
    page.choose("#strategy", "greedy");
    page.reaches("planned");
    assert!(page.text("#plan .broken").contains("tiny"));
    assert_eq!(page.texts("[data-strategy=greedy] td")[4], "1");
}

#[test]
fn a_worker_of_another_build_is_refused_until_the_right_one_is_served() {
    let is_old = Arc::new(AtomicBool::new(true));
    let serves_old = is_old.clone();
    let page = Page::load(Site::serve(move |name, mut bytes| {
        if name == "worker_bg.wasm" && serves_old.load(Ordering::SeqCst) {
            let is_greeting = |text: &[u8]| text.starts_with(b"ready ") && text[6..].iter().all(u8::is_ascii_hexdigit);
            let at = bytes.windows(22).position(is_greeting).expect("the worker holds its build id");
            bytes[at + 6] = b'x';
        }
        bytes
    }));
    page.reaches("failed");
    assert!(page.text("#status").contains("another version"));
    is_old.store(false, Ordering::SeqCst);
    page.click("#again");
    page.reaches("planned");
}
