//! Follows the project's objects through conditions, consequences, functions and methods, each of which it reads once.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::Marks;
use crate::analyse::RuleBase;
use crate::analyse::fields::{own_field, property};
use crate::analyse::types::{Provenance, ScopeId, TypeId, Types};
use crate::drl::code::{Code, Expr, ExprKind, Function, Statement};
use crate::drl::syntax::{Accumulate, Condition, Pattern, PatternSource, RuleBody};
use crate::project::Project;
use crate::source::Span;

/// The classes of the objects that a value may be. Empty for a plain value, and for objects that are lost already.
type Held = BTreeSet<TypeId>;

const IN_TIME: &str =
    "after before coincides during finishes finishedby includes meets metby overlaps overlappedby starts startedby";

/// These take a fact and look at none of its fields.
const BLIND: [&str; 4] = ["update", "delete", "retract", "count"];

/// These give facts that no pattern names.
const FROM_SESSION: &str =
    "getMatch match getActivation getTuple tuple getObjects objects getFactHandles factHandles getQueryResults";

#[derive(Default)]
struct Frame {
    scope: ScopeId,
    this: Held,
    variables: BTreeMap<String, Held>,
    /// In Java, a variable hides a field.
    is_method: bool,
}

pub struct Follower<'p> {
    pub types: Types,
    project: &'p Project,
    base: &'p RuleBase,
    marks: Marks,
    functions: BTreeMap<&'p str, Vec<(ScopeId, &'p Function)>>,
    members: BTreeMap<(TypeId, String), Held>,
    called: BTreeSet<Span>,
    waiting: Vec<(TypeId, Rc<Function>)>,
    /// What is read now is read for the runtime, not by a rule.
    is_implied: bool,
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
            file.windows.iter().for_each(|window| _ = self.pattern(&mut new_frame(), &window.pattern));
            file.functions.iter().for_each(|function| self.function(new_frame(), function));
            for query in &file.queries {
                let mut frame = new_frame();
                query.conditions.iter().for_each(|condition| self.condition(&mut frame, condition));
                self.lose(query.parameters.iter().filter_map(|own| frame.variables.remove(&own.name)).flatten());
            }
            for rule in &file.rules {
                let mut frame = new_frame();
                rule.conditions().iter().for_each(|condition| self.condition(&mut frame, condition));
                match &rule.body {
                    RuleBody::Drl { consequences, .. } => consequences.iter().for_each(|c| self.code(&mut frame, c)),
                    RuleBody::Shorthand { comparisons, .. } => {
                        let names = comparisons.iter().flat_map(|comparison| comparison.streams());
                        let streams = names.filter_map(|name| base.streams.by_name.get(&name.text));
                        self.lose(streams.map(|id| base.streams.list[id.0].facts.class));
                    }
                }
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

    pub fn finish(mut self) -> (Types, Marks) {
        self.methods();
        (self.types, self.marks)
    }

    /// With all that they hold.
    pub fn lose(&mut self, classes: impl IntoIterator<Item = TypeId>) {
        let mut waiting = Vec::from_iter(classes);
        while let Some(class) = waiting.pop() {
            if self.marks.lost.insert(class) {
                let fields = self.family(class).into_iter().flat_map(|id| self.types[id].fields.values());
                waiting.extend(fields.map(|field| field.class).filter(|&held| self.is_followed(held)));
            }
        }
    }

    fn family(&self, class: TypeId) -> Vec<TypeId> {
        [self.types.ancestors(class), self.types.descendants(class)].concat()
    }

    fn is_followed(&self, class: TypeId) -> bool {
        self.types[class].provenance != Provenance::Jdk && !self.types.is_value(class)
    }

    fn class(&mut self, scope: ScopeId, written: &str) -> Held {
        let class = self.types.resolve(scope, written);
        Held::from_iter(self.is_followed(class).then_some(class))
    }

    fn condition(&mut self, frame: &mut Frame, condition: &Condition) {
        match condition {
            Condition::Pattern(pattern) => _ = self.pattern(frame, pattern),
            Condition::And(parts) | Condition::Or(parts) | Condition::Forall(parts) => {
                parts.iter().for_each(|part| self.condition(frame, part));
            }
            Condition::Not(inner) | Condition::Exists(inner) => self.condition(frame, inner),
            Condition::Eval(test) => self.spend(frame, [test]),
            Condition::Accumulate(accumulate) => self.accumulate(frame, accumulate),
        }
    }

    fn pattern(&mut self, frame: &mut Frame, pattern: &Pattern) -> Held {
        let class = self.types.resolve(frame.scope, &pattern.class.text);
        let matched = self.class(frame.scope, &pattern.class.text);
        match &pattern.source {
            PatternSource::Expression(source) => self.spend(frame, [source]),
            PatternSource::Accumulate(accumulate) => self.accumulate(frame, accumulate),
            PatternSource::Collect(input) => {
                self.condition(frame, input);
                input.each_pattern(true, &mut |inner, _| {
                    let gathered = self.class(frame.scope, &inner.class.text);
                    self.lose(gathered);
                });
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
        std::mem::replace(&mut frame.this, outer)
    }

    fn accumulate(&mut self, frame: &mut Frame, accumulate: &Accumulate) {
        self.condition(frame, &accumulate.input);
        self.spend(frame, &accumulate.functions);
        accumulate.code.iter().for_each(|code| self.code(frame, code));
        self.spend(frame, &accumulate.constraints);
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

    fn value(&mut self, frame: &mut Frame, value: &Expr) -> Held {
        match &value.kind {
            ExprKind::Text(_) | ExprKind::Number(_) | ExprKind::Constant => {}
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
                let is_blind = matches!(right.kind, ExprKind::Constant) || IN_TIME.split(' ').any(|w| w == operator);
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
            ExprKind::Index(target, index) => self.spend(frame, [&**target, index]),
            ExprKind::Not(inner) | ExprKind::MethodReference(inner, _) => self.spend(frame, [&**inner]),
            ExprKind::Choice(parts) => self.spend(frame, &**parts),
            ExprKind::New { arguments: parts, .. }
            | ExprKind::And(parts)
            | ExprKind::Or(parts)
            | ExprKind::Arithmetic(parts)
            | ExprKind::Collection(parts) => self.spend(frame, parts),
        }
        Held::new()
    }

    fn has_equals(&self, class: TypeId) -> bool {
        let is_record = |id| self.types[id].provenance == Provenance::Source && !self.types[id].field_order.is_empty();
        !self.types.methods_named(class, "equals").is_empty()
            || self.family(class).into_iter().any(|id| self.types[id].uses_lombok || is_record(id))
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

    /// What stands before `.member`.
    fn target(&mut self, frame: &mut Frame, target: &Expr, member: &str) -> Held {
        let held = if is_session(target) { Held::new() } else { self.value(frame, target) };
        let gives_facts = FROM_SESSION.split(' ').any(|word| word == member);
        self.marks.is_all_lost |= gives_facts && held.is_empty();
        held
    }

    fn write(&mut self, held: &Held, field: &str) {
        held.iter().for_each(|&class| _ = self.marks.written.entry(class).or_default().insert(field.to_owned()));
    }

    /// A property, as a pattern or MVEL reads it.
    fn member(&mut self, held: &Held, name: &str) -> Held {
        let mut found = Held::new();
        for &class in held {
            let key = (class, name.to_owned());
            if !self.members.contains_key(&key) {
                let mut own = self.field(class, name);
                let mut letters = name.chars();
                let capital: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
                for getter in ["get", "is"].iter().flat_map(|to| [format!("{to}{capital}"), format!("{to}{name}")]) {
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
        let fields = self.family(class).into_iter().flat_map(|id| &self.types[id].fields);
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

    fn call(&mut self, frame: &mut Frame, target: Option<&Expr>, name: &str, arguments: &[Expr]) -> Held {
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
