//! The values of a consequence as far as they are known, and the objects that it makes.

use std::collections::BTreeMap;

use crate::analyse::types::{TypeId, Types, properties};
use crate::source::Span;

/// How many objects deep the fields of an inserted fact are listed.
const DEEPEST: usize = 3;

/// A path such as `place.till` in the fact of the pattern at that place. The empty path is the fact itself.
pub type Slot = (Span, String);

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    Copy(Slot),
    /// As a filter spells it.
    Constant(String),
}

/// By path.
pub type Known = BTreeMap<String, Source>;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    #[default]
    Unknown,
    Known(Source),
    /// An index into the objects.
    Object(usize),
}

/// One that the consequence has made.
pub struct Object {
    pub class: TypeId,
    pub fields: BTreeMap<String, Value>,
    /// The stretch of code without branches in which it was made. What is set in another may not be set at all.
    pub stretch: usize,
}

/// `path` within `owner`.
pub fn below((at, owner): &Slot, path: &str) -> Slot {
    (*at, if owner.is_empty() { path.to_owned() } else { format!("{owner}.{path}") })
}

pub fn common(mut one: Known, other: &Known) -> Known {
    one.retain(|path, source| other.get(path) == Some(source));
    one
}

/// The properties of an object, and of those that it holds.
pub fn known(types: &Types, objects: &[Object], object: usize, depth: usize) -> Known {
    let Object { class, fields, .. } = &objects[object];
    let mut all = Known::new();
    for (name, value) in
        fields.iter().filter_map(|(own, value)| Some((properties::showing(types, *class, own)?, value)))
    {
        match value {
            Value::Known(source) => _ = all.insert(name, source.clone()),
            &Value::Object(held) if depth + 1 < DEEPEST => {
                let inner = known(types, objects, held, depth + 1);
                all.extend(inner.into_iter().map(|(path, source)| (format!("{name}.{path}"), source)));
            }
            _ => {}
        }
    }
    all
}
