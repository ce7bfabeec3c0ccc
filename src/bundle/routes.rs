//! The manifest's `routing`: which sessions get an event, and what the runtime is to check of shards and filters.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::keys::KeyField;
use crate::allocate::Model;
use crate::analyse::effects::Effect;
use crate::analyse::filter::Filter;
use crate::analyse::filter::tree::{Detail, Node};
use crate::analyse::{Analysis, RuleBase, RuleId};
use crate::plan::{Session, Shard};
use crate::project::data::StreamKind;

pub const DETAIL: Detail = Detail { copies: 64, ranges: 1024 };

#[derive(Serialize)]
pub struct Routing<'a> {
    /// By stream. Every session that reads a stream without one gets all of it.
    routes: BTreeMap<&'a str, Route<'a>>,
    /// By session.
    shards: BTreeMap<&'a str, Range>,
    /// What a rule in a shard inserts or changes must have a key of that shard.
    keys: Vec<KeyField<'a>>,
    /// The rules that insert logically.
    justifying: Vec<&'a str>,
}

#[derive(Serialize)]
struct Range {
    index: usize,
    count: usize,
}

#[derive(Serialize)]
struct Route<'a> {
    /// The class of each field that is read, as far as the planner knows it. The runtime checks it.
    fields: BTreeMap<String, &'a str>,
    targets: Vec<Target<'a>>,
    /// Its leaves list targets.
    tree: Node,
    /// By rule, the simple names of the classes as which the planner knows it to read the stream.
    readers: BTreeMap<&'a str, BTreeSet<&'a str>>,
}

/// With a key, the one of the sessions whose range holds it; if spread, any one; otherwise all of them.
#[derive(Serialize)]
struct Target<'a> {
    sessions: Vec<usize>,
    key: Option<&'a str>,
    spread: bool,
}

impl<'a> Routing<'a> {
    /// `sessions` are in the order of the manifest.
    pub fn of(analysis: &'a Analysis, model: Model, sessions: &[&'a Session], ids: &BTreeMap<&str, RuleId>) -> Self {
        let (rules, mut routes) = (&analysis.rules, routes(analysis, model, sessions, ids));
        analysis.bases.iter().for_each(|base| add_readers(base, &mut routes));
        let shards = || sessions.iter().filter_map(|&session| Some((session, session.shard.as_ref()?)));
        let mut keys = Vec::new();
        for (session, shard) in shards().filter(|(_, shard)| shard.index == 0) {
            let own = session.rules.iter().map(|name| ids[name.as_str()]);
            let joined = own.filter(|&rule| analysis.base_of(rule).settings.has_one_session());
            for id in BTreeSet::from_iter(joined.map(|rule| rules[rule.0].handler)) {
                let fields = analysis.keys_under(id, &shard.keys).into_iter().flatten();
                keys.extend(fields.map(|(facts, field)| KeyField::of(analysis, id, facts, Some(field))));
            }
        }
        let justifying = rules.iter().filter(|rule| rule.effects.all.contains_key(&Effect::Justify));
        Self {
            routes,
            shards: shards()
                .map(|(session, &Shard { index, count, .. })| (&*session.id, Range { index, count }))
                .collect(),
            keys,
            justifying: justifying.map(|rule| &*rule.name).collect(),
        }
    }
}

fn add_readers<'a>(
    RuleBase { rules, types, streams, fed_by, .. }: &'a RuleBase,
    routes: &mut BTreeMap<&str, Route<'a>>,
) {
    for (rule, read) in rules.iter().flat_map(|rule| rule.reads.iter().map(move |read| (rule, read))) {
        for stream in fed_by.get(&read.facts).into_iter().flatten() {
            if let Some(route) = routes.get_mut(streams.list[stream.0].name()) {
                route.readers.entry(&rule.name).or_default().insert(types.simple_name(read.facts.class));
            }
        }
    }
}

fn routes<'a>(
    analysis: &'a Analysis,
    model: Model,
    sessions: &[&'a Session],
    ids: &BTreeMap<&str, RuleId>,
) -> BTreeMap<&'a str, Route<'a>> {
    let mut groups: BTreeMap<Result<usize, usize>, Vec<usize>> = BTreeMap::new();
    for (place, session) in sessions.iter().enumerate() {
        groups.entry(session.shard.as_ref().map(|shard| shard.group).ok_or(place)).or_default().push(place);
    }
    let streams = &analysis.streams.list;
    let mut readers: Vec<(Vec<Target>, Vec<Filter>)> = streams.iter().map(|_| Default::default()).collect();
    for mut places in groups.into_values() {
        places.sort_by_key(|&place| sessions[place].shard.as_ref().map(|shard| shard.index));
        let Session { rules, shard, .. } = sessions[places[0]];
        let keyed = shard.as_ref().and_then(|_| analysis.keyed(analysis.rules[ids[rules[0].as_str()].0].handler));
        let may_spread = keyed.is_some_and(|keyed| !keyed.is_insisted);
        for (stream, filter) in analysis.filters(rules.iter().map(|name| ids[name.as_str()])) {
            let key = shard.as_ref().and_then(|shard| shard.keys.get(streams[stream.0].name()));
            let spread = may_spread && key.is_none() && streams[stream.0].spec.kind == StreamKind::Events;
            readers[stream.0].0.push(Target { sessions: places.clone(), key: key.map(String::as_str), spread });
            readers[stream.0].1.push(if model == Model::Engine { filter } else { Filter::everything() });
        }
    }
    let routes = streams.iter().zip(readers).map(|(stream, (targets, filters))| {
        let tested = filters.iter().flat_map(Filter::fields).map(String::as_str);
        let read: BTreeSet<&str> = tested.chain(targets.iter().filter_map(|target| target.key)).collect();
        let types = analysis.types_of(stream);
        let class_of = |name| Some(types.simple_name(types.field(stream.facts.class, name)?.class));
        let fields = read.into_iter().filter_map(|name| Some((name.to_owned(), class_of(name)?))).collect();
        (stream.name(), Route { fields, targets, tree: Node::of(&filters, DETAIL), readers: BTreeMap::new() })
    });
    let tells_apart = |route: &Route| {
        !matches!(route.tree, Node::Leaf { .. })
            || route.targets.iter().any(|target| target.key.is_some() || target.spread)
    };
    routes.filter(|(_, route)| tells_apart(route)).collect()
}
