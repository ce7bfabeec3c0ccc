//! XML files, with their limits and the places of their faults.

use roxmltree::Document;

use super::limits::{self, DEEPEST, MOST_ATTRIBUTES};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

/// The text is UTF-8 now, whatever its declaration said. That keeps its length, so that places in the text stay true.
pub fn declaring_utf8(mut text: String) -> String {
    let name = || {
        let declaration = &text[..text.starts_with("<?xml").then(|| text.find("?>"))??];
        let key = declaration.find("encoding")?;
        let start = key + declaration[key..].find(['"', '\''])?;
        Some(start..start + declaration[start + 1..].find(['"', '\''])? + 2)
    };
    let is_other = |name: &std::ops::Range<usize>| !text[name.start + 1..name.end - 1].eq_ignore_ascii_case("utf-8");
    if let Some(name) =
        name().filter(|name| name.len() >= r#""UTF-8""#.len() && text[name.clone()].is_ascii() && is_other(name))
    {
        let padding = " ".repeat(name.len() - r#""UTF-8""#.len());
        text.replace_range(name, &format!(r#""UTF-8"{padding}"#));
    }
    text
}

/// `root` is the name that the outermost element must have.
pub fn parse<'t>(file: FileId, text: &'t str, root: &str) -> Result<Document<'t>, Diagnostic> {
    let error = |at: usize, message: String| Diagnostic::error("xml", Span::new(file, at, at), message);
    past_limit(file, text).map_or(Ok(()), Err)?;
    let document = Document::parse(text).map_err(|fault| {
        let line: usize = text.split_inclusive('\n').take(fault.pos().row as usize - 1).map(str::len).sum();
        let column: usize = text[line..].chars().take(fault.pos().col as usize - 1).map(char::len_utf8).sum();
        error(line + column, format!("this is not valid XML: {fault}"))
    })?;
    let top = document.root_element();
    match top.tag_name().name() {
        name if name == root => Ok(document),
        other => Err(error(top.range().start, format!("expected `<{root}>`, but found `<{other}>`"))),
    }
}

/// Of the first tag that is too deep, or has too many attributes. Comments and quoted values are passed over.
fn past_limit(file: FileId, text: &str) -> Option<Diagnostic> {
    let (mut depth, mut rest) = (0_usize, text);
    while let Some(start) = rest.find('<') {
        rest = &rest[start..];
        let skipped = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>"), ("</", ">")];
        if let Some((open, close)) = skipped.into_iter().find(|(open, _)| rest.starts_with(open)) {
            depth = depth.saturating_sub(usize::from(open == "</"));
            rest = rest[open.len()..].split_once(close)?.1;
            continue;
        }
        let (mut quote, mut attributes) = (None, 0);
        let end = rest.find(|character| {
            match (quote, character) {
                (None, '"' | '\'') => (quote, attributes) = (Some(character), attributes + 1),
                (Some(open), _) if open == character => quote = None,
                _ => {}
            }
            quote.is_none() && character == '>'
        })?;
        depth += usize::from(!rest[..end].ends_with('/'));
        let span = Span::new(file, text.len() - rest.len(), text.len() - rest.len());
        if depth > DEEPEST {
            let message = format!("elements are nested more than {DEEPEST} levels");
            return Some(Diagnostic::error("too-deep", span, message));
        }
        if attributes > MOST_ATTRIBUTES {
            return Some(limits::too_many(span, MOST_ATTRIBUTES, "attributes of an element"));
        }
        rest = &rest[end..];
    }
    None
}
