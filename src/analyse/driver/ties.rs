//! The ties that follow from how a base is driven, and the streams that its handlers then need whole.

use std::collections::{BTreeMap, BTreeSet};

use super::focus;
use crate::analyse::effects::Effect;
use crate::analyse::streams::StreamId;
use crate::analyse::ties::{GroupId, Link, Party, Ties};
use crate::analyse::types::{Provenance, TypeId, Types};
use crate::analyse::{Rule, RuleBase, RuleId, TieKind};
use crate::project::driver::Moment;
use crate::source::Span;

/// In a fresh session any rule can fire on any event, if only by its absence.
pub fn tie_all(ties: &mut Ties, rules: &[Rule]) {
    let members = everyone(ties, rules, "is in a base with a fresh session for each event");
    ties.links.push(Link { is_order_sensitive: false, ..Link::new(TieKind::PerEvent, members, members) });
}

fn everyone(ties: &mut Ties, rules: &[Rule], deed: &str) -> GroupId {
    let party = |(index, rule): (usize, &Rule)| Party { rule: RuleId(index), span: rule.span, deed: deed.to_owned() };
    ties.add_group(rules.iter().enumerate().map(party).collect())
}

/// Gives the streams that some rules must get whole, whether or not they read them.
pub fn tie(ties: &mut Ties, analysis: &RuleBase) -> Vec<(RuleId, Vec<StreamId>)> {
    if analysis.rules.is_empty() {
        return Vec::new();
    }
    let (all, mut widened) = (|| analysis.streams.given().map(|(id, _)| id).collect(), Vec::new());
    let waiting = focus::waits_for_rounds(analysis, ties);
    let mut join = |kind, parties: Vec<Party>, streams| {
        widened.extend(parties.first().map(|party| (party.rule, streams)));
        let members = ties.add_group(parties);
        ties.links.push(Link::new(kind, members, members));
    };
    if !analysis.driver.hooks.is_empty() {
        let (parties, streams) = around_hooks(analysis);
        let is_after_events = analysis.driver.hooks.iter().any(|hook| hook.at == Moment::Fired);
        join(TieKind::Hook, parties, if is_after_events { all() } else { streams });
    }
    if analysis.settings.per_event {
        widened.extend((0..analysis.rules.len()).map(|rule| (RuleId(rule), all())));
        return widened;
    }
    for &output in &analysis.driver.outputs {
        let family = Family::of(&analysis.types, output);
        let inserters = family.users(analysis, false, "which is reported once however many equal ones there are");
        let is_logical = |party: &Party| analysis.rules[party.rule.0].effects.all.contains_key(&Effect::Justify);
        if analysis.settings.equality || inserters.iter().any(is_logical) {
            join(TieKind::Equality, inserters, family.streams(analysis));
        }
    }
    for family in comparable(analysis) {
        let users = family.users(analysis, true, "which may equal a fact of another class");
        join(TieKind::Equality, users, family.streams(analysis));
    }
    if let Some(party) = waiting {
        widened.push((party.rule, all()));
        let (actor, others) = (ties.add_group(vec![party]), everyone(ties, &analysis.rules, "can cause such a round"));
        ties.links.push(Link::new(TieKind::AgendaGroup, actor, others));
    }
    widened
}

/// Never empty. A base's hooks all run in one session, since they may share more than they declare.
fn around_hooks(analysis: &RuleBase) -> (Vec<Party>, Vec<StreamId>) {
    let (mut parties, mut streams) = (Vec::new(), Vec::new());
    for hook in &analysis.driver.hooks {
        let why = format!("which the hook `{}` uses", hook.class);
        for family in hook.writes.iter().chain(&hook.reads).map(|&class| Family::of(&analysis.types, class)) {
            parties.extend(family.users(analysis, true, &why));
            streams.extend(family.streams(analysis));
        }
        let states = analysis.globals.by_name.iter().filter(|(_, state)| !state.spec.read_only);
        for (name, state) in states.filter(|(name, state)| hook.may_use(name, state.class.is_some())) {
            let deed = format!("uses `{name}`, which the hook `{}` may use too", hook.class);
            parties.extend(state.users.iter().map(|&(rule, span)| Party { rule, span, deed: deed.clone() }));
        }
        for (index, rule) in analysis.rules.iter().enumerate().filter(|_| hook.mentions("setFocus")) {
            let deed = format!("depends on the focus, which the hook `{}` may move", hook.class);
            let attribute = rule.group().or(rule.attribute("lock-on-active"));
            parties.extend(attribute.map(|attribute| Party { rule: RuleId(index), span: attribute.span, deed }));
        }
    }
    if parties.is_empty() {
        let hook = &analysis.driver.hooks[0];
        parties.push(Party {
            rule: RuleId(0),
            span: hook.span,
            deed: format!("runs beside the hook `{}`", hook.class),
        });
    }
    (parties, streams)
}

/// Under equality, the hierarchies in which an `equals` may take facts of two classes for one.
fn comparable(analysis: &RuleBase) -> Vec<Family<'_>> {
    let types = &analysis.types;
    let inserted = analysis.rules.iter().flat_map(|rule| rule.effects.inserted());
    let built = analysis.streams.given().flat_map(|(_, stream)| types.built(stream.facts.class));
    let supplied: BTreeSet<TypeId> =
        built.chain(inserted.map(|facts| facts.class)).filter(|_| analysis.settings.equality).collect();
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
        self.types[class].provenance == Provenance::Jdk && !self.types.is_value(class)
    }

    fn meets(&self, class: TypeId, is_exact: bool) -> bool {
        let is_below = self.is_open(self.root) || self.members.contains(&class);
        is_below || (!is_exact && (self.is_open(class) || self.related.contains(&class)))
    }

    fn streams(&self, analysis: &RuleBase) -> Vec<StreamId> {
        let brings = |class| self.types.built(class).into_iter().any(|class| self.meets(class, true));
        analysis.streams.given().filter(|(_, stream)| brings(stream.facts.class)).map(|(id, _)| id).collect()
    }

    /// The rules that insert them and, `with_readers`, those that read or change them.
    fn users(&self, analysis: &RuleBase, with_readers: bool, why: &str) -> Vec<Party> {
        let party = |(index, rule): (usize, &Rule)| {
            let mut effects = rule.effects.all.iter();
            let write = effects.find_map(|(effect, &span)| match effect {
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
            Some(Party { rule: RuleId(index), span, deed: format!("{verb} {}, {why}", facts.describe(self.types)) })
        };
        analysis.rules.iter().enumerate().filter_map(party).collect()
    }
}
