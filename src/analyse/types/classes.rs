//! Fills the table of types from Java sources, class files, DRL `declare`s and `data.json`.

use std::collections::{BTreeMap, BTreeSet};

use super::hierarchy::MOST_SUPERTYPES;
use super::names::{Scope, ScopeId};
use super::{Expires, FieldType, Provenance, TypeId, Types, equality, fields, jdk};
use crate::diagnostic::Diagnostic;
use crate::drl::duration;
use crate::drl::syntax::{Annotation, TypeDeclaration, TypeForm};
use crate::project::data::TypeSpec;
use crate::project::{BaseSettings, Project};
use crate::source::Word;

/// The classes of one base, while they are being read.
pub struct Classes<'p> {
    pub project: &'p Project,
    pub settings: &'p BaseSettings,
    pub types: Types,
    /// Drools shares imports among the files of a package.
    pub packages: BTreeMap<String, ScopeId>,
    /// The classes that the project defines, by their simple names.
    by_simple_name: BTreeMap<String, Vec<TypeId>>,
    /// The names, simple and full, of the types that any base of the project declares in DRL.
    pub declared_anywhere: BTreeSet<String>,
}

impl<'p> Classes<'p> {
    pub fn read(project: &'p Project, settings: &'p BaseSettings) -> Self {
        let mut types = Types::default();
        let mut scopes: BTreeMap<String, Scope> = BTreeMap::new();
        for file in settings.rule_files(project) {
            let scope = scopes.entry(file.package.clone()).or_default();
            scope.package.clone_from(&file.package);
            scope.imports.extend(file.imports.iter().cloned());
        }
        let packages: BTreeMap<_, _> = scopes.into_iter().map(|(name, scope)| (name, types.add_scope(scope))).collect();

        let mut declarations: Vec<(Option<TypeId>, ScopeId, &TypeDeclaration)> = Vec::new();
        let sources = project.java_files.iter().map(|file| (file, Provenance::Source));
        for (file, provenance) in sources.chain(project.jar_files.iter().map(|file| (file, Provenance::Unseen))) {
            let outer =
                types.add_scope(Scope { package: file.package.clone(), class: None, imports: file.imports.clone() });
            for class in &file.types {
                let name = file.full_name(class);
                let id = types.define(&name, provenance);
                (types[id].is_outlined, types[id].lists_supertypes) = (types[id].is_unseen(), types[id].is_unseen());
                types[id].scope = types.add_class_scope(outer, name);
                declarations.push((Some(id), types[id].scope, class));
            }
        }
        // A `declare` without fields may annotate a type that a later file declares.
        let files = settings.rule_files(project);
        let mut declared: Vec<_> =
            files.flat_map(|file| file.types.iter().map(|class| (packages[&file.package], class))).collect();
        declared.sort_by_key(|(_, class)| class.fields.is_empty());
        let shaped = project.data.streams.iter().filter(|stream| !stream.shape.fields.is_empty());
        let shaped = shaped.map(|stream| &stream.class.as_ref().unwrap_or(&stream.name).text).collect();
        for (scope, class) in declared {
            declarations.push((define(&mut types, project, &shaped, scope, class), scope, class));
        }
        let mut by_simple_name: BTreeMap<String, Vec<TypeId>> = BTreeMap::new();
        let (in_jars, own): (Vec<_>, Vec<_>) =
            types.ids().filter(|&id| !types[id].is_jdk()).partition(|&id| types[id].is_outlined);
        for id in own.into_iter().chain(in_jars) {
            let alike = by_simple_name.entry(types.simple_name(id).to_owned()).or_default();
            // A jar's class gives way to one of the project's own.
            if !types[id].is_outlined || alike.iter().all(|&other| types[other].is_outlined) {
                alike.push(id);
            }
        }
        // Those of all bases, so that a class which the bundle declares gets one name.
        for import in project.rule_files.iter().flat_map(|file| &file.imports) {
            if !import.wildcard && !import.member {
                types.named(&import.path);
            }
        }
        for (id, scope, declaration) in declarations {
            let id = id.unwrap_or_else(|| types.resolve(scope, &declaration.name.text));
            describe(&mut types, id, scope, declaration);
        }
        Self { project, settings, types, packages, by_simple_name, declared_anywhere: BTreeSet::new() }
    }

