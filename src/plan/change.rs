//! What a plan changes of the earlier one that it was made from.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Change {
    /// What the earlier placement costs at today's rates, without the rules that are new.
    pub before: Before,
    pub moves: Vec<Move>,
    /// Handlers whose keys are cut otherwise than before, so that all their state is rebuilt.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub resharded: Vec<Resharded>,
    /// The handlers that a handover would warm up, and those whose state it would lose. A handler that stays in its
    /// place is among them if another joins or leaves its session.
    pub warmed: Vec<String>,
    pub lost: Vec<String>,
}

/// What a handover does with a session's state, if the text of its rules is still the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Fate {
    /// It has the same rules and keys as before, and moves whole.
    Kept,
    /// By replay.
    Warmed,
    #[default]
    Lost,
}

#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Resharded {
    pub handler: String,
    /// The numbers of shards; 1 for a handler that runs whole.
    pub from: usize,
    pub to: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Before {
    pub total: f64,
    pub peak: f64,
}

#[derive(Clone, Debug, PartialEq, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Move {
    pub handler: String,
    pub rules: Vec<String>,
    pub from: Place,
    pub to: Place,
    /// The facts and events that the handler has to rebuild.
    pub state_mb: f64,
    /// The core is gone, or a new tie pulls the rules away. `--max-moves` does not count such a move.
    pub forced: bool,
    pub state: Fate,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Place {
    pub machine: String,
    pub core: usize,
}

/// Cores count from 0, as in `plan.json` and in the names of tasks.
impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} core {}", self.machine, self.core)
    }
}

impl Change {
    /// Those that lose state come first, so that a list which is cut short still has them.
    pub fn moves_to_show(&self) -> impl Iterator<Item = &Move> {
        let (losing, others): (Vec<_>, Vec<_>) = self.moves.iter().partition(|one| one.state == Fate::Lost);
        losing.into_iter().chain(others)
    }
}

impl Fate {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Warmed => "warmed up",
            Self::Lost => "lost",
        }
    }
}
