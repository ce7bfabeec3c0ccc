//! Why a handler's joins and inserts do not stay within a key, in words.

use std::collections::{BTreeMap, BTreeSet};

use super::joins::{Branch, Walk};
use super::solve::{Flaw, Solver};
use super::{Assignment, Obstacle};
use crate::analyse::insertions::Slot;
use crate::analyse::rules::RuleId;
use crate::analyse::streams::Stream;
use crate::analyse::types::{Facts, Read, TypeId, equality, properties};
use crate::project::data::StreamKind;
use crate::source::Span;

const JOIN: &str =
    r#"join it on the key with `==`; if your application has a session for each key, set `"session": "per_key"`"#;
const ACROSS: &str = "begin the rule with a fact of one key; a total over all keys belongs in a base of its own, fed with \
    this one's results";
const OWN_KEY: &str = "leave the key as it is: delete the fact, and let a new event bring the new key";
const COMPARE: &str = "make the key one of the fields that `equals` compares, in a `declare` with `@key`";

impl Solver<'_> {
    fn describe(&self, facts: &Facts) -> String {
        facts.describe(&self.tied.base.types)
    }

    pub fn unknown_sources<'s>(&'s self, walk: &'s Walk) -> impl Iterator<Item = Obstacle> {
        let base = &self.tied.base;
        let unfed = base.rules[walk.rule.0].reads.iter().filter(|read| base.unfed.contains(&read.facts));
        unfed.map(|read| {
            let deed = format!("reads {} from no known source", self.describe(&read.facts));
            walk.obstacle(Some(read.span), deed, "list its stream in data.json")
        })
    }

    pub fn unanchored(&self, walk: &Walk, first: Option<&Read>) -> Obstacle {
        let deed = "can fire without a fact of its own key, so every shard would fire it or count only its part";
        walk.obstacle(first.map(|read| read.span), deed, ACROSS)
    }

    pub fn unjoined(&self, walk: &Walk, branch: &Branch, read: &Read) -> Obstacle {
        let (what, pairs) = (self.describe(&read.facts), branch.pairs());
        let own = pairs.iter().filter(|(a, b)| (a.0 == read.span) != (b.0 == read.span));
        let across =
            |why: String, rewrite| walk.obstacle(Some(read.span), format!("reads {what} across keys: {why}"), rewrite);
        let flawed = own.clone().flat_map(|(a, b)| [a, b]).find_map(|slot| {
            let mut supply = self.supply.facts(walk.facts(slot)?);
            supply.find_map(|facts| self.flaw(walk, facts, &slot.1, read.span))
        });
        let explain = |(a, b): &&(Slot, Slot)| match (self.kind(walk, a), self.kind(walk, b)) {
            (None, _) | (_, None) => {
                let field = if self.kind(walk, a).is_none() { &a.1 } else { &b.1 };
                let why =
                    format!("`{field}` is no text, whole number or enum that follows from the fact's fields alone");
                across(why, "join on a plain field that holds the key")
            }
            (one, other) if one != other => {
                across(format!("`{}` and `{}` are of different types", a.1, b.1), "give both fields the same type")
            }
            _ => across(
                format!("it is joined by `{} == {}`, and that is not the key of the other joins", a.1, b.1),
                JOIN,
            ),
        };
        let mut named = own.filter(|(a, b)| !a.1.is_empty() || !b.1.is_empty());
        flawed
            .or_else(|| named.next().map(explain))
            .unwrap_or_else(|| across("no `==` joins it to the other patterns".to_owned(), JOIN))
    }

    /// For a path that could be a key, but for what rules do with the facts.
    fn flaw(&self, walk: &Walk, facts: &Facts, path: &str, at: Span) -> Option<Obstacle> {
        let what = self.describe(facts);
        Some(match self.kind_in(facts, path).err()? {
            Flaw::Kind => return None,
            Flaw::Assigned(rule, span) => {
                Obstacle::new(rule, span, format!("changes `{path}`, the key of {what}"), OWN_KEY)
            }
            Flaw::Opaque(party) => {
                let rewrite = "add the source of that code, or hand it the fields that it needs in place of the fact";
                Obstacle::new(party.rule, party.span, format!("{}, and so may change its key", party.deed), rewrite)
            }
            Flaw::NotCompared => walk.obstacle(
                Some(at),
                format!("uses {what}, whose `equals` may take facts with another `{path}` for one"),
                COMPARE,
            ),
        })
    }

    pub fn uncopied(
        &self,
        walk: &Walk,
        site: Span,
        facts: &Facts,
        copies: &BTreeMap<String, Slot>,
        equal: &BTreeSet<&Slot>,
    ) -> Obstacle {
        let sources = copies.iter().filter(|(_, slot)| equal.contains(slot)).flat_map(|(field, slot)| {
            let matched = walk.facts(slot).into_iter().flat_map(|read| self.supply.facts(read));
            matched.map(|from| (from, &slot.1)).chain([(facts, field)])
        });
        sources.into_iter().find_map(|(facts, path)| self.flaw(walk, facts, path, site)).unwrap_or_else(|| {
            let why =
                if self.supply.merged.contains(facts) { "of which equal ones are one" } else { "which rules join" };
            let deed = format!("inserts {}, {why}, without copying the key into it", self.describe(facts));
            walk.obstacle(
                Some(site),
                deed,
                "hand the key to its constructor or to a setter, as it is and outside any `if`",
            )
        })
    }

    /// For a rule that uses a store whose key is none of the `equal` slots.
    pub fn other_store(&self, walk: &Walk, equal: &BTreeSet<&Slot>) -> Option<Obstacle> {
        let (name, key, span) = walk.stores().find(|(_, key, _)| equal.iter().all(|slot| slot.1 != *key))?;
        let deed = format!("uses `{name}`, which is kept by `{key}`, in matches that have no such key");
        Some(walk.obstacle(Some(span), deed, "give the global the `key` on which the rule joins"))
    }

    pub fn other_key(&self, walk: &Walk, way: &Assignment, option: &Assignment) -> Obstacle {
        let differing =
            option.iter().find_map(|(facts, own)| Some((facts, own, way.get(facts).filter(|other| *other != own)?)));
        let (facts, own, other) = differing.expect("they do not fit");
        let deed = format!("joins {} on `{own}`, where its handler needs `{other}`", self.describe(facts));
        walk.obstacle(None, deed, "join on both fields, or move the rule to a base of its own")
    }

    /// For a stream whose facts must go to one shard, by a key that the way does not give them.
    pub fn keyless(&self, stream: &Stream, rule: RuleId, way: &Assignment) -> Obstacle {
        let walk = self.walks.iter().find(|walk| walk.rule == rule).expect("the rule is one of the handler's");
        let (Stream { spec, facts, .. }, name, base) = (stream, stream.name(), &self.tied.base);
        let read = base.rules[rule.0].reads.iter().find(|read| self.supply.facts(&read.facts).any(|own| own == facts));
        let at = read.map_or(base.rules[rule.0].span, |read| read.span);
        let mut fields =
            spec.key.iter().map(|key| key.text.clone()).chain(properties::key_paths(&base.types, facts.class));
        let (why, rewrite) = match way.get(facts) {
            _ if spec.kind == StreamKind::Reference && base.types.is_event(facts.class) => (
                "whose reference facts are events, and so cannot be shared out".to_owned(),
                r#"make it a `"latest"` stream"#,
            ),
            Some(field) if stream.replaces() => (
                format!("of which a record may replace one with another `{field}`"),
                "add that field to the stream's `key`",
            ),
            _ => match fields.find_map(|field| self.flaw(walk, facts, &field, at)) {
                Some(flaw) => return flaw,
                None => {
                    ("whose facts must each go to one shard, and have no key".to_owned(), "give the stream a `key`")
                }
            },
        };
        walk.obstacle(Some(at), format!("reads `{name}`, {why}"), rewrite)
    }

    /// Keeps the ways in which classes that inherit one `equals` have the same key.
    pub fn equal_across_classes(&self, ways: &mut Vec<Assignment>) -> Option<Obstacle> {
        let types = &self.tied.base.types;
        let mut heirs: BTreeMap<TypeId, Vec<&Facts>> = BTreeMap::new();
        for &facts in &self.supply.merged {
            equality::owners(types, facts.class).for_each(|owner| heirs.entry(owner).or_default().push(facts));
        }
        heirs.into_iter().find_map(|(owner, heirs)| {
            ways.retain(|way| heirs.iter().filter_map(|&facts| way.get(facts)).collect::<BTreeSet<_>>().len() <= 1);
            let deed =
                format!("uses subclasses of `{}` that may be equal, but have other keys", types.simple_name(owner));
            ways.is_empty().then(|| self.walks[0].obstacle(None, deed, COMPARE))
        })
    }
}
