//! Reads a stored plan, and checks that it is a safe plan for the project as it is now.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;

use super::{FORMAT, Method, Plan};
use crate::allocate::{Core, Machine, MachineId};
use crate::analyse::Analysis;
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::project::cluster::MOST_CORES;
use crate::source::{FileId, Span};

#[derive(Deserialize)]
struct Version {
    format: Option<u32>,
}

/// Only the placement is taken from the file. Edges and figures are worked out again, since the rules may have changed.
#[derive(Deserialize)]
struct Stored {
    #[serde(flatten)]
    method: Option<Method>,
    machines: Vec<StoredMachine>,
}

#[derive(Deserialize)]
struct StoredMachine {
    name: String,
    rules: Vec<String>,
    #[serde(default)]
    sessions: Vec<StoredSession>,
}

#[derive(Deserialize)]
struct StoredSession {
    id: String,
    core: usize,
    rules: Vec<String>,
}

/// `file` is the plan's text among the project's sources.
pub fn adopt(project: &Project, analysis: &Analysis, file: FileId) -> Result<Plan, Vec<Diagnostic>> {
    let text = &project.sources.file(file).text;
    let stored = parse(text, file).map_err(|error| vec![error])?;
    let refuse = |name: &str, message: String| {
        let start = text.find(&super::json(&name).trim_end().to_owned()).unwrap_or(0);
        vec![Diagnostic::error("bad-plan", Span::new(file, start, start), message).help("plan again, or mend the plan")]
    };
    let places = places(&stored).map_err(|(name, message)| refuse(name, message))?;
    let known: BTreeSet<&str> = analysis.rules.iter().map(|rule| rule.name.as_str()).collect();
    if let Some(name) = places.keys().find(|name| !known.contains(*name)) {
        return Err(refuse(name, format!("the plan places the rule \"{name}\", which the project does not have")));
    }
    if let Some(name) = known.iter().find(|name| !places.contains_key(*name)) {
        return Err(refuse(name, format!("the plan does not place the rule \"{name}\"")));
    }
    let core_of = |rule: crate::analyse::RuleId| places[analysis.rules[rule.0].name.as_str()];
    let mut ties = analysis.handlers.iter().flat_map(|handler| &handler.ties);
    if let Some(tie) = ties.find(|tie| core_of(tie.actor.rule) != core_of(tie.affected.rule)) {
        let message = format!(
            "the plan splits rules that must share a session: {}",
            tie.reason(&analysis.rules, &project.sources)
        );
        return Err(refuse(&analysis.rules[tie.actor.rule.0].name, message));
    }
    let machines = stored.machines.iter().map(|stored| {
        let listed = project.cluster.machines.iter().find(|machine| machine.name == stored.name);
        let machine = listed.cloned().unwrap_or_else(|| Machine::plain(&stored.name));
        let cores = stored.sessions.iter().map(|session| session.core + 1).fold(machine.cores, usize::max);
        Machine { cores, ..machine }
    });
    let problem = analysis.problem(&project.cluster.handlers, machines.collect())?;
    let cores: Vec<Core> = analysis.handlers.iter().map(|handler| core_of(handler.rules[0])).collect();
    let mut plan = Plan::of(analysis, &problem, &cores, stored.method);
    keep_ids(&mut plan, &stored);
    Ok(plan)
}

fn parse(text: &str, file: FileId) -> Result<Stored, Diagnostic> {
    let unreadable = |error: serde_json::Error| {
        let start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
        Diagnostic::error("bad-plan", Span::new(file, start, start), format!("this is not a plan: {error}"))
    };
    if let Some(format) =
        serde_json::from_str::<Version>(text).map_err(unreadable)?.format.filter(|&format| format != FORMAT)
    {
        let message = format!("this plan has format {format}, but this version of cep-planner reads format {FORMAT}");
        return Err(Diagnostic::error("format", Span::new(file, 0, 0), message).help("use a newer cep-planner"));
    }
    serde_json::from_str(text).map_err(unreadable)
}

/// The core of each rule; or the name at fault, and what is wrong. A machine's `rules` decide, so that a rule can be
/// moved by hand; one that no session of its machine lists goes to the first core.
fn places(stored: &Stored) -> Result<BTreeMap<&str, Core>, (&str, String)> {
    let (mut places, mut names) = (BTreeMap::new(), BTreeSet::new());
    for (index, machine) in stored.machines.iter().enumerate() {
        if !names.insert(&machine.name) {
            return Err((&machine.name, format!("the plan has two machines named `{}`", machine.name)));
        }
        if let Some(session) = machine.sessions.iter().find(|session| session.core >= MOST_CORES) {
            return Err((&session.id, format!("a machine has at most {MOST_CORES} cores, counted from 0")));
        }
        let in_sessions =
            machine.sessions.iter().flat_map(|session| session.rules.iter().map(|rule| (rule, session.core)));
        let cores: BTreeMap<&String, usize> = in_sessions.collect();
        for rule in &machine.rules {
            let core = Core { machine: MachineId(index), index: cores.get(rule).copied().unwrap_or(0) };
            if places.insert(rule.as_str(), core).is_some() {
                return Err((rule, format!("the plan places the rule \"{rule}\" twice")));
            }
        }
    }
    Ok(places)
}

/// Takes over the stored ids, unless a plan edited by hand has left them incomplete or repeated.
fn keep_ids(plan: &mut Plan, stored: &Stored) {
    let machines = plan.machines.iter().zip(&stored.machines);
    let ids: Option<Vec<&String>> = machines
        .flat_map(|(machine, stored)| {
            machine.sessions.iter().map(|own| Some(&stored.sessions.iter().find(|other| other.core == own.core)?.id))
        })
        .collect();
    let Some(ids) = ids.filter(|ids| ids.iter().collect::<BTreeSet<_>>().len() == ids.len()) else { return };
    for (session, id) in plan.machines.iter_mut().flat_map(|machine| &mut machine.sessions).zip(ids) {
        session.id.clone_from(id);
    }
}
