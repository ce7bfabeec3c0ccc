//! The user's classes that a bundle needs: all of `java/`, and what is reached of a checkout and of the jars.

mod imports;
mod index;
mod jars;
mod names;
mod stub;

use std::collections::{BTreeMap, BTreeSet};

pub use imports::check as check_imports;
use index::{Class, Index};
use names::Scope;

use super::paths::{POM, Role, role};
use super::resources::{self, Names};
use super::{Files, Project, decode, driven};
use crate::diagnostic::Diagnostic;
use crate::drl::syntax::TypeForm;
use crate::drl::traversal::patterns;
use crate::drl::{java, words};
use crate::source::{FileId, Span, Word};

const SERVICES: &str = "cepplanner.app.Services";

/// The classes that have been reached, and those whose own names are still to be followed.
struct Search<'f> {
    index: Index<'f>,
    reached: BTreeSet<Class>,
    pending: Vec<Class>,
    /// The simple names of the classes that the project has so far.
    supplied: BTreeSet<String>,
    texts: Names,
}

impl Project {
    pub(super) fn read_classes(&mut self, files: &Files) {
        // A `java/` with a POM is a checkout of that name.
        let is_whole = |path: &str| path.starts_with("java/") && !files.contains_key(&format!("java/{POM}"));
        let sources = files.iter().filter(|(path, _)| role(path) == Some(Role::Java));
        let (whole, others): (Vec<_>, Vec<_>) = sources.partition(|(path, _)| is_whole(path));
        whole.into_iter().for_each(|(path, bytes)| _ = self.read_java(path, bytes));
        let others = others.into_iter().filter(|(path, _)| !self.checkout.is_of_tests(path)).collect();
        let index = Index::new(self, others, files);
        let is_resource = |path: &&String| {
            matches!(role(path), None | Some(Role::Sheet))
                && self.tables.iter().all(|table| self.sources.file(table.file).path != **path)
        };
        let mut resources: BTreeMap<String, &String> = BTreeMap::new();
        for path in files.keys().filter(is_resource).filter(|path| self.checkout.bears_on_application(path)) {
            self.checkout.as_resource(path).inspect(|name| _ = resources.entry((*name).to_owned()).or_insert(path));
        }
        if index.is_empty() && resources.is_empty() && self.data.classes.is_empty() {
            return self.diagnostics.extend(index.faults());
        }
        let (reached, pending, supplied, texts) = Default::default();
        let mut search = Search { index, reached, pending, supplied, texts };
        search.start_at_rules(self);
        search.follow(self);
        search.start_at_settings(self);
        loop {
            search.follow(self);
            for (name, path) in std::mem::take(&mut resources) {
                if !search.texts.fit(&name) {
                    resources.insert(name, path);
                    continue;
                }
                let providers = Some(decode(&files[path], None).text).filter(|_| resources::lists_providers(&name));
                providers.iter().for_each(|text| search.mentioned(text, &Scope::default()));
                self.resources.push(Resource { path: path.clone(), name, bytes: files[path].clone() });
            }
            if search.pending.is_empty() {
                break;
            }
        }
        // As they would be in a copy that has nothing else.
        let path = |file: FileId| &self.sources.file(file).path;
        self.java_files.sort_by_key(|file| path(file.file));
        self.diagnostics.extend(search.index.faults());
        self.read_drivers(&search);
    }

    /// False if it could not be read.
    fn read_java(&mut self, path: &str, bytes: &[u8]) -> bool {
        let Ok(file) = self.add_code(path, bytes) else { return false };
        let (outline, error) = java::parse(file, &self.sources.file(file).text);
        self.java_files.push(outline);
        self.diagnostics.extend(error.map(|error| {
            Diagnostic::warning("java-source", error.span, format!("this source was not understood: {}", error.message))
                .help("its class counts as unknown code; it is still compiled into the bundle")
        }));
        true
    }

    /// What is not reached belongs to the driver. A source that shows a stream is kept in the bundle's copy of the project.
    fn read_drivers(&mut self, search: &Search) {
        let texts = self
            .rule_files
            .iter()
            .map(|file| &self.sources.file(file.file).text)
            .filter(|_| self.data.streams.is_empty());
        let made: BTreeSet<String> = texts.flat_map(|text| driven::made_in(text)).map(str::to_owned).collect();
        let unreached =
            search.index.sources.iter().enumerate().filter(|(at, _)| !search.reached.contains(&Class::Source(*at)));
        for (_, source) in
            unreached.filter(|(_, source)| !made.is_empty() && self.checkout.bears_on_application(source.path))
        {
            let both: Vec<&str> =
                driven::inserted_in(&source.text).into_iter().filter(|class| made.contains(*class)).collect();
            if !both.is_empty() {
                let file = self.sources.add(source.path.to_owned(), source.text.clone());
                self.data
                    .driver_inserts
                    .extend(both.iter().map(|&class| Word { text: class.to_owned(), span: Span::new(file, 0, 0) }));
                self.carried.push(file);
            }
        }
    }
}

