//! Gives expressions their static classes, as far as those are known, and notes the ones that read the local calendar.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::{Reading, library};
use crate::analyse::items::Items;
use crate::analyse::types::{Provenance, ScopeId, TypeId, Types};
use crate::drl::code::{Code, Expr, ExprKind, Function, Parameter, Statement, accessor};
use crate::drl::java::STATIC_INITIALISER;
use crate::project::Project;
use crate::source::{Span, Word};

/// The variables of a rule, function or method.
#[derive(Default)]
pub struct Frame {
    pub scope: ScopeId,
    /// Tells it from the others.
    pub span: Span,
    pub variables: BTreeMap<String, Option<TypeId>>,
    /// The class of the Java method.
    pub owner: Option<TypeId>,
    /// In a pattern or a `modify`, the class of the fact.
    pub fact: Option<TypeId>,
}

impl Frame {
    pub fn new(scope: ScopeId, span: Span) -> Self {
        Self { scope, span, ..Self::default() }
    }
}

/// A variable with the place of its frame, or a field.
pub type Holder = (Option<Span>, String);

pub struct Scan<'a, 'p> {
    pub project: &'a Project,
    pub items: &'a Items<'p>,
    /// A copy, since the names that are looked up in the original decide what the bundle imports.
    pub types: Types,
    pub found: Vec<Reading>,
    pub met_unreadable: bool,
    /// Whether events hold a `Calendar`, which they get in the project's zone.
    pub reads_calendars: bool,
    pub queue: Vec<(Frame, Rc<Function>)>,
    pub reached: BTreeSet<Span>,
    pub built: BTreeSet<TypeId>,
    /// By class and field; the static blocks have no field.
    pub initialisers: BTreeMap<(TypeId, String), Vec<Rc<Function>>>,
    /// By name, the classes that have such a member. They are taken out when it is first met on an unknown class.
    pub owners: BTreeMap<String, Vec<TypeId>>,
    /// Then the class on which they agree is kept here.
    pub agreed: BTreeMap<String, Option<TypeId>>,
    /// Calendars and formats that were made in the JVM's zone, and those that are given another.
    held: Vec<(Holder, Reading)>,
    pub rezoned: BTreeSet<Holder>,
}

impl<'a, 'p> Scan<'a, 'p> {
    pub fn new(project: &'a Project, items: &'a Items<'p>, types: Types) -> Self {
        let (mut initialisers, mut owners) = (BTreeMap::<_, Vec<_>>::new(), BTreeMap::<_, Vec<_>>::new());
        for id in types.ids() {
            for method in &types[id].methods {
                let block = (method.name.text == STATIC_INITIALISER).then_some("");
                if let Some(field) = method.initialised_field().or(block) {
                    initialisers.entry((id, field.to_owned())).or_default().push(Rc::clone(method));
                }
            }
            let methods = types[id].methods.iter().map(|method| method.name.text.clone());
            for name in methods.chain(types[id].fields.keys().flat_map(|field| [field.clone(), accessor("get", field)]))
            {
                owners.entry(name).or_default().push(id);
            }
        }
        let (found, queue, reached, built, agreed, held, rezoned) = Default::default();
        let (met_unreadable, reads_calendars) = (false, false);
        Self {
            project,
            items,
            types,
            found,
            met_unreadable,
            reads_calendars,
            queue,
            reached,
            built,
            initialisers,
            owners,
            agreed,
            held,
            rezoned,
        }
    }

    pub fn finish(mut self) -> Vec<Reading> {
        let kept = self.held.into_iter().filter(|(holder, _)| !self.rezoned.contains(holder));
        self.found.extend(kept.map(|(_, reading)| reading));
        self.found
    }

    pub fn resolve(&mut self, scope: ScopeId, class: Option<&Word>) -> Option<TypeId> {
        let id = self.types.resolve(scope, &class.filter(|class| class.text != "var")?.text);
        // A single letter is a type parameter.
        (id != Types::OBJECT && (self.types[id].is_attested || self.types[id].name.len() > 1)).then_some(id)
    }

    /// The simple name of a library's class; `?` for one of the project's, and nothing for an unknown one.
    pub fn library_name(&self, class: Option<TypeId>) -> &str {
        match class.filter(|&class| class != Types::OBJECT) {
            Some(class) if matches!(self.types[class].provenance, Provenance::Jdk | Provenance::Unseen) => {
                self.types.simple_name(class)
            }
            Some(_) => "?",
            None => "",
        }
    }

    pub fn note(&mut self, span: Span, subject: &str) {
        self.found.push(Reading::new(span, subject, true));
    }

    pub fn declare_all(&mut self, frame: &mut Frame, parameters: &[Parameter]) {
        for Parameter { class, name } in parameters {
            let class = self.resolve(frame.scope, class.as_ref());
            frame.variables.insert(name.clone(), class);
        }
    }

    pub fn code(&mut self, frame: &mut Frame, code: &Code) {
        self.met_unreadable |= code.statements.is_none();
        self.statements(frame, code.statements.as_deref().unwrap_or_default());
    }

    fn statements(&mut self, frame: &mut Frame, statements: &[Statement]) {
        for statement in statements {
            match statement {
                Statement::Local { class, name, value } => {
                    let given =
                        value.as_ref().and_then(|value| self.kept(frame, (Some(frame.span), name.clone()), value));
                    let class = self.resolve(frame.scope, class.as_ref()).or(given);
                    frame.variables.insert(name.clone(), class);
                }
                Statement::Each { class, name, over } => {
                    self.expression(frame, over);
                    let class = self.resolve(frame.scope, class.as_ref());
                    frame.variables.insert(name.clone(), class);
                }
                Statement::Run(one) | Statement::Test(one) | Statement::Return(one) => _ = self.expression(frame, one),
            }
        }
    }

