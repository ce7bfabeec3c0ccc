//! What the checkout's POMs hand to the bundle's Maven.

use std::collections::BTreeSet;

use super::{Artifact, Checkout, ModuleId, Pom};
use crate::diagnostic::Diagnostic;

/// Groups and names that a bundle has in its own version, or that would take the log from its engine.
pub const LEFT_OUT: [[&str; 2]; 15] = [
    ["org.drools", "*"],
    ["org.kie", "*"],
    ["org.kie.soup", "*"],
    ["org.kie.server", "*"],
    ["org.kie.kogito", "*"],
    ["org.jbpm", "*"],
    ["org.mvel", "*"],
    ["org.eclipse.jdt.core.compiler", "*"],
    ["org.apache.storm", "*"],
    ["org.apache.flink", "*"],
    ["org.projectlombok", "*"],
    ["org.slf4j", "*"],
    ["org.apache.logging.log4j", "*"],
    ["ch.qos.logback", "*"],
    ["org.springframework.boot", "spring-boot-starter-logging"],
];

/// The starts of the groups of all that the runtime and its engines bring along.
pub const RUNTIME_GROUPS: &str = "at.yawk.lz4 com.esotericsoftware com.fasterxml.jackson com.github.luben \
    com.github.spotbugs com.google.code.findbugs com.google.protobuf com.rabbitmq com.sun.activation commons- \
    info.picocli io.dropwizard.metrics jakarta.activation jakarta.servlet jakarta.xml.bind javax.annotation jline \
    net.minidev org.antlr org.apache.commons org.apache.flink org.apache.httpcomponents org.apache.kafka \
    org.apache.logging.log4j org.apache.storm org.bouncycastle org.drools org.eclipse.jdt org.hdrhistogram \
    org.javassist org.kie org.mvel org.objenesis org.ow2.asm org.rocksdb org.slf4j org.snakeyaml org.xerial.snappy \
    org.yaml tools.profiler";

#[derive(Clone, Debug, Default)]
pub struct Libraries {
    /// One for each module that needs any. Each stands alone, but for a parent outside the checkout.
    pub poms: Vec<Pom>,
    /// The managed versions that hold for what those bring along too.
    pub pinned: Vec<Artifact>,
}

fn is_left_out(artifact: &Artifact) -> bool {
    LEFT_OUT.iter().any(|&[group, name]| artifact.group == group && (name == "*" || artifact.name == name))
}

impl Libraries {
    /// Whether they may have classes that the planner does not know of.
    pub fn may_add_classes(&self) -> bool {
        let mut all = self.poms.iter().flat_map(|pom| &pom.dependencies);
        all.any(|dependency| !dependency.group.starts_with("com.fasterxml.jackson"))
    }
}

impl Checkout {
    /// For the modules with these files, and those that they depend on.
    pub fn libraries<'p>(&self, paths: impl Iterator<Item = &'p str>, out: &mut Vec<Diagnostic>) -> Libraries {
        let owners: BTreeSet<ModuleId> = paths.filter_map(|path| self.owner(path)).collect();
        let needed: BTreeSet<ModuleId> = owners.iter().flat_map(|&id| &self.modules[id].closure).copied().collect();
        out.extend(needed.iter().flat_map(|&id| self.modules[id].faults.clone()));
        let poms: Vec<Pom> = needed.iter().map(|&id| self.for_bundle(&self.modules[id].pom)).collect();
        let stated: Vec<_> =
            poms.iter().flat_map(|pom| &pom.dependencies).filter(|one| !one.version.is_empty()).collect();
        let is_pinned = |one: &&Artifact| {
            matches!(&*one.scope, "" | "compile" | "runtime")
                && !one.version.is_empty()
                && !one.version.contains("${")
                && !RUNTIME_GROUPS.split(' ').any(|start| one.group.starts_with(start))
                && !stated.iter().any(|own| own.is_like(one))
        };
        let pinned = distinct(poms.iter().flat_map(|pom| &pom.managed).filter(is_pinned).cloned());
        let poms: Vec<Pom> = poms.into_iter().filter(|pom| !pom.dependencies.is_empty()).collect();
        Libraries { pinned: if poms.is_empty() { Vec::new() } else { pinned }, poms }
    }

    fn for_bundle(&self, pom: &Pom) -> Pom {
        let imported = pom.managed.iter().filter(|one| one.scope == "import").filter_map(|one| self.find(one));
        let managed = pom.managed.iter().chain(imported.flat_map(|id| &self.modules[id].pom.managed));
        let managed = distinct(managed.filter(|one| self.find(one).is_none()).cloned().map(in_bundle));
        let is_needed = |one: &Artifact| {
            let scopes = [one].into_iter().chain(managed.iter().filter(|own| own.is_like(one))).map(|own| &*own.scope);
            // The jar of a system dependency is in the checkout, and so under `lib/`.
            let is_built = !matches!(scopes.into_iter().find(|scope| !scope.is_empty()), Some("test" | "system"));
            is_built && !is_left_out(one) && self.find(one).is_none()
        };
        let dependencies =
            distinct(pom.dependencies.iter().cloned()).into_iter().filter(is_needed).map(in_bundle).collect();
        let mut ids = BTreeSet::new();
        let repositories = pom.repositories.iter().filter(|[id, _]| ids.insert(id)).cloned().collect();
        let managed = managed.into_iter().filter(|one| one.scope != "system").collect();
        Pom { managed, dependencies, repositories, ..pom.clone() }
    }
}

/// No container provides anything to a bundle.
fn in_bundle(artifact: Artifact) -> Artifact {
    if artifact.scope == "provided" { Artifact { scope: "compile".to_owned(), ..artifact } } else { artifact }
}

/// The first of each, which is a module's own where its parent has another.
fn distinct(artifacts: impl Iterator<Item = Artifact>) -> Vec<Artifact> {
    let mut seen = BTreeSet::new();
    artifacts
        .filter(|one| seen.insert([&one.group, &one.name, &one.kind, &one.classifier].map(String::clone)))
        .collect()
}
