//! State that is changed under another name: through a variable, a parameter, a getter or an entry of a map.

use super::trace::{Frame, Kept, Source, Trace, Value};
use crate::analyse::types::TypeId;
use crate::drl::code::Expr;
use crate::source::Span;

/// An object of these is kept only to spare making one, and is set anew for each record.
const SCRATCH: [&str; 5] = ["Calendar", "ByteBuffer", "Matcher", "MessageDigest", "CRC32"];

impl Trace<'_> {
    pub(super) fn remembers_nothing(&self, class: TypeId) -> bool {
        self.statics.types.is_inert(class) || SCRATCH.contains(&self.statics.types.simple_name(class))
    }

    /// Whether the expression is a field that holds a table of texts, numbers or the like.
    pub(super) fn holds_values(&self, frame: &Frame, value: &Expr) -> bool {
        self.field(frame, value)
            .is_some_and(|member| self.statics.types.holds_only(&member, |class| self.remembers_nothing(class)))
    }

    /// For an expression that names `kept`.
    pub(super) fn alias(&self, frame: &Frame, value: &Expr, kept: &Kept) -> Option<Source> {
        let has_state = self.held(frame, value).is_some_and(|class| !self.remembers_nothing(class));
        has_state.then(|| Source::Alias { kept: kept.clone(), holds_values: self.holds_values(frame, value) })
    }

    /// Notes a change to the object that has this value, and gives the state that it changes.
    pub(super) fn change(&mut self, frame: &Frame, object: &Value, span: Span) -> Value {
        let mut changed = Value::new();
        for source in object {
            if let Source::Alias { kept, .. } = source {
                self.write(frame, kept.clone(), span);
                changed.insert(Source::State(span, kept.clone()));
            }
        }
        changed
    }
}

/// For a new object or a plain value that is made from these.
pub fn derived(sources: impl IntoIterator<Item = Source>) -> Value {
    sources.into_iter().filter(|source| !matches!(source, Source::Alias { .. })).collect()
}

/// For what is taken from a table.
pub fn element(mut table: Value) -> Value {
    table.retain(|source| !matches!(source, Source::Alias { holds_values: true, .. }));
    table
}

/// Filling a cache changes no result, so its entries are state apart from it.
pub fn cached(cache: &Value, span: Span) -> Value {
    let entries = cache.iter().filter_map(|source| match source {
        Source::Alias { kept, holds_values: false } => {
            Some(Kept { member: format!("{}[…]", kept.member), ..kept.clone() })
        }
        _ => None,
    });
    entries.flat_map(|kept| [Source::State(span, kept.clone()), Source::Alias { kept, holds_values: false }]).collect()
}
