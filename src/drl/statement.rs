//! Statements of Java and MVEL. Semicolons are optional, as in MVEL: Drools itself checks the code when it builds.

use std::ops::Range;

use super::code::{Code, Expr, ExprKind, Parameter, Statement};
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use crate::source::{Span, Word};

impl Parser<'_> {
    /// Reads the tokens with these indices as code. Code that cannot be read is no error, but is marked.
    pub fn code(&mut self, tokens: Range<usize>, span: Span) -> Code {
        let statements = self.within(tokens, |parser| {
            let mut statements = Vec::new();
            while !parser.at_end() {
                parser.statement(&mut statements).ok()?;
            }
            Some(statements)
        });
        Code { span, statements }
    }

    /// The code between the next bracket and its partner.
    pub fn bracketed_code(&mut self, opening: &str) -> Parsed<Code> {
        if !self.at(opening) {
            return self.expected(&format!("`{opening}`"));
        }
        let first = self.position + 1;
        let span = self.skip_brackets()?;
        Ok(self.code(first..self.position - 1, span))
    }

    /// `(T a, b)`; types are optional.
    pub fn parameters(&mut self) -> Parsed<Vec<Parameter>> {
        self.expect("(")?;
        self.list(")", |parser| {
            parser.annotations()?;
            parser.eat("final");
            let mut first = parser.type_name()?;
            if parser.at(".") && parser.peek(1) == "." {
                parser.skip(3);
                first.text.push_str("[]");
            }
            if parser.kind(0) != Kind::Name {
                return Ok(Parameter { class: None, name: first.text });
            }
            let name = parser.take().text;
            parser.array_suffix(&mut first)?;
            Ok(Parameter { class: Some(first), name })
        })
    }

    /// The brackets in `int values[]`.
    pub(super) fn array_suffix(&mut self, class: &mut Word) -> Parsed<()> {
        while self.eat("[") {
            self.expect("]")?;
            class.text.push_str("[]");
        }
        Ok(())
    }

    pub(super) fn statement(&mut self, out: &mut Vec<Statement>) -> Parsed<()> {
        self.nested(|parser| parser.flat_statement(out))
    }

    /// Reads a statement's head only; its body is the next statement, since order and nesting are not kept.
    fn flat_statement(&mut self, out: &mut Vec<Statement>) -> Parsed<()> {
        match (self.peek(0), self.peek(1)) {
            ("{", _) => {
                self.skip(1);
                while !self.eat("}") {
                    self.statement(out)?;
                }
            }
            (";" | "else" | "do" | "finally" | "final", _) | ("try", "{") => self.skip(1),
            ("default", ":" | "->") => self.skip(2),
            ("if" | "while" | "switch" | "synchronized" | "until", "(") => {
                self.skip(2);
                out.push(Statement::Test(self.closed_by(")", Self::expression)?));
            }
            ("for" | "foreach" | "try", "(") => self.loop_head(out)?,
            ("catch", "(") => {
                self.skip(1);
                let inside = self.skip_brackets()?;
                let name = self.text[inside.start..inside.end].split_whitespace().last().unwrap_or_default();

                // An exception may hold whatever the code has stored, as an element of a new list may.
                let over = Expr { kind: ExprKind::Collection(Vec::new()), span: inside };
                out.push(Statement::Each { class: None, name: name.to_owned(), over });
            }
            // Patterns bind variables to parts of a value that is no longer known here.
            ("case", _) if self.kind(2) == Kind::Name || matches!(self.peek(2), "(" | "<") => {
                return self.expected("a constant");
            }
            ("case", _) => {
                while !(self.eat(":") || self.eat("->") || self.at_end()) {
                    self.skip(1);
                }
            }
            ("break" | "continue", _) => self.skip(1 + usize::from(self.kind(1) == Kind::Name && self.peek(2) == ";")),
            ("return", ";" | "}" | "") => self.skip(1),
            ("yield", next) if matches!(self.kind(1), Kind::Name | Kind::Number | Kind::Text) || next == "(" => {
                self.skip(1);
                out.push(Statement::Return(self.expression()?));
            }
            ("return" | "throw" | "assert", _) => {
                let kind = if self.take().text == "return" { Statement::Return } else { Statement::Test };
                out.push(kind(self.expression()?));
            }
            (_, ":") if self.kind(0) == Kind::Name => self.skip(2),
            _ => self.simple_statement(out)?,
        }
        Ok(())
    }

    fn loop_head(&mut self, out: &mut Vec<Statement>) -> Parsed<()> {
        self.skip(2);
        self.eat("final");
        let each = self.attempt(|parser| {
            let class = if parser.peek(1) == ":" { None } else { Some(parser.type_name().ok()?) };
            let name = parser.name("a variable").ok()?.text;
            parser.eat(":").then_some((class, name))
        });
        if let Some((class, name)) = each {
            out.push(Statement::Each { class, name, over: self.expression()? });
            return self.expect(")");
        }
        while !self.eat(")") {
            if !(self.eat(";") || self.eat(",")) {
                self.simple_statement(out)?;
                if let Some(Statement::Run(test)) = out.pop_if(|last| matches!(last, Statement::Run(_))) {
                    out.push(Statement::Test(test));
                }
            }
        }
        Ok(())
    }

    fn simple_statement(&mut self, out: &mut Vec<Statement>) -> Parsed<()> {
        let class = self.attempt(|parser| {
            let class = parser.type_name().ok()?;
            let declares = parser.kind(0) == Kind::Name
                && class.text != "new"
                && (matches!(parser.peek(1), "=" | ";" | "," | "[") || parser.token(1).starts_line)
                && (!parser.token(0).starts_line || class.text.starts_with(char::is_uppercase));
            declares.then_some(class)
        });
        let Some(class) = class else {
            let Expr { kind, span } = self.expression()?;
            // MVEL calls a method that is named without brackets.
            let kind = match kind {
                ExprKind::Field(target, name) => ExprKind::Call { target: Some(target), name, arguments: Vec::new() },
                other => other,
            };
            out.push(Statement::Run(Expr { kind, span }));
            // Without this, code in a form that is not known here would be read as several harmless statements.
            let ended = matches!(self.peek(0), ";" | "}" | ")" | "," | "") || self.token(0).starts_line;
            let after_block = self.text[..self.token(0).start].trim_end().ends_with('}');
            return if ended || after_block { Ok(()) } else { self.expected("`;`") };
        };
        loop {
            let (name, mut class) = (self.name("a variable")?.text, class.clone());
            self.array_suffix(&mut class)?;
            let value = if self.eat("=") { Some(self.expression()?) } else { None };
            out.push(Statement::Local {
                class: Some(class).filter(|class| !matches!(&*class.text, "var" | "val" | "lombok.val")),
                name,
                value,
            });
            if !self.eat(",") {
                return Ok(());
            }
        }
    }
}
