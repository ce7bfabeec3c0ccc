//! Errors, warnings and notes: where, what, and what to do.

use annotate_snippets::{AnnotationKind, Group, Level, Origin, Renderer, Snippet};
use serde::{Deserialize, Serialize};

use crate::source::{Sources, Span};

/// A longer line is not quoted under a message: it would bury it.
const LONGEST_QUOTED_LINE: usize = 2000;

/// A suggestion goes over all known names, so of a long row of mistakes only the first get one.
pub const MOST_SUGGESTIONS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Severity {
    Error,
    Warning,
    Note,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    pub severity: Severity,
    pub code: &'static str,
    /// Absent only when the matter is the project as a whole.
    pub span: Option<Span>,
    pub message: String,
    pub help: Option<String>,
}

/// A diagnostic with its place spelled out, as `check --json` and the page show it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Located {
    pub severity: Severity,
    pub code: &'static str,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub column: Option<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl Diagnostic {
    pub fn error(code: &'static str, span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Error, code, span: span.into(), message: message.into(), help: None }
    }

    pub fn warning(code: &'static str, span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, span, message) }
    }

    pub fn note(code: &'static str, span: impl Into<Option<Span>>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Note, ..Self::error(code, span, message) }
    }

    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Replaces the help with the nearest of `known`, if one is near enough to be a slip of the finger.
    pub fn suggest<'a>(self, written: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(written, known) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// Whether it is a warning that the bundle will not build, or that its run will stop at once.
    pub fn stops_the_bundle(&self) -> bool {
        matches!(self.code, "missing-import" | "missing-global" | "unknown-field")
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The message, with its cell if it is about a decision table.
    pub fn text(&self, sources: &Sources) -> String {
        let cell = self.span.and_then(|span| sources.file(span.file).cell(span.start));
        cell.map_or_else(|| self.message.clone(), |cell| format!("cell {cell}: {}", self.message))
    }

    pub fn locate(&self, sources: &Sources) -> Located {
        let place = self.span.map(|span| (sources.file(span.file), span.start));
        Located {
            severity: self.severity,
            code: self.code,
            file: place.map(|(file, _)| file.path.clone()),
            line: place.map(|(file, at)| file.position(at).0),
            column: place.map(|(file, at)| file.position(at).1),
            message: self.text(sources),
            help: self.help.clone(),
        }
    }

    /// The message for a terminal, with the line that it is about.
    pub fn render(&self, sources: &Sources) -> String {
        let level = match self.severity {
            Severity::Error => Level::ERROR,
            Severity::Warning => Level::WARNING,
            Severity::Note => Level::NOTE,
        };
        let mut group = Group::with_title(level.primary_title(self.text(sources)).id(self.code));
        if let Some(span) = self.span {
            let file = sources.file(span.file);
            let start = file.line_start(span.start);
            let text = file.text[start..].split('\n').next().unwrap_or_default();
            let ((line, column), from) = (file.position(span.start), span.start - start);
            let origin = Origin::path(&file.path).line(line).char_column(column);
            group = if text.len() > LONGEST_QUOTED_LINE || from >= text.len() {
                group.element(origin)
            } else if !file.cells.is_empty() {
                group.element(origin).element(Level::NOTE.message(format!("as DRL, this is `{}`", text.trim())))
            } else {
                let marked = AnnotationKind::Primary.span(from..(span.end - start).min(text.len()));
                group.element(Snippet::source(text).line_start(line).path(&file.path).annotation(marked))
            };
        }
        if let Some(help) = &self.help {
            group = group.element(Level::HELP.message(help));
        }
        Renderer::plain().render(&[group])
    }
}

/// The one of `known` that `written` is nearest to, if a slip of the finger could make one of the other.
pub fn nearest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let written = written.to_lowercase();
    let limit = (written.chars().count() / 3).clamp(1, 4);
    let nearest = known
        .into_iter()
        .filter(|name| name.len().abs_diff(written.len()) <= 4 * limit && name.len() <= 200)
        .map(|name| (strsim::osa_distance(&written, &name.to_lowercase()), name))
        .min_by_key(|&(distance, _)| distance);
    nearest.filter(|&(distance, _)| distance <= limit).map(|(_, name)| name)
}

/// The first few names, and how many more there are.
pub fn some_of(names: &[&str]) -> String {
    const SHOWN: usize = 5;
    let shown: Vec<String> = names.iter().take(SHOWN).map(|name| format!("`{name}`")).collect();
    let more = names.len().checked_sub(SHOWN).filter(|&more| more > 0).map(|more| format!(" and {more} more"));
    shown.join(", ") + &more.unwrap_or_default()
}
