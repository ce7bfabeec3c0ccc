//! What keeps the stack, the time and the memory that a file takes in bounds, here and in the analysis.

use super::code::Expr;
use super::parser::{Parsed, Parser};
use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// The height of a syntax tree. A bracket in an expression takes two levels.
const DEEPEST: usize = 100;

/// In a rule with its ancestors, and in the queries that it calls. The analysis compares them in pairs.
pub const MOST_PATTERNS: usize = 1000;

/// How many times its own length the target of `++` or `+=` may come to, with the copies inside it.
const MOST_COPIES: usize = 8;

/// Where an expression that may be copied began.
#[derive(Clone, Copy)]
pub struct Mark {
    position: usize,
    copied: usize,
}

pub fn too_many_patterns(span: Span) -> Diagnostic {
    let message =
        format!("a rule with its parents can have {MOST_PATTERNS} patterns, and so can the queries that it calls");
    Diagnostic::error("too-large", span, message).help("split the rule, or list alternatives with `in (…)`")
}

impl Parser<'_> {
    fn too_deep<T>(&self) -> Parsed<T> {
        let help = format!("the limit is {DEEPEST} levels: a bracket counts as two, and a `.` or a `not` as one");
        Err(Box::new(Diagnostic::error("too-deep", self.span(), "this is nested too deeply").help(help)))
    }

    /// Reads a part that lies one level down.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.spent.depth == DEEPEST {
            return self.too_deep();
        }
        self.spent.depth += 1;
        let result = self.chain(parse);
        self.spent.depth -= 1;
        result
    }

    /// Reads a tree that may grow at its root, as that of `a.b.c` does.
    pub fn chain<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let before = std::mem::replace(&mut self.spent.lowest, self.spent.depth);
        let result = parse(self);
        self.spent.lowest = if result.is_ok() { self.spent.lowest.max(before) } else { before };
        result
    }

    /// Puts all that the enclosing [`Self::chain`] has read one level down.
    pub fn deepen(&mut self) -> Parsed<()> {
        self.spent.lowest += 1;
        if self.spent.lowest > DEEPEST { self.too_deep() } else { Ok(()) }
    }

    pub fn count_pattern(&mut self) -> Parsed<()> {
        self.spent.patterns += 1;
        if self.spent.patterns > MOST_PATTERNS { Err(Box::new(too_many_patterns(self.span()))) } else { Ok(()) }
    }

    pub fn mark(&self) -> Mark {
        Mark { position: self.position, copied: self.spent.copied }
    }

    /// Copies what was read since `mark`. In `a[b[c++]++]++`, each level doubles the tree.
    pub fn copy(&mut self, mark: Mark, value: &Expr) -> Parsed<Expr> {
        let written = self.position - mark.position;
        let size = written + self.spent.copied.wrapping_sub(mark.copied);
        if size > MOST_COPIES.saturating_mul(written) {
            return self.too_deep();
        }
        self.spent.copied = self.spent.copied.wrapping_add(size);
        Ok(value.clone())
    }
}
