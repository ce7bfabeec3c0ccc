//! Takes files as far as the command line and the page would, and asserts what must hold for any input.

use std::collections::BTreeSet;

use cep_planner::allocate::{Effort, Model, Options, Problem, Strategy};
use cep_planner::analyse::{Analysis, RuleId};
use cep_planner::bundle::{Bundle, RESOURCES, Target};
use cep_planner::diagnostic::Diagnostic;
use cep_planner::pipeline::{Pipeline, Request};
use cep_planner::plan::insight::Insight;
use cep_planner::plan::{self, Plan};
use cep_planner::project::{Files, Project};
use cep_planner::source::FileId;
use cep_planner::{drl, edit};

/// A search on more takes too long to repeat thousands of times.
const MOST_SEARCHED: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Refused,
    /// The files could be read, but gave no plan.
    Read,
    Bundled,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Outcome {
    pub reach: Reach,
    /// What a user would be told.
    pub text: String,
}

pub fn follow(files: &Files) -> Outcome {
    let (mut pipeline, mut said) = Pipeline::read(files, None);
    let (project, analysis) = (&pipeline.project, pipeline.analysis.clone());
    let mut handled: Vec<usize> = analysis.handlers.iter().flat_map(|handler| &handler.rules).map(|id| id.0).collect();
    handled.sort_unstable();
    assert!(handled.into_iter().eq(0..analysis.rules.len()), "each rule must be in one handler");

    let problem = plan::problem(project, &analysis, None, &mut said);
    let why = analysis.rules.len().checked_sub(1).map(|last| [RuleId(0), RuleId(last)]);
    let mut text = plan::json(&analysis.report(&project.sources, None, &said, why));
    edit::tables(project, &analysis);
    let _ = edit::forms(project);

    let is_read = !project.diagnostics.iter().any(Diagnostic::is_error);
    let mut reach = if is_read { Reach::Read } else { Reach::Refused };
    if let Some(problem) = problem {
        let choice = files.values().map(Vec::len).sum();
        let options = options(&problem, choice);
        let stored = files.get("plan.json");
        let plan = match stored {
            Some(bytes) => from_stored(&mut pipeline, options, bytes, &mut said),
            None => Plan::make(&analysis, &problem, &options).map_err(|error| said.push(error)).ok(),
        };
        if let Some(plan) = plan {
            text += &check_plan(&mut pipeline, &plan);
            check_bundle(&Bundle::with_runtime(
                Files::new(),
                Target::ALL[choice % 2],
                &pipeline.project,
                &analysis,
                &plan,
            ));
            if stored.is_none() {
                explain(&Insight::new(&pipeline.project, &analysis, &problem, &plan), &analysis);
            }
            reach = Reach::Bundled;
        }
    }
    text.extend(said.iter().map(|diagnostic| render(&pipeline.project, diagnostic)));
    Outcome { reach, text }
}

fn options(problem: &Problem, choice: usize) -> Options {
    let cores = problem.machines.iter().map(|machine| machine.cores).sum();
    let strategy = match Strategy::ALL[choice % Strategy::ALL.len()] {
        Strategy::Search if problem.handlers.len().max(cores) > MOST_SEARCHED => Strategy::RoundRobin,
        chosen => chosen,
    };
    let model = if choice.is_multiple_of(5) { Model::Paper } else { Model::Engine };
    Options { strategy, model, effort: Effort::Quick, ..Options::default() }
}

/// Each use of a `plan.json`: drawn, planned from, and adopted.
fn from_stored(pipeline: &mut Pipeline, options: Options, bytes: &[u8], said: &mut Vec<Diagnostic>) -> Option<Plan> {
    if let Ok(plan) = Plan::read(&String::from_utf8_lossy(bytes)) {
        is_xml(&plan::svg(&plan));
    }
    let earlier = pipeline.read_plan("plan.json", bytes, said)?;
    let adopted = pipeline.adopt(&earlier, said);
    let request = Request { options, earlier: Some(earlier), keeps_state: true, ..Request::default() };
    let prepared = pipeline.prepare(request, &mut Vec::new())?;
    prepared.planning(&prepared.options).finish(&mut Vec::new());
    adopted
}

fn render(project: &Project, diagnostic: &Diagnostic) -> String {
    let text = diagnostic.render(&project.sources);
    if let Some(span) = diagnostic.span {
        let file = project.sources.file(span.file);
        assert!(file.text.get(span.start..span.end).is_some(), "{diagnostic:?} points at no text of its file");
        assert!(text.contains("--> "), "this names no place: {text}");
    }
    text
}

fn check_plan(pipeline: &mut Pipeline, plan: &Plan) -> String {
    let placed: BTreeSet<&String> = plan.machines.iter().flat_map(|machine| &machine.rules).collect();
    assert_eq!(placed.len(), pipeline.analysis.rules.len(), "each rule must be placed");
    let text = plan.to_json();
    // A figure that is not finite is written as `null`, which is not read back.
    assert_eq!(Plan::read(&text).err(), None, "{text}");
    let own = pipeline.read_plan("own.json", text.as_bytes(), &mut Vec::new()).expect("its own plan is readable");
    let repairs = own.adopt(&pipeline.project, &pipeline.analysis).map(|(_, repairs)| repairs);
    assert_eq!(repairs, Ok(Vec::new()), "the planner must accept its own plan");
    text
}

fn check_bundle(bundle: &Bundle) {
    for (path, bytes) in &bundle.files {
        stays_inside(path);
        let text = || str::from_utf8(bytes).unwrap();
        if matches!(path.as_str(), "app/pom.xml" | "plan.svg") {
            is_xml(text());
        } else if path.starts_with(RESOURCES) && path.ends_with(".drl") {
            assert_eq!(drl::parse(FileId::default(), text()).1, [], "{path} is no DRL:\n{}", text());
        }
    }
}

fn explain(insight: &Insight, analysis: &Analysis) {
    insight.answer(None);
    insight.assumptions();
    if let Some(handler) = analysis.largest_handler() {
        let name = &analysis.rules[handler.rules[0].0].name;
        assert!(insight.rule(name).is_some(), "nothing is known of {name}");
        insight.knots(handler);
        insight.ties_svg(name).iter().for_each(|drawing| is_xml(drawing));
    }
}

fn is_xml(text: &str) {
    assert_eq!(roxmltree::Document::parse(text).err(), None, "{text}");
}

pub fn stays_inside(path: &str) {
    assert!(path.split(['/', '\\']).all(|part| part != "..") && !path.starts_with(['/', '\\']), "{path} leads outside");
}
