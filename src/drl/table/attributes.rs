//! The attributes of rules, which a sheet gives in a column or for the whole package.

use super::{Fault, trimmed};
use crate::source::Cell;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Whole,
    Flag,
    Text,
    Timer,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Attribute {
    pub title: &'static str,
    /// A title that begins with it will do too.
    pub letter: char,
    /// In DRL.
    pub name: &'static str,
    form: Form,
}

const fn attribute(title: &'static str, letter: char, name: &'static str, form: Form) -> Attribute {
    Attribute { title, letter, name, form }
}

pub const SALIENCE: Attribute = attribute("PRIORITY", 'P', "salience", Form::Whole);

/// In the order of their names, in which they are written.
pub const ALL: [Attribute; 13] = [
    attribute("ACTIVATION-GROUP", 'X', "activation-group", Form::Text),
    attribute("AGENDA-GROUP", 'G', "agenda-group", Form::Text),
    attribute("AUTO-FOCUS", 'F', "auto-focus", Form::Flag),
    attribute("CALENDARS", 'E', "calendars", Form::Text),
    attribute("DATE-EFFECTIVE", 'V', "date-effective", Form::Text),
    attribute("DATE-EXPIRES", 'Z', "date-expires", Form::Text),
    attribute("DURATION", 'D', "duration", Form::Whole),
    attribute("ENABLED", 'B', "enabled", Form::Flag),
    attribute("LOCK-ON-ACTIVE", 'L', "lock-on-active", Form::Flag),
    attribute("NO-LOOP", 'U', "no-loop", Form::Flag),
    attribute("RULEFLOW-GROUP", 'R', "ruleflow-group", Form::Text),
    SALIENCE,
    attribute("TIMER", 'T', "timer", Form::Timer),
];

impl Attribute {
    /// The line of DRL for a cell's text.
    pub fn line(self, at: Cell, text: &str) -> Result<String, Fault> {
        let bracketed = text.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
        let value = match (self.form, text.parse::<i64>()) {
            (Form::Whole, Ok(number)) => number.to_string(),
            (Form::Whole, _) if self == SALIENCE && bracketed.is_some() => text.to_owned(),
            (Form::Whole, _) => return Fault::at(at, format!("{} must be a whole number, not `{text}`", self.title)),
            (Form::Flag, _) => is_true(text).to_string(),
            (Form::Text, _) => literal(text),
            (Form::Timer, _) => format!("({})", bracketed.unwrap_or(text)),
        };
        Ok(format!("  {} {value}", self.name))
    }
}

pub fn is_true(text: &str) -> bool {
    let text = trimmed(text).to_ascii_lowercase();
    text.starts_with('y') || text == "true" || text == "on"
}

/// In quotes, whether or not the cell has them.
pub fn literal(text: &str) -> String {
    let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).unwrap_or(text);
    format!("\"{}\"", inner.replace('"', "\\\""))
}
