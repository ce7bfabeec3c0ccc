//! The engines that a bundle can be for. All that differs between them is in one [`Translator`] each.

mod flink;
mod storm;

use serde::{Deserialize, Serialize};

use super::names::Bolt;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Target {
    #[default]
    Storm,
    Flink,
}

pub(super) struct Translator {
    pub name: &'static str,
    /// What the engine calls that which it runs.
    pub job: &'static str,
    /// The name of its module in the runtime, and that module's pom.
    pub adapter: &'static str,
    pub pom: &'static str,
    /// The text of `PlanTopology.java`.
    pub topology: fn(&[Bolt]) -> String,

    /// Its parts of `example.properties` and `README.md`.
    pub settings: &'static str,
    pub cluster_steps: &'static str,
    /// The values at the top of `run`.
    pub packaging: &'static str,
    pub jar_property: &'static str,
    pub client_folder: &'static str,

    /// The folder with a file for each machine, and that file's text.
    pub hosts: &'static str,
    pub host: fn(&Host) -> String,
    /// What a host tag begins with, and the characters of a machine's name that it cannot keep.
    pub tag_prefix: &'static str,
    pub unfit: &'static [char],
    /// Paths with their texts.
    pub files: &'static [(&'static str, &'static str)],
}

pub(super) struct Host<'a> {
    pub machine: &'a str,
    pub tag: &'a str,
    /// The memory that it must offer.
    pub offer_mb: u32,
}

impl Target {
    pub const ALL: [Self; 2] = [Self::Storm, Self::Flink];

    pub(super) fn translator(self) -> &'static Translator {
        match self {
            Self::Storm => &storm::TRANSLATOR,
            Self::Flink => &flink::TRANSLATOR,
        }
    }

    pub fn name(self) -> &'static str {
        self.translator().name
    }

    /// The engine of a bundle, given whether that has a file in a folder. The first release had no modules.
    pub fn of_bundle(has_files_in: impl Fn(&str) -> bool) -> Option<Self> {
        ["runtime/{}/src/", "src/main/java/cepplanner/runtime/{}/"].iter().find_map(|folder| {
            Self::ALL.into_iter().find(|target| has_files_in(&folder.replace("{}", target.translator().adapter)))
        })
    }
}
