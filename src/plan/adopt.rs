//! Makes a stored plan a safe plan for the project as it is now.

use std::collections::{BTreeMap, BTreeSet};

use super::repair::{Placement, Repaired};
use super::replan::EarlierPlan;
use super::stored::refusal;
use super::{Plan, figure};
use crate::allocate::Allocation;
use crate::analyse::Analysis;
use crate::diagnostic::Diagnostic;
use crate::project::Project;

impl EarlierPlan {
    /// It comes with a warning for each way in which it had to differ from the stored one.
    pub fn adopt(&self, project: &Project, analysis: &Analysis) -> Result<(Plan, Vec<Diagnostic>), Vec<Diagnostic>> {
        let (stored, file) = (&self.stored, self.file);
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
        let mut problem = analysis.problem(&project.cluster.handlers, self.machines().to_vec())?;
        analysis.estimate(project, &project.stats, &mut problem);
        let Repaired { cores, sessions, shards, repairs } =
            Placement::new(project, analysis, stored, &places, &groups).repair(&problem.handlers);
        let (model, objective) = stored.method().map(|method| (method.model, method.objective)).unwrap_or_default();
        let allocation = Allocation::of(&problem, &cores, &shards, model, objective);
        let mut plan = Plan::build(analysis, &problem, &allocation, stored.method(), Some(&sessions));
        self.choices.apply(stored, &mut plan);
        stored.keep_ids(&mut plan);
        Ok((plan, repairs))
    }

    /// Warns if it was made for other rates than those that `adopted` has its loads and memory from.
    pub fn other_rates(&self, adopted: &Plan) -> Option<Diagnostic> {
        let now: BTreeMap<&String, f64> = adopted.streams.iter().map(|stream| (&stream.name, stream.rate)).collect();
        let then =
            self.stored.streams.iter().find(|then| now.get(&then.name).is_some_and(|&rate| rate != then.rate))?;
        let message = format!(
            "the plan was made for {} events a second of `{}`, but the bundle's heaps and predicted loads are for {}",
            figure(then.rate),
            then.name,
            figure(now[&then.name])
        );
        Some(Diagnostic::warning("stats", None, message).help("plan again, or give the statistics it was made for"))
    }
}
