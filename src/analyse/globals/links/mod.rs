//! Globals that reach each other or a static field, so that a call of one may change what another answers.

mod services;
mod unseen;
mod values;

use std::collections::{BTreeMap, BTreeSet};

use petgraph::unionfind::UnionFind;

use super::statics::Statics;
use crate::analyse::effects::{Effect, State};
use crate::analyse::items::Items;
use crate::analyse::rules::Rule;
use crate::analyse::types::{Member, Method};
use crate::drl::java::STATIC_INITIALISER;
use crate::project::Project;
use crate::project::data::GlobalRole;

pub const SERVICES: &str = "cepplanner.app.Services";

/// Something that holds an object.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Node {
    Global(State),
    Channel(String),
    Static(State),
    /// Of `Services`.
    Field(String),
    /// What a map of `Services` has under a key.
    Entry(String, String),
    /// A variable in one call of a method.
    Variable(usize, String),
    /// A class in a jar, if it has static state.
    UnseenStatic(State),
    /// Whatever code may share that is not at hand.
    Unseen,
}

/// Globals, channels and classes with static state, of which any may reach what another holds.
#[derive(Default)]
pub struct Linked {
    pub globals: Vec<State>,
    pub channels: Vec<String>,
    pub statics: Vec<State>,
    /// A field of `Services` that joins them.
    pub field: Option<String>,
    /// It is only that some code cannot be seen.
    pub is_assumed: bool,
}

struct Graph<'a> {
    project: &'a Project,
    statics: &'a Statics<'a>,
    /// The nodes of each may hold the same object.
    meetings: Vec<Vec<Node>>,
}

pub fn find<'a>(project: &'a Project, items: &Items, statics: &'a Statics<'a>, rules: &[Rule]) -> Vec<Linked> {
    let (types, mut graph) = (statics.types, Graph { project, statics, meetings: Vec::new() });
    let globals = items.globals.iter().filter(|&(_, &class)| types[class].is_source() || !types.is_inert(class));
    let mut supplied: BTreeSet<Node> = globals.clone().map(|(&name, _)| Node::Global(name.to_owned())).collect();
    let role = |name: &str| project.data.globals.get(name).and_then(|spec| spec.role);
    let is_output = |name: &str| role(name) == Some(GlobalRole::Output);
    let mut named = BTreeSet::new();
    for effect in rules.iter().flat_map(|rule| rule.effects.all.keys()) {
        match effect {
            Effect::ReadState(name) | Effect::ChangeState(name) | Effect::Append(name) => {
                _ = named.insert(name.as_str())
            }
            Effect::Channel(name) => _ = supplied.insert(Node::Channel(name.clone())),
            Effect::Shares { holder, global } if !is_output(holder) => {
                let node = if items.globals.contains_key(holder.as_str()) { Node::Global } else { Node::Static };
                graph.meetings.push(vec![node(holder.clone()), Node::Global(global.clone())]);
            }
            _ => {}
        }
    }
    for (&name, &class) in globals {
        let mut nodes = graph.reached(statics.family(class));
        // Rules reach the static state of a class in a jar under the class's name.
        if types[class].is_unseen() && named.contains(types.simple_name(class)) {
            nodes.push(Node::UnseenStatic(types.simple_name(class).to_owned()));
        }
        nodes.push(Node::Global(name.to_owned()));
        graph.meetings.push(nodes);
    }
    graph.add_static_initialisers();
    if !types.defined(SERVICES).is_some_and(|class| services::read(&mut graph, class, &supplied)) {
        let suspects = unseen::suspects(project, items, statics, rules);
        graph.meetings.extend(suspects.into_iter().map(|node| vec![node, Node::Unseen]));
    }
    let mut found = graph.groups(|node| !matches!(node, Node::Unseen | Node::UnseenStatic(_)));
    let known: BTreeSet<_> = found.iter().map(|linked| (linked.globals.clone(), linked.statics.clone())).collect();
    // Where nothing is known, the user's word counts.
    let is_vouched = |name: &str| is_output(name) || project.data.globals.get(name).is_some_and(|spec| spec.read_only);
    let assumed =
        graph.groups(|node| !matches!(node, Node::Global(name) | Node::UnseenStatic(name) if is_vouched(name)));
    let is_within = |linked: &Linked| {
        known.iter().any(|(globals, statics)| {
            linked.globals.iter().all(|name| globals.contains(name))
                && linked.statics.iter().all(|name| statics.contains(name))
        })
    };
    found.extend(
        assumed.into_iter().filter(|linked| !is_within(linked)).map(|linked| Linked { is_assumed: true, ..linked }),
    );
    // Static state that only one global reaches is that global's own.
    let is_shared = |linked: &Linked| match &linked.globals[..] {
        [only] if linked.channels.is_empty() => {
            let is_external = role(only) == Some(GlobalRole::External);
            (project.bases.len() > 1 && !is_external) || linked.statics.iter().any(|name| named.contains(name.as_str()))
        }
        _ => true,
    };
    found.retain(is_shared);
    found
}

