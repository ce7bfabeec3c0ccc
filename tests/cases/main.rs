//! Small projects with results that were worked out apart from the product: by counting, or with plain Drools and Jackson.

mod case;
#[path = "../common/mod.rs"]
mod common;

mod building;
mod constraints;
mod events;
mod globals;
mod intake;
mod kmodule;
mod refusals;
mod released;
mod restores;
mod shards;
mod subtypes;
mod text;
mod verifying;
mod zones;
