//! The bundle: a Maven project that runs a plan. It is the same for the same input, byte for byte.

mod declarations;
mod deploy;
mod fingerprint;
mod keys;
mod kmodule;
mod manifest;
mod maven;
mod names;
mod routes;
mod rules;
mod runtime;
mod sessions;
mod sources;
mod tables;
mod target;

use std::collections::BTreeMap;

pub use target::Target;
use xxhash_rust::xxh3::xxh3_64;

use crate::analyse::Analysis;
use crate::plan::{self, Plan};
use crate::project::{self, BUNDLE_MARK, CARRIED, COMPILED as JAVA, Files, Project};
use crate::seal::Seal;

/// The folder that the runtime reads its manifest and rules from.
pub const RESOURCES: &str = "app/src/main/resources/cep";

/// The one file that is executable.
pub const SCRIPT: &str = "run";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Bundle {
    pub files: Files,
}

impl Bundle {
    /// `plan` must be a plan of this very analysis, which must have no errors.
    pub fn new(target: Target, project: &Project, analysis: &Analysis, plan: &Plan) -> Self {
        Self::with_runtime(runtime::sources(), target, project, analysis, plan)
    }

    /// For the page, which fetches the runtime's sources only when it needs them.
    pub fn with_runtime(sources: Files, target: Target, project: &Project, analysis: &Analysis, plan: &Plan) -> Self {
        let mut bundle = Self { files: runtime::modules(target.translator(), sources) };
        let bolts = names::bolts(plan);
        let manifest = manifest::write(&mut bundle, project, analysis, plan.model(), &bolts);
        bundle.add(&format!("{RESOURCES}/manifest.json"), manifest);
        bundle.add("plan.json", plan.to_json());
        bundle.add("plan.svg", plan::svg(plan));
        let (paths, contents): (Vec<String>, Vec<&[u8]>) = project.files().unzip();
        let portable = names::portable_paths(&paths);
        let carried = portable.iter().map(|path| format!("{CARRIED}/{path}"));
        bundle.files.extend(carried.zip(contents.into_iter().map(<[u8]>::to_vec)));
        let jars: BTreeMap<String, &Vec<u8>> =
            names::plain_paths(project.jars.keys()).into_iter().zip(project.jars.values()).collect();
        maven::write(&mut bundle, target.translator(), project, analysis, plan, &bolts, jars.keys().collect());
        deploy::write(&mut bundle, target.translator(), &project.data, analysis, plan, &bolts);
        bundle.files.extend(jars.into_iter().map(|(path, bytes)| (format!("lib/{path}"), bytes.clone())));
        // Last, so that the user's own `Services` takes the place of the generated one.
        sources::write(&mut bundle, project, &paths.iter().zip(&portable).collect());
        bundle.list_contents();
        bundle
    }

    /// Whether the file at this path is the runtime's or follows from the plan, and so is nothing to edit.
    pub fn is_planned(path: &str) -> bool {
        let hosts = Target::ALL.map(|target| target.translator().hosts);
        [RESOURCES, "runtime/", "contents/"].iter().chain(&hosts).any(|folder| path.starts_with(folder))
            || matches!(path, "plan.json" | "plan.svg" | "README.md" | "project/stats.json")
            || path.ends_with("/app/PlanTopology.java")
    }

    /// A bundle that is unpacked over this one leaves the list in place, since its name follows from the paths. The
    /// build then knows which files are stale, and which the user has added.
    fn list_contents(&mut self) {
        let paths: String = self.files.keys().map(|path| format!("{path}\n")).collect();
        let name = format!("{:016x}.txt", xxh3_64(paths.as_bytes()));
        self.add(&format!("contents/{name}"), format!("{paths}contents/{name}\n"));
        self.add(BUNDLE_MARK, format!("# The list of this bundle's files.\nlist={name}\n"));
    }

    fn add(&mut self, path: &str, text: String) {
        self.files.insert(path.to_owned(), text.into_bytes());
    }

    /// With no top folder, and with fixed dates and modes.
    pub fn zip(&self) -> Vec<u8> {
        let mode = |path: &str| if path == SCRIPT { 0o755 } else { 0o644 };
        Seal::Zip.bytes(project::pack(self.files.iter().map(|(path, bytes)| (path.clone(), &bytes[..], mode(path)))))
    }
}
