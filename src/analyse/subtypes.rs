//! The classes that a stream's records can become: Jackson's annotations, a creator or a decoder may choose a subtype.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::classes::Classes;
use super::facts::{Facts, ReadIndex};
use super::fields;
use super::streams::{Stream, Streams};
use super::types::{Provenance, ScopeId, TypeId, Types};
use crate::diagnostic::Diagnostic;
use crate::drl::code::Function;
use crate::drl::syntax::{Annotation, TypeDeclaration, TypeForm};
use crate::drl::{is_identifier, words};
use crate::project::{BaseSettings, Project};

/// Each class as it is written: in Java, in a `declare`, or both.
pub struct Declarations<'p>(BTreeMap<TypeId, Vec<(ScopeId, &'p TypeDeclaration)>>);

impl<'p> Declarations<'p> {
    pub fn new(project: &'p Project, settings: &'p BaseSettings, classes: &mut Classes) -> Self {
        let (types, mut all) = (&mut classes.types, BTreeMap::<_, Vec<_>>::new());
        for (file, class) in
            project.java_files.iter().flat_map(|file| file.types.iter().map(move |class| (file, class)))
        {
            let id = types.named(format!("{}.{}", file.package, class.name.text).trim_start_matches('.'));
            all.entry(id).or_default().push((types[id].scope, class));
        }
        for file in settings.rule_files(project) {
            let scope = classes.packages[&file.package];
            file.types
                .iter()
                .for_each(|class| all.entry(types.resolve(scope, &class.name.text)).or_default().push((scope, class)));
        }
        Self(all)
    }

    pub fn of(&self, class: TypeId) -> impl Iterator<Item = (ScopeId, &'p TypeDeclaration)> + use<'_, 'p> {
        self.0.get(&class).into_iter().flatten().copied()
    }

    /// Those of the class and of its supertypes.
    fn annotations(&self, types: &Types, class: TypeId) -> Vec<(ScopeId, &'p Annotation)> {
        let family = types.ancestors(class).into_iter().flat_map(|class| self.of(class));
        family.flat_map(|(scope, class)| class.annotations.iter().map(move |annotation| (scope, annotation))).collect()
    }

    /// Whether code or a record can choose any subtype, listed or not.
    fn is_open(&self, types: &Types, class: TypeId) -> bool {
        let annotations = self.annotations(types, class);
        let has = |name: &str, any: &[&str]| {
            annotations.iter().any(|(_, own)| {
                own.name == name && (any.is_empty() || words(&own.value).any(|word| any.contains(&word)))
            })
        };
        let is_factory = |method: &Rc<Function>| {
            method.is_static && method.annotations.iter().any(|annotation| annotation.name == "jsoncreator")
        };
        let is_sealed =
            types.ancestors(class).into_iter().flat_map(|class| self.of(class)).any(|(_, own)| own.is_sealed);
        has("jsontypeinfo", &["CLASS", "MINIMAL_CLASS", "CUSTOM"])
            || (has("jsontypeinfo", &[]) && is_sealed)
            || has("jsontypeidresolver", &[])
            || has("jsontyperesolver", &[])
            || has("jsonvalueinstantiator", &[])
            || has("jsondeserialize", &["using", "builder", "converter"])
            || types[class].methods.iter().any(is_factory)
    }

    /// The subtypes that Jackson may build where it is asked for this class.
    pub fn subtypes(&self, types: &Types, class: TypeId) -> BTreeSet<TypeId> {
        let below: BTreeSet<TypeId> = types.descendants(class).into_iter().skip(1).collect();
        let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter((!below.is_empty()).then_some(class)));
        let mut asked = BTreeSet::new();
        while let Some(next) = pending.pop() {
            if self.is_open(types, next) {
                if next == class {
                    return below;
                }
                found.extend(types.descendants(next));
            }
            for (scope, annotation) in self
                .annotations(types, next)
                .into_iter()
                .filter(|(_, own)| lists_subtypes(own) && asked.insert(own.span))
            {
                let listed = class_literals(annotation).into_iter().filter_map(|name| types.meaning(scope, &name));
                pending.extend(listed.filter(|&other| below.contains(&other) && found.insert(other)));
            }
        }
        found
    }
}

fn lists_subtypes(annotation: &Annotation) -> bool {
    matches!(annotation.name.as_str(), "jsonsubtypes" | "jsontypeinfo" | "jsondeserialize")
}

/// `A` and `p.B` in `as = A.class, using = p.B.class`.
pub fn class_literals(annotation: &Annotation) -> Vec<String> {
    let (mut found, mut path, mut is_dotted) = (Vec::new(), Vec::new(), false);
    for word in words(&annotation.value) {
        match word {
            "." => {}
            "class" if is_dotted => found.push(std::mem::take(&mut path).join(".")),
            _ if is_dotted => path.push(word),
            _ => path = Vec::from_iter(is_identifier(word).then_some(word)),
        }
        is_dotted = word == ".";
    }
    found
}

