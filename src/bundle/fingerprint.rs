//! A hash of all that decides a session's state, and of nothing else: a session that keeps it can keep its state.

use std::collections::BTreeSet;

use serde::Serialize;
use xxhash_rust::xxh3::Xxh3;

use super::sessions::Driving;
use super::{manifest, routes};
use crate::allocate::Model;
use crate::analyse::effects::Effect;
use crate::analyse::filter::tree::Node;
use crate::analyse::{Analysis, RuleId};
use crate::drl;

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

/// For a session with these rules, which are of one base.
pub fn add_settings(digest: &mut Digest, analysis: &Analysis, rules: &[RuleId], model: Model, has_hooks: bool) {
    let (base, own) = (analysis.base_of(rules[0]), || rules.iter().map(|rule| &analysis.rules[rule.0]));
    digest.add(&Driving::of(base));
    digest.add(&own().map(|rule| &rule.name).collect::<Vec<_>>());
    let mut streams: Vec<_> = analysis.filters(rules.iter().copied()).into_iter().collect();
    streams.sort_by_key(|(id, _)| analysis.streams.list[id.0].name());
    for (id, filter) in streams {
        digest.add(&manifest::Stream::of(&analysis.streams.list[id.0]));
        let is_cut = model == Model::Engine && !filter.is_everything();
        digest.add(&is_cut.then(|| Node::of(&[filter], routes::DETAIL)));
    }
    let effects = own().flat_map(|rule| rule.effects.all.keys());
    let named = effects.filter_map(|effect| if let Effect::Mention(name) = effect { Some(name) } else { None });
    for (name, global) in
        named.collect::<BTreeSet<_>>().into_iter().filter_map(|name| base.globals.by_name.get_key_value(name))
    {
        digest.add(&(name, &global.spec.value));
    }
    for hook in base.driver.hooks.iter().filter(|_| has_hooks) {
        digest.add(&(&hook.class, hook.at, hook.every));
    }
}
