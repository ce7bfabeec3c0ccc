//! Which streams reach each rule, and which of their events can matter to it.

pub mod filters;

use std::collections::BTreeSet;

use super::bases::{Draft, RuleBase};
use super::effects::Effect;

/// Gives each rule its streams and filters.
pub fn assign(Draft { project, base, items, .. }: &mut Draft) {
    let RuleBase { rules, streams, types, globals, index, fed_by, driver, unfed, .. } = base;
    let (mut inserts, mut may_insert_anything) = (BTreeSet::new(), false);
    for rule in rules.iter_mut() {
        let mut own: Vec<_> = rule.reads.iter().filter_map(|read| fed_by.get(&read.facts)).flatten().copied().collect();
        for effect in rule.effects.all.keys() {
            match effect {
                Effect::Insert { facts, is_exact } => _ = inserts.insert((facts.clone(), *is_exact)),
                // A halted agenda resumes at the next event of any stream.
                Effect::Halt => own = streams.given_ids(),
                Effect::Anything(how) if !globals.is_harmless(how) => {
                    (own, may_insert_anything) = (streams.given_ids(), true)
                }
                _ => {}
            }
        }
        rule.read_whole(own);
    }
    let reads = rules.iter().flat_map(|rule| &rule.reads).filter(|read| !fed_by.contains_key(&read.facts));
    // A misspelt type is still worth an error when some code may insert anything.
    let reads = reads.filter(|read| !may_insert_anything || !types[read.facts.class].is_attested);
    *unfed = reads.map(|read| read.facts.clone()).collect();
    for (facts, is_exact) in inserts.into_iter().chain(driver.written().map(|facts| (facts, false))) {
        index.matching_insert(types, &facts, is_exact).iter().for_each(|read| _ = unfed.remove(read));
    }
    // Under equality even an event that matches nothing can keep another out.
    if !base.settings.equality && base.settings.has_one_session() {
        filters::assign(base, items, &project.sources);
    }
}
