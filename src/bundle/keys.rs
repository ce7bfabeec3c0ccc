//! What the manifest says of a base's keys, which holds in one engine as under any plan.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use crate::analyse::keys::Order;
use crate::analyse::types::{Entry, Facts};
use crate::analyse::{Analysis, HandlerId};

#[derive(Serialize)]
pub struct BaseKeys<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    per_key: Option<PerKey<'a>>,
    /// The handlers whose results depend on the order of their matches.
    ordered: Vec<&'a str>,
    /// The keys of those that stay within a key.
    turns: Vec<KeyField<'a>>,
    /// The tests by which rules never match what another handler writes. The runtime checks that.
    constants: Vec<ConstantTest<'a>>,
}

#[derive(Serialize)]
struct PerKey<'a> {
    /// By stream.
    keys: BTreeMap<&'a str, &'a str>,
    changes_shared: bool,
}

/// Where a handler's facts of a class have their key.
#[derive(Serialize)]
pub struct KeyField<'a> {
    handler: &'a str,
    r#type: &'a str,
    entry_point: Option<&'a str>,
    /// Absent if each fact is a key of its own.
    field: Option<&'a str>,
}

#[derive(Serialize)]
struct ConstantTest<'a> {
    rule: &'a str,
    r#type: &'a str,
    entry_point: Option<&'a str>,
    field: &'a str,
    values: &'a BTreeSet<String>,
}

/// Absent for any.
fn entry_point(facts: &Facts) -> Option<&str> {
    (facts.entry != Entry::Any).then(|| facts.entry.name().unwrap_or("DEFAULT"))
}

impl<'a> KeyField<'a> {
    pub fn of(analysis: &'a Analysis, handler: HandlerId, facts: &'a Facts, field: Option<&'a str>) -> Self {
        let handler = &analysis.handlers[handler.0];
        let r#type = &analysis.base_of(handler.rules[0]).types[facts.class].name;
        Self { handler: &handler.name, r#type, entry_point: entry_point(facts), field }
    }
}

impl<'a> BaseKeys<'a> {
    /// For the base with this index.
    pub fn of(analysis: &'a Analysis, index: usize) -> Self {
        let (base, mut ordered, mut turns) = (&analysis.bases[index], Vec::new(), Vec::new());
        let handlers: BTreeSet<HandlerId> =
            analysis.rules.iter().filter(|rule| rule.base == index).map(|rule| rule.handler).collect();
        for id in handlers {
            let order = &analysis.keys.orders[id.0];
            ordered.extend((!matches!(order, Order::Free)).then_some(&*analysis.handlers[id.0].name));
            if let Order::ByKey(keys) = order {
                turns.extend(keys.iter().map(|(facts, key)| KeyField::of(analysis, id, facts, key.as_deref())));
            }
        }
        let per_key = base.settings.per_key.then(|| PerKey {
            keys: base.session_keys.iter().map(|(id, key)| (base.streams.list[id.0].name(), &**key)).collect(),
            changes_shared: base.changes_shared_facts(),
        });
        let constants = base.constants.iter().map(|test| ConstantTest {
            rule: &base.rules[test.rule.0].name,
            r#type: &base.types[test.facts.class].name,
            entry_point: entry_point(&test.facts),
            field: &test.field,
            values: &test.values,
        });
        Self { per_key, ordered, turns, constants: constants.collect() }
    }
}
