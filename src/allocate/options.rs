//! What the user chooses about a plan, and the names those choices go by.

use std::fmt;
use std::str::FromStr;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Core, HandlerId, Problem, Shards};

/// Declares an enum whose variants have one name on the command line, in JSON and on the page.
macro_rules! choice {
    ($(#[$about:meta])* $kind:ident { $($(#[$doc:meta])* $variant:ident = $name:literal,)+ }) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
        pub enum $kind {
            $($(#[$doc])* #[serde(rename = $name)] $variant,)+
        }

        impl $kind {
            pub const ALL: &'static [Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$variant => $name,)+
                }
            }
        }

        impl FromStr for $kind {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                let found = Self::ALL.iter().copied().find(|choice| choice.name() == text);
                found.ok_or_else(|| format!("`{text}` is not one of {}", [$($name),+].join(", ")))
            }
        }

        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }
    };
}

choice! {
    /// How handlers are placed.
    Strategy {
        RoundRobin = "round-robin",
        /// CEP-Wizard's own.
        Greedy = "greedy",
        SharedStreams = "shared-streams",
        StreamIndex = "stream-index",
        EvenHandlers = "even-handlers",
        EvenRules = "even-rules",
        Resources = "resources",
        Statistics = "statistics",
        /// Ours, and the only one that always keeps the hard limits.
        #[default]
        Search = "search",
    }
}

choice! {
    /// What a core's load means.
    Model {
        /// The predicted share of the core's time: 1 is a full core.
        #[default]
        Engine = "engine",
        /// CEP-Wizard's Eq. 1: the rate that reaches the core times the conditions on it.
        Paper = "paper",
    }
}

choice! {
    /// What the search lowers.
    Objective {
        /// The largest load, with ties broken by the total.
        #[default]
        Peak = "peak",
        /// The sum of the loads.
        Total = "total",
    }
}

choice! {
    /// How much work the search does. It is counted in steps, so a plan does not depend on the computer.
    Effort {
        Quick = "quick",
        #[default]
        Normal = "normal",
        Thorough = "thorough",
    }
}

#[derive(Clone, Debug, Default)]
pub struct Options {
    pub strategy: Strategy,
    pub model: Model,
    pub objective: Objective,
    pub seed: u64,
    pub effort: Effort,
    /// Every rule stays on one machine, as it does under the paper's model.
    pub no_shards: bool,
    /// The plan to stay close to.
    pub earlier: Option<Earlier>,
}

/// An earlier allocation, in terms of the present problem.
#[derive(Clone, Debug, Default)]
pub struct Earlier {
    /// By handler; `None` for one that is new, was sharded or whose core is gone. Placing those is not a move.
    pub cores: Vec<Option<Core>>,
    pub shards: Vec<Shards<Option<Core>>>,
    pub max_moves: Option<usize>,
}

impl Earlier {
    /// Where the handler was, if that core still exists.
    pub fn core_of(&self, problem: &Problem, handler: HandlerId) -> Option<Core> {
        self.cores.get(handler.0).copied().flatten().filter(|&core| problem.has_core(core))
    }

    /// How many handlers `cores` takes from a core that still exists.
    pub fn moves(&self, problem: &Problem, cores: &[Core]) -> usize {
        let is_moved = |&h: &usize| self.core_of(problem, HandlerId(h)).is_some_and(|home| home != cores[h]);
        (0..cores.len()).filter(is_moved).count()
    }
}
