//! From an allocation to the plan's sessions and edges, and what there is to say of its shards.

use std::collections::{BTreeMap, BTreeSet};

use super::{Edge, HotKey, Machine, Plan, Session, Shard, percent};
use crate::allocate::{Allocation, Core, Problem, Shards, SliceId, Split, shard_of};
use crate::analyse::filter::Filter;
use crate::analyse::keys::common_key;
use crate::analyse::streams::StreamId;
use crate::analyse::{Analysis, HandlerId, RuleId};
use crate::escape::quoted;

/// A key is hot if it has this many times a shard's fair share of the events.
const HOT: f64 = 1.2;

/// Gives the machines their sessions and rules, and returns those rules by machine.
pub fn fill(
    analysis: &Analysis,
    problem: &Problem,
    allocation: &Allocation,
    stored: Option<&[usize]>,
    machines: &mut [Machine],
) -> Vec<BTreeSet<RuleId>> {
    // Bounded handlers can come and go, and must not take the others' state with them.
    let mut whole: BTreeMap<(Core, usize, usize), BTreeSet<RuleId>> = BTreeMap::new();
    for h in Split::of(problem, &allocation.shards).whole {
        let session = stored.map_or(usize::from(analysis.recovery[h.0].is_bounded()), |stored| stored[h.0]);
        for &rule in &analysis.handlers[h.0].rules {
            let place = (allocation.cores[h.0], analysis.rules[rule.0].base, session);
            whole.entry(place).or_default().insert(rule);
        }
    }
    let mut sessions: Vec<_> = whole.into_iter().map(|((core, ..), rules)| (core, rules, None)).collect();
    for (group, shards) in (1..).zip(&allocation.shards) {
        let rules: BTreeSet<RuleId> =
            shards.handlers.iter().flat_map(|h| &analysis.handlers[h.0].rules).copied().collect();
        let ranges = ranges(analysis, problem, group, shards, &streams_of(analysis, &rules));
        sessions.extend(shards.cores.iter().zip(ranges).map(|(&core, shard)| (core, rules.clone(), Some(shard))));
    }
    sessions.sort_by_key(|session| session.0);
    let names = |rules: &BTreeSet<RuleId>| rules.iter().map(|rule| analysis.rules[rule.0].name.clone()).collect();
    let mut held = vec![BTreeSet::new(); machines.len()];
    for (number, (core, rules, shard)) in (1..).zip(sessions) {
        let streams =
            streams_of(analysis, &rules).into_iter().map(|stream| analysis.streams.list[stream.0].name().to_owned());
        let session = Session {
            id: format!("s{number}"),
            core: core.index,
            base: rules.first().map(|&rule| analysis.base_of(rule).settings.name.clone()).unwrap_or_default(),
            unsaved: rules.iter().any(|rule| analysis.recovery[analysis.rules[rule.0].handler.0].unsaved.is_some()),
            bounded: rules.iter().all(|rule| analysis.recovery[analysis.rules[rule.0].handler.0].is_bounded()),
            rules: names(&rules),
            streams: streams.collect(),
            shard,
        };
        machines[core.machine.0].sessions.push(session);
        held[core.machine.0].extend(rules);
    }
    machines.iter_mut().zip(&held).for_each(|(machine, rules)| machine.rules = names(rules));
    held
}

fn streams_of(analysis: &Analysis, rules: &BTreeSet<RuleId>) -> BTreeSet<StreamId> {
    rules.iter().flat_map(|rule| &analysis.rules[rule.0].streams).copied().collect()
}

fn ranges(
    analysis: &Analysis,
    problem: &Problem,
    group: usize,
    shards: &Shards,
    streams: &BTreeSet<StreamId>,
) -> Vec<Shard> {
    let family = analysis.keyed(HandlerId(shards.handlers[0].0)).expect("only handlers with a key are sharded").family;
    let (fields, key, count) = (&analysis.keys.families[family].fields, &problem.keys[family], shards.cores.len());
    let keys =
        streams.iter().filter_map(|id| Some((analysis.streams.list[id.0].name().to_owned(), fields.get(id)?.clone()?)));
    let keys: BTreeMap<String, String> = keys.collect();
    let hot = key.hottest().filter(|hottest| hottest.1 * count as f64 > HOT);
    let shard = |(index, share)| {
        let hot = hot.filter(|hot| shard_of(&hot.0, count) == index);
        let hot_key = hot.map(|(value, share)| HotKey { value: value.clone(), share: *share });
        Shard { group, index, count, keys: keys.clone(), share, hot_key }
    };
    key.shares(count).into_iter().enumerate().map(shard).collect()
}

/// For the handlers of a problem without shards on `cores`. `filters` gives those of a machine.
pub fn edges(
    analysis: &Analysis,
    flat: &Problem,
    cores: &[Core],
    filters: impl Fn(usize) -> BTreeMap<StreamId, Filter>,
) -> Vec<Edge> {
    let mut needed = vec![BTreeSet::<SliceId>::new(); flat.machines.len()];
    flat.handlers.iter().zip(cores).for_each(|(handler, core)| needed[core.machine.0].extend(&handler.slices));
    let mut edges = BTreeMap::new();
    for (machine, slices) in needed.iter().enumerate() {
        // By stream, and by the slice that several shards may each have a share of.
        let mut rates: BTreeMap<SliceId, BTreeMap<SliceId, f64>> = BTreeMap::new();
        for &id in slices {
            let slice = &flat.slices[id.0];
            *rates.entry(flat.stream_of(id)).or_default().entry(slice.shard_of.unwrap_or(id)).or_default() +=
                slice.rate;
        }
        let filters = filters(machine);
        for (stream, parts) in rates {
            let rate: f64 = parts.into_iter().map(|(part, rate)| rate.min(flat.slices[part.0].rate)).sum();
            let edge = Edge {
                stream: analysis.streams.list[stream.0].name().to_owned(),
                machine: flat.machines[machine].name.clone(),
                rate: rate.min(flat.slices[stream.0].rate),
                filter: filters
                    .get(&StreamId(stream.0))
                    .filter(|filter| !filter.is_everything())
                    .map(Filter::to_string),
            };
            edges.insert((stream, machine), edge);
        }
    }
    edges.into_values().collect()
}

impl Plan {
    /// A sentence for each group of shards, and one for each hot key.
    pub fn describe_shards(&self) -> Vec<String> {
        let sessions = self.machines.iter().flat_map(|machine| &machine.sessions);
        let (mut groups, mut hot) = (BTreeMap::new(), BTreeSet::new());
        for (Session { rules, .. }, shard) in sessions.filter_map(|session| Some((session, session.shard.as_ref()?))) {
            let who = match &rules[..] {
                [only] => format!("Rule {} runs", quoted(only)),
                _ => format!("{} rules run", rules.len()),
            };
            let how = if shard.is_spread() {
                "which take the events in turn".to_owned()
            } else {
                format!("by {}", shard.key_name())
            };
            groups.insert(shard.group, format!("{who} as {} shards, {how}.", shard.count));
            hot.extend(shard.hot_key.iter().map(|HotKey { value, share }| {
                format!(
                    "Hot key: {} of the events have the {} {}, and more shards cannot part those.",
                    percent(*share),
                    common_key(shard.keys.values()).map_or("key".to_owned(), |key| format!("`{key}`")),
                    quoted(value)
                )
            }));
        }
        groups.into_values().chain(hot).collect()
    }
}
