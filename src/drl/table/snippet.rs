//! The code at the top of a column, and how a cell's value goes into it.

use std::ops::Range;

use super::trimmed;

/// Of one rule.
pub const LONGEST: usize = 4 << 20;

const PARAMETER: &str = "$param";

/// Of one parameter in one snippet.
const MOST_REPLACED: usize = 256;

const OPERATORS: [&str; 9] =
    ["=", "<", ">", "contains", "matches", "memberOf", "str[startsWith]", "str[endsWith]", "str[length]"];

pub struct Snippet {
    template: String,
    /// The template has quotes for the value, so the cell's own go.
    is_completed: bool,
}

impl Snippet {
    pub fn new(template: String) -> Self {
        Self { template, is_completed: false }
    }

    /// Below a pattern, a field alone is compared with the value, and `?` makes a test that takes none.
    pub fn constraint(text: &str) -> Self {
        if text.contains(PARAMETER) || text.contains("$1") || forall(text).is_some() {
            return Self::new(text.to_owned());
        }
        let template = match text.strip_suffix('?') {
            Some(test) => test.to_owned(),
            None if OPERATORS.iter().any(|operator| text.ends_with(operator)) => format!("{text} \"{PARAMETER}\""),
            None => format!("{text} == \"{PARAMETER}\""),
        };
        Self { template, is_completed: true }
    }

    pub fn is_forall(&self) -> bool {
        forall(&self.template).is_some()
    }

    /// Nothing if the code would be too long.
    pub fn fill(&self, value: &str, keeps_quotes: bool) -> Option<String> {
        let value = if self.is_completed && !keeps_quotes { without_quotes(value) } else { value };
        if self.is_forall() {
            let (mut code, mut rest, values) = (String::new(), self.template.as_str(), split(value));
            while let Some((whole, operator, body)) = forall(rest) {
                code += &rest[..whole.start];
                for (index, one) in values.iter().enumerate() {
                    code.extend((index > 0).then(|| format!(" {operator} ")));
                    code += &replace(body, "$", one).filter(|_| code.len() <= LONGEST)?;
                }
                rest = &rest[whole.end..];
            }
            Some(code + rest)
        } else if self.template.contains("$1") {
            // From the last, so that `$10` is not taken for `$1`.
            let mut values = split(value).into_iter().take(MOST_REPLACED).enumerate().rev();
            values.try_fold(self.template.clone(), |code, (index, one)| replace(&code, &format!("${}", index + 1), one))
        } else {
            replace(&self.template, PARAMETER, value)
        }
    }
}

fn replace(template: &str, name: &str, value: &str) -> Option<String> {
    let size = template.len() + template.matches(name).take(MOST_REPLACED).count() * value.len();
    (size <= LONGEST).then(|| template.replacen(name, &value.replace('\n', "\\n"), MOST_REPLACED))
}

/// The first `forall(operator){body}`.
fn forall(text: &str) -> Option<(Range<usize>, &str, &str)> {
    let mut start = 0;
    let mut pieces = text.split_inclusive(['{', '}']).peekable();
    while let (Some(head), Some(next)) = (pieces.next(), pieces.peek()) {
        let body = next.strip_suffix('}').filter(|body| !body.is_empty());
        if let Some(((before, operator), body)) =
            head.strip_suffix("){").and_then(|own| own.split_once("forall(")).zip(body)
        {
            return Some((start + before.len()..start + head.len() + next.len(), operator, body));
        }
        start += head.len();
    }
    None
}

/// At the commas that are outside quotes and brackets.
fn split(text: &str) -> Vec<&str> {
    let (mut quote, mut depth, mut before) = (None, 0, ' ');
    let is_between = |character| {
        match (quote, character) {
            (None, '"' | '\'') if before != '\\' => quote = Some(character),
            (Some(open), _) if open == character && before != '\\' => quote = None,
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            _ => {}
        }
        before = character;
        character == ',' && quote.is_none() && depth == 0
    };
    text.split_terminator(is_between).map(trimmed).collect()
}

fn without_quotes(text: &str) -> &str {
    let pairs = [('"', '"'), ('“', '”'), ('“', '“'), ('”', '”')];
    let within = |&(open, close): &(char, char)| {
        text.strip_prefix(open)?.strip_suffix(close).filter(|inner| !inner.contains(close))
    };
    pairs.iter().find_map(within).unwrap_or(text)
}

/// The line breaks of a value are written `\n`, which outside quotes stands for a space.
pub fn with_spaces(code: &str) -> String {
    let (mut joined, mut is_quoted) = (String::new(), false);
    for (index, piece) in code.split("\\n").enumerate() {
        joined.extend((index > 0).then_some(if is_quoted { "\\n" } else { " " }));
        joined += piece;
        is_quoted ^= (piece.matches('"').count() - piece.matches("\\\"").count()) % 2 == 1;
    }
    joined
}

/// What stands around and between the constraints of a pattern.
#[derive(Default)]
pub struct Frame {
    pub opening: String,
    pub between: &'static str,
    pub closing: String,
}

impl Frame {
    pub fn of(pattern: &str) -> Self {
        let watch = pattern.find("@watch").filter(|&at| at > 0).unwrap_or(pattern.len());
        let (pattern, watch) = (trimmed(&pattern[..watch]), &pattern[watch..]);
        let is_of_a_word = |character: char| character.is_ascii_alphanumeric() || character == '_';
        let bare = without_brackets(pattern).unwrap_or(pattern);
        if let Some(before) = bare.trim_end().strip_suffix("eval").filter(|before| !before.ends_with(is_of_a_word)) {
            return Self { opening: format!("{before}eval("), between: " &&", closing: ")".to_owned() };
        }
        let around = || pattern.match_indices("from").map(|(at, word)| (&pattern[..at], &pattern[at + word.len()..]));
        let is_spaced = |(before, after): &(&str, &str)| {
            before.ends_with(char::is_whitespace) && after.starts_with(char::is_whitespace)
        };
        let after_brackets = around().filter(|(_, after)| !after.starts_with(is_of_a_word));
        let source = after_brackets.filter_map(|(before, after)| Some((without_brackets(before)?, after)));
        let (opening, closing) = match source.chain(around().filter(is_spaced)).next() {
            Some((class, source)) => (format!("{}(", class.trim_end()), format!(") from{source}")),
            None if bare == pattern && pattern.ends_with(')') => (pattern.to_owned(), String::new()),
            None => (format!("{bare}("), ")".to_owned()),
        };
        Self { opening, between: ",", closing: format!("{closing} {watch}").trim_end().to_owned() }
    }
}

/// What stands before a final `()`.
fn without_brackets(text: &str) -> Option<&str> {
    text.trim_end().strip_suffix(')')?.trim_end().strip_suffix('(')
}
