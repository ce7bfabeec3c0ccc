//! Interprets statements and expressions over origins, and records their effects.

use std::collections::{BTreeMap, BTreeSet};

use super::value::{Origin, Value};
use super::{Effect, Effects, How};
use crate::analyse::items::Items;
use crate::analyse::types::{Read, ScopeId, TypeId, Types};
use crate::drl::code::{Code, Expr, ExprKind, Statement};
use crate::source::{Span, Word};

/// Limits on one pass over a rule, through all the calls that it makes. Past either, the rule may do anything.
const DEEPEST: usize = 160;
const MOST_STEPS: usize = 2_000_000;

/// The levels that following a call counts as, for the stack that it takes.
const CALL: usize = 2;

/// The variables of a rule, function or method. Blocks share them.
#[derive(Default)]
pub struct Frame {
    pub scope: ScopeId,
    pub variables: BTreeMap<String, Value>,
    /// The variables of inner blocks. Outside its block, such a name may still mean a field or a global.
    pub locals: BTreeSet<String>,
    /// What an unqualified name may be a member of: the fact in a pattern or `modify`, the object in a method.
    pub this: Option<Value>,
    /// The class of the Java method being followed; DRL's own names mean nothing there.
    pub owner: Option<TypeId>,
}

impl Frame {
    pub fn new(scope: ScopeId) -> Self {
        Self { scope, ..Self::default() }
    }

    pub fn assign(&mut self, name: &str, value: Value) {
        self.variables.entry(name.to_owned()).or_default().join(value);
    }

    pub fn of_method(types: &Types, owner: TypeId, this: Option<Value>) -> Self {
        Self { this, owner: Some(owner), ..Self::new(types[owner].scope) }
    }
}

/// A function or a query, by the place of its name, and its arguments.
pub type Call = (Span, Vec<Value>);

pub struct Walker<'a, 'p> {
    pub items: &'a Items<'p>,
    pub types: &'a mut Types,
    pub reads: &'a [Read],
    pub effects: Effects,
    /// All that the rule has put into any object; its own objects are not told apart.
    pub stored: BTreeSet<Origin>,
    /// The results of the functions followed so far, by function and arguments, and whether in this pass.
    results: BTreeMap<Call, (Value, bool)>,
    /// How many origins those have.
    returned: usize,
    /// The place in the rule itself that is being interpreted.
    pub site: Span,
    pub call_depth: usize,
    /// The Java methods that are being followed, outermost first.
    pub active: Vec<Span>,
    depth: usize,
    steps: usize,
}

impl<'a, 'p> Walker<'a, 'p> {
    pub fn new(items: &'a Items<'p>, types: &'a mut Types, reads: &'a [Read]) -> Self {
        let (effects, stored, results, site, active) = Default::default();
        let [returned, call_depth, depth, steps] = [0; 4];
        Self { items, types, reads, effects, stored, results, returned, site, call_depth, active, depth, steps }
    }

    pub fn start_pass(&mut self, frame: &Frame) -> usize {
        self.steps = 0;
        self.results.values_mut().for_each(|(_, followed)| *followed = false);
        self.knowledge(frame)
    }

    /// A number that grows whenever something new is learnt about values.
    pub fn knowledge(&self, frame: &Frame) -> usize {
        let variables: usize = frame.variables.values().map(|value| 1 + value.origins.len()).sum();
        self.stored.len() + self.results.len() + self.returned + variables
    }

    /// What the call is known to give, if it has been followed in this pass already. From now on it has.
    pub fn recall(&mut self, call: &Call) -> Option<Value> {
        let (result, followed) = self.results.entry(call.clone()).or_default();
        std::mem::replace(followed, true).then(|| result.clone())
    }

    /// Adds to what the call is known to give, and gives all of that.
    pub fn learn(&mut self, call: Call, add: impl FnOnce(&mut Value)) -> Value {
        let (result, _) = self.results.entry(call).or_default();
        self.returned -= result.origins.len();
        add(result);
        self.returned += result.origins.len();
        result.clone()
    }

