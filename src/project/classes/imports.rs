//! The imports that nothing supplies.

use std::collections::BTreeSet;

use crate::diagnostic::Diagnostic;
use crate::drl::syntax::Import;
use crate::drl::words;
use crate::project::Project;
use crate::source::Span;

/// The packages of the JDK, and of the libraries that every bundle has.
const PROVIDED: &str = "java jdk sun com.sun org.w3c.dom org.xml.sax org.ietf.jgss javax.accessibility \
    javax.annotation.processing javax.crypto javax.imageio javax.lang.model javax.management javax.naming javax.net \
    javax.print javax.rmi.ssl javax.script javax.security javax.smartcardio javax.sound javax.sql javax.swing \
    javax.tools javax.transaction.xa javax.xml.catalog javax.xml.crypto javax.xml.datatype javax.xml.namespace \
    javax.xml.parsers javax.xml.stream javax.xml.transform javax.xml.validation javax.xml.xpath javax.xml.XMLConstants \
    cepplanner.runtime org.kie org.drools org.mvel2 com.fasterxml.jackson.annotation com.fasterxml.jackson.core \
    com.fasterxml.jackson.databind com.fasterxml.jackson.datatype.jsr310 com.fasterxml.jackson.datatype.jdk8 \
    com.fasterxml.jackson.module.paramnames org.slf4j org.apache.logging.log4j org.apache.kafka org.apache.storm \
    org.apache.flink org.apache.commons.csv org.apache.commons.io org.apache.commons.collections4 \
    org.apache.commons.codec org.apache.commons.lang3 com.esotericsoftware com.google.protobuf picocli lombok";

pub fn is_provided(name: &str) -> bool {
    PROVIDED
        .split(' ')
        .any(|package| name.strip_prefix(package).is_some_and(|rest| rest.is_empty() || rest.starts_with('.')))
}

/// Where Maven is to fetch libraries, only the bundle's build can tell.
pub fn check(project: &Project) -> Vec<Diagnostic> {
    if project.has_dependencies() || project.diagnostics.iter().any(|one| one.code == "jar") {
        return Vec::new();
    }
    let classes = project.java_files.iter().chain(&project.jar_files);
    let mut known: BTreeSet<String> =
        classes.flat_map(|file| file.types.iter().map(|class| file.full_name(class))).collect();
    for file in &project.rule_files {
        let declared = file.types.iter().filter(|class| !class.fields.is_empty() || !class.supertypes.is_empty());
        let names =
            declared.map(|class| &class.name.text).chain(file.functions.iter().map(|function| &function.name.text));
        known.extend(names.flat_map(|name| [format!("{}.{name}", file.package), name.clone()]));
    }
    let shaped = project.data.streams.iter().filter(|stream| !stream.shape.fields.is_empty());
    known.extend(shaped.map(|stream| stream.class.as_ref().unwrap_or(&stream.name).text.clone()));
    let is_supplied = |name: &str| {
        let starts = name.match_indices('.').map(|(at, _)| &name[..at]);
        is_provided(name) || starts.chain([name]).chain(name.rsplit('.').next()).any(|class| known.contains(class))
    };
    let in_rules = project.rule_files.iter().flat_map(|file| &file.imports);
    // The classes of a jar or a checkout are known only where they are used, and Drools allows an empty package.
    let imports = in_rules
        .chain(project.java_files.iter().flat_map(|file| &file.imports))
        .filter(|one| !one.wildcard || one.member);
    let imports = imports.map(|Import { path, span, .. }| (path.clone(), *span));
    let annotations = project.java_files.iter().flat_map(|file| &file.types).flat_map(|class| {
        let members = class
            .fields
            .iter()
            .map(|field| &field.annotations)
            .chain(class.methods.iter().map(|method| &method.annotations));
        members.chain([&class.annotations]).flatten()
    });
    let annotations = annotations.map(|one| {
        (String::from_iter(words(project.sources.text(one.span)).skip(1).take_while(|word| *word != "(")), one.span)
    });
    let mut seen = BTreeSet::new();
    let names =
        imports.chain(annotations.filter(|(name, _)| name.starts_with(char::is_lowercase) && name.contains('.')));
    let warning = |(name, span): (String, Span)| {
        Diagnostic::warning("missing-import", span, format!("nothing supplies `{name}`, so the bundle will not build"))
            .help(r#"add its source or its jar to the project, or its library to data.json: `"dependencies": ["GROUP:ARTIFACT:VERSION"]`"#)
    };
    names.filter(|(name, _)| !is_supplied(name) && seen.insert(name.clone())).map(warning).collect()
}
