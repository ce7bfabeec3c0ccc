//! The ties that follow from how a base is driven, and the streams that its handlers then need whole.

use std::collections::{BTreeMap, BTreeSet};

use super::focus;
use super::graph::{Party, TieKind, Ties};
use crate::analyse::bases::RuleBase;
use crate::analyse::effects::Effect;
use crate::analyse::rules::{Rule, RuleId, numbered};
use crate::analyse::streams::StreamId;
use crate::analyse::types::{Provenance, TypeId, Types};
use crate::project::driver::Moment;
use crate::source::Span;

/// Gives the streams that some rules must get whole, whether or not they read them.
pub fn tie(ties: &mut Ties, base: &RuleBase) -> Vec<(RuleId, Vec<StreamId>)> {
    if base.rules.is_empty() {
        return Vec::new();
    }
    let (all, mut widened) = (|| base.streams.given_ids(), Vec::new());
    let waiting = focus::waits_for_rounds(base, ties);
    let mut join = |kind, parties: Vec<Party>, streams| {
        widened.extend(parties.first().map(|party| (party.rule, streams)));
        ties.link_all(kind, parties);
    };
    if !base.driver.hooks.is_empty() {
        let (parties, streams) = around_hooks(base);
        let is_after_events = base.driver.hooks.iter().any(|hook| hook.at == Moment::Fired);
        join(TieKind::Hook, parties, if is_after_events { all() } else { streams });
    }
    // Any event opens a session, in which a rule may fire at once.
    if !base.settings.has_one_session() {
        widened.extend((0..base.rules.len()).map(|rule| (RuleId(rule), all())));
        return widened;
    }
    for &output in &base.driver.outputs {
        let family = Family::of(&base.types, output);
        let inserters = family.users(base, false, "which is reported once however many equal ones there are");
        let is_logical = |party: &Party| base.rules[party.rule.0].inserts_logically();
        if base.settings.equality || inserters.iter().any(is_logical) {
            join(TieKind::Equality, inserters, family.streams(base));
        }
    }
    for family in comparable(base) {
        let users = family.users(base, true, "which may equal a fact of another class");
        join(TieKind::Equality, users, family.streams(base));
    }
    if let Some(party) = waiting {
        widened.push((party.rule, all()));
        let (actor, others) = (ties.add_group(vec![party]), ties.add_everyone(&base.rules, "can cause such a round"));
        ties.link(TieKind::AgendaGroup, actor, others);
    }
    widened
}

/// Never empty. A base's hooks all run in one session, since they may share more than they declare.
fn around_hooks(base: &RuleBase) -> (Vec<Party>, Vec<StreamId>) {
    let (mut parties, mut streams) = (Vec::new(), Vec::new());
    for hook in &base.driver.hooks {
        let why = format!("which the hook `{}` uses", hook.class);
        for family in hook.writes.iter().chain(&hook.reads).map(|&class| Family::of(&base.types, class)) {
            parties.extend(family.users(base, true, &why));
            streams.extend(family.streams(base));
        }
        let states = base.globals.by_name.iter().filter(|(_, state)| !state.spec.read_only);
        for (name, state) in states.filter(|(name, state)| hook.may_use(name, state.class.is_some())) {
            let deed = format!("uses `{name}`, which the hook `{}` may use too", hook.class);
            parties.extend(state.users.iter().map(|&(rule, span)| Party { rule, span, deed: deed.clone() }));
        }
        for (id, rule) in numbered(&base.rules).filter(|_| hook.mentions("setFocus")) {
            let deed = format!("depends on the focus, which the hook `{}` may move", hook.class);
            let attribute = rule.group().or(rule.attribute("lock-on-active"));
            parties.extend(attribute.map(|attribute| Party { rule: id, span: attribute.span, deed }));
        }
    }
    if parties.is_empty() {
        let hook = &base.driver.hooks[0];
        parties.push(Party::new(RuleId(0), hook.span, format!("runs beside the hook `{}`", hook.class)));
    }
    (parties, streams)
}

/// Under equality, the hierarchies in which an `equals` may take facts of two classes for one.
fn comparable(base: &RuleBase) -> Vec<Family<'_>> {
    let types = &base.types;
    let built = base.streams.given().flat_map(|(_, stream)| types.built(stream.facts.class));
    let supplied: BTreeSet<TypeId> =
        built.chain(base.inserted().map(|facts| facts.class)).filter(|_| base.settings.equality).collect();
    let may_compare = |&class: &TypeId| match types[class].provenance {
        Provenance::Source => {
            types[class].uses_lombok || types[class].methods.iter().any(|own| own.name.text == "equals")
        }
        provenance => provenance == Provenance::Unseen,
    };
    let mut heirs: BTreeMap<TypeId, usize> = BTreeMap::new();
    for class in supplied.into_iter().flat_map(|class| types.ancestors(class)).filter(may_compare) {
        *heirs.entry(class).or_default() += 1;
    }
    heirs.into_iter().filter(|&(_, count)| count > 1).map(|(class, _)| Family::of(types, class)).collect()
}

/// The instances of a class and its subclasses, at any entry point.
struct Family<'a> {
    types: &'a Types,
    root: TypeId,
    members: BTreeSet<TypeId>,
    /// The classes as which one of them can be matched or inserted.
    related: BTreeSet<TypeId>,
}

impl<'a> Family<'a> {
    fn of(types: &'a Types, root: TypeId) -> Self {
        let members = types.descendants(root);
        let related = members.iter().flat_map(|&class| types.ancestors(class)).collect();
        Self { types, root, members: members.into_iter().collect(), related }
    }

    /// The JDK's own hierarchy is not known here, so any class may be an `Object` or a `Map`.
    fn is_open(&self, class: TypeId) -> bool {
        self.types[class].is_jdk() && !self.types.is_value(class)
    }

    fn meets(&self, class: TypeId, is_exact: bool) -> bool {
        let is_below = self.is_open(self.root) || self.members.contains(&class);
        is_below || (!is_exact && (self.is_open(class) || self.related.contains(&class)))
    }

    fn streams(&self, base: &RuleBase) -> Vec<StreamId> {
        let brings = |class| self.types.built(class).into_iter().any(|class| self.meets(class, true));
        base.streams.given().filter(|(_, stream)| brings(stream.facts.class)).map(|(id, _)| id).collect()
    }

    /// The rules that insert them and, `with_readers`, those that read or change them.
    fn users(&self, base: &RuleBase, with_readers: bool, why: &str) -> Vec<Party> {
        let party = |(id, rule): (RuleId, &Rule)| {
            let write = rule.effects.all.iter().find_map(|(effect, &span)| match effect {
                Effect::Insert { facts, is_exact } if self.meets(facts.class, *is_exact) => {
                    Some(("inserts", facts, span))
                }
                Effect::Change { facts, .. } if with_readers && self.meets(facts.class, false) => {
                    Some(("uses", facts, span))
                }
                _ => None,
            });
            let read = rule.reads.iter().find(|read| with_readers && self.meets(read.facts.class, false));
            let (verb, facts, span): (_, _, Span) = write.or(read.map(|read| ("reads", &read.facts, read.span)))?;
            Some(Party { rule: id, span, deed: format!("{verb} {}, {why}", facts.describe(self.types)) })
        };
        numbered(&base.rules).filter_map(party).collect()
    }
}