    pub fn is_spent(&self) -> bool {
        self.steps > MOST_STEPS
    }

    /// Takes a step one level down, unless a limit is reached.
    pub fn descend<T: Default>(&mut self, step: impl FnOnce(&mut Self) -> T) -> T {
        // A step may copy all that is stored.
        self.steps = self.steps.saturating_add(1 + self.stored.len() / 4);
        if self.depth + CALL * self.call_depth >= DEEPEST || self.is_spent() {
            self.record(Effect::Anything(How::Unreadable));
            return T::default();
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    pub fn record(&mut self, effect: Effect) {
        self.effects.add(effect, self.site);
    }

    pub fn store(&mut self, value: &Value) {
        self.stored.extend(value.origins.iter().filter(|origin| !matches!(origin, Origin::Class(_))).cloned());
    }

    pub fn resolve(&mut self, frame: &Frame, class: Option<&Word>) -> Option<TypeId> {
        // In a Java source, a name that nothing defines may be a type parameter.
        let id = self.types.resolve(frame.scope, &class?.text);
        (frame.owner.is_none() || self.types[id].is_attested).then_some(id)
    }

    /// Gives the value that the code returns.
    pub fn code(&mut self, frame: &mut Frame, code: &Code) -> Value {
        let Some(statements) = &code.statements else {
            self.move_to(code.span);
            self.record(Effect::Anything(How::Unreadable));
            return Origin::Foreign.into();
        };
        self.statements(frame, statements)
    }

    pub fn move_to(&mut self, span: Span) {
        if self.call_depth == 0 {
            self.site = span;
        }
    }

    pub fn statements(&mut self, frame: &mut Frame, statements: &[Statement]) -> Value {
        let mut returned = Value::default();
        for statement in statements {
            if let Statement::Local { name, .. } | Statement::Each { name, .. } = statement {
                frame.locals.insert(name.clone());
            }
            match statement {
                Statement::Local { class, name, value } => {
                    let value = value.as_ref().map(|value| self.value(frame, value)).unwrap_or_default();
                    self.declare(frame, class.as_ref(), name, value);
                }
                Statement::Each { class, name, over } => {
                    let collection = self.value(frame, over);
                    let element = self.member(&collection, true);
                    self.declare(frame, class.as_ref(), name, element);
                }
                Statement::Run(expression) => _ = self.evaluate(frame, expression, false),
                Statement::Test(expression) => self.test(frame, expression),
                Statement::Return(expression) => returned.join(self.value(frame, expression)),
            }
        }
        returned
    }

    pub fn declare(&mut self, frame: &mut Frame, class: Option<&Word>, name: &str, value: Value) {
        let class = self.resolve(frame, class);
        frame.assign(name, self.converted(value, class));
    }

    /// To turn something into a number or a text is to depend on it.
    pub fn converted(&mut self, value: Value, class: Option<TypeId>) -> Value {
        if class.is_some_and(|class| self.types.is_value(class)) {
            self.observe(&value);
        }
        value.with_class(class, self.types)
    }

    /// Notes that the rule depends on the value, and so on any state that it comes from.
    pub fn observe(&mut self, value: &Value) {
        for origin in &value.origins {
            if let Origin::State(state) | Origin::Constant(state) = origin {
                self.record(Effect::ReadState(state.clone()));
            }
        }
    }

    pub fn test(&mut self, frame: &mut Frame, expression: &Expr) {
        let value = self.value(frame, expression);
        self.observe(&value);
    }

    pub fn value(&mut self, frame: &mut Frame, expression: &Expr) -> Value {
        self.evaluate(frame, expression, true)
    }

    pub fn evaluate(&mut self, frame: &mut Frame, expression: &Expr, is_used: bool) -> Value {
        self.descend(|walker| {
            let outer = walker.site;
            walker.move_to(expression.span);
            let value = walker.evaluate_kind(frame, expression, is_used);
            walker.site = outer;
            value
        })
    }

    fn evaluate_kind(&mut self, frame: &mut Frame, expression: &Expr, is_used: bool) -> Value {
        match &expression.kind {
            ExprKind::Name(name) => self.name(frame, name),
            ExprKind::Text(_) => Value::plain(Types::STRING),
            ExprKind::Number(_) | ExprKind::Constant => Value::default(),
            ExprKind::Field(target, name) => self.class_path(frame, expression).unwrap_or_else(|| {
                let target = self.evaluate(frame, target, is_used);
                self.field(&target, name, is_used)
            }),
            ExprKind::Index(target, index) => {
                self.test(frame, index);
                let target = self.evaluate(frame, target, is_used);
                self.element(&target, index.text(), is_used)
            }
            ExprKind::Call { target, name, arguments } => {
                self.call(frame, (target.as_deref(), name), arguments, is_used)
            }
            ExprKind::New { class, arguments } => self.create(frame, class, arguments),
            ExprKind::Cast(class, value) => {
                let (class, value) = (self.resolve(frame, Some(class)), self.evaluate(frame, value, is_used));
                self.converted(value, class)
            }
            ExprKind::Compare { .. }
            | ExprKind::And(_)
            | ExprKind::Or(_)
            | ExprKind::Not(_)
            | ExprKind::Arithmetic(_) => {
                expression.parts().into_iter().for_each(|part| self.test(frame, part));
                Value::default()
            }
            ExprKind::Choice(parts) => {
                self.test(frame, &parts[0]);
                parts[1..].iter().map(|part| self.value(frame, part)).collect()
            }
            ExprKind::Collection(elements) => {
                let elements: Value = elements.iter().map(|element| self.value(frame, element)).collect();
                self.store(&elements);
                Origin::Made(self.types.named("java.util.ArrayList")).into()
            }
            ExprKind::Assign(target, value) => self.assignment(frame, target, value),
            ExprKind::Bind(name, value) => {
                let value = self.value(frame, value);
                frame.assign(name, value.clone());
                value
            }
            ExprKind::Switch(body) => self.statements(frame, body),
            ExprKind::Lambda { parameters, body } => self.lambda(frame, parameters, body),
            ExprKind::MethodReference(target, name) => self.method_reference(frame, target, name),
            ExprKind::Inside { target, body, notifies } => self.inside(frame, target, body, *notifies),
        }
    }

    /// A closure is taken to be called with anything that the rule has stored, and its result to be stored.
    fn lambda(&mut self, frame: &mut Frame, parameters: &[String], body: &[Statement]) -> Value {
        for name in parameters {
            let argument = self.member(&Origin::Held.into(), true);
            frame.locals.insert(name.clone());
            frame.assign(name, argument);
        }
        let result = self.statements(frame, body);
        self.store(&result);
        Origin::Held.into()
    }

    fn inside(&mut self, frame: &mut Frame, target: &Expr, body: &[Expr], notifies: bool) -> Value {
        let target = self.value(frame, target);
        if notifies {
            self.notify(&target, How::Modify);
        }
        let outer = frame.this.replace(target.clone());
        body.iter().for_each(|part| self.test(frame, part));
        frame.this = outer;
        target
    }

    fn assignment(&mut self, frame: &mut Frame, target: &Expr, value: &Expr) -> Value {
        let value = self.value(frame, value);
        let holder = match &target.kind {
            ExprKind::Name(name) => {
                let holder = self.holder_of(frame, name);
                if holder.is_none() || frame.variables.contains_key(name) {
                    frame.assign(name, value.clone());
                }
                holder
            }
            ExprKind::Field(holder, name) => Some(self.evaluate(frame, holder, false).declaring(name, self.types)),
            ExprKind::Index(holder, index) => {
                self.test(frame, index);
                Some(self.evaluate(frame, holder, false))
            }
            _ => Some(self.value(frame, target)),
        };
        if let (Some(holder), ExprKind::Name(field) | ExprKind::Field(_, field)) = (&holder, &target.kind) {
            self.assign(holder, field);
        }
        holder.iter().for_each(|holder| self.put(holder, &value));
        value
    }
}