/// A file that the bundle has on its class path.
#[derive(Clone, Debug)]
pub struct Resource {
    /// In the project, and on the class path.
    pub path: String,
    pub name: String,
    pub bytes: Vec<u8>,
}

impl Search<'_> {
    fn reach(&mut self, classes: impl IntoIterator<Item = Class>) {
        self.pending.extend(classes.into_iter().filter(|&class| self.reached.insert(class)));
    }

    fn mentioned(&mut self, code: &str, scope: &Scope) {
        self.texts.add(code);
        for name in names::in_code(code) {
            let found: Vec<Class> = scope.meanings(&name).filter_map(|full| self.index.find(&full)).collect();
            self.reach(found);
        }
    }

    fn start_at_rules(&mut self, project: &Project) {
        let mut scopes: BTreeMap<&str, Scope> = BTreeMap::new();
        for file in &project.rule_files {
            scopes.entry(&file.package).or_insert_with(|| Scope::of(&file.package)).import(&file.imports);
            let declared = file.types.iter().filter(|class| !class.fields.is_empty());
            self.supplied.extend(declared.map(|class| class.name.text.clone()));
        }
        for file in &project.rule_files {
            let scope = &scopes[&*file.package];
            self.mentioned(&project.sources.file(file.file).text, scope);
            // Where the streams are inferred, those of an abstract type are its subclasses.
            let read =
                file.rules.iter().flat_map(|rule| patterns(rule.conditions())).map(|pattern| &pattern.class.text);
            for name in read.filter(|_| project.data.streams.is_empty()).collect::<BTreeSet<_>>() {
                for full in scope.meanings(name).collect::<Vec<_>>() {
                    if self.index.form(&full) == Some(TypeForm::Abstract) {
                        let below = self.index.subclasses(&full);
                        self.reach(below);
                    }
                }
            }
        }
        (0..project.java_files.len()).for_each(|at| self.within(project, &project.java_files[at]));
    }

    fn start_at_settings(&mut self, project: &mut Project) {
        let services = self.index.find(SERVICES).filter(|class| matches!(class, Class::Source(_)));
        self.reach(services);
        let of_kmodule = project.bases.iter().map(|base| &base.kmodule);
        let of_kmodule = of_kmodule
            .flat_map(|own| own.calendars.values().chain(own.channels.values()).chain(own.properties.values()));
        for name in project.data.class_names().chain(of_kmodule.map(|name| &*name.text)) {
            let name = name.trim_end_matches("[]").replace('$', ".");
            let found = if name.contains('.') || self.supplied.contains(&name) {
                Vec::new()
            } else {
                self.index.by_simple_name(&name)
            };
            self.reach(found);
            self.mentioned(&name, &Scope::default());
        }
        for name in &project.data.classes {
            let found = self.index.matching(&name.text);
            let is_known =
                project.java_files.iter().any(|file| file.types.iter().any(|own| file.full_name(own) == name.text));
            if found.is_empty() && !is_known {
                let error = Diagnostic::error(
                    "unknown-type",
                    name.span,
                    format!("no source of the checkout fits `{}`", name.text),
                );
                project.diagnostics.push(error.help("give a class with its package, or a package with `.*`"));
            }
            self.reach(found);
        }
    }

    fn follow(&mut self, project: &mut Project) {
        while let Some(class) = self.pending.pop() {
            let outline = match class {
                Class::Source(at) => {
                    project.diagnostics.extend(self.index.doubled(at));
                    let source = &self.index.sources[at];
                    project.read_java(source.path, source.bytes).then(|| project.java_files.last().cloned()).flatten()
                }
                Class::InJar(at) => self.index.jars.stub(at).map(|(path, text)| {
                    let file = project.sources.add(path, text);
                    project.jar_files.push(java::parse(file, &project.sources.file(file).text).0);
                    project.jar_files[project.jar_files.len() - 1].clone()
                }),
            };
            outline.inspect(|outline| self.within(project, outline));
        }
    }

    fn within(&mut self, project: &Project, file: &java::JavaFile) {
        let (text, mut scope) = (&project.sources.file(file.file).text, Scope::of(&file.package));
        scope.import(&file.imports);
        self.mentioned(text, &scope);
        self.supplied.extend(file.types.iter().map(|class| class.name.text.clone()));
        // Jackson may be told of a subtype by a record alone.
        if words(text).any(|word| word == "JsonTypeInfo") {
            let below: Vec<Class> =
                file.types.iter().flat_map(|class| self.index.subclasses(&file.full_name(class))).collect();
            self.reach(below);
        }
    }
}
