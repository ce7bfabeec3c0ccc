//! Keys: whether a handler may run as several shards, each for a range of keys, and if not, what forbids it.

mod inserts;
mod insisting;
mod joins;
mod obstacles;
mod per_event;
mod solve;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use super::base::Base;
use super::facts::{Facts, ReadIndex};
use super::streams::StreamId;
use super::types::TypeId;
use super::{Analysis, Handler, HandlerId, Rule, RuleBase, RuleId, fields};
use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::project::data::StreamKind;
use crate::source::{Sources, Span};

/// A field with fewer values than this is not taken for a key unless rules join on it or `data.json` names it.
const FEWEST_VALUES: f64 = 16.0;

/// The field that holds the key, for the facts of exactly each class.
type Assignment = BTreeMap<Facts, String>;

#[derive(Clone, Debug, Default)]
pub struct Keys {
    /// By handler.
    pub verdicts: Vec<Result<Keyed, Obstacle>>,
    pub families: Vec<Family>,
}

#[derive(Clone, Debug)]
pub struct Keyed {
    /// An index into [`Keys::families`].
    pub family: usize,
    /// The key of each inserted type that the handler's rules join on it.
    pub derived: Assignment,
    pub is_insisted: bool,
}

/// The keys of handlers that agree on them, and so may share their shards' sessions.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Family {
    /// `None` for a stream that every shard gets whole.
    pub fields: BTreeMap<StreamId, Option<String>>,
    /// The streams that are not in `fields` are dealt out to the shards in turn.
    pub is_spread: bool,
}

#[derive(Clone, Debug)]
pub struct Obstacle {
    pub rule: RuleId,
    pub span: Span,
    /// To follow the rule's name in a sentence.
    pub deed: String,
}

impl Obstacle {
    pub fn reason(&self, rules: &[Rule], sources: &Sources) -> String {
        format!("\"{}\" {} ({})", rules[self.rule.0].name, self.deed, sources.place(self.span))
    }
}

/// The distinct fields, as in `car or vehicle`. Shards without any share out by `event`.
pub fn key_name<'a>(fields: impl Iterator<Item = &'a String>) -> String {
    let names: BTreeSet<&str> = fields.map(String::as_str).collect();
    if names.is_empty() { "event".to_owned() } else { names.into_iter().collect::<Vec<_>>().join(" or ") }
}

impl Family {
    pub fn name(&self) -> String {
        key_name(self.fields.values().flatten())
    }

    fn agrees(&self, other: &Self) -> bool {
        other.fields.iter().all(|(stream, field)| self.fields.get(stream).is_none_or(|own| own == field))
    }
}

struct Context<'a> {
    analysis: &'a RuleBase,
    base: &'a Base<'a>,
    index: &'a ReadIndex,
    sources: &'a Sources,
    fed_by: BTreeMap<Facts, Vec<StreamId>>,
}

pub(super) fn assign(
    analysis: &mut RuleBase,
    project: &Project,
    base: &Base,
    index: &ReadIndex,
    out: &mut Vec<Diagnostic>,
) {
    let fed_by = analysis.streams.by_read(&analysis.types, index);
    let context = Context { analysis, base, index, sources: &project.sources, fed_by };
    let (specs, is_fresh) = (&project.cluster.handlers, analysis.settings.per_event);
    let mut found = Vec::new();
    for (handler, obstacle) in analysis.handlers.iter().zip(obstacles::find(&context, specs)) {
        found.push(match insisting::keys(&context, handler, specs, out) {
            Some(given) => Ok((insisting::check(&context, handler, given, obstacle, out), true)),
            None if is_fresh => obstacle.map_or(Ok((Assignment::new(), false)), Err),
            None => obstacle
                .map_or_else(|| solve::joins(&context, handler, Assignment::new()), Err)
                .map(|keys| (keys, false)),
        });
    }
    let usual = context.usual_keys(found.iter().flatten().map(|(keys, _)| keys));
    let (mut keys, mut open) = (Keys::default(), Vec::new());
    for (handler, found) in analysis.handlers.iter().zip(found) {
        let verdict = found.and_then(|(mut assigned, is_insisted)| {
            let own = match is_fresh && !is_insisted {
                true => per_event::family(analysis)?,
                false => context.family(handler, &assigned, (!is_insisted).then_some(&usual))?,
            };
            let shared =
                open.iter().copied().find(|&family: &usize| !is_insisted && keys.families[family].agrees(&own));
            let family = shared.unwrap_or(keys.families.len());
            if shared.is_none() {
                keys.families.push(Family { is_spread: own.is_spread, ..Family::default() });
                open.extend((!is_insisted).then_some(family));
            }
            keys.families[family].fields.extend(own.fields);
            let inserted: BTreeSet<&Facts> = context.inserted(handler).collect();
            assigned.retain(|facts, _| inserted.contains(facts));
            Ok(Keyed { family, derived: assigned, is_insisted })
        });
        keys.verdicts.push(verdict);
    }
    analysis.keys = keys;
}

