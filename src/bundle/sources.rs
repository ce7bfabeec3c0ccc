//! The user's classes and resources, where Maven wants them.

use std::collections::{BTreeMap, BTreeSet};

use super::{Bundle, JAVA, RESOURCES, names};
use crate::project::{Project, SOURCES, Written};
use crate::{plan, portable};

/// `carried` has each file's path in the bundle's copy of the project.
pub fn write(bundle: &mut Bundle, project: &Project, carried: &BTreeMap<&String, &String>) {
    let mut origins = BTreeMap::new();
    let sources = project.java_files.iter().map(|file| (&*file.package, project.sources.file(file.file)));
    let paths = names::source_paths(sources.clone().map(|(package, source)| (package, &*source.path)));
    for (path, (_, source)) in paths.into_iter().zip(sources) {
        bundle.add(&format!("{JAVA}/{path}"), source.text.clone());
        origins.insert(path, carried[&source.path].clone());
    }
    for package in emptied_packages(project) {
        let path = &names::source_paths([(package, "package-info.java")].into_iter())[0];
        bundle.add(&format!("{JAVA}/{path}"), format!("// The rules reach none of its classes.\npackage {package};\n"));
    }
    let compiled =
        bundle.files.iter().filter_map(|(path, bytes)| Some((path.strip_prefix(JAVA)?.strip_prefix('/')?, bytes)));
    let written: BTreeMap<_, _> =
        compiled.map(|(path, bytes)| (path, Written::new(origins.remove(path), bytes))).collect();
    bundle.add(SOURCES, plan::json(&written));
    for resource in &project.resources {
        let path = format!("app/src/main/resources/{}", portable::path(&resource.name));
        if !path.starts_with(&format!("{RESOURCES}/")) {
            bundle.files.insert(path, resource.bytes.clone());
        }
    }
}

/// Java refuses an import of a whole package that has no class. Those of a checkout begin as the importer's does.
fn emptied_packages(project: &Project) -> BTreeSet<&str> {
    let filled: BTreeSet<&str> =
        project.java_files.iter().chain(&project.jar_files).map(|file| &*file.package).collect();
    let of_checkout =
        project.java_files.iter().filter(|file| !project.sources.file(file.file).path.starts_with("java/"));
    let imported = of_checkout.flat_map(|file| {
        let wildcards =
            file.imports.iter().filter(|import| import.wildcard && !import.member).map(|import| &*import.path);
        wildcards.filter(|package| package.split('.').next() == file.package.split('.').next())
    });
    imported.filter(|package| !filled.contains(package) && !package.contains(char::is_uppercase)).collect()
}
