//! The streams of a project with their classes: those that `data.json` lists, or else those that the rules imply.

mod shorthand;
pub(super) mod subtypes;

use std::collections::{BTreeMap, BTreeSet};

use super::types::{Classes, Entry, Facts, Provenance, ReadIndex, TypeId, Types, jdk};
use crate::diagnostic::Diagnostic;
use crate::drl::{is_identifier, java};
use crate::project::data::{self, StreamKind, StreamSpec};
use crate::source::Word;
pub use shorthand::{implied_by_shorthand, streams_named};

/// Where the bundle declares a stream's class, unless the class has a package of its own.
pub const GENERATED_PACKAGE: &str = "cep.streams";

/// Fields that hold the time, for a stream that names none.
const TIME_FIELDS: [&str; 3] = ["time", "ts", "timestamp"];

/// Words that would not be read as a type at the start of a pattern or after `declare`.
const DRL_WORDS: &str = "not exists eval forall accumulate acc groupby and or then end when rule query function \
    global declare window trait type from over extends entry";

/// An index into [`Streams::list`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StreamId(pub usize);

#[derive(Clone, Debug)]
pub struct Stream {
    pub spec: StreamSpec,
    pub facts: Facts,
    /// The class with its package.
    pub class_name: String,
    pub rate: f64,
    /// The field of a record that holds its time.
    pub time: Option<String>,
    /// Whether the bundle declares the class from `spec.shape`.
    pub declares_class: bool,
    /// The full names of the classes that read its records.
    pub decoder: Option<String>,
    pub deserializer: Option<String>,
    /// Whether the base at hand gets it. If that cannot even have its class, `facts` are of any type.
    pub is_given: bool,
    /// The index of the base whose idea of its class the project goes by.
    pub base: usize,
}

impl Stream {
    pub fn name(&self) -> &str {
        &self.spec.name.text
    }

    /// Whether a record takes the place of an earlier one.
    pub fn replaces(&self) -> bool {
        self.spec.kind == StreamKind::Latest || (self.spec.kind == StreamKind::Reference && !self.spec.key.is_empty())
    }

    fn withheld(spec: StreamSpec) -> Self {
        let rate = spec.rate.unwrap_or(if spec.kind == StreamKind::Reference { 0.0 } else { 1.0 });
        let facts = Facts { class: Types::OBJECT, entry: Entry::named(spec.entry_point.as_deref()) };
        let (class_name, time, decoder, deserializer) = Default::default();
        Self {
            spec,
            facts,
            class_name,
            rate,
            time,
            declares_class: false,
            decoder,
            deserializer,
            is_given: false,
            base: 0,
        }
    }
}

#[derive(Default)]
pub struct Streams {
    pub list: Vec<Stream>,
    /// By name, and by label.
    pub by_name: BTreeMap<String, StreamId>,
}

impl Streams {
    /// `owners` has, for each stream, the class that some base declares for it in DRL.
    pub fn read(
        classes: &mut Classes,
        specs: &[StreamSpec],
        owners: &[Option<String>],
        out: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut streams = Self::default();
        let mut class_names = specs.iter().map(|spec| spec.name.text.clone()).collect();
        for (spec, owner) in specs.iter().zip(owners) {
            let written = spec.class.clone().unwrap_or_else(|| class_for(spec, &mut class_names));
            if let Some(class_name) = owner.clone().filter(|owner| classes.declared(&written.text) != Some(owner)) {
                streams.push(Stream { class_name, ..Stream::withheld(spec.clone()) });
            } else {
                let class = classes.find(&written, out);
                streams.add(classes, spec.clone(), class, out);
            }
        }
        for (name, shape) in &classes.project.data.types {
            let class = classes.find(name, out);
            classes.apply(class, shape, out);
        }
        streams
    }

    /// The streams whose facts each read can match.
    pub fn by_read(&self, types: &Types, index: &ReadIndex) -> BTreeMap<Facts, Vec<StreamId>> {
        let mut fed_by: BTreeMap<Facts, Vec<StreamId>> = BTreeMap::new();
        for (id, stream) in self.given() {
            for read in stream.reads(types, index) {
                fed_by.entry(read).or_default().push(id);
            }
        }
        fed_by
    }

    pub fn given(&self) -> impl Iterator<Item = (StreamId, &Stream)> {
        self.list.iter().enumerate().filter(|(_, stream)| stream.is_given).map(|(id, stream)| (StreamId(id), stream))
    }

