//! Follows objects through `Services`, to the globals and channels that they end up in.

use std::collections::{BTreeMap, BTreeSet};

use super::{Graph, Node};
use crate::analyse::jdk;
use crate::analyse::statics::{Method, methods_of};
use crate::analyse::types::{Provenance, TypeId};
use crate::drl::choices::{self, Given};
use crate::drl::code::{Expr, ExprKind, Statement};
use crate::drl::java::{CONSTRUCTOR, STATIC_INITIALISER};

/// Past either, `Services` counts as code that is not at hand.
const DEEPEST: usize = 100;
const MOST_STEPS: usize = 2_000_000;

struct Flow<'g, 'a> {
    graph: &'g mut Graph<'a>,
    services: TypeId,
    /// Every field and static that has been named so far, in order. A closure holds those that its body names.
    named: Vec<Node>,
    entries: BTreeSet<(String, String)>,
    calls: usize,
    depth: usize,
    steps: usize,
    is_understood: bool,
}

/// One call of a method.
struct Frame<'f> {
    call: usize,
    owner: TypeId,
    /// Whether each can hold an object with state, and its class if that is one of the project's.
    variables: BTreeMap<String, (bool, Option<TypeId>)>,
    given: Option<Given<'f>>,
}

/// Says whether all of it was understood.
pub fn read(graph: &mut Graph, services: TypeId, supplied: &BTreeSet<Node>) -> bool {
    let types = graph.statics.types;
    let family = types.ancestors(services);
    let is_seen = |&class: &TypeId| {
        types[class].provenance != Provenance::Unseen || types.simple_name(class) == "ServiceProvider"
    };
    let methods: Vec<Method> = family.iter().flat_map(|&class| methods_of(types, class)).collect();
    let initialisers = methods.iter().filter(|(_, method)| method.name.text == STATIC_INITIALISER);
    let constants = initialisers.flat_map(|(_, method)| method.statements()).filter_map(|statement| {
        match &statement.value()?.kind {
            ExprKind::Assign(target, value) => Some((crate::analyse::fields::own_field(target)?, value.text()?)),
            _ => None,
        }
    });
    let constants = &constants.collect();
    let (named, entries) = Default::default();
    let mut flow = Flow {
        graph,
        services,
        named,
        entries,
        calls: 0,
        depth: 0,
        steps: 0,
        is_understood: family.iter().all(is_seen),
    };
    for &(owner, method) in &methods {
        if matches!(method.name.text.as_str(), CONSTRUCTOR | STATIC_INITIALISER | "opened") {
            flow.follow((owner, method), &[], None);
        }
        for node in supplied {
            let (("global", Node::Global(text)) | ("channel", Node::Channel(text))) = (method.name.text.as_str(), node)
            else {
                continue;
            };
            let [parameter] = &method.parameters[..] else { break };
            let given = Given { parameter: &parameter.name, text, constants };
            flow.steps += method.body.as_ref().map_or(0, |body| body.span.end - body.span.start) / 8;
            if flow.steps <= MOST_STEPS {
                let mut nodes = flow.follow((owner, method), &[], Some(given));
                nodes.push(node.clone());
                flow.graph.meetings.push(nodes);
            }
        }
    }
    // A map that is used as a whole may hand any of its values to any other.
    let named: BTreeSet<Node> = flow.named.into_iter().collect();
    for (map, key) in flow.entries {
        let whole = [Node::Field(map.clone()), flow.graph.static_node(&(services, map.clone()))];
        let is_static = types.field(services, &map).is_some_and(|field| field.is_static);
        let own = is_static.then(|| Node::Static(format!("Services.{map}[{key}]")));
        flow.graph.meetings.push(
            whole.into_iter().filter(|node| named.contains(node)).chain(own).chain([Node::Entry(map, key)]).collect(),
        );
    }
    flow.is_understood && flow.steps <= MOST_STEPS
}

