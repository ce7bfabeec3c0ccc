//! A Maven checkout: its modules, where each keeps its files, and which of them make the application.

mod libraries;
mod pom;

use std::collections::{BTreeMap, BTreeSet};

pub use libraries::{LEFT_OUT, Libraries, RUNTIME_GROUPS};
pub use pom::{Artifact, Pom};

use super::limits::{self, MOST_MODULES};
use super::paths::{self, POM};
use super::text::decode;
use super::xml;
use crate::diagnostic::{Diagnostic, some_of};
use crate::source::{FileId, Sources, Span, Word};

/// An index into the checkout's modules.
pub type ModuleId = usize;

const MOST_PARENTS: usize = 20;

#[derive(Clone, Debug)]
struct Module {
    file: FileId,
    /// With its closing `/`, as the folders in its POM have by now.
    folder: String,
    /// With all that it inherits within the checkout.
    pom: Pom,
    /// What is wrong with its POM, or with a parent's.
    faults: Vec<Diagnostic>,
    /// Itself, and the modules that it depends on, directly or not.
    closure: BTreeSet<ModuleId>,
}

/// What a file of rules or of Drools' settings is to the application.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standing {
    Own,
    /// It is outside the resources, as a template in the documentation is.
    Stray,
    OfAnother,
}

#[derive(Clone, Debug, Default)]
pub struct Checkout {
    modules: Vec<Module>,
    by_folder: BTreeMap<String, ModuleId>,
    /// The modules that have rules, and those of the application.
    with_rules: BTreeSet<ModuleId>,
    application: BTreeSet<ModuleId>,
    keeps_rules_in_resources: bool,
}

