//! How fast facts reach each pattern, from streams and from rules, and how long they stay.

use std::collections::{BTreeMap, BTreeSet};

use crate::analyse::bases::RuleBase;
use crate::analyse::keys::fields_of;
use crate::analyse::rules::{Lifetime, Need, RuleId};
use crate::analyse::streams::{Stream, StreamId};
use crate::analyse::types::Facts;
use crate::drl::syntax::{Pattern, RuleBody};
use crate::project::Project;
use crate::project::data::StreamKind;
use crate::project::shares::Shares;
use crate::project::stats::Stats;
use crate::source::{Sources, Span};

/// The facts in a reference stream, and the keys of a `latest` stream, unless `shares` lists them.
const UNKNOWN_COUNT: f64 = 100.0;
/// A product of the numbers of values of several fields must stay finite.
const MOST_KEYS: f64 = 1e12;
/// Events that never expire have no steady state. Joins over them are priced as they stand after this many seconds.
const HORIZON: f64 = 60.0;

static NO_SHARES: Shares = Shares::new();

#[derive(Clone, Copy, Debug)]
pub struct Supply {
    pub rate: f64,
    pub stay: Stay,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stay {
    /// So many facts, however fast they come.
    Count(f64),
    Seconds(f64),
    Forever,
}

impl Supply {
    /// The facts alive at a time; of events, those that came within the `needed` seconds.
    pub fn stock(self, needed: Option<f64>) -> f64 {
        match self.stay {
            Stay::Count(count) => count,
            Stay::Seconds(seconds) => self.rate * needed.map_or(seconds, |needed| needed.min(seconds)),
            Stay::Forever => self.rate * needed.unwrap_or(HORIZON),
        }
    }

    /// The facts that have a bound on their number.
    pub fn bounded_stock(self) -> f64 {
        if self.stay == Stay::Forever { 0.0 } else { self.stock(None) }
    }

    pub fn is_unbounded(self) -> bool {
        self.stay == Stay::Forever && self.rate > 0.0
    }
}

pub struct Supplies<'a> {
    pub base: &'a RuleBase,
    pub sources: &'a Sources,
    pub stats: &'a Stats,
    /// By rule.
    pub bodies: Vec<&'a RuleBody>,
    streams: Vec<Supply>,
    /// The reads that can match something that a rule deletes.
    deleted: BTreeSet<Facts>,
    needs: BTreeMap<(RuleId, Span), i64>,
    /// What the rules of the handler at hand insert, by the reads that it matches.
    derived: BTreeMap<Facts, Vec<Supply>>,
    /// An inserted fact's field is taken to have as many values as the streams' fields of its name.
    derived_shares: Shares,
}

impl<'a> Supplies<'a> {
    pub fn new(base: &'a RuleBase, project: &'a Project, stats: &'a Stats) -> Self {
        let reach = |need: &Need| Some(((need.rule, need.span), need.length.or(need.is_last.then_some(0))?));
        let needs = base.lifetimes.needs.iter().filter_map(reach).collect();
        let (streams, deleted, derived) = (Vec::new(), base.deleted(), BTreeMap::new());
        let bodies = base.settings.rule_files(project).flat_map(|file| &file.rules).map(|rule| &rule.body).collect();
        let (sources, derived_shares) = (&project.sources, Shares::new());
        let mut supplies = Self { base, sources, stats, bodies, streams, deleted, needs, derived, derived_shares };
        for (id, stream) in base.streams.list.iter().enumerate() {
            let rate = stats.rates.get(stream.name()).copied().unwrap_or(stream.rate);
            supplies.streams.push(Supply { rate, stay: supplies.stay_of(stream) });
            for (field, &count) in &supplies.shares_of(StreamId(id)).distinct {
                let most = supplies.derived_shares.distinct.entry(field.clone()).or_default();
                *most = most.max(count);
            }
        }
        supplies
    }

    pub fn of_stream(&self, stream: StreamId) -> Supply {
        self.streams[stream.0]
    }

