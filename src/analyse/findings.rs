//! The diagnostics that the steps find, gathered over all bases.

use std::collections::{BTreeMap, BTreeSet};

use crate::diagnostic::Diagnostic;
use crate::project::Project;
use crate::source::Span;

/// The names to suggest from. Finding the nearest takes a pass over all, so a flood of messages goes without.
pub fn unless_flooded<'a>(reported: usize, known: impl Iterator<Item = &'a str>) -> impl Iterator<Item = &'a str> {
    known.take(if reported < 200 { usize::MAX } else { 0 })
}

/// Diagnostics. A setting that names something is wrong only if no base has it.
#[derive(Default)]
pub struct Findings {
    pub sure: Vec<Diagnostic>,
    doubts: BTreeMap<Span, Option<Diagnostic>>,
    complaints: usize,
}

impl Findings {
    pub fn new(project: &Project) -> Self {
        Self { sure: project.diagnostics.clone(), ..Self::default() }
    }

    /// `complaint` is told how many came before it.
    pub fn require(&mut self, span: Span, is_found: bool, complaint: impl FnOnce(usize) -> Diagnostic) {
        if is_found {
            self.doubts.insert(span, None);
        } else {
            self.doubts.entry(span).or_insert_with(|| Some(complaint(self.complaints)));
            self.complaints += 1;
        }
    }

    /// A file that is in several bases gets each message once.
    pub fn finish(self) -> Vec<Diagnostic> {
        let (mut all, mut seen) = (self.sure, BTreeSet::new());
        all.extend(self.doubts.into_values().flatten());
        all.retain(|diagnostic| seen.insert((diagnostic.span, diagnostic.message.clone())));
        all.sort_by_key(|diagnostic| (diagnostic.severity, diagnostic.span));
        all
    }
}
