//! The syntax of a rule file. Every part keeps its span, so the user's text can be cut and quoted as written.

pub use super::code::Annotation;
use super::code::{Code, Expr, Function, Parameter};
use crate::source::{FileId, Span, Word};

/// The package of a file that names none.
pub const DEFAULT_PACKAGE: &str = "defaultpkg";

#[derive(Clone, Debug, Default)]
pub struct RuleFile {
    pub file: FileId,
    pub package: String,
    pub imports: Vec<Import>,
    /// Attributes outside any rule: defaults for the package.
    pub attributes: Vec<Attribute>,
    pub globals: Vec<Global>,
    pub types: Vec<TypeDeclaration>,
    pub windows: Vec<NamedWindow>,
    pub functions: Vec<Function>,
    pub queries: Vec<Query>,
    pub rules: Vec<Rule>,
    /// Whether the file has anything but rules and a `package` line.
    pub has_shared_items: bool,
}

#[derive(Clone, Debug)]
pub struct Import {
    /// Without a final `.*`.
    pub path: String,
    pub wildcard: bool,
    /// `import static` or `import function`.
    pub member: bool,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Global {
    pub class: Word,
    pub name: Word,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TypeForm {
    #[default]
    Class,
    /// An interface, a trait or an abstract class.
    Abstract,
    Enum,
}

/// A DRL `declare`, or a class in a Java source.
#[derive(Clone, Debug, Default)]
pub struct TypeDeclaration {
    pub name: Word,
    pub form: TypeForm,
    pub supertypes: Vec<Word>,
    pub annotations: Vec<Annotation>,
    pub fields: Vec<Field>,
    /// A record, or a `declare` without `@position`.
    pub takes_fields_in_order: bool,
    pub methods: Vec<Function>,
    /// The initial values in a `declare`.
    pub initialisers: Vec<Function>,
    pub is_record: bool,
    /// The subtypes of a sealed class may be listed, or only stand in its file.
    pub is_sealed: bool,
    /// Lombok may add constructors and methods that are not among those.
    pub uses_lombok: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Field {
    pub name: String,
    /// Of its name, in a Java class.
    pub span: Span,
    pub annotations: Vec<Annotation>,
    pub class: Word,
    /// The types in its type's `<…>`, or before its `[]`.
    pub elements: Vec<String>,
    pub is_final: bool,
    pub is_static: bool,
    pub is_transient: bool,
}

#[derive(Clone, Debug)]
pub struct NamedWindow {
    pub name: Word,
    pub pattern: Pattern,
}

#[derive(Clone, Debug)]
pub struct Query {
    pub name: Word,
    pub parameters: Vec<Parameter>,
    pub conditions: Vec<Condition>,
}

#[derive(Clone, Debug)]
pub struct Rule {
    pub name: Word,
    /// From `rule` to `end`.
    pub span: Span,
    pub parent: Option<Word>,
    /// The offset at which an attribute can be added.
    pub attributes_start: usize,
    pub attributes: Vec<Attribute>,
    pub body: RuleBody,
    /// How many its body has. Each comparison of the shorthand is one.
    pub patterns: usize,
}

#[derive(Clone, Debug)]
pub enum RuleBody {
    /// The first consequence is the default one; the others are named.
    Drl {
        conditions: Vec<Condition>,
        consequences: Vec<Code>,
    },
    Shorthand {
        comparisons: Vec<Comparison>,
        action: String,
    },
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: &'static str,
    /// Without quotes; `true` for a flag that stands alone.
    pub value: String,
    /// Present for a computed `salience` or `enabled`.
    pub expression: Option<Expr>,
    pub span: Span,
}

/// `At0 > 0.5` in a shorthand rule.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub stream: Word,
    pub operator: &'static str,
    pub operand: Operand,
}

#[derive(Clone, Debug)]
pub enum Operand {
    Number(f64),
    Text(String),
    Boolean(bool),
    Stream(Word),
}

#[derive(Clone, Debug)]
pub enum Condition {
    Pattern(Box<Pattern>),
    And(Vec<Condition>),
    Or(Vec<Condition>),
    Not(Box<Condition>),
    Exists(Box<Condition>),
    Forall(Vec<Condition>),
    /// `eval(…)`, or the test of `if (…) do[name]`.
    Eval(Expr),
    Accumulate(Box<Accumulate>),
}

#[derive(Clone, Debug)]
pub struct Pattern {
    pub binding: Option<String>,
    /// A type, or the name of a query.
    pub class: Word,
    /// The arguments before a `;`.
    pub positional: Vec<Expr>,
    pub constraints: Vec<Expr>,
    pub windows: Vec<Window>,
    pub source: PatternSource,
}

#[derive(Clone, Debug)]
pub enum Window {
    /// As written, such as `5s`.
    Time(String),
    Length(String),
}

#[derive(Clone, Debug)]
pub enum PatternSource {
    Session,
    EntryPoint(String),
    Window(Word),
    Expression(Expr),
    Collect(Box<Condition>),
    Accumulate(Box<Accumulate>),
}

#[derive(Clone, Debug)]
pub struct Accumulate {
    pub input: Condition,
    /// Calls such as `$n : count(1)`, and the key of a `groupby`.
    pub functions: Vec<Expr>,
    /// The `init`, `action`, `reverse` and `result` of the inline form.
    pub code: Vec<Code>,
    pub constraints: Vec<Expr>,
    pub is_grouped: bool,
}

impl Rule {
    pub fn conditions(&self) -> &[Condition] {
        if let RuleBody::Drl { conditions, .. } = &self.body { conditions } else { &[] }
    }

    pub fn consequences(&self) -> &[Code] {
        if let RuleBody::Drl { consequences, .. } = &self.body { consequences } else { &[] }
    }

    /// Empty unless the rule is in the shorthand.
    pub fn comparisons(&self) -> &[Comparison] {
        if let RuleBody::Shorthand { comparisons, .. } = &self.body { comparisons } else { &[] }
    }
}

impl Pattern {
    /// What it collects or accumulates.
    pub fn input(&self) -> Option<&Condition> {
        match &self.source {
            PatternSource::Collect(input) => Some(input),
            PatternSource::Accumulate(accumulate) => Some(&accumulate.input),
            _ => None,
        }
    }

    /// As the conditions of a rule that has nothing else.
    pub fn alone(&self) -> [Condition; 1] {
        [Condition::Pattern(Box::new(self.clone()))]
    }

    pub fn has_window(&self) -> bool {
        !self.windows.is_empty() || matches!(self.source, PatternSource::Window(_))
    }

    pub fn has_length_window(&self) -> bool {
        self.windows.iter().any(|window| matches!(window, Window::Length(_)))
    }
}

impl Comparison {
    pub fn streams(&self) -> impl Iterator<Item = &Word> {
        let other = if let Operand::Stream(other) = &self.operand { Some(other) } else { None };
        std::iter::once(&self.stream).chain(other)
    }
}
