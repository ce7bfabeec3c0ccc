//! The part of a rule between `when` and `then`.

use super::code::{Expr, ExprKind};
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::syntax::{Accumulate, Condition, Pattern, PatternSource, Window};
use crate::diagnostic::Diagnostic;

impl Parser<'_> {
    /// Conditions up to `then`, `end` or the end of the file.
    pub fn conditions(&mut self) -> Parsed<Vec<Condition>> {
        let mut conditions = Vec::new();
        while !(self.at("then") || self.at("end") || self.at_end()) {
            conditions.push(self.alternatives()?);
        }
        Ok(conditions)
    }

    fn alternatives(&mut self) -> Parsed<Condition> {
        self.nested(|parser| {
            parser.infix(["or", "||"], Condition::Or, |parser| parser.infix(["and", "&&"], Condition::And, Self::unit))
        })
    }

    fn infix(
        &mut self,
        operators: [&str; 2],
        kind: fn(Vec<Condition>) -> Condition,
        operand: fn(&mut Self) -> Parsed<Condition>,
    ) -> Parsed<Condition> {
        let mut parts = vec![operand(self)?];
        while operators.iter().any(|operator| self.eat(operator)) {
            self.annotations()?;
            parts.push(operand(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { kind(parts) })
    }

    fn until_bracket(&mut self) -> Parsed<Vec<Condition>> {
        let mut parts = Vec::new();
        while !self.eat(")") {
            self.annotations()?;
            parts.push(self.alternatives()?);
            self.eat(",");
        }
        Ok(parts)
    }

    fn unit(&mut self) -> Parsed<Condition> {
        let condition = match (self.peek(0), self.peek(1)) {
            ("not" | "exists", _) => {
                let kind = if self.take().text == "not" { Condition::Not } else { Condition::Exists };
                kind(Box::new(self.nested(Self::unit)?))
            }
            ("eval", "(") => {
                self.skip(2);
                Condition::Eval(self.closed_by(")", Self::expression)?)
            }
            ("forall", "(") => {
                self.skip(2);
                Condition::Forall(self.until_bracket()?)
            }
            ("accumulate" | "acc" | "groupby", "(") => Condition::Accumulate(self.accumulate()?),
            ("do" | "break", "[") | ("if", "(") => self.branches()?,
            ("(", "or" | "and") => {
                let kind = if self.peek(1) == "or" { Condition::Or } else { Condition::And };
                self.skip(2);
                kind(self.until_bracket()?)
            }
            ("(", _) => {
                self.skip(1);
                self.closed_by(")", Self::alternatives)?
            }
            _ => self.bound_patterns()?,
        };
        self.eat(";");
        Ok(condition)
    }

    /// `do[name]`, or `if (test) do[name] else …`: only the tests matter here.
    fn branches(&mut self) -> Parsed<Condition> {
        let mut tests = Vec::new();
        loop {
            if self.eat("if") {
                self.expect("(")?;
                tests.push(Condition::Eval(self.closed_by(")", Self::constraint)?));
            }
            if !(self.eat("do") || self.eat("break")) || !self.at("[") {
                return self.expected("`do[name]` or `break[name]`");
            }
            self.skip_brackets()?;
            if !self.eat("else") {
                return Ok(Condition::And(tests));
            }
        }
    }

    /// `$a : A()` or `$a : (A() or B())`
    fn bound_patterns(&mut self) -> Parsed<Condition> {
        let mut binding = None;
        if self.kind(0) == Kind::Name && matches!(self.peek(1), ":" | ":=") {
            binding = Some(self.name("a variable")?.text);
            self.skip(1);
        }
        if !self.eat("(") {
            return Ok(Condition::Pattern(Box::new(self.pattern(binding)?)));
        }
        let mut parts = vec![Condition::Pattern(Box::new(self.pattern(binding.clone())?))];
        while self.eat("or") || self.eat("||") {
            parts.push(Condition::Pattern(Box::new(self.pattern(binding.clone())?)));
        }
        self.expect(")")?;
        Ok(Condition::Or(parts))
    }

    pub(super) fn oopath_error(&self) -> Diagnostic {
        Diagnostic::error("unsupported", self.span(), "an OOPath expression cannot be planned")
            .help("write it as a pattern, with `from` for each further step: `$p : Person()  Toy() from $p.toys`")
    }

    pub fn pattern(&mut self, binding: Option<String>) -> Parsed<Pattern> {
        self.count_pattern()?;
        self.eat("?");
        if self.at("/") {
            return Err(Box::new(self.oopath_error()));
        }
        if matches!(self.peek(0), "then" | "not" | "exists") {
            return self.expected("a pattern such as `Reading(value > 1)`");
        }
        let class = self.qualified_name("a pattern such as `Reading(value > 1)`")?;
        if !self.eat("(") {
            return self.expected(&format!("`(` after the type `{}`", class.text));
        }
        let (mut positional, mut constraints) = (Vec::new(), Vec::new());
        while !self.eat(")") {
            if self.eat(";") {
                positional.append(&mut constraints);
                continue;
            }
            constraints.push(self.constraint()?);
            if !(self.eat(",") || self.at(";") || self.at(")")) {
                return self.expected("`,` or `)`");
            }
        }
        self.annotations()?;
        let windows = self.windows()?;
        let source = if self.eat("from") { self.nested(Self::pattern_source)? } else { PatternSource::Session };
        Ok(Pattern { binding, class, positional, constraints, windows, source })
    }

    fn windows(&mut self) -> Parsed<Vec<Window>> {
        let mut windows = Vec::new();
        while self.eat(if windows.is_empty() { "over" } else { "window" }) {
            if windows.is_empty() {
                self.expect("window")?;
            }
            self.expect(":")?;
            let kind = match (self.peek(0), self.peek(1)) {
                ("time", "(") => Window::Time,
                ("length", "(") => Window::Length,
                _ => return self.expected("`time(…)` or `length(…)`"),
            };
            self.skip(1);
            let size = self.skip_brackets()?;
            windows.push(kind(self.text[size.start..size.end].trim().to_owned()));
            if !(self.at(",") && self.peek(1) == "window") {
                break;
            }
            self.skip(1);
        }
        Ok(windows)
    }

    fn pattern_source(&mut self) -> Parsed<PatternSource> {
        if self.eat_hyphenated("entry-point") {
            return Ok(PatternSource::EntryPoint(self.name_or_text("the name of an entry point")?.text));
        }
        Ok(match (self.peek(0), self.peek(1)) {
            ("accumulate" | "acc", "(") => PatternSource::Accumulate(self.accumulate()?),
            ("collect", "(") => {
                self.skip(2);
                PatternSource::Collect(Box::new(self.closed_by(")", Self::alternatives)?))
            }
            ("window", _) if self.kind(1) == Kind::Name => {
                self.skip(1);
                PatternSource::Window(self.take())
            }
            ("/", _) => return Err(Box::new(self.oopath_error())),
            _ => PatternSource::Expression(self.source_expression()?),
        })
    }

    /// Nothing marks where `from $a.items` ends, so a bracket that opens the next condition looks like a call.
    fn source_expression(&mut self) -> Parsed<Expr> {
        let mut length = 0;
        loop {
            let token = self.token(length);
            length += match self.peek(length) {
                _ if token.kind == Kind::End => break,
                "then" | "end" | ")" => break,
                "(" if length > 0 && token.starts_line => break,
                // That of a later pattern. Without this, each would look at all that follow it.
                "from" if length > 0 && (self.peek(length - 1) == ")" || self.kind(length - 1) == Kind::Name) => break,
                "(" => token.partner.map_or(1, |distance| distance.get() as usize + 1),
                _ => 1,
            };
        }
        if length == 0 {
            return self.expected("a value");
        }
        let (expression, position) =
            self.within(self.position..self.position + length, |parser| (parser.expression(), parser.position));
        self.position = position;
        expression
    }

    fn accumulate(&mut self) -> Parsed<Box<Accumulate>> {
        let is_grouped = self.at("groupby");
        self.skip(2);
        let input = self.alternatives()?;
        let mut accumulate =
            Accumulate { input, functions: Vec::new(), code: Vec::new(), constraints: Vec::new(), is_grouped };
        let _ = self.eat(",") || self.eat(";");
        if self.at("init") {
            while matches!(self.peek(0), "init" | "action" | "reverse" | "result") {
                self.skip(1);
                accumulate.code.push(self.bracketed_code("(")?);
                let _ = self.eat(",") || self.eat(";");
            }
            self.expect(")")?;
            return Ok(Box::new(accumulate));
        }
        if is_grouped {
            accumulate.functions.push(self.constraint()?);
            self.expect(";")?;
        }
        loop {
            let function = self.constraint()?;
            if !matches!(function.unbound().kind, ExprKind::Call { .. }) {
                let message = "expected an accumulate function such as `$n : count(1)`";
                return Err(Box::new(Diagnostic::error("syntax", function.span, message)));
            }
            accumulate.functions.push(function);
            if !self.eat(",") {
                break;
            }
        }
        self.eat(";");
        accumulate.constraints = self.list(")", Self::constraint)?;
        Ok(Box::new(accumulate))
    }
}
