//! Follows the project's objects through conditions, consequences, functions and methods, each of which it reads once.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Marks;
use crate::analyse::bases::RuleBase;
use crate::analyse::streams::streams_named;
use crate::analyse::types::{ScopeId, TypeId, Types};
use crate::drl::code::{Code, Expr, ExprKind, Function, Statement};
use crate::drl::is_temporal;
use crate::drl::syntax::{Condition, Pattern, PatternSource};
use crate::drl::traversal::{Element, elements, patterns};
use crate::project::Project;
use crate::source::Span;

/// The classes of the objects that a value may be. Empty for a plain value, and for objects that are lost already.
pub type Held = BTreeSet<TypeId>;

#[derive(Default)]
pub struct Frame {
    pub scope: ScopeId,
    pub this: Held,
    variables: BTreeMap<String, Held>,
    /// In Java, a variable hides a field.
    pub is_method: bool,
}

pub struct Follower<'p> {
    pub types: Types,
    project: &'p Project,
    base: &'p RuleBase,
    pub(super) marks: Marks,
    pub functions: BTreeMap<&'p str, Vec<(ScopeId, &'p Function)>>,
    pub members: BTreeMap<(TypeId, String), Held>,
    pub called: BTreeSet<Span>,
    pub waiting: Vec<(TypeId, Rc<Function>)>,
    /// What is read now is read for the runtime, not by a rule.
    pub is_implied: bool,
}

impl<'p> Follower<'p> {
    pub fn new(project: &'p Project, base: &'p RuleBase) -> Self {
        let mut functions = BTreeMap::<_, Vec<_>>::new();
        for file in base.settings.rule_files(project) {
            let scope = base.packages[&file.package];
            file.functions.iter().for_each(|own| functions.entry(&*own.name.text).or_default().push((scope, own)));
        }
        let (marks, members, called, waiting) = Default::default();
        Self { types: base.types.clone(), project, base, marks, functions, members, called, waiting, is_implied: false }
    }

    pub fn rules(&mut self) {
        let (base, files) = (self.base, self.base.settings.rule_files(self.project));
        let parents = files.clone().flat_map(|file| &file.rules).filter_map(|rule| rule.parent.as_ref());
        let parents: BTreeSet<&str> = parents.map(|parent| parent.text.as_str()).collect();
        for file in files {
            let scope = base.packages[&file.package];
            let new_frame = || Frame { scope, ..Frame::default() };
            file.windows.iter().for_each(|window| self.conditions(&mut new_frame(), &window.pattern.alone()));
            file.functions.iter().for_each(|function| self.function(new_frame(), function));
            for query in &file.queries {
                let mut frame = new_frame();
                self.conditions(&mut frame, &query.conditions);
                self.lose(query.parameters.iter().filter_map(|own| frame.variables.remove(&own.name)).flatten());
            }
            for rule in &file.rules {
                let mut frame = new_frame();
                self.conditions(&mut frame, rule.conditions());
                rule.consequences().iter().for_each(|code| self.code(&mut frame, code));
                let named = streams_named(rule.comparisons(), &base.streams);
                self.lose(named.iter().map(|(id, _)| base.streams.list[id.0].facts.class));
                self.spend(&mut frame, rule.attributes.iter().flat_map(|attribute| &attribute.expression));
                let has_unread_code = rule.attributes.iter().any(|attribute| attribute.value.contains("expr"));
                if has_unread_code || parents.contains(&*rule.name.text) {
                    self.lose(frame.variables.into_values().flatten());
                }
            }
        }
        self.methods();
        self.is_implied = true;
    }

    /// Marks a path such as `place.town`.
    pub fn imply(&mut self, class: TypeId, path: &str) {
        path.split('.').fold(Held::from([class]), |held, step| self.member(&held, step.trim_end_matches("()")));
    }

    pub(super) fn finish(mut self) -> (Types, Marks) {
        self.methods();
        (self.types, self.marks)
    }

    /// With all that they hold.
    pub fn lose(&mut self, classes: impl IntoIterator<Item = TypeId>) {
        let mut waiting = Vec::from_iter(classes);
        while let Some(class) = waiting.pop() {
            if self.marks.lost.insert(class) {
                let fields = self.types.family(class).flat_map(|id| self.types[id].fields.values());
                waiting.extend(fields.map(|field| field.class).filter(|&held| self.is_followed(held)));
            }
        }
    }

    pub fn is_followed(&self, class: TypeId) -> bool {
        !self.types[class].is_jdk() && !self.types.is_value(class)
    }

    pub fn class(&mut self, scope: ScopeId, written: &str) -> Held {
        let class = self.types.resolve(scope, written);
        Held::from_iter(self.is_followed(class).then_some(class))
    }

    fn conditions(&mut self, frame: &mut Frame, conditions: &[Condition]) {
        for element in elements(conditions) {
            match element {
                Element::Pattern(pattern) => self.pattern(frame, pattern),
                Element::Eval(test) => self.spend(frame, [test]),
                Element::Accumulate(accumulate) => {
                    self.spend(frame, &accumulate.functions);
                    accumulate.code.iter().for_each(|code| self.code(frame, code));
                    self.spend(frame, &accumulate.constraints);
                }
            }
        }
    }

