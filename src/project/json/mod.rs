//! Reads JSON values with their places, so that every complaint about a setting can point at it.

mod deserializer;
mod syntax;
mod typed;

use std::collections::BTreeSet;

use jsonc_parser::ast::{self, Value};
use jsonc_parser::common::Ranged;
pub use syntax::{Lists, has_top_key};
pub use typed::{Amount, JsonFile, index, place};

use super::java_names;
use crate::diagnostic::{Diagnostic, Severity, nearest};
use crate::drl::duration;
use crate::source::{FileId, Span, Word};

/// The version of our JSON files that this program reads.
const FORMAT: f64 = 1.0;

/// Every method reports what is wrong and gives `None` or nothing, so that one mistake does not hide the next.
pub struct Reader<'d> {
    file: FileId,
    diagnostics: &'d mut Vec<Diagnostic>,
}

/// An object that remembers which keys were asked for; the rest are unknown.
pub struct Object<'v> {
    pub span: Span,
    pub entries: Vec<(Word, &'v Value<'v>)>,
    asked: Vec<&'static str>,
    /// Keys that say again what another spelling, which is beside each, has said.
    repeated: Vec<(&'static str, &'static str)>,
}

impl<'v> Object<'v> {
    pub fn get(&mut self, key: &'static str) -> Option<&'v Value<'v>> {
        self.asked.push(key);
        let found = self.entries.iter().find(|(name, _)| name.text == key);
        found.map(|&(_, value)| value).filter(|value| !matches!(value, Value::NullKeyword(_)))
    }

    /// The value under the first of several spellings.
    pub fn get_any(&mut self, keys: &[&'static str]) -> Option<&'v Value<'v>> {
        let found: Vec<_> = keys.iter().filter_map(|&key| Some((key, self.get(key)?))).collect();
        let (&(first, value), others) = found.split_first()?;
        self.repeated.extend(others.iter().map(|&(key, _)| (key, first)));
        Some(value)
    }
}

impl<'d> Reader<'d> {
    pub fn new(file: FileId, diagnostics: &'d mut Vec<Diagnostic>) -> Self {
        Self { file, diagnostics }
    }

    pub fn span(&self, value: &impl Ranged) -> Span {
        Span::new(self.file, value.start(), value.end())
    }

    pub fn report(&mut self, diagnostic: Diagnostic) {
        self.diagnostics.push(diagnostic);
    }

    pub fn reject<T>(&mut self, value: &Value, message: impl Into<String>) -> Option<T> {
        self.report(Diagnostic::error("bad-value", self.span(value), message));
        None
    }

