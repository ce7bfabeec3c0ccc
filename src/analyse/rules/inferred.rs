//! The streams of a project that lists none: whatever its rules read, and no rule inserts, comes from outside.
//! So does what the driver is known to insert too.

use std::collections::BTreeSet;

use super::Rule;
use crate::analyse::streams::Streams;
use crate::analyse::types::{Classes, Facts, TypeId, Types};
use crate::diagnostic::Diagnostic;
use crate::drl::syntax::TypeForm;
use crate::project::data::StreamSpec;
use crate::source::Word;

pub fn infer_streams(streams: &mut Streams, classes: &mut Classes, rules: &[Rule], out: &mut Vec<Diagnostic>) {
    let mut supplied: BTreeSet<Facts> = streams.list.iter().map(|stream| stream.facts.clone()).collect();
    let mut derived: BTreeSet<&Facts> = BTreeSet::new();
    for rule in rules {
        // A rule that needs a type in order to insert it cannot be its only source.
        let needs = |facts: &Facts| rule.reads.iter().any(|read| !read.can_cancel && read.facts == *facts);
        derived.extend(rule.effects.inserted().filter(|facts| !needs(facts)));
    }
    let driven: BTreeSet<&str> = classes.project.data.driver_inserts.iter().map(|name| name.text.as_str()).collect();
    derived.retain(|facts| {
        !driven.contains(classes.types.simple_name(facts.class)) && !driven.contains(&*classes.types[facts.class].name)
    });
    supplied.extend(derived.iter().copied().cloned());
    for read in rules.iter().flat_map(|rule| &rule.reads).filter(|read| supplied.insert(read.facts.clone())) {
        let types = &classes.types;
        let is_abstract = types[read.facts.class].form == TypeForm::Abstract;
        let concrete = |class: &TypeId| {
            types[*class].form != TypeForm::Abstract
                && *class != Types::OBJECT
                && !(types.is_value(*class) && derived.iter().any(|facts| types.is_value(facts.class)))
        };
        let family = if is_abstract { types.descendants(read.facts.class) } else { vec![read.facts.class] };
        for class in family.into_iter().filter(concrete).collect::<Vec<_>>() {
            let entry_point = read.facts.entry.name().map(str::to_owned);
            let suffix = entry_point.as_ref().map(|entry| format!("@{entry}")).unwrap_or_default();
            let facts = read.facts.of(class);
            let mut text = format!("{}{suffix}", classes.types.simple_name(class));
            match streams.by_name.get(&text) {
                _ if derived.contains(&facts) => continue,
                Some(other) if streams.list[other.0].facts == facts => continue,
                Some(_) => text = format!("{}{suffix}", classes.types[class].name),
                None => {}
            }
            let spec = StreamSpec { name: Word { text, span: read.span }, entry_point, ..StreamSpec::default() };
            streams.add(classes, spec, class, out);
        }
    }
}
