//! The command line, through the real binary. Nothing here needs Java.

#[path = "../common/mod.rs"]
mod common;

mod balancing;
mod bundling;
mod driving;
mod generated;
mod inferring;
mod inputs;
mod outputs;
mod paper;
mod planning;
mod released;
mod repairing;
mod saved;
mod sharding;

use std::path::Path;

use serde_json::Value;

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn read_json(path: impl AsRef<Path>) -> Value {
    serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap()
}
