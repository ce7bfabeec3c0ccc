//! What a bare name in code means: a variable, a field, a global, the session or a class.

use super::Effect;
use super::value::{Origin, Value};
use super::walk::{Frame, Walker};
use crate::analyse::types::{Entry, TypeId};
use crate::drl::code::{Expr, ExprKind};

impl Walker<'_, '_> {
    /// Where a name has two possible meanings, it has both.
    pub fn name(&mut self, frame: &Frame, name: &str) -> Value {
        let variable = frame.variables.get(name).cloned();
        if let Some(value) = variable.clone().filter(|_| !frame.locals.contains(name)) {
            return value;
        }
        let is_drl = frame.owner.is_none();
        let global = (is_drl && self.items.globals.contains_key(name)).then(|| self.global(name));
        let holder = self
            .static_holder(frame, name)
            .or_else(|| frame.this.clone().filter(|_| self.is_member_of_this(frame, name)));
        let member = holder.map(|holder| self.field(&holder, name, true));
        if variable.is_some() || global.is_some() || member.is_some() {
            return [variable, global, member].into_iter().flatten().collect();
        }
        match (name, &frame.this) {
            ("this" | "super", Some(this)) => this.clone(),
            ("drools" | "kcontext", _) if is_drl => Origin::Session(Entry::Default).into(),
            ("channels", None) if is_drl => Origin::Channels.into(),
            ("entryPoints", None) if is_drl => Origin::EntryPoints.into(),
            // Lombok adds this field.
            ("log", _) if !is_drl => Origin::Output.into(),
            _ if name.starts_with(char::is_uppercase) => Origin::Class(self.types.resolve(frame.scope, name)).into(),
            (_, Some(this)) => self.field(this, name, true),
            _ => Value::default(),
        }
    }

    /// The object or class that assigning to `name` may change; `None` if it is only a variable.
    pub fn holder_of(&mut self, frame: &Frame, name: &str) -> Option<Value> {
        let is_variable = frame.variables.contains_key(name);
        // Inside `with` or `modify`, the name on the left is a property even if a variable has it too.
        if is_variable && !frame.locals.contains(name) && frame.owner.is_some() {
            return None;
        }
        if let Some(holder) = self.static_holder(frame, name) {
            return Some(holder.declaring(name, self.types));
        }
        let mut this = frame.this.clone().filter(|_| !is_variable || self.is_member_of_this(frame, name))?;
        // An inner class's object holds the one that made it, whose field this may be.
        if self.types.enclosing(frame.owner).count() > 1 && !self.is_member_of_this(frame, name) {
            let outer = self.member(&this, false);
            this.join(outer);
        }
        Some(this)
    }

    pub fn global(&mut self, name: &str) -> Value {
        self.record(Effect::Mention(name.to_owned()));
        let class = self.items.globals.get(name).copied();
        let value = Value { class, ..Origin::State(name.to_owned()).into() };
        if class.is_some_and(|class| self.types.is_logger(class)) {
            return Origin::Output.into();
        }
        self.converted(value, class)
    }

    /// `java.util.Date` as a class, where `java` is no variable, field or global.
    pub fn class_path(&mut self, frame: &Frame, expression: &Expr) -> Option<Value> {
        let ExprKind::Field(_, last) = &expression.kind else { return None };
        let path = last.starts_with(char::is_uppercase).then(|| expression.path())??;
        let (package, head) = (path.rsplit_once('.')?.0, path.split('.').next()?);
        let is_taken = frame.variables.contains_key(head) || self.items.globals.contains_key(head) || head == "this";
        let is_package = package.split('.').all(|part| part.starts_with(char::is_lowercase));
        (is_package && !is_taken && !self.is_member_of_this(frame, head))
            .then(|| Origin::Class(self.types.named(&path)).into())
    }

    /// The class of which `name` is a static field here, if it is one.
    pub fn static_holder(&mut self, frame: &Frame, name: &str) -> Option<Value> {
        let class = self.types.enclosing(frame.owner).find(|&class| self.types.field(class, name).is_some());
        let class = class.filter(|&class| self.types.field(class, name).is_some_and(|field| field.is_static));
        class.or_else(|| self.imported_member(frame, name, false)).map(|class| Origin::Class(class).into())
    }

    /// The class whose static member `name` is imported.
    pub fn imported_member(&mut self, frame: &Frame, name: &str, is_method: bool) -> Option<TypeId> {
        let imports = self.types.scope(frame.scope).imports.iter();
        let mut named =
            imports.clone().filter_map(|import| import.path.rsplit_once('.').filter(|(_, last)| *last == name));
        let has_member = |class: &str| match self.types.defined(class).map(|class| &self.types[class]) {
            Some(class) if class.is_source() => {
                class.fields.contains_key(name) || class.methods.iter().any(|method| method.name.text == name)
            }
            _ => is_method && frame.this.is_none(),
        };
        let wildcard =
            || imports.clone().find(|import| import.wildcard && has_member(&import.path)).map(|import| &*import.path);
        let class = named.next().map(|(class, _)| class).or_else(wildcard)?.to_owned();
        Some(self.types.named(&class))
    }

    fn is_member_of_this(&self, frame: &Frame, name: &str) -> bool {
        frame.this.as_ref().and_then(|this| this.class).is_some_and(|class| self.types.field(class, name).is_some())
    }
}
