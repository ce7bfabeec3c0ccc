//! The operands of expressions: literals, names, `new`, and the calls, fields and indexes that follow them.

use super::code::{Expr, ExprKind, Statement};
use super::lexer::{Kind, unquote};
use super::parser::{Parsed, Parser, short};
use crate::source::Word;

impl Parser<'_> {
    pub(super) fn postfix(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let (start, mark) = (parser.span(), parser.mark());
            let mut value = parser.primary()?;
            loop {
                let same_line = !parser.token(0).starts_line;
                if matches!(parser.peek(0), "." | "!." | "[" | "#" | "::") {
                    parser.deepen()?;
                }
                let kind = match parser.peek(0) {
                    "." | "!." => parser.member(value)?,
                    "[" if same_line => {
                        parser.skip(1);
                        ExprKind::Index(Box::new(value), Box::new(parser.closed_by("]", Self::expression)?))
                    }
                    "#" => ExprKind::Cast(parser.inline_cast()?, Box::new(value)),
                    "::" => {
                        parser.skip(1);
                        ExprKind::MethodReference(Box::new(value), parser.name("a method")?.text)
                    }
                    "++" | "--" if same_line => {
                        parser.skip(1);
                        let kind = parser.step(mark, value)?;
                        return Ok(parser.finish(start, kind));
                    }
                    _ => return Ok(value),
                };
                value = parser.finish(start, kind);
            }
        })
    }

    /// The type in `address#org.acme.Long.street`: up to its first capitalised part.
    fn inline_cast(&mut self) -> Parsed<Word> {
        self.skip(1);
        let mut class = self.name("a type")?;
        let mut last = class.text.clone();
        while !last.starts_with(char::is_uppercase) && self.eat(".") {
            last = self.name("a type")?.text;
            class.text.extend([".", &last]);
        }
        short(class)
    }

    fn member(&mut self, target: Expr) -> Parsed<ExprKind> {
        self.skip(1);
        self.eat("?");
        self.skip_type_arguments();
        let target = Box::new(target);
        if self.at("(") || self.at("{") {
            let close = if self.take().text == "(" { ")" } else { "}" };
            return Ok(ExprKind::Inside { target, body: self.list(close, Self::expression)?, notifies: false });
        }
        let name = self.name("a field or method")?.text;
        Ok(match self.arguments()? {
            Some(arguments) => ExprKind::Call { target: Some(target), name, arguments },
            None if name == "class" => ExprKind::Constant,
            None => ExprKind::Field(target, name),
        })
    }

    fn arguments(&mut self) -> Parsed<Option<Vec<Expr>>> {
        if !self.at("(") || self.opens_short_comparisons() {
            return Ok(None);
        }
        self.skip(1);
        self.list(")", Self::expression).map(Some)
    }

    pub(super) fn primary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        if let Some(parameters) = self.attempt(Self::lambda_parameters) {
            let body = self.lambda_body()?;
            return Ok(self.finish(start, ExprKind::Lambda { parameters, body }));
        }
        let kind = match (self.kind(0), self.peek(0)) {
            (Kind::Number, _) => ExprKind::Number(self.take().text),
            (Kind::Text, _) => ExprKind::Text(unquote(&self.take().text)),
            (_, "true" | "false" | "null") => {
                self.skip(1);
                ExprKind::Constant
            }
            (_, "new") if self.kind(1) == Kind::Name => self.creation()?,
            (_, "modify" | "with") if self.peek(1) == "(" && !self.in_constraint => self.modification()?,
            (_, "switch") if self.peek(1) == "(" && !self.in_constraint => self.switch()?,
            (Kind::Name, _) => {
                let name = self.take().text;
                match self.arguments()? {
                    Some(arguments) => ExprKind::Call { target: None, name, arguments },
                    None => ExprKind::Name(name),
                }
            }
            (_, "(") => {
                self.skip(1);
                self.closed_by(")", Self::expression)?.kind
            }
            (_, "[" | "{") => ExprKind::Collection(self.elements()?),
            (_, "/" | "?") if self.in_constraint && (self.at("/") || self.peek(1) == "/") => {
                self.errors.push(self.oopath_error());
                while !(self.at(",") || self.at(")") || self.at_end()) {
                    self.skip_one()?;
                }
                ExprKind::Constant
            }
            _ => return self.expected("a value"),
        };
        Ok(self.finish(start, kind))
    }

    fn switch(&mut self) -> Parsed<ExprKind> {
        let mut body = Vec::new();
        self.statement(&mut body)?;
        self.expect("{")?;
        while !self.eat("}") {
            let is_label = matches!(self.peek(0), "case" | "default");
            self.statement(&mut body)?;
            let follows_arrow = is_label && self.last_text() == "->";
            if follows_arrow && !matches!(self.peek(0), "{" | "throw") {
                body.push(Statement::Return(self.expression()?));
            }
        }
        Ok(ExprKind::Switch(body))
    }

    /// `[a, b]`, `[key : value]` or `{a, b}`.
    fn elements(&mut self) -> Parsed<Vec<Expr>> {
        let close = if self.take().text == "[" { "]" } else { "}" };
        self.eat(":");
        let entries = self.list(close, |parser| {
            let first = parser.as_java(Self::expression)?;
            Ok(if parser.eat(":") { vec![first, parser.as_java(Self::expression)?] } else { vec![first] })
        })?;
        Ok(entries.into_iter().flatten().collect())
    }

    fn creation(&mut self) -> Parsed<ExprKind> {
        self.skip(1);
        let class = self.type_name()?;
        // MVEL needs no brackets after `new`.
        let is_array = self.at("[") || class.text.ends_with("[]");
        let Some(mut arguments) = self.arguments()?.or((!is_array).then(Vec::new)) else {
            let mut elements = Vec::new();
            while self.at("[") || self.at("{") {
                elements.extend(self.elements()?);
            }
            return Ok(ExprKind::Collection(elements));
        };
        if self.at("{") && !self.in_constraint {
            // The methods of an anonymous class are closures that the new object holds.
            for method in self.anonymous_methods()? {
                let parameters = method.parameters.into_iter().map(|parameter| parameter.name).collect();
                let body: Option<Vec<Statement>> = method.body.and_then(|body| body.statements);
                let Some(body) = body else { return self.expected("a readable method") };
                arguments.push(Expr { kind: ExprKind::Lambda { parameters, body }, span: method.name.span });
            }
        }
        Ok(ExprKind::New { class, arguments })
    }

    fn modification(&mut self) -> Parsed<ExprKind> {
        let notifies = self.take().text == "modify";
        self.skip(1);
        let target = Box::new(self.closed_by(")", Self::expression)?);
        let mut body = Vec::new();
        if self.eat("{") {
            while !self.eat("}") {
                body.push(self.expression()?);
                let _ = self.eat(",") || self.eat(";");
            }
        }
        Ok(ExprKind::Inside { target, body, notifies })
    }
}
