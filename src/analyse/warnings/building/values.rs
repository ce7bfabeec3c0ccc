//! Where the value of each kind of expression comes from, and what it changes.

use super::aliases::{cached, derived, element};
use super::trace::{Frame, Kept, Source, This, Trace, Value};
use crate::analyse::types::{Member, Method, TypeId, fields, jdk};
use crate::drl::code::{Callee, Expr, ExprKind};
use crate::drl::java::CONSTRUCTOR;

impl<'a> Trace<'a> {
    pub(super) fn value_kind(&mut self, frame: &mut Frame<'a>, value: &'a Expr) -> Value {
        if let Some((known, _)) = variable(frame, value) {
            return known.clone();
        }
        if let Some(kept) = self.kept(frame, value) {
            let is_random =
                self.held(frame, value).is_some_and(|class| self.statics.types.simple_name(class).ends_with("Random"));
            if is_random {
                return Value::from([Source::Clock(value.span, kept.to_string())]);
            }
            return self.alias(frame, value, &kept).into_iter().chain([Source::State(value.span, kept)]).collect();
        }
        match &value.kind {
            ExprKind::Name(_) | ExprKind::Field(..) if self.own_field(frame, value).is_some() => {
                Value::from([Source::Record])
            }
            ExprKind::Assign(target, new) => {
                let new = self.value(frame, new);
                if let ExprKind::Field(object, _) | ExprKind::Index(object, _) = &target.kind {
                    let object = variable(frame, object).map(|(known, _)| known.clone()).unwrap_or_default();
                    self.change(frame, &object, target.span);
                }
                self.put(frame, target, &new, true);
                new
            }
            ExprKind::Call { target, name, arguments } => {
                let given = arguments.iter().map(|argument| self.value(frame, argument)).collect();
                self.call(frame, value, (target.as_deref(), name), given)
            }
            ExprKind::MethodReference(target, name) => self.call(frame, value, (Some(target), name), Vec::new()),
            ExprKind::New { class, arguments } => {
                let given: Vec<Value> = arguments.iter().map(|argument| self.value(frame, argument)).collect();
                match self.statics.class(frame.owner, &class.text) {
                    Some(class) => derived(self.construct(frame, class, given)),
                    None if given.is_empty() && varies(frame, &class.text, "") => {
                        Value::from([Source::Clock(value.span, format!("new {}()", jdk::simple_name(&class.text)))])
                    }
                    None => derived(given.into_iter().flatten()),
                }
            }
            ExprKind::Lambda { parameters, body } => {
                frame
                    .variables
                    .extend(parameters.iter().map(|name| (name.as_str(), (Value::from([Source::Record]), None))));
                self.statements(frame, body)
            }
            ExprKind::Switch(body) => self.statements(frame, body),
            ExprKind::Cast(_, inner) => self.value(frame, inner),
            ExprKind::Index(table, index) => {
                element(self.value(frame, table)).into_iter().chain(derived(self.value(frame, index))).collect()
            }
            _ => derived(value.parts().into_iter().flat_map(|part| self.value(frame, part))),
        }
    }

    /// The field of the object whose method runs.
    fn own_field(&self, frame: &Frame, value: &Expr) -> Option<(TypeId, String)> {
        let (types, name) = (self.statics.types, fields::own_field(value)?);
        let is_own = variable(frame, value).is_none() && !types.field(frame.owner, name)?.is_static;
        is_own.then(|| (types.declaring(frame.owner, name), name.to_owned()))
    }

    pub(super) fn kept(&self, frame: &Frame, value: &Expr) -> Option<Kept> {
        let member = match (self.own_field(frame, value), &frame.this) {
            _ if variable(frame, value).is_some() => return None,
            (Some(_), This::Fresh) => return None,
            (Some(_), This::In(kept)) => return Some(kept.clone()),
            (Some(field), This::Lasting) => field,
            (None, _) => self.statics.field(frame.owner, value)?,
        };
        Some(self.kept_in(member))
    }

    pub(super) fn kept_in(&self, member: Member) -> Kept {
        let types = self.statics.types;
        let is_inert = types.is_inert(self.statics.class_of(&member));
        Kept { class: types.simple_name(member.0).to_owned(), member: member.1, is_inert }
    }

    pub(super) fn field(&self, frame: &Frame, value: &Expr) -> Option<Member> {
        self.own_field(frame, value).or_else(|| self.statics.field(frame.owner, value))
    }

    /// The class of what a field holds.
    pub(super) fn held(&self, frame: &Frame, value: &Expr) -> Option<TypeId> {
        Some(self.statics.class_of(&self.field(frame, value)?))
    }