impl Checkout {
    /// Only ASCII counts in a POM, so its encoding does not matter.
    pub(super) fn read<'f>(
        poms: impl Iterator<Item = (&'f String, &'f Vec<u8>)>,
        sources: &mut Sources,
        out: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut modules = Vec::new();
        for (path, bytes) in poms {
            let file = sources.add(path.clone(), xml::declaring_utf8(decode(bytes, None).text));
            if modules.len() == MOST_MODULES {
                out.push(limits::too_many(Span::new(file, 0, 0), MOST_MODULES, "modules"));
                return Self::default();
            }
            let read = Pom::read(file, &sources.file(file).text);
            let (pom, faults) = read.map_or_else(|fault| (Pom::default(), vec![fault]), |pom| (pom, Vec::new()));
            let folder = path[..path.len() - POM.len()].to_owned();
            modules.push(Module { file, folder, pom, faults, closure: BTreeSet::new() });
        }
        let by_folder = modules.iter().enumerate().map(|(id, module)| (module.folder.clone(), id)).collect();
        let mut checkout = Self { modules, by_folder, ..Self::default() };
        checkout.modules = (0..checkout.modules.len()).map(|id| checkout.effective(id)).collect();
        let uses = |module: &Module| -> Vec<ModuleId> {
            let built = module.pom.dependencies.iter().filter(|dependency| dependency.scope != "test");
            built.filter_map(|dependency| checkout.find(dependency)).collect()
        };
        let uses: Vec<_> = checkout.modules.iter().map(uses).collect();
        for (id, module) in checkout.modules.iter_mut().enumerate() {
            let mut pending = vec![id];
            while let Some(next) = pending.pop() {
                pending.extend(uses[next].iter().filter(|_| !module.closure.contains(&next)));
                module.closure.insert(next);
            }
        }
        checkout
    }

    fn find(&self, wanted: &Artifact) -> Option<ModuleId> {
        self.modules
            .iter()
            .position(|module| module.pom.own.name == wanted.name && module.pom.own.group == wanted.group)
    }

    fn effective(&self, id: ModuleId) -> Module {
        let mut module = self.modules[id].clone();
        let direct_parent = module.pom.parent.clone().unwrap_or_default();
        for _ in 0..MOST_PARENTS {
            let Some(parent) = module.pom.parent.as_ref().and_then(|parent| self.find(parent)) else { break };
            module.pom.inherit(&self.modules[parent].pom);
        }
        // A parent that cannot be read has no name to be found by.
        let above =
            self.modules.iter().filter(|other| other.file != module.file && module.folder.starts_with(&other.folder));
        module.faults.extend(above.filter(|_| module.pom.parent.is_some()).flat_map(|other| other.faults.clone()));
        module.pom.interpolate(&direct_parent);
        let Pom { sources, resources, tests, .. } = &mut module.pom;
        for (folders, usual) in [(sources, "src/main/java"), (resources, "src/main/resources"), (tests, "src/test")] {
            folders.extend(folders.is_empty().then(|| usual.to_owned()));
            folders.iter_mut().for_each(|folder| *folder = paths::folder_at(&module.folder, folder));
        }
        module
    }

    pub fn poms(&self) -> impl Iterator<Item = FileId> {
        self.modules.iter().map(|module| module.file)
    }

    /// The module whose folder is nearest above the file, unless another has it among its sources or resources.
    pub fn owner(&self, path: &str) -> Option<ModuleId> {
        let nearest = paths::folders_above(path).find_map(|folder| self.by_folder.get(folder).copied());
        let holds = |&id: &ModuleId| {
            let Pom { sources, resources, .. } = &self.modules[id].pom;
            sources.iter().chain(resources).any(|folder| path.starts_with(folder))
        };
        nearest.filter(holds).or_else(|| (0..self.modules.len()).find(holds)).or(nearest)
    }

    /// The file's path on the class path, if it is a resource. Without a POM, as under Gradle, Maven's layout holds.
    pub fn as_resource<'p>(&self, path: &'p str) -> Option<&'p str> {
        match self.owner(path) {
            Some(id) => self.modules[id].pom.resources.iter().find_map(|folder| path.strip_prefix(folder)),
            None => path.split_once("src/main/resources/").map(|(_, name)| name),
        }
    }

    pub fn is_of_tests(&self, path: &str) -> bool {
        self.owner(path).is_some_and(|id| self.modules[id].pom.tests.iter().any(|folder| path.starts_with(folder)))
    }

    /// Of two sources of one class, the one with the lesser rank is meant.
    pub fn rank(&self, path: &str) -> [bool; 3] {
        let Some(id) = self.owner(path) else { return [false, false, true] };
        let is_source = self.modules[id].pom.sources.iter().any(|folder| path.starts_with(folder));
        [!self.application.contains(&id), !is_source, !self.with_rules.contains(&id)]
    }

    /// A rule file on top was put there for the planner.
    pub fn standing(&self, path: &str) -> Standing {
        match self.owner(path) {
            _ if !path.contains('/') => Standing::Own,
            _ if self.is_of_tests(path) => Standing::OfAnother,
            _ if self.keeps_rules_in_resources && self.as_resource(path).is_none() => Standing::Stray,
            Some(id) if !self.application.contains(&id) => Standing::OfAnother,
            _ => Standing::Own,
        }
    }

    /// Whether the file is in a module of the application, or in a folder above one.
    pub fn bears_on_application(&self, path: &str) -> bool {
        let is_above = |id: ModuleId| {
            self.application.iter().any(|&own| self.modules[own].folder.starts_with(&self.modules[id].folder))
        };
        self.owner(path).is_none_or(is_above)
    }

    /// An application is a module with those that it depends on. `chosen` are those that the user has named, and
    /// `takes_all` says that the user lists the rule files instead.
    pub(super) fn choose<'p>(
        &mut self,
        rule_paths: impl Iterator<Item = &'p str> + Clone,
        chosen: &[Word],
        takes_all: bool,
        out: &mut Vec<Diagnostic>,
    ) {
        let is_resource = |path: &str| self.owner(path).is_some() && self.as_resource(path).is_some();
        let in_resources = rule_paths.clone().any(is_resource);
        let own = rule_paths
            .filter(|path| !self.is_of_tests(path) && (is_resource(path) || !in_resources && path.contains('/')));
        self.with_rules = own.filter_map(|path| self.owner(path)).collect();
        self.keeps_rules_in_resources = in_resources;
        let rules: Vec<BTreeSet<ModuleId>> =
            self.modules.iter().map(|module| &module.closure & &self.with_rules).collect();
        let distinct: BTreeSet<&BTreeSet<ModuleId>> = rules.iter().collect();
        let is_whole = |own: &&BTreeSet<ModuleId>| distinct.iter().all(|other| other == own || !other.is_superset(own));
        let whole: Vec<_> = distinct.iter().copied().filter(is_whole).collect();
        let tops: Vec<ModuleId> = match whole[..] {
            _ if self.modules.is_empty() => Vec::new(),
            _ if !chosen.is_empty() => chosen.iter().filter_map(|name| self.named(name, out)).collect(),
            [only] => (0..rules.len()).filter(|&id| rules[id] == *only).collect(),
            _ if takes_all => (0..rules.len()).collect(),
            _ => {
                let smallest = |own: &&BTreeSet<ModuleId>| {
                    (0..rules.len()).filter(|&id| rules[id] == **own).min_by_key(|&id| self.modules[id].closure.len())
                };
                let names: Vec<&str> = whole.iter().filter_map(smallest).map(|id| self.modules[id].name()).collect();
                let listed = Vec::from_iter(names.iter().map(|name| format!("`{name}`"))).join(", ");
                let error = Diagnostic::error(
                    "several-applications",
                    None,
                    format!("this checkout holds several applications: {listed}"),
                );
                out.push(error.help(format!(
                    r#"choose one in data.json, beside the top pom.xml: `"application": "{}"`; a list joins several"#,
                    names[0]
                )));
                Vec::new()
            }
        };
        self.application = tops.iter().flat_map(|&top| &self.modules[top].closure).copied().collect();
    }

    fn named(&self, name: &Word, out: &mut Vec<Diagnostic>) -> Option<ModuleId> {
        let by_folder = self.by_folder.get(&paths::folder_at("", &name.text)).copied();
        let found = by_folder.or_else(|| self.modules.iter().position(|module| module.pom.own.name == name.text));
        if found.is_none() {
            let names: Vec<&str> = self.modules.iter().map(Module::name).collect();
            let error =
                Diagnostic::error("unknown-module", name.span, format!("the checkout has no module `{}`", name.text));
            out.push(error.help(format!("its modules are {}", some_of(&names))).suggest(&name.text, names));
        }
        found
    }
}

impl Module {
    fn name(&self) -> &str {
        Some(self.folder.trim_end_matches('/')).filter(|folder| !folder.is_empty()).unwrap_or(&self.pom.own.name)
    }
}
