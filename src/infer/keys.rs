//! Matches the keys of a JSON record to fields, as the runtime's `KeyMatcher` does.

use std::collections::{BTreeMap, BTreeSet};

use super::header::loose;
use super::notation::Fault;
use super::tally::Cell;

/// The fields of nested objects are followed this far.
pub const DEEPEST: usize = 4;

/// The best comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Jackson,
    Java,
    Loose,
}

/// The names in one object, each with the path of its field.
#[derive(Clone, Debug, Default)]
struct Level {
    exact: BTreeMap<String, (Option<String>, Fit)>,
    loosely: BTreeMap<String, BTreeSet<String>>,
}

/// By the path of the object with a final dot, which is empty for the record itself.
#[derive(Clone, Debug, Default)]
pub struct Keys {
    levels: BTreeMap<String, Level>,
    /// An any-setter takes every key there that Jackson does not know.
    pub open: BTreeSet<String>,
}

impl Keys {
    /// Without a `path`, the key is known and ignored.
    pub fn add(&mut self, object: &str, name: &str, path: Option<&str>, fit: Fit) {
        let level = self.levels.entry(object.to_owned()).or_default();
        if level.exact.get(name).is_none_or(|&(_, before)| fit < before) {
            level.exact.insert(name.to_owned(), (path.map(str::to_owned), fit));
        }
        level.loosely.entry(loose(name)).or_default().extend(path.map(str::to_owned));
    }

    fn step(&self, object: &str, key: &str) -> Vec<(String, Fit)> {
        let Some(level) = self.levels.get(object) else { return Vec::new() };
        let mut found: Vec<_> = match level.exact.get(key) {
            Some((path, fit)) => path.iter().map(|path| (path.clone(), *fit)).collect(),
            None => level.loosely.get(&loose(key)).into_iter().flatten().map(|own| (own.clone(), Fit::Loose)).collect(),
        };
        found.retain(|&(_, fit)| fit == Fit::Jackson || !self.open.contains(object));
        found
    }

    /// The fields that a key with dots fits. What follows a field without known parts, such as a map, stays.
    fn find(&self, object: &str, key: &str) -> Vec<(String, Fit)> {
        let whole = self.step(object, key);
        let nested = || {
            key.match_indices('.').take(DEEPEST).find_map(|(dot, _)| {
                let [(outer, fit)] = &self.step(object, &key[..dot])[..] else { return None };
                let (outer, rest) = (format!("{outer}."), &key[dot + 1..]);
                let inner = self.find(&outer, rest).into_iter().map(|(path, own)| (path, own.max(*fit)));
                let kept = (!self.levels.contains_key(&outer)).then(|| (format!("{outer}{rest}"), *fit));
                Some(inner.chain(kept).collect())
            })
        };
        if whole.is_empty() { nested().unwrap_or_default() } else { whole }
    }

    /// Gives the fields by their paths, and drops what fits none. `time` may be a key that the class lacks.
    pub fn respell(&self, fields: Vec<(String, Cell)>, time: Option<&str>) -> Result<Vec<(String, Cell)>, Fault> {
        let mut best = BTreeMap::<String, (Fit, usize, Option<String>)>::new();
        for (index, (key, _)) in fields.iter().enumerate() {
            let mut found = self.find("", key);
            if found.is_empty() && !self.levels.get("").is_some_and(|level| level.exact.contains_key(key)) {
                let time = time.filter(|&time| time != key && loose(time) == loose(key));
                found.push(time.map_or((key.clone(), Fit::Jackson), |time| (time.to_owned(), Fit::Loose)));
            }
            for (path, fit) in &found {
                let two_fields =
                    found.get(1).map(|other| format!("the key \"{key}\" could be `{}` or `{}`", found[0].0, other.0));
                match best.get_mut(path) {
                    Some((before, _, _)) if *before < *fit => {}
                    Some((before, first, doubt)) if before == fit && *fit != Fit::Jackson => {
                        *doubt =
                            Some(format!("the keys \"{}\" and \"{key}\" could both be `{path}`", fields[*first].0));
                    }
                    _ => _ = best.insert(path.clone(), (*fit, index, two_fields)),
                }
            }
        }
        if let Some(doubt) = best.values().find_map(|(_, _, doubt)| doubt.as_ref()) {
            return Err(Fault::Bad(doubt.chars().take(400).collect()));
        }
        let mut paths: BTreeMap<usize, String> = best.into_iter().map(|(path, (_, index, _))| (index, path)).collect();
        let cells = fields.into_iter().map(|(_, cell)| cell).enumerate();
        Ok(cells.filter_map(|(index, cell)| Some((paths.remove(&index)?, cell))).collect())
    }
}
