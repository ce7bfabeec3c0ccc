//! Splits a Drools rule base over machines and writes the Storm or Flink project that runs it.
//!
//! The command line and its files are the interface. The modules below are shared by this crate's own
//! binaries, tests and benchmarks; they are hidden because they may change in any release.

#[doc(hidden)]
pub mod allocate;
#[doc(hidden)]
pub mod analyse;
#[cfg(feature = "page")]
#[doc(hidden)]
pub mod app;
#[doc(hidden)]
pub mod bundle;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod drl;
#[doc(hidden)]
pub mod edit;
#[doc(hidden)]
pub mod escape;
#[doc(hidden)]
pub mod examples;
#[doc(hidden)]
pub mod infer;
#[doc(hidden)]
pub mod pipeline;
#[doc(hidden)]
pub mod plan;
mod portable;
#[doc(hidden)]
pub mod project;
#[doc(hidden)]
pub mod schema;
mod seal;
#[doc(hidden)]
pub mod source;
