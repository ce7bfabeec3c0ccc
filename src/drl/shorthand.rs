//! The paper's shorthand: `Rule 1 when At0 > 0.5 && At3 < 0.2 then Turn on the alarm`.

use super::lexer::{self, Kind};
use super::parser::{Parsed, Parser, short};
use super::syntax::{Comparison, Operand, RuleBody};
use crate::diagnostic::Diagnostic;
use crate::source::Word;

/// Each operator as written, as DRL spells it, and with its sides swapped.
const OPERATORS: [[&str; 3]; 7] = [
    [">", ">", "<"],
    [">=", ">=", "<="],
    ["<", "<", ">"],
    ["<=", "<=", ">="],
    ["==", "==", "=="],
    ["=", "==", "=="],
    ["!=", "!=", "!="],
];

impl Parser<'_> {
    /// `Rule 7` is named `Rule 7`, and `Rule "Too hot"` is named `Too hot`.
    pub fn shorthand_name(&mut self) -> Parsed<Word> {
        let keyword = self.take();
        if self.kind(0) == Kind::Text {
            return self.name_or_text("a name");
        }
        let text = format!("Rule {}", self.take().text);
        short(Word { text, span: self.since(keyword.span) })
    }

    pub fn shorthand_body(&mut self) -> Parsed<RuleBody> {
        if !self.eat_word("when") {
            return self.expected("`when`");
        }
        let mut comparisons = vec![self.shorthand_comparison()?];
        while self.eat("&&") || self.eat(",") || self.eat_word("and") {
            comparisons.push(self.shorthand_comparison()?);
        }
        if self.at("||") || self.at("or") {
            let error = Diagnostic::error("syntax", self.span(), "the shorthand has no `or`");
            return Err(Box::new(error.help("write one rule for each alternative, or write this rule in DRL")));
        }
        if !self.eat_word("then") {
            return self.expected("`&&` or `then`");
        }
        let action = if self.kind(0) == Kind::Action { self.take().text } else { String::new() };
        Ok(RuleBody::Shorthand { comparisons, action: action.split_whitespace().collect::<Vec<_>>().join(" ") })
    }

    fn eat_word(&mut self, word: &str) -> bool {
        let found = self.peek(0).eq_ignore_ascii_case(word);
        self.skip(usize::from(found));
        found
    }

    fn shorthand_comparison(&mut self) -> Parsed<Comparison> {
        self.count_pattern()?;
        let start = self.span();
        // A stream whose name has spaces is written in quotes, on the left.
        let left = match self.kind(0) {
            Kind::Text => Operand::Stream(self.name_or_text("a stream")?),
            _ => self.shorthand_operand("a comparison such as `At0 > 0.5`")?,
        };
        let Some(&[_, operator, swapped]) = OPERATORS.iter().find(|[written, ..]| self.at(written)) else {
            return self.expected("one of `>`, `>=`, `<`, `<=`, `==` and `!=`");
        };
        self.skip(1);
        match (left, self.shorthand_operand("a number, a text or a stream")?) {
            (Operand::Stream(stream), operand) => Ok(Comparison { stream, operator, operand }),
            (operand, Operand::Stream(stream)) => Ok(Comparison { stream, operator: swapped, operand }),
            _ => Err(Box::new(Diagnostic::error("syntax", self.since(start), "this comparison names no stream"))),
        }
    }

    fn shorthand_operand(&mut self, what: &str) -> Parsed<Operand> {
        let sign = if self.eat("-") { Some(-1.0) } else { self.eat("+").then_some(1.0) };
        let operand = match (self.kind(0), self.peek(0), sign) {
            (Kind::Number, digits, _) => match digits.parse::<f64>() {
                Ok(number) if number.is_finite() => Operand::Number(sign.unwrap_or(1.0) * number),
                _ => return self.expected("a number"),
            },
            (Kind::Text, text, None) => Operand::Text(lexer::unquote(text)),
            (_, flag @ ("true" | "false"), None) => Operand::Boolean(flag == "true"),
            (Kind::Name, name, None) if !name.eq_ignore_ascii_case("then") => return Ok(Operand::Stream(self.take())),
            _ => return self.expected(what),
        };
        self.skip(1);
        Ok(operand)
    }
}
