//! What the integration tests share: a project in a temporary folder, the real binary, and real bundles.

#![allow(dead_code, unused_imports, reason = "each test crate uses its own part of this module")]

mod bundle;
mod command;
mod files;
mod jvm;
mod project;
pub mod released;
mod schema;

use std::path::{Path, PathBuf};

pub use bundle::{Bundle, Detection, Results};
pub use command::{Output, measure, planner, run, without_test_variables};
pub use files::*;
pub use jvm::{CLASS_PATH, Jvm};
pub use project::Project;

/// A path inside this repository.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A path inside `../shared`, or inside the folder that `CEP_SHARED` names.
pub fn shared(path: &str) -> PathBuf {
    let path = std::env::var_os("CEP_SHARED").map_or_else(|| repository("../shared"), PathBuf::from).join(path);
    assert!(path.exists(), "{} is missing; set CEP_SHARED to the shared folder", path.display());
    path
}
