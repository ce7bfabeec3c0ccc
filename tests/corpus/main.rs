//! The readers of users' files, against Drools' own, against damaged files, and at their limits.

#[path = "../common/mod.rs"]
mod common;
mod damaged;
mod drools;
mod extremes;
mod readers;
