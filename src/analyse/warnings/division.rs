//! Constraints that divide whole numbers. Drools' interpreter and its compiler give them different answers.

use super::typing::{Typing, each_constraint};
use crate::analyse::items::Items;
use crate::analyse::types::Types;
use crate::diagnostic::Diagnostic;
use crate::drl::code::{Expr, ExprKind};
use crate::drl::words;
use crate::source::{Sources, Span};

pub fn check(items: &Items, types: &Types, sources: &Sources, out: &mut Vec<Diagnostic>) {
    each_constraint(items, types, |owner, typing, constraint| {
        // A binding alone is never compiled.
        let is_test = !matches!(constraint.kind, ExprKind::Bind(..));
        let Some((left, right)) = find(typing, sources, constraint).filter(|_| is_test) else { return };
        let (dividend, divisor) = (sources.text(left), sources.text(right));
        let message = format!(
            "{owner} divides whole numbers in `{dividend} / {divisor}`: here 3 / 10 > 0.2 always holds, as in \
             Drools' interpreter, but your own application drops the fraction once Drools compiles the constraint"
        );
        let help = format!(
            "write `1.0 * {dividend} / {divisor}` to keep the fraction, or `(long) ({dividend} / {divisor})` to drop it"
        );
        out.push(Diagnostic::warning("whole-division", left.to(right), message).help(help));
    });
}

/// The first dividend and its divisor.
fn find(typing: &Typing, sources: &Sources, value: &Expr) -> Option<(Span, Span)> {
    match &value.kind {
        ExprKind::Cast(_, inner) if typing.of(value).is_whole() && is_last(typing, sources, inner) => return None,
        ExprKind::Arithmetic(parts) => {
            if let Some((index, start)) = division(typing, sources, parts) {
                return Some((start.to(parts[index - 1].span), parts[index].span));
            }
        }
        _ => {}
    }
    value.parts().into_iter().find_map(|part| find(typing, sources, part))
}

/// Whether nothing is done with the quotient, so that a cast rounds it as Java would.
fn is_last(typing: &Typing, sources: &Sources, value: &Expr) -> bool {
    let ExprKind::Arithmetic(parts) = &value.kind else { return false };
    division(typing, sources, parts).is_some_and(|(index, _)| index + 1 == parts.len())
}

/// The index of the first whole divisor of a whole product, and where that product begins.
fn division(typing: &Typing, sources: &Sources, parts: &[Expr]) -> Option<(usize, Span)> {
    let (mut start, mut is_whole) = (parts[0].span, typing.of(&parts[0]).is_whole());
    for (index, part) in parts.iter().enumerate().skip(1) {
        let between = Span { start: parts[index - 1].span.end, end: part.span.start, ..part.span };
        let is_own_whole = typing.of(part).is_whole();
        match words(sources.text(between)).next() {
            Some("/") if is_whole && is_own_whole => return Some((index, start)),
            Some("/" | "*" | "%") => is_whole &= is_own_whole,
            _ => (start, is_whole) = (part.span, is_own_whole),
        }
    }
    None
}
