//! A message about a sample, which is too large to keep as one of the project's sources.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::diagnostic::Severity;
use crate::escape::one_line;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Remark {
    pub severity: Severity,
    pub code: String,
    pub file: Option<String>,
    pub line: Option<usize>,
    pub message: String,
    pub help: Option<String>,
}

impl Remark {
    pub(super) fn error(code: &str, file: &str, line: Option<usize>, message: impl Into<String>) -> Self {
        let (code, file) = (code.to_owned(), Some(file.to_owned()));
        Self { severity: Severity::Error, code, file, line, message: message.into(), help: None }
    }

    pub(super) fn warning(code: &str, file: &str, line: Option<usize>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, file, line, message) }
    }

    pub(super) fn note(code: &str, file: &str, line: Option<usize>, message: impl Into<String>) -> Self {
        Self { severity: Severity::Note, ..Self::error(code, file, line, message) }
    }

    pub(super) fn help(self, help: &str) -> Self {
        Self { help: Some(help.to_owned()), ..self }
    }
}

impl fmt::Display for Remark {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}[{}]: {}", format!("{:?}", self.severity).to_lowercase(), self.code, one_line(&self.message))?;
        if let Some(file) = &self.file {
            write!(out, "\n --> {}{}", one_line(file), self.line.map(|line| format!(":{line}")).unwrap_or_default())?;
        }
        self.help.iter().try_for_each(|help| write!(out, "\n  = help: {}", one_line(help)))
    }
}
