//! The worker's results against the command line's, and its ways of stopping.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use cep_planner::examples;
use cep_planner::plan::{figure, percent, roughly};
use serde_json::Value;

use crate::common::{Project, list, repository};
use crate::drive::{LIGHT, Page, Site};

#[track_caller]
fn assert_same_plan(page: &Page, project: &Project, flags: &[&str]) {
    let expected = project.run("plan", &[&["--json", "--svg", "plan.svg"], flags].concat()).succeeds().stdout;
    assert!(page.plan_text() == expected, "the plans differ with {flags:?}");
    assert!(
        fs::read(page.download("#download-svg", "plan.svg")).unwrap() == fs::read(project.beside("plan.svg")).unwrap()
    );
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_browsers_plan_is_the_command_lines_for_every_example() {
    let page = Page::open();
    let largest_seed = u64::MAX.to_string();
    for example in examples::names() {
        let project = Project::example(example);
        page.open_example(example);
        page.wait_until_saved();
        page.until(example, || page.text("#projects").starts_with(example).then_some(()));
        page.set("effort", "quick");
        let all = [
            ["search", "engine", "peak", "1"],
            ["search", "paper", "total", &largest_seed],
            ["greedy", "paper", "peak", "7"],
        ];
        for choices in all.into_iter().take(if example == "synthetic" { all.len() } else { 1 }) {
            let mut flags = vec!["--effort", "quick"];
            for (flag, value) in ["--strategy", "--model", "--objective", "--seed"].into_iter().zip(choices) {
                page.set(&flag[2..], value);
                flags.extend([flag, value]);
            }
            assert_same_plan(&page, &project, &flags);
        }
    }
}

#[test]
fn the_views_show_what_plan_compare_and_size_print() {
    let (page, project) = (Page::example("vehicles"), Project::example("vehicles"));
    assert_same_plan(&page, &project, &[]);
    let plan = project.plan(&[]);
    let figures = &plan["figures"];
    assert_eq!(page.text("#replication .value"), figure(number(&figures["replication"])));
    assert_eq!(page.text("#gap .value") == "Optimal", figures["optimal"]);

    page.click("#baseline");
    let baseline = figure(number(&project.plan(&["--strategy", "round-robin"])["figures"]["eq1"]));
    page.until("round-robin's graph", || page.text("#graph .summary").ends_with(&baseline).then_some(()));
    page.click(&crate::machine("m3"));
    let theirs = project.plan(&["--strategy", "round-robin"])["machines"][2]["rules"].clone();
    assert!(theirs != plan["machines"][2]["rules"]);
    page.wait_for("#of-baseline");
    assert_eq!(crate::sorted(page.texts("#handlers .rule")), crate::names(&theirs));
    page.click("#inspector .close");
    page.download("#download-svg", "vehicles-round-robin.svg");
    page.click("#proposed");

    page.show("strategies");
    let comparison = project.run("compare", &["--json"]).succeeds().json();
    let rows = list(&comparison["strategies"]);
    assert_eq!(page.texts("#strategies tbody th").len(), rows.len());
    for row in rows {
        let cells = page.texts(&format!("[data-strategy={}] td", row["strategy"]));
        let [peak, eq1, replication] = ["peak", "eq1", "replication"].map(|key| number(&row["figures"][key]));
        assert_eq!(cells[..3], [percent(peak), figure(eq1), figure(replication)]);
    }

    page.show("load");
    let loads: Vec<_> = list(&plan["machines"]).iter().map(|one| percent(number(&one["load"]))).collect();
    assert_eq!(page.texts("#loads strong"), loads);
    let size = project.run("size", &["--json"]).succeeds().json();
    let said = ["verdict", "limit"].map(|key| size[key].as_str().unwrap().replace('`', ""));
    assert_eq!(page.texts("#capacity > p")[..2], said);
    assert!(size["fewest"] == 1 && page.text("#conclusion h2").starts_with("One machine"));
    let peaks: Vec<_> = list(&size["rows"]).iter().map(|row| percent(number(&row["peak"]))).collect();
    assert_eq!(page.texts("#capacity td"), peaks);
    assert_eq!(page.texts("#capacity circle").len(), peaks.len());

    page.click("#show-settings");
    page.click("#new-seed");
    assert_same_plan(&page, &project, &["--seed", &page.value("#seed input")]);
}

#[test]
fn the_first_screen_answers_as_the_command_line_does_and_never_with_an_earlier_figure() {
    let (page, project) = (Page::open(), Project::example("gateway"));
    page.wear(LIGHT);
    page.reaches("planned");
    let (said, size) = (project.run("plan", &[]).succeeds().stdout, project.run("size", &["--json"]).succeeds().json());
    let lines: Vec<&str> = said.lines().collect();
    assert_eq!(page.texts("#conclusion :is(h2, #limit, #next)"), [lines[0], lines[2], lines[3]]);
    let [one, all, fewest] = &page.texts(".answer .value")[..] else { panic!("there are three figures") };
    assert_eq!(lines[1], format!("One machine sustains about {one} events a second, and this plan about {all}."));
    assert_eq!(*one, roughly(number(&size["rows"][0]["events_per_second"])));
    assert!(size["fewest"] != 1 && *fewest == format!("{} machines", size["fewest"]));
    assert!(page.has("#problems .good") && !page.has("#more, #assumptions, .notice"));
    page.show("load");
    assert_eq!(page.text("#own-limit"), lines[2]);
    assert!(!page.text("#capacity").contains("The limit is"));

    let cancel_the_sizing = "new MutationObserver((_, observer) => {
            if (!document.querySelector('[data-state=sizing] #cancel')) return;
            window.meanwhile = document.querySelector('#fewest .value').textContent;
            observer.disconnect();
            document.querySelector('#cancel').click();
        }).observe(document.body, {subtree: true, childList: true, attributes: true})";
    page.script(cancel_the_sizing, &[]);
    page.click("[data-factor='10']");
    page.reaches("planned");
    assert!(page.text("#conclusion h2").ends_with("would not keep up."));
    assert_eq!((page.script("return meanwhile", &[]), page.text("#fewest .value")), ("…".into(), "–".into()));
}

