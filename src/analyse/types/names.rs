//! What the name of a class means where it is written.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::jdk::{self, simple_name};
use super::{TypeId, Types};
use crate::drl::syntax::Import;
use crate::project::data::is_class_name;

/// A place in which names are looked up: a DRL package or a Java class.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct ScopeId(usize);

#[derive(Clone, Debug, Default)]
pub struct Scope {
    pub package: String,
    /// The Java class, with its package.
    pub class: Option<String>,
    pub imports: Vec<Import>,
}

/// A scope's imports by what they do, since a package may have thousands.
#[derive(Clone, Debug, Default)]
pub struct Imports {
    single: BTreeMap<String, String>,
    wildcards: BTreeSet<String>,
}

impl Types {
    /// The scope keeps only its imports of static members.
    pub fn add_scope(&mut self, mut scope: Scope) -> ScopeId {
        let mut imports = Imports::default();
        for Import { path, wildcard, .. } in &scope.imports {
            if *wildcard {
                imports.wildcards.insert(path.clone());
            } else {
                imports.single.entry(simple_name(path).to_owned()).or_insert_with(|| path.clone());
            }
        }
        scope.imports.retain(|import| import.member);
        self.scopes.push((scope, Rc::new(imports)));
        ScopeId(self.scopes.len() - 1)
    }

    /// The scope of a Java class, within that of its file.
    pub fn add_class_scope(&mut self, file: ScopeId, class: String) -> ScopeId {
        let (scope, imports) = self.scopes[file.0].clone();
        self.scopes.push((Scope { class: Some(class), ..scope }, imports));
        ScopeId(self.scopes.len() - 1)
    }

    pub fn scope(&self, id: ScopeId) -> &Scope {
        &self.scopes[id.0].0
    }

    pub fn resolve(&mut self, scope: ScopeId, written: &str) -> TypeId {
        if let Some(&id) = self.resolved.get(&scope).and_then(|names| names.get(written)) {
            return id;
        }
        // Drools also takes a nested class by its binary name. In `$A`, `A$` and `A$1`, the `$` parts no names.
        let dotted = Some(written.replace('$', ".")).filter(|name| is_class_name(name.trim_end_matches("[]")));
        let dotted = dotted.unwrap_or_else(|| written.to_owned());
        let id = self.named(&self.qualify(scope, written).or_else(|| self.qualify(scope, &dotted)).unwrap_or(dotted));
        self.resolved.entry(scope).or_default().insert(written.to_owned(), id);
        id
    }

    /// As [`Self::resolve`], for a class that is in the table already.
    pub fn meaning(&self, scope: ScopeId, written: &str) -> Option<TypeId> {
        let resolved = self.resolved.get(&scope).and_then(|names| names.get(written)).copied();
        resolved.or_else(|| self.defined(&self.full_name(scope, written)))
    }

    /// The names that were looked up in a scope, and what they meant.
    pub fn resolved_in(&self, scope: ScopeId) -> impl Iterator<Item = (&String, &TypeId)> {
        self.resolved.get(&scope).into_iter().flatten()
    }

    /// The full name, where an import, a known class or the JDK gives one.
    pub fn qualify(&self, scope: ScopeId, written: &str) -> Option<String> {
        let (scope, imports) = &self.scopes[scope.0];
        let head = written.split('.').next().unwrap_or_default();
        if let Some(path) = imports.single.get(head) {
            return Some(format!("{path}{}", &written[head.len()..]));
        }
        let enclosing = std::iter::successors(scope.class.as_deref(), |class| Some(class.rsplit_once('.')?.0));
        let own = scope.class.as_ref().and_then(|class| self.defined(class));
        let inherited = own.into_iter().flat_map(|class| self.ancestors(class)).map(|class| self[class].name.as_str());
        enclosing
            .chain([scope.package.as_str()])
            .chain(inherited)
            .chain(imports.wildcards.iter().map(String::as_str))
            .chain(["java.lang"])
            .map(|package| (jdk::has_class(package, head), format!("{package}.{written}")))
            .find(|(in_jdk, name)| *in_jdk || self.by_name.contains_key(name))
            .map(|(_, name)| name)
    }

    /// The same, or else the name as it is written.
    pub fn full_name(&self, scope: ScopeId, written: &str) -> String {
        self.qualify(scope, written).unwrap_or_else(|| written.to_owned())
    }

    /// The names that an unseen class may have, as written in this scope.
    pub fn spellings(&self, scope: ScopeId, id: TypeId) -> Vec<String> {
        let ((scope, imports), name) = (&self.scopes[scope.0], &self[id].name);
        let packages = imports.wildcards.iter().chain([&scope.package]).filter(|package| !jdk::is_jdk(package));
        if name.contains('.') {
            vec![name.clone()]
        } else {
            packages.map(|package| format!("{package}.{name}")).collect()
        }
    }

    /// The full names of the classes from which a static import may bring this member.
    pub fn importing<'a>(&'a self, scope: ScopeId, member: &'a str) -> impl Iterator<Item = &'a str> {
        self.scope(scope).imports.iter().filter_map(move |import| match import.wildcard {
            true => Some(import.path.as_str()),
            false => import.path.strip_suffix(member)?.strip_suffix('.'),
        })
    }

    /// The class of a Java method, if there is one, and the classes around it.
    pub fn enclosing(&self, owner: Option<TypeId>) -> impl Iterator<Item = TypeId> {
        std::iter::successors(owner, |&class| self.defined(self[class].name.rsplit_once('.')?.0))
    }
}
