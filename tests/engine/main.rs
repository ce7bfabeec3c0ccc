//! The promise, against real Drools: plans are run through the bundle's runtime, without Storm, beside one engine.

mod applications;
#[path = "../common/mod.rs"]
mod common;
mod crashes;
mod differential;
mod drivers;
mod insisted;
mod motifs;
mod random;
mod replay;
mod runner;
mod split_cases;
mod stateful;
