//! Calls: followed where the code is at hand, judged by Java's conventions where it is not, and otherwise writes.

use super::value::{Origin, Value};
use super::walk::{Frame, Walker};
use super::{Effect, How, State};
use crate::analyse::items::Scoped;
use crate::analyse::types::{Entry, Provenance, TypeId, jdk};
use crate::drl::code::{Callee, Expr, ExprKind, Function};

/// What DRL lets a consequence call without `drools.`.
const SESSION_FUNCTIONS: [&str; 10] =
    ["insert", "insertLogical", "insertAsync", "update", "modify", "delete", "retract", "bolster", "don", "shed"];

impl Walker<'_, '_> {
    pub fn call(&mut self, frame: &mut Frame, (target, name): Callee, arguments: &[Expr], is_used: bool) -> Value {
        let receiver = target.map(|target| self.evaluate(frame, target, is_used));
        let takes_closure =
            arguments.iter().any(|a| matches!(a.kind, ExprKind::Lambda { .. } | ExprKind::MethodReference(..)));
        let values: Vec<Value> = arguments.iter().map(|argument| self.value(frame, argument)).collect();
        let may_call_back = takes_closure || values.iter().any(|value| value.origins.contains(&Origin::Held));
        if may_call_back {
            // A closure is called with the receiver's elements, or with the other arguments.
            let elements = receiver.as_ref().map(|receiver| self.member(receiver, takes_closure)).unwrap_or_default();
            let elements =
                elements.origins.into_iter().filter(|origin| takes_closure || matches!(origin, Origin::Part(_)));
            self.stored.extend(elements);
            values.iter().filter(|_| takes_closure).for_each(|value| self.store(value));
        }
        let text = arguments.first().and_then(Expr::text);
        match receiver {
            Some(receiver) => self.call_on(&receiver, name, &values, text, is_used),
            None => self.call_unqualified(frame, name, &values, is_used),
        }
    }

    fn call_unqualified(&mut self, frame: &Frame, name: &str, arguments: &[Value], is_used: bool) -> Value {
        if let (Some(owner), "super" | "this") = (frame.owner, name) {
            let classes = if name == "this" { vec![owner] } else { self.types[owner].supertypes.clone() };
            let this = frame.this.clone().unwrap_or_default();
            classes.into_iter().for_each(|class| self.construct(class, this.clone(), arguments));
            return Value::default();
        }
        if frame.owner.is_none() && frame.this.is_none() && SESSION_FUNCTIONS.contains(&name) {
            return self.session_call(&Origin::Session(Entry::Default), name, arguments, None);
        }
        let functions = if frame.owner.is_none() { self.items.functions_named(name, frame.scope) } else { Vec::new() };
        let is_local = functions.iter().any(|function| function.scope == frame.scope);
        let follow = |function: &Scoped<&Function>| self.follow(function.item, Frame::new(function.scope), arguments);
        let mut result: Value = functions.iter().map(follow).collect();
        if !functions.is_empty() {
            // A function of another package may be the imported one, or only its namesake.
            let imported = self.imported_member(frame, name, true);
            if let Some(class) = imported.filter(|&class| self.types[class].is_source() && !is_local) {
                result.join(self.call_static(class, name, arguments, is_used));
            }
            return result;
        }
        if name == "eval" {
            arguments.iter().for_each(|argument| self.observe(argument));
            return Value::default();
        }
        let has_method = |&class: &TypeId| !self.methods(class, name, arguments.len()).is_empty();
        let holder = self.types.enclosing(frame.owner).skip(usize::from(frame.this.is_some())).find(has_method);
        match (holder.or_else(|| self.imported_member(frame, name, true)), &frame.this) {
            (Some(class), _) => self.call_static(class, name, arguments, is_used),
            (None, Some(this)) => self.call_on(this, name, arguments, None, is_used),
            (None, None) => self.call_unknown(None, name, arguments, is_used),
        }
    }

    /// `text` is the first argument if that is a literal text.
    pub fn call_on(
        &mut self,
        receiver: &Value,
        name: &str,
        arguments: &[Value],
        text: Option<&str>,
        is_used: bool,
    ) -> Value {
        if receiver.origins.is_empty() {
            return self.call_plain(receiver, name, arguments, is_used);
        }
        let call = |origin: &Origin| match origin {
            Origin::Output => Origin::Output.into(),
            Origin::Class(class) => self.call_static(*class, name, arguments, is_used),
            Origin::EntryPoints | Origin::Channels => self.element(&origin.clone().into(), text, is_used),
            Origin::Session(_) | Origin::AgendaGroup(_) | Origin::Match | Origin::Clock => {
                self.session_call(origin, name, arguments, text)
            }
            Origin::State(state)
                if !self.items.globals.contains_key(state.as_str())
                    && receiver.class.is_some_and(|class| self.types.only_formats(class, name)) =>
            {
                Origin::Foreign.into()
            }
            Origin::State(state) | Origin::Constant(state) => {
                let result = self.call_state(state, receiver.class_of(origin), name, arguments, is_used);
                let mut result =
                    Value { origins: result.origins.into_iter().map(|_| origin.clone()).collect(), ..result };
                // What the class's own code does comes on top. A global's is looked into only for its answers.
                let is_global = self.items.globals.contains_key(state.as_str());
                if let Some(class) = receiver.class_of(origin).filter(|_| is_used || !is_global) {
                    let arguments = if is_global { &vec![Value::default(); arguments.len()] } else { arguments };
                    let (followed, _) = self.follow_methods(class, Some(&origin.clone().into()), name, arguments);
                    result.origins.extend(followed.origins);
                }
                result
            }
            _ => {
                self.call_object(&Value { class: receiver.class_of(origin), ..origin.clone().into() }, name, arguments)
            }
        };
        receiver.origins.iter().map(call).collect()
    }

