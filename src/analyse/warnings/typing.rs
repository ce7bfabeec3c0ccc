//! The classes of the expressions in conditions, as far as names, getters and casts tell.

use std::collections::BTreeMap;

use crate::analyse::items::Items;
use crate::analyse::types::{ScopeId, TypeId, Types, fields};
use crate::drl::code::{Expr, ExprKind, Parameter};
use crate::drl::syntax::{Accumulate, Condition, Pattern, PatternSource};
use crate::drl::traversal::{Element, elements};

/// What the conditions of one rule or query have bound so far.
pub struct Typing<'a> {
    pub types: &'a Types,
    items: &'a Items<'a>,
    scope: ScopeId,
    /// The fact of the pattern at hand, as `this`, is among them.
    variables: BTreeMap<&'a str, Class<'a>>,
}

#[derive(Clone, Copy, Default)]
pub struct Class<'a> {
    /// With its package, or empty.
    pub name: &'a str,
    pub id: Option<TypeId>,
    /// It is a fact that a pattern took from the session.
    pub is_fact: bool,
}

impl Class<'_> {
    const LONG: Self = Self { name: "long", id: None, is_fact: false };

    pub fn is_whole(self) -> bool {
        matches!(
            self.name.trim_start_matches("java.lang."),
            "int" | "long" | "short" | "byte" | "Integer" | "Long" | "Short" | "Byte"
        )
    }
}

impl<'a> Typing<'a> {
    pub fn new(items: &'a Items<'a>, types: &'a Types, scope: ScopeId) -> Self {
        Self { types, items, scope, variables: BTreeMap::new() }
    }

