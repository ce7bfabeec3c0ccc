//! A whole rule file, item by item, with recovery at the next item after an error.

use super::code::Function;
use super::lexer::{self, Kind};
use super::parser::{Parsed, Parser};
use super::syntax::{DEFAULT_PACKAGE, Global, Import, Rule, RuleBody, RuleFile};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span, Word};

const ITEMS: [&str; 7] = ["rule", "query", "declare", "function", "import", "global", "package"];

pub fn parse(file: FileId, text: &str) -> (RuleFile, Vec<Diagnostic>) {
    let mut parser = Parser::new(file, text);
    let mut parsed = RuleFile { file, package: DEFAULT_PACKAGE.to_owned(), ..RuleFile::default() };
    // A broken item is searched again for the next one. In a file of nothing else, that would take quadratic time.
    let mut patience = 4 * parser.token_count() + 10_000;
    while !parser.at_end() {
        let first = parser.position;
        parser.spent.patterns = 0;
        if let Err(error) = parser.item(&mut parsed) {
            parser.errors.push(*error);
            let read = parser.position.saturating_sub(first + 1);
            patience = patience.saturating_sub(read);
            parser.recover(if patience > 0 { first } else { first + read });
        }
        parser.eat(";");
    }
    (parsed, parser.errors)
}

pub fn refuse_dsl(span: Span) -> Diagnostic {
    Diagnostic::error("unsupported", span, "rules in a DSL cannot be planned")
        .help("expand them to plain DRL first, with Drools' `DrlParser.getExpandedDRL`")
}

impl Parser<'_> {
    pub(super) fn opens_item(&self, ahead: usize) -> bool {
        ITEMS.contains(&self.peek(ahead)) || self.attribute_at(ahead).is_some() || self.opens_shorthand(ahead)
    }

    fn opens_shorthand(&self, ahead: usize) -> bool {
        lexer::opens_shorthand(&self.text[self.token(ahead).start..])
    }

    /// Goes to the first item that begins after token `first`, which is part of a broken one.
    fn recover(&mut self, first: usize) {
        self.position = first;
        loop {
            let after_end = self.at("end");
            self.skip(1);
            let keyword = ITEMS.contains(&self.peek(0)) && matches!(self.kind(1), Kind::Name | Kind::Text);
            if self.at_end() || ((self.token(0).starts_line || after_end) && (keyword || self.opens_shorthand(0))) {
                return;
            }
        }
    }

    fn item(&mut self, file: &mut RuleFile) -> Parsed<()> {
        if self.opens_shorthand(0) || self.at("rule") {
            return self.any_rule(file);
        }
        let start = self.span();
        if self.eat("package") {
            file.package = self.qualified_name("the name of a package")?.text;
            return Ok(());
        }
        file.has_shared_items = true;
        if let Some(name) = self.attribute_at(0) {
            file.attributes.push(self.attribute(name)?);
        } else if self.eat("import") {
            file.imports.extend(self.import()?);
        } else if self.eat("global") {
            file.globals.push(Global { class: self.type_name()?, name: self.name("the name of the global")? });
        } else if self.eat("declare") {
            self.declare(file)?;
        } else if self.eat("function") {
            file.functions.push(self.function()?);
        } else if self.eat("query") {
            file.queries.push(self.query()?);
        } else if self.at("unit") {
            let error = Diagnostic::error("unsupported", start, "a rule unit cannot be planned");
            return Err(Box::new(error.help("remove `unit`, and read each data source as an entry point")));
        } else if self.at("expander") || (self.at("use") && self.peek(1) == "expander") {
            return Err(Box::new(refuse_dsl(start)));
        } else {
            let written = self.peek(0);
            let what = "`rule`, `declare`, `query`, `function`, `import` or `global`";
            return self.expected(what).map_err(|error| Box::new(error.suggest(written, ITEMS)));
        }
        Ok(())
    }

    fn any_rule(&mut self, file: &mut RuleFile) -> Parsed<()> {
        let (span, is_shorthand) = (self.span(), self.opens_shorthand(0));
        let name = if is_shorthand {
            self.shorthand_name()?
        } else {
            self.skip(1);
            self.name_or_text("the name of the rule")?
        };
        let body = RuleBody::Drl { conditions: Vec::new(), consequences: Vec::new() };
        let (attributes_start, attributes) = (name.span.end, Vec::new());
        let mut rule = Rule { name, span, parent: None, attributes_start, attributes, body, patterns: 0 };
        let result = if is_shorthand {
            self.shorthand_body().map(|body| rule.body = body)
        } else {
            self.rule_after_name(&mut rule)
        };
        self.eat(";");
        rule.span = self.since(span);
        rule.patterns = if result.is_ok() { self.spent.patterns } else { 0 };
        file.rules.push(rule);
        result
    }

    /// Reads what follows `import`. An accumulate function's import says nothing about types, and gives `None`.
    pub(super) fn import(&mut self) -> Parsed<Option<Import>> {
        let has_keyword = self.kind(1) == Kind::Name && !self.token(1).starts_line;
        if has_keyword && (self.eat("accumulate") || self.eat("acc")) {
            self.qualified_name("a class")?;
            self.name("the name of the function")?;
            return Ok(None);
        }
        let member = has_keyword && (self.eat("static") || self.eat("function"));
        let Word { text: path, span } = self.qualified_name("what to import")?;
        let wildcard = self.eat(".");
        if wildcard {
            self.expect("*")?;
        }
        Ok(Some(Import { path, wildcard, member, span }))
    }

    fn function(&mut self) -> Parsed<Function> {
        let returns = if self.peek(1) == "(" { None } else { Some(self.type_name()?) };
        let name = self.name("the name of the function")?;
        let (parameters, body) = (self.parameters()?, Some(self.bracketed_code("{")?));
        Ok(Function { name, returns, parameters, body, ..Function::default() })
    }
}