    /// A value that is put into a variable or a field, through which it may still be given a zone.
    fn kept(&mut self, frame: &mut Frame, holder: Holder, value: &Expr) -> Option<TypeId> {
        let before = self.found.len();
        let class = self.expression(frame, value);
        if self.found.len() > before {
            self.held.extend(self.found.pop_if(|last| last.span == Some(value.span)).map(|last| (holder, last)));
        }
        class
    }

    pub fn holder(frame: &Frame, expression: &Expr) -> Holder {
        match &expression.kind {
            ExprKind::Name(name) => (frame.variables.contains_key(name).then_some(frame.span), name.clone()),
            ExprKind::Field(_, name) => (None, name.clone()),
            _ => Holder::default(),
        }
    }

    pub fn inside<'e>(&mut self, frame: &mut Frame, fact: Option<TypeId>, parts: impl IntoIterator<Item = &'e Expr>) {
        let outer = std::mem::replace(&mut frame.fact, fact);
        parts.into_iter().for_each(|part| _ = self.expression(frame, part));
        frame.fact = outer;
    }

    pub fn all(&mut self, frame: &mut Frame, parts: &[Expr]) -> Vec<Option<TypeId>> {
        parts.iter().map(|part| self.expression(frame, part)).collect()
    }

    pub fn expression(&mut self, frame: &mut Frame, expression: &Expr) -> Option<TypeId> {
        let span = expression.span;
        match &expression.kind {
            ExprKind::Name(name) => self.name(frame, name, span),
            ExprKind::Text(_) => Some(Types::STRING),
            ExprKind::Number(_) => Some(self.types.named("long")),
            ExprKind::Field(target, name) => self.class_named(frame, expression).or_else(|| {
                let class = self.expression(frame, target);
                self.member(frame, class, name, span)
            }),
            ExprKind::Call { target, name, arguments } => self.call(frame, (target.as_deref(), name), arguments, span),
            ExprKind::New { class, arguments } => self.create(frame, class, arguments, span),
            ExprKind::MethodReference(target, name) => self.call(frame, (Some(target), name), &[], span).and(None),
            ExprKind::Cast(class, value) => {
                self.expression(frame, value);
                self.resolve(frame.scope, Some(class))
            }
            ExprKind::Compare { left, parameters, right, .. } => {
                self.comparison(frame, left.as_deref(), right, parameters.is_some());
                None
            }
            ExprKind::Arithmetic(parts) => {
                let classes = self.all(frame, parts);
                classes.contains(&Some(Types::STRING)).then(|| {
                    self.written_as_text(parts, &classes);
                    Types::STRING
                })
            }
            ExprKind::Constant | ExprKind::And(_) | ExprKind::Or(_) | ExprKind::Not(_) | ExprKind::Collection(_) => {
                expression.parts().into_iter().for_each(|part| _ = self.expression(frame, part));
                None
            }
            ExprKind::Index(target, index) => {
                self.expression(frame, index);
                let array = self.expression(frame, target)?;
                let element = self.types[array].name.strip_suffix("[]")?.to_owned();
                Some(self.types.resolve(frame.scope, &element))
            }
            ExprKind::Choice(parts) => self.all(frame, &parts[..]).into_iter().skip(1).flatten().next(),
            ExprKind::Assign(target, value) => {
                let class = self.kept(frame, Self::holder(frame, target), value);
                // MVEL needs no declaration.
                if let Some(name) = target.name().filter(|_| frame.owner.is_none()) {
                    frame.variables.entry(name.to_owned()).or_insert(class);
                }
                class
            }
            ExprKind::Bind(name, value) => {
                let class = self.expression(frame, value);
                frame.variables.insert(name.clone(), class);
                class
            }
            ExprKind::Lambda { parameters, body } => {
                frame.variables.extend(parameters.iter().map(|name| (name.clone(), None)));
                self.statements(frame, body);
                None
            }
            ExprKind::Switch(body) => {
                self.statements(frame, body);
                None
            }
            ExprKind::Inside { target, body, .. } => {
                let class = self.expression(frame, target);
                self.inside(frame, class, body);
                class
            }
        }
    }

    pub fn written_as_text(&mut self, parts: &[Expr], classes: &[Option<TypeId>]) {
        let date = parts.iter().zip(classes).find(|(_, class)| library::is_date(self.library_name(**class)));
        date.into_iter().for_each(|(part, _)| self.note(part.span, "writing a `Date` as text"));
    }

    /// Drools reads a text beside a date as a date, and measures between local dates on the time line.
    fn comparison(&mut self, frame: &mut Frame, left: Option<&Expr>, right: &Expr, is_measured: bool) {
        let classes = [left.and_then(|left| self.expression(frame, left)), self.expression(frame, right)];
        let [one, other] = classes.map(|class| self.library_name(class));
        let listed = if let ExprKind::Collection(all) = &right.kind { &all[..] } else { std::slice::from_ref(right) };
        let is_date = |text: &str| library::is_instant(one) || (one.is_empty() && library::is_date_literal(text));
        let is_mixed = |local, other| library::is_local(local) && (library::is_instant(other) || other == "long");
        let (subject, needs_name) = if listed.iter().filter_map(Expr::text).any(is_date) {
            ("this date", true)
        } else if is_mixed(one, other) || is_mixed(other, one) {
            ("comparing a local date with a point in time", true)
        } else if is_measured && (library::is_local(one) || library::is_local(other)) {
            ("the time between two local dates", false)
        } else {
            return;
        };
        self.found.push(Reading::new(right.span, subject, needs_name));
    }
}
