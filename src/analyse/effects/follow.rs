//! Follows calls into DRL functions and into the methods and constructors of the user's own classes.

use std::rc::Rc;

use super::Effect;
use super::value::{Origin, Value};
use super::walk::{Frame, Walker};
use crate::analyse::types::{Provenance, TypeId, jdk};
use crate::drl::code::{Expr, Function};
use crate::drl::java::CONSTRUCTOR;
use crate::source::Word;

impl Walker<'_, '_> {
    /// The methods of this name and arity that a call on the class may reach, with the classes that have them.
    pub fn methods(&self, class: TypeId, name: &str, arity: usize) -> Vec<(TypeId, Rc<Function>)> {
        let methods = self.types.methods_named(class, name).into_iter().filter(|(_, method)| method.takes(arity));
        methods.map(|(owner, method)| (owner, Rc::clone(method))).collect()
    }

    /// Follows the user's own methods. Also says whether those are all that the call can reach.
    pub fn follow_methods(
        &mut self,
        class: TypeId,
        this: Option<&Value>,
        name: &str,
        arguments: &[Value],
    ) -> (Value, bool) {
        let mut methods = self.methods(class, name, arguments.len());
        let ancestors = self.types.ancestors(class);
        // Lombok, a jar or the JDK may supply the method for the class itself, for `super`, or as an overload.
        let is_complete = methods.iter().any(|(owner, _)| ancestors.contains(owner))
            && !methods.iter().any(|(_, method)| self.active.contains(&method.name.span))
            && !ancestors.iter().any(|&class| jdk::is_collection(&self.types[class].name));
        methods.retain(|(_, method)| method.body.is_some());
        let follow = |(owner, method): &(TypeId, Rc<Function>)| {
            let this = this.map(|this| Value { class: Some(*owner), ..this.clone() });
            self.follow(method, Frame::of_method(self.types, *owner, this), arguments)
        };
        (methods.iter().map(follow).collect(), !methods.is_empty() && (is_complete || this.is_none()))
    }

    pub fn follow(&mut self, function: &Function, mut frame: Frame, arguments: &[Value]) -> Value {
        let key = (function.name.span, arguments.iter().chain(&frame.this).cloned().collect());
        if let Some(result) = self.recall(&key) {
            return result;
        }
        self.call_depth += 1;
        let outer = self.active.len();
        self.active.extend(frame.owner.map(|_| function.name.span));
        for (index, parameter) in function.parameters.iter().enumerate() {
            let is_rest = index + 1 == function.parameters.len() && function.is_variadic();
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
        let returned = self.converted(returned, class);
        self.call_depth -= 1;
        self.active.truncate(outer);
        self.learn(key, |result| result.join(returned))
    }

    pub fn create(&mut self, frame: &mut Frame, class: &Word, arguments: &[Expr]) -> Value {
        let class = self.types.resolve(frame.scope, &class.text);
        let arguments: Vec<Value> = arguments.iter().map(|argument| self.value(frame, argument)).collect();
        if arguments.is_empty() && self.types[class].is_jdk() && jdk::reads_wall_clock(&self.types[class].name, "") {
            self.record(Effect::WallClock(format!("new {}()", self.types.simple_name(class))));
        }
        let is_inner = |outer: TypeId| {
            self.types[class].name.strip_prefix(&self.types[outer].name).is_some_and(|rest| rest.starts_with('.'))
        };
        if let Some(this) = frame.this.as_ref().filter(|_| self.types.enclosing(frame.owner).any(is_inner)) {
            self.store(this);
        }
        self.make(class, &arguments).with_class(Some(class), self.types)
    }

    pub fn make(&mut self, class: TypeId, arguments: &[Value]) -> Value {
        let made = Value { class: Some(class), ..Origin::Made(class).into() };
        self.construct(class, made.clone(), arguments);
        made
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
        // Initialisers count as constructors without parameters, and so does an implied `super()`.
        let mut constructors = Vec::new();
        for owner in self.types.ancestors(class) {
            let runs = |method: &&Rc<Function>| {
                method.name.text == CONSTRUCTOR
                    && (method.parameters.is_empty() || (owner == class && method.takes(arguments.len())))
            };
            let own = self.types[owner].methods.iter().filter(runs).chain(&self.types[owner].initialisers);
            constructors.extend(own.map(|method| (owner, Rc::clone(method))));
        }
        if self.types[class].uses_lombok
            || constructors.iter().all(|(_, constructor)| constructor.parameters.is_empty())
        {
            self.store(&given);
        }
        for (owner, constructor) in constructors {
            self.follow(&constructor, Frame::of_method(self.types, owner, Some(this.clone())), arguments);
        }
    }
}