    pub fn parse<'t>(&mut self, text: &'t str, lists: Lists) -> Option<Value<'t>> {
        syntax::parse(self.file, text, lists).map_err(|error| self.report(error)).ok()
    }

    pub fn is_known_format(&mut self, top: &mut Object) -> bool {
        top.get("$schema");
        let Some(value) = top.get("format") else { return true };
        let Some(format) = self.number(value, "`format`").filter(|&format| format != FORMAT) else { return true };
        let message = format!("this file has format {format}, but this version of cep-planner reads format {FORMAT}");
        self.report(Diagnostic::error("format", self.span(value), message).help("use a newer cep-planner"));
        false
    }

    pub fn object<'v>(&mut self, value: &'v Value<'v>) -> Option<Object<'v>> {
        let Value::Object(object) = value else { return self.reject(value, "expected an object: `{ … }`") };
        let mut seen = BTreeSet::new();
        let mut entries = Vec::new();
        for ast::ObjectProp { name, value, .. } in &object.properties {
            let key = Word { text: name.as_str().to_owned(), span: self.span(name) };
            if seen.insert(name.as_str()) {
                entries.push((key, value));
            } else {
                self.report(Diagnostic::error("duplicate-key", key.span, format!("`{}` is given twice", key.text)));
            }
        }
        Some(Object { span: self.span(value), entries, asked: Vec::new(), repeated: Vec::new() })
    }

    /// Refuses the keys that nothing asked for, since a setting that is ignored can change results.
    pub fn finish(&mut self, object: Object) {
        self.finish_with(object, Severity::Error);
    }

    /// A key that is meant as a comment is never more than a warning.
    pub fn finish_with(&mut self, object: Object, severity: Severity) {
        #[cfg(test)]
        super::tests::KEYS_ASKED.with_borrow_mut(|all| all.insert(object.asked.iter().copied().collect()));
        for (key, _) in object.entries.iter().filter(|(key, _)| !object.asked.contains(&key.text.as_str())) {
            let warning = Diagnostic::warning("unknown-key", key.span, format!("`{}` is not a known key", key.text));
            let known = Vec::from_iter(BTreeSet::from_iter(object.asked.iter().copied())).join(", ");
            let found = match severity == Severity::Error && !is_comment(&key.text) {
                true => Diagnostic { severity, ..warning }
                    .help(format!("the keys here are {known}; a comment starts with `//`")),
                false => warning.help(format!("it is ignored; the keys here are {known}")),
            };
            self.report(found.suggest(&key.text, object.asked.iter().copied()));
        }
        for (key, _) in &object.entries {
            if let Some((_, first)) = object.repeated.iter().find(|(repeated, _)| *repeated == key.text) {
                let message = format!("`{}` is another spelling of `{first}`, which is given too", key.text);
                self.report(Diagnostic::error("duplicate-key", key.span, message));
            }
        }
    }

    /// The entries of an object whose keys are the user's own.
    pub fn entries<'v>(&mut self, value: Option<&'v Value<'v>>) -> Vec<(Word, &'v Value<'v>)> {
        value.and_then(|value| self.object(value)).map(|object| object.entries).unwrap_or_default()
    }

    pub fn array<'v>(&mut self, value: Option<&'v Value<'v>>) -> &'v [Value<'v>] {
        match value {
            Some(Value::Array(array)) => &array.elements,
            Some(other) => self.reject(other, "expected a list: `[ … ]`").unwrap_or_default(),
            None => &[],
        }
    }

    pub fn word(&mut self, value: &Value) -> Option<Word> {
        match value {
            Value::StringLit(text) if text.value.trim().is_empty() => self.reject(value, "this text is empty"),
            Value::StringLit(text) => Some(Word { text: text.value.to_string(), span: self.span(value) }),
            _ => self.reject(value, "expected a text in quotes"),
        }
    }

    pub fn optional(&mut self, object: &mut Object, key: &'static str) -> Option<Word> {
        self.word(object.get(key)?)
    }

    pub fn required(&mut self, object: &mut Object, key: &'static str) -> Option<Word> {
        if object.get(key).is_none() {
            self.missing(object, key);
        }
        self.optional(object, key)
    }

    pub fn missing(&mut self, object: &Object, key: &str) {
        let error = Diagnostic::error("missing-key", object.span, format!("this entry has no `{key}`"));
        let near = nearest(key, object.entries.iter().map(|(written, _)| written.text.as_str()));
        let help = near.filter(|near| *near != key).map(|near| format!("is `{near}` meant to be `{key}`?"));
        self.report(Diagnostic { help, ..error });
    }

    /// A list of texts, or a single one.
    pub fn words(&mut self, value: Option<&Value>) -> Vec<Word> {
        match value {
            Some(Value::Array(array)) => array.elements.iter().filter_map(|value| self.word(value)).collect(),
            other => other.and_then(|value| self.word(value)).into_iter().collect(),
        }
    }

    pub fn class_name(&mut self, name: Word) -> Option<Word> {
        java_names::class_name(&name).map_err(|error| self.report(error)).ok()
    }

    pub fn class_names(&mut self, value: Option<&Value>) -> Vec<Word> {
        self.words(value).into_iter().filter_map(|name| self.class_name(name)).collect()
    }

    pub fn flag(&mut self, value: &Value) -> Option<bool> {
        match value {
            Value::BooleanLit(flag) => Some(flag.value),
            Value::StringLit(text) if matches!(&*text.value, "true" | "false") => Some(text.value == "true"),
            _ => self.reject(value, "expected `true` or `false`"),
        }
    }

    /// What the text under this key stands for, if it is one of `choices`.
    pub fn choice<T: Copy>(&mut self, object: &mut Object, key: &'static str, choices: &[(&str, T)]) -> Option<T> {
        let value = object.get(key)?;
        let written = self.word(value)?.text;
        if let Some(&(_, choice)) = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(written.trim())) {
            return Some(choice);
        }
        let names: Vec<String> = choices.iter().map(|(name, _)| format!("\"{name}\"")).collect();
        let (last, others) = names.split_last()?;
        self.reject(value, format!("`{key}` is \"{written}\", but must be {} or {last}", others.join(", ")))
    }

    /// In milliseconds.
    pub fn duration(&mut self, value: &Value, key: &str, least: i64) -> Option<i64> {
        let written = if let Value::StringLit(text) = value { duration::parse(&text.value) } else { None };
        match written.filter(|length| (0..duration::FOREVER).contains(length)) {
            Some(length) if length < least => self.reject(value, format!("`{key}` must be at least {least}ms")),
            None => self.reject(value, format!("`{key}` must be a length of time, such as \"90s\" or \"1h30m\"")),
            length => length,
        }
    }

    /// The value as plain JSON. Numbers keep their digits, which a `BigDecimal` needs.
    pub fn plain(&mut self, value: &Value) -> Option<String> {
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        Some(match value {
            Value::StringLit(text) => quoted(&text.value),
            Value::NumberLit(number) => match serde_json::from_str::<serde::de::IgnoredAny>(number.value) {
                Ok(_) => number.value.to_owned(),
                Err(_) => return self.reject(value, format!("`{}` is not a number as JSON writes it", number.value)),
            },
            Value::BooleanLit(flag) => flag.value.to_string(),
            Value::NullKeyword(_) => "null".to_owned(),
            Value::Array(array) => {
                let items = array.elements.iter().map(|item| self.plain(item));
                format!("[{}]", items.collect::<Option<Vec<_>>>()?.join(","))
            }
            Value::Object(_) => {
                let entries = self.entries(Some(value)).into_iter();
                let entries = entries.map(|(key, item)| Some(format!("{}:{}", quoted(&key.text), self.plain(item)?)));
                format!("{{{}}}", entries.collect::<Option<Vec<_>>>()?.join(","))
            }
        })
    }

    /// The paper writes numbers in quotes.
    pub fn number(&mut self, value: &Value, what: &str) -> Option<f64> {
        let digits = digits(value);
        if let Some((code, message, help)) = comma_fault(digits) {
            self.report(Diagnostic::error(code, self.span(value), format!("{what} is {digits}, {message}")).help(help));
            return None;
        }
        let number = digits.parse::<f64>().ok().filter(|number| number.is_finite());
        number.or_else(|| self.reject(value, format!("{what} must be a number, such as 3 or 0.7")))
    }

    /// A number from `least` to a million million, which keeps every cost finite.
    pub fn amount(&mut self, value: &Value, what: &str, least: f64) -> Option<f64> {
        match self.number(value, what)? {
            number if number < 0.0 => self.reject(value, format!("{what} is {number}, but cannot be negative")),
            number if number < least => self.reject(value, format!("{what} is {number}, but must be at least {least}")),
            number if number > 1e12 => self.reject(value, format!("{what} is {number:e}, but can be at most 1e12")),
            number => Some(number.abs()),
        }
    }

    pub fn count(&mut self, value: &Value, what: &str, range: std::ops::RangeInclusive<usize>) -> Option<usize> {
        let number = self.number(value, what)?;
        if number.fract() == 0.0 && number >= 0.0 && range.contains(&(number as usize)) {
            return Some(number as usize);
        }
        let (least, most) = range.into_inner();
        self.reject(value, format!("{what} is {number}, but must be a whole number from {least} to {most}"))
    }

    /// Reports each name that was already used.
    pub fn require_distinct<'w>(&mut self, what: &str, names: impl Iterator<Item = &'w Word>) {
        let mut seen = BTreeSet::new();
        for name in names.filter(|name| !seen.insert(&name.text)) {
            let message = format!("there is already a {what} named `{}`", name.text);
            self.report(Diagnostic::error("duplicate-name", name.span, message));
        }
    }
}

