//! Every strategy side by side.

use serde::Serialize;

use super::Figures;
use crate::allocate::{self, Allocation, Model, Objective, Options, Problem, Split, Strategy};
use crate::diagnostic::Diagnostic;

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
    pub fn new(options: &Options, strategies: Vec<Row>) -> Self {
        Self { format: super::FORMAT, model: options.model, objective: options.objective, strategies }
    }
}

impl Row {
    pub fn new(problem: &Problem, options: &Options, found: Result<Allocation, Diagnostic>, seconds: f64) -> Self {
        let outcome = match found {
            Err(cause) => Outcome::Refused { error: cause.message },
            Ok(allocation) => {
                let (flat, cores) = allocation.flat(problem, options.model);
                let figures = allocate::figures(&flat, &cores, options.model);
                let earlier =
                    options.earlier.as_ref().map(|earlier| Split::of(problem, &allocation.shards).earlier(earlier));
                Outcome::Placed {
                    figures: Figures::of(&figures, &allocation),
                    limits_broken: allocate::broken_limits(&flat, &cores, &figures),
                    moves: earlier.map(|earlier| earlier.moves(&flat, &cores)),
                }
            }
        };
        Self { strategy: options.strategy, outcome, seconds }
    }
}
