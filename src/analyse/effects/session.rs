//! The session's API in all its spellings: `drools`, `kcontext`, the runtime, entry points and the agenda.

use super::value::{Origin, Value};
use super::walk::Walker;
use super::{Effect, How};
use crate::analyse::types::{Entry, Facts, Types, jdk};

impl Walker<'_, '_> {
    /// `text` is the first argument if that is a literal text.
    pub fn session_call(&mut self, receiver: &Origin, name: &str, arguments: &[Value], text: Option<&str>) -> Value {
        let first = arguments.first().cloned().unwrap_or_default();
        let entry = if let Origin::Session(entry) = receiver { entry.clone() } else { Entry::Default };
        match (receiver, name) {
            (Origin::Session(_), "insert" | "insertLogical" | "insertAsync") => {
                self.insert(&first, &entry);
                if name == "insertLogical" {
                    self.record(Effect::Justify);
                }
                return first;
            }
            (Origin::Session(_), "update" | "modify") => {
                self.notify(&first, How::Modify);
                // `update(handle, object)` puts another object in the fact's place.
                let others = arguments.iter().skip(1).filter(|other| !other.origins.is_empty());
                others.for_each(|other| self.insert(other, &entry));
            }
            (Origin::Session(_), "delete" | "retract") => self.notify(&first, How::Delete),
            (Origin::Session(_), "getFactHandle" | "getObject") => return first,
            (Origin::Session(_), "getKieRuntime" | "getKnowledgeRuntime" | "getWorkingMemory" | "getAgenda") => {
                return Origin::Session(Entry::Default).into();
            }
            (Origin::Session(_), "getEntryPoint" | "getWorkingMemoryEntryPoint") => {
                return Origin::Session(if text.is_some() { Entry::named(text) } else { Entry::Any }).into();
            }
            (Origin::Session(_), "getAgendaGroup") => return Origin::AgendaGroup(text.map(str::to_owned)).into(),
            (Origin::Session(_), "setFocus") => self.record(Effect::Focus(text.map(str::to_owned))),
            (Origin::AgendaGroup(group), "setFocus") => self.record(Effect::Focus(group.clone())),
            (Origin::Session(_), "halt") => self.record(Effect::Halt),
            (Origin::Session(_), "getChannels") => return Origin::Channels.into(),
            (Origin::Session(_), "getChannel") => return self.element(&Origin::Channels.into(), text, true),
            (Origin::Session(_), "getMatch" | "getActivation" | "getTuple") => return Origin::Match.into(),
            (Origin::Session(_), "getSessionClock") => return Origin::Clock.into(),
            (Origin::Session(_), "getGlobal") if text.is_some() => return self.global(text.unwrap_or_default()),
            (Origin::Session(_), "setGlobal") if text.is_some() => {
                let global = Origin::State(text.unwrap_or_default().to_owned()).into();
                self.put(&global, &arguments.iter().cloned().collect());
            }
            (Origin::Match, "getObjects" | "getFactHandles" | "getDeclarationValue") => {
                let facts = self.member(&Origin::Match.into(), true);
                let parts = self.member(&facts, true);
                self.store(&facts);
                return [facts, parts, Origin::Held.into()].into_iter().collect();
            }
            (Origin::Clock, "getCurrentTime") | (_, "getRule" | "getName") => {}
            _ if jdk::is_comparison(name) && name != "get" => {}
            _ => self.record(Effect::Anything(How::UnknownCall(name.to_owned()))),
        }
        Value::default()
    }

    fn insert(&mut self, value: &Value, entry: &Entry) {
        let stated = value.class.unwrap_or(Types::OBJECT);
        if value.origins.is_empty() {
            // A number or a text, or an enum constant if its class is stated.
            let facts = Facts { class: value.class.unwrap_or(Types::STRING), entry: entry.clone() };
            self.record(Effect::Insert { facts, is_exact: false });
        }
        for origin in &value.origins {
            let is_exact = matches!(origin, Origin::Made(_));
            let class = value.class_of(origin).unwrap_or(stated);
            self.record(Effect::Insert { facts: Facts { class, entry: entry.clone() }, is_exact });
        }
        // The object is now in two places, and a change in one shows in the other.
        let mut shared = value.clone();
        shared.origins.retain(|origin| matches!(origin, Origin::Fact(_) | Origin::Part(_) | Origin::State(_)));
        self.observe(&shared);
        self.write(&shared, true, &How::Setter);
    }

    /// `update` or `delete`: these count even for a fact that cannot be changed.
    pub fn notify(&mut self, value: &Value, how: How) {
        let anywhere = Facts { class: value.class.unwrap_or(Types::OBJECT), entry: Entry::Any };
        let holds_facts = value.origins.iter().any(|origin| matches!(origin, Origin::Fact(_) | Origin::Part(_)));
        let mut targets = if value.origins.is_empty() { vec![anywhere.clone()] } else { Vec::new() };
        for origin in &value.origins {
            match origin {
                Origin::Fact(facts) => targets.push(facts.clone()),
                // A part can be a fact only if some rule put it there, and a deep change reaches those.
                Origin::Part(facts) => {
                    self.record(Effect::Change { facts: facts.clone(), is_deep: true, how: How::Setter })
                }
                Origin::Made(class) => targets.push(Facts { class: *class, entry: Entry::Any }),
                // What comes out of the rule's own lists is what it put in, which is listed beside this.
                Origin::Held if holds_facts => {}
                _ => targets.push(anywhere.clone()),
            }
        }
        for facts in targets {
            self.record(Effect::Change { facts, is_deep: false, how: how.clone() });
        }
    }
}
