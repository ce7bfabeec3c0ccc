//! Reading from objects, writing to them, and handing them to code that cannot be seen.

use super::value::{Origin, Value};
use super::walk::Walker;
use super::{Effect, How, State};
use crate::analyse::types::{Entry, Provenance, TypeId, Types, jdk};
use crate::drl::code::accessor;
use crate::drl::syntax::TypeForm;

impl Walker<'_, '_> {
    /// Something that the value holds, of unknown class.
    pub fn member(&mut self, value: &Value, is_used: bool) -> Value {
        if is_used {
            self.observe(value);
        }
        let mut member = Value::default();
        for origin in &value.origins {
            match origin {
                Origin::Fact(facts) => _ = member.origins.insert(Origin::Part(facts.clone())),
                Origin::Made(_) | Origin::Held => {
                    member.origins.extend(self.stored.iter().cloned().chain([Origin::Held]))
                }
                Origin::Match => member.origins.extend(self.reads.iter().map(|read| Origin::Fact(read.facts.clone()))),
                Origin::EntryPoints => _ = member.origins.insert(Origin::Session(Entry::Any)),
                Origin::Channels => _ = member.origins.insert(Origin::Output),
                Origin::Class(_) => {}
                other => _ = member.origins.insert(other.clone()),
            }
        }
        member
    }

    /// `value[key]`
    pub fn element(&mut self, value: &Value, key: Option<&str>, is_used: bool) -> Value {
        let element = |origin: &Origin| match (origin, key) {
            (Origin::EntryPoints, Some(_)) => Origin::Session(Entry::named(key)).into(),
            (Origin::Channels, Some(name)) => {
                self.record(Effect::Channel(name.to_owned()));
                Origin::Output.into()
            }
            _ => self.member(&origin.clone().into(), is_used),
        };
        value.origins.iter().map(element).collect()
    }

    pub fn field(&mut self, value: &Value, name: &str, is_used: bool) -> Value {
        value.origins.iter().map(|origin| self.field_of(origin, value.class_of(origin), name, is_used)).collect()
    }

    fn field_of(&mut self, origin: &Origin, class: Option<TypeId>, name: &str, is_used: bool) -> Value {
        let getter = accessor("get", name);
        let field = class.and_then(|class| self.types.field(class, name));
        let value = match origin {
            // `Outer.this`, which an inner class's object holds.
            Origin::Class(_) if name == "this" => return self.member(&Origin::Held.into(), is_used),
            Origin::Class(class) => return self.static_field(self.types.declaring(*class, name), name),
            Origin::Session(_) | Origin::Match | Origin::Clock => return self.session_call(origin, &getter, &[], None),
            _ => Value { class, ..origin.clone().into() },
        };
        // In a constraint or in MVEL, a property is a call of its getter.
        for getter in [accessor("is", name), getter] {
            if self.active.is_empty() && class.is_some_and(|class| !self.methods(class, &getter, 0).is_empty()) {
                return self.call_on(&value, &getter, &[], None, is_used);
            }
        }
        let field_class = field.map(|field| field.class);
        if field_class.is_some_and(|class| self.types.is_logger(class)) {
            return Origin::Output.into();
        }
        self.member(&value, is_used).with_class(field_class, self.types)
    }

    fn static_field(&mut self, class: TypeId, name: &str) -> Value {
        let field = self.types.field(class, name);
        let is_constant = !name.contains(char::is_lowercase);
        let nested = format!("{}.{name}", self.types[class].name);
        if self.types.defined(&nested).is_some()
            || (field.is_none() && !is_constant && name.starts_with(char::is_uppercase))
        {
            return Origin::Class(self.types.named(&nested)).into();
        }
        if self.types[class].is_jdk() {
            return if matches!(name, "out" | "err") { Origin::Output.into() } else { Value::default() };
        }
        if field.is_none() && self.types[class].form == TypeForm::Enum {
            return Value::plain(class);
        }
        let field_class = field.map(|field| field.class);
        if field_class.is_some_and(|class| self.types.is_logger(class)) {
            return Origin::Output.into();
        }
        let is_helpers = self.types[class].is_unseen() && jdk::is_helper(&self.types[class].name);
        if is_helpers || field.is_some_and(|field| field.is_final && self.types.is_constant(field.class)) {
            return Value { class: field_class, ..Value::default() };
        }
        let state = self.types.simple_name(class).to_owned();
        let value: Value =
            if is_constant && field.is_none() { Origin::Constant(state) } else { Origin::State(state) }.into();
        if field.is_some_and(|field| !field.is_final && self.types.is_value(field.class)) {
            self.observe(&value);
        }
        value.with_class(field_class, self.types)
    }

