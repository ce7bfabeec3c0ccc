//! `kmodule.xml`: the rule bases that a Drools application declares, and which rule files each of them holds.

mod elements;
mod settings;

use std::collections::BTreeMap;

use roxmltree::Document;
pub use settings::Settings;

use super::driver::SessionSpec;
use super::limits::{self, DEEPEST, MOST_ATTRIBUTES};
use super::properties::Properties;
use crate::diagnostic::Diagnostic;
use crate::drl::syntax::DEFAULT_PACKAGE;
use crate::source::{FileId, Span, Word};

/// Java classes by the names that rules know them by.
pub type Classes = BTreeMap<String, Word>;

#[derive(Clone, Debug)]
pub struct KModule {
    pub span: Span,
    pub properties: Properties,
    pub kbases: Vec<KBase>,
}

#[derive(Clone, Debug)]
pub struct KBase {
    pub name: Word,
    /// Patterns, of which the first that fits decides; none stands for all packages.
    pub packages: Vec<String>,
    pub includes: Vec<Word>,
    pub session: SessionSpec,
    pub ksessions: Vec<KSession>,
    /// What is to be said of it if it is used.
    pub remarks: Vec<Diagnostic>,
}

#[derive(Clone, Debug)]
pub struct KSession {
    name: String,
    span: Span,
    is_default: bool,
    per_event: Option<bool>,
    calendars: Classes,
    channels: Classes,
    /// What is to be said of it if it is used.
    remarks: Vec<Diagnostic>,
}

/// The text is UTF-8 now, whatever its declaration said. That keeps its length, so that places in the text stay true.
pub fn declaring_utf8(mut text: String) -> String {
    let name = || {
        let declaration = &text[..text.starts_with("<?xml").then(|| text.find("?>"))??];
        let key = declaration.find("encoding")?;
        let start = key + declaration[key..].find(['"', '\''])?;
        Some(start..start + declaration[start + 1..].find(['"', '\''])? + 2)
    };
    let is_other = |name: &std::ops::Range<usize>| !text[name.start + 1..name.end - 1].eq_ignore_ascii_case("utf-8");
    if let Some(name) =
        name().filter(|name| name.len() >= r#""UTF-8""#.len() && text[name.clone()].is_ascii() && is_other(name))
    {
        let padding = " ".repeat(name.len() - r#""UTF-8""#.len());
        text.replace_range(name, &format!(r#""UTF-8"{padding}"#));
    }
    text
}

/// The error is a fault that leaves nothing to read; the others go to `out`.
pub fn read(file: FileId, text: &str, out: &mut Vec<Diagnostic>) -> Result<KModule, Diagnostic> {
    let error = |at: usize, message: String| Diagnostic::error("xml", Span::new(file, at, at), message);
    past_limit(file, text).map_or(Ok(()), Err)?;
    let document = Document::parse(text).map_err(|fault| {
        let line: usize = text.split_inclusive('\n').take(fault.pos().row as usize - 1).map(str::len).sum();
        let column: usize = text[line..].chars().take(fault.pos().col as usize - 1).map(char::len_utf8).sum();
        error(line + column, format!("this is not valid XML: {fault}"))
    })?;
    let root = document.root_element();
    match root.tag_name().name() {
        "kmodule" => Ok(elements::Reader { file, out }.kmodule(root)),
        other => Err(error(root.range().start, format!("expected `<kmodule>`, but found `<{other}>`"))),
    }
}

/// Of the first tag that is too deep, or has too many attributes. Comments and quoted values are passed over.
fn past_limit(file: FileId, text: &str) -> Option<Diagnostic> {
    let (mut depth, mut rest) = (0_usize, text);
    while let Some(start) = rest.find('<') {
        rest = &rest[start..];
        let skipped = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>"), ("</", ">")];
        if let Some((open, close)) = skipped.into_iter().find(|(open, _)| rest.starts_with(open)) {
            depth = depth.saturating_sub(usize::from(open == "</"));
            rest = rest[open.len()..].split_once(close)?.1;
            continue;
        }
        let (mut quote, mut attributes) = (None, 0);
        let end = rest.find(|character| {
            match (quote, character) {
                (None, '"' | '\'') => (quote, attributes) = (Some(character), attributes + 1),
                (Some(open), _) if open == character => quote = None,
                _ => {}
            }
            quote.is_none() && character == '>'
        })?;
        depth += usize::from(!rest[..end].ends_with('/'));
        let span = Span::new(file, text.len() - rest.len(), text.len() - rest.len());
        if depth > DEEPEST {
            let message = format!("elements are nested more than {DEEPEST} levels");
            return Some(Diagnostic::error("too-deep", span, message));
        }
        if attributes > MOST_ATTRIBUTES {
            return Some(limits::too_many(span, MOST_ATTRIBUTES, "attributes of an element"));
        }
        rest = &rest[end..];
    }
    None
}

impl KBase {
    /// Which of the files, each a path with its package, it holds itself. Drools goes by the package that a file
    /// declares; older versions went by its folder, which is tried where that finds nothing.
    pub fn own_files(&self, files: &[(&str, &str)], only_by_folder: bool) -> Vec<usize> {
        let select = |by_folder: bool| -> Vec<usize> {
            let holds = |&index: &usize| match files[index] {
                (_, package) if !by_folder && package != DEFAULT_PACKAGE => self.holds(package),
                (path, _) => self.holds(&folder_package(path)),
            };
            (0..files.len()).filter(holds).collect()
        };
        Some(select(only_by_folder)).filter(|found| !found.is_empty()).unwrap_or_else(|| select(true))
    }

    fn holds(&self, package: &str) -> bool {
        let fits = |pattern: &str| match pattern.strip_suffix(".*") {
            Some(stem) => format!("{package}.").starts_with(&format!("{stem}.")),
            None => pattern == "*" || format!(".{package}").ends_with(&format!(".{pattern}")),
        };
        let deciding = self.packages.iter().find(|pattern| fits(pattern.trim_start_matches('!')));
        deciding.map_or(self.packages.is_empty(), |pattern| !pattern.starts_with('!'))
    }
}

fn folder_package(path: &str) -> String {
    let path = format!("/{path}");
    let below = path.split_once("/resources/").map_or(&path[1..], |(_, below)| below);
    below.rsplit_once('/').map(|(folder, _)| folder.replace('/', ".")).unwrap_or_default()
}
