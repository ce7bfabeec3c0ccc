//! Follows state and the wall clock through the code that builds an event, to the fields that they end up in.

use std::collections::{BTreeMap, BTreeSet};

use crate::analyse::globals::Statics;
use crate::analyse::types::{Method, TypeId};
use crate::drl::code::{Expr, ExprKind, Function, Statement};
use crate::drl::java::{CONSTRUCTOR, STATIC_INITIALISER};
use crate::drl::words;
use crate::source::{Sources, Span};

/// Of expressions, through all the calls on the way.
const DEEPEST: usize = 100;

/// Of the sources of one value. A message names only one.
const MOST_SOURCES: usize = 16;

/// Something that outlasts a record: a static field, or a field of a decoder.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Kept {
    pub class: String,
    pub member: String,
    /// It holds a text, a number or the like, so an object that is made from it shares nothing with it.
    pub is_inert: bool,
}

impl std::fmt::Display for Kept {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}.{}", self.class, self.member)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Record,
    State(Span, Kept),
    /// Or chance.
    Clock(Span, String),
    /// The value is that object itself or a part of it, so to change the one is to change the other.
    Alias {
        kept: Kept,
        /// What it holds cannot be changed.
        holds_values: bool,
    },
}

pub type Value = BTreeSet<Source>;

/// The object whose method runs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum This {
    /// It is made for this record.
    Fresh,
    /// A decoder or a deserializer.
    Lasting,
    In(Kept),
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Flow {
    pub source: Source,
    /// Absent where the source steers the code, or goes into the event as a whole.
    pub field: Option<(TypeId, String)>,
    /// As a message names it.
    pub member: String,
}

pub struct Trace<'a> {
    pub(super) statics: &'a Statics<'a>,
    pub(super) sources: &'a Sources,
    /// The classes whose fields are those of events.
    pub events: BTreeSet<TypeId>,
    pub flows: BTreeSet<Flow>,
    /// Each with its first place, and the member there.
    pub writes: BTreeMap<Kept, (Span, String)>,
    pub made: BTreeSet<TypeId>,
    results: BTreeMap<Span, BTreeMap<(This, Vec<Value>), Value>>,
    depth: usize,
}

pub struct Frame<'a> {
    pub owner: TypeId,
    pub method: &'a Function,
    pub this: This,
    /// Each with its class, if that is one of the project's.
    pub variables: BTreeMap<&'a str, (Value, Option<TypeId>)>,
    /// What it returns, or leaves in an object that is no event.
    pub result: Value,
}

impl<'a> Trace<'a> {
    pub fn new(statics: &'a Statics<'a>, sources: &'a Sources) -> Self {
        let (events, flows, writes, made, results) = Default::default();
        Self { statics, sources, events, flows, writes, made, results, depth: 0 }
    }

    pub fn is_building(&self, method: &Function) -> bool {
        self.results.contains_key(&method.name.span) || method.name.text == STATIC_INITIALISER
    }

    /// For a method that is called with parts of a record.
    pub fn run(&mut self, method: Method<'a>, this: This) {
        let arguments = vec![Value::from([Source::Record]); method.1.parameters.len()];
        let (result, member) = (self.follow(method, this, arguments), self.member(method.0, method.1));
        let sources = result.into_iter().filter(|source| *source != Source::Record);
        self.flows.extend(sources.map(|source| Flow { source, field: None, member: member.clone() }));
    }

    pub(super) fn follow(&mut self, (owner, method): Method<'a>, this: This, mut arguments: Vec<Value>) -> Value {
        let known = self.results.entry(method.name.span).or_default();
        // Arguments can be combined in too many ways to try them all.
        if known.len() > MOST_SOURCES {
            arguments.iter_mut().for_each(|argument| *argument = Value::from([Source::Record]));
        }
        let key = (this.clone(), arguments.clone());
        if let Some(result) = known.get(&key) {
            return result.clone();
        }
        known.insert(key.clone(), Value::new());
        let mut frame = Frame { owner, method, this, variables: BTreeMap::new(), result: Value::new() };
        for (parameter, value) in
            method.parameters.iter().zip(arguments.into_iter().chain(std::iter::repeat(Value::new())))
        {
            let class = parameter.class.as_ref().and_then(|class| self.statics.class(owner, &class.text));
            frame.variables.insert(&parameter.name, (value, class));
        }
        if method.is_unreadable() {
            self.guess(&frame);
        }
        let returned = self.statements(&mut frame, method.statements());
        frame.result.extend(returned);
        self.results.entry(method.name.span).or_default().insert(key, frame.result.clone());
        frame.result
    }

    /// Code that was not understood is taken to count with any counter that it names.
    fn guess(&mut self, frame: &Frame) {
        let (types, Some(body)) = (self.statics.types, &frame.method.body) else { return };
        for word in words(self.sources.text(body.span)) {
            let field = types.field(frame.owner, word).filter(|field| field.is_static);
            if field.is_some_and(|field| !field.is_final || types.simple_name(field.class).starts_with("Atomic")) {
                let kept = self.kept_in((frame.owner, word.to_owned()));
                self.write(frame, kept.clone(), frame.method.name.span);
                self.flow(frame, None, Value::from([Source::State(frame.method.name.span, kept)]));
            }
        }
    }

