//! One `pom.xml`, as far as it says where sources and resources are and which libraries they need.

use std::collections::BTreeMap;

use roxmltree::Node;

use crate::diagnostic::Diagnostic;
use crate::project::xml;
use crate::source::FileId;

/// Of a text with its properties filled in, and of the properties that lead to each other in it.
const LONGEST: usize = 4096;
const MOST_REPLACED: usize = 100;

/// A dependency or a parent. A part that the POM leaves out is empty.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Artifact {
    pub group: String,
    pub name: String,
    pub version: String,
    pub kind: String,
    pub classifier: String,
    pub scope: String,
    /// Each a group with a name.
    pub exclusions: Vec<[String; 2]>,
}

#[derive(Clone, Debug, Default)]
pub struct Pom {
    pub own: Artifact,
    pub parent: Option<Artifact>,
    pub properties: BTreeMap<String, String>,
    pub managed: Vec<Artifact>,
    pub dependencies: Vec<Artifact>,
    /// Each an id with its address.
    pub repositories: Vec<[String; 2]>,
    /// Folders, from the POM's own. An empty list stands for Maven's default.
    pub sources: Vec<String>,
    pub resources: Vec<String>,
    pub tests: Vec<String>,
}

/// The elements at a path such as `build/resources/resource`.
fn all<'a>(from: Node<'a, 'a>, path: &str) -> Vec<Node<'a, 'a>> {
    path.split('/').fold(vec![from], |nodes, name| {
        nodes.iter().flat_map(Node::children).filter(|child| child.tag_name().name() == name).collect()
    })
}

fn content(node: Node) -> String {
    String::from_iter(node.children().filter(Node::is_text).filter_map(|part| part.text())).trim().to_owned()
}

fn texts(from: Node, path: &str) -> Vec<String> {
    all(from, path).into_iter().map(content).collect()
}

fn text(from: Node, name: &str) -> String {
    texts(from, name).pop().unwrap_or_default()
}

fn artifact(node: Node) -> Artifact {
    let [group, name, version, kind, classifier, scope] =
        ["groupId", "artifactId", "version", "type", "classifier", "scope"].map(|part| text(node, part));
    let exclusion = |node| ["groupId", "artifactId"].map(|part| text(node, part));
    let exclusions = all(node, "exclusions/exclusion").into_iter().map(exclusion).collect();
    Artifact { group, name, version, kind, classifier, scope, exclusions }
}

impl Artifact {
    /// Those that it has, each with the name of its element.
    pub fn optional_parts(&self) -> Vec<(&str, &String)> {
        let all = [
            ("version", &self.version),
            ("type", &self.kind),
            ("classifier", &self.classifier),
            ("scope", &self.scope),
        ];
        all.into_iter().filter(|(_, text)| !text.is_empty()).collect()
    }

    pub fn is_like(&self, other: &Self) -> bool {
        (&self.group, &self.name, &self.classifier) == (&other.group, &other.name, &other.classifier)
    }
}

impl Pom {
    pub fn read(file: FileId, source: &str) -> Result<Self, Diagnostic> {
        let document = xml::parse(file, source, "project")?;
        let top = document.root_element();
        let mut pom = Self { own: artifact(top), parent: all(top, "parent").pop().map(artifact), ..Self::default() };
        let is_active = |profile: &Node| text(*profile, "activation/activeByDefault") == "true";
        for part in [top].into_iter().chain(all(top, "profiles/profile").into_iter().filter(is_active)) {
            let properties =
                all(part, "properties").into_iter().flat_map(|list| list.children().filter(Node::is_element));
            pom.properties.extend(properties.map(|one| (one.tag_name().name().to_owned(), content(one))));
            pom.managed.extend(all(part, "dependencyManagement/dependencies/dependency").into_iter().map(artifact));
            pom.dependencies.extend(all(part, "dependencies/dependency").into_iter().map(artifact));
            let repositories = all(part, "repositories/repository").into_iter();
            pom.repositories.extend(repositories.map(|one| ["id", "url"].map(|name| text(one, name))));
            pom.sources.extend(texts(part, "build/sourceDirectory"));
            pom.resources.extend(texts(part, "build/resources/resource/directory"));
            pom.tests.extend(texts(part, "build/testSourceDirectory"));
            pom.tests.extend(texts(part, "build/testResources/testResource/directory"));
        }
        if let Some(parent) = &pom.parent {
            let own = [(&mut pom.own.group, &parent.group), (&mut pom.own.version, &parent.version)];
            own.into_iter().filter(|(own, _)| own.is_empty()).for_each(|(own, inherited)| own.clone_from(inherited));
        }
        Ok(pom)
    }

    /// Takes from its parent what it does not say itself. The grandparent becomes its parent.
    pub fn inherit(&mut self, parent: &Self) {
        self.parent.clone_from(&parent.parent);
        self.properties = parent.properties.clone().into_iter().chain(std::mem::take(&mut self.properties)).collect();
        self.managed.extend_from_slice(&parent.managed);
        self.dependencies.extend_from_slice(&parent.dependencies);
        self.repositories.extend_from_slice(&parent.repositories);
        let folders = [
            (&mut self.sources, &parent.sources),
            (&mut self.resources, &parent.resources),
            (&mut self.tests, &parent.tests),
        ];
        folders.into_iter().filter(|(own, _)| own.is_empty()).for_each(|(own, inherited)| own.clone_from(inherited));
    }

    /// Fills in the properties that the checkout defines, and leaves the others to Maven.
    pub fn interpolate(&mut self, direct_parent: &Artifact) {
        let mut known = self.properties.clone();
        for (prefix, of) in [("", &self.own), ("parent.", direct_parent)] {
            for (name, value) in [("groupId", &of.group), ("artifactId", &of.name), ("version", &of.version)] {
                known.entry(format!("{prefix}{name}")).or_insert_with(|| value.clone());
                known.extend(["project.", "pom."].map(|model| (format!("{model}{prefix}{name}"), value.clone())));
            }
        }
        known.extend(["basedir", "project.basedir"].map(|name| (name.to_owned(), ".".to_owned())));
        let artifacts = self.parent.iter_mut().chain(&mut self.managed).chain(&mut self.dependencies);
        let parts = artifacts.flat_map(|Artifact { group, name, version, kind, classifier, scope, exclusions }| {
            [group, name, version, kind, classifier, scope].into_iter().chain(exclusions.iter_mut().flatten())
        });
        let folders = self.sources.iter_mut().chain(&mut self.resources).chain(&mut self.tests);
        let others = self.properties.values_mut().chain(self.repositories.iter_mut().flatten());
        parts.chain(folders).chain(others).for_each(|text| fill(text, &known));
    }
}

fn fill(text: &mut String, known: &BTreeMap<String, String>) {
    let mut done = 0;
    for _ in 0..MOST_REPLACED {
        let Some(start) = text[done..].find("${").map(|at| done + at) else { return };
        let Some(end) = text[start..].find('}').map(|at| start + at) else { return };
        match known.get(&text[start + 2..end]).filter(|value| text.len() + value.len() <= LONGEST) {
            Some(value) => text.replace_range(start..=end, value),
            None => done = end,
        }
    }
}