/// Tells each stream's class as which subtypes it is built.
pub fn assign(declarations: &Declarations, classes: &mut Classes, streams: &mut Streams, out: &mut Vec<Diagnostic>) {
    for (&class, written) in &declarations.0 {
        for (scope, annotation) in
            written.iter().flat_map(|&(scope, own)| own.annotations.iter().map(move |annotation| (scope, annotation)))
        {
            for name in class_literals(annotation).into_iter().filter(|_| lists_subtypes(annotation)) {
                let listed = classes.types.resolve(scope, &name);
                if annotation.name == "jsonsubtypes" && classes.types[listed].provenance == Provenance::Unseen {
                    classes.types[listed].is_attested = true;
                    classes.types.add_supertype(listed, class);
                }
            }
        }
    }
    let mut decoded: BTreeMap<String, BTreeSet<TypeId>> = BTreeMap::new();
    for (_, stream) in streams.given() {
        stream
            .decoder
            .iter()
            .for_each(|decoder| _ = decoded.entry(decoder.clone()).or_default().insert(stream.facts.class));
    }
    for stream in streams.list.iter_mut().filter(|stream| stream.facts.class != Types::OBJECT) {
        let (class, mut built) = (stream.facts.class, BTreeSet::new());
        for name in &stream.spec.subtypes {
            let listed = classes.find(name, out);
            classes.types[listed].is_attested = true;
            if !classes.types.ancestors(listed).contains(&class)
                && classes.types.unknown_ancestor(listed).is_none()
                && classes.types[listed].provenance != Provenance::Unseen
            {
                let message = format!("`{}` is no subtype of `{}`", name.text, stream.class_name);
                out.push(
                    Diagnostic::error("bad-value", name.span, message)
                        .help("list only classes that extend the stream's"),
                );
            } else {
                classes.types.add_supertype(listed, class);
                built.insert(listed);
            }
        }
        let types = &mut classes.types;
        built.extend(declarations.subtypes(types, class));
        // A decoder's object belongs to the stream whose class is nearest to its own.
        if let Some(shared) = stream.decoder.as_ref().and_then(|decoder| decoded.get(decoder)) {
            let nearest = |other: TypeId| types.ancestors(other).into_iter().find(|above| shared.contains(above));
            built.extend(types.descendants(class).into_iter().filter(|&other| nearest(other) == Some(class)));
        }
        built.retain(|&other| other != class && types[other].form != TypeForm::Abstract);
        let is_timed = stream.spec.shape.time.is_some()
            || stream.time.as_ref().is_none_or(|time| types.field(class, time).is_some());
        if !is_timed && types.inherited(class, |class| class.timestamp.as_ref()).is_none() {
            let own = built
                .iter()
                .find_map(|&other| types.inherited(other, |class| class.timestamp.as_ref()?.split('.').next()));
            stream.time = own.map(str::to_owned).or(stream.time.take());
        }
        types[class].built_as.extend(built);
    }
    for class in streams.list.iter().map(|stream| stream.facts.class).collect::<BTreeSet<_>>() {
        if !classes.types[class].built_as.is_empty() {
            classes.types[class].plain_in_all = fields::plain_in_all(&classes.types, class);
        }
    }
}

impl Stream {
    /// The reads that can match some of its facts.
    pub fn reads(&self, types: &Types, index: &ReadIndex) -> BTreeSet<Facts> {
        self.built(types).iter().flat_map(|facts| index.matching_exactly(types, facts)).collect()
    }

    /// Those of [`Self::built`] that a pattern on this class can match, or more.
    pub fn built_below(&self, types: &Types, read: TypeId) -> Vec<Facts> {
        let built_as = &types[self.facts.class].built_as;
        if built_as.is_empty()
            || types[read].provenance == Provenance::Jdk
            || types.ancestors(self.facts.class).contains(&read)
        {
            return self.built(types);
        }
        let below = types.descendants(read).into_iter().filter(|class| built_as.contains(class));
        below.map(|class| Facts { class, entry: self.facts.entry.clone() }).collect()
    }

    /// The facts, each of exactly its class, that its records can become.
    pub fn built(&self, types: &Types) -> Vec<Facts> {
        types
            .built(self.facts.class)
            .into_iter()
            .map(|class| Facts { class, entry: self.facts.entry.clone() })
            .collect()
    }
}

impl Types {
    /// The classes that the events of a stream of this class can have.
    pub fn built(&self, class: TypeId) -> Vec<TypeId> {
        let is_built = self[class].form != TypeForm::Abstract || self[class].built_as.is_empty();
        is_built.then_some(class).into_iter().chain(self[class].built_as.iter().copied()).collect()
    }
}
