//! What a rule's code may do to facts, to the agenda and to shared state.
//!
//! The code is interpreted over [`value::Origin`]s, without regard to order or branches, until nothing new is learnt.
//! DRL functions and the user's own Java methods are followed. Whatever is not understood counts as a write.

mod call;
mod conditions;
mod follow;
mod names;
mod object;
mod session;
mod value;
mod walk;

use std::collections::{BTreeMap, BTreeSet};

use super::items::{Items, Scoped};
use super::types::{Facts, Member, Read, Types};
use crate::drl::syntax::{self, Attribute, RuleBody};
use crate::source::Span;
use value::Origin;
use walk::{Frame, Walker};

/// Each pass learns what one more assignment that is out of order hands on. After these, the rule may do anything.
const MOST_PASSES: usize = 32;

/// Something outside the session that rules can share: a global, or the static members of a class, by name.
pub type State = String;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Effect {
    /// `is_exact` says that the class is not merely a supertype of what is inserted.
    Insert {
        facts: Facts,
        is_exact: bool,
    },
    /// An insert is logical.
    Justify,
    /// `is_deep` says that objects held by the fact may change too.
    Change {
        facts: Facts,
        is_deep: bool,
        how: How,
    },
    /// `None` is a group that is only known as the code runs.
    Focus(Option<String>),
    Halt,
    /// The code may do anything to the session.
    Anything(How),
    /// The rule depends on what the state holds.
    ReadState(State),
    ChangeState(State),
    /// It adds to a collection, and does not look at the result.
    Append(State),
    /// The rule names the global, whatever it does with it.
    Mention(State),
    /// It hands a global to another, or to a class, which may keep it.
    Shares {
        holder: State,
        global: State,
    },
    Channel(String),
    WallClock(String),
}

/// Why code counts as a write.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum How {
    Modify,
    Delete,
    /// A setter or an assignment, of which Drools is not told.
    Setter,
    UnknownCall(String),
    /// Handed to unknown code, reached through this global or class if through any.
    Handed(Option<State>),
    Unreadable,
}

impl How {
    /// What the rule does to `what`, to follow its name in a sentence.
    pub fn deed(&self, what: &str) -> String {
        match self {
            Self::Modify => format!("modifies {what}"),
            Self::Delete => format!("deletes {what}"),
            Self::Setter => format!("changes {what}"),
            Self::UnknownCall(method) => format!("calls `{method}` on {what}, which counts as a change"),
            Self::Handed(Some(state)) => format!("hands {what} to `{state}`, which counts as a change"),
            Self::Handed(None) => format!("hands {what} to unknown code, which counts as a change"),
            Self::Unreadable => format!("has code that was not understood, which counts as a change of {what}"),
        }
    }

    /// Whether it may change fields that are not among [`Effects::assigned`].
    pub fn is_opaque(&self) -> bool {
        !matches!(self, Self::Modify | Self::Delete | Self::Setter)
    }

    /// The global or class whose code is only assumed to make the change.
    pub fn via(&self) -> Option<State> {
        if let Self::Handed(via) = self { via.clone() } else { None }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Effects {
    /// Each with the first place in the rule that has it.
    pub all: BTreeMap<Effect, Span>,
    /// Matched facts that the rule puts into other objects, whole or in part.
    pub stored: BTreeSet<Facts>,
    /// The fields that it sets in facts or their parts, each with the first place. `Object` is a class that is not known.
    pub assigned: BTreeMap<Member, Span>,
    /// Every place in the rule that inserts, with what.
    pub insertions: BTreeSet<(Span, Facts)>,
}

impl Effects {
    pub fn add(&mut self, effect: Effect, span: Span) {
        if let Effect::Insert { facts, .. } = &effect {
            self.insertions.insert((span, facts.clone()));
        }
        self.all.entry(effect).or_insert(span);
    }

    pub fn inserted(&self) -> impl Iterator<Item = &Facts> {
        self.all.keys().filter_map(|effect| if let Effect::Insert { facts, .. } = effect { Some(facts) } else { None })
    }
}

/// `lineage` is the rule's ancestors, eldest first, and then the rule.
pub fn of_rule(
    items: &Items,
    types: &mut Types,
    lineage: &[Scoped<&syntax::Rule>],
    reads: &[Read],
    attributes: &[Attribute],
) -> Effects {
    let mut walker = Walker::new(items, types, reads);
    let mut frame = Frame::default();
    for pass in 1.. {
        let known = walker.start_pass(&frame);
        for (index, member) in lineage.iter().enumerate() {
            frame.scope = member.scope;
            let RuleBody::Drl { conditions, consequences } = &member.item.body else { continue };
            conditions.iter().for_each(|condition| walker.condition(&mut frame, condition));
            // A child runs its parents' named consequences, but not their default one.
            let skipped = usize::from(index + 1 < lineage.len());
            consequences.iter().skip(skipped).for_each(|code| _ = walker.code(&mut frame, code));
        }
        for expression in attributes.iter().filter_map(|attribute| attribute.expression.as_ref()) {
            walker.test(&mut frame, expression);
        }
        if walker.knowledge(&frame) == known {
            break;
        }
        if pass == MOST_PASSES || walker.is_spent() {
            walker.record(Effect::Anything(How::Unreadable));
            break;
        }
    }
    // A global that is put into a fact can be changed through that fact, by any rule that matches it.
    let shares = walker.effects.all.iter().find(|(effect, _)| {
        matches!(effect, Effect::Insert { .. } | Effect::Change { how: How::Modify | How::Setter, .. })
    });
    if let Some((_, &span)) = shares {
        for origin in &walker.stored {
            let Origin::State(state) = origin else { continue };
            walker.effects.add(Effect::ChangeState(state.clone()), span);
        }
    }
    let stored = walker.stored.iter().filter_map(|origin| match origin {
        Origin::Fact(facts) | Origin::Part(facts) => Some(facts.clone()),
        _ => None,
    });
    Effects { stored: stored.collect(), ..walker.effects }
}
