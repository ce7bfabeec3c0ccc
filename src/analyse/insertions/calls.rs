//! Constructors, setters, builders, functions and `insert` itself.

use std::collections::BTreeMap;

use super::run::{Frame, Run};
use super::values::{Object, Value};
use crate::analyse::effects::How;
use crate::analyse::types::{Method, Provenance, TypeId, fields, jdk};
use crate::drl::code::{Expr, ExprKind, Function};
use crate::drl::java::CONSTRUCTOR;

const INSERTS: [&str; 3] = ["insert", "insertLogical", "insertAsync"];

impl<'a> Run<'a> {
    /// For a call or a `new`.
    pub fn call(&mut self, frame: &Frame, call: &Expr) -> Value {
        let (target, name) = call.callee().unwrap_or_default();
        let mut values: Vec<Value> = call.parts().into_iter().map(|part| self.value(frame, part)).collect();
        let receiver = if target.is_some() { values.remove(0) } else { frame.this.clone() };
        if self.calls == 0 {
            self.site = call.span;
        }
        if let ExprKind::New { class, .. } = &call.kind {
            let Some(class) = self.types.meaning(frame.scope, &class.text) else { return Value::Unknown };
            let made = self.make(class);
            self.construct(class, &made, &values);
            return made;
        }
        let is_outside_a_class = frame.owner.is_none() && target.is_none();
        let class = match target {
            Some(target) => target.path().and_then(|path| self.types.meaning(frame.scope, &path)),
            None => frame.owner,
        };
        match (&receiver, name, &values[..]) {
            (Value::Unknown, _, [fact, ..]) if INSERTS.contains(&name) => self.insert(fact.clone()),
            (_, "requireNonNull", [first, ..]) => return first.clone(),
            (_, "this", _) => frame.owner.into_iter().for_each(|class| self.construct(class, &receiver, &values)),
            (_, "super", _) => {
                let parents = frame.owner.into_iter().flat_map(|class| &self.types[class].supertypes);
                parents.for_each(|&class| self.construct(class, &receiver, &values));
            }
            (&Value::Object(object), ..) => {
                let is_super = target.and_then(Expr::name) == Some("super");
                let parent = frame.owner.and_then(|class| self.types[class].supertypes.first()).filter(|_| is_super);
                return self.call_on(parent.copied().unwrap_or(self.objects[object].class), &receiver, name, &values);
            }
            (Value::Known(_), _, []) => return self.get(&receiver, &fields::step(call).unwrap_or_default().1),
            _ if is_outside_a_class => {
                let functions = self.items.functions_named(name, frame.scope);
                let functions = functions.iter().map(|own| (Frame::new(own.scope, BTreeMap::new()), own.item));
                return self.follow_any(functions.collect(), &values);
            }
            _ => match class.filter(|&class| self.types[class].is_source()) {
                Some(class) => return self.call_static(class, name, &values),
                None if self.may_change_arguments(target, class) => values.iter().for_each(|value| self.lose(value)),
                None => {}
            },
        }
        Value::Unknown
    }

    fn make(&mut self, class: TypeId) -> Value {
        self.objects.push(Object { class, fields: BTreeMap::new(), stretch: self.stretch });
        Value::Object(self.objects.len() - 1)
    }

    /// Of several constructors that take as many arguments, only what they agree on is known.
    fn construct(&mut self, class: TypeId, this: &Value, arguments: &[Value]) {
        let own = self.types.own_methods(class).filter(|(_, method)| method.name.text == CONSTRUCTOR);
        let fitting: Vec<Method> = own.clone().filter(|(_, own)| own.parameters.len() == arguments.len()).collect();
        let &Value::Object(object) = this else { return };
        let (before, mut agreed) = (self.objects[object].fields.clone(), None::<BTreeMap<String, Value>>);
        for (owner, constructor) in &fitting {
            self.objects[object].fields.clone_from(&before);
            self.follow(self.frame_of(*owner, this), constructor, arguments);
            let own = &self.objects[object].fields;
            agreed.get_or_insert_with(|| own.clone()).retain(|name, value| own.get(name) == Some(value));
        }
        if let Some(agreed) = agreed {
            self.objects[object].fields = agreed;
        } else if own.count() == 0 || self.types[class].uses_lombok {
            let names = self.generated_parameters(class, arguments.len());
            names.into_iter().zip(arguments).for_each(|(name, value)| self.set(this, name, value.clone()));
        }
    }

