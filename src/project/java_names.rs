//! The names that Java allows for classes and fields.

use crate::diagnostic::Diagnostic;
use crate::drl::{is_identifier, java};
use crate::source::Word;

pub fn is_class_name(text: &str) -> bool {
    text.split('.').all(is_identifier)
}

pub fn is_field_name(name: &str) -> bool {
    is_identifier(name) && !java::is_keyword(name)
}

/// Java writes a nested class with `$` in some places, and DRL with a dot.
pub(super) fn class_name(&Word { ref text, span }: &Word) -> Result<Word, Diagnostic> {
    let dotted = Some(Word { text: text.replace('$', "."), span }).filter(|name| is_class_name(&name.text));
    dotted.ok_or_else(|| Diagnostic::error("bad-value", span, format!("`{text}` is not the name of a Java type")))
}
