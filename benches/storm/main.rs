//! Measures plans on real Storm and Drools, with tuples serialised, and prints Markdown.
//!
//!     cargo bench --bench storm -- [pipeline] [paper] [workers] [fleet] [keys] [overhead] [prediction] [engines] [fit]
//!
//! With no part named, all but `fit` run. `REPEATS` sets how often each run is measured, and `EXAMPLES`
//! limits `pipeline`, `overhead` and `prediction` to some.

#[path = "../../tests/common/mod.rs"]
mod common;
mod events;
mod fit;
mod keys;
mod lab;
mod pipeline;
mod traffic;

use lab::{Lab, Plan, Run, repeat, spread};

const EXAMPLES: [&str; 6] = ["vehicles", "fraud", "synthetic", "fleet", "alarms", "gateway"];

const ROUND_ROBIN: &str = "--model paper --strategy round-robin";
const GREEDY: &str = "--model paper --strategy greedy";
const SEARCH: &str = "--model paper --objective total";

fn main() {
    let parts: [(&str, fn()); 9] = [
        ("pipeline", pipeline::pipeline),
        ("paper", paper),
        ("workers", workers),
        ("fleet", fleet),
        ("keys", keys::keys),
        ("overhead", overhead),
        ("prediction", prediction),
        ("engines", engines),
        ("fit", fit::fit),
    ];
    let named: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    assert!(named.iter().all(|name| parts.iter().any(|part| part.0 == name)), "there is no such part: {named:?}");
    for (name, part) in parts {
        if named.iter().any(|wanted| wanted == name) || (named.is_empty() && name != "fit") {
            println!("\n## {name}\n");
            part();
        }
    }
}

fn is_wanted(example: &str) -> bool {
    std::env::var("EXAMPLES").map_or(true, |wanted| wanted.contains(example))
}

fn examples() -> impl Iterator<Item = &'static str> {
    EXAMPLES.into_iter().filter(|name| is_wanted(name))
}

/// One figure for each repetition.
fn ratios(over: &[Run], under: &[Run], figure: impl Fn(&Run) -> f64) -> Vec<f64> {
    over.iter().zip(under).map(|(over, under)| figure(over) / figure(under)).collect()
}

fn change(ratios: Vec<f64>) -> String {
    spread(ratios.into_iter().map(|ratio| 100.0 * (ratio - 1.0)), 1) + "%"
}

/// Capacity depends on the pace, so all plans get the same one, and a tuple for each event as in the paper.
fn paper() {
    let lab = Lab::example("synthetic");
    let names = ["round-robin", "greedy", "search"];
    let plans = [ROUND_ROBIN, GREEDY, SEARCH].map(|flags| lab.plan(flags));
    let runs = repeat(&plans, |plan| lab.local(plan, "--batch 1 --speed 1000"));
    let replication = |run: &Run| run.bolts("events").sum::<f64>() / run.figure("events");
    let capacity = |run: &Run| {
        let each = run.bolts("execute_seconds").zip(run.bolts("wall_seconds")).map(|(busy, all)| busy / all);
        each.sum::<f64>() / run.bolts("events").count() as f64
    };
    println!("| Strategy | Replication | Change | Mean capacity | Change | Bolts' CPU |\n|---|--:|--:|--:|--:|--:|");
    for (name, own) in names.iter().zip(&runs) {
        println!(
            "| {name} | {:.2} | {} | {} | {} | {} |",
            replication(&own[0]),
            change(ratios(own, &runs[0], replication)),
            spread(own.iter().map(capacity), 3),
            change(ratios(own, &runs[0], capacity)),
            change(ratios(own, &runs[0], |run| run.bolts("cpu_seconds").sum())),
        );
    }
}

fn workers() {
    let lab = Lab::example("synthetic");
    let (theirs, ours) = (lab.plan(ROUND_ROBIN), lab.plan(SEARCH));
    let setups = [(&theirs, "--batch 1"), (&ours, "--batch 1"), (&ours, "")];
    let runs = repeat(&setups, |(plan, flags)| lab.local(plan, &format!("--workers 5 {flags}")));
    println!("| Total CPU | Ratio |\n|---|--:|");
    for (what, over, under) in [("in all", 0, 2), ("the plan's share", 0, 1), ("batching's share", 1, 2)] {
        println!("| {what} | {} |", spread(ratios(&runs[over], &runs[under], |run| run.cpu), 2));
    }
    println!("\nOurs took {} s.", spread(runs[2].iter().map(|run| run.cpu), 1));
}

