//! Expressions of Java, MVEL and DRL constraints, in one grammar.

use super::code::{Expr, ExprKind, Statement};
use super::lexer::Kind;
use super::limits::Mark;
use super::parser::{Parsed, Parser};
use crate::source::Span;

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];
const ARITHMETIC: [&str; 9] = ["+", "-", "*", "/", "%", "&", "|", "^", "<<"];
const ASSIGNMENTS: [&str; 10] = ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<="];
#[rustfmt::skip]
const WORD_OPERATORS: [&str; 22] = [
    "after", "before", "coincides", "during", "finishedby", "finishes", "includes", "meets", "metby", "overlappedby",
    "overlaps", "startedby", "starts", "contains", "excludes", "in", "isA", "matches", "memberOf", "notin",
    "soundslike", "str",
];

pub fn is_temporal(operator: &str) -> bool {
    WORD_OPERATORS[..13].contains(&operator)
}

impl Parser<'_> {
    pub(super) fn finish(&self, start: Span, kind: ExprKind) -> Expr {
        Expr { kind, span: self.since(start) }
    }

    pub fn expression(&mut self) -> Parsed<Expr> {
        self.nested(|parser| {
            let (start, mark) = (parser.span(), parser.mark());
            let left = parser.joined("||", ExprKind::Or, |parser| parser.joined("&&", ExprKind::And, Self::test))?;
            if parser.at("?") && !(parser.kind(1) == Kind::Name && parser.token(0).starts_line && parser.is_joined(1)) {
                parser.skip(1);
                // A name before the colon is no binding here.
                let yes = parser.closed_by(":", |parser| parser.as_java(Self::expression))?;
                let no = parser.expression()?;
                return Ok(parser.finish(start, ExprKind::Choice(Box::new([left, yes, no]))));
            }
            if parser.in_constraint && parser.at("=") {
                return parser.expected("`==` or another comparison");
            }
            if !ASSIGNMENTS.contains(&parser.peek(0)) {
                return Ok(left);
            }
            let read = if parser.take().text == "=" { None } else { Some(parser.copy(mark, &left)?) };
            let mut value = parser.expression()?;
            if let Some(read) = read {
                value = parser.finish(start, ExprKind::Arithmetic(vec![read, value]));
            }
            Ok(parser.finish(start, ExprKind::Assign(Box::new(left), Box::new(value))))
        })
    }

    pub fn constraint(&mut self) -> Parsed<Expr> {
        self.in_mode(true, Self::expression)
    }

    pub(super) fn as_java<T>(&mut self, parse: impl FnOnce(&mut Self) -> T) -> T {
        self.in_mode(false, parse)
    }

    fn in_mode<T>(&mut self, in_constraint: bool, parse: impl FnOnce(&mut Self) -> T) -> T {
        let saved = std::mem::replace(&mut self.in_constraint, in_constraint);
        let result = parse(self);
        self.in_constraint = saved;
        result
    }

    fn joined(
        &mut self,
        operator: &str,
        kind: fn(Vec<Expr>) -> ExprKind,
        operand: fn(&mut Self) -> Parsed<Expr>,
    ) -> Parsed<Expr> {
        let start = self.span();
        let first = self.chain(operand)?;
        if !self.at(operator) {
            return Ok(first);
        }
        let mut operands = vec![first];
        while self.eat(operator) {
            self.annotations()?;
            operands.push(self.chain(operand)?);
        }
        Ok(self.finish(start, kind(operands)))
    }

    /// The length in tokens of the comparison operator at `ahead`, if there is one.
    fn operator_length(&self, ahead: usize, after_operand: bool) -> Option<usize> {
        if COMPARISONS.contains(&self.peek(ahead)) {
            return Some(1);
        }
        let word = ahead + usize::from(self.peek(ahead) == "not");
        let known = WORD_OPERATORS.contains(&self.peek(word));
        let operand_follows = matches!(self.kind(word + 1), Kind::Name | Kind::Number | Kind::Text);
        let is_operator = match (self.in_constraint, after_operand) {
            // Users can register operators of their own.
            (true, true) => {
                known || (self.kind(word) == Kind::Name && operand_follows && !self.token(word).starts_line)
            }
            (true, false) => {
                known && (operand_follows || self.peek(word + 1) == "[" || word > ahead || self.peek(word) == "in")
            }
            (false, _) => after_operand && matches!(self.peek(ahead), "contains" | "soundslike"),
        };
        is_operator.then_some(word + 1 - ahead)
    }

    /// A value and the comparisons that follow it.
    fn test(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let abbreviated = self.in_constraint && self.operator_length(0, false).is_some();
        let mut left = if abbreviated { None } else { Some(self.bound_value()?) };
        let mut chained = false;
        loop {
            if let Some(value) = left.take_if(|_| self.at("instanceof")) {
                left = Some(self.instance_test(value)?);
            } else if let Some(length) = self.operator_length(0, left.is_some()) {
                left = Some(self.comparison(start, left, length)?);
            } else if self.in_constraint && self.at("(") && self.opens_short_comparisons() {
                let both = left.into_iter().chain([self.primary()?]).collect();
                left = Some(self.finish(start, ExprKind::And(both)));
            } else {
                return left.map_or_else(|| self.expected("a value"), Ok);
            }
            if std::mem::replace(&mut chained, true) {
                self.deepen()?;
            }
        }
    }

    /// Whether brackets begin as in `age (> 30 && < 40)`.
    pub(super) fn opens_short_comparisons(&self) -> bool {
        let inside = (1..8).find(|&ahead| self.peek(ahead) != "(").unwrap_or(0);
        self.in_constraint && self.operator_length(inside, false).is_some()
    }

    fn bound_value(&mut self) -> Parsed<Expr> {
        if !(self.in_constraint && self.kind(0) == Kind::Name && matches!(self.peek(1), ":" | ":=")) {
            return self.arithmetic();
        }
        let name = self.take();
        self.skip(1);
        let value = self.arithmetic()?;
        Ok(self.finish(name.span, ExprKind::Bind(name.text, Box::new(value))))
    }

    fn instance_test(&mut self, mut value: Expr) -> Parsed<Expr> {
        let (start, operator) = (value.span, self.take().text);
        let class = self.type_name()?;
        let right = Box::new(Expr { kind: ExprKind::Constant, span: class.span });
        if self.kind(0) == Kind::Name && !self.in_constraint && !self.token(0).starts_line {
            let (cast, name) = (self.finish(start, ExprKind::Cast(class, Box::new(value))), self.take().text);
            value = self.finish(start, ExprKind::Bind(name, Box::new(cast)));
        }
        let left = Some(Box::new(value));
        Ok(self.finish(start, ExprKind::Compare { left, operator, negated: false, parameters: None, right }))
    }

    fn comparison(&mut self, start: Span, left: Option<Expr>, length: usize) -> Parsed<Expr> {
        self.skip(length - 1);
        let is_word = self.kind(0) == Kind::Name;
        let operator = self.take().text;
        let takes_parameters = is_word && !matches!(operator.as_str(), "contains" | "memberOf" | "excludes");
        let parameters = if takes_parameters && self.at("[") { Some(self.skip_brackets()?) } else { None };
        let right = if matches!(operator.as_str(), "in" | "notin") {
            let open = self.span();
            self.expect("(")?;
            let values = self.list(")", Self::expression)?;
            self.finish(open, ExprKind::Collection(values))
        } else {
            self.arithmetic()?
        };
        let (left, right) = (left.map(Box::new), Box::new(right));
        Ok(self.finish(start, ExprKind::Compare { left, operator, negated: length > 1, parameters, right }))
    }

    pub(super) fn arithmetic(&mut self) -> Parsed<Expr> {
        let start = self.span();
        let mut operands = vec![self.unary()?];
        loop {
            if self.at(">") && self.peek(1) == ">" && self.is_joined(1) {
                self.skip(2 + usize::from(self.peek(2) == ">"));
            } else if ARITHMETIC.contains(&self.peek(0)) {
                self.skip(1 + usize::from(self.at("*") && self.peek(1) == "*"));
            } else if operands.len() == 1 {
                return Ok(operands.remove(0));
            } else {
                return Ok(self.finish(start, ExprKind::Arithmetic(operands)));
            }
            operands.push(self.unary()?);
        }
    }

    fn unary(&mut self) -> Parsed<Expr> {
        let start = self.span();
        if let Some(class) = self.attempt(Self::cast_prefix) {
            let value = self.nested(Self::unary)?;
            return Ok(self.finish(start, ExprKind::Cast(class, Box::new(value))));
        }
        if !matches!(self.peek(0), "!" | "-" | "+" | "~" | "++" | "--") {
            return self.postfix();
        }
        let (operator, mark) = (self.take().text, self.mark());
        let value = self.nested(Self::unary)?;
        let kind = match (operator.as_str(), &value.kind) {
            ("!", _) => ExprKind::Not(Box::new(value)),
            ("-", ExprKind::Number(digits)) => ExprKind::Number(format!("-{digits}")),
            ("++" | "--", _) => self.step(mark, value)?,
            _ => ExprKind::Arithmetic(vec![value]),
        };
        Ok(self.finish(start, kind))
    }

    fn cast_prefix(&mut self) -> Option<crate::source::Word> {
        if !(self.at("(") && self.kind(1) == Kind::Name) {
            return None;
        }
        self.skip(1);
        let class = self.type_name().ok()?;
        let names_class = class.text.rsplit('.').next().is_some_and(|last| last.starts_with(char::is_uppercase));
        let is_primitive = super::java::is_primitive(class.text.trim_end_matches("[]"));
        let is_cast = self.eat(")")
            && (names_class || is_primitive)
            && (matches!(self.kind(0), Kind::Name | Kind::Number | Kind::Text)
                || self.at("(")
                || (is_primitive && self.at("-")))
            && !is_temporal(self.peek(0))
            && !self.at("instanceof");
        is_cast.then_some(class)
    }

    /// `a -> …` or `(T a, b) -> …`, up to and including the arrow.
    pub(super) fn lambda_parameters(&mut self) -> Option<Vec<String>> {
        let parameters = if self.kind(0) == Kind::Name && self.peek(1) == "->" {
            vec![self.take().text]
        } else if self.at("(") && (self.peek(1) == ")" || self.kind(1) == Kind::Name) {
            self.parameters().ok()?.into_iter().map(|parameter| parameter.name).collect()
        } else {
            return None;
        };
        self.eat("->").then_some(parameters)
    }

    pub(super) fn lambda_body(&mut self) -> Parsed<Vec<Statement>> {
        let mut body = Vec::new();
        if self.at("{") {
            self.as_java(|parser| parser.statement(&mut body))?;
        } else {
            body.push(Statement::Return(self.as_java(Self::expression)?));
        }
        Ok(body)
    }

    /// `value++` as an assignment that also reads its target, which began at `mark`.
    pub(super) fn step(&mut self, mark: Mark, value: Expr) -> Parsed<ExprKind> {
        let read = Expr { span: value.span, kind: ExprKind::Arithmetic(vec![self.copy(mark, &value)?]) };
        Ok(ExprKind::Assign(Box::new(value), Box::new(read)))
    }
}
