//! Cuts DRL and Java into tokens. No word is reserved, as in Drools.

use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\f\u{a0}]+")]
pub enum Kind {
    #[regex(r"[\p{XID_Start}_$][\p{XID_Continue}$]*")]
    Name,
    /// Also a duration such as `1m30s`.
    #[regex(r"\.?[0-9]", number)]
    Number,
    #[token("\"", |lexer| quoted(lexer, '"'))]
    #[token("'", |lexer| quoted(lexer, '\''))]
    #[token("\"\"\"", text_block)]
    Text,
    // `>>` is two tokens, since it also closes two lists of type arguments.
    #[regex(r"[-+*/%&|^!~?:;,.=<>()\[\]{}@#]")]
    #[regex(r"[-+*/%&|^!=<>:]=|&&|\|\||\+\+|--|->|::|<<=?|!\.")]
    Symbol,
    #[token("//", line_comment)]
    #[token("/*", block_comment)]
    Comment,
    /// The free text after `then` in a shorthand rule.
    Action,
    Invalid,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub start: usize,
    pub end: usize,
    pub starts_line: bool,
}

fn number(lexer: &mut Lexer<Kind>) {
    let rest = lexer.remainder().as_bytes();
    let at = |index: usize| rest.get(index).copied().unwrap_or(b' ');
    let mut length = 0;
    loop {
        let next = at(length + 1);
        let belongs = match at(length) {
            b'.' => next.is_ascii_digit() || !(next.is_ascii_alphabetic() || next == b'.'),
            b'+' | b'-' => length > 0 && matches!(at(length - 1), b'e' | b'E') && next.is_ascii_digit(),
            // Drools reads `salience 10when` as two words.
            b'w' => false,
            other => other.is_ascii_alphanumeric() || other == b'_',
        };
        if !belongs {
            return lexer.bump(length);
        }
        length += 1;
    }
}

/// DRL lets text span lines. It is cut short where a rule's part begins, so that one open quote hides no other rule.
fn quoted(lexer: &mut Lexer<Kind>, quote: char) -> bool {
    let rest = lexer.remainder();
    let mut characters = rest.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == quote {
            lexer.bump(at + 1);
            return true;
        } else if character == '\\' {
            characters.next();
        } else if character == '\n' {
            let line = rest[at + 1..].lines().next().unwrap_or_default().trim();
            if matches!(line, "then" | "end") || line.starts_with("rule \"") || opens_shorthand(line) {
                return false;
            }
        }
    }
    false
}

fn text_block(lexer: &mut Lexer<Kind>) -> bool {
    lexer.remainder().find("\"\"\"").map(|close| lexer.bump(close + 3)).is_some()
}

fn line_comment(lexer: &mut Lexer<Kind>) {
    lexer.bump(lexer.remainder().find('\n').unwrap_or(lexer.remainder().len()));
}

fn block_comment(lexer: &mut Lexer<Kind>) -> bool {
    let close = lexer.remainder().find("*/");
    lexer.bump(close.map_or(lexer.remainder().len(), |at| at + 2));
    close.is_some()
}

/// Whether `text` begins with `Rule 7`, or with `Rule name when`.
pub fn opens_shorthand(text: &str) -> bool {
    let Some((keyword, rest)) = text.split_at_checked(4) else { return false };
    if !keyword.eq_ignore_ascii_case("rule") || !rest.starts_with([' ', '\t']) {
        return false;
    }
    let rest = rest.trim_start_matches([' ', '\t']);
    if rest.starts_with(|first: char| first.is_ascii_digit()) {
        return true;
    }
    let line = rest.lines().next().unwrap_or_default();
    let mut words = Kind::lexer(line);
    keyword == "Rule"
        && matches!(words.next(), Some(Ok(Kind::Name | Kind::Text)))
        && rest[words.span().end..].split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("when"))
}

/// An action ends at a blank line, a comment, or anything that looks like another rule, even a misspelt one:
/// a rule must never vanish into the action before it.
fn action_length(text: &str) -> usize {
    let mut length = 0;
    for (index, line) in text.split_inclusive('\n').enumerate() {
        let trimmed = line.trim();
        let has = |word: &str| trimmed.split_whitespace().any(|other| other.eq_ignore_ascii_case(word));
        let opens_item = ["//", "/*", "rule \"", "declare "].iter().any(|opening| trimmed.starts_with(opening))
            || opens_shorthand(&text[length + line.len() - line.trim_start().len()..])
            || (has("when") && (has("then") || trimmed.to_lowercase().starts_with("rule")));
        if index > 0 && (trimmed.is_empty() || opens_item) {
            break;
        }
        let is_header =
            |at: usize| line[at..].split_whitespace().nth(2) == Some("when") && opens_shorthand(&line[at..]);
        if let Some((at, _)) = line.match_indices(" Rule ").find(|&(at, _)| is_header(at + 1)) {
            return length + at;
        }
        length += line.len();
    }
    text[..length].trim_end().len()
}

/// The tokens of `text` without comments; the last is [`Kind::End`].
pub fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut lexer = Kind::lexer(text);
    let mut in_shorthand = false;
    while let Some(kind) = lexer.next() {
        let kind = kind.unwrap_or(Kind::Invalid);
        if kind == Kind::Comment {
            continue;
        }
        let (start, end) = (lexer.span().start, lexer.span().end);
        let starts_line =
            tokens.last().is_none_or(|last| last.kind == Kind::Action || text[last.end..start].contains('\n'));
        tokens.push(Token { kind, start, end, starts_line });
        if kind == Kind::Name && starts_line && lexer.slice().eq_ignore_ascii_case("rule") {
            in_shorthand = opens_shorthand(&text[start..]);
        } else if in_shorthand && lexer.slice().eq_ignore_ascii_case("then") {
            in_shorthand = false;
            lexer.bump(action_length(lexer.remainder()));
            tokens.push(Token { kind: Kind::Action, start: end, end: lexer.span().end, starts_line: false });
        }
    }
    tokens.push(Token { kind: Kind::End, start: text.len(), end: text.len(), starts_line: true });
    tokens
}

/// The text of each token, so without comments and layout.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    tokens(text).into_iter().map(|token| &text[token.start..token.end])
}

pub fn is_identifier(text: &str) -> bool {
    let mut lexer = Kind::lexer(text);
    lexer.next() == Some(Ok(Kind::Name)) && lexer.span() == (0..text.len())
}

/// The value of a [`Kind::Text`] token, by Java's rules of escaping.
pub fn unquote(token: &str) -> String {
    let mut units: Vec<u16> = Vec::new();
    let mut characters = token[1..token.len() - 1].chars();
    while let Some(mut character) = characters.next() {
        if character == '\\' {
            character = match characters.next() {
                Some('n') => '\n',
                Some('t') => '\t',
                Some('r') => '\r',
                Some('b') => '\u{8}',
                Some('f') => '\u{c}',
                Some('u') => {
                    let digits: String = characters.by_ref().take(4).collect();
                    units.push(u16::from_str_radix(&digits, 16).unwrap_or(0xfffd));
                    continue;
                }
                other => other.unwrap_or('\\'),
            };
        }
        units.extend_from_slice(character.encode_utf16(&mut [0; 2]));
    }
    String::from_utf16_lossy(&units)
}
