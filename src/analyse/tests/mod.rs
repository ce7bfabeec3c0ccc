//! Tests of the analysis, on small projects given as text.

mod bases;
mod building;
mod driver;
mod explanations;
mod java;
mod links;
mod streams;
mod subtypes;
mod throws;
mod ties;
mod warnings;

use super::Analysis;
use crate::project::{Files, Project};

const TYPES: &str = "package p;
import java.util.*;
import com.acme.*;
global Service service;
global java.util.List results;
global org.slf4j.Logger log;
declare A @role(event) @expires(1m) v : int  tags : List end
declare Sub extends A end
declare B @role(event) @expires(1m) v : int end
declare D v : int end
declare Box held : A end
";

pub(super) type Analysed = (Project, Analysis);

pub(super) fn analyse(files: &[(&str, &str)]) -> Analysed {
    let files: Files = files.iter().map(|&(path, text)| (path.to_owned(), text.into())).collect();
    let project = Project::read(&files);
    let analysis = Analysis::of(&project);
    (project, analysis)
}

/// For a project that must have no errors, and Java that can be read.
#[track_caller]
pub(super) fn sound(files: &[(&str, &str)]) -> Analysed {
    let found = analyse(files);
    assert!(
        !found.1.has_errors() && messages(&found, "java-source").is_empty(),
        "{files:?}\n{:?}",
        found.1.diagnostics
    );
    found
}

/// `rules` over the types above, with `more` files beside them.
fn with_types(rules: &str, more: &[(&str, &str)]) -> Analysed {
    let rules = format!("package p;\n{rules}");
    sound(&[&[("types.drl", TYPES), ("rules.drl", &rules)], more].concat())
}

/// The handlers, as in `a b | c`.
pub(super) fn handlers(analysis: &Analysis) -> String {
    let names = |handler: &super::Handler| {
        handler.rules.iter().map(|rule| &*analysis.rules[rule.0].name).collect::<Vec<_>>().join(" ")
    };
    analysis.handlers.iter().map(names).collect::<Vec<_>>().join(" | ")
}

/// The messages of one code, each with its line and help.
pub(super) fn messages((project, analysis): &Analysed, code: &str) -> Vec<String> {
    let found = analysis.diagnostics.iter().filter(|diagnostic| diagnostic.code == code);
    let found = found.map(|diagnostic| diagnostic.locate(&project.sources));
    found
        .map(|found| format!("{}: {} ({})", found.line.unwrap(), found.message, found.help.unwrap_or_default()))
        .collect()
}

#[track_caller]
fn assert_one(found: &[String], parts: &[&str]) {
    assert!(found.len() == 1 && parts.iter().all(|part| found[0].contains(part)), "{found:?} lacks {parts:?}");
}