    fn named(&self, id: Option<TypeId>) -> Class<'a> {
        Class { name: id.map_or("", |id| &self.types[id].name), id, is_fact: false }
    }

    /// Calls `visit` with each constraint, but not with the test of an `eval` that stands alone.
    fn each_constraint(&mut self, conditions: &'a [Condition], visit: &mut impl FnMut(&Self, &'a Expr)) {
        for element in elements(conditions) {
            match element {
                Element::Pattern(pattern) => self.pattern(pattern, visit),
                Element::Accumulate(accumulate) => self.accumulate(accumulate, visit),
                Element::Eval(_) => {}
            }
        }
    }

    fn pattern(&mut self, pattern: &'a Pattern, visit: &mut impl FnMut(&Self, &'a Expr)) {
        let is_fact = matches!(pattern.source, PatternSource::Session | PatternSource::EntryPoint(_));
        let class = Class { is_fact, ..self.named(self.types.meaning(self.scope, &pattern.class.text)) };
        self.variables.extend(pattern.binding.as_deref().into_iter().chain(["this"]).map(|name| (name, class)));
        for constraint in &pattern.constraints {
            self.bind(constraint);
            visit(self, constraint);
        }
        self.variables.remove("this");
    }

    fn accumulate(&mut self, accumulate: &'a Accumulate, visit: &mut impl FnMut(&Self, &'a Expr)) {
        accumulate.functions.iter().for_each(|function| self.bind(function));
        accumulate.constraints.iter().for_each(|constraint| visit(self, constraint));
    }

    fn bind(&mut self, constraint: &'a Expr) {
        match &constraint.kind {
            ExprKind::Bind(name, value) => _ = self.variables.insert(name, self.of(value)),
            _ => constraint.parts().into_iter().for_each(|part| self.bind(part)),
        }
    }

    /// The class of the pattern at hand.
    pub fn this(&self) -> Option<TypeId> {
        self.variables.get("this")?.id
    }

    /// Whether the name is that of a variable, of a global or of a member that is imported.
    pub fn knows(&self, name: &str) -> bool {
        self.variables.contains_key(name)
            || self.items.globals.contains_key(name)
            || self.types.importing(self.scope, name).next().is_some()
    }

    pub fn of(&self, value: &Expr) -> Class<'a> {
        let this = || self.variables.get("this").copied().unwrap_or_default();
        match &value.kind {
            ExprKind::Number(digits) if digits.trim_end_matches(['l', 'L']).parse::<i64>().is_ok() => Class::LONG,
            ExprKind::Name(name) if self.items.globals.contains_key(name.as_str()) => {
                self.class(self.items.globals[name.as_str()])
            }
            ExprKind::Name(name) => {
                self.variables.get(name.as_str()).copied().unwrap_or_else(|| self.member(this(), name))
            }
            ExprKind::Field(target, name) => {
                match target.path().and_then(|class| self.types.meaning(self.scope, &class)) {
                    Some(class) if !self.variables.contains_key(self.types.simple_name(class)) => {
                        self.member(self.named(Some(class)), name)
                    }
                    _ => self.member(self.of(target), name),
                }
            }
            ExprKind::Call { target: Some(target), name, .. } => self.member(self.of(target), name),
            ExprKind::Call { name, arguments, .. } => match (name.as_str(), &arguments[..]) {
                ("count", _) => Class::LONG,
                ("sum" | "min" | "max", [only]) => self.of(only),
                _ => self.member(this(), name),
            },
            ExprKind::Cast(class, _) => self.named(self.types.meaning(self.scope, &class.text)),
            ExprKind::Bind(_, value) => self.of(value),
            ExprKind::Arithmetic(parts) if parts.iter().all(|part| self.of(part).is_whole()) => Class::LONG,
            _ => Class::default(),
        }
    }

    /// A property, or the result of a method. A getter counts before the field of its name.
    pub fn member(&self, owner: Class, name: &str) -> Class<'a> {
        let types = self.types;
        let property = fields::property(name, "get").unwrap_or_else(|| name.to_owned());
        let declared = owner.id.and_then(|id| {
            let is_meant = |own: &str| own == name || fields::property(own, "get").as_ref() == Some(&property);
            match types.methods(id).find(|(_, method)| method.parameters.is_empty() && is_meant(&method.name.text)) {
                Some((class, getter)) => Some(types.meaning(types[class].scope, &getter.returns.as_ref()?.text)),
                None => types.field(id, &property).map(|field| Some(field.class)),
            }
        });
        match (declared, name) {
            (Some(class), _) => self.named(class),
            (None, "size" | "length" | "intValue" | "longValue" | "toMillis" | "toEpochMilli") => Class::LONG,
            (None, "toInstant") => Class { name: "java.time.Instant", ..Class::default() },
            _ => Class::default(),
        }
    }

    /// The class itself, as the owner of a member.
    pub fn class(&self, id: TypeId) -> Class<'a> {
        self.named(Some(id))
    }
}

/// Every constraint of the base's rules, queries and windows, with how a message names what has it.
pub fn each_constraint(items: &Items, types: &Types, mut visit: impl FnMut(&str, &Typing, &Expr)) {
    for rule in &items.rules {
        let (mut typing, owner) = (Typing::new(items, types, rule.scope), format!("rule \"{}\"", rule.item.name.text));
        if let Some(parent) = items.parent(*rule) {
            typing.each_constraint(items.rules[parent].item.conditions(), &mut |_, _| {});
        }
        typing.each_constraint(rule.item.conditions(), &mut |typing, constraint| visit(&owner, typing, constraint));
    }
    for query in items.queries.values().flatten() {
        let (mut typing, owner) =
            (Typing::new(items, types, query.scope), format!("query \"{}\"", query.item.name.text));
        for Parameter { name, class } in &query.item.parameters {
            let class = class.as_ref().and_then(|class| types.meaning(query.scope, &class.text));
            typing.variables.insert(name, typing.named(class));
        }
        typing.each_constraint(&query.item.conditions, &mut |typing, constraint| visit(&owner, typing, constraint));
    }
    for (name, window) in items.windows.iter().flat_map(|(name, all)| all.iter().map(move |window| (name, window))) {
        let (owner, conditions) = (format!("window `{name}`"), window.item.alone());
        Typing::new(items, types, window.scope)
            .each_constraint(&conditions, &mut |typing, test| visit(&owner, typing, test));
    }
}
