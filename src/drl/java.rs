//! The outline of a Java source: its classes, their supertypes, annotations, fields and methods.

use super::code::{Code, Expr, ExprKind, Function, Statement};
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::syntax::{Annotation, Field, Import, TypeDeclaration, TypeForm};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Word};

#[rustfmt::skip]
const MODIFIERS: [&str; 13] = [
    "public", "protected", "private", "static", "final", "abstract", "default", "sealed", "strictfp", "synchronized",
    "transient", "volatile", "native",
];

/// The name under which a class's constructors and initialiser blocks are listed among its methods.
pub const CONSTRUCTOR: &str = "<init>";

#[derive(Clone, Debug, Default)]
pub struct JavaFile {
    pub file: FileId,
    /// Empty for the unnamed package.
    pub package: String,
    pub imports: Vec<Import>,
    /// A nested class is named `Outer.Inner`.
    pub types: Vec<TypeDeclaration>,
    pub uses_lombok: bool,
}

pub fn is_primitive(name: &str) -> bool {
    matches!(name, "boolean" | "byte" | "char" | "short" | "int" | "long" | "float" | "double" | "void")
}

pub fn is_keyword(name: &str) -> bool {
    const OTHERS: &str = "assert break case catch class const continue do else enum extends false finally for goto if \
        implements import instanceof interface new null package return super switch this throw throws true try while _";
    is_primitive(name) || (MODIFIERS.contains(&name) && name != "sealed") || OTHERS.split(' ').any(|word| word == name)
}

/// The outline as far as it could be read, and what stopped the reading.
pub fn parse(file: FileId, text: &str) -> (JavaFile, Option<Diagnostic>) {
    let mut outline = JavaFile { file, ..JavaFile::default() };
    let error = Parser::new(file, text).java_file(&mut outline).err();
    let mut imports = outline.imports.iter().map(|import| import.path.split('.').next());
    outline.uses_lombok = imports.any(|head| head == Some("lombok")) || text.contains("@lombok.");
    for class in outline.types.iter_mut().filter(|_| outline.uses_lombok) {
        class.uses_lombok = true;
        super::lombok::expand(class);
    }
    (outline, error.map(|error| *error))
}

#[derive(Default)]
struct Modifiers<'a> {
    words: Vec<&'a str>,
    annotations: Vec<Annotation>,
}

impl<'a> Parser<'a> {
    fn java_file(&mut self, file: &mut JavaFile) -> Parsed<()> {
        while !self.at_end() {
            let modifiers = self.modifiers()?;
            if self.at("module") || self.at("open") {
                break;
            } else if self.eat("package") {
                file.package = self.qualified_name("the name of a package")?.text;
            } else if self.eat("import") {
                file.imports.extend(self.import()?);
            } else if self.opens_class() {
                self.class("", modifiers, &mut file.types)?;
            } else if !self.eat(";") {
                return self.expected("a class");
            }
        }
        Ok(())
    }

