//! What the rules of a base can refer to by name: parents, queries, windows, functions and globals.

use std::collections::{BTreeMap, BTreeSet};

use super::classes::Classes;
use super::types::{ScopeId, TypeId};
use crate::drl::code::Function;
use crate::drl::syntax::{Attribute, Pattern, PatternSource, Query, Rule};
use crate::project::{BaseSettings, Project};

/// An item of a rule file, with the scope in which its names are to be read.
pub struct Scoped<'p, T> {
    pub item: &'p T,
    pub scope: ScopeId,
}

impl<T> Clone for Scoped<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Scoped<'_, T> {}

/// Items by name. Drools finds an item in another package too, so a name may have several meanings.
type ByName<'p, T> = BTreeMap<&'p str, Vec<Scoped<'p, T>>>;

#[derive(Default)]
pub struct Base<'p> {
    /// In the order of their files and lines; a [`super::RuleId`] is an index into this.
    pub rules: Vec<Scoped<'p, Rule>>,
    pub rule_indices: BTreeMap<&'p str, Vec<usize>>,
    pub queries: ByName<'p, Query>,
    pub windows: ByName<'p, Pattern>,
    pub functions: ByName<'p, Function>,
    pub globals: BTreeMap<&'p str, TypeId>,
    pub package_attributes: BTreeMap<ScopeId, Vec<&'p Attribute>>,
}

impl<'p> Base<'p> {
    pub fn index(project: &'p Project, settings: &'p BaseSettings, classes: &mut Classes) -> Self {
        let (mut base, mut attributes) = (Self::default(), BTreeSet::new());
        let untyped = project.data.streams.iter().filter(|stream| stream.class.is_none());
        let implied: BTreeSet<&str> = untyped.map(|stream| stream.name.text.as_str()).collect();
        for file in settings.rule_files(project) {
            let scope = classes.packages[&file.package];
            for item in &file.rules {
                base.rule_indices.entry(&item.name.text).or_default().push(base.rules.len());
                base.rules.push(Scoped { item, scope });
            }
            // Drools looks for a class before it looks for a query.
            let is_class = |name: &str| classes.types.qualify(scope, name).is_some() || implied.contains(name);
            for item in file.queries.iter().filter(|query| !is_class(&query.name.text)) {
                base.queries.entry(&item.name.text).or_default().push(Scoped { item, scope });
            }
            for window in &file.windows {
                base.windows.entry(&window.name.text).or_default().push(Scoped { item: &window.pattern, scope });
            }
            for item in &file.functions {
                base.functions.entry(&item.name.text).or_default().push(Scoped { item, scope });
            }
            for global in &file.globals {
                base.globals.insert(&global.name.text, classes.types.resolve(scope, &global.class.text));
            }
            let is_new = |own: &&'p Attribute| attributes.insert((scope, own.name, own.value.as_str()));
            base.package_attributes.entry(scope).or_default().extend(file.attributes.iter().filter(is_new));
        }
        base
    }

    /// The index of the rule that this one extends, which is in its own package.
    pub fn parent(&self, rule: Scoped<Rule>) -> Option<usize> {
        let named = self.rule_indices.get(rule.item.parent.as_ref()?.text.as_str())?;
        named.iter().copied().find(|&index| self.rules[index].scope == rule.scope)
    }

    /// The queries that a pattern calls; none if it is an ordinary pattern.
    pub fn queries_called(&self, pattern: &Pattern, scope: ScopeId) -> Vec<Scoped<'p, Query>> {
        let from_session = matches!(pattern.source, PatternSource::Session);
        nearest(self.queries.get(super::jdk::simple_name(&pattern.class.text)).filter(|_| from_session), scope)
    }

    pub fn windows_named(&self, name: &str, scope: ScopeId) -> Vec<Scoped<'p, Pattern>> {
        nearest(self.windows.get(name), scope)
    }

    pub fn functions_named(&self, name: &str, scope: ScopeId) -> Vec<Scoped<'p, Function>> {
        nearest(self.functions.get(name), scope)
    }
}

/// Those of the same package, or else all.
fn nearest<'p, T>(items: Option<&Vec<Scoped<'p, T>>>, scope: ScopeId) -> Vec<Scoped<'p, T>> {
    let items = items.map_or(&[][..], Vec::as_slice);
    let is_local = items.iter().any(|item| item.scope == scope);
    items.iter().copied().filter(|item| item.scope == scope || !is_local).collect()
}