    pub fn given_ids(&self) -> Vec<StreamId> {
        self.given().map(|(id, _)| id).collect()
    }

    fn push(&mut self, stream: Stream) {
        for name in stream.spec.label.iter().chain([&stream.spec.name.text]) {
            self.by_name.insert(name.clone(), StreamId(self.list.len()));
        }
        self.list.push(stream);
    }

    pub(super) fn add(&mut self, classes: &mut Classes, spec: StreamSpec, class: TypeId, out: &mut Vec<Diagnostic>) {
        let is_unseen = classes.types[class].is_unseen();
        let declares_class = is_unseen && !spec.shape.fields.is_empty();
        if is_unseen && !classes.types[class].name.contains('.') {
            classes.types[class].name = guess_package(classes, class, declares_class);
        }
        let own_name = spec.class.as_ref().map(|class| &class.text).filter(|name| is_unseen && name.contains('.'));
        let class_name = own_name.unwrap_or(&classes.types[class].name).clone();
        if declares_class && (!classes.project.has_libraries() || class_name.starts_with(GENERATED_PACKAGE)) {
            classes.types[class].provenance = Provenance::Generated;
            let serializable = classes.types.named("java.io.Serializable");
            classes.types.add_supertype(class, serializable);
        }
        classes.apply(class, &spec.shape, out);
        let types = &mut classes.types;
        let may_be_event = declares_class || !types[class].is_described();
        types[class].is_event |= is_unseen && may_be_event && spec.kind == StreamKind::Events;
        let time = (spec.shape.time.as_ref().map(|time| time.text.clone()))
            .or_else(|| types.timestamp_field(class).map(str::to_owned))
            .or_else(|| TIME_FIELDS.iter().find(|name| types.field(class, name).is_some()).map(|&name| name.to_owned()))
            .or_else(|| (spec.kind != StreamKind::Reference || spec.is_live).then(|| TIME_FIELDS[0].to_owned()));
        let decoder = spec.decoder.as_ref().map(|name| classes.find_code(name, out));
        let deserializer = spec.deserializer.as_ref().map(|own| classes.find_code(&own.class, out));
        let (is_given, plain) = (classes.settings.may_get(&spec.name.text), Stream::withheld(spec));
        let facts = plain.facts.of(class);
        self.push(Stream { facts, class_name, time, declares_class, decoder, deserializer, is_given, ..plain });
    }
}

/// A stream's name is its class, unless Java or DRL would not take it as one.
fn class_for(spec: &StreamSpec, taken: &mut BTreeSet<String>) -> Word {
    let name = &spec.name.text;
    let is_taken = java::is_keyword(name) || DRL_WORDS.split(' ').any(|word| word == name);
    let has_fields = !spec.shape.fields.is_empty();
    let names_class =
        if has_fields { is_identifier(name) || is_qualified_class(name) } else { data::is_class_name(name) };
    if names_class && !is_taken && !(has_fields && (jdk::has_class("java.lang", name) || name.contains('$'))) {
        return spec.name.clone();
    }
    let mut text: String = name.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
    text.insert_str(0, "Stream_");
    while !taken.insert(text.clone()) {
        text.push('_');
    }
    Word { text, span: spec.name.span }
}

/// `com.acme.Reading`, but not `engine.rpm`.
fn is_qualified_class(name: &str) -> bool {
    data::is_class_name(name)
        && name.starts_with(char::is_lowercase)
        && jdk::simple_name(name).starts_with(char::is_uppercase)
}

/// The full name of a class that nothing imports by name. The bundle's build checks the guess.
fn guess_package(Classes { project, types, .. }: &Classes, class: TypeId, declares_class: bool) -> String {
    let name = &types[class].name;
    let declaring = project.rule_files.iter().find(|file| file.types.iter().any(|other| other.name.text == *name));
    let imports = declaring.map_or(&project.rule_files[..], std::slice::from_ref).iter().flat_map(|file| &file.imports);
    let mut wildcards = imports.filter(|import| import.wildcard && !import.member && !jdk::is_jdk(&import.path));
    let wildcard = wildcards.next().filter(|_| project.has_libraries()).map(|import| import.path.as_str());
    let first_package = project.rule_files.first().filter(|_| !declares_class).map(|file| file.package.as_str());
    let package = wildcard.or(declaring.map(|file| file.package.as_str())).or(first_package);
    format!("{}.{name}", package.unwrap_or(GENERATED_PACKAGE))
}
