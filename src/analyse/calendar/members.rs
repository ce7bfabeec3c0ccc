//! Names, properties and calls: the project's own are reached, and those of libraries are judged.

use std::rc::Rc;

use super::library;
use super::walk::{Frame, Scan};
use crate::analyse::types::{TypeId, Types, jdk};
use crate::drl::code::{Callee, Expr, ExprKind, accessor};
use crate::source::{Span, Word};

impl Scan<'_, '_> {
    pub fn name(&mut self, frame: &Frame, name: &str, span: Span) -> Option<TypeId> {
        if let Some(&class) = frame.variables.get(name) {
            return class;
        }
        if matches!(name, "this" | "super") {
            return frame.fact.or(frame.owner);
        }
        let own = self.around(frame, name).into_iter().find_map(|class| self.field(class, name));
        let global = self.items.globals.get(name).filter(|_| frame.owner.is_none());
        match own.or(global.map(|&class| Some(class))) {
            Some(class) => class,
            None if name.starts_with(char::is_uppercase) => Some(self.types.resolve(frame.scope, name)),
            None => self.member(frame, Some(frame.fact?), name, span),
        }
    }

    /// The classes whose members need no qualifier here.
    fn around(&mut self, frame: &Frame, member: &str) -> Vec<TypeId> {
        let imported: Vec<String> = self.types.importing(frame.scope, member).map(str::to_owned).collect();
        let mut classes: Vec<_> = self.types.enclosing(frame.owner).collect();
        classes.extend(imported.iter().map(|class| self.types.named(class)));
        classes
    }

    /// `java.util.Date`, or a nested class of the project.
    pub fn class_named(&mut self, frame: &Frame, expression: &Expr) -> Option<TypeId> {
        let ExprKind::Field(_, last) = &expression.kind else { return None };
        let path = last.starts_with(char::is_uppercase).then(|| expression.path())??;
        let package = path.rsplit_once('.')?.0;
        let is_library = jdk::begins_with(package, &["java.", "org."]) && !package.contains(char::is_uppercase);
        if is_library {
            return Some(self.types.named(&path));
        }
        self.types.defined(&self.types.full_name(frame.scope, &path))
    }

    /// `value.name`, which outside Java sources may call a getter.
    pub fn member(&mut self, frame: &Frame, class: Option<TypeId>, name: &str, span: Span) -> Option<TypeId> {
        let Some(class) = class.filter(|&class| class != Types::OBJECT) else {
            return self.of_any_class(&accessor("get", name));
        };
        let own = if frame.owner.is_some() { self.field(class, name) } else { self.property(class, name) };
        own.unwrap_or_else(|| self.of_library(class, &accessor("get", name), &[], span))
    }

    /// A member of an object whose class is not known may be that of any class.
    fn of_any_class(&mut self, name: &str) -> Option<TypeId> {
        if let Some(owners) = self.owners.remove(name).filter(|_| !jdk::is_comparison(name)) {
            let classes: Vec<_> = owners.into_iter().map(|owner| self.own_call(owner, name).flatten()).collect();
            self.agreed.insert(name.to_owned(), classes[0].filter(|_| classes.iter().all(|one| *one == classes[0])));
        }
        self.agreed.get(name).copied().flatten()
    }

    /// Drools, Lombok and records supply accessors that no source shows.
    fn own_call(&mut self, class: TypeId, name: &str) -> Option<Option<TypeId>> {
        let field = jdk::property(name, "get").unwrap_or_else(|| name.to_owned());
        self.method(class, name).or(self.field(class, &field))
    }

    pub fn create(&mut self, frame: &mut Frame, class: &Word, arguments: &[Expr], span: Span) -> Option<TypeId> {
        let class = self.resolve(frame.scope, Some(class))?;
        // Its message is no result.
        if !self.types[class].name.ends_with("Exception") {
            let classes = self.all(frame, arguments);
            self.made(class);
            self.of_library(class, "new", &classes, span);
        }
        Some(class)
    }

    pub fn call(&mut self, frame: &mut Frame, (target, name): Callee, arguments: &[Expr], at: Span) -> Option<TypeId> {
        let Some(target) = target else { return self.unqualified(frame, name, arguments, at) };
        let receiver = self.expression(frame, target).filter(|&class| class != Types::OBJECT);
        let is_log = target.path().is_some_and(|path| matches!(&*path, "System.out" | "System.err" | "log"));
        if is_log || receiver.is_some_and(|class| self.types.is_logger(class)) {
            return None;
        }
        let is_calendar = library::is_calendar(self.library_name(receiver));
        // A calendar that is only asked for the present moment shows nothing of its zone.
        let is_now = matches!(&target.kind, ExprKind::Call { arguments, .. } | ExprKind::New { arguments, .. } if arguments.is_empty());
        if is_calendar && is_now && matches!(name, "getTime" | "getTimeInMillis" | "toInstant") {
            self.found.pop_if(|last| last.span == Some(target.span));
        }
        if name == "setTimeZone" {
            self.rezoned.insert(Self::holder(frame, target));
        }
        let classes = self.all(frame, arguments);
        if library::writes_text(self.library_name(receiver), name) {
            self.written_as_text(arguments, &classes);
            return receiver;
        }
        if is_calendar && name == "get" && self.reads_calendars {
            self.note(at, "`Calendar.get`");
        }
        let Some(class) = receiver else {
            let result = self.of_any_class(name);
            if library::is_only_of_dates(name) && !self.agreed.contains_key(name) && !self.project.has_libraries() {
                self.note(at, &format!("`Date.{name}`"));
            }
            return result;
        };
        if name == "new" {
            self.made(class);
        }
        self.own_call(class, name).unwrap_or_else(|| self.of_library(class, name, &classes, at))
    }

    fn unqualified(&mut self, frame: &mut Frame, name: &str, arguments: &[Expr], span: Span) -> Option<TypeId> {
        let classes = self.all(frame, arguments);
        let functions = if frame.owner.is_none() { self.items.functions_named(name, frame.scope) } else { Vec::new() };
        for function in functions.iter().filter(|function| self.reached.insert(function.item.name.span)) {
            self.queue.push((Frame::new(function.scope, function.item.name.span), Rc::new(function.item.clone())));
        }
        if let Some(function) = functions.first() {
            return self.resolve(function.scope, function.item.returns.as_ref());
        }
        let around: Vec<_> = frame.fact.into_iter().chain(self.around(frame, name)).collect();
        let own = around.iter().find_map(|&class| self.own_call(class, name));
        own.unwrap_or_else(|| around.into_iter().find_map(|class| self.of_library(class, name, &classes, span)))
    }

    fn of_library(&mut self, class: TypeId, method: &str, arguments: &[Option<TypeId>], span: Span) -> Option<TypeId> {
        let name = self.library_name(Some(class)).to_owned();
        let arguments: Vec<&str> = arguments.iter().map(|&class| self.library_name(class)).collect();
        if library::uses_default_zone(&name, method, &arguments)
            || (library::is_date(&name) && library::is_local_part(method))
        {
            self.note(span, &if method == "new" { format!("`new {name}`") } else { format!("`{name}.{method}`") });
        }
        library::result(&name, method).map(|result| self.types.named(result))
    }
}