impl<'a> Flow<'_, 'a> {
    /// Gives what the method may return.
    fn follow(&mut self, (owner, method): Method<'a>, arguments: &[Vec<Node>], given: Option<Given>) -> Vec<Node> {
        self.calls += 1;
        self.is_understood &= !method.is_unreadable();
        let is_assigned = |name: &str| {
            method.expressions().any(
                |value| matches!(&value.kind, ExprKind::Assign(target, _) if target.path().as_deref() == Some(name)),
            )
        };
        let given = given.filter(|given| !is_assigned(given.parameter));
        let mut frame = Frame { call: self.calls, owner, variables: BTreeMap::new(), given };
        for (index, parameter) in method.parameters.iter().enumerate() {
            let count = if index + 1 == method.parameters.len() { usize::MAX } else { 1 };
            let value = arguments.iter().skip(index).take(count).flatten().cloned().collect();
            self.declare(&mut frame, parameter.class.as_ref().map(|class| &*class.text), &parameter.name, value);
        }
        let source = &self.graph.project.sources.file(method.name.span.file).text;
        let taken = given.and_then(|given| choices::taken(method, source, given));
        let returned = self.statements(&mut frame, taken.as_deref().unwrap_or(method.statements()));
        let is_plain = method.returns.as_ref().is_some_and(|class| self.graph.statics.names_inert(owner, &class.text));
        if is_plain { Vec::new() } else { returned }
    }

    fn declare(&mut self, frame: &mut Frame, class: Option<&str>, name: &str, mut value: Vec<Node>) {
        let statics = self.graph.statics;
        let is_plain = class
            .is_some_and(|class| statics.names_inert(frame.owner, class) || jdk::is_whole_session(class).is_some());
        let known = frame.variables.entry(name.to_owned()).or_default();
        *known = (known.0 || !is_plain, class.and_then(|class| statics.class(frame.owner, class)));
        if known.0 {
            value.push(Node::Variable(frame.call, name.to_owned()));
            self.graph.meetings.push(value);
        }
    }

    fn statements(&mut self, frame: &mut Frame, statements: &[Statement]) -> Vec<Node> {
        let mut returned = Vec::new();
        for statement in statements {
            let value = statement.value().map(|value| self.value(frame, value)).unwrap_or_default();
            match statement {
                Statement::Local { class, name, .. } | Statement::Each { class, name, .. } => {
                    self.declare(frame, class.as_ref().map(|class| &*class.text), name, value);
                }
                Statement::Return(_) => returned.extend(value),
                Statement::Run(_) | Statement::Test(_) => {}
            }
        }
        returned
    }

    /// The nodes whose objects the value may be or hold.
    fn value(&mut self, frame: &mut Frame, value: &Expr) -> Vec<Node> {
        self.steps += 1;
        if self.depth >= DEEPEST || self.steps > MOST_STEPS {
            self.steps = MOST_STEPS + 1;
            return Vec::new();
        }
        self.depth += 1;
        let mut nodes = self.value_kind(frame, value);
        self.depth -= 1;
        self.steps += nodes.len();
        nodes.sort_unstable();
        nodes.dedup();
        nodes
    }

    fn all(&mut self, frame: &mut Frame, values: Vec<&Expr>) -> Vec<Node> {
        values.into_iter().flat_map(|value| self.value(frame, value)).collect()
    }

    fn value_kind(&mut self, frame: &mut Frame, value: &Expr) -> Vec<Node> {
        let (statics, before) = (self.graph.statics, self.named.len());
        if let Some(nodes) = self.holder(frame, value) {
            return nodes;
        }
        match &value.kind {
            ExprKind::Choice(parts) => match frame.given.and_then(|given| given.decides(&parts[0])) {
                Some(holds) => self.value(frame, &parts[if holds { 1 } else { 2 }]),
                None => {
                    self.value(frame, &parts[0]);
                    self.all(frame, vec![&parts[1], &parts[2]])
                }
            },
            ExprKind::Assign(target, new) => self.assign(frame, target, new),
            ExprKind::Switch(body) => self.statements(frame, body),
            ExprKind::Lambda { parameters, body } => {
                parameters.iter().for_each(|name| _ = frame.variables.entry(name.clone()).or_default());
                self.statements(frame, body);
                self.named[before..].to_vec()
            }
            ExprKind::MethodReference(target, name) => {
                let mut nodes = if name == "new" {
                    self.create(frame, &target.path().unwrap_or_default(), Vec::new())
                } else {
                    self.call(frame, Some(target), name, &[])
                };
                nodes.extend_from_slice(&self.named[before..]);
                nodes
            }
            ExprKind::Call { target, name, arguments } => self.call(frame, target.as_deref(), name, arguments),
            ExprKind::New { class, arguments } => {
                let given = self.all(frame, arguments.iter().collect());
                self.create(frame, &class.text, given)
            }
            ExprKind::Field(target, _) if statics.unseen_class(frame.owner, target).is_some() => {
                self.unseen(frame, target)
            }
            ExprKind::Compare { .. }
            | ExprKind::And(_)
            | ExprKind::Or(_)
            | ExprKind::Not(_)
            | ExprKind::Arithmetic(_) => {
                self.all(frame, value.parts());
                Vec::new()
            }
            _ => self.all(frame, value.parts()),
        }
    }

    /// The name of the field of `Services` that the expression is.
    fn own_field<'e>(&self, frame: &Frame, value: &'e Expr) -> Option<&'e str> {
        let name = match &value.kind {
            ExprKind::Name(name) if !frame.variables.contains_key(name) => name,
            ExprKind::Field(this, name) if this.path().is_some_and(|this| jdk::simple_name(&this) == "this") => name,
            _ => return None,
        };
        self.graph.statics.types.field(self.services, name).map(|_| name.as_str())
    }

    /// For a variable, a field or `this`.
    fn holder(&mut self, frame: &Frame, value: &Expr) -> Option<Vec<Node>> {
        let (statics, types, before) = (self.graph.statics, self.graph.statics.types, self.named.len());
        let path = value.path()?;
        let is_object = if let Some(&(is_object, _)) = frame.variables.get(&path) {
            self.named.extend(is_object.then(|| Node::Variable(frame.call, path)));
            true
        } else if let Some(member) = statics.field(frame.owner, value) {
            self.named.extend(statics.can_change(&member).then(|| self.graph.static_node(&member)));
            self.named.extend(self.graph.reached(statics.family(statics.class_of(&member))));
            !types.is_inert(statics.class_of(&member))
        } else if let Some(name) = self.own_field(frame, value) {
            self.name_field(name)
        } else if jdk::simple_name(&path) == "this" {
            types
                .ancestors(self.services)
                .into_iter()
                .flat_map(|class| types[class].fields.keys())
                .for_each(|name| _ = self.name_field(name));
            self.named.extend(self.graph.reached(statics.family(frame.owner)));
            true
        } else {
            return None;
        };
        Some(if is_object { self.named[before..].to_vec() } else { Vec::new() })
    }

    /// Says whether the field can hold an object with state. A closure also shares a number that can be assigned.
    fn name_field(&mut self, name: &str) -> bool {
        let types = self.graph.statics.types;
        let Some(field) = types.field(self.services, name).filter(|field| !field.is_static) else { return false };
        if jdk::is_whole_session(&types[field.class].name).is_some() {
            return false;
        }
        let is_object = !types.is_inert(field.class);
        self.named.extend((is_object || !field.is_final).then(|| Node::Field(name.to_owned())));
        is_object
    }

    fn entry(&mut self, frame: &Frame, map: &Expr, key: &Expr) -> Option<Node> {
        let (map, key) = (self.own_field(frame, map)?, frame.given.map_or(key.text(), |given| given.text_of(key))?);
        self.entries.insert((map.to_owned(), key.to_owned()));
        self.named.push(Node::Entry(map.to_owned(), key.to_owned()));
        self.named.last().cloned()
    }

    fn assign(&mut self, frame: &mut Frame, target: &Expr, new: &Expr) -> Vec<Node> {
        let is_own = self.own_field(frame, target).is_some();
        match &new.kind {
            ExprKind::Call { target: Some(class), name, arguments }
                if is_own
                    && name == "of"
                    && class.path().is_some_and(|class| jdk::simple_name(&class) == "Map")
                    && arguments.iter().step_by(2).all(|key| key.text().is_some()) =>
            {
                for pair in arguments.chunks_exact(2) {
                    let nodes = self.value(frame, &pair[1]).into_iter().chain(self.entry(frame, target, &pair[0]));
                    self.graph.meetings.push(nodes.collect());
                }
                Vec::new()
            }
            // An empty map, made by an initialiser, is not yet used as a whole.
            ExprKind::New { class, arguments }
                if is_own
                    && arguments.is_empty()
                    && class.text.ends_with("Map")
                    && self.graph.statics.class(frame.owner, &class.text).is_none()
                    && self.depth == 1 =>
            {
                Vec::new()
            }
            _ => self.meet(frame, vec![target, new]),
        }
    }

    fn meet(&mut self, frame: &mut Frame, values: Vec<&Expr>) -> Vec<Node> {
        let nodes = self.all(frame, values);
        self.graph.meetings.push(nodes.clone());
        nodes
    }

    fn unseen(&mut self, frame: &Frame, class: &Expr) -> Vec<Node> {
        let class = self.graph.statics.unseen_class(frame.owner, class).filter(|_| self.graph.project.has_libraries());
        let nodes = class.map_or_else(Vec::new, |class| vec![Node::UnseenStatic(class), Node::Unseen]);
        self.named.extend_from_slice(&nodes);
        nodes
    }

    fn call(&mut self, frame: &mut Frame, target: Option<&Expr>, name: &str, arguments: &[Expr]) -> Vec<Node> {
        let (statics, types) = (self.graph.statics, self.graph.statics.types);
        let keyed = match (name, target, arguments.first()) {
            ("get" | "getOrDefault" | "put" | "computeIfAbsent", Some(map), Some(key)) => self.entry(frame, map, key),
            ("getGlobal" | "setGlobal", _, Some(key)) => key.text().map(|name| Node::Global(name.to_owned())),
            _ => None,
        };
        let given: Vec<Vec<Node>> = arguments.iter().map(|argument| self.value(frame, argument)).collect();
        let called = statics.called(frame.owner, target, name);
        if !called.is_empty() && called.iter().all(|&(owner, _)| self.is_within(owner)) {
            return called.into_iter().flat_map(|method| self.follow(method, &given, None)).collect();
        }
        let held = target.and_then(|target| match self.own_field(frame, target) {
            Some(field) => types.field(self.services, field).map(|field| field.class),
            None => frame.variables.get(&target.path()?)?.1,
        });
        let answering = held.map_or_else(|| called.clone(), |class| types.methods_named(class, name));
        let gives_plain = |(owner, method): &Method| {
            method.returns.as_ref().is_some_and(|class| statics.names_inert(*owner, &class.text))
        };
        let is_plain = if answering.is_empty() {
            jdk::returns_plain_value(name) || name == "getProperty"
        } else {
            answering.iter().all(gives_plain)
        };
        let mut nodes = given.concat();
        match (keyed, target) {
            (Some(node), _) => nodes.push(node),
            (None, Some(target)) => {
                nodes.extend(self.value(frame, target).into_iter().chain(self.unseen(frame, target)))
            }
            (None, None) => {}
        }
        let reached = self.graph.reached(called);
        self.named.extend_from_slice(&reached);
        nodes.extend(reached);
        self.graph.meetings.push(nodes.clone());
        if is_plain { Vec::new() } else { nodes }
    }

    /// Whether code of the class can name the fields of `Services`.
    fn is_within(&self, class: TypeId) -> bool {
        let statics = self.graph.statics;
        statics.enclosing(class).any(|outer| statics.types.ancestors(self.services).contains(&outer))
    }

    fn create(&mut self, frame: &Frame, written: &str, mut nodes: Vec<Node>) -> Vec<Node> {
        let (statics, before) = (self.graph.statics, self.named.len());
        match statics.class(frame.owner, written) {
            Some(class) => {
                let inner = methods_of(statics.types, class).filter(|_| self.is_within(class) && class != frame.owner);
                inner.collect::<Vec<_>>().into_iter().for_each(|method| _ = self.follow(method, &[], None));
                self.named.extend(self.graph.reached(statics.family(class)));
            }
            None => self.named.extend(
                (self.graph.project.has_libraries() && statics.is_unseen(frame.owner, written)).then_some(Node::Unseen),
            ),
        }
        nodes.extend_from_slice(&self.named[before..]);
        self.graph.meetings.push(nodes.clone());
        nodes
    }
}