#[test]
fn fleet_shows_its_filters_and_shards_and_can_do_without_shards() {
    let (page, project) = (Page::open(), Project::example("fleet"));
    page.open_example("fleet");
    page.shows("#projects", &["fleet"]);
    page.set("effort", "quick");
    let plan = page.plan();
    let edges = list(&plan["edges"]).iter().filter(|edge| edge["filter"].is_string());
    let shown = |edge: &Value| {
        let ends = format!("[data-stream={}][data-machine={}]", edge["stream"], edge["machine"]);
        assert!(page.text(&format!("#graph .edge{ends}")).ends_with(edge["filter"].as_str().unwrap()), "{edge}");
    };
    assert!(edges.map(shown).count() > 0);
    let sharded = || page.texts("#graph .machine .detail").iter().filter(|note| note.contains("shard ")).count();
    let has_shard = |machine: &&Value| list(&machine["sessions"]).iter().any(|one| one["shard"].is_object());
    let machines: Vec<_> = list(&plan["machines"]).iter().filter(has_shard).collect();
    assert!(machines.len() > 1 && sharded() == machines.len());
    page.click("#show-settings");
    page.click(&crate::machine(machines[0]["name"].as_str().unwrap()));
    assert!(page.text("#own-shards").contains(" by vehicle") && page.has("#filters code"));
    page.wear(LIGHT);
    assert_eq!(page.inspect(LIGHT, "fleet"), [""; 0]);

    page.set("shards", "never");
    assert_same_plan(&page, &project, &["--effort", "quick", "--no-shards"]);
    assert_eq!(sharded(), 0);
}

