//! Follows calls into DRL functions and into the methods and constructors of the user's own classes.

use std::rc::Rc;

use super::Effect;
use super::value::{Origin, Value};
use super::walk::{Frame, Walker};
use crate::analyse::jdk;
use crate::analyse::types::{Provenance, TypeId};
use crate::drl::code::{Expr, Function};
use crate::drl::java::CONSTRUCTOR;
use crate::source::Word;

impl Walker<'_, '_> {
    /// The methods of this name and arity that a call on the class may reach, with the classes that have them.
    pub fn methods(&self, class: TypeId, name: &str, arity: usize) -> Vec<(TypeId, Rc<Function>)> {
        let mut found = Vec::new();
        for owner in self.types.ancestors(class).into_iter().chain(self.types.descendants(class).into_iter().skip(1)) {
            let methods =
                self.types[owner].methods.iter().filter(|method| method.name.text == name && takes(method, arity));
            found.extend(methods.map(|method| (owner, Rc::clone(method))));
        }
        found
    }

    /// Follows the user's own methods; `None` if none of them has a body.
    pub fn follow_methods(
        &mut self,
        class: TypeId,
        this: Option<&Value>,
        name: &str,
        arguments: &[Value],
    ) -> Option<Value> {
        let mut methods = self.methods(class, name, arguments.len());
        methods.retain(|(_, method)| method.body.is_some());
        let follow = |(owner, method): &(TypeId, Rc<Function>)| {
            let this = this.map(|this| Value { class: Some(*owner), ..this.clone() });
            self.follow(
                method,
                Frame { scope: self.types[*owner].scope, this, owner: Some(*owner), ..Frame::default() },
                arguments,
            )
        };
        (!methods.is_empty()).then(|| methods.iter().map(follow).collect())
    }

    pub fn follow(&mut self, function: &Function, mut frame: Frame, arguments: &[Value]) -> Value {
        let key = (function.name.span, arguments.iter().chain(&frame.this).cloned().collect());
        let (result, followed) = self.results.entry(key.clone()).or_default();
        if std::mem::replace(followed, true) {
            return result.clone();
        }
        self.call_depth += 1;
        for (index, parameter) in function.parameters.iter().enumerate() {
            let is_rest = index + 1 == function.parameters.len() && is_variadic(function);
            let mut value: Value =
                arguments.iter().skip(index).take(if is_rest { usize::MAX } else { 1 }).cloned().collect();
            if is_rest {
                self.store(&value);
                value.origins.insert(Origin::Held);
            }
            self.declare(&mut frame, parameter.class.as_ref(), &parameter.name, value);
        }
        let mut returned = Value::default();
        let mut known = 0;
        while let Some(body) = function.body.as_ref().filter(|_| known != 1 + self.knowledge(&frame)) {
            known = 1 + self.knowledge(&frame);
            returned.join(self.code(&mut frame, body));
        }
        let class = self.resolve(&frame, function.returns.as_ref());
        if class.is_some_and(|class| self.types.is_value(class)) {
            self.observe(&returned);
        }
        self.call_depth -= 1;
        let (result, _) = self.results.entry(key).or_default();
        result.join(returned.with_class(class, self.types));
        result.clone()
    }

    pub fn create(&mut self, frame: &mut Frame, class: &Word, arguments: &[Expr]) -> Value {
        let class = self.types.resolve(frame.scope, &class.text);
        let arguments: Vec<Value> = arguments.iter().map(|argument| self.value(frame, argument)).collect();
        if arguments.is_empty()
            && self.types[class].provenance == Provenance::Jdk
            && jdk::reads_wall_clock(&self.types[class].name, "")
        {
            self.record(Effect::WallClock(format!("new {}()", self.types.simple_name(class))));
        }
        let made = Value { class: Some(class), ..Origin::Made(class).into() };
        self.construct(class, made.clone(), &arguments);
        made.with_class(Some(class), self.types)
    }

    pub fn construct(&mut self, class: TypeId, this: Value, arguments: &[Value]) {
        let given: Value = arguments.iter().cloned().collect();
        self.observe(&given);
        match self.types[class].provenance {
            Provenance::Unseen => self.hand(&given, None),
            // A copy of a list holds that list's elements.
            Provenance::Jdk => {
                let elements = self.member(&given, true);
                self.store(&elements);
            }
            _ => {}
        }
        let constructors =
            self.types[class].methods.clone().into_iter().filter(|method| method.name.text == CONSTRUCTOR);
        let constructors: Vec<_> =
            constructors.filter(|c| c.parameters.is_empty() || takes(c, arguments.len())).collect();
        if constructors.iter().all(|constructor| constructor.parameters.is_empty()) {
            self.store(&given);
        }
        for constructor in constructors {
            let frame = Frame {
                scope: self.types[class].scope,
                this: Some(this.clone()),
                owner: Some(class),
                ..Frame::default()
            };
            self.follow(&constructor, frame, arguments);
        }
    }
}

fn is_variadic(function: &Function) -> bool {
    function.parameters.last().and_then(|last| last.class.as_ref()).is_some_and(|class| class.text.ends_with("[]"))
}

fn takes(function: &Function, arity: usize) -> bool {
    function.parameters.len() == arity || (is_variadic(function) && arity + 1 >= function.parameters.len())
}
