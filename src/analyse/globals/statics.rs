//! The static fields of the classes under `java/`: which of them can change, and which some code can reach.

use std::collections::BTreeSet;

use crate::analyse::effects::{Effect, State};
use crate::analyse::rules::Rule;
use crate::analyse::types::{Member, Method, TypeId, Types, jdk};
use crate::drl::code::{Expr, ExprKind, Statement};
use crate::drl::java::STATIC_INITIALISER;
use crate::drl::syntax::TypeForm;

/// What some code can reach.
#[derive(Default)]
pub struct Reach {
    /// Only those that can change.
    pub fields: BTreeSet<Member>,
    /// Classes in jars that seem to have static state.
    pub unseen: BTreeSet<State>,
    pub is_unreadable: bool,
}

pub struct Statics<'a> {
    pub types: &'a Types,
    /// Code may change these once their classes are loaded.
    disturbed: BTreeSet<Member>,
    unseen: BTreeSet<State>,
    /// The classes whose static state rules may change.
    changed_by_rules: BTreeSet<&'a str>,
    /// These begin as `Set.of(…)` or the like.
    unmodifiable: BTreeSet<Member>,
}

impl<'a> Statics<'a> {
    pub fn new(types: &'a Types, rules: &'a [Rule]) -> Self {
        let changed = rules.iter().flat_map(|rule| rule.effects.all.keys()).filter_map(|effect| match effect {
            Effect::ChangeState(state) | Effect::Append(state) => Some(state.as_str()),
            _ => None,
        });
        let (disturbed, unseen, unmodifiable) = Default::default();
        let mut statics = Self { types, disturbed, unseen, changed_by_rules: changed.collect(), unmodifiable };
        for (owner, method) in types.ids().flat_map(|class| types.own_methods(class)) {
            let is_loading = method.name.text == STATIC_INITIALISER;
            method.statements().iter().for_each(|statement| statics.note_statement(owner, statement, is_loading));
        }
        statics
    }

    fn note_statement(&mut self, owner: TypeId, statement: &Statement, is_loading: bool) {
        if let Statement::Run(Expr { kind: ExprKind::Call { target: Some(target), name, .. }, .. }) = statement
            && !jdk::checks_arguments(name)
        {
            self.unseen.extend(self.unseen_class(owner, target));
        }
        statement.value().into_iter().for_each(|value| self.note(owner, value, is_loading));
    }

    fn note(&mut self, owner: TypeId, value: &Expr, is_loading: bool) {
        let types = self.types;
        let mut spared = None;
        match &value.kind {
            ExprKind::Assign(target, new) => match (self.field(owner, target), &new.kind) {
                (Some(member), ExprKind::Call { name, .. }) if is_loading && jdk::makes_unmodifiable(name) => {
                    self.unmodifiable.insert(member);
                    spared = Some(target);
                }
                (Some(_), _) if is_loading => spared = Some(target),
                (Some(member), _) => _ = self.disturbed.insert(member),
                (None, _) => {
                    let holder = target.parts().first().and_then(|holder| self.field(owner, holder));
                    self.disturbed.extend(holder.filter(|_| !is_loading));
                }
            },
            ExprKind::Call { target: Some(target), name, .. } => {
                self.unseen
                    .extend(self.unseen_class(owner, target).filter(|_| name.to_lowercase().ends_with("instance")));
                let only_reads = |member: &Member| {
                    jdk::returns_plain_value(name) || (jdk::is_reader(name) && types.holds_values(member))
                };
                spared = self.field(owner, target).filter(|member| is_loading || only_reads(member)).map(|_| target);
            }
            ExprKind::Index(target, _) => {
                spared = self.field(owner, target).filter(|member| types.holds_values(member)).map(|_| target);
            }
            ExprKind::Lambda { body, .. } => {
                return body.iter().for_each(|statement| self.note_statement(owner, statement, false));
            }
            _ => self.disturbed.extend(self.field(owner, value).filter(|member| !self.is_inert(member))),
        }
        let others =
            value.parts().into_iter().filter(|&part| spared.is_none_or(|spared| !std::ptr::eq(part, &**spared)));
        others.for_each(|part| self.note(owner, part, is_loading));
    }

    /// Whether what the field holds has no state that matters.
    fn is_inert(&self, (class, name): &Member) -> bool {
        self.types.field(*class, name).is_some_and(|field| self.types.is_inert(field.class))
    }

    pub fn can_change(&self, member: &Member) -> bool {
        let is_final = self.types.field(member.0, &member.1).is_some_and(|field| field.is_final);
        let is_table = self.unmodifiable.contains(member) && self.types.holds_values(member);
        !(is_final && (is_table || self.is_inert(member)))
            && (self.disturbed.contains(member) || self.changed_by_rules.contains(self.types.simple_name(member.0)))
    }

    /// The classes from which code in `owner` takes a name that stands alone.
    fn holders(&self, owner: TypeId, name: &str) -> Vec<TypeId> {
        let imported =
            self.types.importing(self.types[owner].scope, name).filter_map(|class| self.types.defined(class));
        self.types.enclosing(Some(owner)).chain(imported).collect()
    }