    fn modifiers(&mut self) -> Parsed<Modifiers<'a>> {
        let mut modifiers = Modifiers::default();
        loop {
            modifiers.annotations.extend(self.annotations()?);
            if MODIFIERS.contains(&self.peek(0)) {
                modifiers.words.push(self.peek(0));
                self.skip(1);
            } else if !self.eat_hyphenated("non-sealed") {
                return Ok(modifiers);
            }
        }
    }

    fn opens_class(&self) -> bool {
        matches!(self.peek(0), "class" | "interface" | "enum" | "record" | "@") && self.kind(1) == Kind::Name
    }

    fn class(&mut self, outer: &str, modifiers: Modifiers, types: &mut Vec<TypeDeclaration>) -> Parsed<()> {
        self.eat("@");
        let keyword = self.take().text;
        let form = match keyword.as_str() {
            "enum" => TypeForm::Enum,
            "interface" => TypeForm::Abstract,
            _ if modifiers.words.contains(&"abstract") => TypeForm::Abstract,
            _ => TypeForm::Class,
        };
        let name = self.name("the name of the class")?;
        let name = Word { text: format!("{outer}{}", name.text), ..name };
        let mut class = TypeDeclaration { name, form, annotations: modifiers.annotations, ..Default::default() };
        self.skip_type_arguments();
        if keyword == "record" {
            class.takes_fields_in_order = true;
            let components = self.parameters()?.into_iter();
            class.fields = components
                .filter_map(|p| Some(Field { name: p.name, class: p.class?, is_final: true, ..Field::default() }))
                .collect();
        }
        while matches!(self.peek(0), "extends" | "implements" | "permits") {
            let inherits = self.take().text != "permits";
            let listed = self.type_list()?;
            class.supertypes.extend(listed.into_iter().filter(|_| inherits));
        }
        self.expect("{")?;
        while form == TypeForm::Enum && !(self.at(";") || self.at("}") || self.at_end()) {
            // A constant with a body of its own is not read, so the enum counts as having state.
            if self.at("{") {
                let (name, own) = ("<body>".to_owned(), class.name.clone());
                class.fields.push(Field { name, class: own, ..Field::default() });
            }
            self.skip_one()?;
        }
        self.nested(|parser| parser.members(&mut class, types))?;
        types.push(class);
        Ok(())
    }

    fn type_list(&mut self) -> Parsed<Vec<Word>> {
        let mut types = vec![self.type_name()?];
        while self.eat(",") {
            types.push(self.type_name()?);
        }
        Ok(types)
    }

    pub(super) fn anonymous_methods(&mut self) -> Parsed<Vec<Function>> {
        let (mut class, mut inner) = (TypeDeclaration::default(), Vec::new());
        self.expect("{")?;
        self.members(&mut class, &mut inner)?;
        // Its fields would pass for the variables around it.
        if class.fields.is_empty() && inner.is_empty() { Ok(class.methods) } else { self.expected("only methods") }
    }

    /// Reads up to and including the `}` of a class.
    fn members(&mut self, class: &mut TypeDeclaration, types: &mut Vec<TypeDeclaration>) -> Parsed<()> {
        while !self.eat("}") {
            let modifiers = self.modifiers()?;
            self.skip_type_arguments();
            let constructor = Word { text: CONSTRUCTOR.to_owned(), span: self.span() };
            if self.opens_class() {
                self.class(&format!("{}.", class.name.text), modifiers, types)?;
            } else if self.at("{") || matches!(self.peek(1), "(" | "{") && self.kind(0) == Kind::Name {
                self.skip(usize::from(!self.at("{")));
                let method = self.method(constructor, None)?;
                // A static block runs once, whatever the rules do.
                class.methods.extend((!modifiers.words.contains(&"static")).then_some(method));
            } else if !self.eat(";") {
                let (member_class, name) = (self.type_name()?, self.name("the name of a field or method")?);
                if self.at("(") {
                    class.methods.push(self.method(name, Some(member_class))?);
                } else {
                    let (is_final, is_static) =
                        (modifiers.words.contains(&"final"), modifiers.words.contains(&"static"));
                    let (Word { text: name, span }, annotations) = (name, modifiers.annotations);
                    self.fields(Field { name, span, annotations, class: member_class, is_final, is_static }, class)?;
                }
            }
        }
        Ok(())
    }

    fn method(&mut self, name: Word, returns: Option<Word>) -> Parsed<Function> {
        let parameters = if self.at("(") { self.parameters()? } else { Vec::new() };
        while !(self.at("{") || self.at(";") || self.at_end()) {
            self.skip(1);
        }
        let body = if self.eat(";") { None } else { Some(self.bracketed_code("{")?) };
        Ok(Function { name, returns, parameters, body })
    }

    /// Reads the rest of `int a = 1, b;` after the first name. An instance's initialisers become constructors.
    fn fields(&mut self, first: Field, class: &mut TypeDeclaration) -> Parsed<()> {
        let mut field = first.clone();
        loop {
            self.array_suffix(&mut field.class)?;
            let (is_initialised, start, span) = (self.eat("="), self.position, self.span());
            let next_field = |parser: &Self| parser.at(",") && matches!(parser.peek(2), "=" | "," | ";");
            while !(self.at(";") || self.at_end() || next_field(self)) {
                self.skip_type_arguments();
                self.skip_one()?;
            }
            if is_initialised && !field.is_static {
                let value =
                    self.within(start..self.position, |parser| parser.expression().ok().filter(|_| parser.at_end()));
                let target = Box::new(Expr { kind: ExprKind::Name(field.name.clone()), span });
                let assignment = value.map(|value| Expr { kind: ExprKind::Assign(target, Box::new(value)), span });
                let body = Code { span, statements: assignment.map(|assignment| vec![Statement::Run(assignment)]) };
                let name = Word { text: CONSTRUCTOR.to_owned(), span };
                class.methods.push(Function { name, returns: None, parameters: Vec::new(), body: Some(body) });
            }
            class.fields.push(field);
            if !self.eat(",") {
                return self.expect(";");
            }
            let Word { text: name, span } = self.name("the name of a field")?;
            field = Field { name, span, ..first.clone() };
        }
    }
}