    /// If it is one of the project's.
    pub(super) fn class_of(&self, frame: &Frame, value: &Expr) -> Option<TypeId> {
        let class = match &value.kind {
            ExprKind::New { class, .. } | ExprKind::Cast(class, _) => self.statics.class(frame.owner, &class.text),
            ExprKind::Call { target, name, .. } => {
                let (owner, method) = *self.callees(frame, target.as_deref(), name).first()?;
                self.statics.class(owner, &method.returns.as_ref()?.text)
            }
            _ => variable(frame, value).map_or_else(|| self.held(frame, value), |(_, class)| *class),
        };
        class.filter(|&class| !self.statics.types[class].is_jdk())
    }

    fn callees(&self, frame: &Frame, target: Option<&Expr>, name: &str) -> Vec<Method<'a>> {
        match target.and_then(|target| self.class_of(frame, target)) {
            Some(class) => self.statics.types.methods_named(class, name),
            None => self.statics.called(frame.owner, target, name),
        }
    }

    pub(super) fn is_log(&self, frame: &Frame, target: &Expr) -> bool {
        let is_named = target
            .path()
            .is_some_and(|path| matches!(&*path.to_lowercase(), "log" | "logger" | "system.out" | "system.err"));
        self.held(frame, target).is_some_and(|class| self.statics.types.is_logger(class))
            || (is_named && self.class_of(frame, target).is_none())
    }

    /// What holds the object that the expression gives: `a` in `a.b[0].get(k)`.
    fn root<'e>(&self, frame: &Frame, value: &'e Expr) -> &'e Expr {
        match &value.kind {
            _ if self.kept(frame, value).is_some() || self.own_field(frame, value).is_some() => value,
            ExprKind::Field(inner, _) | ExprKind::Index(inner, _) | ExprKind::Cast(_, inner) => self.root(frame, inner),
            ExprKind::Call { target: Some(inner), name, .. }
                if matches!(&**name, "get" | "getOrDefault" | "computeIfAbsent") =>
            {
                self.root(frame, inner)
            }
            _ => value,
        }
    }

    /// `target = new`; or, unless `changes`, a call on `target` that may only keep `new`.
    fn put(&mut self, frame: &mut Frame<'a>, target: &'a Expr, new: &Value, changes: bool) {
        let root = self.root(frame, target);
        let of_event = |(class, _): &(TypeId, String)| self.events.contains(class);
        let outer = match &target.kind {
            ExprKind::Field(holder, name) => {
                self.class_of(frame, holder).map(|class| (self.statics.types.declaring(class, name), name.clone()))
            }
            _ => None,
        };
        if let Some(kept) = self.kept(frame, root) {
            if changes && !is_lazy(frame, target, new) && !(new.is_empty() && self.fills_once(frame, target)) {
                self.write(frame, kept, target.span);
            }
        } else if let Some(field) = self.own_field(frame, root).filter(of_event).or(outer.filter(of_event)) {
            self.flow(frame, Some(field), new.clone());
        } else if let Some((known, _)) = root.path().and_then(|name| frame.variables.get_mut(&*name)) {
            known.extend(new.iter().cloned());
        } else if self.own_field(frame, root).is_some() {
            frame.result.extend(new.iter().cloned());
        }
    }

    fn call(&mut self, frame: &mut Frame<'a>, call: &Expr, (target, name): Callee<'a>, given: Vec<Value>) -> Value {
        let types = self.statics.types;
        if let (None, "super" | "this") = (target, name) {
            let classes = if name == "this" { vec![frame.owner] } else { types[frame.owner].supertypes.clone() };
            return classes.into_iter().flat_map(|class| self.construct(frame, class, given.clone())).collect();
        }
        if target.is_some_and(|target| self.is_log(frame, target)) {
            return Value::new();
        }
        let receiver = target.map(|target| self.value(frame, target)).unwrap_or_default();
        let mut callees = self.callees(frame, target, name);
        let is_reference = matches!(call.kind, ExprKind::MethodReference(..));
        callees.retain(|(_, method)| method.body.is_some() && (is_reference || method.takes(given.len())));
        if !callees.is_empty() {
            let holder = receiver.iter().find_map(|source| match source {
                Source::State(_, kept) if !kept.is_inert => Some(This::In(kept.clone())),
                _ => None,
            });
            let is_own = target.is_none_or(|target| matches!(target.path().as_deref(), Some("this" | "super")));
            let this = holder.unwrap_or(if is_own { frame.this.clone() } else { This::Fresh });
            let mut result: Value =
                callees.into_iter().flat_map(|method| self.follow(method, this.clone(), given.clone())).collect();
            if this == This::Fresh {
                target.into_iter().for_each(|target| self.put(frame, target, &derived(result.clone()), false));
                result.extend(derived(receiver));
            }
            return result;
        }
        let mut given = derived(given.into_iter().flatten());
        let Some(target) = target else { return given };
        let class =
            target.path().filter(|path| receiver.is_empty() && jdk::simple_name(path).starts_with(char::is_uppercase));
        if let Some(class) = class.as_deref().map(jdk::simple_name) {
            if varies(frame, class, name) {
                return Value::from([Source::Clock(call.span, format!("{class}.{name}()"))]);
            } else if jdk::counts(name)
                && class != "TemporalAdjusters"
                && self.statics.unseen_class(frame.owner, target).is_some()
            {
                let kept = Kept { class: class.to_owned(), member: format!("{name}()"), is_inert: false };
                self.write(frame, kept.clone(), call.span);
                return Value::from([Source::State(call.span, kept)]);
            }
        }
        let root = self.root(frame, target);
        let is_inert = self.held(frame, root).is_some_and(|class| self.remembers_nothing(class))
            || (!std::ptr::eq(root, target) && self.kept(frame, root).is_some() && self.holds_values(frame, root));
        let changes = jdk::counts(name) || jdk::rearranges(name);
        let is_cache = name == "computeIfAbsent";
        match fields::property(name, "set")
            .zip(self.class_of(frame, target).filter(|class| self.events.contains(class)))
        {
            Some((field, class)) => self.flow(frame, Some((types.declaring(class, &field), field)), given.clone()),
            None if jdk::is_reader(name) || is_inert => {}
            None => {
                if changes && !is_cache && self.kept(frame, target).is_none() {
                    given.extend(self.change(frame, &receiver, target.span));
                }
                self.put(frame, target, &given, changes);
            }
        }
        given.extend(match name {
            // A cache gives what its function would.
            "computeIfAbsent" => cached(&receiver, call.span),
            "get" | "getOrDefault" => element(receiver),
            _ => derived(receiver),
        });
        given
    }

    fn construct(&mut self, frame: &Frame<'a>, class: TypeId, given: Vec<Value>) -> Value {
        let (types, mut result) = (self.statics.types, Value::new());
        self.made.insert(class);
        let is_written = |(owner, method): &Method| self.sources.text(method.name.span) == types.simple_name(*owner);
        let runs = |&(owner, method): &Method| {
            let is_implied = method.parameters.is_empty()
                && (owner != class || !is_written(&(owner, method)) || !types[class].field_order.is_empty());
            method.name.text == CONSTRUCTOR && (is_implied || (owner == class && method.takes(given.len())))
        };
        let methods: Vec<Method> = types.methods(class).filter(runs).collect();
        if methods.iter().all(|(_, method)| method.parameters.is_empty()) {
            for (index, value) in given.iter().enumerate() {
                match types[class].field_order.get(index).filter(|_| self.events.contains(&class)) {
                    Some(field) => self.flow(frame, Some((class, field.clone())), value.clone()),
                    None => result.extend(value.iter().cloned()),
                }
            }
        }
        result.extend(methods.into_iter().flat_map(|method| self.follow(method, This::Fresh, given.clone())));
        result
    }
}

