//! The statements of a method that can run when its parameter is a given text, as in `Services.global(name)`.

use std::collections::BTreeMap;

use super::code::{Expr, ExprKind, Function, Statement};
use super::parser::{Parsed, Parser};

/// What is taken as known.
#[derive(Clone, Copy)]
pub struct Given<'a> {
    pub parameter: &'a str,
    pub text: &'a str,
    /// The texts of the class's constants.
    pub constants: &'a BTreeMap<&'a str, &'a str>,
}

impl<'a> Given<'a> {
    pub fn text_of(&self, value: &'a Expr) -> Option<&'a str> {
        match &value.kind {
            ExprKind::Name(name) if name == self.parameter => Some(self.text),
            ExprKind::Name(name) => self.constants.get(name.as_str()).copied(),
            _ => value.text(),
        }
    }

    /// Whether the test holds, if that follows.
    pub fn decides(&self, test: &Expr) -> Option<bool> {
        match &test.kind {
            ExprKind::Call { target: Some(target), name, arguments } if name == "equals" => match &arguments[..] {
                [other] => Some(self.text_of(target)? == self.text_of(other)?),
                [one, other] => Some(self.text_of(one)? == self.text_of(other)?),
                _ => None,
            },
            ExprKind::Not(inner) => self.decides(inner).map(|holds| !holds),
            ExprKind::And(parts) | ExprKind::Or(parts) => {
                let settles = matches!(test.kind, ExprKind::Or(_));
                let verdicts: Vec<_> = parts.iter().map(|part| self.decides(part)).collect();
                let is_settled = verdicts.contains(&Some(settles));
                if is_settled { Some(settles) } else { (!verdicts.contains(&None)).then_some(!settles) }
            }
            _ => None,
        }
    }
}

/// `source` is the text of the method's file. The places in the result count from the start of its body.
pub fn taken(method: &Function, source: &str, given: Given) -> Option<Vec<Statement>> {
    let span = method.body.as_ref()?.span;
    let (mut parser, mut out) = (Parser::new(span.file, &source[span.start..span.end]), Vec::new());
    parser.steps(given, &mut out).ok()?;
    parser.at_end().then_some(out)
}

/// How a statement is sure to end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Unknown,
    Breaks,
    Returns,
}

struct Arm {
    /// Whether one of its labels is the text, if that is known.
    matches: Option<bool>,
    is_default: bool,
    statements: Vec<Statement>,
    exit: Exit,
}

impl Parser<'_> {
    /// Up to the end of a block or of an arm.
    fn steps(&mut self, given: Given, out: &mut Vec<Statement>) -> Parsed<Exit> {
        let mut exit = Exit::Unknown;
        while !(matches!(self.peek(0), "}" | "case" | "default") || self.at_end()) {
            let own = self.step_if(exit == Exit::Unknown, given, out)?;
            exit = if exit == Exit::Unknown { own } else { exit };
        }
        Ok(exit)
    }

    fn step_if(&mut self, may_run: bool, given: Given, out: &mut Vec<Statement>) -> Parsed<Exit> {
        let before = out.len();
        let exit = self.nested(|parser| parser.whole_statement(given, out))?;
        out.truncate(if may_run { out.len() } else { before });
        Ok(exit)
    }

    fn whole_statement(&mut self, given: Given, out: &mut Vec<Statement>) -> Parsed<Exit> {
        let switch = usize::from(self.at("return"));
        if ["switch", "(", given.parameter, ")", "{"]
            .iter()
            .enumerate()
            .all(|(at, word)| self.peek(switch + at) == *word)
        {
            self.skip(switch + 5);
            return self.arms(given, switch == 1, out);
        }
        if self.eat("{") {
            return self.closed_by("}", |parser| parser.steps(given, out));
        }
        let word = self.peek(0);
        self.statement(out)?;
        match (word, out.last()) {
            ("if", Some(Statement::Test(test))) => {
                let holds = given.decides(test);
                let yes = self.step_if(holds != Some(false), given, out)?;
                let no = if self.eat("else") { self.step_if(holds != Some(true), given, out)? } else { Exit::Unknown };
                self.eat(";");
                Ok(holds.map_or(if yes == no { yes } else { Exit::Unknown }, |holds| if holds { yes } else { no }))
            }
            ("switch", _) => self.statement(out).map(|()| Exit::Unknown),
            ("for" | "while" | "do" | "try" | "catch" | "finally" | "synchronized", _) => {
                self.step_if(true, given, out).map(|_| Exit::Unknown)
            }
            _ => {
                self.eat(";");
                Ok(match word {
                    "return" | "throw" | "yield" => Exit::Returns,
                    "break" => Exit::Breaks,
                    _ => Exit::Unknown,
                })
            }
        }
    }

    fn arms(&mut self, given: Given, has_value: bool, out: &mut Vec<Statement>) -> Parsed<Exit> {
        let (start, mut arms) = (self.span(), Vec::new());
        while !self.eat("}") {
            arms.push(self.arm(given, has_value)?);
        }
        let is_listed = arms.iter().any(|arm| arm.matches == Some(true));
        let (mut runs, mut returns) = (false, is_listed || arms.iter().any(|arm| arm.is_default));
        for arm in arms {
            runs |= arm.matches == Some(true) || (!is_listed && (arm.is_default || arm.matches.is_none()));
            if runs {
                out.extend(arm.statements);
                runs = arm.exit == Exit::Unknown;
                returns &= arm.exit != Exit::Breaks;
            }
        }
        let whole = self.since(start);
        let may_break = super::words(&self.text[whole.start..whole.end]).any(|word| word == "break");
        Ok(if has_value || (returns && !runs && !may_break) { Exit::Returns } else { Exit::Unknown })
    }

    fn arm(&mut self, given: Given, has_value: bool) -> Parsed<Arm> {
        let (is_default, mut verdicts, mut statements) = (self.eat("default"), Vec::new(), Vec::new());
        while self.eat(if verdicts.is_empty() { "case" } else { "," }) {
            // Read as an expression, `NAME -> value` would be a lambda.
            let label = match self.peek(1) {
                "->" if !self.peek(0).starts_with('"') => {
                    given.constants.get(self.take().text.as_str()).map(|&text| text == given.text)
                }
                _ => given.text_of(&self.postfix()?).map(|text| text == given.text),
            };
            verdicts.push(label);
        }
        let matches =
            if verdicts.contains(&Some(true)) { Some(true) } else { (!verdicts.contains(&None)).then_some(false) };
        let exit = if !self.eat("->") {
            self.expect(":")?;
            self.steps(given, &mut statements)?
        } else if has_value && !matches!(self.peek(0), "{" | "throw") {
            statements.push(Statement::Return(self.expression()?));
            self.expect(";").map(|()| Exit::Returns)?
        } else {
            Some(self.step_if(true, given, &mut statements)?)
                .filter(|&exit| exit == Exit::Returns)
                .unwrap_or(Exit::Breaks)
        };
        Ok(Arm { matches, is_default, statements, exit })
    }
}
