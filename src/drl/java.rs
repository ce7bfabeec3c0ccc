//! The outline of a Java source: its classes, their supertypes, annotations, fields and methods.

use super::code::Function;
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

/// Likewise for its static blocks and the initial values of its static fields.
pub const STATIC_INITIALISER: &str = "<clinit>";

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

impl JavaFile {
    /// The name of one of its classes, with the package.
    pub fn full_name(&self, class: &TypeDeclaration) -> String {
        format!("{}.{}", self.package, class.name.text).trim_start_matches('.').to_owned()
    }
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
        let is_sealed = modifiers.words.contains(&"sealed");
        let mut class =
            TypeDeclaration { name, form, is_sealed, annotations: modifiers.annotations, ..Default::default() };
        self.skip_type_arguments();
        if keyword == "record" {
            (class.is_record, class.takes_fields_in_order) = (true, true);
            self.expect("(")?;
            class.fields = self.list(")", Self::component)?;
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
        self.nested(|parser| parser.members(&mut class, keyword == "interface", types))?;
        types.push(class);
        Ok(())
    }

    fn component(&mut self) -> Parsed<Field> {
        let (annotations, (mut class, elements)) = (self.annotations()?, self.field_type()?);
        if self.at(".") {
            self.skip(3);
            class.text.push_str("[]");
        }
        let Word { text: name, span } = self.name("the name of a component")?;
        Ok(Field { name, span, annotations, class, elements, is_final: true, ..Field::default() })
    }

    /// A type, and those of its elements.
    pub(super) fn field_type(&mut self) -> Parsed<(Word, Vec<String>)> {
        let (start, class) = (self.position, self.type_name()?);
        let elements = self.within(start..self.position, |parser| {
            let mut names = Vec::new();
            while !parser.at_end() {
                match parser.kind(0) == Kind::Name && !matches!(parser.peek(0), "extends" | "super") {
                    true => names.extend(parser.qualified_name("a type").ok().map(|name| name.text)),
                    false => parser.skip(1),
                }
            }
            names
        });
        let own = usize::from(!class.text.ends_with("[]"));
        Ok((class, elements.into_iter().skip(own).collect()))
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
        self.members(&mut class, false, &mut inner)?;
        // Its fields would pass for the variables around it.
        if class.fields.is_empty() && inner.is_empty() { Ok(class.methods) } else { self.expected("only methods") }
    }

    /// Reads up to and including the `}` of a class.
    fn members(
        &mut self,
        class: &mut TypeDeclaration,
        is_interface: bool,
        types: &mut Vec<TypeDeclaration>,
    ) -> Parsed<()> {
        while !self.eat("}") {
            let modifiers = self.modifiers()?;
            self.skip_type_arguments();
            let is_static = modifiers.words.contains(&"static");
            let constructor =
                Word { text: if is_static { STATIC_INITIALISER } else { CONSTRUCTOR }.to_owned(), span: self.span() };
            if self.opens_class() {
                self.class(&format!("{}.", class.name.text), modifiers, types)?;
            } else if self.at("{") || matches!(self.peek(1), "(" | "{") && self.kind(0) == Kind::Name {
                self.skip(usize::from(!self.at("{")));
                class.methods.push(self.method(constructor, None, modifiers)?);
            } else if !self.eat(";") {
                let (kind, elements) = self.field_type()?;
                let name = self.name("the name of a field or method")?;
                if self.at("(") {
                    class.methods.push(self.method(name, Some(kind), modifiers)?);
                    continue;
                }
                let [is_final, is_transient] = ["final", "transient"].map(|word| modifiers.words.contains(&word));
                let (is_final, is_static) = (is_final || is_interface, is_static || is_interface);
                let (Word { text: name, span }, annotations) = (name, modifiers.annotations);
                let first = Field { name, span, annotations, class: kind, elements, is_final, is_static, is_transient };
                self.fields(first, class)?;
            }
        }
        Ok(())
    }

    fn method(&mut self, name: Word, returns: Option<Word>, modifiers: Modifiers) -> Parsed<Function> {
        let parameters = if self.at("(") { self.parameters()? } else { Vec::new() };
        while !(self.at("{") || self.at(";") || self.at_end()) {
            self.skip(1);
        }
        let body = if self.eat(";") { None } else { Some(self.bracketed_code("{")?) };
        let (is_static, annotations) = (modifiers.words.contains(&"static"), modifiers.annotations);
        Ok(Function { name, annotations, is_static, returns, parameters, body })
    }

    /// Reads the rest of `int a = 1, b;` after the first name. Initial values become methods.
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
            if is_initialised {
                let value =
                    self.within(start..self.position, |parser| parser.expression().ok().filter(|_| parser.at_end()));
                let name = if field.is_static { STATIC_INITIALISER } else { CONSTRUCTOR };
                class.methods.push(Function::initialiser(name, &field.name, value, span));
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