    /// The class of the project that a name means in the code of `owner`.
    pub fn class(&self, owner: TypeId, written: &str) -> Option<TypeId> {
        let class = self.types.defined(&self.types.full_name(self.types[owner].scope, written));
        class.filter(|&class| !self.types[class].is_jdk())
    }

    /// Whether a type, as written in the code of `owner`, is one whose instances pass nothing on.
    pub fn names_inert(&self, owner: TypeId, written: &str) -> bool {
        let name = self.types.full_name(self.types[owner].scope, written);
        let is_plain = || jdk::is_value(&name) || jdk::is_logger(&name) || jdk::is_formatter(&name);
        self.class(owner, written).map_or_else(is_plain, |class| self.types.is_inert(class))
    }

    /// The same for what a method returns.
    pub fn returns_inert(&self, &(owner, method): &Method) -> bool {
        method.returns.as_ref().is_some_and(|class| self.names_inert(owner, &class.text))
    }

    /// The simple name of the class in a jar that the expression names, unless that is a logger or a formatter.
    pub fn unseen_class(&self, owner: TypeId, value: &Expr) -> Option<State> {
        let written = value.path().filter(|_| self.field(owner, value).is_none())?;
        self.is_unseen(owner, &written).then(|| jdk::simple_name(&written).to_owned())
    }

    pub fn is_unseen(&self, owner: TypeId, written: &str) -> bool {
        let name = self.types.full_name(self.types[owner].scope, written);
        let simple = jdk::simple_name(&name);
        simple.starts_with(char::is_uppercase)
            && simple.contains(char::is_lowercase)
            && self.types.defined(&name).is_none()
            && !(jdk::is_jdk(&name) || jdk::is_helper(&name) || jdk::is_logger(&name) || jdk::is_formatter(&name))
    }

    /// The static field, or the constant of an enum with state, that the expression names in the code of `owner`.
    pub fn field(&self, owner: TypeId, value: &Expr) -> Option<Member> {
        let types = self.types;
        let (class, name) = match &value.kind {
            ExprKind::Name(name) => {
                (self.holders(owner, name).into_iter().find(|&class| types.field(class, name).is_some())?, name)
            }
            ExprKind::Field(target, name) => (self.class(owner, &target.path()?)?, name),
            _ => return None,
        };
        let has_state = || types[class].form == TypeForm::Enum && !types.is_frozen(class, 3);
        let is_static = types.field(class, name).map_or_else(has_state, |field| field.is_static);
        is_static.then(|| (types.declaring(class, name), name.clone()))
    }

    /// The methods that `name(…)` or `Class.name(…)` may run in the code of `owner`.
    pub fn called(&self, owner: TypeId, target: Option<&Expr>, name: &str) -> Vec<Method<'a>> {
        let classes = match target.map(|target| target.path().unwrap_or_default()).as_deref() {
            None | Some("this" | "super") => self.holders(owner, name),
            Some(written) => Vec::from_iter(self.class(owner, written)),
        };
        let mut found = classes.into_iter().map(|class| self.types.methods_named(class, name));
        found.find(|methods| !methods.is_empty()).unwrap_or_default()
    }

    /// All that an object of the class, or of a subclass, can run.
    pub fn family(&self, class: TypeId) -> Vec<Method<'a>> {
        let below = if self.types[class].is_jdk() { Vec::new() } else { self.types.descendants(class) };
        let family: BTreeSet<TypeId> = below.into_iter().flat_map(|class| self.types.ancestors(class)).collect();
        let methods = family.into_iter().flat_map(|class| self.types.own_methods(class));
        methods.filter(|(_, method)| method.name.text != STATIC_INITIALISER).collect()
    }

    /// Through these methods, the static methods that they call, and the objects that they make or find in statics.
    pub fn reach(&self, mut pending: Vec<Method<'a>>) -> Reach {
        let (mut reach, mut methods, mut classes) = (Reach::default(), BTreeSet::new(), BTreeSet::new());
        while let Some((owner, method)) = pending.pop() {
            if !methods.insert(method.name.span) {
                continue;
            }
            reach.is_unreadable |= method.is_unreadable();
            for value in method.expressions() {
                let field = self.field(owner, value);
                let made = match &value.kind {
                    ExprKind::New { class, .. } => self.class(owner, &class.text),
                    ExprKind::MethodReference(class, name) if name == "new" => {
                        class.path().and_then(|class| self.class(owner, &class))
                    }
                    _ => field.as_ref().map(|member| self.class_of(member)),
                };
                let made = made.filter(|&class| classes.insert(class));
                pending.extend(made.into_iter().flat_map(|class| self.family(class)));
                if let Some((target, name)) = value.callee() {
                    pending.extend(self.called(owner, target, name));
                    let unseen = target.and_then(|target| self.unseen_class(owner, target));
                    let has_state =
                        |name: &State| self.unseen.contains(name) || self.changed_by_rules.contains(&**name);
                    reach.unseen.extend(unseen.filter(has_state));
                }
                reach.fields.extend(field.filter(|member| self.can_change(member)));
            }
        }
        reach
    }

    /// That of what the field holds.
    pub fn class_of(&self, (class, name): &Member) -> TypeId {
        self.types.field(*class, name).map_or(*class, |field| field.class)
    }
}