fn fleet() {
    let lab = Lab::example("fleet");
    let profile = lab.profile(&lab.plan(""));
    let plans = ["", &format!("--stats {}", profile.display()), "--no-shards", GREEDY].map(|flags| lab.plan(flags));
    let setups: Vec<Option<&Plan>> = plans.iter().map(Some).chain([None]).collect();
    let runs = repeat(&setups, |plan| plan.map_or_else(|| lab.alone("bare", &plans[0]), |plan| lab.local(plan, "")));
    let busiest = |run: &Run| run.bolts("cpu_seconds").reduce(f64::max).unwrap_or(run.cpu);
    println!("| Plan | Busiest bolt, s | One engine over it | Greedy's over it |\n|---|--:|--:|--:|");
    for (name, own) in ["search", "search, after a profile", "no shards", "greedy", "one engine"].iter().zip(&runs) {
        let [engine, greedy] = [4, 3].map(|other| spread(ratios(&runs[other], own, busiest), 2));
        println!("| {name} | {} | {engine} | {greedy} |", spread(own.iter().map(busiest), 2));
    }
}

type Figure<'a> = &'a dyn Fn(&Run) -> f64;

fn engines() {
    let lab = Lab::example("fleet");
    let plan = lab.plan("");
    let runs = repeat(&["storm", "flink"], |engine| lab.on(engine, &plan, ""));
    let slowest = |key: &'static str| move |run: &Run| run.bolts(key).fold(0.0, f64::max);
    let rows: [(&str, Figure); 4] = [
        ("The busiest bolt's CPU, s", &slowest("cpu_seconds")),
        ("All bolts' CPU, s", &|run| run.bolts("cpu_seconds").sum()),
        ("Total CPU, s", &|run| run.cpu),
        ("Wall-clock time, s", &slowest("wall_seconds")),
    ];
    println!("| {} events | Storm | Flink | Flink over Storm |\n|---|--:|--:|--:|", runs[0][0].figure("events"));
    for (name, figure) in rows {
        let [storm, flink] = [0, 1].map(|engine| spread(runs[engine].iter().map(figure), 2));
        println!("| {name} | {storm} | {flink} | {} |", spread(ratios(&runs[1], &runs[0], figure), 2));
    }
}

/// On whole streams, so that the bolt gets every event that the bare loop does.
fn overhead() {
    println!("| Example | Events | Bare loop, µs an event | Bolt over it |\n|---|--:|--:|--:|");
    for name in examples() {
        let lab = Lab::example(name);
        let plan = lab.plan("--model paper --machines 1");
        let runs =
            repeat(&[true, false], |&is_bare| if is_bare { lab.alone("bare", &plan) } else { lab.local(&plan, "") });
        let events = runs[1][0].figure("events");
        println!(
            "| {name} | {events} | {} | {} |",
            spread(runs[0].iter().map(|run| run.cpu / events * 1e6), 2),
            spread(ratios(&runs[1], &runs[0], |run| run.bolts("cpu_seconds").next().unwrap_or(run.cpu)), 2)
        );
    }
}

/// The profile is of the example's own plan on other events. Each error is that of one machine in one run.
fn prediction() {
    println!("| Example | Error after a profile, % | Without one, % | Measured over predicted |\n|---|--:|--:|--:|");
    for name in examples() {
        let lab = Lab::example(name);
        let profile = lab.profile(&lab.plan(""));
        let plans = ["--machines 2", "--machines 4 --strategy round-robin"]
            .map(|flags| lab.plan(&format!("{flags} --stats {}", profile.display())));
        let runs = repeat(&plans, |plan| lab.local(plan, ""));
        let (mut after, mut without) = (Vec::new(), Vec::new());
        for (plan, runs) in plans.iter().zip(&runs) {
            let estimated = lab.estimated_loads(plan);
            for run in runs {
                after.extend(run.machines("predicted_load").zip(run.machines("load")));
                without.extend(estimated.iter().copied().zip(run.machines("load")));
            }
        }
        let errors = |loads: &[(f64, f64)]| spread(loads.iter().map(|(said, is)| 100.0 * (said / is - 1.0).abs()), 0);
        let over = spread(after.iter().map(|(said, is)| is / said), 2);
        println!("| {name} | {} | {} | {over} |", errors(&after), errors(&without));
    }
}
