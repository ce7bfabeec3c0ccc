//! `declare`: types, enums, named windows and entry points; and annotations wherever they stand.

use super::code::Function;
use super::java::CONSTRUCTOR;
use super::lexer::Kind;
use super::parser::{Parsed, Parser};
use super::syntax::{Annotation, Field, NamedWindow, RuleFile, TypeDeclaration, TypeForm};

impl Parser<'_> {
    pub fn annotations(&mut self) -> Parsed<Vec<Annotation>> {
        let mut annotations = Vec::new();
        while self.at("@") && self.kind(1) == Kind::Name && self.peek(1) != "interface" {
            let start = self.take().span;
            let name = self.qualified_name("the name of an annotation")?.text;
            let inside = if self.at("(") { Some(self.skip_brackets()?) } else { None };
            annotations.push(Annotation {
                name: name.rsplit('.').next().unwrap_or_default().to_lowercase(),
                value: inside.map(|span| self.text[span.start..span.end].trim().to_owned()).unwrap_or_default(),
                span: self.since(start),
            });
        }
        Ok(annotations)
    }

    pub fn declare(&mut self, file: &mut RuleFile) -> Parsed<()> {
        if self.eat_hyphenated("entry-point") {
            self.name_or_text("the name of an entry point")?;
            self.annotations()?;
        } else if self.at("window") && self.kind(1) == Kind::Name {
            self.skip(1);
            let name = self.take();
            self.annotations()?;
            if self.peek(1) == ":" {
                self.skip(2);
            }
            file.windows.push(NamedWindow { name, pattern: self.pattern(None)? });
        } else {
            file.types.push(self.declared_type()?);
        }
        self.expect("end")
    }

    fn declared_type(&mut self) -> Parsed<TypeDeclaration> {
        let has_keyword =
            self.kind(1) == Kind::Name && !matches!(self.peek(1), "end" | "extends") && self.peek(2) != ":";
        let form = match self.peek(0) {
            "enum" if has_keyword => TypeForm::Enum,
            "trait" if has_keyword => TypeForm::Abstract,
            _ => TypeForm::Class,
        };
        self.skip(usize::from(form != TypeForm::Class || (has_keyword && self.at("type"))));
        let name = self.qualified_name("the name of a type")?;
        let mut declared = TypeDeclaration { name, form, takes_fields_in_order: true, ..TypeDeclaration::default() };
        while self.eat(if declared.supertypes.is_empty() { "extends" } else { "," }) {
            declared.supertypes.push(self.qualified_name("the name of a type")?);
        }
        declared.annotations = self.annotations()?;
        if form == TypeForm::Enum {
            self.enum_constants()?;
        }
        while !self.at("end") || self.peek(1) == ":" {
            let name = self.name("a field such as `value : double`, or `end`")?.text;
            self.expect(":")?;
            let (class, elements) = self.field_type()?;
            if self.eat("=") {
                let (span, value) = (self.span(), self.expression()?);
                declared.initialisers.push(Function::initialiser(CONSTRUCTOR, &name, Some(value), span));
            }
            let mut annotations = self.annotations()?;
            declared.takes_fields_in_order &= annotations.iter().all(|annotation| annotation.name != "position");
            // Drools makes `equals` from these. The others do not reach the class as they are written.
            annotations.retain(|annotation| annotation.name == "key");
            declared.fields.push(Field { name, class, elements, annotations, ..Field::default() });
            self.eat(";");
        }
        Ok(declared)
    }

    fn enum_constants(&mut self) -> Parsed<()> {
        loop {
            self.name("a constant")?;
            if self.at("(") {
                self.skip_brackets()?;
            }
            if !self.eat(",") {
                self.eat(";");
                return Ok(());
            }
        }
    }
}