#[test]
fn cancel_ends_a_search_with_the_best_plan_so_far() {
    let (page, project) = (Page::open(), Project::example("synthetic"));
    page.open_example("synthetic");
    page.shows("#projects", &["synthetic"]);
    page.set("model", "paper");
    page.reaches("planned");
    // The page itself clicks, as soon as it shows a plan of the new search, so that a slow test cannot come too late.
    let click_when_shown = "new MutationObserver((_, observer) => {
            if (!document.querySelector('main:has([data-state=planning] progress) #plan .panel:not(.stale)')) return;
            window.couldDownload = !document.querySelector('#download-bundle').disabled;
            observer.disconnect();
            document.querySelector('#cancel').click();
        }).observe(document.body, {subtree: true, childList: true, attributes: true})";
    page.script(click_when_shown, &[]);
    page.set("effort", "thorough");
    page.reaches("cancelled");
    assert_eq!(page.script("return couldDownload", &[]), false);

    // The command line accepts only a plan that places every rule once.
    page.show("bundle");
    let plan = page.download("#download-json", "plan.json");
    project.run("bundle", &["--plan", plan.to_str().unwrap(), "--out", "bundle"]).succeeds();

    page.set("effort", "quick");
    assert_same_plan(&page, &project, &["--model", "paper", "--effort", "quick"]);
}

#[test]
fn limits_that_nothing_keeps_are_named() {
    let page = Page::example("vehicles");
    let cluster = r#"{"machines": [{"name": "tiny", "memory_mb": 64}],
        "handlers": [{"name": "hungry", "rules": ["Bus speeding"], "memory_mb": 900}]}"#;
    page.paste("cluster.json", cluster);
    page.reaches("refused");
    assert!(page.text("#problems [data-code=infeasible]").contains("tiny"));
    page.show("strategies");
    assert_eq!(page.text("[data-strategy=greedy] small"), "breaks 1 limit");
    page.click("[data-strategy=greedy] button");
    page.reaches("planned");
    assert!(page.text("#broken").contains("tiny"));
}

/// The files whose names begin so are served empty, for as long as the flag is set.
fn page_without(start: &'static str) -> (Page, Arc<AtomicBool>) {
    let is_broken = Arc::new(AtomicBool::new(true));
    let breaks = is_broken.clone();
    let site = Site::serve(move |name, bytes| {
        let is_withheld = name.starts_with(start) && name.contains(".wasm") && breaks.load(Ordering::SeqCst);
        if is_withheld { Vec::new() } else { bytes }
    });
    (Page::load(site, ""), is_broken)
}

#[test]
fn own_rules_are_planned_without_the_rest_of_the_worker_whose_failure_is_reported_until_it_loads() {
    let ((page, is_broken), project) = (page_without("rest-"), Project::example("fraud"));
    page.reaches("planned");
    page.drop_files(&[repository("assets/examples/fraud")]);
    page.shows("#projects", &["fraud"]);
    page.reaches("planned");
    page.click("#download-bundle");
    page.until("the failure", || page.text("#status").contains("check the network").then_some(()));

    is_broken.store(false, Ordering::SeqCst);
    page.click("#again");
    page.reaches("planned");
    project.run("bundle", &["--out", "expected.zip"]).succeeds();
    let zip = fs::read(page.download("#download-bundle", ".zip")).unwrap();
    assert!(zip == fs::read(project.beside("expected.zip")).unwrap(), "the zips differ");
}

#[test]
fn the_first_example_shows_without_the_worker_whose_failure_is_reported_until_it_loads() {
    let (page, is_broken) = page_without("worker-");
    page.reaches("failed");
    assert!(page.has("#graph .machine") && page.has("#download-bundle:disabled"));
    is_broken.store(false, Ordering::SeqCst);
    page.click("#again");
    page.reaches("planned");
}
