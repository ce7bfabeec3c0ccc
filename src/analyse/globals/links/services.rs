//! Follows objects through `Services`, to the globals and channels that they end up in.

use std::collections::{BTreeMap, BTreeSet};

use super::{Graph, Node};
use crate::analyse::types::{Method, TypeId, fields, jdk};
use crate::drl::choices::{self, Given};
use crate::drl::code::{Expr, ExprKind, Statement};
use crate::drl::java::{CONSTRUCTOR, STATIC_INITIALISER};

/// Past either, `Services` counts as code that is not at hand.
const DEEPEST: usize = 100;
const MOST_STEPS: usize = 2_000_000;

pub(super) struct Flow<'g, 'a> {
    pub graph: &'g mut Graph<'a>,
    pub services: TypeId,
    /// Every field and static that has been named so far, in order. A closure holds those that its body names.
    pub named: Vec<Node>,
    pub entries: BTreeSet<(String, String)>,
    calls: usize,
    pub depth: usize,
    steps: usize,
    is_understood: bool,
}

/// One call of a method.
pub(super) struct Frame<'f> {
    pub call: usize,
    pub owner: TypeId,
    /// Whether each can hold an object with state, and its class if that is one of the project's.
    pub variables: BTreeMap<String, (bool, Option<TypeId>)>,
    pub given: Option<Given<'f>>,
}

/// Says whether all of it was understood.
pub fn read(graph: &mut Graph, services: TypeId, supplied: &BTreeSet<Node>) -> bool {
    let types = graph.statics.types;
    let is_seen = |&class: &TypeId| !types[class].is_unseen() || types.simple_name(class) == "ServiceProvider";
    let methods: Vec<Method> = types.methods(services).collect();
    let initialisers = methods.iter().filter(|(_, method)| method.name.text == STATIC_INITIALISER);
    let constants = initialisers.flat_map(|(_, method)| method.statements()).filter_map(|statement| {
        match &statement.value()?.kind {
            ExprKind::Assign(target, value) => Some((fields::own_field(target)?, value.text()?)),
            _ => None,
        }
    });
    let constants = &constants.collect();
    let (named, entries, is_understood) = (Vec::new(), BTreeSet::new(), types.ancestors(services).iter().all(is_seen));
    let mut flow = Flow { graph, services, named, entries, calls: 0, depth: 0, steps: 0, is_understood };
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
    pub(super) fn follow(
        &mut self,
        (owner, method): Method<'a>,
        arguments: &[Vec<Node>],
        given: Option<Given>,
    ) -> Vec<Node> {
        self.calls += 1;
        self.is_understood &= !method.is_unreadable();
        let is_assigned = |name: &str| {
            let assigns =
                |value: &Expr| matches!(&value.kind, ExprKind::Assign(target, _) if target.name() == Some(name));
            method.expressions().any(assigns)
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
        if self.graph.statics.returns_inert(&(owner, method)) { Vec::new() } else { returned }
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

    pub(super) fn statements(&mut self, frame: &mut Frame, statements: &[Statement]) -> Vec<Node> {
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
    pub(super) fn value(&mut self, frame: &mut Frame, value: &Expr) -> Vec<Node> {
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
}
