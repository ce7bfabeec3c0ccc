//! The syntax of constraints and of Java or MVEL code, reduced to how values flow through it.

use crate::source::{Span, Word};

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Name(String),
    Text(String),
    /// As written, with its sign.
    Number(String),
    /// `true`, `false`, `null` or a class literal.
    Constant,
    Field(Box<Expr>, String),
    Index(Box<Expr>, Box<Expr>),
    Call {
        target: Option<Box<Expr>>,
        name: String,
        arguments: Vec<Expr>,
    },
    New {
        class: Word,
        arguments: Vec<Expr>,
    },
    Cast(Word, Box<Expr>),
    /// `left` is absent in the short form `v > 1 && < 5`. `parameters` is the `0s, 5s` of `after[0s, 5s]`.
    Compare {
        left: Option<Box<Expr>>,
        operator: String,
        negated: bool,
        parameters: Option<Span>,
        right: Box<Expr>,
    },
    And(Vec<Expr>),
    Or(Vec<Expr>),
    Not(Box<Expr>),
    /// Arithmetic or joined text: the result is a plain value.
    Arithmetic(Vec<Expr>),
    /// `test ? a : b`
    Choice(Box<[Expr; 3]>),
    /// A list, map or array written out.
    Collection(Vec<Expr>),
    /// Also `+=` and `++`, which read the target too.
    Assign(Box<Expr>, Box<Expr>),
    /// `$v : value`, or the variable of `instanceof T v`.
    Bind(String, Box<Expr>),
    Lambda {
        parameters: Vec<String>,
        body: Vec<Statement>,
    },
    MethodReference(Box<Expr>, String),
    /// `target.(a, b)`, `with (target) {a, b}`, `modify(target) {a, b}`: names inside may be members of the target.
    Inside {
        target: Box<Expr>,
        body: Vec<Expr>,
        notifies: bool,
    },
}

impl Expr {
    /// `a.b.C`, if the expression is no more than that.
    pub fn path(&self) -> Option<String> {
        match &self.kind {
            ExprKind::Name(name) => Some(name.clone()),
            ExprKind::Field(target, name) => Some(format!("{}.{name}", target.path()?)),
            _ => None,
        }
    }

    pub fn text(&self) -> Option<&str> {
        if let ExprKind::Text(text) = &self.kind { Some(text) } else { None }
    }
}

/// Blocks, branches and loops are flattened away: whatever may run is taken to run.
#[derive(Clone, Debug)]
pub enum Statement {
    Local {
        class: Option<Word>,
        name: String,
        value: Option<Expr>,
    },
    Each {
        class: Option<Word>,
        name: String,
        over: Expr,
    },
    /// Its result is ignored.
    Run(Expr),
    /// Its result steers the code, as the test of an `if` does.
    Test(Expr),
    Return(Expr),
}

/// A consequence or the body of a function.
#[derive(Clone, Debug)]
pub struct Code {
    pub span: Span,
    /// `None` if the code could not be read. It may then do anything.
    pub statements: Option<Vec<Statement>>,
}

#[derive(Clone, Debug)]
pub struct Parameter {
    pub class: Option<Word>,
    pub name: String,
}

/// A DRL function, or a method or constructor of a Java class.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: Word,
    pub returns: Option<Word>,
    pub parameters: Vec<Parameter>,
    /// Absent in an abstract method.
    pub body: Option<Code>,
}
