//! A DRL rule or query: its header, attributes and consequences.

use super::code::Code;
use super::lexer::{self, Kind};
use super::parser::{Parsed, Parser};
use super::syntax::{Attribute, Query, Rule, RuleBody};
use crate::diagnostic::Diagnostic;
use crate::source::Word;

#[rustfmt::skip]
const ATTRIBUTES: [&str; 16] = [
    "salience", "enabled", "no-loop", "auto-focus", "lock-on-active", "refract", "direct", "agenda-group",
    "activation-group", "ruleflow-group", "date-effective", "date-expires", "dialect", "calendars", "timer", "duration",
];

impl Parser<'_> {
    /// Reads into `rule`, so that a broken rule keeps its name and whatever was read before the error.
    pub fn rule_after_name(&mut self, rule: &mut Rule) -> Parsed<()> {
        if self.eat("extends") {
            rule.parent = Some(self.name_or_text("the name of the parent rule")?);
        }
        self.annotations()?;
        if self.eat("attributes") {
            self.eat(":");
        }
        rule.attributes_start = self.since(rule.span).end;
        while let Some(name) = self.attribute_at(0) {
            rule.attributes.push(self.attribute(name)?);
            self.eat(",");
            self.annotations()?;
        }
        let mut conditions = Vec::new();
        if self.eat("when") {
            self.eat(":");
            conditions = self.conditions()?;
        } else if !self.at("then") {
            let written = self.word();
            let known = ATTRIBUTES.into_iter().chain(["when"]);
            return self.expected("`when` or an attribute").map_err(|error| Box::new(error.suggest(&written, known)));
        }
        let mut consequences = Vec::new();
        loop {
            self.expect("then")?;
            if !consequences.is_empty() {
                self.skip_brackets()?;
            }
            consequences.push(self.consequence(&rule.name)?);
            if self.eat("end") {
                rule.body = RuleBody::Drl { conditions, consequences };
                return Ok(());
            }
        }
    }

    /// Whether the next token is the `end` of a rule, and not a Java variable of that name.
    fn at_rule_end(&self) -> bool {
        let after = 1 + usize::from(self.peek(1) == ";");
        let alone_on_line =
            self.token(0).starts_line && self.token(after).starts_line && self.kind(after) == Kind::Name;
        self.at("end") && (self.kind(after) == Kind::End || self.opens_item(after) || alone_on_line)
    }

    fn consequence(&mut self, rule: &Word) -> Parsed<Code> {
        let (first, start) = (self.position, self.span());
        while !(self.at_rule_end() || (self.at("then") && self.peek(1) == "[")) {
            let next_rule = self.token(0).starts_line && self.at("rule") && self.kind(1) == Kind::Text;
            if self.kind(0) == Kind::Invalid && self.peek(0).starts_with("/*") {
                return self.expected("`end`");
            }
            if self.at_end() || next_rule {
                let message = format!("rule \"{}\" has no `end`", rule.text);
                return Err(Box::new(Diagnostic::error("syntax", rule.span, message)));
            }
            self.skip(1);
        }
        Ok(self.code(first..self.position, self.since(start)))
    }

    pub fn attribute_at(&self, ahead: usize) -> Option<&'static str> {
        ATTRIBUTES.into_iter().find(|name| self.hyphenated(ahead, name).is_some())
    }

    pub fn attribute(&mut self, name: &'static str) -> Parsed<Attribute> {
        let start = self.span();
        self.eat_hyphenated(name);
        let from = self.span();
        let mut expression = None;
        let mut value = None;
        match name {
            "salience" | "enabled" if self.eat("(") => expression = Some(self.closed_by(")", Self::expression)?),
            "salience" | "enabled" => expression = Some(self.arithmetic()?),
            "timer" | "duration" if self.at("(") => _ = self.skip_brackets()?,
            "timer" | "duration" => _ = self.arithmetic()?,
            "no-loop" | "auto-focus" | "lock-on-active" | "refract" | "direct" => {
                let off = self.eat("false");
                self.eat("true");
                value = Some((!off).to_string());
            }
            _ if self.kind(0) == Kind::Text => {
                value = Some(lexer::unquote(&self.take().text));
                while name == "calendars" && self.at(",") && self.kind(1) == Kind::Text {
                    self.skip(2);
                }
            }
            _ => return self.expected(&format!("the value of `{name}` in quotes")),
        }
        let written = self.since(from);
        let value = value.unwrap_or_else(|| self.text[written.start..written.end].to_owned());
        Ok(Attribute { name, value, expression, span: self.since(start) })
    }

    pub fn query(&mut self) -> Parsed<Query> {
        let name = self.name_or_text("the name of the query")?;
        let parameters = self.attempt(|parser| parser.parameters().ok()).unwrap_or_default();
        self.annotations()?;
        let conditions = self.conditions()?;
        self.expect("end")?;
        Ok(Query { name, parameters, conditions })
    }
}
