//! Runs statements and expressions over [`Value`]s.

use std::collections::{BTreeMap, BTreeSet};

use super::values::{Known, Object, Source, Value, below, common, known};
use crate::analyse::bases::RuleBase;
use crate::analyse::items::Items;
use crate::analyse::types::{ScopeId, TypeId, Types};
use crate::drl::code::{Code, Expr, ExprKind, Statement};
use crate::drl::syntax::TypeForm;
use crate::source::{Sources, Span};

/// Past either of these, nothing is known of any insert.
const MOST_STEPS: usize = 20_000;
const DEEPEST: usize = 100;

pub struct Frame {
    pub scope: ScopeId,
    pub variables: BTreeMap<String, Value>,
    /// The class of the Java method that is being run, and its object.
    pub owner: Option<TypeId>,
    pub this: Value,
}

impl Frame {
    pub fn new(scope: ScopeId, variables: BTreeMap<String, Value>) -> Self {
        Self { scope, variables, owner: None, this: Value::Unknown }
    }
}

pub struct Run<'a> {
    pub base: &'a RuleBase,
    pub types: &'a Types,
    pub items: &'a Items<'a>,
    sources: &'a Sources,
    pub objects: Vec<Object>,
    /// Each with its place, and with what was known of it at the time.
    inserted: Vec<(Span, Value, Known)>,
    /// The call in the consequence itself that is being run.
    pub site: Span,
    pub calls: usize,
    pub stretch: usize,
    stretches: usize,
    steps: usize,
    depth: usize,
}

impl<'a> Run<'a> {
    pub fn new(base: &'a RuleBase, items: &'a Items<'a>, sources: &'a Sources) -> Self {
        let (types, (objects, inserted, site)) = (&base.types, Default::default());
        let [calls, stretch, stretches, steps, depth] = [0; 5];
        Self { base, types, items, sources, objects, inserted, site, calls, stretch, stretches, steps, depth }
    }

