//! Every strategy side by side.

use serde::Serialize;

use super::Figures;
use crate::allocate::{self, Allocation, Infeasible, Model, Objective, Options, Problem, Split, Strategy};

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub format: u32,
    pub model: Model,
    pub objective: Objective,
    pub strategies: Vec<Row>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub strategy: Strategy,
    #[serde(flatten)]
    pub outcome: Outcome,
    pub seconds: f64,
}

#[derive(Clone, Debug, Serialize)]
#[serde(untagged)]
pub enum Outcome {
    Placed {
        figures: Figures,
        limits_broken: Vec<String>,
        /// The handlers that leave a core of the earlier plan which still exists.
        #[serde(skip_serializing_if = "Option::is_none")]
        moves: Option<usize>,
    },
    Refused {
        error: String,
    },
}

impl Comparison {
    /// `run` allocates and says how many seconds that took, since this stage has no clock.
    pub fn make(
        problem: &Problem,
        options: &Options,
        mut run: impl FnMut(&Options) -> (Result<Allocation, Infeasible>, f64),
    ) -> Self {
        let row = |&strategy: &Strategy| {
            let options = Options { strategy, ..options.clone() };
            let (found, seconds) = run(&options);
            Row::new(problem, &options, found, seconds)
        };
        let strategies = Strategy::ALL.iter().map(row).collect();
        Self { format: super::FORMAT, model: options.model, objective: options.objective, strategies }
    }
}

impl Row {
    pub fn new(problem: &Problem, options: &Options, found: Result<Allocation, Infeasible>, seconds: f64) -> Self {
        let outcome = match found {
            Err(cause) => Outcome::Refused { error: cause.to_string() },
            Ok(allocation) => {
                let (flat, cores) = allocation.flat(problem, options.model);
                let figures = allocate::figures(&flat, &cores, options.model);
                let broken = allocate::broken_limits(&flat, &cores, &figures);
                let earlier =
                    options.earlier.as_ref().map(|earlier| Split::of(problem, &allocation.shards).earlier(earlier));
                Outcome::Placed {
                    figures: Figures::of(&figures, &allocation),
                    limits_broken: broken.iter().map(ToString::to_string).collect(),
                    moves: earlier.map(|earlier| earlier.moves(&flat, &cores)),
                }
            }
        };
        Self { strategy: options.strategy, outcome, seconds }
    }
}
