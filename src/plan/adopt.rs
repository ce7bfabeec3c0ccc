//! Reads a stored plan, and makes it a safe plan for the project as it is now.

use std::collections::{BTreeMap, BTreeSet};

use super::repair::{Placement, Repaired};
use super::stored::{Stored, refusal};
use super::{Plan, figure};
use crate::allocate::Allocation;
use crate::analyse::Analysis;
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::source::FileId;

#[derive(Debug)]
pub struct Adopted {
    pub plan: Plan,
    /// A warning for each way in which it had to differ from the stored one.
    pub repairs: Vec<Diagnostic>,
}

/// `file` is the plan's text among the project's sources.
pub fn adopt(project: &Project, analysis: &Analysis, file: FileId) -> Result<Adopted, Vec<Diagnostic>> {
    let stored = Stored::parse(&project.sources, file).map_err(|error| vec![error])?;
    let refuse = |name: &str, message: String| vec![refusal(&project.sources, file, name, message)];
    let mut places = stored.places(&project.sources, file).map_err(|error| vec![error])?;
    let groups = stored.groups(&project.sources, file, &places).map_err(|error| vec![error])?;
    for group in &groups {
        places.extend(group.rules.iter().map(|&rule| (rule, group.cores[0])));
    }
    let known: BTreeSet<&str> = analysis.rules.iter().map(|rule| rule.name.as_str()).collect();
    if let Some(name) = places.keys().find(|name| !known.contains(*name)) {
        return Err(refuse(name, format!("the plan places the rule \"{name}\", which the project does not have")));
    }
    if let Some(name) = known.iter().find(|name| !places.contains_key(*name)) {
        return Err(refuse(name, format!("the plan does not place the rule \"{name}\"")));
    }
    let mut problem = analysis.problem(&project.cluster.handlers, stored.machines(project))?;
    analysis.estimate(project, &project.stats, &mut problem);
    let Repaired { cores, sessions, shards, repairs } =
        Placement::new(project, analysis, &stored, &places, &groups).repair(&problem.handlers);
    let (model, objective) = stored.method().map(|method| (method.model, method.objective)).unwrap_or_default();
    let allocation = Allocation::of(&problem, &cores, &shards, model, objective);
    let mut plan = Plan::build(analysis, &problem, &allocation, stored.method(), Some(&sessions));
    stored.keep_ids(&mut plan);
    Ok(Adopted { plan, repairs })
}

/// Warns if the plan in `file` was made for other rates than those that `adopted` has its loads and memory from.
pub fn other_rates(project: &Project, file: FileId, adopted: &Plan) -> Option<Diagnostic> {
    let now: BTreeMap<&String, f64> = adopted.streams.iter().map(|stream| (&stream.name, stream.rate)).collect();
    let stored = Stored::parse(&project.sources, file).ok()?;
    let then = stored.streams.iter().find(|stream| now.get(&stream.name).is_some_and(|&rate| rate != stream.rate))?;
    let message = format!(
        "the plan was made for {} events a second of `{}`, but the bundle's heaps and predicted loads are for {}",
        figure(then.rate),
        then.name,
        figure(now[&then.name])
    );
    Some(Diagnostic::warning("stats", None, message).help("if it was planned with `--stats`, give that here too"))
}