fn variable<'f>(frame: &'f Frame, value: &Expr) -> Option<&'f (Value, Option<TypeId>)> {
    frame.variables.get(value.name()?)
}

/// `if (format == null) format = …`, with a value that is the same whichever record comes first.
fn is_lazy(frame: &Frame, target: &Expr, new: &Value) -> bool {
    let tests_null = |test: &Expr| match &test.kind {
        ExprKind::Compare { left: Some(left), right, .. } => {
            matches!(right.kind, ExprKind::Constant) && left.path() == target.path()
        }
        _ => false,
    };
    let assigns = |other: &Expr| matches!(&other.kind, ExprKind::Assign(own, _) if std::ptr::eq(&**own, target));
    let all = || frame.method.expressions();
    new.is_empty() && target.path().is_some() && all().any(tests_null) && all().any(assigns)
}

/// Whether the call gives another result each time. A calendar is often made only to be set.
fn varies(frame: &Frame, class: &str, method: &str) -> bool {
    let called = || frame.method.expressions().filter_map(Expr::callee);
    let is_set = || called().any(|(_, name)| name.starts_with("setTime") && name != "setTimeZone");
    jdk::draws_at_random(class, method)
        || (jdk::reads_wall_clock(class, method) && !(class.ends_with("Calendar") && is_set()))
}