    /// What a run measured comes before what `data.json` says.
    pub fn shares_of(&self, stream: StreamId) -> &'a Shares {
        let stream = &self.base.streams.list[stream.0];
        self.stats.shares.get(stream.name()).unwrap_or(&stream.spec.shares)
    }

    /// How many values the key of the base's sessions has, if it has one for each key.
    pub fn session_keys(&self) -> Option<f64> {
        let count = |(&id, key): (&StreamId, &String)| {
            fields_of(key).map(|field| self.shares_of(id).distinct(field)).product::<Option<f64>>()
        };
        let most = self.base.session_keys.iter().filter_map(count).reduce(f64::max);
        self.base.settings.per_key.then(|| most.unwrap_or(UNKNOWN_COUNT).min(MOST_KEYS))
    }

    /// The same, if the pattern matches only the facts of its session's key.
    pub fn keys_of_pattern(&self, rule: RuleId, pattern: &Pattern) -> Option<f64> {
        let reads = self.base.rules[rule.0].reads_at(pattern.class.span);
        let mut streams = reads.filter_map(|read| self.base.fed_by.get(&read.facts)).flatten();
        self.session_keys().filter(|_| streams.all(|id| self.base.session_keys.contains_key(id)))
    }

    /// Empty if the pattern does not read the session.
    pub fn of_pattern(&self, rule: RuleId, pattern: &Pattern) -> Vec<(Supply, &Shares)> {
        let mut feeds = Vec::new();
        for read in self.base.rules[rule.0].reads_at(pattern.class.span) {
            let streams = self.base.fed_by.get(&read.facts).into_iter().flatten();
            feeds.extend(streams.map(|id| (self.streams[id.0], self.shares_of(*id))));
            let derived = self.derived.get(&read.facts).into_iter().flatten();
            feeds.extend(derived.map(|&supply| (supply, self.shares_of_derived(supply))));
            if feeds.is_empty() {
                feeds.push((Supply { rate: 0.0, stay: Stay::Count(0.0) }, &NO_SHARES));
            }
        }
        feeds
    }

    /// Of a fact whose number is only assumed, a join must still find its one partner.
    fn shares_of_derived(&self, supply: Supply) -> &Shares {
        if matches!(supply.stay, Stay::Count(_)) { &NO_SHARES } else { &self.derived_shares }
    }

    /// How long the pattern's windows and temporal operators can reach back.
    pub fn seconds_needed(&self, rule: RuleId, pattern: &Pattern) -> Option<f64> {
        self.needs.get(&(rule, pattern.class.span)).map(|&ms| ms as f64 / 1000.0)
    }

    /// Says how many facts a second the rules of one handler insert, and returns how they stay.
    pub fn derive(&mut self, inserted: &BTreeMap<&Facts, f64>) -> Vec<Supply> {
        self.derived.clear();
        let derive = |(&facts, &rate): (&&Facts, &f64)| {
            // A plain fact is most often a state that its rule guards with `not`, so it is not taken to pile up.
            let stay = if self.base.types.is_event(facts.class) { self.stay(facts) } else { Stay::Count(1.0) };
            for read in self.base.index.matching(&self.base.types, facts) {
                self.derived.entry(read).or_default().push(Supply { rate, stay });
            }
            Supply { rate, stay }
        };
        inserted.iter().map(derive).collect()
    }

    fn stay_of(&self, stream: &Stream) -> Stay {
        let keys: Option<f64> = stream.spec.key.iter().map(|key| stream.spec.shares.distinct(&key.text)).product();
        match (stream.spec.kind, keys) {
            (StreamKind::Events, _) => {
                match (self.longest_stay(stream), stream.spec.retain.map(|ms| ms as f64 / 1000.0)) {
                    (Stay::Forever, Some(retained)) => Stay::Seconds(retained),
                    (Stay::Seconds(seconds), Some(retained)) => Stay::Seconds(seconds.min(retained)),
                    (stay, _) => stay,
                }
            }
            (StreamKind::Reference, _) if stream.spec.key.is_empty() => Stay::Count(UNKNOWN_COUNT),
            (_, count) => Stay::Count(count.unwrap_or(UNKNOWN_COUNT).min(MOST_KEYS)),
        }
    }

    /// Among the classes that its records can become, and that a rule reads.
    fn longest_stay(&self, stream: &Stream) -> Stay {
        let (types, length) = (&self.base.types, |stay: &Stay| Supply { rate: 1.0, stay: *stay }.stock(Some(f64::MAX)));
        let read =
            stream.built(types).into_iter().filter(|facts| !self.base.index.matching_exactly(types, facts).is_empty());
        let longest = read.map(|facts| self.stay(&facts)).max_by(|a, b| length(a).total_cmp(&length(b)));
        longest.unwrap_or_else(|| self.stay(&stream.facts))
    }

    fn stay(&self, facts: &Facts) -> Stay {
        let types = &self.base.types;
        match self.base.lifetimes.of(facts, types) {
            _ if self.base.settings.per_event => Stay::Count(0.0),
            Lifetime::Bounded(ms) => Stay::Seconds(ms as f64 / 1000.0),
            // Rules that clean up are trusted to keep up.
            Lifetime::Forever(_) if !self.base.index.matching_exactly(types, facts).is_disjoint(&self.deleted) => {
                Stay::Count(1.0)
            }
            Lifetime::Forever(_) => Stay::Forever,
        }
    }
}
