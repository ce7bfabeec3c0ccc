//! Bases with a session for each event or key. Their shards are safe unless some state outlasts or spans the sessions.

use std::collections::BTreeMap;

use super::ways::key_of;
use super::{Assignment, Obstacle};
use crate::analyse::bases::RuleBase;
use crate::analyse::streams::Stream;
use crate::analyse::ties::Tied;
use crate::analyse::types::{fields, properties};
use crate::diagnostic::Diagnostic;
use crate::project::data::StreamKind;
use crate::source::Word;

/// The one way there is: by the sessions' key, or by that of the external stores, or else as `given`.
pub fn ways(tied: &Tied, given: &Assignment) -> Result<Vec<Assignment>, Vec<Obstacle>> {
    let base = &tied.base;
    let by_session = base.session_keys.iter().map(|(id, key)| (base.streams.list[id.0].facts.clone(), key.clone()));
    let mut way: Assignment = by_session.collect();
    if given.iter().any(|(facts, field)| base.settings.per_key && way.get(facts) != Some(field)) {
        let (rule, deed) = (tied.handlers[0].rules[0], "has a session for each value of another key");
        return Err(vec![Obstacle::new(rule, base.rules[rule.0].span, deed, "leave out `shard_by`")]);
    }
    way.extend(given.clone());
    let mut found = Vec::new();
    for (name, global) in &base.globals.by_name {
        let Some((key, &(rule, span))) = global.spec.key.as_ref().zip(global.users.first()) else { continue };
        for (_, stream) in base.streams.given().filter(|(_, stream)| stream.spec.kind == StreamKind::Events) {
            let has_field = properties::key_kind(&base.types, stream.facts.class, &key.text).is_some();
            if !has_field || *way.entry(stream.facts.clone()).or_insert(key.text.clone()) != key.text {
                let deed = format!(
                    "uses `{name}`, which is kept by `{}`, and that is not the key of `{}`",
                    key.text,
                    stream.name()
                );
                found.push(Obstacle::new(rule, span, deed, "keep the store by a key that all the streams have"));
            }
        }
    }
    if found.is_empty() { Ok(vec![way]) } else { Err(found) }
}

/// Works out [`RuleBase::session_keys`].
pub fn assign_session_keys(base: &mut RuleBase, out: &mut Vec<Diagnostic>) {
    if !base.settings.per_key {
        return;
    }
    let names = || base.streams.given().map(|(_, stream)| stream.name());
    for name in base.settings.session_key.iter().flat_map(|key| &key.fields).filter_map(|(name, _)| name.as_ref()) {
        if !base.streams.by_name.contains_key(&name.text) {
            let error = Diagnostic::error("session-key", name.span, format!("there is no stream `{}`", name.text));
            out.push(error.suggest(&name.text, names()));
        }
    }
    let (mut keys, mut first) = (BTreeMap::new(), None);
    for (id, stream) in base.streams.given() {
        match session_key(base, stream) {
            Ok([]) => {}
            Ok(fields) => {
                let &mut (other, count) = first.get_or_insert((stream.name(), fields.len()));
                if count != fields.len() {
                    let message =
                        format!("the keys of `{other}` and `{}` differ in their number of fields", stream.name());
                    out.push(Diagnostic::error("session-key", fields[0].span, message));
                }
                keys.insert(id, key_of(fields.iter().map(|field| field.text.as_str())));
            }
            Err(error) => out.push(error),
        }
    }
    base.session_keys = keys;
}

/// Empty for standing facts that every session gets.
fn session_key<'a>(base: &'a RuleBase, stream: &'a Stream) -> Result<&'a [Word], Diagnostic> {
    let (Stream { spec, facts, .. }, name, types) = (stream, stream.name(), &base.types);
    let is_events = |stream: &Stream| stream.spec.kind == StreamKind::Events;
    let lacks = |field: &&Word| !base.may_be_key(stream, &field.text);
    let texts = |fields: &'a [Word]| fields.iter().map(|field| &field.text);
    let mut entries = base.settings.session_key.iter().flat_map(|key| &key.fields);
    let fields: &[Word] = match entries.find(|(own, _)| own.as_ref().is_none_or(|own| own.text == name)) {
        Some((None, fields)) if !is_events(stream) && fields.iter().any(|field| lacks(&field)) => &[],
        Some((_, fields)) => fields,
        None if is_events(stream) => &spec.key,
        None if base.settings.session_key.is_some() => &[],
        None => {
            let mut events = base.streams.given().filter(|(_, other)| is_events(other));
            if events.any(|(_, other)| texts(&other.spec.key).eq(texts(&spec.key))) { &spec.key } else { &[] }
        }
    };
    if fields.is_empty() && is_events(stream) {
        let error =
            Diagnostic::error("session-key", spec.name.span, format!("`{name}` has no key to choose its session by"));
        return Err(error.help(r#"name its field in `session_key`, as in `"session_key": "device"`"#));
    }
    if let Some(field) = fields.iter().find(lacks) {
        let message = format!("`{name}` has no field `{}` that is text, a whole number or an enum", field.text);
        let known = properties::key_paths(types, facts.class);
        return Err(Diagnostic::error("session-key", field.span, message)
            .suggest(&field.text, known.iter().map(String::as_str)));
    }
    match fields.iter().find(|field| stream.replaces() && !texts(&spec.key).any(|own| *own == field.text)) {
        Some(field) => {
            let message =
                format!("a record of `{name}` could replace one with another `{}`, in another session", field.text);
            Err(Diagnostic::error("session-key", field.span, message).help("add that field to the stream's `key`"))
        }
        None => Ok(fields),
    }
}

impl RuleBase {
    /// For a key that the user names. The runtime looks for the field in a class that the planner cannot see.
    pub(super) fn may_be_key(&self, stream: &Stream, path: &str) -> bool {
        let (types, class) = (&self.types, stream.facts.class);
        let is_unseen = types.field(class, path).is_none()
            && types.ancestors(class).iter().any(|&own| types[own].is_unseen())
            || fields::is_opaque(types, types.ancestors(class), path);
        is_unseen || properties::key_kind(types, class, path).is_some()
    }
}