    /// A call on a number, a text, a class literal or an enum's constant.
    fn call_plain(&mut self, receiver: &Value, name: &str, arguments: &[Value], is_used: bool) -> Value {
        let given: Value = arguments.iter().cloned().collect();
        self.observe(&given);
        let Some(class) = receiver.class.filter(|&class| self.types[class].is_source()) else {
            // Reflection reaches its argument through what passes for a plain value.
            if name == "invoke" || name == "set" {
                self.hand(&given, None);
            }
            return if name == "cast" { Value { class: None, ..given } } else { Value::default() };
        };
        if !self.types.is_frozen(class, 0) && !jdk::is_comparison(name) {
            let constant = Origin::Constant(self.types.simple_name(class).to_owned());
            return self.call_on(&Value { class: Some(class), ..constant.into() }, name, arguments, None, is_used);
        }
        self.follow_methods(class, Some(receiver), name, arguments).0
    }

    /// The class of a call's result, where the receiver's class tells.
    fn result_class(&mut self, class: Option<TypeId>, name: &str, arity: usize) -> Option<TypeId> {
        let class = class?;
        if let Some((owner, method)) = self.methods(class, name, arity).first() {
            return self.resolve(&Frame::of_method(self.types, *owner, None), method.returns.as_ref());
        }
        let field = jdk::property(name, "get").and_then(|property| self.types.field(class, &property));
        field.or_else(|| self.types.field(class, name)).filter(|_| arity == 0).map(|field| field.class)
    }

    /// A call on a fact, on a part of one, or on an object of the rule's own. `receiver` has one origin.
    fn call_object(&mut self, receiver: &Value, name: &str, arguments: &[Value]) -> Value {
        let followed = receiver.class.map(|class| self.follow_methods(class, Some(receiver), name, arguments));
        let (mut result, is_complete) = followed.unwrap_or_default();
        if !is_complete {
            result.join(self.call_unseen(receiver, name, arguments));
        }
        result
    }

    /// As [`Self::call_object`], for a method whose code is not at hand.
    fn call_unseen(&mut self, receiver: &Value, name: &str, arguments: &[Value]) -> Value {
        let given: Value = arguments.iter().cloned().collect();
        self.observe(&given);
        let class = self.result_class(receiver.class, name, arguments.len());
        let provenance = receiver.class.map(|class| self.types[class].provenance);
        let is_own = receiver.origins.iter().all(|origin| matches!(origin, Origin::Made(_) | Origin::Held));
        let is_jdk = provenance == Some(Provenance::Jdk) || (is_own && provenance.is_none());
        let names_field = receiver.class.is_some_and(|class| self.types.field(class, name).is_some());
        // Lombok's builder is taken for the object that it builds.
        if is_own
            && provenance == Some(Provenance::Source)
            && (name == "build" || (names_field && arguments.len() == 1))
        {
            self.put(receiver, &given);
            return receiver.clone();
        }
        if matches!(name, "drainTo" | "copyInto" | "toArray") {
            let elements = self.member(receiver, true);
            arguments.iter().for_each(|argument| self.put(argument, &elements));
        }
        let is_accessor = arguments.is_empty() && (names_field || (is_jdk && matches!(name, "next" | "previous")));
        if jdk::is_reader(name) || is_accessor {
            if !is_jdk && !jdk::is_comparison(name) && !jdk::returns_copy(name) {
                self.hand(&given, None);
            }
        } else if is_jdk || (jdk::property(name, "set").is_some() && arguments.len() == 1) {
            jdk::property(name, "set").iter().for_each(|field| self.assign(receiver, field));
            self.put(receiver, &given);
        } else {
            self.write(receiver, true, &How::UnknownCall(name.to_owned()));
            let handed = if is_own { [given.clone(), receiver.clone()].into_iter().collect() } else { given.clone() };
            self.hand(&handed, None);
            self.store(&given);
        }
        if class.is_none() && jdk::returns_plain_value(name) {
            return Value::default();
        }
        let mut result = self.member(receiver, true);
        if jdk::returns_copy(name) || (is_own && is_jdk && jdk::returns_container(name)) {
            self.store(&result);
            return Origin::Held.into();
        }
        // A builder returns itself, and `getOrDefault` its argument.
        if !jdk::is_reader(name) && !is_accessor {
            result.origins.extend(receiver.origins.iter().cloned());
        }
        result.origins.extend(given.origins.into_iter().filter(|_| is_jdk));
        result.with_class(class, self.types)
    }