    /// Call it once all supertypes are known.
    pub fn limit_supertypes(&mut self, diagnostics: &mut Vec<Diagnostic>) {
        let Some(&id) = self.types.cut_long_lines().first() else { return };
        let message = format!("`{}` has more than {MOST_SUPERTYPES} supertypes", self.types[id].name);
        diagnostics.push(Diagnostic::error("too-deep", self.types[id].extends_at, message));
    }

    pub fn simple_names(&self) -> impl Iterator<Item = &str> {
        self.by_simple_name.keys().map(String::as_str)
    }

    /// The full name of the type that `data.json` means, if this base declares it in DRL.
    pub fn declared(&self, written: &str) -> Option<&str> {
        let class = self.by_simple_name.get(written).map(|classes| classes[0]).or(self.types.defined(written))?;
        (self.types[class].provenance == Provenance::Declared).then_some(&self.types[class].name)
    }

    pub fn declared_names(&self) -> impl Iterator<Item = String> {
        let declared = self.types.ids().filter(|&class| self.types[class].provenance == Provenance::Declared);
        declared.flat_map(|class| [self.types[class].name.clone(), self.types.simple_name(class).to_owned()])
    }

    /// The full name of a hook's or a decoder's class.
    pub fn find_code(&mut self, name: &Word, diagnostics: &mut Vec<Diagnostic>) -> String {
        let class = self.by_simple_name.contains_key(&name.text).then(|| self.find(name, diagnostics));
        let class = class.or(self.types.defined(&name.text));
        if class.is_none() && !self.project.has_libraries() && !name.text.starts_with("org.apache.kafka.") {
            let message = format!("nothing defines the class `{}`, so the bundle will not run", name.text);
            let warning = Diagnostic::warning("undefined-type", name.span, message).help("put it under java/ or lib/");
            let known = self.simple_names().filter(|known| !name.text.ends_with(known));
            diagnostics.push(warning.suggest(jdk::simple_name(&name.text), known));
        }
        class.map_or(&name.text, |class| &self.types[class].name).clone()
    }

    /// The class that `data.json` means by a name, which needs no package where only one class has it.
    pub fn find(&mut self, name: &Word, diagnostics: &mut Vec<Diagnostic>) -> TypeId {
        match self.by_simple_name.get(&name.text).map_or(&[][..], Vec::as_slice) {
            [] => self.types.resolve(ScopeId::default(), &name.text),
            [only] => *only,
            [first, second, ..] => {
                let (one, other) = (&self.types[*first].name, &self.types[*second].name);
                let message = format!("`{}` could be `{one}` or `{other}`", name.text);
                let error = Diagnostic::error("ambiguous-type", name.span, message);
                diagnostics.push(error.help("give the class with its package, as `type`"));
                *first
            }
        }
    }

    /// Takes what `data.json` says of a class, where the project does not define that class itself.
    pub fn apply(&mut self, id: TypeId, spec: &TypeSpec, diagnostics: &mut Vec<Diagnostic>) {
        for name in spec.extends.iter().flatten() {
            let supertype = self.find(name, diagnostics);
            self.types[supertype].is_attested = true;
            self.types[id].extends_at = Some(name.span);
            self.types.add_supertype(id, supertype);
        }
        self.types[id].is_attested = true;
        if !matches!(self.types[id].provenance, Provenance::Unseen | Provenance::Generated) {
            return;
        }
        for (name, class) in &spec.fields {
            let class = self.find(&Word { text: class.clone(), ..Word::default() }, diagnostics);
            self.types[id].fields.insert(name.clone(), FieldType { class, is_final: false, is_static: false });
        }
        let class = &mut self.types[id];
        class.lists_supertypes |= spec.extends.is_some();
        let expires = spec.expires.map(|(milliseconds, span)| Expires { milliseconds, is_soft: false, span });
        class.expires = class.expires.or(expires);
    }
}

