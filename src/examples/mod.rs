//! The example projects. Their events are generated from fixed seeds, so they are the same everywhere.

mod synthetic;

use crate::project::Files;

struct Example {
    name: &'static str,
    project: fn() -> Files,
    events: fn() -> Files,
}

const EXAMPLES: [Example; 1] = [Example { name: "synthetic", project: synthetic::project, events: synthetic::events }];

pub fn names() -> impl Iterator<Item = &'static str> {
    EXAMPLES.iter().map(|example| example.name)
}

/// The rules, streams and machines.
pub fn project(name: &str) -> Option<Files> {
    EXAMPLES.iter().find(|example| example.name == name).map(|example| (example.project)())
}

/// The project, with event files under `events/`.
pub fn with_events(name: &str) -> Option<Files> {
    let example = EXAMPLES.iter().find(|example| example.name == name)?;
    let events = (example.events)().into_iter().map(|(path, bytes)| (format!("events/{path}"), bytes));
    Some((example.project)().into_iter().chain(events).collect())
}

fn files<const N: usize>(texts: [(&str, String); N]) -> Files {
    texts.into_iter().map(|(path, text)| (path.to_owned(), text.into_bytes())).collect()
}
