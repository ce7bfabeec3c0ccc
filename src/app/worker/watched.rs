//! The parts of a run that grow with its rules, cut down to what the page draws.

use cep_planner::app::protocol::Measures;
use cep_planner::plan::{self, Plan};
use cep_planner::project::stats::Stats;

const MOST_RULES: usize = 200;

pub fn picture(plan: &str) -> Result<String, String> {
    Ok(plan::svg_with_gauges(&Plan::read(plan).map_err(|fault| format!("The run's `plan.json` {fault}."))?))
}

pub fn measures(stats: &str) -> Result<Measures, String> {
    let stats = Stats::read(stats.as_bytes()).map_err(|fault| format!("The run's `stats.json` {fault}."))?;
    let mut fired: Vec<_> = stats.rules.into_iter().filter(|(_, measured)| measured.firings > 0.0).collect();
    fired.sort_by(|one, other| other.1.firings.total_cmp(&one.1.firings));
    let mut fired: Vec<String> = fired.into_iter().take(MOST_RULES).map(|(name, _)| name).collect();
    fired.sort();
    Ok(Measures { rates: stats.rates.into_iter().collect(), fired })
}
