//! Cuts DRL and Java into tokens. No word is reserved, as in Drools.

use std::num::NonZeroU32;

use logos::{Lexer, Logos};

/// As much of a line as is looked at to tell whether a shorthand rule begins there.
const LONGEST_HEAD: usize = 4096;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(extras = Unclosed)]
pub enum Kind {
    // Callbacks take the rest of a token: in a loop over letters outside ASCII, Logos needs stack for each.
    #[regex(r"[\p{XID_Start}_$]", |lexer| take_while(lexer, continues_name))]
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
    #[token("//", |lexer| take_while(lexer, |next| next != '\n'))]
    #[token("/*", block_comment)]
    #[regex(r"[ \t\r\n\f\u{a0}]", |lexer| take_while(lexer, |next| next.is_ascii_whitespace() || next == '\u{a0}'))]
    Layout,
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
    /// For a bracket that is closed: how many tokens further on.
    pub partner: Option<NonZeroU32>,
}

/// For `"` and `'`, the offset before which a search for the closing one has already failed.
#[derive(Default)]
pub struct Unclosed([usize; 2]);

#[derive(Logos)]
enum Letter {
    #[regex(r"\p{XID_Continue}")]
    Any,
}

fn continues_name(next: char) -> bool {
    match next {
        '$' | '_' => true,
        _ if next.is_ascii() => next.is_ascii_alphanumeric(),
        _ => matches!(Letter::lexer(next.encode_utf8(&mut [0; 4])).next(), Some(Ok(Letter::Any))),
    }
}

fn take_while(lexer: &mut Lexer<Kind>, belongs: fn(char) -> bool) {
    lexer.bump(lexer.remainder().find(|next| !belongs(next)).unwrap_or(lexer.remainder().len()));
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
    let (rest, start, which) = (lexer.remainder(), lexer.span().end, usize::from(quote == '"'));
    if start < lexer.extras.0[which] {
        return false;
    }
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
                lexer.extras.0[which] = start + at;
                return false;
            }
        }
    }
    lexer.extras.0[which] = start + rest.len();
    false
}

fn text_block(lexer: &mut Lexer<Kind>) -> bool {
    lexer.remainder().find("\"\"\"").map(|close| lexer.bump(close + 3)).is_some()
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
    if keyword != "Rule" {
        return false;
    }
    let mut words = Kind::lexer(head(rest).lines().next().unwrap_or_default());
    matches!(words.next(), Some(Ok(Kind::Name | Kind::Text)))
        && head(rest[words.span().end..].trim_start())
            .split_whitespace()
            .next()
            .is_some_and(|word| word.eq_ignore_ascii_case("when"))
}

fn head(text: &str) -> &str {
    (LONGEST_HEAD..text.len()).find_map(|end| text.get(..end)).unwrap_or(text)
}

/// The length of the first line, or of its part before a shorthand rule; and whether there is such a rule.
fn line_length(text: &str) -> (usize, bool) {
    let is_header = |rest: &str| {
        let line = head(rest).lines().next().unwrap_or_default();
        line.split_whitespace().nth(2) == Some("when") && opens_shorthand(line)
    };
    let ends = |&(at, found): &(usize, &str)| {
        found == "\n" || (text[at..].starts_with(" Rule ") && is_header(&text[at + 1..]))
    };
    match text.match_indices(['\n', ' ']).find(ends) {
        Some((at, " ")) => (at, true),
        Some((at, _)) => (at + 1, false),
        None => (text.len(), false),
    }
}

/// An action ends at a blank line, a comment, or anything that looks like another rule, even a misspelt one:
/// a rule must never vanish into the action before it.
fn action_length(text: &str) -> usize {
    let opens_item = |rest: &str| {
        let line = rest.lines().next().unwrap_or_default().trim();
        let has = |word: &str| line.split_whitespace().any(|other| other.eq_ignore_ascii_case(word));
        line.is_empty()
            || ["//", "/*", "rule \"", "declare "].iter().any(|opening| line.starts_with(opening))
            || opens_shorthand(rest.trim_start())
            || (has("when") && (has("then") || line.to_lowercase().starts_with("rule")))
    };
    let mut length = 0;
    while length < text.len() && (length == 0 || !opens_item(&text[length..])) {
        match line_length(&text[length..]) {
            (more, true) => return length + more,
            (more, false) => length += more,
        }
    }
    text[..length].trim_end().len()
}

/// The tokens of `text` without comments; the last is [`Kind::End`].
pub fn tokens(text: &str) -> Vec<Token> {
    let mut tokens: Vec<Token> = Vec::new();
    let mut lexer = Kind::lexer(text);
    let mut in_shorthand = false;
    let mut open: [Vec<usize>; 3] = Default::default();
    while let Some(kind) = lexer.next() {
        let kind = kind.unwrap_or(Kind::Invalid);
        if kind == Kind::Layout {
            continue;
        }
        let (start, end) = (lexer.span().start, lexer.span().end);
        let starts_line =
            tokens.last().is_none_or(|last| last.kind == Kind::Action || text[last.end..start].contains('\n'));
        if let Some(which) = ["(", "[", "{"].iter().position(|&opening| opening == lexer.slice()) {
            open[which].push(tokens.len());
        } else if let Some(which) = [")", "]", "}"].iter().position(|&closing| closing == lexer.slice())
            && let Some(opening) = open[which].pop()
        {
            tokens[opening].partner = u32::try_from(tokens.len() - opening).ok().and_then(NonZeroU32::new);
        }
        tokens.push(Token { kind, start, end, starts_line, partner: None });
        if kind == Kind::Name && starts_line && lexer.slice().eq_ignore_ascii_case("rule") {
            in_shorthand = opens_shorthand(&text[start..]);
        } else if in_shorthand && lexer.slice().eq_ignore_ascii_case("then") {
            in_shorthand = false;
            lexer.bump(action_length(lexer.remainder()));
            tokens.push(Token {
                kind: Kind::Action,
                start: end,
                end: lexer.span().end,
                starts_line: false,
                partner: None,
            });
        }
    }
    tokens.push(Token { kind: Kind::End, start: text.len(), end: text.len(), starts_line: true, partner: None });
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
