//! The readers of users' files, against Drools' own, against damaged files, and at their limits.

mod damaged;
mod drools;
mod extremes;
mod readers;
