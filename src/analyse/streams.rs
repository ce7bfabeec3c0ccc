//! The streams of a project with their classes: those that `data.json` lists, or else those that the rules imply.

use std::collections::{BTreeMap, BTreeSet};

use super::classes::Classes;
use super::facts::{Entry, Facts, ReadIndex};
use super::jdk;
use super::rules::Rule;
use super::types::{Provenance, TypeId, Types};
use crate::diagnostic::Diagnostic;
use crate::drl::code::{Expr, ExprKind};
use crate::drl::syntax::{Operand, RuleBody, TypeForm};
use crate::drl::{is_identifier, is_temporal, java};
use crate::project::data::{self, StreamKind, StreamSpec, TypeSpec};
use crate::project::{BaseSettings, Project};
use crate::source::Word;

/// Where the bundle declares a stream's class, unless the class has a package of its own.
pub const GENERATED_PACKAGE: &str = "cep.streams";

/// Fields that hold the time, for a stream that names none.
const TIME_FIELDS: [&str; 3] = ["time", "ts", "timestamp"];

/// Words that would not be read as a type at the start of a pattern or after `declare`.
const DRL_WORDS: &str = "not exists eval forall accumulate acc groupby and or then end when rule query function \
    global declare window trait type from over extends entry";

/// An index into [`super::Analysis::streams`].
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
    /// The full name of its decoder's class.
    pub decoder: Option<String>,
    /// Whether the base at hand gets it. If that cannot even have its class, `facts` are of any type.
    pub is_given: bool,
    /// The index of the base whose idea of its class the project goes by.
    pub base: usize,
}

impl Stream {
    pub fn name(&self) -> &str {
        &self.spec.name.text
    }