/// Defines the class of a `declare`, unless it only annotates a class from elsewhere. `shaped` are those with
/// `fields` in `data.json`.
fn define(
    types: &mut Types,
    project: &Project,
    shaped: &BTreeSet<&String>,
    scope: ScopeId,
    class: &TypeDeclaration,
) -> Option<TypeId> {
    let written = &class.name.text;
    let imported = types.qualify(scope, written).filter(|name| !name.starts_with("java.lang."));
    let local =
        if written.contains('.') { written.clone() } else { format!("{}.{written}", types.scope(scope).package) };
    let name = imported.clone().unwrap_or(local);
    if let Some(id) = types.defined(&name) {
        return Some(id);
    }
    let has_shape = !class.fields.is_empty() || !class.supertypes.is_empty() || class.form != TypeForm::Class;
    let shaped_in_data = shaped.contains(written) || shaped.contains(&name);
    let is_elsewhere = if has_shape {
        imported.is_some() && project.has_libraries()
    } else {
        imported.is_some() || project.has_libraries() || shaped_in_data
    };
    (!is_elsewhere).then(|| types.define(&name, Provenance::Declared))
}

fn describe(types: &mut Types, id: TypeId, scope: ScopeId, declaration: &TypeDeclaration) {
    types[id].is_attested = true;
    if declaration.form != TypeForm::Class {
        types[id].form = declaration.form;
    }
    for supertype in &declaration.supertypes {
        types[id].extends_at = Some(supertype.span);
        let supertype = types.resolve(scope, &supertype.text);
        types.add_supertype(id, supertype);
    }
    if types[id].provenance == Provenance::Declared {
        let serializable = types.named("java.io.Serializable");
        types.add_supertype(id, serializable);
    }
    for field in &declaration.fields {
        let class = types.resolve(scope, &field.class.text);
        // In a Java source, a name that nothing defines may be a type parameter.
        let class = if types[class].is_attested || types.scope(scope).class.is_none() { class } else { Types::OBJECT };
        let field_type = FieldType { class, is_final: field.is_final, is_static: field.is_static };
        types[id].fields.entry(field.name.clone()).or_insert(field_type);
        if !field.elements.is_empty() {
            let known = |name: &String| {
                Some(types.named(&types.qualify(scope, name).or(jdk::is_jdk(name).then(|| name.clone()))?))
            };
            let elements = field.elements.iter().map(known).map(|class| class.unwrap_or(Types::OBJECT)).collect();
            types[id].elements.insert(field.name.clone(), elements);
        }
    }
    if declaration.takes_fields_in_order && !types[id].is_unseen() {
        let own = declaration.fields.iter().filter(|field| !field.is_static);
        types[id].field_order.extend(own.map(|field| field.name.clone()));
    }
    if types[id].is_outlined {
        let opaque =
            declaration.methods.iter().filter(|method| method.body.is_some() && !fields::returns_its_field(method));
        types[id].opaque_getters.extend(opaque.cloned().map(std::rc::Rc::new));
    } else {
        types.add_methods(id, &declaration.methods);
    }
    // A getter may be all that speaks of a class of the JDK.
    for class in declaration.methods.iter().filter_map(|method| method.returns.as_ref()) {
        let name = types.full_name(scope, &class.text);
        if jdk::is_jdk(&name) {
            types.named(&name);
        }
    }
    if types[id].provenance == Provenance::Declared && !declaration.initialisers.is_empty() {
        types[id].scope = scope;
        types[id].initialisers = declaration.initialisers.iter().cloned().map(std::rc::Rc::new).collect();
    }
    let class = &mut types[id];
    class.compared = class.compared.take().or_else(|| equality::compared(declaration, class.provenance));
    class.uses_lombok |= declaration.uses_lombok;
    for annotation in &declaration.annotations {
        match annotation.name.as_str() {
            "role" => class.is_event = annotation.value.to_lowercase().contains("event"),
            "duration" => class.has_duration = true,
            "timestamp" => class.timestamp = main_value(annotation).map(str::to_owned),
            "expires" => {
                let (is_soft, span) = (annotation.value.contains("TIME_SOFT"), annotation.span);
                let milliseconds = main_value(annotation).and_then(duration::parse);
                class.expires = milliseconds.map(|milliseconds| Expires { milliseconds, is_soft, span });
            }
            _ => {}
        }
    }
}

/// The `5s` of `@expires(5s)` and of `@Expires(value = "5s", policy = …)`.
pub fn main_value(annotation: &Annotation) -> Option<&str> {
    let value = annotation.value.split(',').find_map(|part| match part.split_once('=') {
        Some((key, value)) => (key.trim() == "value").then_some(value),
        None => Some(part),
    });
    value.map(|value| value.trim().trim_matches('"'))
}
