//! The example projects. Their events are generated from fixed seeds, so they are the same everywhere.

mod alarms;
mod fleet;
mod fraud;
mod gateway;
mod planted;
mod synthetic;
mod vehicles;

use include_dir::{Dir, include_dir};
use rand::SeedableRng;
use rand_pcg::Pcg64;

use crate::project::Files;

static PROJECTS: Dir = include_dir!("$CARGO_MANIFEST_DIR/assets/examples");

struct Example {
    name: &'static str,
    project: fn() -> Files,
    /// The files under `events/`, and the list of planted incidents if there is one.
    events: fn(Seed) -> Files,
}

/// Chooses among an example's draws of events. The example itself has 0.
#[derive(Clone, Copy)]
struct Seed(u64);

impl Seed {
    /// A generator for one of the few things that an example leaves to chance.
    fn chance(self, part: u64) -> Pcg64 {
        Pcg64::seed_from_u64(100 * self.0 + part)
    }
}

const EXAMPLES: [Example; 6] = [
    Example { name: "gateway", project: || embedded("gateway"), events: gateway::events },
    Example { name: "vehicles", project: || embedded("vehicles"), events: vehicles::events },
    Example { name: "fraud", project: || embedded("fraud"), events: fraud::events },
    Example { name: "synthetic", project: synthetic::project, events: synthetic::events },
    Example { name: "fleet", project: fleet::project, events: fleet::events },
    Example { name: "alarms", project: || embedded("alarms"), events: alarms::events },
];

pub fn names() -> impl Iterator<Item = &'static str> {
    EXAMPLES.iter().map(|example| example.name)
}

/// The rules, streams and machines.
pub fn project(name: &str) -> Option<Files> {
    EXAMPLES.iter().find(|example| example.name == name).map(|example| (example.project)())
}

/// The project, with event files under `events/`.
pub fn with_events(name: &str) -> Option<Files> {
    Some(project(name)?.into_iter().chain(events(name, 0)?).collect())
}

/// Only the event files. Each seed gives other values at the same times.
pub fn events(name: &str, seed: u64) -> Option<Files> {
    EXAMPLES.iter().find(|example| example.name == name).map(|example| (example.events)(Seed(seed)))
}

/// The files of `assets/examples/<name>`.
fn embedded(name: &str) -> Files {
    let (mut files, mut folders) = (Files::new(), Vec::from_iter(PROJECTS.get_dir(name)));
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        for file in folder.files() {
            let parts: Vec<_> = file.path().iter().skip(1).map(|part| part.to_string_lossy()).collect();
            files.insert(parts.join("/"), file.contents().to_vec());
        }
    }
    files
}

fn files<const N: usize>(texts: [(&str, String); N]) -> Files {
    texts.into_iter().map(|(path, text)| (path.to_owned(), text.into_bytes())).collect()
}