    fn withheld(spec: StreamSpec) -> Self {
        let rate = spec.rate.unwrap_or(if spec.kind == StreamKind::Reference { 0.0 } else { 1.0 });
        let facts = Facts { class: Types::OBJECT, entry: Entry::named(spec.entry_point.as_deref()) };
        let (class_name, time, decoder) = Default::default();
        Self { spec, facts, class_name, rate, time, declares_class: false, decoder, is_given: false, base: 0 }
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
        project: &Project,
        settings: &BaseSettings,
        specs: &[StreamSpec],
        owners: &[Option<String>],
        classes: &mut Classes,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Self {
        let mut streams = Self::default();
        let mut class_names = specs.iter().map(|spec| spec.name.text.clone()).collect();
        for (spec, owner) in specs.iter().zip(owners) {
            let written = spec.class.clone().unwrap_or_else(|| class_for(spec, &mut class_names));
            if let Some(class_name) = owner.clone().filter(|owner| classes.declared(&written.text) != Some(owner)) {
                streams.push(Stream { class_name, ..Stream::withheld(spec.clone()) });
            } else {
                let class = classes.find(&written, diagnostics);
                streams.add(project, settings, classes, spec.clone(), class, diagnostics);
            }
        }
        for (name, shape) in &project.data.types {
            let class = classes.find(name, diagnostics);
            classes.apply(class, shape, diagnostics);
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

    fn push(&mut self, stream: Stream) {
        for name in stream.spec.label.iter().chain([&stream.spec.name.text]) {
            self.by_name.insert(name.clone(), StreamId(self.list.len()));
        }
        self.list.push(stream);
    }

    fn add(
        &mut self,
        project: &Project,
        settings: &BaseSettings,
        classes: &mut Classes,
        spec: StreamSpec,
        class: TypeId,
        out: &mut Vec<Diagnostic>,
    ) {
        let is_unseen = classes.types[class].provenance == Provenance::Unseen;
        let declares_class = is_unseen && !spec.shape.fields.is_empty();
        if is_unseen && !classes.types[class].name.contains('.') {
            classes.types[class].name = guess_package(project, classes, class, declares_class);
        }
        let own_name = spec.class.as_ref().map(|class| &class.text).filter(|name| is_unseen && name.contains('.'));
        let class_name = own_name.unwrap_or(&classes.types[class].name).clone();
        if declares_class && (!project.has_libraries() || class_name.starts_with(GENERATED_PACKAGE)) {
            classes.types[class].provenance = Provenance::Generated;
            let serializable = classes.types.named("java.io.Serializable");
            classes.types.add_supertype(class, serializable);
        }
        classes.apply(class, &spec.shape, out);
        let types = &mut classes.types;
        types[class].is_event |= is_unseen && spec.kind == StreamKind::Events;
        let time = (spec.shape.time.as_ref().map(|time| time.text.clone()))
            // The field in `@timestamp(time.toEpochMilli())` is `time`.
            .or_else(|| types.inherited(class, |class| Some(class.timestamp.as_ref()?.split('.').next()?.to_owned())))
            .or_else(|| TIME_FIELDS.iter().find(|name| types.field(class, name).is_some()).map(|&name| name.to_owned()))
            .or_else(|| (spec.kind != StreamKind::Reference || spec.is_live).then(|| TIME_FIELDS[0].to_owned()));
        let decoder = spec.decoder.as_ref().map(|name| classes.find_code(project, name, out));
        let (is_given, plain) = (settings.may_get(&spec.name.text), Stream::withheld(spec));
        let facts = Facts { class, ..plain.facts.clone() };
        self.push(Stream { facts, class_name, time, declares_class, decoder, is_given, ..plain });
    }

    /// With no streams listed, whatever rules read and no rule inserts comes from outside.
    pub fn infer(
        &mut self,
        project: &Project,
        settings: &BaseSettings,
        classes: &mut Classes,
        rules: &[Rule],
        out: &mut Vec<Diagnostic>,
    ) {
        let mut supplied: BTreeSet<Facts> = self.list.iter().map(|stream| stream.facts.clone()).collect();
        let mut derived: BTreeSet<&Facts> = BTreeSet::new();
        for rule in rules {
            // A rule that needs a type in order to insert it cannot be its only source.
            let needs = |facts: &Facts| rule.reads.iter().any(|read| !read.can_cancel && read.facts == *facts);
            derived.extend(rule.effects.inserted().filter(|facts| !needs(facts)));
        }
        supplied.extend(derived.iter().copied().cloned());
        for read in rules.iter().flat_map(|rule| &rule.reads).filter(|read| supplied.insert(read.facts.clone())) {
            let types = &classes.types;
            let is_abstract = types[read.facts.class].form == TypeForm::Abstract;
            let concrete = |class: &TypeId| {
                types[*class].form != TypeForm::Abstract
                    && *class != Types::OBJECT
                    && !(types.is_value(*class) && derived.iter().any(|facts| types.is_value(facts.class)))
            };
            let family = if is_abstract { types.descendants(read.facts.class) } else { vec![read.facts.class] };
            for class in family.into_iter().filter(concrete).collect::<Vec<_>>() {
                let entry_point = read.facts.entry.name().map(str::to_owned);
                let suffix = entry_point.as_ref().map(|entry| format!("@{entry}")).unwrap_or_default();
                let facts = Facts { class, entry: read.facts.entry.clone() };
                let mut text = format!("{}{suffix}", classes.types.simple_name(class));
                match self.by_name.get(&text) {
                    _ if derived.contains(&facts) => continue,
                    Some(other) if self.list[other.0].facts == facts => continue,
                    Some(_) => text = format!("{}{suffix}", classes.types[class].name),
                    None => {}
                }
                let spec = StreamSpec { name: Word { text, span: read.span }, entry_point, ..StreamSpec::default() };
                self.add(project, settings, classes, spec, class, out);
            }
        }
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
fn guess_package(project: &Project, classes: &Classes, class: TypeId, declares_class: bool) -> String {
    let name = &classes.types[class].name;
    let declaring = project.rule_files.iter().find(|file| file.types.iter().any(|other| other.name.text == *name));
    let imports = declaring.map_or(&project.rule_files[..], std::slice::from_ref).iter().flat_map(|file| &file.imports);
    let mut wildcards = imports.filter(|import| import.wildcard && !import.member && !jdk::is_jdk(&import.path));
    let wildcard = wildcards.next().filter(|_| project.has_libraries()).map(|import| import.path.as_str());
    let first_package = project.rule_files.first().filter(|_| !declares_class).map(|file| file.package.as_str());
    let package = wildcard.or(declaring.map(|file| file.package.as_str())).or(first_package);
    format!("{}.{name}", package.unwrap_or(GENERATED_PACKAGE))
}

/// The types, as written, that some rule needs to be events: for a window or a temporal operator.
fn timed_types(project: &Project) -> BTreeSet<&str> {
    let mut timed = BTreeSet::new();
    for rule in project.rule_files.iter().flat_map(|file| &file.rules) {
        let mut bound = BTreeMap::new();
        for condition in rule.conditions() {
            condition.each_pattern(false, &mut |pattern, _| {
                let class = pattern.class.text.as_str();
                bound.extend(pattern.binding.as_deref().into_iter().chain(["this"]).map(|name| (name, class)));
                timed.extend((!pattern.windows.is_empty()).then_some(class));
                let mut tests: Vec<&Expr> = pattern.constraints.iter().collect();
                while let Some(test) = tests.pop() {
                    if matches!(&test.kind, ExprKind::Compare { operator, .. } if is_temporal(operator)) {
                        timed.extend(test.parts().into_iter().filter_map(|side| bound.get(&*side.path()?).copied()));
                    }
                    tests.extend(test.parts());
                }
            });
        }
    }
    timed
}

/// The streams that shorthand rules name.
pub fn implied_by_shorthand(project: &Project) -> Vec<StreamSpec> {
    let (mut seen, mut specs, timed) = (BTreeSet::new(), Vec::new(), timed_types(project));
    for rule in project.rule_files.iter().flat_map(|file| &file.rules) {
        let RuleBody::Shorthand { comparisons, .. } = &rule.body else { continue };
        for comparison in comparisons {
            let class = match comparison.operand {
                Operand::Text(_) => "String",
                Operand::Boolean(_) => "boolean",
                Operand::Number(_) | Operand::Stream(_) => "double",
            };
            specs.extend(comparison.streams().filter(|name| seen.insert(&name.text)).map(|name| StreamSpec {
                name: name.clone(),
                kind: if timed.contains(name.text.as_str()) { StreamKind::Events } else { StreamKind::Latest },
                shape: TypeSpec { fields: data::single_value(class), ..TypeSpec::default() },
                ..StreamSpec::default()
            }));
        }
    }
    specs
}