    /// The fields that a constructor takes which Drools, Java or Lombok writes: all, or a `declare`'s `@key`s.
    fn generated_parameters(&self, class: TypeId, count: usize) -> Vec<&'a str> {
        let types = self.types;
        let family = types.ancestors(class).into_iter().rev().map(|class| &types[class]);
        let family: Vec<_> = family.filter(|class| !class.fields.is_empty() || class.is_unseen()).collect();
        let mut names: Vec<&str> = family.iter().flat_map(|class| &class.field_order).map(String::as_str).collect();
        if let ([only], true) = (&family[..], names.len() != count && types[class].provenance == Provenance::Declared) {
            names.retain(|&name| only.compared.as_ref().is_some_and(|keys| keys.contains(name)));
        }
        let is_known = family.iter().all(|class| !class.field_order.is_empty()) && names.len() == count;
        if is_known { names } else { Vec::new() }
    }

    fn call_on(&mut self, class: TypeId, this: &Value, name: &str, arguments: &[Value]) -> Value {
        let methods = self.methods(class, this, name, arguments.len());
        if !methods.is_empty() {
            return self.follow_any(methods, arguments);
        }
        let (types, is_lomboks) = (self.types, self.types[class].uses_lombok);
        match (fields::property(name, "set"), fields::property(name, "get"), arguments) {
            _ if types[class].is_jdk() => {}
            (Some(field), _, [value]) => self.set(this, &field, value.clone()),
            (_, Some(field), []) => return self.get(this, &field),
            // Lombok's builder is taken for the object that it builds.
            (.., [value]) if is_lomboks && types.field(class, name).is_some() => self.set(this, name, value.clone()),
            (.., []) if is_lomboks && name == "build" => {}
            _ if jdk::is_reader(name) => return Value::Unknown,
            _ => self.lose(this),
        }
        this.clone()
    }

    fn call_static(&mut self, class: TypeId, name: &str, arguments: &[Value]) -> Value {
        let methods = self.methods(class, &Value::Unknown, name, arguments.len());
        if methods.is_empty() && name == "builder" && self.types[class].uses_lombok {
            return self.make(class);
        }
        self.follow_any(methods, arguments)
    }

    /// Those of the nearest class that has any.
    fn methods(&self, class: TypeId, this: &Value, name: &str, arity: usize) -> Vec<(Frame, &'a Function)> {
        let all = self.types.methods(class).filter(|(_, own)| own.name.text == name && own.parameters.len() == arity);
        let nearest = all.clone().next().map(|(owner, _)| owner);
        let own = all.filter(|&(owner, _)| Some(owner) == nearest);
        own.map(|(owner, method)| (self.frame_of(owner, this), &**method)).collect()
    }

    fn frame_of(&self, owner: TypeId, this: &Value) -> Frame {
        Frame { owner: Some(owner), this: this.clone(), ..Frame::new(self.types[owner].scope, BTreeMap::new()) }
    }

    /// Where there are several, none is sure to run.
    fn follow_any(&mut self, candidates: Vec<(Frame, &Function)>, arguments: &[Value]) -> Value {
        let (outer, is_sure) = (self.stretch, candidates.len() == 1);
        if !is_sure {
            self.branch();
        }
        let mut results: Vec<_> =
            candidates.into_iter().map(|(frame, own)| self.follow(frame, own, arguments)).collect();
        self.stretch = outer;
        if !is_sure {
            results.drain(..).for_each(|result| self.lose(&result));
        }
        results.pop().unwrap_or_default()
    }

    fn follow(&mut self, mut frame: Frame, function: &Function, arguments: &[Value]) -> Value {
        let Some(body) = function.body.as_ref().filter(|_| !function.is_variadic()) else {
            arguments.iter().chain([&frame.this]).for_each(|value| self.lose(value));
            return Value::Unknown;
        };
        frame.variables = function.parameters.iter().map(|own| own.name.clone()).zip(arguments.to_vec()).collect();
        let (outer, first_new) = (self.stretch, self.objects.len());
        self.calls += 1;
        let returned = self.code(frame, body);
        self.calls -= 1;
        // Whichever way it went, it has come back with the objects that it made.
        self.stretch = outer;
        self.objects[first_new..]
            .iter_mut()
            .filter(|own| own.stretch != usize::MAX)
            .for_each(|own| own.stretch = outer);
        returned
    }

    /// For a call that is not followed: whether it is one on a service or on a class in a jar.
    fn may_change_arguments(&self, target: Option<&Expr>, class: Option<TypeId>) -> bool {
        let root = std::iter::successors(target, |part| part.parts().first().copied()).last().and_then(Expr::name);
        match (root.and_then(|name| self.items.globals.get_key_value(name)), class) {
            (Some((&name, &class)), _) => {
                !self.types.is_logger(class) && !self.base.globals.is_harmless(&How::Handed(Some(name.to_owned())))
            }
            (None, Some(class)) => self.types[class].is_unseen() && !jdk::is_helper(&self.types[class].name),
            (None, None) => false,
        }
    }
}
