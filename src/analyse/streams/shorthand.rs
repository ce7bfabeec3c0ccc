//! The streams that shorthand rules name.

use std::collections::{BTreeMap, BTreeSet};

use super::{StreamId, Streams};
use crate::drl::code::{Expr, ExprKind};
use crate::drl::is_temporal;
use crate::drl::syntax::{Comparison, Operand};
use crate::drl::traversal::patterns;
use crate::project::Project;
use crate::project::data::{self, StreamKind, StreamSpec, TypeSpec};
use crate::source::Word;

/// Each known stream once, with its first mention.
pub fn streams_named<'c>(comparisons: &'c [Comparison], streams: &Streams) -> Vec<(StreamId, &'c Word)> {
    let mut seen = BTreeSet::new();
    let words = comparisons.iter().flat_map(Comparison::streams);
    let known = words.filter_map(|word| Some((*streams.by_name.get(&word.text)?, word)));
    known.filter(|&(id, _)| seen.insert(id)).collect()
}

/// The types, as written, that some rule needs to be events: for a window or a temporal operator.
fn timed_types(project: &Project) -> BTreeSet<&str> {
    let mut timed = BTreeSet::new();
    for rule in project.rule_files.iter().flat_map(|file| &file.rules) {
        let mut bound = BTreeMap::new();
        for pattern in patterns(rule.conditions()) {
            let class = pattern.class.text.as_str();
            bound.extend(pattern.binding.as_deref().into_iter().chain(["this"]).map(|name| (name, class)));
            timed.extend((!pattern.windows.is_empty()).then_some(class));
            for test in pattern.constraints.iter().flat_map(Expr::nested) {
                if matches!(&test.kind, ExprKind::Compare { operator, .. } if is_temporal(operator)) {
                    timed.extend(test.parts().into_iter().filter_map(|side| bound.get(&*side.path()?).copied()));
                }
            }
        }
    }
    timed
}

/// For a project that lists no streams.
pub fn implied_by_shorthand(project: &Project) -> Vec<StreamSpec> {
    let (mut seen, mut specs, timed) = (BTreeSet::new(), Vec::new(), timed_types(project));
    for comparison in project.rule_files.iter().flat_map(|file| &file.rules).flat_map(|rule| rule.comparisons()) {
        let class = match comparison.operand {
            Operand::Text(_) => "String",
            Operand::Boolean(_) => "boolean",
            Operand::Number(_) | Operand::Stream(_) => "double",
        };
        specs.extend(comparison.streams().filter(|name| seen.insert(&name.text)).map(|name| StreamSpec {
            name: name.clone(),
            kind: if timed.contains(name.text.as_str()) { StreamKind::Events } else { StreamKind::Latest },
            shape: TypeSpec { fields: data::single_value(class), ..TypeSpec::default() },
            ..StreamSpec::default()
        }));
    }
    specs
}
