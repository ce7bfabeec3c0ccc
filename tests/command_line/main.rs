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
