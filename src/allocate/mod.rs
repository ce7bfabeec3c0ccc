//! Places handlers on cores. This stage sees numbers, never DRL.

mod problem;

pub use problem::*;