    /// What was known of a fact when it was inserted, and still is.
    pub fn finish(self) -> BTreeMap<Span, Vec<(Option<TypeId>, Known)>> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for (site, value, then) in self.inserted.iter().filter(|_| self.steps <= MOST_STEPS) {
            let class = if let &Value::Object(object) = value { Some(self.objects[object].class) } else { None };
            all.entry(*site).or_default().push((class, common(self.known(value), then)));
        }
        all
    }

    fn known(&self, value: &Value) -> Known {
        if let &Value::Object(object) = value { known(self.types, &self.objects, object, 0) } else { Known::new() }
    }

    pub fn insert(&mut self, value: Value) {
        let then = self.known(&value);
        self.steps += then.len();
        self.inserted.push((self.site, value, then));
    }

    pub fn branch(&mut self) {
        self.stretches += 1;
        self.stretch = self.stretches;
    }

    /// Gives what the code returns.
    pub fn code(&mut self, mut frame: Frame, code: &Code) -> Value {
        let Some(statements) = &code.statements else {
            self.steps += MOST_STEPS;
            return Value::Unknown;
        };
        // A loop may carry a later assignment back to an earlier use.
        let all = statements.iter().filter_map(Statement::value).flat_map(Expr::nested);
        let targets =
            all.filter_map(|part| if let ExprKind::Assign(target, _) = &part.kind { target.name() } else { None });
        let reassigned: BTreeSet<&str> = targets.collect();
        for (_, value) in frame.variables.iter_mut().filter(|(name, _)| reassigned.contains(name.as_str())) {
            self.lose(&std::mem::take(value));
        }
        let mut returned = None;
        for (index, statement) in statements.iter().enumerate() {
            let value = statement.value().map(|value| self.value(&frame, value)).unwrap_or_default();
            let throws = |at: usize| {
                matches!(statements.get(at), Some(Statement::Test(Expr { kind: ExprKind::New { .. }, .. })))
            };
            match statement {
                Statement::Local { name, .. } if !reassigned.contains(name.as_str()) => {
                    frame.variables.insert(name.clone(), value);
                }
                Statement::Local { name, .. } | Statement::Each { name, .. } => {
                    self.lose(&value);
                    frame.variables.insert(name.clone(), Value::Unknown);
                }
                Statement::Return(_) if returned.as_ref().is_none_or(|other| *other == value) => returned = Some(value),
                Statement::Return(_) => {
                    returned.replace(Value::Unknown).into_iter().chain([value]).for_each(|each| self.lose(&each));
                }
                _ => {}
            }
            // What follows a check that throws is sure to run, if anything does.
            let may_branch = matches!(statement, Statement::Test(_) | Statement::Each { .. });
            if may_branch && !throws(index) && !throws(index + 1) {
                self.branch();
            }
        }
        returned.unwrap_or_default()
    }

    pub fn value(&mut self, frame: &Frame, value: &Expr) -> Value {
        self.steps += if self.depth < DEEPEST { 1 } else { MOST_STEPS };
        if self.steps > MOST_STEPS {
            return Value::Unknown;
        }
        self.depth += 1;
        let result = self.constant(frame, value).map_or_else(|| self.evaluate(frame, value), Value::Known);
        self.depth -= 1;
        result
    }

    fn evaluate(&mut self, frame: &Frame, value: &Expr) -> Value {
        match &value.kind {
            ExprKind::Name(name) if name == "this" || name == "super" => frame.this.clone(),
            ExprKind::Name(name) => frame.variables.get(name).cloned().unwrap_or_else(|| self.get(&frame.this, name)),
            ExprKind::Field(owner, name) => {
                let owner = self.value(frame, owner);
                self.get(&owner, name)
            }
            // A cast to a number may change it.
            ExprKind::Cast(class, inner) if class.text.starts_with(char::is_uppercase) => self.value(frame, inner),
            ExprKind::Call { .. } | ExprKind::New { .. } => self.call(frame, value),
            ExprKind::Assign(target, new) => {
                let new = self.value(frame, new);
                match &target.kind {
                    ExprKind::Name(name) if !frame.variables.contains_key(name) => self.set(&frame.this, name, new),
                    ExprKind::Field(owner, name) => {
                        let owner = self.value(frame, owner);
                        self.set(&owner, name, new);
                    }
                    _ => self.lose(&new),
                }
                Value::Unknown
            }
            kind => {
                // Only these neither hand an object on nor decide whether their parts run.
                let only_reads = matches!(kind, ExprKind::Arithmetic(_) | ExprKind::Compare { .. } | ExprKind::Not(_));
                let outer = self.stretch;
                if !only_reads {
                    self.branch();
                }
                let hidden = match kind {
                    ExprKind::Lambda { .. } | ExprKind::Switch(_) => Some(frame.blinded(self, value)),
                    _ => None,
                };
                for part in value.parts() {
                    let own = self.value(hidden.as_ref().unwrap_or(frame), part);
                    if !only_reads {
                        self.lose(&own);
                    }
                }
                self.stretch = outer;
                Value::Unknown
            }
        }
    }

    /// A literal, or a constant of an enum.
    fn constant(&self, frame: &Frame, value: &Expr) -> Option<Source> {
        let written = self.sources.text(value.span);
        let text = match &value.kind {
            ExprKind::Text(text) if !written.contains('\\') => text,
            ExprKind::Number(_) => Some(written.trim_end_matches(['l', 'L']))
                .filter(|digits| digits.parse::<i64>().is_ok_and(|number| number.to_string() == *digits))?,
            ExprKind::Constant if matches!(written, "true" | "false") => written,
            ExprKind::Field(owner, name) => {
                let class = self.types.meaning(frame.scope, &owner.path()?)?;
                (self.types[class].form == TypeForm::Enum && self.types.field(class, name).is_none()).then_some(name)?
            }
            _ => return None,
        };
        Some(Source::Constant(text.to_owned()))
    }

    pub fn get(&self, owner: &Value, name: &str) -> Value {
        match owner {
            Value::Known(Source::Copy(slot)) => Value::Known(Source::Copy(below(slot, name))),
            &Value::Object(object) => self.objects[object].fields.get(name).cloned().unwrap_or_default(),
            _ => Value::Unknown,
        }
    }

    pub fn set(&mut self, owner: &Value, name: &str, value: Value) {
        match *owner {
            Value::Object(object) if self.objects[object].stretch == self.stretch => {
                self.objects[object].fields.insert(name.to_owned(), value);
            }
            Value::Object(object) if self.get(owner, name) != value => _ = self.objects[object].fields.remove(name),
            _ => {}
        }
    }

    /// Code that is not followed may change the object from now on, so nothing that is set later is sure either.
    pub fn lose(&mut self, value: &Value) {
        if let &Value::Object(object) = value {
            self.objects[object].stretch = usize::MAX;
            std::mem::take(&mut self.objects[object].fields).values().for_each(|held| self.lose(held));
        }
    }
}

impl Frame {
    /// For code whose own variables are not kept apart. It knows nothing, and may change all that it names.
    fn blinded(&self, run: &mut Run, code: &Expr) -> Self {
        let named = code.nested().filter_map(|part| self.variables.get(part.name()?));
        named.chain([&self.this]).for_each(|value| run.lose(value));
        Self { owner: self.owner, ..Self::new(self.scope, BTreeMap::new()) }
    }
}
