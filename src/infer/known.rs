//! What the project already says of its streams, which decides how a sample is read.

use std::collections::{BTreeMap, BTreeSet};

use super::annotations::Annotated;
use super::classes::{Classes, Within};
use super::header::{composed, is_spacing, loose, without_unit};
use super::shape::Shape;
use super::tally::Cell;
use crate::analyse::types::Provenance;
use crate::analyse::{Analysis, field_reads};
use crate::project::Project;
use crate::project::data::{ARRIVAL, Columns, StreamKind};
use crate::project::java_names::is_field_name;

#[derive(Default)]
pub struct Known {
    pub streams: BTreeMap<String, Shape>,
    pub has_rules: bool,
    /// The streams whose records only the bundle can read, or date.
    pub unreadable: BTreeSet<String>,
    pub decoded: BTreeSet<String>,
    /// The types that only rules insert, in lower case.
    pub derived: BTreeSet<String>,
    pub columns: Columns,
    /// Each pattern of a file's name, in lower case, with its stream.
    files: Vec<(String, String)>,
    /// The words of the rules that could be fields, by their loose forms.
    spellings: BTreeMap<String, String>,
}

impl Known {
    pub fn of(project: &Project) -> Self {
        let analysis = Analysis::of(project);
        let derived = analysis.derived_types().into_iter().map(str::to_lowercase).collect();
        let columns = project.data.columns.clone();
        let mut known = Self { has_rules: !analysis.rules.is_empty(), derived, columns, ..Self::default() };
        let (annotated, reads) = (Annotated::of(project), field_reads::of(project, &analysis));
        for stream in &analysis.streams.list {
            let (types, class) = (analysis.types_of(stream), stream.facts.class);
            let is_defined = matches!(types[class].provenance, Provenance::Declared | Provenance::Source)
                || types[class].is_outlined;
            let key = stream.spec.key.iter().filter(|_| stream.spec.kind != StreamKind::Events);
            let mut shape = Shape {
                time: stream.time.clone(),
                key: key.map(|key| key.text.clone()).collect(),
                column: stream.spec.column.clone(),
                kind: stream.spec.kind,
                is_event: is_defined && types.is_event(class),
                may_be_in_a_jar: !is_defined && project.has_libraries(),
                ..Shape::default()
            };
            let classes = Classes { types, annotated: &annotated, reads: &reads };
            classes.add_paths(class, &Within::RECORD, &mut shape);
            let is_timed_by_code = classes.settle_time(class, &mut shape);
            if stream.decoder.is_some() || stream.time.as_deref() == Some(ARRIVAL) || is_timed_by_code {
                known.unreadable.insert(stream.name().to_owned());
            }
            known.decoded.extend(stream.decoder.as_ref().map(|_| stream.name().to_owned()));
            known.files.extend(
                stream.spec.files.iter().map(|pattern| (composed(pattern).to_lowercase(), stream.name().to_owned())),
            );
            known.streams.insert(stream.name().to_owned(), shape);
        }
        if known.streams.values().any(|shape| shape.fields.is_empty()) {
            let texts = project.rule_files.iter().map(|file| &project.sources.file(file.file).text);
            let words: BTreeSet<&str> =
                texts.flat_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_')).collect();
            let fields = words.into_iter().filter(|word| word.starts_with(char::is_lowercase));
            known.spellings = fields.map(|word| (loose(word), word.to_owned())).collect();
        }
        known
    }

    pub fn has_classes(&self) -> bool {
        self.has_rules && self.streams.values().all(|shape| !shape.fields.is_empty())
    }

    /// The stream that a file is named after, whether or not the project has it.
    pub fn stream_of_file<'a>(&'a self, file: &'a str) -> &'a str {
        let name = crate::project::current_name(file);
        let names = [name, crate::project::file_name(file)].map(|own| composed(own).to_lowercase());
        if let Some((_, stream)) = self.files.iter().find(|(pattern, _)| names.iter().any(|name| fits(pattern, name))) {
            return stream;
        }
        let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
        let key = composed(stem).to_lowercase();
        let mut alike = self.streams.keys().filter(|stream| composed(stream).to_lowercase() == key);
        alike.next().filter(|_| alike.next().is_none()).map_or(stem, String::as_str)
    }

    /// A word of the rules that a run would take this key for.
    fn spelling(&self, key: &str) -> Option<String> {
        self.spellings.get(&loose(key)).filter(|word| is_field_name(word)).cloned()
    }

    /// A name for a field by which a run finds the column of this title: as the rules spell it, if they do.
    pub fn field_for(&self, title: &str) -> Option<String> {
        let bare = without_unit(title);
        let in_camel_case = || {
            let plain = if bare.contains(char::is_lowercase) { bare.to_owned() } else { bare.to_lowercase() };
            let words = plain.split(|c| is_spacing(c) && c != '_').filter(|word| !word.is_empty()).enumerate();
            let cased = words.map(|(index, word)| {
                let (first, rest) = word.split_at(word.chars().next().map_or(0, char::len_utf8));
                (if index == 0 { first.to_lowercase() } else { first.to_uppercase() }) + rest
            });
            cased.collect()
        };
        Some(self.spellings.get(&loose(bare)).cloned().unwrap_or_else(in_camel_case)).filter(|name| is_field_name(name))
    }

    /// Where the sample has to say what the fields are, a key becomes one as the rules spell it.
    pub fn name_as_rules_do(&self, fields: &mut [(String, Cell)]) {
        let mut taken: BTreeSet<String> = fields.iter().map(|(path, _)| path.clone()).collect();
        let mut names = BTreeMap::new();
        for (key, _) in fields.iter().filter(|(key, _)| !key.contains('.')) {
            let name = self.spelling(key).or_else(|| self.field_for(key).filter(|_| !is_field_name(key)));
            let name = name.filter(|name| loose(name) == loose(key) && taken.insert(name.clone()));
            names.extend(name.map(|name| (key.clone(), name)));
        }
        for (path, _) in fields {
            let end = path.find('.').unwrap_or(path.len());
            names.get(&path[..end]).into_iter().for_each(|name| path.replace_range(..end, name));
        }
    }
}

/// Only `*` is special.
fn fits(pattern: &str, name: &str) -> bool {
    let parts = Vec::from_iter(pattern.split('*').filter(|part| !part.is_empty()).map(glob::Pattern::escape)).join("*");
    let [start, end] = [pattern.starts_with('*'), pattern.ends_with('*') && !parts.is_empty()]
        .map(|is_open| if is_open { "*" } else { "" });
    glob::Pattern::new(&format!("{start}{parts}{end}")).is_ok_and(|pattern| pattern.matches(name))
}
