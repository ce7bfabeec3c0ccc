//! The types that the application's driver inserts. Such a type is a stream, even if rules insert it too.

use std::collections::{BTreeMap, BTreeSet};

use jsonc_parser::cst::{CstInputValue, CstRootNode};

use super::paths::{Role, SETTINGS, current_name, is_in, is_sample, role};
use super::text::decode;
use super::{Files, has_key, paper, settings_files};
use crate::drl::words;

const KEY: &str = "driver_inserts";

/// The simple names of the classes of which some code makes objects.
pub fn made_in(code: &str) -> BTreeSet<&str> {
    let words: Vec<&str> = words(code).collect();
    (0..words.len()).filter_map(|at| made_at(&words[at..])).collect()
}

fn made_at<'w>(words: &[&'w str]) -> Option<&'w str> {
    match words {
        ["new", rest @ ..] => {
            rest.iter().take_while(|word| !matches!(**word, "(" | "<" | "[" | ";")).take(50).last().copied()
        }
        [class, ".", "builder", ..] => Some(class),
        _ => None,
    }
}

/// The simple names of the classes of what a source gives to an `insert`, or builds through a `FactType`.
pub fn inserted_in(source: &str) -> BTreeSet<&str> {
    let words: Vec<&str> = words(source).collect();
    let mut classes = BTreeMap::new();
    let mut inserted = BTreeSet::new();
    for at in 0..words.len() {
        match words[at..] {
            ["var", variable, "=", ..] => classes.extend(made_at(&words[at + 3..]).map(|class| (variable, class))),
            [class, variable, "=" | ":" | "," | ")" | ";", ..] if class.starts_with(char::is_uppercase) => {
                classes.insert(variable, class);
            }
            ["insert" | "newInsert", "(", variable, ")" | ",", ..] => inserted.extend(classes.get(variable)),
            ["insert" | "newInsert", "(", ..] => inserted.extend(made_at(&words[at + 2..])),
            ["getFactType", "(", _, ",", name, ")", ..] => _ = inserted.insert(name.trim_matches('"')),
            _ => {}
        }
    }
    inserted
}

/// Adds to `data.json` the types that rules make and that files in `events/` are named after, and gives them. A
/// bundle does not carry those files, so its project must say what they showed.
pub fn shown_by_events<'p>(files: &mut Files, paths: impl Iterator<Item = &'p str>) -> Vec<String> {
    let events = paths.filter(|path| is_sample(path) && is_in(path, "events/"));
    let stems: BTreeSet<String> =
        events.filter_map(|path| Some(current_name(path).rsplit_once('.')?.0.to_lowercase())).collect();
    let says = |(_, bytes): &(&String, &Vec<u8>)| has_key(bytes, ["streams", KEY]) || has_key(bytes, paper::NAMES);
    if stems.is_empty() || settings_files(files).iter().any(says) {
        return Vec::new();
    }
    let rules = files.iter().filter(|(path, _)| role(path) == Some(Role::Rules));
    let texts: Vec<String> = rules.map(|(_, bytes)| decode(bytes, None).text).collect();
    let made: BTreeSet<&str> =
        texts.iter().filter(|text| text.contains("new ")).flat_map(|text| made_in(text)).collect();
    let shown: Vec<String> =
        made.into_iter().filter(|class| stems.contains(&class.to_lowercase())).map(str::to_owned).collect();
    let settings = decode(files.get(SETTINGS[0]).map_or(b"{\n}\n", Vec::as_slice), None);
    let root = CstRootNode::parse(&settings.text, &Default::default()).ok().filter(|_| settings.fault.is_none());
    let Some((top, root)) = root.and_then(|root| Some((root.object_value()?, root))).filter(|_| !shown.is_empty())
    else {
        return Vec::new();
    };
    top.append(KEY, CstInputValue::Array(shown.iter().cloned().map(CstInputValue::String).collect()));
    files.insert(SETTINGS[0].to_owned(), root.to_string().into_bytes());
    shown
}
