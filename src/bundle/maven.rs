//! The Maven project: the topology class, the poms, the script and the files around them.

use std::collections::BTreeSet;
use std::fmt::Display;

use askama::Template;

use super::names::Bolt;
use super::target::{Operator, Translator};
use super::{Bundle, JAVA, SCRIPT, manifest, runtime};
use crate::analyse::Analysis;
use crate::escape::{markdown, quoted};
use crate::plan::Plan;
use crate::project::Project;
use crate::project::data::Dependency;

// The templates escape nothing: each value is escaped here for its own place.

#[derive(Template)]
#[template(path = "pom.xml", escape = "none")]
struct TopPom<'a> {
    engine: &'a Translator,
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
    globals: Vec<ServiceGlobal<'a>>,
    channels: Vec<String>,
}

struct ServiceGlobal<'a> {
    name: String,
    r#type: &'a str,
}

#[derive(Template)]
#[template(path = "README.md", escape = "none")]
struct Readme<'a> {
    engine: &'a Translator,
    machines: Vec<ReadmeMachine>,
}

struct ReadmeMachine {
    name: String,
    rules: usize,
    streams: usize,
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
    let bolts = bolts.iter().map(|bolt| Operator {
        id: &bolt.id,
        machine: quoted(&bolt.machine.name),
        core: bolt.core,
        streams: (bolt.sessions.iter().flat_map(|session| &session.streams))
            .collect::<BTreeSet<_>>()
            .into_iter()
            .map(|stream| quoted(stream))
            .collect(),
    });
    let globals = manifest::globals(analysis).into_iter();
    let globals = globals.map(|global| ServiceGlobal { name: quoted(global.name), r#type: global.r#type });
    let channels = manifest::channels(analysis).into_iter().map(quoted).collect();
    let machines = plan.machines.iter().map(|machine| ReadmeMachine {
        name: markdown(&machine.name),
        rules: machine.rules.len(),
        streams: machine.sessions.iter().flat_map(|session| &session.streams).collect::<BTreeSet<_>>().len(),
    });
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
    add("pom.xml", &TopPom { engine });
    add("app/pom.xml", &AppPom { engine, libraries: runtime::libraries(engine), dependencies, lombok, jars });
    add(&format!("{JAVA}/cepplanner/app/PlanTopology.java"), &(engine.topology)(&bolts.collect::<Vec<_>>()));
    add(&format!("{JAVA}/cepplanner/app/Services.java"), &Services { globals: globals.collect(), channels });
    add("README.md", &Readme { engine, machines: machines.collect() });
    add(SCRIPT, &Script { engine });
    add("deploy/example.properties", &Settings { engine });
}
