//! The code that a run reaches: the rules' own, what the runtime calls, and what those name.

use std::rc::Rc;

use super::walk::{Frame, Scan};
use super::{Reading, library};
use crate::analyse::bases::RuleBase;
use crate::analyse::globals::links::SERVICES;
use crate::analyse::types::{TypeId, jdk};
use crate::drl::code::{Function, accessor};
use crate::drl::java::{CONSTRUCTOR, STATIC_INITIALISER};
use crate::drl::syntax::{Accumulate, Condition, PatternSource, RuleBody};
use crate::drl::traversal::{Element, elements};

/// Jackson and Drools make objects of such classes by their names.
const PLUGINS: [&str; 4] = ["Deserializer", "Converter", "AccumulateFunction", "Calendar"];

impl Scan<'_, '_> {
    pub fn start(&mut self, base: &RuleBase) {
        for (_, stream) in base.streams.given() {
            self.built_from_records(stream.facts.class);
        }
        let decoders = base.streams.given().filter_map(|(_, stream)| stream.decoder.as_deref());
        for name in base.driver.hooks.iter().map(|hook| &*hook.class).chain(decoders).chain([SERVICES]) {
            self.types.defined(name).into_iter().for_each(|class| self.called_from_outside(class));
        }
        for class in self.types.ids() {
            let is_plugin = |&above: &TypeId| PLUGINS.iter().any(|end| self.types[above].name.ends_with(end));
            if self.types[class].supertypes.iter().any(is_plugin) {
                self.called_from_outside(class);
            }
        }
        self.timestamps();
        let items = self.items;
        for rule in &items.rules {
            let RuleBody::Drl { conditions, consequences } = &rule.item.body else { continue };
            let mut frame = Frame::new(rule.scope, rule.item.span);
            self.conditions(&mut frame, conditions);
            consequences.iter().for_each(|code| self.code(&mut frame, code));
            let computed = rule.item.attributes.iter().filter_map(|attribute| attribute.expression.as_ref());
            computed.for_each(|expression| _ = self.expression(&mut frame, expression));
        }
        for query in items.queries.values().flatten() {
            let mut frame = Frame::new(query.scope, query.item.name.span);
            self.declare_all(&mut frame, &query.item.parameters);
            self.conditions(&mut frame, &query.item.conditions);
        }
        for window in items.windows.values().flatten() {
            self.conditions(&mut Frame::new(window.scope, window.item.class.span), &window.item.alone());
        }
        while let Some((mut frame, function)) = self.queue.pop() {
            self.declare_all(&mut frame, &function.parameters);
            function.body.iter().for_each(|body| self.code(&mut frame, body));
        }
    }

    /// A `@timestamp` is kept as text, whose words may be properties of its class.
    fn timestamps(&mut self) {
        let project = self.project;
        let declared = project.rule_files.iter().flat_map(|file| &file.types);
        let all = declared.chain(project.java_files.iter().flat_map(|file| &file.types));
        for annotation in all.flat_map(|class| &class.annotations).filter(|one| one.name == "timestamp") {
            if annotation.value.contains("systemDefault") || annotation.value.contains("Timestamp.valueOf") {
                self.found.push(Reading::new(annotation.span, "this `@timestamp`", true));
            }
        }
        for class in self.types.ids() {
            let text = self.types[class].timestamp.clone().unwrap_or_default();
            for word in text.split(|letter: char| !letter.is_alphanumeric() && letter != '_') {
                self.property(class, word);
            }
        }
    }

    fn built_from_records(&mut self, class: TypeId) {
        let mut classes = vec![class];
        while let Some(class) = classes.pop() {
            if self.types[class].is_jdk() || !self.built.insert(class) {
                continue;
            }
            let own = &self.types[class];
            let fields = own.fields.values().filter(|field| !field.is_static).map(|field| field.class);
            let fields = fields.chain(own.elements.values().flatten().copied());
            self.reads_calendars |= fields.clone().any(|held| library::is_calendar(self.types.simple_name(held)));
            classes.extend(fields.chain(own.supertypes.iter().copied()).chain(self.types.descendants(class)));
            self.reach_own(class, |method| is_constructor(method) || jdk::property(&method.name.text, "set").is_some());
        }
    }

