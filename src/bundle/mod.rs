//! The bundle: a Maven project that runs a plan. It is the same for the same input, byte for byte.

mod declarations;
mod deploy;
mod fingerprint;
mod kmodule;
mod manifest;
mod maven;
mod names;
mod routes;
mod rules;
mod sessions;
mod target;

use std::collections::BTreeMap;

use include_dir::{Dir, include_dir};
pub use target::Target;

use crate::analyse::Analysis;
use crate::plan::{self, Plan};
use crate::project::{self, CARRIED, Files, Project};
use crate::seal::Seal;

/// Only the sources: the runtime's tests and build output stay out of the planner.
static RUNTIME: [Dir; 4] = [
    include_dir!("$CARGO_MANIFEST_DIR/assets/runtime/api/src/main"),
    include_dir!("$CARGO_MANIFEST_DIR/assets/runtime/core/src/main"),
    include_dir!("$CARGO_MANIFEST_DIR/assets/runtime/storm/src/main"),
    include_dir!("$CARGO_MANIFEST_DIR/assets/runtime/flink/src/main"),
];

/// The folder that the runtime reads its manifest and rules from.
pub const RESOURCES: &str = "src/main/resources/cep";

/// The one file that is executable.
pub const SCRIPT: &str = "run";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bundle {
    pub files: Files,
}

impl Bundle {
    /// `plan` must be a plan of this very analysis, which must have no errors.
    pub fn new(target: Target, project: &Project, analysis: &Analysis, plan: &Plan) -> Self {
        let mut bundle = Self::default();
        RUNTIME.iter().for_each(|module| bundle.add_tree(module));
        bundle.files.retain(|path, _| target.carries(path));
        bundle.files.extend(Self::without_runtime(target, project, analysis, plan).files);
        bundle
    }

    /// For the page, which fetches the runtime's sources only when it needs them, and adds those that the target carries.
    pub fn without_runtime(target: Target, project: &Project, analysis: &Analysis, plan: &Plan) -> Self {
        let mut bundle = Self::default();
        let bolts = names::bolts(plan);
        let manifest = manifest::write(project, analysis, plan.model(), &bolts, &mut |path, text| {
            bundle.add(&format!("{RESOURCES}/{path}"), text)
        });
        bundle.add(&format!("{RESOURCES}/manifest.json"), manifest);
        bundle.add("plan.json", plan.to_json());
        bundle.add("plan.svg", plan::svg(plan));
        let (paths, contents): (Vec<String>, Vec<&[u8]>) = project.files().unzip();
        let carried = names::portable_paths(&paths).into_iter().map(|path| format!("{CARRIED}/{path}"));
        bundle.files.extend(carried.zip(contents.into_iter().map(<[u8]>::to_vec)));
        let jars: BTreeMap<String, &Vec<u8>> =
            names::plain_paths(project.jars.keys()).into_iter().zip(project.jars.values()).collect();
        maven::write(&mut bundle, target.translator(), project, analysis, plan, &bolts, jars.keys().collect());
        deploy::write(&mut bundle, target.translator(), analysis, plan, &bolts);
        bundle.files.extend(jars.into_iter().map(|(path, bytes)| (format!("lib/{path}"), bytes.clone())));
        // Last, so that the user's own `Services` takes the place of the generated one.
        let sources = project.java_files.iter().map(|file| (&*file.package, project.sources.file(file.file)));
        let paths = names::source_paths(sources.clone().map(|(package, source)| (package, &*source.path)));
        for (path, (_, source)) in paths.into_iter().zip(sources) {
            bundle.add(&format!("src/main/java/{path}"), source.text.clone());
        }
        bundle
    }

    /// Whether the file at this path follows from the plan, and so is nothing to edit.
    pub fn is_planned(path: &str) -> bool {
        let is_below =
            path.starts_with(RESOURCES) || Target::ALL.iter().any(|target| path.starts_with(target.translator().hosts));
        is_below
            || matches!(path, "plan.json" | "plan.svg" | "README.md" | "project/stats.json")
            || path.ends_with("/app/PlanTopology.java")
    }

    fn add(&mut self, path: &str, text: String) {
        self.files.insert(path.to_owned(), text.into_bytes());
    }

    fn add_tree(&mut self, folder: &Dir) {
        for file in folder.files() {
            let path = file.path().to_string_lossy().replace('\\', "/");
            self.files.insert(format!("src/main/{path}"), file.contents().to_vec());
        }
        folder.dirs().for_each(|folder| self.add_tree(folder));
    }

    /// With no top folder, and with fixed dates and modes.
    pub fn zip(&self) -> Vec<u8> {
        let mode = |path: &str| if path == SCRIPT { 0o755 } else { 0o644 };
        Seal::Zip.bytes(project::pack(self.files.iter().map(|(path, bytes)| (path.clone(), &bytes[..], mode(path)))))
    }
}
