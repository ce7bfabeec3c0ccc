//! Finds columns by name, as the runtime's `CsvHeader` does: exactly if it can, else apart from case, spacing and a unit.

use std::collections::{BTreeMap, BTreeSet};

use unicode_normalization::UnicodeNormalization;

pub struct Header {
    pub titles: Vec<String>,
    /// The columns by title: as written, loosely, and loosely without the unit.
    indexes: [BTreeMap<String, Vec<usize>>; 3],
    used: BTreeSet<usize>,
    /// Two columns that could both be one name.
    pub clash: Option<String>,
}

pub fn is_spacing(character: char) -> bool {
    character.is_whitespace() || matches!(character, '_' | '-')
}

/// macOS writes an accent as a character of its own.
pub fn composed(name: &str) -> String {
    name.nfc().collect()
}

pub fn loose(name: &str) -> String {
    composed(name).replace(is_spacing, "").to_lowercase()
}

pub fn without_unit(name: &str) -> &str {
    let name = name.trim_end();
    let open = [(')', '('), (']', '[')].into_iter().find(|&(close, _)| name.ends_with(close));
    open.and_then(|(_, open)| name.rfind(open)).map_or(name, |at| name[..at].trim_end())
}

impl Header {
    pub fn new(titles: Vec<String>) -> Self {
        let forms: [fn(&str) -> String; 3] = [str::to_owned, loose, |title| loose(without_unit(title))];
        let indexes = forms.map(|form| {
            let mut index = BTreeMap::<String, Vec<usize>>::new();
            titles.iter().enumerate().for_each(|(column, title)| index.entry(form(title)).or_default().push(column));
            index
        });
        Self { titles, indexes, used: BTreeSet::new(), clash: None }
    }

    pub fn find(&mut self, name: &str) -> Option<usize> {
        let ([exact, loosely, bare], key) = (&self.indexes, loose(name));
        // A unit's letters and digits survive when a degree sign is badly encoded.
        let ascii = |text: &str| loose(text).replace(|c: char| !c.is_ascii(), "");
        // Another unit in the title than in the name would mean other numbers.
        let has_same_unit = |column: &usize| {
            let title = &self.titles[*column];
            ascii(title) == ascii(name) || without_unit(title) == title
        };
        let found = exact.get(name).or(loosely.get(&key)).or(bare.get(&key)).cloned().unwrap_or_else(|| {
            bare.get(&loose(without_unit(name))).into_iter().flatten().copied().filter(has_same_unit).collect()
        });
        if let [one, other, ..] = found[..] {
            let show = |column: usize| format!("{} \"{}\"", column + 1, self.titles[column]);
            self.clash = Some(format!("the columns {} and {} could both be \"{name}\"", show(one), show(other)));
        }
        self.used.extend(&found);
        found.first().copied()
    }

    pub fn find_first<'n>(&mut self, names: impl IntoIterator<Item = &'n str>) -> Option<usize> {
        names.into_iter().find_map(|name| self.find(name))
    }

    /// Of several names for one thing, one that is written exactly comes first.
    pub fn find_best(&mut self, names: Vec<&str>) -> Option<usize> {
        let exact = names.iter().copied().find(|&name| self.indexes[0].contains_key(name));
        self.find_first(exact.into_iter().chain(names))
    }

    /// The columns with a title that nobody asked for.
    pub fn unused(&self) -> Vec<usize> {
        (0..self.titles.len())
            .filter(|column| !self.used.contains(column) && !self.titles[*column].is_empty())
            .collect()
    }
}
