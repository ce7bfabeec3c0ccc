//! Splits a Drools rule base over machines and writes the Storm or Flink project that runs it.
//!
//! The command line and its files are the interface. The modules below are shared by this crate's own
//! binaries, tests and benchmarks; they are hidden because they may change in any release.

#![doc(hidden)]

pub mod allocate;
pub mod analyse;
#[cfg(feature = "page")]
pub mod app;
pub mod bundle;
#[cfg(feature = "cli")]
pub mod cli;
pub mod diagnostic;
pub mod drl;
pub mod edit;
pub mod escape;
pub mod examples;
pub mod infer;
pub mod pipeline;
pub mod plan;
mod portable;
pub mod project;
pub mod schema;
mod seal;
pub mod source;