impl<'a> Graph<'a> {
    /// Rules know static state by its class. The fields of `Services` are told apart, since each may be a global.
    fn static_node(&self, (class, field): &Member) -> Node {
        let types = self.statics.types;
        let name = types.simple_name(*class);
        Node::Static(if types[*class].name == SERVICES { format!("{name}.{field}") } else { name.to_owned() })
    }

    fn reached(&self, methods: Vec<Method<'a>>) -> Vec<Node> {
        let reach = self.statics.reach(methods);
        let unseen =
            reach.unseen.into_iter().map(Node::UnseenStatic).chain(reach.is_unreadable.then_some(Node::Unseen));
        reach.fields.iter().map(|member| self.static_node(member)).chain(unseen).collect()
    }

    /// One static field may begin as another's object, or as one that is given it.
    fn add_static_initialisers(&mut self) {
        let (statics, types) = (self.statics, self.statics.types);
        let methods =
            types.ids().filter(|&class| types[class].name != SERVICES).flat_map(|class| types.own_methods(class));
        for (owner, method) in methods.filter(|(_, method)| method.name.text == STATIC_INITIALISER) {
            let mut nodes = Vec::new();
            for value in method.expressions() {
                let holds_object =
                    |member: &Member| statics.can_change(member) && !types.is_inert(statics.class_of(member));
                nodes.extend(statics.field(owner, value).filter(holds_object).map(|member| self.static_node(&member)));
                if let Some((Some(class), name)) = value.callee() {
                    let mut called = statics.called(owner, Some(class), name);
                    called.retain(|method| !statics.returns_inert(method));
                    nodes.extend(self.reached(called));
                }
            }
            self.meetings.push(nodes);
        }
    }

    /// Those with two members or more, if only the nodes that `keep` accepts were there.
    fn groups(&self, keep: impl Fn(&Node) -> bool) -> Vec<Linked> {
        let mut nodes: BTreeMap<&Node, (usize, usize)> = BTreeMap::new();
        for node in self.meetings.iter().flatten().filter(|node| keep(node)) {
            let next = nodes.len();
            nodes.entry(node).or_insert((next, 0)).1 += 1;
        }
        let mut sets = UnionFind::new(nodes.len());
        for meeting in &self.meetings {
            let kept: Vec<usize> = meeting.iter().filter_map(|node| Some(nodes.get(node)?.0)).collect();
            kept.windows(2).for_each(|pair| _ = sets.union(pair[0], pair[1]));
        }
        let mut groups: BTreeMap<usize, (Linked, usize)> = BTreeMap::new();
        for (node, (index, meetings)) in nodes {
            let (linked, most) = groups.entry(sets.find_mut(index)).or_default();
            match node {
                Node::Global(name) => linked.globals.push(name.clone()),
                Node::Channel(name) => linked.channels.push(name.clone()),
                Node::Static(name) | Node::UnseenStatic(name) => linked.statics.push(name.clone()),
                Node::Field(name) if meetings >= *most => (linked.field, *most) = (Some(name.clone()), meetings),
                _ => {}
            }
        }
        let groups = groups.into_values().map(|(linked, _)| linked);
        groups.filter(|linked| linked.globals.len() + linked.channels.len() + linked.statics.len() > 1).collect()
    }
}
