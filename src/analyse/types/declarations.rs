//! The classes as they are written, and the subtypes that their annotations let Jackson build.

use std::collections::{BTreeMap, BTreeSet};

use super::classes::Classes;
use super::names::ScopeId;
use super::{TypeId, Types};
use crate::drl::code::Function;
use crate::drl::syntax::{Annotation, TypeDeclaration};
use crate::drl::{is_identifier, words};

/// Each class as it is written: in Java, in a `declare`, or both.
pub struct Declarations<'p>(BTreeMap<TypeId, Vec<(ScopeId, &'p TypeDeclaration)>>);

impl<'p> Declarations<'p> {
    pub fn new(Classes { project, settings, types, packages, .. }: &mut Classes<'p>) -> Self {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for file in project.java_files.iter().chain(&project.jar_files) {
            for class in &file.types {
                let id = types.named(&file.full_name(class));
                all.entry(id).or_default().push((types[id].scope, class));
            }
        }
        for file in settings.rule_files(project) {
            let scope = packages[&file.package];
            for class in &file.types {
                all.entry(types.resolve(scope, &class.name.text)).or_default().push((scope, class));
            }
        }
        Self(all)
    }

    pub fn of(&self, class: TypeId) -> impl Iterator<Item = (ScopeId, &'p TypeDeclaration)> + use<'_, 'p> {
        self.0.get(&class).into_iter().flatten().copied()
    }

    fn annotations(&self, class: TypeId) -> impl Iterator<Item = (ScopeId, &'p Annotation)> + use<'_, 'p> {
        self.of(class).flat_map(|(scope, class)| class.annotations.iter().map(move |annotation| (scope, annotation)))
    }

    /// Those of the class and of its supertypes.
    fn inherited_annotations(&self, types: &Types, class: TypeId) -> Vec<(ScopeId, &'p Annotation)> {
        types.ancestors(class).into_iter().flat_map(|class| self.annotations(class)).collect()
    }

    /// A class in a jar that `@JsonSubTypes` lists is a subtype of the class that lists it.
    pub fn add_listed_subtypes(&self, types: &mut Types) {
        for &class in self.0.keys() {
            for (scope, annotation) in self.annotations(class).filter(|(_, own)| lists_subtypes(own)) {
                for name in class_literals(annotation) {
                    let listed = types.resolve(scope, &name);
                    if annotation.name == "jsonsubtypes" && types[listed].is_unseen() {
                        types[listed].is_attested = true;
                        types.add_supertype(listed, class);
                    }
                }
            }
        }
    }

    /// Whether code or a record can choose any subtype, listed or not.
    fn is_open(&self, types: &Types, class: TypeId) -> bool {
        let annotations = self.inherited_annotations(types, class);
        let has = |name: &str, any: &[&str]| {
            annotations.iter().any(|(_, own)| {
                own.name == name && (any.is_empty() || words(&own.value).any(|word| any.contains(&word)))
            })
        };
        let is_factory = |method: &Function| {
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
            || self.of(class).flat_map(|(_, own)| &own.methods).any(is_factory)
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
            let all = self.inherited_annotations(types, next).into_iter();
            for (scope, annotation) in all.filter(|(_, own)| lists_subtypes(own) && asked.insert(own.span)) {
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
