//! What a property or a call reads of the objects that it is given.

use std::rc::Rc;

use super::code::{Follower, Frame, Held};
use crate::analyse::types::TypeId;
use crate::analyse::types::fields::{own_field, property};
use crate::drl::code::{Expr, ExprKind, Function, Statement, accessor};

/// These take a fact and look at none of its fields.
const BLIND: [&str; 4] = ["update", "delete", "retract", "count"];

/// These give facts that no pattern names.
const FROM_SESSION: &str =
    "getMatch match getActivation getTuple tuple getObjects objects getFactHandles factHandles getQueryResults";

impl Follower<'_> {
    /// What stands before `.member`.
    pub fn target(&mut self, frame: &mut Frame, target: &Expr, member: &str) -> Held {
        let held = if is_session(target) { Held::new() } else { self.value(frame, target) };
        let gives_facts = FROM_SESSION.split(' ').any(|word| word == member);
        self.marks.is_all_lost |= gives_facts && held.is_empty();
        held
    }

    pub fn write(&mut self, held: &Held, field: &str) {
        held.iter().for_each(|&class| _ = self.marks.written.entry(class).or_default().insert(field.to_owned()));
    }

    /// A property, as a pattern or MVEL reads it.
    pub fn member(&mut self, held: &Held, name: &str) -> Held {
        let mut found = Held::new();
        for &class in held {
            let key = (class, name.to_owned());
            if !self.members.contains_key(&key) {
                let mut own = self.field(class, name);
                for getter in ["get", "is"].iter().flat_map(|to| [accessor(to, name), format!("{to}{name}")]) {
                    own.extend(self.invoke(class, &getter).unwrap_or_default());
                }
                own.extend(self.invoke(class, name).unwrap_or_default());
                self.members.insert(key.clone(), own);
            }
            found.extend(&self.members[&key]);
        }
        found
    }

    fn field(&mut self, class: TypeId, name: &str) -> Held {
        let marks = if self.is_implied { &mut self.marks.implied } else { &mut self.marks.named };
        marks.entry(class).or_default().insert(name.to_owned());
        let fields = self.types.family(class).flat_map(|id| &self.types[id].fields);
        let fields = fields.filter(|(own, _)| own.eq_ignore_ascii_case(name));
        fields.map(|(_, field)| field.class).filter(|&held| self.is_followed(held)).collect()
    }

    /// What the methods of this name return, as far as that is followed; nothing if no source has one.
    fn invoke(&mut self, class: TypeId, name: &str) -> Option<Held> {
        let methods = self.types.methods_named(class, name).into_iter();
        let methods: Vec<_> = methods.map(|(owner, method)| (owner, Rc::clone(method))).collect();
        let mut found = (!methods.is_empty()).then(Held::new)?;
        for (owner, method) in methods {
            if let Some(field) = returned_field(&method) {
                found.extend(self.field(class, field));
            } else if self.called.insert(method.name.span) {
                self.waiting.push((owner, method));
            }
        }
        Some(found)
    }

    pub fn call(&mut self, frame: &mut Frame, target: Option<&Expr>, name: &str, arguments: &[Expr]) -> Held {
        let held = match target {
            Some(target) => self.target(frame, target, name),
            None => frame.this.clone(),
        };
        // A static method is found by the name of its class.
        let named = target.and_then(Expr::path).and_then(|path| self.types.qualify(frame.scope, &path));
        let owners = held.iter().copied().chain(named.and_then(|name| self.types.defined(&name)));
        let (mut found, mut callees) = (Held::new(), Vec::new());
        for class in owners.filter(|&class| self.is_followed(class)).collect::<Vec<_>>() {
            let methods = self.types.methods_named(class, name).into_iter();
            callees.extend(methods.map(|(owner, method)| (self.types[owner].scope, method.parameters.clone())));
            let getter = property(name, "get").or_else(|| property(name, "is")).filter(|_| arguments.is_empty());
            match (self.invoke(class, name), getter, property(name, "set")) {
                (result, _, Some(field)) => {
                    found.extend(result.unwrap_or_default());
                    self.write(&[class].into(), &field);
                }
                (Some(result), ..) => found.extend(result),
                (None, Some(field), _) => found.extend(self.member(&[class].into(), &field)),
                _ if self.types.field(class, name).is_some() => found.extend(self.field(class, name)),
                _ if target.is_some() || frame.is_method || matches!(name, "toString" | "hashCode" | "equals") => {
                    self.lose([class]);
                }
                _ => {}
            }
        }
        let functions = self.functions.get(name).filter(|_| target.is_none()).into_iter().flatten();
        callees.extend(functions.map(|(scope, function)| (*scope, function.parameters.clone())));
        let is_blind = BLIND.contains(&name) && callees.is_empty() && target.is_none_or(is_session);
        callees.retain(|(_, parameters)| parameters.len() == arguments.len());
        for (index, argument) in arguments.iter().enumerate() {
            let mut given = self.value(frame, argument);
            let taken: Vec<Held> = (callees.iter())
                .map(|(scope, own)| own[index].class.as_ref().map(|class| self.class(*scope, &class.text)))
                .map(Option::unwrap_or_default)
                .collect();
            // The callee follows what its parameter's class can hold.
            given.retain(|&class| {
                let ancestors = self.types.ancestors(class);
                !is_blind && (taken.is_empty() || taken.iter().any(|own| !ancestors.iter().any(|id| own.contains(id))))
            });
            self.lose(given);
        }
        found
    }
}

fn returned_field(getter: &Function) -> Option<&str> {
    let [Statement::Return(value)] = getter.body.as_ref()?.statements.as_deref()? else { return None };
    own_field(value).filter(|&field| field != "this" && getter.parameters.is_empty())
}

fn is_session(value: &Expr) -> bool {
    match &value.kind {
        ExprKind::Name(name) => matches!(&**name, "drools" | "kcontext"),
        ExprKind::Call { target: Some(target), name, arguments } => {
            arguments.is_empty()
                && matches!(&**name, "getKieRuntime" | "getKnowledgeRuntime" | "getWorkingMemory")
                && is_session(target)
        }
        _ => false,
    }
}
