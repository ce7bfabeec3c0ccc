//! The constructors, setters, creators, builders and decoders that make a stream's events and the objects in them.

use std::collections::BTreeSet;

use super::trace::{This, Trace};
use crate::analyse::globals::Statics;
use crate::analyse::ties::Tied;
use crate::analyse::types::{Declarations, Method, TypeId, class_literals, fields};
use crate::drl::code::Function;
use crate::drl::java::{CONSTRUCTOR, STATIC_INITIALISER};
use crate::drl::syntax::{Annotation, Field, TypeForm};
use crate::source::Sources;

pub fn trace<'a>(statics: &'a Statics<'a>, Tied { project, base, declarations, .. }: &'a Tied) -> Trace<'a> {
    let sources = &project.sources;
    let (types, mut trace) = (statics.types, Trace::new(statics, sources));
    let roots = base.streams_read().flat_map(|stream| types.built(stream.facts.class));
    let [events, _] = parts(statics, declarations, roots.collect());
    trace.events = events.into_iter().flat_map(|class| types.ancestors(class)).collect();
    let mut bound = Vec::new();
    for stream in base.streams_read() {
        for decoder in stream.decoder.iter().filter_map(|name| types.defined(name)) {
            types.methods_named(decoder, "apply").into_iter().for_each(|method| trace.run(method, This::Lasting));
        }
        // A decoder that makes no such object itself leaves that to Jackson.
        let is_decoded = |class: &TypeId| stream.decoder.is_some() && trace.made.contains(class);
        let built = types.built(stream.facts.class);
        if !built.iter().any(is_decoded) {
            bound.extend(built.into_iter().chain([stream.facts.class]));
        }
    }
    let [classes, helpers] = parts(statics, declarations, bound);
    for class in classes {
        called_by_jackson(statics, sources, class).into_iter().for_each(|method| trace.run(method, This::Fresh));
    }
    for helper in helpers {
        let methods = types.methods(helper);
        // Jackson keeps one deserializer for all records, but makes a builder for each.
        let is_lasting =
            |method: &Function| matches!(method.name.text.as_str(), "deserialize" | "deserializeKey" | "convert");
        let is_kept = methods.clone().any(|(_, method)| is_lasting(method));
        for method in methods.filter(|(_, method)| {
            if is_kept { is_lasting(method) } else { method.name.text != STATIC_INITIALISER && !method.is_static }
        }) {
            trace.run(method, if is_kept { This::Lasting } else { This::Fresh });
        }
    }
    trace
}

/// These classes with those of their fields, at any depth; and the deserializers and builders that any of them names.
fn parts(statics: &Statics, declarations: &Declarations, mut pending: Vec<TypeId>) -> [BTreeSet<TypeId>; 2] {
    let (types, mut classes, mut helpers, mut asked) =
        (statics.types, BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
    while let Some(class) = pending.pop() {
        if types[class].is_jdk() || !classes.insert(class) {
            continue;
        }
        let family = types.ancestors(class).into_iter();
        for (owner, (_, written)) in family.flat_map(|owner| declarations.of(owner).map(move |own| (owner, own))) {
            let is_bound =
                |field: &&Field| !field.is_static && !field.is_transient && !has(&field.annotations, &["jsonignore"]);
            let bound = written.fields.iter().filter(is_bound);
            let own = bound.clone().flat_map(|field| &field.annotations);
            let own = own.chain(written.methods.iter().flat_map(|method| &method.annotations));
            let named =
                own.chain(&written.annotations).filter(|own| own.name == "jsondeserialize").flat_map(class_literals);
            let mut held: Vec<TypeId> = bound
                .flat_map(|field| {
                    let elements = types[owner].elements.get(&field.name).into_iter().flatten().copied();
                    elements.chain(types.field(owner, &field.name).map(|field| field.class))
                })
                .collect();
            for other in named.filter_map(|name| statics.class(owner, &name)) {
                let is_above = |class: &TypeId| !types[*class].is_jdk() && types.ancestors(other).contains(class);
                let is_value = held.iter().chain([&owner]).any(is_above);
                if is_value { held.push(other) } else { _ = helpers.insert(other) }
            }
            for class in held.into_iter().filter(|&class| !types[class].is_jdk() && asked.insert(class)) {
                pending.extend(declarations.subtypes(types, class).into_iter().chain([class]));
            }
        }
    }
    [classes, helpers]
}

fn has(annotations: &[Annotation], names: &[&str]) -> bool {
    annotations.iter().any(|annotation| names.contains(&annotation.name.as_str()))
}

fn called_by_jackson<'a>(statics: &Statics<'a>, sources: &Sources, class: TypeId) -> Vec<Method<'a>> {
    let types = statics.types;
    let mut found: Vec<Method> =
        types.own_methods(class).filter(|(_, method)| has(&method.annotations, &["jsoncreator"])).collect();
    if types[class].form != TypeForm::Class {
        return found;
    }
    let is_initialiser = |method: &Function| sources.text(method.name.span) != types.simple_name(class);
    let constructors =
        types.own_methods(class).filter(|(_, method)| method.name.text == CONSTRUCTOR && !is_initialiser(method));
    let is_plain = |(_, method): &Method| method.parameters.is_empty();
    // A record is made from its components, whatever other constructors it has.
    let is_chosen = |method: &Method| match types[class].field_order.len() {
        _ if is_plain(method) => true,
        0 => !constructors.clone().any(|other| is_plain(&other)),
        count => method.1.parameters.len() == count,
    };
    if found.is_empty() {
        found.extend(constructors.clone().filter(is_chosen));
    }
    for owner in types.ancestors(class) {
        let runs = |(_, method): &Method| {
            let is_setter = method.parameters.len() == 1 && fields::property(&method.name.text, "set").is_some();
            let is_marked = !method.parameters.is_empty()
                && has(&method.annotations, &["jsonsetter", "jsonproperty", "jsonanysetter"]);
            match method.name.text.as_str() {
                CONSTRUCTOR => method.parameters.is_empty() && (owner != class || is_initialiser(method)),
                _ => (is_setter || is_marked) && !method.is_static && !has(&method.annotations, &["jsonignore"]),
            }
        };
        found.extend(types.own_methods(owner).filter(runs));
        found.extend(types[owner].initialisers.iter().map(|method| (owner, method)));
    }
    found
}
