//! The fields of a stream's class, with the keys that fill them and what rules make of them.

use std::collections::BTreeMap;

use super::annotations::Annotated;
use super::keys::{DEEPEST, Fit};
use super::shape::{MOST_FIELDS, Shape};
use super::values::Holds;
use crate::analyse::field_reads::FieldReads;
use crate::analyse::types::{TypeId, Types};
use crate::drl::java;
use crate::project::data::StreamKind;

pub struct Classes<'a> {
    pub types: &'a Types,
    pub annotated: &'a Annotated<'a>,
    pub reads: &'a BTreeMap<String, FieldReads>,
}

/// Where the fields of an object stand.
pub struct Within<'a> {
    /// What their paths begin with.
    path: &'a str,
    /// Likewise for the object that has their keys, which is another if they are unwrapped; and for its titles.
    object: &'a str,
    title: &'a str,
    /// What their keys begin with.
    prefix: &'a str,
    /// Rules read the object by name.
    is_named: bool,
}

impl Within<'_> {
    pub const RECORD: Self = Self { path: "", object: "", title: "", prefix: "", is_named: true };
}

impl Classes<'_> {
    pub fn add_paths(&self, class: TypeId, at: &Within, shape: &mut Shape) {
        let (types, annotated) = (self.types, self.annotated.class(self.types, class));
        let reads = self.reads.get(&types[class].name);
        if annotated.has_any_setter {
            shape.keys.open.insert(at.object.to_owned());
        }
        let fields = types.ancestors(class).into_iter().flat_map(|class| &types[class].fields);
        for (name, field) in fields.filter(|(_, field)| !field.is_static) {
            let (said, held, path) =
                (annotated.field(name), types.simple_name(field.class), format!("{}{name}", at.path));
            if said.is_ignored {
                shape.keys.add(at.object, name, None, Fit::Jackson);
                continue;
            }
            shape.fields.insert(path.clone(), if said.has_code { Holds::Other } else { Holds::of(held) });
            let names = said.names.iter().chain((!said.is_renamed).then_some(name));
            let keys: Vec<String> = names.map(|name| format!("{}{name}", at.prefix)).collect();
            keys.iter().for_each(|key| shape.keys.add(at.object, key, Some(&path), Fit::Jackson));
            shape.keys.add(at.object, &path[at.object.len()..], Some(&path), Fit::Java);
            let titles: Vec<String> = keys.iter().map(|key| format!("{}{key}", at.title)).collect();
            let title = format!("{}.", titles.first().unwrap_or(&path));
            if titles != [path.as_str()] {
                shape.titles.insert(path.clone(), titles.into_iter().chain([path.clone()]).collect());
            }
            let is_named = at.is_named && !annotated.computes && reads.is_some_and(|own| own.named.contains(name));
            let is_needed =
                !said.is_transient && !annotated.computes && !reads.is_some_and(|r| r.unread.contains(name));
            if at.path.is_empty() && java::is_primitive(held) {
                shape.primitives.extend(is_needed.then(|| path.clone()));
            } else if is_named {
                shape.named.push(path.clone());
            }
            if path.matches('.').count() + 1 < DEEPEST && shape.fields.len() < MOST_FIELDS && !said.has_code {
                let path = &format!("{path}.");
                let prefix = &format!("{}{}", at.prefix, said.unwrapped.as_deref().unwrap_or_default());
                let inner = match said.unwrapped {
                    Some(_) => Within { path, prefix, is_named, ..*at },
                    None => Within { path, object: path, title: &title, prefix: "", is_named },
                };
                self.add_paths(field.class, &inner, shape);
            }
        }
    }

    /// Call it after [`Self::add_paths`]. Says whether the project's code makes the time from its value.
    pub fn settle_time(&self, class: TypeId, shape: &mut Shape) -> bool {
        let (types, annotated) = (self.types, self.annotated.class(self.types, class));
        if let Some(time) = &shape.time {
            // `data.json` may name it as Jackson does.
            let own = shape.titles.iter().find(|(_, titles)| !shape.fields.contains_key(time) && titles.contains(time));
            shape.time = Some(own.map_or(time, |(path, _)| path).clone());
        }
        let family = if annotated.has_subtypes { types.descendants(class) } else { vec![class] };
        let stamped = family.iter().filter_map(|&id| Some((id, types.inherited(id, |own| own.timestamp.as_ref())?)));
        let stamped: Vec<_> = stamped.collect();
        let mut owner = class;
        if let [(first, name), ..] = stamped[..]
            && annotated.has_subtypes
            && shape
                .time
                .as_ref()
                .is_none_or(|time| !shape.fields.contains_key(time) && (time == "time" || time == name))
            && stamped.iter().all(|&(id, own)| own == name && types.field(id, name).is_some())
        {
            let mut names = self.annotated.class(types, first).field(name).names;
            names.push(name.clone());
            names.iter().for_each(|key| shape.keys.add("", key, Some(name), Fit::Jackson));
            shape.titles.insert(name.clone(), names);
            shape.fields.insert(name.clone(), Holds::Other);
            (owner, shape.time) = (first, Some(name.clone()));
        }
        let Some(time) = shape.time.as_deref().filter(|_| shape.kind != StreamKind::Reference) else { return false };
        let said = self.annotated.class(types, owner).field(time);
        let held = types.field(owner, time).map(|field| types.simple_name(field.class));
        let is_computed = !stamped.is_empty() && !shape.fields.is_empty() && (annotated.computes || held.is_none());
        shape.has_local_time = matches!(held, Some("LocalDate" | "LocalDateTime"));
        shape.has_own_time = said.has_format || is_computed;
        said.has_code
    }
}