    fn called_from_outside(&mut self, class: TypeId) {
        for class in self.types.ancestors(class) {
            self.reach_own(class, |method| match &*method.name.text {
                CONSTRUCTOR => is_constructor(method),
                name => name != "toString" && name != STATIC_INITIALISER,
            });
        }
    }

    /// An object that implements a library's type is made for that library to call.
    pub fn made(&mut self, class: TypeId) {
        let ancestors = self.types.ancestors(class);
        let is_foreign = |&above: &TypeId| {
            !self.types[above].is_source()
                && !matches!(self.types.simple_name(above), "Serializable" | "Cloneable" | "Comparable")
        };
        if ancestors.iter().skip(1).any(is_foreign) {
            self.called_from_outside(class);
        }
        ancestors.into_iter().for_each(|class| self.reach_own(class, is_constructor));
    }

    fn reach_own(&mut self, class: TypeId, is_wanted: impl Fn(&Function) -> bool) {
        let methods: Vec<_> = self.types[class].methods.iter().filter(|method| is_wanted(method)).cloned().collect();
        methods.into_iter().for_each(|method| self.reach_method(class, method));
    }

    fn reach_method(&mut self, owner: TypeId, method: Rc<Function>) {
        if self.reached.insert(method.name.span) {
            let frame = Frame { owner: Some(owner), ..Frame::new(self.types[owner].scope, method.name.span) };
            self.queue.push((frame, method));
        }
    }

    /// Reaches the class's methods of this name. If it has any, gives the class of their result.
    pub fn method(&mut self, class: TypeId, name: &str) -> Option<Option<TypeId>> {
        let methods = self.types.methods_named(class, name).into_iter();
        let methods: Vec<_> = methods.map(|(owner, method)| (owner, Rc::clone(method))).collect();
        let (owner, first) = methods.first()?;
        let result = self.resolve(self.types[*owner].scope, first.returns.as_ref());
        methods.into_iter().for_each(|(owner, method)| self.reach_method(owner, method));
        Some(result)
    }

    /// The same for a field or its getter. A field's initialiser counts only once the field is used.
    pub fn property(&mut self, class: TypeId, name: &str) -> Option<Option<TypeId>> {
        let got = self.method(class, &accessor("get", name)).or_else(|| self.method(class, &accessor("is", name)));
        self.field(class, name).or(got).or_else(|| self.method(class, name))
    }

    pub fn field(&mut self, class: TypeId, name: &str) -> Option<Option<TypeId>> {
        let (field, owner) = (self.types.field(class, name)?, self.types.declaring(class, name));
        let block = field.is_static.then(|| self.initialisers.remove(&(owner, String::new())));
        let own = self.initialisers.remove(&(owner, name.to_owned()));
        own.into_iter().chain(block.flatten()).flatten().for_each(|code| self.reach_method(owner, code));
        Some(Some(field.class))
    }

    fn conditions(&mut self, frame: &mut Frame, conditions: &[Condition]) {
        for element in elements(conditions) {
            match element {
                Element::Eval(test) => _ = self.expression(frame, test),
                Element::Accumulate(Accumulate { code, functions, constraints, .. }) => {
                    code.iter().for_each(|code| self.code(frame, code));
                    functions.iter().chain(constraints).for_each(|part| _ = self.expression(frame, part));
                }
                Element::Pattern(pattern) => {
                    if let PatternSource::Expression(source) = &pattern.source {
                        self.expression(frame, source);
                    }
                    let class = self.resolve(frame.scope, Some(&pattern.class));
                    frame.variables.extend(pattern.binding.clone().map(|name| (name, class)));
                    self.inside(frame, class, pattern.positional.iter().chain(&pattern.constraints));
                }
            }
        }
    }
}

fn is_constructor(method: &Function) -> bool {
    method.name.text == CONSTRUCTOR && method.initialised_field().is_none()
}
