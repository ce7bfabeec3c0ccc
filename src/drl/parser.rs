//! The cursor over tokens that every grammar rule works with.

use super::lexer::{self, Kind, Token};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span, Word};

/// In tokens. A longer `<…>` is taken for comparisons.
const LONGEST_TYPE_ARGUMENTS: usize = 100;

/// In bytes. A name is copied for each of its uses.
const LONGEST_NAME: usize = 1000;

/// How much of what the limits allow has been used.
#[derive(Default)]
pub struct Spent {
    /// The levels above the part that is being read.
    pub depth: usize,
    /// The lowest level of what has been read in that part.
    pub lowest: usize,
    /// In the item that is being read.
    pub patterns: usize,
    /// The tokens whose trees have been copied.
    pub copied: usize,
}

pub type Parsed<T> = Result<T, Box<Diagnostic>>;

pub struct Parser<'a> {
    pub text: &'a str,
    file: FileId,
    tokens: Vec<Token>,
    /// The index of the next token. Setting it back is how the parser backtracks.
    pub position: usize,
    /// Tokens from this index on read as the end of the file.
    limit: usize,
    pub spent: Spent,
    /// Whether expressions may use DRL's own operators and bindings.
    pub in_constraint: bool,
    /// The errors that parsing has gone past.
    pub errors: Vec<Diagnostic>,
}

impl<'a> Parser<'a> {
    pub fn new(file: FileId, text: &'a str) -> Self {
        let tokens = lexer::tokens(text);
        let (limit, spent) = (tokens.len() - 1, Spent::default());
        Self { text, file, tokens, position: 0, limit, spent, in_constraint: false, errors: Vec::new() }
    }

    pub fn token(&self, ahead: usize) -> Token {
        match self.tokens.get(self.position + ahead) {
            Some(&token) if self.position + ahead < self.limit => token,
            _ => {
                Token { kind: Kind::End, end: self.tokens[self.limit].start, partner: None, ..self.tokens[self.limit] }
            }
        }
    }

    pub fn kind(&self, ahead: usize) -> Kind {
        self.token(ahead).kind
    }