    fn member(&self, owner: TypeId, method: &Function) -> String {
        let class = self.statics.types.simple_name(owner);
        match method.name.text.as_str() {
            CONSTRUCTOR if self.sources.text(method.name.span) == class => format!("the constructor of `{class}`"),
            CONSTRUCTOR => format!("an initialiser of `{class}`"),
            name => format!("`{class}.{name}`"),
        }
    }

    pub(super) fn flow(&mut self, frame: &Frame, field: Option<(TypeId, String)>, value: Value) {
        for source in value.into_iter().filter(|source| *source != Source::Record) {
            self.flows.insert(Flow { source, field: field.clone(), member: self.member(frame.owner, frame.method) });
        }
    }

    pub(super) fn write(&mut self, frame: &Frame, kept: Kept, span: Span) {
        let member = self.member(frame.owner, frame.method);
        self.writes.entry(kept).or_insert((span, member));
    }

    /// Gives what they return.
    pub(super) fn statements(&mut self, frame: &mut Frame<'a>, statements: &'a [Statement]) -> Value {
        let mut returned = Value::new();
        for (index, statement) in statements.iter().enumerate() {
            let value = statement.value().map(|value| self.value(frame, value)).unwrap_or_default();
            match statement {
                Statement::Local { class, name, .. } | Statement::Each { class, name, .. } => {
                    let made = statement.value().and_then(|value| self.class_of(frame, value));
                    let class = made.or_else(|| self.statics.class(frame.owner, &class.as_ref()?.text));
                    frame.variables.insert(name, (value, class));
                }
                Statement::Return(_) => returned.extend(value),
                Statement::Test(test)
                    if value.iter().any(|source| *source != Source::Record)
                        && self.steers(frame, test, &statements[index + 1..]) =>
                {
                    if self.events.contains(&frame.owner) {
                        self.flow(frame, None, value)
                    } else {
                        frame.result.extend(value)
                    }
                }
                Statement::Test(_) | Statement::Run(_) => {}
            }
        }
        returned
    }

    /// Whether a test decides more than what is logged, or what static fields hold.
    fn steers(&self, frame: &Frame, test: &Expr, later: &[Statement]) -> bool {
        let text = &self.sources.file(test.span.file).text;
        if text[..test.span.start].trim_end().ends_with("throw") {
            return false;
        }
        let rest = &text[test.span.end..frame.method.body.as_ref().map_or(0, |body| body.span.end).max(test.span.end)];
        let (mut words, mut open, mut end) = (words(rest).skip(1), 0, text.len());
        for word in words.by_ref() {
            open += i32::from(word == "{") - i32::from(word == "}");
            if matches!(word, "return" | "throw" | "break" | "continue") {
                return true;
            } else if open <= 0 && matches!(word, ";" | "}") {
                end = word.as_ptr().addr() - text.as_ptr().addr();
                break;
            }
        }
        let is_harmless = |statement: &Statement| match statement {
            Statement::Run(Expr { kind: ExprKind::Assign(target, _), .. }) => self.kept(frame, target).is_some(),
            Statement::Run(Expr { kind: ExprKind::Call { target: Some(target), .. }, .. }) => {
                self.is_log(frame, target) || self.kept(frame, target).is_some()
            }
            _ => false,
        };
        let mut within =
            later.iter().take_while(|statement| statement.value().is_none_or(|value| value.span.start < end));
        words.next() == Some("else") || !within.all(is_harmless)
    }

    /// Whether `target` stands in the braces of `if (target == null) { … }`, which run for the first record alone.
    pub(super) fn fills_once(&self, frame: &Frame, target: &Expr) -> bool {
        frame.method.statements().iter().any(|statement| {
            let Statement::Test(test) = statement else { return false };
            let ExprKind::Compare { left: Some(left), operator, right, .. } = &test.kind else { return false };
            let is_unset = operator == "==" && self.sources.text(right.span) == "null";
            let between = self.sources.file(test.span.file).text.get(test.span.end..target.span.start);
            let (mut rest, mut open) = (words(between.unwrap_or_default()).skip(1), 1);
            is_unset
                && left.path().is_some_and(|path| Some(path) == target.path())
                && rest.next() == Some("{")
                && rest.all(|word| {
                    open += i32::from(word == "{") - i32::from(word == "}");
                    open > 0
                })
        })
    }

    pub(super) fn value(&mut self, frame: &mut Frame<'a>, value: &'a Expr) -> Value {
        if self.depth == DEEPEST {
            return Value::new();
        }
        self.depth += 1;
        let found = self.value_kind(frame, value);
        self.depth -= 1;
        found.into_iter().take(MOST_SOURCES).collect()
    }
}
