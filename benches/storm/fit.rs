//! Fits the `engine` model's constants to profiles of the examples, and of rules of many shapes on `fleet`'s events.

use std::fs;

use cep_planner::analyse::Analysis;
use cep_planner::examples;
use cep_planner::project::stats::Stats;
use cep_planner::project::{Files, Project};

use crate::EXAMPLES;
use crate::lab::{Lab, spread};

const KINDS: usize = 8;
const USUAL: f64 = 0.3e-6;
const PULL: f64 = 0.05;

/// `{a}` and `{b}` are tests for two signals, `{v}` is a value, and `{t}` a number of seconds.
const SHAPES: [&str; 9] = [
    "Reading({a}, value > {v}) then",
    "Reading({a}, value > {v}, $car : vehicle, $time : time) then insert(new Alarm($time, $car, \"\", \"\"));",
    "$r : Reading({a}, value > {v}) Reading({b}, value > {v}, vehicle == $r.vehicle, this after[0s, {t}s] $r) then",
    "$r : Reading({a}, value > 99.{v}) Reading({b}, value > {v}, this after[0ms, {t}0ms] $r) then",
    "$r : Reading({a}, value > {v}) not Reading({b}, value > {v}, vehicle == $r.vehicle, this after[1ms, {t}s] $r) then",
    "$r : Reading({a}, value > {v}) exists Reading({b}, value > {v}, vehicle == $r.vehicle) then",
    "accumulate(Reading({a}, value > {v}, $v : value) over window:time({t}s); $mean : average($v); $mean > 99) then",
    "accumulate(Reading({a}, value > {v}, $v : value) over window:length({t}0); $sum : sum($v); $sum < 0) then",
    "$r : Reading({a}, value > {v}) accumulate(Reading({b}, vehicle == $r.vehicle, $v : value) over window:time({t}s); \
     $n : count($v), $mean : average($v); $n > 1, $mean > 95) then",
];

/// All run from 0 to 100; the first two are the frequent ones.
const SIGNALS: [&str; 5] = ["throttle", "engine_load", "soot_load", "urea_level", "clutch_wear"];

fn shapes() -> Files {
    let mut files = examples::project("fleet").unwrap();
    files.retain(|path, _| !path.starts_with("rules/") || path.ends_with("types.drl"));
    let mut rules = String::from("package fleet;\n");
    for number in 0..SHAPES.len() * SIGNALS.len() {
        let signal = |turn: usize| format!("signal == \"{}\"", SIGNALS[turn % SIGNALS.len()]);
        // No two rules have one threshold, so none pays for a node that another shares.
        let rule = SHAPES[number / SIGNALS.len()].replace("{v}", &(50 + number * 7 % 45).to_string());
        let rule = rule.replace("{a}", &signal(number)).replace("{b}", &signal(number + 1));
        rules += &format!("rule \"{number}\" when {} end\n", rule.replace("{t}", &(1 + number * 3 % 8).to_string()));
    }
    files.insert("rules/shapes.drl".to_owned(), rules.into_bytes());
    files
}

/// A rule's steps a second, and its measured share of a core.
type Point = ([f64; KINDS], f64);

pub fn fit() {
    let examples = EXAMPLES.map(|name| (name, name, examples::project(name).unwrap()));
    let (mut projects, mut deliveries, mut names) = (Vec::new(), Vec::new(), [""; KINDS]);
    for (name, events, files) in examples.into_iter().chain([("shapes", "fleet", shapes())]) {
        let lab = Lab::new(events, &files);
        let stats = Stats::read(&fs::read(lab.profile(&lab.plan(""))).unwrap()).unwrap();
        let project = Project::read(&files);
        let mut points: Vec<Point> = Vec::new();
        let analysis = Analysis::of(&project);
        let factor = analysis.cache_factor(&project, &stats);
        for (rule, steps) in analysis.steps(&project, &stats) {
            names = steps.named().map(|(name, _)| name);
            points.push((steps.named().map(|(_, count)| count * factor), stats.rules[rule].cpu.unwrap()));
        }
        points.retain(|(steps, cpu)| *cpu > 0.0 && steps.iter().any(|&count| count > 0.0));
        deliveries.push(stats.delivery.unwrap() * 1e6 / factor);
        projects.push((name, points));
    }
    let seconds = solve(&projects.iter().map(|(_, points)| &points[..]).collect::<Vec<_>>());
    println!("| Step | µs |\n|---|--:|");
    names.iter().zip(seconds).for_each(|(name, seconds)| println!("| {name} | {:.3} |", seconds * 1e6));
    println!("\n| Project | Fitted over measured: each rule | All rules | Delivery, µs |\n|---|--:|--:|--:|");
    for ((name, points), delivery) in projects.iter().zip(deliveries) {
        let each = spread(points.iter().map(|(steps, cpu)| price(steps, &seconds) / cpu), 2);
        let all: f64 = points.iter().map(|(steps, _)| price(steps, &seconds)).sum();
        println!("| {name} | {each} | {:.2} | {delivery:.2} |", all / points.iter().map(|(_, cpu)| cpu).sum::<f64>());
    }
}

fn price(steps: &[f64; KINDS], seconds: &[f64; KINDS]) -> f64 {
    steps.iter().zip(seconds).map(|(count, seconds)| count * seconds).sum()
}

/// The prices that make the squared logarithms of fitted over measured least. Each project counts the same, and
/// within it each rule by the root of its cost. Prices change by factors, so none gets negative, and a slight pull
/// towards a usual price keeps those that the profiles hardly tell from falling to nothing.
fn solve(projects: &[&[Point]]) -> [f64; KINDS] {
    let error = |seconds: &[f64; KINDS]| {
        let of_project = |points: &&[Point]| {
            let each = points.iter().map(|(steps, cpu)| cpu.sqrt() * (price(steps, seconds) / cpu).ln().powi(2));
            each.sum::<f64>() / points.iter().map(|(_, cpu)| cpu.sqrt()).sum::<f64>()
        };
        let strays = seconds.iter().map(|seconds| (seconds / USUAL).ln().powi(2));
        projects.iter().map(of_project).sum::<f64>() + PULL * strays.sum::<f64>()
    };
    let mut best = [USUAL; KINDS];
    for round in 0..300 {
        let factor = 1.0 + 0.98_f64.powi(round);
        for (kind, factor) in (0..KINDS).flat_map(|kind| [(kind, factor), (kind, 1.0 / factor)]) {
            let mut tried = best;
            tried[kind] *= factor;
            best = if error(&tried) < error(&best) { tried } else { best };
        }
    }
    best
}