    /// Judged by its name alone: the object that is supplied may be of any subclass.
    fn call_state(
        &mut self,
        state: &State,
        class: Option<TypeId>,
        name: &str,
        arguments: &[Value],
        is_used: bool,
    ) -> Value {
        let result_class = self.result_class(class, name, arguments.len());
        let is_jdk = class.is_some_and(|class| self.types[class].is_jdk());
        // What is taken out of a collection may be changed, even by a statement whose own result is ignored.
        let is_collection = class.is_some_and(|class| jdk::is_collection(&self.types[class].name));
        let is_used = is_used || (is_collection && !jdk::only_fills(name));
        if is_jdk && jdk::is_reader(name) && is_used {
            arguments.iter().for_each(|argument| self.observe(argument));
            self.record(Effect::ReadState(state.clone()));
        } else if is_collection && !is_used && arguments.len() == 1 && matches!(name, "add" | "addAll") {
            self.hand(&arguments[0], Some(state));
            self.record(Effect::Append(state.clone()));
        } else {
            self.call_unknown(Some(state), name, arguments, is_used);
        }
        if jdk::returns_plain_value(name) {
            Value::default()
        } else {
            Value::from(Origin::Foreign).with_class(result_class, self.types)
        }
    }

    fn call_unknown(&mut self, state: Option<&State>, name: &str, arguments: &[Value], is_used: bool) -> Value {
        arguments.iter().for_each(|argument| self.hand(argument, state));
        if let Some(state) = state {
            // A list that is handed over may come back filled.
            let is_list =
                |origin: &Origin| matches!(origin, Origin::Made(class) if jdk::is_collection(&self.types[*class].name));
            if is_used
                || arguments.iter().flat_map(|argument| &argument.origins).any(is_list) && jdk::fills_argument(name)
            {
                self.record(Effect::ReadState(state.clone()));
            }
            if !is_used || !jdk::is_reader(name) {
                self.record(Effect::ChangeState(state.clone()));
            }
        }
        if jdk::returns_plain_value(name) { Value::default() } else { Origin::Foreign.into() }
    }

    fn call_static(&mut self, class: TypeId, name: &str, arguments: &[Value], is_used: bool) -> Value {
        let class_name = self.types[class].name.clone();
        if self.types.is_logger(class) {
            return Origin::Output.into();
        }
        if let (result, true) = self.follow_methods(class, None, name, arguments) {
            return result;
        }
        if jdk::reads_wall_clock(&class_name, name) {
            self.record(Effect::WallClock(format!("{}.{name}()", jdk::simple_name(&class_name))));
            return Value::default();
        }
        if name == "builder" && self.types[class].is_source() {
            return self.make(class, arguments);
        }
        let is_helper = self.types[class].is_unseen() && jdk::is_helper(&class_name);
        let is_unseen = !self.types[class].is_jdk() && !is_helper && !self.types.is_value(class) && name != "valueOf";
        if is_unseen || jdk::is_shared_state(&class_name, name) {
            let state = jdk::simple_name(&class_name).to_owned();
            let result = self.call_unknown(Some(&state), name, arguments, is_used);
            return if result.origins.is_empty() { result } else { Origin::Constant(state).into() };
        }
        let given: Value = arguments.iter().cloned().collect();
        self.observe(&given);
        if name == "valueOf" {
            return Value::plain(class);
        }
        if self.types.is_value(class) || jdk::returns_plain_value(name) {
            return Value::default();
        }
        let changed = (is_helper && jdk::helper_changes_argument(&class_name, name)).then_some(0);
        if let Some(changed) = changed.or(jdk::changed_argument(&class_name, name)).and_then(|at| arguments.get(at)) {
            self.put(changed, &given);
        }
        let elements = self.member(&given, true);
        self.store(&given);
        self.stored.extend(elements.origins);
        [given, Origin::Held.into()].into_iter().map(|value| Value { class: None, ..value }).collect()
    }

    /// `target::name`, as a closure that is called with anything that the rule has stored.
    pub fn method_reference(&mut self, frame: &mut Frame, target: &Expr, name: &str) -> Value {
        let (target, element) = (self.value(frame, target), self.member(&Origin::Held.into(), true));
        let arguments = std::slice::from_ref(&element);
        let result = match target.origins.first() {
            Some(&Origin::Class(class)) if name == "new" => self.make(class, arguments),
            Some(&Origin::Class(class)) if !self.types.is_value(class) => {
                let is_static = !self.methods(class, name, 1).is_empty();
                let is_known = !self.methods(class, name, 0).is_empty() || jdk::is_reader(name);
                let mut result = if is_static || !is_known {
                    self.call_static(class, name, arguments, true)
                } else {
                    Value::default()
                };
                result.join(self.call_on(&element.clone().with_class(Some(class), self.types), name, &[], None, true));
                result
            }
            _ => self.call_on(&target, name, arguments, None, true),
        };
        self.store(&result);
        Origin::Held.into()
    }
}
