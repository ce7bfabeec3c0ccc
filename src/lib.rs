//! Splits a Drools rule base over machines and writes the Storm project that runs it.
//!
//! The command line and its files are the interface. The modules below are shared by this crate's own
//! binaries, tests and benchmarks; they are hidden because they may change in any release.

#[doc(hidden)]
pub mod allocate;
