//! Reads a stored plan, and checks that it is a safe plan for the project as it is now.

use std::collections::BTreeSet;

use super::Plan;
use super::stored::{Stored, refusal};
use crate::allocate::Core;
use crate::analyse::Analysis;
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::project::stats::Stats;
use crate::source::FileId;

/// `file` is the plan's text among the project's sources.
pub fn adopt(project: &Project, analysis: &Analysis, file: FileId) -> Result<Plan, Vec<Diagnostic>> {
    let stored = Stored::parse(&project.sources, file).map_err(|error| vec![error])?;
    let refuse = |name: &str, message: String| vec![refusal(&project.sources, file, name, message)];
    let places = stored.places(&project.sources, file).map_err(|error| vec![error])?;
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
    let mut problem = analysis.problem(&project.cluster.handlers, stored.machines(project))?;
    analysis.estimate(project, &Stats::default(), &mut problem);
    let cores: Vec<Core> = analysis.handlers.iter().map(|handler| core_of(handler.rules[0])).collect();
    let mut plan = Plan::of(analysis, &problem, &cores, stored.method);
    stored.keep_ids(&mut plan);
    Ok(plan)
}
