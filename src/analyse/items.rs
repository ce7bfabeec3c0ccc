//! What the rules of a base can refer to by name: parents, queries, windows, functions and globals.

use std::collections::{BTreeMap, BTreeSet};

use super::types::{Classes, Entry, Facts, ScopeId, TypeId, Types, jdk};
use crate::drl::code::Function;
use crate::drl::syntax::{Attribute, Pattern, PatternSource, Query, Rule};

/// An item of a rule file, with the scope in which its names are to be read.
#[derive(Clone, Copy)]
pub struct Scoped<T> {
    pub item: T,
    pub scope: ScopeId,
}

/// Items by name. Drools finds an item in another package too, so a name may have several meanings.
type ByName<'p, T> = BTreeMap<&'p str, Vec<Scoped<&'p T>>>;

#[derive(Default)]
pub struct Items<'p> {
    /// In the order of their files and lines; a rule's id is an index into this.
    pub rules: Vec<Scoped<&'p Rule>>,
    pub rule_indices: BTreeMap<&'p str, Vec<usize>>,
    pub queries: ByName<'p, Query>,
    pub windows: ByName<'p, Pattern>,
    pub functions: ByName<'p, Function>,
    pub globals: BTreeMap<&'p str, TypeId>,
    pub package_attributes: BTreeMap<ScopeId, Vec<&'p Attribute>>,
}

impl<'p> Items<'p> {
    pub fn index(classes: &mut Classes<'p>) -> Self {
        let Classes { project, settings, .. } = *classes;
        let (mut items, mut attributes) = (Self::default(), BTreeSet::new());
        let untyped = project.data.streams.iter().filter(|stream| stream.class.is_none());
        let implied: BTreeSet<&str> = untyped.map(|stream| stream.name.text.as_str()).collect();
        for file in settings.rule_files(project) {
            let scope = classes.packages[&file.package];
            for item in &file.rules {
                items.rule_indices.entry(&item.name.text).or_default().push(items.rules.len());
                items.rules.push(Scoped { item, scope });
            }
            // Drools looks for a class before it looks for a query.
            let is_class = |name: &str| classes.types.qualify(scope, name).is_some() || implied.contains(name);
            for item in file.queries.iter().filter(|query| !is_class(&query.name.text)) {
                items.queries.entry(&item.name.text).or_default().push(Scoped { item, scope });
            }
            for window in &file.windows {
                items.windows.entry(&window.name.text).or_default().push(Scoped { item: &window.pattern, scope });
            }
            for item in &file.functions {
                items.functions.entry(&item.name.text).or_default().push(Scoped { item, scope });
            }
            for global in &file.globals {
                items.globals.insert(&global.name.text, classes.types.resolve(scope, &global.class.text));
            }
            let is_new = |own: &&'p Attribute| attributes.insert((scope, own.name, own.value.as_str()));
            items.package_attributes.entry(scope).or_default().extend(file.attributes.iter().filter(is_new));
        }
        items
    }

    /// The index of the rule that this one extends, which is in its own package.
    pub fn parent(&self, rule: Scoped<&Rule>) -> Option<usize> {
        let named = self.rule_indices.get(rule.item.parent.as_ref()?.text.as_str())?;
        named.iter().copied().find(|&index| self.rules[index].scope == rule.scope)
    }

    /// The queries that a pattern calls; none if it is an ordinary pattern.
    pub fn queries_called(&self, pattern: &Pattern, scope: ScopeId) -> Vec<Scoped<&'p Query>> {
        let from_session = matches!(pattern.source, PatternSource::Session);
        nearest(self.queries.get(jdk::simple_name(&pattern.class.text)).filter(|_| from_session), scope)
    }

    /// The declared windows that a pattern reads from, if it names any.
    pub fn windows_read(&self, pattern: &Pattern, scope: ScopeId) -> Vec<Scoped<&'p Pattern>> {
        let PatternSource::Window(name) = &pattern.source else { return Vec::new() };
        nearest(self.windows.get(name.text.as_str()), scope)
    }

    /// The facts that a pattern takes from the session: none if it matches a computed value.
    pub fn facts_read(&self, types: &mut Types, pattern: &Pattern, scope: ScopeId) -> Vec<Facts> {
        let facts = |Scoped { item, scope }: Scoped<&Pattern>| {
            let entry = match &item.source {
                PatternSource::Session => Entry::Default,
                PatternSource::EntryPoint(name) => Entry::named(Some(name)),
                _ => return None,
            };
            Some(Facts { class: types.resolve(scope, &item.class.text), entry })
        };
        let windows = self.windows_read(pattern, scope).into_iter();
        windows.chain([Scoped { item: pattern, scope }]).filter_map(facts).collect()
    }

    pub fn functions_named(&self, name: &str, scope: ScopeId) -> Vec<Scoped<&'p Function>> {
        nearest(self.functions.get(name), scope)
    }
}

/// Those of the same package, or else all.
fn nearest<'p, T>(items: Option<&Vec<Scoped<&'p T>>>, scope: ScopeId) -> Vec<Scoped<&'p T>> {
    let items = items.map_or(&[][..], Vec::as_slice);
    let is_local = items.iter().any(|item| item.scope == scope);
    items.iter().copied().filter(|item| item.scope == scope || !is_local).collect()
}
