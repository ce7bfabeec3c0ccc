//! The bundle of a plan, and where its files name a rule, a stream or a machine.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use cep_planner::app::protocol::{Generated, Listing, Place, Subject, decode};
use cep_planner::bundle::{Bundle, RESOURCES};
use cep_planner::pipeline::Pipeline;
use cep_planner::plan::json;
use serde_json::Value;
use wasm_bindgen::prelude::{JsValue, wasm_bindgen};

use crate::solved::{Input, Solved};

type Runtime = BTreeMap<String, String>;

#[wasm_bindgen]
extern "C" {
    /// In `assets/page/workers/planner.ts`.
    #[wasm_bindgen(catch, js_name = fetchRuntime)]
    async fn fetch_runtime() -> Result<JsValue, JsValue>;
}

thread_local!(static RUNTIME: OnceCell<Rc<Runtime>> = const { OnceCell::new() });

async fn runtime() -> Result<Rc<Runtime>, String> {
    if let Some(runtime) = RUNTIME.with(|runtime| runtime.get().cloned()) {
        return Ok(runtime);
    }
    let missing = |_| "The bundle's Java runtime could not be loaded. Check the network, and try again.";
    let fetched = Rc::new(decode(fetch_runtime().await.map_err(missing)?)?);
    Ok(RUNTIME.with(|runtime| runtime.get_or_init(|| fetched).clone()))
}

pub async fn bundle(solved: &Solved) -> Result<&Bundle, String> {
    let runtime = runtime().await?;
    Ok(solved.bundle.get_or_init(|| {
        let Input { pipeline: Pipeline { project, analysis }, document, .. } = &*solved.input;
        let sources = runtime.iter().map(|(path, text)| (path.clone(), text.clone().into_bytes()));
        Bundle::with_runtime(sources.collect(), document.target, project, analysis, &solved.plan)
    }))
}

/// The machines that run each file of rules, as the bundle's manifest has them.
fn machines_by_file(bundle: &Bundle) -> BTreeMap<String, Vec<String>> {
    let manifest = bundle.files.get(&format!("{RESOURCES}/manifest.json"));
    let manifest: Value = manifest.and_then(|bytes| serde_json::from_slice(bytes).ok()).unwrap_or_default();
    let (mut found, text) =
        (BTreeMap::<_, Vec<_>>::new(), |value: &Value| value.as_str().unwrap_or_default().to_owned());
    for session in manifest["sessions"].as_array().into_iter().flatten() {
        for resource in session["files"].as_array().into_iter().flatten().map(|file| text(&file["resource"])) {
            let machines = found.entry(format!("app/src/main/resources/{resource}")).or_default();
            machines.push(text(&session["machine"]));
            machines.dedup();
        }
    }
    found.retain(|path, _| path.starts_with(&format!("{RESOURCES}/sessions/")));
    found
}

/// The topology comes first, since it is the plan as code; then the rules of each session, and the rest.
fn group(path: &str, machines: Option<&Vec<String>>) -> (u8, String) {
    let folder = path.rsplit_once('/').map_or("", |(folder, _)| folder);
    match machines {
        _ if path.ends_with("/PlanTopology.java") => (0, "The topology".to_owned()),
        Some(machines) => (1, format!("Rules on {}", machines.join(", "))),
        None if folder.is_empty() => (2, "On top".to_owned()),
        None if path.starts_with("project/") => (4, "The project, to reopen".to_owned()),
        None => (3, folder.replacen("/src/main/", ": ", 1)),
    }
}

pub async fn listing(solved: &Solved, path: Option<String>, subject: Option<&Subject>) -> Result<Listing, String> {
    let bundle = bundle(solved).await?;
    let machines = machines_by_file(bundle);
    let text_of = |path: &str| bundle.files.get(path).and_then(|bytes| str::from_utf8(bytes).ok());
    let line_in = |path: &str| match (subject?, machines.get(path)) {
        (Subject::Machine(name), Some(machines)) => machines.contains(name).then_some(1),
        (subject, _) => first_line_naming(subject.name(), text_of(path)?),
    };
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (path, bytes) in &bundle.files {
        let (key, is_runtime) = (group(path, machines.get(path)), path.starts_with("runtime/"));
        let has_subject = !is_runtime && line_in(path).is_some();
        let file = Generated { path: path.clone(), group: key.1.clone(), bytes: bytes.len(), is_runtime, has_subject };
        groups.entry(key).or_default().push(file);
    }
    let files: Vec<_> = groups.into_values().flatten().collect();
    let wants_rules = matches!(subject, Some(Subject::Rule(_) | Subject::Handler(_)));
    let chosen = files.iter().find(|file| Some(&file.path) == path.as_ref());
    let about = || files.iter().find(|file| file.has_subject && (!wants_rules || file.path.ends_with(".drl")));
    let path = chosen.or_else(about).or(files.first()).map(|file| file.path.clone()).unwrap_or_default();
    let place = line_in(&path).map(|line| Place::of_line(&path, line));
    Ok(Listing { files, text: text_of(&path).map(Rc::from), place, path })
}

fn first_line_naming(name: &str, text: &str) -> Option<usize> {
    let at = text.find(json(&name).trim_end())?;
    Some(text[..at].matches('\n').count() + 1)
}

/// What a line names or, in a file of rules, the rule that it is part of.
pub async fn subject_at(solved: &Solved, at: &Place) -> Result<Option<Subject>, String> {
    let text = String::from_utf8_lossy(bundle(solved).await?.files.get(&at.file).map_or(&[], Vec::as_slice));
    let mut upwards = text.lines().take(at.line).collect::<Vec<_>>().into_iter().rev();
    let is_rules = at.file.ends_with(".drl");
    let line = upwards.find(|line| !is_rules || line.trim_start().starts_with("rule ")).unwrap_or_default();
    let names = |name: &&String| line.contains(name.as_str()) && line.contains(json(name).trim_end());
    let (plan, rules) = (&solved.plan, &solved.input.pipeline.analysis.rules);
    let rule = rules.iter().map(|rule| &rule.name).find(names).cloned().map(Subject::Rule);
    let machine = || plan.machines.iter().map(|machine| &machine.name).find(names).cloned().map(Subject::Machine);
    let stream = || plan.streams.iter().map(|stream| &stream.name).find(names).cloned().map(Subject::Stream);
    Ok(rule.or_else(machine).or_else(stream))
}
