//! The classes that a stream's records can become: Jackson's annotations, a creator or a decoder may choose a subtype.

use std::collections::{BTreeMap, BTreeSet};

use super::{Stream, Streams};
use crate::analyse::types::{Classes, Declarations, Facts, ReadIndex, TypeId, Types, fields};
use crate::diagnostic::Diagnostic;
use crate::drl::syntax::TypeForm;

/// Tells each stream's class as which subtypes it is built.
pub fn assign(declarations: &Declarations, classes: &mut Classes, streams: &mut Streams, out: &mut Vec<Diagnostic>) {
    declarations.add_listed_subtypes(&mut classes.types);
    let mut decoded: BTreeMap<String, BTreeSet<TypeId>> = BTreeMap::new();
    for (_, stream) in streams.given() {
        if let Some(decoder) = &stream.decoder {
            decoded.entry(decoder.clone()).or_default().insert(stream.facts.class);
        }
    }
    for stream in streams.list.iter_mut().filter(|stream| stream.facts.class != Types::OBJECT) {
        let (class, mut built) = (stream.facts.class, BTreeSet::new());
        for name in &stream.spec.subtypes {
            let listed = classes.find(name, out);
            classes.types[listed].is_attested = true;
            if !classes.types.ancestors(listed).contains(&class)
                && classes.types.unknown_ancestor(listed).is_none()
                && (!classes.types[listed].is_unseen() || classes.types[listed].is_outlined)
            {
                let message = format!("`{}` is no subtype of `{}`", name.text, stream.class_name);
                out.push(
                    Diagnostic::error("bad-value", name.span, message)
                        .help("list only classes that extend the stream's"),
                );
            } else {
                classes.types.add_supertype(listed, class);
                built.insert(listed);
            }
        }
        let types = &mut classes.types;
        built.extend(declarations.subtypes(types, class));
        // A decoder's object belongs to the stream whose class is nearest to its own.
        if let Some(shared) = stream.decoder.as_ref().and_then(|decoder| decoded.get(decoder)) {
            let nearest = |other: TypeId| types.ancestors(other).into_iter().find(|above| shared.contains(above));
            built.extend(types.descendants(class).into_iter().filter(|&other| nearest(other) == Some(class)));
        }
        built.extend(types.descendants(class).into_iter().filter(|_| stream.deserializer.is_some()));
        built.retain(|&other| other != class && types[other].form != TypeForm::Abstract);
        let is_timed = stream.spec.shape.time.is_some()
            || stream.time.as_ref().is_none_or(|time| types.field(class, time).is_some());
        if !is_timed && types.timestamp_field(class).is_none() {
            let own = built.iter().find_map(|&other| types.timestamp_field(other));
            stream.time = own.map(str::to_owned).or(stream.time.take());
        }
        types[class].built_as.extend(built);
    }
    for class in streams.list.iter().map(|stream| stream.facts.class).collect::<BTreeSet<_>>() {
        if !classes.types[class].built_as.is_empty() {
            classes.types[class].plain_in_all = fields::plain_in_all(&classes.types, class);
        }
    }
}

impl Stream {
    /// The reads that can match some of its facts.
    pub fn reads(&self, types: &Types, index: &ReadIndex) -> BTreeSet<Facts> {
        self.built(types).iter().flat_map(|facts| index.matching_exactly(types, facts)).collect()
    }

    /// Those of [`Self::built`] that a pattern on this class can match, or more.
    pub fn built_below(&self, types: &Types, read: TypeId) -> Vec<Facts> {
        let built_as = &types[self.facts.class].built_as;
        if built_as.is_empty() || types[read].is_jdk() || types.ancestors(self.facts.class).contains(&read) {
            return self.built(types);
        }
        let below = types.descendants(read).into_iter().filter(|class| built_as.contains(class));
        below.map(|class| self.facts.of(class)).collect()
    }

    /// The facts, each of exactly its class, that its records can become.
    pub fn built(&self, types: &Types) -> Vec<Facts> {
        types.built(self.facts.class).into_iter().map(|class| self.facts.of(class)).collect()
    }
}
