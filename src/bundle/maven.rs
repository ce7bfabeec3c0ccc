//! The Maven project: the topology class, the poms, the script and the files around them.

use std::fmt::Display;

use askama::Template;

use super::names::{self, Bolt, streams};
use super::target::Translator;
use super::{Bundle, JAVA, SCRIPT, manifest, runtime};
use crate::analyse::Analysis;
use crate::escape::{markdown, quoted};
use crate::plan::{Machine, Plan};
use crate::project::Project;
use crate::project::data::Dependency;
use crate::project::maven::{Artifact, LEFT_OUT, Libraries, Pom};

// Nothing is escaped by default: a template passes each of the user's names through `quoted` or `markdown`.

#[derive(Template)]
#[template(path = "pom.xml", escape = "none")]
struct TopPom<'a> {
    engine: &'a Translator,
    modules: &'a [String],
}

#[derive(Template)]
#[template(path = "libraries.xml", escape = "html")]
struct LibrariesPom<'a> {
    name: &'a str,
    pom: Pom,
}

/// Coordinates and the names of jars have been checked or made to hold only plain characters.
#[derive(Template)]
#[template(path = "app/pom.xml", escape = "none")]
struct AppPom<'a> {
    engine: &'a Translator,
    libraries: Vec<&'a str>,
    dependencies: Vec<&'a Dependency>,
    lombok: bool,
    jars: Vec<&'a String>,
    modules: &'a [String],
    pinned: &'a [Artifact],
    has_tables: bool,
}

#[derive(Template)]
#[template(path = "run", escape = "none")]
struct Script<'a> {
    engine: &'a Translator,
}

#[derive(Template)]
#[template(path = "example.properties", escape = "none")]
struct Settings<'a> {
    engine: &'a Translator,
}

#[derive(Template)]
#[template(path = "Services.java", escape = "none")]
struct Services<'a> {
    globals: Vec<manifest::Global<'a>>,
    channels: Vec<&'a str>,
}

#[derive(Template)]
#[template(path = "README.md", escape = "none")]
struct Readme<'a> {
    engine: &'a Translator,
    machines: &'a [Machine],
}

pub fn write(
    bundle: &mut Bundle,
    engine: &Translator,
    project: &Project,
    analysis: &Analysis,
    plan: &Plan,
    bolts: &[Bolt],
    jars: Vec<&String>,
) {
    let (globals, channels) = (manifest::globals(analysis), manifest::channels(analysis));
    let lombok = project.java_files.iter().any(|file| file.uses_lombok);
    if let Some(&config) = project.lombok_configs.first().filter(|_| lombok) {
        bundle.add(&format!("{JAVA}/lombok.config"), project.sources.file(config).text.clone());
    }
    // A Lombok older than the compiler fails, so the template names the version.
    let is_lombok =
        |dependency: &&Dependency| dependency.group == "org.projectlombok" && dependency.artifact == "lombok";
    let dependencies =
        project.data.dependencies.iter().filter(|dependency| !lombok || !is_lombok(dependency)).collect();
    let mut add = |path: &str, text: &dyn Display| bundle.add(path, format!("{text}\n"));
    let Libraries { poms, pinned } = &project.libraries;
    let modules = &names::modules(poms.iter().map(|pom| &*pom.own.name));
    for (name, mut pom) in modules.iter().zip(poms.iter().cloned()) {
        // The checks that a parent binds are for a build with the sources.
        let checks = ["enforcer.skip", "checkstyle.skip"].into_iter().filter(|_| pom.parent.is_some());
        pom.properties.extend(Vec::from_iter(checks.map(|key| (key.to_owned(), "true".to_owned()))));
        add(&format!("libraries/{name}/pom.xml"), &LibrariesPom { name, pom });
    }
    let (libraries, has_tables) = (runtime::libraries(engine), project.tables().next().is_some());
    add("pom.xml", &TopPom { engine, modules });
    add("app/pom.xml", &AppPom { engine, libraries, dependencies, lombok, jars, modules, pinned, has_tables });
    add(&format!("{JAVA}/cepplanner/app/PlanTopology.java"), &(engine.topology)(bolts));
    add(&format!("{JAVA}/cepplanner/app/Services.java"), &Services { globals, channels });
    add("README.md", &Readme { engine, machines: &plan.machines });
    add(SCRIPT, &Script { engine });
    add("deploy/example.properties", &Settings { engine });
    add("deploy/alerts.yml", &include_str!("../../assets/bundle/alerts.yml").trim_end());
}
