//! A hash of all that decides a session's state, and of nothing else: a session that keeps it can keep its state.
//!
//! Stored state holds these hashes, so what goes into them is frozen: it is spelt out here, and not taken from the
//! manifest's types. A new setting adds a part only where a project uses it. `tests/released` has the values to keep.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use crate::allocate::Model;
use crate::analyse::effects::Effect;
use crate::analyse::filter::tree::{Detail, Node};
use crate::analyse::streams::Stream;
use crate::analyse::{Analysis, RuleBase, RuleId};
use crate::drl;
use crate::project::Project;
use crate::project::data::{StreamKind, StreamSpec};
use crate::project::driver::Moment;
use crate::project::zone::Zone;

/// The routes may come to be more or less exact than this, which changes no session's matches.
const FILTER_DETAIL: Detail = Detail { copies: 64, ranges: 1024 };

#[derive(Clone, Default)]
pub struct Digest(Box<Xxh3>);

impl Digest {
    pub fn add(&mut self, value: &impl Serialize) {
        self.add_part(&serde_json::to_vec(value).expect("the planner's own types have text keys only"));
    }

    /// Comments and layout do not count.
    pub fn add_code(&mut self, text: &str) {
        drl::words(text).for_each(|word| self.add_part(word.as_bytes()));
    }

    fn add_part(&mut self, bytes: &[u8]) {
        self.0.update(&(bytes.len() as u64).to_le_bytes());
        self.0.update(bytes);
    }

    pub fn hex(&self) -> String {
        format!("{:032x}", self.0.digest128())
    }
}

/// What the planner reads in jars stays out of the hashes, since it changes no session's state. Without it a project may
/// not be planned at all, and then no state can have been stored of it.
pub fn without_jars(project: &Project, analysis: &Analysis) -> Option<Analysis> {
    let blind = Analysis::of(&(!project.jar_files.is_empty()).then(|| project.without_jar_files())?);
    let classes = |of: &Analysis| {
        Vec::from_iter(of.streams.list.iter().map(|own| (own.name().to_owned(), own.class_name.clone())))
    };
    let is_alike = blind.rules.iter().map(|rule| &rule.streams).eq(analysis.rules.iter().map(|rule| &rule.streams));
    (is_alike && !blind.has_errors() && classes(&blind) == classes(analysis)).then_some(blind)
}

/// For a session with these rules, which are of one base.
pub fn add_settings(digest: &mut Digest, analysis: &Analysis, rules: &[RuleId], model: Model, has_hooks: bool) {
    let (base, own) = (analysis.base_of(rules[0]), || rules.iter().map(|rule| &analysis.rules[rule.0]));
    digest.add(&BasePart::of(base));
    if base.settings.per_key {
        let keys = base.session_keys.iter().map(|(id, key)| (base.streams.list[id.0].name(), key));
        digest.add(&("per_key", BTreeMap::from_iter(keys)));
    }
    digest.add(&own().map(|rule| &rule.name).collect::<Vec<_>>());
    let mut streams: Vec<_> = analysis.filters(rules.iter().copied()).into_iter().collect();
    streams.sort_by_key(|(id, _)| analysis.streams.list[id.0].name());
    for (id, filter) in streams {
        digest.add(&StreamPart::of(&analysis.streams.list[id.0]));
        let StreamSpec { deserializer, headers, .. } = &analysis.streams.list[id.0].spec;
        if deserializer.is_some() || !headers.is_empty() {
            digest.add(&(deserializer.as_ref().map(|own| &own.class.text), headers));
        }
        let is_cut = model == Model::Engine && !filter.is_everything();
        digest.add(&is_cut.then(|| FilterPart::of(Node::of(&[filter], FILTER_DETAIL))));
    }
    let effects = own().flat_map(|rule| rule.effects.all.keys());
    let named = effects.filter_map(|effect| if let Effect::Mention(name) = effect { Some(name) } else { None });
    for (name, global) in
        named.collect::<BTreeSet<_>>().into_iter().filter_map(|name| base.globals.by_name.get_key_value(name))
    {
        digest.add(&(name, &global.spec.value));
    }
    for hook in base.driver.hooks.iter().filter(|_| has_hooks) {
        let at = match hook.at {
            Moment::Start => "start",
            Moment::Fired => "fired",
            Moment::Tick => "tick",
        };
        digest.add(&(&hook.class, at, hook.every));
    }
}

pub fn add_zone(digest: &mut Digest, zone: Option<&Zone>) {
    if let Some(zone) = zone.filter(|zone| !zone.is_utc()) {
        digest.add(&("zone", zone.name));
    }
}

#[derive(Serialize)]
struct BasePart<'a> {
    per_event: bool,
    cloud: bool,
    equality: bool,
    focus: Vec<&'a str>,
    outputs: Vec<&'a str>,
}

impl<'a> BasePart<'a> {
    fn of(RuleBase { settings, driver, types, .. }: &'a RuleBase) -> Self {
        Self {
            per_event: settings.per_event,
            cloud: settings.cloud,
            equality: settings.equality,
            focus: settings.focus.iter().map(|group| group.text.as_str()).collect(),
            outputs: driver.outputs.iter().map(|&class| types[class].name.as_str()).collect(),
        }
    }
}

#[derive(Serialize)]
struct StreamPart<'a> {
    name: &'a str,
    r#type: &'a str,
    entry_point: Option<&'a str>,
    kind: &'a str,
    time: Option<&'a str>,
    key: Vec<&'a str>,
    column: Option<&'a str>,
    retain: Option<i64>,
    live: bool,
    decoder: Option<&'a str>,
}

impl<'a> StreamPart<'a> {
    fn of(stream: &'a Stream) -> Self {
        Self {
            name: stream.name(),
            r#type: &stream.class_name,
            entry_point: stream.facts.entry.name(),
            kind: match stream.spec.kind {
                StreamKind::Events => "events",
                StreamKind::Latest => "latest",
                StreamKind::Reference => "reference",
            },
            time: stream.time.as_deref(),
            key: stream.spec.key.iter().map(|key| key.text.as_str()).collect(),
            column: stream.spec.column.as_deref(),
            retain: stream.spec.retain,
            live: stream.spec.is_live,
            decoder: stream.decoder.as_deref(),
        }
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum FilterPart {
    Leaf { to: Vec<usize> },
    Texts { field: String, to: Vec<usize>, listed: BTreeMap<String, Self>, other: Box<Self> },
    Numbers { field: String, to: Vec<usize>, cuts: Vec<f64>, parts: Vec<Self> },
}

impl FilterPart {
    fn of(node: Node) -> Self {
        match node {
            Node::Leaf { to } => Self::Leaf { to },
            Node::Texts { field, to, listed, other } => {
                let listed = listed.into_iter().map(|(text, node)| (text, Self::of(node))).collect();
                Self::Texts { field, to, listed, other: Box::new(Self::of(*other)) }
            }
            Node::Numbers { field, to, cuts, parts } => {
                Self::Numbers { field, to, cuts, parts: parts.into_iter().map(Self::of).collect() }
            }
        }
    }
}
