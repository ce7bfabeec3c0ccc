//! Reads a stored plan, and checks that it is a safe plan for the project as it is now.

use std::collections::{BTreeMap, BTreeSet};

use super::stored::{Stored, refusal};
use super::{Plan, figure};
use crate::allocate::{self, Core, Model, Shards};
use crate::analyse::{Analysis, HandlerId, RuleId};
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::source::FileId;

/// `file` is the plan's text among the project's sources.
pub fn adopt(project: &Project, analysis: &Analysis, file: FileId) -> Result<Plan, Vec<Diagnostic>> {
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
    let in_groups =
        groups.iter().enumerate().flat_map(|(number, group)| group.rules.iter().map(move |&rule| (rule, number)));
    let in_groups: BTreeMap<&str, usize> = in_groups.collect();
    let session_of = |rule: RuleId| {
        let name = analysis.rules[rule.0].name.as_str();
        (places[name], in_groups.get(name).copied())
    };
    let mut ties = analysis.handlers.iter().flat_map(|handler| &handler.ties);
    if let Some(tie) = ties.find(|tie| session_of(tie.actor.rule) != session_of(tie.affected.rule)) {
        let message = format!(
            "the plan splits rules that must share a session: {}",
            tie.reason(&analysis.rules, &project.sources)
        );
        return Err(refuse(&analysis.rules[tie.actor.rule.0].name, message));
    }
    let mut shards: Vec<Shards> =
        groups.iter().map(|group| Shards { handlers: Vec::new(), cores: group.cores.clone() }).collect();
    for (h, (handler, verdict)) in analysis.handlers.iter().zip(&analysis.keys.verdicts).enumerate() {
        let (Some(group), name) = (session_of(handler.rules[0]).1, &analysis.rules[handler.rules[0].0].name) else {
            continue;
        };
        let first = shards[group].handlers.first().and_then(|first| analysis.keyed(HandlerId(first.0)));
        let fault = match verdict {
            _ if stored.method.is_some_and(|method| method.model == Model::Paper) => {
                "the paper's model has no shards".to_owned()
            }
            Err(obstacle) => obstacle.reason(&analysis.rules, &project.sources),
            Ok(own) if first.is_some_and(|first| first.family != own.family) => {
                "it needs another key than the rules beside it".to_owned()
            }
            Ok(_) => {
                shards[group].handlers.push(allocate::HandlerId(h));
                continue;
            }
        };
        return Err(refuse(name, format!("the plan shards the rule \"{name}\", but {fault}")));
    }
    let mut problem = analysis.problem(&project.cluster.handlers, stored.machines(project))?;
    analysis.estimate(project, &project.stats, &mut problem);
    let cores: Vec<Core> = analysis.handlers.iter().map(|handler| session_of(handler.rules[0]).0).collect();
    let mut plan = Plan::with_shards(analysis, &problem, &cores, &shards, stored.method);
    stored.keep_ids(&mut plan);
    Ok(plan)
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
