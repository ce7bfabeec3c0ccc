//! What each kind of expression in `Services` may hold, and which holders it brings together.

use super::Node;
use super::services::{Flow, Frame};
use crate::analyse::types::{TypeId, jdk};
use crate::drl::code::{Expr, ExprKind};

impl Flow<'_, '_> {
    fn all(&mut self, frame: &mut Frame, values: Vec<&Expr>) -> Vec<Node> {
        values.into_iter().flat_map(|value| self.value(frame, value)).collect()
    }

    pub(super) fn value_kind(&mut self, frame: &mut Frame, value: &Expr) -> Vec<Node> {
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
            self.named.extend(is_object.then_some(Node::Variable(frame.call, path)));
            true
        } else if let Some(member) = statics.field(frame.owner, value) {
            self.named.extend(statics.can_change(&member).then(|| self.graph.static_node(&member)));
            self.named.extend(self.graph.reached(statics.family(statics.class_of(&member))));
            !types.is_inert(statics.class_of(&member))
        } else if let Some(name) = self.own_field(frame, value) {
            self.name_field(name)
        } else if jdk::simple_name(&path) == "this" {
            types.fields(self.services).for_each(|(name, _)| _ = self.name_field(name));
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
            _ => {
                let nodes = self.all(frame, vec![target, new]);
                self.meet(nodes)
            }
        }
    }

    /// Notes that they may all hold the same object.
    fn meet(&mut self, nodes: Vec<Node>) -> Vec<Node> {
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
        let is_plain = if answering.is_empty() {
            jdk::returns_plain_value(name) || name == "getProperty"
        } else {
            answering.iter().all(|method| statics.returns_inert(method))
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
        let types = self.graph.statics.types;
        types.enclosing(Some(class)).any(|outer| types.ancestors(self.services).contains(&outer))
    }

    fn create(&mut self, frame: &Frame, written: &str, mut nodes: Vec<Node>) -> Vec<Node> {
        let (statics, before) = (self.graph.statics, self.named.len());
        match statics.class(frame.owner, written) {
            Some(class) => {
                let inner = statics.types.own_methods(class).filter(|_| self.is_within(class) && class != frame.owner);
                inner.collect::<Vec<_>>().into_iter().for_each(|method| _ = self.follow(method, &[], None));
                self.named.extend(self.graph.reached(statics.family(class)));
            }
            None => self.named.extend(
                (self.graph.project.has_libraries() && statics.is_unseen(frame.owner, written)).then_some(Node::Unseen),
            ),
        }
        nodes.extend_from_slice(&self.named[before..]);
        self.meet(nodes)
    }
}
