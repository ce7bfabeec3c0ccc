//! The classes of a checkout and of the jars by their names, before it is known which of them are needed.

use std::collections::{BTreeMap, BTreeSet};

use super::jars::Jars;
use crate::diagnostic::Diagnostic;
use crate::drl::java::{self, JavaFile};
use crate::drl::syntax::TypeForm;
use crate::project::{Files, Project, decode, file_name};
use crate::source::FileId;

/// A source file, or a class file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Source(usize),
    InJar(usize),
}

pub struct Source<'f> {
    pub path: &'f str,
    pub bytes: &'f [u8],
    pub text: String,
    /// Each class of it by its full name, with its form.
    classes: Vec<(String, TypeForm)>,
    /// Another source of one of those that is no less likely to be meant.
    double: Option<usize>,
}

/// By the simple name of a class: the full names of those that name such a supertype.
type Below = BTreeMap<String, BTreeSet<String>>;

pub struct Index<'f> {
    pub sources: Vec<Source<'f>>,
    pub jars: Jars<'f>,
    by_name: BTreeMap<String, Class>,
    by_simple_name: BTreeMap<String, Vec<Class>>,
    /// The forms of the classes under `java/`, which come before all others.
    own: BTreeMap<String, TypeForm>,
    below: Below,
    /// Reading every class of the jars takes long, and is seldom needed.
    has_jars_below: bool,
}

fn simple(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or_default()
}

fn note_supertypes(file: &JavaFile, below: &mut Below) {
    for class in &file.types {
        for supertype in &class.supertypes {
            below.entry(simple(&supertype.text).to_owned()).or_default().insert(file.full_name(class));
        }
    }
}

fn classes_of(file: &JavaFile) -> impl Iterator<Item = (String, TypeForm)> {
    file.types.iter().map(|class| (file.full_name(class), class.form))
}

impl<'f> Index<'f> {
    pub fn new(project: &Project, mut sources: Vec<(&'f String, &'f Vec<u8>)>, files: &'f Files) -> Self {
        let (jars, own) = (Jars::open(files), project.java_files.iter().flat_map(classes_of).collect());
        let (by_name, by_simple_name, below, has_jars_below) = Default::default();
        let mut index = Self { sources: Vec::new(), jars, by_name, by_simple_name, own, below, has_jars_below };
        project.java_files.iter().for_each(|file| note_supertypes(file, &mut index.below));
        sources.sort_by_cached_key(|(path, _)| project.checkout.rank(path));
        for (at, (path, bytes)) in sources.into_iter().enumerate() {
            let text = decode(bytes, project.encoding()).text;
            let outline = java::parse(FileId::default(), &text).0;
            note_supertypes(&outline, &mut index.below);
            // A source that was not understood still has the class that it is named after.
            let stem = &file_name(path)[..file_name(path).len() - ".java".len()];
            let named = format!("{}.{stem}", outline.package).trim_start_matches('.').to_owned();
            let classes: Vec<_> = classes_of(&outline).chain([(named, TypeForm::Class)]).collect();
            for (name, _) in &classes {
                let Some(Class::Source(first)) = index.add(name, Class::Source(at)) else { continue };
                let Some(first) = index.sources.get_mut(first) else { continue };
                if first.text != text && project.checkout.rank(first.path) == project.checkout.rank(path) {
                    first.double = Some(at);
                }
            }
            index.sources.push(Source { path, bytes, text, classes, double: None });
        }
        for at in 0..index.jars.len() {
            let name = index.jars.name(at).to_owned();
            index.add(&name, Class::InJar(at));
        }
        index
    }

    /// Gives the class that has this name already, if one has.
    fn add(&mut self, name: &str, class: Class) -> Option<Class> {
        let earlier = self.by_name.get(name).copied();
        if earlier.is_none() && !self.own.contains_key(name) {
            self.by_name.insert(name.to_owned(), class);
            self.by_simple_name.entry(simple(name).to_owned()).or_default().push(class);
        }
        earlier
    }

    pub fn is_empty(&self) -> bool {
        self.by_name.is_empty()
    }

    pub fn find(&self, name: &str) -> Option<Class> {
        self.by_name.get(name).copied()
    }

    /// The likeliest source of this name, or else the classes in jars.
    pub fn by_simple_name(&self, name: &str) -> Vec<Class> {
        match self.by_simple_name.get(name).map_or(&[][..], Vec::as_slice) {
            [source @ Class::Source(_), ..] => vec![*source],
            others => others.to_vec(),
        }
    }

    /// The sources of a class, or of a package and those below it if the name ends in `.*`.
    pub fn matching(&self, name: &str) -> Vec<Class> {
        let from = self.by_name.range(name.trim_end_matches('*').to_owned()..);
        let fitting =
            from.take_while(|(own, _)| name.strip_suffix('*').map_or(*own == name, |start| own.starts_with(start)));
        fitting.map(|(_, &class)| class).filter(|class| matches!(class, Class::Source(_))).collect()
    }

    pub fn form(&mut self, name: &str) -> Option<TypeForm> {
        match self.find(name) {
            Some(Class::Source(at)) => self.sources[at].classes.iter().find(|own| own.0 == name).map(|own| own.1),
            Some(Class::InJar(at)) => {
                Some(java::parse(FileId::default(), &self.jars.stub(at)?.1).0.types.first()?.form)
            }
            None => self.own.get(name).copied(),
        }
    }

    /// Direct or not. Supertypes go by their simple names, which can only add some.
    pub fn subclasses(&mut self, name: &str) -> Vec<Class> {
        if !std::mem::replace(&mut self.has_jars_below, true) {
            for at in 0..self.jars.len() {
                for supertype in self.jars.supertypes(at) {
                    self.below.entry(simple(&supertype).to_owned()).or_default().insert(self.jars.name(at).to_owned());
                }
            }
        }
        let (mut found, mut pending) = (BTreeSet::new(), vec![name]);
        while let Some(next) = pending.pop() {
            pending.extend(
                self.below.get(simple(next)).into_iter().flatten().filter(|&own| found.insert(own)).map(String::as_str),
            );
        }
        found.into_iter().filter_map(|name| self.find(name)).collect()
    }

    pub fn doubled(&self, at: usize) -> Option<Diagnostic> {
        let (source, other) = (&self.sources[at], &self.sources[self.sources[at].double?]);
        let message =
            format!("{} and {} are both `{}`, which the rules need", source.path, other.path, source.classes[0].0);
        let help = r#"name the module that is meant as `"application"` in data.json, or put that source under java/"#;
        Some(Diagnostic::error("ambiguous-type", None, message).help(help))
    }

    pub fn faults(&self) -> Vec<Diagnostic> {
        let warning =
            |fault: &String| Diagnostic::warning("jar", None, fault).help("describe its classes in data.json");
        self.jars.faults.values().map(warning).collect()
    }
}