impl Analysis {
    pub fn keyed(&self, handler: HandlerId) -> Option<&Keyed> {
        self.keys.verdicts[handler.0].as_ref().ok()
    }
}

impl Context<'_> {
    fn inserted(&self, handler: &Handler) -> impl Iterator<Item = &Facts> {
        handler.rules.iter().flat_map(|rule| self.analysis.rules[rule.0].effects.inserted())
    }

    /// Each stream of the handler, with the first rule that reads it.
    fn streams(&self, handler: &Handler) -> BTreeMap<StreamId, RuleId> {
        let rules = handler.rules.iter().rev();
        rules.flat_map(|&rule| self.analysis.rules[rule.0].streams.iter().map(move |&stream| (stream, rule))).collect()
    }

    fn key_kind(&self, class: TypeId, field: &str) -> Option<fields::Kind> {
        fields::plain(&self.analysis.types, class, field).filter(|kind| kind.can_be_key())
    }

    /// By stream, the key for rules that join it to nothing: the one in `data.json`, or else the one that most
    /// handlers join it on, or else the field with most values.
    fn usual_keys<'k>(&self, joined: impl Iterator<Item = &'k Assignment>) -> Vec<Option<String>> {
        let mut votes: BTreeMap<&Facts, BTreeMap<&String, usize>> = BTreeMap::new();
        for (facts, field) in joined.flatten() {
            *votes.entry(facts).or_default().entry(field).or_default() += 1;
        }
        let types = &self.analysis.types;
        let usual = self.analysis.streams.list.iter().map(|stream| {
            let given = stream.spec.key.iter().map(|key| &key.text);
            let voted = votes.get(&stream.facts).and_then(|votes| Some(*votes.iter().max_by_key(|vote| vote.1)?.0));
            let all = types.ancestors(stream.facts.class).into_iter().flat_map(|class| types[class].fields.keys());
            let counted = all.filter_map(|field| Some((field, stream.spec.shares.distinct(field)?)));
            let varied = counted
                .filter(|&(field, count)| count >= FEWEST_VALUES && self.key_kind(stream.facts.class, field).is_some());
            let varied = varied.max_by(|a, b| a.1.total_cmp(&b.1)).map(|(field, _)| field);
            let others = [voted, varied].into_iter().flatten().filter(|_| stream.spec.kind == StreamKind::Events);
            given.chain(others).find(|field| self.key_kind(stream.facts.class, field).is_some()).cloned()
        });
        usual.collect()
    }

    /// Without `usual` keys, a stream that has none goes to every shard.
    fn family(
        &self,
        handler: &Handler,
        assigned: &Assignment,
        usual: Option<&Vec<Option<String>>>,
    ) -> Result<Family, Obstacle> {
        let mut family = Family::default();
        for (id, rule) in self.streams(handler) {
            let stream = &self.analysis.streams.list[id.0];
            let is_copied = stream.spec.kind == StreamKind::Reference;
            let field = assigned.get(&stream.facts).or(usual.and_then(|usual| usual[id.0].as_ref()));
            if field.is_none() && !is_copied && usual.is_some() {
                let deed = format!(
                    "reads `{}`, for which data.json names no `key` that is text or a whole number",
                    stream.name()
                );
                return Err(Obstacle { rule, span: self.analysis.rules[rule.0].span, deed });
            }
            family.fields.insert(id, field.filter(|_| !is_copied).cloned());
        }
        if family.fields.values().all(Option::is_none) {
            let rule = handler.rules[0];
            return Err(Obstacle { rule, span: self.analysis.rules[rule.0].span, deed: "reads no events".to_owned() });
        }
        Ok(family)
    }
}

/// Tells where the fields of inserted facts come from.
pub(super) struct Inserts<'a>(Context<'a>);

impl<'a> Inserts<'a> {
    pub fn new(analysis: &'a RuleBase, base: &'a Base<'a>, index: &'a ReadIndex, sources: &'a Sources) -> Self {
        Self(Context { analysis, base, index, sources, fed_by: BTreeMap::new() })
    }

    /// Whether the insert at `site` is sure to copy into `field` a matched fact's field that `accepts`.
    pub fn copies(
        &self,
        rule: RuleId,
        site: (Span, TypeId),
        field: &str,
        accepts: impl Fn(&Facts, &str) -> bool,
    ) -> bool {
        let walk = joins::Walk::new(&self.0, rule);
        let copies = |branch: joins::Branch| {
            let slot = inserts::copies(&self.0, &walk, rule, site, branch.variables)?.remove(field)?;
            Some(accepts(walk.facts(&slot)?, &slot.1))
        };
        walk.branches().is_ok_and(|branches| branches.into_iter().all(|branch| copies(branch) == Some(true)))
    }
}