    fn pattern(&mut self, frame: &mut Frame, pattern: &Pattern) {
        let class = self.types.resolve(frame.scope, &pattern.class.text);
        let matched = self.class(frame.scope, &pattern.class.text);
        match &pattern.source {
            PatternSource::Expression(source) => self.spend(frame, [source]),
            PatternSource::Accumulate(_) => {}
            PatternSource::Collect(input) => {
                for inner in patterns(std::slice::from_ref(input)) {
                    let gathered = self.class(frame.scope, &inner.class.text);
                    self.lose(gathered);
                }
            }
            // Such as `Object()`, which matches every fact.
            _ => self.marks.is_all_lost |= matched.is_empty() && !self.types.is_value(class),
        }
        if let Some(name) = &pattern.binding {
            frame.variables.entry(name.clone()).or_default().extend(&matched);
        }
        if !pattern.positional.is_empty() {
            self.lose(matched.clone());
        }
        let outer = std::mem::replace(&mut frame.this, matched);
        self.spend(frame, &pattern.positional);
        for constraint in &pattern.constraints {
            let held = self.value(frame, constraint);
            // Else it may be an argument of a query.
            if !matches!(constraint.kind, ExprKind::Bind(..)) {
                self.lose(held);
            }
        }
        frame.this = outer;
    }

    fn methods(&mut self) {
        while let Some((owner, method)) = self.waiting.pop() {
            let frame = Frame { scope: self.types[owner].scope, this: [owner].into(), ..Frame::default() };
            self.function(Frame { is_method: true, ..frame }, &method);
        }
    }

    fn function(&mut self, mut frame: Frame, function: &Function) {
        for parameter in &function.parameters {
            let held = parameter.class.as_ref().map(|class| self.class(frame.scope, &class.text));
            frame.variables.insert(parameter.name.clone(), held.unwrap_or_default());
        }
        function.body.iter().for_each(|body| self.code(&mut frame, body));
    }

    fn code(&mut self, frame: &mut Frame, code: &Code) {
        match &code.statements {
            Some(statements) => self.statements(frame, statements),
            None if frame.is_method => self.lose(frame.variables.values().flatten().chain(&frame.this).copied()),
            None => self.marks.is_all_lost = true,
        }
    }

    fn statements(&mut self, frame: &mut Frame, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::Local { name, value, .. } => {
                    let held = value.as_ref().map(|value| self.value(frame, value)).unwrap_or_default();
                    // Blocks are flattened, so it may hide a field in some of the code only.
                    self.member(&frame.this, name);
                    frame.variables.entry(name.clone()).or_default().extend(held);
                }
                Statement::Run(value) => _ = self.value(frame, value),
                Statement::Each { over: value, .. } | Statement::Test(value) | Statement::Return(value) => {
                    self.spend(frame, [value]);
                }
            }
        }
    }

    /// For values that go where they are not followed.
    fn spend<'e>(&mut self, frame: &mut Frame, values: impl IntoIterator<Item = &'e Expr>) {
        for value in values {
            let held = self.value(frame, value);
            self.lose(held);
        }
    }

    pub fn value(&mut self, frame: &mut Frame, value: &Expr) -> Held {
        match &value.kind {
            ExprKind::Name(name) => return self.name(frame, name),
            ExprKind::Field(target, name) => {
                let held = self.target(frame, target, name);
                return self.member(&held, name);
            }
            ExprKind::Call { target, name, arguments } => return self.call(frame, target.as_deref(), name, arguments),
            ExprKind::Cast(_, inner) => return self.value(frame, inner),
            ExprKind::Bind(name, inner) => {
                let held = self.value(frame, inner);
                frame.variables.entry(name.clone()).or_default().extend(&held);
                return held;
            }
            ExprKind::Inside { target, body, .. } => {
                let (held, outer) = (self.value(frame, target), frame.this.clone());
                frame.this.extend(&held);
                body.iter().for_each(|part| _ = self.value(frame, part));
                frame.this = outer;
                return held;
            }
            ExprKind::Compare { left, operator, right, .. } => {
                let mut held = left.as_ref().map(|left| self.value(frame, left)).unwrap_or_default();
                held.extend(self.value(frame, right));
                let is_blind = matches!(right.kind, ExprKind::Constant) || is_temporal(operator);
                held.retain(|&class| !is_blind && (!matches!(&**operator, "==" | "!=") || self.has_equals(class)));
                self.lose(held);
            }
            ExprKind::Assign(target, value) => {
                self.spend(frame, [&**value]);
                match &target.kind {
                    ExprKind::Name(name) => self.write(&frame.this, name),
                    ExprKind::Field(owner, name) => {
                        let held = self.value(frame, owner);
                        self.write(&held, name);
                    }
                    _ => self.spend(frame, [&**target]),
                }
            }
            ExprKind::Lambda { body, .. } | ExprKind::Switch(body) => self.statements(frame, body),
            _ => self.spend(frame, value.parts()),
        }
        Held::new()
    }

    fn has_equals(&self, class: TypeId) -> bool {
        let is_record = |id| self.types[id].is_source() && !self.types[id].field_order.is_empty();
        !self.types.methods_named(class, "equals").is_empty()
            || self.types.family(class).any(|id| self.types[id].uses_lombok || is_record(id))
    }

    fn name(&mut self, frame: &Frame, name: &str) -> Held {
        // Code that is handed the session can ask it for any fact.
        self.marks.is_all_lost |= matches!(name, "drools" | "kcontext");
        let variable = frame.variables.get(name);
        match name {
            "this" | "super" => frame.this.clone(),
            _ if variable.is_some() && frame.is_method => variable.cloned().unwrap_or_default(),
            _ => self.member(&frame.this, name).into_iter().chain(variable.into_iter().flatten().copied()).collect(),
        }
    }
}
