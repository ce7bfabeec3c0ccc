//! From JSON text, which may have comments and trailing commas, to a tree.

use jsonc_parser::ast::Value;
use jsonc_parser::tokens::Token;
use jsonc_parser::{CollectOptions, ParseOptions, Scanner, ScannerOptions};

use crate::diagnostic::Diagnostic;
use crate::project::limits::{self, DEEPEST, MOST_JSON_VALUES};
use crate::source::{FileId, Span};

/// Keys at the top of a file, with the most entries that the list under each may have.
pub type Lists = &'static [(&'static str, usize)];

pub fn parse(file: FileId, text: &str, lists: Lists) -> Result<Value<'_>, Diagnostic> {
    past_limit(file, text, lists).map_or(Ok(()), Err)?;
    let options = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        ..ParseOptions::default()
    };
    let (at, reason) = match jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options) {
        Ok(jsonc_parser::ParseResult { value: Some(value), .. }) => return Ok(value),
        Ok(_) => (0, "the file is empty".to_owned()),
        Err(error) => (error.range().start.min(text.len()), error.kind().to_string().to_lowercase()),
    };
    let at = (0..=at).rev().find(|&at| text.is_char_boundary(at)).unwrap_or(0);
    let error = Diagnostic::error("json", Span::new(file, at, at), format!("this is not valid JSON: {reason}"));
    Err(Diagnostic { help: syntax_help(text, at).map(str::to_owned), ..error })
}

/// For the slips that the parser's own words do not explain.
fn syntax_help(text: &str, at: usize) -> Option<&'static str> {
    let (before, after) = text.split_at(at);
    let is_digit = |character: char| character.is_ascii_digit();
    if before.strip_suffix(',').is_some_and(|number| number.ends_with(is_digit)) && after.starts_with(is_digit) {
        Some("a number cannot have a comma: write 1,234 as 1234 or as 1.234")
    } else {
        after.starts_with(['“', '”', '„', '‘', '’', '\'']).then_some("put keys and texts in straight double quotes")
    }
}

/// Goes over the text once and keeps nothing, so that no tree is built of a file that is too large.
fn past_limit(file: FileId, text: &str, lists: Lists) -> Option<Diagnostic> {
    let mut scanner = Scanner::new(text, &ScannerOptions::default());
    let (mut depth, mut values, mut entries, mut list, mut is_in_list) = (0_usize, 0, 0, None, false);
    // What cannot be scanned is left for the parser to report.
    while let Some(token) = scanner.scan().ok()? {
        let span = Span::new(file, scanner.token_start(), scanner.token_start());
        match &token {
            Token::CloseBrace | Token::CloseBracket => {
                depth = depth.saturating_sub(1);
                continue;
            }
            // What came before was a key.
            Token::Colon => values -= usize::from(values > 0),
            Token::Comma | Token::CommentLine(_) | Token::CommentBlock(_) => continue,
            Token::String(key) if depth == 1 => {
                (list, values) = (lists.iter().find(|(name, _)| name == key), values + 1)
            }
            _ if depth == 1 => (is_in_list, entries, values) = (token == Token::OpenBracket, 0, values + 1),
            _ => (entries, values) = (entries + usize::from(depth == 2 && is_in_list), values + 1),
        }
        if let Some((name, most)) = list.filter(|(_, most)| depth == 2 && entries > *most) {
            return Some(limits::too_many(span, *most, &format!("entries of `{name}`")));
        }
        depth += usize::from(matches!(token, Token::OpenBrace | Token::OpenBracket));
        if depth > DEEPEST {
            return Some(Diagnostic::error("too-deep", span, format!("values are nested more than {DEEPEST} levels")));
        }
        if values > MOST_JSON_VALUES {
            return Some(limits::too_many(span, MOST_JSON_VALUES, "values in a JSON file"));
        }
    }
    None
}

/// Whether the outermost object has one of these keys. Where the text is no JSON it need only mention one, so that its
/// error comes to be shown.
pub fn has_top_key(text: &str, keys: &[&str]) -> bool {
    if !keys.iter().any(|key| text.contains(&format!("\"{key}\""))) {
        return false;
    }
    let (mut scanner, mut depth, mut is_one) = (Scanner::new(text, &ScannerOptions::default()), 0_usize, false);
    loop {
        match scanner.scan() {
            Ok(Some(Token::OpenBrace | Token::OpenBracket)) => depth += 1,
            Ok(Some(Token::CloseBrace | Token::CloseBracket)) => depth = depth.saturating_sub(1),
            Ok(Some(Token::String(written))) => is_one = depth == 1 && keys.contains(&&*written),
            Ok(Some(Token::Colon)) if is_one => return true,
            Ok(Some(_)) => {}
            Ok(None) => return depth > 0,
            Err(_) => return true,
        }
    }
}