/// How people write comments in JSON, which has none of its own.
fn is_comment(key: &str) -> bool {
    let key = key.to_lowercase();
    let word = key.trim_end_matches(|last: char| last.is_ascii_digit() || last == 's');
    ["_", "/", "#", "$", "x-"].iter().any(|start| key.starts_with(start))
        || ["", "comment", "description", "doc", "note", "remark", "title", "todo"].contains(&word)
}

/// A number as it was written, with or without quotes.
pub fn digits<'v>(value: &'v Value) -> &'v str {
    match value {
        Value::NumberLit(number) => number.value,
        Value::StringLit(text) => text.value.trim(),
        _ => "",
    }
}

/// The code, the end of the message and the help for a number with a comma in it.
fn comma_fault(written: &str) -> Option<(&'static str, &'static str, String)> {
    let (whole, rest) = written.split_once(',')?;
    let (joined, pointed) = (format!("{whole}{rest}"), format!("{whole}.{rest}"));
    let is_number = |text: &str| text.bytes().all(|byte| byte.is_ascii_digit() || b"+-.,".contains(&byte));
    let may_be_thousands = rest.len() == 3 && whole.len() <= 4 && !whole.trim_start_matches('-').starts_with('0');
    let plain = "but a number here cannot have a comma";
    match pointed.parse::<f64>() {
        Ok(_) if may_be_thousands => Some((
            "ambiguous-number",
            "where the comma may set off thousands or decimals",
            format!("write {joined} or {pointed}"),
        )),
        Ok(_) => Some(("bad-value", plain, format!("write {pointed}"))),
        Err(_) => is_number(written).then(|| ("bad-value", plain, "write it like 1234567.8".to_owned())),
    }
}
