//! The names in some code that may be those of classes, and what each may mean there.

use std::collections::BTreeSet;

use crate::drl::syntax::Import;
use crate::drl::{is_identifier, words};
use crate::project::java_names::is_class_name;

/// No class has a name of more parts.
const MOST_PARTS: usize = 30;

/// Each name with its dots, and each text that could name a class for `Class.forName`.
pub fn in_code(code: &str) -> BTreeSet<String> {
    let (mut found, mut parts, mut is_dotted) = (BTreeSet::new(), Vec::new(), false);
    for word in words(code).chain([""]) {
        if word != "." && !(is_dotted && is_identifier(word)) {
            found.extend((!parts.is_empty()).then(|| std::mem::take(&mut parts).join(".")));
        }
        parts.extend((is_identifier(word) && parts.len() < MOST_PARTS).then_some(word));
        let text = word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
        found.extend(
            text.filter(|text| text.len() < 1000 && text.contains('.') && is_class_name(text)).map(str::to_owned),
        );
        is_dotted = word == ".";
    }
    found
}

/// The packages and classes whose members need no import of their own.
#[derive(Default)]
pub struct Scope {
    open: BTreeSet<String>,
}

impl Scope {
    pub fn of(package: &str) -> Self {
        Self { open: BTreeSet::from([package.to_owned()]) }
    }

    /// An import of one class stands for that class, and for those nested in it.
    pub fn import(&mut self, imports: &[Import]) {
        let outer = |import: &Import| match import.wildcard {
            true => Some(import.path.clone()),
            false => import.path.rsplit_once('.').map(|(package, class)| format!("{package}/{class}")),
        };
        self.open.extend(imports.iter().filter_map(outer));
    }

    /// The full names of the classes that a name, or the start of it, may stand for.
    pub fn meanings(&self, name: &str) -> impl Iterator<Item = String> {
        let head = name.split('.').next().unwrap_or_default();
        let packages = self.open.iter().filter_map(move |open| match open.split_once('/') {
            Some((package, class)) => (class == head).then_some(package),
            None => Some(open.as_str()),
        });
        let name = if name.starts_with('$') { name.to_owned() } else { name.replace('$', ".") };
        let ends = name.match_indices('.').map(|(at, _)| at).chain([name.len()]);
        let starts: Vec<String> = ends.map(|end| name[..end].to_owned()).collect();
        let full = packages.filter(|package| !package.is_empty());
        let full: Vec<String> =
            full.flat_map(|package| starts.iter().map(move |start| format!("{package}.{start}"))).collect();
        starts.into_iter().chain(full)
    }
}