    pub fn peek(&self, ahead: usize) -> &'a str {
        let token = self.token(ahead);
        &self.text[token.start..token.end]
    }

    /// The text from the next token on, as far as a keyword with a slip in it could go.
    pub fn word(&self) -> String {
        self.text[self.token(0).start..].chars().take(40).take_while(|next| !next.is_whitespace()).collect()
    }

    pub fn token_count(&self) -> usize {
        self.tokens.len()
    }

    pub fn at(&self, text: &str) -> bool {
        self.peek(0) == text
    }

    pub fn at_end(&self) -> bool {
        self.kind(0) == Kind::End
    }

    /// Whether the token `ahead` follows the one before it with no space between.
    pub fn is_joined(&self, ahead: usize) -> bool {
        self.token(ahead - 1).end == self.token(ahead).start
    }

    pub fn span(&self) -> Span {
        Span::new(self.file, self.token(0).start, self.token(0).end)
    }

    /// From `start` to the last token taken.
    pub fn since(&self, start: Span) -> Span {
        let end = self.position.checked_sub(1).map_or(0, |last| self.tokens[last].end);
        start.to(Span { end, ..start })
    }

    pub fn take(&mut self) -> Word {
        let word = Word { text: self.peek(0).to_owned(), span: self.span() };
        self.skip(1);
        word
    }

    pub fn skip(&mut self, count: usize) {
        self.position = (self.position + count).min(self.limit);
    }

    pub fn eat(&mut self, text: &str) -> bool {
        let found = self.at(text);
        self.skip(usize::from(found));
        found
    }

    /// The number of tokens, from `ahead` on, that spell a keyword such as `no-loop`.
    pub fn hyphenated(&self, ahead: usize, keyword: &str) -> Option<usize> {
        let parts = || keyword.split('-').flat_map(|part| ["-", part]).skip(1);
        parts().enumerate().all(|(index, part)| self.peek(ahead + index) == part).then(|| parts().count())
    }

    pub fn eat_hyphenated(&mut self, keyword: &str) -> bool {
        self.hyphenated(0, keyword).map(|count| self.skip(count)).is_some()
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text) { Ok(()) } else { self.expected(&format!("`{text}`")) }
    }

    pub fn expected<T>(&self, what: &str) -> Parsed<T> {
        let message = match (self.kind(0), self.peek(0)) {
            (Kind::End, _) => format!("expected {what}, but the file ends"),
            (Kind::Invalid, "\"" | "'") => "this quote is never closed".to_owned(),
            (Kind::Invalid, text) if text.starts_with("/*") => "this comment is never closed".to_owned(),
            (_, text) => format!("expected {what}, found `{}`", text.chars().take(40).collect::<String>()),
        };
        let span = if self.at_end() { self.last_span() } else { self.span() };
        let error = Diagnostic::error("syntax", span, message);
        Err(Box::new(if self.at("#") { error.help("comments begin with `//`, not `#`") } else { error }))
    }

    /// That of the last token taken.
    pub fn last_text(&self) -> &'a str {
        &self.text[self.last_span().start..self.last_span().end]
    }

    fn last_span(&self) -> Span {
        let token = self.tokens[self.position.saturating_sub(1)];
        Span::new(self.file, token.start, token.end)
    }

    pub fn name(&mut self, what: &str) -> Parsed<Word> {
        if self.kind(0) == Kind::Name { short(self.take()) } else { self.expected(what) }
    }

    /// A name, or any text in quotes.
    pub fn name_or_text(&mut self, what: &str) -> Parsed<Word> {
        if self.kind(0) != Kind::Text {
            return self.name(what);
        }
        let word = self.take();
        short(Word { text: lexer::unquote(&word.text), ..word })
    }

    /// `a.b.C`
    pub fn qualified_name(&mut self, what: &str) -> Parsed<Word> {
        let mut word = self.name(what)?;
        while self.at(".") && self.kind(1) == Kind::Name {
            word.text.push('.');
            word.text.push_str(self.peek(1));
            self.skip(2);
        }
        word.span = self.since(word.span);
        short(word)
    }

    /// A type without its arguments; an array's name ends in `[]`.
    pub fn type_name(&mut self) -> Parsed<Word> {
        let mut word = self.qualified_name("a type")?;
        self.skip_type_arguments();
        while self.at(".") && self.kind(1) == Kind::Name {
            word.text.extend([".", self.peek(1)]);
            self.skip(2);
            self.skip_type_arguments();
        }
        while self.at("[") && self.peek(1) == "]" {
            word.text.push_str("[]");
            self.skip(2);
        }
        short(word)
    }

    /// Skips `<…>` if it can only be a list of types, which may be annotated.
    pub fn skip_type_arguments(&mut self) {
        self.attempt(|parser| {
            let mut open = i32::from(parser.eat("<"));
            for _ in 0..LONGEST_TYPE_ARGUMENTS {
                match parser.peek(0) {
                    _ if open == 0 => return Some(()),
                    "@" => {
                        parser.annotations().ok()?;
                        continue;
                    }
                    "<" => open += 1,
                    ">" => open -= 1,
                    "," | "." | "?" | "[" | "]" | "&" => {}
                    _ if parser.kind(0) == Kind::Name => {}
                    _ => return None,
                }
                parser.skip(1);
            }
            None
        });
    }

    /// Skips a bracket and all up to its partner. Returns the span between them.
    pub fn skip_brackets(&mut self) -> Parsed<Span> {
        let partner = self.token(0).partner.map(|distance| self.position + distance.get() as usize);
        let opening = self.take();
        let Some(partner) = partner.filter(|&partner| partner < self.limit) else {
            let message = format!("this `{}` is never closed", opening.text);
            return Err(Box::new(Diagnostic::error("syntax", opening.span, message)));
        };
        self.position = partner + 1;
        Ok(Span::new(self.file, opening.span.end, self.tokens[partner].start))
    }

    /// Skips a token, or a pair of brackets with all that is in them.
    pub fn skip_one(&mut self) -> Parsed<()> {
        if matches!(self.peek(0), "(" | "[" | "{") {
            self.skip_brackets()?;
        } else {
            self.skip(1);
        }
        Ok(())
    }

    /// Items between commas, up to and including `close`.
    pub fn list<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(",") && !self.at(close) {
                return self.expected(&format!("`,` or `{close}`"));
            }
        }
        Ok(items)
    }

    /// A part that must be followed by `close`.
    pub fn closed_by<T>(&mut self, close: &str, part: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let part = part(self)?;
        self.expect(close).map(|()| part)
    }

    /// Runs `parse`, and goes back to where it began if it finds nothing.
    pub fn attempt<T>(&mut self, parse: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let position = self.position;
        let result = parse(self);
        if result.is_none() {
            self.position = position;
        }
        result
    }

    /// Runs `parse` on the tokens with these indices alone, and leaves the position as it was.
    pub fn within<T>(&mut self, tokens: std::ops::Range<usize>, parse: impl FnOnce(&mut Self) -> T) -> T {
        let saved = (self.position, self.limit, self.in_constraint);
        (self.position, self.limit, self.in_constraint) = (tokens.start, tokens.end, false);
        let result = parse(self);
        (self.position, self.limit, self.in_constraint) = saved;
        result
    }
}

pub fn short(name: Word) -> Parsed<Word> {
    if name.text.len() <= LONGEST_NAME {
        return Ok(name);
    }
    Err(Box::new(Diagnostic::error("too-large", name.span, format!("this name has more than {LONGEST_NAME} bytes"))))
}