    /// Notes which field a write goes to, if the holder may be a fact or a part of one.
    pub fn assign(&mut self, holder: &Value, field: &str) {
        for origin in holder.origins.iter().filter(|origin| matches!(origin, Origin::Fact(_) | Origin::Part(_))) {
            let class = holder.class_of(origin).unwrap_or(Types::OBJECT);
            self.effects.assigned.entry((class, field.to_owned())).or_insert(self.site);
        }
    }

    /// `holder.field = value`, or a setter that does just that.
    pub fn put(&mut self, holder: &Value, value: &Value) {
        self.write(holder, false, &How::Setter);
        self.observe(value);
        self.store(value);
        for origin in &holder.origins {
            match origin {
                Origin::State(state) | Origin::Constant(state) => self.hand(value, Some(state)),
                Origin::Class(class) => self.hand(value, Some(&self.types.simple_name(*class).to_owned())),
                Origin::Foreign => self.hand(value, None),
                _ => {}
            }
        }
    }

    pub fn write(&mut self, value: &Value, is_deep: bool, how: &How) {
        for origin in &value.origins {
            let effect = match origin {
                Origin::Fact(facts) if self.types.is_immutable(facts.class) => continue,
                Origin::Part(_) if value.class.is_some_and(|class| self.types.is_immutable(class)) => continue,
                Origin::Fact(facts) => Effect::Change { facts: facts.clone(), is_deep, how: how.clone() },
                Origin::Part(facts) => Effect::Change { facts: facts.clone(), is_deep: true, how: how.clone() },
                Origin::State(state) | Origin::Constant(state) => Effect::ChangeState(state.clone()),
                Origin::Class(class) => Effect::ChangeState(self.types.simple_name(*class).to_owned()),
                Origin::Session(_) | Origin::EntryPoints | Origin::AgendaGroup(_) | Origin::Match => {
                    Effect::Anything(how.clone())
                }
                _ => continue,
            };
            self.record(effect);
        }
    }

    /// Unknown code gets the value, and may change all that it can reach. `via` is the state that the code belongs to.
    pub fn hand(&mut self, value: &Value, via: Option<&State>) {
        for origin in &value.origins {
            if let (Origin::State(global), Some(holder)) = (origin, via)
                && value.class.is_some_and(|class| self.items.globals.get(global.as_str()) == Some(&class))
            {
                self.record(Effect::Shares { holder: holder.clone(), global: global.clone() });
            }
        }
        let mut reached = value.clone();
        let holds_more = |origin: &Origin| match origin {
            Origin::Made(class) => !self.types.is_immutable(*class) && !self.holds_only_values(*class),
            other => *other == Origin::Held,
        };
        if value.origins.iter().any(holds_more) {
            reached.class = None;
            reached.origins.extend(self.stored.iter().cloned());
        }
        reached.origins.retain(|origin| !matches!(origin, Origin::Constant(_) | Origin::Class(_)));
        self.observe(&reached);
        self.write(&reached, true, &How::Handed(via.cloned()));
    }

    fn holds_only_values(&self, class: TypeId) -> bool {
        self.types.ancestors(class).into_iter().all(|class| match self.types[class].provenance {
            Provenance::Jdk => self.types.simple_name(class) == "Serializable",
            Provenance::Unseen => false,
            _ => self.types[class].fields.values().all(|field| field.is_static || self.types.is_value(field.class)),
        })
    }
}
