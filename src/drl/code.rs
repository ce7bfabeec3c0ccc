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
    /// A `switch` that has a value: whatever its statements return.
    Switch(Vec<Statement>),
    /// `target.(a, b)`, `with (target) {a, b}`, `modify(target) {a, b}`: names inside may be members of the target.
    Inside {
        target: Box<Expr>,
        body: Vec<Expr>,
        notifies: bool,
    },
}

/// The target and the method of a call or of a method reference.
pub type Callee<'a> = (Option<&'a Expr>, &'a str);

impl Expr {
    /// `a.b.C`, if the expression is no more than that.
    pub fn path(&self) -> Option<String> {
        match &self.kind {
            ExprKind::Name(name) => Some(name.clone()),
            ExprKind::Field(target, name) => Some(format!("{}.{name}", target.path()?)),
            _ => None,
        }
    }

    /// The expressions just below this one, from left to right.
    pub fn parts(&self) -> Vec<&Expr> {
        use ExprKind::*;
        match &self.kind {
            Name(_) | Text(_) | Number(_) | Constant => Vec::new(),
            Field(inner, _) | Cast(_, inner) | Not(inner) | Bind(_, inner) | MethodReference(inner, _) => vec![inner],
            Index(left, right) | Assign(left, right) => vec![left, right],
            Call { target, arguments, .. } => target.as_deref().into_iter().chain(arguments).collect(),
            Compare { left, right, .. } => left.as_deref().into_iter().chain([&**right]).collect(),
            New { arguments: parts, .. } | And(parts) | Or(parts) | Arithmetic(parts) | Collection(parts) => {
                parts.iter().collect()
            }
            Choice(parts) => parts.iter().collect(),
            Lambda { body, .. } | Switch(body) => body.iter().filter_map(Statement::value).collect(),
            Inside { target, body, .. } => std::iter::once(&**target).chain(body).collect(),
        }
    }

    pub fn callee(&self) -> Option<Callee<'_>> {
        match &self.kind {
            ExprKind::Call { target, name, .. } => Some((target.as_deref(), name)),
            ExprKind::MethodReference(target, name) => Some((Some(target), name)),
            _ => None,
        }
    }

    /// This expression and all that are below it.
    pub fn nested(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || pending.pop().inspect(|value| pending.extend(value.parts())))
    }

    /// The `value` of `$v : value`, or else the expression itself.
    pub fn unbound(&self) -> &Expr {
        if let ExprKind::Bind(_, value) = &self.kind { value } else { self }
    }

    /// The two sides of `==`, `!=`, `a.equals(b)` or `Objects.equals(a, b)`, and whether it holds if they are equal.
    pub fn equated(&self) -> Option<(&Expr, &Expr, bool)> {
        match &self.kind {
            ExprKind::Compare { left: Some(left), operator, negated: false, right, .. } => {
                matches!(operator.as_str(), "==" | "!=").then(|| (left.unbound(), &**right, operator == "=="))
            }
            ExprKind::Call { target: Some(target), name, arguments } if name == "equals" => match &arguments[..] {
                [other] => Some((target, other, true)),
                [one, other] if matches!(&*target.path()?, "Objects" | "java.util.Objects") => Some((one, other, true)),
                _ => None,
            },
            _ => None,
        }
    }

    pub fn name(&self) -> Option<&str> {
        if let ExprKind::Name(name) = &self.kind { Some(name) } else { None }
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

impl Statement {
    pub fn value(&self) -> Option<&Expr> {
        match self {
            Self::Local { value, .. } => value.as_ref(),
            Self::Each { over: value, .. } | Self::Run(value) | Self::Test(value) | Self::Return(value) => Some(value),
        }
    }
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

#[derive(Clone, Debug)]
pub struct Annotation {
    /// Without its package, in lower case: `@role` and `@Role` are one.
    pub name: String,
    /// The text between the brackets.
    pub value: String,
    pub span: Span,
}

/// A DRL function, or a method or constructor of a Java class.
#[derive(Clone, Debug, Default)]
pub struct Function {
    pub name: Word,
    pub annotations: Vec<Annotation>,
    pub is_static: bool,
    pub returns: Option<Word>,
    pub parameters: Vec<Parameter>,
    /// Absent in an abstract method.
    pub body: Option<Code>,
}

impl Function {
    /// None if it is abstract or could not be read.
    pub fn statements(&self) -> &[Statement] {
        self.body.as_ref().and_then(|body| body.statements.as_deref()).unwrap_or_default()
    }

    pub fn is_unreadable(&self) -> bool {
        self.body.as_ref().is_some_and(|body| body.statements.is_none())
    }

    pub fn is_variadic(&self) -> bool {
        self.parameters.last().and_then(|last| last.class.as_ref()).is_some_and(|class| class.text.ends_with("[]"))
    }

    pub fn takes(&self, arity: usize) -> bool {
        self.parameters.len() == arity || (self.is_variadic() && arity + 1 >= self.parameters.len())
    }

    /// Every expression in its body, at any depth.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.statements().iter().rev().filter_map(Statement::value).flat_map(Expr::nested)
    }

    /// A field's initial value, as a method of this name. There is no `value` if it could not be read.
    pub fn initialiser(name: &str, field: &str, value: Option<Expr>, span: Span) -> Self {
        let target = Box::new(Expr { kind: ExprKind::Name(field.to_owned()), span });
        let assignment = value.map(|value| Expr { kind: ExprKind::Assign(target, Box::new(value)), span });
        let body = Code { span, statements: assignment.map(|assignment| vec![Statement::Run(assignment)]) };
        Self { name: Word { text: name.to_owned(), span }, body: Some(body), ..Self::default() }
    }

    /// The field of which this is the initialiser, if it is one.
    pub fn initialised_field(&self) -> Option<&str> {
        let body = self.body.as_ref().filter(|body| body.span == self.name.span)?;
        let [Statement::Run(only)] = body.statements.as_deref()? else { return None };
        if let ExprKind::Assign(target, _) = &only.kind { target.name() } else { None }
    }
}

/// `getSpeed` for the prefix `get` and the property `speed`.
pub fn accessor(prefix: &str, property: &str) -> String {
    let mut letters = property.chars();
    prefix.chars().chain(letters.next().into_iter().flat_map(char::to_uppercase)).chain(letters).collect()
}
